//! Bodies and characters that code puts, turns or carries.

use glam::Quat;

use super::*;

fn mesh_floors() -> [World; 3] {
    [(Mesh::plane(), 0.0), (orogen_scene::Shape::Grid.mesh(), 0.0), (Mesh::cube(), -1.0)].map(|(mesh, y)| {
        let mut world = world();
        world.spawn("floor").at(Vec3::Y * y).scaled([30.0, 2.0, 30.0]).with(of_mesh(mesh));
        world
    })
}

#[test]
fn a_plank_that_is_put_turned_or_stretched_through_a_mesh_floor_ends_up_on_it() {
    for (floor, mut world) in mesh_floors().into_iter().enumerate() {
        let spot = |number: u8| Vec3::new(f32::from(number % 4) * 5.3 - 8.0, 0.1, f32::from(number / 4) * 4.7 - 5.0);
        let tilt = |number: u8| Quat::from_rotation_z(0.3 + 0.11 * f32::from(number));
        let mut plank = |number: u8| {
            let mut plank = world.spawn("plank").at(spot(number)).scaled([2.0, 0.2, 0.2]);
            plank.set_rotation(if number.is_multiple_of(3) { tilt(number) } else { Quat::IDENTITY });
            plank.with(Collider::default()).with(RigidBody::default()).id()
        };
        let planks: Vec<_> = (0..12).map(|number| (number, plank(number))).collect();
        run(&mut world, 30);
        for &(number, plank) in &planks {
            let mut plank = world.object_mut(plank).unwrap();
            match number % 3 {
                1 => plank.set_rotation(tilt(number)),
                2 => plank.set_local_scale([0.6, 1.8, 0.6]),
                _ => {}
            }
        }
        run(&mut world, 240);
        for (number, plank) in planks {
            assert!(position(&world, plank).y > 0.09, "plank {number} on floor {floor}: {}", position(&world, plank));
        }
    }
}

#[test]
fn a_character_that_starts_sunk_in_a_mesh_floor_comes_up() {
    for mut world in mesh_floors() {
        let spots = [[0.0, -0.36, 0.0], [3.0, -0.8, 3.0], [-4.1, -1.3, 2.7], [5.0, -0.2, -6.0]];
        let heroes = spots.map(|spot| (character(&mut world, spot), Vec3::from(spot)));
        run(&mut world, 60);
        heroes.into_iter().for_each(|(hero, spot)| at(position(&world, hero), spot.with_y(0.0), 0.02));
    }
}

#[test]
fn a_crate_rides_on_its_parent_as_on_any_platform() {
    for is_scripted in [false, true] {
        let [loose, child] = [false, true].map(|is_child| {
            let mut world = world();
            let velocity = if is_scripted { Vec3::ZERO } else { Vec3::X * 2.0 };
            let wagon = world.spawn("wagon").with(RigidBody::kinematic().with_velocity(velocity)).id();
            world.spawn("").child_of(wagon).at([0.0, -0.5, 0.0]).with(Collider::cuboid([30.0, 1.0, 8.0]));
            block(&mut world, [4.0, 1.1, 0.0], [0.2, 2.0, 8.0]);
            let load = cube(&mut world, Vec3::Y * 0.5);
            world.object_mut(load).unwrap().set_parent(is_child.then_some(wagon)).unwrap();
            run(&mut world, 5);
            [60, 120].map(|frames| {
                for _ in 0..frames {
                    world.object_mut(wagon).unwrap().translate((Vec3::X * 2.0 - velocity) / 60.0);
                    run(&mut world, 1);
                }
                position(&world, load)
            })
        });
        at(child[0], loose[0], 0.01);
        near(child[1].x, 3.4, 0.05);
    }
}

#[test]
fn a_kinematic_body_that_code_moves_steadily_is_swept_at_any_speed() {
    let mut world = world();
    let gate = Collider::cuboid([0.05, 4.0, 4.0]).as_trigger();
    let gate = world.spawn("gate").at([25.0, 0.0, 0.0]).with(gate).with(Log::default()).id();
    let shot = platform(&mut world, Vec3::ZERO, [0.1; 3]);
    for _ in 0..12 {
        run(&mut world, 1);
        world.object_mut(shot).unwrap().translate(Vec3::X * 4.0);
    }
    assert_eq!(heard(&world, gate).len(), 2);
    put(&mut world, shot, Vec3::ZERO);
    run(&mut world, 2);
    assert_eq!(heard(&world, gate).len(), 2);
}

//! Characters and bodies that are resized, crushed or enclosed stay on their own side of each solid.

use super::*;

#[test]
fn standing_up_under_a_low_ceiling_waits_for_room() {
    for (floor, ceiling) in FLOORS.into_iter().flat_map(|floor| [0.75, 1.1, 1.7].map(|ceiling| (floor, ceiling))) {
        let mut world = world();
        floor(&mut world);
        block(&mut world, [0.0, ceiling + 0.05, 0.0], [4.0, 0.1, 4.0]);
        let hero = character(&mut world, [0.3, 0.02, 0.7]);
        controller(&mut world, hero).height = 0.7;
        run(&mut world, 30);
        controller(&mut world, hero).height = 1.8;
        run(&mut world, 30);
        at(position(&world, hero), [0.3, 0.0, 0.7], 0.005);

        controller(&mut world, hero).walk([3.0, 0.0, 0.0]);
        run(&mut world, 60);
        let feet = position(&world, hero);
        at(feet, [3.3, 0.0, 0.7], 0.3);
        near(world.raycast(feet + Vec3::Y * 5.0, Vec3::NEG_Y, 9.0, ALL).unwrap().point.y, 1.8, 0.01);
    }
}

#[test]
fn what_is_scaled_up_in_a_closed_room_stays_in_it() {
    for scale in [2.0, 5.0, 30.0] {
        let mut world = world();
        world.spawn("").at([0.0, 1.0, 0.0]).scaled([3.0, 2.0, 3.0]).with(of_mesh(Mesh::cube()));
        world.spawn("").at([9.0, 1.0, 0.0]).scaled([3.0, 2.0, 3.0]).with(of_mesh(Mesh::cube()));
        let hero = character(&mut world, [1.0, 0.0, 0.0]);
        let tall = Collider { center: Vec3::Y * 0.5, ..Collider::default() };
        let cargo = world.spawn("").at([9.0, 0.0, 0.0]).with(tall).with(RigidBody::default()).id();
        for scale in [1.0, scale, 1.0] {
            for object in [hero, cargo] {
                world.object_mut(object).unwrap().set_local_scale([scale; 3]);
            }
            run(&mut world, 60);
        }
        at(position(&world, hero), Vec3::ZERO, 1.7);
        near(position(&world, hero).y, 0.0, 0.005);
        let center = world.object(cargo).unwrap().matrix().transform_point3(Vec3::Y * 0.5);
        assert!((center - Vec3::new(9.0, 1.0, 0.0)).abs().cmplt(Vec3::new(1.5, 1.0, 1.5)).all(), "{scale}: {center}");
    }
}

#[test]
fn a_crusher_puts_nothing_through_the_floor_or_through_itself() {
    for floor in FLOORS {
        for (speed, lowest, thickness) in [(1.0, 0.3, 0.02), (40.0, 0.3, 0.02), (3.0, 0.0, 2.0), (3.0, -1.0, 4.0)] {
            let mut world = world();
            floor(&mut world);
            let crusher = platform(&mut world, [0.0, 2.0 + 0.5 * thickness, 0.0], [30.0, thickness, 30.0]);
            let victims = [
                character(&mut world, Vec3::ZERO),
                cube(&mut world, [3.0, 0.5, 0.0]),
                ball(&mut world, [-3.0, 0.3, 0.0], 0.3),
            ];
            let mut height = 2.0f32;
            for target in [lowest, lowest, 2.0] {
                for _ in 0..120 {
                    height += (target - height).clamp(-speed / 60.0, speed / 60.0);
                    put(&mut world, crusher, [0.0, height + 0.5 * thickness, 0.0]);
                    run(&mut world, 1);
                    for y in victims.map(|victim| position(&world, victim).y) {
                        assert!(
                            y > -0.02 && (y < height || lowest <= 0.0),
                            "{y} under {height}, at {speed} m/s to {lowest}"
                        );
                    }
                }
            }
            near(position(&world, victims[0]).y, 0.0, 0.005);
        }
    }
}

#[test]
fn a_wall_takes_a_character_along_at_any_speed_but_not_through_another() {
    for (speed, has_body) in [(1.0, true), (30.0, true), (90.0, true), (30.0, false)] {
        let mut world = floored();
        block(&mut world, [5.0, 2.0, 0.0], [0.01, 4.0, 20.0]);
        let wall = block(&mut world, [-1.0, 2.0, 0.0], [0.01, 4.0, 20.0]);
        if has_body {
            world.object_mut(wall).unwrap().add(RigidBody::kinematic());
        }
        let (hero, marble) = (character(&mut world, Vec3::ZERO), ball(&mut world, [0.0, 0.05, 3.0], 0.05));
        for step in 0..420 {
            let x = (step as f32 * speed / 60.0 - 1.0).min(4.8);
            put(&mut world, wall, [x, 2.0, 0.0]);
            run(&mut world, 1);
            for victim in [hero, marble].map(|victim| position(&world, victim)) {
                assert!((x..5.0).contains(&victim.x) && victim.y.abs() < 4.0, "{victim} and {x}, at {speed} m/s");
            }
        }
    }
}

#[test]
fn a_lift_doesnt_press_its_rider_through_a_ceiling() {
    let mut world = world();
    world.spawn("").at([0.0, 3.0, 0.0]).scaled([20.0, 1.0, 20.0]).with(of_mesh(Mesh::plane()));
    let lift = platform(&mut world, [0.0, -0.01, 0.0], [9.0, 0.02, 9.0]);
    let (hero, cargo) = (character(&mut world, Vec3::ZERO), cube(&mut world, [2.0, 0.5, 0.0]));
    for step in 0..240 {
        let top = (2.7 - (step as f32 - 120.0).abs() * 0.03).max(0.0);
        put(&mut world, lift, [0.0, top - 0.01, 0.0]);
        run(&mut world, 1);
        near(position(&world, hero).y, top, 0.05);
        assert!((top..3.0).contains(&position(&world, cargo).y));
    }
}

#[test]
fn a_character_that_a_solid_appears_around_comes_out_above_the_floor() {
    for (floor, size) in
        FLOORS.into_iter().flat_map(|floor| [[9.0, 0.6, 9.0], [4.0; 3], [30.0, 12.0, 30.0]].map(|size| (floor, size)))
    {
        let mut world = world();
        floor(&mut world);
        let hero = character(&mut world, [0.3, 0.0, 0.2]);
        run(&mut world, 10);
        let solid = block(&mut world, Vec3::Y * 0.5 * size[1], size);
        run(&mut world, 60);
        let feet = position(&world, hero);
        assert!(feet.y > -0.005 && controller(&mut world, hero).grounded, "{feet} in {size:?}");
        assert!(!world.overlap(Volume::Sphere(0.3), feet + Vec3::Y * 0.35, ALL).contains(&solid), "{feet} in {size:?}");
    }
}

#[test]
fn a_character_put_in_a_crawlspace_or_a_little_into_the_floor_stands_on_the_floor() {
    for floor in FLOORS {
        let mut world = world();
        floor(&mut world);
        block(&mut world, [0.0, 1.15, 0.0], [8.0, 0.1, 8.0]);
        let all = [[0.0, -0.02, 0.0], [9.0, -0.4, 0.0]].map(|at| character(&mut world, at));
        run(&mut world, 30);
        all.into_iter().for_each(|hero| near(position(&world, hero).y, 0.0, 0.005));
    }
}

#[test]
fn a_great_weight_doesnt_press_a_body_through_the_floor() {
    for floor in FLOORS {
        let mut world = world();
        floor(&mut world);
        let tin = world
            .spawn("")
            .at([0.3, 0.1, 0.2])
            .scaled([0.2; 3])
            .with(Collider::default())
            .with(RigidBody::new(0.01))
            .id();
        world.spawn("").at([0.3, 3.0, 0.2]).scaled([3.0; 3]).with(Collider::default()).with(RigidBody::new(1e5));
        for _ in 0..180 {
            run(&mut world, 1);
            assert!(position(&world, tin).y > 0.0);
        }
    }
}

//! The cameras that follow.

use glam::{vec2, vec3};
use orogen_core::{InputEvent, Key};
use orogen_scene::Camera;
use orogen_terrain::Ground;

use super::*;

/// avian issue 211.
#[test]
fn a_follow_camera_moves_evenly_at_any_frame_rate() {
    for rate in [45.0, 60.0, 144.0] {
        let mut world = floored();
        let (hero, puck) = (world.spawn("hero").with(Player::default()).id(), ball(&mut world, [20.0, 5.0, 0.0], 0.5));
        *body(&mut world, puck) =
            RigidBody { gravity_scale: 0.0, ..RigidBody::default() }.with_velocity([0.0, 0.0, -4.0]);
        let cameras = [
            world.spawn("").with(ThirdPersonCamera::default()).id(),
            world.spawn("").child_of(hero).with(FirstPersonCamera::default()).id(),
            world.spawn("").with(ThirdPersonCamera { target: puck, ..ThirdPersonCamera::default() }).id(),
        ];
        world.input.press(Key::KeyW);
        for frame in 0..300 {
            let before = cameras.map(|camera| position(&world, camera));
            world.step(1.0 / rate);
            for (camera, before) in cameras.into_iter().zip(before).filter(|_| frame > 40) {
                at((position(&world, camera) - before) * rate as f32, [0.0, 0.0, -4.0], 0.01);
            }
        }
    }
}

#[test]
fn the_third_person_camera_stays_out_of_walls_and_ground_and_eases_back() {
    let mut world = world();
    land(&mut world, 65, 1.0, |_, z| 0.6 * z.max(0.0));
    let wall = block(&mut world, [0.0, 2.0, 2.5], [9.0, 9.0, 1.0]);
    world.spawn("hero").at([0.0, 0.0, -0.5]).with(Player::default());
    let camera = world.spawn("").with(Camera::default()).with(ThirdPersonCamera::default()).id();
    run(&mut world, 1);
    assert!((1.7..1.9).contains(&position(&world, camera).z));
    world.destroy(wall);
    run(&mut world, 2);
    assert!(position(&world, camera).z < 2.2);
    run(&mut world, 180);
    near(position(&world, camera).distance(vec3(0.0, 1.5, -0.5)), 4.5, 0.01);

    let mut random = Random(2);
    for _ in 0..300 {
        world.input.send(InputEvent::Motion(vec2(random.within(-300.0, 400.0), random.within(-300.0, 280.0))));
        run(&mut world, 1);
        let eye = world.object(camera).unwrap();
        for corner in [vec2(1.0, 1.0), vec2(1.0, -1.0), vec2(-1.0, 1.0), vec2(-1.0, -1.0)] {
            let on_near_plane = eye.matrix().transform_point3((corner * vec2(16.0 / 9.0, 1.0) * 0.0578).extend(-0.1));
            assert!(on_near_plane.y > world.height_at(on_near_plane.x, on_near_plane.z).unwrap());
        }
    }
}

#[test]
fn the_first_person_camera_looks_turns_its_player_and_ducks() {
    let mut world = floored();
    let hero = world.spawn("hero").rotated([0.0, 30.0, 0.0]).with(Player::default()).id();
    let camera = world.spawn("").child_of(hero).with(FirstPersonCamera::default()).id();
    run(&mut world, 2);
    assert!(world.input.cursor_locked());
    world.input.send(InputEvent::Motion(vec2(1000.0, -250.0)));
    run(&mut world, 2);
    at(world.object(camera).unwrap().forward(), [0.75f32.sqrt(), 0.5, 0.0], 1e-3);
    at(world.object(hero).unwrap().forward(), Vec3::X, 1e-3);
    at(position(&world, camera), [0.0, 1.65, 0.0], 1e-3);

    world.input.set_cursor_locked(false);
    world.input.send(InputEvent::Motion(vec2(500.0, 0.0)));
    block(&mut world, [0.0, 2.31, 0.0], [4.0, 1.0, 4.0]);
    run(&mut world, 2);
    at(world.object(hero).unwrap().forward(), Vec3::X, 1e-3);
    assert!(position(&world, camera).y < 1.64);
}

#[test]
fn a_camera_on_its_own_target_is_an_error_and_leaves_it_where_it_is() {
    let mut world = floored();
    let hero = character(&mut world, [0.0, 0.0, 0.0]);
    world.object_mut(hero).unwrap().add(FirstPersonCamera { target: hero, ..FirstPersonCamera::default() });
    (0..30).for_each(|_| world.step(Time::FRAME));
    assert!(world.take_failures().unwrap_err().to_string().contains("would follow itself"));
    assert!(world.object(hero).unwrap().position().length() < 0.1);
}

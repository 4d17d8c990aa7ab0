use glam::{Quat, Vec2, Vec3};
use orogen_core::{InputEvent, Key, MouseButton, Time, World};
use orogen_scene::{FlyCamera, Spin};

fn run_a_second(world: &mut World) {
    (0..60).for_each(|_| world.step(Time::FRAME));
}

#[test]
fn spin_turns_about_the_objects_own_axes() {
    let mut world = World::new();
    let top = world.spawn("").rotated([90.0, 0.0, 0.0]).with(Spin::new([0.0, 100.0, 0.0])).id();
    run_a_second(&mut world);
    let expected = Quat::from_rotation_x(90f32.to_radians()) * Quat::from_rotation_y(100f32.to_radians());
    assert!(world.object(top).unwrap().rotation().abs_diff_eq(expected, 1e-5));
}

#[test]
fn each_key_flies_the_camera_its_way_at_its_speed() {
    let cases = [
        (&[Key::KeyW][..], -Vec3::X),
        (&[Key::KeyS], Vec3::X),
        (&[Key::KeyA], Vec3::Z),
        (&[Key::KeyD], -Vec3::Z),
        (&[Key::KeyQ], -Vec3::Y),
        (&[Key::KeyE], Vec3::Y),
        (&[Key::KeyW, Key::KeyE], Vec3::new(-1.0, 1.0, 0.0).normalize()),
        (&[Key::KeyE, Key::ShiftLeft], Vec3::Y * 4.0),
    ];
    for (keys, way) in cases {
        let mut world = World::new();
        let camera = world.spawn("").rotated([0.0, 90.0, 0.0]).with(FlyCamera::new(5.0)).id();
        keys.iter().for_each(|&key| world.input.press(key));
        run_a_second(&mut world);
        assert!(world.object(camera).unwrap().position().abs_diff_eq(way * 5.0, 1e-4), "{keys:?}");
    }
}

#[test]
fn the_mouse_looks_only_while_dragged_and_never_over_the_top() {
    let mut world = World::new();
    let camera = world.spawn("").with(FlyCamera { sensitivity: 0.1, ..FlyCamera::default() }).id();
    let forward_after = |world: &mut World, motion: Vec2| {
        world.input.send(InputEvent::Motion(motion));
        world.step(Time::FRAME);
        world.object(camera).unwrap().forward()
    };
    assert_eq!(forward_after(&mut world, Vec2::X * 900.0), Vec3::NEG_Z);
    world.input.press(MouseButton::Right);
    assert!(forward_after(&mut world, Vec2::X * 900.0).abs_diff_eq(Vec3::X, 1e-5) && world.input.cursor_locked());
    let up = forward_after(&mut world, Vec2::Y * -5000.0);
    assert!(up.y > 0.999 && up.x > 0.0);
    world.input.release(MouseButton::Right);
    world.step(Time::FRAME);
    assert!(!world.input.cursor_locked());
}

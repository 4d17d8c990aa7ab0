//! Root motion goes through collision.

use super::*;

/// Has the object ask for so many metres a second in each frame.
fn travelling(world: &mut World, object: GameObject, velocity: Vec3) {
    let ask = move |me: &mut Object| assert!(me.world.request_travel(me.id(), velocity * me.time().delta()).is_some());
    world.object_mut(object).unwrap().add(in_phase(1, ask));
}

#[test]
fn a_wall_stops_it_for_a_character_its_model_and_a_body() {
    for speed in [2.0, 30.0, 300.0] {
        let mut world = floored();
        block(&mut world, [3.0, 2.0, 0.0], [0.02, 4.0, 20.0]);
        let [hero, parent] = [0.0, 3.0].map(|z| character(&mut world, [0.0, 0.0, z]));
        let model = world.spawn("model").child_of(parent).id();
        let cargo = cube(&mut world, [0.0, 0.5, -3.0]);
        for object in [hero, model, cargo] {
            travelling(&mut world, object, Vec3::X * speed);
        }
        for _ in 0..120 {
            run(&mut world, 1);
            assert!(position(&world, hero).x < 2.641 && position(&world, cargo).x < 2.6, "at {speed} m/s");
        }
        for object in [hero, model] {
            near(position(&world, object).x, 2.64, 0.005);
        }
        near(position(&world, cargo).x, 2.49, 0.05);
    }
}

#[test]
fn it_keeps_its_pace_at_any_frame_rate_and_follows_the_ground() {
    for rate in [24.0, 60.0, 144.0] {
        let mut world = world();
        land(&mut world, 65, 1.0, |x, _| -0.3 * x);
        let hero = character(&mut world, Vec3::Y * 0.02);
        run(&mut world, 10);
        travelling(&mut world, hero, Vec3::X * 2.0);
        for frame in 0..3 * rate as u32 {
            world.step(1.0 / rate);
            if frame > rate as u32 {
                assert!(controller(&mut world, hero).grounded);
                near(controller(&mut world, hero).actual_velocity.x, 2.0, 0.02);
            }
        }
        near(position(&world, hero).x, 6.0, 0.2);
    }
}

#[test]
fn it_is_left_to_the_caller_for_what_physics_doesnt_move() {
    let mut world = floored();
    let cargo = cube(&mut world, Vec3::Y);
    let objects =
        [platform(&mut world, Vec3::X * 5.0, Vec3::ONE), world.spawn("").id(), world.spawn("").child_of(cargo).id()];
    assert_eq!(objects.map(|object| world.request_travel(object, Vec3::X)), [None; 3]);
}

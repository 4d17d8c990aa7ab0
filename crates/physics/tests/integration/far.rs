//! Physics far from the origin matches physics at the origin.

use glam::{DVec3, dvec3};

use super::*;

const PLACES: [DVec3; 3] =
    [dvec3(10_000.0, 0.0, 0.0), dvec3(1e6, 0.0, -1e6), dvec3(-987_654.321, 4_321.7, 654_321.123)];

/// Builds a scene under an offset, runs it, and gives where its objects end up relative to that offset.
fn outcome(offset: DVec3, frames: u32, build: impl Fn(&mut World) -> Vec<GameObject>) -> Vec<Vec3> {
    let mut world = world();
    let watched = build(&mut world);
    for root in world.roots().collect::<Vec<_>>() {
        let mut object = world.object_mut(root).unwrap();
        object.set_precise_position(object.precise_position() + offset);
    }
    run(&mut world, frames);
    watched.into_iter().map(|object| (world.object(object).unwrap().precise_position() - offset).as_vec3()).collect()
}

#[track_caller]
fn same_everywhere(frames: u32, build: impl Fn(&mut World) -> Vec<GameObject>) -> Vec<Vec3> {
    let expected = outcome(DVec3::ZERO, frames, &build);
    for offset in PLACES {
        outcome(offset, frames, &build)
            .into_iter()
            .zip(&expected)
            .for_each(|(found, expected)| at(found, *expected, 1e-3));
    }
    expected
}

#[test]
fn a_slow_ball_and_a_slow_walk_keep_their_speeds() {
    let ends = same_everywhere(120, |world| {
        FLOORS[0](world);
        let (hero, ball) = (character(world, Vec3::ZERO), ball(world, [0.0, 50.0, 5.0], 0.5));
        controller(world, hero).walk([0.5, 0.0, 0.0]);
        body(world, ball).velocity.x = 0.1;
        vec![hero, ball]
    });
    near(ends[0].x, 1.0, 1e-4);
    near(ends[1].x, 0.2, 1e-4);
}

#[test]
fn a_stack_of_crates_a_walk_over_hills_and_a_pendulum_match() {
    same_everywhere(180, |world| {
        land(world, 65, 1.0, |x, z| 0.3 * hills(x, z) - 2.0);
        block(world, [0.0, -0.5, 0.0], [4.0, 1.0, 4.0]);
        let mut all: Vec<_> = (0..6u8)
            .map(|level| cube(world, [0.05 * f32::from(level % 2), 0.51 + 1.01 * f32::from(level), 0.0]))
            .collect();
        let (hero, bob) = (character(world, [5.0, 0.0, 5.0]), ball(world, [-9.0, 6.0, 0.0], 0.2));
        controller(world, hero).walk([2.0, 0.0, 3.0]);
        world.object_mut(bob).unwrap().add(Joint::hinge(Vec3::new(0.5, 2.0, 0.0), Vec3::Z));
        all.extend([hero, bob]);
        all
    });
}

#[test]
fn characters_and_queries_are_exact_while_bodies_keep_the_origin_elsewhere() {
    let (mut world, far) = (floored(), PLACES[2]);
    let rolling = ball(&mut world, Vec3::Y * 0.5, 0.5);
    body(&mut world, rolling).velocity.x = 0.7;
    world.spawn("").at_precise(far - DVec3::Y * 0.5).with(Collider::cuboid([40.0, 1.0, 40.0]));
    world.spawn("").at_precise(far + DVec3::X * 2.013).with(Collider::cuboid([1.0, 4.0, 1.0]));
    let hero = world.spawn("").at_precise(far).with(CharacterController::default()).id();
    controller(&mut world, hero).walk([0.5, 0.0, 0.0]);
    for (frames, x) in [(60, 0.5), (120, 1.163)] {
        run(&mut world, frames);
        at((world.object(hero).unwrap().precise_position() - far).as_vec3(), [x, 0.0, 0.0], 1e-3);
    }
    near(world.precise_raycast(far + DVec3::Y, Vec3::X, 9.0, hero).unwrap().distance, 1.513, 1e-4);
    near(body(&mut world, rolling).velocity.x, 0.5, 0.01);
}

#[test]
fn the_origin_follows_the_action_and_leaves_sleepers_joints_and_triggers_as_they_were() {
    let (mut world, far) = (floored(), PLACES[1]);
    let stack = [0.5, 1.5, 2.5].map(|y| cube(&mut world, [0.3, y, 0.0]));
    let lamp = world.spawn("").at([5.0, 3.0, 0.0]).with(RigidBody::default()).with(Joint::hinge(Vec3::Y, Vec3::Z)).id();
    let zone = world.spawn("").with(Collider::sphere(9.0).as_trigger()).with(Log::default()).id();
    run(&mut world, 120);
    let (before, told) = (stack.map(|cube| position(&world, cube)), heard(&world, zone));

    let drifter = world.spawn("").at_precise(far).with(Collider::sphere(0.5)).with(weightless([0.1, 0.0, 0.0])).id();
    run(&mut world, 60);
    near((world.object(drifter).unwrap().precise_position() - far).x as f32, 0.1, 1e-5);
    assert!(stack.iter().all(|cube| world.is_sleeping(*cube)));
    assert_eq!(stack.map(|cube| position(&world, cube)), before);

    world.destroy(drifter);
    [stack[2], lamp].into_iter().for_each(|object| world.add_impulse(object, Vec3::Y));
    run(&mut world, 120);
    stack.into_iter().zip(before).for_each(|(cube, before)| at(position(&world, cube), before, 2e-3));
    at(position(&world, lamp), [5.0, 3.0, 0.0], 2e-3);
    assert_eq!(heard(&world, zone), told);
}

#[test]
fn bodies_keep_their_speeds_in_two_places_at_once() {
    for (distance, speed) in [(3e3, 0.1), (1e4, 0.1), (1e4, 2.0), (1e6, 2.0)] {
        let mut world = world();
        let pucks = [DVec3::ZERO, dvec3(distance, 0.0, -distance)].map(|place| {
            let ice = Collider { friction: 0.0, ..Collider::cuboid([60.0, 1.0, 60.0]) };
            world.spawn("").at_precise(place - DVec3::Y * 0.5).with(ice);
            let puck = world.spawn("").at_precise(place + DVec3::Y * 0.5);
            let puck = puck.with(Collider { friction: 0.0, ..Collider::sphere(0.5) });
            (puck.with(RigidBody::default().with_velocity([speed, 0.0, 0.0])).id(), place)
        });
        run(&mut world, 300);
        for (puck, place) in pucks {
            at((world.object(puck).unwrap().precise_position() - place).as_vec3(), [5.0 * speed, 0.5, 0.0], 2e-3);
        }
    }
}

//! Wheeled vehicles, sliders, springs, and controllers that are switched off.

use crate::*;

fn car(world: &mut World, at: [f32; 3], mass: f32) -> (GameObject, [GameObject; 4]) {
    let hull = Collider { center: Vec3::Y * 0.8, ..Collider::cuboid([1.6, 0.9, 3.6]) };
    let car = world.spawn("car").at(at).with(hull).with(Vehicle::default()).with(RigidBody::new(mass)).id();
    let wheel = |[x, z]: [f32; 2]| world.spawn("wheel").child_of(car).at([x, 0.35, z]).with(Wheel::default()).id();
    (car, [[-0.8, -1.2], [0.8, -1.2], [-0.8, 1.2], [0.8, 1.2]].map(wheel))
}

fn controls(world: &mut World, car: GameObject) -> &mut Vehicle {
    world.get_mut(car).unwrap()
}

#[test]
fn of_any_weight_it_rests_where_its_wheels_were_placed_and_sleeps() {
    for (floor, mass) in FLOORS.into_iter().zip([5.0, 800.0, 20_000.0, 800.0]) {
        let mut world = world();
        floor(&mut world);
        let (car, wheels) = car(&mut world, [0.0, 0.5, 0.0], mass);
        run(&mut world, 400);
        at(position(&world, car), Vec3::ZERO, 0.02);
        wheels.into_iter().for_each(|wheel| near(position(&world, wheel).y, 0.35, 0.01));
        assert!(world.is_sleeping(car));
    }
}

#[test]
fn it_speeds_up_as_its_formula_says_brakes_and_stays_parked_on_a_slope() {
    let mut world = world();
    block(&mut world, [0.0, -0.5, 0.0], [2000.0, 1.0, 2000.0]);
    let (car, _) = car(&mut world, [0.0; 3], 800.0);
    controls(&mut world, car).throttle = 1.0;
    run(&mut world, 240);
    // dv/dt = a (1 − v² / top²)
    near(controls(&mut world, car).speed, 18.0 * (6.0 * 4.0 / 18.0f32).tanh(), 0.4);
    controls(&mut world, car).throttle = -1.0;
    run(&mut world, 130);
    assert!(controls(&mut world, car).speed < 0.0);

    let mut world = crate::world();
    land(&mut world, 65, 1.0, |x, z| 0.25 * z + 0.15 * x);
    let unseen =
        world.spawn("crate").at([0.0, 1.2, 0.0]).with(Collider::cuboid([1.6, 0.8, 3.0])).with(Vehicle::default()).id();
    run(&mut world, 240);
    let parked = position(&world, unseen);
    run(&mut world, 600);
    at(position(&world, unseen), parked, 0.03);
}

#[test]
fn it_turns_on_the_circle_of_its_wheelbase_and_no_driving_rolls_it_over() {
    let mut world = floored();
    let (slow, _) = car(&mut world, [0.0; 3], 800.0);
    *controls(&mut world, slow) =
        Vehicle { throttle: 1.0, steer: 1.0, top_speed: 2.0, max_steer: 20.0, ..Vehicle::default() };
    let widest = (0..1200).fold(0.0f32, |widest, _| {
        run(&mut world, 1);
        widest.max(position(&world, slow).x)
    });
    // Its front wheels are parallel, so they scrub and it runs a little wide.
    near(widest / (2.0 * 2.4 / 20f32.to_radians().tan()), 1.08, 0.08);

    let (mut world, mut random) = (crate::world(), Random(5));
    land(&mut world, 257, 4.0, |x, z| 2.0 * (x * 0.05).sin() * (z * 0.04).cos());
    let (fast, _) = car(&mut world, [0.0, 0.5, 0.0], 800.0);
    for turn in 0..30 {
        let steer = if turn % 3 == 0 { 0.0 } else { random.within(-3.0, 3.0).clamp(-1.0, 1.0) };
        let controls = controls(&mut world, fast);
        (controls.throttle, controls.steer, controls.handbrake) = (1.0, steer, turn % 7 == 5);
        run(&mut world, 60);
        assert!(world.object(fast).unwrap().up().y > 0.8);
    }
}

#[test]
fn a_slider_keeps_to_its_axis_and_limits_and_a_motor_drives_it() {
    let mut world = world();
    let drawer = cube(&mut world, [0.0; 3]);
    world.object_mut(drawer).unwrap().add(Joint { limits: Some([-2.0, 1.0]), ..Joint::slider([1.0, 1.0, 0.0]) });
    run(&mut world, 30);
    near(world.get::<Joint>(drawer).unwrap().offset, -0.5 * G * 0.5f32.sqrt() * 0.25, 0.03);
    run(&mut world, 90);
    at(position(&world, drawer), Vec3::new(-1.0, -1.0, 0.0) * 2f32.sqrt(), 0.02);
    world.get_mut::<Joint>(drawer).unwrap().motor_speed = Some(1.5);
    run(&mut world, 60);
    near(world.get::<Joint>(drawer).unwrap().offset, -0.5, 0.05);
}

#[test]
fn a_spring_stretches_as_hookes_law_says() {
    let mut world = world();
    let weight = cube(&mut world, [0.0, -1.0, 0.0]);
    body(&mut world, weight).mass = 2.0;
    world.object_mut(weight).unwrap().add(Joint { damping: 8.0, ..Joint::spring(Vec3::ZERO, 40.0) });
    run(&mut world, 400);
    near(position(&world, weight).y, -1.0 - 2.0 * G / 40.0, 0.01);
    assert_eq!(world.get::<Joint>(weight).unwrap().length, Some(1.0));
}

#[test]
fn a_controller_that_is_off_neither_falls_nor_blocks() {
    let mut world = floored();
    let rider = character(&mut world, [0.0, 3.0, 0.0]);
    controller(&mut world, rider).enabled = false;
    run(&mut world, 60);
    assert_eq!(position(&world, rider).y, 3.0);
    near(world.raycast(Vec3::Y * 9.0, Vec3::NEG_Y, 20.0, ALL).unwrap().distance, 9.0, 1e-4);
    controller(&mut world, rider).enabled = true;
    run(&mut world, 60);
    near(position(&world, rider).y, 0.0, 0.01);
}

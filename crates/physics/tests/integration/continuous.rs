//! Fast things hit each other, whichever of them moves.

use glam::vec3;

use super::*;

#[test]
fn two_balls_collide_at_any_speed_as_momentum_and_bounce_say() {
    for speed in [0.5, 2.0, 8.0, 60.0, 900.0] {
        for (bounce, drift) in [(0.0, Vec3::ZERO), (1.0, Vec3::ZERO), (0.0, Vec3::Z * 200.0)] {
            let mut world = world();
            let [a, b] = [-1.0, 1.0].map(|side| {
                let shape = Collider { bounce, ..Collider::sphere(0.029) };
                world
                    .spawn("")
                    .at([1.03 * side, 0.0, 0.0])
                    .with(shape)
                    .with(weightless(drift - Vec3::X * speed * side))
                    .id()
            });
            listen(&mut world, &[a]);
            run(&mut world, (60.0 / speed) as u32 + 10);
            assert!(position(&world, a).x < position(&world, b).x - 0.04, "they passed at {speed} m/s");
            assert_eq!(heard(&world, a).first(), Some(&(CollisionKind::Enter, b)));
            at(body(&mut world, a).velocity, drift - Vec3::X * speed * bounce, 0.06 * speed + 0.1);
            at(body(&mut world, a).velocity + body(&mut world, b).velocity, 2.0 * drift, 1e-3 * speed + 1e-3);
        }
    }
}

#[test]
fn a_cut_shot_goes_off_along_the_line_of_centres() {
    for speed in [3.0, 12.0, 100.0] {
        let mut world = world();
        let shape = Collider { bounce: 1.0, friction: 0.0, ..Collider::sphere(0.029) };
        world.spawn("").at([-1.0, 0.0, 0.029]).with(shape.clone()).with(weightless([speed, 0.0, 0.0]));
        let red = world.spawn("").with(shape).with(weightless(Vec3::ZERO)).id();
        run(&mut world, 40);
        // Half a ball's offset makes 30°.
        at(body(&mut world, red).velocity.normalize(), [0.75f32.sqrt(), 0.0, -0.5], 0.05);
    }
}

#[test]
fn a_bullet_hits_a_target_that_crosses_its_line_or_comes_at_it() {
    let targets = [Collider::cuboid([0.02, 0.5, 0.5]), hull_of(Mesh::sphere()), of_mesh(Mesh::cube())];
    for (target, kinematic) in targets.iter().flat_map(|target| [(target, false), (target, true)]) {
        for velocity in [Vec3::Z * 10.0, Vec3::Z * 90.0, Vec3::NEG_X * 80.0] {
            let mut world = world();
            // Their centres would meet in the middle of a step.
            let seconds = 3.5 / 60.0;
            let moving = RigidBody { kinematic, mass: 50.0, ..weightless(velocity) };
            let target = world.spawn("").at(-velocity * seconds).with(target.clone()).with(moving).id();
            let shot = RigidBody { mass: 0.01, ..weightless([400.0, 0.0, 0.0]) };
            let bullet = world.spawn("").at([-400.0 * seconds, 0.0, 0.0]).with(Collider::sphere(0.01)).with(shot).id();
            listen(&mut world, &[bullet]);
            run(&mut world, 6);
            assert_eq!(heard(&world, bullet).first(), Some(&(CollisionKind::Enter, target)), "{velocity}");
            assert!(body(&mut world, bullet).velocity.x < 300.0, "{velocity}");
        }
    }
}

#[test]
fn a_bullet_misses_a_target_that_has_left_or_not_yet_come() {
    for early in [-0.3 / 60.0, 0.3 / 60.0] {
        let mut world = world();
        let seconds = 3.5 / 60.0;
        world
            .spawn("")
            .at([0.0, 0.0, -90.0 * (seconds + early)])
            .with(Collider::sphere(0.2))
            .with(weightless([0.0, 0.0, 90.0]));
        let bullet = world
            .spawn("")
            .at([-400.0 * seconds, 0.0, 0.0])
            .with(Collider::sphere(0.01))
            .with(weightless([400.0, 0.0, 0.0]))
            .id();
        run(&mut world, 7);
        at(position(&world, bullet), [400.0 * seconds, 0.0, 0.0], 1e-3);
    }
}

#[test]
fn a_bullet_stops_at_a_running_character() {
    let mut world = floored();
    let hero = character(&mut world, [0.0, 0.0, -0.7]);
    controller(&mut world, hero).walk([0.0, 0.0, 7.0]);
    let bullet =
        world.spawn("").at([-30.0, 1.0, 0.0]).with(Collider::sphere(0.01)).with(weightless([300.0, 0.0, 0.0])).id();
    listen(&mut world, &[hero]);
    run(&mut world, 9);
    assert!(heard(&world, hero).contains(&(CollisionKind::Enter, bullet)));
}

#[test]
fn a_thin_bat_hits_a_resting_ball() {
    let mut world = world();
    let swing = RigidBody { angular_velocity: Vec3::Y * 1500.0, ..RigidBody::kinematic() };
    world.spawn("").with(Collider { center: Vec3::X * 0.6, ..Collider::cuboid([1.2, 0.3, 0.02]) }).with(swing);
    let turned = 62f32.to_radians();
    let ball = world
        .spawn("")
        .at([turned.cos(), 0.0, -turned.sin()])
        .with(Collider::sphere(0.03))
        .with(weightless(Vec3::ZERO))
        .id();
    run(&mut world, 5);
    // It leaves with at least the speed of the bat where it was hit.
    assert!(
        body(&mut world, ball).velocity.length() > 0.9 * 1500f32.to_radians(),
        "{}",
        body(&mut world, ball).velocity
    );
}

#[test]
fn each_pellet_of_a_shotgun_hits_a_light_plate() {
    let (mut world, mut random) = (world(), Random(4));
    let plate = world
        .spawn("")
        .with(Collider::cuboid([0.01, 3.0, 3.0]))
        .with(RigidBody { mass: 20.0, ..weightless(Vec3::ZERO) })
        .id();
    let fire = |index: u8| {
        let place = vec3(random.within(-9.0, -8.0), f32::from(index / 5) * 0.2 - 0.4, f32::from(index % 5) * 0.2 - 0.4);
        world
            .spawn("")
            .at(place)
            .with(Collider::sphere(0.005))
            .with(RigidBody { mass: 0.003, ..weightless([400.0, 0.0, 0.0]) })
            .id()
    };
    let pellets: Vec<_> = (0..25).map(fire).collect();
    run(&mut world, 10);
    assert!(pellets.iter().all(|pellet| position(&world, *pellet).x < position(&world, plate).x));
    near(body(&mut world, plate).velocity.x, 25.0 * 0.003 * 400.0 / 20.075, 0.15);
}

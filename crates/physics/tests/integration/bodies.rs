//! Bodies against the formulas of mechanics.

use glam::vec3;
use orogen_core::Layer;
use orogen_scene::{Mesh, MeshRenderer, Scenes};

use super::*;

#[test]
fn free_fall_and_a_projectile_follow_the_parabola() {
    let mut world = world();
    let dropped = ball(&mut world, [0.0, 100.0, 0.0], 0.5);
    let thrown = ball(&mut world, [10.0, 0.0, 0.0], 0.5);
    body(&mut world, thrown).velocity = vec3(3.0, 10.0, -4.0);
    run(&mut world, 120);
    at(position(&world, dropped), [0.0, 100.0 - 2.0 * G, 0.0], 0.003);
    at(position(&world, thrown), [16.0, 20.0 - 2.0 * G, -8.0], 0.003);
    at(body(&mut world, thrown).velocity, [3.0, 10.0 - 2.0 * G, -4.0], 0.002);
}

#[test]
fn writing_the_velocity_in_each_step_leaves_gravity_alone() {
    let mut world = world();
    let steer = in_phase(0, |me| me.get_mut::<RigidBody>().unwrap().velocity.x += 0.01);
    let ball = world.spawn("ball").with(RigidBody::default()).with(steer).id();
    run(&mut world, 120);
    near(position(&world, ball).y, -2.0 * G, 0.003);
    near(body(&mut world, ball).velocity.x, 1.2, 1e-4);
}

#[test]
fn forces_and_impulses_follow_newton_at_any_frame_rate() {
    for (phase, rate) in [(0, 60), (0, 144), (1, 144), (1, 45)] {
        let mut world = world();
        let push = in_phase(phase, |me| me.world.add_force(me.id(), vec3(8.0, 4.0 * G, 0.0)));
        let pushed = world.spawn("").with(Collider::default()).with(RigidBody::new(4.0)).with(push).id();
        (0..2 * rate).for_each(|_| world.step(1.0 / f64::from(rate)));
        at(body(&mut world, pushed).velocity, [4.0, 0.0, 0.0], if phase == 0 { 1e-3 } else { 0.3 });
    }

    let mut world = world();
    let cube =
        world.spawn("").with(Collider::default()).with(RigidBody { gravity_scale: 0.0, ..RigidBody::new(6.0) }).id();
    world.add_impulse_at(cube, vec3(3.0, 0.0, 0.0), vec3(0.0, 0.5, 0.0));
    // A cube of side 1 has a sixth of its mass as its moment of inertia.
    at(body(&mut world, cube).velocity, [0.5, 0.0, 0.0], 1e-5);
    at(body(&mut world, cube).angular_velocity, [0.0, 0.0, -1.5f32.to_degrees()], 0.01);
    world.add_angular_impulse(cube, vec3(0.0, 0.0, 1.5));
    world.add_torque(cube, vec3(0.0, 60.0, 0.0));
    run(&mut world, 2);
    at(body(&mut world, cube).angular_velocity, [0.0, 1f32.to_degrees(), 0.0], 0.1);
}

#[test]
fn friction_bounce_and_damping_follow_their_formulas() {
    let mut world = floored();
    let [sliding, icy] = [0.0, 5.0].map(|z| cube(&mut world, [0.0, 0.5, z]));
    world.get_mut::<Collider>(icy).unwrap().friction = 0.0;
    [sliding, icy].into_iter().for_each(|cube| body(&mut world, cube).velocity.x = 5.0);
    let bouncy = ball(&mut world, [0.0, 2.5, 10.0], 0.5);
    world.get_mut::<Collider>(bouncy).unwrap().bounce = 0.8;
    let damped = RigidBody { damping: 1.0, gravity_scale: 0.0, ..RigidBody::default() }.with_velocity([1.0, 0.0, 0.0]);
    let damped = world.spawn("").with(damped).id();

    run(&mut world, 45);
    let rebound = (0..45).fold(0.0, |highest, _| (run(&mut world, 1), position(&world, bouncy).y.max(highest)).1);
    near(rebound - 0.5, 2.0 * 0.8 * 0.8, 0.12);
    near(position(&world, sliding).x, 25.0 / (2.0 * 0.5 * G), 0.1);
    near(position(&world, icy).x, 7.5, 0.01);
    near(body(&mut world, damped).velocity.x, (-1.5f32).exp(), 0.005);
}

#[test]
fn a_small_ball_rolls_at_five_sevenths_and_a_weightless_one_drifts_on() {
    let mut world = floored();
    let marble = ball(&mut world, [0.0, 0.05, 0.0], 0.05);
    body(&mut world, marble).velocity.x = 7.0;
    let drifting = ball(&mut world, [0.0, 5.0, 0.0], 0.5);
    *body(&mut world, drifting) =
        RigidBody { gravity_scale: 0.0, ..RigidBody::default() }.with_velocity([0.01, 0.0, 0.0]);
    run(&mut world, 120);
    near(body(&mut world, marble).velocity.x, 5.0, 0.2);
    near(position(&world, drifting).x, 0.02, 1e-4);
}

#[test]
fn nothing_passes_through_a_thin_wall() {
    for (speed, wall) in [30.0, 300.0, 1500.0].into_iter().flat_map(|speed| [0, 1, 2, 3].map(|wall| (speed, wall))) {
        let mut world = world();
        let mut object = world.spawn("wall").at([0.0, 0.0, -20.3]).scaled([50.0, 50.0, 0.02]).with(Collider::default());
        match wall {
            1 => object.add(RigidBody::kinematic()),
            2 => object.add(RigidBody { gravity_scale: 0.0, ..RigidBody::new(1e6) }),
            3 => object.add(Collider { mesh: Some(Mesh::quad().into()), ..Collider::mesh() }),
            _ => {}
        }
        let bullet = ball(&mut world, [1.0, 0.0, 0.0], 0.02);
        body(&mut world, bullet).velocity.z = -speed;
        run(&mut world, 60);
        assert!(position(&world, bullet).z > -20.31, "at {speed} through wall {wall}: {}", position(&world, bullet));
    }
}

#[test]
fn each_shape_rests_at_its_scaled_size() {
    let mut world = floored();
    let shapes = [
        (Collider::cuboid([1.0, 0.5, 1.0]), 0.75),
        (Collider::sphere(0.5), 1.5),
        (Collider::capsule(0.5, 2.0), 3.0),
        (Collider::convex(), 1.5),
        (Collider::mesh(), 1.5),
        (Collider { center: vec3(0.0, 0.5, 0.0), ..Collider::default() }, 0.0),
    ];
    let upright = RigidBody { lock_rotation: [true; 3], ..RigidBody::default() };
    let spawn = |((collider, height), x): ((Collider, f32), u8)| {
        let look = MeshRenderer { mesh: Mesh::cube().into(), material: None, cast_shadows: true };
        (
            world
                .spawn("")
                .at([f32::from(x) * 5.0, 4.0, 0.0])
                .scaled([2.0, 3.0, -2.0])
                .with(look)
                .with(collider)
                .with(upright)
                .id(),
            height,
        )
    };
    let resting: Vec<_> = shapes.into_iter().zip(0..).map(spawn).collect();
    run(&mut world, 180);
    for (object, height) in resting {
        near(position(&world, object).y, height, 0.003);
        assert!(world.is_sleeping(object));
        assert_eq!(body(&mut world, object).velocity, Vec3::ZERO);
    }
    assert!(world.take_warnings()[0].message.contains("taken as `convex`"));
}

#[test]
fn colliders_below_a_body_are_its_shape_and_share_its_mass() {
    let mut world = floored();
    let table = world.spawn("table").at([0.0, 3.0, 0.0]).with(RigidBody::new(10.0)).id();
    let frame = world.spawn("frame").child_of(table).scaled([2.0; 3]).id();
    let legs =
        [-1.0, 1.0].map(|x| world.spawn("leg").child_of(frame).at([x, -0.5, 0.0]).with(Collider::default()).id());
    world.spawn("aura").child_of(table).at([9.0, 0.0, 0.0]).with(Collider::sphere(5.0).as_trigger());
    run(&mut world, 120);
    at(position(&world, table), [0.0, 2.0, 0.0], 0.005);
    world.add_impulse(legs[0], vec3(0.0, 10.0, 0.0));
    at(body(&mut world, table).velocity, [0.0, 1.0, 0.0], 1e-4);

    legs.into_iter().for_each(|leg| world.object_mut(leg).unwrap().translate([0.0, 0.5, 0.0]));
    run(&mut world, 120);
    near(position(&world, table).y, 1.5, 0.005);
}

#[test]
fn a_body_below_another_goes_its_own_way() {
    let mut world = floored();
    let upper = cube(&mut world, [0.0, 30.0, 0.0]);
    body(&mut world, upper).angular_velocity.y = 90.0;
    let lower = cube(&mut world, [5.0, 0.5, 0.0]);
    world.object_mut(lower).unwrap().set_parent(upper).unwrap();
    run(&mut world, 100);
    at(position(&world, lower), [5.0, 0.5, 0.0], 0.003);
    assert!(world.is_sleeping(lower) && !world.is_sleeping(upper));
}

#[test]
fn kinematic_bodies_carry_and_push() {
    let mut world = floored();
    let lift = RigidBody::kinematic().with_velocity([0.5, 1.0, 0.0]);
    let lift = world.spawn("lift").at([0.0, 0.5, 0.0]).with(Collider::cuboid([4.0, 1.0, 4.0])).with(lift).id();
    let cargo = cube(&mut world, [0.0, 1.5, 0.0]);
    let plough = in_phase(0, |me| me.translate([me.time().delta(), 0.0, 0.0]));
    world.spawn("plough").at([0.0, 0.5, 9.0]).with(Collider::default()).with(RigidBody::kinematic()).with(plough);
    let snow = cube(&mut world, [2.0, 0.5, 9.0]);
    run(&mut world, 180);
    at(position(&world, lift), [1.5, 3.5, 0.0], 1e-3);
    at(position(&world, cargo), [1.5, 4.5, 0.0], 0.05);
    at(position(&world, snow), [4.0, 0.5, 9.0], 0.05);
}

#[test]
fn the_scene_file_and_code_set_gravity_and_the_layer_matrix() {
    let mut world = world();
    let scene = r#"{"version": 1, "layers": ["ghosts"], "objects": [
        {"components": {"physics": {"gravity": [0, -2, 0], "ignore": [["ghosts", "default"]]}}},
        {"position": [0, -0.5, 0], "components": {"collider": {"size": [20, 1, 20]}}},
        {"id": "ghost", "layer": "ghosts", "position": [0, 0.5, 0], "components": {"collider": {"size": 1}, "rigid_body": {}}},
        {"id": "box", "position": [3, 0.5, 0], "components": {"collider": {}, "rigid_body": {"mass": 3}}}
    ]}"#;
    world.add_scene_text(scene).unwrap();
    let [ghost, solid] = ["ghost", "box"].map(|id| world.find(id).unwrap());
    run(&mut world, 120);
    near(position(&world, ghost).y, 0.5 - 4.0, 0.01);
    assert!(world.is_sleeping(solid));

    world.physics_settings_mut().set_collide(Layer::DEFAULT, Layer::DEFAULT, false);
    run(&mut world, 60);
    near(position(&world, solid).y, 0.5 - 1.0, 0.05);
    world.physics_settings_mut().gravity = vec3(1.0, 0.0, 0.0);
    run(&mut world, 60);
    at(body(&mut world, solid).velocity, [1.0, -2.0, 0.0], 0.05);
}

#[test]
fn friction_holds_a_crate_on_a_turning_platform() {
    let mut world = world();
    let turning = RigidBody { kinematic: true, angular_velocity: Vec3::Y * 45.0, ..RigidBody::default() };
    world.spawn("").at([0.0, -0.5, 0.0]).with(Collider::cuboid([20.0, 1.0, 20.0])).with(turning);
    let rider = cube(&mut world, [-2.0, 0.5, 0.0]);
    // It needs ω²r = 1.2 m/s² of the 4.9 that friction can give.
    (0..600).for_each(|_| world.step(Time::FRAME));
    let radius = world.object(rider).unwrap().position().with_y(0.0).length();
    assert!((radius - 2.0).abs() < 0.25, "{radius}");
}

#[test]
fn a_falling_body_that_is_made_kinematic_stops() {
    let mut world = world();
    let held = ball(&mut world, [0.0, 10.0, 0.0], 0.5);
    (0..30).for_each(|_| world.step(Time::FRAME));
    world.get_mut::<RigidBody>(held).unwrap().kinematic = true;
    let caught = world.object(held).unwrap().position();
    (0..30).for_each(|_| world.step(Time::FRAME));
    assert!(world.object(held).unwrap().position().distance(caught) < 1e-4);
}

#[test]
fn a_barrel_stands_on_a_floor_on_terrain_and_on_another_and_bears_a_crate() {
    let barrel = |world: &mut World, at: [f32; 3], width: f32| {
        let look = orogen_scene::MeshRenderer::new(orogen_scene::Mesh::cylinder(), orogen_scene::Material::default());
        world
            .spawn("barrel")
            .at(at)
            .scaled([width, 1.0, width])
            .with(look)
            .with(Collider::convex())
            .with(RigidBody::default())
            .id()
    };
    for is_terrain in [false, true] {
        let mut world = if is_terrain { world() } else { floored() };
        is_terrain.then(|| land(&mut world, 9, 5.0, |_, _| 0.0));
        let all = [
            barrel(&mut world, [1.0, 0.51, 2.0], 0.7),
            barrel(&mut world, [1.05, 1.52, 2.0], 0.7),
            barrel(&mut world, [6.0, 0.51, 0.0], 4.0),
            cube(&mut world, [7.0, 1.52, 0.6]),
        ];
        let poses = |world: &World| all.map(|it| world.object(it).map(|it| (it.position(), it.up())).unwrap());
        let before = poses(&world);
        run(&mut world, 300);
        for ((from, _), (to, up)) in before.into_iter().zip(poses(&world)) {
            assert!(from.distance(to) < 0.06 && up.y > 0.999, "from {from} to {to}, with its top towards {up}");
        }
    }
}

#[test]
fn friction_holds_a_crate_on_a_turning_dynamic_platform() {
    for degrees in [3.0, 30.0, 60.0] {
        let mut world = world();
        let (lock_position, lock_rotation) = ([true; 3], [true, false, true]);
        let spinning =
            RigidBody { angular_velocity: Vec3::Y * degrees, lock_position, lock_rotation, ..RigidBody::new(1e5) };
        world.spawn("").scaled([10.0, 0.5, 10.0]).with(Collider::default()).with(spinning);
        let cargo = cube(&mut world, [2.0, 0.75, 0.0]);
        run(&mut world, 1800);

        near(position(&world, cargo).with_y(0.0).length(), 2.0, 0.03);
    }
}

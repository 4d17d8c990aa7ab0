//! The character controller on walls, ramps, stairs and platforms.

use glam::{Quat, vec3};
use orogen_core::Key;
use orogen_terrain::Ground;

use super::*;

fn walking(world: &mut World, from: impl Into<Vec3>, velocity: impl Into<Vec3>) -> GameObject {
    let hero = character(world, from);
    controller(world, hero).walk(velocity);
    hero
}

/// A ramp that rises along +X from the origin: a turned box, or terrain.
fn ramp(degrees: f32, is_terrain: bool) -> World {
    let (mut world, turn) = (if is_terrain { world() } else { floored() }, Quat::from_rotation_z(degrees.to_radians()));
    if is_terrain {
        land(&mut world, 129, 1.0, |x, _| x.clamp(0.0, 30.0) * degrees.to_radians().tan());
    } else {
        let slab = block(&mut world, turn * vec3(20.0, -0.5, 0.0), [40.0, 1.0, 40.0]);
        world.object_mut(slab).unwrap().set_rotation(turn);
    }
    world
}

/// bevy_rapier issue 489.
#[test]
fn it_slides_along_a_wall_and_stops_in_a_corner() {
    let mut world = floored();
    (0..20).for_each(|z| _ = block(&mut world, [1.5, 1.0, z as f32], [1.0, 2.0, 1.0]));
    block(&mut world, [0.0, 1.0, 12.5], [9.0, 2.0, 1.0]);
    let hero = walking(&mut world, Vec3::ZERO, [3.0, 0.0, 3.0]);
    run(&mut world, 180);
    at(position(&world, hero), [0.65, 0.0, 9.0], 0.03);
    run(&mut world, 120);
    at(position(&world, hero), [0.65, 0.0, 11.65], 0.002);
    at(controller(&mut world, hero).actual_velocity, Vec3::ZERO, 0.01);
}

/// bevy_rapier issue 489.
#[test]
fn it_climbs_30_degrees_and_not_60() {
    for (is_terrain, speed) in [(false, 3.0), (true, 3.0), (false, 12.0), (true, 0.8)] {
        for degrees in [30.0, 44.0, 47.0, 60.0f32] {
            let mut world = ramp(degrees, is_terrain);
            let hero = walking(&mut world, [-1.0, 0.0, 0.3], [speed, 0.0, 0.5]);
            for frame in 0..120 {
                run(&mut world, 1);
                assert!(controller(&mut world, hero).grounded, "{degrees}° {is_terrain} at {speed}, in frame {frame}");
                assert!(degrees < 45.0 || position(&world, hero).y < 0.02, "{degrees}° {is_terrain} at {speed}");
            }
            let (end, (sin, cos)) = (position(&world, hero), degrees.to_radians().sin_cos());
            near(end.z, 1.3, 0.03);
            if degrees < 45.0 {
                near(end.x, 2.0 * speed - 1.0, 0.02);
                near(end.y, (end.x * sin + 0.35) / cos - 0.35, 0.005);
            }
        }
    }
}

#[test]
fn it_stands_still_on_a_gentle_slope_keeps_to_it_downhill_and_slides_off_a_steep_one() {
    for is_terrain in [false, true] {
        let mut world = ramp(40.0, is_terrain);
        let hero = character(&mut world, [10.0, 9.0, 0.2]);
        run(&mut world, 90);
        let (rest, steps) = (position(&world, hero), world.physics_stats().steps);
        run(&mut world, 100);
        assert_eq!((position(&world, hero), world.physics_stats().steps, rest.x), (rest, steps, 10.0));
        near(world.footing(hero).unwrap().normal.y, 40f32.to_radians().cos(), 1e-3);
        controller(&mut world, hero).walk([-7.0, 0.0, 0.0]);
        assert!((0..120).all(|_| (run(&mut world, 1), controller(&mut world, hero).grounded).1));

        let mut world = ramp(60.0, is_terrain);
        let hero = walking(&mut world, [5.0, 9.5, 0.2], [4.0, 0.0, 0.0]);
        run(&mut world, 30);
        assert!(!controller(&mut world, hero).jump(5.0));
        run(&mut world, 120);
        near(position(&world, hero).y, 0.0, 0.02);
    }
}

#[test]
fn it_takes_steps_up_to_its_step_height() {
    for speed in [0.5, 4.0, 9.0] {
        for (rise, climbs) in [(0.1, true), (0.2, true), (0.34, true), (0.38, false), (0.6, false)] {
            let mut world = floored();
            for step in (0..8u8).map(f32::from) {
                block(&mut world, [51.0 + 0.3 * step, (step + 0.5) * rise, 0.0], [100.0, rise, 4.0]);
            }
            let hero = walking(&mut world, Vec3::ZERO, [speed, 0.0, 0.0]);
            for way in [1.0, -1.0] {
                controller(&mut world, hero).walk([way * speed, 0.0, 0.0]);
                let frames = (300.0 / speed) as u32;
                let in_air =
                    (0..frames).filter(|_| (run(&mut world, 1), !controller(&mut world, hero).grounded).1).count();
                run(&mut world, 40);
                let (end, height) = (position(&world, hero), if climbs && way > 0.0 { 8.0 * rise } else { 0.0 });
                assert!((end.y - height).abs() < 0.01, "steps of {rise} at {speed}: {end}");
                assert!(
                    in_air == 0 || (way < 0.0 && rise > 0.3 && speed > 5.0),
                    "steps of {rise} at {speed}: {in_air}"
                );
            }
        }
    }
}

#[test]
fn a_jump_follows_the_parabola_and_a_ceiling_ends_it() {
    let mut world = floored();
    block(&mut world, [10.0, 2.8, 0.0], [4.0, 1.0, 4.0]);
    let heroes = [0.0, 10.0].map(|x| character(&mut world, [x, 0.0, 0.0]));
    run(&mut world, 1);
    assert!(heroes.iter().all(|hero| controller(&mut world, *hero).jump(6.0)));
    assert!(!controller(&mut world, heroes[0]).jump(9.0));
    run(&mut world, 30);
    near(position(&world, heroes[0]).y, 3.0 - G / 8.0, 1e-3);
    assert!(position(&world, heroes[1]).y < 0.1);
    run(&mut world, 45);
    assert!(controller(&mut world, heroes[0]).grounded && position(&world, heroes[0]).y.abs() < 1e-3);
}

#[test]
fn platforms_carry_and_turn_it_and_a_jump_lands_where_it_began() {
    for velocity in [vec3(3.0, 0.0, 1.0), vec3(0.0, 4.0, 0.0), vec3(1.0, -5.0, 0.0)] {
        let mut world = world();
        let deck = block(&mut world, [0.0, -0.5, 0.0], [4.0, 1.0, 4.0]);
        let hero = character(&mut world, [1.0, 0.0, 0.0]);
        run(&mut world, 2);
        world.object_mut(deck).unwrap().add(RigidBody::kinematic().with_velocity(velocity));
        run(&mut world, 120);
        at(position(&world, hero), Vec3::X + velocity * 2.0, 0.005);
        controller(&mut world, hero).jump(4.0);
        run(&mut world, 10);
        assert!(!controller(&mut world, hero).grounded);
        run(&mut world, 170);
        at(position(&world, hero), Vec3::X + velocity * 5.0, 0.06);
    }

    let mut world = world();
    let table = block(&mut world, [0.0, -0.5, 0.0], [8.0, 1.0, 8.0]);
    let hero = character(&mut world, [3.0, 0.0, 0.0]);
    run(&mut world, 2);
    world.object_mut(table).unwrap().add(orogen_scene::Spin::new([0.0, 90.0, 0.0]));
    run(&mut world, 61);
    at(position(&world, hero), [0.0, 0.0, -3.0], 0.01);
    at(world.object(hero).unwrap().forward(), Vec3::NEG_X, 0.01);
}

#[test]
fn it_pushes_what_is_light_is_pushed_by_walls_and_stops_at_others() {
    let mut world = floored();
    let [light, heavy] = [(0.0, 20.0), (5.0, 500.0)].map(|(z, mass)| {
        let cube = cube(&mut world, [2.0, 0.5, z]);
        body(&mut world, cube).mass = mass;
        walking(&mut world, [0.0, 0.0, z], [2.0, 0.0, 0.0]);
        cube
    });
    let (idle, rude) =
        (character(&mut world, [2.0, 0.0, 10.0]), walking(&mut world, [0.0, 0.0, 10.0], [2.0, 0.0, 0.0]));
    let shoved = character(&mut world, [2.0, 0.0, 20.0]);
    world
        .spawn("")
        .at([0.0, 1.5, 20.0])
        .with(Collider::cuboid([1.0, 3.0, 3.0]))
        .with(RigidBody::kinematic().with_velocity([2.0, 0.0, 0.0]));
    run(&mut world, 180);
    assert!(position(&world, light).x > 5.5, "{}", position(&world, light));
    at(position(&world, heavy), [2.0, 0.5, 5.0], 0.03);
    assert!(position(&world, idle).distance(position(&world, rude)) > 0.69);
    at(position(&world, shoved), [6.85, 0.0, 20.0], 0.01);
}

#[test]
fn it_can_jump_out_of_a_crevice() {
    let mut world = world();
    land(&mut world, 33, 1.0, |x, _| 2.0 * x.abs());
    let hero = character(&mut world, [1.0, 4.0, 0.3]);
    run(&mut world, 120);
    let bottom = position(&world, hero);
    near(bottom.x, 0.0, 0.01);
    assert!(controller(&mut world, hero).jump(5.0));
    run(&mut world, 20);
    assert!(position(&world, hero).y > bottom.y + 1.0);
}

#[test]
fn a_random_walk_never_ends_inside_anything() {
    let (mut world, mut random) = (world(), Random(11));
    land(&mut world, 129, 1.0, |x, z| 1.5 * hills(x * 2.0, z * 2.0));
    for _ in 0..150 {
        let place = random.point(14.0);
        let (ground, size) = (world.height_at(place.x, place.z).unwrap(), random.point(1.0) + 1.2);
        world.spawn("").at(place.with_y(ground)).rotated(random.point(90.0)).with(Collider::cuboid(size));
    }
    let hero = character(&mut world, [0.0, 12.0, 0.0]);
    let core = Volume::Capsule { radius: 0.34, height: 1.78, rotation: Quat::IDENTITY };
    let mut walked = 0.0;
    for frame in 0..6000 {
        let before = position(&world, hero);
        if frame % 25 == 0 {
            controller(&mut world, hero).walk(random.point(8.0) - before * 0.3);
            (frame % 100 == 0).then(|| controller(&mut world, hero).jump(5.0));
        }
        run(&mut world, 1);
        let feet = position(&world, hero);
        assert_eq!(world.overlap(core, feet + Vec3::Y * 0.9, hero), [], "in frame {frame} at {feet}");
        assert!(feet.y > world.height_at(feet.x, feet.z).unwrap() - 0.01 && feet.distance(before) < 1.0);
        walked += feet.distance(before);
    }
    assert!(walked > 250.0, "it got stuck, after {walked} m");
}

#[test]
fn the_player_walks_runs_and_jumps_relative_to_the_camera() {
    let mut world = floored();
    let hero = world.spawn("hero").with(Player::default()).id();
    world.spawn("camera").with(ThirdPersonCamera { yaw: Some(90.0), ..ThirdPersonCamera::default() });
    world.input.press(Key::KeyW);
    run(&mut world, 30);
    at(controller(&mut world, hero).actual_velocity, [-4.0, 0.0, 0.0], 1e-3);
    at(world.object(hero).unwrap().forward(), Vec3::NEG_X, 1e-3);
    [Key::ShiftLeft, Key::KeyD].into_iter().for_each(|key| world.input.press(key));
    run(&mut world, 30);
    at(controller(&mut world, hero).actual_velocity, vec3(-7.0, 0.0, -7.0) * 0.5f32.sqrt(), 1e-3);
    world.input.press(Key::Space);
    let heights: Vec<_> = (0..120).map(|_| (run(&mut world, 1), position(&world, hero).y).1).collect();
    near(heights.iter().copied().fold(0.0, f32::max), 1.1, 0.005);
    assert!(heights[60..].iter().all(|y| y.abs() < 1e-3), "holding the key jumped again");
}

#[test]
fn it_puts_no_more_than_its_push_force_on_a_body() {
    // Friction holds 200 kg with 981 N, and the character has 400 N.
    for (start, velocity) in
        [([0.0, 0.61, 0.0], 1.0), ([0.0, 0.61, 0.0], 6.0), ([-2.0, 0.0, 0.5], 6.0), ([0.4, 3.0, 0.0], 0.0)]
    {
        let mut world = floored();
        let cargo = world
            .spawn("")
            .at([0.0, 0.3, 0.0])
            .scaled([0.6; 3])
            .with(Collider::default())
            .with(RigidBody::new(200.0))
            .id();
        let hero = character(&mut world, start);
        run(&mut world, 30);
        controller(&mut world, hero).walk([velocity, 0.0, 0.0]);
        run(&mut world, 180);
        at(position(&world, cargo), [0.0, 0.3, 0.0], 0.005);
    }
    // The same goes for a collider that it carries, which still pushes what is light.
    for (mass, moves) in [(500.0, false), (5.0, true)] {
        let mut world = floored();
        let cargo = world.spawn("").at([2.0, 0.5, 1.0]).with(Collider::default()).with(RigidBody::new(mass)).id();
        let hero = walking(&mut world, Vec3::ZERO, [1.0, 0.0, 0.0]);
        world.spawn("shield").child_of(hero).at([0.0, 0.5, 1.0]).with(Collider::cuboid([0.4, 0.6, 0.8]));
        run(&mut world, 180);
        assert_eq!(position(&world, cargo).x > if moves { 3.0 } else { 2.01 }, moves, "{}", position(&world, cargo));
    }
}

#[test]
fn riding_and_jumping_in_a_cart_doesnt_slow_it() {
    let mut world = world();
    let cart = world
        .spawn("")
        .at([0.0, -0.1, 0.0])
        .with(Collider::cuboid([4.0, 0.2, 4.0]))
        .with(weightless([5.0, 0.0, 0.0]))
        .id();
    world.spawn("").child_of(cart).at([-0.6, 1.5, 0.0]).with(Collider::cuboid([0.1, 3.0, 4.0]));
    let hero = character(&mut world, Vec3::ZERO);
    run(&mut world, 30);
    controller(&mut world, hero).jump(3.0);
    run(&mut world, 90);
    at(position(&world, cart), [10.0, -0.1, 0.0], 0.05);
    at(position(&world, hero), [10.0, 0.0, 0.0], 0.25);
}

#[test]
fn one_that_has_stood_for_long_still_feels_every_change() {
    type Change = fn(&mut World, GameObject, GameObject);
    let cases: [(Change, [f32; 3]); 8] = [
        (|world, _, slab| world.destroy(slab), [0.0, 0.0, 0.0]),
        (|world, _, slab| put(world, slab, [0.0, 1.5, 0.0]), [0.0, 2.0, 0.0]),
        (|world, _, slab| put(world, slab, [40.0, 0.5, 0.0]), [0.0, 0.0, 0.0]),
        (|world, _, slab| world.get_mut::<Collider>(slab).unwrap().trigger = true, [0.0, 0.0, 0.0]),
        (|world, _, _| _ = block(world, [0.7, 2.0, 0.0], [1.0, 2.0, 1.0]), [-0.15, 1.0, 0.0]),
        (|world, hero, _| put(world, hero, [9.0, 1.0, 0.0]), [9.0, 0.0, 0.0]),
        (|world, _, _| world.physics_settings_mut().gravity.y = 2.0, [0.0, 2.0, 0.0]),
        (
            |world, _, _| world.find("terrain").into_iter().for_each(|ground| put(world, ground, Vec3::Y * 3.0)),
            [0.0, 3.0, 0.0],
        ),
    ];
    for (change, expected) in cases {
        let mut world = world();
        land(&mut world, 33, 1.0, |_, _| 0.0);
        let (slab, hero) = (block(&mut world, [0.0, 0.5, 0.0], [4.0, 1.0, 4.0]), character(&mut world, Vec3::Y));
        run(&mut world, 90);
        change(&mut world, hero, slab);
        run(&mut world, 60);
        at(position(&world, hero), expected, 0.02);
    }
}

//! Floating, swimming and boats.

use orogen_terrain::{River, Spline, Water};

use crate::*;

/// Water at 0, over a floor at −10.
fn lake(water: Water) -> World {
    let mut world = world();
    block(&mut world, [0.0, -10.5, 0.0], [600.0, 1.0, 600.0]);
    world.spawn("lake").with(water);
    world
}

fn afloat(world: &mut World, at: [f32; 3], collider: Collider, mass: f32) -> GameObject {
    world.spawn("float").at(at).with(collider).with(RigidBody::new(mass)).id()
}

#[test]
fn boxes_settle_at_the_draught_that_archimedes_gives_and_sleep() {
    let (mut world, mut random) = (lake(Water::default()), Random(3));
    let raft = |index: u8| {
        let (height, share) = (random.within(0.1, 1.0), [0.002, 0.05, 0.3, 0.5, 0.8, 0.95][usize::from(index % 6)]);
        let size = Vec3::new(random.within(2.0, 5.0), 1.0, random.within(2.0, 5.0)) * height;
        let at = [f32::from(index) * 8.0, random.within(-3.0, 2.0), 0.0];
        (afloat(&mut world, at, Collider::cuboid(size), 1000.0 * share * size.element_product()), height, share)
    };
    let rafts = Vec::from_iter((0..18).map(raft));
    run(&mut world, 3600);
    for (raft, height, share) in rafts {
        near(0.5 * height - position(&world, raft).y, share * height, 0.05 * share * height + 5e-4);
        assert!(world.is_sleeping(raft), "{share}");
    }
}

#[test]
fn a_ball_floats_as_deep_as_its_cap_says_a_stone_sinks_and_a_plank_turns_flat() {
    let mut world = lake(Water::default());
    // A cap of 0.6 m of a ball of 1 m has a volume of π h² (3r − h) / 3.
    let ball = afloat(&mut world, [0.0; 3], Collider::sphere(1.0), 1000.0 * std::f32::consts::PI * 0.36 * 2.4 / 3.0);
    let stone = afloat(&mut world, [5.0, 0.0, 0.0], Collider::default(), 2600.0);
    let plank = afloat(&mut world, [10.0, 1.0, 0.0], Collider::cuboid([2.0, 0.1, 1.0]), 100.0);
    world.object_mut(plank).unwrap().set_rotation(orogen_core::euler_degrees([70.0, 0.0, 20.0]));
    run(&mut world, 1500);
    near(position(&world, ball).y, 0.4, 0.08);
    near(position(&world, stone).y, -9.5, 0.02);
    near(world.object(plank).unwrap().up().y.abs(), 1.0, 0.01);
}

#[test]
fn a_sleeper_rises_with_the_water_and_nothing_floats_without_buoyancy() {
    let mut world = lake(Water::default());
    let (raft, lake) =
        (afloat(&mut world, [0.0; 3], Collider::cuboid([3.0, 1.0, 3.0]), 4500.0), world.find("lake").unwrap());
    run(&mut world, 300);
    assert!(world.is_sleeping(raft));
    put(&mut world, lake, [0.0, 2.0, 0.0]);
    run(&mut world, 900);
    near(position(&world, raft).y, 2.0, 0.02);
    world.get_mut::<Water>(lake).unwrap().buoyancy = false;
    let walker = character(&mut world, [9.0, 0.0, 0.0]);
    run(&mut world, 200);
    near(position(&world, raft).y, -9.5, 0.02);
    near(position(&world, walker).y, -10.0, 0.02);
}

#[test]
fn a_raft_rides_the_waves_and_a_log_drifts_down_a_river() {
    let mut world = lake(Water { wave_height: 1.0, ..Water::default() });
    let raft = afloat(&mut world, [0.0; 3], Collider::cuboid([2.0, 0.5, 2.0]), 1000.0);
    let mut highest = 0.0f32;
    for _ in 0..900 {
        run(&mut world, 1);
        let at = position(&world, raft);
        near(at.y, orogen_terrain::Ground::water_at(&world, at.into()).unwrap().height as f32, 0.35);
        highest = highest.max(at.y);
    }
    assert!(highest > 0.25);

    let mut world = crate::world();
    land(&mut world, 129, 1.0, |x, _| 2.0 - 0.01 * x);
    world.spawn("river").with(Spline::through([[-50.0, 2.0, 0.0], [50.0, 1.0, 0.0]])).with(River::default());
    world.sync();
    let log = afloat(&mut world, [-30.0, 2.0, 0.0], Collider::cuboid([1.0, 0.2, 0.4]), 40.0);
    run(&mut world, 600);
    let flow = orogen_terrain::Ground::water_at(&world, position(&world, log).into()).unwrap().velocity;
    assert!(flow.x > 0.1);
    near(body(&mut world, log).velocity.x, flow.x, 0.1 * flow.x);
}

#[test]
fn a_character_wades_in_swims_dives_and_walks_out() {
    let mut world = world();
    land(&mut world, 65, 1.0, |x, _| (0.4 * x.abs() - 5.0).min(1.0));
    world.spawn("lake").with(Water::default());
    let swimmer = character(&mut world, [-16.0, 1.0, 0.0]);
    controller(&mut world, swimmer).walk([2.0, 0.0, 0.0]);
    run(&mut world, 480);
    assert!(controller(&mut world, swimmer).swimming);
    near(position(&world, swimmer).y, -0.72 * 1.8, 0.02);
    controller(&mut world, swimmer).swim_depth = Some(3.0);
    run(&mut world, 100);
    near(position(&world, swimmer).y, -3.0, 0.1);
    controller(&mut world, swimmer).swim_depth = None;
    run(&mut world, 480);
    let end = *controller(&mut world, swimmer);
    assert!(end.grounded && !end.swimming && position(&world, swimmer).x > 16.0);
}

#[test]
fn a_boat_of_any_weight_reaches_its_speed_turns_upright_and_comes_to_rest() {
    for mass in [None, Some(20.0), Some(1500.0)] {
        let mut world = lake(Water { wave_height: 0.3, ..Water::default() });
        let mut boat =
            world.spawn("boat").with(Collider::cuboid([1.5, 0.7, 4.0])).with(Boat { throttle: 1.0, ..Boat::default() });
        mass.into_iter().for_each(|mass| boat.add(RigidBody::new(mass)));
        let boat = boat.id();
        run(&mut world, 420);
        near(-body(&mut world, boat).velocity.z, 7.0, 1.0);
        world.get_mut::<Boat>(boat).unwrap().steer = 1.0;
        for _ in 0..120 {
            run(&mut world, 1);
            assert!(world.object(boat).unwrap().up().y > 0.85, "{mass:?}");
        }
        assert!(world.object(boat).unwrap().forward().x > 0.8 && body(&mut world, boat).velocity.x > 3.0, "{mass:?}");
        *world.get_mut(boat).unwrap() = Boat::default();
        run(&mut world, 900);
        assert!(body(&mut world, boat).velocity.length() < 1.0, "{mass:?}");
    }
}

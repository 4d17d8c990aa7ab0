//! Agents.

use orogen_terrain::{Ground, Prop, Scatter, Spline, Splines};

use crate::*;

#[test]
fn a_hundred_agents_get_through_one_gate() {
    // They start in ranks or scattered, and go to one point or each to its own.
    for (seed, gap) in [1.1, 1.1, 2.5, 1.5].into_iter().enumerate() {
        let (mut world, mut random) = (floored(50.0), Random(seed as u64));
        wall_with_gap(&mut world, 50.0, gap);
        for index in 0..100 {
            let place = Vec3::new((index % 10) as f32 - 4.5, 0.0, (index / 10) as f32 + 3.0);
            let scatter = random.point(0.1 * seed as f32).extend(0.0).xzy();
            let goal = if seed % 2 == 0 { Vec3::Z * 16.0 } else { 1.8 * place };
            sent(&mut world, scatter - place * (1.2 + 0.13 * seed as f32), goal);
        }
        run_until(&mut world, 60, all_arrived);
        assert!(world.each::<NavAgent>().all(|(id, _)| position(&world, id).z > 5.0));
    }
}

#[test]
fn agents_of_any_speed_get_round_the_end_of_a_thin_wall() {
    let mut random = Random(5);
    for _ in 0..24 {
        let mut world = floored(40.0);
        let (end, speed) = (random.within(2.0, 6.0), random.within(1.0, 9.0));
        block(&mut world, [end - 15.0, 1.0, 0.0], [30.0, 2.0, 0.05]);
        let [from, to] =
            [1.0, -1.0].map(|side| Vec3::new(random.within(-6.0, 0.0), 0.0, side * random.within(0.6, 2.0)));
        let walker = sent(&mut world, from, to);
        world.get_mut::<NavAgent>(walker).unwrap().speed = speed;
        run_until(&mut world, 35, all_arrived);
    }
}

#[test]
fn agents_that_meet_head_on_pass_each_other_even_in_a_door() {
    let mut world = floored(40.0);
    for index in 0..16 {
        let place = Vec2::from_angle(index as f32 * std::f32::consts::TAU / 16.0).extend(0.0).xzy() * 8.0;
        sent(&mut world, place, -place);
    }
    assert!(run_until(&mut world, 20, all_arrived) < 12.0);

    let mut world = floored(20.0);
    wall_with_gap(&mut world, 20.0, 1.1);
    for (x, z) in [(0.0, 5.0), (0.0, -5.0), (2.0, 6.0), (-2.0, -6.0)] {
        sent(&mut world, [x, 0.0, z], [x, 0.0, -z * 1.4]);
    }
    run_until(&mut world, 25, all_arrived);
}

#[test]
fn it_says_when_there_is_no_way_and_goes_on_when_a_door_opens() {
    let mut world = land(|_, _| 0.0);
    for (x, z) in [(3.0, 0.0), (-3.0, 0.0), (0.0, 3.0)] {
        block(&mut world, [x, 1.5, z], if z == 0.0 { [0.3, 3.0, 6.3] } else { [6.3, 3.0, 0.3] });
    }
    let door = block(&mut world, [0.0, 1.5, -3.0], [6.3, 3.0, 0.3]);
    let (prisoner, visitor) =
        (sent(&mut world, [1.0, 0.0, 0.0], [20.0, 0.0, 0.0]), sent(&mut world, [0.0, 0.0, 15.0], [-1.5, 0.0, 0.0]));
    run_until(&mut world, 2, |world| agent(world, prisoner).blocked && agent(world, visitor).blocked);
    world.object_mut(door).unwrap().translate([0.0, 2.5, 0.0]);
    run_until(&mut world, 15, all_arrived);
    assert!(!agent(&world, prisoner).blocked && position(&world, prisoner).distance(Vec3::X * 20.0) < 0.3);
}

#[test]
fn it_jumps_and_climbs_by_links_and_not_back_by_a_one_way_link() {
    for (kind, height) in [
        (NavLinkKind::Jump, 0.5),
        (NavLinkKind::Jump, -2.0),
        (NavLinkKind::Jump, 1.6),
        (NavLinkKind::Ladder, 4.0),
        (NavLinkKind::Ladder, -4.0),
    ] {
        let (mut world, gap) = (floored(10.0), if kind == NavLinkKind::Jump { 2.0 } else { 0.0 });
        block(&mut world, [0.0, -5.0, 0.0], [10.0, 10.0, 10.0]);
        block(&mut world, [10.0 + gap, height - 5.0, 0.0], [10.0, 10.0, 10.0]);
        let settings = NavLink { kind, to: Vec3::new(1.2 + gap, height, 0.0), one_way: true, ..NavLink::default() };
        let link = world.spawn("link").at([4.4, 0.0, 2.0]).with(settings).id();
        let (walker, mut was_on_it) = (sent(&mut world, Vec3::ZERO, [12.0, height, 0.0]), false);
        run_until(&mut world, 12, |world| {
            was_on_it |= world.link_crossed_by(walker) == Some(link);
            all_arrived(world)
        });
        assert!(was_on_it && position(&world, walker).distance(Vec3::new(12.0, height, 0.0)) < 0.3);
        world.get_mut::<NavAgent>(walker).unwrap().go_to(Vec3::ZERO);
        run_until(&mut world, 1, |world| agent(world, walker).blocked);
        world.get_mut::<NavLink>(link).unwrap().one_way = false;
        run_until(&mut world, 12, all_arrived);
    }
}

fn chase_through_a_wood() -> (World, GameObject) {
    let mut world = land(|x, z| 4.0 * (x / 17.0).sin() * (z / 23.0).cos());
    let terrain = world.find("terrain").unwrap();
    world.get_mut::<Terrain>(terrain).unwrap().scatter = vec![Scatter::of_prop(Prop::Pine, 0.06)];
    let on_ground = |world: &World, at: Vec2| Vec3::new(at.x, world.height_at(at.x, at.y).unwrap(), at.y);
    let (from, to) = (on_ground(&world, Vec2::new(-10.0, 0.0)), on_ground(&world, Vec2::new(25.0, 20.0)));
    let (prey, mut random) = (sent(&mut world, from, to), Random(7));
    for _ in 0..12 {
        let at = on_ground(&world, random.point(10.0) - Vec2::X * 25.0);
        world.spawn("hunter").at(at).with(NavAgent {
            target: prey,
            speed: 3.0,
            stop_distance: 2.5,
            ..NavAgent::default()
        });
    }
    run_until(&mut world, 40, |world| agent(world, prey).arrived);
    // Trees leave a few waiting in the second rank.
    run_until(&mut world, 20, |world| world.each::<NavAgent>().filter(|(_, it)| !it.arrived).count() <= 3);
    (world, prey)
}

#[test]
fn hunters_catch_up_in_a_wood_alike_on_every_run_and_stop_when_their_prey_is_gone() {
    let (mut world, prey) = chase_through_a_wood();
    assert!(world.each::<NavAgent>().all(|(id, _)| position(&world, id).distance(position(&world, prey)) < 5.0));
    let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(chase_through_a_wood).0;
    assert_eq!(world.state_hash().unwrap(), alone.state_hash().unwrap());

    let builds = world.navigation_stats().builds;
    world.destroy(prey);
    run_until(&mut world, 1, |world| world.each::<NavAgent>().all(|(_, it)| it.target == ANYONE && !it.arrived));
    (0..60).for_each(|_| world.step(Time::FRAME));
    assert!(world.each::<CharacterController>().all(|(_, it)| it.velocity == Vec3::ZERO));
    assert_eq!(world.navigation_stats().builds, builds);
}

#[test]
fn no_step_starts_more_than_a_few_tiles_and_a_goal_sent_in_every_frame_is_reached() {
    let mut world = floored(400.0);
    let walker = sent(&mut world, Vec3::ZERO, Vec3::ZERO);
    world.get_mut::<NavAgent>(walker).unwrap().speed = 10.0;
    let mut builds = 0;
    for frame in 0..600 {
        world.get_mut::<NavAgent>(walker).unwrap().go_to([60.0, 0.0, frame as f32 * 0.01]);
        world.step(Time::FRAME);
        let before = std::mem::replace(&mut builds, world.navigation_stats().builds);
        assert!(builds - before <= 2);
    }
    assert!(position(&world, walker).distance(Vec3::new(60.0, 0.0, 6.0)) < 0.4);
}

#[test]
fn a_goal_on_a_crate_a_table_or_a_cart_is_reached_from_beside_it_or_on_top_of_it() {
    for size in [[1.0, 1.0, 1.0], [2.0, 1.0, 2.0], [2.0, 0.7, 4.0], [3.0, 2.5, 3.0]].map(Vec3::from) {
        for height in [0.0, 0.5 * size.y, size.y] {
            let mut world = floored(30.0);
            block(&mut world, Vec3::Y * size.y / 2.0, size);
            let walker = sent(&mut world, [10.0, 0.0, 3.0], Vec3::Y * height);
            run_until(&mut world, 8, all_arrived);
            assert!(position(&world, walker).length() < size.x / 2.0 + 1.0, "{size}, {height}");
        }
    }
    let mut world = floored(30.0);
    block(&mut world, Vec3::Y, [4.0, 2.0, 4.0]);
    let climber = sent(&mut world, [-1.0, 2.0, 0.0], [1.0, 2.0, 0.0]);
    run_until(&mut world, 3, all_arrived);
    assert!(position(&world, climber).distance(Vec3::new(1.0, 2.0, 0.0)) < 0.3);
}

#[test]
fn a_patrol_goes_to_and_fro_along_a_spline_or_round_it_and_turns_back_at_a_wall() {
    for (closed, has_wall) in [(false, false), (true, false), (false, true)] {
        let mut world = floored(50.0);
        let points = [[-15.0, 0.0, 0.0], [0.0, 0.0, 12.0], [15.0, 0.0, 0.0]].map(Vec3::from);
        let path = world.spawn("path").with(Spline { closed, ..Spline::through(points) }).id();
        has_wall.then(|| block(&mut world, [8.0, 1.5, 0.0], [0.3, 3.0, 50.0]));
        let guard = world.spawn("guard").at([-10.0, 0.0, 6.0]).with(NavAgent::default());
        let guard = guard.with(Patrol { path, backwards: false }).id();
        let order: &[usize] = match (closed, has_wall) {
            (true, _) => &[1, 2, 0, 1],
            (_, true) => &[1, 0, 1],
            _ => &[1, 2, 1, 0, 1],
        };
        for &next in order {
            run_until(&mut world, 20, |world| {
                let (curve, at) = (world.curve(path).unwrap(), position(world, guard).as_dvec3());
                assert!(curve.point_at(curve.distance_along(at)).distance(at) < 3.0);
                at.distance(points[next].into()) < 2.2
            });
        }
    }
}

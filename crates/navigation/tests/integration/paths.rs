//! Path queries.

use orogen_terrain::{Ground, Road, Sculpt, Spline, Stroke, Water};

use crate::*;

/// A box seen from above.
struct Obstacle {
    center: Vec2,
    half: Vec2,
    angle: f32,
}

impl Obstacle {
    fn distance(&self, point: Vec2) -> f32 {
        (Vec2::from_angle(-self.angle).rotate(point - self.center).abs() - self.half).max(Vec2::ZERO).length()
    }

    /// Points round each corner, just over `radius` from it.
    fn turning_points(&self, radius: f32) -> impl Iterator<Item = Vec2> {
        (0..16).map(move |index| {
            let way = Vec2::from_angle((index as f32 + 0.5) * std::f32::consts::TAU / 16.0);
            self.center + Vec2::from_angle(self.angle).rotate(self.half * way.signum() + way * radius * 1.025)
        })
    }
}

fn clearance(field: &[Obstacle], from: Vec2, to: Vec2) -> f32 {
    let along = |obstacle: &Obstacle| {
        // The distance to a convex shape has one minimum along a line.
        let (mut low, mut high) = (0.0, 1.0);
        for _ in 0..24 {
            let [a, b] = [1.0, 2.0].map(|third| low + (high - low) * third / 3.0);
            if obstacle.distance(from.lerp(to, a)) < obstacle.distance(from.lerp(to, b)) { high = b } else { low = a }
        }
        obstacle.distance(from.lerp(to, low))
    };
    let is_near =
        |it: &&Obstacle| (to - from).normalize_or_zero().perp_dot(it.center - from).abs() < it.half.length() + 1.0;
    field.iter().filter(is_near).map(along).fold(f32::MAX, f32::min)
}

/// Dijkstra's algorithm on the visibility graph, for a disc.
fn shortest(field: &[Obstacle], radius: f32, from: Vec2, to: Vec2) -> Option<f32> {
    let corners = field.iter().flat_map(|obstacle| obstacle.turning_points(radius));
    let free = corners.filter(|point| field.iter().all(|it| it.distance(*point) >= radius));
    let mut open = Vec::from_iter(free.chain([to]).map(|point| (f32::INFINITY, point)).chain([(0.0, from)]));
    loop {
        open.sort_by(|a, b| (b.0 + b.1.distance(to)).total_cmp(&(a.0 + a.1.distance(to))));
        let (cost, at) = open.pop().filter(|(cost, _)| cost.is_finite())?;
        if at == to {
            return Some(cost);
        }
        for (known, next) in &mut open {
            if cost + at.distance(*next) < *known && at.distance(*next) < 25.0 && clearance(field, at, *next) >= radius
            {
                *known = cost + at.distance(*next);
            }
        }
    }
}

#[test]
fn on_random_fields_paths_are_within_5_percent_of_the_shortest_and_agents_arrive() {
    let (mut worst, mut compared) = (1.0f32, 0);
    for seed in 0..4 {
        let (mut random, mut world) = (Random(seed), floored(70.0));
        let new = |_| Obstacle {
            center: random.point(17.0),
            half: Vec2::new(random.within(0.2, 3.5), random.within(0.2, 1.2)),
            angle: random.within(0.0, 3.0),
        };
        let field = Vec::from_iter((0..28).map(new));
        for Obstacle { center, half, angle } in &field {
            let id = block(&mut world, [center.x, 1.0, center.y], [2.0 * half.x, 2.0, 2.0 * half.y]);
            world.object_mut(id).unwrap().set_rotation(glam::Quat::from_rotation_y(-angle));
        }
        let mut free =
            std::iter::repeat_with(|| random.point(21.0)).filter(|at| field.iter().all(|it| it.distance(*at) > 0.7));
        for _ in 0..5 {
            let (from, to) = (free.next().unwrap(), free.next().unwrap());
            let [start, end] = [from, to].map(|at| at.extend(0.0).xzy());
            // The mesh closes gaps of up to 1.4 times an agent's width, so the truth is that of a disc in between.
            let truths = [0.35, 0.5].map(|radius| shortest(&field, radius, from, to));
            let ([Some(least), Some(most)], path) = (truths, world.find_path(start, end, ANYONE)) else { continue };
            let path = path.unwrap_or_else(|| panic!("no path from {from} to {to} with seed {seed}"));
            assert!(
                (0.98 * least..=1.05 * most).contains(&length(&path)),
                "{} against {least} to {most}: {path:?}",
                length(&path)
            );
            assert!(path.windows(2).all(|pair| clearance(&field, pair[0].xz(), pair[1].xz()) > 0.15), "{path:?}");
            (worst, compared) = (worst.max(length(&path) / least), compared + 1);
            sent(&mut world, start, end);
        }
        run_until(&mut world, 40, all_arrived);
    }
    assert!(compared >= 16 && worst < 1.05, "{worst} of {compared}");
}

#[test]
fn a_door_of_a_metre_lets_a_person_through_wherever_it_is_but_not_a_giant() {
    for offset in [0.0, 0.03, 0.06, 0.09, 4.6] {
        let mut world = floored(20.0);
        wall_with_gap(&mut world, 40.0, 1.0);
        for wall in Vec::from_iter(world.roots().skip(1)) {
            world.object_mut(wall).unwrap().translate([offset, 0.0, offset]);
        }
        let giant = world.spawn("giant").at([8.0, 0.0, 8.0]).scaled([2.0; 3]).with(CharacterController::default()).id();
        let (from, to) = (Vec3::new(-3.0, 0.0, -7.0), Vec3::new(-3.0, 0.0, 8.0));
        assert!(world.find_path(from, to, ANYONE).is_some(), "{offset}");
        assert_eq!(world.find_path(from, to, giant), None);
    }
}

#[test]
fn a_query_sees_what_was_moved_or_sculpted_in_the_same_frame() {
    let mut world = land(|_, _| 0.0);
    let (from, to) = (Vec3::new(0.0, 0.0, -12.0), Vec3::new(0.0, 0.0, 12.0));
    assert_eq!(world.find_path(from, to, ANYONE).unwrap().len(), 2);
    let wall = block(&mut world, [0.0, 1.0, 0.0], [10.0, 2.0, 0.2]);
    let around = 2.0 * 12f32.hypot(5.35);
    assert!((length(&world.find_path(from, to, ANYONE).unwrap()) - around).abs() < 0.5);
    world.destroy(wall);
    assert_eq!(world.find_path(from, to, ANYONE).unwrap().len(), 2);
    world.sculpt(Vec2::ZERO, 5.0, Stroke::Raise(20.0)).unwrap();
    assert!(length(&world.find_path(from, to, ANYONE).unwrap()) > 25.0);
}

#[test]
fn it_keeps_to_a_road_that_is_a_little_longer() {
    let mut world = land(|_, _| 0.0);
    let points = [[-30.0, 0.0, 0.0], [-15.0, 0.0, 9.0], [15.0, 0.0, 9.0], [30.0, 0.0, 0.0]];
    world.spawn("road").with(Spline::through(points)).with(Road::default());
    world.sync();
    let careless =
        world.spawn("fox").at([0.0, 0.0, 40.0]).with(NavAgent { prefers_roads: false, ..NavAgent::default() }).id();
    let [on_road, across] =
        [ANYONE, careless].map(|agent| world.find_path(points[0].into(), points[3].into(), agent).unwrap());
    assert!(on_road.iter().any(|corner| corner.z > 6.5), "{on_road:?}");
    assert!((length(&across) - 60.0).abs() < 0.5, "{across:?}");
}

#[test]
fn it_goes_round_deep_water_and_over_a_bridge() {
    let mut world = land(|x, z| if x.abs() < 25.0 { (z.abs() * 0.5 - 3.0).min(0.5) } else { 0.5 });
    world.spawn("lake").with(Water::default());
    let (from, to) = (Vec3::new(0.0, 0.5, -10.0), Vec3::new(0.0, 0.5, 10.0));
    let path = world.find_path(from, to, ANYONE).unwrap();
    let depths = path.windows(2).flat_map(|pair| (0..20).map(|share| pair[0].lerp(pair[1], share as f32 / 20.0)));
    assert!(
        depths.into_iter().all(|at| world.height_at(at.x, at.z).unwrap() > -1.0) && length(&path) > 50.0,
        "{path:?}"
    );

    block(&mut world, [3.0, 0.4, 0.0], [2.0, 0.3, 16.0]);
    assert!(length(&world.find_path(from, to, ANYONE).unwrap()) < 23.0);
}

#[test]
fn floors_above_each_other_are_told_apart() {
    let mut world = floored(60.0);
    block(&mut world, [0.0, 2.9, 0.0], [24.0, 0.2, 6.0]);
    let (under, over) = (Vec3::new(-5.0, 0.0, 0.0), Vec3::new(-5.0, 3.0, 0.0));
    assert_eq!(world.find_path(under, over, ANYONE), None);
    for step in 0..11 {
        block(&mut world, [12.15 + 0.3 * step as f32, 2.65 - 0.25 * step as f32, 0.0], [0.3, 0.2, 3.0]);
    }
    assert!((38.0..46.0).contains(&length(&world.find_path(under, over, ANYONE).unwrap())));
    let climber = sent(&mut world, under, over);
    run_until(&mut world, 25, all_arrived);
    assert!(position(&world, climber).distance(over) < 0.3);
}

#[test]
fn points_off_the_mesh_are_moved_onto_it_and_bad_ones_are_errors() {
    let mut world = floored(20.0);
    block(&mut world, [0.0, 2.0, 0.0], [4.0, 4.0, 4.0]);
    let outside = world.nearest_walkable(Vec3::new(1.0, 0.0, 0.0), ANYONE).unwrap();
    assert!(outside.distance(Vec3::X * 2.4) < 0.2, "{outside}");
    assert_eq!(world.nearest_walkable(Vec3::X * 30.0, ANYONE), None);
    assert_eq!(world.find_path(Vec3::X * 5.0, Vec3::X * 9e6, ANYONE), None);
    assert_eq!(world.find_path(Vec3::NAN, Vec3::ZERO, ANYONE), None);
    assert!(world.take_failures().unwrap_err().to_string().contains("within ±10,000,000"));
}

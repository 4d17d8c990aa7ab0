//! Terrain and scatter against the terrain's own heights.

use glam::{Vec2, Vec3Swizzles, vec2, vec3};
use orogen_scene::Material;
use orogen_terrain::{Ground, Heightmap, Mask, Paint, Scatter, ScatterPart, Sculpt, Solid, Stroke};

use super::*;

#[test]
fn a_ball_rests_at_the_height_plus_its_radius() {
    let mut world = world();
    land(&mut world, 257, 2.0, |x, _| if x < 100.0 { 37.25 } else { 80.0 });
    let balls =
        [(0.0, 0.5), (7.3, 0.1), (-32.0, 2.0)].map(|(x, radius)| (ball(&mut world, [x, 42.0, x], radius), radius));
    run(&mut world, 200);
    for (ball, radius) in balls {
        let center = position(&world, ball);
        near(center.y, world.height_at(center.x, center.z).unwrap() + radius, 1e-3);
        assert!(world.is_sleeping(ball));
    }
}

#[test]
fn fast_small_balls_stay_above_the_ground() {
    let (mut world, mut random) = (world(), Random(3));
    land(&mut world, 513, 1.0, hills);
    let fire = |index: usize| {
        let ball = ball(&mut world, random.point(30.0).with_y(random.within(5.0, 40.0)), random.within(0.01, 0.1));
        let speed = [30.0, 100.0, 400.0, 1000.0][index % 4];
        body(&mut world, ball).velocity = random.point(1.0).with_y(-1.0).normalize() * speed;
        ball
    };
    let balls: Vec<_> = (0..80).map(fire).collect();
    let mut is_over_land = vec![true; balls.len()];
    for _ in 0..120 {
        run(&mut world, 1);
        for (ball, is_over_land) in balls.iter().zip(&mut is_over_land) {
            let center = position(&world, *ball);
            let ground = world.height_at(center.x, center.z);
            *is_over_land &= ground.is_some();
            assert!(!*is_over_land || Some(center.y + 0.1) > ground, "{center} is below {ground:?}");
        }
    }
}

/// Terrain3D issue 1007 and rapier issue 165.
#[test]
fn heights_rays_casts_and_colliders_agree_on_a_checkerboard() {
    let (mut world, mut random) = (world(), Random(1));
    let board = Heightmap::from_fn(41, 41, |column, row| ((column + row) % 2) as f32).unwrap();
    world.spawn("").with(Terrain {
        cell_size: Some(Vec2::splat(10.0)),
        height_range: Some([0.0, 10.0]),
        ..Terrain::new(board)
    });
    for (column, row) in (0..=80).flat_map(|column| (0..=80).map(move |row| (column, row))) {
        let [x, z] = [column, row].map(|half: i32| (half - 40) as f32 * 5.0);
        let hit = world.raycast(vec3(x, 50.0, z), Vec3::NEG_Y, 100.0, ALL).unwrap();
        near(hit.point.y, world.height_at(x, z).unwrap(), 1e-3);
    }
    let radius = 0.05;
    let probe = |cell: u8| {
        // Well inside one of a cell's triangles, where the two ways to split it differ by metres.
        let corner = vec2(f32::from(cell % 8), f32::from(cell / 8)) * 50.0 - 200.0;
        let spot = corner + if cell.is_multiple_of(3) { 6.5 } else { 2.5 } + random.point(0.5).xz();
        let ground = world.ground_at(spot.x, spot.y).unwrap();
        let rest = ground.point.y + radius / ground.normal.y;
        let cast = world.shape_cast(Volume::Sphere(radius), vec3(spot.x, 50.0, spot.y), Vec3::NEG_Y, 100.0, ALL);
        near(50.0 - cast.unwrap().distance, rest, 1e-3);
        let ball = ball(&mut world, [spot.x, rest + 0.2, spot.y], radius);
        *body(&mut world, ball) =
            RigidBody { lock_position: [true, false, true], lock_rotation: [true; 3], ..RigidBody::default() };
        (ball, rest)
    };
    let balls: Vec<_> = (0..64).map(probe).collect();
    run(&mut world, 120);
    balls.into_iter().for_each(|(ball, rest)| near(position(&world, ball).y, rest, 1e-3));
}

#[test]
fn a_box_slides_over_the_seams_of_tiles_without_tripping() {
    let mut world = world();
    land(&mut world, 257, 0.5, |_, _| 0.0);
    let puck = cube(&mut world, [-50.0, 0.5, -20.0]);
    world.get_mut::<Collider>(puck).unwrap().friction = 0.0;
    body(&mut world, puck).velocity = vec3(10.0, 0.0, 4.0);
    run(&mut world, 540);
    at(position(&world, puck), [40.0, 0.5, 16.0], 0.05);
    assert!(world.physics_stats().tiles < 12);
}

#[test]
fn bodies_follow_sculpting_and_fall_through_holes() {
    let mut world = world();
    land(&mut world, 129, 1.0, |_, _| 0.0);
    let [raised, lowered, holed, untouched] = [-40.0, -10.0, 20.0, 56.0].map(|x| cube(&mut world, [x, 0.5, 0.0]));
    let hero = character(&mut world, [-38.0, 0.0, 0.0]);
    world.sculpt(vec2(0.0, 50.0), 2.0, Stroke::Raise(1.0)).unwrap();
    world.cut_hole(vec2(0.0, -50.0), 2.0).unwrap();
    run(&mut world, 300);
    assert!(world.is_sleeping(lowered));
    for _ in 0..20 {
        world.sculpt(vec2(-40.0, 0.0), 12.0, Stroke::Flatten { height: 3.0, strength: 1.0 }).unwrap();
        world.sculpt(vec2(-10.0, 0.0), 12.0, Stroke::Flatten { height: -3.0, strength: 1.0 }).unwrap();
    }
    world.cut_hole(vec2(20.0, 0.0), 3.0).unwrap();
    assert_eq!(world.raycast(vec3(20.0, -1.0, 0.0), Vec3::Y, 0.9, ALL), None);
    run(&mut world, 1);
    assert!(world.is_sleeping(untouched));
    run(&mut world, 120);
    at(position(&world, raised), [-40.0, 3.5, 0.0], 0.02);
    at(position(&world, hero), [-38.0, 3.0, 0.0], 0.02);
    at(position(&world, lowered), [-10.0, -2.5, 0.0], 0.02);
    assert!(position(&world, holed).y < -15.0);
}

#[test]
fn moved_turned_scaled_and_mirrored_terrain_collides() {
    let mut world = world();
    let ground = land(&mut world, 65, 1.0, |x, _| if x > 10.0 { 4.0 } else { 0.0 });
    let cube = cube(&mut world, [0.0, 0.5, 0.0]);
    run(&mut world, 60);
    for (scale, height) in [([2.0, 0.5, 3.0], -3.0), ([-2.0, 1.0, 1.0], 5.0)] {
        let object = world.object_mut(ground).unwrap().rotated([0.0, 30.0, 0.0]).scaled(scale).at([0.0, height, 0.0]);
        let top = object.matrix().transform_point3(vec3(20.0, 4.0, 0.0));
        let ball = ball(&mut world, top + Vec3::Y, 0.5);
        run(&mut world, 120);
        at(position(&world, ball), top + Vec3::Y * 0.5, 0.005);
        near(position(&world, cube).y, height + 0.5, 0.005);
    }
}

#[test]
fn what_is_put_into_the_ground_comes_out_on_top_unless_it_is_in_a_cave() {
    let mut world = world();
    land(&mut world, 65, 1.0, |_, _| 20.0);
    block(&mut world, [20.0, -0.5, 0.0], [5.0, 1.0, 5.0]);
    let (sunk, buried, caver) = (
        ball(&mut world, [5.0, 19.9, 0.0], 0.5),
        character(&mut world, Vec3::ZERO),
        character(&mut world, Vec3::X * 20.0),
    );
    run(&mut world, 60);
    [(sunk, 20.5), (buried, 20.0), (caver, 0.0)]
        .into_iter()
        .for_each(|(object, y)| near(position(&world, object).y, y, 0.002));
}

#[test]
fn a_character_stays_on_the_ground_under_a_floating_island() {
    let mut world = world();
    land(&mut world, 33, 1.0, |_, _| 0.0);
    land(&mut world, 33, 1.0, |_, _| 30.0);
    let hero = character(&mut world, Vec3::ZERO);
    run(&mut world, 30);
    near(position(&world, hero).y, 0.0, 1e-3);
}

#[test]
fn boxes_and_hulls_thrown_at_hills_stay_on_top_and_come_to_rest() {
    let (mut world, mut random) = (world(), Random(9));
    land(&mut world, 513, 1.0, |x, z| 0.3 * hills(x, z));
    let hull = Collider { mesh: Some(Mesh::cube().into()), ..Collider::convex() };
    let throw = |index: usize| {
        let body = RigidBody::default().with_velocity(random.point(4.0).with_y([0.0, -40.0, -150.0][index % 3]));
        let object = world.spawn("").at(random.point(40.0).with_y(8.0)).rotated(random.point(180.0));
        let shape = if index.is_multiple_of(2) { Collider::default() } else { hull.clone() };
        object.scaled(random.point(0.25) + 0.3).with(shape).with(body).id()
    };
    let thrown: Vec<_> = (0..200).map(throw).collect();
    run(&mut world, 900);
    for center in thrown.into_iter().map(|object| position(&world, object)) {
        assert!(world.height_at(center.x, center.z).is_some_and(|ground| center.y > ground), "{center}");
    }
    assert_eq!(world.physics_stats().awake, 0);
}

#[test]
fn far_out_on_a_coarse_map_a_character_walks_and_a_crate_rests() {
    let mut world = world();
    land(&mut world, 1201, 90.0, |x, z| 2000.0 + 600.0 * (x / 1500.0).sin() * (z / 2100.0).cos());
    let ground = |world: &World, spot: Vec3| spot.with_y(world.height_at(spot.x, spot.z).unwrap());
    let start = ground(&world, vec3(20_000.0, 0.0, -30_000.0));
    let hero = character(&mut world, start + Vec3::Y);
    let cargo = cube(&mut world, start + vec3(-9.0, 7.0, 0.0));
    run(&mut world, 60);
    controller(&mut world, hero).walk([7.0, 0.0, 5.0]);
    for _ in 0..900 {
        run(&mut world, 1);
        assert!(controller(&mut world, hero).grounded);
        at(position(&world, hero), ground(&world, position(&world, hero)), 0.05);
    }
    near((position(&world, hero) - start).xz().length(), 15.0 * 7f32.hypot(5.0), 1.5);
    at(position(&world, cargo), ground(&world, position(&world, cargo)) + Vec3::Y * 0.5, 0.1);
    assert!(world.is_sleeping(cargo));
}

#[test]
fn scattered_solids_stop_rays_bodies_and_characters_and_can_be_painted_out() {
    let mut world = world();
    let trunk = Solid::Capsule { radius: 0.4, height: 8.0 };
    let mask = orogen_core::Handle::new(Mask::from_fn(4, 4, |_, _| 1.0).unwrap());
    let part = || [ScatterPart::new(Mesh::cube(), Material::default())];
    let trees = Scatter { collider: Some(trunk), mask: Some(mask.clone()), ..Scatter::of_parts(part(), 0.005) };
    let terrain = Terrain {
        scatter: vec![Scatter::of_parts(part(), 5.0), trees],
        ..Terrain::from_fn(65, 65, 90.0, |_, _| 0.0).unwrap()
    };
    let forest = world.spawn("").with(terrain).id();
    let mut only_trees = super::world();
    let mut copy = world.get::<Terrain>(forest).unwrap().clone();
    copy.scatter[0].density = 1e-9;
    only_trees.spawn("").with(copy);
    let all = only_trees.scattered_near(vec2(900.0, -700.0), 150.0);

    let mut random = Random(5);
    for _ in 0..200 {
        let (from, direction) = (vec3(900.0, 2.0, -700.0), random.point(1.0).with_y(0.0).normalize());
        let to_trunk = |tree: &orogen_terrain::Scattered| {
            let offset = (tree.position - from).with_y(0.0);
            let aside = offset.cross(direction).length();
            Some(offset.dot(direction) - ((0.4 * tree.scale).powi(2) - aside * aside).sqrt())
                .filter(|metres| (0.0..140.0).contains(metres))
        };
        let (expected, hit) =
            (all.iter().filter_map(to_trunk).reduce(f32::min), world.raycast(from, direction, 140.0, ALL));
        assert_eq!(hit.map(|hit| (hit.object, hit.scatter)), expected.map(|_| (forest, Some(1))));
        near(hit.map_or(0.0, |hit| hit.distance), expected.unwrap_or(0.0), 0.02);
    }

    let [first, second] = [all[0], all[9]];
    let ball = ball(&mut world, first.position + vec3(-1.5, 2.0, 0.0), 0.2);
    *body(&mut world, ball) = RigidBody { gravity_scale: 0.0, ..RigidBody::default() }.with_velocity([60.0, 0.0, 0.0]);
    let hero = character(&mut world, second.position - Vec3::X * 1.5);
    controller(&mut world, hero).walk([4.0, 0.0, 0.0]);
    run(&mut world, 20);
    near(position(&world, ball).x, first.position.x - 0.4 * first.scale - 0.2, 0.1);
    near(position(&world, hero).x, second.position.x - 0.4 * second.scale - 0.35, 0.1);

    mask.edit(|mask| *mask = Mask::from_fn(4, 4, |_, _| 0.0).unwrap());
    body(&mut world, ball).velocity = Vec3::X * 6.0;
    run(&mut world, 30);
    assert!(position(&world, ball).x > first.position.x + 1.0 && position(&world, hero).x > second.position.x + 1.0);
}

#[test]
fn the_largest_map_has_tiles_only_near_bodies_and_frees_them() {
    let mut world = world();
    let flat = Heightmap::new(16_385, 1025, vec![0; 16_385 * 1025]).unwrap();
    world.spawn("").with(Terrain::new(flat));
    let (ball, hero) = (ball(&mut world, [8190.0, 3.0, -500.0], 0.5), character(&mut world, [-8000.0, 0.0, 500.0]));
    controller(&mut world, hero).walk([4.0, 0.0, 0.0]);
    run(&mut world, 300);
    near(position(&world, ball).y, 0.5, 1e-3);
    at(position(&world, hero), [-7980.0, 0.0, 500.0], 0.2);
    assert!((1..=4).contains(&world.physics_stats().tiles) && world.is_sleeping(ball));
    let far =
        world.shape_cast(Volume::Sphere(1.0), vec3(-8000.0, 17.0, 0.0), vec3(1000.0, -1.0, 0.0), f32::INFINITY, ALL);
    near(far.unwrap().point.x, 8000.0, 0.5);
    world.destroy(ball);
    run(&mut world, 140);
    assert_eq!(world.physics_stats().tiles, 0);
}

#[test]
fn raised_ground_takes_up_what_was_above_it_whatever_lies_below() {
    let mut world = world();
    land(&mut world, 65, 1.0, |_, _| 0.0);
    block(&mut world, [0.0, -50.0, 0.0], [100.0, 1.0, 100.0]);
    block(&mut world, [-6.0, 0.0, 0.0], [3.0, 0.2, 3.0]);
    let stack = [0.5, 1.5, 2.5].map(|y| cube(&mut world, [0.0, y, 0.0]));
    let [hero, on_slab] = [[3.0, 0.0, 0.0], [-6.0, 0.1, 0.0]].map(|at| character(&mut world, at));
    // A cave with a floor and a roof, and a house that the ground is about to cover.
    for y in [-6.0, -2.0] {
        block(&mut world, [0.0, y, 8.0], [4.0, 0.2, 4.0]);
    }
    for y in [0.0, 1.95] {
        block(&mut world, [0.0, y, -8.0], [4.0, 0.02, 4.0]);
    }
    let [caver, indoors] = [[0.0, -5.9, 8.0], [0.0, 0.01, -8.0]].map(|at| character(&mut world, at));
    run(&mut world, 90);
    for _ in 0..20 {
        world.sculpt(Vec2::ZERO, 30.0, Stroke::Flatten { height: 2.2, strength: 1.0 }).unwrap();
    }
    run(&mut world, 90);
    stack.into_iter().zip([2.7, 3.7, 4.7]).for_each(|(cube, y)| at(position(&world, cube), [0.0, y, 0.0], 0.05));
    for (character, y) in [(hero, 2.2), (on_slab, 2.2), (caver, -5.9), (indoors, 0.01)] {
        near(position(&world, character).y, y, 0.02);
    }
}

#[test]
fn a_floor_far_below_makes_no_cave_for_what_is_put_under_the_ground() {
    let mut world = world();
    land(&mut world, 65, 1.0, |_, _| 20.0);
    block(&mut world, [0.0, -50.0, 0.0], [100.0, 1.0, 100.0]);
    let (hero, cargo) = (character(&mut world, Vec3::ZERO), cube(&mut world, [5.0, 3.0, 0.0]));
    run(&mut world, 30);
    near(position(&world, hero).y, 20.0, 0.01);
    near(position(&world, cargo).y, 20.5, 0.01);
}

#[test]
fn ground_that_rises_under_a_roof_puts_nothing_through_it() {
    let mut world = world();
    land(&mut world, 65, 1.0, |_, _| 0.0);
    block(&mut world, [0.0, 2.0, 0.0], [20.0, 0.02, 20.0]);
    let (hero, cargo) = (character(&mut world, Vec3::ZERO), cube(&mut world, [3.0, 0.5, 0.0]));
    for height in [0.0, 1.6, 0.0] {
        (0..20).for_each(|_| world.sculpt(Vec2::ZERO, 30.0, Stroke::Flatten { height, strength: 1.0 }).unwrap());
        run(&mut world, 90);
        near(position(&world, hero).y, height, 0.02);
        assert!((height..2.0).contains(&position(&world, cargo).y));
    }
}

#[test]
fn a_mesh_floor_that_is_edited_upwards_takes_up_what_stood_on_it() {
    let mut world = world();
    let mesh = orogen_core::Handle::new(Mesh::plane());
    world.spawn("").scaled([20.0, 1.0, 20.0]).with(Collider { mesh: Some(mesh.clone()), ..Collider::mesh() });
    let (hero, cargo) = (character(&mut world, Vec3::ZERO), cube(&mut world, [3.0, 0.5, 0.0]));
    run(&mut world, 60);
    mesh.edit(|mesh| mesh.positions.iter_mut().for_each(|corner| corner.y += 3.0));
    run(&mut world, 60);
    near(position(&world, hero).y, 3.0, 0.01);
    near(position(&world, cargo).y, 3.5, 0.01);
}

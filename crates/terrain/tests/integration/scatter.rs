//! Scatter against its rules, and the plots that are drawn against the instances that queries find.

use glam::{Vec2, Vec3, Vec3Swizzles, vec2};
use orogen_core::{Component, World};
use orogen_scene::{Color, Material, Mesh, Scenes};
use orogen_terrain::{
    Ground, Mask, Paint, Placer, Plot, Prop, Scatter, ScatterLod, ScatterPart, Scattered, Sculpt, Solid, Stroke,
    Terrain, TerrainLayer,
};
use proptest::prelude::*;

use crate::{rough, seeded, terrain_of, world_of};

fn cubes(density: f32) -> Scatter {
    Scatter::of_parts([ScatterPart::new(Mesh::cube(), Material::default())], density)
}

/// 200 m square, rising along X as a parabola whose slope is x / 100.
fn bowl(scatter: Scatter) -> World {
    world_of(Terrain { scatter: vec![scatter], ..Terrain::from_fn(201, 201, 1.0, |x, _| x * x / 200.0).unwrap() })
}

fn all(world: &World) -> Vec<Scattered> {
    world.scattered_near(Vec2::ZERO, 1e4)
}

#[track_caller]
fn assert_count(found: usize, expected: f32) {
    assert!((found as f32 - expected).abs() < 4.0 * expected.sqrt(), "{found}, not about {expected}");
}

#[test]
fn instances_have_their_density_and_stand_on_the_ground_at_their_sizes() {
    let collider = Some(Solid::Sphere { radius: 2.0 });
    let world = bowl(Scatter { scale: [0.5, 2.0], align: Some(1.0), collider, ..cubes(0.37) });
    let found = all(&world);
    assert_count(found.len(), 0.37 * 200.0 * 200.0);
    for thing in &found {
        let ground = world.ground_at(thing.position.x, thing.position.z).unwrap();
        assert!((thing.position.y - ground.point.y).abs() < 1e-4 && (0.5..=2.0).contains(&thing.scale));
        assert!((thing.rotation * Vec3::Y).abs_diff_eq(ground.normal, 0.011) && thing.collider == collider);
    }
    let facing: Vec3 = found.iter().map(|thing| thing.rotation * Vec3::X).sum();
    assert!(facing.length() < 0.03 * found.len() as f32, "they face every way alike");
    assert_count(world.scattered_near(vec2(30.0, -9.0), 20.0).len(), 0.37 * std::f32::consts::PI * 400.0);
}

#[test]
fn each_rule_keeps_them_where_it_says() {
    let east = Some(Mask::from_fn(200, 1, |x, _| if x >= 100 { 0.4 } else { 0.0 }).unwrap().into());
    // Each with the X's that it allows, as distances from the middle, and the share of all that it keeps.
    let rules = [
        (Scatter { min_height: Some(2.0), max_height: Some(8.0), ..cubes(1.0) }, 19.9..40.1, 0.2),
        (
            Scatter {
                min_slope: Some(0.3f32.atan().to_degrees()),
                max_slope: Some(0.8f32.atan().to_degrees()),
                ..cubes(1.0)
            },
            29.9..80.1,
            0.5,
        ),
        // The mean of 1 − (x / 40)² is 2 / 3.
        (Scatter { max_height: Some(8.0), height_fade: 8.0, ..cubes(1.0) }, 0.0..40.1, 0.4 * 2.0 / 3.0),
        (Scatter { mask: east, ..cubes(1.0) }, 0.0..100.0, 0.2),
    ];
    for (scatter, allowed, share) in rules {
        let is_masked = scatter.mask.is_some();
        let found = all(&bowl(scatter));
        assert_count(found.len(), share * 40_000.0);
        assert!(
            found
                .iter()
                .all(|thing| allowed.contains(&thing.position.x.abs()) && (!is_masked || thing.position.x > -0.5))
        );
    }
    assert_eq!(all(&bowl(cubes(0.0))), []);
    assert_eq!(all(&bowl(Scatter { patches: 0.0, ..cubes(1.0) })), []);
}

#[test]
fn paint_holes_and_sculpting_change_only_what_stands_there() {
    let mut world = bowl(cubes(0.5).on(["lawn"]));
    terrain_of(&mut world).layers = ["lawn", "path"].map(|name| TerrainLayer::plain(name, Color::WHITE)).into();
    let before = all(&world);
    for _ in 0..20 {
        world.paint(vec2(-50.0, 0.0), 20.0, "path", 1.0).unwrap();
    }
    world.cut_hole(vec2(0.0, 50.0), 20.0).unwrap();
    world.sculpt(vec2(50.0, 0.0), 20.0, Stroke::Raise(7.0)).unwrap();

    assert_eq!(world.scattered_near(vec2(-50.0, 0.0), 16.0), []);
    assert_eq!(world.scattered_near(vec2(0.0, 50.0), 19.0), []);
    let raised = world.scattered_near(vec2(50.0, 0.0), 2.0);
    assert!(!raised.is_empty() && raised.iter().all(|thing| thing.position.y > thing.position.x.powi(2) / 200.0 + 6.7));
    let elsewhere = |things: Vec<Scattered>| -> Vec<_> {
        let is_far = |at: Vec2| {
            [vec2(-50.0, 0.0), vec2(0.0, 50.0), vec2(50.0, 0.0)].iter().all(|brush| brush.distance(at) > 22.0)
        };
        things
            .into_iter()
            .map(|thing| (thing.position.xz(), thing.rotation, thing.scale))
            .filter(|thing| is_far(thing.0))
            .collect()
    };
    assert!(elsewhere(all(&world)) == elsewhere(before));
}

#[test]
fn the_seed_decides_and_a_saved_scene_gives_the_same_instances() {
    let places =
        |world: &World| all(world).iter().map(|thing| (thing.kind, thing.position, thing.collider)).collect::<Vec<_>>();
    let mut world = bowl(Scatter::of_prop(Prop::Rock, 0.01));
    let first = places(&world);
    assert!(matches!(first[0].2, Some(Solid::Sphere { .. })));
    assert_ne!(places(&bowl(Scatter { seed: Some(1), ..Scatter::of_prop(Prop::Rock, 0.01) })), first);

    terrain_of(&mut world).scatter.push(cubes(0.01));
    let both = places(&world);
    assert!(both[..first.len()] == first && both[first.len()].1 != first[0].1, "kinds don't stand in each other");
    let folder = tempfile::tempdir().unwrap();
    world.save_scene(folder.path().join("a.json")).unwrap();
    world.switch_scene(folder.path().join("a.json")).unwrap();
    assert_eq!(places(&world), both);
}

#[test]
fn unsound_scatter_is_refused_by_name() {
    let lod = |below| ScatterLod { below, parts: Vec::new() };
    for (scatter, expected) in [
        (Scatter::default(), "scatter[0]: give one of `prop`, `model` and `parts`"),
        (cubes(f32::NAN), "`density`"),
        (cubes(1.0).on(["gras"]), "did you mean `grass`"),
        (Scatter { lods: vec![lod(10.0), lod(20.0)], ..cubes(1.0) }, "smaller `below`"),
        (Scatter { scale: [2.0, 1.0], ..cubes(1.0) }, "`scale`"),
        (Scatter { min_height: Some(2.0), max_height: Some(1.0), ..cubes(1.0) }, "`min_height`"),
    ] {
        let mut world = bowl(scatter);
        let message = terrain_of(&mut world).check().unwrap_err();
        assert!(message.contains(expected), "{message}");
        assert_eq!(all(&world), []);
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn plots_hold_what_queries_find_and_each_level_a_quarter_of_the_one_below(
        width in 40u32..150, height in 40u32..150, density in 0.3f32..2.0, seed: u32,
    ) {
        let terrain = Terrain { scatter: vec![Scatter { seed: Some(seed), ..cubes(density) }], ..rough(width, height, [1.5, 0.8], 9.0) };
        let placer = Placer::new(&terrain, 0, &glam::DAffine3::IDENTITY);
        // From so many times the distance at which thinning starts.
        let seen_from = |distance: f32| {
            let mut found = Vec::new();
            placer.select(&mut orogen_terrain::PlotTree::new(true), 1.0, &|_| Some(distance), &mut |plot, _, _| found.extend(placer.instances(plot)));
            found.sort_by(|a, b| a.position.to_array().partial_cmp(&b.position.to_array()).unwrap());
            found
        };
        let (near, far) = (seen_from(0.0), seen_from(2.5));
        let mut queried: Vec<_> = all(&world_of(terrain.clone())).iter().map(|thing| thing.position).collect();
        queried.sort_by(|a, b| a.to_array().partial_cmp(&b.to_array()).unwrap());
        prop_assert!(near.iter().map(|instance| instance.position).eq(queried));
        prop_assert!(near.iter().filter(|instance| instance.rank >= 1).eq(&far) || far == near && near.len() <= Plot::CAPACITY as usize);
        prop_assert!(far == near || (far.len() as f32 / near.len() as f32 - 0.25).abs() < 0.03);

        // Every instance is inside the box that its plot is culled by.
        placer.select(&mut orogen_terrain::PlotTree::new(true), 1.0, &|_| Some(0.0), &mut |plot, bounds, _| {
            assert!(placer.instances(plot).iter().all(|instance| bounds.distance_to(instance.position) < 1e-3));
        });
    }
}

//! Layers' shares against their rules, and painting and holes against the brush's formula.

use glam::{UVec2, Vec2, Vec3, vec2, vec3};
use orogen_core::World;
use orogen_scene::{Color, Scenes};
use orogen_terrain::{Ground, Heightmap, Mask, Paint, Sculpt, Stroke, Terrain, TerrainLayer};
use proptest::prelude::*;

use crate::{seeded, terrain_of, world_of};

fn layer(name: &str) -> TerrainLayer {
    TerrainLayer::plain(name, Color::WHITE)
}

fn share(world: &World, name: &str, x: f32, z: f32) -> f32 {
    world.layers_at(x, z).into_iter().find(|(found, _)| found == name).map_or(0.0, |(_, share)| share)
}

fn flat(layers: Vec<TerrainLayer>) -> World {
    world_of(Terrain { layers, ..Terrain::from_fn(65, 33, 1.0, |_, _| 0.0).unwrap() })
}

#[test]
fn heights_and_slopes_place_layers_and_later_ones_cover_earlier_ones() {
    let sharp = |name| TerrainLayer { height_fade: 0.0, slope_fade: 0.0, ..layer(name) };
    let layers = vec![
        TerrainLayer { min_height: Some(1e6), ..layer("base") },
        TerrainLayer { min_height: Some(2.0), max_height: Some(20.0), ..sharp("band") },
        TerrainLayer { min_slope: Some(45.0), ..sharp("cliff") },
        TerrainLayer { min_slope: Some(0.0), max_slope: Some(5.0), ..layer("level") },
        layer("unused"),
    ];
    // A parabola, whose slope at x is x / 20: it is 45° at 20 m, where it is 10 m high.
    let terrain = Terrain { layers, ..Terrain::from_fn(201, 9, 0.5, |x, _| x * x / 40.0).unwrap() };
    let mut world = world_of(terrain);
    // Heights are the terrain's own, so moving it changes nothing.
    world.object_mut(world.find("ground").unwrap()).unwrap().set_position([0.0, 500.0, 0.0]);
    for (x, expected) in
        [(0.0, "level"), (8.8, "base"), (9.1, "band"), (-19.7, "band"), (20.3, "cliff"), (49.0, "cliff")]
    {
        assert_eq!(world.layer_at(x, 0.7).as_deref(), Some(expected), "at {x}");
    }
    assert_eq!(world.layer_at(51.0, 0.0), None);
}

#[test]
fn patches_take_about_their_share_of_the_ground() {
    for wanted in [0.0, 0.15, 0.5, 0.8, 1.0] {
        let layers = vec![layer("base"), TerrainLayer { patches: Some(wanted), ..layer("moss") }];
        let world =
            world_of(Terrain { layers, ..Terrain::new(Heightmap::new(4097, 4097, vec![0; 4097 * 4097]).unwrap()) });
        let places = (0..10_000).map(|index| vec2((index % 100) as f32, (index / 100) as f32) * 40.3 - 2000.0);
        let found = places.map(|at| share(&world, "moss", at.x, at.y)).sum::<f32>() / 10_000.0;
        assert!((found - wanted).abs() < 0.07, "{found}, not {wanted}");
    }
}

#[test]
fn a_bare_heightmap_has_sand_below_rock_on_cliffs_and_snow_on_top() {
    let terraces = |x: f32, _| match x {
        ..-300.0 => 0.0,
        ..0.0 => 30.0,
        ..100.0 => 30.0 + 2.0 * x,
        _ => 230.0 + 0.1 * (x - 100.0),
    };
    let mut world = world_of(Terrain::from_fn(1001, 201, 1.0, terraces).unwrap());
    let commonest = |world: &World, x: f32| {
        let mut found: Vec<_> = (-99..99).filter_map(|z| world.layer_at(x, z as f32)).collect();
        found.sort();
        found.chunk_by(PartialEq::eq).max_by_key(|run| run.len()).unwrap()[0].clone()
    };
    assert_eq!([-400.0, 20.0, 490.0].map(|x| commonest(&world, x)), ["sand", "rock", "snow"]);
    assert!(["grass", "meadow", "scrub"].contains(&commonest(&world, -150.0).as_str()));

    world.sculpt(vec2(-200.0, 0.0), 30.0, Stroke::Raise(5000.0)).unwrap();
    assert_eq!(commonest(&world, 490.0), "snow", "a new peak doesn't move the snow line");
}

#[test]
fn a_splat_maps_channels_place_layers_and_are_saved_as_they_were_written() {
    let folder = tempfile::tempdir().unwrap();
    let pixels = [[255, 0, 0, 0], [0, 255, 0, 0], [0, 51, 0, 102], [255, 255, 0, 0]];
    image::RgbaImage::from_raw(4, 1, pixels.concat()).unwrap().save(folder.path().join("땅 #1.png")).unwrap();
    image::GrayImage::new(9, 9).save(folder.path().join("flat.png")).unwrap();
    let scene = |first: &str| {
        let layers = format!(
            r#"[{{"name": "base"}}, {{"name": "r", "map": "{first}"}}, {{"name": "g", "map": "땅 #1.PNG#G"}},
                {{"name": "a", "map": "땅 #1.png#a"}}]"#
        );
        format!(
            r#"{{"version": 1, "objects": [{{"components": {{"terrain": {{"heightmap": "flat.png", "layers": {layers}}}}}}}]}}"#
        )
    };
    let mut world = world_of(None);
    world.assets.set_root(folder.path());
    let error = world.add_scene_text(&scene("땅 #1.png")).unwrap_err().to_string();
    assert!(error.contains("땅 #1.png") && error.contains("must be grey") && error.contains("#r"), "{error}");

    world.add_scene_text(&scene("땅 #1.png#r")).unwrap();
    for (x, expected) in [
        (-3.0, [0.0, 1.0, 0.0, 0.0]),
        (-2.0, [0.0, 0.5, 0.5, 0.0]),
        (1.0, [0.4, 0.0, 0.2, 0.4]),
        (3.5, [0.0, 0.5, 0.5, 0.0]),
    ] {
        let found = ["base", "r", "g", "a"].map(|name| share(&world, name, x, 0.0));
        assert!(glam::Vec4::from(found).abs_diff_eq(expected.into(), 1e-5), "at {x}: {found:?}");
    }
    world.save_scene("a.json").unwrap();
    let saved = std::fs::read_to_string(folder.path().join("a.json")).unwrap();
    assert!(saved.contains(r#""map": "땅 #1.png#g""#) && !saved.contains("null"), "{saved}");

    let original = std::fs::read(folder.path().join("땅 #1.png")).unwrap();
    world.paint(vec2(-3.0, 0.0), 1.0, "a", 1.0).unwrap();
    world.cut_hole(vec2(2.5, 2.5), 0.4).unwrap();
    world.save_scene("a.json").unwrap();
    world.switch_scene("a.json").unwrap();
    assert!(share(&world, "a", -3.0, 0.0) > 0.99 && share(&world, "r", -3.0, 2.0) > 0.99);
    assert_eq!([world.height_at(2.5, 2.5), world.height_at(1.5, 2.5)], [None, Some(0.0)]);
    assert_eq!(std::fs::read(folder.path().join("땅 #1.png")).unwrap(), original);
}

#[test]
fn paint_has_its_strength_in_the_middle_half_of_it_halfway_and_none_at_the_rim() {
    let mut world = flat(vec![layer("base"), layer("path"), layer("mud")]);
    world.paint(vec2(5.0, 2.0), 8.0, "path", 0.8).unwrap();
    for (x, expected) in [(5.0, 0.8), (9.0, 0.4), (13.0, 0.0), (-20.0, 0.0)] {
        assert!((share(&world, "path", x, 2.0) - expected).abs() < 0.01, "at {x}");
    }
    world.paint(vec2(5.0, 2.0), 8.0, "mud", 0.5).unwrap();
    let shares = Vec3::from(["base", "path", "mud"].map(|name| share(&world, name, 5.0, 2.0)));
    assert!(shares.abs_diff_eq(vec3(0.1, 0.4, 0.5), 0.01), "the others give way in proportion: {shares}");

    world.erase_paint(vec2(5.0, 2.0), 900.0, 1.0).unwrap();
    assert_eq!(world.layers_at(5.0, 2.0), [("base".to_owned(), 1.0)]);
}

#[test]
fn paint_follows_the_brush_on_turned_and_tilted_ground() {
    for degrees in [[0.0, 0.0, 0.0], [0.0, 33.0, 0.0], [20.0, 33.0, 0.0]] {
        let mut world = flat(vec![layer("base"), layer("path")]);
        let ground = world.object_mut(world.find("ground").unwrap()).unwrap();
        let matrix = ground.rotated(degrees).at([3.0, 0.0, -1.0]).matrix();
        world.paint(vec2(5.0, 2.0), 8.0, "path", 0.8).unwrap();
        let terrain = terrain_of(&mut world);
        let (map, bounds) = (terrain.layers[1].map.as_ref().unwrap().get(), terrain.surface().bounds());
        for pixel in
            (0..map.size().element_product()).step_by(7).map(|n| UVec2::new(n % map.size().x, n / map.size().x))
        {
            let share = Mask::middle_of(pixel, map.size());
            let local = Vec3::from(bounds.min) + Vec3::from(bounds.max - bounds.min) * vec3(share.x, 0.0, share.y);
            let point = matrix.transform_point3(local);
            let near = (1.0 - vec2(point.x - 5.0, point.z - 2.0).length() / 8.0).max(0.0);
            let expected = 0.8 * near * near * (3.0 - 2.0 * near);
            assert!((map.pixel(pixel) - expected).abs() <= 1.0 / 255.0, "{degrees:?} at {pixel}");
        }
    }
}

#[test]
fn bad_strokes_and_layers_are_refused_by_name() {
    let mut world = flat(vec![layer("base"), layer("path")]);
    let refusal = |result: orogen_core::Result| result.unwrap_err().to_string();
    assert!(refusal(world.paint(Vec2::ZERO, 3.0, "pth", 1.0)).contains("did you mean `path`"));
    assert!(refusal(world.paint(Vec2::ZERO, 3.0, "path", f32::NAN)).contains("strength"));
    assert!(refusal(world.cut_hole(Vec2::NAN, 3.0)).contains("radius"));
    assert_eq!(world.paint(Vec2::splat(900.0), 3.0, "anything", 1.0), Ok(()));
    assert!(terrain_of(&mut world).layers.iter().all(|layer| layer.map.is_none()));
    assert!(Mask::from_fn(0, 4, |_, _| 0.0).is_err() && Mask::from_fn(70_000, 70_000, |_, _| 0.0).is_err());

    for (layers, expected) in [
        (vec![layer("a"), layer("a")], "layers[1]: another layer is named `a`"),
        (vec![TerrainLayer { min_slope: Some(50.0), max_slope: Some(9.0), ..layer("a") }], "`min_slope` must be"),
        (vec![TerrainLayer { tile_size: Some(f32::NAN), ..layer("a") }], "`tile_size`"),
        (vec![layer(""); 33], "more than 32"),
    ] {
        let message = orogen_core::Component::check(terrain_of(&mut flat(layers))).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn strokes_too_gentle_for_one_level_add_up() {
    let mut world = flat(vec![layer("base"), layer("path")]);
    (0..300).for_each(|_| world.paint(Vec2::ZERO, 1.0, "path", 0.001).unwrap());
    assert!((share(&world, "path", 0.0, 0.0) - 0.3).abs() < 0.06, "{}", share(&world, "path", 0.0, 0.0));
}

#[test]
fn a_copy_of_an_edited_terrain_is_edited_on_its_own() {
    let mut world = flat(vec![layer("base"), layer("path")]);
    let edit = |world: &mut World, at: Vec2| {
        world.sculpt(at, 3.0, Stroke::Raise(2.0)).unwrap();
        world.paint(at, 3.0, "path", 1.0).unwrap();
        world.cut_hole(at + 6.0, 2.0).unwrap();
    };
    edit(&mut world, vec2(-20.0, 0.0));
    let copy = terrain_of(&mut world).clone();
    world.spawn("copy").at([100.0, 0.0, 0.0]).with(copy);
    edit(&mut world, Vec2::ZERO);
    for (x, expected) in [(0.0, true), (80.0, true), (100.0, false)] {
        let found = [
            world.height_at(x, 0.0) > Some(1.0),
            share(&world, "path", x, 0.0) > 0.5,
            world.height_at(x + 6.0, 6.0).is_none(),
        ];
        assert_eq!(found, [expected; 3], "at {x}");
    }
}

#[test]
fn patches_go_on_from_tile_to_tile_and_slopes_follow_the_objects_scale() {
    let layers = vec![
        layer("base"),
        TerrainLayer { patches: Some(0.5), ..layer("moss") },
        TerrainLayer { min_slope: Some(45.0), slope_fade: 0.0, ..layer("cliff") },
    ];
    let tile = Terrain { layers, ..Terrain::from_fn(201, 201, 2.0, |_, z| 0.5 * z).unwrap() };
    let mut world = world_of(tile.clone());
    world.spawn("east").at([400.0, 0.0, 0.0]).with(Terrain { map_offset: vec2(400.0, 0.0), ..tile });
    let moss = |x: f32| (-190..190).map(|z| share(&world, "moss", x, z as f32)).collect::<Vec<_>>();
    let difference = |a: f32, b: f32| std::iter::zip(moss(a), moss(b)).map(|(a, b)| (a - b).abs()).sum::<f32>() / 380.0;
    assert!(difference(199.999, 200.001) < 0.01 && difference(50.0, 450.0) > 0.1);

    world.object_mut(world.find("ground").unwrap()).unwrap().scaled([1.0, 2.1, 1.0]);
    assert_eq!([0.0, 400.0].map(|x| share(&world, "cliff", x, 0.0)), [1.0, 0.0]);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn shares_add_up_to_one_whatever_is_painted(strokes in prop::collection::vec((0..3usize, -30f32..30.0, 1f32..20.0, 0f32..=1.0), 0..6)) {
        let mut world = world_of(crate::rough(65, 33, [1.0, 1.0], 20.0));
        for &(layer, x, radius, strength) in &strokes {
            world.paint(vec2(x, 1.0), radius, ["grass", "rock", "snow"][layer], strength).unwrap();
        }
        for x in -31..31 {
            let total: f32 = world.layers_at(x as f32, 0.3).iter().map(|(_, share)| share).sum();
            prop_assert!((total - 1.0).abs() < 1e-4, "{total} at {x}");
        }
    }

    #[test]
    fn a_hole_is_the_cells_whose_middles_the_brush_covers(x in -20f32..20.0, z in -20f32..20.0, radius in 0.5f32..15.0, yaw in 0f32..360.0) {
        let mut world = world_of(crate::rough(21, 15, [2.0, 3.0], 4.0));
        let matrix = world.object_mut(world.find("ground").unwrap()).unwrap().rotated([0.0, yaw, 0.0]).matrix();
        world.cut_hole(vec2(x, z), radius).unwrap();
        for cell in (0..20 * 14).map(|index| UVec2::new(index % 20, index / 20).as_vec2()) {
            let point = |within: Vec2| {
                let local = (cell + within - vec2(10.0, 7.0)) * vec2(2.0, 3.0);
                matrix.transform_point3(vec3(local.x, 50.0, local.y))
            };
            let from_brush = point(Vec2::splat(0.5)).distance(vec3(x, 50.0, z)) - radius;
            let corner = point(vec2(0.02, 0.97));
            let found = [world.height_at(corner.x, corner.z).is_some(), world.raycast_ground(corner, Vec3::NEG_Y).is_some()];
            prop_assert!(from_brush.abs() < 1e-3 || found == [from_brush > 0.0; 2], "cell {cell}");
        }
        world.fill_hole(vec2(x, z), radius).unwrap();
        let surface = terrain_of(&mut world).surface();
        prop_assert!((0..20 * 14).all(|index| !surface.is_hole(UVec2::new(index % 20, index / 20))));
    }
}

#[test] //TEMP
fn timing() {
    let cpu = || {
        std::fs::read_to_string("/proc/thread-self/schedstat")
            .unwrap()
            .split(' ')
            .next()
            .unwrap()
            .parse::<f64>()
            .unwrap()
            / 1e6
    };
    for names in [&["grass"][..], &["grass", "rock"], &["grass", "rock", "snow"]] {
        let mut world = world_of(crate::rough(65, 65, [1.0, 1.0], 20.0));
        let t = cpu();
        for i in 0..300 {
            world.paint(vec2((i % 17) as f32, 1.0), 10.0, names[i % names.len()], 0.05).unwrap();
        }
        println!("{names:?} {} ms", (cpu() - t) / 300.0);
    }
} //TEMP

//! Terrain layers and holes as they are drawn, against the queries and against formulas.

use orogen::prelude::*;
use orogen::{Mask, NormalGreen, Picture, ViewMode};

use crate::stage::*;

/// A dark game that looks straight down on all of a terrain `side` metres square.
fn from_above(terrain: Terrain, side: f32) -> Game {
    let mut game = dark_game();
    game.world.spawn("ground").with(terrain);
    game.world.spawn("camera").at([0.0, 500.0, 0.0]).rotated([-90.0, 0.0, 0.0]).with(sharp(Camera::orthographic(side)));
    game
}

fn level(layers: Vec<TerrainLayer>) -> Terrain {
    Terrain { layers, ..Terrain::from_fn(65, 65, 1.0, |_, _| 0.0).unwrap() }
}

fn image(side: u32, bytes: impl Fn(u32, u32) -> [u8; 4] + Sync) -> Option<Handle<Image>> {
    Some(Image::from_bytes_fn(side, side, bytes).into())
}

fn stripes() -> TerrainLayer {
    let color_map = image(64, |x, y| [(x / 32 * 255) as u8, (y / 32 * 255) as u8, 0, 255]);
    TerrainLayer { color_map, tile_size: Some(8.0), hide_tiling: false, ..TerrainLayer::default() }
}

/// The mean difference between a picture and itself so many pixels to the right.
fn unlikeness(picture: &Picture, shift: u32) -> f32 {
    let pairs: Vec<_> = pixels(picture)
        .filter(|(x, ..)| *x >= shift)
        .map(|(x, y, pixel)| pixel.distance(picture.pixel(x - shift, y)))
        .collect();
    pairs.iter().sum::<f32>() / pairs.len() as f32
}

#[test]
fn thirty_two_layers_are_drawn_where_the_query_finds_them() {
    let color = |index: usize| vec3((index % 4) as f32, (index / 4 % 4) as f32, (index / 16) as f32) / 3.0;
    let layer = |index: usize| {
        let plain = TerrainLayer { height_fade: 0.3, ..TerrainLayer::plain(&index.to_string(), color(index)) };
        // Of two sizes, which the GPU has to bring to one.
        let finer = 1 + index as u32 % 2;
        let column =
            Mask::from_fn(64 * finer, 32, |x, y| f32::from(x / (4 * finer) + 22 == index as u32 && y < 3)).unwrap();
        match index {
            0..20 => TerrainLayer { min_height: Some(2.0 * index as f32 - 19.0), ..plain },
            20 => TerrainLayer { min_slope: Some(33.0), slope_fade: 2.0, ..plain },
            21 => TerrainLayer { patches: Some(0.15), ..plain },
            _ => TerrainLayer { map: Some(column.into()), ..plain },
        }
    };
    let hills = Terrain::from_fn(129, 129, 1.0, |x, z| 0.3 * z + 4.0 * (x * 0.15).sin()).unwrap();
    let mut game =
        from_above(Terrain { layers: (0..32).map(layer).collect(), map_offset: vec2(7.0, -9.0), ..hills }, 128.0);
    game.object("ground").scaled([1.0, 1.1, 1.0]);
    let picture = game.view(ViewMode::Albedo, 512);
    let mut errors = vec![Vec::new(); 32];
    for (x, y, found) in pixels(&picture).step_by(3) {
        let at = game.ray(&picture, x, y).0;
        let shares: Vec<(usize, f32)> =
            game.world.layers_at(at.x, at.z).into_iter().map(|(name, share)| (name.parse().unwrap(), share)).collect();
        errors[shares[0].0].push(found.distance(shares.iter().map(|&(index, share)| color(index) * share).sum()));
    }
    // Not all: they differ along the borders of patches, where the picture's noise is filtered.
    for (index, errors) in errors.iter().enumerate() {
        let close = errors.iter().filter(|error| **error < 0.08).count();
        assert!(close > 20 && close * 10 > errors.len() * 7, "layer {index}: {close} of {}", errors.len());
    }
}

#[test]
fn a_layers_maps_give_its_colour_normal_and_roughness() {
    let mut game = from_above(level(vec![TerrainLayer { color: Color::grey(0.5), ..stripes() }]), 8.0);
    let albedo = game.view(ViewMode::Albedo, 8);
    // The origin is a tile's top left corner.
    for (x, y, expected) in [(5, 5, [0.0, 0.0, 0.0]), (1, 5, [0.5, 0.0, 0.0]), (5, 1, [0.0, 0.5, 0.0])] {
        assert!(albedo.pixel(x, y).abs_diff_eq(expected.into(), 0.01), "{}", albedo.pixel(x, y));
    }
    assert!(game.view(ViewMode::Normal, 8).pixel(3, 3).abs_diff_eq(Vec3::Y, 1e-6));

    // The same maps on a material are the reference for their conventions, and for the light.
    let (tilted, rough) = (image(4, |_, _| [166, 191, 231, 255]), image(4, |_, _| [0, 128, 0, 255]));
    game.world.spawn("sun").looking_at([-0.5, -1.0, 0.9]).with(Light::directional(3.0).with_shadows(false));
    for normal_map_green in [NormalGreen::Up, NormalGreen::Down] {
        let layer = TerrainLayer {
            normal_map: tilted.clone(),
            roughness_map: rough.clone(),
            roughness: 0.8,
            normal_map_green,
            ..TerrainLayer::default()
        };
        game.object("ground").add(level(vec![layer]));
        let layered = (game.view(ViewMode::Normal, 8).pixel(3, 3), game.middle());
        let material = Material { roughness: 0.4, normal_map_green, ..Material::default() }
            .with_normal_map(Texture::new(tilted.clone().unwrap()));
        game.object("ground").get_mut::<Terrain>().unwrap().material = Some(material.into());
        assert!(layered.0.abs_diff_eq(game.view(ViewMode::Normal, 8).pixel(3, 3), 0.015), "{}", layered.0);
        assert_near(layered.1, game.middle(), 0.08);
    }
}

#[test]
fn a_cliff_is_textured_from_the_side_at_the_same_scale() {
    for yaw in [0.0, 90.0, 180.0, 270.0] {
        let out = euler_degrees([0.0, yaw, 0.0]) * Vec3::Z;
        let cliff = Terrain::from_fn(9, 9, 8.0, |x, z| -20.0 * vec3(x, 0.0, z).dot(out)).unwrap();
        let mut game = from_above(Terrain { layers: vec![stripes()], ..cliff }, 8.0);
        game.object("camera").at(out * 9.0).rotated([0.0, yaw, 0.0]);
        let albedo = game.view(ViewMode::Albedo, 8);
        for (x, y, expected) in [(5, 5, [0.0, 0.0, 0.0]), (1, 5, [1.0, 0.0, 0.0]), (5, 1, [0.0, 1.0, 0.0])] {
            assert!(albedo.pixel(x, y).abs_diff_eq(expected.into(), 0.01), "facing {yaw}: {}", albedo.pixel(x, y));
        }
    }
}

#[test]
fn repeats_do_not_line_up_unless_asked_to() {
    let layer = |hide_tiling| TerrainLayer {
        tile_size: Some(4.0),
        hide_tiling,
        variation: Some(0.0),
        ..TerrainLayer::generated("", Look::Soil)
    };
    let [regular, hidden] =
        [false, true].map(|hide| from_above(level(vec![layer(hide)]), 32.0).view(ViewMode::Albedo, 256));
    // A repeat is 32 pixels.
    assert!(unlikeness(&regular, 32) < 0.02 * unlikeness(&regular, 19));
    let shares = [1, 2, 3, 4].map(|repeats| unlikeness(&hidden, 32 * repeats) / unlikeness(&hidden, 19));
    assert!(shares.iter().all(|share| *share > 0.85), "{shares:?}");
}

#[test]
fn where_two_layers_meet_the_higher_one_shows() {
    for (height_blend, expected) in [(0.0, [0.5, 0.5]), (1.0, [0.03, 0.97])] {
        let stones = TerrainLayer {
            height_map: stripes().color_map,
            map: Some(Mask::from_fn(1, 1, |_, _| 0.5).unwrap().into()),
            color_map: None,
            height_blend,
            ..stripes()
        };
        let mut game = from_above(level(vec![TerrainLayer::plain("sand", Color::BLACK), stones]), 8.0);
        let albedo = game.view(ViewMode::Albedo, 8);
        let found = vec2(albedo.pixel(5, 5).x, albedo.pixel(1, 5).x);
        assert!(found.abs_diff_eq(expected.into(), 0.02), "{found}");
    }
}

#[test]
fn a_drape_gives_the_colour_once_over_the_whole_terrain() {
    let terrain = Terrain { drape: stripes().color_map, ..level(Vec::new()) };
    let albedo = from_above(terrain, 64.0).view(ViewMode::Albedo, 8);
    for (x, y, expected) in [(1, 1, [0.0, 0.0, 0.0]), (6, 1, [1.0, 0.0, 0.0]), (1, 6, [0.0, 1.0, 0.0])] {
        assert!(albedo.pixel(x, y).abs_diff_eq(expected.into(), 0.03), "{}", albedo.pixel(x, y));
    }
}

#[test]
fn painting_uploads_only_what_it_touches_and_edited_images_show() {
    let layers = vec![stripes(), TerrainLayer::plain("path", Color::BLUE)];
    let mut game = from_above(level(layers.clone()), 64.0);
    game.world.paint(vec2(-20.0, -20.0), 4.0, "path", 1.0).unwrap();
    game.view(ViewMode::Albedo, 64);
    assert!(game.stats().upload_bytes > 4 << 20);

    game.world.paint(vec2(10.5, 6.5), 4.0, "path", 1.0).unwrap();
    assert!(game.view(ViewMode::Albedo, 64).pixel(42, 38).z > 0.9);
    assert!(game.stats().upload_bytes < 200 << 10, "{}", game.stats().upload_bytes);

    layers[0].color_map.as_ref().unwrap().edit(|image| *image = Image::from_fn(1, 1, |_, _| Color::GREEN));
    assert!(game.view(ViewMode::Albedo, 64).pixel(1, 60).abs_diff_eq(Vec3::Y, 1e-3));
}

#[test]
fn holes_are_the_same_cells_in_the_picture_in_queries_and_for_light() {
    for material in [None, Some(Material::matte(Color::WHITE).into())] {
        let hills = Terrain::from_fn(257, 257, 0.5, |x, z| (x * 0.2).sin() + 0.01 * z).unwrap();
        let mut game = from_above(Terrain { material, layers: vec![TerrainLayer::default()], ..hills }, 128.0);
        game.world.cut_hole(vec2(-60.0, 63.0), 6.0).unwrap();
        game.view(ViewMode::Depth, 8);
        game.world.cut_hole(vec2(0.0, 0.0), 20.0).unwrap();
        game.world.fill_hole(vec2(5.0, 9.0), 4.0).unwrap();
        let depth = game.view(ViewMode::Depth, 256);
        for (x, y, found) in pixels(&depth) {
            let at = game.ray(&depth, x, y).0;
            assert_eq!(found.x > 0.0, game.world.height_at(at.x, at.z).is_some(), "at {at}");
        }

        let floor = MeshRenderer::new(Mesh::plane(), Material::matte(Color::WHITE));
        game.world.spawn("floor").at([0.0, -10.0, 0.0]).scaled([100.0; 3]).with(floor);
        game.world.spawn("sun").rotated([-90.0, 0.0, 0.0]).with(Light::directional(std::f32::consts::PI));
        game.object("camera").set_position([0.0, -5.0, 0.0]);
        let below = game.light(128);
        assert_eq!([(64, 64), (69, 73), (30, 64)].map(|(x, y)| below.pixel(x, y).x.round()), [1.0, 0.0, 0.0]);
        game.world.cut_hole(vec2(-34.0, 0.0), 5.0).unwrap();
        assert_eq!(game.light(128).pixel(30, 64).x.round(), 1.0);
    }
}

#[test]
fn cached_layers_look_as_blended_ones_do_and_follow_every_edit_at_once() {
    let rock = TerrainLayer { min_slope: Some(20.0), ..TerrainLayer::plain("rock", Color::grey(0.3)) };
    let path = TerrainLayer { max_height: Some(-99.0), ..TerrainLayer::plain("path", Color::BLUE) };
    let hills = Terrain::from_fn(129, 129, 1.0, |x, z| 3.0 * (x * 0.15).sin() * (z * 0.1).cos()).unwrap();
    let ground = Terrain { layers: vec![stripes(), rock, path], ..hills };
    let stripes = ground.layers[0].color_map.clone().unwrap();
    let mut game = game();
    game.world.spawn("sun").looking_at([0.5, -1.0, -0.6]).with(Light::directional(3.0));
    let camera = Camera { auto_exposure: Some(false), ..sharp(Camera::perspective(40.0)) };
    game.world.spawn("camera").at([3.0, 14.0, 20.0]).looking_at(Vec3::ZERO).with(camera);
    game.world.spawn("ground").with(ground);

    let live = |game: &mut Game, is_cached| {
        game.renderer().unwrap().settings.terrain_caching = Some(is_cached);
        game.live_picture(96, 64).unwrap()
    };
    let distances = |a: &Picture, b: &Picture| -> Vec<f32> {
        a.pixels().iter().zip(b.pixels()).map(|(a, b)| a.distance(*b)).collect()
    };
    let mean = |values: &[f32]| values.iter().sum::<f32>() / values.len() as f32;
    let edits: [&dyn Fn(&mut Game); 6] = [
        &|_| (),
        &|game| game.world.paint(vec2(0.0, 0.0), 6.0, "path", 1.0).unwrap(),
        &|game| game.world.paint(vec2(-8.0, 3.0), 8.0, "path", 1.0).unwrap(),
        &|game| game.object("ground").get_mut::<Terrain>().unwrap().layers[1].color = Color::RED,
        &|_| stripes.edit(|it| *it = Image::from_bytes_fn(64, 64, |x, _| [0, 255, (x / 32 * 255) as u8, 255])),
        &|game| game.world.sculpt(vec2(4.0, 4.0), 9.0, orogen::Stroke::Raise(4.0)).unwrap(),
    ];
    let mut before = None;
    for (index, edit) in edits.iter().enumerate() {
        edit(&mut game);
        let soon: Vec<Picture> = (0..12).map(|_| live(&mut game, true)).collect();
        let blended = live(&mut game, false);
        let changes = before.replace(blended.clone()).map(|before| distances(&before, &blended));
        for cached in &soon {
            // They are filtered differently, which shows along the stripes' edges.
            let errors = distances(cached, &blended);
            assert!(mean(&errors) < 0.05, "edit {index}: {}", mean(&errors));
            let Some(changes) = &changes else { continue };
            let edited: Vec<f32> = errors.iter().zip(changes).filter(|it| *it.1 > 0.4).map(|it| *it.0).collect();
            assert!(edited.len() > 100 && mean(&edited) < 0.1, "edit {index}: {} in {}", mean(&edited), edited.len());
        }
        let from_cache = distances(&soon[11], &blended).iter().filter(|distance| **distance > 0.0).count();
        assert!(from_cache > 96 * 64 / 5, "edit {index}: only {from_cache} pixels show the cache's filtering");
    }
}

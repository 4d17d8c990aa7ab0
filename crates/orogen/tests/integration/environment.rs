//! The sky, panoramas and fog.

use std::f32::consts::{PI, TAU};

use orogen::prelude::*;

use crate::stage::*;

/// The direction that a pixel of an equirectangular image stands for.
fn direction(x: u32, y: u32, width: u32) -> Vec3 {
    let (around, down) = (((x as f32 + 0.5) / width as f32 - 0.5) * TAU, (y as f32 + 0.5) / width as f32 * TAU);
    vec3(around.sin() * down.sin(), down.cos(), -around.cos() * down.sin())
}

/// Each channel is brightest along its own axis.
fn glow(direction: Vec3) -> Vec3 {
    0.2 + 3.0 * direction.max(Vec3::ZERO).powf(2.0)
}

fn under_panorama(rotation: f32) -> Game {
    let mut game = flat_game();
    let image = Image::hdr_from_fn(256, 128, |x, y| glow(direction(x, y, 256)).into());
    game.world.environment_mut().background =
        Background::Panorama(Panorama { intensity: 2.0, rotation, ..Panorama::new(image) });
    game
}

#[test]
fn a_panorama_is_seen_mirrored_and_lit_by_as_its_pixels_say() {
    let mut game = under_panorama(90.0);
    // Turned a quarter about +Y, what was along +Z is along +X.
    let light_from = |way: Vec3| 2.0 * glow(Quat::from_rotation_y(-PI / 2.0) * way);
    let material = Handle::new(Material { metallic: 1.0, roughness: 0.0, ..Material::default() });
    game.world.spawn("").scaled([2.0; 3]).with(MeshRenderer::new(Mesh::sphere(), &material));
    let mirror = game.light(7);
    material.edit(|material| material.shading = Shading::Phong);
    let matte = game.light(7);

    for (x, y) in [(3, 3), (1, 3), (5, 2), (3, 5), (2, 1)] {
        let across = game.ray(&matte, x, y).0.truncate();
        let normal = across.extend((1.0 - across.length_squared()).sqrt());
        assert_near(mirror.pixel(x, y), light_from(Vec3::NEG_Z.reflect(normal)), 0.05);

        let ways = (0..128 * 64).map(|index| direction(index % 128, index / 128, 128));
        let irradiance: Vec3 = ways
            .map(|way| light_from(way) * way.dot(normal).max(0.0) * way.with_y(0.0).length() * (TAU / 128.0).powi(2))
            .sum();
        assert_near(matte.pixel(x, y), irradiance / PI, 0.05);
    }
    for way in [Vec3::X, Vec3::Z, Vec3::NEG_Z, vec3(-0.6, 0.8, 0.0)] {
        game.object("camera").at([0.0, 50.0, 0.0]).look_at(Vec3::Y * 50.0 + way);
        assert_near(game.light(65).pixel(32, 32), light_from(way), 0.02);
    }
}

#[test]
#[ignore = "needs the public data in OROGEN_TEST_DATA"]
fn real_panoramas_light_matte_surfaces_as_their_pixels_add_up() {
    let folder = std::path::PathBuf::from(std::env::var_os("OROGEN_TEST_DATA").unwrap()).join("hdr");
    let files: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    for file in files {
        let mut game = flat_game();
        let handle = game.world.assets.load_file::<Image>(&file).unwrap();
        let image = handle.get();
        let orogen::Pixels::Floats(pixels) = &image.pixels else { panic!("{file:?} is not HDR") };
        let irradiance = |normal: Vec3| {
            let weighted = (0..).zip(pixels).map(|(index, pixel)| {
                let way = direction(index % image.width, index / image.width, image.width);
                (Vec4::from(*pixel).truncate() * way.dot(normal).max(0.0) * way.with_y(0.0).length()).as_dvec3()
            });
            weighted.sum::<orogen::glam::DVec3>().as_vec3() * (TAU / image.width as f32).powi(2)
        };

        game.world.environment_mut().background = Background::Panorama(Panorama::new(handle));
        wall(&mut game, Material::matte(Color::WHITE));
        for normal in [Vec3::Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::NEG_Y, vec3(0.0, 0.6, 0.8)] {
            game.object("wall").look_at(-normal);
            game.object("camera").at(normal).look_at(Vec3::ZERO);
            assert_near(game.middle(), irradiance(normal) / PI, 0.1);
        }
    }
}

fn under_sky(sun_height: f32) -> Game {
    let mut game = game();
    game.world.spawn("sun").rotated([-sun_height, 90.0, 0.0]).with(Light::directional(3.0));
    game.world.spawn("camera").at([0.0, 2.0, 0.0]).with(sharp(Camera::perspective(10.0)));
    game
}

fn looking(game: &mut Game, way: impl Into<Vec3>) -> Vec3 {
    game.object("camera").look_at(Vec3::Y * 2.0 + way.into());
    game.middle()
}

#[test]
fn the_sky_is_blue_at_noon_red_around_the_sun_at_dusk_and_dark_at_night() {
    let (mut noon, mut dusk, mut night) = (under_sky(65.0), under_sky(1.5), under_sky(-25.0));
    let (high, low) = (looking(&mut noon, [-1.0, 1.5, 0.0]), looking(&mut noon, [-1.0, 0.05, 0.0]));
    assert!(high.z > 1.5 * high.y && high.y > 1.3 * high.x && low.y > 2.0 * high.y, "{high}, {low}");

    let (towards, away) = (looking(&mut dusk, [1.0, 0.02, 0.1]), looking(&mut dusk, [-1.0, 0.02, 0.1]));
    assert!(towards.x > 2.0 * towards.z && towards.x > 2.0 * away.x, "{towards}, {away}");
    assert!(
        looking(&mut dusk, [1.0, 1.5f32.to_radians().tan(), 0.0]).x > 10.0,
        "the sun's disc is where the light comes from"
    );
    assert!(looking(&mut night, [1.0, 0.3, 0.0]).max_element() < 0.005);
}

#[test]
fn the_sky_lights_the_shade_and_the_air_reddens_a_low_sun() {
    let lit_by = |sun_height: f32, faces_the_sun: bool| {
        let mut game = under_sky(sun_height);
        let way = game.object("sun").forward() * if faces_the_sun { 1.0 } else { -1.0 };
        let card = MeshRenderer::new(Mesh::quad(), Material::matte(Color::WHITE));
        game.world.spawn("").at(Vec3::Y * 2.0 + way).looking_at(Vec3::Y * 2.0 + way * 2.0).with(card);
        looking(&mut game, way)
    };
    let (noon, shade, evening) = (lit_by(89.0, true), lit_by(20.0, false), lit_by(3.0, true));
    assert!(noon.cmpgt(Vec3::splat(3.0 / PI)).all() && noon.cmplt(Vec3::splat(4.2 / PI)).all(), "{noon}");
    assert!(shade.z > shade.x && (0.05..0.3).contains(&shade.y), "{shade}");
    assert!(evening.x > 1.3 * evening.z && evening.x < noon.x, "{evening}");
}

#[test]
fn haze_grows_with_distance_from_nothing_and_is_blue() {
    let mut game = under_sky(50.0);
    wall(&mut game, Material::unlit(Color::BLACK));
    let mut at = |metres: f32| {
        game.object("wall").at([0.0, 2.0, -metres]).set_local_scale([metres; 3]);
        game.middle()
    };
    let [near, one, two, far] = [5.0, 500.0, 1000.0, 20_000.0].map(&mut at);
    assert!(near.max_element() < 5e-4 && far.z > far.x && far.z > 8.0 * two.z, "{near}, {far}");
    assert_near(two / one, Vec3::splat(2.0), 0.05);
    game.world.environment_mut().haze = 0.0;
    assert_eq!(game.middle(), Vec3::ZERO);
}

#[test]
fn fog_follows_beers_law() {
    let mut game = dark_game();
    game.world.spawn("camera").at([0.0, 1.0, 0.0]).looking_at([0.0, 7.0, -8.0]).with(Camera::default());
    wall(&mut game, Material::unlit(Color::RED)).at([0.0, 7.0, -8.0]);
    for thickness in [None, Some(4.0)] {
        game.world.environment_mut().fog =
            Some(Fog { color: Color::BLUE, density: 0.1, height: 2.0, thickness, volumetric: false });
        let density_at =
            |metres: f32| 0.1 * thickness.map_or(1.0, |thickness| ((2.0 - (1.0 + 0.6 * metres)) / thickness).exp());
        let through = (-(0..1000).map(|step| density_at((step as f32 + 0.5) / 100.0) / 100.0).sum::<f32>()).exp();
        assert_near(game.middle(), [through, 0.0, 1.0 - through], 0.01);
    }
}

//! Lit pixels against the formulas in the manual.

use std::f32::consts::PI;

use orogen::prelude::*;
use orogen::{LightKind, ViewMode};

use crate::stage::*;

const CLAY: Vec3 = vec3(0.8, 0.4, 0.2);

#[test]
fn lambert_matches_its_formula_within_1_percent() {
    let mut game = flat_game();
    wall(&mut game, Material::matte(CLAY));
    game.world.environment_mut().ambient = Color::rgb(0.1, 0.2, 0.3);
    // The scale and the long way to the target would show in a direction that isn't normalised.
    game.world.spawn("sun").scaled([7.0, 0.2, 3.0]).with(Light::directional(3.0).with_color([1.0, 0.5, 0.25]));
    for degrees in [0.0f32, 30.0, 60.0, 85.0, 95.0, 180.0] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        game.object("sun").look_at(vec3(-sin, 0.0, -cos) * 40.0);
        // Light from behind takes nothing from the ambient: N·L is clamped.
        let expected = CLAY * (vec3(3.0, 1.5, 0.75) * cos.max(0.0) / PI + vec3(0.1, 0.2, 0.3));
        game.light(16).pixels().iter().for_each(|&pixel| assert_near(pixel, expected, 0.01));
    }
}

#[test]
fn a_sun_of_real_strength_fits_with_a_matching_exposure() {
    let mut game = flat_game();
    wall(&mut game, Material::matte(Color::WHITE));
    game.world.spawn("sun").with(Light::directional(120_000.0));
    (game.camera().exposure, game.camera().tone_mapping) = (1e-5, ToneMapping::None);
    assert_near(game.middle(), Vec3::splat(120_000.0 / PI), 0.01);
    assert_near(game.picture(4, 4).unwrap().pixel(1, 1), Vec3::splat(1.2 / PI), 0.01);
}

#[test]
fn linear_light_is_the_same_at_any_exposure_and_never_clips() {
    let mut game = flat_game();
    wall(&mut game, Material::matte(Color::WHITE));
    game.world.spawn("sun");
    for (lux, exposure) in [(1e6, 1.0), (0.15, 1e-6), (3.0, 1e5)] {
        game.object("sun").add(Light::directional(lux));
        game.camera().exposure = exposure;
        assert_near(game.middle(), Vec3::splat(lux / PI), 0.01);
    }
}

#[test]
fn the_angle_of_light_does_not_change_opacity() {
    let mut game = flat_game();
    game.world.environment_mut().background = Background::Color(Color::BLUE);
    wall(&mut game, Material::matte(Color::RED.with_alpha(0.75)).with_blend(BlendState::ALPHA));
    game.world.spawn("sun").rotated([0.0, 60.0, 0.0]).with(Light::directional(PI));
    assert_near(game.middle(), [0.75 * 0.5, 0.0, 0.25], 0.01);
}

/// The illuminance that a light gives a point, and the way to the light.
fn arriving(light: &Light, from: Vec3, axis: Vec3, at: Vec3) -> (f32, Vec3) {
    if light.kind == LightKind::Directional {
        return (light.intensity, -axis);
    }
    let (distance, to_light) = (at.distance(from), (from - at).normalize());
    let falloff = match light.falloff {
        Falloff::InverseSquare => (1.0 - (distance / light.range).powi(4)) / (distance * distance),
        Falloff::Classic => 1.0 - (distance / light.range).powi(2),
    };
    let [inner, outer] = [light.inner_angle, light.outer_angle].map(|degrees| degrees.to_radians().cos());
    let ramp = if light.kind == LightKind::Spot {
        ((axis.dot(-to_light) - outer) / (inner - outer)).clamp(0.0, 1.0).powi(2)
    } else {
        1.0
    };
    (light.intensity * falloff.max(0.0) * ramp, to_light)
}

#[test]
fn lambert_and_phong_match_their_formulas_for_each_light_and_falloff() {
    let lamps = [
        Light::point(9.0, 3.5),
        Light { inner_angle: 15.0, ..Light::spot(9.0, 3.5, 40.0) },
        Light::spot(9.0, 3.5, 85.0),
    ];
    let lamps = lamps
        .into_iter()
        .flat_map(|lamp| [Falloff::InverseSquare, Falloff::Classic].map(|falloff| Light { falloff, ..lamp.clone() }));
    let mut game = dark_game();
    game.world.spawn("camera").at([0.0, 5.0, 3.0]).looking_at(Vec3::ZERO).with(sharp(Camera::default()));
    let material = Handle::new(Material::matte(CLAY));
    game.world.spawn("floor").scaled([100.0; 3]).with(MeshRenderer::new(Mesh::plane(), &material));
    let from = vec3(0.5, 2.0, -1.0);
    let axis = game.world.spawn("light").at(from).looking_at([0.0, 0.0, 0.3]).forward();

    for light in lamps
        .chain([Light::directional(3.0)])
        .flat_map(|light| [false, true].map(|shadows| light.clone().with_shadows(shadows)))
    {
        game.object("light").add(light.clone());
        for specular in [Vec3::ZERO, vec3(0.2, 0.5, 1.0)] {
            material.edit(|material| (material.specular, material.shininess) = (specular.into(), 12.0));
            let picture = game.light(48);
            assert!(covered(&picture) > 100);
            for (x, y, pixel) in pixels(&picture) {
                let (eye, ray) = game.ray(&picture, x, y);
                let (lux, to_light) = arriving(&light, from, axis, eye - ray * eye.y / ray.y);
                let highlight = (-to_light).reflect(Vec3::Y).dot(-ray).max(0.0).powf(12.0);
                assert_near(pixel, (CLAY * to_light.y + specular * highlight) * lux / PI, 0.02);
            }
        }
    }
}

#[test]
fn each_of_9_then_1000_then_10000_lights_shines() {
    for (columns, rows) in [(3, 3), (40, 25), (100, 100)] {
        let mut game = dark_game();
        game.world
            .spawn("camera")
            .at([columns as f32 / 2.0, rows as f32 / 2.0, 5.0])
            .with(sharp(Camera::orthographic(rows as f32)));
        wall(&mut game, Material::matte(Color::WHITE)).set_local_scale([500.0; 3]);
        let color = |column: u32, row: u32| Color::hsv((column * 37 + row * 91) as f32, 0.5, 1.0);
        for (column, row) in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))) {
            let light = Light { falloff: Falloff::Classic, ..Light::point(PI, 1.0).with_color(color(column, row)) };
            game.world.spawn("").at([column as f32 + 0.5, (rows - row) as f32 - 0.5, 0.5]).with(light);
        }
        // Each pixel lies right under one light, and out of reach of all others.
        let picture = game.linear_picture(columns, rows).unwrap();
        pixels(&picture).for_each(|(x, y, pixel)| assert_near(pixel, color(x, y).to_vec3() * 0.75, 0.01));
        assert_eq!(game.stats().lights_visible, u64::from(columns * rows));
    }
}

#[test]
fn ten_thousand_lights_on_one_spot_all_add_up() {
    let mut game = flat_game();
    wall(&mut game, Material::matte(Color::WHITE));
    (0..10_000).for_each(|_| _ = game.world.spawn("").at([0.0, 0.0, 1.0]).with(Light::point(PI * 1e-4, 100.0)));
    assert_near(game.light(1).pixel(0, 0), Vec3::ONE, 0.01);
}

#[test]
fn clustering_changes_the_cost_and_not_the_picture() {
    let mut random = Random(1);
    let mut game = dark_game();
    game.world.spawn("camera").at([0.0, 2.0, 9.0]).looking_at([1.0, 0.0, 0.0]);
    game.world.spawn("floor").scaled([60.0; 3]).with(MeshRenderer::new(Mesh::plane(), Material::default()));
    for index in 0..300 {
        let (range, at) = (random.within(0.5, 2.0).powi(2), random.vector(-12.0, 12.0) * vec3(1.0, 0.1, 1.0) + Vec3::Y);
        let light =
            if index % 2 == 0 { Light::point(1.0, range) } else { Light::spot(2.0, range, random.within(5.0, 90.0)) };
        game.world.spawn("").at(at).rotated(random.vector(-180.0, 0.0)).with(light);
    }
    for camera in [Camera::default(), Camera::perspective(140.0), Camera::orthographic(5.0)] {
        game.object("camera").add(sharp(camera));
        let [(clustered, few), (plain, all)] = [true, false].map(|clustering| {
            game.renderer().unwrap().settings.light_clustering = clustering;
            let heat = game.view(ViewMode::LightCounts, 96);
            (game.light(96), heat.pixels().iter().filter(|pixel| pixel.x > 0.7 && pixel.y < 0.01).count())
        });
        assert!(covered(&clustered) > 1000);
        assert_eq!(differing(&clustered, &plain, 1e-3), 0);
        assert!(few * 4 < all, "{few} pixels look at 32 lamps or more, against {all}");
    }
}

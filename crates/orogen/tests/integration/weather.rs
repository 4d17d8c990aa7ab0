//! The time of day, clouds, rain, snow and lit fog.

use std::f32::consts::PI;

use orogen::Picture;
use orogen::prelude::*;

use crate::stage::*;

/// Grey ground under the sky, seen from straight above over so many metres.
fn outdoors(width: f32, environment: Environment) -> Game {
    let mut game = game();
    *game.world.environment_mut() = Environment { haze: 0.0, indirect_light: false, ..environment };
    game.world.spawn("").scaled([2.0 * width; 3]).with(MeshRenderer::new(Mesh::plane(), Material::matte([0.3; 3])));
    game.world.spawn("camera").at([0.0, 20.0, 0.0]).rotated([-90.0, 0.0, 0.0]).with(sharp(Camera::orthographic(width)));
    game
}

fn at(hours: f32) -> Environment {
    Environment { time_of_day: Some(hours), day_of_year: 80.0, ..Environment::default() }
}

fn mean(picture: &Picture) -> f32 {
    picture.pixels().iter().map(|pixel| pixel.y).sum::<f32>() / picture.pixels().len() as f32
}

#[test]
fn shadows_fall_west_in_the_morning_north_at_noon_and_away_from_the_moon_at_night() {
    for (hours, latitude, way) in
        [(9.0, 0.0, -Vec2::X), (12.0, 45.0, -Vec2::Y), (12.0, -45.0, Vec2::Y), (0.0, 45.0, -Vec2::Y)]
    {
        let mut game = outdoors(8.0, Environment { latitude: Some(latitude), moon_phase: 0.5, ..at(hours) });
        game.world.spawn("").at([0.0, 2.0, 0.0]).with(MeshRenderer::new(Mesh::sphere(), Material::default()));
        let picture = game.light(33);
        // The light is 45° high, so the shadow is as far out as the ball is up.
        let [shaded, lit] = [way, -way].map(|way| (16.5 + 8.25 * way).as_uvec2()).map(|at| picture.pixel(at.x, at.y).y);
        assert!(shaded < 0.5 * lit, "at {hours} and {latitude}: {shaded}, {lit}");
    }
}

#[test]
fn the_light_has_no_jump_from_noon_to_midnight_and_never_goes_out() {
    let mut game = outdoors(1.0, at(12.0));
    let mut light_at = |minutes: u16| {
        game.world.environment_mut().time_of_day = Some(f32::from(minutes) / 60.0);
        game.middle().y
    };
    let day = Vec::from_iter([720].into_iter().chain((1020..1200).step_by(4)).chain([1440]).map(&mut light_at));
    assert!(day[1..day.len() - 1].windows(2).all(|pair| (0.5..1.5).contains(&(pair[1] / pair[0]))), "{day:?}");
    assert!(day.iter().all(|light| *light > day[0] / 1000.0) && day[day.len() - 1] < day[0] / 30.0, "{day:?}");
}

#[test]
fn the_moon_is_where_the_heavens_have_it_and_is_as_full_as_its_phase() {
    let mut game = outdoors(1.0, Environment::default());
    *game.camera() = sharp(Camera::perspective(2.0));
    let mut lit_pixels = |hours, moon_phase| {
        *game.world.environment_mut() = Environment { moon_phase, ..at(hours) };
        let to_moon = game.world.environment().heavens(None).unwrap().to_moon;
        game.object("camera").looking_at(to_moon * 1e4);
        game.light(64).pixels().iter().filter(|pixel| pixel.y > 0.06).count() as f32
    };
    let disc = PI * (0.012 / 2f32.to_radians() * 64.0).powi(2);
    assert_near(Vec3::splat(lit_pixels(0.0, 0.5)), [disc; 3], 0.1);
    assert_near(Vec3::splat(lit_pixels(20.0, 0.25)), [disc / 2.0; 3], 0.15);
}

#[test]
fn clouds_shade_about_their_share_of_the_ground_drift_and_dim_the_day() {
    let mut game = outdoors(24_000.0, Environment { latitude: Some(0.0), ..at(12.0) });
    let clear = game.middle().y;
    let mut under = |coverage| {
        game.world.environment_mut().clouds = Some(Clouds::new(coverage));
        game.light(48)
    };
    let shaded =
        |picture: &Picture| picture.pixels().iter().filter(|pixel| pixel.y < 0.8 * clear).count() as f32 / 2304.0;
    assert_eq!(shaded(&under(0.0)), 0.0);
    assert!((0.15..0.45).contains(&(mean(&under(1.0)) / clear)) && shaded(&under(1.0)) == 1.0);
    let half = under(0.5);
    assert!((0.38..0.62).contains(&shaded(&half)), "{}", shaded(&half));

    // In 10 s they go four times as far as the wind, which is one pixel.
    game.world.environment_mut().wind = vec2(12.5, 0.0);
    while game.world.time.elapsed() < 9.99 {
        game.step_by(0.1).unwrap();
    }
    let later = game.light(48);
    assert!(
        pixels(&half).filter(|(x, ..)| *x < 47).all(|(x, y, before)| later.pixel(x + 1, y).abs_diff_eq(before, 0.03))
    );
}

#[test]
fn clouds_hide_the_sky_and_not_what_is_below_them() {
    let mut game = outdoors(1.0, at(12.0));
    *game.camera() = sharp(Camera::perspective(100.0));
    game.object("camera").rotated([90.0, 0.0, 0.0]);
    game.world
        .spawn("")
        .at([0.0, 120.0, 0.0])
        .scaled([30.0; 3])
        .with(MeshRenderer::new(Mesh::cube(), Material::unlit([0.0, 0.0, 1.0])));
    let blue = |game: &mut Game| game.light(48).pixels().iter().filter(|pixel| pixel.z > 1.6 * pixel.x).count();
    assert!(blue(&mut game) > 2000);
    game.world.environment_mut().clouds = Some(Clouds::new(1.0));
    assert_eq!(blue(&mut game), 64);
}

#[test]
fn rain_wets_and_snow_whitens_all_but_what_is_under_a_roof() {
    let mut game = outdoors(16.0, Environment::default());
    game.object("camera").at([0.0, 2.0, 0.0]);
    let roof = MeshRenderer::new(Mesh::cube(), Material::default());
    game.world.spawn("").at([-4.0, 3.0, 0.0]).scaled([8.0, 0.2, 20.0]).with(roof);
    let dry = game.light(16);
    let mut against_dry = |wetness, snow_cover| {
        (game.world.environment_mut().wetness, game.world.environment_mut().snow_cover) = (wetness, snow_cover);
        let picture = game.light(16);
        [7, 8, 15].map(|x| picture.pixel(x, 8).y / dry.pixel(x, 8).y)
    };
    assert!(matches!(against_dry(Some(1.0), None), [0.99..1.01, 0.4..0.8, 0.4..0.8]));
    assert!(matches!(against_dry(None, Some(1.0)), [0.99..1.01, 2.6..2.9, 2.6..2.9]));
}

#[test]
fn drops_fall_in_the_open_and_not_under_a_roof() {
    let mut game = dark_game();
    *game.world.environment_mut() = Environment { rain: 1.0, ..plain(Color::BLACK, Color::WHITE) };
    game.world.spawn("camera").with(sharp(Camera::default()));
    let first = game.light(64);
    game.step().unwrap();
    assert!(covered(&first) > 400 && differing(&first, &game.light(64), 1e-3) > 400);
    game.world
        .spawn("")
        .at([0.0, 30.0, 0.0])
        .scaled([90.0, 0.2, 90.0])
        .with(MeshRenderer::new(Mesh::cube(), Material::unlit(Color::BLACK)));
    assert_eq!(covered(&game.light(64)), 0);
}

#[test]
fn lit_fog_glows_round_a_lamp_as_single_scattering_has_it_and_is_dark_in_shadow() {
    let mut game = dark_game();
    let fog = Fog { color: Color::WHITE, density: 0.02, volumetric: true, ..Fog::default() };
    game.world.environment_mut().fog = Some(fog);
    game.world.spawn("camera").with(Camera::perspective(2.0));
    let lamp = game.world.spawn("").at([2.0, 0.0, -6.0]).with(Light::point(50.0, 100.0)).id();
    let along = |metres: f32| 0.02 * (-0.02 * metres).exp() * 50.0 / (4.0 + (metres - 6.0).powi(2)) / (4.0 * PI);
    let expected: f32 = (0..1000).map(|step| 0.1 * along(0.1 * step as f32 + 0.05)).sum();
    assert_near(Vec3::splat(mean(&game.light(16))), [expected; 3], 0.1);

    game.world.destroy(lamp);
    game.world.spawn("").rotated([-90.0, 0.0, 0.0]).with(Light::directional(3.0));
    let black = MeshRenderer::new(Mesh::cube(), Material::unlit(Color::BLACK));
    game.world.spawn("").at([0.0, 0.0, -20.0]).scaled([9.0, 9.0, 0.2]).with(black.clone());
    let sunlit = mean(&game.light(16));
    game.world.spawn("").at([0.0, 4.0, -10.0]).scaled([9.0, 0.2, 22.0]).with(black);
    assert!(mean(&game.light(16)) < 0.1 * sunlit && sunlit > 0.03, "{sunlit}");
}

#[test]
fn a_shadow_is_as_blurred_as_the_suns_disc_makes_it() {
    let mut game = outdoors(0.5, plain(Color::BLACK, Color::BLACK));
    *game.camera() = Camera::perspective(14.25);
    game.object("camera").at([0.0, 2.0, 0.0]);
    game.world
        .spawn("")
        .rotated([-90.0, 0.0, 0.0])
        .with(Light { shadow_resolution: Some(512), ..Light::directional(PI) });
    game.world.spawn("eave").scaled([2.0, 0.01, 2.0]).with(MeshRenderer::new(Mesh::cube(), Material::default()));
    // The penumbra's width, from how much light falls on the side of the shadow. For a disc that is 0.106 of its width.
    let mut penumbra = |height: f32| {
        game.object("eave").at([-1.0, height, 0.0]);
        let picture = game.light(64);
        let off = |(x, _, pixel): (u32, u32, Vec3)| (pixel.y / 0.3 - f32::from(x >= 32)).abs();
        pixels(&picture).map(off).sum::<f32>() / 4096.0 * 0.5 / (2.0 * 0.106)
    };
    let (near, far) = (penumbra(2.5), penumbra(8.0));
    assert!((far / (8.0 * 0.0093) - 1.0).abs() < 0.35 && near < 0.55 * far, "{near}, {far}");
}

#[test]
fn neither_rain_nor_the_skys_light_in_fog_gets_into_a_room() {
    let mut game = dark_game();
    *game.world.environment_mut() = plain(Color::BLACK, Color::WHITE);
    game.world.spawn("camera").with(sharp(Camera::default()));
    let slab = MeshRenderer::new(Mesh::cube(), Material::matte([0.5; 3]));
    game.world.spawn("roof").at([0.0, 1.05, 0.0]).scaled([20.0, 0.1, 20.0]).with(slab.clone());
    game.world.spawn("wall").at([0.0, -2.0, -3.0]).scaled([20.0, 6.0, 0.2]).with(slab);
    let dry = game.light(32);
    game.world.environment_mut().wetness = Some(1.0);
    assert_eq!(differing(&dry, &game.light(32), 0.005), 0);
    game.world.environment_mut().fog = Some(Fog { density: 1.0, volumetric: true, ..Fog::default() });
    assert!(game.middle().y < 0.04);
}

#[test]
fn ordinary_fog_darkens_with_the_day() {
    let fog = Some(Fog { color: Color::grey(0.6), density: 1.0, ..Fog::default() });
    let [noon, midnight] = [12.0, 0.0].map(|hours| outdoors(4.0, Environment { fog, ..at(hours) }).middle().y);
    assert!((noon - 0.6).abs() < 0.01 && midnight < 0.03, "{noon}, {midnight}");
}

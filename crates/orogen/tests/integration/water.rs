//! Water against Beer and Lambert's law, Fresnel's, and the geometry of a mirror.

use orogen::Picture;
use orogen::prelude::*;

use crate::stage::*;

/// How fast red, green and blue are lost against green, as the manual has it.
const LOSS: Vec3 = vec3(3.0, 1.0, 1.0 / 0.75);

fn still() -> Water {
    Water { color: Color::rgb(0.1, 0.2, 0.3), clarity: 10.0, ripples: 0.0, ..Water::default() }
}

fn schlick(cosine: f32) -> f32 {
    0.02 + 0.98 * (1.0 - cosine).powi(5)
}

fn lake(water: Water) -> Game {
    let mut game = dark_game();
    *game.world.environment_mut() = plain(Color::WHITE, Color::WHITE);
    game.world.spawn("lake").at([0.0, 100.0, 0.0]).with(water);
    game.world.spawn("camera").at([0.0, 120.0, 0.0]).rotated([-90.0, 0.0, 0.0]).with(sharp(Camera::default()));
    game
}

fn bed(game: &mut Game, depth: f32) {
    let sand = MeshRenderer::new(Mesh::plane(), Material::matte(Color::grey(0.8)));
    game.world.spawn("bed").at([0.0, 100.0 - depth, 0.0]).scaled([1e3; 3]).with(sand);
}

#[test]
fn the_bottom_fades_into_the_waters_colour_with_depth_and_slant() {
    for (depth, pitch) in [(0.5, -90f32), (3.0, -90.0), (3.0, -30.0), (400.0, -90.0)] {
        let mut game = lake(still());
        game.object("camera").rotated([pitch, 0.0, 0.0]);
        bed(&mut game, depth);
        let cosine = -pitch.to_radians().sin();
        let [down, back] = [depth, depth / cosine].map(|metres| (-LOSS * metres / 10.0).exp());
        let below = 0.8 * down * back + still().color.to_vec3() * (1.0 - back);
        assert_near(game.middle(), below.lerp(Vec3::ONE, schlick(cosine)), 0.02);
    }
}

#[test]
fn from_inside_all_fades_with_distance_and_the_background_is_the_deep() {
    let mut game = lake(still());
    game.object("camera").at([0.0, 98.0, 0.0]).rotated([-1.0, 0.0, 0.0]);
    let deep = still().color.to_vec3() * (-LOSS * 0.2).exp();
    assert_near(game.middle(), deep, 0.02);

    game.object("camera").rotated([0.0; 3]);
    wall(&mut game, Material::matte(Color::WHITE)).at([0.0, 98.0, -4.0]);
    let through = (-LOSS * 0.4).exp();
    assert_near(game.middle(), (-LOSS * 0.2).exp() * through + deep * (1.0 - through), 0.02);
}

#[test]
fn a_pond_follows_its_size_scale_and_turn() {
    let mut game = lake(Water { size: Some(vec2(8.0, 4.0)), ..still() });
    let matrix = game.object("lake").at([2.0, 100.0, 1.0]).rotated([0.0, 30.0, 0.0]).scaled([2.0, 1.0, 1.0]).matrix();
    bed(&mut game, 5.0);
    *game.camera() = sharp(Camera::orthographic(24.0));
    let picture = game.light(64);
    for (x, y, found) in pixels(&picture) {
        let outside =
            (matrix.inverse().transform_point3(game.ray(&picture, x, y).0).abs() - vec3(4.0, 99.0, 2.0)).max_element();
        assert!(outside.abs() < 0.02 || (found.x > 0.79) == (outside > 0.0), "{found} at {x}, {y}");
    }
}

#[test]
fn it_mirrors_the_sky_and_what_stands_over_it_but_not_what_lies_under_it() {
    let mut game = lake(Water { color: Color::BLACK, clarity: 0.01, ..still() });
    *game.world.environment_mut() = Environment { haze: 0.0, ..Environment::default() };
    game.world.spawn("sun").looking_at([0.0, -1.0, -0.5]).with(Light::directional(3.0).with_shadows(false));
    game.object("camera").at([0.0, 102.0, 0.0]).rotated([0.0; 3]);
    for (x, y, color) in [(4.0, 104.0, Color::RED), (-4.0, 96.0, Color::GREEN)] {
        wall(&mut game, Material::unlit(color)).at([x, y, -20.0]).scaled([3.0; 3]);
    }
    let picture = game.light(300);
    let towards = |way: Vec3| {
        let pixel = (vec2(way.x, -way.y) / -way.z / 30f32.to_radians().tan() + 1.0) * 150.0;
        picture.pixel(pixel.x as u32, pixel.y as u32)
    };
    // The red wall's image is 4 m under the water, and so 6 m below the eye.
    let way = vec3(4.0, -6.0, -20.0);
    assert!(towards(way).abs_diff_eq(Vec3::X * schlick(-way.normalize().y), 0.01), "{}", towards(way));
    for way in [vec3(-4.0, -6.0, -20.0), vec3(-4.0, -9.0, -20.0), vec3(-8.0, -3.0, -20.0)] {
        assert_near(towards(way), towards(way * vec3(1.0, -1.0, 1.0)) * schlick(-way.normalize().y), 0.15);
    }
}

#[test]
fn ripples_move_with_time_and_still_water_does_not() {
    for (ripples, moves) in [(0.0, false), (0.5, true)] {
        let mut game = lake(Water { ripples, ..still() });
        *game.world.environment_mut() = Environment::default();
        game.world.spawn("sun").looking_at([0.0, -1.0, 1.0]).with(Light::directional(3.0));
        game.object("camera").at([0.0, 102.0, 0.0]).rotated([-25.0, 0.0, 0.0]);
        let before = game.light(64);
        game.run_frames(30).unwrap();
        assert_eq!(differing(&before, &game.light(64), 0.002) > 100, moves);
    }
}

#[test]
fn waters_that_overlap_count_once_and_what_is_under_a_pool_is_dry() {
    let mut game = lake(still());
    bed(&mut game, 3.0);
    game.object("camera").rotated([-40.0, 0.0, 0.0]);
    let one = game.light(32);
    game.world.spawn("pond").at([0.0, 100.0, -20.0]).with(Water { size: Some(vec2(20.0, 30.0)), ..still() });
    assert_eq!(differing(&game.light(32), &one, 0.004), 0);

    game.object("lake").set_active(false);
    game.object("bed").set_position([0.0, 70.0, 0.0]);
    game.object("camera").set_position([0.0, 75.0, -20.0]);
    assert_near(game.middle(), Vec3::splat(0.8), 0.01);
}

/// With this very lighting, a shader with four uniform buffers brought Mesa 22's software driver down.
#[test]
fn far_trees_are_drawn_beside_a_lake_with_no_ambient_occlusion() {
    let [bare, wooded] = [0.0, 0.01].map(|density| {
        let mut game = game();
        let mut terrain = Terrain::from_fn(33, 33, 20.0, |_, _| 1.0).unwrap();
        terrain.scatter.push(Scatter::of_prop(Prop::Pine, density));
        game.world.spawn("terrain").with(terrain);
        game.world.spawn("lake").with(Water { size: Some(Vec2::splat(3000.0)), ..still() });
        game.world.spawn("sun").looking_at([1.0, -1.0, 0.0]).with(Light::directional(3.0).with_shadows(false));
        game.world.spawn("camera").at([0.0, 60.0, 600.0]).with(Camera { ambient_occlusion: 0.0, ..Camera::default() });
        game.picture(48, 48).unwrap()
    });
    assert!(differing(&bare, &wooded, 0.02) > 20);
}

#[test]
fn ripples_bend_the_bed_focus_the_sun_on_it_and_wet_the_bank() {
    let picture_with = |ripples: f32, bed: Material, height: f32| {
        let mut game = dark_game();
        game.world.spawn("").rotated([-70.0, 0.0, 0.0]).with(Light { shadows: Some(false), ..Light::directional(3.0) });
        game.world.spawn("").with(Water { ripples, clarity: 1e6, mirrors_scene: false, ..Water::default() });
        game.world.spawn("").at([0.0, height, 0.0]).scaled([16.0; 3]).with(MeshRenderer::new(Mesh::plane(), bed));
        game.world
            .spawn("camera")
            .at([0.0, 5.0, 4.0])
            .looking_at([0.0, -2.0, 4.01])
            .with(sharp(Camera::perspective(40.0)));
        game.light(64)
    };
    let median = |picture: &orogen::Picture| {
        let mut values = Vec::from_iter(picture.pixels().iter().map(|pixel| pixel.y));
        values.sort_by(f32::total_cmp);
        [values[400], values[2048], values[3700]]
    };
    let checks = Image::from_fn(64, 64, |x, y| Color::grey(((x / 2 + y / 2) % 2) as f32));
    let checked = Material::unlit(Color::WHITE).with_color_map(Texture::new(checks));
    assert!(differing(&picture_with(0.0, checked.clone(), -2.0), &picture_with(0.6, checked, -2.0), 0.2) > 400);

    let grey = || Material::matte([0.5; 3]);
    let ([dark, calm, light], [shade, _, focus]) =
        (median(&picture_with(0.0, grey(), -1.2)), median(&picture_with(0.3, grey(), -1.2)));
    assert!(light < 1.02 * dark && shade < 0.8 * calm && focus > 1.2 * calm, "{shade}, {calm}, {focus}");
    let [wet, dry] = [0.05, 0.5].map(|height| median(&picture_with(0.3, grey(), height))[1]);
    assert!((wet / dry - 0.6).abs() < 0.02, "{wet}, {dry}");
}

#[test]
fn a_running_game_reuses_only_the_reflection_of_far_water_and_keeps_it_in_place() {
    for (height, most_reuses) in [(2.0, 0), (20.0, 3)] {
        let mut game = lake(Water { color: Color::BLACK, clarity: 0.01, ..still() });
        *game.world.environment_mut() = plain(Color::BLACK, Color::BLACK);
        let camera = Camera { fov: 20.0, ..sharp(Camera::default()) };
        game.object("camera").at([0.0, 100.0 + height, 0.0]).rotated([-15.0, 0.0, 0.0]).with(camera);
        let place = vec3(0.0, 100.0 + 2.0 * height, -12.0 * height);
        let red = wall(&mut game, Material::unlit(Color::RED)).at(place).scaled([height; 3]).id();
        let image = |picture: Picture| {
            let columns = Vec::from_iter(pixels(&picture).filter(|it| it.2.x > 0.1).map(|it| it.0 as f32 + 0.5));
            (!columns.is_empty()).then(|| columns.iter().sum::<f32>() / columns.len() as f32)
        };

        // Each turn moves the image by two pixels.
        for frame in 0..8 {
            let turn = 0.3 * frame as f32;
            game.object("camera").rotated([-15.0, turn, 0.0]);
            let expected = 64.0 * (1.0 + 0.97 * turn.to_radians().tan() / 10f32.to_radians().tan());
            let found = image(game.live_linear_picture(128, 128).unwrap()).unwrap();
            assert!((found - expected).abs() < 1.2, "in frame {frame} it is at {found}, and not {expected}");
        }
        game.light(128);
        game.live_linear_picture(128, 128).unwrap();
        game.world.object_mut(red).unwrap().set_active(false);
        let reuses = (0..6).take_while(|_| image(game.live_linear_picture(128, 128).unwrap()).is_some()).count();
        assert_eq!(reuses, most_reuses, "from a height of {height} m");
    }
}

//! Light that is blocked and bounces, against a path tracer and against formulas.

use std::f32::consts::PI;

use orogen::Picture;
use orogen::prelude::*;
use orogen::testing::Harness;

use crate::stage::*;

/// `tools/light-references` writes each scene, and the means of 8 × 8 pixels of Mitsuba's picture of it.
const FIXTURES: &str = "tests/fixtures/light";

fn block_sums(picture: &Picture) -> Vec<f32> {
    let mut sums = vec![0.0; picture.pixels().len() / 64];
    pixels(picture)
        .for_each(|(x, y, pixel)| sums[(y / 8 * picture.width() / 8 + x / 8) as usize] += pixel.element_sum() / 64.0);
    sums
}

fn median_error(found: &[f32], expected: &[f32]) -> f32 {
    let mut errors = Vec::from_iter(found.iter().zip(expected).map(|(found, expected)| (found / expected - 1.0).abs()));
    errors.sort_by(f32::total_cmp);
    errors[errors.len() / 2]
}

fn reference(name: &str) -> Vec<f32> {
    let text = std::fs::read_to_string(format!("{FIXTURES}/{name}.txt")).unwrap();
    text.lines().map(|line| line.split(' ').map(|word| word.parse::<f32>().unwrap()).sum()).collect()
}

#[test]
fn six_scenes_are_within_a_fifth_of_a_path_tracer() {
    for name in ["lamp", "panel", "hut", "alley", "valley", "wood"] {
        let mut game = Harness::open(format!("{FIXTURES}/{name}.json"));
        let mut error = |is_on| {
            game.world.environment_mut().indirect_light = is_on;
            median_error(&block_sums(&game.linear_picture(160, 96).unwrap()), &reference(name))
        };
        let (with, without) = (error(true), error(false));
        println!("{name}: {with:.3} with indirect light, and {without:.3} without");
        assert!(with < 0.2 && with < without, "{name}: {with}, and {without} without");
    }
}

#[test]
fn live_frames_and_msaa_come_to_the_same_light() {
    let mut game = Harness::open(format!("{FIXTURES}/hut.json"));
    let live = (0..30).map(|_| game.frames(1).live_linear_picture(160, 96).unwrap()).last().unwrap();
    assert!(median_error(&block_sums(&live), &reference("hut")) < 0.2);
    let camera = game.world.find_with::<Camera>().unwrap();
    game.world.get_mut::<Camera>(camera).unwrap().antialiasing = Antialiasing::Msaa;
    let still = game.linear_picture(160, 96).unwrap();
    assert!(median_error(&block_sums(&still), &reference("hut")) < 0.2);
    game.live_picture(160, 96).unwrap();
    assert_eq!(game.linear_picture(160, 96).unwrap(), still, "a still picture depends on no earlier frame");
}

/// A room of 4 m with walls of 20 cm, on sunlit ground. The one at +X is named `door`.
fn sealed_room(material: Material) -> Game {
    let mut game = game();
    *game.world.environment_mut() = Environment::default();
    game.world.spawn("sun").looking_at([-1.0, -0.6, -0.3]).with(Light::directional(5.0));
    game.world.spawn("").at([0.0, -2.1, 0.0]).with(Terrain::from_fn(33, 33, 4.0, |_, _| 0.0).unwrap());
    let renderer = MeshRenderer::new(Mesh::cube(), material);
    for way in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let name = if way == Vec3::X { "door" } else { "" };
        game.world.spawn(name).at(way * 2.1).scaled(4.4 - 4.2 * way.abs()).with(renderer.clone());
    }
    game.world.spawn("camera").at([1.2, 0.0, 1.5]).looking_at([-2.0, -0.5, -2.0]).with(Camera::perspective(80.0));
    game
}

fn mean(picture: &Picture) -> Vec3 {
    picture.pixels().iter().sum::<Vec3>() / picture.pixels().len() as f32
}

#[test]
fn no_light_gets_through_a_wall_not_even_in_a_mirror() {
    for (metallic, roughness) in [(0.0, 1.0), (1.0, 0.1)] {
        let mut game = sealed_room(Material { metallic, roughness, ..Material::new([0.8; 3]) });
        assert!(mean(&game.light(48)).max_element() < 1e-3, "{}", mean(&game.light(48)));
        game.world.environment_mut().indirect_light = false;
        assert!(mean(&game.light(48)).max_element() > 0.1);
    }
}

#[test]
fn a_room_that_glows_all_over_has_the_sum_of_all_its_bounces() {
    let albedo = vec3(0.2, 0.5, 0.7);
    let mut game = sealed_room(Material { emissive: Color::grey(0.3), ..Material::matte(albedo) });
    assert_near(mean(&game.light(48)), 0.3 / (1.0 - albedo), 0.05);
}

#[test]
fn a_mirror_shows_what_is_behind_the_camera() {
    let mut game = flat_game();
    game.world.environment_mut().indirect_light = true;
    wall(&mut game, Material { metallic: 1.0, roughness: 0.0, ..Material::default() });
    game.world
        .spawn("")
        .at([2.0, 0.0, 9.0])
        .scaled([4.0; 3])
        .with(MeshRenderer::new(Mesh::cube(), Material::unlit([0.9, 0.4, 0.1])));
    let picture = game.light(16);
    assert_near(picture.pixel(12, 8), [0.9, 0.4, 0.1], 0.03);
    assert_eq!(picture.pixel(3, 8), Vec3::ZERO);
}

#[test]
fn a_disc_hides_the_share_of_the_sky_that_its_form_factor_gives() {
    let mut game = dark_game();
    *game.world.environment_mut() = Environment::plain(Color::BLACK, Color::WHITE);
    game.world.spawn("").scaled([99.0; 3]).with(MeshRenderer::new(Mesh::plane(), Material::matte(Color::WHITE)));
    game.world.spawn("camera").at([0.0, 0.5, 0.0]).rotated([-90.0, 0.0, 0.0]).with(sharp(Camera::perspective(10.0)));
    let disc = MeshRenderer::new(Mesh::cylinder(), Material::matte(Color::BLACK));
    let roof = game.world.spawn("").at([0.0, 2.0, 0.0]).with(disc).id();
    for radius in [1.0, 2.0, 5.0f32] {
        game.world.object_mut(roof).unwrap().scaled([2.0 * radius, 0.001, 2.0 * radius]);
        assert_near(mean(&game.light(24)), [4.0 / (4.0 + radius * radius); 3], 0.06);
    }
    // What casts no shadow, or is on a layer that the camera does not see, blocks nothing.
    game.world.get_mut::<MeshRenderer>(roof).unwrap().cast_shadows = false;
    game.world.spawn("").rotated([-90.0, 0.0, 0.0]).with(Light::directional(PI));
    assert_near(mean(&game.light(24)), [2.0; 3], 0.02);
}

#[test]
fn live_light_follows_a_door_within_a_second_and_then_holds_still() {
    let mut game = sealed_room(Material::matte([0.6; 3]));
    let frames = |game: &mut Game, count| {
        let next = |_| game.step().and_then(|()| game.live_linear_picture(48, 32)).unwrap();
        (0..count).map(next).last().unwrap()
    };
    frames(&mut game, 90);
    game.object("door").at([2.1, 2.5, 0.0]);
    let opened = frames(&mut game, 60);
    let later = frames(&mut game, 120);
    let flicker = median_error(&block_sums(&frames(&mut game, 16)), &block_sums(&later));
    assert!(flicker < 0.015, "{flicker}");
    game.object("door").at([2.1, 0.0, 0.0]);
    assert!(mean(&frames(&mut game, 60)).max_element() < 0.02 * mean(&later).max_element());

    game.object("door").at([2.1, 2.5, 0.0]);
    let settled = game.linear_picture(48, 32).unwrap();
    assert!(median_error(&block_sums(&opened), &block_sums(&settled)) < 0.1);
}

#[test]
fn the_light_follows_sculpted_ground_and_edited_meshes() {
    let mut game = dark_game();
    *game.world.environment_mut() = Environment::plain(Color::BLACK, Color::WHITE);
    let terrain = Terrain::from_fn(129, 129, 0.5, |_, _| 0.0).unwrap();
    game.world.spawn("").with(Terrain { material: Some(Material::matte([0.1; 3]).into()), ..terrain });
    game.world.spawn("camera").at([0.0, 1.0, 0.0]).rotated([-90.0, 0.0, 0.0]).with(sharp(Camera::perspective(1.0)));
    assert_near(mean(&game.light(16)), [0.1; 3], 0.02);
    game.world.sculpt(Vec2::ZERO, 6.0, Stroke::Raise(-12.0)).unwrap();
    assert!(mean(&game.light(16)).x < 0.04);

    let lid = Handle::new(Mesh::plane());
    game.world.spawn("").at([0.0, 1.5, 0.0]).with(MeshRenderer::new(&lid, Material::matte(Color::BLACK)));
    assert!(mean(&game.light(16)).x > 0.01);
    lid.edit(|mesh| mesh.positions.iter_mut().for_each(|position| *position *= 200.0));
    assert!(mean(&game.light(16)).x < 1e-3);
}

#[test]
fn a_sun_outside_adds_no_noise_to_a_mirror_in_a_lit_room() {
    let mut game = sealed_room(Material::matte([0.6; 3]));
    let mirror = Material { metallic: 1.0, roughness: 0.0, ..Material::default() };
    game.world.spawn("").at([0.0, 0.0, -0.7]).with(MeshRenderer::new(Mesh::sphere(), mirror));
    game.world.spawn("").at([0.0, 0.5, 0.5]).with(Light::point(5.0, 20.0));
    *game.camera() = sharp(Camera::default());
    let with_sun = game.light(32);
    game.world.destroy(game.world.find("sun").unwrap());
    let without = game.light(32);
    assert!(differing(&with_sun, &without, 0.15 * mean(&without).y) < 10);
}

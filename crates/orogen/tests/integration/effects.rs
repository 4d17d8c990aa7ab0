//! What happens between light and the screen.

use orogen::Aabb;
use orogen::prelude::*;

use crate::stage::*;

fn on_screen(light: Vec3, tone_mapping: ToneMapping) -> Vec3 {
    let mut game = flat_game();
    game.world.environment_mut().background = Background::Color((light / 2.0).into());
    *game.camera() = Camera { tone_mapping, exposure: 2.0, bloom: 0.0, ..game.camera().clone() };
    assert_near(game.middle(), light / 2.0, 0.002);
    game.picture(2, 2).unwrap().pixel(0, 0)
}

#[test]
fn neutral_tone_mapping_matches_the_khronos_specification() {
    // Worked by hand from the specification: below the knee only 0.04 comes off.
    assert_near(on_screen(vec3(0.54, 0.34, 0.14), ToneMapping::Neutral), [0.5, 0.3, 0.1], 0.005);
    assert_near(on_screen(Vec3::splat(0.04), ToneMapping::Neutral), Vec3::splat(0.01), 0.005);
    assert_near(on_screen(Vec3::splat(1.04), ToneMapping::Neutral), Vec3::splat(0.88), 0.005);
    assert_near(on_screen(vec3(4.04, 2.04, 1.04), ToneMapping::Neutral), [0.9834, 0.6449, 0.4756], 0.005);
    assert_near(on_screen(vec3(0.5, 0.25, 0.1), ToneMapping::None), [0.5, 0.25, 0.1], 0.002);
}

#[test]
fn agx_puts_middle_grey_in_the_middle_and_fades_bright_colours_to_white() {
    let greys = [0.0001, 0.01, 0.18, 1.0, 16.3].map(|light| on_screen(Vec3::splat(light), ToneMapping::Agx).y);
    assert!(
        greys.is_sorted()
            && greys[0] < 1e-4
            && (greys[2] - 0.5f32.powf(2.2)).abs() < 0.003
            && (greys[4] - 1.0).abs() < 0.01,
        "{greys:?}"
    );
    assert!(
        on_screen(Vec3::X * 200.0, ToneMapping::Agx).z > 0.8 && on_screen(Vec3::X * 0.2, ToneMapping::Agx).z < 0.05
    );
}

#[test]
fn bloom_spreads_its_share_of_what_is_brighter_than_white() {
    let mut game = flat_game();
    (game.camera().tone_mapping, game.camera().bloom) = (ToneMapping::None, 0.2);
    let material = Handle::new(Material::unlit(Color::WHITE));
    wall(&mut game, &material).set_local_scale([0.25; 3]);
    assert_eq!(covered(&game.picture(128, 128).unwrap()), 16 * 16);

    material.edit(|material| material.color = Color::grey(11.0));
    let picture = game.picture(128, 128).unwrap();
    let added = picture.pixels().iter().map(|pixel| pixel.x).sum::<f32>() - 11.0 * 256.0;
    assert!((added / (0.2 * 10.0 * 256.0) - 1.0).abs() < 0.05, "{added}");
    assert!([74, 80, 90].map(|x| -picture.pixel(x, 64).x).is_sorted() && picture.pixel(90, 64).x > 0.0);
    assert_eq!(covered(&game.light(128)), 16 * 16, "linear light has no bloom");
}

#[test]
fn ambient_occlusion_darkens_a_corner_and_not_open_ground_or_direct_light() {
    let mut game = dark_game();
    game.world.environment_mut().ambient = Color::WHITE;
    let chalk = Handle::new(Material::matte(Color::grey(0.5)));
    game.world.spawn("").scaled([40.0; 3]).with(MeshRenderer::new(Mesh::plane(), &chalk));
    game.world
        .spawn("camera")
        .at([0.0, 2.5, 3.0])
        .looking_at(Vec3::ZERO)
        .with(sharp(Camera { tone_mapping: ToneMapping::None, ..Camera::default() }));
    game.picture(192, 192).unwrap().pixels().iter().for_each(|&pixel| assert_near(pixel, Vec3::splat(0.5), 0.005));

    // Right at the foot of a wall, half of the sky is hidden.
    wall(&mut game, &chalk).set_local_scale([40.0; 3]);
    let picture = game.picture(192, 192).unwrap();
    assert!((0.2..0.36).contains(&picture.pixel(96, 97).x), "{}", picture.pixel(96, 97));
    assert_near(picture.pixel(96, 180), Vec3::splat(0.5), 0.01);
    assert_near(game.light(192).pixel(96, 97), Vec3::splat(0.5), 0.005);

    // The back of a one-sided ceiling is not seen, and so hides nothing.
    let ceiling = wall(&mut game, &chalk).at([0.0, 2.0, 0.0]).rotated([90.0, 0.0, 0.0]).scaled([40.0; 3]).id();
    assert_near(game.picture(192, 192).unwrap().pixel(96, 97), picture.pixel(96, 97), 0.05);
    game.world.destroy(ceiling);

    game.world.environment_mut().ambient = Color::grey(1e-4);
    game.world.spawn("").looking_at([0.0, -1.0, -1.0]).with(Light::directional(3.0));
    assert_eq!(differing(&game.picture(192, 192).unwrap(), &game.light(192), 0.002), 0);
}

#[test]
fn antialiasing_brings_an_edge_nearer_to_its_true_coverage() {
    let mut game = flat_game();
    game.camera().tone_mapping = ToneMapping::None;
    let slope = 0.17;
    let below = Mesh::new([[-9.0, -9.0 * slope, 0.0], [0.0, -20.0, 0.0], [9.0, 9.0 * slope, 0.0]]);
    game.world.spawn("").with(MeshRenderer::new(below, Material::unlit(Color::WHITE)));
    let [none, fxaa, msaa] = [Antialiasing::None, Antialiasing::Fxaa, Antialiasing::Msaa].map(|antialiasing| {
        game.camera().antialiasing = antialiasing;
        let picture = game.picture(64, 64).unwrap();
        let error = |(x, y, pixel): (u32, u32, Vec3)| {
            let at = game.ray(&picture, x, y).0;
            (pixel.x - ((at.x * slope - at.y) * 32.0 + 0.5).clamp(0.0, 1.0)).powi(2)
        };
        pixels(&picture).map(error).sum::<f32>()
    });
    assert!(fxaa < 0.5 * none && msaa < 0.2 * none, "squared errors: none {none}, FXAA {fxaa}, MSAA {msaa}");
}

#[test]
fn debug_lines_last_one_frame_and_are_faint_where_hidden() {
    let mut game = flat_game();
    wall(&mut game, Material::unlit(Color::BLACK)).at(Vec3::X);
    game.world.debug_lines().line([-1.0, 0.125, -1.0], [1.0, 0.125, -1.0], Color::GREEN);
    let picture = game.light(8);
    assert_eq!((covered(&picture), picture.pixel(1, 3)), (8, Vec3::Y));
    assert_near(picture.pixel(6, 3), Vec3::Y * 0.15, 0.01);
    game.step().unwrap();
    assert_eq!(covered(&game.light(8)), 0);

    game.world.debug_lines().aabb(Aabb::new([-0.9; 3], [0.9; 3]), Color::RED);
    game.world.debug_lines().sphere(Vec3::ZERO, 0.5, Color::BLUE);
    let picture = game.light(64);
    for (x, y, pixel) in pixels(&picture).filter(|(_, _, pixel)| *pixel != Vec3::ZERO) {
        let at = game.ray(&picture, x, y).0.truncate();
        let off = if pixel.x > 0.0 {
            (at.abs().max_element() - 0.9).abs()
        } else {
            (at.length() - 0.5).abs().min(at.abs().min_element())
        };
        assert!(off < 0.03);
    }
    assert!(covered(&picture) > 300);
}

use orogen::ViewMode;
use orogen::prelude::*;

use crate::stage::*;

/// Depth mapped as (z + 1) / 2 would move the near plane, and clip or keep the wrong things.
#[test]
fn the_near_and_far_planes_and_depth_are_in_metres() {
    for (camera, beyond) in [(Camera::default(), 1e6), (Camera::orthographic(2.0), 1e4)] {
        let mut game = dark_game();
        game.world.spawn("camera").with(Camera { near: 2.0, far: Some(50.0), ..camera });
        wall(&mut game, Material::default());
        let depth_at = |game: &mut Game, metres: f32| {
            game.object("wall").at([0.0, 0.0, -metres]).set_local_scale([4.0 * metres; 3]);
            game.view(ViewMode::Depth, 5).pixel(0, 0)
        };
        for (metres, expected) in [(1.1, 0.0), (1.99, 0.0), (2.01, 2.01), (49.9, 49.9), (50.1, 0.0)] {
            assert_near(depth_at(&mut game, metres), Vec3::splat(expected), 1e-5);
        }
        game.camera().far = None;
        assert_near(depth_at(&mut game, beyond), Vec3::splat(beyond), 1e-5);
    }
}

#[test]
fn the_field_of_view_is_vertical_and_the_picture_the_right_way_up() {
    let mut game = dark_game();
    game.world.spawn("camera").with(sharp(Camera::perspective(90.0)));
    game.world.spawn("").at([2.5, 1.5, -4.0]).with(MeshRenderer::new(Mesh::quad(), Material::unlit(Color::WHITE)));
    let picture = game.linear_picture(16, 8).unwrap();
    assert_eq!((covered(&picture), picture.pixel(10, 2)), (1, Vec3::ONE));
}

#[test]
fn cameras_fill_their_viewports_in_order_with_their_own_layers() {
    let mut game = dark_game();
    game.world.environment_mut().background = Background::Color(Color::grey(0.25));
    let [red, green, blue] = ["red", "green", "blue"].map(|name| game.world.layers.define(name).unwrap());
    wall(&mut game, Material::unlit(Color::RED)).on_layer(red).scaled([9.0; 3]);
    wall(&mut game, Material::unlit(Color::GREEN)).on_layer(green).at([0.0, -1.0, 0.0]);
    wall(&mut game, Material::unlit(Color::BLUE.with_alpha(0.5)).with_blend(BlendState::ALPHA))
        .on_layer(blue)
        .at([0.0, 1.5, -3.0]);
    let base = sharp(Camera::orthographic(2.0));
    let cameras = [
        Camera { layers: blue.into(), order: 2, overlay: true, ..base.clone() },
        Camera { layers: red.into(), viewport: Rect([0.0, 0.0, 0.75, 1.0]), ..base.clone() },
        Camera { layers: green.into(), viewport: Rect([0.25, 0.0, 0.25, 1.0]), ..base },
    ];
    cameras.into_iter().for_each(|camera| _ = game.world.spawn("").at([0.0, 0.0, 5.0]).with(camera));

    let (grey, tinted) = (Vec3::splat(0.25), |color: Vec3| color.lerp(Vec3::Z, 0.5));
    let top = [Vec3::X, grey, Vec3::X, Vec3::ZERO];
    let expected =
        [top.map(tinted), top, [Vec3::X, Vec3::Y, Vec3::X, Vec3::ZERO], [Vec3::X, Vec3::Y, Vec3::X, Vec3::ZERO]];
    assert_eq!(game.light(4).pixels(), expected.as_flattened());
}

#[test]
fn a_camera_draws_into_a_texture_that_a_material_shows_the_same_frame() {
    let mut game = flat_game();
    let feed = Handle::new(Texture { filter: Filter::Nearest, ..Texture::target(2, 2) });
    wall(&mut game, Material::unlit(Color::WHITE).with_color_map(&feed));
    let spy = Camera {
        target: Some(feed),
        tone_mapping: ToneMapping::None,
        bloom: 0.0,
        order: 9,
        ..Camera::orthographic(2.0)
    };
    game.world.spawn("spy").at([100.0, 0.0, 5.0]).with(spy);
    game.world.spawn("card").with(MeshRenderer::new(Mesh::quad(), Material::unlit([2.0, 0.5, 0.0])));
    for (x, y, corner) in [(-0.5, 0.5, 0), (0.5, -0.5, 3)] {
        game.object("card").set_position([100.0 + x, y, 0.0]);
        let picture = game.light(2);
        assert_eq!((covered(&picture), picture.pixels()[corner]), (1, vec3(2.0, 0.5, 0.0)));
    }
    // A camera that sees its own screen is no error.
    game.object("spy").set_position([0.0, 0.0, 5.0]);
    assert_eq!(covered(&game.light(2)), 1);
}

#[test]
fn a_scene_100_km_from_the_origin_looks_the_same_as_the_camera_turns() {
    let pictures = [0.0, 10_000.0, 100_000.0].map(|far| {
        let mut game = dark_game();
        let root = game.world.spawn("").at([far, 0.0, -far]).id();
        game.world.spawn("camera").child_of(root).at([0.5, 0.75, 2.0]).with(Camera::default());
        game.world.spawn("").child_of(root).at([0.25, 1.5, 1.0]).with(Light::point(4.0, 9.0).with_shadows(true));
        game.world
            .spawn("")
            .child_of(root)
            .rotated([20.0, 30.0, 0.0])
            .with(MeshRenderer::new(Mesh::cube(), Material::default()));
        let hills = Terrain::from_fn(33, 33, 0.25, |x, z| 0.2 * (x * 2.0).sin() * z.cos() - 1.0).unwrap();
        game.world.spawn("").child_of(root).with(Terrain { material: Some(Material::default().into()), ..hills });
        [0.0, 0.013, 0.27, 7.0].map(|yaw| {
            game.object("camera").rotated([-25.0, yaw, 0.0]);
            game.light(64)
        })
    });
    for far in &pictures[1..] {
        assert!(far.iter().zip(&pictures[0]).all(|(a, b)| covered(a) > 500 && differing(a, b, 0.004) == 0));
    }
}

#[test]
fn drawing_pauses_at_a_size_of_zero_and_resumes() {
    let mut game = flat_game();
    wall(&mut game, Material::unlit(Color::GREEN));
    for (width, height) in [(8, 8), (0, 0), (0, 5), (1, 1), (33, 7)] {
        game.step().unwrap();
        game.draw_offscreen(width, height).unwrap();
    }
    assert_eq!(game.middle(), Vec3::Y);
    assert!(game.picture(0, 0).unwrap_err().to_string().contains("each side must be 1 to 8192"));
}

#[test]
fn a_world_with_no_camera_is_framed_whole_until_it_gets_one() {
    let mut game = dark_game();
    game.world
        .spawn("")
        .at([500.0, 20.0, 0.0])
        .scaled([30.0, 5.0, 9.0])
        .with(MeshRenderer::new(Mesh::cube(), Material::unlit(Color::WHITE)));
    for (width, height) in [(64, 36), (36, 64)] {
        let picture = game.linear_picture(width, height).unwrap();
        let is_clear_of_the_rim = pixels(&picture)
            .all(|(x, y, pixel)| (x % (width - 1) != 0 && y % (height - 1) != 0) || pixel == Vec3::ZERO);
        assert!(is_clear_of_the_rim && covered(&picture) > 150, "{}", covered(&picture));
    }
    game.world.spawn("own").with(Camera::default());
    assert_eq!((covered(&game.light(16)), game.world.each::<Camera>().count()), (0, 1));
}

#[test]
fn an_unsound_camera_is_an_error_that_names_it() {
    let mut game = flat_game();
    game.camera().far = Some(0.0);
    assert_eq!(
        game.picture(4, 4).unwrap_err().to_string(),
        "the camera of object `camera`: `far` must be more than `near`"
    );
}

//! The budget for each live frame's uploads.

use orogen::prelude::*;

use crate::stage::*;

const BUDGET: u64 = 40_000;

fn spawn_large_assets(game: &mut Game) {
    for (index, x) in [-0.5, 0.5].into_iter().enumerate() {
        let image = Image::from_bytes_fn(200, 150, |x, y| [x as u8, y as u8, 200 * index as u8, 255]);
        let material = Material::unlit(Color::WHITE).with_color_map(Texture::new(image));
        game.world.spawn("ball").at([x, 0.0, 0.0]).with(MeshRenderer::new(Shape::Sphere.mesh_with([48, 32]), material));
    }
}

/// A game that has drawn its first frame, and has two balls that are not on the GPU yet.
fn running_game() -> Game {
    let mut game = flat_game();
    game.renderer().unwrap().settings.upload_budget = BUDGET;
    live_frame(&mut game);
    spawn_large_assets(&mut game);
    game
}

fn live_frame(game: &mut Game) -> orogen::FrameStats {
    game.draw_offscreen(32, 32).unwrap();
    game.renderer().unwrap().wait();
    game.stats()
}

#[test]
fn large_assets_arrive_over_several_live_frames_and_a_picture_waits_for_none() {
    let mut at_once = flat_game();
    spawn_large_assets(&mut at_once);
    assert_eq!(live_frame(&mut at_once).objects_visible, 2);
    let (expected, every_frame) = (at_once.light(32), live_frame(&mut at_once).upload_bytes);
    assert!(covered(&expected) > 300);

    let mut game = running_game();
    let frames = [(); 16].map(|()| live_frame(&mut game));
    // The slack is for the rows of objects, groups and materials.
    assert!(frames.iter().all(|frame| frame.upload_bytes < every_frame + BUDGET * 3 / 2));
    let mut visible = frames.map(|frame| frame.objects_visible).to_vec();
    visible.dedup();
    assert_eq!((visible, differing(&game.light(32), &expected, 0.0)), (vec![0, 1, 2], 0));

    for frames in [0, 2, 4] {
        let mut game = running_game();
        (0..frames).for_each(|_| _ = live_frame(&mut game));
        assert_eq!(differing(&game.light(32), &expected, 0.0), 0);
    }
}

#[test]
fn assets_that_are_freed_half_way_leave_nothing_behind() {
    for frames in [1, 4] {
        let mut game = running_game();
        (0..frames).for_each(|_| _ = live_frame(&mut game));
        (0..2).for_each(|_| game.object("ball").destroy());
        game.step().unwrap();
        let stats = [(); 2].map(|()| live_frame(&mut game))[1];
        assert!(stats.meshes == 0 && stats.textures <= 1 && stats.objects == 0, "{stats:?}");
    }
}

#[test]
fn a_small_images_last_mipmap_is_its_mean_in_linear_light() {
    for (width, height) in [(16, 16), (15, 7), (1, 64)] {
        let is_white = |x: u32, y: u32| (x + y * width).is_multiple_of(5);
        let image = Image::from_fn(width, height, |x, y| if is_white(x, y) { Color::WHITE } else { Color::BLACK });
        let mut game = flat_game();
        let material = Material { uv: UvTransform::tiled(1000.0, 1000.0), ..Material::unlit(Color::WHITE) };
        wall(&mut game, material.with_color_map(Texture { anisotropy: Some(1), ..Texture::new(image) }));
        assert_near(game.middle(), Vec3::splat((width * height).div_ceil(5) as f32 / (width * height) as f32), 0.02);
    }
}

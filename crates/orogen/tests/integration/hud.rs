//! The HUD in pictures.

use orogen::prelude::*;
use orogen::testing::Harness;
use orogen::{Picture, ViewMode};

use crate::stage::{Stage, assert_near, dark_game, differing, pixels};

const BACKGROUND: Vec3 = vec3(0.1, 0.2, 0.4);
const PAGE: &str = include_str!("../../../../docs/hud.md");

fn plain_camera() -> Camera {
    Camera { tone_mapping: ToneMapping::None, ..Camera::default() }
}

fn game() -> Game {
    let mut game = dark_game();
    *game.world.environment_mut() = crate::stage::plain(Color::from(BACKGROUND), Color::BLACK);
    game.world.spawn("camera").with(plain_camera());
    game
}

/// In a picture of 72 × 72, it covers the pixels from 20 to 52.
fn square(game: &mut Game) -> Object<'_> {
    game.world.spawn("square").with(HudRect::default().sized(320.0, 320.0))
}

fn picture(game: &mut Game) -> Picture {
    game.picture(72, 72).unwrap()
}

#[test]
fn a_panel_blends_in_linear_light_with_sharp_edges_at_any_resolution_and_exposure() {
    let mut game = game();
    let color = Color::rgb(0.9, 0.3, 0.0);
    square(&mut game).add(HudPanel { radius: 0.0, ..HudPanel::new(color.with_alpha(0.5)) });
    game.world.get_mut::<HudRect>(game.world.find("square").unwrap()).unwrap().opacity = 0.5;
    for (resolution, exposure) in [(1.0, 1.0), (0.25, 0.5)] {
        game.renderer().unwrap().settings.resolution = resolution;
        game.camera().exposure = exposure;
        for (x, y, pixel) in pixels(&picture(&mut game)) {
            let share = if (20..52).contains(&x) && (20..52).contains(&y) { 0.25 } else { 0.0 };
            assert_near(pixel, (BACKGROUND * exposure).lerp(color.to_vec3(), share), 0.01);
        }
    }
}

#[test]
fn it_is_not_in_linear_pictures_or_debug_views_and_goes_with_its_object() {
    let mut game = game();
    let views = |game: &mut Game| {
        let debug = ViewMode::ALL[1..].iter().map(|&(_, mode)| {
            game.renderer().unwrap().settings.view = mode;
            picture(game)
        });
        let debug: Vec<_> = debug.collect();
        game.renderer().unwrap().settings.view = ViewMode::Lit;
        (debug, game.light(72))
    };
    let (without, plain) = (views(&mut game), picture(&mut game));
    square(&mut game).add(HudPanel::default());
    assert!(views(&mut game) == without && picture(&mut game) != plain);
    game.object("square").destroy();
    assert!(picture(&mut game) == plain);
    game.world.spawn("").with(HudText::new("Back").sized(200.0));
    assert!(picture(&mut game) != plain);
}

#[test]
fn a_bar_fills_its_share_from_the_right_end() {
    let mut game = game();
    for (direction, [x, y]) in
        [(BarDirection::Right, [23, 36]), (BarDirection::Left, [48, 36]), (BarDirection::Up, [36, 48])]
    {
        let bar = HudBar { direction, radius: 0.0, color: Some(Color::RED), ..HudBar::new(25.0, 100.0) };
        let object = square(&mut game).with(bar).id();
        let picture = picture(&mut game);
        assert_eq!(picture.pixels().iter().filter(|pixel| pixel.x > 0.9).count(), 32 * 8);
        assert_near(picture.pixel(x, y), Vec3::X, 0.01);
        game.world.destroy(object);
    }
}

#[test]
fn an_image_is_upright_has_no_fringe_and_follows_edits() {
    let mut game = game();
    // Its clear pixels are green, which must not show.
    let paint = |color| move |x, y| if (x, y) == (0, 0) { color } else { Color::GREEN.with_alpha(0.0) };
    let image = Handle::new(Image::from_fn(2, 2, paint(Color::RED)));
    square(&mut game).add(HudImage::new(Texture::new(&image)));
    let drawn = picture(&mut game);
    assert_near(drawn.pixel(21, 21), Vec3::X, 0.01);
    assert_near(drawn.pixel(50, 50), BACKGROUND, 0.01);
    // Between the middles of the texels, at 28 and 44.
    assert_near(drawn.pixel(36, 22), Vec3::X.lerp(BACKGROUND, 8.5 / 16.0), 0.03);

    image.edit(|image| *image = Image::from_fn(2, 2, paint(Color::BLUE)));
    assert_near(picture(&mut game).pixel(21, 21), Vec3::Z, 0.01);
}

#[test]
fn a_sliced_image_keeps_its_edge_and_a_camera_can_be_shown() {
    let mut game = game();
    let frame = Image::from_fn(60, 60, |x, y| if x.min(y) < 20 || x.max(y) >= 40 { Color::RED } else { Color::GREEN });
    let frame = Texture { mipmaps: false, filter: Filter::Nearest, ..Texture::new(frame) };
    square(&mut game).add(HudImage { slice: 20, ..HudImage::new(frame) });
    let drawn = picture(&mut game);
    let count = |color: Vec3| drawn.pixels().iter().filter(|pixel| pixel.abs_diff_eq(color, 0.01)).count();
    assert_eq!((count(Vec3::Y), count(Vec3::X)), (28 * 28, 32 * 32 - 28 * 28));

    let target = Handle::new(Texture::target(8, 8));
    game.world.spawn("map").with(Camera { target: Some(target.clone()), exposure: 2.0, ..plain_camera() });
    game.object("square").add(HudImage::new(target));
    assert_near(picture(&mut game).pixel(36, 36), BACKGROUND * 2.0, 0.02);
}

#[test]
fn plain_text_reads_over_white_and_over_black() {
    for (background, text) in [(Color::WHITE, None), (Color::BLACK, None), (Color::BLACK, Some(Color::BLACK))] {
        let mut game = game();
        *game.world.environment_mut() = crate::stage::plain(background, Color::BLACK);
        game.world.spawn("").with(HudText { color: text, ..HudText::new("Score 120") });
        let picture = game.picture(160, 720).unwrap();
        let standing_out = picture.pixels().iter().filter(|pixel| (pixel.y - background.g).abs() > 0.7).count();
        assert!(standing_out > 150, "{standing_out} pixels");
    }
}

#[test]
fn an_unchanged_hud_uploads_nothing_and_a_changed_one_is_as_if_drawn_afresh() {
    let mut game = game();
    let uploaded = |game: &mut Game| {
        (0..2).for_each(|_| drop(game.step().map(|()| picture(game))));
        game.stats().upload_bytes
    };
    let without = uploaded(&mut game);
    let label = game.world.spawn("").with(HudText::new("a")).id();
    assert_eq!(uploaded(&mut game), without);

    // Enough glyphs to make the atlas grow, fill up and start over.
    let letters: String = ('!'..='~').collect();
    for size in (0..8).map(|step| 900.0 + 11.0 * step as f32).chain([60.0]) {
        game.world.object_mut(label).unwrap().add(HudText::new(&letters).sized(size));
        game.picture(32, 200).unwrap();
    }
    let mut fresh = self::game();
    fresh.world.spawn("").with(HudText::new(&letters).sized(60.0));
    let [old, new] = [&mut game, &mut fresh].map(|game| game.picture(200, 200).unwrap());
    assert_eq!(differing(&old, &new, 0.01), 0);
}

#[test]
fn drawing_at_another_size_leaves_the_state_alone() {
    // With no camera it gets the stand-in, which suits itself to the picture.
    let mut game = Harness::with(|world| world.add_scene_text(crate::manual::block(PAGE, "json")).map(drop));
    let before = game.tap("menu_down").world.state_hash();
    game.picture(20, 90).unwrap();
    assert_eq!(game.world.state_hash(), before);
}

//! Places and sizes, against arithmetic.

use glam::Vec2;
use orogen_core::Handle;
use orogen_hud::prelude::*;
use orogen_scene::{Color, Image, Texture};

use crate::{area, assert_area, painted, resize, sized, world};

const ANCHORS: [Anchor; 9] = {
    use Anchor::*;
    [TopLeft, Top, TopRight, Left, Center, Right, BottomLeft, Bottom, BottomRight]
};

#[test]
fn anchors_keep_to_their_edges_and_points_scale_with_the_height() {
    let mut world = world();
    for (number, anchor) in ANCHORS.into_iter().enumerate() {
        let inset = world.spawn("").with(HudRect::at(anchor).sized(100.0, 40.0)).id();
        let exact = world.spawn("").with(HudRect::at(anchor).sized(100.0, 40.0).offset_by(5.0, -7.0)).id();
        let (column, row) = (number % 3, number / 3);
        resize(&mut world, 1280, 720);
        assert_area(&mut world, inset, [[24.0, 590.0, 1156.0][column], [24.0, 340.0, 656.0][row], 100.0, 40.0]);
        assert_area(&mut world, exact, [[5.0, 595.0, 1185.0][column], [-7.0, 333.0, 673.0][row], 100.0, 40.0]);
        resize(&mut world, 1000, 1440);
        assert_area(&mut world, inset, [[48.0, 400.0, 752.0][column], [48.0, 680.0, 1312.0][row], 200.0, 80.0]);
    }
    let style = HudStyle { reference_height: Some(144.0), ..HudStyle::default() };
    let root = world.spawn("").with(style).id();
    let child = world.spawn("").child_of(root).with(sized(10.0, 10.0)).id();
    assert_area(&mut world, root, [0.0, 0.0, 1000.0, 1440.0]);
    assert_area(&mut world, child, [450.0, 670.0, 100.0, 100.0]);
}

#[test]
fn a_panel_wraps_a_column_and_inactive_children_take_no_room() {
    let mut world = world();
    let at_corner = HudRect::at(Anchor::TopLeft).offset_by(0.0, 0.0);
    let panel = world.spawn("").with(at_corner).with(HudPanel::default()).with(HudStack::column()).id();
    let wide = world.spawn("").child_of(panel).with(sized(300.0, 30.0)).id();
    // An object with no HUD component, such as a prefab's root, is looked through.
    let plain = world.spawn("").child_of(panel).id();
    let stretched = world.spawn("").child_of(plain).with(HudRect::default().sized(Length::Auto, 50.0)).id();
    let half = world.spawn("").child_of(panel).with(HudRect::default().sized(Length::Percent(50.0), 20.0)).id();
    assert_area(&mut world, panel, [0.0, 0.0, 340.0, 160.0]);
    assert_area(&mut world, wide, [20.0, 20.0, 300.0, 30.0]);
    assert_area(&mut world, stretched, [20.0, 60.0, 300.0, 50.0]);
    assert_area(&mut world, half, [20.0, 120.0, 150.0, 20.0]);

    world.object_mut(plain).unwrap().set_active(false);
    assert_area(&mut world, half, [20.0, 60.0, 150.0, 20.0]);
    assert_eq!(world.hud_area(stretched), None);
    world.object_mut(plain).unwrap().set_active(true);
    world.update_hud();
    world.object_mut(plain).unwrap().set_parent(None).unwrap();
    assert_area(&mut world, stretched, [640.0, 335.0, 0.0, 50.0]);
    assert_area(&mut world, panel, [0.0, 0.0, 340.0, 100.0]);
}

#[test]
fn a_row_shares_what_is_left_or_justifies() {
    let mut world = world();
    let stack = HudStack { justify: Align::End, ..HudStack::row() };
    let row = world.spawn("").with(sized(680.0, 100.0)).with(stack).id();
    let fixed = world.spawn("").child_of(row).with(sized(60.0, 20.0)).id();
    assert_area(&mut world, fixed, [920.0, 350.0, 60.0, 20.0]);
    let [a, b] = [(); 2].map(|()| world.spawn("").child_of(row).with(HudRect::fill()).id());
    assert_area(&mut world, fixed, [300.0, 350.0, 60.0, 20.0]);
    assert_area(&mut world, a, [370.0, 310.0, 300.0, 100.0]);
    assert_area(&mut world, b, [680.0, 310.0, 300.0, 100.0]);
}

#[test]
fn text_is_as_wide_as_its_font_says_and_wraps_between_words() {
    // Each letter of Hack is 1233 of its 2048 units wide.
    let letter = 20.0 * 1233.0 / 2048.0;
    let mut world = world();
    let text = HudText { font: Some(Font::mono().into()), ..HudText::new("aaaa bbbb cccc").sized(20.0) };
    let label = world.spawn("").with(text).id();
    assert!(area(&mut world, label).size.abs_diff_eq(Vec2::new(14.0 * letter, 25.0), 0.1));
    for (letters, lines) in [(14.1, 1.0), (13.5, 2.0), (8.0, 3.0)] {
        world.object_mut(label).unwrap().add(HudRect::default().sized(letters * letter, Length::Auto));
        assert_eq!(area(&mut world, label).size.y, lines * 25.0, "{letters} letters");
    }
    world.get_mut::<HudText>(label).unwrap().wrap = false;
    assert_eq!(area(&mut world, label).size.y, 25.0);

    let long = world.spawn("").with(HudText::new("word ".repeat(100))).id();
    let long = area(&mut world, long);
    assert_eq!((long.corner.x, long.size.x), (24.0, 1232.0));
    assert!(long.size.y > 3.0 * 22.0);
}

#[test]
fn drawn_text_stays_in_its_area_at_every_size() {
    let mut world = world();
    let words = "The quick brown fox jumps over the lazy dog, and then it walks all the way home again.";
    let label = world.spawn("").with(HudText { outline: Some(0.0), ..HudText::new(words) }).id();
    for width in (150..400).step_by(7) {
        world.object_mut(label).unwrap().add(HudRect::default().sized(width as f32, Length::Auto));
        let half = area(&mut world, label).size / Vec2::new(1280.0, 720.0);
        for height in [270, 720, 1080] {
            let size = Vec2::new(height as f32 * 16.0 / 9.0, height as f32);
            let corners = painted(&mut world, size.x as u32, height).vertices;
            let reach = corners.iter().map(|corner| corner.position.abs()).fold(Vec2::ZERO, Vec2::max);
            let beyond = (reach - half) * size / 2.0;
            assert!(beyond.max_element() < 4.0 && !corners.is_empty(), "{beyond} px at {width} and {height}");
        }
    }
}

#[test]
fn an_image_has_its_own_size_and_keeps_its_shape() {
    let mut world = world();
    let image = Handle::new(Image::from_fn(40, 20, |_, _| Color::RED));
    let icon = world.spawn("").with(HudImage::new(Texture::new(&image))).id();
    assert_eq!(area(&mut world, icon).size, Vec2::new(40.0, 20.0));
    image.edit(|image| *image = Image::from_fn(60, 20, |_, _| Color::RED));
    assert_eq!(area(&mut world, icon).size, Vec2::new(60.0, 20.0));
    for rect in [HudRect::default().sized(300.0, Length::Auto), HudRect::default().sized(Length::Auto, 100.0)] {
        world.object_mut(icon).unwrap().add(rect);
        assert_eq!(area(&mut world, icon).size, Vec2::new(300.0, 100.0));
    }
    world.get_mut::<HudImage>(icon).unwrap().region = Some([50, 0, 500, 20]);
    assert_eq!(area(&mut world, icon).size, Vec2::new(50.0, 100.0));
}

#[test]
fn any_depth_is_laid_out() {
    let mut world = world();
    let mut last = world.spawn("").with(HudStack::column()).id();
    for _ in 0..20_000 {
        last = world.spawn("").child_of(last).with(HudStack::row()).id();
    }
    world.object_mut(last).unwrap().add(sized(10.0, 10.0));
    assert_area(&mut world, last, [635.0, 355.0, 10.0, 10.0]);
}

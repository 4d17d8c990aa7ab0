//! What does not change costs nothing, and what is gone is freed.

use glam::UVec2;
use orogen_core::Handle;
use orogen_hud::Painter;
use orogen_hud::prelude::*;
use orogen_scene::{Color, Image, Spin, Texture};

use crate::{point_at, step, world};

const SIZE: UVec2 = UVec2::new(320, 180);

#[test]
fn an_unchanged_hud_is_neither_laid_out_nor_painted_again() {
    let (mut world, mut painter) = (world(), Painter::default());
    world.spawn("").with(Spin::new([0.0, 9.0, 0.0]));
    step(&mut world);
    assert!(!painter.paint(&mut world, SIZE) && world.hud_layouts() == 0);

    let score = world.spawn("").with(HudText::new("1")).with(Spin::new([0.0, 9.0, 0.0])).id();
    assert!(painter.paint(&mut world, SIZE) && painter.take_atlas_change().is_some());
    for frame in 0..10 {
        world.get_mut::<HudText>(score).unwrap().text = "1".into();
        world.spawn("bullet").destroy();
        point_at(&mut world, [frame as f32; 2]);
        step(&mut world);
        assert!(!painter.paint(&mut world, SIZE) && painter.take_atlas_change().is_none());
    }
    assert_eq!(world.hud_layouts(), 1);
    world.get_mut::<HudText>(score).unwrap().text = "2".into();
    assert!(painter.paint(&mut world, SIZE) && world.hud_layouts() == 2);
}

#[test]
fn painting_at_another_size_leaves_the_state_alone() {
    let mut world = world();
    let menu = world.spawn("").with(HudMenu::default()).with(HudRect::at(Anchor::Right)).id();
    world.spawn("").child_of(menu).with(HudButton::new("Play"));
    step(&mut world);
    let before = (world.state_hash(), world.hud_area(menu), world.hud_layouts());
    Painter::default().paint(&mut world, UVec2::new(100, 900));
    assert_eq!((world.state_hash(), world.hud_area(menu), world.hud_layouts()), before);
}

#[test]
fn fonts_and_images_go_with_their_elements() {
    let (mut world, mut painter) = (world(), Painter::default());
    world.spawn("").with(HudText::new("stays"));
    let (font, image) = (Handle::new(Font::mono()), Handle::new(Image::from_fn(4, 4, |_, _| Color::RED)));
    let weak = (font.downgrade(), image.downgrade());
    let text = HudText { font: Some(font), ..HudText::new("a") };
    let element = world.spawn("").with(text).with(HudImage::new(Texture::new(image))).id();
    painter.paint(&mut world, SIZE);
    world.destroy(element);
    painter.paint(&mut world, SIZE);
    assert!(weak.0.upgrade().is_none() && weak.1.upgrade().is_none());
}

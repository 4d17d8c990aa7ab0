//! Menus under the keys and a gamepad.

use orogen_core::{GameObject, InputEvent, Key, MouseButton, PadAxis, PadButton, PadEvent, World};
use orogen_hud::prelude::*;

use crate::{area, point_at, step, tap, world};

fn menu<const N: usize>(world: &mut World, menu: HudMenu) -> (GameObject, [GameObject; N]) {
    let menu = world.spawn("menu").with(menu).id();
    (menu, [(); N].map(|()| world.spawn("").child_of(menu).with(HudButton::new("Item")).id()))
}

#[test]
fn keys_and_pads_walk_a_paused_menu_past_what_is_disabled_and_round() {
    let mut world = world();
    let (menu, [a, b, c, d]) = menu(&mut world, HudMenu::pausing());
    world.get_mut::<HudButton>(b).unwrap().enabled = false;
    step(&mut world);
    assert_eq!((world.hud_focus(), world.time.scale()), (Some(a), 0.0));
    for (key, focus) in
        [(Key::ArrowDown, c), (Key::ArrowLeft, c), (Key::KeyS, d), (Key::ArrowDown, a), (Key::ArrowUp, d)]
    {
        tap(&mut world, key);
        assert_eq!(world.hud_focus(), Some(focus), "{key:?}");
    }
    world.input.send(InputEvent::Pad(1, PadEvent::Axis(PadAxis::LeftStickY, 1.0)));
    step(&mut world);
    world.input.press(PadButton::South);
    step(&mut world);
    assert_eq!(world.hud_events(), [HudEvent::Clicked(c)]);
    assert!(!world.input.held("jump") && !world.input.pressed(PadButton::South));
    tap(&mut world, PadButton::East);
    assert!(world.backed_out(menu));
    assert!(world.set_hud_focus(b).is_err() && world.set_hud_focus(d).is_ok());
    assert_eq!(world.hud_focus(), Some(d));
}

#[test]
fn a_held_direction_repeats_after_a_wait() {
    let mut world = world();
    let (_, items) = menu::<12>(&mut world, HudMenu::pausing());
    world.input.press(Key::ArrowDown);
    for (frames, place) in [(20, 1), (8, 2), (27, 6)] {
        (0..frames).for_each(|_| step(&mut world));
        assert_eq!(world.hud_focus(), Some(items[place]));
    }
    world.input.release(Key::ArrowDown);
    (0..30).for_each(|_| step(&mut world));
    assert_eq!(world.hud_focus(), Some(items[6]));
}

#[test]
fn a_grid_is_walked_by_direction() {
    let mut world = world();
    let (menu, []) = menu(&mut world, HudMenu::default());
    let grid = [(); 3].map(|()| {
        let row = world.spawn("").child_of(menu).with(HudStack::row()).id();
        [(); 3].map(|()| world.spawn("").child_of(row).with(HudButton::new("X")).id())
    });
    let walk = [(Key::ArrowRight, 0, 1), (Key::ArrowDown, 1, 1), (Key::ArrowRight, 1, 2), (Key::ArrowRight, 1, 0)];
    for (key, row, column) in walk.into_iter().chain([(Key::ArrowUp, 0, 0), (Key::ArrowUp, 2, 0)]) {
        tap(&mut world, key);
        assert_eq!(world.hud_focus(), Some(grid[row][column]), "{key:?} to {row}, {column}");
    }
}

#[test]
fn the_mouse_takes_the_focus_only_when_it_moves() {
    let mut world = world();
    let (_, [a, b]) = menu(&mut world, HudMenu::default());
    let over = area(&mut world, b).center();
    point_at(&mut world, over);
    step(&mut world);
    assert_eq!(world.hud_focus(), Some(b));
    tap(&mut world, Key::ArrowUp);
    step(&mut world);
    assert_eq!(world.hud_focus(), Some(a));
    tap(&mut world, MouseButton::Left);
    assert!(world.clicked(b) && world.hud_focus() == Some(b));
}

#[test]
fn keys_work_sliders_and_toggles() {
    let mut world = world();
    let (menu, []) = menu(&mut world, HudMenu::default());
    let slider = world.spawn("").child_of(menu).with(HudSlider::new("Volume", 0.9)).id();
    let toggle = world.spawn("").child_of(menu).with(HudToggle::new("Hints", false)).id();
    for (key, value) in [(Key::ArrowRight, 0.95), (Key::ArrowRight, 1.0), (Key::ArrowRight, 1.0), (Key::KeyA, 0.95)] {
        tap(&mut world, key);
        assert!((world.get::<HudSlider>(slider).unwrap().value - value).abs() < 1e-6);
    }
    tap(&mut world, Key::ArrowDown);
    tap(&mut world, Key::Enter);
    assert!(world.changed(toggle) && world.get::<HudToggle>(toggle).unwrap().on);
}

#[test]
fn menus_give_back_the_focus_the_time_and_the_cursor() {
    let mut world = world();
    world.time.set_scale(0.5);
    world.input.set_cursor_locked(true);
    let (first, [_, b]) = menu(&mut world, HudMenu::pausing());
    tap(&mut world, Key::ArrowDown);
    let (second, [c]) = menu(&mut world, HudMenu::pausing());
    tap(&mut world, Key::Enter);
    assert_eq!((world.hud_events(), world.open_menu()), (&[HudEvent::Clicked(c)][..], Some(second)));

    world.destroy(second);
    step(&mut world);
    assert_eq!((world.hud_focus(), world.time.scale(), world.input.cursor_locked()), (Some(b), 0.0, false));
    world.destroy(first);
    step(&mut world);
    assert_eq!((world.hud_focus(), world.time.scale(), world.input.cursor_locked()), (None, 0.5, true));
}

#[test]
fn with_no_menu_the_keys_are_the_games() {
    let mut world = world();
    world.spawn("").with(HudButton::new("Map"));
    tap(&mut world, Key::Space);
    assert!(world.input.pressed("jump") && world.hud_events().is_empty());
}

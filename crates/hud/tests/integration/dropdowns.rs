//! Dropdowns.

use glam::Vec2;
use orogen_core::{GameObject, InputEvent, Key, PadButton, World};
use orogen_hud::prelude::*;

use crate::{area, click_at, painted, step, tap, world};

fn menu(world: &mut World) -> [GameObject; 2] {
    let menu = world.spawn("").with(HudMenu::default()).id();
    let dropdown = world.spawn("").child_of(menu).with(HudDropdown::new("", (0..20).map(|n| n.to_string()))).id();
    [dropdown, world.spawn("").child_of(menu).with(HudButton::new("Covered")).id()]
}

fn value(world: &World, dropdown: GameObject) -> &str {
    &world.get::<HudDropdown>(dropdown).unwrap().value
}

#[test]
fn the_list_takes_clicks_from_what_it_covers_and_scrolls() {
    let mut world = world();
    let [dropdown, covered] = menu(&mut world);
    let (closed, below) = (area(&mut world, dropdown).center(), area(&mut world, covered).center());
    click_at(&mut world, closed);
    world.input.send(InputEvent::Wheel(Vec2::NEG_Y * 99.0));
    step(&mut world);
    // Eight rows show, so at the end the first is 12 and the second, which is over the button's middle, is 13.
    click_at(&mut world, below + Vec2::Y * 10.0);
    assert_eq!((value(&world, dropdown), world.hud_events()), ("13", &[HudEvent::Changed(dropdown)][..]));

    click_at(&mut world, closed);
    click_at(&mut world, [5.0, 5.0]);
    click_at(&mut world, below);
    assert!(world.clicked(covered) && value(&world, dropdown) == "13");
}

#[test]
fn keys_and_gamepads_step_choose_and_back_out_of_the_list_only() {
    let mut world = world();
    let [dropdown, _] = menu(&mut world);
    [Key::ArrowLeft, Key::ArrowRight, Key::ArrowRight].into_iter().for_each(|key| tap(&mut world, key));
    assert_eq!(value(&world, dropdown), "2");
    [PadButton::South, PadButton::Down, PadButton::South].into_iter().for_each(|button| tap(&mut world, button));
    assert!(world.changed(dropdown) && value(&world, dropdown) == "3");
    [Key::Enter, Key::ArrowDown, Key::Escape].into_iter().for_each(|key| tap(&mut world, key));
    assert!(world.hud_events().is_empty() && !world.input.pressed("pause") && value(&world, dropdown) == "3");
}

#[test]
fn options_may_go_while_the_list_is_open() {
    let mut world = world();
    let [dropdown, _] = menu(&mut world);
    for (left, expected) in [(2, "1"), (0, "19")] {
        world.get_mut::<HudDropdown>(dropdown).unwrap().value = "19".into();
        tap(&mut world, Key::Enter);
        world.get_mut::<HudDropdown>(dropdown).unwrap().options.truncate(left);
        painted(&mut world, 320, 180);
        tap(&mut world, Key::Enter);
        assert_eq!(value(&world, dropdown), expected);
    }
}

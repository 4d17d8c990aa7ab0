//! Drag and drop, and tooltips.

use glam::Vec2;
use orogen_core::{GameObject, InputEvent, Key, MouseButton, World};
use orogen_hud::prelude::*;

use crate::{drag, let_go, painted, point_at, sized, step, tap, world};

const LEFT: Vec2 = Vec2::new(440.0, 360.0);
const RIGHT: Vec2 = Vec2::new(840.0, 360.0);

/// Two slots that are buttons, and an item in the left one.
fn slots(world: &mut World) -> [GameObject; 3] {
    let [left, right] = [-200.0, 200.0].map(|x| {
        let rect = HudRect { drop_target: true, ..sized(80.0, 80.0).offset_by(x, 0.0) };
        world.spawn("").with(rect).with(HudButton::default()).id()
    });
    let rect = HudRect { draggable: true, tooltip: "A sword".into(), ..sized(60.0, 60.0) };
    [left, right, world.spawn("").child_of(left).with(rect).with(HudBar::default()).id()]
}

#[test]
fn a_drag_ends_in_a_drop_and_a_small_slip_is_still_a_click() {
    let mut world = world();
    let [left, right, item] = slots(&mut world);
    drag(&mut world, LEFT, RIGHT);
    assert_eq!(world.hud_dragged(), Some(item));
    assert!(!world.input.held(MouseButton::Left));
    let_go(&mut world);
    assert_eq!(world.hud_events(), [HudEvent::Dropped { target: right, dragged: item }]);
    assert_eq!((world.dropped_on(right), world.hud_dragged()), (Some(item), None));

    drag(&mut world, LEFT, LEFT + 3.0);
    let_go(&mut world);
    assert_eq!(world.hud_events(), [HudEvent::Clicked(left)]);
}

#[test]
fn nothing_is_dropped_on_nothing_through_a_panel_or_after_an_interruption() {
    let interruptions: [fn(&mut World, GameObject); 4] = [
        |world, _| point_at(world, [9.0, 9.0]),
        |world, _| world.spawn("").with(HudRect::fill()).add(HudPanel::default()),
        |world, item| world.destroy(item),
        |world, _| world.input.send(InputEvent::Focus(false)),
    ];
    for interrupt in interruptions {
        let mut world = world();
        let [.., item] = slots(&mut world);
        drag(&mut world, LEFT, RIGHT);
        interrupt(&mut world, item);
        painted(&mut world, 320, 180);
        let_go(&mut world);
        assert!(world.hud_events().is_empty() && world.hud_dragged().is_none());
    }
}

#[test]
fn a_tooltip_waits_for_the_cursor_or_the_focus_to_rest() {
    let mut world = world();
    let [.., item] = slots(&mut world);
    let after = |world: &mut World, frames| {
        (0..frames).for_each(|_| step(world));
        world.hud_tooltip()
    };
    point_at(&mut world, LEFT);
    assert_eq!(after(&mut world, 10), None);
    let without = painted(&mut world, 1280, 720).vertices.len();
    assert_eq!(after(&mut world, 20), Some(item));
    assert!(painted(&mut world, 1280, 720).vertices.len() > without + 4 * "Asword".len());

    let menu = world.spawn("").with(HudMenu::default()).id();
    world.spawn("").child_of(menu).add(HudButton::new("First"));
    let rect = HudRect { tooltip: "Help".into(), ..HudRect::default() };
    let second = world.spawn("").child_of(menu).with(rect).with(HudButton::new("Second")).id();
    assert_eq!(after(&mut world, 1), None);
    tap(&mut world, Key::ArrowDown);
    assert_eq!(after(&mut world, 30), Some(second));
}

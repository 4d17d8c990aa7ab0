//! The mouse on the HUD, and what the game is left to see of it.

use orogen_core::{Actions, Behaviour, Binding, GameObject, InputEvent, MouseButton, Object, World};
use orogen_hud::prelude::*;

use crate::{area, point_at, resize, sized, step, tap, world};

const LEFT: MouseButton = MouseButton::Left;

/// In the middle of the screen, from (540, 335) to (740, 385).
fn button(world: &mut World) -> GameObject {
    world.spawn("button").with(HudButton::new("Go")).with(sized(200.0, 50.0)).id()
}

#[test]
fn a_click_is_a_press_and_a_release_on_the_same_button() {
    let mut world = world();
    let button = button(&mut world);
    let (inside, outside) = ([541.0, 336.0], [539.0, 360.0]);
    for (down, up, counts) in [(inside, inside, true), (inside, outside, false), (outside, inside, false)] {
        point_at(&mut world, down);
        world.input.press(LEFT);
        step(&mut world);
        assert!(!world.clicked(button));
        assert_eq!((world.hud_took_click(), world.input.pressed(LEFT)), (down == inside, down != inside));
        point_at(&mut world, up);
        step(&mut world);
        assert_eq!(world.input.held(LEFT), down != inside);
        world.input.release(LEFT);
        step(&mut world);
        assert_eq!((world.clicked(button), world.input.released(LEFT)), (counts, down != inside));
        step(&mut world);
        assert_eq!(world.hud_events(), []);
    }
}

#[test]
fn in_a_long_frame_a_click_counts_where_it_was_made() {
    let mut world = world();
    let button = button(&mut world);
    for (clicked_at, left_at, counts) in [([640.0, 360.0], [5.0, 5.0], true), ([5.0, 5.0], [640.0, 360.0], false)] {
        point_at(&mut world, clicked_at);
        world.input.press(LEFT);
        world.input.release(LEFT);
        point_at(&mut world, left_at);
        step(&mut world);
        assert_eq!((world.clicked(button), world.input.pressed(LEFT)), (counts, !counts));
    }
}

#[test]
fn clicks_follow_the_size_of_the_screen() {
    let mut world = world();
    let button = button(&mut world);
    point_at(&mut world, [160.0, 100.0]);
    tap(&mut world, LEFT);
    assert!(!world.clicked(button));
    resize(&mut world, 320, 200);
    resize(&mut world, 0, 0);
    tap(&mut world, LEFT);
    assert!(world.clicked(button));
}

#[test]
fn what_cannot_be_clicked_is_not() {
    type Hindrance = fn(&mut World, GameObject);
    let hindrances: [(Hindrance, bool); 7] = [
        (|world, it| world.get_mut::<HudButton>(it).unwrap().enabled = false, true),
        (|world, it| world.get_mut::<HudRect>(it).unwrap().opacity = 0.0, false),
        (|world, it| world.object_mut(it).unwrap().set_active(false), false),
        (|world, it| world.destroy(it), false),
        (|world, _| world.input.set_cursor_locked(true), false),
        (|world, _| _ = world.spawn("").with(HudPanel::default()), true),
        (|world, _| _ = world.spawn("").with(HudMenu::default()), true),
    ];
    for (number, (hinder, is_taken)) in hindrances.into_iter().enumerate() {
        let mut world = world();
        let button = button(&mut world);
        point_at(&mut world, [640.0, 360.0]);
        step(&mut world);
        hinder(&mut world, button);
        tap(&mut world, LEFT);
        let seen = (world.clicked(button), world.hud_took_click(), world.input.pressed(LEFT));
        assert_eq!(seen, (false, is_taken, !is_taken), "{number}");
    }
}

#[test]
fn text_and_a_buttons_own_parts_do_not_cover_it_and_order_lifts_it() {
    let mut world = world();
    let button = button(&mut world);
    world.spawn("").with(HudText::new("in front"));
    world.spawn("").child_of(button).with(HudPanel::default());
    point_at(&mut world, [640.0, 360.0]);
    tap(&mut world, LEFT);
    assert!(world.clicked(button));
    world.spawn("").with(HudPanel::default());
    world.get_mut::<HudRect>(button).unwrap().order = 1;
    tap(&mut world, LEFT);
    assert!(world.clicked(button));
}

#[test]
fn losing_the_focus_is_no_click() {
    let mut world = world();
    let button = button(&mut world);
    point_at(&mut world, [640.0, 360.0]);
    world.input.press(LEFT);
    step(&mut world);
    world.input.send(InputEvent::Focus(false));
    step(&mut world);
    assert!(!world.clicked(button));
}

/// Clicks and shots, in `update` and in `fixed_update`.
#[derive(Default, Debug, PartialEq)]
struct Seen([[u32; 2]; 2]);

#[derive(Clone)]
struct Watcher;

impl Watcher {
    fn look(me: &mut Object, phase: usize) {
        let now = [me.world.clicked(me.id()), me.input().held("fire") || me.input().released("fire")];
        (0..2).for_each(|kind| me.world.global_mut::<Seen>().0[phase][kind] += u32::from(now[kind]));
    }
}

impl Behaviour for Watcher {
    fn update(&mut self, me: &mut Object) {
        Self::look(me, 0);
    }

    fn fixed_update(&mut self, me: &mut Object) {
        Self::look(me, 1);
    }
}

#[test]
fn each_phase_sees_a_click_once_at_any_frame_rate_and_no_gun_fires() {
    for (delta, frames_held) in [(0.002, 0), (0.002, 20), (1.0 / 60.0, 1), (0.1, 0), (0.1, 2)] {
        let mut world = world();
        world.input.add_actions(Actions::default().with("fire", [Binding::new(LEFT)])).unwrap();
        let button = button(&mut world);
        world.object_mut(button).unwrap().add(Watcher);
        point_at(&mut world, [640.0, 360.0]);
        for _ in 0..3 {
            world.input.press(LEFT);
            (0..frames_held).for_each(|_| world.step(delta));
            world.input.release(LEFT);
            (0..20).for_each(|_| world.step(delta));
        }
        assert_eq!(world.global::<Seen>(), Some(&Seen([[3, 0], [3, 0]])), "{delta} s, held for {frames_held}");
        point_at(&mut world, [5.0, 5.0]);
        tap(&mut world, LEFT);
        assert_eq!(world.global::<Seen>().unwrap().0[0], [3, 1]);
    }
}

#[test]
fn a_slider_follows_a_drag_beyond_its_ends_in_steps() {
    let mut world = world();
    let slider = HudSlider { min: 10.0, max: 20.0, step: 3.0, ..HudSlider::new("", 10.0) };
    // Less the padding and the knob, it travels from 540 to 740.
    let slider = world.spawn("").with(slider).with(sized(240.0, 40.0)).id();
    point_at(&mut world, [600.0, 360.0]);
    world.input.press(LEFT);
    for (x, value, changes) in [(600.0, 13.0, true), (610.0, 13.0, false), (5000.0, 20.0, true), (-9.0, 10.0, true)] {
        point_at(&mut world, [x, if x == 600.0 { 360.0 } else { 0.0 }]);
        step(&mut world);
        assert_eq!((world.get::<HudSlider>(slider).unwrap().value, world.changed(slider)), (value, changes));
    }
    world.input.release(LEFT);
    step(&mut world);

    world.object_mut(slider).unwrap().remove::<HudRect>();
    world.object_mut(slider).unwrap().add(HudSlider::new("Volume", 0.5));
    let on_label = area(&mut world, slider).corner + 20.0;
    point_at(&mut world, on_label);
    tap(&mut world, LEFT);
    assert_eq!(world.get::<HudSlider>(slider).unwrap().value, 0.5);
}

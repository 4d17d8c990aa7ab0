//! Scrolling and clipping.

use glam::{UVec2, Vec2};
use orogen_core::{Actions, Binding, Control, GameObject, InputEvent, Key, World};
use orogen_hud::prelude::*;

use crate::{area, assert_area, click_at, drag, let_go, painted, point_at, sized, step, tap, world};

/// A window of 200 × 150 in the middle of the screen, on buttons of 50 points each with no gaps.
fn list(world: &mut World, count: usize) -> (GameObject, Vec<GameObject>) {
    let column = HudStack { gap: 0.0, ..HudStack::column() };
    let list = world.spawn("").with(HudScroll::default()).with(column).with(sized(200.0, 150.0)).id();
    let row = HudRect::default().sized(Length::Auto, 50.0);
    let rows = (0..count).map(|_| world.spawn("").child_of(list).with(row.clone()).with(HudButton::new("Row")).id());
    (list, rows.collect())
}

fn position(world: &World, list: GameObject) -> f32 {
    world.get::<HudScroll>(list).unwrap().position.y
}

fn turn(world: &mut World, lines: f32) {
    world.input.send(InputEvent::Wheel(Vec2::Y * lines));
    step(world);
}

#[test]
fn the_wheel_scrolls_to_the_ends_and_the_game_does_not_see_it() {
    let mut world = world();
    let zoom = Binding::new("WheelDown".parse::<Control>().unwrap());
    world.input.add_actions(Actions::default().with("zoom", [zoom])).unwrap();
    let (list, rows) = list(&mut world, 10);
    point_at(&mut world, [640.0, 360.0]);
    turn(&mut world, -2.0);
    assert_eq!((position(&world, list), world.input.wheel()), (120.0, Vec2::ZERO));
    assert_area(&mut world, rows[3], [540.0, 285.0 + 30.0, 186.0, 50.0]);
    for _ in 0..3 {
        assert!(!world.input.pressed("zoom"));
        step(&mut world);
    }
    turn(&mut world, -99.0);
    assert_eq!(position(&world, list), 350.0);
    point_at(&mut world, [9.0, 9.0]);
    turn(&mut world, -1.0);
    assert!(world.input.pressed("zoom") && world.input.wheel() == Vec2::NEG_Y);
}

#[test]
fn what_is_cut_off_is_neither_clicked_nor_painted() {
    let mut world = world();
    let (_, rows) = list(&mut world, 1000);
    click_at(&mut world, [640.0, 460.0]);
    assert!(world.hud_events().is_empty() && !world.hud_took_click());
    click_at(&mut world, [640.0, 430.0]);
    assert!(world.clicked(rows[2]));
    let painting = painted(&mut world, 1280, 720);
    assert!(painting.vertices.len() < 1000);
    assert_eq!(painting.batches.last().unwrap().scissor, [UVec2::new(540, 285), UVec2::new(186, 150)]);

    let mut world = crate::world();
    let frame = world.spawn("").with(HudRect { clip: true, ..sized(100.0, 100.0) }).id();
    let wide = world.spawn("").child_of(frame).with(sized(400.0, 40.0)).with(HudButton::default()).id();
    world.update_hud();
    assert_eq!([689.0, 691.0].map(|x| world.hud_at(Vec2::new(x, 360.0))), [Some(wide), None]);
}

#[test]
fn the_thumb_moves_the_content_in_proportion() {
    let mut world = world();
    let (list, _) = list(&mut world, 10);
    // The thumb is 150 × 150 / 500 = 45 points long, so its 105 points of travel are 350 of content.
    drag(&mut world, Vec2::new(735.0, 290.0), Vec2::new(100.0, 290.0 + 21.0));
    assert!((position(&world, list) - 70.0).abs() < 0.01);
    let_go(&mut world);
    point_at(&mut world, [735.0, 400.0]);
    step(&mut world);
    assert!((position(&world, list) - 70.0).abs() < 0.01);
}

#[test]
fn the_focus_visits_every_row_in_view_before_it_leaves() {
    let mut world = world();
    let menu = world.spawn("").with(HudMenu::default()).id();
    let (list, rows) = list(&mut world, 10);
    world.object_mut(list).unwrap().set_parent(Some(menu)).unwrap();
    let close = world.spawn("").child_of(menu).with(HudButton::new("Close")).id();
    step(&mut world);
    for &row in &rows {
        let (window, shown) = (area(&mut world, list), area(&mut world, row));
        assert_eq!(world.hud_focus(), Some(row));
        assert!(shown.corner.y > window.corner.y - 0.01 && shown.end().y < window.end().y + 0.01);
        tap(&mut world, Key::ArrowDown);
    }
    assert_eq!(world.hud_focus(), Some(close));
    world.set_hud_focus(rows[1]).unwrap();
    step(&mut world);
    assert!((position(&world, list) - 50.0).abs() < 0.01);
}

#[test]
fn keys_scroll_a_text_and_a_position_past_the_end_shows_the_end() {
    let mut world = world();
    let menu = world.spawn("").with(HudMenu::default()).id();
    let page = world.spawn("").child_of(menu).with(HudScroll::default()).with(HudText::new("line\n".repeat(40))).id();
    tap(&mut world, Key::ArrowDown);
    assert_eq!((position(&world, page), area(&mut world, page).size.y), (60.0, 320.0));

    let (log, _) = list(&mut world, 5);
    world.get_mut::<HudScroll>(log).unwrap().position.y = 1e9;
    let last = world.spawn("").child_of(log).with(HudBar::default()).id();
    assert_eq!(area(&mut world, last).end().y, 435.0);
}

//! The HUD with no GPU: layout, clicks, menus, fonts and triangles.

mod clicks;
mod cost;
mod dragging;
mod dropdowns;
mod edits;
mod following;
mod fonts;
mod grids;
mod incremental;
mod layout;
mod menus;
mod scenes;
mod scrolling;
mod texts;
mod typing;

use glam::{UVec2, Vec2};
use orogen_core::{Button, GameObject, InputEvent, MouseButton, Time, World};
use orogen_hud::prelude::*;
use orogen_hud::{Painter, Painting};

fn world() -> World {
    let mut world = World::new();
    orogen_scene::register(&mut world);
    orogen_hud::register(&mut world);
    world
}

/// A frame as a `Game` runs it.
#[track_caller]
fn step(world: &mut World) {
    world.step(Time::FRAME);
    world.update_hud();
    assert_eq!(world.take_failures(), Ok(()));
}

/// Presses and releases within one frame.
#[track_caller]
fn tap(world: &mut World, button: impl Into<Button> + Copy) {
    world.input.press(button);
    world.input.release(button);
    step(world);
}

fn point_at(world: &mut World, pixel: impl Into<Vec2>) {
    world.input.send(InputEvent::Cursor(pixel.into()));
}

#[track_caller]
fn click_at(world: &mut World, pixel: impl Into<Vec2>) {
    point_at(world, pixel);
    tap(world, MouseButton::Left);
}

/// Presses at one pixel and moves to another, with the button still down.
#[track_caller]
fn drag(world: &mut World, from: Vec2, to: Vec2) {
    point_at(world, from);
    world.input.press(MouseButton::Left);
    step(world);
    point_at(world, to);
    step(world);
}

#[track_caller]
fn let_go(world: &mut World) {
    world.input.release(MouseButton::Left);
    step(world);
}

fn resize(world: &mut World, width: u32, height: u32) {
    world.input.send(InputEvent::Screen(UVec2::new(width, height)));
}

#[track_caller]
fn area(world: &mut World, element: GameObject) -> HudArea {
    world.update_hud();
    world.hud_area(element).unwrap()
}

/// Left, top, width and height.
#[track_caller]
fn assert_area(world: &mut World, element: GameObject, [x, y, width, height]: [f32; 4]) {
    let found = area(world, element);
    let is_near =
        found.corner.abs_diff_eq(Vec2::new(x, y), 0.01) && found.size.abs_diff_eq(Vec2::new(width, height), 0.01);
    assert!(is_near, "{found:?} is not {x}, {y}, {width} × {height}");
}

fn sized(width: f32, height: f32) -> HudRect {
    HudRect::default().sized(width, height)
}

fn painted(world: &mut World, width: u32, height: u32) -> Painting {
    let mut painter = Painter::default();
    painter.paint(world, UVec2::new(width, height));
    painter.painting().clone()
}

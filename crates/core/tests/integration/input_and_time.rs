use glam::Vec2;
use orogen_core::{Behaviour, InputEvent, Key, MouseButton, Object, Time, World};
use proptest::prelude::*;

use crate::seeded;

/// What one kind of step has seen of the W key.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Seen {
    steps: u32,
    pressed: u32,
    released: u32,
    seconds: f32,
    motion: f32,
}

#[derive(Clone)]
struct Watch;

fn count(me: &mut Object, which: usize) {
    let (input, delta) = (me.input().clone(), me.time().delta());
    let seen = &mut me.world.global_mut::<[Seen; 2]>()[which];
    seen.steps += 1;
    seen.pressed += u32::from(input.pressed(Key::KeyW));
    seen.released += u32::from(input.released(Key::KeyW));
    seen.seconds += delta;
    seen.motion += input.motion().x;
}

impl Behaviour for Watch {
    fn update(&mut self, me: &mut Object) {
        count(me, 0);
    }

    fn fixed_update(&mut self, me: &mut Object) {
        count(me, 1);
    }
}

fn watched() -> World {
    let mut world = World::new();
    world.spawn("").with(Watch);
    world
}

/// As `update` saw it, and as `fixed_update` did.
fn seen(world: &mut World) -> [Seen; 2] {
    *world.global_mut()
}

fn edges(world: &mut World) -> [(u32, u32); 2] {
    seen(world).map(|seen| (seen.pressed, seen.released))
}

fn tap(world: &mut World) {
    world.input.press(Key::KeyW);
    world.input.release(Key::KeyW);
}

#[test]
fn a_key_is_pressed_then_held_then_released() {
    let mut world = World::new();
    let mut after = |events: &[bool]| {
        events.iter().for_each(|&down| world.input.send(InputEvent::Button(MouseButton::Left.into(), down)));
        world.step(Time::FRAME);
        [
            world.input.pressed(MouseButton::Left),
            world.input.held(MouseButton::Left),
            world.input.released(MouseButton::Left),
        ]
    };
    assert_eq!(after(&[true]), [true, true, false]);
    assert_eq!(after(&[true]), [false, true, false], "a repeat is no press");
    assert_eq!(after(&[false]), [false, false, true]);
    assert_eq!(after(&[false]), [false, false, false]);
}

#[test]
fn losing_focus_releases_a_held_key_once() {
    let mut world = watched();
    world.input.press(Key::KeyW);
    world.step(Time::FRAME);
    world.input.send(InputEvent::Focus(false));
    world.step(Time::FRAME);
    assert!(!world.input.held(Key::KeyW));
    // The window may still be told of the real release.
    world.input.release(Key::KeyW);
    world.step(Time::FRAME);
    assert_eq!(edges(&mut world), [(1, 1); 2]);
}

#[test]
fn a_tap_is_seen_once_in_a_frame_with_no_fixed_step_and_in_one_with_three() {
    let mut world = watched();
    tap(&mut world);
    world.step(0.25 * Time::FRAME);
    assert_eq!((seen(&mut world)[1].steps, edges(&mut world)), (0, [(1, 1), (0, 0)]));
    tap(&mut world);
    world.step(2.75 * Time::FRAME);
    assert_eq!((seen(&mut world)[1].steps, edges(&mut world)), (3, [(2, 2); 2]));
}

#[test]
fn a_press_during_a_pause_does_not_reach_fixed_update_afterwards() {
    let mut world = watched();
    world.time.set_scale(0.0);
    tap(&mut world);
    world.step(Time::FRAME);
    assert_eq!((world.time.delta(), world.time.unscaled_delta()), (0.0, Time::FRAME as f32));
    world.time.set_scale(1.0);
    world.step(Time::FRAME);
    assert_eq!(seen(&mut world).map(|seen| seen.pressed), [1, 0]);
}

#[test]
fn a_clock_that_jumps_keeps_delta_and_steps_bounded() {
    for jump in [3600.0, f64::INFINITY, -5.0, f64::NAN] {
        let mut world = watched();
        world.step(jump);
        let [frames, fixed] = seen(&mut world);
        assert!((0.0..=0.25).contains(&frames.seconds) && fixed.steps <= 15, "after {jump}: {frames:?}, {fixed:?}");
        world.step(Time::FRAME);
        assert_eq!(seen(&mut world)[1].steps, fixed.steps + 1, "no backlog is left");
    }
}

#[test]
fn time_counts_frames_scales_and_measures_the_rate() {
    let mut world = watched();
    (0..100_000).for_each(|_| world.step(Time::FRAME));
    assert_eq!((world.time.frame_count(), seen(&mut world)[1].steps), (100_000, 100_000));
    assert!((world.time.fps() - 60.0).abs() < 1e-3);

    let mut world = watched();
    world.time.set_scale(0.5);
    world.time.set_fixed_step(0.01);
    (0..40).for_each(|_| world.step(0.05));
    let [frames, fixed] = seen(&mut world);
    assert!(
        (frames.seconds - 1.0).abs() < 1e-5
            && (fixed.seconds - 1.0).abs() < 1e-5
            && (world.time.elapsed() - 1.0).abs() < 1e-9
    );
    assert_eq!((fixed.steps, world.time.fps().round()), (100, 20.0));
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn both_kinds_of_step_see_all_input_at_any_frame_rate(frames in proptest::collection::vec((0.3f64..4.0, proptest::bool::weighted(0.3)), 1..60)) {
        let mut world = watched();
        for &(length, taps) in &frames {
            if taps {
                tap(&mut world);
            }
            world.input.send(InputEvent::Motion(Vec2::X));
            world.step(length * Time::FRAME);
        }
        (0..10).for_each(|_| world.step(Time::FRAME));
        let taps = frames.iter().filter(|(_, taps)| *taps).count() as u32;
        prop_assert_eq!(edges(&mut world), [(taps, taps); 2]);
        prop_assert_eq!(seen(&mut world).map(|seen| seen.motion), [frames.len() as f32; 2]);
    }
}

#[test]
fn a_value_out_of_range_is_refused_by_name() {
    let mut world = World::new();
    world.time.set_fixed_step(f64::NAN);
    world.time.set_scale(101.0);
    world.step(-1.0);
    world.spawn("eye").look_at([f32::INFINITY, 0.0, 0.0]);
    let error = world.take_failures().unwrap_err().to_string();
    assert!(["not NaN", "not 101", "not -1", "[inf, 0, 0]"].iter().all(|value| error.contains(value)), "{error}");
    assert_eq!((world.time.fixed_step(), world.time.scale(), world.time.elapsed()), (1.0 / 60.0, 1.0, 0.0));
}

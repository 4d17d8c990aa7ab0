use glam::{Vec2, vec2};
use orogen_core::{
    Actions, Behaviour, Button, Handle, InputEvent, Key, MouseButton, Object, PadAxis, PadButton, PadEvent, Time, World,
};
use proptest::prelude::*;

use crate::seeded;

/// Presses and releases of `jump` and the sum of `look`, as `update` saw them and as `fixed_update` did.
type Seen = [(u32, u32, Vec2); 2];

#[derive(Clone)]
struct Watch;

fn count(me: &mut Object, which: usize) {
    let (pressed, released, look) =
        (me.input().pressed("jump"), me.input().released("jump"), me.input().vector("look"));
    let seen = &mut me.world.global_mut::<Seen>()[which];
    *seen = (seen.0 + u32::from(pressed), seen.1 + u32::from(released), seen.2 + look);
}

impl Behaviour for Watch {
    fn update(&mut self, me: &mut Object) {
        count(me, 0);
    }

    fn fixed_update(&mut self, me: &mut Object) {
        count(me, 1);
    }
}

pub fn with_table(json: &str) -> World {
    let mut world = World::new();
    world.input.add_actions(serde_json::from_str::<Actions>(json).unwrap()).unwrap();
    world.spawn("").with(Watch);
    world
}

pub fn step(world: &mut World) {
    world.step(Time::FRAME);
    world.take_failures().unwrap();
}

fn edges(world: &mut World) -> [(u32, u32); 2] {
    (0..10).for_each(|_| step(world));
    world.global_mut::<Seen>().map(|seen| (seen.0, seen.1))
}

pub fn tilt(world: &mut World, pad: u8, axis: PadAxis, value: f32) {
    world.input.send(InputEvent::Pad(pad, PadEvent::Axis(axis, value)));
}

#[track_caller]
fn assert_near(found: Vec2, expected: Vec2) {
    assert!(found.abs_diff_eq(expected, 1e-3), "{found} is not {expected}");
}

#[test]
fn two_bindings_held_at_once_are_one_press_and_one_release() {
    let mut world = with_table("{}");
    world.input.press(Key::Space);
    step(&mut world);
    world.input.press(PadButton::South);
    step(&mut world);
    world.input.release(Key::Space);
    assert_eq!(edges(&mut world), [(1, 0); 2]);
    assert!(world.input.held("jump") && world.input.held("PadSouth") && !world.input.held("Space"));
    world.input.release(PadButton::South);
    assert_eq!(edges(&mut world), [(1, 1); 2]);
}

#[test]
fn keys_and_sticks_make_a_vector_no_longer_than_one() {
    let mut world = with_table("{}");
    [Key::KeyW, Key::ArrowRight].into_iter().for_each(|key| world.input.press(key));
    step(&mut world);
    assert_near(world.input.vector("move"), Vec2::splat(0.5f32.sqrt()));
    world.input.press(Key::KeyA);
    tilt(&mut world, 0, PadAxis::LeftStickY, 1.0);
    step(&mut world);
    assert_near(world.input.vector("move"), Vec2::Y);
}

#[test]
fn a_dead_zone_is_round_and_the_rest_is_stretched() {
    let mut world = with_table(
        r#"{"aim": [{"control": "RightStick", "dead_zone": 0.2, "scale": 2, "invert_y": true}],
            "gas": [{"negative": "LeftTrigger", "positive": "RightTrigger", "dead_zone": 0}]}"#,
    );
    for length in [0.0f32, 0.19, 0.3, 0.6, 1.0, 1.2] {
        tilt(&mut world, 3, PadAxis::RightStickX, 0.6 * length);
        tilt(&mut world, 3, PadAxis::RightStickY, 0.8 * length);
        step(&mut world);
        assert_near(world.input.vector("aim"), vec2(0.6, -0.8) * 2.0 * ((length - 0.2) / 0.8).clamp(0.0, 1.0));
    }
    tilt(&mut world, 0, PadAxis::LeftTrigger, 0.75);
    tilt(&mut world, 0, PadAxis::RightTrigger, 0.25);
    assert_eq!(world.input.value("gas"), -0.5);
}

#[test]
fn look_turns_as_far_at_any_frame_rate() {
    for frames in [20, 45, 144] {
        let mut world = with_table("{}");
        tilt(&mut world, 0, PadAxis::RightStickX, 1.0);
        world.input.send(InputEvent::Motion(vec2(0.0, 100.0)));
        (0..frames).for_each(|_| world.step(1.0 / f64::from(frames)));
        for (.., turned) in *world.global_mut::<Seen>() {
            assert_near(turned, vec2(180.0, -12.0));
        }
    }
}

#[test]
fn a_trembling_stick_presses_once_and_the_wheel_once_a_line() {
    let mut world = with_table(r#"{"jump": [{"control": "LeftStickUp", "dead_zone": 0}, "WheelDown"]}"#);
    for value in [0.3, 0.52, 0.48, 0.52, 0.4, 0.9, 0.1, -1.0] {
        tilt(&mut world, 0, PadAxis::LeftStickY, value);
        step(&mut world);
    }
    assert_eq!(edges(&mut world), [(1, 1); 2]);
    for lines in [2.0, -0.4, -0.4, -0.4, -2.0] {
        world.input.send(InputEvent::Wheel(vec2(0.0, lines)));
    }
    assert_eq!(edges(&mut world), [(4, 4); 2]);
}

#[test]
fn each_pad_is_its_own_and_unplugging_one_lets_go_of_only_that() {
    let mut world =
        with_table(r#"{"second": [{"control": "PadSouth", "pad": 1}, {"control": "LeftStickX", "pad": 1}]}"#);
    let south = |pad| InputEvent::Pad(pad, PadEvent::Button(PadButton::South, true));
    world.input.send(south(0));
    tilt(&mut world, 0, PadAxis::LeftStickX, 1.0);
    step(&mut world);
    assert!(world.input.held("jump") && !world.input.held("second") && world.input.used_pad_last());
    world.input.send(south(1));
    world.input.send(InputEvent::Pad(0, PadEvent::Connected(false)));
    assert_eq!(edges(&mut world), [(1, 0); 2]);
    assert_eq!((world.input.pads().collect(), world.input.vector("move")), (vec![1], Vec2::ZERO));
    assert!(world.input.held("second"));
    world.input.send(InputEvent::Pad(1, PadEvent::Connected(false)));
    assert_eq!(edges(&mut world), [(1, 1); 2]);
}

#[test]
fn pads_are_ignored_without_the_focus() {
    let mut world = with_table("{}");
    world.input.press(PadButton::South);
    tilt(&mut world, 0, PadAxis::LeftStickX, 1.0);
    world.input.send(InputEvent::Focus(false));
    world.input.release(PadButton::South);
    world.input.press(PadButton::South);
    assert_eq!((edges(&mut world), world.input.value("move")), ([(1, 1); 2], 0.0));
    world.input.send(InputEvent::Focus(true));
    assert_eq!(world.input.value("move"), 1.0, "a stick at its end sends nothing new");
}

#[test]
fn nonsense_events_change_nothing() {
    let mut world = with_table("{}");
    tilt(&mut world, 200, PadAxis::LeftStickX, 1.0);
    tilt(&mut world, 0, PadAxis::LeftStickX, f32::NAN);
    world.input.send(InputEvent::Motion(Vec2::NAN));
    world.input.send(InputEvent::Wheel(Vec2::MAX));
    step(&mut world);
    assert_eq!([world.input.vector("move"), world.input.vector("look")], [Vec2::ZERO; 2]);
}

#[test]
fn an_unknown_name_fails_the_frame_with_a_suggestion() {
    let mut world = World::new();
    for (name, hint) in [("jmup", "did you mean `jump`"), ("w", "`KeyW`"), ("grapple", "expected one of `interact`")] {
        assert!(!world.input.pressed(name) && world.input.value(name) == 0.0);
        let error = world.take_failures().unwrap_err();
        assert!(error.problems().len() == 1 && error.to_string().contains(hint), "{error}");
    }
}

#[test]
fn a_faulty_file_names_each_place_and_the_fix() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("조작 keys.json");
    for (text, expected) in [
        (r#"{"fire": ["Spcae"]}"#, "1:11: fire[0]: there is no key or control named `Spcae`; did you mean `Space`?"),
        (
            r#"{"fire": [{"up": "Shift"}]}"#,
            "fire[0].up: there is no key or control named `Shift`; did you mean `ShiftLeft`",
        ),
        (r#"{"fire": "Space"}"#, "fire: expected a list, found a string"),
        (r#"{"fire": [7]}"#, "expected a string or an object, found a number"),
        (r#"{"fire": [{"control": "KeyA", "scael": 2}]}"#, "did you mean `scale`?"),
        (r#"{"fire": [{"control": "LeftStick", "dead_zone": 1}]}"#, "at most 0.95"),
        (r#"{"fire": [{"control": "KeyA", "up": "KeyW"}]}"#, "fire[0]: a binding has either"),
        (r#"{"fire": [{"up": "LeftStick"}]}"#, "use `LeftStickUp`"),
        (r#"{"fire": [{"control": "WheelY", "per_second": true}]}"#, "remove `per_second`"),
        (r#"{"fire": [], "fire": []}"#, "given twice"),
        (r#"{"Space": []}"#, "cannot be named `Space`"),
        (r#"{"fire": ["#, "truncated"),
    ] {
        std::fs::write(&file, text).unwrap();
        let error = World::new().assets.load_file::<Actions>(&file).unwrap_err().to_string();
        assert!(error.contains("조작 keys.json") && error.contains(expected), "{error}");
    }
}

#[test]
fn editing_a_table_releases_what_is_no_longer_bound() {
    let mut world = with_table("{}");
    let table = Handle::new(serde_json::from_str::<Actions>(r#"{"jump": ["KeyJ"], "fire": []}"#).unwrap());
    world.input.add_actions(&table).unwrap();
    world.input.press(Key::KeyJ);
    assert_eq!(edges(&mut world), [(1, 0); 2]);
    table.edit(|table| table.0.clear());
    assert_eq!(edges(&mut world), [(1, 1); 2]);
    assert!(world.input.check_name("fire").is_err());
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn both_kinds_of_step_see_each_press_of_an_action_once(
        frames in proptest::collection::vec((0.5f64..4.0, proptest::collection::vec(0..3usize, 0..3)), 1..60),
    ) {
        let mut world = with_table(r#"{"jump": ["Space", "MouseLeft", "PadSouth"]}"#);
        let buttons: [Button; 3] = [Key::Space.into(), MouseButton::Left.into(), PadButton::South.into()];
        let (mut down, mut expected) = ([false; 3], (0, 0));
        for (length, toggles) in frames {
            for which in toggles {
                let was_down = down.contains(&true);
                down[which] ^= true;
                world.input.send(InputEvent::Button(buttons[which], down[which]));
                expected.0 += u32::from(!was_down);
                expected.1 += u32::from(!down.contains(&true));
            }
            world.step(length * Time::FRAME);
        }
        prop_assert_eq!(edges(&mut world), [expected; 2]);
        prop_assert_eq!(world.input.held("jump"), down.contains(&true));
    }
}

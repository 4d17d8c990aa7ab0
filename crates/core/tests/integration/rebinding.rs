use glam::Vec2;
use orogen_core::{Actions, InputEvent, Key, MouseButton, PadAxis, PadButton, World};

use crate::actions::{step, tilt, with_table};

fn controls(world: &World, action: &str) -> String {
    world.input.controls(action).unwrap().iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_next_press_is_heard_once_and_the_game_never_sees_it() {
    let mut world = with_table("{}");
    let events = [
        (InputEvent::Button(Key::Space.into(), true), "Space"),
        (InputEvent::Button(MouseButton::Right.into(), true), "MouseRight"),
        (InputEvent::Button(PadButton::South.into(), true), "PadSouth"),
        (InputEvent::Wheel(Vec2::NEG_Y), "WheelDown"),
        (InputEvent::Pad(2, orogen_core::PadEvent::Axis(PadAxis::LeftStickX, -0.9)), "LeftStickLeft"),
        (InputEvent::Pad(0, orogen_core::PadEvent::Axis(PadAxis::RightTrigger, 1.0)), "RightTrigger"),
    ];
    for (event, name) in events {
        world.input.listen();
        world.input.send(InputEvent::Motion(Vec2::ONE));
        tilt(&mut world, 0, PadAxis::RightStickX, 0.2);
        step(&mut world);
        assert!(world.input.is_listening(), "a nudge is no press");
        world.input.send(event);
        step(&mut world);
        assert_eq!(world.input.heard(), Some(name.parse().unwrap()));
        assert!(!world.input.held(name) && world.input.value(name) == 0.0 && !world.input.is_listening());
        step(&mut world);
        assert_eq!(world.input.heard(), None);
    }
    tilt(&mut world, 2, PadAxis::LeftStickX, 0.0);
    tilt(&mut world, 2, PadAxis::LeftStickX, -1.0);
    assert_eq!(world.input.value("move"), -1.0, "the stick works again once it has come back");
}

#[test]
fn the_next_press_takes_a_place_and_escape_calls_that_off() {
    let mut world = with_table("{}");
    for (key, expected) in [(Key::Escape, "Space PadSouth"), (Key::KeyJ, "KeyJ PadSouth")] {
        world.input.rebind_to_next_press("jump", 0).unwrap();
        world.input.press(key);
        step(&mut world);
        assert_eq!(controls(&world, "jump"), expected);
        assert!(!world.input.is_listening() && !world.input.held("jump") && !world.input.pressed("pause"));
        world.input.release(key);
    }
    world.input.press(Key::KeyJ);
    step(&mut world);
    assert!(world.input.pressed("jump"));
    assert_eq!(world.input.actions_of(Key::Space).collect::<Vec<_>>(), ["menu_accept"]);
}

#[test]
fn a_whole_sticks_place_waits_for_a_stick() {
    let mut world = with_table(r#"{"aim": ["RightStick"]}"#);
    world.input.rebind_to_next_press("aim", 0).unwrap();
    world.input.press(Key::KeyA);
    world.input.send(InputEvent::Wheel(Vec2::Y));
    assert!(world.input.is_listening());
    tilt(&mut world, 0, PadAxis::LeftStickY, 1.0);
    assert_eq!(controls(&world, "aim"), "LeftStick");
}

#[test]
fn rebinding_swaps_adds_and_refuses() {
    let mut world = with_table(r#"{"lean": [{"negative": "KeyQ", "positive": "KeyE"}]}"#);
    world.input.rebind("lean", 0, Key::KeyE).unwrap();
    world.input.rebind("lean", 2, Key::KeyR).unwrap();
    world.input.rebind("lean", 3, Key::KeyR).unwrap();
    assert_eq!(controls(&world, "lean"), "KeyE KeyQ KeyR");
    assert!(world.input.rebind("lean", 4, Key::KeyT).unwrap_err().to_string().contains("has 3 controls"));
    assert!(world.input.rebind("laen", 0, Key::KeyT).unwrap_err().to_string().contains("did you mean `lean`"));
    assert!(world.input.rebind("lean", 0, orogen_core::Analog::LeftStick).is_err());
    world.input.reset_bindings("lean").unwrap();
    assert_eq!(controls(&world, "lean"), "KeyQ KeyE");
}

#[test]
fn a_players_bindings_are_saved_and_wait_for_their_action() {
    let table = r#"{"fire": ["MouseLeft"]}"#;
    let mut world = with_table(table);
    world.input.rebind("fire", 0, Key::KeyF).unwrap();
    let mut look = world.input.bindings("look").unwrap().to_vec();
    look[0].invert_y = true;
    world.input.set_bindings("look", look.clone()).unwrap();
    let saved = serde_json::to_string(world.input.player_bindings()).unwrap();
    assert!(saved.starts_with(r#"{"fire":["KeyF"],"look":[{"control":"MouseMotion","scale":0.12,"invert_y":true}"#));

    let mut world = World::new();
    world.input.set_player_bindings(serde_json::from_str(&saved).unwrap()).unwrap();
    assert_eq!(world.input.bindings("look").unwrap(), look);
    assert!(world.input.check_name("fire").is_err());
    world.input.add_actions(serde_json::from_str::<Actions>(table).unwrap()).unwrap();
    assert_eq!(controls(&world, "fire"), "KeyF");
}

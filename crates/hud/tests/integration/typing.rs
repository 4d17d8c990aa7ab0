//! Text inputs.

use glam::Vec2;
use orogen_core::{GameObject, InputEvent, Key, PadButton, World};
use orogen_hud::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{area, click_at, drag, let_go, painted, step, tap, world};

fn editing(text: &str, limit: u32) -> (World, GameObject) {
    let mut world = world();
    let input = HudTextInput { text: text.into(), limit, editing: true, ..HudTextInput::default() };
    let input = world.spawn("").with(input).id();
    step(&mut world);
    (world, input)
}

fn send(world: &mut World, events: impl Iterator<Item = InputEvent>) {
    events.for_each(|event| world.input.send(event));
    step(world);
}

fn chord(world: &mut World, modifier: Key, key: Key) {
    world.input.press(modifier);
    tap(world, key);
    world.input.release(modifier);
}

fn text(world: &World, input: GameObject) -> &str {
    &world.get::<HudTextInput>(input).unwrap().text
}

#[test]
fn typing_drives_no_action_until_it_is_submitted() {
    let mut world = world();
    let input = world.spawn("").with(HudTextInput::new("Name")).id();
    world.input.press(Key::KeyW);
    click_at(&mut world, [640.0, 360.0]);
    step(&mut world);
    assert_eq!((world.hud_typing(), world.input.vector("move")), (Some(input), Vec2::ZERO));
    world.input.press(Key::Space);
    send(&mut world, InputEvent::text("a b"));
    assert!(world.changed(input) && !world.input.held("jump") && !world.input.pressed(Key::Space));
    tap(&mut world, Key::Enter);
    assert!(world.submitted(input) && !world.input.pressed(Key::Enter));
    assert_eq!((text(&world, input), world.hud_typing()), ("a b", None));
    world.input.press(Key::KeyD);
    send(&mut world, InputEvent::text("d"));
    assert_eq!((text(&world, input), world.input.vector("move")), ("a b", Vec2::X));
}

#[test]
fn the_keyboard_comes_back_however_editing_ends() {
    let ends: [fn(&mut World, GameObject); 7] = [
        |world, _| tap(world, Key::Escape),
        |world, _| tap(world, PadButton::East),
        |world, _| click_at(world, [5.0, 5.0]),
        |world, input| world.destroy(input),
        |world, input| world.object_mut(input).unwrap().set_active(false),
        |world, input| world.get_mut::<HudTextInput>(input).unwrap().editing = false,
        |world, _| world.spawn("").add(HudMenu::default()),
    ];
    for end in ends {
        let (mut world, input) = editing("", 9);
        end(&mut world, input);
        assert!(!world.input.pressed("pause") && !world.submitted(input));
        step(&mut world);
        tap(&mut world, Key::KeyE);
        assert!(world.input.pressed("interact"));
    }
}

#[test]
fn korean_is_composed_apart_and_then_committed() {
    let (mut world, input) = editing("", 3);
    let empty = painted(&mut world, 1280, 720).vertices.len();
    ["ㅎ", "하", "한"].into_iter().for_each(|syllable| send(&mut world, InputEvent::preedit(syllable)));
    assert!(text(&world, input).is_empty() && painted(&mut world, 1280, 720).vertices.len() > empty);
    send(&mut world, InputEvent::text("한").chain(InputEvent::preedit("글")));
    assert_eq!(text(&world, input), "한");
    click_at(&mut world, [5.0, 5.0]);
    assert_eq!((text(&world, input), world.input.preedit()), ("한글", ""));
}

#[test]
fn keys_move_by_whole_letters_and_words_and_the_mouse_selects() {
    let (mut world, input) = editing("one two cafe\u{301}", 99);
    tap(&mut world, Key::Backspace);
    assert_eq!(text(&world, input), "one two caf");
    chord(&mut world, Key::ControlLeft, Key::Backspace);
    assert_eq!(text(&world, input), "one two ");
    chord(&mut world, Key::ControlLeft, Key::KeyA);
    send(&mut world, InputEvent::text("0123456789"));

    let digits = world.spawn("").with(HudText::new("012")).id();
    let (three, field) = (area(&mut world, digits).size.x * Vec2::X, area(&mut world, input));
    let start = Vec2::new(field.corner.x + 16.0, field.center().y);
    drag(&mut world, start + three, start + 2.0 * three);
    let_go(&mut world);
    send(&mut world, InputEvent::text("-"));
    assert_eq!(text(&world, input), "012-6789");
}

#[test]
fn tab_goes_on_to_the_next_input_of_a_menu() {
    let mut world = world();
    let menu = world.spawn("").with(HudMenu::default()).id();
    let inputs = ["First", "Last"].map(|label| world.spawn("").child_of(menu).with(HudTextInput::new(label)).id());
    tap(&mut world, Key::Enter);
    let tab = InputEvent::Button(Key::Tab.into(), true);
    send(&mut world, InputEvent::text("Ada").chain([tab]).chain(InputEvent::text("King")));
    assert_eq!(inputs.map(|input| text(&world, input)), ["Ada", "King"]);
    world.get_mut::<HudTextInput>(inputs[0]).unwrap().editing = true;
    step(&mut world);
    assert_eq!(inputs.map(|input| world.get::<HudTextInput>(input).unwrap().editing), [true, false]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 30, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn editing_agrees_with_a_list_of_letters(strokes in prop::collection::vec(0..10usize, 1..60)) {
        let (mut world, input) = editing("", 6);
        let (mut letters, mut caret, mut anchor) = (Vec::new(), 0usize, 0);
        for stroke in strokes {
            let mut range = caret.min(anchor)..caret.max(anchor);
            match stroke {
                0..4 => {
                    let letter = ['a', 'é', 'Ж', '['][stroke];
                    send(&mut world, InputEvent::text(&letter.to_string()));
                    if letters.len() - range.len() == 6 {
                        continue;
                    }
                    caret = range.start + 1;
                    letters.splice(range, [letter]);
                }
                4 | 5 => {
                    tap(&mut world, [Key::Backspace, Key::Delete][stroke - 4]);
                    if range.is_empty() {
                        range = if stroke == 4 { caret.saturating_sub(1)..caret } else { caret..letters.len().min(caret + 1) };
                    }
                    caret = range.start;
                    letters.drain(range);
                }
                6 => {
                    tap(&mut world, Key::Home);
                    caret = 0;
                }
                7 => {
                    tap(&mut world, Key::ArrowRight);
                    caret = letters.len().min(range.end + usize::from(range.is_empty()));
                }
                _ => {
                    chord(&mut world, Key::ShiftLeft, Key::ArrowLeft);
                    caret = caret.saturating_sub(1);
                    continue;
                }
            }
            anchor = caret;
            prop_assert_eq!(text(&world, input), letters.iter().collect::<String>());
        }
    }
}

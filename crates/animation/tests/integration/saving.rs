//! Saving an animator's running state, and going on from it in another world.

use orogen_animation::{restore_playback, save_playback};
use proptest::prelude::*;

use super::*;

fn machine() -> Stage {
    Stage::written(json!({
        "play": "move",
        "start": 0.3,
        "parameters": {"speed": 0, "tired": false, "greet": "trigger"},
        "states": {
            "move": {"blend": ["speed"], "points": [{"clip": "walk", "at": [0]}, {"clip": "run", "at": [1]}]},
            "greeting": {"clip": "wave", "loop": false}
        },
        "transitions": [
            {"from": "move", "to": "greeting", "when": ["greet", "!tired"], "fade": 0.4},
            {"from": "greeting", "to": "move"}
        ],
        "layers": [{"mask": ["spine"], "weight": 0.5}],
        "events": [{"clip": "walk", "time": 0.2, "name": "step"}, {"clip": "wave", "time": 0.5, "name": "hello"}],
        "root_motion": {"node": "hips", "in_place": true}
    }))
}

fn act(stage: &mut Stage, (action, amount): (u8, f32)) {
    let animator = stage.animator();
    match action {
        0 => animator.set("speed", amount).unwrap(),
        1 => animator.set("tired", amount > 0.5).unwrap(),
        2 => animator.trigger("greet").unwrap(),
        3 => animator.cross_fade(["side", "move"][usize::from(amount > 0.3)], amount),
        4 => animator.layers[0].cross_fade("wave", amount),
        5 => animator.layers[0].weight = amount,
        6 => animator.speed = 3.0 * amount - 1.0,
        _ => stage.world.step(f64::from(amount) * 0.1),
    }
}

fn seen(stage: &Stage) -> impl PartialEq + std::fmt::Debug {
    let playing = stage.playing();
    (stage.bone("hand"), playing.state(), playing.time(), Vec::from_iter(playing.events()), playing.motion())
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_restored_animator_saves_the_same_and_goes_on_the_same(
        before in prop::collection::vec((0..16u8, 0.0..1f32), 0..60),
        after in prop::collection::vec((0..16u8, 0.0..1f32), 40),
    ) {
        let (mut first, mut second) = (machine(), machine());
        before.into_iter().for_each(|action| act(&mut first, action));
        let text = save_playback(&first.world, first.actor).unwrap().to_string();
        restore_playback(&mut second.world, second.actor, &serde_json::from_str(&text).unwrap()).unwrap();
        prop_assert_eq!(save_playback(&second.world, second.actor).unwrap().to_string(), text);
        first.settle().unwrap();
        prop_assert_eq!(seen(&first), seen(&second));
        for action in after {
            act(&mut first, action);
            act(&mut second, action);
            prop_assert_eq!(seen(&first), seen(&second));
        }
    }
}

/// The JSON pointer of every value in `value`.
fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    value.as_object().into_iter().flatten().for_each(|(key, it)| pointers(it, format!("{at}/{key}"), all));
    value.as_array().into_iter().flatten().enumerate().for_each(|(key, it)| pointers(it, format!("{at}/{key}"), all));
    all.push(at);
}

#[test]
fn damage_is_an_error_that_changes_nothing_or_else_a_state_that_plays() {
    let mut stage = machine();
    stage.run(0.5).animator().trigger("greet").unwrap();
    stage.run(0.1);
    let saved = save_playback(&stage.world, stage.actor).unwrap();
    let (mut places, mut errors) = (Vec::new(), 0);
    pointers(&saved, String::new(), &mut places);
    for place in &places {
        for junk in
            [json!(null), json!(-1), json!(1e300), json!(99), json!("nothing"), json!([]), json!([7]), json!({})]
        {
            restore_playback(&mut stage.world, stage.actor, &saved).unwrap();
            let mut damaged = saved.clone();
            *damaged.pointer_mut(place).unwrap() = junk;
            if restore_playback(&mut stage.world, stage.actor, &damaged).is_err() {
                assert_eq!(save_playback(&stage.world, stage.actor).unwrap(), saved, "{place}");
                errors += 1;
            }
            assert!(stage.run(0.1).bone("hand").is_finite(), "{place}");
        }
    }
    assert!(errors > 6 * places.len());
}

#[test]
fn clips_tell_their_names_and_lengths() {
    let stage = machine();
    assert_eq!(Vec::from_iter(stage.playing().clip_names()), ["walk", "run", "side", "wave", "grin"]);
    assert_eq!([stage.playing().clip_length("run").unwrap(), stage.playing().clip_length(2).unwrap()], [0.5, 2.0]);
    assert!(stage.playing().clip_length("wlak").unwrap_err().to_string().contains("`walk`"));
}

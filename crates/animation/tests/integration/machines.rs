//! States, transitions, blends and layers.

use glam::vec3;
use proptest::prelude::*;

use crate::*;

fn machine() -> Value {
    json!({
        "play": "idle",
        "parameters": {"speed": 0, "tired": false, "greet": "trigger"},
        "states": {"idle": {}, "hello": {"clip": "wave", "loop": false, "speed": 2}},
        "transitions": [
            {"to": "hello", "when": ["greet"], "fade": 0},
            {"from": "hello", "to": "idle", "fade": 0},
            {"from": "idle", "to": "walk", "when": ["speed >= 0.5", "!tired"], "fade": 0},
            {"from": "walk", "to": "side", "when": ["tired"], "after": 0.5, "fade": 0, "keep_phase": true},
        ],
    })
}

#[test]
fn a_transition_waits_for_all_of_its_conditions_and_its_time() {
    let mut stage = Stage::written(machine());
    stage.animator().set("speed", 0.4).unwrap();
    assert_eq!(stage.run(0.5).playing().state(), Some("idle"));
    stage.animator().set("speed", 0.5).unwrap();
    stage.animator().set("tired", true).unwrap();
    assert_eq!(stage.run(0.5).playing().state(), Some("idle"));
    stage.animator().set("tired", false).unwrap();
    stage.run(0.25).assert_at("walk", 0.25);
    stage.animator().set("tired", true).unwrap();
    stage.run(0.25).assert_at("walk", 0.5);
    stage.run(0.25).assert_at("side", 1.25);
}

#[test]
fn a_trigger_is_used_once_and_a_state_with_no_condition_is_left_at_its_end() {
    let mut stage = Stage::written(machine());
    stage.animator().trigger("greet").unwrap();
    stage.run(0.25).assert_at("wave", 0.5);
    stage.run(0.25).assert_at("wave", 1.0);
    for _ in 0..3 {
        assert_eq!(stage.run(0.05).playing().state(), Some("idle"));
    }
    stage.animator().trigger("greet").unwrap();
    stage.run(0.0).animator().set("greet", false).unwrap();
    assert_eq!(stage.run(0.1).playing().state(), Some("idle"));
    stage.animator().trigger("greet").unwrap();
    stage.run(0.05).animator().play("idle");
    assert_eq!(stage.run(0.05).playing().state(), Some("idle"));
}

#[test]
fn a_cycle_of_open_transitions_takes_one_step_a_frame() {
    let hop = |from, to| json!({"from": from, "to": to, "after": 0, "fade": 1000});
    let mut stage = Stage::written(json!({"play": "walk", "transitions": [hop("walk", "run"), hop("run", "walk")]}));
    for frame in 0..100 {
        assert_eq!(stage.run(0.05).playing().state(), Some(["run", "walk"][frame % 2]));
    }
    assert!(stage.bone("hips").is_finite());
}

#[test]
fn a_blend_keeps_its_clips_in_step_and_has_each_event_once() {
    let points = json!([{"clip": "run", "at": [5]}, {"clip": "side", "at": [-3]}, {"clip": "walk", "at": [1]}]);
    let events = [("walk", 0.5), ("run", 0.25)].map(|(clip, time)| json!({"clip": clip, "time": time, "name": clip}));
    let states = json!({"move": {"blend": ["speed"], "points": points}});
    let mut stage =
        Stage::written(json!({"play": "move", "parameters": {"speed": 2}, "states": states, "events": events}));
    // Three quarters of 1 s and 1 m, and a quarter of 0.5 s and 4 m.
    assert_near(stage.run(0.35).bone("hips"), [0.4 * 1.75, 0.0, 0.0]);
    for (speed, hips) in
        [(1e30, [1.6, 0.0, 0.0]), (-1.0, [0.2, 0.0, 0.4]), (-9.0, [0.0, 0.0, 0.8]), (2.0, [0.7, 0.0, 0.0])]
    {
        stage.animator().set("speed", speed).unwrap();
        assert_near(stage.run(0.0).bone("hips"), hips);
    }
    let heard: String = (0..35).map(|_| stage.run(0.05).playing().events().collect::<String>()).collect();
    assert_eq!(heard, "walkwalk");
}

proptest! {
    #![proptest_config(seeded(32))]

    /// Each clip holds the hips at its own point, so the hips show how the plane is blended.
    #[test]
    fn a_blend_in_two_dimensions_is_exact_at_its_points_and_has_no_jumps(x in -3.0_f32..3.0, z in -3.0_f32..3.0) {
        let places = [[0.0, 0.0], [1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]];
        let clips = places.map(|[x, z]| clip("", [slide(0, 1.0, [x, 0.0, z], [x, 0.0, z])])).into();
        let points: Vec<_> = places.iter().enumerate().map(|(clip, at)| json!({"clip": clip, "at": at})).collect();
        let mut stage = Stage::empty(Model { clips, ..figure() });
        let states = json!({"move": {"blend": ["x", "z"], "points": points}});
        stage.load(json!({"play": "move", "parameters": {"x": 0, "z": 0}, "states": states}), &[]).unwrap();
        let mut hips = |x: f32, z: f32| {
            stage.animator().set("x", x).and(stage.animator().set("z", z)).unwrap();
            stage.run(0.05).bone("hips")
        };
        places.into_iter().for_each(|[x, z]| assert_near(hips(x, z), [x, 0.0, z]));
        assert_near(hips(0.0, z / 3.0), [0.0, 0.0, z / 3.0]);
        let found = hips(x, z);
        prop_assert!(found.abs().element_sum() < 1.0001 && found.dot(vec3(x, 0.0, z)) >= 0.0);
        assert_near(hips(-z, x), [-found.z, 0.0, found.x]);
        prop_assert!(found.distance(hips(x + 1e-3, z + 1e-3)) < 1e-2);
    }
}

#[test]
fn a_layer_moves_only_its_mask_by_its_weight() {
    for mask in [json!(["spine"]), json!(["!hips", "spine"])] {
        let mut stage = Stage::written(json!({"play": "walk", "layers": [{"play": "wave", "mask": mask}]}));
        assert_near(stage.run(0.5).bone("hand"), hand(0.0, 0.5) + 0.5 * Vec3::X);
        stage.animator().layers[0].weight = 0.4;
        assert_near(stage.run(0.0).bone("hand"), hand(0.0, 0.2) + 0.5 * Vec3::X);
        stage.animator().layers[0].stop(0.5);
        assert_near(stage.run(0.25).bone("hand"), hand(0.0, 0.75 * 0.4 * 0.5) + 0.75 * Vec3::X);
    }
    let mut stage = Stage::written(json!({"play": "walk", "layers": [{"play": "wave", "mask": ["!spine"]}]}));
    assert_near(stage.run(0.5).bone("hand"), hand(0.5, 0.0));
}

#[test]
fn a_layer_leaves_what_its_clip_does_not_move_and_shares_triggers() {
    let on_go = |to| json!([{"to": to, "when": ["go"], "fade": 0}]);
    let layers = json!([{"transitions": on_go("grin")}]);
    let mut stage =
        Stage::written(json!({"parameters": {"go": "trigger"}, "transitions": on_go("walk"), "layers": layers}));
    stage.animator().trigger("go").unwrap();
    assert_near(stage.run(0.5).bone("hips"), [0.5, 0.0, 0.0]);
    assert!((stage.deformed().unwrap().weights[0] - 0.5).abs() < 1e-5);
    assert_eq!(stage.playing().layer_state(0), Some("grin"));
}

#[test]
fn a_machine_is_saved_as_it_was_written_and_carries_on_when_it_is_edited() {
    let mut stage = Stage::written(machine());
    stage.animator().set("speed", 1.0).unwrap();
    stage.run(0.25).animator().states.insert("aaa".into(), AnimatorState::default());
    stage.run(0.25).assert_at("walk", 0.5);

    stage.world.save_scene("saved.json").unwrap();
    let before = stage.animator().clone();
    stage.world.switch_scene("saved.json").unwrap();
    assert_eq!(stage.world.get(stage.world.find_id("actor").unwrap()), Some(&before));
}

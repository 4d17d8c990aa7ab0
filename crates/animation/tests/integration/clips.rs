//! Playing, fading and borrowing clips, and their events.

use glam::vec3;
use orogen_core::euler_degrees;
use proptest::prelude::*;

use crate::*;

fn channel() -> impl Strategy<Value = Channel> {
    let property =
        prop::sample::select(vec![Property::Position, Property::Rotation, Property::Scale, Property::Weights]);
    let kinds = vec![Interpolation::Linear, Interpolation::Linear, Interpolation::Step, Interpolation::Cubic];
    let times = prop::sample::select(vec![vec![0.3], vec![0.0, 0.2], vec![0.05, 0.11, 0.11, 0.19]]);
    let numbers = prop::collection::vec(-1.0_f32..1.0, 48);
    (0..4_usize, property, prop::sample::select(kinds), times, numbers).prop_map(
        |(node, property, interpolation, times, mut numbers)| {
            let (node, width) = match property {
                Property::Rotation => (node, 4),
                Property::Weights => (BODY, 1),
                _ => (node, 3),
            };
            numbers.truncate(times.len() * width * if interpolation == Interpolation::Cubic { 3 } else { 1 });
            if property == Property::Scale {
                numbers.iter_mut().for_each(|number| *number = 1.0 + 0.3 * *number);
            }
            Channel { interpolation, ..keys(node, property, &times, &numbers) }
        },
    )
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn any_clip_bends_the_mesh_as_the_reference_does(channels in prop::collection::vec(channel(), 1..12), time in 0.0_f32..0.25) {
        let mut model = Model { clips: vec![clip("any", channels)], ..figure() };
        model.nodes[BODY].transform = Transform { position: Vec3::Z, rotation: euler_degrees([10.0, 20.0, 30.0]), scale: Vec3::splat(2.0) };
        let mut stage = Stage::of(model, Animator::new(0).once());
        stage.assert_at("any", 0.0);
        stage.world.step(time.into());
        stage.settle().unwrap();
        stage.assert_at("any", time);
    }

    /// Frames of any length neither miss an event nor share one, either way round.
    #[test]
    fn each_event_comes_once_a_lap(frames in prop::collection::vec(1..16_u32, 1..60), backwards: bool) {
        let times = [0.0, 0.25, 0.5, 1.0];
        let events = times.map(|time| json!({"clip": "walk", "time": time, "name": time.to_string()}));
        let mut stage = Stage::written(json!({"play": "walk", "speed": if backwards { -1 } else { 1 }, "events": events}));
        let mut heard = Vec::new();
        for frame in &frames {
            stage.world.step(f64::from(*frame) / 64.0);
            heard.extend(stage.playing().events().map(|name| name.parse::<f32>().unwrap()));
        }
        let gone = frames.iter().sum::<u32>() as f32 / 64.0;
        for time in times {
            // The end is the start, which a new clip is at but has not come to.
            let first = if backwards && time % 1.0 > 0.0 { 1.0 - time } else { time };
            let expected = (gone - first + 1.0).floor() as usize;
            prop_assert_eq!(heard.iter().filter(|heard| **heard == time).count(), expected, "at {}", time);
        }
    }
}

#[test]
fn a_clip_loops_from_its_start_at_its_speed() {
    let mut stage = Stage::new(Animator::new("wave").starting_at(2.3).with_speed(2.0));
    stage.assert_at("wave", 0.3);
    stage.run(0.5).assert_at("wave", 0.3);
    stage.animator().speed = -1.0;
    stage.run(0.5).assert_at("wave", 0.8);
    assert_near(stage.bone("hand"), hand(0.8, 0.8));
    assert!((stage.playing().time() - 0.8).abs() < 1e-5);
    stage.world.time.set_scale(0.0);
    stage.run(0.5).assert_at("wave", 0.8);
    stage.animator().seek(0.1);
    stage.run(0.0).assert_at("wave", 0.1);
}

#[test]
fn a_clip_that_plays_once_holds_its_end_either_way() {
    for (speed, middle, end) in [(1.0, 0.25, 1.0), (-1.0, 0.75, 0.0)] {
        let mut stage = Stage::new(Animator::new("grin").once().with_speed(speed));
        stage.run(0.25).assert_at("grin", middle);
        assert!(!stage.playing().is_finished());
        stage.run(2.0).assert_at("grin", end);
        assert!(stage.playing().is_finished());
    }
}

#[test]
fn play_is_a_name_or_an_index_and_asking_again_does_not_restart() {
    let mut stage = Stage::written(json!({"play": 3}));
    stage.run(0.25).animator().play("wave");
    stage.run(0.25).assert_at("wave", 0.5);
    stage.animator().play = Some("grin".into());
    stage.run(0.25).assert_at("grin", 0.25);
    assert_eq!(stage.playing().state(), Some("grin"));
}

#[test]
fn a_cross_fade_is_even_and_one_that_is_interrupted_does_not_jump() {
    let mut stage = Stage::new(Animator::new("walk"));
    stage.run(0.2).animator().cross_fade("wave", 1.0);
    stage.run(0.25);
    assert_near(stage.bone("hand"), hand(0.25 * 0.25, 0.25 * 0.25) + Vec3::X * 0.75 * 0.45);
    let before = stage.bone("hand");
    stage.animator().cross_fade("side", 0.5);
    assert_near(stage.run(0.0).bone("hand"), before);
    assert_near(stage.run(0.25).bone("hips"), 0.5 * vec3(0.5 * 0.7, 0.5 * 0.5, 0.25));
    assert!(stage.playing().is_fading());
    stage.run(0.25).assert_at("side", 0.5);
    assert!(!stage.playing().is_fading());
    stage.animator().stop(0.2);
    assert_near(stage.run(0.1).bone("hips"), [0.0, 0.0, 0.3]);
    stage.run(0.1).assert_shows(&figure().rest_pose());
}

#[test]
fn events_come_in_order_across_the_end_and_once_for_a_clip_that_ends() {
    let events = [(0.05, "early"), (0.95, "late"), (1.0, "end")];
    let events = events.map(|(time, name)| json!({"clip": 0, "time": time, "name": name}));
    for (looping, expected) in [(true, ["late", "end", "early"].as_slice()), (false, &["late", "end"])] {
        let mut stage = Stage::written(json!({"play": "walk", "start": 0.9, "loop": looping, "events": events}));
        stage.world.step(0.2);
        assert_eq!(stage.run(0.0).playing().events().collect::<Vec<_>>(), expected);
        assert_eq!(stage.run(0.05).playing().events().count(), 0);
    }
}

#[test]
fn a_morph_weight_from_code_holds_with_or_without_a_clip() {
    let mut stage = Stage::new(Animator::default());
    stage.animator().set_weight("smile", 0.7);
    assert_eq!(stage.run(0.0).deformed().unwrap().weights, [0.7]);
    stage.animator().play("grin");
    assert_eq!(stage.run(0.25).deformed().unwrap().weights, [0.7]);
    stage.animator().weights.clear();
    stage.run(0.0).assert_at("grin", 0.25);
    stage.animator().set_weight("body/0", -1.0);
    assert_eq!(stage.run(0.0).deformed().unwrap().weights, [-1.0]);
}

#[test]
fn a_clip_of_another_file_is_bound_by_name_and_follows_that_file() {
    let nodes = ["tail", "rig:spine", "hips"].map(|name| ModelNode { name: name.into(), ..ModelNode::default() });
    let bow = |radians| {
        let stray = slide(0, 1.0, Vec3::X, Vec3::Z);
        clip("take", [stray, turn(1, 1.0, Quat::from_rotation_z(radians)), slide(2, 1.0, Vec3::ZERO, Vec3::NEG_Y)])
    };
    let mut stage = Stage::empty(figure());
    let other =
        stage.world.assets.insert("other", Model { nodes: nodes.into(), clips: vec![bow(2.0)], ..Model::default() });
    stage.load(json!({"play": "bow", "clips": {"bow": {"file": "other"}}}), &[]).unwrap();
    assert_near(stage.run(0.25).bone("hand"), hand(-0.25, 0.5));
    other.edit(|other| other.clips[0] = bow(-1.0));
    assert_near(stage.run(0.25).bone("hand"), hand(-0.5, -0.5));

    other.edit(|other| other.nodes.iter_mut().for_each(|node| node.name = "spin".into()));
    let error = stage.settle().unwrap_err().to_string();
    assert!(error.contains("clips.bow: it moves no node") && error.contains("did you mean `spine`?"), "{error}");
    assert_near(stage.run(0.25).bone("hand"), hand(-0.75, -0.75));
}

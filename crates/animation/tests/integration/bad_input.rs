//! Faulty animators say where and why, and odd ones do no harm.

use crate::*;

#[test]
fn each_fault_in_a_file_has_its_line_its_place_and_a_way_out() {
    let parameters = json!({"speed": 0, "jump": "trigger"});
    let when = |text: &str| json!({"parameters": parameters, "transitions": [{"to": 0, "when": [text]}]});
    let blend = |axes, points| json!({"parameters": parameters, "states": {"go": {"blend": axes, "points": points}}});
    let one = || json!([{"clip": 0, "at": [0]}]);
    for (animator, place, message) in [
        (json!({"play": "Walk"}), "play", "there is no clip `Walk`; did you mean `walk`?"),
        (json!({"play": 5}), "play", "there is no clip 5: the model has 5"),
        (json!({"play": true}), "play", "expected a string or a number"),
        (json!({"states": {"idle": {}}, "transitions": [{"to": "idel"}]}), "transitions[0].to", "mean `idle`?"),
        (json!({"states": {"idle": {"clip": "rnu"}}}), "states.idle.clip", "did you mean `run`?"),
        (json!({"states": {"idle": {"clp": "run"}}}), "states.idle.clp", "did you mean `clip`?"),
        (json!({"parameters": {"jump": "triger"}}), "parameters.jump", "did you mean `trigger`?"),
        (when("sped > 1"), "transitions[0].when[0]", "did you mean `speed`?"),
        (when("speed"), "transitions[0].when[0]", "as in `speed > 0`"),
        (when("speed = 1"), "transitions[0].when[0]", "write `==`"),
        (when("speed > NaN"), "transitions[0].when[0]", "a number must follow `>`"),
        (when("jump < 1"), "transitions[0].when[0]", "is a trigger"),
        (blend(json!(["sped"]), one()), "states.go.blend", "did you mean `speed`?"),
        (blend(json!(["speed", "speed"]), one()), "states.go.points[0].at", "for each of `blend`"),
        (blend(json!(["speed"]), json!([])), "states.go.points", "1 to 32"),
        (
            blend(json!(["speed"]), (0..33).map(|at| json!({"clip": 0, "at": [at]})).collect()),
            "states.go.points",
            "1 to 32",
        ),
        (blend(json!(["speed"]), json!([one()[0], one()[0]])), "states.go.points[1].at", "same place"),
        (json!({"layers": [{}, {"mask": ["!spin"]}]}), "layers[1].mask", "did you mean `spine`?"),
        (json!({"layers": [{"play": "wav"}]}), "layers[0].play", "did you mean `wave`?"),
        (json!({"events": [{"clip": "run", "time": 0.6, "name": ""}]}), "events[0].time", "length, 0.5 s"),
        (json!({"root_motion": {"node": "hip"}}), "root_motion.node", "did you mean `hips`?"),
        (json!({"weights": {"smil": 1}}), "weights.smil", "did you mean `smile`?"),
        (json!({"clips": {"a": {"file": "figure", "clip": "grn"}}}), "clips.a.clip", "did you mean `grin`?"),
    ] {
        let error = Stage::empty(figure()).load(animator, &[]).unwrap_err();
        let (text, [problem]) = (error.to_string(), error.problems()) else { panic!("{error}") };
        assert!(problem.position.is_some() && text.contains("scene.json:"), "{text}");
        assert!(
            text.contains("objects[0].components.animator") && text.contains(place) && text.contains(message),
            "{text}"
        );
    }
}

#[test]
fn a_fault_from_code_is_reported_once_and_what_was_playing_carries_on() {
    let mut stage = Stage::written(json!({"play": "wave", "parameters": {"speed": 0}}));
    let faults: [fn(&mut Animator); 3] =
        [|it| it.play("wak"), |it| it.speed = f32::NAN, |it| it.set_weight("smile", f32::INFINITY)];
    for (index, fault) in faults.into_iter().enumerate() {
        let before = stage.animator().clone();
        fault(stage.animator());
        assert!(stage.settle().is_err());
        fault(stage.animator());
        stage.run(0.25).assert_at("wave", 0.25 * (index + 1) as f32);
        *stage.animator() = before;
    }
    let mut message = |name, value: AnimatorParameter| stage.animator().set(name, value).unwrap_err().to_string();
    assert!(message("sped", 1.0.into()).contains("did you mean `speed`?"));
    assert!(message("speed", true.into()).contains("is a number, not a boolean"));
    assert!(message("speed", f32::NAN.into()).contains("finite"));
    assert!(stage.world.bone(stage.actor, "hnd").unwrap_err().to_string().ends_with("did you mean `hand`?"));

    stage.world.spawn("ghost").with(Animator::new("walk"));
    assert_eq!(
        stage.settle().unwrap_err().to_string(),
        "object `ghost`: animator: it needs a `model` on the same object"
    );
}

#[test]
fn clips_of_no_length_and_extreme_numbers_give_finite_poses() {
    let mut model = figure();
    model.clips.extend([clip("empty", []), clip("still", [keys(0, Property::Position, &[0.0], &[1.0, 2.0, 3.0])])]);
    model.clips.push(clip("blink", [slide(0, 1e-40, Vec3::ZERO, Vec3::X)]));
    for name in ["empty", "still", "blink", "wave"] {
        for extreme in [f32::MAX, f32::MIN, 1e-40, 0.0] {
            let mut animator = Animator::new(name).with_speed(extreme).starting_at(extreme);
            animator.root_motion = Some(RootMotion { turn: true, ..RootMotion::of("hips") });
            animator.events.push(ClipEvent { clip: name.into(), time: 0.0, name: "start".into() });
            let mut stage = Stage::of(model.clone(), animator);
            for odd in [extreme, f32::NAN, f32::INFINITY] {
                assert!(stage.run(0.1).playing().events().count() <= 1);
                assert!(stage.deformed().unwrap().joints.iter().all(Affine3A::is_finite), "{name} at {extreme}");
                stage.animator().cross_fade(if odd.is_nan() { name } else { "run" }, odd);
                stage.animator().seek(odd);
                if !(0.0..f32::INFINITY).contains(&odd) {
                    assert!(stage.settle().unwrap_err().to_string().ends_with(&format!("not {odd}")));
                }
            }
            assert!(stage.run(0.1).bone("hand").is_finite());
        }
    }
}

//! Clips and names as Blender, Mixamo and other tools export them.

use super::*;

/// The figure with one clip, whose hips go from x = 0 to 1 in the second after `start`.
fn starting_at(start: f32) -> Model {
    let moving = keys(0, Property::Position, &[start, start + 1.0], &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
    let still = keys(1, Property::Scale, &[0.0], &[1.0; 3]);
    Model { clips: vec![clip("walk", [moving, still])], ..figure() }
}

#[test]
fn a_loop_runs_from_its_first_key_without_a_stall() {
    for (start, speed) in [(1.0 / 30.0, 1.0), (1.0 / 24.0, -1.0), (4.0, 1.0)] {
        let mut animator = Animator::new("walk").with_speed(speed);
        animator.root_motion = Some(RootMotion::of("hips"));
        let mut stage = Stage::of(starting_at(start), animator);
        for _ in 0..50 {
            assert_near(stage.run(0.05).playing().motion().0, 0.05 * speed * Vec3::X);
        }
        let mut stage = Stage::of(starting_at(start), Animator::new("walk"));
        assert_near(stage.run(2.25).bone("hips"), 0.25 * Vec3::X);
    }
}

#[test]
fn a_clip_that_plays_once_keeps_its_delay_and_events_keep_their_poses() {
    let mut once = Stage::of(starting_at(2.0), Animator::new("walk").once());
    assert_near(once.run(2.25).bone("hips"), 0.25 * Vec3::X);

    let mut stage = Stage::empty(starting_at(2.0));
    stage.load(json!({"play": 0.0, "events": [{"clip": "walk", "time": 2.48, "name": "step"}]}), &[]).unwrap();
    let frames: Vec<_> = (1..=40).filter(|_| stage.run(0.05).playing().events().count() == 1).collect();
    assert_eq!(frames, [10, 30]);
}

fn named(hips: &str, spine: &str) -> Model {
    let mut model = figure();
    (model.nodes[0].name, model.nodes[1].name) = (hips.into(), spine.into());
    model
}

fn borrowing(own: Model, lender: Model) -> Stage {
    let mut animator = Animator::new("lent");
    animator.clips = [("lent".into(), BorrowedClip { file: lender.into(), clip: "wave".into() })].into();
    Stage::of(own, animator)
}

#[test]
fn a_borrowed_clip_finds_its_bones_however_an_exporter_wrote_their_namespace() {
    let prefixes = ["", "mixamorig:", "mixamorig_", "mixamorig", "mixamorig1:", "mixamorig12_", "Armature|mixamorig."];
    let pairs = prefixes.into_iter().flat_map(|own| prefixes.map(|other| (own, other)));
    for (own, other) in pairs.chain([("hero:", "hero_"), ("Bip01 ", "bip01_")]) {
        let [own, other] = [own, other].map(|prefix| named(&format!("{prefix}Hips"), &format!("{prefix}Spine")));
        assert_near(borrowing(own, other).run(0.5).bone("hand"), hand(0.5, 0.5));
    }
    let stage = Stage::of(named("mixamorig_Hips", "mixamorig_Spine"), Animator::default());
    assert_near(stage.bone("mixamorig:Spine"), Vec3::Y);
}

#[test]
fn a_similar_name_does_not_take_a_bone_from_the_exact_one() {
    let mut stage = borrowing(named("bone1", "other"), named("bone1", "Bone_1"));
    assert_near(stage.run(0.5).bone("hand"), hand(0.5, 0.0));
}

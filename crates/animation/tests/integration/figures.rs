//! The way that a model faces, and the built-in mannequin.

use orogen_scene::{Forward, Models, mannequin};

use super::*;

fn facing(forward: Forward, animator: Animator) -> Stage {
    let mut stage = Stage::of(figure(), animator);
    stage.world.get_mut::<ModelInstance>(stage.actor).unwrap().forward = forward;
    stage.settle().unwrap();
    stage
}

#[test]
fn a_model_travels_along_its_objects_forward_whichever_way_its_file_faces() {
    use Forward::*;
    for (forward, clip, sign) in [(PositiveX, "walk", 1.0), (NegativeX, "walk", -1.0), (PositiveZ, "side", 1.0)] {
        let ahead = 0.5 * sign * Vec3::NEG_Z;
        assert_near(facing(forward, Animator::new(clip)).run(0.5).bone("hips"), ahead);

        let mut animator = Animator::new("lent");
        animator.clips = [("lent".into(), BorrowedClip { file: figure().into(), clip: clip.into() })].into();
        animator.root_motion = Some(RootMotion::of("hips"));
        assert_near(facing(forward, animator).run(0.5).object("actor").position(), ahead);
    }
}

#[test]
fn a_turned_model_is_saved_with_no_edits_to_its_nodes() {
    let mut stage = facing(Forward::PositiveZ, Animator::new("wave"));
    assert_near(stage.world.mesh_bounds(stage.actor).min.into(), Vec3::NEG_X);
    assert_near(stage.run(0.5).bone("hand"), hand(0.5, -0.5));
    stage.world.save_scene("saved.json").unwrap();
    let saved: Value = serde_json::from_slice(&std::fs::read(stage.folder.path().join("saved.json")).unwrap()).unwrap();
    assert_eq!(saved["objects"].as_array().unwrap().len(), 1);
    assert_eq!(saved["objects"][0]["components"]["model"]["forward"], "+z");
}

#[test]
fn the_mannequin_is_built_in_and_stands_on_its_origin() {
    let mut stage = Stage::empty(figure());
    stage.load(json!({}), &[json!({"id": "it", "components": {"model": {"file": "mannequin"}}})]).unwrap();
    let bounds = stage.world.mesh_bounds(stage.world.find_id("it").unwrap());
    assert!(bounds.min.y.abs() < 1e-4 && (bounds.max.y - 1.8).abs() < 1e-4, "{bounds:?}");
    assert!(-bounds.min.z > bounds.max.z, "its toes point to −Z");
    stage.world.save_scene("saved.json").unwrap();
}

#[test]
fn the_mannequins_feet_stay_put_at_the_speeds_that_the_manual_gives() {
    for (clip, speed, flat) in [("walk", 1.5, [0.12, 0.27]), ("run", 4.5, [0.05, 0.09])] {
        let mut stage = Stage::of(mannequin(), Animator::new(clip));
        let [first, last] = flat.map(|seconds| {
            stage.animator().seek(seconds);
            stage.run(0.0).bone("LeftFoot") + Vec3::NEG_Z * speed * seconds
        });
        assert!(first.distance(last) < 0.005 && (first.y - 0.09).abs() < 0.005, "{clip}: {first} {last}");
    }
}

//! An animated model's objects: attaching, editing, saving, cloning and reloading them.

use orogen_core::{Behaviour, Component};
use orogen_scene::Models;

use crate::*;

fn saved_objects(stage: &Stage) -> Value {
    stage.world.save_scene("saved.json").unwrap();
    let text = std::fs::read_to_string(stage.folder.path().join("saved.json")).unwrap();
    serde_json::from_str::<Value>(&text).unwrap()["objects"].take()
}

fn with_sword() -> Stage {
    let hand = json!({"id": "hand", "parent": "actor", "node": "hand"});
    let mut stage = Stage::empty(figure());
    stage.load(json!({"play": "wave"}), &[hand, json!({"id": "sword", "parent": "hand"})]).unwrap();
    stage
}

#[derive(Clone)]
struct Watch(Vec3);

impl Behaviour for Watch {
    fn late_update(&mut self, me: &mut Object) {
        self.0 = me.position();
    }
}

#[derive(Clone)]
struct Tag;

impl Component for Tag {
    const SAVED: bool = false;
}

#[test]
fn a_bones_object_is_right_but_stored_only_once_something_is_on_it_and_late_update_sees_this_frames_pose() {
    let mut stage = Stage::new(Animator::new("wave"));
    let before = stage.world.transforms_updated();
    assert_eq!(stage.run(0.25).world.transforms_updated(), before);
    assert_near(stage.object("hand").position(), hand(0.25, 0.25));

    stage.object("hips").add(Tag);
    assert_near(stage.run(0.0).object("hand").position(), hand(0.25, 0.25));
    let hand_object = stage.object("hand").id();
    let ring = stage.world.spawn("ring").child_of(hand_object).with(Watch(Vec3::ZERO)).id();
    stage.world.step(0.25);
    assert_near(stage.world.get::<Watch>(ring).unwrap().0, hand(0.5, 0.5));
}

#[test]
fn a_node_that_draws_moves_and_each_primitive_is_bent() {
    let mut model = figure();
    let plain = Primitive { influences: Influences::default(), targets: Vec::new(), ..model.meshes[0][0].clone() };
    model.meshes = vec![vec![model.meshes[0][0].clone(), plain.clone(), model.meshes[0][0].clone()], vec![plain]];
    model.nodes[2].mesh = Some(1);
    let mut stage = Stage::of(model, Animator::new("wave"));
    assert_near(stage.run(0.5).object("hand").position(), hand(0.5, 0.5));
    let bent: Vec<_> = stage.world.each::<Deformed>().collect();
    let found: Vec<_> =
        bent.iter().map(|(id, it)| (stage.world.object(*id).unwrap().name().to_owned(), it.primitive)).collect();
    assert_eq!(found, [("body/0".into(), (0, 0)), ("body/2".into(), (0, 2))]);
    for (_, it) in bent {
        assert_near(it.source().unwrap().deformed(&it.weights, &it.joints).positions[2], hand(0.5, 0.5));
    }
}

#[test]
fn saving_writes_no_animated_pose_even_after_a_reload() {
    let mut stage = with_sword();
    let at_rest = saved_objects(&stage);
    assert_near(stage.run(0.5).object("sword").position(), hand(0.5, 0.5));
    assert_eq!((saved_objects(&stage), at_rest.as_array().unwrap().len()), (at_rest, 3));

    // Reloading a scene hands each object's pose on to its heir.
    let spine = json!({"id": "spine", "parent": "actor", "node": "spine"});
    stage.load(json!({"play": "wave"}), std::slice::from_ref(&spine)).unwrap();
    let file = stage.run(0.5).folder.path().join("scene.json");
    std::fs::write(&file, std::fs::read_to_string(&file).unwrap().replace("\"wave\"", "3")).unwrap();
    stage.world.reload_scene(stage.world.scene_files()[0].0).unwrap();
    stage.actor = stage.world.find_id("actor").unwrap();
    stage.run(0.25).assert_at("wave", 0.25);
    assert_eq!(saved_objects(&stage)[1], spine);
}

#[test]
fn what_a_file_says_of_a_node_holds_against_the_clips_and_is_saved() {
    let hips = json!({"parent": "actor", "node": "hips", "position": [0, 7, 0]});
    let mut stage = Stage::empty(figure());
    stage.load(json!({"play": "wave"}), std::slice::from_ref(&hips)).unwrap();
    assert_near(stage.run(0.5).bone("hand"), hand(7.0, 0.5));
    assert_eq!(saved_objects(&stage)[1], hips);
}

#[derive(Clone)]
struct Nod;

impl Behaviour for Nod {
    const SAVED: bool = false;

    fn late_update(&mut self, me: &mut Object) {
        me.rotate(Quat::from_rotation_z(0.1));
    }
}

#[test]
fn code_adjusts_an_animated_bone_for_a_frame_and_any_other_for_good() {
    let mut stage = Stage::new(Animator::new("wave").once());
    stage.object("spine").add(Nod);
    stage.object("hand").set_local_scale([2.0; 3]);
    for _ in 0..30 {
        stage.run(0.05);
    }
    let mut pose = figure().rest_pose();
    figure().clips[3].sample(1.0, &mut pose);
    (pose.transforms[1].rotation, pose.transforms[2].scale) = (Quat::from_rotation_z(1.1), Vec3::splat(2.0));
    stage.assert_shows(&pose);
    assert_eq!(saved_objects(&stage)[1], json!({"parent": "actor", "node": "hand", "scale": [2, 2, 2]}));
}

#[test]
fn with_no_animator_a_model_is_bent_only_once_a_joint_is_moved() {
    let mut stage = Stage::empty(figure());
    stage.actor = stage.world.spawn("actor").with(ModelInstance::new(&stage.model)).id();
    stage.run(0.1).object("actor").translate(Vec3::X);
    assert!(stage.run(0.1).deformed().is_none());
    stage.object("spine").rotate(Quat::from_rotation_z(0.5));
    let mut pose = figure().rest_pose();
    pose.transforms[1].rotation = Quat::from_rotation_z(0.5);
    stage.run(0.0).assert_shows(&pose);
    assert_near(stage.bone("hand"), hand(0.0, 0.5) + Vec3::X);
}

#[test]
fn a_clone_starts_afresh_and_removing_an_animator_puts_the_model_to_rest() {
    let mut stage = with_sword();
    let original = stage.run(0.5).actor;
    let bare = stage.world.clone_object(original).unwrap().id();
    stage.world.object_mut(bare).unwrap().remove::<Animator>();
    stage.actor = stage.world.clone_object(original).unwrap().id();
    stage.run(0.25).assert_at("wave", 0.25);
    stage.actor = original;
    stage.assert_at("wave", 0.75);

    stage.world.object_mut(original).unwrap().remove::<Animator>();
    for actor in [original, bare] {
        stage.run(0.05).actor = actor;
        let sword = stage.world.object(actor).unwrap().find("sword").unwrap();
        assert_near(stage.world.object(sword).unwrap().position(), hand(0.0, 0.0));
        assert!(stage.deformed().is_none() && stage.world.playing(actor).is_none());
    }
}

#[test]
fn an_inactive_animator_waits() {
    let mut stage = Stage::new(Animator::new("wave"));
    stage.run(0.25).object("actor").set_active(false);
    stage.run(0.4).object("actor").set_active(true);
    stage.run(0.25).assert_at("wave", 0.5);
}

#[test]
fn a_reloaded_model_carries_on_in_the_clip_of_the_same_name() {
    let mut stage = with_sword();
    stage.run(0.25).model.edit(|model| {
        model.clips.reverse();
        model.nodes[1].transform.position.y = 3.0;
    });
    stage.run(0.25).assert_at("wave", 0.5);
    assert_near(stage.object("sword").position(), hand(2.5, 0.5));
    assert_eq!(saved_objects(&stage).as_array().unwrap().len(), 3);

    stage.model.edit(|model| model.clips.clear());
    assert!(stage.settle().unwrap_err().to_string().contains("the model has no clips"));
    stage.model.edit(|model| *model = figure());
    stage.run(0.25).assert_at("wave", 0.25);
}

#[test]
fn a_node_that_is_taken_away_or_unpacked_stays_where_it_is() {
    let mut stage = with_sword();
    stage.run(0.5).object("spine").set_parent(None).unwrap();
    assert_near(stage.run(0.25).object("sword").position(), hand(0.5, 0.5));
    stage.assert_at("wave", 0.75);

    let mut stage = with_sword();
    stage.run(0.5).object("actor").remove::<Animator>();
    stage.world.unpack_model(stage.actor);
    assert_near(stage.run(0.25).object("sword").position(), hand(0.5, 0.5));
}

#[test]
fn a_destroyed_animator_lets_go_of_its_model() {
    let mut stage = with_sword();
    let model = stage.run(0.1).model.get();
    stage.world.destroy(stage.actor);
    assert!(stage.run(0.05).world.find("hand").is_none() && stage.world.playing(stage.actor).is_none());
    // Its handle, and this.
    assert_eq!(std::sync::Arc::strong_count(&model), 2);
}

//! IK, additive layers and retargeting, against geometry.

use glam::{EulerRot, vec3};
use orogen_animation::{segment_poses, segments};
use orogen_core::SolidRay;
use orogen_scene::mannequin;
use proptest::prelude::*;

use super::*;

/// The normal of a plane through the origin.
#[derive(Default)]
struct Slope(Vec3);

fn cast_at_slope(world: &mut World, SolidRay { from, by, .. }: SolidRay) -> Option<(f32, Vec3)> {
    let normal = world.global::<Slope>()?.0;
    let share = -from.as_vec3().dot(normal) / by.dot(normal);
    (0.0..=1.0).contains(&share).then_some((share * by.length(), normal))
}

/// The mannequin with short legs, long arms held out, centimetres for units, no names, and each bone turned any way.
/// It faces +Z, and has no clips.
fn stranger() -> Model {
    let mut model = mannequin();
    for (node, length) in [(12, 0.5), (13, 0.7), (15, 0.5), (16, 0.7), (6, 1.3), (9, 1.3)] {
        model.nodes[node].transform.position *= length;
    }
    model.nodes[0].transform.position.y -= 0.42 * 0.8;
    model.nodes[5].transform.rotation = Quat::from_rotation_z(-1.5);
    model.nodes[8].transform.rotation = Quat::from_rotation_z(1.5);
    let old = model.matrices(&model.rest_pose());
    let twist = |node: usize| {
        let turn = Quat::from_euler(EulerRot::XYZ, node as f32, 2.0 * node as f32, 0.7);
        Affine3A::from_scale_rotation_translation(Vec3::splat(0.01), turn, Vec3::ZERO)
    };
    for (index, node) in model.nodes.iter_mut().enumerate().take(17) {
        let parent =
            node.parent.map_or(Affine3A::from_rotation_y(std::f32::consts::PI), |it| (old[it] * twist(it)).inverse());
        let (scale, rotation, position) = (parent * old[index] * twist(index)).to_scale_rotation_translation();
        node.transform = Transform { position, rotation, scale };
        // The sides are all that its names tell.
        node.name =
            format!("{}{index}", ["Left", "Right"].into_iter().find(|it| node.name.starts_with(it)).unwrap_or("n"));
        model.skins[0].inverse_binds[index] = twist(index).inverse() * model.skins[0].inverse_binds[index];
    }
    Model { clips: Vec::new(), ..model }
}

fn borrowing(own: Model, lender: Model, clip: &str) -> Stage {
    let mut animator = Animator::new("lent");
    animator.clips = [("lent".into(), BorrowedClip { file: lender.into(), clip: clip.into() })].into();
    Stage::of(own, animator)
}

fn with(mut stage: Stage, component: impl orogen_core::Component) -> Stage {
    stage.object("actor").add(component);
    stage.settle().unwrap();
    stage
}

fn person(clip: &str) -> Stage {
    Stage::of(mannequin(), Animator::new(clip))
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn a_foot_is_as_far_from_a_slope_as_it_was_from_level_ground(heading in 0.0..360f32, size in 0.5..2f32) {
        let normal = Quat::from_rotation_z(30f32.to_radians()) * Vec3::Y;
        let makers: [fn() -> Stage; 4] =
            [|| person("idle"), || person("walk"), || Stage::of(mannequin(), Animator::default()), || borrowing(stranger(), mannequin(), "walk")];
        for make in makers {
            let (mut level, mut sloped) = (make(), make());
            sloped.world.global_mut::<Slope>().0 = normal;
            sloped.world.set_ray_caster(cast_at_slope);
            sloped.object("actor").rotated([0.0, heading, 0.0]).scaled([size; 3]);
            sloped = with(sloped, FootIk::default());
            for _ in 0..20 {
                for foot in ["left_foot", "right_foot"] {
                    let (height, distance) = (level.bone(foot).y, sloped.bone(foot).dot(normal) / size);
                    let error = distance - (0.09 + (height - 0.09) * normal.y);
                    prop_assert!(error.abs() < 0.002, "{foot} is off by {error}");
                    let [flat, tilted] = [&level, &sloped].map(|it| it.world.bone(it.actor, foot).unwrap());
                    let sole = tilted.transform_vector3(flat.inverse().transform_vector3(Vec3::Y)).normalize();
                    prop_assert!(height > 0.13 || sole.angle_between(normal) < 0.01);
                }
                level.run(0.05);
                sloped.run(0.05);
            }
        }
    }

    #[test]
    fn a_hand_reaches_its_target_with_the_elbow_towards_the_pole(
        target in prop::array::uniform3(-0.5..0.5f32),
        pole in prop::array::uniform3(-2.0..2f32),
    ) {
        let mut stage = person("walk");
        stage.object("actor").at([3.0, 1.0, 2.0]).rotated([10.0, 70.0, 0.0]);
        let shoulder = stage.run(0.3).bone("LeftUpperArm");
        let [target, pole] = [target, pole].map(Vec3::from);
        let [goal, hint] = [target, pole].map(|it| stage.world.spawn("mark").at(shoulder + it).id());
        stage = with(stage, TwoBoneIk { bone: "left_hand".into(), target: goal, pole: hint, ..TwoBoneIk::default() });
        let [elbow, hand] = ["LeftLowerArm", "LeftHand"].map(|name| stage.bone(name) - shoulder);
        prop_assert!(hand.distance(target.clamp_length(0.03, 0.55)) < 1e-3);
        prop_assert!((elbow.length() - 0.29).abs() < 1e-4 && (elbow.distance(hand) - 0.26).abs() < 1e-4);
        prop_assert!(target.length() > 0.54 || elbow.reject_from(target).angle_between(pole.reject_from(target)) < 0.01);
        assert_near(stage.object("LeftHand").position(), shoulder + hand);
    }
}

#[test]
fn ik_bends_a_model_that_has_no_clips_by_its_weight_and_leaves_no_trace() {
    let mut stage = Stage::empty(figure());
    let reach = json!({"bone": "hand", "point": [1, 1, 0]});
    stage.load(json!({}), &[json!({"id": "arm", "parent": "actor", "components": {"two_bone_ik": reach}})]).unwrap();
    let (arm, at_rest) = (stage.world.find_id("arm").unwrap(), figure().rest_pose());
    assert_near(stage.object("hand").position(), [1.0, 1.0, 0.0]);
    assert_near(stage.deformed().unwrap().joints[2].transform_point3(2.0 * Vec3::Y), [1.0, 1.0, 0.0]);
    stage.world.save_scene("saved.json").unwrap();
    assert!(!std::fs::read_to_string(stage.folder.path().join("saved.json")).unwrap().contains("rotation"));

    stage.world.get_mut::<TwoBoneIk>(arm).unwrap().weight = 0.5;
    let bend = (stage.run(0.05).bone("hand") - stage.bone("spine")).angle_between(stage.bone("spine"));
    assert!((bend.to_degrees() - 45.0).abs() < 0.1, "half of a right angle, not {bend}");
    stage.world.destroy(arm);
    stage.run(0.05).assert_shows(&at_rest);
    assert_near(stage.object("hand").position(), 2.0 * Vec3::Y);
}

#[test]
fn a_head_turns_to_its_target_at_its_speed_and_within_its_limit() {
    let gaze = |stage: &Stage| stage.world.bone(stage.actor, "Head").unwrap().transform_vector3(Vec3::NEG_Z);
    let look =
        |stage: &mut Stage, point: Vec3| stage.world.get_mut::<LookAtIk>(stage.actor).unwrap().point = Some(point);
    let mut stage = with(person("walk"), LookAtIk::default());
    for point in [vec3(5.0, 4.0, -5.0), vec3(-8.0, 0.0, -4.0)] {
        look(&mut stage, point);
        stage.run(1.0);
        assert!(gaze(&stage).angle_between(point - stage.bone("Head")).to_degrees() < 0.5);
    }
    let mut stage = with(Stage::of(mannequin(), Animator::default()), LookAtIk::default());
    let turned = |stage: &mut Stage, seconds| gaze(stage.run(seconds)).angle_between(Vec3::NEG_Z).to_degrees().round();
    stage.run(0.05);
    look(&mut stage, vec3(10.0, 1.58, 2.0));
    assert_eq!([turned(&mut stage, 0.1), turned(&mut stage, 1.0)], [36.0, 80.0]);
    look(&mut stage, vec3(0.0, 1.58, 10.0));
    assert_eq!(turned(&mut stage, 1.0), 0.0);
}

#[test]
fn wrong_ik_is_reported_once_with_its_place() {
    for (name, settings, message) in [
        ("foot_ik", json!({}), "foot_ik: the model is not a humanoid"),
        ("look_at_ik", json!({}), "look_at_ik.bone: the model is not a humanoid"),
        ("two_bone_ik", json!({"bone": "hnad"}), "did you mean `hand`?"),
        ("two_bone_ik", json!({"bone": "spine"}), "two_bone_ik.bone: it needs two nodes above it"),
    ] {
        let mut stage = Stage::empty(figure());
        let error = stage.load(json!({}), &[json!({"parent": "actor", "components": {name: settings}})]).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
        stage.run(0.1);
    }
}

#[test]
fn an_additive_layer_adds_its_clips_change_by_its_weight() {
    let layered = |layer: Value| Stage::written(json!({"play": "wave", "layers": [layer]}));
    let mut stage = layered(json!({"play": "wave", "additive": true, "weight": 0.5}));
    assert_near(stage.run(0.5).bone("hand"), hand(0.75, 0.75));
    let mut stage = layered(json!({"play": "wave", "additive": true, "mask": ["spine"]}));
    assert_near(stage.run(0.5).bone("hand"), hand(0.5, 1.0));

    let mut model = figure();
    model.clips.push(clip("aside", [slide(0, 1.0, Vec3::X, Vec3::X)]));
    for (reference, shift) in [(None, Vec3::ZERO), (Some("walk".into()), Vec3::X)] {
        let mut animator = Animator::new("wave");
        animator.layers.push(AnimatorLayer::adding("aside"));
        animator.layers[0].reference = reference;
        assert_near(Stage::of(model.clone(), animator).run(0.5).bone("hand"), hand(0.5, 0.5) + shift);
    }
}

#[test]
fn a_retargeted_clip_points_the_limbs_alike_and_keeps_the_feet_on_the_ground() {
    for name in ["walk", "run", "attack", "sit"] {
        let (mut theirs, mut own) = (person(name), borrowing(stranger(), mannequin(), name));
        assert_eq!(own.playing().clip_length("lent").unwrap(), theirs.playing().clip_length(name).unwrap());
        for _ in 0..12 {
            let way = |stage: &Stage, from: &str, to: &str| stage.bone(to) - stage.bone(from);
            for (a, b) in [
                (["LeftUpperArm", "LeftLowerArm"], ["Left5", "Left6"]),
                (["RightLowerArm", "RightHand"], ["Right9", "Right10"]),
                (["Chest", "Head"], ["n2", "n4"]),
            ] {
                let angle = (way(&theirs, a[0], a[1]) * vec3(-1.0, 1.0, -1.0)).angle_between(way(&own, b[0], b[1]));
                assert!(angle.to_degrees() < 1.5, "{name}: {a:?} is off by {angle}");
            }
            for foot in ["left_foot", "right_foot"] {
                let error = (own.bone(foot).y - 0.09) - 0.6 * (theirs.bone(foot).y - 0.09);
                assert!(error.abs() < 0.005, "{name}: {foot} is off by {error}");
            }
            theirs.run(0.05);
            own.run(0.05);
        }
    }
}

#[test]
fn bones_of_the_same_names_are_retargeted_on_request() {
    let mut short = stranger();
    short.nodes.iter_mut().zip(mannequin().nodes).for_each(|(node, named)| node.name = named.name);
    let mut stage = borrowing(short, mannequin(), "idle");
    assert!((stage.bone("Hips").y - 0.97).abs() < 0.01, "the keys are used as they are");
    stage.animator().retarget = Some(true);
    assert!((stage.run(0.05).bone("left_foot").y - 0.09).abs() < 0.002);
}

#[test]
fn a_humanoid_is_found_under_the_names_of_common_rigs() {
    let rigs = [
        ["mixamorig:SIDEArm", "mixamorig:SIDEForeArm", "mixamorig:SIDEHand", "SIDEUpLeg", "SIDELeg", "SIDEFoot"],
        ["upperarm_S", "lowerarm_S", "hand_S", "thigh_S", "calf_S", "foot_S"],
        ["DEF-upper_arm.S", "DEF-forearm.S", "DEF-hand.S", "DEF-thigh.S", "DEF-shin.S", "DEF-foot.S"],
        ["Bip01 S UpperArm", "Bip01 S Forearm", "Bip01 S Hand", "Bip01 S Thigh", "Bip01 S Calf", "Bip01 S Foot"],
        ["a", "b", "c", "d", "e", "f"],
    ];
    let poses = |model| {
        let stage = Stage::of(model, Animator::default());
        segment_poses(&stage.world, stage.actor, None).unwrap()
    };
    for names in rigs {
        let mut model = mannequin();
        for (side, nodes) in [("Left", [5, 6, 7, 11, 12, 13]), ("Right", [8, 9, 10, 14, 15, 16])] {
            for (node, name) in nodes.into_iter().zip(names) {
                model.nodes[node].name = name.replace("SIDE", side).replace('S', &side[..1]);
            }
        }
        assert_eq!(poses(model), poses(mannequin()), "{names:?}");
    }
    let stage = Stage::new(Animator::default());
    assert!(segments(&stage.world, stage.actor).is_err());
}

//! Poses are computed on demand, and the simulation cannot tell.

use std::sync::Mutex;

use glam::DVec3;
use orogen_scene::MeshRenderer;
use proptest::prelude::*;

use crate::*;

/// Sees what is within 10 m of the origin, and keeps the last sphere that it was asked about.
#[derive(Default)]
struct NearOrigin(Mutex<(DVec3, f32)>);

impl Visibility for &NearOrigin {
    fn may_show(&self, center: DVec3, radius: f32) -> bool {
        *self.0.lock().unwrap() = (center, radius);
        center.length() as f32 - radius < 10.0
    }

    fn margin(&self) -> f32 {
        0.0
    }
}

/// The figure, with a rigid mesh in its hand and a clip that stretches its spine along a spline.
fn armed() -> Model {
    let mut model = figure();
    let rigid = Primitive { influences: Influences::default(), targets: Vec::new(), ..model.meshes[0][0].clone() };
    model.meshes.push(vec![rigid.clone(), rigid]);
    model.nodes[2].mesh = Some(1);
    let values = [[0.0; 3], [1.0; 3], [9.0; 3], [-9.0; 3], [1.0; 3], [0.0; 3]].concat();
    let swell = Channel { interpolation: Interpolation::Cubic, ..keys(1, Property::Scale, &[0.0, 1.0], &values) };
    model.clips.push(clip("swell", [swell]));
    model
}

#[test]
fn an_unseen_model_that_travels_changes_only_its_root() {
    let mut stage = Stage::empty(armed());
    stage.load(json!({"play": "walk", "root_motion": {"node": "hips"}}), &[]).unwrap();
    let (cursor, mut changes) = (stage.world.watch(None), Vec::new());
    stage.world.read_changes(&cursor, &mut changes);
    stage.world.step(0.25);
    stage.world.read_changes(&cursor, &mut changes);
    assert!(changes.iter().map(|change| change.object).eq([Some(stage.actor)]), "{changes:?}");
    assert_near(stage.object("hand/1").position(), [0.25, 2.0, 0.0]);
}

#[test]
fn a_bone_is_right_at_once_after_code_moves_it_or_attaches_to_it() {
    let mut stage = Stage::new(Animator::new("wave"));
    stage.run(0.25).object("spine").rotate(Quat::from_rotation_z(0.5));
    assert_near(stage.object("hand").position(), hand(0.25, 0.75));
    stage.run(0.25).assert_at("wave", 0.5);

    let mut stage = Stage::new(Animator::new("wave"));
    let bone = stage.run(0.25).object("hand").id();
    assert_near(stage.world.spawn("ring").child_of(bone).position(), hand(0.25, 0.25));
    assert_near(stage.run(0.25).object("ring").position(), hand(0.5, 0.5));
}

#[test]
fn a_model_is_posed_if_it_is_seen_or_if_its_outdated_meshes_would_be() {
    let (mut stage, near) = (Stage::new(Animator::new("wave")), NearOrigin::default());
    let is_posed_at = |stage: &mut Stage, x: f32| {
        let before = stage.deformed().unwrap().joints.clone();
        stage.object("actor").set_position([x, 0.0, 0.0]);
        stage.world.step(0.05);
        stage.world.pose_visible_meshes(|_| &near);
        stage.deformed().unwrap().joints != before
    };
    assert_eq!([0.0, 99.0, 99.0, 150.0, 0.0].map(|x| is_posed_at(&mut stage, x)), [true, true, false, false, true]);
    stage.assert_at("wave", 0.25);

    assert_eq!([99.0, 99.0].map(|x| is_posed_at(&mut stage, x)), [true, false]);
    stage.model.get().meshes[0][0].mesh.edit(|mesh| mesh.positions[0].x = -99.0);
    assert!(is_posed_at(&mut stage, 99.0));
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn drawing_changes_no_state_and_the_bounds_hold_every_vertex(
        frames in prop::collection::vec((0..12usize, 0.01f64..0.4, any::<bool>()), 1..20),
        travels: bool,
    ) {
        let [mut drawn, mut unseen] = [(); 2].map(|()| {
            let mut stage = Stage::empty(armed());
            let root_motion = travels.then(|| json!({"node": "hips", "turn": true}));
            stage.load(json!({"play": "wave", "root_motion": root_motion}), &[]).unwrap();
            stage.object("actor").set_local_scale([1.0, 2.0, 0.5]);
            stage
        });
        let near = NearOrigin::default();
        drawn.world.step(0.01);
        drawn.world.pose_visible_meshes(|_| &near);
        unseen.world.step(0.01);
        for (action, seconds, is_drawn) in frames {
            for stage in [&mut drawn, &mut unseen] {
                match action {
                    0..6 => stage.animator().cross_fade(action, 0.3),
                    6 => stage.object("hand").translate([3.0, 0.0, 0.0]),
                    7 => stage.animator().set_weight("smile", -7.0),
                    _ => {}
                }
                stage.world.step(seconds as _);
                stage.object("actor").translate([0.01, 0.0, 0.0]);
            }
            if is_drawn {
                drawn.world.pose_visible_meshes(|_| &near);
                let (center, radius) = *near.0.lock().unwrap();
                let is_posed = (&near).may_show(center, radius);
                for (id, renderer) in drawn.world.each::<MeshRenderer>().filter(|_| is_posed) {
                    let bent = drawn.world.get::<Deformed>(id).map(|it| it.source().unwrap().deformed(&it.weights, &it.joints));
                    let matrix = drawn.world.object(id).unwrap().matrix();
                    for position in bent.map_or_else(|| renderer.mesh.get().positions.clone(), |mesh| mesh.positions) {
                        prop_assert!(matrix.transform_point3(position).distance(center.as_vec3()) <= radius * 1.0001);
                    }
                }
            }
        }
        prop_assert_eq!(drawn.world.state_hash(), unseen.world.state_hash());
        prop_assert_eq!(drawn.bone("hand"), unseen.bone("hand"));
        assert_near(unseen.object("hand").position() / 10.0, drawn.bone("hand") / 10.0);
    }
}

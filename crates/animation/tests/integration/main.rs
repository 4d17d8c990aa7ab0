//! Animators in a world with no GPU, against the CPU reference in `orogen-scene` and against formulas.

mod bad_input;
mod clips;
mod cost;
mod exported;
mod figures;
mod humanoids;
mod machines;
mod objects;
mod requests;
mod root_motion;
mod saving;
mod unseen;

use glam::{Affine3A, Quat, Vec3};
use orogen_animation::prelude::*;
use orogen_core::{GameObject, Handle, Object, Result, Transform, World};
use orogen_scene::{
    Channel, Clip, Deformed, Influences, Interpolation, Mesh, Model, ModelInstance, ModelNode, MorphTarget, Pose,
    Primitive, Property, Scenes, Skin,
};
use serde_json::{Value, json};

fn keys(node: usize, property: Property, times: &[f32], values: &[f32]) -> Channel {
    Channel { node, property, interpolation: Interpolation::Linear, times: times.into(), values: values.into() }
}

/// Takes a node evenly from one place to another.
fn slide(node: usize, seconds: f32, from: impl Into<Vec3>, to: impl Into<Vec3>) -> Channel {
    keys(node, Property::Position, &[0.0, seconds], &[from.into().to_array(), to.into().to_array()].concat())
}

/// Turns a node evenly from no rotation to this one.
fn turn(node: usize, seconds: f32, to: Quat) -> Channel {
    keys(node, Property::Rotation, &[0.0, seconds], &[Quat::IDENTITY.to_array(), to.to_array()].concat())
}

fn clip(name: &str, channels: impl Into<Vec<Channel>>) -> Clip {
    Clip { name: name.into(), channels: channels.into() }
}

const BODY: usize = 3;

/// A chain of `hips`, `spine` and `hand`, 1 m apart, and a `body` that follows them and can `smile`.
///
/// In `walk` (1 s) the hips go to x = 1, in `run` (0.5 s) to x = 4, and in `side` (2 s) to z = 2.
/// `wave` (1 s) lifts the hips 1 m and turns the spine 1 radian about Z. `grin` (1 s) smiles.
fn figure() -> Model {
    let node = |name: &str, parent: Option<usize>| ModelNode {
        name: name.into(),
        parent,
        transform: Transform { position: Vec3::Y * f32::from(parent.is_some()), ..Transform::IDENTITY },
        ..ModelNode::default()
    };
    let primitive = Primitive {
        mesh: Mesh::new([Vec3::X, Vec3::Y, 2.0 * Vec3::Y]).into(),
        material: None,
        influences: Influences::new((0..3).map(|joint| [(joint, 1.0)])),
        targets: vec![MorphTarget { name: "smile".into(), positions: vec![Vec3::Z; 3], ..MorphTarget::default() }],
    };
    let body = ModelNode { mesh: Some(0), skin: Some(0), weights: vec![0.0], ..node("body", None) };
    let inverse_binds = [0.0, -1.0, -2.0].map(|y| Affine3A::from_translation(y * Vec3::Y)).into();
    Model {
        nodes: vec![node("hips", None), node("spine", Some(0)), node("hand", Some(1)), body],
        meshes: vec![vec![primitive]],
        skins: vec![Skin { joints: vec![0, 1, 2], inverse_binds }],
        clips: vec![
            clip("walk", [slide(0, 1.0, Vec3::ZERO, Vec3::X)]),
            clip("run", [slide(0, 0.5, Vec3::ZERO, 4.0 * Vec3::X)]),
            clip("side", [slide(0, 2.0, Vec3::ZERO, 2.0 * Vec3::Z)]),
            clip("wave", [slide(0, 1.0, Vec3::ZERO, Vec3::Y), turn(1, 1.0, Quat::from_rotation_z(1.0))]),
            clip("grin", [keys(BODY, Property::Weights, &[0.0, 1.0], &[0.0, 1.0])]),
        ],
        ..Model::default()
    }
}

/// A world with a model that scene files call `figure`, and one object that has it.
struct Stage {
    world: World,
    model: Handle<Model>,
    actor: GameObject,
    folder: tempfile::TempDir,
}

impl Stage {
    fn empty(model: Model) -> Self {
        let (mut world, folder) = (World::new(), tempfile::tempdir().unwrap());
        orogen_scene::register(&mut world);
        orogen_animation::register(&mut world);
        world.assets.set_root(folder.path());
        Self { model: world.assets.insert("figure", model), world, actor: GameObject::NONE, folder }
    }

    fn of(model: Model, animator: Animator) -> Self {
        let mut stage = Self::empty(model);
        stage.actor = stage.world.spawn("actor").with(animator).with(ModelInstance::new(&stage.model)).id();
        stage.settle().unwrap();
        stage
    }

    fn new(animator: Animator) -> Self {
        Self::of(figure(), animator)
    }

    /// Loads a scene of the actor with this animator, and of other objects.
    fn load(&mut self, animator: Value, others: &[Value]) -> Result {
        let actor = json!({"id": "actor", "components": {"animator": animator, "model": {"file": "figure"}}});
        let scene = json!({"version": 1, "objects": ([&[actor], others].concat())});
        std::fs::write(self.folder.path().join("scene.json"), format!("{scene:#}")).unwrap();
        self.world.switch_scene("scene.json")?;
        self.actor = self.world.find_id("actor").unwrap();
        self.settle()
    }

    fn written(animator: Value) -> Self {
        let mut stage = Self::empty(figure());
        stage.load(animator, &[]).unwrap();
        stage
    }

    fn settle(&mut self) -> Result {
        self.world.update_poses();
        self.world.pose_meshes();
        self.world.take_failures()
    }

    /// Runs frames of 0.05 s.
    #[track_caller]
    fn run(&mut self, seconds: f64) -> &mut Self {
        (0..(seconds / 0.05).round() as usize).for_each(|_| self.world.step(0.05));
        self.settle().unwrap();
        self
    }

    fn animator(&mut self) -> &mut Animator {
        self.world.get_mut(self.actor).unwrap()
    }

    fn playing(&self) -> &Playing {
        self.world.playing(self.actor).unwrap()
    }

    fn object(&mut self, name: &str) -> Object<'_> {
        self.world.object_mut(self.world.find(name).unwrap()).unwrap()
    }

    fn bone(&self, name: &str) -> Vec3 {
        self.world.bone(self.actor, name).unwrap().translation.into()
    }

    fn deformed(&self) -> Option<&Deformed> {
        self.world.get(self.world.object(self.actor).unwrap().find("body").unwrap())
    }

    /// Asserts that the body is bent as the reference bends it in this pose.
    #[track_caller]
    fn assert_shows(&self, pose: &Pose) {
        let (model, found) = (self.model.get(), self.deformed().unwrap());
        let joints = model.joint_matrices(BODY, &model.matrices(pose));
        assert_eq!((found.joints.len(), found.weights.len()), (joints.len(), pose.weights[BODY].len()));
        for (found, expected) in found.joints.iter().zip(joints) {
            assert!(found.abs_diff_eq(expected, 2e-4), "{found} is not {expected}");
        }
        assert!(found.weights.iter().zip(&pose.weights[BODY]).all(|(a, b)| (a - b).abs() < 1e-4));
    }

    #[track_caller]
    fn assert_at(&self, clip: &str, time: f32) {
        let model = self.model.get();
        let mut pose = model.rest_pose();
        model.clip(clip).unwrap().sample(time, &mut pose);
        self.assert_shows(&pose);
    }
}

#[track_caller]
fn assert_near(found: Vec3, expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(found.abs_diff_eq(expected, 2e-4), "{found} is not {expected}");
}

/// Where the hand is once the spine has turned about Z, with the hips at this height.
fn hand(hips: f32, radians: f32) -> Vec3 {
    Vec3::new(-radians.sin(), hips + 1.0 + radians.cos(), 0.0)
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2026);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

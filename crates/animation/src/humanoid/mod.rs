//! Humanoid rigs: the standard bones of a biped, whatever their names and local axes.
//!
//! Each bone gets a standard frame. When all of those frames are aligned with the model's axes, the model stands with
//! its arms hanging and faces −Z. Retargeting, IK and ragdolls work on those frames, and so treat all humanoids alike.

mod find;
mod retarget;
mod segments;

use glam::{Quat, Vec3};
use orogen_scene::{Aabb, Model};

pub(crate) use retarget::retarget;
pub use segments::{ImposedPose, Segment, SegmentPose};

use crate::posing::{PoseEditor, arc, lineage};

/// Why a model has no [`Humanoid`].
pub(crate) const NOT_HUMANOID: &str =
    "the model is not a humanoid: at rest it must stand upright, with a head and with arms and legs of two bones each";

pub(crate) struct Humanoid {
    pub hips: usize,
    /// The nodes from above the hips up to the chest, from which both arms hang. There is at least one.
    pub spine: Vec<usize>,
    /// The nodes between the chest and the head.
    pub neck: Vec<usize>,
    pub head: usize,
    /// The left and the right limb, each from the shoulder or the hip to the wrist or the ankle.
    pub arms: [[usize; 3]; 2],
    pub legs: [[usize; 3]; 2],
    /// The rotation from −Z to the direction that the humanoid faces.
    pub facing: Quat,
    /// Where each node is at rest.
    pub rest: Vec<Vec3>,
    /// For each node, its standard frame relative to its own.
    frames: Vec<Quat>,
    /// For each of [`segment_nodes`](Self::segment_nodes), a box around its skin in its standard frame.
    pub flesh: [Aabb; Segment::COUNT],
}

fn parents_of(model: &Model) -> Vec<Option<u32>> {
    model.nodes.iter().map(|node| node.parent.map(|parent| parent as u32)).collect()
}

fn at_rest<'a>(model: &Model, parents: &'a [Option<u32>]) -> PoseEditor<'a> {
    let mut transforms = model.rest_pose().transforms;
    transforms.iter_mut().for_each(|it| it.rotation = it.rotation.normalize());
    PoseEditor { parents, transforms }
}

impl Humanoid {
    /// A model with more nodes than this is taken to be scenery, since searching it would be slow.
    const MOST_NODES: usize = 4096;

    pub fn of(model: &Model) -> Option<Self> {
        if model.nodes.len() > Self::MOST_NODES {
            return None;
        }
        let parents = parents_of(model);
        let pose = at_rest(model, &parents);
        let rest: Vec<_> = (0..parents.len()).map(|node| pose.position(node)).collect();
        let find::Bones { hips, chest, head, arms, legs } = find::bones(model, &parents, &rest)?;
        let path = |from, to| {
            let mut nodes: Vec<_> = lineage(&parents, to).take_while(|node| *node != from).collect();
            nodes.reverse();
            nodes
        };
        let (spine, mut neck) = (path(hips, chest), path(chest, head));
        neck.pop();
        let right = rest[legs[1][0]] - rest[legs[0][0]];
        let facing = Quat::from_rotation_y((-right.z).atan2(right.x));

        let mut standard = vec![facing; rest.len()];
        for [upper, lower, end] in arms.into_iter().chain(legs) {
            let along = |frame: Quat, from: usize, to: usize| arc(frame * Vec3::NEG_Y, rest[to] - rest[from]) * frame;
            standard[upper] = along(facing, upper, lower);
            standard[lower] = along(standard[upper], lower, end);
        }
        // A hand continues its forearm, and a foot is flat on the ground.
        arms.into_iter().for_each(|[_, lower, hand]| standard[hand] = standard[lower]);
        let frames = standard.iter().enumerate().map(|(node, frame)| pose.rotation(node).inverse() * *frame).collect();
        let flesh = Default::default();
        let mut humanoid = Self { hips, spine, neck, head, arms, legs, facing, rest, frames, flesh };
        humanoid.flesh = humanoid.measure(model, &parents, &standard);
        Some(humanoid)
    }

    pub fn chest(&self) -> usize {
        self.spine[self.spine.len() - 1]
    }

    /// The metres from a hip to its ankle when the leg is straight.
    pub fn leg_length(&self) -> f32 {
        let [hip, knee, ankle] = self.legs[0].map(|node| self.rest[node]);
        hip.distance(knee) + knee.distance(ankle)
    }

    /// The standard frame of a node in a pose.
    pub fn frame(&self, pose: &PoseEditor, node: usize) -> Quat {
        pose.rotation(node) * self.frames[node]
    }

    pub fn set_frame(&self, pose: &mut PoseEditor, node: usize, frame: Quat) {
        pose.set_rotation(node, frame * self.frames[node].inverse());
    }

    /// Returns the direction in which a straight limb's middle joint bends: forwards for a knee, and backwards for an
    /// elbow.
    pub fn bend(&self, pose: &PoseEditor, upper: usize) -> Vec3 {
        self.frame(pose, upper) * if self.legs.iter().any(|leg| leg[0] == upper) { Vec3::NEG_Z } else { Vec3::Z }
    }
}

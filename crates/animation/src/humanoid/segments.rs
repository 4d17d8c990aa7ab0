//! A humanoid as rigid segments, from which a ragdoll is built and through which it poses the model.

use glam::{Quat, Vec3, Vec3A};
use orogen_scene::{Aabb, Model};

use super::Humanoid;
use crate::posing::{PoseEditor, lineage};

/// A rigid piece of a humanoid, with its origin at the joint that it hangs from.
///
/// The segments are, in order: the hips, the trunk and the head; the left and then the right upper and lower arm; and
/// the left and then the right thigh, shin and foot. If none is rotated, the humanoid stands with its arms hanging and
/// faces −Z.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    /// The index of the parent segment, which is an earlier one. The hips have none.
    pub parent: Option<usize>,
    /// A box around the segment's skin, in its local space.
    pub bounds: Aabb,
}

impl Segment {
    /// The number of segments in a humanoid.
    pub const COUNT: usize = 13;
    pub(crate) const PARENTS: [usize; Self::COUNT] = [0, 0, 1, 1, 3, 1, 5, 0, 7, 8, 0, 10, 11];
}

/// A [`Segment`]'s position and rotation, in the space of its model's object.
pub type SegmentPose = (Vec3, Quat);

/// A pose that replaces what an animator and IK give.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImposedPose {
    /// Each segment's pose. Only the hips' position is used, and the other segments give just their rotations.
    pub segments: [SegmentPose; Segment::COUNT],
    /// The blend weight over the animation, 0 to 1. At 1 the animator pauses.
    pub weight: f32,
}

impl Humanoid {
    pub fn segment_nodes(&self) -> [usize; Segment::COUNT] {
        let ([[a, b, _], [c, d, _]], [[e, f, g], [h, i, j]]) = (self.arms, self.legs);
        [self.hips, self.spine[(self.spine.len() - 1) / 2], self.head, a, b, c, d, e, f, g, h, i, j]
    }

    /// The box around the left or the right foot.
    pub fn foot(&self, side: usize) -> Aabb {
        self.flesh[[9, 12][side]]
    }

    /// Computes each segment's bounding box. `standard` has each node's standard frame at rest. A vertex belongs to the
    /// segment of its strongest joint.
    pub(super) fn measure(&self, model: &Model, parents: &[Option<u32>], standard: &[Quat]) -> [Aabb; Segment::COUNT] {
        let (nodes, mut boxes) = (self.segment_nodes(), [Aabb::EMPTY; Segment::COUNT]);
        let owner = |node| lineage(parents, node).find_map(|node| nodes.iter().position(|it| *it == node));
        let owners: Vec<_> = (0..parents.len()).map(owner).collect();
        let add = |boxes: &mut [Aabb], segment: usize, point: Vec3, radius: f32| {
            let point = standard[nodes[segment]].inverse() * (point - self.rest[nodes[segment]]);
            boxes[segment] = boxes[segment].union(Aabb::new(point, point).grown(radius));
        };
        let pose = model.rest_pose();
        let matrices = model.matrices(&pose);
        for (index, node) in model.nodes.iter().enumerate() {
            let Some(skin) = node.skin.map(|skin| &model.skins[skin]) else { continue };
            for (mesh, primitive) in model.posed_meshes(index, &pose, &matrices).iter().zip(model.primitives(node)) {
                for (vertex, position) in mesh.positions.iter().enumerate() {
                    let joint = primitive.influences.of(vertex).next();
                    if let Some(segment) = joint.and_then(|(joint, _)| owners[skin.joints[usize::from(joint)]]) {
                        add(&mut boxes, segment, matrices[index].transform_point3(*position), 0.0);
                    }
                }
            }
        }
        // A segment with no skin gets a box around its joints.
        let is_bare = boxes.map(|it| it.is_empty() || it.half_size().cmpeq(Vec3A::ZERO).any());
        let ends = (1..Segment::COUNT).map(|segment| (Segment::PARENTS[segment], nodes[segment]));
        let ends = ends.chain([(4, self.arms[0][2]), (6, self.arms[1][2])]).chain(nodes.into_iter().enumerate());
        for (segment, node) in ends.filter(|(segment, _)| is_bare[*segment]) {
            add(&mut boxes, segment, self.rest[node], self.leg_length() * if segment < 3 { 0.13 } else { 0.07 });
        }
        boxes
    }

    pub fn impose(&self, pose: &mut PoseEditor, imposed: &ImposedPose) {
        let nodes = self.segment_nodes();
        pose.partly(imposed.weight, nodes, |pose| {
            pose.set_position(self.hips, imposed.segments[0].0);
            nodes.iter().zip(imposed.segments).for_each(|(node, (_, frame))| self.set_frame(pose, *node, frame));
        });
    }
}

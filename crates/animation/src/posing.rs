//! Editing a pose in the model's space.

use glam::{Affine3A, Quat, Vec3};
use orogen_core::Transform;

/// The transforms of a model's nodes, each relative to its parent.
pub(crate) struct PoseEditor<'a> {
    pub parents: &'a [Option<u32>],
    pub transforms: Vec<Transform>,
}

/// Returns a node and then its ancestors, from its parent upwards.
pub(crate) fn lineage(parents: &[Option<u32>], node: usize) -> impl Iterator<Item = usize> + Clone {
    std::iter::successors(Some(node), |node| parents[*node].map(|parent| parent as usize))
}

/// Returns the shortest rotation from one direction to another, or the identity if either has no length. Unlike
/// [`Quat::from_rotation_arc`], it does not round tiny rotations away.
pub(crate) fn arc(from: Vec3, to: Vec3) -> Quat {
    let Some((from, to)) = from.try_normalize().zip(to.try_normalize()) else { return Quat::IDENTITY };
    match 1.0 + from.dot(to) {
        ..1e-5 => Quat::from_rotation_arc(from, to),
        w => Quat::from_vec4(from.cross(to).extend(w)).normalize(),
    }
}

impl PoseEditor<'_> {
    fn above(&self, node: usize) -> impl Iterator<Item = &Transform> {
        lineage(self.parents, node).skip(1).map(|node| &self.transforms[node])
    }

    pub fn position(&self, node: usize) -> Vec3 {
        self.above(node)
            .fold(self.transforms[node].position, |point, it| it.position + it.rotation * (it.scale * point))
    }

    pub fn rotation(&self, node: usize) -> Quat {
        self.above(node).fold(self.transforms[node].rotation, |below, it| it.rotation * below)
    }

    pub fn set_position(&mut self, node: usize, position: Vec3) {
        let parent = self.above(node).fold(Affine3A::IDENTITY, |below, it| it.matrix() * below);
        let local = parent.inverse().transform_point3(position);
        if local.is_finite() {
            self.transforms[node].position = local;
        }
    }

    pub fn set_rotation(&mut self, node: usize, rotation: Quat) {
        let parent = self.above(node).fold(Quat::IDENTITY, |below, it| it.rotation * below);
        if rotation.is_finite() {
            self.transforms[node].rotation = (parent.inverse() * rotation).normalize();
        }
    }

    pub fn turn(&mut self, node: usize, by: Quat) {
        self.set_rotation(node, by * self.rotation(node));
    }

    /// Applies `edit` with the weight `share`: `nodes` are blended between their old and their edited transforms.
    pub fn partly<const N: usize>(&mut self, share: f32, nodes: [usize; N], edit: impl FnOnce(&mut Self)) {
        let before = nodes.map(|node| self.transforms[node]);
        edit(self);
        for (node, before) in nodes.into_iter().zip(before).filter(|_| share < 1.0) {
            let now = &mut self.transforms[node];
            now.position = before.position.lerp(now.position, share);
            now.rotation = before.rotation.slerp(now.rotation, share).normalize();
        }
    }

    /// Two-bone IK: turns the first two nodes so that the third comes as near to `target` as it can.
    ///
    /// The middle joint points towards `pole`. Without a pole it keeps its direction, or bends along `bend` if the limb
    /// is straight.
    pub fn reach(&mut self, limb: [usize; 3], target: Vec3, pole: Option<Vec3>, bend: Vec3) {
        let [root, middle, end] = limb.map(|node| self.position(node));
        let (upper, lower) = (root.distance(middle), middle.distance(end));
        let old_way = (end - root).normalize_or(Vec3::NEG_Y);
        let way = (target - root).normalize_or(old_way);
        let distance = root.distance(target).max((upper - lower).abs()).min(upper + lower).max(1e-4 * upper);
        let along = (upper * upper - lower * lower + distance * distance) / (2.0 * distance);
        let across = (upper * upper - along * along).max(0.0).sqrt();

        let swing = arc(old_way, way);
        let bent = (middle - root).reject_from_normalized(old_way);
        let bent = swing * (bent + bend * (0.04 * upper - 2.0 * bent.length()).max(0.0));
        let side_of = |vector: Vec3| vector.reject_from_normalized(way).try_normalize();
        let old_side = side_of(bent).unwrap_or_else(|| way.any_orthonormal_vector());
        let side = pole.and_then(|pole| side_of(pole - root)).unwrap_or(old_side);
        let twist = Quat::from_axis_angle(way, old_side.cross(side).dot(way).atan2(old_side.dot(side))) * swing;

        self.turn(limb[0], arc(twist * (middle - root), way * along + side * across) * twist);
        let [middle, end] = [limb[1], limb[2]].map(|node| self.position(node));
        self.turn(limb[1], arc(end - middle, root + way * distance - middle));
    }
}

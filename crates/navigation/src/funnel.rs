//! String pulling: straightening a path through its portals with the funnel algorithm.

use glam::{DVec3, Vec3Swizzles};

use crate::mesh::Mesh;
use crate::prelude::NavLinkKind;
use crate::search::Gate;

/// A point at which a path turns.
#[derive(Clone, Copy)]
pub(crate) struct Corner {
    pub point: DVec3,
    /// The link that starts here and ends at the next corner.
    pub link: Option<(orogen_core::GameObject, NavLinkKind)>,
}

/// The first corners of a path.
#[derive(Default)]
pub(crate) struct Route {
    pub corners: Vec<Corner>,
    /// Whether the last of them is the goal.
    pub is_complete: bool,
}

impl Route {
    /// Builds a route through at most `most` gates.
    pub fn through(mesh: &Mesh, [mut from, goal]: [DVec3; 2], gates: impl Iterator<Item = Gate>, most: usize) -> Self {
        let (mut route, mut stretch, mut end, mut is_on_link) = (Self::default(), Vec::new(), None, false);
        for (count, gate) in gates.enumerate() {
            let link = mesh.polygons[gate.into].link.map(|link| (link.object, link.settings.kind));
            if std::mem::replace(&mut is_on_link, link.is_some()) || link.is_some() {
                route.pull(std::mem::replace(&mut from, gate.point), &mut stretch, Corner { point: gate.point, link });
            } else if count >= most {
                end = Some(gate.point);
                break;
            } else {
                stretch.push(gate.ends);
            }
        }
        route.pull(from, &mut stretch, Corner { point: end.unwrap_or(goal), link: None });
        Self { is_complete: end.is_none(), ..route }
    }

    /// Moves each corner that turns by more than a right angle outwards, by up to `metres`.
    ///
    /// An agent turns a little before it reaches a corner. At a hairpin that would leave it on the near side of the
    /// obstacle, and its next plan would send it back to the same corner.
    pub fn widen_hairpins(&mut self, mut from: DVec3, metres: f64) {
        let mut is_on_link = false;
        for index in 1..self.corners.len() {
            let (next, corner) = (self.corners[index].point, &mut self.corners[index - 1]);
            let [inwards, onwards] =
                [corner.point - from, next - corner.point].map(|it| it.with_y(0.0).normalize_or_zero());
            from = corner.point;
            if !std::mem::replace(&mut is_on_link, corner.link.is_some()) && !is_on_link && inwards.dot(onwards) < 0.0 {
                corner.point += (inwards - onwards) * metres / 2.0;
            }
        }
    }

    /// Adds the corners of a stretch with no link in it, and empties `gates`.
    fn pull(&mut self, mut apex: DVec3, gates: &mut Vec<[DVec3; 2]>, end: Corner) {
        gates.push([end.point; 2]);
        // The left and the right side of the funnel, and the gates that they belong to.
        let (mut sides, mut next) = ([(apex, 0); 2], 0);
        while let Some(gate) = gates.get(next) {
            next += 1;
            for side in 0..2 {
                // Positive if the gate's end on this side is further out than `point`.
                let beyond = |point: DVec3| (point - apex).xz().perp_dot((gate[side] - apex).xz()) * [1.0, -1.0][side];
                let is_at_apex = |point: DVec3| point.xz().distance_squared(apex.xz()) < 1e-12;
                let (own, other) = (sides[side].0, sides[1 - side]);
                if !is_at_apex(own) && beyond(own) > 0.0 {
                    continue;
                } else if is_at_apex(own) || is_at_apex(other.0) || beyond(other.0) >= 0.0 {
                    sides[side] = (gate[side], next);
                    continue;
                }
                self.corners.push(Corner { point: other.0, link: None });
                (apex, next, sides) = (other.0, other.1, [other; 2]);
                break;
            }
        }
        self.corners.pop_if(|last| last.point == end.point && last.link.is_none());
        self.corners.push(end);
        gates.clear();
    }
}

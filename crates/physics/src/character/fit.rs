//! Depenetration and resizing of a character's capsule.
//!
//! The capsule is elastic. Moving solids push it along, and it is pushed out of whatever it overlaps. Every such move
//! is a sweep that other solids can stop. If that leaves no room, the capsule shrinks to a small ball at a point known
//! to be on the correct side of every surface, and grows back as far as it fits. So no correction takes it through a
//! solid.
//!
//! Positions are those of the feet, relative to where they were at the start of the step.

use glam::Vec3;
use orogen_core::GameObject;

use crate::query::{Collide, MOST_DEFLECTIONS, Obstacles, Piece, Probe, Pusher};
use crate::sim::Source;

/// The overlap that a capsule tolerates, as a fraction of its radius.
pub(super) const TOLERANCE: f32 = 0.05;

/// A capsule's size in metres.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Size {
    pub radius: f32,
    /// The total height, including the caps.
    pub height: f32,
}

impl Size {
    /// A capsule that is almost a ball. Its axis keeps a tiny length.
    fn ball(radius: f32) -> Self {
        Self { radius, height: 2.0 * radius + 2e-4 }
    }

    /// The small ball from which a capsule of this size is grown.
    pub fn seed(self) -> Self {
        Self::ball(0.05 * self.radius)
    }

    pub fn min(self, other: Self) -> Self {
        Self { radius: self.radius.min(other.radius), height: self.height.min(other.height) }
    }

    pub fn probe(self) -> Probe {
        Probe::standing(self.radius, self.height)
    }
}

/// Returns the move that takes a capsule one metre away from a surface. On walkable ground the move is straight up, or
/// a character standing on a slope would creep down it.
pub(super) fn way_off(normal: Vec3, steepest: f32) -> Vec3 {
    if normal.y >= steepest.max(0.5) { Vec3::Y / normal.y } else { normal }
}

/// The solids around a character. Dynamic bodies and other characters aren't among them, as those give way.
#[derive(Clone, Copy)]
pub(super) struct Room<'a> {
    pub pieces: &'a [Piece],
    pub pushers: &'a [Pusher],
    /// The normal's Y on the steepest walkable ground.
    pub steepest: f32,
    /// `pieces` holds every solid within this distance of the start.
    pub reach: f32,
}

impl Room<'_> {
    /// Lets the moving solids push a capsule out of their way. The error is a pusher that the capsule has no room to
    /// escape.
    pub fn push(&self, size: Size, at: &mut Vec3) -> Result<(), GameObject> {
        let Some(&(first, _)) = self.pushers.first() else { return Ok(()) };
        let around = Obstacles { probe: &size.probe(), pieces: self.pieces };
        around.yield_to(self.pushers, &|_| true, at, 0.2 * size.radius, |_, _| ())?;
        if at.abs().max_element() > self.reach { Err(first) } else { Ok(()) }
    }

    /// Pushes a capsule out of what it overlaps, unless it starts deeper than `most`. Returns whether it is clear.
    pub fn depenetrate(&self, size: Size, at: &mut Vec3, most: f32) -> bool {
        let probe = &size.probe();
        let (all, mut moved) = (Obstacles { probe, pieces: self.pieces }, *at);
        for turn in 0.. {
            let Some((gap, deepest)) = all.deepest(moved, -3e-4) else { break };
            if -gap > most || moved.abs().max_element() > self.reach {
                return false;
            }
            if turn == MOST_DEFLECTIONS {
                if -gap > TOLERANCE * size.radius {
                    return false;
                }
                break;
            }
            all.glide(&mut moved, way_off(deepest.normal, self.steepest) * -gap, |_, _| false);
        }
        *at = moved;
        true
    }

    /// Returns the owner of the piece that a capsule overlaps most deeply.
    pub fn deepest(&self, size: Size, at: Vec3) -> Option<Source> {
        Obstacles { probe: &size.probe(), pieces: self.pieces }.deepest(at, 0.0).map(|(_, contact)| contact.source)
    }

    /// Grows a capsule towards `wanted` as far as there is room: first its radius, then its height. The feet go down
    /// with the radius until they are at `floor`.
    pub fn grow(&self, size: &mut Size, wanted: Size, at: &mut Vec3, floor: f32) {
        /// Each attempt adds at most this fraction of the radius, so that the capsule's axis never reaches a surface.
        const STEP: f32 = 0.5;

        let mut step = STEP;
        while size.radius < wanted.radius && step > 0.02 {
            let larger = Size::ball((size.radius * (1.0 + step)).min(wanted.radius));
            let mut moved = at.with_y((at.y - (larger.radius - size.radius)).max(floor.min(at.y)));
            if self.depenetrate(larger, &mut moved, STEP * larger.radius) && self.is_clear(larger, moved) {
                (*size, *at) = (larger, moved);
            } else {
                step *= 0.5;
            }
        }
        // Sweep a slightly smaller ball up from the top, so that a wall that the capsule touches doesn't stop it.
        let (head, wish) = (Size::ball(0.98 * size.radius), Vec3::Y * (wanted.height - size.height).max(0.0));
        let mut crown = *at + Vec3::Y * (size.height - head.height);
        let left = Obstacles { probe: &head.probe(), pieces: self.pieces }.advance(&mut crown, wish);
        // The capsule stops a little short of a ceiling, so that it can still walk under it.
        size.height = size.height.max(wanted.height - left.map_or(0.0, |(_, left)| left.y + 0.1 * size.radius));
        if left.is_some() {
            // What is in the way may be an edge, which the capsule can slip past.
            let taller = Size { height: (size.height + STEP * size.radius).min(wanted.height), ..*size };
            let mut moved = *at;
            if self.depenetrate(taller, &mut moved, size.radius) && self.is_clear(taller, moved) {
                (*size, *at) = (taller, moved);
            }
        }
    }

    fn is_clear(&self, size: Size, at: Vec3) -> bool {
        Obstacles { probe: &size.probe(), pieces: self.pieces }
            .deepest(at, -0.2 * TOLERANCE * size.radius - 3e-4)
            .is_none()
    }
}

//! Moving a probe among solids: sliding along them, and being pushed by those that move.

use glam::Vec3;
use orogen_core::GameObject;

use super::{Piece, Probe, Separation};
use crate::sim::Source;

/// The most times that one move is deflected before the rest of it is dropped.
pub(crate) const MOST_DEFLECTIONS: usize = 6;

/// The most that sliding along a slanted surface may multiply a push's length. A surface that needs more stops the
/// probe.
pub(crate) const MOST_LEVERAGE: f32 = 4.0;

/// Where a probe met a piece.
#[derive(Clone, Copy)]
pub(crate) struct Contact {
    pub source: Source,
    pub point: Vec3,
    pub normal: Vec3,
}

impl Contact {
    pub fn new(piece: &Piece, met: Separation) -> Self {
        Self { source: piece.source, point: met.point, normal: met.normal }
    }
}

/// A predicate that selects the solids that block a move.
pub(crate) type SourceFilter<'a> = &'a dyn Fn(Source) -> bool;

/// A collider that moved in this step, and where the probe would be if it had been attached to that collider.
pub(crate) type Pusher = (GameObject, Vec3);

/// Collide-and-slide movement of a probe among solids. Each solid is posed at the end of its path.
pub(crate) trait Collide {
    /// Moves `at` until it hits something. Returns the contact and the rest of the move.
    fn advance_among(&self, among: SourceFilter, at: &mut Vec3, by: Vec3) -> Option<(Contact, Vec3)>;

    /// Moves `at`, sliding along each thing that it meets, until `stops` returns true for a contact.
    fn glide_among(&self, among: SourceFilter, at: &mut Vec3, by: Vec3, mut stops: impl FnMut(Vec3, Contact) -> bool) {
        let (mut rest, mut last) = (by, None);
        for _ in 0..MOST_DEFLECTIONS {
            let Some((contact, left)) = self.advance_among(among, at, rest) else { return };
            if stops(*at, contact) {
                return;
            }
            rest = deflect(left, contact.normal, &mut last);
        }
    }

    /// Like `glide_among`, but lengthens each slide so that the probe still covers the full distance along `by`.
    fn shove_among(&self, among: SourceFilter, at: &mut Vec3, by: Vec3) {
        let (start, (direction, length)) = (*at, by.normalize_and_length());
        let (mut rest, mut last) = (by, None);
        for _ in 0..2 * MOST_DEFLECTIONS {
            let Some((contact, _)) = self.advance_among(among, at, rest) else { return };
            let slide = deflect(direction, contact.normal, &mut last);
            if slide.length() < 1.0 / MOST_LEVERAGE {
                return;
            }
            rest = slide * ((length - (*at - start).dot(direction)) / slide.length_squared());
        }
    }

    /// Lets moving solids push the probe out of their way, as far as `blockers` allow. `on_push` receives each pusher
    /// and the direction of its push. The error is a pusher that still penetrates the probe by more than `tolerance`.
    ///
    /// The sweep against each pusher uses their relative motion, so even a thin wall that crosses the probe within one
    /// step takes it along.
    fn yield_to(
        &self,
        pushers: &[Pusher],
        blockers: SourceFilter,
        at: &mut Vec3,
        tolerance: f32,
        mut on_push: impl FnMut(GameObject, Vec3),
    ) -> Result<(), GameObject> {
        let mut unsettled = Ok(());
        // One pusher can undo the work of another.
        for _ in 0..MOST_DEFLECTIONS {
            unsettled = Ok(());
            for &(pusher, carried) in pushers {
                let (mut clear, mut is_met) = (carried, false);
                self.glide_among(&|source| source.collider == pusher, &mut clear, *at - carried, |_, _| {
                    is_met = true;
                    false
                });
                let push = clear - *at;
                if is_met && push.length() > 0.01 * tolerance {
                    on_push(pusher, push.normalize());
                    self.shove_among(&|source| source.collider != pusher && blockers(source), at, push);
                    unsettled = if push.length() > tolerance { Err(pusher) } else { unsettled };
                }
            }
            if unsettled.is_ok() {
                break;
            }
        }
        unsettled
    }
}

/// Projects a move onto a surface, or onto the crease between that surface and the `last` one that was hit.
fn deflect(by: Vec3, normal: Vec3, last: &mut Option<Vec3>) -> Vec3 {
    let along = by.reject_from_normalized(normal);
    match last.replace(normal).filter(|other| along.dot(*other) < -1e-3 * along.length()) {
        Some(other) => by.project_onto_normalized(other.cross(normal).normalize_or_zero()),
        None => along,
    }
}

/// A probe and the convex pieces that have been gathered around it.
#[derive(Clone, Copy)]
pub(crate) struct Obstacles<'a> {
    pub probe: &'a Probe,
    pub pieces: &'a [Piece],
}

impl Collide for Obstacles<'_> {
    fn advance_among(&self, among: SourceFilter, at: &mut Vec3, by: Vec3) -> Option<(Contact, Vec3)> {
        let (direction, mut free) = by.normalize_and_length();
        let mut first = None;
        for piece in self.pieces.iter().take_while(|_| by != Vec3::ZERO).filter(|piece| among(piece.source)) {
            if let Some((along, met)) = self.probe.sweep(*at, direction, free, piece) {
                (free, first) = (along, Some(Contact::new(piece, met)));
            }
        }
        *at += if first.is_some() { direction * free } else { by };
        first.map(|contact| (contact, by - direction * free))
    }
}

impl Obstacles<'_> {
    /// The pieces that are within `margin` of the probe at a position, each with its gap.
    pub fn contacts(&self, at: Vec3, margin: f32) -> impl Iterator<Item = (f32, Contact)> {
        self.pieces.iter().filter_map(move |piece| {
            let met = self.probe.separation(at, piece).filter(|met| met.gap < margin)?;
            Some((met.gap, Contact::new(piece, met)))
        })
    }

    /// Returns the contact with the smallest gap, among those within `margin`.
    pub fn deepest(&self, at: Vec3, margin: f32) -> Option<(f32, Contact)> {
        self.contacts(at, margin).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    pub fn advance(&self, at: &mut Vec3, by: Vec3) -> Option<(Contact, Vec3)> {
        self.advance_among(&|_| true, at, by)
    }

    pub fn glide(&self, at: &mut Vec3, by: Vec3, stops: impl FnMut(Vec3, Contact) -> bool) {
        self.glide_among(&|_| true, at, by, stops);
    }
}

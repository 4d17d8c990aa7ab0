//! Moving a probe among solids: sliding along them, and being pushed by those that move.

use glam::Vec3;
use orogen_core::GameObject;

use super::{Piece, Probe, Separation};
use crate::sim::Source;

/// How often one move is turned aside before the rest of it is dropped.
pub(crate) const MOST_TURNS: usize = 6;

/// How many times its own length a push can take a probe along a slanting surface. A steeper one stops it.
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

/// Picks the solids that count for a move.
pub(crate) type Among<'a> = &'a dyn Fn(Source) -> bool;

/// A collider that has moved in this step, and where the probe would be if that had carried it along.
pub(crate) type Pusher = (GameObject, Vec3);

/// A probe in some surroundings. Each solid is at the end of its path.
pub(crate) trait Collide {
    /// Moves `at` until something stops it, and returns that with what is left of the move.
    fn advance_among(&self, among: Among, at: &mut Vec3, by: Vec3) -> Option<(Contact, Vec3)>;

    /// Moves `at`, sliding along each thing that it meets, until `stops` returns true for a contact.
    fn glide_among(&self, among: Among, at: &mut Vec3, by: Vec3, mut stops: impl FnMut(Vec3, Contact) -> bool) {
        let (mut rest, mut last) = (by, None);
        for _ in 0..MOST_TURNS {
            let Some((contact, left)) = self.advance_among(among, at, rest) else { return };
            if stops(*at, contact) {
                return;
            }
            rest = deflect(left, contact.normal, &mut last);
        }
    }

    /// The same, but each slide is lengthened so that it still gets as far in the direction of `by`.
    fn shove_among(&self, among: Among, at: &mut Vec3, by: Vec3) {
        let (start, (direction, length)) = (*at, by.normalize_and_length());
        let (mut rest, mut last) = (by, None);
        for _ in 0..2 * MOST_TURNS {
            let Some((contact, _)) = self.advance_among(among, at, rest) else { return };
            let slide = deflect(direction, contact.normal, &mut last);
            if slide.length() < 1.0 / MOST_LEVERAGE {
                return;
            }
            rest = slide * ((length - (*at - start).dot(direction)) / slide.length_squared());
        }
    }

    /// Has moving solids push the probe out of their way, as far as `blockers` let them. `on_push` gets each pusher
    /// and the direction of its push. Fails with a pusher that is left more than `tolerance` past the probe's surface.
    ///
    /// The probe is swept against each pusher from where it would be had that one carried it, so even a thin wall that
    /// passes it within a step takes it along.
    fn yield_to(
        &self,
        pushers: &[Pusher],
        blockers: Among,
        at: &mut Vec3,
        tolerance: f32,
        mut on_push: impl FnMut(GameObject, Vec3),
    ) -> Result<(), GameObject> {
        let mut unsettled = Ok(());
        // One pusher can undo the work of another.
        for _ in 0..MOST_TURNS {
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

/// What is left of a move along a surface, or along the crease between it and the `last` one that was met.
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
    fn advance_among(&self, among: Among, at: &mut Vec3, by: Vec3) -> Option<(Contact, Vec3)> {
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

    /// The one of those with the least gap.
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

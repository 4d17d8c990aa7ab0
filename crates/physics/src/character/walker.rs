//! Collide-and-slide movement of a capsule among convex pieces, with slopes, steps and falling.
//!
//! Positions are those of the feet, relative to where they were at the start of the step.

use glam::{Vec3, Vec3Swizzles};

use crate::query::{Contact, MOST_DEFLECTIONS, Obstacles};

/// The distance in metres within which the capsule touches or stands on a surface.
pub(super) const NEAR: f32 = 3e-3;

#[derive(Clone, Copy)]
pub(super) struct Walker<'a> {
    pub around: Obstacles<'a>,
    /// The normal's Y on the steepest walkable ground.
    pub steepest: f32,
    pub step_height: f32,
    /// The horizontal move that the character wants to make in this step.
    pub wish: Vec3,
}

impl Walker<'_> {
    /// Returns the contact, with the normal of the surface, if the character can stand on it.
    fn support(&self, at: Vec3, contact: Contact) -> Option<Contact> {
        if contact.normal.y >= self.steepest {
            return Some(contact);
        }
        // On the edge of a step the contact normal is steep though the step is level. An edge far up the capsule's side
        // counts only while climbing or on stairs, or the character could stand in the air beside a ledge.
        let inward = -contact.normal.with_y(0.0).normalize_or_zero();
        let is_over_ground = || {
            self.around
                .pieces
                .iter()
                .any(|piece| piece.cast_ray(at + Vec3::Y * NEAR, Vec3::NEG_Y, 2.0 * self.step_height).is_some())
        };
        let holds = || contact.normal.y >= 0.5 || self.wish.dot(inward) > 0.0 || is_over_ground();
        if contact.normal.y < 0.01 || contact.point.y - at.y > self.step_height + NEAR || !holds() {
            return None;
        }
        let above = contact.point + inward * 0.01 + Vec3::Y * 0.03;
        let hits = self.around.pieces.iter().filter_map(|piece| piece.cast_ray(above, Vec3::NEG_Y, 0.06));
        let (_, normal) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (normal.y.abs() >= self.steepest).then(|| Contact { normal: normal * normal.y.signum(), ..contact })
    }

    /// Returns the most level of the contacts that the character can stand on.
    fn footing(&self, at: Vec3) -> Option<Contact> {
        let (_, nearest) = self.around.deepest(at, NEAR)?;
        // Skip the edge of a neighbouring triangle of the same slope, whose contact normal looks gentler than the slope
        // is.
        let is_real = |contact: &Contact| {
            contact.point == nearest.point || (contact.point - nearest.point).dot(nearest.normal).abs() > 1e-3
        };
        let below = self.around.contacts(at, NEAR).map(|(_, contact)| contact).filter(is_real);
        let below = below.filter_map(|contact| Some((contact.normal.y, self.support(at, contact)?)));
        below.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, support)| support)
    }

    /// Snaps the capsule down to ground within `reach`, if there is any.
    fn settle(&self, at: &mut Vec3, reach: f32) -> Option<Contact> {
        let mut lowered = *at;
        self.around.advance(&mut lowered, Vec3::NEG_Y * reach)?;
        self.footing(lowered).inspect(|_| *at = lowered)
    }

    /// Like `settle`, but lets the capsule slip a little sideways, off an edge that it has just walked over.
    pub fn keep_to_ground(&self, at: &mut Vec3, reach: f32) -> Option<Contact> {
        let mut lowered = *at;
        let ground = self.fall(&mut lowered, reach)?;
        ((lowered - *at).xz().length() <= 0.25 * reach).then(|| *at = lowered).map(|()| ground)
    }

    /// Makes the horizontal move, up slopes and along walls. Returns the first wall that was hit.
    fn slide(&self, at: &mut Vec3) -> Option<Contact> {
        let (mut rest, mut first_wall, mut last_wall) = (self.wish, None, Vec3::ZERO);
        for _ in 0..MOST_DEFLECTIONS {
            let Some((contact, left)) = self.around.advance(at, rest) else { break };
            let (normal, level) = (contact.normal, left.with_y(0.0));
            if normal.y >= self.steepest {
                rest = level.with_y(-level.dot(normal) / normal.y);
                continue;
            }
            // A slope that is too steep counts as a vertical wall, so that walking into it gains no height.
            let wall = normal.with_y(0.0).normalize_or_zero();
            first_wall = first_wall.or(Some(contact));
            rest = level - wall * level.dot(wall).min(0.0);
            let is_cornered = wall.dot(last_wall) < 0.99 && rest.dot(last_wall) < 0.0;
            if is_cornered || rest.dot(self.wish) <= 0.0 {
                break;
            }
            last_wall = wall;
        }
        first_wall
    }

    /// Makes the horizontal move, stepping up if `ground` gives the height of the ground contact. Returns the obstacle
    /// that blocked the move.
    pub fn walk(&self, at: &mut Vec3, ground: Option<f32>) -> Option<Contact> {
        let mut over = *at;
        let wall = self.slide(at)?;
        let Some(ground) = ground.filter(|_| self.step_height > 0.0) else { return Some(wall) };
        let start = over.y;
        self.around.advance(&mut over, Vec3::Y * self.step_height);
        let next_wall = self.slide(&mut over);
        let gains = (over - *at).xz().dot(self.wish.xz()) > 0.05 * self.wish.length_squared();
        let drop = over.y - start + NEAR;
        if gains && self.settle(&mut over, drop).is_some_and(|step| step.point.y - ground <= self.step_height + NEAR) {
            *at = over;
            return next_wall;
        }
        Some(wall)
    }

    /// Drops the capsule by `metres`, and returns the ground that it landed on.
    pub fn fall(&self, at: &mut Vec3, metres: f32) -> Option<Contact> {
        let (start, mut landed, mut last) = (*at, None, None);
        self.around.glide(at, Vec3::NEG_Y * metres, |at, contact| {
            (landed, last) = (self.footing(at), Some(contact));
            landed.is_some()
        });
        // A character that is wedged between steep slopes counts as grounded, so that it can jump out.
        let is_wedged = at.distance(start) < 0.01 * metres;
        landed.or(last.filter(|_| is_wedged).map(|contact| Contact { normal: Vec3::Y, ..contact }))
    }
}

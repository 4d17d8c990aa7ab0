//! Local avoidance: steering round other characters.
//!
//! An agent first samples a fan of headings, for one that clears neighbours who are standing, slow or oncoming. It then
//! removes any part of its velocity that would close the gap to a neighbour too fast. In each pair only the agent
//! behind keeps its distance, and backs away if need be. So a crowd at a gate forms a queue instead of jamming in an
//! arch.

use std::ops::Range;

use glam::{DVec3, IVec2, Vec2, Vec3Swizzles};
use orogen_core::GameObject;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::planner::Goal;

/// In agent radii: `SIGHT` is the range for neighbours, and `MARGIN` is the gap to keep from them.
const SIGHT: f32 = 6.0;
const MARGIN: f32 = 0.4;
/// The shortest time in which an agent may close a gap, in seconds.
const CLOSING_TIME: f32 = 0.25;
const MOST_NEIGHBOURS: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub object: GameObject,
    pub position: DVec3,
    pub velocity: Vec2,
    pub radius: f32,
    pub height: f32,
    /// The preferred velocity: how an agent would move if it were alone.
    pub wish: Vec2,
    /// The direction of its route over the next few metres. Agents in one queue agree on it, and so on who is ahead.
    pub course: Vec2,
    /// The goal of an agent that has arrived.
    pub rests_at: Option<Goal>,
}

/// Another member of the crowd, relative to the one that is steering.
struct Neighbour<'a> {
    member: &'a Member,
    index: usize,
    offset: Vec2,
    gap: f32,
}

/// All characters, in a grid.
#[derive(Default)]
pub(crate) struct Crowd {
    pub members: Vec<Member>,
    cell: f64,
    sorted: Vec<([i32; 2], u32)>,
    cells: FxHashMap<[i32; 2], Range<usize>>,
}

impl Crowd {
    fn cell_of(&self, member: &Member) -> IVec2 {
        (member.position.xz() / self.cell).floor().as_ivec2()
    }

    pub fn index(&mut self) {
        self.cell = self.members.iter().map(|member| SIGHT * member.radius).fold(0.1, f32::max).into();
        self.sorted =
            self.members.iter().zip(0..).map(|(member, index)| (self.cell_of(member).into(), index)).collect();
        self.sorted.sort_unstable();
        self.cells.clear();
        for (place, (cell, _)) in self.sorted.iter().enumerate() {
            self.cells.entry(*cell).or_insert(place..place).end += 1;
        }
    }

    /// Returns a member's closest neighbours, nearest first.
    fn neighbours(&self, index: usize) -> SmallVec<[Neighbour<'_>; 32]> {
        let (me, mut found) = (&self.members[index], SmallVec::<[Neighbour; 32]>::new());
        let cells = (0..9).map(|at| self.cell_of(me).wrapping_add(IVec2::new(at % 3, at / 3) - 1).to_array());
        for &(_, other) in cells.filter_map(|cell| self.cells.get(&cell)).flat_map(|range| &self.sorted[range.clone()])
        {
            let member = &self.members[other as usize];
            let offset = (member.position - me.position).as_vec3();
            let is_near = offset.xz().length_squared() < ((SIGHT - 1.0) * me.radius + member.radius).powi(2);
            if is_near && other as usize != index && (-member.height..me.height).contains(&offset.y) {
                let gap = offset.xz().length() - me.radius - member.radius;
                found.push(Neighbour { member, index: other as usize, offset: offset.xz(), gap });
            }
        }
        found.sort_unstable_by(|a, b| a.gap.total_cmp(&b.gap).then(a.index.cmp(&b.index)));
        found.truncate(MOST_NEIGHBOURS);
        found
    }

    /// Returns a member's steered velocity, and whether it is next to an agent that has arrived at the same goal.
    /// `confine` deflects a velocity along the edge of the mesh.
    pub fn steer(&self, index: usize, goal: Goal, confine: impl Fn(Vec2) -> Vec2) -> (Vec2, bool) {
        let (me, mut neighbours) = (&self.members[index], self.neighbours(index));
        let (speed, margin) = (me.wish.length(), MARGIN * me.radius);
        let has_joined = neighbours.iter().any(|other| other.gap < 2.0 * margin && other.member.rests_at == Some(goal));
        neighbours.retain(|other| goal != Goal::Object(other.member.object));

        let goes_along = |other: &Neighbour| other.member.course.dot(me.course) > -0.7;
        let gives_way = |other: &Neighbour| match other.offset.dot(me.course + other.member.course) {
            ahead if goes_along(other) && ahead != 0.0 => ahead > 0.0,
            _ => other.member.wish != Vec2::ZERO && other.index < index,
        };
        // Each limit is the direction to a neighbour, and the highest speed allowed in that direction.
        let limit = |other: &Neighbour| {
            let towards = other.offset.normalize_or(Vec2::from_angle(index as f32));
            let room = if gives_way(other) { other.gap - margin } else { (other.gap - 0.25 * margin).max(0.0) };
            (towards, room / CLOSING_TIME + other.member.velocity.dot(towards).max(0.0))
        };
        let within =
            |velocity: Vec2, (towards, most): (Vec2, f32)| velocity - towards * (velocity.dot(towards) - most).max(0.0);

        // Queue behind a neighbour who is held up on the same course, instead of overtaking.
        let pace = |other: &Member| if other.course.dot(me.course) > 0.5 { other.wish } else { other.velocity };
        let is_passed = |other: &&Neighbour| !goes_along(other) || pace(other.member).length() < 0.6 * speed;
        let heading = clearest_heading(
            me,
            &SmallVec::<[_; MOST_NEIGHBOURS]>::from_iter(neighbours.iter().filter(is_passed)),
            &confine,
        );
        let velocity = neighbours.iter().rev().map(limit).fold(heading * speed, within);
        if velocity.abs_diff_eq(me.wish, 1e-3) {
            return (me.wish, has_joined);
        }
        // The last limit applied is the one best satisfied, so the nearest neighbour with right of way comes last.
        let is_crowded = neighbours.iter().any(|other| other.gap < 0.5 * margin && gives_way(other));
        let velocity = confine(if is_crowded { -0.15 * speed * me.course } else { velocity });
        let ahead = neighbours.iter().rev().filter(|other| gives_way(other));
        (ahead.map(limit).fold(velocity, within).clamp_length_max(speed), has_joined)
    }
}

/// Picks a heading from a fan of directions, scored by progress, clearance and closeness to the current heading.
fn clearest_heading(me: &Member, others: &[&Neighbour], confine: impl Fn(Vec2) -> Vec2) -> Vec2 {
    /// The cosine and the sine of each turn. Between a left and a right turn that tie, all agents take the same side.
    const FAN: [[f32; 2]; 7] =
        [[1.0, 0.0], [0.96, 0.28], [0.8, 0.6], [0.6, 0.8], [0.28, 0.96], [0.0, 1.0], [-0.6, 0.8]];

    let ((way, speed), before) = (me.wish.normalize_and_length(), me.velocity.normalize_or_zero());
    let horizon = (SIGHT - 2.0) * me.radius / speed;
    // The fraction of the time horizon for which a heading is free of collisions.
    let clear_for = |heading: Vec2| {
        let meets = |other: &&Neighbour| {
            let reach = (me.radius * (1.0 + 0.5 * MARGIN) + other.member.radius).min(0.999 * other.offset.length());
            let closing = heading * speed - other.member.velocity;
            let (along, squared) = (other.offset.dot(closing), closing.length_squared());
            let discriminant = along * along - squared * (other.offset.length_squared() - reach * reach);
            (along > 0.0 && discriminant > 0.0).then(|| (along - discriminant.sqrt()) / squared)
        };
        others.iter().filter_map(meets).fold(horizon, f32::min) / horizon
    };
    if clear_for(way) >= 1.0 {
        return way;
    }
    let turns = FAN.into_iter().flat_map(|[cos, sin]| [Vec2::new(cos, sin), Vec2::new(cos, -sin)]).skip(1);
    let scored = turns.map(|turn| {
        let heading = turn.rotate(way);
        let gain = turn.x.max(0.0);
        (clear_for(heading) * (0.4 + gain) + 0.15 * turn.x + 0.2 * heading.dot(before) + 0.03 * turn.y, heading)
    });
    let mut scored = SmallVec::<[_; 16]>::from_iter(scored);
    scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    // Moving neighbours will make room. To pass a standing one, the heading must stay on the mesh.
    let must_get_round = others.first().is_some_and(|other| other.member.wish == Vec2::ZERO);
    let is_open = |heading: &Vec2| !must_get_round || confine(*heading * speed).dot(*heading) > 0.7 * speed;
    scored.into_iter().map(|(_, heading)| heading).find(is_open).unwrap_or(way)
}

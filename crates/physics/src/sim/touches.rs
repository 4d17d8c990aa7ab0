//! From rapier's pairs of colliders to callbacks on behaviours.
//!
//! Touches are counted by object, not by collider. So a ball that rolls from tile to tile, or a
//! collider that is made anew at another size, does not leave and enter again.

use std::sync::Mutex;

use glam::Vec3;
use orogen_core::{Collision, CollisionKind, GameObject, World};
use rapier3d::prelude::{
    ColliderHandle, ColliderSet, CollisionEvent, ContactPair, EventHandler, RigidBodySet, SoftBodySet,
    SoftBodyTearEvent,
};
use rustc_hash::FxHashMap;

use super::Simulation;
use super::source::Source;
use super::table::Table;

/// A contact's point, normal and approach speed. The normal points from the second side to the first.
#[derive(Clone, Copy, Default)]
pub(crate) struct Impact {
    pub point: Vec3,
    pub normal: Vec3,
    pub speed: f32,
}

/// Two sources, the lesser first.
type Pair = [Source; 2];

/// For each side of a pair, whether to notify the collider's object, and whether to notify the body's object.
pub(super) type Audience = [[bool; 2]; 2];

pub(crate) struct Report {
    is_exit: bool,
    is_trigger: bool,
    pair: Pair,
    audience: Audience,
    impact: Impact,
}

impl Report {
    fn of_collision(is_exit: bool, pair: Pair, impact: Impact) -> Self {
        let audience = pair.map(|source| [true, source.body != source.collider]);
        Self { is_exit, is_trigger: false, pair, audience, impact }
    }

    /// Calls the behaviours of its audience.
    pub fn deliver(self, world: &mut World) {
        let ([first, second], Impact { point, normal, speed }) = (self.pair, self.impact);
        let kind = match (self.is_trigger, self.is_exit) {
            (false, false) => CollisionKind::Enter,
            (false, true) => CollisionKind::Exit,
            (true, false) => CollisionKind::TriggerEnter,
            (true, true) => CollisionKind::TriggerExit,
        };
        for ((own, other, normal), told) in
            [(first, second, normal), (second, first, -normal)].into_iter().zip(self.audience)
        {
            let (collider, other_collider, scatter) = (own.collider, other.collider, other.scatter.map(usize::from));
            let collision = Collision { other: other.body, other_collider, collider, scatter, point, normal, speed };
            for (listener, _) in [collider, own.body].into_iter().zip(told).filter(|(_, is_told)| *is_told) {
                world.tell_collision(listener, kind, &collision);
            }
        }
    }
}

/// What rapier reported in a step.
#[derive(Default)]
pub(super) struct Inbox(Mutex<Vec<(CollisionEvent, Impact)>>);

impl EventHandler for Inbox {
    fn handle_collision_event(
        &self,
        bodies: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        pair: Option<&ContactPair>,
    ) {
        // This is before the solver runs, so the velocities are still those of the approach.
        let impact = pair.filter(|_| event.started()).and_then(|pair| {
            let (manifold, contact) = pair.find_deepest_contact()?;
            let [first, second] = [pair.collider1, pair.collider2].map(|handle| &colliders[handle]);
            let point =
                first.position() * manifold.subshape_pos1().map_or(contact.local_p1, |pose| pose * contact.local_p1);
            let [own, other] = [first, second]
                .map(|part| part.parent().map_or(Vec3::ZERO, |body| bodies[body].velocity_at_point(point)));
            let away = manifold.data.normal;
            let normal = if pair.collider1 == event.collider1() { -away } else { away };
            Some(Impact { point, normal, speed: (own - other).dot(away).max(0.0) })
        });
        self.0.lock().into_iter().for_each(|mut events| events.push((event, impact.unwrap_or_default())));
    }

    fn handle_contact_force_event(&self, _: f32, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: f32) {}

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}

#[derive(Default)]
pub(crate) struct Touches {
    pub(super) inbox: Inbox,
    /// The events that are waiting to be delivered to behaviours.
    pub news: Vec<Report>,
    sources: Table<Source>,
    /// The sources of colliders that were removed since the last step. Rapier has yet to report that their contacts
    /// ended.
    retired: FxHashMap<ColliderHandle, Source>,
    /// How many pairs of shapes touch.
    counts: FxHashMap<Pair, u32>,
    ended: Vec<Pair>,
}

impl Touches {
    /// Returns the source of a live collider.
    pub fn source(&self, handle: ColliderHandle) -> Source {
        self.sources[handle]
    }

    pub(super) fn add_source(&mut self, handle: ColliderHandle, source: Source) {
        self.sources.insert(handle, source);
    }

    pub(super) fn retire_source(&mut self, handle: ColliderHandle) {
        self.retired.extend(self.sources.remove(handle).map(|source| (handle, source)));
    }

    pub fn begin(&mut self, [a, b]: [Source; 2], impact: Impact) {
        let pair = [a.min(b), a.max(b)];
        let count = self.counts.entry(pair).or_default();
        *count += 1;
        if *count == 1 {
            let normal = if a < b { impact.normal } else { -impact.normal };
            self.news.push(Report::of_collision(false, pair, Impact { normal, ..impact }));
        }
    }

    pub fn end(&mut self, [a, b]: [Source; 2]) {
        self.ended.push([a.min(b), a.max(b)]);
    }

    pub(super) fn report_trigger(&mut self, mut pair: [Source; 2], is_exit: bool, mut audience: Audience) {
        if pair[0] > pair[1] {
            pair.reverse();
            audience.reverse();
        }
        self.news.push(Report { is_exit, is_trigger: true, pair, audience, impact: Impact::default() });
    }

    /// Ends the step. Ended contacts are counted last, so that a touch that passes from one shape to another continues.
    pub(super) fn finish(&mut self) {
        for pair in self.ended.drain(..) {
            let Some(count) = self.counts.get_mut(&pair) else { continue };
            *count -= 1;
            if *count == 0 {
                self.counts.remove(&pair);
                self.news.push(Report::of_collision(true, pair, Impact::default()));
            }
        }
        self.news.sort_by_key(|report| (report.is_exit, report.pair, report.is_trigger));
    }
}

impl Simulation {
    pub(super) fn read_events(&mut self) {
        let mut events = self.touches.inbox.0.get_mut().map(std::mem::take).unwrap_or_default();
        for (event, impact) in events.drain(..) {
            let (touches, handles) = (&mut self.touches, [event.collider1(), event.collider2()]);
            let sources = handles.map(|handle| touches.retired.get(&handle).or(touches.sources.get(handle)).copied());
            let [Some(a), Some(b)] = sources else { continue };
            if event.stopped() {
                touches.end([a, b]);
                continue;
            }
            touches.begin([a, b], Impact { point: (self.origin + impact.point.as_dvec3()).as_vec3(), ..impact });
            for handle in handles {
                if let Some(body) = self.rapier.colliders.get(handle).and_then(|part| part.parent()) {
                    self.bodies[body].lag = Vec3::ZERO;
                }
            }
        }
        self.touches.inbox = Inbox(events.into());
        self.touches.retired.clear();
    }

    /// See [`Physics::touching`](crate::prelude::Physics::touching).
    pub fn touching(&self, object: GameObject) -> Vec<GameObject> {
        let entry = self.entry(object).copied().unwrap_or_default();
        let own = entry.body.map_or(entry.collider.as_slice(), |body| self.rapier.bodies[body].colliders());
        let mut others: Vec<_> = self.triggers.touching(object).collect();
        for &handle in own {
            let pairs =
                self.rapier.narrow_phase.contact_pairs_with(handle).filter(|pair| pair.has_any_active_contact());
            let shapes = pairs
                .map(|pair| if pair.collider1 == handle { pair.collider2 } else { pair.collider1 })
                .filter(|&other| self.rapier.colliders.contains(other));
            others.extend(shapes.map(|other| self.touches.source(other).body));
        }
        for (&character, state) in &self.characters {
            for source in &state.touching {
                others.extend((character == object).then_some(source.body));
                others.extend([source.body, source.collider].contains(&object).then_some(character));
            }
        }
        others.sort_unstable();
        others.dedup();
        others
    }
}

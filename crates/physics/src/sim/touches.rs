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
use super::table::Table;

/// Whose a shape is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Source {
    /// The object that has the collider, character or terrain.
    pub collider: GameObject,
    /// The object that has its body, or else the same.
    pub body: GameObject,
    pub scatter: Option<u8>,
}

/// How two things met. The normal points from the second to the first.
#[derive(Clone, Copy, Default)]
pub(crate) struct Impact {
    pub point: Vec3,
    pub normal: Vec3,
    pub speed: f32,
}

/// Two sources, the lesser first, and whether either is a trigger.
type Pair = ([Source; 2], bool);

pub(crate) struct Report {
    is_exit: bool,
    pair: Pair,
    impact: Impact,
}

impl Report {
    /// Tells the behaviours on both colliders' objects, and on their bodies'.
    pub fn deliver(self, world: &mut World) {
        let (([first, second], is_trigger), Impact { point, normal, speed }) = (self.pair, self.impact);
        let kind = match (is_trigger, self.is_exit) {
            (false, false) => CollisionKind::Enter,
            (false, true) => CollisionKind::Exit,
            (true, false) => CollisionKind::TriggerEnter,
            (true, true) => CollisionKind::TriggerExit,
        };
        for (own, other, normal) in [(first, second, normal), (second, first, -normal)] {
            let (collider, other_collider, scatter) = (own.collider, other.collider, other.scatter.map(usize::from));
            let collision = Collision { other: other.body, other_collider, collider, scatter, point, normal, speed };
            world.tell_collision(collider, kind, &collision);
            if own.body != collider {
                world.tell_collision(own.body, kind, &collision);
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
    /// What is to be told to behaviours.
    pub news: Vec<Report>,
    sources: Table<Source>,
    /// Those of colliders that were removed since the last step, which rapier has yet to report.
    retired: FxHashMap<ColliderHandle, Source>,
    /// How many pairs of shapes touch.
    counts: FxHashMap<Pair, u32>,
    ended: Vec<Pair>,
}

impl Touches {
    /// That of a collider that rapier has.
    pub fn source(&self, handle: ColliderHandle) -> Source {
        self.sources[handle]
    }

    pub(super) fn add_source(&mut self, handle: ColliderHandle, source: Source) {
        self.sources.insert(handle, source);
    }

    pub(super) fn retire_source(&mut self, handle: ColliderHandle) {
        self.retired.extend(self.sources.remove(handle).map(|source| (handle, source)));
    }

    pub fn begin(&mut self, [a, b]: [Source; 2], is_trigger: bool, impact: Impact) {
        let pair = ([a.min(b), a.max(b)], is_trigger);
        let count = self.counts.entry(pair).or_default();
        *count += 1;
        if *count == 1 {
            let normal = if a < b { impact.normal } else { -impact.normal };
            self.news.push(Report { is_exit: false, pair, impact: Impact { normal, ..impact } });
        }
    }

    pub fn end(&mut self, [a, b]: [Source; 2], is_trigger: bool) {
        self.ended.push(([a.min(b), a.max(b)], is_trigger));
    }

    /// Ends the step. Endings count last, so that a touch that passed from one shape to another goes on.
    pub(super) fn finish(&mut self) {
        for pair in self.ended.drain(..) {
            let Some(count) = self.counts.get_mut(&pair) else { continue };
            *count -= 1;
            if *count == 0 {
                self.counts.remove(&pair);
                self.news.push(Report { is_exit: true, pair, impact: Impact::default() });
            }
        }
        self.news.sort_unstable_by_key(|report| (report.is_exit, report.pair));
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
                touches.end([a, b], event.sensor());
                continue;
            }
            touches.begin([a, b], event.sensor(), impact);
            for handle in handles.into_iter().filter(|_| !event.sensor()) {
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
        let (narrow, mut others) = (&self.rapier.narrow_phase, Vec::new());
        for &handle in own {
            let solid = narrow
                .contact_pairs_with(handle)
                .map(|pair| (pair.collider1, pair.collider2, pair.has_any_active_contact()));
            let pairs = solid.chain(narrow.intersection_pairs_with(handle)).filter(|(.., is_touching)| *is_touching);
            let shapes = pairs
                .map(|(a, b, _)| if a == handle { b } else { a })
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

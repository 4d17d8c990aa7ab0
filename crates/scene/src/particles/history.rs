//! The record of what a particle system has emitted, kept for as long as the particles may live.
//!
//! Particles are numbered in order of birth. A particle's starting state follows from its number, the seed and its
//! [`Emission`], so the renderer can create it at any later time. One emission covers any number of particles.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DVec3, Quat, Vec3};
use orogen_core::{Component, Object, PreciseTransform};

use super::bounds::BoundsTracker;
use super::{Burst, EmitterShape, ParticleSpace, ParticleSystem};
use crate::Aabb;

/// The fields of a [`ParticleSystem`] that apply at a particle's birth, as they were then.
#[derive(Clone, Copy, PartialEq)]
#[expect(missing_docs, reason = "they are the system's own fields")]
pub struct Launch {
    pub lifetime: [f32; 2],
    pub shape: EmitterShape,
    /// The shape's size, multiplied by the object's scale.
    pub shape_size: Vec3,
    /// A unit vector.
    pub direction: Vec3,
    pub spread: f32,
    pub speed: [f32; 2],
    pub outward_speed: f32,
    /// The velocity inherited from the object.
    pub velocity: Vec3,
    pub size: [f32; 2],
}

/// Particles that were born at even intervals.
#[derive(Clone, Copy)]
pub struct Emission {
    /// The number of the first particle.
    pub first: u64,
    /// The number of particles, which is at least 1.
    pub count: u32,
    /// When the first was born, on the system's clock.
    pub time: f64,
    /// Seconds from one to the next.
    pub interval: f64,
    /// Where the emitter was for the first and for the last, in the system's space.
    pub poses: [(DVec3, Quat); 2],
    /// The system's settings when they were born.
    pub launch: Launch,
}

impl Emission {
    fn end(&self) -> u64 {
        self.first + u64::from(self.count)
    }

    /// When its last particle dies, at the latest.
    pub(super) fn expiry(&self) -> f64 {
        self.time + f64::from(self.count - 1) * self.interval + f64::from(self.launch.lifetime[1])
    }

    /// Whether `next` can be merged into this emission. Merging stops after a second, because the GPU measures from
    /// `time` in single precision.
    fn is_continued_by(&self, next: &Self) -> bool {
        let length = f64::from(self.count) * self.interval;
        (self.launch, self.interval) == (next.launch, next.interval)
            && [self.poses, next.poses].as_flattened().iter().all(|pose| *pose == self.poses[0])
            && (self.time + length - next.time).abs() < 1e-7
            && length < 1.0
            && self.count < ParticleSystem::MAX_PARTICLES
    }
}

/// The emitter's motion over an interval of the system's clock.
struct EmitterMotion {
    start: f64,
    seconds: f64,
    from: PreciseTransform,
    to: PreciseTransform,
}

impl EmitterMotion {
    fn pose_at(&self, time: f64) -> (DVec3, Quat) {
        if self.from == self.to || self.seconds == 0.0 {
            return (self.to.position, self.to.rotation);
        }
        let share = ((time - self.start) / self.seconds).clamp(0.0, 1.0);
        (self.from.position.lerp(self.to.position, share), self.from.rotation.slerp(self.to.rotation, share as f32))
    }
}

/// The state of a running [`ParticleSystem`] that the renderer reads. It is a component on the same object.
#[derive(Clone)]
pub struct ParticleHistory {
    id: u64,
    space: ParticleSpace,
    origin: DVec3,
    clock: f64,
    /// Where the object was, and how fast it went, when the clock last moved.
    pose: PreciseTransform,
    velocity: Vec3,
    /// The fraction of a particle that the rate has accumulated but not yet emitted.
    owed: f64,
    /// Bursts up to and including this time have been emitted.
    burst_until: f64,
    numbers: Range<u64>,
    emissions: VecDeque<Emission>,
    reach: BoundsTracker,
}

impl Component for ParticleHistory {
    const SAVED: bool = false;
    const CLONED: bool = false;
}

impl ParticleHistory {
    /// The most emissions that are kept. Beyond this, the oldest are dropped with their particles.
    pub const MAX_EMISSIONS: usize = 1 << 16;

    /// Returns the object's history, creating it if needed, and the object's pose in the system's space. Returns `None`
    /// if the pose is not finite.
    pub(super) fn of<'a>(object: &'a mut Object, system: &ParticleSystem) -> Option<(&'a mut Self, PreciseTransform)> {
        let (position, rotation) = match system.space {
            ParticleSpace::World => (object.precise_position(), object.rotation()),
            ParticleSpace::Local => (DVec3::ZERO, Quat::IDENTITY),
        };
        let pose = PreciseTransform { position, rotation, scale: object.scale() };
        if !(position.as_vec3().is_finite() && rotation.is_finite() && pose.scale.is_finite()) {
            return None;
        }
        if object.get::<Self>().is_none_or(|history| history.space != system.space) {
            object.add(Self::new(system, pose));
        }
        let history: &mut Self = object.get_mut()?;
        let position = position - history.origin;
        Some((history, PreciseTransform { position, ..pose }))
    }

    fn new(system: &ParticleSystem, pose: PreciseTransform) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);

        let (origin, pose) = (pose.position, PreciseTransform { position: DVec3::ZERO, ..pose });
        let mut history = Self {
            id: NEXT.fetch_add(1, Ordering::Relaxed),
            space: system.space,
            origin,
            clock: 0.0,
            pose,
            velocity: Vec3::ZERO,
            owed: 0.0,
            burst_until: -1.0,
            numbers: 0..0,
            emissions: VecDeque::new(),
            reach: BoundsTracker::default(),
        };
        // Prewarm in small steps, so that bursts and the steady stream stay roughly in order of birth.
        let (seconds, pieces) = (f64::from(system.lifetime[1]), if system.prewarm { 64 } else { 0 });
        for _ in 0..pieces {
            history.advance(system, pose, seconds / f64::from(pieces));
        }
        history
    }

    /// Whether its object was at this point of the world when the clock last moved.
    pub(super) fn is_at(&self, position: DVec3) -> bool {
        self.space == ParticleSpace::Local || (self.origin + self.pose.position).abs_diff_eq(position, 1e-4)
    }

    /// A unique id. A restarted system gets a history with a different one.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// The space of its poses.
    pub fn space(&self) -> ParticleSpace {
        self.space
    }

    /// The world position that poses and bounds in [`ParticleSpace::World`] are measured from, which is
    /// where the emitter started.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// Seconds for which the system has run.
    pub fn clock(&self) -> f64 {
        self.clock
    }

    /// The numbers of the particles that may be alive.
    pub fn numbers(&self) -> Range<u64> {
        self.numbers.clone()
    }

    /// The entries for the particles from this number on.
    pub fn emissions_from(&self, number: u64) -> impl Iterator<Item = &Emission> {
        self.emissions.range(self.emissions.partition_point(|emission| emission.end() <= number)..)
    }

    /// Returns a box in the system's space that contains every particle's sprite.
    pub fn bounds(&self, system: &ParticleSystem) -> Aabb {
        self.reach.bounds(system)
    }

    /// Advances the clock and moves the emitter. Returns whether the system has nothing left to show or to emit.
    pub(super) fn advance(&mut self, system: &ParticleSystem, pose: PreciseTransform, seconds: f64) -> bool {
        let motion = EmitterMotion { start: self.clock, seconds, from: self.pose, to: pose };
        if seconds > 0.0 {
            self.velocity = ((pose.position - self.pose.position) / seconds).clamp_length_max(1e4).as_vec3();
        }
        (self.clock, self.pose) = (self.clock + seconds, pose);
        let launch = self.launch(system, pose);
        let stop = system.duration.map_or(f64::INFINITY, f64::from);

        // What is born and dies within one long frame is left out.
        let oldest = self.clock - f64::from(system.lifetime[1]);
        let (start, rate) = (motion.start.max(oldest), f64::from(system.rate));
        let earned = self.owed + rate * (self.clock.min(stop) - start).max(0.0);
        if earned >= 1.0 {
            self.record(&motion, launch, earned as u32, start + (1.0 - self.owed) / rate, rate.recip());
        }
        self.owed = earned.fract();

        let mut is_due = rate > 0.0 && self.clock < stop;
        for burst in &system.bursts {
            for time in times_after(burst, self.burst_until.max(oldest)).take_while(|time| *time < stop) {
                if time > self.clock {
                    is_due = true;
                    break;
                }
                self.record(&motion, launch, burst.count, time, 0.0);
            }
        }
        self.burst_until = self.clock;

        self.reach.advance(system, self.clock);
        self.forget_the_dead();
        // A system that is only waiting for code to emit particles has not begun.
        let has_begun = self.numbers.end > 0 || rate > 0.0 || !system.bursts.is_empty();
        has_begun && !is_due && self.numbers.is_empty()
    }

    pub(super) fn emit(&mut self, system: &ParticleSystem, pose: PreciseTransform, count: u32) {
        let motion = EmitterMotion { start: self.clock, seconds: 0.0, from: pose, to: pose };
        self.record(&motion, self.launch(system, pose), count, self.clock, 0.0);
        self.forget_the_dead();
    }

    fn launch(&self, system: &ParticleSystem, pose: PreciseTransform) -> Launch {
        let ParticleSystem { lifetime, shape, spread, speed, outward_speed, size, .. } = *system;
        let (shape_size, direction) = (system.shape_size * pose.scale, system.direction.normalize());
        let velocity = self.velocity * system.inherit_velocity;
        Launch { lifetime, shape, shape_size, direction, spread, speed, outward_speed, velocity, size }
    }

    fn record(&mut self, motion: &EmitterMotion, launch: Launch, count: u32, time: f64, interval: f64) {
        let Some(last) = count.checked_sub(1) else { return };
        let poses = [time, time + f64::from(last) * interval].map(|time| motion.pose_at(time));
        let emission = Emission { first: self.numbers.end, count, time, interval, poses, launch };
        self.numbers.end = emission.end();
        self.reach.add(&emission);
        match self.emissions.back_mut() {
            Some(latest) if latest.is_continued_by(&emission) => latest.count += count,
            _ => self.emissions.push_back(emission),
        }
    }

    fn forget_the_dead(&mut self) {
        let mut first = self.numbers.start.max(self.numbers.end.saturating_sub(ParticleSystem::MAX_PARTICLES.into()));
        while let Some(oldest) = self.emissions.front() {
            if oldest.expiry() > self.clock && oldest.end() > first && self.emissions.len() <= Self::MAX_EMISSIONS {
                let overdue = self.clock - oldest.time - f64::from(oldest.launch.lifetime[1]);
                let dead = if overdue > 0.0 { (overdue / oldest.interval) as u64 } else { 0 };
                first = first.max(oldest.first + dead.min(oldest.count.into()));
                break;
            }
            first = first.max(oldest.end());
            self.emissions.pop_front();
        }
        self.numbers.start = first;
    }
}

/// The times at which a burst comes, in order.
fn times_after(burst: &Burst, after: f64) -> impl Iterator<Item = f64> + use<> {
    let (time, every) = (f64::from(burst.time), burst.every.map_or(0.0, f64::from));
    let turns = if every > 0.0 { ((after - time) / every) as u64..u64::MAX } else { 0..1 };
    turns.map(move |turn| time + turn as f64 * every).filter(move |time| *time > after)
}

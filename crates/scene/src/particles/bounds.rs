//! Conservative bounds for a system's particles, found without simulating them.

use glam::{Vec3, Vec3A};

use super::{Emission, EmitterShape, ParticleCollision, ParticleSpace, ParticleSystem};
use crate::Aabb;

/// The extreme values of two generations of particles. Particles are born into the younger generation, which replaces
/// the older once that has expired. No value therefore affects the bounds for much more than two lifetimes.
#[derive(Clone, Default)]
pub(super) struct BoundsTracker {
    older: Generation,
    younger: Generation,
}

#[derive(Clone, Copy, Default)]
struct Generation {
    births: Aabb,
    expiry: f64,
    lifetime: f32,
    speed: f32,
    size: f32,
    /// `None` until its particles have moved.
    forces: Option<Forces>,
}

/// The most acceleration and wind along each axis, and the least drag.
#[derive(Clone, Copy)]
struct Forces {
    push: Vec3,
    wind: Vec3,
    drag: f32,
}

impl Forces {
    /// The largest acceleration along an axis from the noise in `simulate.wgsl`, as a multiple of `noise`.
    const STRONGEST_NOISE: f32 = 2.1;

    fn of(system: &ParticleSystem, earlier: Option<Self>) -> Self {
        // A bounce off a slope, or a rotation of the object, can redirect any force along any axis.
        let is_mixed = system.collision == ParticleCollision::Bounce || system.space == ParticleSpace::Local;
        let spread = |along: Vec3| if is_mixed { Vec3::splat(along.length()) } else { along };
        let (push, wind) = (system.gravity.abs() + Self::STRONGEST_NOISE * system.noise, system.wind.abs());
        let now = Self { push: spread(push), wind: spread(wind), drag: system.drag };
        let Self { push, wind, drag } = earlier.unwrap_or(now);
        Self { push: push.max(now.push), wind: wind.max(now.wind), drag: drag.min(now.drag) }
    }
}

impl BoundsTracker {
    pub fn add(&mut self, emission: &Emission) {
        let (all, launch) = (&mut self.younger, &emission.launch);
        let radius = if launch.shape == EmitterShape::Point { 0.0 } else { launch.shape_size.length() / 2.0 };
        let speed = launch.speed[1].max(-launch.speed[0]) + launch.outward_speed.abs() + launch.velocity.length();
        all.births = all.births.union(Aabb::around(emission.poses.map(|pose| pose.0.as_vec3())).grown(radius));
        all.expiry = all.expiry.max(emission.expiry());
        all.lifetime = all.lifetime.max(launch.lifetime[1]);
        all.speed = all.speed.max(speed);
        all.size = all.size.max(launch.size[1]);
    }

    pub fn advance(&mut self, system: &ParticleSystem, clock: f64) {
        for generation in [&mut self.older, &mut self.younger] {
            generation.forces = Some(Forces::of(system, generation.forces));
        }
        if self.older.expiry <= clock {
            self.older = std::mem::take(&mut self.younger);
        }
    }

    pub fn bounds(&self, system: &ParticleSystem) -> Aabb {
        let of = |Generation { births, lifetime, speed, size, forces, .. }| {
            let Forces { push, wind, drag } = Forces::of(system, forces);
            // Drag cancels a starting velocity, and caps the speed gained from a force, after about this long.
            let memory = lifetime.min(drag.abs().recip());
            let travel = speed * memory + wind * lifetime + push * lifetime * memory.min(lifetime / 2.0);
            let streak = (speed + wind.length() + push.length() * memory) * system.stretch;
            let margin = Vec3A::from(travel + streak + size * system.most_growth());
            Aabb::new(births.min - margin, births.max + margin)
        };
        [self.older, self.younger].into_iter().filter(|generation| !generation.births.is_empty()).map(of).collect()
    }
}

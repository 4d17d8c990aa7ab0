//! A system and its emissions as the shaders read them.

use std::f32::consts::TAU;

use bytemuck::Zeroable;
use glam::{DAffine3, DVec3, Mat4, UVec2, Vec2, Vec3, Vec4};
use orogen_core::ObjectRef;
use orogen_scene::particles::{Emission, Flipbook, ParticleBlend, ParticleHistory, ParticleSystem};

use crate::gpu::bits;

const KEYS: usize = ParticleSystem::MAX_KEYS;
const TICKS_PER_SECOND: f64 = 1e6;

/// Times are whole microseconds that wrap, so that ages stay exact however long a game runs.
fn ticks(seconds: f64) -> u32 {
    (seconds * TICKS_PER_SECOND).round() as u64 as u32
}

/// What is lost when a position is rounded to `f32`.
fn remainder(position: DVec3) -> Vec4 {
    (position - position.as_vec3().as_dvec3()).as_vec3().extend(0.0)
}

gpu_struct! {
    "System" in super::SIMULATE.parts.concat();
    pub(super) struct SystemRow {
        to_render: Mat4,
        remainder: Vec4,
        gravity: Vec3,
        drag: f32,
        wind: Vec3,
        noise: f32,
        noise_scale: f32,
        noise_turns: u32,
        bounce: f32,
        friction: f32,
        first: u32,
        pub count: u32,
        made: u32,
        mask: u32,
        emissions: u32,
        now: u32,
        seed: u32,
        collision: u32,
        rotation: Vec2,
        spin: Vec2,
        frames: UVec2,
        fps: f32,
        flags: u32,
        stretch: f32,
        softness: f32,
        most_growth: f32,
        padding: u32,
        colors: [Vec4; KEYS],
        keys: [Vec4; KEYS],
    }
}

/// A curve's key by index, where the last is repeated and an empty curve is `constant`.
fn key<T: Copy>(curve: &[(f32, T)], index: usize, constant: T) -> (f32, T) {
    curve.get(index).or(curve.last()).copied().unwrap_or((0.0, constant))
}

impl SystemRow {
    pub fn new(object: ObjectRef, system: &ParticleSystem, history: &ParticleHistory, to_render: &DAffine3) -> Self {
        let (numbers, from_world) = (history.numbers(), to_render.matrix3.as_mat3().transpose());
        let Flipbook { columns, rows, fps } = system.flipbook.unwrap_or_default();
        let is_additive = system.blend == ParticleBlend::Additive;
        let color_key = |index| key(&system.color_over_life, index, orogen_scene::Color::WHITE);
        Self {
            to_render: to_render.as_affine3a().into(),
            remainder: remainder(to_render.translation),
            gravity: from_world * system.gravity,
            drag: system.drag,
            wind: from_world * system.wind,
            noise: system.noise,
            noise_scale: TAU / 2.0 / system.noise_size,
            noise_turns: (f64::from(system.noise_frequency) * 2f64.powi(32) / TICKS_PER_SECOND) as u32,
            bounce: system.bounce,
            friction: system.friction,
            first: numbers.start as u32,
            count: (numbers.end - numbers.start) as u32,
            now: ticks(history.clock()),
            // Invert the object's slot, so that default seeds differ from the small seeds that users write.
            seed: system.seed.unwrap_or(!(object.id().slot() as u32)),
            collision: system.collision as u32,
            rotation: system.rotation.map(f32::to_radians).into(),
            spin: system.spin.map(f32::to_radians).into(),
            frames: UVec2::new(columns, rows),
            fps: fps.unwrap_or(-1.0),
            flags: bits([is_additive, system.lit && !is_additive, system.texture.is_some()]),
            stretch: system.stretch,
            softness: system.softness,
            most_growth: system.most_growth(),
            colors: std::array::from_fn(|index| color_key(index).1.to_vec4() * system.color.to_vec4()),
            keys: std::array::from_fn(|index| {
                let (time, growth) = key(&system.size_over_life, index, 1.0);
                Vec4::new(color_key(index).0, time, growth, 0.0)
            }),
            ..Self::zeroed()
        }
    }

    /// Fills in the ring's state. It holds the particles before number `made`, and `emissions` rows describe the rest.
    pub fn holding(self, capacity: u32, made: u64, emissions: usize) -> Self {
        Self { mask: capacity - 1, made: (made as u32).wrapping_sub(self.first), emissions: emissions as u32, ..self }
    }
}

gpu_struct! {
    "Emission" in super::SIMULATE.parts.concat();
    pub(super) struct EmissionRow {
        rotations: [Vec4; 2],
        remainder: Vec4,
        start: Vec3,
        first: u32,
        way: Vec3,
        count: u32,
        shape_size: Vec3,
        shape: u32,
        direction: Vec3,
        cone: f32,
        velocity: Vec3,
        outward_speed: f32,
        lifetime: [f32; 2],
        speed: [f32; 2],
        size: [f32; 2],
        born: u32,
        interval: f32,
    }
}

impl EmissionRow {
    pub fn new(emission: &Emission) -> Self {
        let Emission { first, count, time, interval, poses: [(start, from), (end, to)], launch } = *emission;
        Self {
            rotations: [from.into(), if from.dot(to) < 0.0 { -to } else { to }.into()],
            remainder: remainder(start),
            start: start.as_vec3(),
            first: first as u32,
            way: (end - start).as_vec3(),
            count,
            shape_size: launch.shape_size,
            shape: launch.shape as u32,
            direction: launch.direction,
            cone: 2.0 * (launch.spread.to_radians() / 2.0).sin().powi(2),
            velocity: launch.velocity,
            outward_speed: launch.outward_speed,
            lifetime: launch.lifetime,
            speed: launch.speed,
            size: launch.size,
            born: ticks(time),
            interval: if count > 1 { (interval * TICKS_PER_SECOND) as f32 } else { 0.0 },
        }
    }
}

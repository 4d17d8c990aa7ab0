//! The `particles` benchmark: a fountain of lit, sorted particles in swirling air.

use orogen::prelude::*;

use super::scenes::{Kit, camera, sun};

/// Builds the scene. `count` particles are alive in every frame, and nearly all are in view.
pub(super) fn build(world: &mut World, kit: &Kit, count: u32) -> Result {
    const LIFETIME: f32 = 4.0;

    camera(world, |_| (vec3(0.0, 14.0, 56.0), vec3(0.0, -2.0, -56.0)));
    sun(world, None);
    kit.floor(world, 80.0);
    world.spawn("fountain").with(ParticleSystem {
        rate: count as f32 / LIFETIME,
        lifetime: [LIFETIME; 2],
        prewarm: true,
        shape: EmitterShape::Ring,
        shape_size: Vec3::splat(16.0),
        spread: 14.0,
        speed: [21.0, 24.0],
        outward_speed: 2.0,
        gravity: Vec3::Y * -9.81,
        drag: 0.15,
        noise: 4.0,
        noise_size: 5.0,
        size: [0.04, 0.1],
        color_over_life: vec![(0.0, Color::WHITE), (0.4, [2.0, 0.9, 0.2].into()), (1.0, [0.2, 0.6, 2.0, 0.3].into())],
        seed: Some(1),
        ..ParticleSystem::default()
    });
    Ok(())
}

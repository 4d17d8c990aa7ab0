//! The `particles` benchmark: a fountain of lit, sorted particles in swirling air.

use orogen::prelude::*;
use orogen::{EmitterShape, ParticleSystem};

/// `count` are alive in every frame, and nearly all are in view.
pub fn build(world: &mut World, count: u32) -> Result {
    const LIFETIME: f32 = 4.0;

    world.spawn("camera").at([0.0, 14.0, 56.0]).looking_at([0.0, 12.0, 0.0]).with(Camera {
        antialiasing: Antialiasing::None,
        bloom: 0.0,
        ambient_occlusion: 0.0,
        ..Camera::perspective(45.0)
    });
    world.spawn("sun").looking_at([1.0, -2.0, -1.0]).with(Light::directional(3.0).with_shadows(false));
    let floor = MeshRenderer::new(Mesh::cube(), Material::new(Color::grey(0.4)));
    world.spawn("floor").at([0.0, -0.5, 0.0]).scaled([80.0, 1.0, 80.0]).with(floor);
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

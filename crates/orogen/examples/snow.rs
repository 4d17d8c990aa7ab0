//! Snow at dusk: flakes that drift, catch the light of a lamp, and settle on the terrain.

use orogen::prelude::*;
use orogen::{EmitterShape, ParticleCollision, ParticleSystem};

pub(crate) fn setup(world: &mut World) -> Result {
    let dusk = Color::hex(0x33446b);
    *world.environment_mut() = Environment::plain(dusk, [0.17, 0.23, 0.42]);
    world.environment_mut().fog = Some(Fog { color: dusk, density: 0.035, ..Fog::default() });
    world.spawn("camera").at([0.0, 1.8, 11.0]).looking_at([0.0, 2.4, 0.0]).with(Camera::perspective(45.0));
    let hollow = |x: f32, z: f32| (x * x + (z - 6.0).powi(2)) / 260.0 + 0.15 * (x * 0.7).sin() * (z * 0.5).cos();
    world.spawn("terrain").with(Terrain {
        layers: vec![TerrainLayer::generated("snow", Look::Snow)],
        scatter: vec![Scatter { min_height: Some(0.7), ..Scatter::of_prop(Prop::Pine, 0.02) }],
        ..Terrain::from_fn(129, 129, 0.75, hollow)?
    });
    let post = MeshRenderer::new(Mesh::cylinder(), Material::new(Color::grey(0.03)));
    let globe = MeshRenderer::new(Mesh::sphere(), Material::unlit([24.0, 14.0, 6.0]));
    world.spawn("post").at([2.2, 1.6, 2.0]).scaled([0.1, 3.4, 0.1]).with(post);
    let lamp = Light::point(22.0, 14.0).with_color([1.0, 0.65, 0.32]);
    world.spawn("lamp").at([2.2, 3.45, 2.0]).scaled([0.34; 3]).with(globe).with(lamp);

    world.spawn("snow").at([-3.0, 10.0, 0.0]).with(ParticleSystem {
        rate: 1500.0,
        prewarm: true,
        lifetime: [11.0, 13.0],
        shape: EmitterShape::Box,
        shape_size: vec3(28.0, 1.0, 24.0),
        speed: [0.0, 0.0],
        gravity: Vec3::Y * -2.2,
        drag: 2.0,
        wind: vec3(0.5, 0.0, 0.0),
        noise: 0.8,
        noise_size: 1.5,
        collision: ParticleCollision::Stick,
        size: [0.03, 0.07],
        color: Color::grey(2.0),
        size_over_life: vec![(0.0, 0.0), (0.05, 1.0), (0.85, 1.0), (1.0, 0.0)],
        seed: Some(1),
        ..ParticleSystem::default()
    });
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

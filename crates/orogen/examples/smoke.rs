//! Smoke from a chimney: lit, sorted puffs from a flipbook, which grow as the wind takes them.

use orogen::prelude::*;
use orogen::{Flipbook, ParticleSystem};

/// Sixteen frames of a puff whose billows roll, and which frays as they go on.
fn puffs(x: u32, y: u32) -> Color {
    let (time, place) = ((y / 64 * 4 + x / 64) as f32 / 15.0, vec2((x % 64) as f32, (y % 64) as f32) / 31.5 - 1.0);
    let (mut at, mut billows) = (place * 2.6, 0.0);
    for weight in [0.5, 0.3, 0.2, 0.12] {
        at += 0.6 * vec2((at.y + 3.0 * time).sin(), (at.x - 2.0 * time).cos());
        billows += weight * at.x.sin() * at.y.cos();
        at = at.rotate(vec2(1.1, 1.4)) + 1.7;
    }
    let body = (1.0 - place.length_squared()).max(0.0);
    let density = body * (body + billows * (1.0 + time)) * 1.4;
    Color::grey((0.8 + 0.4 * billows).min(1.0)).with_alpha(density.clamp(0.0, 1.0))
}

pub(crate) fn setup(world: &mut World) -> Result {
    world.spawn("camera").at([7.0, 3.0, 27.0]).looking_at([7.0, 8.5, 0.0]).with(Camera::perspective(42.0));
    world.spawn("sun").looking_at([1.0, -0.55, -0.45]).with(Light::directional(5.0));
    let (grass, brick) = (Material::matte(Color::hex(0x6f7852)), Handle::new(Material::matte(Color::hex(0x8f6050))));
    world.spawn("ground").scaled([4000.0; 3]).with(MeshRenderer::new(Mesh::grid(32, 32), grass));
    world.spawn("works").at([-1.0, 1.2, -1.0]).scaled([8.0, 2.4, 4.0]).with(MeshRenderer::new(Mesh::cube(), &brick));
    world.spawn("stack").at([-3.0, 3.0, 0.0]).scaled([1.0, 6.0, 1.0]).with(MeshRenderer::new(Mesh::cylinder(), &brick));

    world.spawn("smoke").at([-3.0, 6.0, 0.0]).with(ParticleSystem {
        rate: 22.0,
        prewarm: true,
        lifetime: [8.0, 12.0],
        speed: [2.8, 3.8],
        drag: 0.6,
        wind: vec3(2.4, 0.55, 0.0),
        noise: 0.55,
        noise_size: 2.5,
        size: [0.8, 1.3],
        size_over_life: vec![(0.0, 0.8), (0.2, 2.6), (1.0, 7.0)],
        color_over_life: vec![
            (0.0, Color::grey(0.2).with_alpha(0.0)),
            (0.01, Color::grey(0.25).with_alpha(0.9)),
            (0.35, Color::grey(0.75).with_alpha(0.55)),
            (1.0, Color::grey(0.95).with_alpha(0.0)),
        ],
        rotation: [0.0, 360.0],
        spin: [-20.0, 20.0],
        texture: Some(Handle::new(Image::from_fn(256, 256, puffs).into())),
        flipbook: Some(Flipbook::new(4, 4)),
        seed: Some(1),
        ..ParticleSystem::default()
    });
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

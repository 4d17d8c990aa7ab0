//! A campfire: additive flames that change colour and size as they rise, and embers in swirling air.

use orogen::prelude::*;
use orogen::{EmitterShape, ParticleBlend, ParticleSystem};

/// A tongue of flame that narrows and wavers towards its tip.
fn tongue(x: u32, y: u32) -> Color {
    let (across, up) = (x as f32 / 31.5 - 1.0, 1.0 - y as f32 / 63.0);
    let width = 1.3 * up.sqrt() * (1.0 - up) + 1e-3;
    let inside = 1.0 - ((across - 0.25 * up * (up * 8.0).sin()) / width).powi(2);
    Color::WHITE.with_alpha(inside.max(0.0) * (up * 4.0).min(1.0))
}

pub(crate) fn setup(world: &mut World) -> Result {
    *world.environment_mut() = Environment::plain([0.003, 0.005, 0.011], [0.015, 0.025, 0.055]);
    // With each channel left to clip, the heart of the fire turns yellow.
    let camera = Camera { tone_mapping: ToneMapping::None, ..Camera::perspective(38.0) };
    world.spawn("camera").at([0.0, 1.3, 3.7]).looking_at([0.0, 0.7, 0.0]).with(camera);
    world.spawn("ground").scaled([600.0; 3]).with(MeshRenderer::new(Mesh::plane(), Material::matte(Color::grey(0.2))));
    let stone = MeshRenderer::new(Mesh::sphere(), Material::matte(Color::grey(0.3)));
    let log = MeshRenderer::new(Mesh::cylinder(), Material::matte(Color::hex(0x3a2618)));
    for turn in (0..13).map(|step| step as f32) {
        let (around, lump) = (Vec2::from_angle(turn * 0.483), 0.26 + 0.05 * (turn * 2.4).sin());
        let at = |radius: f32, height| [around.x * radius, height, around.y * radius];
        world.spawn("stone").at(at(0.68, 0.04)).scaled([lump * 1.2, lump * 0.8, lump * 1.1]).with(stone.clone());
        if turn % 2.0 == 1.0 {
            let lean = [0.0, -turn * 27.7, 58.0];
            world.spawn("log").at(at(0.27, 0.15)).rotated(lean).scaled([0.1, 0.6, 0.1]).with(log.clone());
        }
    }
    world
        .spawn("glow")
        .at([0.0, 0.65, 0.0])
        .with(Light::point(5.0, 9.0).with_color([1.0, 0.45, 0.15]).with_shadows(true));

    let hot = ParticleSystem {
        shape: EmitterShape::Disc,
        shape_size: Vec3::splat(0.55),
        blend: ParticleBlend::Additive,
        color_over_life: vec![
            (0.0, [2.0, 1.0, 0.25, 0.0].into()),
            (0.15, [2.0, 0.6, 0.08, 0.4].into()),
            (0.55, [1.6, 0.3, 0.03, 0.4].into()),
            (1.0, [0.8, 0.06, 0.01, 0.0].into()),
        ],
        seed: Some(1),
        ..ParticleSystem::default()
    };
    world.spawn("flames").at([0.0, 0.25, 0.0]).with(ParticleSystem {
        rate: 110.0,
        lifetime: [0.5, 1.0],
        speed: [0.1, 0.5],
        outward_speed: -0.2,
        gravity: Vec3::Y * 2.2,
        noise: 0.9,
        noise_size: 0.4,
        noise_frequency: 1.5,
        size: [0.35, 0.6],
        size_over_life: vec![(0.0, 0.6), (0.3, 1.0), (1.0, 0.45)],
        rotation: [-15.0, 15.0],
        texture: Some(Handle::new(Image::from_fn(64, 64, tongue).into())),
        ..hot.clone()
    });
    world.spawn("embers").at([0.0, 0.4, 0.0]).with(ParticleSystem {
        rate: 45.0,
        lifetime: [1.0, 2.4],
        spread: 35.0,
        drag: 1.5,
        wind: vec3(0.2, 0.9, 0.0),
        noise: 2.5,
        noise_size: 0.5,
        size: [0.006, 0.016],
        stretch: 0.03,
        color: Color::grey(14.0),
        ..hot
    });
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

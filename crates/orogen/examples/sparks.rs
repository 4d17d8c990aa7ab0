//! Sparks that stretch along their way and bounce on terrain. Space emits a shower from code.

use orogen::prelude::*;
use orogen::{EmitParticles, ParticleBlend, ParticleCollision, ParticleSystem};

#[derive(Clone)]
struct Shower;

impl Behaviour for Shower {
    fn update(&mut self, me: &mut Object) {
        if me.input().pressed(Key::Space) {
            me.emit_particles(2000).unwrap_or_else(|error| me.world.fail(error));
        }
    }
}

pub(crate) fn setup(world: &mut World) -> Result {
    *world.environment_mut() = Environment::plain(Color::hex(0x080b16), [0.03, 0.04, 0.08]);
    world.spawn("camera").at([0.8, 2.0, 7.0]).looking_at([0.6, 0.8, 0.0]).with(Camera::perspective(38.0));
    let ground = Terrain::from_fn(129, 129, 0.25, |x, z| 0.15 * (x * 1.1).sin() * (z * 0.9).cos())?;
    world.spawn("terrain").with(Terrain { layers: vec![TerrainLayer::generated("rock", Look::Rock)], ..ground });
    let pipe = MeshRenderer::new(Mesh::cylinder(), Material::new(Color::grey(0.3)));
    world.spawn("pipe").at([-3.05, 0.2, 0.0]).rotated([0.0, 0.0, -35.0]).scaled([0.14, 1.5, 0.14]).with(pipe);
    world.spawn("glow").at([-1.8, 1.6, 0.4]).with(Light::point(9.0, 12.0).with_color([1.0, 0.55, 0.25]));

    world.spawn("sparks").at([-2.6, 0.84, 0.0]).rotated([0.0, 0.0, -35.0]).with(Shower).with(ParticleSystem {
        rate: 600.0,
        lifetime: [1.2, 3.0],
        spread: 16.0,
        speed: [3.0, 7.5],
        gravity: Vec3::Y * -9.81,
        drag: 0.3,
        collision: ParticleCollision::Bounce,
        bounce: 0.55,
        friction: 0.15,
        size: [0.005, 0.016],
        stretch: 0.05,
        blend: ParticleBlend::Additive,
        color_over_life: vec![
            (0.0, [14.0, 9.0, 4.0].into()),
            (0.3, [12.0, 4.0, 0.7].into()),
            (0.8, [8.0, 1.0, 0.08].into()),
            (1.0, [2.0, 0.1, 0.0, 0.0].into()),
        ],
        seed: Some(1),
        ..ParticleSystem::default()
    });
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

//! Flames, embers and smoke.

use orogen::prelude::*;
use orogen::{Assets, ParticleBlend};

pub fn pictures() -> [(&'static str, Image); 3] {
    let white = |opacity: f32| Color::WHITE.with_alpha(opacity.clamp(0.0, 1.0));
    let unit = |x: u32, y: u32| vec2(x as f32 / 31.5 - 1.0, 1.0 - y as f32 / 31.5);
    // This is positive inside a teardrop that narrows and bends towards its tip.
    let drop = |at: Vec2| {
        let up = (0.5 + 0.5 * at.y).clamp(0.0, 1.0);
        1.0 - ((at.x - 0.22 * up * (up * 7.0).sin()) / (1.7 * up.sqrt() * (1.0 - up) + 1e-3)).powi(2)
    };
    let puff = |at: Vec2| {
        let billows = (4.1 * at.x + 1.5 * (3.3 * at.y).sin()).sin() * (3.7 * at.y + 1.3 * (5.1 * at.x).cos()).cos();
        (1.0 - at.length_squared()).max(0.0).powi(2) * (0.8 + 0.4 * billows)
    };
    [
        (
            "tongue",
            Image::from_fn(64, 64, |x, y| {
                white(drop(unit(x, y) * vec2(1.3, 1.0)) * (2.0 + 2.0 * unit(x, y).y).min(1.0))
            }),
        ),
        ("puff", Image::from_fn(64, 64, |x, y| white(puff(unit(x, y))))),
        (
            "flame",
            Image::from_fn(64, 64, |x, y| {
                white((7.0 * drop(unit(x, y))).min(-4.0 * drop((unit(x, y) + vec2(0.0, 0.52)) * 2.3)))
            }),
        ),
    ]
}

/// Returns a factor near 1 that makes a fire's light flicker.
pub fn flicker(seconds: f64) -> f32 {
    1.0 + [(7.3, 0.08), (12.9, 0.06), (2.1, 0.07)]
        .into_iter()
        .map(|(pace, depth)| depth * (pace * seconds).sin())
        .sum::<f64>() as f32
}

fn glowing() -> ParticleSystem {
    let color_over_life = [
        (0.0, [2.0, 1.0, 0.25, 0.0]),
        (0.15, [2.0, 0.62, 0.08, 0.5]),
        (0.55, [1.7, 0.3, 0.03, 0.45]),
        (1.0, [0.8, 0.06, 0.01, 0.0]),
    ];
    ParticleSystem {
        shape: EmitterShape::Disc,
        blend: ParticleBlend::Additive,
        color_over_life: color_over_life.map(|(share, color)| (share, color.into())).into(),
        ..ParticleSystem::default()
    }
}

/// Returns the flames of a fire that is about `size` metres high.
pub fn flames(assets: &Assets, size: f32) -> Result<ParticleSystem> {
    let life = size.sqrt();
    Ok(ParticleSystem {
        rate: 55.0 / life,
        lifetime: [0.45 * life, 0.85 * life],
        shape_size: Vec3::splat(0.42 * size),
        speed: [0.1 * life, 0.5 * life],
        outward_speed: -0.15 * life,
        gravity: Vec3::Y * 2.6,
        noise: 1.0,
        noise_size: 0.4 * size,
        noise_frequency: 1.5,
        size: [0.42 * size, 0.68 * size],
        size_over_life: vec![(0.0, 0.6), (0.3, 1.0), (1.0, 0.4)],
        rotation: [-15.0, 15.0],
        softness: 0.2,
        texture: Some(assets.load("tongue")?),
        ..glowing()
    })
}

pub fn embers() -> ParticleSystem {
    ParticleSystem {
        rate: 28.0,
        lifetime: [1.5, 3.5],
        speed: [1.0, 3.0],
        spread: 30.0,
        drag: 1.2,
        wind: vec3(0.8, 1.6, 0.3),
        noise: 3.0,
        size: [0.012, 0.03],
        stretch: 0.03,
        color: Color::grey(10.0),
        ..glowing()
    }
}

pub fn smoke(assets: &Assets) -> Result<ParticleSystem> {
    let color_over_life = [(0.0, 0.2, 0.0), (0.06, 0.25, 0.4), (0.4, 0.55, 0.22), (1.0, 0.7, 0.0)];
    Ok(ParticleSystem {
        rate: 4.5,
        lifetime: [7.0, 10.0],
        speed: [2.2, 2.8],
        drag: 0.4,
        wind: vec3(1.1, 1.7, 0.4),
        noise: 0.4,
        noise_size: 3.0,
        size: [0.9, 1.3],
        size_over_life: vec![(0.0, 0.9), (0.25, 2.4), (1.0, 5.5)],
        color_over_life: color_over_life
            .map(|(share, grey, opacity)| (share, Color::grey(grey).with_alpha(opacity)))
            .into(),
        rotation: [0.0, 360.0],
        spin: [-20.0, 20.0],
        texture: Some(assets.load("puff")?),
        ..ParticleSystem::default()
    })
}

/// Returns the wisps that mark the next beacon. They rise high enough to show over the trees.
pub fn wisps() -> ParticleSystem {
    let color_over_life = [(0.0, 0.0), (0.1, 1.0), (0.7, 0.8), (1.0, 0.0)];
    ParticleSystem {
        rate: 12.0,
        prewarm: true,
        lifetime: [7.0, 10.0],
        speed: [2.0, 3.2],
        spread: 3.0,
        noise: 0.12,
        noise_size: 2.0,
        size: [0.05, 0.14],
        color_over_life: color_over_life
            .map(|(share, opacity)| (share, Color::rgb(9.0, 6.0, 1.6).with_alpha(opacity)))
            .into(),
        ..glowing()
    }
}

//! The ranges of a particle system's fields.

use super::{Burst, ParticleHistory, ParticleSystem};
use crate::{Color, require};

fn within(name: &str, values: &[f32], low: f32, high: f32) -> Result<(), String> {
    match values.iter().find(|value| !(low..=high).contains(*value)) {
        Some(value) => Err(format!("`{name}` must be from {low} to {high}, but has {value}")),
        None => Ok(()),
    }
}

fn range(name: &str, [least, most]: [f32; 2], low: f32, high: f32) -> Result<(), String> {
    within(name, &[least, most], low, high)?;
    if least > most { Err(format!("`{name}` is [least, most]; write [{most}, {least}]")) } else { Ok(()) }
}

fn color(name: &str, color: Color) -> Result<(), String> {
    within(name, &color.to_vec4().to_array(), 0.0, 1e9)
}

fn curve<T: Copy>(name: &str, keys: &[(f32, T)], check: impl Fn(&str, T) -> Result<(), String>) -> Result<(), String> {
    if keys.len() > ParticleSystem::MAX_KEYS {
        return Err(format!("`{name}` has {} keys; the limit is {}", keys.len(), ParticleSystem::MAX_KEYS));
    }
    if !keys.iter().all(|key| (0.0..=1.0).contains(&key.0)) || !keys.is_sorted_by(|a, b| a.0 <= b.0) {
        return Err(format!("each key of `{name}` must start with a share of life, in order from 0 to 1"));
    }
    keys.iter().try_for_each(|key| check(name, key.1))
}

pub(super) fn fields(system: &ParticleSystem) -> Result<(), String> {
    range("lifetime", system.lifetime, 0.001, 1000.0)?;
    range("speed", system.speed, -1e4, 1e4)?;
    range("size", system.size, 0.0, 1e4)?;
    range("rotation", system.rotation, -1e5, 1e5)?;
    range("spin", system.spin, -1e5, 1e5)?;
    within("shape_size", system.shape_size.as_ref(), 0.0, 1e6)?;
    within("gravity", system.gravity.as_ref(), -1e4, 1e4)?;
    within("wind", system.wind.as_ref(), -1e4, 1e4)?;
    for (name, value, low, high) in [
        ("rate", system.rate, 0.0, 1e9),
        ("spread", system.spread, 0.0, 180.0),
        ("outward_speed", system.outward_speed, -1e4, 1e4),
        ("inherit_velocity", system.inherit_velocity, 0.0, 1.0),
        ("drag", system.drag, 0.0, 1e3),
        ("noise", system.noise, 0.0, 1e4),
        ("noise_size", system.noise_size, 0.001, 1e6),
        ("noise_frequency", system.noise_frequency, 0.0, 100.0),
        ("bounce", system.bounce, 0.0, 1.0),
        ("friction", system.friction, 0.0, 10.0),
        ("stretch", system.stretch, 0.0, 10.0),
        ("softness", system.softness, 0.0, 10.0),
    ] {
        within(name, &[value], low, high)?;
    }
    require(system.duration.is_none_or(|seconds| seconds > 0.0), "`duration` must be more than 0")?;
    require(
        system.direction.try_normalize().is_some(),
        "`direction` must be finite and not zero; for particles that start at rest, set `speed` to [0, 0]",
    )?;
    color("color", system.color)?;
    curve("color_over_life", &system.color_over_life, color)?;
    curve("size_over_life", &system.size_over_life, |name, factor| within(name, &[factor], 0.0, 1e3))?;
    if let Some(flipbook) = system.flipbook {
        require(system.texture.is_some(), "a `flipbook` needs a `texture` to take its frames from")?;
        within("flipbook.columns", &[flipbook.columns as f32], 1.0, 256.0)?;
        within("flipbook.rows", &[flipbook.rows as f32], 1.0, 256.0)?;
        within("flipbook.fps", flipbook.fps.as_slice(), 0.0, 1e3)?;
    }
    numbers(system)
}

/// Checks that the particles and bursts emitted within one lifetime stay within the limits.
fn numbers(system: &ParticleSystem) -> Result<(), String> {
    if system.bursts.len() > ParticleSystem::MAX_BURSTS {
        return Err(format!("it has more than {} `bursts`; repeat one with `every`", ParticleSystem::MAX_BURSTS));
    }
    let span = f64::from(system.duration.map_or(system.lifetime[1], |seconds| seconds.min(system.lifetime[1])));
    let (mut particles, mut bursts) = (f64::from(system.rate) * span, 0.0);
    for (index, Burst { count, time, every }) in system.bursts.iter().enumerate() {
        let checked = within("time", &[*time], 0.0, 1e9).and_then(|()| within("every", every.as_slice(), 0.01, 1e9));
        checked.map_err(|message| format!("bursts[{index}]: {message}"))?;
        let repeats = every.map_or(1.0, |seconds| (span / f64::from(seconds)).ceil());
        bursts += repeats;
        particles += repeats * f64::from(*count);
    }
    if particles > ParticleSystem::MAX_PARTICLES.into() {
        return Err(format!(
            "it would have {particles:.0} particles at once, and the limit is {}; lower `rate`, `bursts` or \
             `lifetime`, or use several systems",
            ParticleSystem::MAX_PARTICLES
        ));
    }
    // A burst can also split the steady stream's entry in two, so it counts twice.
    let most = ParticleHistory::MAX_EMISSIONS / 2;
    if bursts > most as f64 {
        return Err(format!("it has {bursts} bursts within one `lifetime`, and the limit is {most}; use `rate`"));
    }
    Ok(())
}

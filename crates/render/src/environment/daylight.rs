//! Placing the main directional light by the time of day: the sun, and at night the moon.

use glam::Vec3;
use orogen_scene::Heavens;

use super::atmosphere::sunlight;
use crate::scene::Sun;

/// The default sun, for a scene that has a time of day but no directional light.
const SUN: Sun = Sun {
    to_light: Vec3::Y,
    color: Vec3::splat(5.0),
    casts_shadows: true,
    shadow_distance: None,
    shadow_resolution: None,
};
/// A full moon's light, as a share of the sun's. The real one is 8,000 times dimmer, and an eye takes half an hour to adapt to it.
const MOONLIGHT: Vec3 = Vec3::new(0.013, 0.017, 0.024);
/// The sines of the sun's elevation at which the moon takes over: the shadows at `DUSK`, and the sky at `NIGHT`.
const DUSK: f32 = -0.055;
const NIGHT: f32 = -0.14;

/// What lights the air and the clouds.
#[derive(Clone, Copy)]
pub(super) struct SkyLight {
    pub direction: Vec3,
    /// The sun's light at noon, which the sky's tables are multiplied by.
    pub noon: Vec3,
    /// The light's intensity above the atmosphere, as a fraction of `noon`.
    pub strength: f32,
    /// The light of the sun's disc.
    pub disc: Vec3,
    /// The light that reaches the clouds.
    pub on_clouds: Vec3,
}

fn fade(from: f32, to: f32, value: f32) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

/// Clouds are high enough to see the sun for a while after it has set.
fn on_clouds(rise: f32) -> Vec3 {
    sunlight(rise + 0.02, 0.005) * fade(-0.07, -0.03, rise)
}

/// Dims the first sun by the air, and places it if there is a time of day.
pub(super) fn light_of_sky(heavens: Option<&Heavens>, suns: &mut Vec<Sun>) -> SkyLight {
    suns.extend((suns.is_empty() && heavens.is_some()).then_some(SUN));
    // With no directional light there is still daylight, but no sun to be seen.
    let Some(light) = suns.first_mut() else {
        let (direction, noon) = (Vec3::new(0.48, 0.8, 0.36), Vec3::splat(3.0));
        return SkyLight { direction, noon, strength: 1.0, disc: Vec3::ZERO, on_clouds: noon };
    };
    let (noon, to_sun) = (light.color, heavens.map_or(light.to_light, |it| it.to_sun));
    // Stop dimming in the last few degrees, so that a light that was never rotated still lights a scene.
    (light.to_light, light.color) = (to_sun, noon * sunlight(to_sun.y, 0.04));
    // The disc is far dimmer than the real one, which would flood the picture with bloom.
    let by_day = SkyLight {
        direction: to_sun,
        noon,
        strength: 1.0,
        disc: 40.0 * light.color,
        on_clouds: noon * on_clouds(to_sun.y),
    };
    let Some(&Heavens { to_moon, moon_lit, .. }) = heavens.filter(|_| to_sun.y < DUSK) else { return by_day };

    let moon = MOONLIGHT * moon_lit.powf(1.5) * fade(-0.03, 0.1, to_moon.y);
    (light.to_light, light.color) = (to_moon, noon * moon * fade(DUSK, NIGHT, to_sun.y));
    if to_sun.y > NIGHT {
        return by_day;
    }
    let share = fade(NIGHT, NIGHT - 0.05, to_sun.y);
    SkyLight { direction: to_moon, strength: 0.2 * moon.y * share, on_clouds: noon * moon * share, ..by_day }
}

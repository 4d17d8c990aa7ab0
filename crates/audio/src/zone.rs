//! Reverb zones.

use glam::{DVec3, Vec3};
use orogen_core::{Component, ObjectRef, Reflect, World};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Gives spatial sounds reverberation while the listener is in a box. The box is centred on its object, and follows
/// its rotation and scale. Where zones overlap, the smaller one is heard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct ReverbZone {
    /// The box's size in metres along X, Y and Z. Default: 10 each.
    #[schemars(with = "[f32; 3]")]
    pub size: Vec3,
    /// The distance outside the box, in metres, over which the effect fades away. Default: 2.
    #[schemars(range(min = 0))]
    pub fade: f32,
    /// The kind of place. Default: `room`.
    pub preset: ReverbPreset,
    /// The seconds in which the reverberation falls by 60 dB, from 0.1 to 20. Default: the preset's.
    #[schemars(range(min = 0.1, max = 20))]
    pub decay: Option<f32>,
    /// The level of the reverberation relative to the direct sound, from 0 to 2. Default: the preset's.
    #[schemars(range(min = 0, max = 2))]
    pub wet: Option<f32>,
    /// How much sooner high frequencies die away, from 0 to 1. Default: the preset's.
    #[schemars(range(min = 0, max = 1))]
    pub damping: Option<f32>,
}

/// A kind of place, for a [`ReverbZone`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum ReverbPreset {
    /// No reverberation, as for a dry place within another zone.
    None,
    /// Short and soft.
    #[default]
    Room,
    /// Long and bright.
    Hall,
    /// Longer and louder.
    Cave,
    /// Faint and dull.
    Forest,
    /// Faint and very long.
    Canyon,
}

/// The reverb parameters at the listener, blended from the zones.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Reverberation {
    pub decay: f32,
    pub wet: f32,
    pub damping: f32,
}

impl Default for ReverbZone {
    fn default() -> Self {
        Self { size: Vec3::splat(10.0), fade: 2.0, preset: ReverbPreset::Room, decay: None, wet: None, damping: None }
    }
}

impl ReverbZone {
    /// A box of this size that sounds like this kind of place.
    pub fn new(preset: ReverbPreset, size: impl Into<Vec3>) -> Self {
        Self { preset, size: size.into(), ..Self::default() }
    }

    fn reverberation(&self) -> Reverberation {
        let (decay, wet, damping) = match self.preset {
            ReverbPreset::None => (0.5, 0.0, 0.5),
            ReverbPreset::Room => (0.6, 0.4, 0.5),
            ReverbPreset::Hall => (2.0, 0.6, 0.3),
            ReverbPreset::Cave => (3.5, 0.8, 0.4),
            ReverbPreset::Forest => (1.2, 0.2, 0.8),
            ReverbPreset::Canyon => (5.0, 0.3, 0.7),
        };
        Reverberation {
            decay: self.decay.unwrap_or(decay),
            wet: self.wet.unwrap_or(wet),
            damping: self.damping.unwrap_or(damping),
        }
    }

    /// Returns the box's volume and the zone's weight at a point, or `None` if the point is out of range.
    fn reach(&self, object: ObjectRef, point: DVec3) -> Option<(f32, f32)> {
        let size = (self.size * object.scale()).abs();
        let offset = object.rotation().inverse() * (point - object.precise_position()).as_vec3();
        let outside = (offset.abs() - size / 2.0).max(Vec3::ZERO).length();
        let weight = if outside == 0.0 { 1.0 } else { 1.0 - outside / self.fade };
        (weight > 0.0 && offset.is_finite()).then(|| (size.element_product(), weight))
    }
}

impl Component for ReverbZone {
    fn check(&self) -> Result<(), String> {
        let Reverberation { decay, wet, damping } = self.reverberation();
        let sides = self.size.to_array().map(|side| ("size", side, 0.0, 1e6));
        let others = [("fade", self.fade, 0.0, 1e6), ("decay", decay, 0.1, 20.0), ("wet", wet, 0.0, 2.0)];
        sides.into_iter().chain(others).chain([("damping", damping, 0.0, 1.0)]).try_for_each(
            |(name, value, low, high)| {
                let message = || format!("`{name}` must be from {low} to {high}, not {value}");
                (low..=high).contains(&value).then_some(()).ok_or_else(message)
            },
        )
    }
}

impl Reverberation {
    /// Blends the zones at a point, each over the larger ones. Invalid zones were reported earlier, and are left out.
    pub fn at(world: &World, point: DVec3) -> Self {
        let heard = world.each::<ReverbZone>().filter_map(|(object, zone)| {
            let (volume, weight) = zone.reach(world.object(object).filter(ObjectRef::is_active)?, point)?;
            zone.check().ok().map(|()| (volume, weight, zone.reverberation()))
        });
        let mut heard: Vec<_> = heard.collect();
        heard.sort_by(|a, b| b.0.total_cmp(&a.0));
        heard.into_iter().fold(Self::default(), |below, (_, weight, above)| {
            let wet = below.wet * (1.0 - weight) + above.wet * weight;
            // Weight decay and damping by each zone's wet level, so that a cave's tail does not shorten at its mouth.
            let share = if wet > 0.0 { above.wet * weight / wet } else { 1.0 };
            let mix = |below: f32, above: f32| below + (above - below) * share;
            Self { wet, decay: mix(below.decay, above.decay), damping: mix(below.damping, above.damping) }
        })
    }
}

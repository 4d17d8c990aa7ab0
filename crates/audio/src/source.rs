//! The components that make sound.

use orogen_core::{Component, Handle, Reflect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::clip::AudioClip;

/// Plays a clip from its object, while the object is active. It also holds the settings of a one-shot, for
/// [`Audio::play_sound`](crate::prelude::Audio::play_sound). A change to a field is heard at once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct AudioSource {
    /// What it plays. Default: nothing.
    pub clip: Option<Handle<AudioClip>>,
    /// Multiplies the samples, from 0 to 16. Default: 1.
    #[schemars(range(min = 0, max = 16))]
    pub volume: f32,
    /// Multiplies the speed, from 0 to 16; 2 is an octave up. Default: 1.
    #[schemars(range(min = 0, max = 16))]
    pub pitch: f32,
    /// Whether it starts over at its end, with no gap. In a file it is `loop`. Default: false.
    #[serde(rename = "loop")]
    pub looping: bool,
    /// Whether it plays when it is added, and whenever its object is switched on. Default: true.
    pub play_on_start: bool,
    /// Whether the sound comes from its object's position. If not, it plays as recorded, with no panning or
    /// attenuation. Default: true.
    pub spatial: bool,
    /// Within this many metres it is at full volume. Default: 2.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub near: f32,
    /// Beyond this many metres it is silent. Default: 100.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub range: f32,
    /// How it fades from `near` to `range`. Default: `inverse`.
    pub roll_off: RollOff,
    /// The name of its bus. Default: `effects`.
    pub bus: String,
    /// When there are too few voices, sounds with a higher priority are heard first, and then louder ones. Default: 0.
    pub priority: i32,
    /// How much colliders and terrain between it and the listener muffle it, from 0 to 1. Default: 1.
    #[schemars(range(min = 0, max = 1))]
    pub occlusion: f32,
    /// The strength of the Doppler effect from its own and the listener's motion, from 0 to 1. Default: 1.
    #[schemars(range(min = 0, max = 1))]
    pub doppler: f32,
    /// How much a `reverb_zone` acts on it, from 0 to 1. Default: 1.
    #[schemars(range(min = 0, max = 1))]
    pub reverb: f32,
}

/// How a sound fades with the distance *d*.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum RollOff {
    /// As in the open air, *near / d*, times *1 − t⁴*, where *t* goes from 0 at `near` to 1 at `range`.
    Inverse,
    /// Evenly, *1 − t*.
    Linear,
}

impl Default for AudioSource {
    fn default() -> Self {
        Self {
            clip: None,
            volume: 1.0,
            pitch: 1.0,
            looping: false,
            play_on_start: true,
            spatial: true,
            near: 2.0,
            range: 100.0,
            roll_off: RollOff::Inverse,
            bus: "effects".into(),
            priority: 0,
            occlusion: 1.0,
            doppler: 1.0,
            reverb: 1.0,
        }
    }
}

impl AudioSource {
    /// Plays a clip once.
    pub fn new(clip: impl Into<Handle<AudioClip>>) -> Self {
        Self { clip: Some(clip.into()), ..Self::default() }
    }

    /// Plays a clip over and over.
    pub fn looping(clip: impl Into<Handle<AudioClip>>) -> Self {
        Self { looping: true, ..Self::new(clip) }
    }

    /// Returns the gain from distance attenuation, at `distance` metres.
    pub(crate) fn gain_at(&self, distance: f32) -> f32 {
        let along = ((distance - self.near) / (self.range - self.near)).clamp(0.0, 1.0);
        match self.roll_off {
            RollOff::Inverse => self.near / distance.max(self.near) * (1.0 - along.powi(4)),
            RollOff::Linear => 1.0 - along,
        }
    }
}

impl From<Handle<AudioClip>> for AudioSource {
    fn from(clip: Handle<AudioClip>) -> Self {
        Self::new(clip)
    }
}

impl From<&Handle<AudioClip>> for AudioSource {
    fn from(clip: &Handle<AudioClip>) -> Self {
        Self::new(clip)
    }
}

pub(crate) fn check_factor(name: &str, value: f32) -> Result<(), String> {
    (0.0..=16.0).contains(&value).then_some(()).ok_or_else(|| format!("`{name}` must be from 0 to 16, not {value}"))
}

pub(crate) fn check_seconds(name: &str, value: f64) -> Result<(), String> {
    let message = || format!("`{name}` must be 0 or more seconds, not {value}");
    (value >= 0.0 && value.is_finite()).then_some(()).ok_or_else(message)
}

impl Component for AudioSource {
    fn check(&self) -> Result<(), String> {
        check_factor("volume", self.volume)?;
        check_factor("pitch", self.pitch)?;
        let shares = [("occlusion", self.occlusion), ("doppler", self.doppler), ("reverb", self.reverb)];
        if let Some((name, value)) = shares.into_iter().find(|(_, value)| !(0.0..=1.0).contains(value)) {
            return Err(format!("`{name}` must be from 0 to 1, not {value}"));
        }
        if !(self.near > 0.0 && self.near < self.range && self.range.is_finite()) {
            return Err(format!("`near` ({}) must be more than 0 and less than `range` ({})", self.near, self.range));
        }
        Ok(())
    }
}

/// Plays a clip as the music while its object is active, cross-fading from any other music. If the next scene has the
/// same clip, it continues unbroken. If the next scene has no music, it fades out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Music {
    /// What it plays. Default: nothing, which silences other music.
    pub clip: Option<Handle<AudioClip>>,
    /// Multiplies the samples, from 0 to 16. Default: 1.
    #[schemars(range(min = 0, max = 16))]
    pub volume: f32,
    /// The time to fade in and to fade out, in seconds. Default: 1.
    #[schemars(range(min = 0))]
    pub fade: f32,
    /// Whether it starts over at its end. In a file it is `loop`. Default: true.
    #[serde(rename = "loop")]
    pub looping: bool,
}

impl Default for Music {
    fn default() -> Self {
        Self { clip: None, volume: 1.0, fade: 1.0, looping: true }
    }
}

impl Music {
    /// Plays a clip over and over.
    pub fn new(clip: impl Into<Handle<AudioClip>>) -> Self {
        Self { clip: Some(clip.into()), ..Self::default() }
    }

    pub(crate) fn as_source(&self) -> AudioSource {
        let (clip, volume, looping) = (self.clip.clone(), self.volume, self.looping);
        let (bus, priority) = ("music".into(), i32::MAX);
        AudioSource { clip, volume, looping, spatial: false, bus, priority, ..AudioSource::default() }
    }
}

impl From<Handle<AudioClip>> for Music {
    fn from(clip: Handle<AudioClip>) -> Self {
        Self::new(clip)
    }
}

impl From<&Handle<AudioClip>> for Music {
    fn from(clip: &Handle<AudioClip>) -> Self {
        Self::new(clip)
    }
}

impl Component for Music {
    fn check(&self) -> Result<(), String> {
        check_factor("volume", self.volume).and(check_seconds("fade", self.fade.into()))
    }
}

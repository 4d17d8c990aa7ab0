//! Groups of sounds that share a volume and a clock.

use std::collections::BTreeMap;

use orogen_core::{Component, Reflect, suggest};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::source::check_factor;

/// A mixer bus: a group of sounds, as the game defines it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct AudioBus {
    /// Multiplies every sound that goes through the bus, from 0 to 16. Default: 1.
    #[schemars(range(min = 0, max = 16))]
    pub volume: f32,
    /// The bus that this one feeds. Default: `master`.
    pub parent: Option<String>,
    /// Whether its sounds ignore the time scale, and so play on in a pause.
    /// Default: true for `music` and `ui`, otherwise as its parent.
    pub real_time: Option<bool>,
}

impl Default for AudioBus {
    fn default() -> Self {
        Self { volume: 1.0, parent: None, real_time: None }
    }
}

/// Adds buses, or configures built-in ones. They remain after its object is gone, so only a game's first scene needs
/// it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct AudioMixer {
    /// The buses, by name. Default: none.
    pub buses: BTreeMap<String, AudioBus>,
}

impl Component for AudioMixer {}

/// The player's setting for a bus. It multiplies the bus's own volume.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BusSetting {
    /// From 0 to 16. Default: 1.
    #[schemars(range(min = 0, max = 16))]
    pub volume: f32,
    /// Silences the bus without changing `volume`. Its sounds still advance. Default: false.
    pub muted: bool,
}

impl Default for BusSetting {
    fn default() -> Self {
        Self { volume: 1.0, muted: false }
    }
}

/// The player's settings by bus name, to keep in a saved game.
pub type BusSettings = BTreeMap<String, BusSetting>;

/// A bus, with its gain and its clock resolved through its parents.
#[derive(Clone)]
pub(crate) struct Bus {
    name: String,
    own: AudioBus,
    pub gain: f32,
    pub real_time: bool,
}

/// All buses. None is ever removed, so a sound can keep its bus's index.
#[derive(Clone)]
pub(crate) struct Buses {
    pub all: Vec<Bus>,
    pub settings: BusSettings,
}

impl Default for Buses {
    fn default() -> Self {
        let bus =
            |name: &str| Bus { name: name.into(), own: AudioBus::default(), gain: 1.0, real_time: is_real_time(name) };
        Self {
            all: ["master", "effects", "ambience", "voice", "music", "ui"].map(bus).into(),
            settings: BTreeMap::new(),
        }
    }
}

fn is_real_time(name: &str) -> bool {
    matches!(name, "music" | "ui")
}

impl Buses {
    const MOST: usize = 64;

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(|bus| bus.name.as_str())
    }

    pub fn find(&self, name: &str) -> Result<usize, String> {
        let unknown = || format!("there is no bus named `{name:.80}`{}", suggest(name, self.names()));
        self.names().position(|known| known == name).ok_or_else(unknown)
    }

    /// Adds or redefines some buses. If any is invalid, nothing changes.
    pub fn define(&mut self, buses: &BTreeMap<String, AudioBus>) -> Result<(), String> {
        let mut new = self.clone();
        for (name, own) in buses {
            check_factor("volume", own.volume).map_err(|message| format!("bus `{name:.80}`: {message}"))?;
            let bus = Bus { name: name.clone(), own: own.clone(), gain: 1.0, real_time: false };
            match new.all.iter_mut().find(|known| known.name == *name) {
                Some(known) => *known = bus,
                None => new.all.push(bus),
            }
            if new.all.len() > Self::MOST {
                return Err(format!("the limit is {} buses", Self::MOST));
            }
        }
        new.resolve().map(|()| *self = new)
    }

    pub fn resolve(&mut self) -> Result<(), String> {
        for start in 0..self.all.len() {
            let (mut gain, mut real_time, mut next, mut steps) = (1.0f32, None, Some(start), 0);
            while let Some(place) = next {
                let Bus { name, own, .. } = &self.all[place];
                let setting = self.settings.get(name).copied().unwrap_or_default();
                gain *= if setting.muted { 0.0 } else { own.volume * setting.volume };
                gain = gain.min(1e6);
                real_time = real_time.or(own.real_time).or(is_real_time(name).then_some(true));
                let parent = own.parent.as_deref().map(|parent| self.find(parent)).transpose();
                next = parent.map_err(|message| format!("bus `{name:.80}`: {message}"))?.or((place > 0).then_some(0));
                steps += 1;
                if steps > self.all.len() {
                    return Err(format!("bus `{name:.80}` goes into itself; change a `parent`"));
                }
            }
            (self.all[start].gain, self.all[start].real_time) = (gain, real_time.unwrap_or(false));
        }
        Ok(())
    }
}

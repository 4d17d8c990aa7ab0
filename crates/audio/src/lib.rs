//! Sound: clips, the [`AudioSource`](prelude::AudioSource) component, music and buses.
//!
//! It has two halves. The world keeps a list of the sounds that are playing, and moves them on by the
//! game's clock; that is all that a game can read, so it is the same with any device or none. An
//! output follows that list, and gives the most audible sounds a voice in kira's mixer.
//!
//! Games name the `orogen` crate, which re-exports this one's [`prelude`].

mod api;
mod buses;
mod clip;
mod decode;
mod ear;
mod output;
mod propagation;
mod sounds;
mod source;
mod system;
mod zone;

pub use output::Speaker;
pub use system::register;

/// What the `orogen` crate re-exports.
pub mod prelude {
    pub use crate::api::{Audio, Sound};
    pub use crate::buses::{AudioBus, AudioMixer, BusSetting, BusSettings};
    pub use crate::clip::AudioClip;
    pub use crate::ear::AudioListener;
    pub use crate::sounds::SoundId;
    pub use crate::source::{AudioSource, Music, RollOff};
    pub use crate::zone::{ReverbPreset, ReverbZone};
}

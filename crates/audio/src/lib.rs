//! Sound: clips, the [`AudioSource`](prelude::AudioSource) component, music and buses.
//!
//! The crate has two halves. The world keeps a list of the sounds that are playing (`sounds`), and advances them by the
//! game's clock. That list is all that a game can read, so a game runs the same with any device or none. An `output`
//! mirrors the list, and gives the most audible sounds a voice in kira's mixer. The others are virtual voices, which
//! cost the mixer nothing.
//!
//! Games depend on the `orogen` crate, which re-exports this crate's [`prelude`].

mod api;
mod buses;
mod clip;
mod decode;
mod ear;
mod output;
mod propagation;
mod sounds;
mod source;
mod speaker;
mod system;
mod zone;

pub use speaker::Speaker;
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

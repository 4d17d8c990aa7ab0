//! The sounds that are playing, by the game's clock.

use std::collections::{BTreeMap, BTreeSet};
use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::DVec3;
use orogen_core::{AssetWatcher, Component, GameObject, Time};

use crate::buses::Buses;
use crate::clip::AudioClip;
use crate::source::{AudioSource, Music};

/// The id of one playback of a sound. Ids are never reused, so once the sound has ended its id finds nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SoundId(u64);

impl SoundId {
    /// The id of no sound, and the default.
    pub const NONE: Self = Self(0);

    /// Returns the id as a number, for a script to hold.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The inverse of [`to_bits`](Self::to_bits).
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// The occlusion and Doppler state of the path from one sound to the listener.
#[derive(Default)]
pub(crate) struct Path {
    /// The result of the last occlusion test. `None` before the first, and while the sound is out of range.
    pub is_blocked: Option<bool>,
    /// `is_blocked`, smoothed over time to a value from 0 to 1.
    pub blockage: f32,
    /// The positions of the sound and the listener at the end of the last measuring interval.
    pub ends: Option<(DVec3, DVec3)>,
    /// The logarithm of the Doppler factor in each of the last three intervals.
    pub shifts: [f32; 3],
    /// The median of `shifts`, smoothed over time. The median ignores a single teleport.
    pub shift: f32,
}

pub(crate) struct Playing {
    /// The settings, which are valid and have a clip.
    pub source: AudioSource,
    pub clip: Arc<AudioClip>,
    pub bus: usize,
    /// The position in the world, or `None` if the sound is not spatial.
    pub place: Option<DVec3>,
    pub path: Path,
    /// The object that the sound follows.
    pub object: GameObject,
    /// Seconds into the clip.
    pub position: f64,
    pub paused: bool,
    /// Counts the seeks in `position`. After each, the sound needs a new voice.
    pub jumps: u32,
    /// How far it has faded in, from 0 to 1.
    level: f32,
    /// The change in `level` per second. A sound that has faded out ends.
    fading: f32,
}

impl Playing {
    /// Returns the fade's gain. It follows a quarter of a sine, so that power stays constant through a cross-fade.
    pub fn fade_gain(&self) -> f32 {
        (self.level * FRAC_PI_2).sin()
    }

    pub fn fade_in(&mut self, seconds: f32) {
        (self.level, self.fading) = if seconds > 0.0 { (0.0, seconds.recip().min(1e6)) } else { (1.0, 0.0) };
    }

    pub fn jump_to(&mut self, seconds: f64) {
        let duration = self.clip.duration();
        self.position = if self.source.looping { seconds % duration } else { seconds.min(duration) };
        self.jumps = self.jumps.wrapping_add(1);
    }
}

pub(crate) struct Sounds {
    /// Oldest first.
    pub playing: BTreeMap<SoundId, Playing>,
    /// The sounds that are neither a source's nor music.
    one_shots: BTreeSet<SoundId>,
    /// The sounds that reached their end in this frame. A device is slightly behind, so their voices are left to
    /// finish.
    pub ended: Vec<SoundId>,
    pub buses: Buses,
    pub music: SoundId,
    /// The previous music, in case it is played again while it fades out.
    last_music: SoundId,
    pub voice_limit: usize,
    last_id: u64,
    watcher: AssetWatcher,
}

impl Default for Sounds {
    fn default() -> Self {
        Self {
            playing: BTreeMap::new(),
            one_shots: BTreeSet::new(),
            ended: Vec::new(),
            buses: Buses::default(),
            music: SoundId::NONE,
            last_music: SoundId::NONE,
            voice_limit: 64,
            last_id: 0,
            watcher: AssetWatcher::default(),
        }
    }
}

impl Sounds {
    const MOST_ONE_SHOTS: usize = 4096;

    /// Validates a source, and returns the index of its bus.
    pub fn check(&self, source: &AudioSource) -> Result<usize, String> {
        source.check().and_then(|()| self.buses.find(&source.bus))
    }

    pub fn start(&mut self, source: AudioSource, place: Option<DVec3>, object: GameObject) -> Result<SoundId, String> {
        let bus = self.check(&source)?;
        let Some(clip) = source.clip.as_ref().inspect(|clip| self.watcher.watch(clip)).map(|clip| clip.get()) else {
            return Ok(SoundId::NONE);
        };
        let playing = Playing {
            source,
            clip,
            bus,
            place,
            path: Path::default(),
            object,
            position: 0.0,
            paused: false,
            jumps: 0,
            level: 1.0,
            fading: 0.0,
        };
        self.last_id += 1;
        self.playing.insert(SoundId(self.last_id), playing);
        Ok(SoundId(self.last_id))
    }

    /// Registers a sound as a one-shot. If there are too many, the oldest is stopped, preferring one that does not
    /// loop.
    pub fn limit(&mut self, id: SoundId) {
        self.one_shots.extend(self.playing.contains_key(&id).then_some(id));
        if self.one_shots.len() > Self::MOST_ONE_SHOTS {
            let oldest = self.one_shots.iter().take(256).find(|id| !self.playing[id].source.looping);
            self.stop(*oldest.or(self.one_shots.first()).unwrap_or(&id), 0.0);
        }
    }

    pub fn stop(&mut self, id: SoundId, fade: f32) {
        match self.playing.get_mut(&id) {
            Some(sound) if fade > 0.0 && !sound.paused => sound.fading = -fade.recip().min(1e6),
            _ => {
                self.playing.remove(&id);
                self.one_shots.remove(&id);
            }
        }
    }

    pub fn play_music(&mut self, music: &Music) -> Result<SoundId, String> {
        music.check()?;
        let has_it = |id: &SoundId| self.playing.get(id).is_some_and(|sound| sound.source.clip == music.clip);
        let known = [self.music, self.last_music].into_iter().find(has_it);
        if known != Some(self.music) {
            self.stop_music(music.fade);
        }
        self.music = known.map_or_else(|| self.start(music.as_source(), None, GameObject::NONE), Ok)?;
        if let Some(sound) = self.playing.get_mut(&self.music) {
            let level = sound.level;
            sound.fade_in(music.fade);
            sound.level = sound.level.max(if known.is_some() { level } else { 0.0 });
            sound.source = music.as_source();
        }
        Ok(self.music)
    }

    pub fn stop_music(&mut self, fade: f32) {
        if self.playing.contains_key(&self.music) {
            self.last_music = std::mem::replace(&mut self.music, SoundId::NONE);
            self.stop(self.last_music, fade);
        }
    }

    /// Switches sounds to their edited or reloaded clips, at the same playback position.
    pub fn follow_clips(&mut self) {
        let changed = self.watcher.take();
        for sound in self.playing.values_mut().take_while(|_| !changed.is_empty()) {
            if let Some(clip) = sound.source.clip.as_ref().filter(|clip| changed.contains(&clip.id())) {
                sound.clip = clip.get();
                sound.jump_to(sound.position);
            }
        }
    }

    pub fn advance(&mut self, time: &Time) {
        self.ended.clear();
        self.playing.retain(|&id, sound| {
            let delta = if self.buses.all[sound.bus].real_time { time.unscaled_delta() } else { time.delta() };
            if sound.paused {
                return true;
            }
            sound.level = (sound.level + sound.fading * delta).min(1.0);
            sound.position += f64::from(delta) * f64::from(sound.source.pitch);
            if sound.source.looping {
                sound.position %= sound.clip.duration();
            }
            // The margins keep rounding from adding a frame.
            let has_faded = sound.fading < 0.0 && sound.level <= 1e-5;
            let has_ended = !sound.source.looping && sound.position >= sound.clip.duration() - 1e-6;
            self.ended.extend(has_ended.then_some(id));
            !(has_faded || has_ended) || {
                self.one_shots.remove(&id);
                false
            }
        });
    }
}

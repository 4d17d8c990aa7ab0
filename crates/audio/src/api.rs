//! The sound methods of a world.

use std::sync::{Mutex, PoisonError};

use glam::{DVec3, Vec3};
use orogen_core::{Error, GameObject, Result, World};

use crate::buses::{AudioBus, BusSetting, BusSettings, Buses};
use crate::clip::AudioClip;
use crate::output::{MOST_VOICES, Recorder};
use crate::sounds::{Playing, SoundId, Sounds};
use crate::source::{AudioSource, Music, check_factor, check_seconds};
use crate::system::{State, about, catch_up, state};

/// Something that may be playing. A [`SoundId`] and a [`GameObject`] each convert to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sound {
    /// One playback of a one-shot, of music or of a source.
    Id(SoundId),
    /// Whatever this object's [`AudioSource`] is playing.
    Source(GameObject),
}

impl From<SoundId> for Sound {
    fn from(id: SoundId) -> Self {
        Self::Id(id)
    }
}

impl From<GameObject> for Sound {
    fn from(object: GameObject) -> Self {
        Self::Source(object)
    }
}

/// Sound methods of a [`World`].
///
/// Everything that they report follows the game's clock, so it is the same on every run, with or without a device. A
/// method that returns no `Result` reports a bad argument, such as an unknown bus, to [`World::fail`] and does nothing.
/// A call on a sound that has ended does nothing.
pub trait Audio {
    /// Plays a one-shot that is not spatial, from a clip or from an [`AudioSource`] with its settings. It plays to its
    /// end, even in the next scene.
    fn play_sound(&mut self, sound: impl Into<AudioSource>) -> SoundId;

    /// Like [`play_sound`](Self::play_sound), from a point in the world.
    fn play_sound_at(&mut self, sound: impl Into<AudioSource>, position: impl Into<Vec3>) -> SoundId;

    /// Like [`play_sound`](Self::play_sound), but follows an object. If the object is destroyed or deactivated, the
    /// sound finishes at its last position, and a loop stops.
    fn play_sound_on(&mut self, sound: impl Into<AudioSource>, object: GameObject) -> SoundId;

    /// Plays an object's [`AudioSource`] from its beginning, unless the object is switched off.
    fn play_source(&mut self, object: GameObject) -> SoundId;

    /// Cross-fades from the current music to a clip, or to a [`Music`] with its settings. If that clip is already
    /// playing, it continues. The music outlasts scenes, until one has a `Music` component.
    fn play_music(&mut self, music: impl Into<Music>) -> SoundId;

    /// Fades the music out over `fade` seconds.
    fn stop_music(&mut self, fade: f32);

    /// Returns the current music. Music that is fading out after being replaced does not count.
    fn music(&self) -> Option<SoundId>;

    /// Ends a sound after fading it out over `fade` seconds, which may be 0.
    fn stop_sound(&mut self, sound: impl Into<Sound>, fade: f32);

    /// Fades a sound in from silence over `seconds`.
    fn fade_in_sound(&mut self, sound: impl Into<Sound>, seconds: f32);

    /// Pauses or resumes a sound.
    fn pause_sound(&mut self, sound: impl Into<Sound>, paused: bool);

    /// Jumps to a time in the clip, in seconds.
    fn seek_sound(&mut self, sound: impl Into<Sound>, seconds: f64);

    /// Sets the `volume` of a one-shot or of music, from 0 to 16. For a source, change its component.
    fn set_sound_volume(&mut self, sound: SoundId, volume: f32);

    /// Sets the `pitch` of a one-shot or of music, from 0 to 16. For a source, change its component.
    fn set_sound_pitch(&mut self, sound: SoundId, pitch: f32);

    /// Whether a sound has started, has not ended, and is not paused by [`pause_sound`](Self::pause_sound). It need not
    /// be audible.
    fn is_playing(&self, sound: impl Into<Sound>) -> bool;

    /// How many seconds into its clip a sound is; `None` once it is over.
    fn sound_position(&self, sound: impl Into<Sound>) -> Option<f64>;

    /// Returns the number of sounds, including paused and inaudible ones.
    fn sound_count(&self) -> usize;

    /// Adds a bus, or redefines an existing one.
    fn define_bus(&mut self, name: &str, bus: AudioBus) -> Result;

    /// Returns the player's volume and mute setting for a bus.
    fn bus_setting(&self, bus: &str) -> Result<BusSetting>;

    /// Sets the player's volume for a bus, from 0 to 16.
    fn set_bus_volume(&mut self, bus: &str, volume: f32) -> Result;

    /// Silences a bus, or lets it be heard again.
    fn set_bus_muted(&mut self, bus: &str, muted: bool) -> Result;

    /// Returns the player's settings for all buses, to keep in a saved game.
    fn bus_settings(&self) -> BusSettings;

    /// Restores [`bus_settings`](Self::bus_settings). A setting for a bus that does not exist yet applies once the bus
    /// is defined.
    fn set_bus_settings(&mut self, settings: BusSettings) -> Result;

    /// Sets how many sounds are heard at once: from 1 to 256, and 64 by default.
    fn set_voice_limit(&mut self, voices: usize);

    /// Starts recording: each later frame is mixed offline, at `rate` samples a second and with no device. The same
    /// game gives the same samples.
    fn record_sound(&mut self, rate: u32) -> Result;

    /// Returns the mix of the frames since the last call, or since [`record_sound`](Self::record_sound). Recording
    /// continues.
    fn take_recorded_sound(&mut self) -> Result<AudioClip>;

    /// Starts and stops sources and music to match their components, without advancing time. Frames do this, and a
    /// `Game` does it after loading.
    fn update_sounds(&mut self);
}

/// Runs `work`, and reports its error to the world under the method's `name`.
fn attempt<R: Default>(
    world: &mut World,
    name: &str,
    work: impl FnOnce(&mut State, &mut World) -> Result<R, String>,
) -> R {
    world.with_global(work).unwrap_or_else(|message| {
        world.fail(Error::new(format!("{name}: {message}")));
        R::default()
    })
}

fn one_shot(world: &mut World, name: &str, source: AudioSource, place: Option<DVec3>, object: GameObject) -> SoundId {
    attempt(world, name, |state, world| {
        if place.is_some_and(|place| !place.is_finite()) {
            return Err("the position is not finite".into());
        }
        state.look_for_bus(world, &source.bus);
        let place = place.filter(|_| source.spatial);
        state.sounds.start(source, place, object).inspect(|&id| state.sounds.limit(id))
    })
}

/// Syncs one source now, as it may be too new to have been read from the journal.
fn notice(state: &mut State, world: &mut World, object: GameObject) {
    if let Some(bus) = world.get::<AudioSource>(object).map(|source| source.bus.clone()) {
        state.look_for_bus(world, &bus);
        state.follow_source(world, object.slot(), Some(object));
    }
}

fn change(
    world: &mut World,
    (name, checked): (&str, Result<(), String>),
    sound: Sound,
    work: impl FnOnce(&mut Sounds, SoundId),
) {
    attempt(world, name, |state, world| {
        checked?;
        let id = match sound {
            Sound::Id(id) => id,
            Sound::Source(object) => {
                notice(state, world, object);
                state.sound_of(object)
            }
        };
        work(&mut state.sounds, id);
        Ok(())
    });
}

fn edit(
    world: &mut World,
    checked: (&str, Result<(), String>),
    sound: impl Into<Sound>,
    work: impl FnOnce(&mut Playing),
) {
    change(world, checked, sound.into(), |sounds, id| sounds.playing.get_mut(&id).map_or((), work));
}

fn playing(world: &World, sound: Sound) -> Option<&Playing> {
    let state = state(world)?;
    state.sounds.playing.get(&match sound {
        Sound::Id(id) => id,
        Sound::Source(object) => state.sound_of(world.object(object).filter(|it| it.is_active())?.id()),
    })
}

fn set_bus(world: &mut World, bus: &str, change: impl FnOnce(&mut BusSetting)) -> Result {
    world.with_global(|state: &mut State, world| state.look_for_bus(world, bus));
    let (mut setting, mut settings) = (world.bus_setting(bus)?, world.bus_settings());
    change(&mut setting);
    settings.insert(bus.to_owned(), setting);
    world.set_bus_settings(settings)
}

impl Audio for World {
    fn play_sound(&mut self, sound: impl Into<AudioSource>) -> SoundId {
        one_shot(self, "play_sound", sound.into(), None, GameObject::NONE)
    }

    fn play_sound_at(&mut self, sound: impl Into<AudioSource>, position: impl Into<Vec3>) -> SoundId {
        one_shot(self, "play_sound_at", sound.into(), Some(position.into().as_dvec3()), GameObject::NONE)
    }

    fn play_sound_on(&mut self, sound: impl Into<AudioSource>, object: GameObject) -> SoundId {
        let Some(place) = self.object(object).map(|object| object.precise_position()) else { return SoundId::NONE };
        one_shot(self, "play_sound_on", sound.into(), Some(place), object)
    }

    fn play_source(&mut self, object: GameObject) -> SoundId {
        self.with_global(|state: &mut State, world| {
            notice(state, world, object);
            let object = world.object(object).filter(|it| it.is_active() && world.exists(it.id()))?;
            let source = object.get::<AudioSource>().ok_or_else(|| "it has none for `play_source` to play".to_owned());
            let outcome = source.and_then(|source| state.restart(object, source));
            outcome.map_err(|message| about(object, "audio_source", message)).map_err(|error| world.fail(error)).ok()
        })
        .unwrap_or_default()
    }

    fn play_music(&mut self, music: impl Into<Music>) -> SoundId {
        attempt(self, "play_music", |state, _| state.sounds.play_music(&music.into()).inspect(|_| state.disown_music()))
    }

    fn stop_music(&mut self, fade: f32) {
        attempt(self, "stop_music", |state, _| {
            check_seconds("fade", fade.into()).map(|()| state.sounds.stop_music(fade))
        });
    }

    fn music(&self) -> Option<SoundId> {
        state(self).map(|state| state.sounds.music).filter(|&music| self.sound_position(music).is_some())
    }

    fn stop_sound(&mut self, sound: impl Into<Sound>, fade: f32) {
        change(self, ("stop_sound", check_seconds("fade", fade.into())), sound.into(), |all, id| all.stop(id, fade));
    }

    fn fade_in_sound(&mut self, sound: impl Into<Sound>, seconds: f32) {
        edit(self, ("fade_in_sound", check_seconds("seconds", seconds.into())), sound, |it| it.fade_in(seconds));
    }

    fn pause_sound(&mut self, sound: impl Into<Sound>, paused: bool) {
        edit(self, ("pause_sound", Ok(())), sound, |it| it.paused = paused);
    }

    fn seek_sound(&mut self, sound: impl Into<Sound>, seconds: f64) {
        edit(self, ("seek_sound", check_seconds("seconds", seconds)), sound, |it| it.jump_to(seconds));
    }

    fn set_sound_volume(&mut self, sound: SoundId, volume: f32) {
        edit(self, ("set_sound_volume", check_factor("volume", volume)), sound, |it| it.source.volume = volume);
    }

    fn set_sound_pitch(&mut self, sound: SoundId, pitch: f32) {
        edit(self, ("set_sound_pitch", check_factor("pitch", pitch)), sound, |it| it.source.pitch = pitch);
    }

    fn is_playing(&self, sound: impl Into<Sound>) -> bool {
        playing(self, sound.into()).is_some_and(|sound| !sound.paused)
    }

    fn sound_position(&self, sound: impl Into<Sound>) -> Option<f64> {
        playing(self, sound.into()).map(|sound| sound.position)
    }

    fn sound_count(&self) -> usize {
        state(self).map_or(0, |state| state.sounds.playing.len())
    }

    fn define_bus(&mut self, name: &str, bus: AudioBus) -> Result {
        self.with_global(|state: &mut State, _| state.sounds.buses.define(&[(name.to_owned(), bus)].into()))
            .map_err(Error::new)
    }

    fn bus_setting(&self, bus: &str) -> Result<BusSetting> {
        let of = |buses: &Buses| buses.find(bus).map(|_| buses.settings.get(bus).copied().unwrap_or_default());
        state(self).map_or_else(|| of(&Buses::default()), |state| of(&state.sounds.buses)).map_err(Error::new)
    }

    fn set_bus_volume(&mut self, bus: &str, volume: f32) -> Result {
        set_bus(self, bus, |setting| setting.volume = volume)
    }

    fn set_bus_muted(&mut self, bus: &str, muted: bool) -> Result {
        set_bus(self, bus, |setting| setting.muted = muted)
    }

    fn bus_settings(&self) -> BusSettings {
        state(self).map(|state| state.sounds.buses.settings.clone()).unwrap_or_default()
    }

    fn set_bus_settings(&mut self, settings: BusSettings) -> Result {
        for (name, setting) in &settings {
            check_factor("volume", setting.volume)
                .map_err(|message| Error::new(format!("bus `{name:.80}`: {message}")))?;
        }
        self.with_global(|state: &mut State, _| {
            state.sounds.buses.settings = settings;
            state.sounds.buses.resolve().map_err(Error::new)
        })
    }

    fn set_voice_limit(&mut self, voices: usize) {
        attempt(self, "set_voice_limit", |state, _| {
            if !(1..=MOST_VOICES).contains(&voices) {
                return Err(format!("the limit must be from 1 to {MOST_VOICES} voices, not {voices}"));
            }
            state.sounds.voice_limit = voices;
            Ok(())
        });
    }

    fn record_sound(&mut self, rate: u32) -> Result {
        let recorder = Recorder::new(rate).map_err(Error::new)?;
        self.with_global(|state: &mut State, _| state.recorder = Some(Mutex::new(recorder)));
        Ok(())
    }

    fn take_recorded_sound(&mut self) -> Result<AudioClip> {
        let recorder = state(self).and_then(|state| state.recorder.as_ref());
        let recorder = recorder.ok_or_else(|| Error::new("no sound is being recorded; call `record_sound` first"))?;
        recorder.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    fn update_sounds(&mut self) {
        catch_up(self);
    }
}

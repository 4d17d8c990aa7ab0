//! Registers sound in the schedule, and keeps the playing sounds in sync with the world's components.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::hash::Hasher;
use std::sync::{Mutex, PoisonError};

use orogen_core::{Change, Changed, Component, Cursor, Error, GameObject, ObjectRef, Problem, Stage, World, profile};

use crate::buses::AudioMixer;
use crate::ear::AudioListener;
use crate::output::Recorder;
use crate::propagation::Propagation;
use crate::sounds::{SoundId, Sounds};
use crate::source::{AudioSource, Music};
use crate::zone::ReverbZone;

/// Registers the sound components for scene files, and adds their systems to the world. A `Game` calls this.
pub fn register(world: &mut World) {
    world.register::<AudioSource>("audio_source");
    world.register::<AudioListener>("audio_listener");
    world.register::<AudioMixer>("audio_mixer");
    world.register::<Music>("music");
    world.register::<ReverbZone>("reverb_zone");
    world.add_system(Stage::Sync, "sound", sync);
    if world.add_system(Stage::FrameStart, "sound", begin_frame) {
        world.also_hash(hash);
    }
}

/// The sound state of a world. This global is created only once the world uses sound.
#[derive(Default)]
pub(crate) struct State {
    pub sounds: Sounds,
    propagation: Propagation,
    /// The objects that have an [`AudioSource`], by slot.
    sources: BTreeMap<usize, Source>,
    /// The active objects that have [`Music`], newest last. The newest one's music is played.
    music_objects: Vec<(GameObject, Music)>,
    /// The sound that was started for that component.
    scene_music: SoundId,
    /// The offline recorder, if there is one. The mutex only makes it `Sync`.
    pub recorder: Option<Mutex<Recorder>>,
    cursor: Option<Cursor>,
    changes: Vec<Change>,
}

/// Whether a frame has begun and its propagation has not yet run. `sync` also runs between frames, and must not run it
/// then.
#[derive(Default)]
struct InFrame(bool);

struct Source {
    object: GameObject,
    was_active: bool,
    sound: SoundId,
}

pub(crate) fn state(world: &World) -> Option<&State> {
    world.global()
}

pub(crate) fn about(object: ObjectRef, component: &str, message: String) -> Error {
    Problem { place: format!("{}: {component}", object.describe()), ..Problem::new(message) }.into()
}

fn hash(world: &World, object: GameObject, hash: &mut dyn Hasher) {
    if let Some(sound) = state(world).and_then(|state| state.sounds.playing.get(&state.sound_of(object))) {
        hash.write_u64(sound.position.to_bits());
    }
}

fn begin_frame(world: &mut World) {
    let _span = profile::span("sound");
    catch_up(world);
    *world.global_mut() = InFrame(true);
    if state(world).is_some() {
        world.with_global(|state: &mut State, world| {
            Propagation::test_new_sounds(world, &mut state.sounds);
            if let Some(recorder) = &mut state.recorder {
                recorder.get_mut().unwrap_or_else(PoisonError::into_inner).record(world, &state.sounds);
            }
            state.sounds.advance(&world.time);
        });
    }
}

fn sync(world: &mut World) {
    catch_up(world);
    if std::mem::take(world.global_mut::<InFrame>()).0 && state(world).is_some() {
        let _span = profile::span("sound");
        world.with_global(|state: &mut State, world| state.propagation.advance(world, &mut state.sounds));
    }
}

pub(crate) fn catch_up(world: &mut World) {
    // Run pending `on_destroy` callbacks now, while they can still play a sound.
    world.flush();
    let has_components = world.find_with::<AudioSource>().is_some()
        || world.find_with::<Music>().is_some()
        || world.find_with::<AudioMixer>().is_some()
        || world.find_with::<ReverbZone>().is_some();
    if !has_components && state(world).is_none() {
        return;
    }
    world.with_global(|state: &mut State, world| {
        if has_components && state.cursor.is_none() {
            let types = [
                TypeId::of::<AudioSource>(),
                TypeId::of::<Music>(),
                TypeId::of::<AudioMixer>(),
                TypeId::of::<ReverbZone>(),
            ];
            state.cursor = Some(world.watch(Some(&types)));
        }
        let mut changes = std::mem::take(&mut state.changes);
        state.cursor.iter().for_each(|cursor| world.read_changes(cursor, &mut changes));
        let matters = Changed::SPAWNED | Changed::DESTROYED | Changed::STATE | Changed::COMPONENT;
        changes.retain(|change| change.what.any(matters));
        // Buses first, as a source may come before the mixer that has its bus.
        changes.iter().filter_map(|change| change.object).for_each(|object| state.follow_mixer(world, object));
        changes.iter().for_each(|change| state.follow_source(world, change.slot, change.object));
        state.follow_music(world, &changes);
        changes.iter().filter_map(|change| change.object).for_each(|object| check_zone(world, object));
        state.changes = changes;
        state.sounds.follow_clips();
        state.follow_objects(world);
    });
}

fn check_zone(world: &mut World, object: GameObject) {
    if let Some((object, Err(message))) =
        world.object(object).zip(world.get::<ReverbZone>(object).map(Component::check))
    {
        world.fail(about(object, "reverb_zone", message));
    }
}

impl State {
    pub fn sound_of(&self, object: GameObject) -> SoundId {
        self.sources.get(&object.slot()).filter(|known| known.object == object).map_or(SoundId::NONE, |it| it.sound)
    }

    /// If a bus is unknown, reads all mixers, as a sound may be played before the journal reports a new one.
    pub fn look_for_bus(&mut self, world: &mut World, bus: &str) {
        if self.sounds.buses.find(bus).is_err() {
            let mixers: Vec<_> = world.each::<AudioMixer>().map(|(object, _)| object).collect();
            mixers.into_iter().for_each(|object| self.follow_mixer(world, object));
        }
    }

    fn follow_mixer(&mut self, world: &mut World, object: GameObject) {
        if let Some((object, mixer)) =
            world.object(object).filter(ObjectRef::is_active).zip(world.get::<AudioMixer>(object))
            && let Err(message) = self.sounds.buses.define(&mixer.buses)
        {
            world.fail(about(object, "audio_mixer", message));
        }
    }

    pub fn follow_source(&mut self, world: &mut World, slot: usize, now: Option<GameObject>) {
        let now = now.filter(|&object| world.exists(object));
        let found = now.and_then(|object| world.object(object).zip(world.get::<AudioSource>(object)));
        if let Some(known) = self.sources.get(&slot).filter(|known| found.is_none() || Some(known.object) != now) {
            self.sounds.stop(known.sound, 0.0);
            self.sources.remove(&slot);
        }
        let Some((object, source)) = found else { return };
        let new = Source { object: object.id(), was_active: false, sound: SoundId::NONE };
        let known = self.sources.entry(slot).or_insert(new);
        if !object.is_active() {
            known.was_active = false;
            self.sounds.stop(known.sound, 0.0);
        }
        // Check even an inactive source, so that `orogen check` finds its errors. An invalid one keeps playing as it
        // was.
        let bus = match self.sounds.check(source) {
            Ok(bus) => bus,
            Err(message) => return world.fail(about(object, "audio_source", message)),
        };
        let is_new = !std::mem::replace(&mut known.was_active, object.is_active()) && object.is_active();
        match self.sounds.playing.get_mut(&known.sound) {
            Some(sound) if sound.source.clip == source.clip => {
                (sound.bus, sound.place) = (bus, source.spatial.then(|| object.precise_position()));
                if sound.source != *source {
                    sound.source = source.clone();
                }
            }
            None if !(source.play_on_start && is_new) => {}
            _ => drop(self.restart(object, source)),
        }
    }

    /// Plays a source from its beginning. [`follow_source`](Self::follow_source) must have seen the source.
    pub fn restart(&mut self, object: ObjectRef, source: &AudioSource) -> Result<SoundId, String> {
        self.sounds.stop(self.sound_of(object.id()), 0.0);
        let sound =
            self.sounds.start(source.clone(), source.spatial.then(|| object.precise_position()), object.id())?;
        self.sources.entry(object.id().slot()).and_modify(|known| known.sound = sound);
        Ok(sound)
    }

    fn follow_music(&mut self, world: &mut World, changes: &[Change]) {
        if changes.is_empty() {
            return;
        }
        let before = self.music_objects.last().cloned();
        let has_music =
            |world: &World, object| world.object(object).is_some_and(|it| it.is_active() && it.has::<Music>());
        self.music_objects.retain(|(object, _)| has_music(world, *object));
        for id in changes.iter().filter_map(|change| change.object) {
            let Some((object, music)) = world.object(id).zip(world.get::<Music>(id)) else { continue };
            match (music.check(), self.music_objects.iter_mut().find(|(known, _)| *known == id)) {
                (Err(message), _) => world.fail(about(object, "music", message)),
                (Ok(()), Some((_, known))) => *known = music.clone(),
                (Ok(()), None) => self.music_objects.extend(object.is_active().then(|| (id, music.clone()))),
            }
        }
        match (self.music_objects.last(), before) {
            (now, before) if now == before.as_ref() => {}
            (Some((_, music)), _) => self.scene_music = self.sounds.play_music(music).unwrap_or(SoundId::NONE),
            // Stop only the scene's music, and not music that code has started since.
            (None, Some((_, music))) if self.sounds.music == self.scene_music => self.sounds.stop_music(music.fade),
            (None, _) => {}
        }
    }

    /// Moves sounds with their objects. A one-shot outlives its object, at the last position. A loop would never end,
    /// so it stops.
    fn follow_objects(&mut self, world: &World) {
        let mut stranded = Vec::new();
        for (&id, sound) in self.sounds.playing.iter_mut().filter(|(_, sound)| sound.object != GameObject::NONE) {
            match world.object(sound.object).filter(ObjectRef::is_active) {
                Some(object) => sound.place = sound.place.map(|_| object.precise_position()),
                None if sound.source.looping => stranded.push(id),
                None => sound.object = GameObject::NONE,
            }
        }
        stranded.into_iter().for_each(|id| self.sounds.stop(id, 0.0));
    }

    /// Marks the current music as started by code, so that it outlasts the scene.
    pub fn disown_music(&mut self) {
        self.scene_music = SoundId::NONE;
    }
}

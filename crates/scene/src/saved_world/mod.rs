//! Saving the running world to a slot, and restoring it.
//!
//! A saved world is a scene file with its side files, and the state that a scene file does not hold. Restoring switches to
//! that scene, so behaviours start again and set up their timers. Whatever else their `start` did is then undone.

mod before_start;
mod slot;

use std::any::TypeId;

use orogen_core::json::Document;
use orogen_core::reflect::Value;
use orogen_core::{Error, GameObject, Result, World, files};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::loaded::loaded;
use crate::manager::replace_scenes;
use crate::prefab::StreamedChange;
use crate::{FileId, KeepAcrossScenes, Scenes, Unsaved, file};
use before_start::BeforeStart;
use slot::Contents;

/// State outside the saved fields of components that belongs in a saved world, such as a game's global.
#[derive(Clone, Copy)]
pub struct SavedState {
    /// Its key in the slot.
    pub name: &'static str,
    /// Returns the state, which may refer to objects.
    pub save: fn(&World) -> Result<Value>,
    /// Restores the state, once every behaviour has started again. References to objects deserialise to the restored
    /// objects.
    pub restore: fn(&mut World, &Value) -> Result,
    /// The type of a component that `restore` restores itself.
    pub covers: Option<TypeId>,
}

/// What a [`World`] can do to let a player save anywhere.
pub trait SavedWorlds {
    /// Puts every object that is not [`Unsaved`], the environment and the clock in a slot of [`World::saves`]. While a world
    /// is being restored, it does nothing. A registered behaviour calls it inside [`World::defer`].
    fn save_world(&mut self, slot: &str) -> Result;

    /// Replaces the running world with a saved one. If the slot is missing or damaged, or no longer fits the game's files,
    /// that is an error and nothing changes. From a behaviour, the world is complete once the current phase is over.
    fn restore_world(&mut self, slot: &str) -> Result;

    /// Whether behaviours are starting again after [`restore_world`](Self::restore_world).
    fn is_restoring(&self) -> bool;

    /// The objects that a saved world holds, in the order of the hierarchy.
    fn saved_objects(&self) -> Vec<GameObject>;

    /// Adds `state` to what saved worlds hold, replacing any state of the same name.
    fn also_save(&mut self, state: SavedState);
}

#[derive(Default)]
struct Registered {
    states: Vec<SavedState>,
    is_restoring: bool,
}

/// The engine's own part of the state.
#[derive(Serialize, Deserialize)]
struct EngineState {
    elapsed: f64,
    time_scale: f32,
    /// The first scene's path from the assets' root. Scenes beside it are found by their bare names.
    file: Option<String>,
    /// The kind and name of each definition from the loaded scenes. These stay alive even when unused, unlike the
    /// assets that the game made.
    definitions: Vec<(String, String)>,
}

const SURROUNDINGS: &str = "world";
const KEPT: &str = "kept";
const STREAMED: &str = "streamed";

fn states(world: &World) -> Vec<SavedState> {
    world.global::<Registered>().map(|it| it.states.clone()).unwrap_or_default()
}

fn state_of(world: &World, streamed: &[StreamedChange]) -> Result<Value> {
    let (root, scenes) = (world.assets.source().canonical(&world.assets.root().join("."))?, loaded(world));
    let definitions = scenes.iter().flat_map(|scene| &scene.definitions);
    let mut definitions = Vec::from_iter(definitions.map(|(name, it)| (it.asset_type().kind.to_owned(), name.clone())));
    definitions.sort();
    definitions.dedup();
    let file = scenes.first().and_then(|scene| scene.file.as_ref()).map(|file| files::relative(file, &root));
    let surroundings = EngineState { elapsed: world.time.elapsed(), time_scale: world.time.scale(), file, definitions };
    let kept = world.saved_objects().into_iter().filter(|object| world.get::<KeepAcrossScenes>(*object).is_some());
    let own = [
        (SURROUNDINGS, Value::of(&surroundings)),
        (KEPT, Value::of(&Vec::from_iter(kept))),
        (STREAMED, Value::of(streamed)),
    ];
    let all = own.into_iter().chain(states(world).into_iter().map(|state| (state.name, (state.save)(world))));
    Ok(Value::Table(all.map(|(name, value)| Ok((name.into(), value?))).collect::<Result<_>>()?))
}

fn part<'a>(state: &'a Value, name: &str) -> &'a Value {
    state.get(orogen_core::reflect::Key::Name(name)).unwrap_or(const { &Value::Nil })
}

impl SavedWorlds for World {
    fn save_world(&mut self, slot: &str) -> Result {
        if self.is_restoring() {
            return Ok(());
        }
        // These objects are marked `Unsaved`, so the mark is removed while the world is saved.
        let (streamed, mut included) = StreamedChange::all(self);
        included.extend(streamed.iter().map(StreamedChange::object));
        included.retain(|&object| self.object_mut(object).and_then(|mut it| it.remove::<Unsaved>()).is_some());
        let saved = state_of(self, &streamed).and_then(|state| file::save_in_memory(self, loaded(self), &state));
        included.into_iter().for_each(|object| self.add(object, Unsaved));
        let saved = saved.map_err(|error| Error::new(format!("slot `{slot:.80}` was not saved: {error}")))?;
        self.saves.save(slot, &slot::Slot::new(saved))
    }

    fn restore_world(&mut self, slot: &str) -> Result {
        if self.is_restoring() {
            return Ok(());
        }
        let refuse = |cause: Error| Error::new(format!("slot `{slot:.80}` cannot be restored: {cause}"));
        let found = self.saves.load::<serde_json::Value>(slot)?.ok_or_else(|| Error::new("there is no such slot"));
        let Contents { scene, side_files, state } = found.and_then(Contents::read).map_err(refuse)?;
        let surroundings = EngineState::deserialize(part(&state, SURROUNDINGS)).map_err(refuse)?;
        let document = Document::new(scene);
        let load = |world: &mut World, id, layers| {
            let (mut scene, environment) = file::load_from_memory(world, (&document, side_files), id, layers)?;
            let is_own =
                |kind: &str, name: &str| surroundings.definitions.iter().any(|it| it.0 == kind && it.1 == name);
            scene.definitions.retain(|(name, asset)| is_own(asset.asset_type().kind, name));
            let file = surroundings.file.as_ref().map(|file| world.assets.root().join(file));
            scene.file = file.and_then(|file| world.assets.source().canonical(&file).ok());
            Ok((scene, environment))
        };
        // Objects marked `KeepAcrossScenes` were saved too, so the old copies must be destroyed.
        let let_go = |(world, old): (&mut World, &[GameObject])| {
            for &object in old {
                world
                    .object_mut(object)
                    .filter(|it| !it.has::<Unsaved>())
                    .map(|mut it| it.remove::<KeepAcrossScenes>());
            }
        };
        replace_scenes(self, load, let_go).map_err(refuse)?;

        self.global_mut::<Registered>().is_restoring = true;
        self.time.set_elapsed(surroundings.elapsed);
        let ids = self.each::<FileId>().filter_map(|(object, id)| Some((id.id()?.to_owned(), object))).collect();
        let before = BeforeStart::of(self, &Vec::from_iter(states(self).iter().filter_map(|state| state.covers)));
        // Behaviours start in the next round of deferred work, and scripts in the one after.
        self.defer_by(3, move |world| {
            before.put_back(world);
            world.time.set_scale(surroundings.time_scale);
            finish(world, ids, &state)
        });
        self.start();
        Ok(())
    }

    fn is_restoring(&self) -> bool {
        self.global::<Registered>().is_some_and(|it| it.is_restoring)
    }

    fn saved_objects(&self) -> Vec<GameObject> {
        file::objects_to_save(self).iter().map(|object| object.id()).collect()
    }

    fn also_save(&mut self, state: SavedState) {
        let states = &mut self.global_mut::<Registered>().states;
        states.retain(|known| known.name != state.name);
        states.push(state);
    }
}

fn finish(world: &mut World, ids: FxHashMap<String, GameObject>, state: &Value) -> Result {
    world.graphics_mut().cut();
    let streamed = file::with_object_ids(ids.clone(), || Vec::deserialize(part(state, STREAMED)));
    StreamedChange::restore(world, streamed.unwrap_or_default());
    world.sync();
    let problems = file::with_object_ids(ids, || {
        for object in Vec::<GameObject>::deserialize(part(state, KEPT)).unwrap_or_default() {
            world.add(object, KeepAcrossScenes);
        }
        let held = states(world).into_iter().filter(|it| *part(state, it.name) != Value::Nil);
        let errors = held.filter_map(|it| (it.restore)(world, part(state, it.name)).err());
        errors.flat_map(|error| error.problems().to_vec()).collect()
    });
    world.global_mut::<Registered>().is_restoring = false;
    Error::unless_empty(problems)
}

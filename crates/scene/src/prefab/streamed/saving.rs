//! The game's changes to streamed scenes, for a saved world.
//!
//! A root object that differs from its file is saved as an ordinary object. It replaces the file's version when the
//! scene is next loaded.

use orogen_core::{GameObject, World};
use serde::{Deserialize, Serialize};

use super::{State, Stream, Streamed, Streams};
use crate::Unsaved;

/// A changed root object of a streamed scene.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Changed {
    /// The object with the `streamed_scene`. `key` is the root object's key in the file.
    holder: GameObject,
    key: String,
    /// [`GameObject::NONE`] if it was destroyed or taken out of the scene.
    object: GameObject,
    /// If the object is deactivated until the scene loads again, whether it was active before.
    parked: Option<bool>,
}

impl Changed {
    /// Returns every change, and the objects that have been moved out of their scenes.
    pub fn all(world: &World) -> (Vec<Self>, Vec<GameObject>) {
        let (mut changed, mut taken) = (Vec::new(), Vec::new());
        let Some(streams) = world.global::<Streams>() else { return (changed, taken) };
        for holder in world.objects().map(|object| object.id()).filter(|_| !streams.all.is_empty()) {
            let Some(stream) = streams.all.get(&holder) else { continue };
            let parts = stream.instance.as_ref().map_or(&stream.kept.0, |instance| &instance.parts);
            for group in stream.groups.iter().filter(|group| group.state != State::Absent) {
                let top = parts[group.pieces[0]];
                let is_there = world.exists(top) && world.object(top).is_some_and(|it| it.parent() == Some(holder));
                let is_same = |instance| group.is_unchanged(world, instance, &stream.given);
                if is_there && group.state == State::Present && stream.instance.as_ref().is_some_and(is_same) {
                    continue;
                }
                taken.extend((!is_there).then_some(top));
                let parked = if let State::Parked { was_active } = group.state { Some(was_active) } else { None };
                let object = if is_there { top } else { GameObject::NONE };
                changed.push(Self { holder, key: group.key.clone(), object, parked: parked.filter(|_| is_there) });
            }
        }
        changed.extend(streams.restored.iter().filter(|it| world.exists(it.holder)).cloned());
        (changed, taken)
    }

    pub fn object(&self) -> GameObject {
        self.object
    }

    /// Stores the changes, so that each is applied when its scene is next loaded.
    pub fn restore(world: &mut World, all: Vec<Self>) {
        for changed in &all {
            world.add(changed.object, Unsaved);
        }
        world.global_mut::<Streams>().restored = all;
    }
}

impl Stream {
    /// Applies restored changes to groups that have just been created. A change whose key is not in the file is left as
    /// it is.
    pub(super) fn adopt(&mut self, world: &mut World, holder: GameObject, restored: &mut Vec<Changed>) {
        let places = rustc_hash::FxHashMap::from_iter(self.groups.iter().map(|group| group.key.clone()).zip(0..));
        for Changed { key, object, parked, .. } in
            restored.extract_if(.., |it| it.holder == holder && places.contains_key(&it.key))
        {
            let group = &mut self.groups[places[&key]];
            let is_there = world.object_mut(object).map(|top| top.with(Streamed)).is_some();
            let state = parked.map_or(State::Present, |was_active| State::Parked { was_active });
            (group.state, group.is_linked) = (if is_there { state } else { State::Gone }, true);
            self.kept.0[group.pieces[0]] = object;
        }
    }
}

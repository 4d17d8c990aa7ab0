//! What the game has changed in streamed scenes, for a saved world.
//!
//! A top object that differs from its file is saved as an ordinary object, and takes the place of the file's when that is
//! loaded again.

use orogen_core::{GameObject, World};
use serde::{Deserialize, Serialize};

use super::{State, Stream, Streamed, Streams};
use crate::Unsaved;

/// One top object of a streamed scene.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Changed {
    /// The object with the `streamed_scene`, and the top object's key in the file.
    holder: GameObject,
    key: String,
    /// [`GameObject::NONE`] if it was destroyed or taken out of the scene.
    object: GameObject,
    /// If it is switched off until the scene comes back, whether it was active.
    parked: Option<bool>,
}

impl Changed {
    /// With the objects that have been taken out of their scenes.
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

    /// Has each take its place when its scene is next loaded.
    pub fn restore(world: &mut World, all: Vec<Self>) {
        for changed in &all {
            world.add(changed.object, Unsaved);
        }
        world.global_mut::<Streams>().restored = all;
    }
}

impl Stream {
    /// Call this when the groups are new. One that the file no longer has stays as it is.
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

//! A document, and the panels' state for it.

use std::any::{Any, TypeId};

use orogen::Change;
use rustc_hash::FxHashMap;

use crate::document::Document;

/// A map with one value of each type, created on first use.
#[derive(Default)]
pub(crate) struct States(FxHashMap<TypeId, Box<dyn Any>>);

impl States {
    pub fn get<T: Default + 'static>(&mut self) -> &mut T {
        let state = self.0.entry(TypeId::of::<T>()).or_insert_with(|| Box::new(T::default()));
        state.downcast_mut().expect("a state is listed under its own type")
    }
}

pub(crate) struct Stage {
    pub document: Document,
    pub states: States,
    /// What has happened to the objects since the last frame.
    pub changes: Vec<Change>,
    /// The [identity](Document::identity) that the states are for.
    identity: u64,
}

impl Stage {
    pub fn new(document: Document) -> Self {
        Self { identity: document.identity(), document, states: States::default(), changes: Vec::new() }
    }

    /// Collects the frame's changes. Call this once in each frame. If the document's world has been replaced, as after
    /// a file move, the states are dropped.
    pub fn catch_up(&mut self) {
        let is_other = std::mem::replace(&mut self.identity, self.document.identity()) != self.identity;
        if is_other {
            self.states = States::default();
            self.document.watch_anew();
        }
        self.document.take_changes(&mut self.changes);
    }
}

//! Undo and redo.
//!
//! A step stores the other version of everything it changed. Undo and redo are the same operation: the step's data is
//! swapped with the scene's.

use std::collections::VecDeque;
use std::mem::swap;

use orogen::{AnyHandle, AssetVersion, Checkpoint, Delta, Environment, GameObject, Layers, Scenes, World};
use orogen_scene::editing::{UnreadParts, definitions, definitions_mut};
use orogen_terrain::GroundBackup;

use super::selection::Selection;
use crate::project::FileChange;

/// What a step changes besides objects.
pub(super) struct Others {
    label: String,
    selection: Vec<GameObject>,
    environment: Environment,
    layers: Layers,
    definitions: Vec<(String, AnyHandle)>,
    unread: UnreadParts,
    assets: Vec<AssetVersion>,
    pub ground: GroundBackup,
    /// The file changes. The document undoes and redoes these itself, because doing so can fail.
    pub files: Vec<FileChange>,
}

impl Others {
    /// Records an asset's current version. Call this before editing the asset.
    pub fn keep(&mut self, asset: &AnyHandle) {
        if self.assets.iter().all(|kept| kept.asset().id() != asset.id()) {
            self.assets.push(asset.version());
        }
    }

    fn differs_from(&mut self, world: &World) -> bool {
        let pairs = self.definitions.iter().zip(definitions(world));
        self.ground.trim()
            || !self.assets.is_empty()
            || world.global().is_some_and(|unread: &UnreadParts| *unread != self.unread)
            || self.environment != *world.environment()
            || !self.layers.iter().eq(world.layers.iter())
            || self.definitions.len() != definitions(world).len()
            || pairs.into_iter().any(|(old, new)| old.0 != new.0 || old.1.id() != new.1.id())
    }

    fn flip(&mut self, world: &mut World, selection: &mut Selection) {
        selection.set(std::mem::replace(&mut self.selection, selection.objects().to_vec()));
        swap(&mut self.environment, world.environment_mut());
        swap(&mut self.unread, world.global_mut());
        swap(&mut self.layers, &mut world.layers);
        definitions_mut(world).into_iter().for_each(|definitions| swap(&mut self.definitions, definitions));
        self.assets.iter_mut().for_each(AssetVersion::flip);
        self.ground.flip();
    }
}

struct Step {
    /// The id of the history state after this step.
    state: u64,
    objects: Delta,
    others: Others,
    bytes: usize,
}

pub(super) struct History {
    checkpoint: Checkpoint,
    /// The step in progress.
    pub open: Option<Others>,
    depth: usize,
    done: VecDeque<Step>,
    undone: Vec<Step>,
    /// Two state ids: the state before the first step in `done`, and the highest id issued so far.
    states: [u64; 2],
}

impl History {
    const MOST_STEPS: usize = 10_000;
    const MOST_GROUND_BYTES: usize = 1 << 30;

    pub fn new(world: &mut World) -> Self {
        let checkpoint = Checkpoint::of(world);
        Self { checkpoint, open: None, depth: 0, done: VecDeque::new(), undone: Vec::new(), states: [0; 2] }
    }

    /// Enters a step, which may be nested. Returns whether a new step begins here.
    pub fn enter(&mut self, label: &str, world: &mut World, selection: &Selection) -> bool {
        if self.depth == 0 && self.open.as_ref().is_some_and(|open| open.label != label) {
            self.finish(world);
        }
        self.depth += 1;
        let is_new = self.open.is_none();
        self.open.get_or_insert_with(|| Others {
            label: label.to_owned(),
            selection: selection.objects().to_vec(),
            environment: world.environment().clone(),
            layers: world.layers.clone(),
            definitions: definitions(world).to_vec(),
            unread: world.global().cloned().unwrap_or_default(),
            assets: Vec::new(),
            ground: GroundBackup::default(),
            files: Vec::new(),
        });
        is_new
    }

    /// Returns whether this call matches the outermost [`enter`](Self::enter).
    pub fn leave(&mut self) -> bool {
        self.depth -= 1;
        self.depth == 0
    }

    /// Ends the open step, and returns whether it changed anything.
    pub fn finish(&mut self, world: &mut World) -> bool {
        let Some(mut others) = self.open.take() else { return false };
        let objects = self.checkpoint.advance(world);
        let changes_scene = others.differs_from(world) || !objects.is_empty();
        if !changes_scene && others.files.is_empty() {
            return false;
        }
        self.undone.clear();
        self.states[1] += 1;
        let state = self.state().filter(|_| !changes_scene).unwrap_or(self.states[1]);
        self.done.push_back(Step { state, objects, bytes: others.ground.bytes(), others });
        let mut bytes: usize = self.done.iter().map(|step| step.bytes).sum();
        while self.done.len() > Self::MOST_STEPS || (bytes > Self::MOST_GROUND_BYTES && self.done.len() > 1) {
            let Some(oldest) = self.done.pop_front() else { break };
            (bytes, self.states[0]) = (bytes - oldest.bytes, oldest.state);
        }
        true
    }

    pub fn cancel(&mut self, world: &mut World, selection: &mut Selection) -> bool {
        let Some(mut others) = self.open.take() else { return false };
        self.checkpoint.revert(world);
        others.flip(world, selection);
        true
    }

    /// Returns the file changes of the next step to undo or redo, if there is such a step.
    pub fn next_files(&mut self, is_undo: bool) -> Option<&mut Vec<FileChange>> {
        (if is_undo { self.done.back_mut() } else { self.undone.last_mut() }).map(|step| &mut step.others.files)
    }

    /// Undoes or redoes the next step. No step may be open.
    pub fn travel(&mut self, is_undo: bool, world: &mut World, selection: &mut Selection) {
        let Some(mut step) = (if is_undo { self.done.pop_back() } else { self.undone.pop() }) else { return };
        self.checkpoint.flip(world, &mut step.objects);
        step.others.flip(world, selection);
        if is_undo { self.undone.push(step) } else { self.done.push_back(step) }
    }

    pub fn forget_undone(&mut self) {
        self.undone.clear();
    }

    /// Whether the history still has its first step.
    pub fn is_whole(&self) -> bool {
        self.states[0] == 0
    }

    pub fn labels(&self) -> [Option<&str>; 2] {
        let done = self.open.as_ref().or(self.done.back().map(|step| &step.others));
        [done, self.undone.last().map(|step| &step.others)].map(|others| others.map(|it| it.label.as_str()))
    }

    pub fn state(&self) -> Option<u64> {
        self.open.is_none().then(|| self.done.back().map_or(self.states[0], |step| step.state))
    }
}

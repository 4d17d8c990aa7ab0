//! Loading a faulty file for an editor, with the same reader that games use.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use orogen_core::json::{Document, Node};
use orogen_core::{Problem, Result, World, files};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::LoadedScene;
use super::load::{publish, read_with};
use super::resolver::Resolver;
use crate::salvage::{Part, Repaired, Salvager, Unread, UnreadParts, repair};
use crate::{Environment, SceneId};

/// The state of one lenient load.
pub(super) struct Lenient {
    pub salvager: Salvager,
    pub of_scene: RefCell<UnreadParts>,
    /// The fields that were set aside before the load, by the index of their entry.
    pub of_objects: FxHashMap<usize, UnreadParts>,
}

/// Loads as much of a file as possible, and keeps the rest as JSON. Also returns the repairs that the file needed.
pub(crate) fn load_leniently(
    world: &mut World,
    path: &Path,
    id: SceneId,
) -> Result<(LoadedScene, Environment, Vec<Problem>)> {
    let folder = files::canonical(files::folder_of(path))?;
    let Repaired { document, of_scene, of_objects, changes } = repair(&Document::open(path)?, world, &folder)?;
    let lenient = Rc::new(Lenient { salvager: Salvager::new(&folder), of_scene: of_scene.into(), of_objects });
    let (scene, environment) = read_with(
        world,
        &document,
        Some(id),
        world.layers.clone(),
        super::load::LoadOptions { lenient: Some(lenient.clone()), side_files: None },
    )?;
    publish(world, &scene);
    *world.global_mut() = lenient.of_scene.take();
    Ok((scene, environment, changes))
}

/// Returns a node's JSON, and reports a problem if it is nested too deeply.
pub(super) fn value_of(node: &Node) -> Value {
    node.read(&Default::default()).unwrap_or_default()
}

impl Resolver {
    /// Calls `read` on one part of the file. A strict load reports any faults to the document. A lenient load reads as
    /// much as it can, and returns the rest.
    pub fn read_part(self: &Rc<Self>, node: &Node, mut read: impl FnMut(&Node)) -> Option<Unread> {
        let Some(lenient) = &self.lenient else {
            read(node);
            return None;
        };
        lenient.salvager.read(&value_of(node), self.clone(), read).1
    }

    /// Like `read_part`, for a part that belongs to the scene and not to an object. Returns whether any of it was read.
    pub fn read_scene_part(self: &Rc<Self>, part: Part, node: &Node, read: impl FnMut(&Node)) -> bool {
        let unread = self.read_part(node, read);
        let is_read = unread.as_ref().is_none_or(|unread| !unread.is_whole());
        self.lenient.iter().for_each(|lenient| lenient.of_scene.borrow_mut().set(part.clone(), unread.clone()));
        is_read
    }

    /// Reports a fault of `node` in a strict load. A lenient load keeps the node instead.
    pub fn refuse(&self, node: &Node, reason: impl std::fmt::Display) -> Option<Unread> {
        if self.lenient.is_none() {
            node.report(&reason);
        }
        self.lenient.is_some().then(|| self.keep(node, reason))
    }

    /// Keeps a node that was not loaded.
    pub fn keep(&self, node: &Node, reason: impl ToString) -> Unread {
        let folder = self.lenient.as_ref().map(|lenient| lenient.salvager.folder().to_owned());
        let folder = folder.or_else(|| files::canonical(&self.folder).ok()).unwrap_or_default();
        Unread::whole(value_of(node), &folder, reason)
    }
}

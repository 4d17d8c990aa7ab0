//! Reading the parts of one scene file, strictly or leniently.

use std::cell::RefCell;
use std::rc::Rc;

use orogen_core::files;
use orogen_core::json::Node;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::resolver::Resolver;
use crate::salvage::{Part, Salvager, Unread, UnreadParts};

/// The state of one lenient load.
pub(super) struct Lenient {
    pub salvager: Salvager,
    pub of_scene: RefCell<UnreadParts>,
    /// The fields that were set aside before the load, by the index of their entry.
    pub of_objects: FxHashMap<usize, UnreadParts>,
}

/// The state that the parts of one file share while it is read.
pub(super) struct SceneReader {
    pub resolver: Rc<Resolver>,
    /// `None` in a strict load, which any fault fails.
    pub lenient: Option<Rc<Lenient>>,
}

impl SceneReader {
    /// Calls `read` on one part of the file. A strict load reports any faults to the document. A lenient load reads as
    /// much as it can, and returns the rest.
    pub fn read_part(&self, node: &Node, mut read: impl FnMut(&Node)) -> Option<Unread> {
        let Some(lenient) = &self.lenient else {
            read(node);
            return None;
        };
        lenient.salvager.read(&value_of(node), self.resolver.clone(), read).1
    }

    /// Like `read_part`, for a part that belongs to the scene and not to an object. Returns whether any of it was read.
    pub fn read_scene_part(&self, part: Part, node: &Node, read: impl FnMut(&Node)) -> bool {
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
        let folder = folder.or_else(|| files::canonical(&self.resolver.folder).ok()).unwrap_or_default();
        Unread::whole(value_of(node), &folder, reason)
    }
}

/// Returns a node's JSON, and reports a problem if it is nested too deeply.
pub(super) fn value_of(node: &Node) -> Value {
    node.read(&Default::default()).unwrap_or_default()
}

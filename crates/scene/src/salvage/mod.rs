//! Loading as much as possible of a faulty scene file, and keeping the rest so that saving loses nothing.
//!
//! Each component, each definition and the environment is read separately. If a read fails, a [`Salvager`] substitutes
//! placeholders for missing assets and removes faulty values until the remainder loads. The result is an [`Unread`],
//! which holds the original JSON and puts the removed values back on saving. An object keeps these in an
//! [`UnreadParts`] component, so they are copied and undone with it. The scene keeps its own in a global of the same
//! type.
//!
//! Only an editor loads faulty files. Games use this module for one thing: overrides that have no target.

mod placeholders;
mod structure;
mod unread;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use orogen_core::json::{Document, Kind, Node};
use orogen_core::links::{self, Links};
use orogen_core::{AssetId, Component, Object, ObjectRef, Problem};
use serde_json::Value;

pub(crate) use placeholders::fill_with_placeholder;
use placeholders::{Placeholders, WithPlaceholders};
pub(crate) use structure::{Repaired, repair};
pub use unread::Unread;
use unread::{JsonPath, take};

use crate::FileId;

/// A part of an object or of the scene that can be faulty by itself.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    /// A field of an object's entry, such as `parent`, or one at the top of the file.
    Field(String),
    /// An object's component of this name.
    Component(String),
    /// An object's override of its prefab's component of this name.
    Override(String),
    /// An entry's `node`, if its parent's model or prefab has no such node.
    Node,
    /// A material, a mesh or another definition.
    Definition(AssetId),
    /// The scene's `environment`.
    Environment,
    /// The scene's `input`.
    Input,
    /// The item with this index in the file's `layers` or `objects`.
    Item(&'static str, usize),
}

/// What could not be loaded of one object, or of the scene as a whole.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UnreadParts(pub(crate) BTreeMap<Part, Arc<Unread>>);

impl Component for UnreadParts {
    const SAVED: bool = false;
}

impl UnreadParts {
    /// Returns the JSON that did not load for a part.
    pub fn get(&self, part: &Part) -> Option<&Unread> {
        self.0.get(part).map(Arc::as_ref)
    }

    /// Replaces the JSON that did not load for a part. `None` marks the part as valid.
    pub fn set(&mut self, part: Part, unread: Option<Unread>) {
        match unread {
            Some(unread) => self.0.insert(part, Arc::new(unread)),
            None => self.0.remove(&part),
        };
    }

    /// Like [`set`](Self::set), for an object. Only objects with unread parts have this component.
    pub fn set_on(object: &mut Object, part: Part, unread: Option<Unread>) {
        if object.get::<Self>().and_then(|parts| parts.get(&part)) != unread.as_ref() {
            let mut parts = object.remove::<Self>().unwrap_or_default();
            parts.set(part, unread);
            if !parts.0.is_empty() {
                object.add(parts);
            }
        }
    }

    /// The object's unread parts, without those that an edit has replaced or removed since.
    pub(crate) fn of(object: ObjectRef<'_>) -> impl Iterator<Item = (&Part, &Unread)> {
        let all = object.world.get::<Self>(object.id()).into_iter().flat_map(|parts| &parts.0);
        all.map(|(part, unread)| (part, &**unread)).filter(move |(part, unread)| match part {
            Part::Field(key) => unread.live_field == live_field(object, key),
            Part::Component(name) => {
                let is_live = object.world.registry().component(name).is_some_and(|kind| kind.is_on(object));
                // A node can have the same component from its model or its prefab.
                if unread.is_whole() { !is_live || crate::prefab::part::looks_made(object) } else { is_live }
            }
            _ => true,
        })
    }

    /// Records the object's value for each unread field, to detect later whether the user has changed it.
    pub(crate) fn note_live_fields(&mut self, object: ObjectRef) {
        for (part, unread) in &mut self.0 {
            if let Part::Field(key) = part {
                Arc::make_mut(unread).live_field = live_field(object, key);
            }
        }
    }
}

/// The object's current value for a field of its entry, in a form that is only good for comparing.
fn live_field(object: ObjectRef, key: &str) -> String {
    match key {
        "id" => format!("{:?}", object.get::<FileId>().and_then(FileId::id)),
        "name" => object.name().to_owned(),
        "parent" => format!("{:?}", object.parent()),
        "active" => object.is_active_self().to_string(),
        "layer" => format!("{:?}", object.own_layer()),
        "position" => object.precise_true_local().position.to_string(),
        "rotation" | "look_at" => format!("{:.5}", object.true_local().rotation),
        "scale" => object.true_local().scale.to_string(),
        _ => String::new(),
    }
}

/// Reads the parts of a file in one folder, as far as they can be read.
pub struct Salvager {
    folder: PathBuf,
    placeholders: Rc<Placeholders>,
}

impl Salvager {
    /// The most attempts to read one part. Serde finds one unknown name in each, and a part with more faults is left
    /// out entirely.
    const MOST_ATTEMPTS: usize = 200;
    /// The most fields that are tried as the cause of a fault that names no field.
    const MOST_SUSPECTS: usize = 64;

    /// For a file in `folder`, which is an absolute path.
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), placeholders: Rc::new(Placeholders::new(folder)) }
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Wraps `names` so that a missing image, texture, material or mesh resolves to a placeholder.
    pub fn links(&self, names: Rc<dyn Links>) -> Rc<dyn Links> {
        Rc::new(WithPlaceholders { names, placeholders: self.placeholders.clone() })
    }

    /// Calls `read` repeatedly, removing faulty values from `written` until it reports no fault. Returns the value that
    /// it accepted, if any, and what must be kept for saving. `read` must change nothing when it reports a fault.
    pub fn read(
        &self,
        written: &Value,
        names: Rc<dyn Links>,
        mut read: impl FnMut(&Node),
    ) -> (Option<Value>, Option<Unread>) {
        let links = self.links(names);
        let mut attempt = |value: &Value| links::afresh(|| links::scope(links.clone(), || faults(value, &mut read)));
        let (mut value, mut removed, mut problems) = (written.clone(), Vec::new(), Vec::new());
        let mut is_read = false;
        self.placeholders.take_problems();
        for _ in 0..Self::MOST_ATTEMPTS {
            let (found, mut paths) = attempt(&value);
            is_read = found.is_empty();
            // A required field that was removed here is not the file's fault.
            let is_own = |problem: &Problem| removed.is_empty() || !problem.message.starts_with("missing field");
            problems.extend(self.placeholders.take_problems().into_iter().chain(found).filter(is_own));
            if !is_read && paths.is_empty() {
                let helps = |path: &JsonPath| {
                    let mut rest = value.clone();
                    take(&mut rest, path);
                    attempt(&rest).0.is_empty()
                };
                paths.extend(suspects(&value).take(Self::MOST_SUSPECTS).find(helps));
                is_read = !paths.is_empty();
            }
            let is_over = is_read || paths.is_empty();
            // From the last to the first, so that no index shifts.
            for path in paths.into_iter().rev() {
                take(&mut value, &path);
                removed.push(path);
            }
            if is_over {
                break;
            }
        }
        let removed = if is_read { removed } else { vec![JsonPath::new()] };
        let unread = (!problems.is_empty()).then(|| Unread::new(written.clone(), &self.folder, removed, problems));
        (is_read.then_some(value), unread)
    }
}

/// The problems that `read` finds in `value`, and the paths of the innermost faulty values below it.
fn faults(value: &Value, read: impl FnOnce(&Node)) -> (Vec<Problem>, Vec<JsonPath>) {
    let (document, mut paths) = (Document::new(value.to_string()), Vec::new());
    if let Ok(root) = document.root() {
        read(&root);
        paths = faulty_paths(&root);
    }
    let problems = document.finish().err().map(|error| error.problems().to_vec()).unwrap_or_default();
    // The positions refer to the reserialised value, not to the file.
    (problems.into_iter().map(|problem| Problem { position: None, ..problem }).collect(), paths)
}

fn faulty_paths(node: &Node) -> Vec<JsonPath> {
    let children: Vec<_> = match node.kind() {
        _ if !node.has_problems() => Vec::new(),
        Kind::Object => node.fields().into_iter().map(|field| (field.key().to_owned(), field)).collect(),
        Kind::Array => node.items().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        _ => Vec::new(),
    };
    let mut paths = Vec::new();
    for (step, child) in children.iter().filter(|(_, child)| child.has_problems()) {
        let inner = Some(faulty_paths(child)).filter(|inner| !inner.is_empty()).unwrap_or(vec![JsonPath::new()]);
        paths.extend(inner.into_iter().map(|rest| [vec![step.clone()], rest].concat()));
    }
    paths
}

/// Returns candidate paths for a fault that names no field: first the nested fields of `value`, then its own.
fn suspects(value: &Value) -> impl Iterator<Item = JsonPath> {
    let fields = || value.as_object().into_iter().flatten();
    let inner = fields().flat_map(|(key, field)| {
        field.as_object().into_iter().flatten().map(move |(inner, _)| vec![key.clone(), inner.clone()])
    });
    inner.take(Salvager::MOST_SUSPECTS / 2).chain(fields().map(|(key, _)| vec![key.clone()]))
}

//! Ids that keep other scenes' overrides working when this scene is a prefab.
//!
//! An override refers to an object without an id by its name, or by its position among objects of the same name. To
//! keep such references valid, saving turns the name that overrides use into the object's id. This happens if the
//! object was renamed, or if another project file may use this scene as a prefab. Other objects get no id, which keeps
//! a level's file short.

use std::cell::OnceCell;
use std::path::Path;

use orogen::{GameObject, Project, World, files};
use orogen_scene::editing::node_names;
use rustc_hash::FxHashMap;

use crate::project::files_below;

type Ids = FxHashMap<GameObject, String>;

#[derive(Default)]
pub(super) struct NodeIds {
    /// For each object without an id: the node name that overrides use, and the object name it was derived from.
    known: FxHashMap<GameObject, (String, String)>,
    is_prefab: OnceCell<bool>,
}

/// Whether another scene or a script of the project refers to this file. A false positive is harmless.
fn may_be_prefab(scene: &Path) -> bool {
    let (folder, stem) =
        (files::folder_of(scene), scene.file_stem().unwrap_or_default().to_string_lossy().to_lowercase());
    let names_it = |file: &std::path::PathBuf| {
        let text = || files::read_text(file).unwrap_or_default().to_lowercase();
        let mentions = |text: String, word, ends: &[&str]| {
            text.contains(word) && ends.iter().any(|end| text.contains(&format!("{stem}{end}")))
        };
        match files::extension(file).as_str() {
            "json" => file != scene && mentions(text(), "\"prefab\"", &[".json\""]),
            "luau" => mentions(text(), "spawn_prefab", &["\"", "'", ".json"]),
            _ => false,
        }
    };
    let is_named_so = folder.iter().next_back().is_some_and(|name| name.eq_ignore_ascii_case("prefabs"));
    is_named_so || files_below(&Project::root_for(scene)).iter().any(names_it)
}

impl NodeIds {
    /// Records the node names of a world that has just been loaded.
    pub fn of(world: &World) -> Self {
        let mut node_ids = Self::default();
        node_ids.note_saved(world, &Ids::default());
        node_ids
    }

    /// Records the objects' node names in a file that was saved with `ids`. Deleted objects are remembered too, as undo
    /// may bring them back.
    pub fn note_saved(&mut self, world: &World, ids: &Ids) {
        for (object, node) in node_names(world, ids) {
            if !(ids.contains_key(&object) && self.known.contains_key(&object)) {
                self.known.extend(world.object(object).map(|it| (object, (node, it.name().to_owned()))));
            }
        }
    }

    /// The ids to save the scene with.
    pub fn to_save(&self, world: &World, scene: &Path) -> Ids {
        let is_prefab = *self.is_prefab.get_or_init(|| may_be_prefab(scene));
        let needs_id =
            |object, name: &str| world.object(object).is_some_and(|object| is_prefab || name != object.name());
        let kept = self.known.iter().filter(|(object, (_, name))| needs_id(**object, name));
        let kept = kept.map(|(object, (node, _))| (*object, node.clone())).collect();
        if is_prefab { node_names(world, &kept) } else { kept }
    }

    /// Makes the next save search the project again, as it may have gained an instance of this scene.
    pub fn forget_uses(&mut self) {
        self.is_prefab.take();
    }
}

//! The names that the Inspector uses for references.
//!
//! An asset has the name that a scene file would give it, if it has one yet. Any other asset gets an editor-only name,
//! such as `(its own material)`.

use std::cell::{Cell, RefCell, RefMut};
use std::rc::Rc;

use orogen::links::{self, Links};
use orogen::{AnyHandle, AssetType, Assets, Error, FileId, GameObject, Layer, Layers, Origin, Result, World, files};
use orogen_scene::editing::definitions;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::Document;

pub(super) struct Names {
    assets: Assets,
    layers: RefCell<Layers>,
    definitions: RefCell<Vec<(String, AnyHandle)>>,
    /// The assets with editor-only names.
    own: RefCell<FxHashMap<String, AnyHandle>>,
    /// The objects by their file ids. A component that did not load still refers to objects by these ids.
    ids: RefCell<FxHashMap<String, GameObject>>,
    /// The document revision for which `ids` is valid.
    ids_revision: Cell<u64>,
}

impl Names {
    pub fn new(world: &World) -> Self {
        let (layers, definitions, own, ids, ids_revision) = Default::default();
        Self { assets: world.assets.clone(), layers, definitions, own, ids, ids_revision }
    }

    /// Whether the value contains an editor-only asset name.
    pub fn has_own(&self, value: &Value) -> bool {
        match value {
            Value::String(name) => self.own.borrow().contains_key(name),
            Value::Array(items) => items.iter().any(|item| self.has_own(item)),
            Value::Object(fields) => fields.values().any(|field| self.has_own(field)),
            _ => false,
        }
    }
}

impl Document {
    /// Returns the current names, for [`links::scope`].
    pub(super) fn links(&self) -> Rc<dyn links::Links> {
        self.names.layers.borrow_mut().clone_from(&self.world().layers);
        definitions(self.world()).clone_into(&mut self.names.definitions.borrow_mut());
        self.names.clone()
    }

    /// Returns the objects by their file ids. After this call, [`links`](Self::links) can resolve those ids too.
    pub(super) fn ids(&self) -> RefMut<'_, FxHashMap<String, GameObject>> {
        let mut ids = self.names.ids.borrow_mut();
        if self.names.ids_revision.replace(self.revision) != self.revision {
            *ids = self.world().each::<FileId>().filter_map(|(it, id)| Some((id.id()?.to_owned(), it))).collect();
        }
        ids
    }
}

pub(crate) fn name_of_object(object: GameObject) -> String {
    object.to_bits().to_string()
}

pub(crate) fn object_named(name: &str) -> Option<GameObject> {
    name.parse().ok().map(GameObject::from_bits)
}

impl Links for Names {
    fn asset(&self, asset_type: AssetType, name: &str, options: &str) -> Result<AnyHandle> {
        if name.is_empty() {
            return Err(Error::new(format!("choose a {}", asset_type.kind)));
        }
        let is_it = |(known, asset): &&(String, AnyHandle)| known == name && asset.asset_type().id == asset_type.id;
        let defined = self.definitions.borrow().iter().find(is_it).map(|(_, asset)| asset.clone());
        let known = defined.or_else(|| self.own.borrow().get(name).cloned());
        let others = || {
            let all = self.definitions.borrow();
            all.iter()
                .filter(|(_, asset)| asset.asset_type().id == asset_type.id)
                .map(|(name, _)| name.clone())
                .collect()
        };
        known.map_or_else(|| asset_type.find(&self.assets, (name, options), &self.assets.root(), &others), Ok)
    }

    fn object(&self, name: &str) -> Result<GameObject> {
        let found = self.ids.borrow().get(name).copied().or_else(|| object_named(name));
        found.ok_or_else(|| Error::new(format!("there is no object with the id `{name:.80}`")))
    }

    fn layer(&self, name: &str) -> Result<Layer> {
        self.layers.borrow().get(name)
    }

    fn name_asset(&self, asset: AnyHandle) -> Result<String> {
        if let Some(name) = asset.missing_name(&self.assets.root()) {
            return Ok(name);
        }
        let definitions = self.definitions.borrow();
        if let Some((name, _)) = definitions.iter().find(|(_, known)| known.id() == asset.id()) {
            return Ok(name.clone());
        }
        let is_hidden = |name: &str| definitions.iter().any(|(known, _)| known == name);
        let label = match asset.origin() {
            Origin::BuiltIn(name) if !asset.is_edited() && !is_hidden(name) => return Ok((*name).to_owned()),
            Origin::File(file) if !asset.is_edited() => return Ok(files::relative(file, &self.assets.root())),
            Origin::BuiltIn(name) => (*name).to_owned(),
            Origin::Named(name) => name.clone(),
            Origin::File(_) | Origin::Code => format!("its own {}", asset.asset_type().kind),
        };
        let mut own = self.own.borrow_mut();
        let is_free = |name: String| own.get(&name).is_none_or(|known| *known == asset) && !is_hidden(&name);
        let name = format!("({})", crate::naming::numbered(&label, " ", |label| is_free(format!("({label})"))));
        own.insert(name.clone(), asset);
        Ok(name)
    }

    fn name_object(&self, object: GameObject) -> Result<Option<String>> {
        Ok(Some(name_of_object(object)))
    }

    fn name_layer(&self, layer: Layer) -> Result<Option<String>> {
        Ok(self.layers.borrow().name(layer).map(str::to_owned))
    }
}

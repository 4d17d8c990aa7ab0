//! The names that a file being written gives to objects, assets and layers.

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};

use orogen_core::links::Links;
use orogen_core::{AnyHandle, AssetId, Error, GameObject, Layer, Layers, Origin, Result, files};
use rustc_hash::FxHashMap;

use crate::UniqueNames;

/// An object's id in the file, or the name to make an id from if something refers to the object.
pub(super) enum ObjectId {
    Given(String),
    Wish(String),
}

#[derive(Default)]
pub(super) struct Names {
    pub objects: FxHashMap<GameObject, ObjectId>,
    pub ids: UniqueNames,
    pub used_layers: BTreeSet<String>,
    assets: FxHashMap<AssetId, String>,
    asset_names: FxHashMap<TypeId, UniqueNames>,
    /// Assets that have a name and still need their definition written.
    pub to_define: Vec<(String, AnyHandle)>,
    /// Files to write beside the scene, by their path from it.
    pub side_files: Vec<(String, Vec<u8>)>,
}

impl Names {
    pub fn define(&mut self, wish: &str, asset: AnyHandle) -> String {
        let name = self.asset_names.entry(asset.asset_type().id).or_default().claim_like(wish);
        self.assets.insert(asset.id(), name.clone());
        self.to_define.push((name.clone(), asset));
        name
    }
}

pub(super) struct Namer {
    /// The canonical folder of the file.
    pub folder: PathBuf,
    /// The folder for side files, relative to `folder`.
    pub side_folder: String,
    pub source: std::sync::Arc<dyn orogen_core::AssetSource>,
    pub layers: Layers,
    pub sections: Vec<TypeId>,
    pub spellings: FxHashMap<AssetId, String>,
    pub names: RefCell<Names>,
}

impl Namer {
    /// Returns the path to write for `file`. The scene's original spelling is kept if it still leads there, so absolute
    /// paths stay absolute and links stay links.
    fn path_to(&self, file: &Path, spelling: Option<&String>) -> String {
        let kept = spelling.map(|spelling| spelling.replace('\\', "/"));
        let kept = kept.filter(|path| self.source.canonical(&self.folder.join(path)).is_ok_and(|found| found == file));
        kept.unwrap_or_else(|| files::relative(file, &self.folder))
    }

    /// Returns a name by which the asset can be found without a definition in the file, if it has one.
    fn outside_name(&self, asset: &AnyHandle, has_section: bool) -> Option<String> {
        let spelling = self.spellings.get(&asset.id());
        match asset.origin() {
            Origin::Named(_) if spelling.is_some() => spelling.cloned(),
            Origin::Named(name) if !has_section && asset.to_file().is_none() => Some(name.clone()),
            Origin::BuiltIn(name) if !asset.is_edited() => Some((*name).to_owned()),
            Origin::File(file) if !asset.is_edited() => Some(self.path_to(file, spelling)),
            _ => None,
        }
    }
}

impl Links for Namer {
    fn name_asset(&self, asset: AnyHandle) -> Result<String> {
        let names = &mut *self.names.borrow_mut();
        if let Some(name) = names.assets.get(&asset.id()).cloned().or_else(|| asset.missing_name(&self.folder)) {
            return Ok(name);
        }
        let asset_type = asset.asset_type();
        let has_section = self.sections.contains(&asset_type.id);
        // A definition with the same name would shadow the asset. In that case the asset must be defined as well.
        let outside = self.outside_name(&asset, has_section);
        let name = match outside
            .filter(|name| !has_section || names.asset_names.entry(asset_type.id).or_default().claim(name))
        {
            Some(name) => name,
            None if has_section => {
                let wish = match asset.origin() {
                    Origin::Named(name) if !asset_type.is_built_in(name) => name.clone(),
                    _ => asset_type.kind.replace(' ', "_"),
                };
                return Ok(names.define(&wish, asset));
            }
            None => {
                let kind = asset_type.kind;
                let (extension, bytes) = asset.to_file().ok_or_else(|| {
                    Error::new(format!("a {kind} that was made or edited in code is unsound, or has no form as a file"))
                })?;
                // Named by content, so a file that the old scene needs is never overwritten.
                let mut hasher = DefaultHasher::new();
                hasher.write(&bytes);
                let noun = kind.rsplit(' ').next().unwrap_or(kind);
                let path = format!("{}/{noun}-{:016x}.{extension}", self.side_folder, hasher.finish());
                names.side_files.push((path.clone(), bytes));
                path
            }
        };
        names.assets.insert(asset.id(), name.clone());
        Ok(name)
    }

    fn name_object(&self, object: GameObject) -> Result<Option<String>> {
        let Names { objects, ids, .. } = &mut *self.names.borrow_mut();
        Ok(objects.get_mut(&object).map(|entry| {
            let id = match entry {
                ObjectId::Given(id) => id.clone(),
                ObjectId::Wish(wish) => ids.claim_like(if wish.is_empty() { "object" } else { wish }),
            };
            *entry = ObjectId::Given(id.clone());
            id
        }))
    }

    fn name_layer(&self, layer: Layer) -> Result<Option<String>> {
        let name = self.layers.name(layer).map(str::to_owned);
        self.names.borrow_mut().used_layers.extend(name.clone().filter(|_| layer != Layer::DEFAULT));
        Ok(name)
    }
}

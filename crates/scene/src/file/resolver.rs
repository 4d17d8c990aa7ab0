//! Resolving the names in a file that is being read to assets, objects and layers.

use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use orogen_core::json::{Document, Shape};
use orogen_core::links::{self, Links};
use orogen_core::{
    AnyHandle, Asset, AssetFile, AssetId, AssetSource, AssetType, Assets, Error, GameObject, Layer, Layers, Result,
    files, suggest,
};
use rustc_hash::FxHashMap;

use crate::Material;

#[derive(Default)]
pub(super) struct Resolver {
    pub assets: Assets,
    pub folder: PathBuf,
    pub layers: Layers,
    pub definitions: FxHashMap<TypeId, FxHashMap<String, AnyHandle>>,
    pub objects: RefCell<FxHashMap<String, GameObject>>,
    /// The result of each lookup outside `definitions`, so that no file is searched for, or fails to load, twice.
    pub found: RefCell<FxHashMap<(TypeId, String, String), Result<AnyHandle>>>,
    /// The side files of a scene that is loaded from memory.
    pub side_files: Option<Arc<dyn AssetSource>>,
    /// How many ids were not found.
    pub misses: Cell<usize>,
}

impl Resolver {
    pub fn spellings(&self) -> FxHashMap<AssetId, String> {
        let found = self.found.borrow();
        let mut spellings: Vec<_> =
            found.iter().filter_map(|((_, name, _), asset)| Some((asset.as_ref().ok()?.id(), name.clone()))).collect();
        // Sorting makes the choice between two spellings of one file deterministic.
        spellings.sort();
        spellings.into_iter().collect()
    }

    /// Adds a hint to the error for a path that was written from the asset root instead of from this file's folder.
    fn with_hint(&self, error: Error, name: &str) -> Error {
        let root = self.assets.root();
        let depth = self.folder.strip_prefix(&root).map_or(0, |inner| inner.components().count());
        if depth == 0 || !error.is_missing_file() || !self.assets.source().is_file(&root.join(name)) {
            return error;
        }
        let mut problem = error.problems()[0].clone();
        problem.message += &format!("; a path starts at this file's folder, so write `{}{name}`", "../".repeat(depth));
        problem.into()
    }
}

impl Links for Resolver {
    fn asset(&self, asset_type: AssetType, name: &str, options: &str) -> Result<AnyHandle> {
        let defined = self.definitions.get(&asset_type.id);
        if let Some(asset) = defined.and_then(|defined| defined.get(name)) {
            return Ok(asset.clone());
        }
        let mut found = self.found.borrow_mut();
        let entry = found.entry((asset_type.id, name.to_owned(), options.to_owned())).or_insert_with(|| {
            if let Some(source) = &self.side_files {
                let (path, suffix) = name.rfind('#').map_or((name, options), |at| name.split_at(at));
                let file = AssetFile::new(source.clone(), path);
                if file.is_file() {
                    return asset_type.read(&self.assets, &file, suffix);
                }
            }
            let names = || defined.into_iter().flat_map(|defined| defined.keys().cloned()).collect();
            asset_type.find(&self.assets, (name, options), &self.folder, &names).map_err(|it| self.with_hint(it, name))
        });
        entry.clone()
    }

    fn store(&self) -> Option<&Assets> {
        Some(&self.assets)
    }

    fn object(&self, id: &str) -> Result<GameObject> {
        let objects = self.objects.borrow();
        objects.get(id).copied().ok_or_else(|| {
            // A suggestion searches every id, which is too slow to repeat for thousands of dangling references.
            let has_hint = self.misses.replace(self.misses.get() + 1) < 100;
            let hint = if has_hint { suggest(id, objects.keys().map(String::as_str)) } else { String::new() };
            Error::new(format!("there is no object with the id `{id:.80}`{hint}"))
        })
    }

    fn layer(&self, name: &str) -> Result<Layer> {
        self.layers.get(name)
    }
}

/// Runs `work` in a scope where each id in `objects` resolves to its object.
pub(crate) fn with_object_ids<R>(objects: FxHashMap<String, GameObject>, work: impl FnOnce() -> R) -> R {
    links::scope(Rc::new(Resolver { objects: objects.into(), ..Resolver::default() }), work)
}

/// Reads a file that holds one material, written as it would be under `materials`.
pub(crate) fn read_material(path: &AssetFile, assets: &Assets, _: &str) -> Result<Material> {
    static SHAPE: LazyLock<Shape> = LazyLock::new(Shape::of::<Material>);

    // Each `next_pass` that is a file is read inside the one before it.
    if links::depth() > Material::MAX_PASSES {
        return Err(Error::in_file(path, "its `next_pass` chain forms a cycle, or is longer than 8 materials"));
    }
    let document = Document::read(path)?;
    let root = document.root()?;
    let resolver =
        Resolver { assets: assets.clone(), folder: files::folder_of(path).to_owned(), ..Resolver::default() };
    let material = links::scope(Rc::new(resolver), || root.read_checked(&SHAPE, Material::check));
    document.finish().map(|()| material.unwrap_or_default())
}

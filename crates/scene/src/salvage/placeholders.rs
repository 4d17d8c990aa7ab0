//! Stand-ins for missing assets: magenta for images, textures and materials, and a cube for meshes.

use std::any::TypeId;
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use orogen_core::links::Links;
use orogen_core::{AnyHandle, Asset, AssetType, Assets, GameObject, Handle, Layer, Problem, Result};
use rustc_hash::FxHashMap;

use crate::{Color, Image, Material, Mesh, Texture};

const MAGENTA: Color = Color::rgb(1.0, 0.0, 1.0);

fn checkerboard() -> Image {
    Image::from_fn(64, 64, |x, y| if (x / 16 + y / 16) % 2 == 0 { MAGENTA } else { Color::rgb(0.05, 0.0, 0.05) })
}

/// Makes a definition that did not load look like a placeholder. Other kinds keep their default.
pub(crate) fn fill_with_placeholder(asset: &AnyHandle) {
    fn fill<T: Asset>(asset: &AnyHandle, make: impl FnOnce() -> T) {
        asset.downcast::<T>().inspect(|handle| handle.edit(|value| *value = make()));
    }
    fill(asset, checkerboard);
    fill(asset, || Texture::new(checkerboard()));
    fill(asset, || Material::new(MAGENTA));
    fill(asset, Mesh::cube);
}

/// The placeholders of one file, and the errors that they have hidden.
pub(super) struct Placeholders {
    folder: PathBuf,
    made: RefCell<FxHashMap<(TypeId, String), AnyHandle>>,
    problems: RefCell<Vec<Problem>>,
}

impl Placeholders {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), made: RefCell::default(), problems: RefCell::default() }
    }

    pub fn take_problems(&self) -> Vec<Problem> {
        self.problems.take()
    }

    fn blank<T: Asset>(&self, wanted: TypeId, name: &str, make: impl FnOnce() -> T) -> Option<AnyHandle> {
        (wanted == TypeId::of::<T>()).then(|| Handle::placeholder(make(), name, &self.folder).into())
    }

    fn get(&self, wanted: TypeId, name: &str) -> Option<AnyHandle> {
        let key = (wanted, name.to_owned());
        if let Some(known) = self.made.borrow().get(&key) {
            return Some(known.clone());
        }
        let asset = (self.blank(wanted, name, checkerboard))
            .or_else(|| self.blank(wanted, name, Texture::default))
            .or_else(|| self.blank(wanted, name, Material::default))
            .or_else(|| self.blank(wanted, name, Mesh::default))?;
        fill_with_placeholder(&asset);
        asset.forget_edits();
        self.made.borrow_mut().insert(key, asset.clone());
        Some(asset)
    }
}

pub(super) struct WithPlaceholders {
    pub names: Rc<dyn Links>,
    pub placeholders: Rc<Placeholders>,
}

impl Links for WithPlaceholders {
    fn asset(&self, asset_type: AssetType, name: &str, options: &str) -> Result<AnyHandle> {
        self.names.asset(asset_type, name, options).or_else(|error| {
            let problem = Problem::new(error.to_string());
            let placeholder = self.placeholders.get(asset_type.id, name).ok_or(error)?;
            self.placeholders.problems.borrow_mut().push(problem);
            Ok(placeholder)
        })
    }

    fn store(&self) -> Option<&Assets> {
        self.names.store()
    }

    fn object(&self, id: &str) -> Result<GameObject> {
        self.names.object(id)
    }

    fn layer(&self, name: &str) -> Result<Layer> {
        self.names.layer(name)
    }
}

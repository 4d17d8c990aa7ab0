//! The state of one import: its errors and warnings, the other files that it reads, and its memory limit.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use orogen_core::progress::Task;
use orogen_core::{AssetFile, Assets, Error, Problem, Result, files};
use orogen_scene::{MissingTexture, Model};

/// The most bytes that a model's buffers and geometry may unpack to. A small file can describe any
/// amount, by compression or by using one list many times.
const MAX_UNPACKED: u64 = 4 << 30;

pub(crate) struct Source<'a> {
    pub file: &'a AssetFile,
    pub assets: &'a Assets,
    /// The import's progress, in percent.
    pub progress: Task,
    others: RefCell<BTreeSet<PathBuf>>,
    warnings: RefCell<IndexSet<String>>,
    missing_textures: RefCell<Vec<MissingTexture>>,
    unpacked: Cell<u64>,
}

impl<'a> Source<'a> {
    pub fn new(file: &'a AssetFile, assets: &'a Assets) -> Self {
        let progress = Task::reading(file, 100);
        Self {
            file,
            assets,
            progress,
            others: RefCell::default(),
            warnings: RefCell::default(),
            missing_textures: RefCell::default(),
            unpacked: Cell::new(0),
        }
    }

    #[cfg(feature = "ufbx")]
    pub fn folder(&self) -> &'a Path {
        files::folder_of(self.file)
    }

    pub fn error(&self, place: impl Display, message: impl Display) -> Error {
        Problem { file: Some(self.file.to_path_buf()), place: place.to_string(), ..Problem::new(message.to_string()) }
            .into()
    }

    /// Records a warning. Each is reported once, and only if the model loads.
    pub fn warn(&self, message: impl Into<String>) {
        self.warnings.borrow_mut().insert(message.into());
    }

    /// Records that the material with this index and name goes without an image, and why.
    pub fn note_missing_texture(&self, material: usize, name: &str, cause: &str) {
        let message = format!("material `{name:.80}` is missing a texture: {cause}");
        if self.warnings.borrow_mut().insert(message.clone()) {
            let problem = Problem { file: Some(self.file.to_path_buf()), ..Problem::new(message) };
            self.missing_textures.borrow_mut().push(MissingTexture { material, problem });
        }
    }

    /// Makes the model reload when this file changes.
    pub fn depends_on(&self, file: &Path) {
        self.others.borrow_mut().extend(self.file.source().canonical(file));
    }

    /// Accounts for `count` items of `size` bytes, before they are allocated.
    pub fn reserve(&self, count: usize, size: usize) -> Result<(), String> {
        self.unpacked.set(self.unpacked.get().saturating_add((count as u64).saturating_mul(size as u64)));
        if self.unpacked.get() > MAX_UNPACKED {
            return Err(format!("with these {count} entries the model unpacks to more than the limit of 4 GiB"));
        }
        Ok(())
    }

    /// Reports the warnings, and tells the model which other files were read and which textures are missing.
    pub fn finish(self, model: &mut Model) {
        for message in self.warnings.into_inner() {
            self.assets.warn(Problem { file: Some(self.file.to_path_buf()), ..Problem::new(message) });
        }
        model.sources = self.others.into_inner().into_iter().collect();
        model.missing_textures = self.missing_textures.into_inner();
    }
}

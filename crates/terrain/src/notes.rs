//! Warnings about what a heightmap's reader had to guess or repair.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use orogen_core::{Assets, Problem};

/// A field of a terrain that overrides a guess.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Setting {
    CellSize,
    HeightRange,
}

/// A message, and the setting that suppresses it.
type Note = (Option<Setting>, String);

/// The warnings for one file. Clones share them, and each is reported once.
#[derive(Clone, Default)]
pub(crate) struct Notes {
    file: PathBuf,
    unreported: Arc<Mutex<Vec<Note>>>,
}

impl Notes {
    pub fn about(file: &Path) -> Self {
        Self { file: file.to_owned(), ..Self::default() }
    }

    fn add(&self, setting: Option<Setting>, message: String) {
        self.unreported.lock().unwrap_or_else(PoisonError::into_inner).push((setting, message));
    }

    pub fn push(&self, message: impl Into<String>) {
        self.add(None, message.into());
    }

    /// Adds a warning that only concerns terrains without this setting.
    pub fn push_unless(&self, setting: Setting, message: impl Into<String>) {
        self.add(Some(setting), message.into());
    }

    /// Reports the warnings that no setting suppresses, and keeps the others for later terrains.
    pub fn report(&self, assets: &Assets, is_set: impl Fn(Setting) -> bool) {
        let mut unreported = self.unreported.lock().unwrap_or_else(PoisonError::into_inner);
        for (_, message) in unreported.extract_if(.., |(setting, _)| !setting.is_some_and(&is_set)) {
            assets.warn(Problem { file: Some(self.file.clone()), ..Problem::new(message) });
        }
    }
}

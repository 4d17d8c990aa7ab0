//! A model's scale and facing, which a small file beside it holds.

use std::path::{Path, PathBuf};

use orogen_core::json::{Document, Shape};
use orogen_core::{AssetFile, Result};
use orogen_scene::{Forward, Model};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The import settings of a model, which apply wherever it is used. For `hut.obj` they are JSON in `hut.obj.import`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ImportSettings {
    /// Multiplies its size: 0.01 for a model that was made in centimetres. Default: 1.
    #[schemars(range(min = 1e-6, max = 1e6))]
    pub scale: f32,
    /// The way that it faces in its file. Default: `-z`.
    pub forward: Forward,
}

impl Default for ImportSettings {
    fn default() -> Self {
        Self { scale: 1.0, forward: Forward::default() }
    }
}

impl ImportSettings {
    /// Returns the path of a model's settings file.
    pub fn file_of(model: &Path) -> PathBuf {
        model.with_added_extension("import")
    }

    /// Reads a model's settings. Returns `None` if it has no settings file.
    pub fn of(model: &AssetFile) -> Result<Option<Self>> {
        let file = AssetFile::new(model.source().clone(), Self::file_of(model));
        if !file.is_file() {
            return Ok(None);
        }
        let document = Document::read(&file)?;
        let settings = document.root()?.read(Shape::shared::<Self>());
        document.finish().map(|()| settings)
    }

    pub(crate) fn apply(model: Model, file: &AssetFile) -> Result<Model> {
        let Some(settings) = Self::of(file)? else { return Ok(model) };
        let mut model = model.turned(settings.forward.turn()).scaled(settings.scale);
        model.sources.push(file.source().canonical(&Self::file_of(file))?);
        Ok(model)
    }
}

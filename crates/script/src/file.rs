//! Luau files as assets.

use std::path::{Path, PathBuf};

use orogen_core::{Asset, AssetFile, Assets, Handle, Reader, Result, suggest};
use serde_json::{Map, Value, json};

use crate::field::ScriptField;
use crate::module::Module;
use crate::vm::Vm;

/// A Luau file that returns a table of callbacks and defaults.
///
/// Loading one runs its top level, in a separate Luau state and with no world, to discover its fields.
#[derive(Clone)]
pub struct ScriptFile {
    pub(crate) module: Handle<Module>,
    name: String,
    fields: Vec<ScriptField>,
    /// Handles that keep the script's file, and the files that it requires, loaded.
    _modules: Vec<Handle<Module>>,
    sources: Vec<PathBuf>,
}

impl ScriptFile {
    /// Compiles a script or a module, without running it.
    pub fn check_syntax(path: &Path) -> Result {
        Self::bytecode(path).map(drop)
    }

    /// The bytecode of any Luau file, as an exported game's pack holds it.
    pub fn bytecode(path: &Path) -> Result<Vec<u8>> {
        Module::compile(&AssetFile::on_disk(path)).map(|module| module.bytecode)
    }

    /// The file's name without its folder and extension, by which scripts ask for each other.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The fields that a scene file can set, in the order of their names.
    pub fn fields(&self) -> &[ScriptField] {
        &self.fields
    }

    /// The JSON Schema of its `fields` in a scene file, with their defaults.
    pub fn fields_schema(&self) -> Value {
        let property = |field: &ScriptField| {
            let mut schema = field.kind.schema();
            schema["default"] = field.default.to_stored(&field.kind).to_json().unwrap_or_default();
            (field.name.clone(), schema)
        };
        json!({"type": "object", "properties": Map::from_iter(self.fields.iter().map(property))})
    }

    pub(crate) fn field(&self, name: &str) -> Result<&ScriptField, String> {
        self.fields.iter().find(|field| field.name == name).ok_or_else(|| {
            let hint = suggest(name, self.fields.iter().map(|field| field.name.as_str()));
            let hint = if hint.is_empty() { "; give it a default in the script's table" } else { &hint };
            format!("script `{}` has no field `{name:.80}`{hint}", self.name)
        })
    }

    fn read(path: &AssetFile, assets: &Assets, _: &str) -> Result<Self> {
        let module = assets.load_file::<Module>(path)?;
        let (fields, modules) = Vm::new(assets)?.describe(&module)?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let sources = modules.iter().map(|module| module.get().file.clone()).collect();
        Ok(Self { module, name, fields, _modules: modules, sources })
    }
}

impl Asset for ScriptFile {
    const KIND: &'static str = "script";
    const READ: Option<Reader<Self>> = Some(Self::read);

    fn sources(&self) -> &[PathBuf] {
        &self.sources
    }
}

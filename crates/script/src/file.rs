//! Luau files as assets.

use std::path::{Path, PathBuf};

use mlua::chunk::Compiler;
use orogen_core::{Asset, AssetFile, Assets, Error, Handle, Problem, Reader, Result, suggest};
use serde_json::{Map, Value, json};

use crate::api::UNFOLDED_GLOBALS;
use crate::fault::{at, is_luau};
use crate::field::ScriptField;
use crate::vm::Vm;

/// A compiled Luau file, which may be a script or a module that one requires.
#[derive(Clone)]
pub(crate) struct Module {
    /// Its absolute path.
    pub file: PathBuf,
    pub bytecode: Vec<u8>,
}

impl Module {
    const MAX_BYTES: u64 = 16 << 20;

    /// The text of a Luau file.
    pub fn source(path: &AssetFile) -> Result<String> {
        if !is_luau(path) {
            return Err(Error::in_file(path, "is not a script: the name of one ends in `.luau`"));
        } else if path.length()? > Self::MAX_BYTES {
            return Err(Error::in_file(path, "is larger than the 16 MiB that a script may be"));
        }
        // Normalise line endings, so that a multi-line string is the same on every platform.
        Ok(path.read_text()?.replace("\r\n", "\n"))
    }

    pub fn compile(path: &AssetFile) -> Result<Self> {
        if path.source().is_bytecode(path) {
            return Ok(Self { bytecode: path.read()?, file: path.canonical()? });
        }
        Self::of_source(path, false)
    }

    /// Compiles with variable names and without optimisation, so that every line can be stepped.
    pub fn compile_for_debugger(path: &AssetFile) -> Result<Self> {
        Self::of_source(path, true)
    }

    fn of_source(path: &AssetFile, is_for_debugger: bool) -> Result<Self> {
        let (text, file) = (Self::source(path)?, path.canonical()?);
        match compile_text(&text, is_for_debugger) {
            Ok(bytecode) => Ok(Self { file, bytecode }),
            Err((line, cause)) => Err(at(Problem::new(cause), Some((file, line))).into()),
        }
    }
}

/// Compiles source text to bytecode. The error is a line and a message.
pub(crate) fn compile_text(text: &str, is_for_debugger: bool) -> Result<Vec<u8>, (usize, String)> {
    let compiler = Compiler::new().set_mutable_globals(UNFOLDED_GLOBALS);
    let compiler = if is_for_debugger { compiler.set_debug_level(2).set_optimization_level(0) } else { compiler };
    // Luau has fast calls for these two globals, which would bypass the engine's versions. Locals prevent that.
    compiler.compile(format!("local pcall, xpcall = pcall, xpcall; {text}")).map_err(|error| match error {
        mlua::Error::SyntaxError { message, .. } => {
            let (line, cause) = message.trim_start_matches(':').split_once(": ").unwrap_or(("", &message));
            (line.parse().unwrap_or(1), cause.to_owned())
        }
        other => (1, other.to_string()),
    })
}

impl Asset for Module {
    const KIND: &'static str = "module";
    const READ: Option<Reader<Self>> = Some(|path, _, _| Self::compile(path));
}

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

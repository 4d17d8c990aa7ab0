//! Compiling Luau files to bytecode.

use std::path::PathBuf;

use mlua::chunk::Compiler;
use orogen_core::{Asset, AssetFile, Error, Problem, Reader, Result};

use crate::fault::{at, is_luau};

/// Globals that the compiler must treat as mutable. Otherwise it would read `time.delta` only once, at load time, and
/// would call Luau's built-in `setmetatable` instead of ours.
const UNFOLDED_GLOBALS: [&str; 13] = [
    "saves",
    "scenes",
    "navigation",
    "time",
    "input",
    "world",
    "environment",
    "shared",
    "physics",
    "audio",
    "hud",
    "graphics",
    "setmetatable",
];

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

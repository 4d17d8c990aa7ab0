//! Static analysis of Luau files, for `orogen check` and `orogen export`. None of a file is run.
//!
//! Luau's own compiler decides whether a file is valid. Its syntax tree is not reachable through mlua, so the tree
//! comes from `ruau-syntax`, a port of Luau's parser that also tells locals from globals.

mod names;
mod strings;
mod syntax;

use std::path::Path;

use orogen_core::{AssetFile, Problem, Result, World, files};
use ruau_syntax::parse;

use names::KnownNames;
pub use strings::{ScriptString, StringUse};
use syntax::problem;

use crate::module::Module;

/// Analyses Luau files against the script API and the components of one world.
pub struct ScriptAnalyzer(KnownNames);

/// What a [`ScriptAnalyzer`] found in one file.
#[derive(Debug, Default)]
pub struct ScriptAnalysis {
    /// The compile errors, if there are any.
    pub errors: Vec<Problem>,
    /// Uses of globals, and of members of the engine's libraries, that do not exist.
    pub unknown_names: Vec<Problem>,
    /// Code that is probably, but not certainly, a mistake.
    pub warnings: Vec<Problem>,
    /// The strings that the file's code can build, any of which may be the name of a file.
    pub strings: Vec<ScriptString>,
}

impl ScriptAnalyzer {
    /// An analyzer for scripts that run in `world`.
    pub fn new(world: &World) -> Result<Self> {
        KnownNames::of(world).map(Self)
    }

    /// An analyzer for the files of tests, which have the `test` library too.
    pub fn for_tests(world: &World) -> Result<Self> {
        KnownNames::of(world).map(|names| Self(names.with_library("test", crate::testing::LIBRARY.map(|it| it.0))))
    }

    /// Analyses a script, or a module that one requires.
    pub fn analyze(&self, file: &Path) -> ScriptAnalysis {
        let mut analysis = ScriptAnalysis::default();
        let on_disk = AssetFile::on_disk(file);
        if let Err(error) = Module::compile(&on_disk) {
            analysis.errors = error.problems().to_vec();
        }
        let Ok(text) = Module::source(&on_disk) else { return analysis };
        let file = files::canonical(file).unwrap_or_else(|_| file.to_owned());
        let parsed = parse(&text);
        // The parser recovers from errors, so even a broken file shows which other files it uses.
        analysis.strings = strings::strings(&parsed.root);
        match parsed.errors.first().filter(|_| analysis.errors.is_empty()) {
            Some(error) => analysis.warnings.push(problem(
                &file,
                Some(error.location),
                format!(
                    "this code cannot be analysed ({}); list the files that it loads under `include` in project.json",
                    error.message
                ),
            )),
            None if analysis.errors.is_empty() => self.0.check(&file, &parsed.root, &mut analysis),
            None => {}
        }
        analysis
    }
}

/// Parses a file. The parser nests each `elseif` in the one before, and allows a depth of 96 where Luau allows 1,000.
/// So a longer chain is parsed as separate `if` statements, which have the same scopes and positions.
fn parse(text: &str) -> parse::Result {
    let parsed = parse::parse(text);
    if parsed.is_ok() {
        return parsed;
    }
    Some(parse::parse(&text.replace("elseif", "end if"))).filter(parse::Result::is_ok).unwrap_or(parsed)
}

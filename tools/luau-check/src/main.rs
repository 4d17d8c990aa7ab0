//! `luau-check DEFINITIONS FILE...` checks each file on its own, in strict mode.

use std::error::Error;
use std::fs::read_to_string;
use std::process::ExitCode;

use ruau_typecheck::builtins::{DefinitionModule, Environment};
use ruau_typecheck::types::Arena;
use ruau_typecheck::{Checker, Config, Mode};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [definitions, files @ ..] = &arguments[..] else { return Err("usage: luau-check DEFINITIONS FILE...".into()) };
    let modules = [DefinitionModule::new(definitions.clone(), read_to_string(definitions)?)];
    let mut arena = Arena::new();
    let globals = Environment::standard_with_definition_modules(&mut arena, &modules)?.without_globals(["os", "debug"]);
    let mut checker = Checker::with_builtins(arena, globals);
    let mut status = ExitCode::SUCCESS;
    for file in files {
        let checked = checker.check_source_with_config(&read_to_string(file)?, Config::with_source_mode(Mode::Strict));
        if checked.has_issues() {
            eprintln!("{}", checked.diagnostics().render(file).replace(&format!("; {file}"), &format!("\n{file}")));
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}

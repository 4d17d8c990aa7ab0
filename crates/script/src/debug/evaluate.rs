//! Evaluating code from the console or the debugger.

use std::sync::atomic::Ordering::Relaxed;

use mlua::chunk::ChunkMode;
use mlua::{Function, MultiValue, Table, Value};
use orogen_core::{Problem, Result};

use crate::call_stack::cause_of;
use crate::fault::{Outcome, unhandled};
use crate::lock::lock;
use crate::module::compile_text;
use crate::vm::Vm;

/// The pretend file of console code. It is at the assets' root, so that the code can `require`.
const CONSOLE: &str = "(console).luau";

impl Vm {
    /// Runs `work` with a separate budget and with the debugger muted. It may be used in the middle of a script's call.
    pub(super) fn aside<R>(&self, work: impl FnOnce() -> Outcome<R>) -> Result<R> {
        let was_muted = self.debugging.is_muted.swap(true, Relaxed);
        let outcome = self.budget.aside(&self.lua, self.turn.place(), || self.outermost(work));
        self.debugging.is_muted.store(was_muted, Relaxed);
        outcome.map_err(|problem| match &problem.file {
            Some(file) if file.ends_with(CONSOLE) => Problem::new(cause_of(&problem)).into(),
            _ => problem.into(),
        })
    }

    pub(super) fn console_globals(&self) -> Outcome<Table> {
        if let Some(globals) = self.debugging.console.get() {
            return Ok(globals.clone());
        }
        let globals = self.lua.create_table()?;
        globals.set_metatable(Some(self.bound().over_globals.clone()))?;
        Ok(self.debugging.console.get_or_init(|| globals).clone())
    }

    /// Runs `code` as an expression or, if that does not compile, as statements. Returns the results.
    pub(super) fn evaluate(&self, code: &str, globals: Table) -> Outcome<MultiValue> {
        let compiled = compile_text(&format!("return {code}"), true).or_else(|_| compile_text(code, true));
        let bytecode = compiled.map_err(|(_, cause)| cause)?;
        let root = self.assets.source().canonical(&self.assets.root()).unwrap_or_default();
        let name = format!("={}", self.chunks.name(&root.join(CONSOLE)));
        let chunk = self.lua.load(bytecode).set_name(name).set_mode(ChunkMode::Binary).set_environment(globals);
        let (chunk, bound): (Function, _) = (chunk.into_function()?, self.bound());
        match bound.xpcall.call::<(bool, MultiValue)>((chunk, &bound.locate))? {
            (true, results) => Ok(results),
            (false, error) => {
                let error = error.front().unwrap_or(&Value::Nil);
                Err(lock(&self.caught).take().or_else(|| unhandled(error)).unwrap_or_default().into())
            }
        }
    }
}

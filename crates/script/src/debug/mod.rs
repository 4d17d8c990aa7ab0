//! Developer tools for running scripts: printing values, the console, the profiler and the debugger.

mod evaluate;
mod inspector;
mod profiler;
pub(crate) mod raw;
mod stepping;
pub(crate) mod text;

use orogen_core::{Result, World};

pub use inspector::{ScriptFrame, ScriptInspector, ScriptVariable};
pub(crate) use profiler::Profiler;
pub(crate) use stepping::Debugging;
pub use stepping::{ResumeMode, ScriptDebugger, StopReason};

use crate::system::enter;

/// What a developer's tools can do with a [`World`]'s scripts.
pub trait ScriptTools {
    /// Runs a Luau expression or statements, as the console does, and returns the results as text. Globals that the
    /// code sets persist between calls.
    fn evaluate_luau(&mut self, code: &str) -> Result<String>;

    /// Attaches a debugger. Call this before any script has started.
    fn attach_debugger(&mut self, debugger: &ScriptDebugger) -> Result;

    /// Runs `work` with an inspector, while no script is running.
    fn inspect_scripts<R>(&mut self, work: impl FnOnce(&mut ScriptInspector) -> R) -> Result<R>;
}

impl ScriptTools for World {
    fn evaluate_luau(&mut self, code: &str) -> Result<String> {
        enter(self, |vm| vm.aside(|| text::line(vm, &vm.evaluate(code, vm.console_globals()?)?, true)))?
    }

    fn attach_debugger(&mut self, debugger: &ScriptDebugger) -> Result {
        enter(self, |vm| vm.attach(debugger))?
    }

    fn inspect_scripts<R>(&mut self, work: impl FnOnce(&mut ScriptInspector) -> R) -> Result<R> {
        enter(self, |vm| work(&mut ScriptInspector::new(vm, Vec::new())))
    }
}

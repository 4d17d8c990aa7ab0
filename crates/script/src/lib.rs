//! Luau scripts as behaviours: the [`Script`](prelude::Script) component, and the runtime behind it.
//!
//! A world has one Luau state (`vm`), created when its first script starts. The world is moved into that state's host
//! for a whole phase, so a call from a script to the engine costs one lock. `api` has the bindings, and `direct` has
//! their fast path. An object is a light userdata that holds its id: it takes no memory, compares by value, and hashes
//! the same on every run. Scripts reach components through the registry's reflection (`reflect`).
//!
//! Games depend on the `orogen` crate, which re-exports this crate's [`prelude`].

mod analysis;
mod api;
mod call_stack;
mod chunks;
mod component;
mod debug;
mod definitions;
mod direct;
mod fault;
mod field;
mod file;
mod lock;
mod module;
mod near_miss;
mod object_ids;
mod reflect;
mod system;
mod testing;
mod values;
mod vm;

pub use system::register;

/// What the `orogen` crate re-exports.
pub mod prelude {
    pub use crate::analysis::{ScriptAnalysis, ScriptAnalyzer, ScriptString, StringUse};
    pub use crate::component::{Script, ScriptEntry};
    pub use crate::debug::{
        ResumeMode, ScriptDebugger, ScriptFrame, ScriptInspector, ScriptTools, ScriptVariable, StopReason,
    };
    pub use crate::definitions::script_definitions;
    pub use crate::field::{FieldKind, FieldValue, ScriptField};
    pub use crate::file::ScriptFile;
    pub use crate::system::Scripts;
    pub use crate::testing::{ScriptTest, TestDevices, TestStep};
    pub use crate::vm::ScriptLimits;
}

//! Luau scripts as behaviours: the [`Script`](prelude::Script) component, and what runs it.
//!
//! A world has one Luau state, made when its first script starts. The world is moved into that state's
//! host for a whole phase, so a call back from a script costs one lock. An object is a light userdata that
//! holds its id: it takes no memory, compares by value, and hashes the same on every run. Components are
//! reached through the registry's reflection.
//!
//! Games name the `orogen` crate, which re-exports this one's [`prelude`].

mod analysis;
mod api;
mod chunks;
mod component;
mod debug;
mod definitions;
mod direct;
mod fault;
mod field;
mod file;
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

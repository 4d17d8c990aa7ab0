//! The larger dialogs, which stop the editor until they are answered.

pub mod assets;
pub mod browser;
pub mod generate;
pub mod import;
pub mod job;

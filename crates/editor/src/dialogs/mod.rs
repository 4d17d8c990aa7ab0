//! The larger modal dialogs.

pub mod assets;
pub mod browser;
pub mod generate;
pub mod import;
pub mod job;

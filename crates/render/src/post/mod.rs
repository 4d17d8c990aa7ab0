//! Passes that work on whole pictures.

pub(crate) mod bloom;
pub(crate) mod hud;
pub(crate) mod lines;
pub(crate) mod occlusion;
pub(crate) mod output;

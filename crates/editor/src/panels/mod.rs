//! The docked panels.

mod animator;
mod assets;
mod console;
mod hierarchy;
mod inspector;
pub mod problems;
mod scene;
pub mod statistics;
mod terrain;
pub mod viewport;

use crate::extensions::Extensions;

/// Registers the built-in panels, in the order of their tabs.
pub(crate) fn register(extensions: &mut Extensions) {
    viewport::register(extensions);
    hierarchy::register(extensions);
    inspector::register(extensions);
    terrain::register(extensions);
    scene::register(extensions);
    assets::register(extensions);
    console::register(extensions);
    problems::register(extensions);
    animator::register(extensions);
    statistics::register(extensions);
}

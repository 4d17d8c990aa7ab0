//! The viewport tools, which handle the left mouse button.

pub mod brush;
mod gizmo;
mod hud;
mod spline;
mod transform;
mod tree;

use crate::extensions::Extensions;

/// Registers the built-in tools, in the order of the toolbar.
pub(crate) fn register(extensions: &mut Extensions) {
    transform::register(extensions);
    brush::register(extensions);
    spline::register(extensions);
    tree::register(extensions);
    hud::register(extensions);
}

//! What the left button can do in the viewport.

pub mod brush;
mod gizmo;
mod hud;
mod spline;
mod transform;
mod tree;

use crate::extensions::Extensions;

/// The order is that of the toolbar.
pub(crate) fn register(extensions: &mut Extensions) {
    transform::register(extensions);
    brush::register(extensions);
    spline::register(extensions);
    tree::register(extensions);
    hud::register(extensions);
}

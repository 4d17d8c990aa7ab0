//! The HUD: text, images, bars and menus drawn over the scene, as components on ordinary objects.
//!
//! It is a retained-mode UI. A tree reads the world's journal and keeps a copy of each active element. An element's
//! index in that tree is called its `place`. The tree is laid out for the input's screen size when a rectangle is next
//! needed, and then only where it changed. Clicks and keys act on that layout, so none of this needs a GPU. A
//! [`Painter`] turns the same tree into triangles, for a render target of any size.
//!
//! Games depend on the `orogen` crate, which re-exports this crate's [`prelude`].

mod align;
mod area;
mod containers;
mod controls;
mod fields;
mod focus;
mod follow;
mod font;
mod interaction;
mod layout;
mod markup;
mod node;
mod normalize;
mod paint;
mod placement;
mod system;
mod translation;
mod tree;
mod typesetter;
mod view;
mod widgets;

pub use paint::{Batch, Painter, Painting, Vertex};
pub use system::register;

/// What the `orogen` crate re-exports.
pub mod prelude {
    pub use crate::align::Align;
    pub use crate::area::HudArea;
    pub use crate::containers::{HudGrid, HudScroll};
    pub use crate::controls::{HudButton, HudMenu, HudSlider, HudToggle};
    pub use crate::fields::{HudDropdown, HudTextInput};
    pub use crate::font::{Font, FontFile};
    pub use crate::interaction::HudEvent;
    pub use crate::placement::{Anchor, HudRect, HudStack, Length, StackDirection};
    pub use crate::system::Hud;
    pub use crate::translation::{HudTranslations, Translation};
    pub use crate::widgets::{BarDirection, HudBar, HudImage, HudPanel, HudStyle, HudText};
}

/// The largest length, in points.
const FAR: f32 = 100_000.0;

/// Checks that a field's numbers are in range. Values set in code have not been through a file's checks.
fn within(field: &str, values: impl IntoIterator<Item = f32>, low: f32, high: f32) -> Result<(), String> {
    match values.into_iter().find(|value| !(low..=high).contains(value)) {
        Some(value) => Err(format!("`{field}` is {value}, and must be from {low} to {high}")),
        None => Ok(()),
    }
}

fn finite(field: &str, values: impl IntoIterator<Item = f32>) -> Result<(), String> {
    values.into_iter().all(f32::is_finite).then_some(()).ok_or_else(|| format!("`{field}` must be finite"))
}

fn finite_colors(colors: impl IntoIterator<Item = orogen_scene::Color>) -> Result<(), String> {
    let is_sound = colors.into_iter().all(|color| color.to_vec4().is_finite());
    is_sound.then_some(()).ok_or_else(|| "a colour must be finite".into())
}

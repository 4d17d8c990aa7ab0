//! Orogen's GPU-driven renderer. [`Renderer::draw`] is the whole frame; read on from there.
//!
//! Games name the `orogen` crate, which re-exports this one.

// Each module imports only from those above it, which a test checks. The blank lines keep rustfmt from sorting them.
#[macro_use]
mod gpu;

mod settings;
mod targets;
mod view;
mod viewpoint;

mod custom_pass;
mod surface;

mod scene;

mod cull;
mod draw;
mod environment;
mod shadows;

mod lighting;

mod indirect;

mod deferred;
mod particles;
mod post;

mod weather;

mod camera;
mod check;
mod frame;
mod picture;
mod visibility;

mod renderer;

#[cfg(test)]
mod shader_tests;

pub use check::check_drawable;
pub use custom_pass::{PassContext, RenderPass, RenderPasses, RenderStage};
pub use gpu::{FrameProfile, FrameStats, Gpu};
pub use picture::Picture;
pub use renderer::Renderer;
pub use scene::fix_anchor;
pub use settings::{RenderSettings, ViewMode};
pub use viewpoint::Viewpoint;
pub use wgpu;

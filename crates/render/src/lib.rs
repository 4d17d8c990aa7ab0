//! Orogen's GPU-driven renderer. [`Renderer::draw`] is the whole frame; read on from there.
//!
//! Games name the `orogen` crate, which re-exports this one.

#[macro_use]
mod gpu;
mod cameras;
mod check;
mod cull;
mod environment;
mod frame;
mod lighting;
mod particles;
mod passes;
mod picture;
mod post;
mod profile;
mod renderer;
mod scatter;
mod scene;
mod settings;
#[cfg(test)]
mod shader_tests;
mod shadows;
mod stats;
mod surface;
mod view;
mod visibility;
mod water;

pub use cameras::Viewpoint;
pub use check::check_drawable;
pub use gpu::Gpu;
pub use picture::Picture;
pub use profile::FrameProfile;
pub use renderer::Renderer;
pub use scene::fix_anchor;
pub use settings::{RenderSettings, ViewMode};
pub use stats::FrameStats;

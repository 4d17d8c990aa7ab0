//! Orogen's GPU-driven renderer: deferred shading with clustered lights, Hi-Z occlusion culling in compute, cascaded
//! shadow maps and temporal antialiasing (TAA).
//!
//! [`Renderer::draw`] records a whole frame, and is the place to start reading. It updates a retained copy of the scene
//! on the GPU, and then runs each camera's passes. Games use this crate through `orogen`, which re-exports it.
//!
//! Terms that the comments use throughout:
//!
//! - A *live* frame follows the previous frame in real time. A *still* picture must not depend on earlier frames.
//! - *Render space* is world space measured from a floating origin near the camera.
//! - A *lamp* is a point or spot light, and a *sun* is a directional light.
//! - *Scatter* is the instanced vegetation and rocks on a terrain.
//! - A *cut-out* is an alpha-tested material.
//! - A *kernel* is a compute entry point.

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

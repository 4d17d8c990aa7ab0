//! The device, and the infrastructure that every pass shares.
//!
//! [`Gpu`] is the open device. Passes record their work through a [`Recorder`], which also caches pipelines, bind
//! groups and render targets. A [`Table`] is an array that stays on the GPU between frames.

/// Lists the entries of a bind group by binding number: `bindings![0 => buffer, 1 => view]`.
macro_rules! bindings {
    ($($number:expr => $resource:expr),* $(,)?) => {
        &[$(($number, $crate::gpu::Bindable::resource(&$resource))),*]
    };
}

#[macro_use]
mod layout_check;
mod arena;
mod cache;
mod commands;
mod compiler;
mod device;
mod health;
mod recent;
mod recorder;
mod shaders;
mod stats;
mod table;
mod timer;
mod utility;

pub(crate) use arena::Slice;
pub(crate) use cache::{Bindable, Bindings, Resource};
pub(crate) use compiler::Pending;
pub use device::Gpu;
pub(crate) use device::block_on;
pub(crate) use recent::Recent;
pub(crate) use recorder::{Recorder, color_attachment, depth_attachment};
pub(crate) use shaders::{Compiled, Kernel, Module, SimplePipeline, Wgsl};
pub use stats::FrameStats;
pub(crate) use stats::{COUNTERS, FRAMES_IN_FLIGHT, FrameTracker};
pub(crate) use table::{Ids, Table};
pub use timer::FrameProfile;
pub(crate) use utility::{Binding, FULLSCREEN, HDR, bits, layout, layout_of, size_of_texture};
#[cfg(test)]
pub(crate) use {layout_check::assert_same_layout, table::SCATTER, utility::BLIT};

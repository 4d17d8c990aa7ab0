//! The device, and the plumbing that every pass shares.

/// Numbers resources for a bind group: `bindings![0 => buffer, 1 => view]`.
macro_rules! bindings {
    ($($number:expr => $resource:expr),* $(,)?) => {
        &[$(($number, $crate::gpu::Bindable::resource(&$resource))),*]
    };
}

mod arena;
mod cache;
mod device;
mod health;
mod recent;
mod recorder;
mod table;
mod utility;

pub(crate) use arena::Slice;
pub(crate) use cache::{Bindable, Bindings, Resource, SimplePipeline, Wgsl};
pub use device::Gpu;
pub(crate) use recent::Recent;
pub(crate) use recorder::{Recorder, color_attachment, depth_and_stencil, depth_attachment};
pub(crate) use table::{Ids, Table};
pub(crate) use utility::{Binding, FULLSCREEN, HDR, bits, layout};
#[cfg(test)]
pub(crate) use {table::SCATTER, utility::BLIT};

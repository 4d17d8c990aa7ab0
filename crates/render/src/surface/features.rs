//! Shader specialisation: the lighting features that a pipeline is built with.

use crate::gpu::Gpu;
use crate::settings::FrameInfo;

/// The `FEATURE_*` bits of `surroundings.wgsl`.
///
/// Code that a frame never reaches still costs a GPU registers, and the software driver runs both sides of every branch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Features(pub u32);

impl Features {
    pub const ALL: Self = Self(u32::MAX);

    /// Whether a frame starts with pipelines that have every feature, while specialised ones are built in the
    /// background. This keeps a game's first lamp from causing a stall. The software driver does not do this, as it
    /// would be several times slower.
    pub fn starts_general(frame: &FrameInfo, gpu: &Gpu) -> bool {
        (frame.is_live && !gpu.is_software()) || !frame.settings.shader_specialization
    }
}

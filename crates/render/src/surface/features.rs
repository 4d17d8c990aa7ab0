//! The parts of the lighting that a pipeline is built with.

use crate::gpu::Gpu;
use crate::settings::FrameInfo;

/// The `FEATURE_*` bits of `surroundings.wgsl`.
///
/// Code that a frame never reaches still costs a GPU registers, and the software driver runs both sides of every branch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Features(pub u32);

impl Features {
    pub const ALL: Self = Self(u32::MAX);

    /// Whether a frame first uses pipelines with every feature, while specialized ones are built in the background. A
    /// game's first lamp then stalls nothing. The software driver would be several times slower with those.
    pub fn starts_general(frame: &FrameInfo, gpu: &Gpu) -> bool {
        (frame.is_live && !gpu.is_software()) || !frame.settings.shader_specialization
    }
}

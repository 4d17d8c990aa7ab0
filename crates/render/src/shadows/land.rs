//! A copy of a cascade that holds only the land: terrain and scatter.
//!
//! The land is most of the work of drawing a cascade, and it seldom changes. So where an object has moved, the land is
//! restored from this copy, and only the objects are drawn again.

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages, TextureView};

use super::fill_area;
use super::map::Area;
use crate::gpu::{FULLSCREEN, Gpu, Recorder, Wgsl};
use crate::targets::COPY_DEPTH;

pub(crate) static RESTORE: Wgsl = Wgsl { name: "restore land", parts: &[FULLSCREEN, include_str!("land.wgsl")] };

pub(super) struct Land(TextureView);

impl Land {
    pub fn new(gpu: &Gpu, side: u32) -> Self {
        let size = UVec2::splat(side).extend(1);
        Self(gpu.texture(&Gpu::describe(
            "land's shadow",
            size,
            TextureFormat::R32Float,
            TextureUsages::STORAGE_BINDING,
        )))
    }

    /// Copies a cascade into which only the land has been drawn. A shader is several times quicker at this than a copy
    /// command.
    pub fn save(&self, recorder: &mut Recorder, cascade: &TextureView) {
        recorder.compute_texels(&COPY_DEPTH, "copy_depth", bindings![0 => cascade, 2 => self.0], &self.0);
    }

    /// Restores an area of the cascade, and leaves the scissor rectangle set to it.
    pub fn restore(&self, recorder: &mut Recorder, pass: &mut wgpu::RenderPass, area: Area) {
        fill_area(recorder, pass, area, (&RESTORE, "restore"), bindings![0 => self.0]);
    }
}

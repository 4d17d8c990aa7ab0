//! The GPU state that a material is drawn with.

use std::cmp::Ordering;
use std::sync::Arc;

use orogen_core::{Error, Result};
use orogen_scene::{BlendFormula, Compare, Cull, Fill, Material, Shading, Stencil, Winding};

use super::Program;
use crate::gpu::{Gpu, bits};

/// The state that is part of a pipeline's key. Floats are stored as their bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PipelineState {
    /// Whether fragments can be discarded. This field is first so that materials which keep the early depth test sort
    /// first.
    pub masked: bool,
    pub program: u64,
    /// One bit for each of [`Material::maps`].
    pub maps: u8,
    pub has_clearcoat: bool,
    pub is_phong: bool,
    pub is_unlit: bool,
    pub fill: Fill,
    pub cull: Cull,
    pub front: Winding,
    /// Constant, slope and clamp.
    pub depth_bias: (i32, u32, u32),
    pub depth_clip: bool,
    pub depth_compare: Compare,
    pub depth_write: bool,
    /// The stencil state, with its reference set to 0.
    pub stencil: Option<Stencil>,
    pub blend: [BlendFormula; 2],
    pub write: [bool; 4],
    pub alpha_to_coverage: bool,
}

/// All of a material's GPU state. Materials with equal states are drawn by the same draw calls.
#[derive(Clone)]
pub(crate) struct PassState {
    pub pipeline: PipelineState,
    pub program: Arc<Program>,
    pub textures: Arc<wgpu::BindGroup>,
    pub order: i32,
    pub scissor: Option<[u32; 4]>,
    pub stencil_reference: u8,
    pub blend_constant: [u32; 4],
    pub blended: bool,
    /// Whether it casts shadows. This counts only for an object's first pass.
    pub casts_shadows: bool,
}

impl PassState {
    pub fn new(gpu: &Gpu, material: &Material, program: Arc<Program>, textures: Arc<wgpu::BindGroup>) -> Result<Self> {
        let (raster, depth, blend) = (material.raster.get(), material.depth.get(), material.blend.get());
        if !raster.depth_clip && !gpu.device.features().contains(wgpu::Features::DEPTH_CLIP_CONTROL) {
            return Err(Error::new(format!("a material has `depth_clip` off, which {} cannot do", gpu.name())));
        }
        let blended = blend.is_blended();
        let pipeline = PipelineState {
            masked: blend.mask || program.uses.discards,
            program: program.id,
            maps: bits(material.maps().map(|map| map.is_some())) as u8,
            has_clearcoat: material.clearcoat > 0.0 || program.uses.clearcoat,
            is_phong: material.shading == Shading::Phong,
            is_unlit: material.shading == Shading::Unlit,
            fill: raster.fill,
            cull: raster.cull,
            front: raster.front,
            depth_bias: (raster.depth_bias, raster.depth_bias_slope.to_bits(), raster.depth_bias_clamp.abs().to_bits()),
            depth_clip: raster.depth_clip,
            depth_compare: depth.compare,
            depth_write: depth.write.unwrap_or(!blended),
            stencil: depth.stencil.map(|stencil| Stencil { reference: 0, ..stencil }),
            blend: [blend.color, blend.alpha],
            write: blend.write,
            alpha_to_coverage: blend.alpha_to_coverage,
        };
        Ok(Self {
            casts_shadows: !blended
                && pipeline.depth_write
                && raster.fill == Fill::Solid
                && blend.write.contains(&true),
            pipeline,
            program,
            textures,
            order: material.order,
            scissor: raster.scissor.map(|scissor| scissor.0.map(f32::to_bits)),
            stencil_reference: depth.stencil.map_or(0, |stencil| stencil.reference),
            blend_constant: blend.constant.to_vec4().to_array().map(f32::to_bits),
            blended,
        })
    }

    /// Whether the material's values and textures can change the outline of its shadow.
    pub fn shadow_depends_on_material(&self) -> bool {
        self.pipeline.masked || self.pipeline.alpha_to_coverage || self.program.moves_vertices
    }

    /// Whether it covers exactly its triangles' samples, with unbiased and unclamped depth.
    fn has_true_depth(&self) -> bool {
        let PipelineState { fill, depth_bias, depth_clip, .. } = self.pipeline;
        fill == Fill::Solid && depth_bias == (0, 0, 0) && depth_clip
    }

    /// Whether occlusion culling and small-object culling may remove it. An opaque material with a positive order is
    /// excluded, as it may follow a material that opens a hole in the depth buffer.
    pub fn is_plain(&self) -> bool {
        let PipelineState { depth_compare, stencil, .. } = self.pipeline;
        let needs_nearest =
            matches!(depth_compare, Compare::Less | Compare::LessEqual | Compare::Equal | Compare::Never);
        self.has_true_depth() && needs_nearest && stencil.is_none() && (self.order <= 0 || self.blended)
    }

    /// Whether it replaces the depth and colour of the pixels where it is nearest, and changes no other pixels. Only
    /// such a material can be deferred.
    pub fn is_standard(&self) -> bool {
        let PipelineState { depth_compare, depth_write, write, .. } = self.pipeline;
        let is_nearest = matches!(depth_compare, Compare::Less | Compare::LessEqual);
        !self.blended && self.has_true_depth() && is_nearest && depth_write && write == [true; 4]
    }

    /// Whether it is standard, and can be drawn in a depth prepass and then again for its colour.
    pub fn can_be_redrawn(&self) -> bool {
        self.is_standard() && self.pipeline.depth_compare == Compare::LessEqual && self.pipeline.stencil.is_none()
    }

    /// Whether it can be drawn as an occluder in the early phase of occlusion culling.
    pub fn occludes(&self) -> bool {
        let PipelineState { masked, alpha_to_coverage, has_clearcoat, .. } = self.pipeline;
        self.can_be_redrawn() && self.order == 0 && !masked && !alpha_to_coverage && !has_clearcoat
    }

    /// Whether it is opaque and comes before the materials of the default order.
    pub fn is_first(&self) -> bool {
        !self.blended && self.order < 0
    }

    pub fn has_moving_shadow(&self) -> bool {
        self.program.uses.time && self.shadow_depends_on_material()
    }

    fn key(&self) -> impl Ord {
        (&self.pipeline, &self.textures, self.order, self.scissor, self.stencil_reference, self.blend_constant)
    }
}

impl Ord for PassState {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for PassState {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for PassState {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for PassState {}

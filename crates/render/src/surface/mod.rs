//! Materials as the GPU needs them: their shader, their pipeline state and their bind group layouts.
//!
//! One *surface shader* (an ubershader) serves meshes and terrain. It is concatenated from a geometry part (`mesh.wgsl`
//! or `terrain.wgsl`), the material part, the lighting if the pass needs it, and the material's custom WGSL if it has
//! any. A [`Program`] is that shader for one material, and a [`PassState`] is all the state that a draw call needs.

mod analysis;
mod built_in;
mod features;
mod programs;
mod state;
mod user_wgsl;

use wgpu::ShaderStages as Stages;
use wgpu::TextureViewDimension::{D2, D2Array};

pub(crate) use built_in::BuiltIn;
pub(crate) use features::Features;
pub(crate) use programs::{Geometry, Program, Programs, texture_slots};
pub(crate) use state::{PassState, PipelineState};
#[cfg(test)]
pub(crate) use user_wgsl::CAPABILITIES;
pub(crate) use user_wgsl::{UserWgsl, parameter_declarations, parameter_values};

use crate::gpu::Binding::{Sampler, Storage, Texture, Uniform, VertexIntegers, VertexStorage};
use crate::gpu::{Gpu, layout, layout_of};
use crate::view::VIEW;

pub(crate) const TYPES: &str = include_str!("types.wgsl");
pub(crate) const GBUFFER: &str = include_str!("gbuffer.wgsl");
pub(crate) const FROM_DEPTH: &str = include_str!("from_depth.wgsl");
pub(crate) const GROUND: &str = include_str!("ground.wgsl");
pub(crate) const INSTANCE: &str = concat!(include_str!("instance.wgsl"), include_str!("hashed_alpha.wgsl"));
pub(crate) const IMPOSTOR_CARD: &str = include_str!("impostor_card.wgsl");
pub(crate) const TEXTURES: &str = include_str!("textures.wgsl");
pub(crate) const LAYERS: &str = include_str!("layers.wgsl");
pub(crate) const IMPOSTOR_VIEWS: &str = include_str!("impostor_views.wgsl");
/// WGSL for sky light, fog and weather. It needs `VIEW`, and a constant `LIGHTING_GROUP`.
pub(crate) const SURROUNDINGS: &str = concat!(
    include_str!("../environment/places.wgsl"),
    include_str!("../lighting/surroundings.wgsl"),
    include_str!("../lighting/weather.wgsl")
);
pub(crate) const LAMP: &str = include_str!("../lighting/lamp.wgsl");
/// WGSL for `shade_surface`, which every lit pass shares. It needs `SURROUNDINGS`, `LAMP` and `TYPES`.
pub(crate) const SHADING: &str = concat!(
    include_str!("../lighting/reflectance.wgsl"),
    include_str!("../lighting/shade.wgsl"),
    include_str!("../lighting/weathering.wgsl"),
    include_str!("../shadows/sample.wgsl"),
);

/// Returns the lighting part of the surface shader.
pub(crate) fn lighting_source() -> String {
    ["const LIGHTING_GROUP = 3;\n", SURROUNDINGS, LAMP, SHADING].concat()
}

/// The four bind groups of the surface shader.
#[derive(Clone)]
pub(crate) struct Layouts {
    /// Group 0: `view.wgsl` and `material.wgsl`.
    pub view: wgpu::BindGroupLayout,
    /// Group 1: `mesh.wgsl`.
    pub mesh: wgpu::BindGroupLayout,
    /// Group 1: `terrain.wgsl`.
    pub terrain: wgpu::BindGroupLayout,
    /// Group 2: a material's textures, and the page that holds its parameters.
    pub textures: wgpu::BindGroupLayout,
    /// Group 2 of a [`BuiltIn`] surface.
    pub built_in: wgpu::BindGroupLayout,
    /// Group 3, in forward passes only: whatever the lighting's WGSL declares.
    pub lighting: wgpu::BindGroupLayout,
}

impl Layouts {
    pub fn new(gpu: &Gpu) -> Self {
        let textures = [[Texture(D2), Sampler]; orogen_scene::Material::MAX_TEXTURES];
        let mut with_arrays = textures;
        with_arrays[BuiltIn::FIRST_ARRAY..].fill([Texture(D2Array), Sampler]);
        let lighting = layout_of(&[VIEW, TYPES, &lighting_source()].concat(), 3);
        Self {
            view: layout(gpu, "view", Stages::VERTEX_FRAGMENT, &[Uniform, Storage]),
            mesh: layout(gpu, "mesh", Stages::VERTEX, &[Storage; 6]),
            // No shader reads the last two bindings. Mesa 22's software driver corrupts its memory if a shader branches
            // on a stage's fourth uniform buffer, so these make sure that the fourth is unused.
            terrain: layout(
                gpu,
                "terrain",
                Stages::VERTEX_FRAGMENT,
                &[Uniform, VertexIntegers, Texture(D2), Sampler, VertexStorage, Storage, Uniform, Uniform],
            ),
            textures: layout(
                gpu,
                "material textures",
                Stages::VERTEX_FRAGMENT,
                &[textures.as_flattened(), &[Uniform]].concat(),
            ),
            built_in: layout(
                gpu,
                "built-in surface",
                Stages::VERTEX_FRAGMENT,
                &[with_arrays.as_flattened(), &[Uniform]].concat(),
            ),
            lighting: layout(gpu, "lighting", Stages::FRAGMENT, &lighting),
        }
    }
}

/// The surface shader of water, which has all of the lighting, for the tests of struct layouts.
#[cfg(test)]
pub(crate) fn whole_source() -> String {
    Program::built_in(BuiltIn::Water).source(Geometry::Mesh, true)
}

/// The surface shader of terrain with layers, for the same tests.
#[cfg(test)]
pub(crate) fn terrain_source() -> String {
    Program::built_in(BuiltIn::Layers).source(Geometry::Terrain, false)
}

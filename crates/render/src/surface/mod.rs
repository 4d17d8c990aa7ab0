//! Drawing meshes and terrain with materials.
//!
//! One shader serves them all. It is joined from a *geometry* part (`mesh.wgsl` or `terrain.wgsl`),
//! the material and lighting parts, and the material's own WGSL if it has any.

mod built_in;
mod draw;
mod list;
mod pipelines;
mod programs;
mod state;
mod workshop;

use wgpu::ShaderStages as Stages;
use wgpu::TextureViewDimension::{Cube, D2, D2Array, D3};

pub(crate) use built_in::BuiltIn;
pub(crate) use draw::Surfaces;
pub(crate) use list::{DrawList, Lone};
pub(crate) use pipelines::Target;
#[cfg(test)]
pub(crate) use programs::CAPABILITIES;
pub(crate) use programs::{Geometry, Program, Programs, texture_slots};
pub(crate) use state::PassState;

use crate::gpu::Binding::{Comparison, DepthLayers, Sampler, Storage, Texture, Uniform, VertexIntegers};
use crate::gpu::{Gpu, layout};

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
    /// Group 3, in colour passes only: the files of `lighting/`.
    pub lighting: wgpu::BindGroupLayout,
}

impl Layouts {
    pub fn new(gpu: &Gpu) -> Self {
        let textures = [[Texture(D2), Sampler]; orogen_scene::Material::MAX_TEXTURES];
        let mut with_arrays = textures;
        with_arrays[BuiltIn::FIRST_ARRAY..].fill([Texture(D2Array), Sampler]);
        let lighting = [
            [Texture(Cube), Uniform, Sampler, Texture(Cube), Texture(D3), Texture(D2), Texture(D2)].as_slice(),
            &[Storage, Storage, Storage, Storage],
            &[Storage, DepthLayers, DepthLayers, Comparison],
        ];
        Self {
            view: layout(gpu, "view", Stages::VERTEX_FRAGMENT, &[Uniform, Storage]),
            mesh: layout(gpu, "mesh", Stages::VERTEX, &[Storage; 5]),
            // Nothing reads its last two. Mesa 22's software driver overwrites its own memory for a shader that branches
            // on a stage's fourth uniform buffer, and with these that is one of them.
            terrain: layout(
                gpu,
                "terrain",
                Stages::VERTEX_FRAGMENT,
                &[Uniform, VertexIntegers, Texture(D2), Sampler, Storage, Storage, Uniform, Uniform],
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
            lighting: layout(gpu, "lighting", Stages::FRAGMENT, &lighting.concat()),
        }
    }
}

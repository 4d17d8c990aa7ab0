//! Materials: what a surface looks like, and the GPU state that it is drawn with.

mod blend;
mod depth;
mod raster;
mod shader;
mod state;

use orogen_core::{AnyHandle, Asset, Handle, Reflect, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub use blend::{BlendFactor, BlendFormula, BlendOperation, BlendState};
pub use depth::{Compare, DepthState, Stencil, StencilFace, StencilOperation};
pub use raster::{Cull, Fill, RasterState, Winding};
pub(crate) use shader::check_inputs;
pub use shader::{Parameter, Shader};
pub use state::{State, StateKind};

use crate::{Color, Texture, UvTransform, require};

/// What a surface looks like. Any number of objects can share one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Material {
    /// Default: `pbr`.
    pub shading: Shading,
    /// The base or diffuse colour, and the opacity. Default: white.
    pub color: Color,
    /// Multiplies `color`.
    pub color_map: Option<Handle<Texture>>,
    /// For `pbr`: 0 for paint, stone or wood, 1 for bare metal. Default: 0.
    #[schemars(range(min = 0, max = 1))]
    #[schemars(extend("x-when" = {"shading": ["pbr"]}))]
    pub metallic: f32,
    /// For `pbr`: from 0, a mirror, to 1. Default: 0.5.
    #[schemars(range(min = 0, max = 1))]
    #[schemars(extend("x-when" = {"shading": ["pbr"]}))]
    pub roughness: f32,
    /// Its blue multiplies `metallic`, and its green `roughness`, as in glTF.
    #[schemars(extend("x-when" = {"shading": ["pbr"]}))]
    pub metallic_roughness_map: Option<Handle<Texture>>,
    /// For `phong`: the colour of highlights. Default: black, which is matte.
    #[schemars(extend("x-when" = {"shading": ["phong"]}))]
    pub specular: Color,
    /// For `phong`: higher gives smaller highlights. Default: 32.
    #[schemars(range(min = 0))]
    #[schemars(extend("x-when" = {"shading": ["phong"]}))]
    pub shininess: f32,
    /// For `phong`: multiplies what it reflects of ambient and sky light. Default: white.
    #[schemars(extend("x-when" = {"shading": ["phong"]}))]
    pub ambient: Color,
    /// Normals in tangent space.
    #[schemars(extend("x-when" = {"shading": ["pbr", "phong"]}))]
    pub normal_map: Option<Handle<Texture>>,
    /// Which way the normal map's green points on the image. Default: `up`.
    #[schemars(extend("x-when" = {"normal_map": true}))]
    pub normal_map_green: NormalGreen,
    /// Multiplies the slopes of the normal map. Default: 1.
    #[schemars(extend("x-when" = {"normal_map": true}))]
    pub normal_strength: f32,
    /// Its red channel is the fraction of ambient and sky light that reaches the surface.
    #[schemars(extend("x-when" = {"shading": ["pbr", "phong"]}))]
    pub occlusion_map: Option<Handle<Texture>>,
    /// From 0, which ignores the occlusion map, to 1. Default: 1.
    #[schemars(range(min = 0, max = 1))]
    #[schemars(extend("x-when" = {"occlusion_map": true}))]
    pub occlusion_strength: f32,
    /// Light that it gives off, which lights nothing else. Default: black.
    pub emissive: Color,
    /// Multiplies `emissive`.
    pub emissive_map: Option<Handle<Texture>>,
    /// How much light from behind passes through, tinted by the colour as in a leaf, from 0 to 1. Default: 0.
    #[schemars(range(min = 0, max = 1))]
    #[schemars(extend("x-when" = {"shading": ["pbr", "phong"]}))]
    pub translucency: f32,
    /// For `pbr`: how much of a clear varnish lies over it, from 0 to 1. Default: 0.
    #[schemars(range(min = 0, max = 1))]
    #[schemars(extend("x-when" = {"shading": ["pbr"]}))]
    pub clearcoat: f32,
    /// Its red multiplies `clearcoat`.
    #[schemars(extend("x-when" = {"clearcoat": true}))]
    pub clearcoat_map: Option<Handle<Texture>>,
    /// The varnish's own roughness. Default: 0.
    #[schemars(range(min = 0, max = 1))]
    #[schemars(extend("x-when" = {"clearcoat": true}))]
    pub clearcoat_roughness: f32,
    /// Its green multiplies `clearcoat_roughness`.
    #[schemars(extend("x-when" = {"clearcoat": true}))]
    pub clearcoat_roughness_map: Option<Handle<Texture>>,
    /// The varnish's own normals. Default: it is as smooth as the mesh.
    #[schemars(extend("x-when" = {"clearcoat": true}))]
    pub clearcoat_normal_map: Option<Handle<Texture>>,
    /// Multiplies the slopes of `clearcoat_normal_map`. Default: 1.
    #[schemars(extend("x-when" = {"clearcoat_normal_map": true}))]
    pub clearcoat_normal_strength: f32,
    /// Applied to the coordinates of all its maps.
    pub uv: UvTransform,

    /// A WGSL file that changes the surface or moves vertices.
    pub shader: Option<Handle<Shader>>,
    /// Up to 16 values that the shader reads as `parameters.NAME`.
    #[schemars(extend("x-when" = {"shader": true}))]
    pub parameters: BTreeMap<String, Parameter>,
    /// Textures that the shader reads as `sample_NAME(uv)`; with the maps, up to 8.
    #[schemars(extend("x-when" = {"shader": true}))]
    pub textures: BTreeMap<String, Handle<Texture>>,
    /// The farthest that the shader moves a vertex, in the mesh's own units, so that the object is
    /// not culled while a part of it shows. Default: 0.
    #[schemars(range(min = 0))]
    #[schemars(extend("x-when" = {"shader": true}))]
    pub bounds_margin: f32,

    /// `opaque`, `mask`, `alpha`, `additive`, a name from `blend_states`, or a state. Default: `opaque`.
    pub blend: State<BlendState>,
    /// With `mask` blending, pixels less opaque than this are discarded. Default: 0.5.
    #[schemars(range(min = 0, max = 1))]
    #[schemars(extend("x-when" = {"blend": ["mask"]}))]
    pub alpha_cutoff: f32,
    /// A name from `raster_states`, or a state.
    pub raster: State<RasterState>,
    /// A name from `depth_states`, or a depth and stencil state.
    pub depth: State<DepthState>,
    /// Lower draws first, within the opaque and within the blended materials. Default: 0.
    pub order: i32,
    /// A material that the same objects are drawn with again, after this one; up to 8 in a chain.
    // Detecting a cycle needs the material's handle, which a write through reflection does not have.
    #[reflect(skip)]
    pub next_pass: Option<Handle<Material>>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            shading: Shading::Pbr,
            color: Color::WHITE,
            color_map: None,
            metallic: 0.0,
            roughness: 0.5,
            metallic_roughness_map: None,
            specular: Color::BLACK,
            shininess: 32.0,
            ambient: Color::WHITE,
            normal_map: None,
            normal_map_green: NormalGreen::Up,
            normal_strength: 1.0,
            occlusion_map: None,
            occlusion_strength: 1.0,
            emissive: Color::BLACK,
            emissive_map: None,
            translucency: 0.0,
            clearcoat: 0.0,
            clearcoat_map: None,
            clearcoat_roughness: 0.0,
            clearcoat_roughness_map: None,
            clearcoat_normal_map: None,
            clearcoat_normal_strength: 1.0,
            uv: UvTransform::default(),
            shader: None,
            parameters: BTreeMap::new(),
            textures: BTreeMap::new(),
            bounds_margin: 0.0,
            blend: State::default(),
            alpha_cutoff: 0.5,
            raster: State::default(),
            depth: State::default(),
            order: 0,
            next_pass: None,
        }
    }
}

impl Material {
    /// The most materials in a chain of `next_pass`.
    pub const MAX_PASSES: usize = 8;
    /// The most maps and shader textures, together.
    pub const MAX_TEXTURES: usize = 8;
    /// The most shader parameters.
    pub const MAX_PARAMETERS: usize = shader::MAX_PARAMETERS;

    /// A physically based material of this colour.
    pub fn new(color: impl Into<Color>) -> Self {
        Self { color: color.into(), ..Self::default() }
    }

    /// A material with no highlights: Lambert shading.
    pub fn matte(color: impl Into<Color>) -> Self {
        Self { shading: Shading::Phong, ..Self::new(color) }
    }

    /// A material that shows its colour whatever the light.
    pub fn unlit(color: impl Into<Color>) -> Self {
        Self { shading: Shading::Unlit, ..Self::new(color) }
    }

    /// The same material with this colour map.
    pub fn with_color_map(self, texture: impl Into<Handle<Texture>>) -> Self {
        Self { color_map: Some(texture.into()), ..self }
    }

    /// The same material with this normal map.
    pub fn with_normal_map(self, texture: impl Into<Handle<Texture>>) -> Self {
        Self { normal_map: Some(texture.into()), ..self }
    }

    /// The same material with this rasterizer state, its own or a shared one.
    pub fn with_raster(self, raster: impl Into<State<RasterState>>) -> Self {
        Self { raster: raster.into(), ..self }
    }

    /// The same material with this depth and stencil state, its own or a shared one.
    pub fn with_depth(self, depth: impl Into<State<DepthState>>) -> Self {
        Self { depth: depth.into(), ..self }
    }

    /// The same material with this blend state, its own or a shared one.
    pub fn with_blend(self, blend: impl Into<State<BlendState>>) -> Self {
        Self { blend: blend.into(), ..self }
    }

    /// The same material, followed by another pass.
    pub fn with_next_pass(self, next: impl Into<Handle<Material>>) -> Self {
        Self { next_pass: Some(next.into()), ..self }
    }

    /// The same material with this shader.
    pub fn with_shader(self, shader: impl Into<Handle<Shader>>) -> Self {
        Self { shader: Some(shader.into()), ..self }
    }

    /// The same material with a shader parameter set.
    pub fn with_parameter(mut self, name: &str, value: impl Into<Parameter>) -> Self {
        self.set_parameter(name, value);
        self
    }

    /// Sets a shader parameter. Changing a value is cheap; a new name or type rebuilds the shader.
    pub fn set_parameter(&mut self, name: &str, value: impl Into<Parameter>) {
        self.parameters.insert(name.to_owned(), value.into());
    }

    /// The colour, metallic-roughness, normal, occlusion and emissive maps, then the clearcoat's three.
    pub fn maps(&self) -> [Option<&Handle<Texture>>; 8] {
        [
            &self.color_map,
            &self.metallic_roughness_map,
            &self.normal_map,
            &self.occlusion_map,
            &self.emissive_map,
            &self.clearcoat_map,
            &self.clearcoat_roughness_map,
            &self.clearcoat_normal_map,
        ]
        .map(Option::as_ref)
    }

    /// `first` and each `next_pass` after it, or what is wrong with the chain.
    pub fn passes(first: &Handle<Material>) -> Result<Vec<Handle<Material>>, String> {
        let chain = std::iter::successors(Some(first.clone()), |material| material.get().next_pass.clone());
        let passes: Vec<_> = chain.take(Self::MAX_PASSES + 1).collect();
        require(
            passes.len() <= Self::MAX_PASSES,
            "its `next_pass` chain forms a cycle, or is longer than 8 materials",
        )?;
        Ok(passes)
    }
}

impl Asset for Material {
    const KIND: &'static str = "material";
    const READ: Option<orogen_core::Reader<Self>> = Some(crate::file::read_material);

    fn parts(&self) -> Vec<AnyHandle> {
        let textures =
            self.maps().into_iter().flatten().chain(self.textures.values()).map(|texture| texture.clone().into());
        textures.chain(self.shader.clone().map(Into::into)).chain(self.next_pass.clone().map(Into::into)).collect()
    }

    fn references(&self) -> Vec<AnyHandle> {
        let states = [
            self.raster.shared().cloned().map(AnyHandle::from),
            self.depth.shared().cloned().map(AnyHandle::from),
            self.blend.shared().cloned().map(AnyHandle::from),
        ];
        self.parts().into_iter().chain(states.into_iter().flatten()).collect()
    }

    fn check(&self) -> Result<(), String> {
        let textures = self.maps().iter().flatten().count() + self.textures.len();
        require(textures <= Self::MAX_TEXTURES, "it has more than 8 maps and textures together")?;
        require(self.bounds_margin.is_finite() && self.bounds_margin >= 0.0, "`bounds_margin` must not be negative")?;
        check_inputs(&self.parameters, &self.textures)?;
        self.raster.get().check()
    }
}

/// How a surface responds to light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum Shading {
    /// glTF's metallic-roughness model.
    Pbr,
    /// Lambert, plus specular × E × max(R·V, 0)^shininess / π on the lit side.
    Phong,
    /// Its colour, whatever the light.
    Unlit,
}

/// Which way a normal map's green points on the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum NormalGreen {
    /// As in glTF, OpenGL, Blender and Unity.
    Up,
    /// As in Direct3D and Unreal.
    Down,
}

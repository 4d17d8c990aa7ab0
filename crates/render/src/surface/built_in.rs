//! The engine's built-in surfaces. Each is a material shader with special bindings: the last three of the eight texture
//! slots are arrays, and a uniform replaces the parameters.

use orogen_scene::{BlendState, Color, DepthState, Material, RasterState, Texture};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum BuiltIn {
    Layers,
    Impostor,
    Water,
    /// Water that writes its depth.
    Waves,
}

impl BuiltIn {
    pub const FIRST_ARRAY: usize = 5;

    pub fn is_water(self) -> bool {
        matches!(self, Self::Water | Self::Waves)
    }

    pub fn source(self) -> &'static str {
        match self {
            Self::Layers => concat!(include_str!("layers.wgsl"), include_str!("layers_forward.wgsl")),
            Self::Impostor => concat!(
                include_str!("impostor_views.wgsl"),
                include_str!("impostor_card.wgsl"),
                include_str!("impostor.wgsl")
            ),
            Self::Water | Self::Waves => include_str!("water.wgsl"),
        }
    }

    /// The material that supplies the surface's values and render state. Its maps are placeholders that mark a slot as
    /// used.
    pub fn material(self) -> Material {
        let two_sided = |material: Material| material.with_raster(RasterState::DOUBLE_SIDED);
        match self {
            Self::Layers => Material::default(),
            Self::Impostor => two_sided(Material::matte(Color::WHITE))
                .with_blend(BlendState::MASK)
                .with_color_map(Texture::target(1, 1)),
            Self::Water => two_sided(Material::default()).with_blend(BlendState::ALPHA),
            Self::Waves => Self::Water.material().with_depth(DepthState { write: Some(true), ..DepthState::default() }),
        }
    }
}

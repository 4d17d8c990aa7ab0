//! Surfaces that the engine supplies. Each is a material's shader with bindings of its own: textures
//! in the eight slots, of which the last three are arrays, and a uniform in place of the parameters.

use orogen_scene::{BlendState, Color, Material, RasterState, Texture};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum BuiltIn {
    Layers,
    Impostor,
    Water,
}

impl BuiltIn {
    pub const FIRST_ARRAY: usize = 5;

    pub fn source(self) -> &'static str {
        match self {
            Self::Layers => concat!(include_str!("layers.wgsl"), include_str!("layers_forward.wgsl")),
            Self::Impostor => concat!(
                include_str!("impostor_views.wgsl"),
                include_str!("impostor_card.wgsl"),
                include_str!("impostor.wgsl")
            ),
            Self::Water => include_str!("water.wgsl"),
        }
    }

    /// Its numbers and state. A map only says that its slot is used.
    pub fn material(self) -> Material {
        let two_sided = |material: Material| material.with_raster(RasterState::DOUBLE_SIDED);
        match self {
            Self::Layers => Material::default(),
            Self::Impostor => two_sided(Material::matte(Color::WHITE))
                .with_blend(BlendState::MASK)
                .with_color_map(Texture::target(1, 1)),
            Self::Water => two_sided(Material::default()).with_blend(BlendState::ALPHA),
        }
    }
}

//! The mean colours of textures, meshes and terrain layers.

use std::collections::BTreeSet;

use glam::Vec4;
use orogen_core::{AssetId, Handle};
use orogen_scene::{Image, Material, Mesh, Texture};
use orogen_terrain::Terrain;

use crate::gpu::Recent;

#[derive(Default)]
pub(crate) struct MeanColors(Recent<AssetId, Vec4, 200>);

impl MeanColors {
    pub fn begin_frame(&mut self, edited: &BTreeSet<AssetId>) {
        if !edited.is_empty() {
            self.0.retain(|image| !edited.contains(image));
        }
        self.0.end_frame();
    }

    pub fn of_image(&mut self, image: Option<&Handle<Image>>) -> Vec4 {
        image.map_or(Vec4::ONE, |image| *self.0.get(image.id(), || image.get().mean_color().to_vec4()))
    }

    /// A texture that a camera draws into counts as grey.
    pub fn of_map(&mut self, map: Option<&Handle<Texture>>) -> Vec4 {
        let Some(texture) = map.map(Handle::get) else { return Vec4::ONE };
        texture.image.as_ref().map_or(Vec4::splat(0.3).with_w(1.0), |image| self.of_image(Some(image)))
    }

    /// The mean of a material's colour map. Alpha is the fraction of the surface that stops light.
    pub fn tint_of(&mut self, material: &Material) -> Vec4 {
        let (mean, blend) = (self.of_map(material.color_map.as_ref()), material.blend.get());
        mean.with_w(if blend.mask || blend.alpha_to_coverage { mean.w } else { 1.0 })
    }

    /// `tint_of`, multiplied by the material's colour.
    pub fn albedo_of(&mut self, material: &Material) -> Vec4 {
        self.tint_of(material) * material.color.to_vec4().with_w(1.0)
    }

    /// The mean colour of each of a terrain's layers, or a single colour if it has a material or a drape.
    pub fn of_terrain(&mut self, terrain: &Terrain) -> Vec<Vec4> {
        match (&terrain.material, &terrain.drape) {
            (Some(material), _) => vec![self.albedo_of(&material.get())],
            (None, Some(drape)) => vec![self.of_image(Some(drape))],
            _ => Vec::from_iter(
                terrain.layers_in_use().iter().map(|it| it.color.to_vec4() * self.of_image(it.maps()[0].as_ref())),
            ),
        }
    }
}

/// The mean colour of a triangle's vertices.
pub(crate) fn of_triangle(mesh: &Mesh, corners: [usize; 3]) -> Vec4 {
    corners.map(|corner| mesh.colors.get(corner).map_or(Vec4::ONE, |color| color.to_vec4())).into_iter().sum::<Vec4>()
        / 3.0
}

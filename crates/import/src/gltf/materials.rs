//! glTF's materials.

use std::collections::BTreeSet;

use glam::Vec3;
use orogen_core::{Handle, Result};
use orogen_scene::{BlendState, Color, Material, RasterState, Shading, UniqueNames};

use super::schema::{self, Map};
use super::textures::Textures;
use super::{Buffers, each, glossy};

impl Map {
    pub fn uv_set(&self) -> usize {
        self.extensions.transform.tex_coord.unwrap_or(self.tex_coord)
    }
}

impl schema::Material {
    /// Returns the colour, metallic-roughness, normal, occlusion, emissive and clearcoat maps. An unlit material has
    /// only the first.
    fn slots(&self) -> [Option<&Map>; 8] {
        let (plain, coat) = (&self.pbr_metallic_roughness, &self.extensions.clearcoat);
        let [color, surface] = match &self.extensions.specular_glossiness {
            Some(glossy) => [&glossy.diffuse_texture, &glossy.specular_glossiness_texture],
            None => [&plain.base_color_texture, &plain.metallic_roughness_texture],
        };
        let mut slots = [
            color,
            surface,
            &self.normal_texture,
            &self.occlusion_texture,
            &self.emissive_texture,
            &coat.clearcoat_texture,
            &coat.clearcoat_roughness_texture,
            &coat.clearcoat_normal_texture,
        ]
        .map(Option::as_ref);
        if self.extensions.unlit.is_some() {
            slots[1..].fill(None);
        }
        slots
    }

    pub fn maps(&self) -> impl Iterator<Item = &Map> {
        self.slots().into_iter().flatten()
    }

    /// Which of glTF's sets of texture coordinates become the two that a mesh has.
    pub fn uv_sets(&self) -> [usize; 2] {
        let used: BTreeSet<_> = self.maps().map(Map::uv_set).collect();
        match used.into_iter().collect::<Vec<_>>()[..] {
            [only] if only > 1 => [0, only],
            [first, second, ..] => [first, second],
            _ => [0, 1],
        }
    }
}

pub(super) fn read(buffers: &Buffers) -> Result<Vec<(String, Handle<Material>)>> {
    let (source, mut textures, mut names) = (buffers.source, Textures::new(buffers)?, UniqueNames::default());
    each(source, ("materials", &buffers.root.materials), |index, written| {
        let name = names.claim_like(if written.name.is_empty() { "material" } else { &written.name });
        let uv_sets = written.uv_sets();
        if written.maps().any(|map| !uv_sets.contains(&map.uv_set())) {
            source.warn(format!(
                "material `{name}` uses more than two sets of texture coordinates; the rest get the first"
            ));
        }
        for cause in written.maps().filter_map(|map| textures.failure(map)) {
            source.note_missing_texture(index, &name, &cause);
        }
        let [
            color_map,
            surface_map,
            normal_map,
            occlusion_map,
            emissive_map,
            coat_map,
            coat_roughness_map,
            coat_normal_map,
        ] = written.slots().map(|map| textures.get(map, uv_sets));
        let (plain, extensions) = (&written.pbr_metallic_roughness, &written.extensions);
        let emissive = Vec3::from(written.emissive_factor) * extensions.emissive.emissive_strength;
        let mut material = Material {
            color: plain.base_color_factor.into(),
            color_map: color_map?,
            metallic: plain.metallic_factor.clamp(0.0, 1.0),
            roughness: plain.roughness_factor.clamp(0.0, 1.0),
            metallic_roughness_map: surface_map?,
            normal_map: normal_map?,
            normal_strength: written.normal_texture.as_ref().map_or(1.0, |map| map.scale),
            occlusion_map: occlusion_map?,
            occlusion_strength: written.occlusion_texture.as_ref().map_or(1.0, |map| map.strength.clamp(0.0, 1.0)),
            emissive: emissive.max(Vec3::ZERO).to_array().into(),
            emissive_map: emissive_map?,
            clearcoat: extensions.clearcoat.clearcoat_factor.clamp(0.0, 1.0),
            clearcoat_map: coat_map?,
            clearcoat_roughness: extensions.clearcoat.clearcoat_roughness_factor.clamp(0.0, 1.0),
            clearcoat_roughness_map: coat_roughness_map?,
            clearcoat_normal_map: coat_normal_map?,
            clearcoat_normal_strength: extensions
                .clearcoat
                .clearcoat_normal_texture
                .as_ref()
                .map_or(1.0, |map| map.scale),
            blend: match written.alpha_mode.as_str() {
                "OPAQUE" => BlendState::OPAQUE.into(),
                "MASK" => BlendState::MASK.into(),
                "BLEND" => BlendState::ALPHA.into(),
                other => return Err(format!("its `alphaMode` is `{other:.20}`, and must be OPAQUE, MASK or BLEND")),
            },
            alpha_cutoff: written.alpha_cutoff.clamp(0.0, 1.0),
            raster: if written.double_sided { RasterState::DOUBLE_SIDED } else { RasterState::SOLID }.into(),
            ..Material::default()
        };
        if written.alpha_mode == "MASK" && written.alpha_cutoff > 1.0 {
            // No pixel can pass a cutoff above 1.
            material.color.a = 0.0;
        }
        if written.emissive_texture.as_ref().is_some_and(|map| textures.failure(map).is_some()) {
            // Without the map that masks it, the whole surface would glow.
            material.emissive = Color::BLACK;
        }
        if extensions.unlit.is_some() {
            (material.shading, material.emissive) = (Shading::Unlit, Color::BLACK);
        } else if let Some(factors) = &extensions.specular_glossiness {
            glossy::convert(source, factors, &mut material);
        }
        Ok((name, material.into()))
    })
}

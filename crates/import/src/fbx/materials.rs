//! Converting FBX and MTL materials, which are mostly Phong, to physically based ones.

use std::path::PathBuf;

use glam::Vec3;
use orogen_core::Handle;
use orogen_scene::{BlendState, Material, Pixels, RasterState, Texture, UniqueNames};
use ufbx::{MaterialMap, Scene, ShaderType};

use super::textures::{Textures, option};
use crate::Source;
use crate::bake::{Map, bake};

pub(super) fn read(source: &Source, scene: &Scene, folders: Vec<PathBuf>) -> Vec<(String, Handle<Material>)> {
    let (mut textures, mut names) = (Textures::new(source, scene, folders), UniqueNames::default());
    let mut materials = Vec::new();
    for written in &scene.materials {
        let name = names.claim_like(if written.element.name.is_empty() { "material" } else { &written.element.name });
        let made = material(source, &mut textures, written);
        textures.failures.drain(..).for_each(|cause| source.note_missing_texture(materials.len(), &name, &cause));
        materials.push((name, made.into()));
    }
    materials
}

fn number(map: &MaterialMap) -> Option<f32> {
    map.has_value.then_some(map.value_vec4.x as f32).filter(|value| value.is_finite())
}

fn color(map: &MaterialMap) -> Option<Vec3> {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    map.has_value.then(|| Vec3::new(x as f32, y as f32, z as f32).max(Vec3::ZERO)).filter(|color| color.is_finite())
}

/// Whether at least the fraction `share` of a texture's pixels pass a test.
fn mostly(texture: &Handle<Texture>, share: f32, test: impl Fn([u8; 4]) -> bool) -> bool {
    texture.get().image.as_ref().is_some_and(|image| match &image.get().unpacked().pixels {
        Pixels::Bytes(pixels) => {
            pixels.iter().filter(|pixel| test(**pixel)).count() as f32 >= share * pixels.len() as f32
        }
        _ => false,
    })
}

fn material<'a>(source: &Source, textures: &mut Textures<'a>, written: &'a ufbx::Material) -> Material {
    let (pbr, is_blenders) = (&written.pbr, written.shader_type == ShaderType::BlenderPhong);
    let is_physical = written.features.pbr.enabled || is_blenders;
    // In these formats a map takes the place of its colour, which is often left black or grey.
    let tint = |map: &Option<_>, own, default| if map.is_some() { Vec3::ONE } else { color(own).unwrap_or(default) };
    let emissive_map = textures.get(&pbr.emission_color);
    // Without the map that masks it, the whole surface would glow.
    let strength = if textures.failures.is_empty() { number(&pbr.emission_factor).unwrap_or(1.0) } else { 0.0 };
    let color_map = textures.get(&pbr.base_color);
    // Maya's default diffuse factor of 0.8 and Blender's of 1 are not meant to darken a map.
    let factor = number(&pbr.base_factor).filter(|_| color_map.is_none()).unwrap_or(1.0);
    let emission = tint(&emissive_map, &pbr.emission_color, Vec3::ZERO) * strength;

    let roughness = match number(&written.fbx.specular_exponent) {
        // MTL's exponent runs to 1000. This inverts Blender's conversion from roughness.
        Some(exponent)
            if written.shader_type == ShaderType::WavefrontMtl && written.element.props.find_prop("Pr").is_none() =>
        {
            1.0 - (exponent.max(0.0) / 1000.0).sqrt()
        }
        _ => number(&pbr.roughness).unwrap_or(1.0),
    };
    let mut material = Material {
        color: (tint(&color_map, &pbr.base_color, Vec3::splat(0.8)) * factor.max(0.0)).to_array().into(),
        color_map,
        metallic: number(&pbr.metalness).unwrap_or(0.0).clamp(0.0, 1.0),
        roughness: roughness.clamp(0.0, 1.0),
        occlusion_map: textures.get(&pbr.ambient_occlusion),
        emissive: emission.max(Vec3::ZERO).to_array().into(),
        emissive_map,
        raster: if written.features.double_sided.enabled { RasterState::DOUBLE_SIDED } else { RasterState::SOLID }
            .into(),
        ..Material::default()
    };

    if is_physical {
        let (rough, metal) = (textures.get(&pbr.roughness), textures.get(&pbr.metalness));
        material.roughness = if rough.is_some() { 1.0 } else { material.roughness };
        material.metallic = if metal.is_some() { 1.0 } else { material.metallic };
        let maps = [rough, metal].map(|map| Map::new(source, map.as_ref()));
        material.metallic_roughness_map = bake(maps.each_ref(), |rough, metal| [0, rough[1], metal[2], 255]);
    }

    // Normal maps and height maps both come as bump maps.
    let bump = if pbr.normal_map.texture.is_some() { &pbr.normal_map } else { &written.fbx.bump };
    match textures.get(bump) {
        Some(map) if mostly(&map, 0.9, |[red, _, blue, _]| red.abs_diff(blue) < 8) => {
            source.warn("its bump maps of heights are not drawn; bake them to normal maps");
        }
        map => material.normal_map = map,
    }
    material.normal_strength = bump.texture.as_ref().and_then(|texture| option(texture, "bm")).map_or(1.0, |by| by.x);

    let slots = [&pbr.opacity, &written.fbx.transparency_color, &written.fbx.transparency_factor];
    match slots.into_iter().find(|slot| slot.texture.is_some()).and_then(|slot| textures.get(slot)) {
        Some(map) => add_opacity_map(source, &mut material, &map),
        None => {
            material.color = material.color.with_alpha(opacity(written).clamp(0.0, 1.0));
            material.blend = if material.color.a < 1.0 { BlendState::ALPHA } else { BlendState::OPAQUE }.into();
        }
    }
    material
}

fn opacity(written: &ufbx::Material) -> f32 {
    let property = |name| written.element.props.find_prop(name).map(|prop| prop.value_vec4.x as f32);
    // Maya leaves the factor at 1 and sets the colour, and other programs do the reverse.
    let filter = color(&written.fbx.transparency_color).map_or(1.0, |color| color.element_sum() / 3.0);
    let transparency = property("Tr").or(number(&written.fbx.transparency_factor).map(|factor| factor * filter));
    number(&written.pbr.opacity).or(property("Opacity")).unwrap_or(1.0 - transparency.unwrap_or(0.0))
}

/// Applies an opacity map. It uses the map's alpha channel, or its grey level if the map is fully opaque.
fn add_opacity_map(source: &Source, material: &mut Material, map: &Handle<Texture>) {
    let is_color_map = material.color_map.as_ref().is_some_and(|color| color.get().image == map.get().image);
    let is_solid = mostly(map, 1.0, |pixel| pixel[3] == 255);
    if is_color_map && is_solid {
        return;
    }
    let channel = if is_solid { 1 } else { 3 };
    if !is_color_map {
        let maps = [material.color_map.as_ref(), Some(map)].map(|map| Map::new(source, map));
        material.color_map = bake(maps.each_ref(), |[r, g, b, _], opacity| [r, g, b, opacity[channel]]);
    }
    // A cut-out needs no sorting, and casts a shadow.
    let is_cut_out = mostly(map, 0.8, |pixel| !(32..224).contains(&pixel[channel]));
    material.blend = if is_cut_out { BlendState::MASK } else { BlendState::ALPHA }.into();
}

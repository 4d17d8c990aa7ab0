//! Specular-glossiness materials as metallic-roughness ones, by the conversion that Khronos gives
//! with `KHR_materials_pbrSpecularGlossiness`.

use glam::{Vec3, Vec4};
use orogen_scene::{Color, Material};

use super::schema::SpecularGlossiness;
use crate::Source;
use crate::bake::{Map, bake, linear, to_bytes};

/// The reflectance of a non-metal at normal incidence.
const DIELECTRIC: f32 = 0.04;

/// Converts `material` in place. On entry, its colour and metallic-roughness slots hold the diffuse and
/// specular-glossiness maps.
pub(super) fn convert(source: &Source, factors: &SpecularGlossiness, material: &mut Material) {
    let diffuse = Vec4::from(factors.diffuse_factor);
    let specular = Vec3::from(factors.specular_factor).extend(factors.glossiness_factor);
    let has_one_finish = material.metallic_roughness_map.is_none();
    if has_one_finish && (material.color_map.is_none() || specular.truncate().max_element() <= DIELECTRIC) {
        (material.color, material.metallic, material.roughness) = solve(diffuse, specular);
        return;
    }
    let maps = [&material.color_map, &material.metallic_roughness_map].map(|map| Map::new(source, map.as_ref()));
    let at = |a, b| solve(diffuse * linear(a), specular * linear(b));
    (material.color, material.metallic, material.roughness) = (Color::WHITE, 1.0, 1.0);
    material.color_map = bake(maps.each_ref(), |a, b| at(a, b).0.to_srgb_bytes());
    material.metallic_roughness_map = bake([&maps[1], &maps[0]], |b, a| {
        let (_, metallic, roughness) = at(a, b);
        to_bytes(Vec4::new(0.0, roughness, metallic, 1.0))
    });
}

/// Converts diffuse colour with opacity, and specular colour with glossiness, to base colour, metallic and roughness.
fn solve(diffuse: Vec4, specular: Vec4) -> (Color, f32, f32) {
    let brightness = |color: Vec3| (color * color).dot(Vec3::new(0.299, 0.587, 0.114)).sqrt();
    let (opacity, roughness, specular) = (diffuse.w, (1.0 - specular.w).clamp(0.0, 1.0), specular.truncate());
    let scattered = diffuse.truncate() * (1.0 - specular.max_element()) / (1.0 - DIELECTRIC);
    // Both models reflect the same if scattered = colour · (1 − m) and specular = mix(0.04, colour, m).
    let (b, c) = (brightness(scattered) + brightness(specular) - 2.0 * DIELECTRIC, DIELECTRIC - brightness(specular));
    let root = (-b + (b * b - 4.0 * DIELECTRIC * c).sqrt()) / (2.0 * DIELECTRIC);
    let metallic = if c < 0.0 { root.clamp(0.0, 1.0) } else { 0.0 };
    let from_diffuse = scattered / (1.0 - metallic).max(1e-6);
    let from_specular = (specular - DIELECTRIC * (1.0 - metallic)) / metallic.max(1e-6);
    let color = from_diffuse.lerp(from_specular, metallic * metallic).clamp(Vec3::ZERO, Vec3::ONE);
    (color.extend(opacity).to_array().into(), metallic, roughness)
}

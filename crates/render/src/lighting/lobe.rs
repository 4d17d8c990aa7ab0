//! The albedo of the GGX specular lobe, by viewing angle and roughness.
//!
//! With Schlick's Fresnel it splits into two numbers that are the same for every colour (Karis,
//! "Real Shading in Unreal Engine 4", 2013).

use std::f32::consts::TAU;
use std::sync::LazyLock;

use glam::{UVec2, Vec2, Vec3};
use half::f16;

pub(super) const SIDE: u32 = 32;
const SAMPLES: u32 = 512;

/// Columns go by the square root of N·V and rows by roughness, each from 0 to 1.
pub(super) fn albedo_table() -> &'static [[f16; 4]] {
    static TEXELS: LazyLock<Vec<[f16; 4]>> = LazyLock::new(|| {
        let texel = |index: u32| {
            let place = UVec2::new(index % SIDE, index / SIDE).as_vec2() / (SIDE - 1) as f32;
            albedo((place.x * place.x).max(1e-3), place.y.max(0.02))
                .extend(0.0)
                .extend(0.0)
                .to_array()
                .map(f16::from_f32)
        };
        (0..SIDE * SIDE).map(texel).collect()
    });
    &TEXELS
}

/// Integrates by sampling visible normals (Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps",
/// 2023). Their weights are at most 1, so few samples are needed.
fn albedo(n_v: f32, roughness: f32) -> Vec2 {
    let alpha = roughness * roughness;
    let to_eye = Vec3::new((1.0 - n_v * n_v).sqrt(), 0.0, n_v);
    let stretch = |v: Vec3| (v * Vec3::new(alpha, alpha, 1.0)).normalize();
    let stretched_eye = stretch(to_eye);
    let lambda = |cos: f32| ((1.0 + alpha * alpha * (1.0 / (cos * cos) - 1.0)).sqrt() - 1.0) / 2.0;

    let sample = |index: u32| {
        let z = 1.0 - (index as f32 + 0.5) / SAMPLES as f32 * (1.0 + stretched_eye.z);
        let around = Vec2::from_angle(TAU * (index.reverse_bits() as f32 / u32::MAX as f32)) * (1.0 - z * z).sqrt();
        let halfway = stretch(around.extend(z) + stretched_eye);
        let n_l = (-to_eye).reflect(halfway).z;
        let weight = if n_l > 0.0 { (1.0 + lambda(n_v)) / (1.0 + lambda(n_v) + lambda(n_l)) } else { 0.0 };
        let edge = (1.0 - to_eye.dot(halfway)).max(0.0).powi(5);
        Vec2::new(1.0 - edge, edge) * weight
    };
    (0..SAMPLES).map(sample).sum::<Vec2>() / SAMPLES as f32
}

//! The look of a terrain that has no material. It is an ordinary material with a shader.

use orogen_core::Handle;
use orogen_scene::{Image, Material, Shader, Texture};

const SIDE: u32 = 256;

pub(crate) fn landscape_material() -> Handle<Material> {
    let texture = Texture { srgb: false, ..Texture::new(Image::from_bytes_fn(SIDE, SIDE, grain)) };
    let mut material =
        Material { roughness: 0.95, ..Material::default() }.with_shader(Shader::new(include_str!("landscape.wgsl")));
    material.textures.insert("grain".into(), texture.into());
    material.into()
}

/// Two tiling noises in red and green, and the slope of the first in blue and alpha.
fn grain(x: u32, y: u32) -> [u8; 4] {
    let slope = |dx: u32, dy: u32| 4.0 * (fractal(x + dx, y + dy, 0) - fractal(x + SIDE - dx, y + SIDE - dy, 0));
    [fractal(x, y, 0), fractal(x, y, 100), slope(1, 0), slope(0, 1)].map(|value| (127.5 + 255.0 * value).round() as u8)
}

/// From about −0.5 to 0.5.
fn fractal(x: u32, y: u32, seed: u32) -> f32 {
    let octave = |octave: u32| {
        let cell = SIDE >> (octave + 2);
        // Each octave is shifted, so that their grids don't line up.
        let (x, y) = (x + 37 * octave, y + 91 * octave);
        let corner = |dx: u32, dy: u32| {
            let [column, row] = [x / cell + dx, y / cell + dy].map(|index| index % (SIDE / cell));
            let bits = (0..3).fold(column | row << 8 | (seed + octave) << 16, |bits, _| {
                (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d)
            });
            (bits >> 8) as f32 / (1 << 24) as f32 - 0.5
        };
        let [s, t] = [x, y].map(|at| (at % cell) as f32 / cell as f32).map(|t| t * t * (3.0 - 2.0 * t));
        let along = |dy| corner(0, dy) * (1.0 - s) + corner(1, dy) * s;
        (along(0) * (1.0 - t) + along(1) * t) * 0.42 * 0.72f32.powi(octave as i32)
    };
    (0..7).map(octave).sum()
}

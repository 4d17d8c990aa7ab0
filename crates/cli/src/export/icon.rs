//! The icon of an exported game.

use image::imageops::{self, FilterType};
use image::{DynamicImage, Rgba, RgbaImage};
use orogen::glam::{Vec2, Vec3, vec2, vec3};
use orogen::{ExportedGame, Pixels, Result};

const SIDE: u32 = 256;

/// The project's icon, or the engine's, as a square of 256 pixels.
pub fn of(game: &ExportedGame) -> Result<DynamicImage> {
    let own = game.icon()?.and_then(|icon| match icon.pixels {
        Pixels::Bytes(pixels) => RgbaImage::from_raw(icon.width, icon.height, pixels.into_flattened()),
        _ => None,
    });
    let image = DynamicImage::from(own.unwrap_or_else(mountains));
    // A small icon is probably pixel art.
    let filter = if image.width().max(image.height()) <= SIDE / 4 { FilterType::Nearest } else { FilterType::Lanczos3 };
    let fitted = image.resize(SIDE, SIDE, filter);
    let mut square = RgbaImage::new(SIDE, SIDE);
    imageops::replace(
        &mut square,
        &fitted,
        ((SIDE - fitted.width()) / 2).into(),
        ((SIDE - fitted.height()) / 2).into(),
    );
    Ok(square.into())
}

/// Two snowy peaks under an evening sky, on a rounded square. It is drawn large, and scaling it down smooths its edges.
fn mountains() -> RgbaImage {
    const LARGE: u32 = 2 * SIDE;

    let peak = |at: Vec2, top: Vec2, rock: Vec3| {
        let from = at - top;
        let snow_line = 0.17 + 0.7 * ((from.x + 0.02).rem_euclid(0.1) - 0.05).abs();
        let color = if from.y < snow_line { vec3(250.0, 248.0, 245.0) } else { rock };
        (from.y > 1.35 * from.x.abs())
            .then(|| color * if from.x > 0.2 * from.y { vec3(0.7, 0.73, 0.82) } else { Vec3::ONE })
    };
    RgbaImage::from_fn(LARGE, LARGE, |x, y| {
        let at = (vec2(x as f32, y as f32) + 0.5) / LARGE as f32;
        let sky = vec3(44.0, 96.0, 168.0).lerp(vec3(255.0, 196.0, 130.0), (1.3 * at.y).min(1.0));
        let near = peak(at, vec2(0.4, 0.2), vec3(70.0, 92.0, 104.0));
        let color = near.or(peak(at, vec2(0.74, 0.4), vec3(104.0, 122.0, 140.0))).unwrap_or(sky);
        let is_inside = ((at - 0.5).abs() - 0.3).max(Vec2::ZERO).length() < 0.18;
        Rgba(color.extend(if is_inside { 255.0 } else { 0.0 }).to_array().map(|part| part as u8))
    })
}

//! Baking a file's texture maps into the ones that Orogen's materials take.

use glam::{UVec2, Vec4};
use orogen_core::{Handle, Origin};
use orogen_scene::{Color, Image, Pixels, Texture};

use crate::Source;

/// A texture's pixels, or white for none.
pub(crate) struct Map(Option<(Texture, std::sync::Arc<Image>)>);

impl Map {
    /// Reads a texture's pixels. The baked result is a copy, so the texture's file becomes a dependency of the model.
    pub fn new(source: &Source, texture: Option<&Handle<Texture>>) -> Self {
        Self(texture.and_then(|texture| {
            let texture = Texture::clone(&texture.get());
            let image = texture.image.clone()?;
            if let Origin::File(file) = image.origin() {
                source.depends_on(file);
            }
            let image = image.get();
            let is_packed = matches!(image.pixels, Pixels::Blocks(_));
            Some((texture, if is_packed { image.unpacked().into_owned().into() } else { image }))
        }))
    }

    fn size(&self) -> UVec2 {
        self.0.as_ref().map_or(UVec2::ONE, |(_, image)| UVec2::new(image.width, image.height))
    }

    /// Samples the map at pixel `at` of an image of `size`, with nearest-neighbour filtering.
    fn bytes(&self, at: UVec2, size: UVec2) -> [u8; 4] {
        let Some((_, image)) = &self.0 else { return [255; 4] };
        let at = (at * 2 + 1) * self.size() / (size * 2);
        let index = (at.y * image.width + at.x) as usize;
        match &image.pixels {
            Pixels::Bytes(pixels) => pixels[index],
            Pixels::Floats(pixels) => to_bytes(pixels[index].into()),
            Pixels::Blocks(_) => unreachable!("a map is unpacked when it is made"),
        }
    }
}

/// Bakes a texture by calling `mix` on the pixels of two maps. It has the higher of their resolutions, and the sampler
/// settings of the first map that has a texture.
pub(crate) fn bake([a, b]: [&Map; 2], mix: impl Fn([u8; 4], [u8; 4]) -> [u8; 4] + Sync) -> Option<Handle<Texture>> {
    let (like, _) = a.0.as_ref().or(b.0.as_ref())?;
    let size = a.size().max(b.size());
    let paint = |x, y| mix(a.bytes(UVec2::new(x, y), size), b.bytes(UVec2::new(x, y), size));
    Some(Texture { image: Some(Image::from_bytes_fn(size.x, size.y, paint).into()), ..like.clone() }.into())
}

pub(crate) fn to_bytes(data: Vec4) -> [u8; 4] {
    (data * 255.0).round().to_array().map(|channel| channel as u8)
}

/// Converts an sRGB pixel to linear. It uses a lookup table, since whole images go through it.
pub(crate) fn linear(pixel: [u8; 4]) -> Vec4 {
    static LEVELS: std::sync::LazyLock<[f32; 256]> =
        std::sync::LazyLock::new(|| std::array::from_fn(|level| Color::from_srgb_bytes([level as u8; 4]).r));
    Vec4::from(pixel.map(|level| LEVELS[usize::from(level)])).with_w(f32::from(pixel[3]) / 255.0)
}

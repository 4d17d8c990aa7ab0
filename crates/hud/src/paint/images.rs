//! The textures of images, converted to premultiplied alpha.

use orogen_core::{AssetId, AssetWatcher, Handle};
use orogen_scene::{Address, Color, Image, Pixels, Texture};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::tree::Tree;

#[derive(Default)]
pub(super) struct Images {
    /// By the id of the original texture: the id of its image, and the converted texture.
    ready: FxHashMap<AssetId, (AssetId, Handle<Texture>)>,
    watcher: AssetWatcher,
}

impl Images {
    /// Drops the converted textures that were edited, or that no element shows.
    pub fn keep_those_of(&mut self, tree: &Tree) {
        let edited = self.watcher.take();
        let textures =
            tree.resources.images.iter().filter_map(|&it| tree.nodes[it].parts.image.as_ref()?.texture.as_ref());
        let shown: FxHashSet<_> = textures.map(Handle::id).collect();
        self.ready.retain(|id, (image, _)| shown.contains(id) && !edited.contains(id) && !edited.contains(image));
    }

    pub fn get(&mut self, handle: &Handle<Texture>) -> Handle<Texture> {
        let texture = handle.get();
        let Some(image) = &texture.image else { return handle.clone() };
        let prepare = || {
            self.watcher.watch(handle);
            self.watcher.watch(image);
            let ready = premultiplied(&image.get().unpacked(), texture.srgb).map_or_else(|| image.clone(), Handle::new);
            let address = [Address::Clamp; 2];
            (image.id(), Handle::new(Texture { image: Some(ready), address, ..Texture::clone(&texture) }))
        };
        self.ready.entry(handle.id()).or_insert_with(prepare).1.clone()
    }
}

/// Premultiplies alpha, so that filtering does not blend in the colour of transparent pixels as a fringe. `None` for an
/// opaque image.
fn premultiplied(image: &Image, srgb: bool) -> Option<Image> {
    let pixels = match &image.pixels {
        Pixels::Bytes(pixels) if pixels.iter().any(|pixel| pixel[3] < 255) => {
            let scale = |&pixel: &[u8; 4]| match pixel {
                [.., 255] => pixel,
                [.., 0] => [0; 4],
                _ if srgb => (Color::from_srgb_bytes(pixel) * (f32::from(pixel[3]) / 255.0)).to_srgb_bytes(),
                [r, g, b, a] => [r, g, b, 255].map(|channel| (u16::from(channel) * u16::from(a) / 255) as u8),
            };
            Pixels::Bytes(pixels.iter().map(scale).collect())
        }
        Pixels::Floats(pixels) if pixels.iter().any(|pixel| pixel[3] < 1.0) => {
            Pixels::Floats(pixels.iter().map(|&[r, g, b, a]| [r * a, g * a, b * a, a]).collect())
        }
        _ => return None,
    };
    Some(Image { pixels, ..*image })
}

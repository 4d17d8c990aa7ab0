//! Images that the panels show.

use egui::{Color32, ColorImage, Context, Id, TextureHandle, TextureId, TextureOptions};
use glam::{DVec2, IVec2, UVec2, Vec3, Vec3Swizzles};
use orogen::{Region, TerrainSurface};

/// An image that is uploaded again if the GPU has lost its texture.
pub(crate) struct Picture {
    image: ColorImage,
    texture: Option<(TextureHandle, u64)>,
}

const EPOCH: &str = "epoch of textures";

impl Picture {
    pub fn new(image: ColorImage) -> Self {
        Self { image, texture: None }
    }

    /// Makes every picture upload again. Call this when the GPU lacks some of the textures that egui has sent.
    pub fn resend_all(context: &Context) {
        context.data_mut(|data| *data.get_temp_mut_or_default::<u64>(Id::unique(EPOCH)) += 1);
    }

    /// Paints the image as large as fits in `rect`, and returns the rectangle that it covers.
    pub fn paint(&mut self, painter: &egui::Painter, rect: egui::Rect) -> egui::Rect {
        let size = egui::vec2(self.image.width() as f32, self.image.height() as f32);
        let rect = egui::Rect::from_center_size(rect.center(), size * (rect.size() / size).min_elem());
        let whole = egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
        painter.image(self.texture(painter.ctx()), rect, whole, Color32::WHITE);
        rect
    }

    fn texture(&mut self, context: &Context) -> TextureId {
        let epoch = context.data(|data| data.get_temp(Id::unique(EPOCH))).unwrap_or_default();
        self.texture.take_if(|(_, sent)| *sent != epoch);
        let send = || (context.load_texture("picture", self.image.clone(), TextureOptions::LINEAR), epoch);
        self.texture.get_or_insert_with(send).0.id()
    }
}

/// Draws a relief map of a region, lit from the north-west, whose longer side has `side` pixels. Also returns the
/// lowest and the highest height on it.
pub(crate) fn relief_map(surface: &TerrainSurface, region: Region, side: u32) -> (ColorImage, [f32; 2]) {
    const TINTS: [[f32; 3]; 5] = [
        [88.0, 134.0, 82.0],
        [150.0, 176.0, 108.0],
        [212.0, 196.0, 142.0],
        [176.0, 150.0, 128.0],
        [246.0, 246.0, 248.0],
    ];

    let cells = (region.last - region.first).max(UVec2::ONE).as_dvec2();
    let metres = cells * surface.step.xz();
    let size = (metres / metres.max_element() * f64::from(side)).as_uvec2().max(UVec2::ONE);
    let height = |pixel: IVec2| {
        let sample = region.first.as_dvec2() + (pixel.as_dvec2() + 0.5) / size.as_dvec2() * cells;
        let sample = sample.clamp(DVec2::ZERO, (surface.size() - 1).as_dvec2() - 1e-6);
        surface.height_below(surface.origin.xz() + sample * surface.step.xz()).unwrap_or_default() as f32
    };
    let pixels = || (0..size.element_product()).map(|at| UVec2::new(at % size.x, at / size.x).as_ivec2());
    let heights = Vec::from_iter(pixels().map(height));
    let (low, high) = heights.iter().fold((f32::MAX, f32::MIN), |(low, high), it| (it.min(low), it.max(high)));
    let paint = |(pixel, own): (IVec2, &f32)| {
        let slope =
            |way: IVec2| (height(pixel - way) - height(pixel + way)) * side as f32 / metres.max_element() as f32;
        let light = Vec3::new(slope(IVec2::X), 1.5, slope(IVec2::Y)).normalize().dot(Vec3::new(-0.5, 0.7, -0.5));
        let place = 3.999 * (own - low) / (high - low).max(1e-6);
        let tint = Vec3::from(TINTS[place as usize]).lerp(TINTS[place as usize + 1].into(), place.fract());
        let [red, green, blue] = (tint * (0.35 + 0.8 * light.max(0.0))).to_array().map(|part| part as u8);
        Color32::from_rgb(red, green, blue)
    };
    (ColorImage::new([size.x as usize, size.y as usize], pixels().zip(&heights).map(paint).collect()), [low, high])
}

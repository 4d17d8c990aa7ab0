//! A panel of text in the picture's top left corner, for counters and errors.

use glam::UVec2;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use wgpu::TextureView;

use crate::gpu::{FULLSCREEN, Recorder, SimplePipeline, Wgsl, color_attachment};

pub(crate) static TEXT: Wgsl = Wgsl { name: "text", parts: &[FULLSCREEN, include_str!("text.wgsl")] };

#[derive(Default)]
pub(crate) struct TextPanel {
    text: String,
    is_large: bool,
    /// With the size of the picture that it was laid out for.
    ink: Option<(UVec2, TextureView)>,
}

impl TextPanel {
    pub fn set(&mut self, text: &str, scale: f32) {
        if (text, scale >= 1.5) != (&self.text, self.is_large) {
            *self = Self { text: text.to_owned(), is_large: scale >= 1.5, ink: None };
        }
    }

    pub fn draw(&mut self, recorder: &mut Recorder, target: &TextureView, size: UVec2) {
        if self.text.is_empty() {
            return;
        }
        let ink =
            self.ink.take().filter(|(room, _)| *room == size).unwrap_or_else(|| (size, self.typeset(recorder, size)));
        let (_, ink) = &*self.ink.insert(ink);
        let pass = &mut recorder.render_pass("text", Some(color_attachment(target, wgpu::LoadOp::Load)), None);
        pass.set_viewport(0.0, 0.0, ink.texture().width() as f32, ink.texture().height() as f32, 0.0, 1.0);
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        recorder.draw_simple(
            pass,
            SimplePipeline { blend, ..SimplePipeline::fullscreen(&TEXT, "panel", target.texture().format()) },
            bindings![0 => ink],
            3,
        );
    }

    /// Long lines wrap, and what doesn't fit below is cut off.
    fn typeset(&self, recorder: &mut Recorder, room: UVec2) -> TextureView {
        let height = if self.is_large { RasterHeight::Size32 } else { RasterHeight::Size16 };
        let cell = UVec2::new(get_raster_width(FontWeight::Regular, height) as u32, height.val() as u32);
        let columns = (room.x / cell.x).saturating_sub(2).max(1) as usize;
        let lines: Vec<Vec<char>> = self.text.lines().map(|line| line.chars().collect()).collect();
        let rows: Vec<&[char]> =
            lines.iter().flat_map(|line| line.chunks(columns).chain(line.is_empty().then_some(&[][..]))).collect();
        let widest = rows.iter().map(|row| row.len()).max().unwrap_or(0) as u32;
        let size = (UVec2::new(widest + 2, rows.len() as u32 + 1) * cell).min(room);

        let mut pixels = vec![0u8; size.element_product() as usize];
        for (row, letters) in (0..).zip(rows) {
            for (column, &letter) in (1..).zip(letters) {
                let Some(glyph) =
                    [letter, '?'].into_iter().find_map(|letter| get_raster(letter, FontWeight::Regular, height))
                else {
                    continue;
                };
                for (y, line) in (row * cell.y + cell.y / 2..size.y).zip(glyph.raster()) {
                    (column * cell.x..size.x)
                        .zip(*line)
                        .for_each(|(x, &coverage)| pixels[(y * size.x + x) as usize] = coverage);
                }
            }
        }
        recorder.texture_of("text", size, wgpu::TextureFormat::R8Unorm, &pixels)
    }
}

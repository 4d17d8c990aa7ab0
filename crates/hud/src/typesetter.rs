//! Breaking text into lines and glyphs, with epaint.

use std::collections::BTreeMap;
use std::sync::Arc;

use epaint::text::{FontData, FontDefinitions, LayoutJob};
use epaint::{Color32, FontColorTransferFunction, FontFamily, FontId, Fonts, Galley, TextOptions};
use glam::Vec2;
use orogen_core::AssetId;

use crate::node::ResolvedStyle;
use crate::widgets::HudText;

/// The faces of each font in use, fallbacks included. `None` is the default font.
#[derive(Default, PartialEq)]
pub(crate) struct Families(pub BTreeMap<Option<AssetId>, Vec<FontData>>);

/// The measured size of some text.
#[derive(Clone, Copy, Default)]
pub(crate) struct TextSize {
    pub size: Vec2,
    pub is_wrapped: bool,
}

pub(crate) struct Typesetter {
    pub fonts: Fonts,
    families: Arc<Families>,
    names: BTreeMap<Option<AssetId>, FontFamily>,
}

impl Typesetter {
    /// All text is measured at this one size and scaled, so lines break alike on every screen.
    const MEASURING_SIZE: f32 = 32.0;

    pub fn for_measuring() -> Self {
        Self::new(
            TextOptions { max_texture_side: 1024, font_hinting: false, subpixel_binning: false, ..Default::default() },
            Arc::default(),
        )
    }

    pub fn for_drawing() -> Self {
        // Coverage is kept as it is, since blending is in linear light.
        let color_transfer_function = FontColorTransferFunction::Off;
        Self::new(TextOptions { max_texture_side: 4096, color_transfer_function, ..Default::default() }, Arc::default())
    }

    fn new(options: TextOptions, families: Arc<Families>) -> Self {
        let (mut definitions, mut names) = (FontDefinitions::empty(), BTreeMap::new());
        for (number, (id, faces)) in families.0.iter().enumerate() {
            let family = FontFamily::Name(number.to_string().into());
            for (place, face) in faces.iter().enumerate() {
                let name = format!("{number}.{place}");
                definitions.font_data.insert(name.clone(), Arc::new(face.clone()));
                definitions.families.entry(family.clone()).or_default().push(name);
            }
            names.insert(*id, family);
        }
        Self { fonts: Fonts::new(options, definitions), families, names }
    }

    /// Starts a pass. The cached text that the last pass did not use is dropped.
    pub fn begin(&mut self, families: &Arc<Families>) {
        self.use_families(families);
        self.fonts.begin_pass(*self.fonts.options(), Default::default());
    }

    pub fn use_families(&mut self, families: &Arc<Families>) {
        if !Arc::ptr_eq(&self.families, families) {
            *self = Self::new(*self.fonts.options(), families.clone());
        }
    }

    /// Shapes and wraps text. The result is in texels of the atlas.
    pub fn set(&mut self, text: &str, font: Option<AssetId>, size: f32, wrap_width: f32) -> Arc<Galley> {
        let font = FontId::new(size, self.names[&font].clone());
        let job = LayoutJob::simple(text.to_owned(), font, Color32::WHITE, wrap_width);
        self.fonts.with_pixels_per_point(1.0).layout_job(job)
    }

    /// Measures text, wrapping it at `width` if there is one. Lengths are in points.
    pub fn measure(&mut self, text: &HudText, (font, size): (Option<AssetId>, f32), width: Option<f32>) -> TextSize {
        let scale = size / Self::MEASURING_SIZE;
        let galley = self.set(&text.text, font, Self::MEASURING_SIZE, width.map_or(f32::INFINITY, |it| it / scale));
        let height = galley.rows.len() as f32 * size * text.line_spacing;
        TextSize { size: Vec2::new(galley.rect.width() * scale, height), is_wrapped: width.is_some() }
    }

    /// Where each character of one line begins, and where the last ends, in points.
    pub fn edges(&mut self, line: &str, look: &ResolvedStyle) -> Vec<f32> {
        let galley = self.set(line, look.font, Self::MEASURING_SIZE, f32::INFINITY);
        (0..=line.chars().count()).map(|letter| edge(&galley, letter) * look.text_size / Self::MEASURING_SIZE).collect()
    }

    /// The first letter that would be drawn as a box.
    pub fn missing_letter(&mut self, text: &str, font: Option<AssetId>) -> Option<char> {
        let font = FontId::new(Self::MEASURING_SIZE, self.names[&font].clone());
        text.chars().filter(|letter| !letter.is_ascii()).find(|&letter| !self.fonts.has_glyph(&font, letter))
    }
}

/// Where a character of the first line begins. Past the last, that is where the line ends.
pub(crate) fn edge(galley: &Galley, letter: usize) -> f32 {
    let glyphs = galley.rows.first().map_or(&[][..], |row| &row.glyphs);
    glyphs.get(letter).map_or_else(|| glyphs.last().map_or(0.0, |last| last.max_x()), |glyph| glyph.pos.x)
}

//! Rectangles, text and images as triangles. Lengths here are pixels.

use std::sync::Arc;

use epaint::{Color32, Galley, Mesh, PathShape, RectShape, Stroke, StrokeKind, TessellationOptions, Tessellator};
use glam::{UVec2, Vec2, Vec4};
use orogen_core::{AssetId, Handle};
use orogen_scene::{Color, Texture};

use super::{Batch, Painting, Vertex};
use crate::area::HudArea;
use crate::markup::Span;
use crate::typesetter::{Families, Typesetter, edge};
use crate::view::Clip;

pub(super) struct Canvas<'a> {
    /// Multiplies the opacity of everything that is painted.
    pub opacity: f32,
    pub screen: HudArea,
    pub clip: Clip,
    painting: &'a mut Painting,
    typesetter: &'a mut Typesetter,
    /// Larger text is stretched from glyphs of this size.
    largest_glyph: f32,
    tessellator: Tessellator,
    mesh: Mesh,
}

/// Shaped text, ready to draw.
pub(super) struct Lines {
    galley: Arc<Galley>,
    /// Pixels for each texel of its glyphs.
    stretch: f32,
    line_height: f32,
}

impl Lines {
    /// Where a character of the first line begins.
    pub fn edge(&self, letter: usize) -> f32 {
        edge(&self.galley, letter) * self.stretch
    }

    pub fn size(&self) -> Vec2 {
        Vec2::new(self.galley.rect.width() * self.stretch, self.galley.rows.len() as f32 * self.line_height)
    }
}

/// One layer of text: its shadow, its outline or its letters.
#[derive(Clone, Copy)]
pub(super) struct TextLayer {
    pub color: Color,
    pub spread: f32,
    pub offset: Vec2,
    /// The extra spread of bold letters.
    pub boldness: f32,
    /// Whether this is the layer of the letters, which markup can recolour.
    pub is_letters: bool,
}

impl<'a> Canvas<'a> {
    /// The largest spread in texels. For each pixel, the shader reads a square of texels with this radius.
    const WIDEST_SPREAD: f32 = 12.0;
    /// How far italics lean, for each pixel of their height.
    const SLANT: f32 = 0.2;
    /// The most vertices that fit in one GPU binding.
    const MOST_VERTICES: usize = 2_000_000;

    /// Replaces a painting with what `paint` draws. If the glyphs overflow the atlas, it starts again with an empty
    /// atlas, and then with smaller glyphs.
    pub fn fill(
        painting: &mut Painting,
        typesetter: &mut Typesetter,
        families: &Arc<Families>,
        size: UVec2,
        mut paint: impl FnMut(&mut Canvas),
    ) {
        for largest_glyph in [256.0, 256.0, 96.0, 32.0, 12.0] {
            typesetter.begin(families);
            painting.vertices.clear();
            painting.indices.clear();
            painting.batches.clear();
            paint(&mut Canvas {
                opacity: 1.0,
                clip: None,
                screen: HudArea { corner: Vec2::ZERO, size: size.as_vec2() },
                painting,
                typesetter,
                largest_glyph,
                tessellator: Tessellator::new(1.0, TessellationOptions::default(), [1, 1], Vec::new()),
                mesh: Mesh::default(),
            });
            if typesetter.fonts.font_atlas_fill_ratio() < 1.0 {
                break;
            }
        }
    }

    /// Intersects the clip rectangle with an area, and returns the previous clip.
    pub fn narrow_clip(&mut self, area: HudArea) -> Clip {
        self.clip.replace(self.clip.map_or(area, |clip| clip.intersection(area)))
    }

    /// Returns the part of the render target that can be painted.
    fn window(&self) -> HudArea {
        self.clip.map_or(self.screen, |clip| clip.intersection(self.screen))
    }

    pub fn triangle(&mut self, corners: [Vec2; 3], color: Color) {
        let path =
            PathShape::convex_polygon(corners.map(|it| it.to_array().into()).into(), Color32::WHITE, Stroke::NONE);
        self.tessellate(color, |tessellator, mesh| tessellator.tessellate_path(&path, mesh));
    }

    pub fn rectangle(&mut self, area: HudArea, radius: f32, color: Color) {
        self.shape(RectShape::filled(rect(area), radius, Color32::WHITE), color);
    }

    /// A line inside the edge of a rectangle.
    pub fn frame(&mut self, area: HudArea, radius: f32, width: f32, color: Color) {
        if width > 0.0 {
            let stroke = (width.round().max(1.0), Color32::WHITE);
            self.shape(RectShape::stroke(rect(area), radius, stroke, StrokeKind::Inside), color);
        }
    }

    fn shape(&mut self, shape: RectShape, color: Color) {
        if shape.rect.is_positive() && shape.rect.intersects(rect(self.window())) {
            self.tessellate(color, |tessellator, mesh| tessellator.tessellate_rect(&shape, mesh));
        }
    }

    /// epaint's colours are sRGB bytes, so it draws in white and only its coverage is used.
    fn tessellate(&mut self, color: Color, draw: impl FnOnce(&mut Tessellator, &mut Mesh)) {
        let mut mesh = std::mem::take(&mut self.mesh);
        mesh.vertices.clear();
        mesh.indices.clear();
        draw(&mut self.tessellator, &mut mesh);
        // The atlas's first texel is solid.
        let solid = Vertex { uv: Vec2::splat(0.5), bounds: [0, 0, 1, 1], ..self.vertex(color) };
        let corners = mesh.vertices.iter().map(|corner| Vertex {
            position: Vec2::new(corner.pos.x, corner.pos.y),
            color: solid.color * f32::from(corner.color.a()) / 255.0,
            ..solid
        });
        self.add(None, corners, &mesh.indices);
        self.mesh = mesh;
    }

    /// Draws an image. `part` is the rectangle of the texture to show, in coordinates from 0 to 1.
    pub fn image(&mut self, texture: &Handle<Texture>, area: HudArea, part: HudArea, color: Color) {
        let corner = area.corner.round();
        self.quad(
            Some(texture),
            HudArea { corner, size: area.end().round() - corner },
            part,
            self.vertex(color),
            |_| 0.0,
        );
    }

    pub fn lines(&mut self, text: &str, font: Option<AssetId>, size: f32, wrap_width: f32, line_height: f32) -> Lines {
        let glyph_size = size.clamp(1.0, self.largest_glyph);
        let stretch = size / glyph_size;
        Lines { galley: self.typesetter.set(text, font, glyph_size, wrap_width / stretch), stretch, line_height }
    }

    /// Draws one layer of text. `align` runs from 0 at the area's top left to 1 at its bottom right.
    pub fn write(&mut self, lines: &Lines, area: HudArea, align: Vec2, ink: TextLayer, spans: &[Span]) {
        let Lines { galley, stretch, line_height } = lines;
        let top = area.fit(lines.size(), align).corner.y;
        let mut letters = 0;
        for (number, row) in galley.rows.iter().enumerate() {
            let last = row.glyphs.iter().rfind(|glyph| !glyph.chr.is_whitespace());
            let size = Vec2::new(last.map_or(0.0, |glyph| glyph.max_x()), row.size.y) * *stretch;
            let line = HudArea {
                corner: Vec2::new(area.corner.x, top + number as f32 * line_height),
                size: Vec2::new(area.size.x, *line_height),
            };
            // Snap to whole pixels, so that each texel of a glyph covers one pixel.
            let origin = line.fit(size, align.with_y(0.5)).corner.round() + ink.offset.round();
            for (index, glyph) in row.glyphs.iter().enumerate() {
                let span = Span::at(spans, letters + index);
                let color =
                    span.color.filter(|_| ink.is_letters).map_or(ink.color, |it| it.with_alpha(it.a * ink.color.a));
                let base = origin + Vec2::new(glyph.pos.x, glyph.pos.y) * *stretch;
                if span.is_underlined && ink.is_letters && last.is_some_and(|last| glyph.pos.x < last.max_x()) {
                    let thickness = (glyph.font_height * stretch / 16.0).round().max(1.0);
                    let end = row.glyphs.get(index + 1).map_or(glyph.max_x(), |next| next.pos.x);
                    let size = Vec2::new((end - glyph.pos.x) * stretch, thickness);
                    self.rectangle(HudArea { corner: base + Vec2::Y * thickness, size }, 0.0, color);
                }
                if glyph.uv_rect.is_nothing() {
                    continue;
                }
                let spread = ((ink.spread + ink.boldness * f32::from(span.is_bold)) / stretch).min(Self::WIDEST_SPREAD);
                let (plain, border) = (Vertex { spread, ..self.vertex(color) }, Vec2::splat(spread.ceil()));
                let (place, [left, top], [right, bottom]) =
                    (glyph.pos + glyph.uv_rect.offset, glyph.uv_rect.min, glyph.uv_rect.max);
                let texels = HudArea {
                    corner: Vec2::new(left.into(), top.into()) - border,
                    size: Vec2::new((right - left).into(), (bottom - top).into()) + 2.0 * border,
                };
                let corner = origin + (Vec2::new(place.x, place.y).round() - border) * *stretch;
                let area = HudArea { corner, size: texels.size * *stretch };
                let middle = base.y - glyph.font_height * stretch / 4.0;
                let lean = |y: f32| (middle - y) * Self::SLANT * f32::from(span.is_italic);
                self.quad(None, area, texels, Vertex { bounds: [left, top, right, bottom], ..plain }, lean);
            }
            letters += row.glyphs.len() + usize::from(row.ends_with_newline);
        }
    }

    fn vertex(&self, color: Color) -> Vertex {
        let color = color.to_vec4().clamp(Vec4::ZERO, Vec4::ONE);
        Vertex { color: color.with_w(1.0) * color.w * self.opacity, ..bytemuck::Zeroable::zeroed() }
    }

    /// Adds a quad. `lean` gives the shift to the right for a corner at a given height, for italics.
    fn quad(
        &mut self,
        texture: Option<&Handle<Texture>>,
        area: HudArea,
        part: HudArea,
        plain: Vertex,
        lean: impl Fn(f32) -> f32,
    ) {
        if area.size.min_element() > 0.0 && rect(area).intersects(rect(self.window())) {
            let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|share| Vertex {
                position: area.corner + area.size * share + Vec2::X * lean(area.corner.y + area.size.y * share.y),
                uv: part.corner + part.size * share,
                ..plain
            });
            self.add(texture, corners.into_iter(), &[0, 1, 2, 2, 1, 3]);
        }
    }

    /// Adds triangles to the painting. The corners' positions are in pixels.
    fn add(&mut self, texture: Option<&Handle<Texture>>, corners: impl Iterator<Item = Vertex>, triangles: &[u32]) {
        let window = self.window();
        let [corner, end] = [window.corner, window.end()].map(|it| it.min(self.screen.size).round().as_uvec2());
        let scissor = [corner, end.saturating_sub(corner)];
        let Painting { vertices, indices, batches } = self.painting;
        if vertices.len() >= Self::MOST_VERTICES || scissor[1].min_element() == 0 {
            return;
        }
        let (first, start) = (vertices.len() as u32, indices.len() as u32);
        let to_clip = |pixel: Vec2| (pixel / self.screen.size * 2.0 - 1.0) * Vec2::new(1.0, -1.0);
        vertices.extend(corners.map(|corner| Vertex { position: to_clip(corner.position), ..corner }));
        indices.extend(triangles.iter().map(|index| first + index));
        match batches.last_mut().filter(|batch| batch.texture.as_ref() == texture && batch.scissor == scissor) {
            Some(batch) => batch.indices.end = indices.len() as u32,
            None => batches.push(Batch { texture: texture.cloned(), scissor, indices: start..indices.len() as u32 }),
        }
    }
}

fn rect(area: HudArea) -> epaint::Rect {
    epaint::Rect::from_min_size(area.corner.to_array().into(), area.size.to_array().into())
}

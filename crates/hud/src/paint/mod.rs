//! Turning the HUD into triangles, for a renderer.
//!
//! A renderer keeps a [`Painter`] and calls [`Painter::paint`] in each frame. If the painting changed, it uploads the
//! vertices and any change to the glyph atlas. It then makes one draw call for each [`Batch`]. Any change tessellates
//! the whole HUD again.

mod canvas;
mod elements;
mod fields;
mod images;

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec4};
use orogen_core::{AssetWatcher, GameObject, Handle, World};
use orogen_scene::{Color, Texture};

use canvas::{Canvas, TextLayer};
use images::Images;

use crate::area::HudArea;
use crate::font::Font;
use crate::interaction::{Highlights, HoverTargets};
use crate::layout::Layout;
use crate::normalize::composed;
use crate::system::{State, sync};
use crate::typesetter::{Families, Typesetter};
use crate::view::View;

/// A vertex of the HUD's triangles.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Vertex {
    /// The position in clip space.
    pub position: Vec2,
    /// In texels of the atlas, or from 0 to 1 in a texture.
    pub uv: Vec2,
    /// The linear colour, with premultiplied alpha.
    pub color: Vec4,
    /// The left, top, right and bottom edges of the glyph in the atlas, in texels. Coverage outside them counts as
    /// zero.
    pub bounds: [u16; 4],
    /// The radius in texels by which the glyph is dilated, for outlines and bold text.
    pub spread: f32,
    /// Pads it to what WGSL expects.
    pub unused: f32,
}

/// Triangles that share a texture and a clip.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    /// The texture, with premultiplied alpha. `None` is the glyph atlas, which holds coverage.
    pub texture: Option<Handle<Texture>>,
    /// The scissor rectangle's corner and size, in pixels.
    pub scissor: [UVec2; 2],
    /// Its part of [`Painting::indices`].
    pub indices: Range<u32>,
}

/// Triangles to blend over a frame, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Painting {
    /// The vertices.
    pub vertices: Vec<Vertex>,
    /// The indices, three for each triangle.
    pub indices: Vec<u32>,
    /// The batches, in drawing order. Together they cover all of the triangles.
    pub batches: Vec<Batch>,
}

/// The inputs of a painting. If they are unchanged, the painting is reused.
#[derive(PartialEq)]
enum PaintKey {
    Hud { revision: u64, highlights: Box<Highlights> },
    Notice { text: String, scale: f32 },
}

/// Paints a world's HUD, or a notice, at any size. It only reads the HUD, so rendering never changes a game.
#[derive(Default)]
pub struct Painter {
    painting: Painting,
    painted: Option<(PaintKey, UVec2)>,
    /// The last hit test, and what it found.
    hover: Option<(HitTest, HoverTargets)>,
    /// Created when there is first something to paint.
    tools: Option<Box<Tools>>,
}

/// The inputs of a hit test: the HUD's revision, the screen's size, the pointer and the dragged element.
type HitTest = (u64, UVec2, Vec2, Option<GameObject>);

struct Tools {
    /// The layout for a render target whose size differs from the screen's.
    layout: Layout,
    drawing: Typesetter,
    images: Images,
}

impl Default for Tools {
    fn default() -> Self {
        Self { layout: Layout::default(), drawing: Typesetter::for_drawing(), images: Images::default() }
    }
}

impl Painter {
    /// The latest painting.
    pub fn painting(&self) -> &Painting {
        &self.painting
    }

    /// Paints the HUD for a render target of this size. Returns whether the painting changed.
    pub fn paint(&mut self, world: &mut World, size: UVec2) -> bool {
        sync(world);
        let Some(state) = State::of(world).filter(|_| size.min_element() > 0) else { return self.clear() };
        let highlights =
            state.interaction.highlights(&state.tree, &world.input, self.under_pointer(state).unwrap_or_default());
        let subject = Some((PaintKey::Hud { revision: state.revision, highlights: highlights.clone().into() }, size));
        if self.painted == subject {
            return false;
        }
        self.painted = subject;

        let (Tools { layout, drawing, images }, tree) = (&mut **self.tools.get_or_insert_default(), &state.tree);
        images.keep_those_of(tree);
        let mut paint = |view: View| {
            Canvas::fill(&mut self.painting, drawing, &tree.resources.families, size, |canvas| {
                elements::paint(canvas, view, &highlights, images);
            });
        };
        if size == state.screen {
            state.with_view(paint);
        } else {
            layout.invalidate(tree, 0..tree.nodes.len());
            state.followers.pin_in(world, tree, layout, size.as_vec2());
            paint(View { tree, placed: layout.update(tree, size.as_vec2()) });
        }
        true
    }

    fn under_pointer(&mut self, state: &State) -> Option<HoverTargets> {
        let pointer = state.interaction.pointer()?;
        let key = (state.revision, state.screen, pointer, state.interaction.dragged());
        self.hover.take_if(|(known, _)| *known != key);
        Some(self.hover.get_or_insert_with(|| (key, state.with_view(|view| state.interaction.under(view, pointer)))).1)
    }

    /// Paints plain text on a dark panel at the top left. Returns whether the painting changed. `scale` is pixels per
    /// point.
    pub fn paint_notice(&mut self, text: &str, scale: f32, size: UVec2) -> bool {
        const TEXT_SIZE: f32 = 14.0;
        const LONGEST: usize = 20_000;

        if text.is_empty() || size.min_element() == 0 {
            return self.clear();
        }
        if let Some((PaintKey::Notice { text: old, scale: old_scale }, old_size)) = &self.painted
            && (old.as_str(), *old_scale, *old_size) == (text, scale, size)
        {
            return false;
        }
        self.painted = Some((PaintKey::Notice { text: text.to_owned(), scale }, size));

        static MONO: std::sync::LazyLock<Arc<Families>> = std::sync::LazyLock::new(|| {
            let faces = Font::chain(Some(&Font::mono().into()), &AssetWatcher::default());
            Arc::new(Families([(None, faces.unwrap_or_default())].into()))
        });
        let (text, pixels) =
            (composed(text[..text.floor_char_boundary(LONGEST)].into()), TEXT_SIZE * scale.clamp(0.5, 8.0));
        let (margin, line) = (Vec2::splat(pixels / 2.0), (pixels * 1.2).round());
        Canvas::fill(&mut self.painting, &mut self.tools.get_or_insert_default().drawing, &MONO, size, |canvas| {
            let lines = canvas.lines(&text, None, pixels, size.x as f32 - 2.0 * margin.x, line);
            let panel = HudArea { corner: Vec2::ZERO, size: lines.size() + 2.0 * margin };
            canvas.rectangle(panel, 0.0, Color::BLACK.with_alpha(0.92));
            let ink =
                TextLayer { color: Color::WHITE, spread: 0.0, offset: Vec2::ZERO, boldness: 0.0, is_letters: true };
            canvas.write(&lines, panel.shrunk(margin), Vec2::ZERO, ink, &[]);
        });
        true
    }

    /// The part of the atlas that changed since the last call: the whole atlas's size, then the part's corner,
    /// its size, and a byte of coverage for each of its texels.
    pub fn take_atlas_change(&mut self) -> Option<([UVec2; 3], Vec<u8>)> {
        let fonts = &mut self.tools.as_mut()?.drawing.fonts;
        let change = fonts.font_image_delta()?;
        let epaint::ImageData::Color(image) = &change.image;
        let pairs = [fonts.font_image_size(), change.pos.unwrap_or_default(), image.size];
        Some((pairs.map(|[x, y]| UVec2::new(x as u32, y as u32)), image.pixels.iter().map(|it| it.a()).collect()))
    }

    /// Whether it has nothing to paint, and so has no atlas.
    pub fn is_idle(&self) -> bool {
        self.painted.is_none()
    }

    /// Frees everything, and returns whether there was a painting.
    fn clear(&mut self) -> bool {
        std::mem::take(self).painted.is_some()
    }
}

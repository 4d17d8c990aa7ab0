//! What each kind of element looks like.

use glam::{Vec2, Vec3};
use orogen_core::AssetId;
use orogen_scene::Color;

use super::canvas::{Canvas, TextLayer};
use super::images::Images;
use crate::area::{HudArea, Placed};
use crate::interaction::Highlights;
use crate::node::Node;
use crate::prelude::*;
use crate::tree::Tree;
use crate::view::View;

pub(super) const CONTROL_RADIUS: f32 = 8.0;

/// Paints all elements, and then the overlays: the dragged copy, an open list and a tooltip.
pub(super) fn paint(
    canvas: &mut Canvas,
    view @ View { tree, placed }: View,
    highlights: &Highlights,
    images: &mut Images,
) {
    paint_elements(canvas, view, highlights, images, None);
    if let Some(dragged) = highlights.dragged {
        paint_elements(canvas, view, &Highlights::default(), images, Some(dragged));
    }
    (canvas.opacity, canvas.clip) = (1.0, None);
    if let Some(list) = &highlights.list {
        Brush { canvas, tree, node: &tree.nodes[list.place], placed: &placed[list.place] }.list(list);
    }
    if let Some(place) = highlights.tooltip {
        Brush { canvas, tree, node: &tree.nodes[place], placed: &placed[place] }.tooltip();
    }
}

/// Paints the elements. With `copy`, paints only that element and its descendants, offset by the given points.
fn paint_elements(
    canvas: &mut Canvas,
    view: View,
    highlights: &Highlights,
    images: &mut Images,
    copy: Option<(usize, Vec2)>,
) {
    /// The opacity of an element in its original position, while it is dragged.
    const LEFT_BEHIND: f32 = 0.25;

    let (tree, shift) = (view.tree, copy.map_or(Vec2::ZERO, |(_, shift)| shift));
    // The depth of the highlighted button that is being painted, and the default text colour within it.
    let mut on_accent: Option<(usize, Color)> = None;
    let mut dragged_depth = None;
    for (place, clip) in view.shown(copy.as_ref().map_or(tree.children(None), |(top, _)| std::slice::from_ref(top))) {
        let (node, placed) = (&tree.nodes[place], &view.placed[place]);
        let (parts, look) = (&node.parts, &node.look);
        on_accent.take_if(|(depth, _)| node.depth <= *depth);
        dragged_depth.take_if(|depth| node.depth <= *depth);
        dragged_depth = dragged_depth.or(highlights.dragged.filter(|&(top, _)| top == place).map(|_| node.depth));
        let is_lit = [highlights.focused, highlights.hovered].contains(&Some(place));
        let is_plain = parts.control().is_some() && parts.panel.is_none() && parts.image.is_none();
        let is_filled = is_plain && is_lit && parts.button.is_some();
        if is_filled {
            on_accent = Some((node.depth, against(look.accent)));
        }
        // Skip clipped elements, so that a long list costs only its visible part. The margin is for outlines, and for
        // text that overflows its element.
        if clip
            .is_some_and(|clip| !clip.overlaps(placed.area.shrunk(Vec2::splat(-look.text_size)).scaled(placed.scale)))
        {
            continue;
        }
        let moved = |area: HudArea| HudArea { corner: area.corner + shift * placed.scale, ..area };
        let placed = &Placed { area: HudArea { corner: placed.area.corner + shift, ..placed.area }, ..*placed };
        let shade = if highlights.pressed == Some(place) { 0.65 } else { 1.0 };
        canvas.opacity = look.opacity * dragged_depth.map_or(1.0, |_| LEFT_BEHIND);
        canvas.clip = clip.map(moved);
        let mut brush = Brush { canvas, tree, node, placed };

        if let Some(color) = parts.menu.and_then(|menu| menu.backdrop) {
            brush.canvas.rectangle(brush.canvas.screen, 0.0, color);
        }
        if let Some(panel) = parts.panel {
            brush.rectangle(placed.area, panel.radius, panel.color);
            brush.frame(panel.radius, panel.border, panel.border_color.unwrap_or(look.accent));
        }
        if is_plain {
            let color = if is_filled { look.accent } else { look.control_color };
            brush.rectangle(placed.area, CONTROL_RADIUS, color * shade);
        }
        if let Some(image) = &parts.image {
            brush.image(image, image.color * shade, images);
        }
        let caret = highlights.caret.as_ref().filter(|(owner, _)| *owner == place).map(|(_, caret)| caret);
        if (is_lit && !is_filled && caret.is_none()) || highlights.drop_target == Some(place) {
            brush.frame(parts.panel.map_or(CONTROL_RADIUS, |panel| panel.radius), 2.0, look.accent * shade);
        }
        parts.bar.iter().for_each(|bar| brush.bar(bar));
        parts.toggle.iter().for_each(|toggle| brush.switch(toggle.on));
        parts.slider.iter().for_each(|slider| brush.track(slider.share()));
        parts.dropdown.iter().for_each(|dropdown| brush.dropdown(dropdown));
        parts.text_input.iter().for_each(|input| brush.text_input(input, caret));
        brush.scroll_bars();
        if let Some(text) = &parts.text {
            brush.canvas.clip = view.clip_within(place, clip).map(moved);
            brush.text(text, text.color.unwrap_or(on_accent.map_or(look.text_color, |(_, color)| color)));
        }
    }
}

/// A colour that stands out against this one.
pub(super) fn against(color: Color) -> Color {
    let luminance = color.to_vec3().dot(Vec3::new(0.2126, 0.7152, 0.0722));
    if luminance > 0.1 { Color::hex(0x10141c) } else { Color::WHITE }
}

/// Paints one element. Lengths here are points.
pub(super) struct Brush<'a, 'b> {
    pub canvas: &'a mut Canvas<'b>,
    tree: &'a Tree,
    pub node: &'a Node,
    pub placed: &'a Placed,
}

impl Brush<'_, '_> {
    pub fn rectangle(&mut self, area: HudArea, radius: f32, color: Color) {
        self.canvas.rectangle(area.scaled(self.placed.scale), radius * self.placed.scale, color);
    }

    fn frame(&mut self, radius: f32, width: f32, color: Color) {
        self.canvas.frame(self.placed.pixels(), radius * self.placed.scale, width * self.placed.scale, color);
    }

    /// Draws a circle, snapped to whole pixels so that it stays round on a small screen.
    fn disc(&mut self, center: Vec2, diameter: f32, color: Color) {
        let size = Vec2::splat((diameter * self.placed.scale).round());
        let corner = (center * self.placed.scale - size / 2.0).round();
        self.canvas.rectangle(HudArea { corner, size }, size.x, color);
    }

    fn bar(&mut self, bar: &HudBar) {
        let rim = (self.placed.area.size.min_element() / 6.0).min(2.0);
        let inner = self.placed.area.shrunk(Vec2::splat(rim));
        let mut size = inner.size;
        size[bar.axis()] *= bar.share();
        let from_end = matches!(bar.direction, BarDirection::Left | BarDirection::Up);
        self.rectangle(self.placed.area, bar.radius, bar.background);
        let filled = inner.fit(size, Vec2::splat(from_end.into()));
        self.rectangle(filled, (bar.radius - rim).max(0.0), bar.color.unwrap_or(self.node.look.accent));
    }

    fn groove(&self) -> Color {
        self.node.look.text_color.with_alpha(0.12)
    }

    fn switch(&mut self, on: bool) {
        let (area, look) = (self.placed.handle(self.node), &self.node.look);
        self.rectangle(area, area.size.y, if on { look.accent } else { self.groove() });
        let knob = area.fit(Vec2::splat(area.size.y), Vec2::splat(on.into()));
        self.disc(knob.center(), area.size.y - 6.0, look.text_color);
    }

    fn track(&mut self, share: f32) {
        const THICKNESS: f32 = 6.0;

        let (area, travel) = (self.placed.handle(self.node), self.placed.travel(self.node));
        let (line, knob) =
            (area.fit(area.size.with_y(THICKNESS), Vec2::splat(0.5)), travel.corner + travel.size * share);
        self.rectangle(line, THICKNESS, self.groove());
        let filled = HudArea { size: line.size.with_x(knob.x - line.corner.x), ..line };
        self.rectangle(filled, THICKNESS, self.node.look.accent);
        self.disc(knob, area.size.y, self.node.look.text_color);
    }

    fn image(&mut self, image: &HudImage, color: Color, images: &mut Images) {
        let (Some(texture), Some((corner, size))) = (&image.texture, self.node.region()) else { return };
        let (texture, mut area) = (images.get(texture), self.placed.pixels());
        if image.keep_aspect && image.slice == 0 {
            area = area.fit(size * (area.size / size).min_element(), Vec2::splat(0.5));
        }
        let rim = (image.slice as f32).min(size.min_element() / 2.0);
        let shown_rim = (rim * self.placed.scale).min(area.size.min_element() / 2.0);
        let cuts = |whole: HudArea, rim: f32| [whole.corner, whole.corner + rim, whole.end() - rim, whole.end()];
        let (from, to) =
            (cuts(HudArea { corner, size }, rim).map(|cut| cut / self.node.texture_size), cuts(area, shown_rim));
        // A nine-slice. With no border, all cells but the middle one are empty.
        for (column, row) in (0..9).map(|cell| (cell % 3, cell / 3)) {
            let [part, area] = [from, to].map(|cuts| {
                let corner = Vec2::new(cuts[column].x, cuts[row].y);
                HudArea { corner, size: Vec2::new(cuts[column + 1].x, cuts[row + 1].y) - corner }
            });
            self.canvas.image(&texture, area, part, color);
        }
    }

    /// The layer of the letters themselves, for text of this size in points.
    pub fn ink(&self, font: Option<AssetId>, points: f32, color: Color) -> TextLayer {
        let (size, is_light) = (points * self.placed.scale, Font::is_light(&self.tree.resources.families.0[&font][0]));
        TextLayer {
            color,
            spread: size * 0.012 * f32::from(is_light),
            offset: Vec2::ZERO,
            boldness: size * 0.025,
            is_letters: true,
        }
    }

    fn text(&mut self, text: &HudText, color: Color) {
        let (Placed { scale, text: block, .. }, look) = (*self.placed, &self.node.look);
        let (font, points) = self.node.type_of(text);
        let size = points * scale;
        // Wrap slightly beyond the longest line, so that rounding in its glyphs does not break it again.
        let wrap_width = if block.is_wrapped { block.size.x * scale + size / 32.0 + 1.0 } else { f32::INFINITY };
        let lines = self.canvas.lines(&text.text, font, size, wrap_width, size * text.line_spacing);

        let letters = self.ink(font, points, color);
        let letters = if text.bold {
            TextLayer { spread: letters.spread + size * 0.018, boldness: 0.0, ..letters }
        } else {
            letters
        };
        let rim = text.outline.unwrap_or(if look.is_backed { 0.0 } else { (0.8 + points / 32.0).min(3.0) }) * scale;
        let dark = text.outline_color.unwrap_or(against(color).with_alpha(0.85));
        let dark = dark.with_alpha(dark.a * color.a);
        let area = self.placed.room(self.node).scaled(scale);
        let align = Vec2::new(text.align.map_or(look.side, Align::share), text.vertical_align.share());
        let outline = TextLayer { color: dark, spread: letters.spread + rim, is_letters: false, ..letters };
        let shadow = TextLayer { offset: text.shadow * scale, ..outline };
        for (is_there, ink) in [(text.shadow != Vec2::ZERO, shadow), (rim > 0.0, outline), (true, letters)] {
            if is_there {
                self.canvas.write(&lines, area, align, ink, &self.node.parts.spans);
            }
        }
    }
}

//! What dropdowns, text inputs, scroll bars and tooltips look like.

use glam::Vec2;
use orogen_scene::Color;

use super::canvas::Lines;
use super::elements::{Brush, CONTROL_RADIUS, against};
use crate::area::{HudArea, Placed};
use crate::interaction::{Caret, List, one_line};
use crate::prelude::*;

const BOX_RADIUS: f32 = 6.0;
const LEFT: Vec2 = Vec2::new(0.0, 0.5);

impl Brush<'_, '_> {
    /// Shapes text in the style's font, at a fraction of the style's size. It wraps at `width`.
    fn lines(&mut self, text: &str, share: f32, width: f32) -> Lines {
        let (look, scale) = (&self.node.look, self.placed.scale);
        let size = look.text_size * share * scale;
        self.canvas.lines(text, look.font, size, width * scale, size * HudText::default().line_spacing)
    }

    fn write(&mut self, lines: &Lines, area: HudArea, color: Color) {
        let ink = self.ink(self.node.look.font, self.node.look.text_size, color);
        self.canvas.write(lines, area.scaled(self.placed.scale), LEFT, ink, &[]);
    }

    /// One line, cut off at the edge of its area.
    fn caption(&mut self, text: &str, area: HudArea, color: Color) {
        let (outer, lines) =
            (self.canvas.narrow_clip(area.scaled(self.placed.scale)), self.lines(&one_line(text), 1.0, f32::INFINITY));
        self.write(&lines, area, color);
        self.canvas.clip = outer;
    }

    /// The box of a dropdown or a text input.
    fn well(&mut self) {
        self.rectangle(self.placed.handle(self.node), BOX_RADIUS, (self.node.look.control_color * 0.3).with_alpha(0.9));
    }

    pub fn dropdown(&mut self, dropdown: &HudDropdown) {
        const ARROW: Vec2 = Vec2::new(12.0, 7.0);

        let (field, color) = (self.placed.field(self.node), self.node.look.text_color);
        self.well();
        self.caption(&dropdown.value, HudArea { size: field.size - Vec2::X * (ARROW.x + 6.0), ..field }, color);
        let arrow = field.fit(ARROW, Vec2::new(1.0, 0.5)).scaled(self.placed.scale);
        let corners = [Vec2::ZERO, Vec2::X, Vec2::new(0.5, 1.0)].map(|share| arrow.corner + arrow.size * share);
        self.canvas.triangle(corners, color.with_alpha(0.7));
    }

    pub fn list(&mut self, list: &List) {
        let (Some(dropdown), look) = (&self.node.parts.dropdown, &self.node.look) else { return };
        let area = list.area(self.node, self.placed, self.canvas.screen.size);
        self.popup(area);
        for option in list.shown() {
            let (row, text) = (list.row(area, option), &dropdown.options[option]);
            let mut color = if *text == dropdown.value { look.accent } else { look.text_color };
            if option == list.lit {
                self.rectangle(row, BOX_RADIUS, look.accent);
                color = against(look.accent);
            }
            self.caption(text, row.shrunk(Vec2::X * (Placed::FIELD_PADDING - List::RIM)), color);
        }
        let (shown, rows) = (list.shown(), area.shrunk(Vec2::new(List::RIM + 2.0, List::RIM + 4.0)));
        if shown.len() < list.count {
            let size = Vec2::new(4.0, (rows.size.y * shown.len() as f32 / list.count as f32).max(12.0));
            let share = Vec2::new(1.0, shown.start as f32 / (list.count - shown.len()) as f32);
            self.rectangle(rows.fit(size, share), 2.0, look.text_color.with_alpha(0.4));
        }
    }

    pub fn text_input(&mut self, input: &HudTextInput, caret: Option<&Caret>) {
        const CARET_WIDTH: f32 = 2.0;

        let (field, look, scale) = (self.placed.field(self.node), &self.node.look, self.placed.scale);
        self.well();
        if caret.map_or(&input.text, |caret| &caret.text).is_empty() {
            self.caption(&input.placeholder, field, look.text_color.with_alpha(0.25));
        }
        let Some(caret) = caret else { return self.caption(&input.text, field, look.text_color) };
        self.canvas.frame(self.placed.handle(self.node).scaled(scale), BOX_RADIUS * scale, 2.0 * scale, look.accent);

        let lines = self.lines(&caret.text, 1.0, f32::INFINITY);
        let edge = |letter: usize| lines.edge(letter) / scale;
        // Clamp again, as glyphs of this size are slightly wider or narrower than those that were measured.
        let shift = caret.shift.min(edge(caret.place)).max(edge(caret.place) - field.size.x);
        let line = field.fit(field.size.with_y(look.text_size * 1.15), LEFT);
        let between = |from: usize, to: usize| HudArea {
            corner: line.corner + Vec2::X * (edge(from) - shift),
            size: line.size.with_x(edge(to) - edge(from)),
        };
        let outer = self.canvas.narrow_clip(field.shrunk(Vec2::NEG_X * CARET_WIDTH).scaled(scale));
        self.rectangle(between(caret.selection.start, caret.selection.end), 2.0, look.accent.with_alpha(0.3));
        self.write(&lines, between(0, usize::MAX), look.text_color);
        let composed = between(caret.preedit.start, caret.preedit.end);
        self.rectangle(composed.fit(composed.size.with_y(2.0), Vec2::ONE), 0.0, look.accent);
        if caret.is_lit {
            let bar = between(caret.place, caret.place).fit(line.size.with_x(CARET_WIDTH), Vec2::splat(0.5));
            self.rectangle(bar, 0.0, look.text_color);
        }
        self.canvas.clip = outer;
    }

    pub fn scroll_bars(&mut self) {
        const THICKNESS: f32 = 6.0;

        for axis in 0..2 {
            let bar = self.placed.scroll_bar(self.node, axis).into_iter().flatten();
            for (area, opacity) in bar.zip([0.04, 0.35]) {
                let mut size = area.size;
                size[1 - axis] = THICKNESS;
                self.rectangle(area.fit(size, Vec2::ONE), THICKNESS, self.node.look.text_color.with_alpha(opacity));
            }
        }
    }

    pub fn tooltip(&mut self) {
        const PADDING: Vec2 = Vec2::new(12.0, 8.0);
        const WIDEST: f32 = 320.0;

        let (lines, scale) = (self.lines(&self.node.rect().tooltip, 0.8, WIDEST), self.placed.scale);
        let area = self.placed.area.beside(lines.size() / scale + 2.0 * PADDING, 6.0, self.canvas.screen.size / scale);
        self.popup(area);
        self.write(&lines, area.shrunk(PADDING), self.node.look.text_color);
    }

    /// Draws the background of a list or a tooltip.
    fn popup(&mut self, area: HudArea) {
        let (look, scale) = (&self.node.look, self.placed.scale);
        self.rectangle(area, CONTROL_RADIUS, against(look.text_color));
        self.canvas.frame(area.scaled(scale), CONTROL_RADIUS * scale, scale, look.text_color.with_alpha(0.15));
    }
}

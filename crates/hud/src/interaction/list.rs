//! The list of a dropdown, while it is open.

use std::ops::Range;

use glam::Vec2;
use orogen_core::{GameObject, MouseButton};

use super::{HudEvent, InputContext, Interaction};
use crate::area::{HudArea, Placed};
use crate::fields::HudDropdown;
use crate::focus::Focus;
use crate::node::Node;
use crate::tree::Tree;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct List {
    object: GameObject,
    /// The dropdown's node index.
    pub place: usize,
    /// How many options there are.
    pub count: usize,
    /// The highlighted option. `first` is the first visible one.
    pub lit: usize,
    first: usize,
    /// The fraction of a row that the wheel has turned but not yet scrolled.
    wheel: f32,
}

impl List {
    const MOST_ROWS: usize = 8;
    /// The padding around the rows, in points.
    pub const RIM: f32 = 4.0;

    pub(super) fn open(tree: &Tree, focus: &Focus, place: usize) -> Option<Self> {
        let lit = tree.nodes[place].parts.dropdown.as_ref()?.index().unwrap_or(0);
        let first = lit.saturating_sub(Self::MOST_ROWS / 2);
        Self { object: tree.nodes[place].object, place, count: 0, lit, first, wheel: 0.0 }.settled(tree, focus)
    }

    /// Returns the list updated for a change to the tree, or `None` if the change closes it.
    pub(super) fn settled(self, tree: &Tree, focus: &Focus) -> Option<Self> {
        let place = tree.place_of(self.object).filter(|&place| focus.can_reach(tree, place))?;
        let count = tree.nodes[place].parts.dropdown.as_ref()?.options.len();
        let first = self.first.min(count.saturating_sub(Self::MOST_ROWS));
        Some(Self { place, count, lit: self.lit.min(count.checked_sub(1)?), first, ..self })
    }

    pub fn shown(&self) -> Range<usize> {
        self.first..self.count.min(self.first + Self::MOST_ROWS)
    }

    /// Returns the list's area in points: below the dropdown's box, or above it if there is no room. `screen` is in
    /// pixels.
    pub fn area(&self, node: &Node, placed: &Placed, screen: Vec2) -> HudArea {
        let handle = placed.handle(node);
        let size = handle.size.with_y(self.shown().len() as f32 * handle.size.y + 2.0 * Self::RIM);
        handle.beside(size, Self::RIM, screen / placed.scale)
    }

    /// Returns an option's row within the area `list`.
    pub fn row(&self, list: HudArea, option: usize) -> HudArea {
        let inner = list.shrunk(Vec2::splat(Self::RIM));
        let size = inner.size.with_y(inner.size.y / self.shown().len() as f32);
        HudArea { corner: inner.corner + Vec2::Y * size.y * (option - self.first) as f32, size }
    }

    fn option_at(&self, context: &mut InputContext, pixel: Vec2) -> Option<usize> {
        let placed = context.placed(self.place);
        let area = self.area(&context.tree.nodes[self.place], &placed, context.world.input.screen().as_vec2());
        self.shown().find(|&option| self.row(area, option).contains(pixel / placed.scale))
    }
}

impl Interaction {
    /// An open list takes every click, and one outside of it only closes it.
    pub(super) fn point_in_list(&mut self, context: &mut InputContext, has_moved: bool, is_pressed: bool) {
        let Some(list) = self.list.as_mut().filter(|_| self.is_free) else { return };
        let turn = context.world.input.wheel().y;
        if turn != 0.0 {
            context.world.input.consume_wheel();
            let lines = list.wheel - turn;
            list.wheel = lines.fract();
            list.first =
                list.first.saturating_add_signed(lines as isize).min(list.count.saturating_sub(List::MOST_ROWS));
        }
        if has_moved || turn != 0.0 {
            list.lit = list.option_at(context, self.cursor).unwrap_or(list.lit);
        }
        if is_pressed {
            let chosen = list.option_at(context, context.world.input.cursor_at_click(true));
            if let Some(option) = chosen.filter(|_| context.world.input.pressed(MouseButton::Left)) {
                context.choose_option(list.place, option);
            }
            self.list = None;
            self.take_click(context);
        }
    }

    pub(super) fn step_in_list(&mut self, context: &mut InputContext) {
        let rows = self.take_directions(context).iter().map(|direction| direction.y as isize).sum();
        let Some(list) = &mut self.list else { return };
        if rows != 0 {
            list.lit = list.lit.saturating_add_signed(rows).min(list.count - 1);
            list.first = list.first.clamp((list.lit + 1).saturating_sub(List::MOST_ROWS), list.lit);
        }
        if context.take("menu_accept") {
            context.choose_option(list.place, list.lit);
            self.list = None;
        } else if context.take("menu_back") {
            self.list = None;
        }
    }
}

impl InputContext<'_> {
    fn choose_option(&mut self, place: usize, option: usize) {
        let object = self.tree.nodes[place].object;
        if let Some(dropdown) = self.world.get_mut::<HudDropdown>(object)
            && let Some(value) = dropdown.options.get(option).filter(|&value| *value != dropdown.value)
        {
            dropdown.value = value.clone();
            self.events.push(HudEvent::Changed(object));
        }
    }

    pub(super) fn step_option(&mut self, place: usize, by: isize) {
        let index = self.world.get::<HudDropdown>(self.tree.nodes[place].object).and_then(HudDropdown::index);
        self.choose_option(place, index.map_or(0, |index| index.saturating_add_signed(by)));
    }
}

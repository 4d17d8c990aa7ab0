//! The size that each element prefers.

use glam::Vec2;

use super::Pass;
use crate::area::HudArea;
use crate::node::Node;
use crate::placement::Length;
use crate::typesetter::TextSize;

const BAR: Vec2 = Vec2::new(220.0, 16.0);
/// The least width of a button in a menu, so that a menu of short words is not a sliver.
const NARROWEST_BUTTON: f32 = 220.0;
/// The size that a scroll view grows to, unless it is given one.
const LONGEST_SCROLL: f32 = 320.0;

/// An element's cached measurements, which tell when its parent or children need no work.
#[derive(Clone, Copy, Default)]
pub(super) struct Measured {
    pub preferred: Vec2,
    /// Whether it holds text that can wrap, and so may be narrower than it prefers.
    pub can_narrow: bool,
    /// Its length and offset on each axis, and whether it follows an object. With the two fields above, these decide
    /// its position in a stack.
    asked: [Option<(Length, f32, bool)>; 2],
    /// The size of its content, on each axis that it scrolls along.
    pub extent: Vec2,
    /// The room in which its children were last placed.
    pub room: HudArea,
    /// The [`Node::text_revision`] that the two fields below are for.
    text_revision: u64,
    unwrapped: TextSize,
    /// The last width at which its text wrapped, and the result.
    wrapped: Option<(f32, TextSize)>,
}

impl Pass<'_> {
    /// Measures an element whose children are measured. Returns whether the result changed.
    pub(super) fn measure(&mut self, place: usize) -> bool {
        let (node, axis, text) = (&self.tree.nodes[place], self.axis, self.measure_text(place));
        let rect = node.rect();
        let children = self.tree.in_flow(place).map(|child| &self.layout.measured[child]);
        let content = || {
            let sizes = children.clone().map(|child| child.preferred[axis]);
            text.max(match (node.parts.grid, node.parts.stack.filter(|stack| stack.runs_along(axis))) {
                (Some(grid), _) => self.measure_grid(place, grid),
                (_, Some(stack)) => sizes.map(|size| size + stack.gap).sum::<f32>() - stack.gap,
                _ => sizes.fold(0.0, f32::max),
            })
        };
        let extent = node.parts.scroll.is_some_and(|scroll| scroll.runs_along(axis)).then(content);
        let preferred = match rect.length(axis) {
            Length::Points(points) => points,
            _ => {
                let (content, handle) = (extent.map_or_else(content, |it| it.min(LONGEST_SCROLL)), node.handle());
                let content = if axis == 0 { content + handle.x } else { content.max(handle.y) };
                (content + node.gutter()[axis] + 2.0 * node.padding()[axis]).max(self.least(place))
            }
        };
        let wraps = node.parts.text.as_ref().is_some_and(|text| text.wrap);
        let has_cells = node.parts.grid.is_some_and(|grid| grid.cell_size.is_some());
        let can_narrow =
            rect.width == Length::Auto && (wraps || (!has_cells && children.clone().any(|it| it.can_narrow)));

        let own = &mut self.layout.measured[place];
        let asked = Some((rect.length(axis), rect.offset.unwrap_or_default()[axis], node.follows()));
        let before = (own.preferred[axis], own.can_narrow, own.asked[axis], own.extent[axis]);
        let after = (preferred, can_narrow, asked, extent.unwrap_or(0.0));
        (own.preferred[axis], own.can_narrow, own.asked[axis], own.extent[axis]) = after;
        before != after
    }

    /// The size of an element's own text. It is shaped again only if it changed, or wraps at another width.
    fn measure_text(&mut self, place: usize) -> f32 {
        let (node, layout) = (&self.tree.nodes[place], &mut *self.layout);
        let Some(text) = &node.parts.text else { return 0.0 };
        let (own, placed) = (&mut layout.measured[place], &mut layout.placed[place]);
        let mut shape = |width| layout.typesetter.measure(text, node.type_of(text), width);
        if own.text_revision != node.text_revision {
            (own.text_revision, own.unwrapped, own.wrapped) = (node.text_revision, shape(None), None);
        }
        placed.label_width = own.unwrapped.size.x;
        if self.axis == 0 {
            return own.unwrapped.size.x;
        }
        let room = placed.room(node).size.x;
        placed.text = match own.wrapped {
            _ if !text.wrap || own.unwrapped.size.x <= room + 0.01 => own.unwrapped,
            Some((width, block)) if width == room => block,
            _ => own.wrapped.insert((room, shape(Some(room)))).1,
        };
        placed.text.size.y
    }

    /// Returns the least size that an element's bar, image or button needs.
    fn least(&self, place: usize) -> f32 {
        let node: &Node = &self.tree.nodes[place];
        let (parts, axis, rect) = (&node.parts, self.axis, node.rect());
        let bar = parts.bar.map_or(0.0, |bar| BAR[axis ^ bar.axis()]);
        let image =
            parts.image.as_ref().zip(node.region()).map_or(0.0, |(image, (_, size))| match (axis, rect.height) {
                _ if image.slice > 0 => 2.0 * image.slice as f32,
                (0, Length::Points(height)) => height * size.x / size.y,
                (1, _) if rect.width != Length::Auto => self.layout.placed[place].area.size.x * size.y / size.x,
                _ => size[axis],
            });
        let parent = node.parent.map(|parent| &self.tree.nodes[parent].parts);
        let is_listed = parent.is_some_and(|it| it.menu.is_some() && it.stack.is_some_and(|it| it.runs_along(1)));
        let is_widened = axis == 0 && is_listed && parts.button.is_some() && parts.text.is_some();
        bar.max(image).max(NARROWEST_BUTTON * f32::from(is_widened))
    }

    /// Returns an element's size when it has all of `room` to itself.
    pub(super) fn size_in(&self, place: usize, room: f32) -> f32 {
        let own = &self.layout.measured[place];
        match self.tree.nodes[place].rect().length(self.axis) {
            Length::Fill => room,
            Length::Percent(percent) => (room * percent / 100.0).min(crate::FAR),
            Length::Auto if self.axis == 0 && own.can_narrow => own.preferred.x.min(room),
            Length::Auto | Length::Points(_) => own.preferred[self.axis],
        }
    }
}

//! Scrolling by the wheel, a scroll bar and the focus.

use glam::Vec2;
use orogen_core::GameObject;

use super::{InputContext, Interaction};
use crate::area::Placed;
use crate::containers::HudScroll;
use crate::node::Node;

/// The scroll distance in points for one line of the wheel, or one key press.
const LINE: f32 = 60.0;

/// A scroll bar that the mouse is dragging.
#[derive(Clone, Copy)]
pub(super) struct ScrollBarDrag {
    object: GameObject,
    axis: usize,
    /// The cursor's distance from the start of the thumb, in points.
    offset: f32,
}

impl ScrollBarDrag {
    /// Starts a drag if the pixel is on a scroll bar. A press beside the thumb grabs the thumb by its middle.
    pub fn at(node: &Node, placed: &Placed, pixel: Vec2) -> Option<Self> {
        let point = pixel / placed.scale;
        (0..2).find_map(|axis| {
            let [_, thumb] = placed.scroll_bar(node, axis).filter(|[track, _]| track.contains(point))?;
            let offset = if thumb.contains(point) { point - thumb.corner } else { thumb.size / 2.0 };
            Some(Self { object: node.object, axis, offset: offset[axis] })
        })
    }
}

impl Interaction {
    pub(super) fn follow_grip(&mut self, context: &mut InputContext) {
        let Some(ScrollBarDrag { object, axis, offset }) = self.grip else { return };
        let (is_down, cursor) = context.left_button();
        self.grip.take_if(|_| !is_down);
        let Some((place, cursor)) = context.tree.place_of(object).zip(cursor) else { return };
        let placed = context.placed(place);
        if let Some([track, thumb]) = placed.scroll_bar(&context.tree.nodes[place], axis) {
            let travel = (track.size[axis] - thumb.size[axis]).max(1.0);
            let share = (cursor[axis] / placed.scale - offset - track.corner[axis]) / travel;
            let mut position = placed.scrolled;
            position[axis] = share * placed.reach[axis];
            context.scroll_to(place, position);
        }
    }
}

impl InputContext<'_> {
    /// Sets a scroll offset, and returns how far it is from the offset that was laid out.
    fn scroll_to(&mut self, place: usize, position: Vec2) -> Vec2 {
        let placed = self.placed(place);
        let position = position.clamp(Vec2::ZERO, placed.reach).min(Vec2::splat(1e9));
        let scroll =
            (position != placed.scrolled).then(|| self.world.get_mut::<HudScroll>(self.tree.nodes[place].object));
        scroll.flatten().into_iter().for_each(|scroll| scroll.position = position);
        position - placed.scrolled
    }

    fn scroll_by(&mut self, place: usize, by: Vec2) -> Vec2 {
        let position = self.placed(place).scrolled + by;
        self.scroll_to(place, position)
    }

    /// Scrolls the innermost element under the cursor that can still move in the wheel's direction.
    pub(super) fn follow_wheel(&mut self, cursor: Vec2) {
        let (tree, by) = (self.tree, -LINE * self.world.input.wheel());
        if by == Vec2::ZERO || tree.scrolls.is_empty() {
            return;
        }
        let Some(inner) = self.view().find(cursor, |node| node.parts.scroll.is_some()) else { return };
        self.world.input.consume_wheel();
        for (place, scroll) in tree.upwards(inner).filter_map(|place| Some((place, tree.nodes[place].parts.scroll?))) {
            if self.scroll_by(place, if scroll.vertical { by } else { Vec2::X * by.element_sum() }) != Vec2::ZERO {
                break;
            }
        }
    }

    /// Scrolls each ancestor of an element by the least that brings the element into view.
    pub(super) fn reveal(&mut self, place: usize) {
        let (tree, mut area) = (self.tree, self.placed(place).area);
        for above in tree.upwards(place).skip(1).filter(|&above| tree.nodes[above].parts.scroll.is_some()) {
            let window = self.placed(above).content(&tree.nodes[above]);
            area.corner -=
                self.scroll_by(above, (area.end() - window.end()).max(Vec2::ZERO).min(area.corner - window.corner));
        }
    }

    /// Scrolls a scroll view that has no controls, as the focus cannot move through it. Returns whether one moved.
    pub(super) fn scroll_without_controls(&mut self, menu: usize, direction: Vec2) -> bool {
        let tree = self.tree;
        let has_controls = |place| tree.descendants(Some(place)).any(|inner| tree.nodes[inner].is_interactive());
        let is_in_list = |scroll: usize| tree.is_within(scroll, menu) && !has_controls(scroll);
        let is_wanted = |&place: &usize| tree.nodes[place].parts.scroll.is_some() && is_in_list(place);
        let all = (!tree.scrolls.is_empty()).then(|| [menu].into_iter().chain(tree.descendants(Some(menu))));
        all.into_iter().flatten().filter(is_wanted).any(|place| self.scroll_by(place, LINE * direction) != Vec2::ZERO)
    }
}

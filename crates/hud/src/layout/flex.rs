//! Arranging the children of a stack with taffy's flexbox.
//!
//! Taffy is given one container at a time, whose items are already measured. Its own tree is not used, because
//! that recurses, and lays out all siblings again when one of them changes.

use taffy::{
    AlignItems, Dimension, FlexDirection, JustifyContent, Layout, LayoutFlexboxContainer, LayoutInput, LayoutOutput,
    LayoutPartialTree, LengthPercentage, LengthPercentageAuto, Line, NodeId, RequestedAxis, RunMode, Size, SizingMode,
    Style, TraversePartialTree,
};

use super::Pass;
use crate::align::Align;
use crate::placement::{HudStack, Length};

impl Pass<'_> {
    /// Positions children of a stack. On the stack's main axis, `children` must be all of its children.
    pub(super) fn arrange_stack(&mut self, parent: usize, stack: HudStack, children: &[usize]) {
        let room = self.layout.measured[parent].room;
        let (start, room) = (room.corner[self.axis], room.size[self.axis]);
        let mut container = if stack.runs_along(self.axis) {
            self.along(stack, room, children)
        } else {
            self.across(parent, stack, room, children)
        };
        for (&child, (offset, size)) in children.iter().zip(container.arrange()) {
            self.put(child, start + offset, size);
        }
    }

    fn along(&self, stack: HudStack, room: f32, children: &[usize]) -> Container {
        // Gaps keep their size even if they leave no room.
        let gaps = stack.gap * (children.len() as f32 - 1.0);
        let fills = |place: usize| self.tree.nodes[place].rect().length(self.axis) == Length::Fill;
        let item = |&place: &usize| match &self.layout.measured[place] {
            _ if fills(place) => Style { flex_grow: 1.0, ..item(0.0) },
            own if self.axis == 0 && own.can_narrow => Style { flex_shrink: 1.0, ..item(own.preferred.x) },
            _ => item(self.size_in(place, (room - gaps).max(0.0))),
        };
        let justify_content = match stack.justify {
            _ if children.iter().any(|&place| fills(place)) => JustifyContent::START,
            Align::Start => JustifyContent::START,
            Align::Center => JustifyContent::CENTER,
            Align::End => JustifyContent::END,
        };
        let gap = Size { width: LengthPercentage::length(stack.gap), height: LengthPercentage::length(0.0) };
        let style = Style { flex_direction: FlexDirection::Row, justify_content, gap, ..Style::DEFAULT };
        Container::new(style, room.max(gaps), children.iter().map(item))
    }

    fn across(&self, parent: usize, stack: HudStack, room: f32, children: &[usize]) -> Container {
        let is_stretched = self.axis == 0 && stack.align.is_none();
        let item = |&place: &usize| {
            let fills = is_stretched && self.tree.nodes[place].rect().width == Length::Auto;
            item(if fills { room } else { self.size_in(place, room) })
        };
        let by_default = if is_stretched { self.tree.nodes[parent].look.side } else { 0.5 };
        let align_items = match stack.align.map_or(by_default, Align::share) {
            0.0 => AlignItems::START,
            1.0 => AlignItems::END,
            _ => AlignItems::CENTER,
        };
        let style = Style { flex_direction: FlexDirection::Column, align_items, ..Style::DEFAULT };
        Container::new(style, room, children.iter().map(item))
    }
}

/// An item of this width that neither grows nor shrinks.
fn item(width: f32) -> Style {
    let size = Size { width: Dimension::length(width), height: Dimension::length(0.0) };
    let none = LengthPercentageAuto::length(0.0);
    Style { size, min_size: Size { width: none, height: none }, flex_shrink: 0.0, ..Style::DEFAULT }
}

/// A flex container whose width represents the axis that is being laid out. An item's id is its index.
struct Container {
    style: Style,
    width: f32,
    items: Vec<(Style, Layout)>,
}

impl Container {
    const ID: NodeId = NodeId::new(u32::MAX as u64);

    fn new(style: Style, width: f32, items: impl Iterator<Item = Style>) -> Self {
        Self { style, width, items: items.map(|style| (style, Layout::new())).collect() }
    }

    /// Returns each item's offset and size.
    fn arrange(&mut self) -> impl Iterator<Item = (f32, f32)> {
        let size = Size { width: Some(self.width), height: Some(0.0) };
        let input = LayoutInput {
            run_mode: RunMode::PerformLayout,
            sizing_mode: SizingMode::InherentSize,
            axis: RequestedAxis::Both,
            known_dimensions: size,
            known_dimensions_are_definite: Size { width: true, height: true },
            parent_size: size,
            available_space: size.map(Into::into),
            vertical_margins_are_collapsible: Line::FALSE,
        };
        taffy::compute_flexbox_layout(self, Self::ID, input);
        self.items.iter().map(|(_, layout)| (layout.location.x, layout.size.width))
    }

    fn style_of(&self, id: NodeId) -> &Style {
        self.items.get(usize::from(id)).map_or(&self.style, |(style, _)| style)
    }
}

impl TraversePartialTree for Container {
    type ChildIter<'a> = std::iter::Map<std::ops::Range<usize>, fn(usize) -> NodeId>;

    fn child_ids(&self, parent: NodeId) -> Self::ChildIter<'_> {
        (0..self.child_count(parent)).map(NodeId::from)
    }

    fn child_count(&self, parent: NodeId) -> usize {
        if parent == Self::ID { self.items.len() } else { 0 }
    }

    fn get_child_id(&self, _: NodeId, index: usize) -> NodeId {
        index.into()
    }
}

impl LayoutPartialTree for Container {
    type CoreContainerStyle<'a> = &'a Style;
    type CustomIdent = <Style as taffy::CoreStyle>::CustomIdent;

    fn get_core_container_style(&self, id: NodeId) -> &Style {
        self.style_of(id)
    }

    fn set_unrounded_layout(&mut self, id: NodeId, layout: &Layout) {
        self.items[usize::from(id)].1 = *layout;
    }

    fn compute_child_layout(&mut self, _: NodeId, input: LayoutInput) -> LayoutOutput {
        LayoutOutput::from_outer_size(input.known_dimensions.unwrap_or(Size::ZERO))
    }
}

impl LayoutFlexboxContainer for Container {
    type FlexboxContainerStyle<'a> = &'a Style;
    type FlexboxItemStyle<'a> = &'a Style;

    fn get_flexbox_container_style(&self, id: NodeId) -> &Style {
        self.style_of(id)
    }

    fn get_flexbox_child_style(&self, id: NodeId) -> &Style {
        self.style_of(id)
    }
}

//! The visual state of interaction: focus, hover, press, drag, tooltip and caret.

use glam::Vec2;
use orogen_core::Input;

use super::dragging::target_at;
use super::{Caret, Interaction, List};
use crate::tree::Tree;
use crate::view::View;

/// The nodes that are drawn differently because of the player's input, by index.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Highlights {
    pub focused: Option<usize>,
    pub hovered: Option<usize>,
    pub pressed: Option<usize>,
    /// The dragged node, and its offset in points.
    pub dragged: Option<(usize, Vec2)>,
    pub drop_target: Option<usize>,
    pub tooltip: Option<usize>,
    pub list: Option<List>,
    pub caret: Option<(usize, Caret)>,
}

/// What is under the pointer.
#[derive(Clone, Copy, Default)]
pub(crate) struct HoverTargets {
    element: Option<usize>,
    tooltip: Option<usize>,
    drop_target: Option<usize>,
}

impl Interaction {
    /// The seconds that the pointer must rest before a tooltip shows.
    const TOOLTIP_DELAY: f32 = 0.4;

    /// Returns the cursor's position, unless it is locked or a dropdown's list is open.
    pub fn pointer(&self) -> Option<Vec2> {
        (self.is_free && self.list.is_none()).then_some(self.cursor)
    }

    pub fn under(&self, view: View, pointer: Vec2) -> HoverTargets {
        let has_tooltips = !view.tree.tooltips.is_empty();
        HoverTargets {
            element: view.element_at(pointer),
            tooltip: has_tooltips.then(|| view.find(pointer, |node| !node.rect().tooltip.is_empty())).flatten(),
            drop_target: self.dragged().and_then(|dragged| target_at(view, pointer, dragged)),
        }
    }

    /// Returns the state to draw. In a menu the mouse moves the focus, so a control is marked as hovered only outside
    /// of one.
    pub fn highlights(&self, tree: &Tree, input: &Input, under: HoverTargets) -> Highlights {
        let in_menu = |place: &usize| self.focus.menu.is_some_and(|menu| tree.is_within(*place, menu));
        let dragged = self.drag.filter(|drag| drag.has_begun).and_then(|drag| {
            let place = tree.place_of(drag.object)?;
            let scale = input.screen().y as f32 / tree.nodes[place].look.reference_height;
            Some((place, (self.cursor - drag.from) / scale))
        });
        let hovered = under.element.filter(|&place| tree.nodes[place].is_interactive() && dragged.is_none());
        let is_busy = self.held.is_some() || self.drag.is_some() || self.list.is_some() || self.editing.is_some();
        let tooltip = match self.focus.control.filter(|_| self.points_with_keys) {
            Some(place) => tree.upwards(place).find(|above| tree.tooltips.contains(above)),
            None => under.tooltip,
        };
        Highlights {
            focused: self.focus.control.filter(|_| dragged.is_none()),
            hovered: hovered.filter(|place| !in_menu(place)),
            pressed: hovered.filter(|&place| self.held == Some(tree.nodes[place].object)),
            dragged,
            drop_target: under.drop_target,
            tooltip: tooltip.filter(|_| self.rest >= Self::TOOLTIP_DELAY && !is_busy),
            list: self.list,
            caret: self.editing.as_ref().and_then(|editing| editing.caret(tree, input.preedit())),
        }
    }
}

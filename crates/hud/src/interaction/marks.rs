//! What the player's doings add to the picture.

use glam::Vec2;
use orogen_core::Input;

use super::dragging::target_at;
use super::{Caret, Interaction, List};
use crate::tree::Tree;
use crate::view::View;

/// Places of the tree, and how they are drawn.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Marks {
    pub focused: Option<usize>,
    pub hovered: Option<usize>,
    pub pressed: Option<usize>,
    /// With the points by which it is moved.
    pub dragged: Option<(usize, Vec2)>,
    pub drop_target: Option<usize>,
    pub tooltip: Option<usize>,
    pub list: Option<List>,
    pub caret: Option<(usize, Caret)>,
}

/// What is under the pointer.
#[derive(Clone, Copy, Default)]
pub(crate) struct Under {
    element: Option<usize>,
    tooltip: Option<usize>,
    drop_target: Option<usize>,
}

impl Interaction {
    /// Seconds of rest before a tooltip shows.
    const TOOLTIP_DELAY: f32 = 0.4;

    /// Where the cursor is, unless it is locked or a list has it.
    pub fn pointer(&self) -> Option<Vec2> {
        (self.is_free && self.list.is_none()).then_some(self.cursor)
    }

    pub fn under(&self, view: View, pointer: Vec2) -> Under {
        let has_tooltips = !view.tree.tooltips.is_empty();
        Under {
            element: view.element_at(pointer),
            tooltip: has_tooltips.then(|| view.find(pointer, |node| !node.rect().tooltip.is_empty())).flatten(),
            drop_target: self.dragged().and_then(|dragged| target_at(view, pointer, dragged)),
        }
    }

    /// In a menu the mouse moves the focus, so only outside of one does it light a control by itself.
    pub fn marks(&self, tree: &Tree, input: &Input, under: Under) -> Marks {
        let in_menu = |place: &usize| self.focus.menu.is_some_and(|menu| tree.is_within(*place, menu));
        let dragged = self.drag.filter(|drag| drag.has_begun).and_then(|drag| {
            let place = tree.place_of(drag.object)?;
            let scale = input.screen().y as f32 / tree.nodes[place].look.reference_height;
            Some((place, (self.cursor - drag.from) / scale))
        });
        let hovered = under.element.filter(|&place| tree.nodes[place].can_be_worked() && dragged.is_none());
        let is_busy = self.held.is_some() || self.drag.is_some() || self.list.is_some() || self.editing.is_some();
        let tooltip = match self.focus.control.filter(|_| self.points_with_keys) {
            Some(place) => tree.upwards(place).find(|above| tree.tooltips.contains(above)),
            None => under.tooltip,
        };
        Marks {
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

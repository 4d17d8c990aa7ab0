//! Drag and drop.

use glam::Vec2;
use orogen_core::GameObject;

use super::{HudEvent, InputContext, Interaction};
use crate::view::View;

/// A `draggable` element that the left button went down on.
#[derive(Clone, Copy)]
pub(super) struct Drag {
    pub object: GameObject,
    /// The pixel of the press.
    pub from: Vec2,
    /// Whether the cursor has moved far enough for the press to be a drag and not a click.
    pub has_begun: bool,
}

impl Drag {
    /// The distance in points that the cursor must move to begin a drag.
    const SLACK: f32 = 6.0;

    pub fn at(view: View, pixel: Vec2) -> Option<Self> {
        let node = &view.tree.nodes[view.find(pixel, |node| node.rect().draggable)?];
        let is_enabled = node.parts.control().is_none_or(|(_, enabled)| enabled);
        is_enabled.then_some(Self { object: node.object, from: pixel, has_begun: false })
    }
}

/// Returns the drop target at a pixel, other than the dragged element itself.
pub(super) fn target_at(view: View, pixel: Vec2, dragged: GameObject) -> Option<usize> {
    view.find(pixel, |node| node.rect().drop_target).filter(|&place| view.tree.nodes[place].object != dragged)
}

impl Interaction {
    pub fn dragged(&self) -> Option<GameObject> {
        self.drag.filter(|drag| drag.has_begun).map(|drag| drag.object)
    }

    pub(super) fn follow_drag(&mut self, context: &mut InputContext) {
        let Some(mut drag) = self.drag.take() else { return };
        let (is_down, cursor) = context.left_button();
        let Some((place, cursor)) = context.tree.place_of(drag.object).zip(cursor) else { return };
        drag.has_begun |= cursor.distance(drag.from) > Drag::SLACK * context.placed(place).scale;
        self.held.take_if(|_| drag.has_begun);
        if is_down {
            self.drag = Some(drag);
        } else if let Some(target) = drag.has_begun.then(|| target_at(context.view(), cursor, drag.object)).flatten() {
            context.events.push(HudEvent::Dropped { target: context.tree.nodes[target].object, dragged: drag.object });
        }
    }
}

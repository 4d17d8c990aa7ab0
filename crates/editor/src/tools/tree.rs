//! Moving and removing single trees of a terrain's scatter.

use egui::{Color32, Key, Painter, Pos2, Ui};
use glam::DVec3;
use orogen::{GameObject, Result};

use crate::desk::Desk;
use crate::document::{Tree, to_millimetres};
use crate::extensions::{Extensions, Tool};
use crate::icons::Icon;
use crate::theme;
use crate::view::Pointer;

pub(super) fn register(extensions: &mut Extensions) {
    extensions.add_tool_with_icon("Tree", Icon::TREE, Key::Y, TreeTool::default());
}

#[derive(Default)]
struct TreeTool {
    /// The tree under the pointer, cached by the document's revision and the ray.
    hovered: Option<((u64, DVec3, glam::Vec3), Option<Tree>)>,
    /// The dragged tree, the screen offset from the pointer to its base, and its object once it has moved.
    held: Option<(Tree, egui::Vec2, Option<GameObject>)>,
}

impl TreeTool {
    fn under(&mut self, desk: &Desk, pointer: &Pointer) -> Option<Tree> {
        const REACH: f64 = 500.0;

        let key @ (_, from, way) = (desk.document().revision(), pointer.lens.position, pointer.lens.ray(pointer.at));
        self.hovered.take_if(|(known, _)| *known != key);
        let reach = || pointer.ground(desk.world()).map_or(REACH, |ground| REACH.min(ground.distance(from) + 3.0));
        self.hovered.get_or_insert_with(|| (key, desk.document().tree_on_ray(from, way, reach()))).1
    }
}

impl Tool for TreeTool {
    fn press(&mut self, desk: &mut Desk, pointer: &Pointer) -> Result<bool> {
        let Some(tree) = self.under(desk, pointer) else { return Ok(false) };
        let to_foot = pointer.on_screen(tree.position).unwrap_or(pointer.at) - pointer.at;
        self.held = (!pointer.modifiers.shift).then_some((tree, to_foot, None));
        if pointer.modifiers.shift { desk.document_mut().remove_tree(&tree).map(|()| true) } else { Ok(true) }
    }

    fn drag(&mut self, desk: &mut Desk, pointer: &Pointer) -> Result {
        let Some((tree, to_foot, object)) = self.held.as_mut() else { return Ok(()) };
        let foot: Pos2 = pointer.at + *to_foot;
        let has_left = object.is_some() || pointer.on_screen(tree.position).is_some_and(|at| at.distance(foot) > 3.0);
        let Some(to) = Pointer { at: foot, ..*pointer }.ground(desk.world()).filter(|_| has_left) else {
            return Ok(());
        };
        desk.document_mut().step("Move a tree", |document| {
            let id = *object.insert(object.map_or_else(|| document.detach_tree(tree), Ok)?);
            document
                .edit("", |world| Ok(world.object_mut(id).map(|mut it| it.set_precise_position(to_millimetres(to)))))
                .map(drop)
        })
    }

    fn paint(&mut self, desk: &mut Desk, pointer: &Pointer, painter: &Painter) {
        let Some(tree) = pointer.is_hovering.then(|| self.under(desk, pointer)).flatten() else { return };
        let color = if pointer.modifiers.shift { Color32::from_rgb(0xff, 0x8a, 0x7a) } else { theme::ACCENT };
        pointer.paint_ring(painter, desk.world(), tree.position, tree.size.x / 2.0, color);
        pointer.paint_line(painter, [tree.position, tree.position + DVec3::Y * f64::from(tree.size.y)], color);
    }

    fn options(&mut self, ui: &mut Ui, _: &mut Desk) {
        ui.label("Drag a tree, a bush or a rock, which makes it an object. Shift-click removes it.");
    }
}

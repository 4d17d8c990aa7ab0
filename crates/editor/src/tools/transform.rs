//! The Move, Rotate and Scale tools, and vertex snapping.

use egui::{Align2, DragValue, Key, Painter, Ui, vec2};
use glam::{DVec3, Quat};
use orogen::{GameObject, ObjectRef, Result, World};

use super::gizmo::{Drag, Gizmo, Mode, Snapping};
use crate::desk::Desk;
use crate::document::to_millimetres;
use crate::extensions::{Extensions, Tool};
use crate::icons::Icon;
use crate::staging::Staging;
use crate::theme;
use crate::view::{Pointer, pick};
use crate::widgets::caption;

pub(super) fn register(extensions: &mut Extensions) {
    let all = [
        ("Move", Mode::Move, Icon::MOVE, Key::W),
        ("Rotate", Mode::Rotate, Icon::ROTATE, Key::E),
        ("Scale", Mode::Scale, Icon::SCALE, Key::R),
    ];
    for (name, mode, icon, key) in all {
        extensions.add_tool_with_icon(name, icon, key, Transform { mode, grip: None });
    }
}

enum Grip {
    Handle(Drag),
    /// The grabbed vertex, and each object's position at the press.
    Vertex(DVec3, Vec<(GameObject, DVec3)>),
}

struct Transform {
    mode: Mode,
    grip: Option<Grip>,
}

/// The cached centre of the selection, keyed by the document's revision and the staging version. It is `None` if a
/// selected object is locked or hidden.
#[derive(Default)]
struct Pivot((u64, u64), Option<DVec3>);

/// Finds the mesh under the pointer, and returns its vertex that is nearest to the pointer on the screen.
fn vertex_under(world: &World, pointer: &Pointer, counts: impl Fn(ObjectRef) -> bool) -> Option<DVec3> {
    // Also test nearby rays, because users usually point at a corner from just outside the mesh.
    let around = [vec2(0.0, 0.0), vec2(9.0, 9.0), vec2(-9.0, 9.0), vec2(9.0, -9.0), vec2(-9.0, -9.0)];
    let hit =
        |by| world.object(pick::anything(world, pointer.lens.position, pointer.lens.ray(pointer.at + by), &counts)?.0);
    let (matrix, mesh) =
        around.into_iter().filter_map(hit).find_map(|it| Some((it.precise_matrix(), pick::mesh_of(it)?)))?;
    let vertices = mesh.positions.iter().map(|vertex| matrix.transform_point3(vertex.as_dvec3()));
    let seen = vertices.filter_map(|vertex| Some((pointer.on_screen(vertex)?.distance(pointer.at), vertex)));
    seen.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, vertex)| vertex)
}

fn is_selected(desk: &Desk, object: ObjectRef) -> bool {
    crate::staging::upwards(object).any(|it| desk.document().selection.contains(it))
}

impl Transform {
    fn gizmo(&self, desk: &mut Desk) -> Option<Gizmo> {
        let (is_local, primary) = (desk.state::<Snapping>().is_local, desk.selected()?);
        let key = (desk.document().revision(), desk.scene_state::<Staging>().version);
        if desk.scene_state::<Pivot>().0 != key {
            let pivot = desk.with_scene_state(|staging: &mut Staging, desk| {
                let tops =
                    desk.document().selection.tops(desk.world()).into_iter().filter_map(|id| desk.world().object(id));
                let places: Option<Vec<_>> =
                    tops.map(|it| staging.is_in_reach(it).then(|| it.precise_position())).collect();
                places.map(|all| all.iter().sum::<DVec3>() / all.len() as f64)
            });
            *desk.scene_state() = Pivot(key, pivot);
        }
        let axes = if is_local || self.mode == Mode::Scale {
            desk.world().object(primary)?.rotation()
        } else {
            Quat::IDENTITY
        };
        Some(Gizmo { mode: self.mode, pivot: desk.scene_state::<Pivot>().1?, axes })
    }

    fn takes_vertices(&self, desk: &mut Desk) -> bool {
        self.mode == Mode::Move
            && (desk.state::<Snapping>().to_vertices || desk.context.input(|input| input.key_down(Key::V)))
    }
}

impl Tool for Transform {
    fn press(&mut self, desk: &mut Desk, pointer: &Pointer) -> Result<bool> {
        let Some(gizmo) = self.gizmo(desk) else { return Ok(false) };
        self.grip = if self.takes_vertices(desk) {
            let tops = desk.document().selection.tops(desk.world()).into_iter();
            let places = tops.filter_map(|id| Some((id, desk.world().object(id)?.precise_position()))).collect();
            vertex_under(desk.world(), pointer, |it| is_selected(desk, it)).map(|vertex| Grip::Vertex(vertex, places))
        } else {
            let handle = gizmo.handle_at(&pointer.lens, pointer.at);
            handle.map(|handle| Grip::Handle(Drag::begin(desk.document(), gizmo, handle, &pointer.lens, pointer.at)))
        };
        Ok(self.grip.is_some())
    }

    fn drag(&mut self, desk: &mut Desk, pointer: &Pointer) -> Result {
        match &mut self.grip {
            Some(Grip::Handle(drag)) => {
                let mut snapping = *desk.state::<Snapping>();
                snapping.snaps ^= pointer.modifiers.command;
                drag.follow(desk.document_mut(), &pointer.lens, pointer.at, &snapping)
            }
            Some(Grip::Vertex(from, places)) if pointer.has_moved => {
                let vertex = vertex_under(desk.world(), pointer, |it| !is_selected(desk, it));
                let Some(to) = vertex.or_else(|| pointer.ground(desk.world())) else { return Ok(()) };
                desk.document_mut().edit("Move", |world| {
                    for &(id, place) in places.iter() {
                        if let Some(mut it) = world.object_mut(id) {
                            it.set_precise_position(to_millimetres(place + to - *from));
                        }
                    }
                    Ok(())
                })
            }
            _ => Ok(()),
        }
    }

    fn paint(&mut self, desk: &mut Desk, pointer: &Pointer, painter: &Painter) {
        let Some(gizmo) = self.gizmo(desk) else { return };
        match self.grip.as_ref().filter(|_| pointer.is_dragging) {
            Some(Grip::Handle(drag)) => {
                gizmo.paint(painter, &pointer.lens, Some(drag.handle));
                caption(painter, pointer.at + vec2(18.0, -14.0), Align2::LEFT_CENTER, &drag.reading);
            }
            Some(Grip::Vertex(..)) => {}
            None if self.takes_vertices(desk) => {
                let vertex =
                    pointer.is_hovering.then(|| vertex_under(desk.world(), pointer, |it| is_selected(desk, it)));
                vertex
                    .flatten()
                    .and_then(|it| pointer.on_screen(it))
                    .map(|at| painter.circle_stroke(at, 6.0, (2.0, theme::ACCENT)));
            }
            None => gizmo.paint(
                painter,
                &pointer.lens,
                gizmo.handle_at(&pointer.lens, pointer.at).filter(|_| pointer.is_hovering),
            ),
        }
    }

    fn options(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let snapping = desk.state::<Snapping>();
        if self.mode != Mode::Scale {
            ui.toggle_value(&mut snapping.is_local, "Local").on_hover_text("Move and turn along the object's own axes");
        }
        ui.toggle_value(&mut snapping.snaps, "Snap").on_hover_text("Ctrl does the opposite during a drag");
        let step =
            DragValue::new(&mut snapping.steps[self.mode as usize]).range(0.001..=1000.0).speed(0.01).max_decimals(3);
        ui.add(step.suffix([" m", "°", "×"][self.mode as usize]))
            .accessible_name("Snap step")
            .on_hover_text("The step that it snaps to");
        if self.mode == Mode::Move {
            let about = "Drag a corner of the selection onto a corner of another mesh. Holding V does the same";
            ui.toggle_value(&mut snapping.to_vertices, "Vertex").on_hover_text(about);
            ui.toggle_value(&mut snapping.to_slope, "Slope").on_hover_text("What slides over the ground leans with it");
        }
    }
}

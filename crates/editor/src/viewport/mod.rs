//! The picture of the scene, and all that the pointer does in it.

pub mod camera;
mod gizmo;
mod guides;
pub mod nearest;
pub mod pick;
mod stroke;

use std::ops::RangeInclusive;

use egui::{Align2, Color32, FontId, Painter, PointerButton, Pos2, Rect, Response, Sense, Ui, pos2, vec2};
use glam::{DVec3, Quat, UVec2, Vec3};
use orogen::{GameObject, Scenes, Terrain, ViewMode, World};
use orogen_scene::editing::{looks_made, maker_of, saved_owner};

use camera::{Eye, Lens};
use gizmo::{Drag, Gizmo};
use nearest::Nearest;

use crate::commands::Command;
use crate::form::DraggedFile;
use crate::icons::Icon;
use crate::panels::Desk;
use crate::{Brush, BrushAction, Document, report, theme};

/// The texture that the scene is drawn to, which is the first that the display registers.
pub(crate) const PICTURE: egui::TextureId = egui::TextureId::User(0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tool {
    Move,
    Rotate,
    Scale,
    Brush,
}

/// What the toolbar and the terrain panel choose.
pub(crate) struct Tools {
    pub tool: Tool,
    /// Whether moving and turning go by the object's own axes. Scaling always does.
    pub is_local: bool,
    pub snaps: bool,
    /// In metres, degrees and factors.
    pub steps: [f32; 3],
    pub brush: Brush,
    pub view: ViewMode,
    /// `None` for what suits the GPU.
    pub quality: Option<orogen::Quality>,
    pub shows_colliders: bool,
    pub shows_icons: bool,
    pub shows_grid: bool,
    pub shows_hud: bool,
}

impl Tools {
    pub const RADII: RangeInclusive<f32> = 0.5..=2000.0;
}

impl Default for Tools {
    fn default() -> Self {
        Self {
            tool: Tool::Move,
            is_local: false,
            snaps: false,
            steps: [0.5, 15.0, 0.25],
            brush: Brush { action: BrushAction::Raise, radius: 15.0, strength: 0.5, is_inverted: false },
            view: ViewMode::Lit,
            quality: None,
            shows_colliders: false,
            shows_icons: true,
            shows_grid: true,
            shows_hud: false,
        }
    }
}

/// The objects of one document that get more than their picture.
pub(crate) struct Marked {
    pub icons: Nearest,
    pub colliders: Nearest,
    /// The middle of the selection, as of this revision of the document.
    pub pivot: (u64, Option<DVec3>),
}

/// What the left button began.
enum Gesture {
    Select(Pos2),
    Gizmo(Drag),
    /// With the last point on the ground.
    Stroke(DVec3),
    /// It was called off, or is the camera's.
    Nothing,
}

pub(crate) struct Viewport {
    pub eye: Eye,
    pub tools: Tools,
    /// Where it last was.
    pub rect: Rect,
    /// In pixels, if it showed in this frame.
    pub size: Option<UVec2>,
    gesture: Option<Gesture>,
}

impl Default for Viewport {
    fn default() -> Self {
        let rect = Rect::from_min_size(Pos2::ZERO, vec2(1280.0, 720.0));
        Self { eye: Eye::default(), tools: Tools::default(), rect, size: None, gesture: None }
    }
}

impl Viewport {
    /// Fills the panel with the picture.
    pub fn picture(&mut self, ui: &mut Ui) -> Response {
        use egui::emath::GuiRounding;

        self.rect = ui.clip_rect().round_to_pixels(ui.pixels_per_point());
        let pixels = (self.rect.size() * ui.pixels_per_point()).round();
        self.size = Some(
            UVec2::new(pixels.x as u32, pixels.y as u32).clamp(UVec2::ONE, UVec2::splat(orogen::Gpu::MAX_TEXTURE_SIDE)),
        );
        ui.painter().image(PICTURE, self.rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
        let response = ui.interact(self.rect, egui::Id::unique("viewport"), Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Scene view"));
        response
    }

    /// What is under a point of the viewport, or else the level ground there, or else the air.
    pub fn spot(&self, world: &World, at: Pos2) -> (DVec3, Option<GameObject>) {
        let hit = pick::anything(world, self.eye.position, self.eye.lens(self.rect).ray(at));
        hit.map_or_else(|| (self.open_spot(at), None), |(object, point)| (point, Some(object)))
    }

    fn open_spot(&self, at: Pos2) -> DVec3 {
        let (lens, distance) = (self.eye.lens(self.rect), self.eye.pivot().distance(self.eye.position));
        let level =
            lens.on_plane(at, DVec3::ZERO, Vec3::Y).filter(|point| point.distance(lens.position) < 8.0 * distance);
        level.unwrap_or(lens.position + lens.ray(at).as_dvec3() * distance)
    }

    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk, marked: &mut Marked) {
        let response = self.picture(ui);
        if self.eye.navigate(ui, &response, desk.document.world()) && self.gesture.is_none() {
            self.gesture = Some(Gesture::Nothing);
        }
        let (lens, painter) = (self.eye.lens(self.rect), ui.painter_at(self.rect));
        let icons = self.icons(&painter, &lens, desk.document, marked);
        self.tools.brush.is_inverted = ui.input(|input| input.modifiers.shift);
        self.work(ui, &response, desk.document, marked, &icons);

        let (world, hover) = (desk.document.world(), response.hover_pos());
        let gizmo = self.gizmo(desk.document, marked);
        match (&self.gesture, ui.ctx().pointer_latest_pos()) {
            (Some(Gesture::Gizmo(drag)), Some(at)) => {
                gizmo.inspect(|gizmo| gizmo.paint(&painter, &lens, Some(drag.handle)));
                caption(&painter, at + vec2(18.0, -14.0), Align2::LEFT_CENTER, &drag.reading);
            }
            (Some(Gesture::Stroke(point)), _) => stroke::preview(&painter, &lens, world, *point, &self.tools.brush),
            (Some(Gesture::Select(from)), Some(at)) if response.dragged() => {
                painter.rect(
                    Rect::from_two_pos(*from, at),
                    0,
                    theme::MADE.gamma_multiply(0.15),
                    (1.0, theme::MADE),
                    egui::StrokeKind::Inside,
                );
            }
            _ => {
                gizmo.inspect(|gizmo| gizmo.paint(&painter, &lens, hover.and_then(|at| gizmo.handle_at(&lens, at))));
                let under = hover.filter(|_| self.tools.tool == Tool::Brush && self.gesture.is_none());
                let under = under.and_then(|at| pick::ground(world, lens.position, lens.ray(at), true));
                under.inspect(|(_, point)| stroke::preview(&painter, &lens, world, *point, &self.tools.brush));
            }
        }
        self.take_drops(ui, &response, desk, &painter);
        self.compass(ui, &painter);
    }

    /// Returns where each is.
    fn icons(
        &self,
        painter: &Painter,
        lens: &Lens,
        document: &Document,
        marked: &mut Marked,
    ) -> Vec<(GameObject, Pos2)> {
        let world = document.world();
        let near = marked.icons.around(world, lens.position).iter().filter(|_| self.tools.shows_icons);
        let paint = |&id: &GameObject| {
            let object = world.object(id)?;
            let at = lens.project(object.precise_position()).filter(|at| self.rect.contains(*at))?;
            painter.circle_filled(at, 13.0, Color32::from_black_alpha(140));
            let color = if orogen_scene::editing::is_faulty(object) { theme::MISSING } else { Color32::WHITE };
            Icon::of_unseen(object)?.paint(
                painter,
                at,
                16.0,
                if document.selection.contains(id) { theme::ACCENT } else { color },
            );
            Some((id, at))
        };
        near.filter_map(paint).collect()
    }

    fn gizmo(&self, document: &Document, marked: &mut Marked) -> Option<Gizmo> {
        let (world, tool) = (document.world(), self.tools.tool);
        let primary = world.object(document.selection.primary()?).filter(|_| tool != Tool::Brush)?;
        if marked.pivot.0 != document.revision() {
            let tops = document.selection.tops(world);
            let sum: DVec3 = tops.iter().filter_map(|&id| Some(world.object(id)?.precise_position())).sum();
            marked.pivot = (document.revision(), Some(sum / tops.len() as f64));
        }
        let axes = if self.tools.is_local || tool == Tool::Scale { primary.rotation() } else { Quat::IDENTITY };
        Some(Gizmo { tool, pivot: marked.pivot.1?, axes })
    }

    /// Begins, follows and ends what the left button does.
    fn work(
        &mut self,
        ui: &Ui,
        response: &Response,
        document: &mut Document,
        marked: &mut Marked,
        icons: &[(GameObject, Pos2)],
    ) {
        let lens = self.eye.lens(self.rect);
        let (pointer, modifiers, seconds) =
            ui.input(|input| (input.pointer.clone(), input.modifiers, input.unstable_dt));
        let at = response.interact_pointer_pos().or(pointer.latest_pos()).unwrap_or_default();
        let is_pressed = (response.is_pointer_button_down_on() && pointer.primary_down())
            || response.clicked_by(PointerButton::Primary);
        let ground =
            |world: &World, at: Pos2| pick::ground(world, lens.position, lens.ray(at), true).map(|(_, point)| point);

        let is_new = self.gesture.is_none() && is_pressed;
        if is_new {
            let from = pointer.press_origin().unwrap_or(at);
            let held = self.gizmo(document, marked).and_then(|gizmo| Some((gizmo, gizmo.handle_at(&lens, from)?)));
            self.gesture =
                Some(match (held, ground(document.world(), from).filter(|_| self.tools.tool == Tool::Brush)) {
                    (Some((gizmo, handle)), _) => Gesture::Gizmo(Drag::begin(document, gizmo, handle, &lens, from)),
                    (_, Some(point)) => {
                        if let BrushAction::Flatten(height) = &mut self.tools.brush.action {
                            *height = point.y as f32;
                        }
                        Gesture::Stroke(point)
                    }
                    _ if self.tools.tool == Tool::Brush => Gesture::Nothing,
                    _ => Gesture::Select(from),
                });
        }
        let outcome = match &mut self.gesture {
            Some(Gesture::Gizmo(_) | Gesture::Stroke(_)) if ui.input(|input| input.key_pressed(egui::Key::Escape)) => {
                document.cancel_step();
                self.gesture = Some(Gesture::Nothing);
                Ok(())
            }
            Some(Gesture::Gizmo(drag)) => {
                drag.follow(document, &lens, at, &self.tools, self.tools.snaps != modifiers.command)
            }
            Some(Gesture::Stroke(last)) => {
                ui.ctx().request_repaint();
                // Under a pointer that is still, the brush stays where it is although the ground comes to meet it.
                let moved = ground(document.world(), at).filter(|_| pointer.delta() != egui::Vec2::ZERO);
                let risen =
                    pick::ground(document.world(), *last + DVec3::Y * 1e4, Vec3::NEG_Y, true).map(|(_, point)| point);
                let point = moved.or(risen).unwrap_or(*last);
                let seconds = if is_new { 0.05 } else { seconds.min(0.25) };
                stroke::sweep(document, &self.tools.brush, [std::mem::replace(last, point), point], seconds)
            }
            Some(Gesture::Select(from)) if !pointer.primary_down() => {
                let area = Rect::from_two_pos(*from, at);
                select(document, &lens, area, icons, modifiers.shift || modifiers.command);
                Ok(())
            }
            _ => Ok(()),
        };
        if report(outcome).is_none() {
            self.gesture = Some(Gesture::Nothing);
        }
        self.gesture.take_if(|_| !pointer.any_down());
    }

    fn take_drops(&self, ui: &Ui, response: &Response, desk: &mut Desk, painter: &Painter) {
        let Some(at) =
            ui.ctx().pointer_interact_pos().filter(|_| response.dnd_hover_payload::<DraggedFile>().is_some())
        else {
            return;
        };
        let (world, lens) = (desk.document.world(), self.eye.lens(self.rect));
        let point = pick::ground(world, lens.position, lens.ray(at), false)
            .map_or_else(|| self.open_spot(at), |(_, point)| point);
        stroke::ring(painter, &lens, world, point, 22.0 * lens.metres_per_point(point), theme::ACCENT);
        let dropped = crate::form::dropped_on::<DraggedFile>(response);
        desk.commands.extend(dropped.map(|file| Command::Place(file.0.clone(), Some(self.spot(world, at)))));
    }

    /// The world's axes. A click on one looks along it.
    fn compass(&mut self, ui: &Ui, painter: &Painter) {
        let (middle, to_view) = (self.rect.right_top() + vec2(-44.0, 44.0), self.eye.rotation().inverse());
        let sides = [("X", [90.0, 0.0]), ("Y", [0.0, -90.0]), ("Z", [0.0, 0.0])];
        let mut axes: Vec<_> = (0..3).map(|axis| (axis, to_view * Vec3::AXES[axis])).collect();
        axes.sort_by(|a, b| a.1.z.total_cmp(&b.1.z));
        painter.circle_filled(middle, 37.0, Color32::from_black_alpha(50));
        for (axis, way) in axes {
            let ((name, [yaw, pitch]), tip) = (sides[axis], middle + vec2(way.x, -way.y) * 26.0);
            painter.line_segment([middle, tip], (2.0, theme::AXES[axis]));
            painter.circle_filled(tip, 8.0, theme::AXES[axis]);
            painter.text(tip, Align2::CENTER_CENTER, name, FontId::monospace(11.0), Color32::BLACK);
            let response =
                ui.interact(Rect::from_center_size(tip, vec2(18.0, 18.0)), ui.scope_id().with(name), Sense::CLICK);
            if response.on_hover_text(format!("Look from +{name}")).clicked() {
                self.eye.turn_to(yaw, pitch);
            }
        }
    }

    /// Replaces the world's debug lines with the editor's.
    pub fn draw_guides(&self, document: &mut Document, marked: &mut Marked) {
        const MOST_SELECTED: usize = 100;

        let mut lines = std::mem::take(document.game.world.debug_lines());
        lines.clear();
        let world = document.world();
        if self.tools.shows_grid && world.find_with::<Terrain>().is_none() {
            guides::grid(&mut lines, &self.eye);
        }
        for object in document.selection.objects().iter().rev().take(MOST_SELECTED).filter_map(|&id| world.object(id)) {
            lines.relative_to(object.precise_position(), |lines| {
                guides::reach(lines, object);
                guides::collider(lines, object);
            });
        }
        if self.tools.shows_colliders {
            let near = marked.colliders.around(world, self.eye.position).iter().filter_map(|&id| world.object(id));
            near.for_each(|object| {
                lines.relative_to(object.precise_position(), |lines| guides::collider(lines, object))
            });
        }
        *document.game.world.debug_lines() = lines;
    }
}

/// Text that reads over any picture.
pub(crate) fn caption(painter: &Painter, at: Pos2, anchor: Align2, text: &str) {
    let galley = painter.layout_no_wrap(text.to_owned(), FontId::proportional(13.0), Color32::WHITE);
    let rect = anchor.anchor_size(at, galley.size());
    if !text.is_empty() {
        painter.rect_filled(rect.expand2(vec2(6.0, 3.0)), 4, Color32::from_black_alpha(170));
        painter.galley(rect.min, galley, Color32::WHITE);
    }
}

/// Takes what was clicked, or all whose origins are in a box that was dragged. A click takes a whole model or
/// prefab first, and the part of it the next time.
fn select(document: &mut Document, lens: &Lens, area: Rect, icons: &[(GameObject, Pos2)], adds: bool) {
    let (world, at) = (document.world(), area.center());
    if area.size().max_elem() > 6.0 {
        let is_inside = |it: &orogen::ObjectRef| {
            it.is_active()
                && !looks_made(*it)
                && !it.has::<Terrain>()
                && saved_owner(*it) == Some(it.id())
                && lens.project(it.precise_position()).is_some_and(|at| area.contains(at))
        };
        let inside: Vec<_> = world.objects().filter(is_inside).map(|object| object.id()).collect();
        return if adds { document.selection.extend(inside) } else { document.selection.set(inside) };
    }
    let icon = icons
        .iter()
        .filter(|(_, middle)| middle.distance(at) < 13.0)
        .min_by(|a, b| a.1.distance(at).total_cmp(&b.1.distance(at)));
    let part = icon.map(|(object, _)| *object).or_else(|| Some(pick::anything(world, lens.position, lens.ray(at))?.0));
    let part = part.and_then(|part| saved_owner(world.object(part)?));
    let whole = part
        .and_then(|part| maker_of(world.object(part)?))
        .filter(|&whole| adds || !document.selection.contains(whole));
    match whole.or(part) {
        Some(object) if adds => document.selection.toggle(object),
        None if adds => {}
        object => document.selection.set(object),
    }
}

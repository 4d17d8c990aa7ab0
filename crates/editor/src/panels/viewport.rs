//! The Viewport panel, which shows the rendered scene and handles the pointer in it.

use egui::{Align2, Color32, FontId, Painter, PointerButton, Pos2, Rect, Response, Sense, Ui, pos2, vec2};
use glam::{UVec2, Vec3};
use orogen::prelude::{CharacterController, Collider, Navigation, Scenes, Terrain};
use orogen::{GameObject, InputEvent, ObjectRef};
use orogen_scene::editing::{is_faulty, looks_made, maker_of, saved_owner};

use crate::commands::place::place;
use crate::console::report;
use crate::desk::Desk;
use crate::extensions::{Extensions, Panel, Place, Tool};
use crate::form::{DraggedFile, dropped_on};
use crate::icons::Icon;
use crate::staging::Staging;
use crate::theme;
use crate::view::{Nearest, PICTURE, Pointer, guides, pick};
use crate::widgets::caption;

pub(super) fn register(extensions: &mut Extensions) {
    extensions.add_panel("Viewport", Place::Middle, Viewport::default());
}

/// The objects that get an overlay: an icon or a collider wireframe.
struct Marked {
    icons: Nearest,
    colliders: Nearest,
}

impl Default for Marked {
    fn default() -> Self {
        let icons = Nearest::new(|it| Icon::of_unseen(it).is_some() && saved_owner(it) == Some(it.id()));
        Self { icons, colliders: Nearest::new(|it| it.has::<Collider>() || it.has::<CharacterController>()) }
    }
}

/// The gesture that the left button started.
#[derive(Clone, Copy, PartialEq)]
enum Gesture {
    Select(Pos2),
    Tool,
    /// The gesture was cancelled, or it controls the camera.
    Nothing,
}

#[derive(Default)]
struct Viewport {
    gesture: Option<Gesture>,
}

impl Panel for Viewport {
    fn update(&mut self, desk: &mut Desk) {
        let stage = desk.scenes.stage_mut();
        let marked = stage.states.get::<Marked>();
        marked.icons.notice(stage.document.world(), &stage.changes);
        marked.colliders.notice(stage.document.world(), &stage.changes);
        // The HUD's layout depends on the screen size.
        if !stage.document.is_played() && stage.document.world().input.screen() != desk.view.screen {
            stage.document.game.world.input.send(InputEvent::Screen(desk.view.screen));
            stage.document.game.world.sync();
        }
    }

    fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let response = picture(ui, desk);
        if desk.scenes.play.as_ref().is_some_and(|play| !play.is_outside) {
            return game_view(ui, desk, &response);
        }
        let mut eye = *desk.eye();
        if eye.navigate(ui, &response, desk.world()) && self.gesture.is_none() {
            self.gesture = Some(Gesture::Nothing);
        }
        eye.keep_above_ground(desk.eye().position, desk.world());
        *desk.eye() = eye;
        let (extensions, painter) = (Extensions::of(desk), ui.painter_at(desk.view.rect));
        let icons = icons(&painter, desk);
        let mut pointer = ui.input(|input| Pointer {
            at: response.interact_pointer_pos().or(input.pointer.latest_pos()).unwrap_or_default(),
            modifiers: input.modifiers,
            is_hovering: false,
            is_dragging: false,
            has_moved: input.pointer.delta() != egui::Vec2::ZERO,
            seconds: input.unstable_dt.min(0.25),
            lens: desk.lens(),
        });
        if let Some(mut tool) = extensions.tool(desk.view.tool) {
            self.work(ui, &response, desk, (&mut **tool, &pointer), &icons);
            pointer.is_hovering = response.hovered() && self.gesture.is_none();
            pointer.is_dragging = self.gesture == Some(Gesture::Tool);
            tool.paint(desk, &pointer, &painter);
            options(ui, desk, &mut **tool);
        }
        if let Some(Gesture::Select(from)) = self.gesture.filter(|_| response.dragged()) {
            let fill = theme::MADE.gamma_multiply(0.15);
            painter.rect(Rect::from_two_pos(from, pointer.at), 0, fill, (1.0, theme::MADE), egui::StrokeKind::Inside);
        }
        take_drops(&response, desk, &pointer, &painter);
        compass(ui, desk, &painter);
    }
}

impl Viewport {
    /// Starts, updates and ends the left button's gesture.
    fn work(
        &mut self,
        ui: &Ui,
        response: &Response,
        desk: &mut Desk,
        (tool, pointer): (&mut dyn Tool, &Pointer),
        icons: &[(GameObject, Pos2)],
    ) {
        let (buttons, escapes) = ui.input(|input| (input.pointer.clone(), input.key_pressed(egui::Key::Escape)));
        let is_pressed = (response.is_pointer_button_down_on() && buttons.primary_down())
            || response.clicked_by(PointerButton::Primary);
        if self.gesture.is_none() && is_pressed {
            let at = buttons.press_origin().unwrap_or(pointer.at);
            self.gesture = Some(match report(tool.press(desk, &Pointer { at, ..*pointer })) {
                Some(true) => Gesture::Tool,
                Some(false) => Gesture::Select(at),
                None => Gesture::Nothing,
            });
        }
        match self.gesture {
            Some(Gesture::Tool) if escapes => {
                desk.document_mut().cancel_step();
                self.gesture = Some(Gesture::Nothing);
            }
            Some(Gesture::Tool) => {
                let dragged = tool.drag(desk, pointer);
                let outcome =
                    dragged.and_then(|()| if buttons.primary_down() { Ok(()) } else { tool.release(desk, pointer) });
                self.gesture = Some(
                    report(outcome).filter(|()| buttons.primary_down()).map_or(Gesture::Nothing, |()| Gesture::Tool),
                );
            }
            Some(Gesture::Select(from)) if !buttons.primary_down() => {
                let adds = pointer.modifiers.shift || pointer.modifiers.command;
                desk.with_scene_state(|staging, desk| {
                    select(desk, staging, Rect::from_two_pos(from, pointer.at), icons, adds)
                });
            }
            _ => {}
        }
        self.gesture.take_if(|_| !buttons.any_down());
    }
}

/// Fills the panel with the rendered scene.
fn picture(ui: &mut Ui, desk: &mut Desk) -> Response {
    use egui::emath::GuiRounding;

    let rect = ui.clip_rect().round_to_pixels(ui.pixels_per_point());
    let pixels = (rect.size() * ui.pixels_per_point()).round();
    let size =
        UVec2::new(pixels.x as u32, pixels.y as u32).clamp(UVec2::ONE, UVec2::splat(orogen::Gpu::MAX_TEXTURE_SIDE));
    (desk.view.rect, desk.view.size) = (rect, Some(size));
    ui.painter().image(PICTURE, rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
    let response = ui.interact(rect, egui::Id::unique("viewport"), Sense::click_and_drag());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Scene view"));
    response
}

/// Shows the game's view in place of the editor's.
fn game_view(ui: &mut Ui, desk: &mut Desk, response: &Response) {
    let Some(play) = &mut desk.scenes.play else { return };
    if response.is_pointer_button_down_on() || response.clicked() {
        play.set_input(!play.is_paused);
    }
    if play.has_input {
        // Take the focus, or Tab and Space would operate the editor's buttons.
        response.request_focus();
        let filter = egui::EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: true };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
    }
    let text = match (play.is_paused, play.has_input) {
        (true, _) => format!("Paused after frame {}", play.stage.document.world().time.frame_count()),
        (_, false) => "Click to take the controls".into(),
        (_, true) => String::new(),
    };
    caption(ui.painter(), response.rect.center(), Align2::CENTER_CENTER, &text);
    if play.has_input && play.stage.document.world().input.cursor_locked() {
        let at = response.rect.center_bottom() - vec2(0.0, 8.0);
        caption(ui.painter(), at, Align2::CENTER_BOTTOM, "Esc frees the pointer");
    }
}

fn options(ui: &mut Ui, desk: &mut Desk, tool: &mut dyn Tool) {
    let room = Rect::from_min_size(desk.view.rect.min + vec2(12.0, 10.0), vec2(desk.view.rect.width() - 110.0, 22.0));
    let (behind, layout) = (ui.painter().add(egui::Shape::Noop), egui::Layout::left_to_right(egui::Align::Center));
    // The row senses drags, or a press on one of its buttons would also start a drag in the viewport.
    let row =
        egui::UiBuilder::new().id_salt(desk.view.tool).max_rect(room).layout(layout).sense(Sense::CLICK | Sense::DRAG);
    let row = ui.scope_builder(row, |ui| tool.options(ui, desk)).response.rect;
    if row.width() > 0.0 {
        ui.painter()
            .set(behind, egui::Shape::rect_filled(row.expand2(vec2(6.0, 3.0)), 5, theme::BAR.gamma_multiply(0.85)));
    }
}

/// Draws the objects' icons, and returns the screen position of each.
fn icons(painter: &Painter, desk: &mut Desk) -> Vec<(GameObject, Pos2)> {
    let (lens, is_shown, stage) = (desk.lens(), desk.view.shows.icons, desk.scenes.stage_mut());
    let (document, world) = (&stage.document, stage.document.world());
    let near = stage.states.get::<Marked>().icons.around(world, lens.position).to_vec();
    let staging = stage.states.get::<Staging>();
    let paint = |id: GameObject| {
        // Skip the icons of a selected object's children, which would hide it.
        let is_wanted = |it: &ObjectRef| {
            is_shown && staging.is_in_reach(*it) && !it.parent().is_some_and(|it| document.selection.contains(it))
        };
        let object = world.object(id).filter(is_wanted)?;
        // Skip the icons of a distant prefab's parts, such as its lamps, which would hide the prefab.
        let is_in_range = !looks_made(object) || object.precise_position().distance(lens.position) < 30.0;
        let at = lens.project(object.precise_position()).filter(|at| is_in_range && lens.rect.contains(*at))?;
        painter.circle_filled(at, 13.0, Color32::from_black_alpha(140));
        let color = if is_faulty(object) { theme::MISSING } else { Color32::WHITE };
        Icon::of_unseen(object)?.paint(
            painter,
            at,
            16.0,
            if document.selection.contains(id) { theme::ACCENT } else { color },
        );
        Some((id, at))
    };
    near.into_iter().filter_map(paint).collect()
}

fn take_drops(response: &Response, desk: &mut Desk, pointer: &Pointer, painter: &Painter) {
    if response.dnd_hover_payload::<DraggedFile>().is_none() {
        return;
    }
    let (rect, eye) = (desk.view.rect, *desk.eye());
    let point = pointer.ground(desk.world()).unwrap_or_else(|| eye.open_spot(rect, pointer.at));
    pointer.paint_ring(painter, desk.world(), point, 22.0 * pointer.lens.metres_per_point(point), theme::ACCENT);
    if let Some(file) = dropped_on::<DraggedFile>(response) {
        let spot = desk.spot(pointer.at);
        desk.later(move |desk| place(desk, file.0.clone(), Some(spot)));
    }
}

/// Shows the orientation gizmo. Clicking an axis looks along it.
fn compass(ui: &Ui, desk: &mut Desk, painter: &Painter) {
    let (middle, to_view) = (desk.view.rect.right_top() + vec2(-44.0, 44.0), desk.eye().rotation().inverse());
    let sides = [("X", [90.0, 0.0]), ("Y", [0.0, -90.0]), ("Z", [0.0, 0.0])];
    let mut axes = Vec::from_iter((0..3).map(|axis| (axis, to_view * Vec3::AXES[axis])));
    axes.sort_by(|a, b| a.1.z.total_cmp(&b.1.z));
    painter.circle_filled(middle, 37.0, Color32::from_black_alpha(50));
    for (axis, way) in axes {
        let ((name, [yaw, pitch]), tip) = (sides[axis], middle + vec2(way.x, -way.y) * 26.0);
        painter.line_segment([middle, tip], (2.0, theme::AXES[axis]));
        painter.circle_filled(tip, 8.0, theme::AXES[axis]);
        painter.text(tip, Align2::CENTER_CENTER, name, FontId::monospace(11.0), Color32::BLACK);
        let response = ui.interact(
            Rect::from_center_size(tip, vec2(18.0, 18.0)),
            ui.scope_id().with(name),
            Sense::CLICK | Sense::DRAG,
        );
        if response.on_hover_text(format!("Look from +{name}")).clicked() {
            desk.eye().turn_to(yaw, pitch);
        }
    }
}

/// Replaces the world's debug lines with the editor's.
pub(crate) fn draw_guides(desk: &mut Desk) {
    const MOST_SELECTED: usize = 100;

    let (eye, shows) = (*desk.eye(), desk.view.shows);
    let middle = shows.navigation.then(|| desk.middle());
    let stage = desk.scenes.stage_mut();
    let mut lines = std::mem::take(stage.document.game.world.debug_lines());
    lines.clear();
    let world = stage.document.world();
    if shows.grid && world.find_with::<Terrain>().is_none() {
        guides::grid(&mut lines, &eye);
    }
    for object in stage.document.selection.objects().iter().rev().take(MOST_SELECTED).filter_map(|&id| world.object(id))
    {
        lines.relative_to(object.precise_position(), |lines| {
            guides::reach(lines, object);
            guides::collider(lines, object);
        });
    }
    if shows.colliders {
        let near = stage
            .states
            .get::<Marked>()
            .colliders
            .around(world, eye.position)
            .iter()
            .filter_map(|&id| world.object(id));
        near.for_each(|object| lines.relative_to(object.precise_position(), |lines| guides::collider(lines, object)));
    }
    let world = &mut stage.document.game.world;
    *world.debug_lines() = lines;
    middle.inspect(|middle| world.outline_navigation(middle.as_vec3()));
}

/// Selects the clicked object, or all objects whose origins are in the dragged box. The first click selects a whole
/// model or prefab, and a second click selects the part under the pointer.
fn select(desk: &mut Desk, staging: &mut Staging, area: Rect, icons: &[(GameObject, Pos2)], adds: bool) {
    let (lens, at) = (desk.lens(), area.center());
    let document = desk.document_mut();
    let world = document.world();
    if area.size().max_elem() > 6.0 {
        let is_inside = |it: &ObjectRef| {
            let is_own =
                it.is_active() && !looks_made(*it) && !it.has::<Terrain>() && saved_owner(*it) == Some(it.id());
            is_own
                && staging.is_in_reach(*it)
                && lens.project(it.precise_position()).is_some_and(|at| area.contains(at))
        };
        let inside = Vec::from_iter(world.objects().filter(is_inside).map(|object| object.id()));
        return if adds { document.selection.extend(inside) } else { document.selection.set(inside) };
    }
    let near = icons.iter().filter(|(_, middle)| middle.distance(at) < 13.0);
    let icon = near.min_by(|a, b| a.1.distance(at).total_cmp(&b.1.distance(at))).map(|(object, _)| *object);
    let part = icon.or_else(|| {
        let (object, point) = pick::anything(world, lens.position, lens.ray(at), |it| staging.stops_clicks(it))?;
        world.get::<Terrain>(object).and_then(|_| pick::earthwork_at(world, point)).or(Some(object))
    });
    let part = part.and_then(|part| saved_owner(world.object(part).filter(|it| staging.is_in_reach(*it))?));
    let whole = part
        .and_then(|part| maker_of(world.object(part)?))
        .filter(|&whole| adds || !document.selection.contains(whole));
    match whole.or(part) {
        Some(object) if adds => document.selection.toggle(object),
        None if adds => {}
        object => document.selection.set(object),
    }
}

//! Drawing roads, rivers and fences on the ground, and editing their points.

use egui::{Color32, InputState, Key, Modifiers, Painter, Pos2, Stroke, Ui};
use glam::DVec3;
use orogen::{GameObject, Result, Spline, Splines};

use crate::console::report;
use crate::desk::Desk;
use crate::document::{Template, spline_points};
use crate::extensions::{Command, Extensions, Tool};
use crate::icons::Icon;
use crate::theme;
use crate::view::{Pointer, pick};
use crate::widgets::nearest_piece;

/// The distance from a handle or the curve within which the pointer grabs it, in egui points.
const GRIP: f32 = 10.0;

/// What a click on the ground does.
#[derive(Clone, Copy, Default)]
enum Drawing {
    /// The click selects.
    #[default]
    No,
    /// The click sets one of the first two points of a new spline.
    Begins(Template, Option<DVec3>),
    /// The click adds a point at the end of this spline.
    Extends(GameObject),
}

pub(super) fn register(extensions: &mut Extensions) {
    extensions.add_tool_with_icon("Spline", Icon::SPLINE, Key::C, SplineTool::default());
    extensions.add_commands(Template::ALL.iter().filter(|template| template.menu.is_empty()).map(|&template| {
        Command::new("Create", template.label, move |desk| {
            *desk.scene_state() = Drawing::Begins(template, None);
            desk.document_mut().selection.set([]);
            desk.use_tool("Spline");
            desk.show_panel("Inspector");
            Ok(())
        })
    }));
}

#[derive(Default)]
struct SplineTool {
    /// The selected point: its spline and its index.
    chosen: Option<(GameObject, usize)>,
    /// The pointer's last position, while the point is being dragged.
    held_at: Option<Pos2>,
}

fn subject(desk: &Desk) -> Option<GameObject> {
    desk.selected().filter(|object| desk.world().get::<Spline>(*object).is_some())
}

fn drawing(desk: &mut Desk) -> Drawing {
    let (subject, drawing) = (subject(desk), desk.scene_state::<Drawing>());
    if matches!(*drawing, Drawing::Extends(object) if Some(object) != subject) {
        *drawing = Drawing::No;
    }
    *drawing
}

/// Returns the point under the pointer on the terrain, or else on the plane at a height of 0.
fn ground(desk: &Desk, pointer: &Pointer) -> Option<DVec3> {
    pointer.ground(desk.world()).or_else(|| pointer.lens.on_plane(pointer.at, DVec3::ZERO, glam::Vec3::Y))
}

fn handle_at(points: &[DVec3], pointer: &Pointer) -> Option<usize> {
    let distances =
        points.iter().enumerate().filter_map(|(place, it)| Some((pointer.on_screen(*it)?.distance(pointer.at), place)));
    distances.filter(|(distance, _)| *distance < GRIP).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, place)| place)
}

/// Returns the curve as a polyline, projected onto the ground if the spline lies on it.
fn course(desk: &Desk, object: GameObject) -> Vec<DVec3> {
    const MOST_POINTS: usize = 600;

    let all = desk.world().curve(object).map_or(&[][..], |curve| curve.points());
    let some = all.iter().step_by(all.len().div_ceil(MOST_POINTS).max(1)).chain(all.last());
    let lies_on_ground = desk.world().get::<Spline>(object).is_some_and(|it| it.on_ground);
    some.map(|&point| pick::ground_under(desk.world(), point).filter(|_| lies_on_ground).unwrap_or(point)).collect()
}

/// Returns the index at which to insert a new point, if the pointer is over the spline's curve.
fn gap_at(desk: &Desk, object: GameObject, points: &[DVec3], pointer: &Pointer) -> Option<usize> {
    let (line, curve) = (course(desk, object), desk.world().curve(object)?);
    let (line, seen): (Vec<_>, Vec<_>) = line.into_iter().filter_map(|it| Some((it, pointer.on_screen(it)?))).unzip();
    let (_, piece) = nearest_piece(&seen, pointer.at).filter(|(distance, _)| *distance < GRIP)?;
    // A river's curve may run from the last point to the first.
    let (here, along) =
        (curve.distance_along(line[piece].midpoint(line[piece + 1])), |at: usize| curve.distance_along(points[at]));
    let holds = |&place: &usize| (along(place - 1) - here) * (along(place) - here) <= 0.0;
    Some((1..points.len()).find(holds).unwrap_or(points.len()))
}

impl SplineTool {
    fn remove(&mut self, desk: &mut Desk, (object, place): (GameObject, usize)) -> Result {
        self.chosen = None;
        match desk.world().get::<Spline>(object).map_or(0, |it| it.points.len()) {
            0..=2 => Err(orogen::Error::new("a spline needs two points; delete its object to be rid of it")),
            count => desk.document_mut().change_spline(object, |it| _ = it.points.remove(place.min(count - 1))),
        }
    }
}

impl Tool for SplineTool {
    fn press(&mut self, desk: &mut Desk, pointer: &Pointer) -> Result<bool> {
        let (drawing, at) = (drawing(desk), ground(desk, pointer));
        self.held_at = None;
        if let Drawing::Begins(template, first) = drawing {
            *desk.scene_state() = match first.zip(at).filter(|(first, at)| first.distance(*at) > 0.1) {
                Some((first, at)) => Drawing::Extends(desk.document_mut().draw_spline(template, &[first, at])?),
                None => Drawing::Begins(template, at.or(first)),
            };
            return Ok(true);
        }
        let Some(object) = subject(desk) else { return Ok(false) };
        let (points, extends) = (spline_points(desk.world(), object), matches!(drawing, Drawing::Extends(_)));
        let place = match (handle_at(&points, pointer), at) {
            (Some(place), _) if pointer.modifiers.shift => return self.remove(desk, (object, place)).map(|()| true),
            (Some(place), _) if extends && (place + 1 == points.len() || (place == 0 && points.len() > 2)) => {
                *desk.scene_state() = Drawing::No;
                return if place > 0 {
                    Ok(true)
                } else {
                    desk.document_mut().change_spline(object, |it| it.closed = true).map(|()| true)
                };
            }
            (Some(place), _) => place,
            (None, Some(at)) => {
                let Some(place) = extends.then_some(points.len()).or_else(|| gap_at(desk, object, &points, pointer))
                else {
                    self.chosen = None;
                    return Ok(false);
                };
                desk.document_mut().insert_spline_point(object, place, at).map(|()| place)?
            }
            (None, None) => return Ok(false),
        };
        (self.chosen, self.held_at) = (Some((object, place)), Some(pointer.at));
        Ok(true)
    }

    fn drag(&mut self, desk: &mut Desk, pointer: &Pointer) -> Result {
        let Some(((object, place), last)) = self.chosen.zip(self.held_at.filter(|last| *last != pointer.at)) else {
            return Ok(());
        };
        self.held_at = Some(pointer.at);
        let Some(&point) = spline_points(desk.world(), object).get(place) else { return Ok(()) };
        if pointer.modifiers.command {
            let rise = (last.y - pointer.at.y) * pointer.lens.metres_per_point(point);
            return desk
                .document_mut()
                .change_spline(object, |it| it.points[place].y = ((it.points[place].y + rise) * 1e3).round() / 1e3);
        }
        let lift = pick::ground_under(desk.world(), point).map_or(point.y, |ground| point.y - ground.y);
        ground(desk, pointer)
            .map_or(Ok(()), |to| desk.document_mut().move_spline_point(object, place, to + DVec3::Y * lift))
    }

    fn paint(&mut self, desk: &mut Desk, pointer: &Pointer, painter: &Painter) {
        let (drawing, object) = (drawing(desk), subject(desk));
        let points = match drawing {
            Drawing::Begins(_, first) => Vec::from_iter(first),
            _ => object.map(|object| spline_points(desk.world(), object)).unwrap_or_default(),
        };
        object.inspect(|&object| pointer.paint_line(painter, course(desk, object), theme::ACCENT));
        let hovered = handle_at(&points, pointer).filter(|_| pointer.is_hovering);
        if let Some(at) = (pointer.is_hovering && hovered.is_none()).then(|| ground(desk, pointer)).flatten() {
            let is_drawing = !matches!(drawing, Drawing::No);
            points
                .last()
                .filter(|_| is_drawing)
                .inspect(|last| pointer.paint_line(painter, [**last, at], Color32::WHITE));
            if is_drawing || object.and_then(|object| gap_at(desk, object, &points, pointer)).is_some() {
                painter.circle_stroke(pointer.at, 5.0, Stroke::new(1.5, Color32::WHITE));
            }
        }
        for (place, at) in points.iter().enumerate().filter_map(|(place, it)| Some((place, pointer.on_screen(*it)?))) {
            let fill = if self.chosen == object.map(|object| (object, place)) && object.is_some() {
                theme::ACCENT
            } else {
                Color32::WHITE
            };
            painter.circle(
                at,
                if hovered == Some(place) { 7.0 } else { 5.0 },
                fill,
                Stroke::new(1.5, Color32::from_black_alpha(190)),
            );
        }
    }

    fn options(&mut self, ui: &mut Ui, desk: &mut Desk) {
        match (drawing(desk), subject(desk)) {
            (Drawing::No, None) => _ = ui.label("Click a road, a river or a fence, or draw one from the Create menu."),
            (Drawing::No, Some(object)) => {
                ui.button("Add points").clicked().then(|| *desk.scene_state() = Drawing::Extends(object));
                ui.label("Drag a point, or with Ctrl its height. Click the curve to add one; Shift-click removes.");
            }
            _ => {
                ui.button("Done").clicked().then(|| *desk.scene_state() = Drawing::No);
                ui.label("Click points on the ground. Enter ends it, and the first point closes it.");
            }
        }
    }

    fn read_keys(&mut self, desk: &mut Desk, input: &mut InputState) {
        let mut is_pressed = |keys: [Key; 2]| keys.into_iter().any(|key| input.consume_key(Modifiers::NONE, key));
        if !matches!(drawing(desk), Drawing::No) && is_pressed([Key::Enter, Key::Escape]) {
            *desk.scene_state() = Drawing::No;
        }
        let chosen = self.chosen.filter(|(object, _)| subject(desk) == Some(*object));
        if let Some(chosen) = chosen.filter(|_| is_pressed([Key::Delete, Key::Backspace])) {
            report(self.remove(desk, chosen));
        }
    }
}

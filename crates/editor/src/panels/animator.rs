//! The states of the selected object's animator, and the transitions between them, as a graph.

use egui::{Align2, Color32, FontId, Pos2, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};
use orogen::{Animation, Animator, GameObject};
use serde_json::{Value, json};

use crate::desk::Desk;
use crate::document::Target;
use crate::extensions::{Extensions, Panel, Place};
use crate::staging::{Pose, Staging};
use crate::widgets::{entered, hint, nearest_piece};
use crate::{sections, theme};

/// The node where a transition with no `from` starts.
const ANY: &str = "Any state";
const NODE: egui::Vec2 = vec2(104.0, 26.0);

pub(super) fn register(extensions: &mut Extensions) {
    extensions.add_panel("Animator", Place::Bottom, Graph::default());
}

#[derive(Default)]
struct Graph {
    /// The transition that is being edited.
    chosen: Option<(GameObject, usize)>,
}

fn name_of(state: &Value) -> String {
    if state.is_null() { ANY.into() } else { state.as_str().map_or_else(|| state.to_string(), str::to_owned) }
}

/// Returns each state with its column and row. The column is the number of transitions from the first state.
fn arrange(fields: &Value, links: &[[String; 2]], clips: Vec<String>) -> Vec<(String, [usize; 2])> {
    const ROWS: usize = 4;

    let first = [ANY.to_owned()].into_iter().chain((!fields["play"].is_null()).then(|| name_of(&fields["play"])));
    let mut placed = Vec::from_iter(first.zip(0..).map(|(name, row)| (name, [0, row])));
    let mut done = 0;
    while let Some((from, [column, _])) = placed.get(done).cloned() {
        for [_, to] in links.iter().filter(|[start, _]| *start == from) {
            let row = placed.iter().filter(|(_, at)| at[0] == column + 1).count();
            placed.extend(placed.iter().all(|(name, _)| name != to).then(|| (to.clone(), [column + 1, row])));
        }
        done += 1;
    }
    let (column, reached) = (placed.iter().map(|(_, at)| at[0] + 1).max().unwrap_or(0), placed.len());
    for name in links.iter().flatten().cloned().chain(clips) {
        let count = placed.len() - reached;
        placed.extend(
            placed.iter().all(|(known, _)| *known != name).then(|| (name, [column + count / ROWS, count % ROWS])),
        );
    }
    placed
}

/// Returns a curve between the edges of two nodes. It bends to its right, so that the reverse transition does not
/// overlap it.
fn arc(from: Rect, to: Rect) -> Vec<Pos2> {
    let (start, end) = (from.center(), to.center());
    let bend = start.lerp(end, 0.5) + (end - start).normalized().rot90() * (14.0 + 0.1 * start.distance(end));
    let points =
        (0..=40).map(|step| step as f32 / 40.0).map(|share| start.lerp(bend, share).lerp(bend.lerp(end, share), share));
    points.filter(|point| !from.contains(*point) && !to.contains(*point)).collect()
}

impl Panel for Graph {
    fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let object = desk.selected().filter(|object| desk.world().get::<Animator>(*object).is_some());
        let target = Target::Component(object.unwrap_or_default(), "animator".into());
        let Some((object, before)) = object.zip(desk.document().fields(&target).ok()) else {
            return hint(ui, "Select an object that has an animator.");
        };
        let (mut fields, count) = (before.clone(), before["transitions"].as_array().map_or(0, Vec::len));
        self.chosen.take_if(|(owner, place)| *owner != object || *place >= count);
        ui.horizontal(|ui| self.transition_row(ui, &mut fields));
        egui::ScrollArea::both().auto_shrink(false).show(ui, |ui| self.graph(ui, desk, object, &mut fields));
        if fields != before {
            sections::propose(desk, &target, fields);
            sections::has_draft(desk, &target).then(|| desk.show_panel("Inspector"));
        }
    }
}

impl Graph {
    fn transition_row(&mut self, ui: &mut Ui, fields: &mut Value) {
        let Some(((_, place), all)) = self.chosen.zip(fields["transitions"].as_array_mut()) else {
            return drop(ui.weak(
                "Click a state to preview it, or an arrow to edit it. Drag from one state to another to join them.",
            ));
        };
        ui.label(format!("{} to {}", name_of(&all[place]["from"]), name_of(&all[place]["to"])));
        if ui.button("Remove").accessible_name("Remove the transition").clicked() {
            self.chosen = None;
            return drop(all.remove(place));
        }
        ui.label("when");
        if let Some(text) = entered(ui, &conditions(&all[place]), "speed > 0.1, !tired") {
            all[place]["when"] = text.split(',').map(str::trim).filter(|it| !it.is_empty()).collect();
            text.split(',').for_each(|condition| declare_parameter(fields, condition));
        }
    }

    fn graph(&mut self, ui: &mut Ui, desk: &mut Desk, object: GameObject, fields: &mut Value) {
        let transitions = fields["transitions"].as_array().cloned().unwrap_or_default();
        let links = Vec::from_iter(transitions.iter().map(|it| ["from", "to"].map(|end| name_of(&it[end]))));
        let placed = arrange(fields, &links, desk.document().names("clip", object));
        let offset = |[column, row]: [usize; 2]| vec2(8.0 + column as f32 * 190.0, 12.0 + row as f32 * 40.0);
        let size =
            placed.iter().fold(ui.available_size(), |size, (_, at)| size.max(offset(*at) + NODE + vec2(8.0, 12.0)));
        let (canvas, painter) = ui.allocate_painter(size, Sense::CLICK);
        let rect_of = |name: &str| {
            placed.iter().find(|it| it.0 == name).map(|it| Rect::from_min_size(canvas.rect.min + offset(it.1), NODE))
        };

        let arcs = Vec::from_iter(
            links.iter().map(|[from, to]| rect_of(from).zip(rect_of(to)).map(|(a, b)| arc(a, b)).unwrap_or_default()),
        );
        let under = |at| {
            (0..arcs.len())
                .filter_map(|it| Some((nearest_piece(&arcs[it], at)?.0, it)))
                .min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let hovered =
            canvas.hover_pos().and_then(under).filter(|(distance, _)| *distance < 7.0).map(|(_, place)| place);
        self.chosen = if canvas.clicked() { hovered.map(|place| (object, place)) } else { self.chosen };
        for (place, points) in arcs.iter().enumerate().filter(|(_, points)| points.len() > 1) {
            let is_lit = hovered == Some(place) || self.chosen == Some((object, place));
            let (color, tip) = (if is_lit { theme::ACCENT } else { theme::FAINT }, points[points.len() - 1]);
            let way = (tip - points[points.len() - 2]).normalized();
            painter.add(Shape::line(points.clone(), Stroke::new(1.4, color)));
            painter.add(Shape::convex_polygon(
                vec![tip, tip - way * 9.0 - way.rot90() * 4.0, tip - way * 9.0 + way.rot90() * 4.0],
                color,
                Stroke::NONE,
            ));
        }
        if let Some((place, at)) = hovered.zip(canvas.hover_pos()) {
            crate::widgets::caption(
                &painter,
                at + vec2(14.0, -12.0),
                Align2::LEFT_CENTER,
                &conditions(&transitions[place]),
            );
        }

        let previewed = desk.scene_state::<Staging>().pose.as_ref().map(|pose| pose.clip.clone());
        let current = previewed.or_else(|| Some(desk.world().playing(object)?.state()?.to_owned()));
        for (name, rect) in placed.iter().filter_map(|(name, _)| Some((name, rect_of(name)?))) {
            let node = ui.interact(rect, canvas.id.with(name), Sense::click_and_drag());
            node.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("{name} state")));
            let fill = if current.as_ref() == Some(name) {
                theme::SELECTED
            } else if name == ANY {
                theme::BAR
            } else {
                theme::HEADER
            };
            let edge = if node.hovered() {
                Color32::WHITE
            } else if fields["play"] == *name {
                theme::ACCENT
            } else {
                theme::FAINT
            };
            painter.rect(rect, 6, fill, (1.0, edge), egui::StrokeKind::Inside);
            painter.with_clip_rect(rect.shrink(3.0)).text(
                rect.center(),
                Align2::CENTER_CENTER,
                name,
                FontId::proportional(13.0),
                theme::TEXT,
            );
            if let Some(at) = node.interact_pointer_pos().filter(|_| node.dragged() || node.drag_stopped()) {
                painter.line_segment([pos2(rect.right(), rect.center().y), at], (1.4, theme::ACCENT));
                let end = placed
                    .iter()
                    .map(|it| &it.0)
                    .find(|it| *it != name && *it != ANY && rect_of(it).is_some_and(|it| it.contains(at)));
                if let Some((to, all)) = end.filter(|_| node.drag_stopped()).zip(fields["transitions"].as_array_mut()) {
                    self.chosen = Some((object, all.len()));
                    all.push(json!({"from": (name != ANY).then_some(name), "to": to}));
                }
            }
            if name != ANY {
                node.context_menu(|ui| {
                    _ = ui.button("Start in this state").clicked().then(|| fields["play"] = json!(name))
                });
                if node.clicked() && !desk.document().is_played() {
                    desk.scene_state::<Staging>().pose =
                        Some(Pose { object, clip: name.clone(), seconds: 0.0, is_playing: true });
                }
            }
        }
    }
}

/// Adds the parameter that a condition tests, if the animator lacks it.
fn declare_parameter(fields: &mut Value, condition: &str) {
    let mut parts = condition.trim().trim_start_matches('!').split(['<', '>', '=', '!']);
    let name = parts.next().unwrap_or_default().trim();
    if !name.is_empty() && fields["parameters"][name].is_null() {
        fields["parameters"][name] = if parts.next().is_some() { 0.into() } else { false.into() };
    }
}

fn conditions(transition: &Value) -> String {
    Vec::from_iter(transition["when"].as_array().into_iter().flatten().filter_map(Value::as_str)).join(", ")
}

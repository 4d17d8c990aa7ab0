//! Laying the HUD out by dragging its elements.

use egui::{Color32, Key, Painter, Pos2, Rect, Stroke, StrokeKind, Ui, vec2};
use glam::Vec2;
use orogen::prelude::{Hud, HudRect};
use orogen::{GameObject, Result};
use serde_json::json;

use crate::console::report;
use crate::desk::Desk;
use crate::document::Document;
use crate::extensions::{Extensions, Tool};
use crate::icons::Icon;
use crate::theme;
use crate::view::Pointer;

const ANCHORS: [&str; 9] =
    ["top_left", "top", "top_right", "left", "center", "right", "bottom_left", "bottom", "bottom_right"];
const LABEL: &str = "Change hud_rect";

pub(super) fn register(extensions: &mut Extensions) {
    extensions.add_tool_with_icon("HUD layout", Icon::HUD, Key::U, HudTool::default());
}

#[derive(Default)]
struct HudTool {
    /// The dragged element, its area and the pointer's position at the press, and whether its corner is dragged.
    held: Option<(GameObject, Rect, Pos2, bool)>,
}

/// Returns an element's area, in egui points.
fn area(desk: &Desk, element: GameObject) -> Option<Rect> {
    let (area, scale) = (desk.world().hud_area(element)?, desk.context.pixels_per_point());
    Some(Rect::from_min_size(
        desk.view.rect.min + vec2(area.corner.x, area.corner.y) / scale,
        vec2(area.size.x, area.size.y) / scale,
    ))
}

/// Returns the smallest element under a point, so that a child wins over the group that contains it.
fn element_at(desk: &Desk, at: Pos2) -> Option<GameObject> {
    let areas = desk.world().each::<HudRect>().filter_map(|(element, _)| Some((area(desk, element)?, element)));
    areas
        .filter(|(area, _)| area.contains(at))
        .min_by(|a, b| a.0.area().total_cmp(&b.0.area()))
        .map(|(_, element)| element)
}

fn set(document: &mut Document, element: GameObject, key: &str, value: serde_json::Value) -> Result<orogen::HudArea> {
    document.change_each(&[element], "hud_rect", |fields| fields[key] = value.clone())?;
    document.game.world.sync();
    document.world().hud_area(element).ok_or_else(|| orogen::Error::new("the element does not show"))
}

/// Moves an element's corner to a pixel, and optionally sets its size in pixels. The position at zero offset and the
/// pixels per point are measured by setting trial offsets.
fn place(document: &mut Document, element: GameObject, corner: Vec2, size: Option<Vec2>) -> Result {
    document.step(LABEL, |document| {
        let probe = set(document, element, "offset", json!([0, 100]))?.corner.y;
        let scale = ((probe - set(document, element, "offset", json!([0, 0]))?.corner.y) / 100.0).max(1e-3);
        for (key, pixels) in size.into_iter().flat_map(|size| [("width", size.x), ("height", size.y)]) {
            set(document, element, key, json!((pixels / scale).round().max(4.0)))?;
        }
        let offset = (corner - set(document, element, "offset", json!([0, 0]))?.corner) / scale;
        set(document, element, "offset", json!(offset.round().to_array())).map(drop)
    })
}

impl Tool for HudTool {
    fn press(&mut self, desk: &mut Desk, pointer: &Pointer) -> Result<bool> {
        let is_at_corner =
            |element: &GameObject| area(desk, *element).is_some_and(|it| it.right_bottom().distance(pointer.at) < 9.0);
        let resized = desk.selected().filter(is_at_corner);
        let Some(element) = resized.or_else(|| element_at(desk, pointer.at)) else { return Ok(false) };
        desk.document_mut().selection.set([element]);
        self.held = area(desk, element).map(|area| (element, area, pointer.at, resized.is_some()));
        Ok(true)
    }

    fn drag(&mut self, desk: &mut Desk, pointer: &Pointer) -> Result {
        let Some((element, area, from, resizes)) = self.held.filter(|held| pointer.has_moved && held.2 != pointer.at)
        else {
            return Ok(());
        };
        let pixels = |points: egui::Vec2| Vec2::new(points.x, points.y) * desk.context.pixels_per_point();
        let (corner, by) = (pixels(area.min - desk.view.rect.min), pixels(pointer.at - from));
        let size = resizes.then(|| pixels(area.size()) + by);
        place(desk.document_mut(), element, if resizes { corner } else { corner + by }, size)
    }

    fn paint(&mut self, desk: &mut Desk, pointer: &Pointer, painter: &Painter) {
        let hovered = pointer.is_hovering.then(|| area(desk, element_at(desk, pointer.at)?)).flatten();
        hovered.map(|area| painter.rect_stroke(area, 0, Stroke::new(1.0, Color32::WHITE), StrokeKind::Outside));
        if let Some(area) = desk.selected().and_then(|element| area(desk, element)) {
            painter.rect_stroke(area, 0, Stroke::new(1.5, theme::ACCENT), StrokeKind::Outside);
            painter.rect_filled(Rect::from_center_size(area.right_bottom(), vec2(9.0, 9.0)), 1, theme::ACCENT);
        }
    }

    fn options(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let Some((element, area)) = desk.selected().and_then(|it| Some((it, desk.world().hud_area(it)?))) else {
            return drop(ui.label("Drag an element to move it, or its corner to size it."));
        };
        if ui
            .button("Anchor to the nearest edge")
            .on_hover_text("It then keeps its distance from there on any screen")
            .clicked()
        {
            let parent = desk.world().object(element).and_then(|it| desk.world().hud_area(it.parent()?));
            let (start, room) = parent.map_or((Vec2::ZERO, desk.view.screen.as_vec2()), |it| (it.corner, it.size));
            let third = ((area.center() - start) / room * 3.0).clamp(Vec2::ZERO, Vec2::splat(2.0)).as_uvec2();
            report(desk.document_mut().step(LABEL, |document| {
                set(document, element, "anchor", ANCHORS[(third.y * 3 + third.x) as usize].into())?;
                place(document, element, area.corner, None)
            }));
        }
    }
}

//! Editors for keys over the range 0 to 1: a curve for numbers, and a gradient for colours.

use egui::{Color32, Pos2, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};
use orogen::Color;
use serde_json::{Value, json};

use crate::theme;

const MOST_KEYS: usize = 8;

fn share_of(key: &Value) -> f32 {
    key[0].as_f64().unwrap_or_default() as f32
}

fn rounded(number: f32) -> f64 {
    (f64::from(number) * 100.0).round() / 100.0
}

/// Returns the values of the keys on either side of `share`, and the interpolation factor between them.
fn around(keys: &[Value], share: f32) -> Option<(&Value, &Value, f32)> {
    let after = keys.partition_point(|key| share_of(key) < share);
    let (from, to) = (keys.get(after.saturating_sub(1))?, keys.get(after).or(keys.last())?);
    Some((&from[1], &to[1], ((share - share_of(from)) / (share_of(to) - share_of(from)).max(1e-6)).clamp(0.0, 1.0)))
}

fn color_at(keys: &[Value], share: f32) -> Color {
    let read = |value: &Value| serde_json::from_value(value.clone()).unwrap_or(Color::WHITE);
    around(keys, share).map_or(Color::WHITE, |(from, to, part)| {
        let [r, g, b, a] = read(from).to_vec4().lerp(read(to).to_vec4(), part).into();
        Color::rgb(r, g, b).with_alpha(a)
    })
}

/// Converts a colour for display. An HDR colour is scaled down, so that it keeps its hue.
fn shown(color: Color) -> Color32 {
    let [red, green, blue, _] = (color * color.to_vec3().max_element().max(1.0).recip()).to_srgb_bytes();
    Color32::from_rgba_unmultiplied(red, green, blue, color.to_srgb_bytes()[3])
}

/// Shows the editor, and returns the index of the selected key. A drag moves a key, a click on empty space adds one,
/// and a right-click removes one.
pub(super) fn edit(ui: &mut Ui, label: &str, is_gradient: bool, keys: &mut Vec<Value>) -> Option<usize> {
    let (_, frame) = ui.allocate_space(vec2(ui.available_width(), if is_gradient { 38.0 } else { 74.0 }));
    let (id, rect) =
        (ui.scope_id().with((label, "keys")), frame.with_min_x(frame.left() + 18.0).shrink2(vec2(6.0, 5.0)));
    let about = "Drag a key, click to add one, or right-click to remove one";
    let area = ui.interact(rect.expand(5.0), id, Sense::CLICK).on_hover_text(about);
    area.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, format!("{label} editor")));
    let height_of = |key: &Value| key[1].as_f64().unwrap_or_default() as f32;
    // The vertical scale is frozen during a drag.
    let fitting = 1.25 * keys.iter().map(height_of).fold(1.0, f32::max);
    let (mut chosen, mut top) = ui.data(|data| data.get_temp::<(usize, f32)>(id)).unwrap_or((0, fitting));
    top = if ui.input(|input| input.pointer.any_down()) { top } else { fitting };
    let place = |key: &Value| {
        pos2(rect.lerp_inside(vec2(share_of(key), 0.0)).x, rect.bottom() - rect.height() * height_of(key) / top)
    };
    let read =
        |at: Pos2| ((at.x - rect.left()) / rect.width(), (top * (rect.bottom() - at.y) / rect.height()).max(0.0));

    ui.painter().rect_filled(rect, 2, theme::BAR);
    if is_gradient {
        for step in 0..64 {
            let [left, right] = [step, step + 1].map(|step| rect.left() + rect.width() * step as f32 / 64.0);
            let color = shown(color_at(keys, (step as f32 + 0.5) / 64.0));
            ui.painter().rect_filled(Rect::from_x_y_ranges(left..=right, rect.top()..=rect.bottom() - 6.0), 0, color);
        }
    } else {
        let (one, points) = (rect.bottom() - rect.height() / top, Vec::from_iter(keys.iter().map(place)));
        ui.painter().hline(rect.x_range(), one, Stroke::new(1.0, theme::HEADER));
        let [first, last] = [points.first(), points.last()].map(|end| end.map_or(one, |it| it.y));
        let line = [pos2(rect.left(), first)].into_iter().chain(points).chain([pos2(rect.right(), last)]);
        ui.painter().add(Shape::line(line.collect(), Stroke::new(1.6, theme::MADE)));
    }

    let mut removed = None;
    for index in 0..keys.len() {
        let at = place(&keys[index]);
        let grip = ui.interact(Rect::from_center_size(at, vec2(14.0, 14.0)), id.with(index), Sense::click_and_drag());
        grip.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Slider, true, format!("{label} key {}", index + 1)));
        let fill =
            if is_gradient { shown(color_at(keys, share_of(&keys[index])).with_alpha(1.0)) } else { theme::MADE };
        ui.painter().circle(
            at,
            4.5,
            fill,
            Stroke::new(1.5, if index == chosen { theme::ACCENT } else { Color32::WHITE }),
        );
        chosen = if grip.clicked() || grip.dragged() { index } else { chosen };
        removed = removed.or(grip.secondary_clicked().then_some(index));
        if let Some((share, height)) = grip.interact_pointer_pos().filter(|_| grip.dragged()).map(read) {
            let [least, most] =
                [index.checked_sub(1), Some(index + 1)].map(|it| it.and_then(|it| keys.get(it)).map(share_of));
            let value = if is_gradient { keys[index][1].clone() } else { rounded(height).into() };
            keys[index] = json!([rounded(share.min(most.unwrap_or(1.0)).max(least.unwrap_or(0.0))), value]);
        }
    }
    removed.map(|index| keys.remove(index));
    if let Some((share, height)) =
        area.interact_pointer_pos().filter(|_| area.clicked() && keys.len() < MOST_KEYS).map(read)
    {
        let share = rounded(share.clamp(0.0, 1.0));
        let value = if is_gradient { json!(color_at(keys, share as f32)) } else { rounded(height).into() };
        chosen = keys.partition_point(|key| share_of(key) < share as f32);
        keys.insert(chosen, json!([share, value]));
    }
    ui.data_mut(|data| data.insert_temp(id, (chosen, top)));
    (chosen < keys.len()).then_some(chosen)
}

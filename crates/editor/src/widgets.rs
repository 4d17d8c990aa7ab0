//! Widgets and dialogs that many panels use.

use egui::{
    Align, Align2, Color32, Context, FontId, Layout, Painter, Pos2, Rect, RichText, Sense, TextEdit, Ui, UiBuilder,
    pos2, vec2,
};

use crate::icons::Icon;
use crate::theme::{self, ROW};

pub(crate) const INDENT: f32 = 12.0;

pub(crate) fn modal<R>(context: &Context, title: &str, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let frame = egui::Frame::popup(&context.global_style()).inner_margin(16).corner_radius(6);
    let modal = egui::Modal::new(egui::Id::unique(title)).frame(frame).show(context, |ui| {
        ui.set_width(480.0);
        ui.heading(title);
        ui.add_space(8.0);
        contents(ui)
    });
    modal.inner
}

/// Shows a dialog's buttons, and returns the chosen label. The first is highlighted as the default. Escape chooses
/// "Cancel" or "Close".
pub(crate) fn buttons<'a>(ui: &mut Ui, labels: &[&'a str]) -> Option<&'a str> {
    ui.add_space(12.0);
    let row = |ui: &mut Ui| {
        let clicked = labels.iter().enumerate().rev().filter(|&(place, label)| {
            let button = egui::Button::new(*label).min_size(egui::vec2(88.0, 26.0));
            ui.add(if place == 0 { button.fill(theme::SELECTED) } else { button }).clicked()
        });
        clicked.last().map(|(_, label)| *label)
    };
    let clicked = ui.horizontal(|ui| ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), row).inner).inner;
    let escapes = ui.input(|input| input.key_pressed(egui::Key::Escape));
    clicked.or(labels.iter().copied().find(|label| escapes && ["Cancel", "Close"].contains(label)))
}

pub(crate) fn ask<'a>(context: &Context, title: &str, text: &str, labels: &[&'a str]) -> Option<&'a str> {
    modal(context, title, |ui| {
        ui.label(text);
        buttons(ui, labels)
    })
}

/// Focuses a text field, and selects its first `letters` characters so that typing replaces them.
pub(crate) fn focus_and_select(ui: &Ui, id: egui::Id, letters: usize) {
    use egui::text::{CCursor, CCursorRange};

    let mut state = egui::TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(letters))));
    state.store(ui.ctx(), id);
    ui.memory_mut(|memory| memory.request_focus(id));
}

/// Shows a collapsible header. Returns whether it is open, and whether its remove button was clicked.
pub(crate) fn header(ui: &mut Ui, title: &str, doc: &str, [starts_open, is_removable]: [bool; 2]) -> [bool; 2] {
    ui.add_space(3.0);
    let (id, (_, rect)) = (ui.scope_id().with(("header", title)), ui.allocate_space(vec2(ui.available_width(), 24.0)));
    let response = ui.interact(rect, id, Sense::CLICK);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::DisclosureTriangle, true, title));
    let is_open = ui.data(|data| data.get_temp(id)).unwrap_or(starts_open) != response.clicked();
    ui.data_mut(|data| data.insert_temp(id, is_open));
    ui.painter().rect_filled(rect, 3, theme::HEADER);
    (if is_open { Icon::OPEN } else { Icon::CLOSED }).paint(
        ui.painter(),
        rect.left_center() + vec2(10.0, 0.0),
        14.0,
        theme::FAINT,
    );
    ui.painter().text(
        rect.left_center() + vec2(21.0, 0.0),
        egui::Align2::LEFT_CENTER,
        title,
        egui::FontId::proportional(14.0),
        egui::Color32::WHITE,
    );
    if !doc.is_empty() {
        response.on_hover_text(doc.replace('`', ""));
    }
    let cross = Rect::from_min_max(pos2(rect.right() - 24.0, rect.top()), rect.max);
    let remove =
        || Icon::REMOVE.small_button(ui, cross, id.with("remove"), &format!("Remove {title}")).on_hover_text("Remove");
    [is_open, is_removable && remove().clicked()]
}

/// A label at `indent` with a tooltip, and `widget` to its right. Returns the label's response too.
pub(crate) fn labelled<R>(
    ui: &mut Ui,
    (label, doc): (&str, &str),
    [indent, spare]: [f32; 2],
    is_overridden: bool,
    widget: impl FnOnce(&mut Ui) -> R,
) -> (egui::Response, R) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW));
    let split = rect.left() + (0.4 * rect.width()).min(170.0);
    let left = Rect::from_min_max(rect.min + vec2(indent, 0.0), pos2(split - 4.0, rect.bottom()));
    if is_overridden {
        ui.painter().vline(rect.left() + 1.0, rect.y_range(), (2.0, theme::MADE));
    }
    let mut part = |rect, salt| {
        ui.new_child(
            UiBuilder::new().id_salt((label, salt)).max_rect(rect).layout(Layout::left_to_right(Align::Center)),
        )
    };
    let text = egui::Label::new(if is_overridden { RichText::new(label).color(theme::MADE) } else { label.into() })
        .truncate()
        .show_tooltip_when_elided(doc.is_empty())
        .sense(Sense::CLICK);
    let mut response = part(left, 0).add(text);
    if !doc.is_empty() {
        response = response.on_hover_text(format!("{label}: {}", doc.replace('`', "")));
    }
    let mut right = part(Rect::from_min_max(pos2(split, rect.top()), rect.max - vec2(spare, 0.0)), 1);
    (response, right.name_inputs(label, widget))
}

pub(crate) fn row<R>(ui: &mut Ui, label: &str, doc: &str, widget: impl FnOnce(&mut Ui) -> R) -> R {
    labelled(ui, (label, doc), [INDENT, 0.0], false, widget).1
}

/// Shows a text field, and returns its edited text only when it loses the focus.
pub(crate) fn entered(ui: &mut Ui, shown: &str, hint: &'static str) -> Option<String> {
    let id = ui.scope_id().with("entered");
    let mut text = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| shown.to_owned());
    let response = ui.add(TextEdit::singleline(&mut text).hint_text(hint).desired_width(ui.available_width()));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    }
    (response.lost_focus() && text != shown).then_some(text)
}

/// Draws text on a dark background, so that it is legible over any image.
pub(crate) fn caption(painter: &Painter, at: Pos2, anchor: Align2, text: &str) {
    let galley = painter.layout_no_wrap(text.to_owned(), FontId::proportional(13.0), Color32::WHITE);
    let rect = anchor.anchor_size(at, galley.size());
    if !text.is_empty() {
        painter.rect_filled(rect.expand2(vec2(6.0, 3.0)), 4, Color32::from_black_alpha(170));
        painter.galley(rect.min, galley, Color32::WHITE);
    }
}

/// Shows the placeholder text of an empty panel.
pub(crate) fn hint(ui: &mut Ui, text: &str) {
    ui.add_space(10.0);
    ui.vertical_centered(|ui| ui.weak(text));
}

/// Shows a row with a slider, and returns whether the slider was moved.
pub(crate) fn slider_row(ui: &mut Ui, label: &str, doc: &str, slider: egui::Slider) -> bool {
    row(ui, label, doc, |ui| {
        ui.spacing_mut().slider_width = (ui.available_width() - 72.0).max(10.0);
        ui.add(slider).changed()
    })
}

/// Shows a row with a drop-down list of named values, and returns whether the value changed.
pub(crate) fn choice_row<T: PartialEq + Copy>(
    ui: &mut Ui,
    label: &str,
    doc: &str,
    value: &mut T,
    all: &[(&str, T)],
) -> bool {
    let (before, shown) = (*value, all.iter().find(|(_, it)| it == value).map_or("", |(name, _)| name));
    row(ui, label, doc, |ui| {
        let list = egui::ComboBox::from_id_salt(label).width(ui.available_width()).selected_text(shown).truncate();
        list.show_ui(ui, |ui| all.iter().for_each(|&(name, it)| _ = ui.selectable_value(value, it, name)));
    });
    *value != before
}

/// Whether Enter was pressed while no widget has the keyboard focus.
pub(crate) fn is_confirmed(context: &Context) -> bool {
    context.input(|input| input.key_pressed(egui::Key::Enter)) && context.memory(|memory| memory.focused().is_none())
}

/// Returns the distance from a point to a polyline, and the index of the nearest segment.
pub(crate) fn nearest_piece(points: &[Pos2], at: Pos2) -> Option<(f32, usize)> {
    let to_piece = |ends: &[Pos2]| {
        let along = ends[1] - ends[0];
        at.distance(ends[0] + along * ((at - ends[0]).dot(along) / along.length_sq().max(1e-6)).clamp(0.0, 1.0))
    };
    points.windows(2).map(to_piece).zip(0..).min_by(|a, b| a.0.total_cmp(&b.0))
}

/// A printed line, in the colour of an error or a warning if it is one.
pub(crate) fn colored(ui: &Ui, line: &str) -> RichText {
    RichText::new(line).color(match line.split_once(':') {
        Some(("error", _)) => ui.visuals().error_fg_color,
        Some(("warning", _)) => ui.visuals().warn_fg_color,
        _ => theme::TEXT,
    })
}

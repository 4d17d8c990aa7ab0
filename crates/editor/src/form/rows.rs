//! Laying a form out as rows of a label and a widget, with rows below those that have parts.

use egui::{Align, Layout, Rect, Sense, Ui, UiBuilder, pos2, vec2};
use serde_json::Value;

use super::{Filler, Form, Kind};
use crate::icons::Icon;
use crate::theme::{self, ROW};

const INDENT: f32 = 12.0;
/// More items than this are for a text editor.
const MOST_ITEMS: usize = 100;

/// A label at `indent` with a tooltip, and `widget` to its right. Returns the label's response too.
fn labelled<R>(
    ui: &mut Ui,
    (label, doc): (&str, &str),
    [indent, spare]: [f32; 2],
    widget: impl FnOnce(&mut Ui) -> R,
) -> (egui::Response, R) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW));
    let split = rect.left() + (0.4 * rect.width()).min(170.0);
    let left = Rect::from_min_max(rect.min + vec2(indent, 0.0), pos2(split - 4.0, rect.bottom()));
    let mut part = |rect, salt| {
        ui.new_child(
            UiBuilder::new().id_salt((label, salt)).max_rect(rect).layout(Layout::left_to_right(Align::Center)),
        )
    };
    let text = egui::Label::new(label).truncate().show_tooltip_when_elided(doc.is_empty()).sense(Sense::CLICK);
    let mut response = part(left, 0).add(text);
    if !doc.is_empty() {
        response = response.on_hover_text(format!("{label}: {}", doc.replace('`', "")));
    }
    let mut right = part(Rect::from_min_max(pos2(split, rect.top()), rect.max - vec2(spare, 0.0)), 1);
    (response, right.name_inputs(label, widget))
}

pub(crate) fn row<R>(ui: &mut Ui, label: &str, doc: &str, widget: impl FnOnce(&mut Ui) -> R) -> R {
    labelled(ui, (label, doc), [INDENT, 0.0], widget).1
}

impl Form {
    /// The form that `value` has, of those that this one allows.
    pub(super) fn chosen(&self, value: &Value) -> Option<&Self> {
        match &self.kind {
            Kind::Optional(inner) => (!value.is_null()).then_some(inner),
            Kind::Either(forms) => {
                let constant = forms.iter().find(|form| matches!(form.kind, Kind::Constant(_)) && form.fits(value));
                constant.or_else(|| forms.iter().find(|form| form.fits(value)))
            }
            _ => Some(self),
        }
    }

    fn has_parts(&self, value: &Value) -> bool {
        match self.chosen(value).map(|form| &form.kind) {
            Some(Kind::Record(_) | Kind::Tuple(_)) => true,
            Some(Kind::List(_) | Kind::Map(_)) => {
                value.as_array().map(Vec::len).or(value.as_object().map(|map| map.len())) > Some(0)
            }
            _ => false,
        }
    }
}

/// What a list's item was asked to do.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Remove,
    Rise,
}

impl Filler<'_> {
    /// Shows a whole form, and says whether the value was changed.
    pub fn fill(&mut self, ui: &mut Ui, form: &Form, value: &mut Value) -> bool {
        if matches!(form.kind, Kind::Record(_)) {
            self.parts(ui, form, value, 1)
        } else {
            self.property(ui, "Value", form, value, 1, None)
        }
    }

    fn property(
        &mut self,
        ui: &mut Ui,
        label: &str,
        form: &Form,
        value: &mut Value,
        depth: u8,
        fate: Option<&mut Option<Fate>>,
    ) -> bool {
        let (id, indent, had_parts) = (ui.scope_id().with(label), INDENT * f32::from(depth), form.has_parts(value));
        let (right, count) = (ui.available_rect_before_wrap().right(), value.as_array().map(Vec::len));
        let text = match form.chosen(value).map(|form| &form.kind) {
            Some(Kind::Numbers(3.., number)) if !number.unit.is_empty() => format!("{label} ({})", number.unit),
            _ => label.to_owned(),
        };
        let spare = if fate.is_some() { 2.0 * ROW } else { 0.0 };
        let (response, mut changed) =
            labelled(ui, (&text, &form.doc), [indent, spare], |ui| self.widget(ui, label, form, value));
        if let Some(default) = form.default.as_ref().filter(|default| *default != value) {
            response.context_menu(|ui| {
                if ui.button("Reset to the default").clicked() {
                    (*value, changed) = (default.clone(), true);
                }
            });
        }
        let square = |x: f32| Rect::from_center_size(pos2(x, response.rect.center().y), vec2(16.0, ROW));
        if let Some(fate) = fate {
            for (icon, verb, x, outcome) in
                [(Icon::UP, "Move up", 1.4, Fate::Rise), (Icon::REMOVE, "Remove", 0.5, Fate::Remove)]
            {
                let button = icon.small_button(ui, square(right - x * ROW), id.with(verb), &format!("{verb} {label}"));
                *fate = if button.on_hover_text(verb).clicked() { Some(outcome) } else { *fate };
            }
        }
        if form.has_parts(value) {
            // What has just come to be, or still lacks something, is what the user is after.
            let has_grown = !had_parts || value.as_array().map(Vec::len) > count;
            let is_new = value.as_object().is_some_and(|fields| fields.values().all(|field| field == ""));
            let was_open = has_grown || ui.data(|data| data.get_temp(id)).unwrap_or(is_new || form.starts_open);
            let icon = if was_open { Icon::OPEN } else { Icon::CLOSED };
            let arrow =
                icon.small_button(ui, square(response.rect.left() - 8.0), id.with("fold"), &format!("Fold {label}"));
            let is_open = was_open != (arrow.clicked() || response.clicked());
            ui.data_mut(|data| data.insert_temp(id, is_open));
            if let Some(form) = form.chosen(value).filter(|_| is_open) {
                changed |= ui.push_id(label, |ui| self.parts(ui, form, value, depth + 1)).inner;
            }
        }
        changed
    }

    fn parts(&mut self, ui: &mut Ui, form: &Form, value: &mut Value, depth: u8) -> bool {
        let mut changed = false;
        match (&form.kind, value) {
            (Kind::Record(fields), Value::Object(given)) => {
                for (name, form) in fields {
                    let mut field = given.get(name).or(form.default.as_ref()).cloned().unwrap_or_default();
                    if self.property(ui, &theme::words(name), form, &mut field, depth, None) {
                        changed = true;
                        given.insert(name.clone(), field);
                    }
                }
            }
            (Kind::Tuple(forms), Value::Array(items)) => {
                for (place, (form, item)) in forms.iter().zip(items).enumerate() {
                    changed |= self.property(ui, &(place + 1).to_string(), form, item, depth, None);
                }
            }
            (Kind::List(form), Value::Array(items)) => {
                let mut asked = None;
                for (place, item) in items.iter_mut().enumerate().take(MOST_ITEMS) {
                    let mut fate = None;
                    let form = form.variants.get(place).unwrap_or(form);
                    changed |= self.property(ui, &(place + 1).to_string(), form, item, depth, Some(&mut fate));
                    asked = fate.map(|fate| (place, fate)).or(asked);
                }
                match asked {
                    Some((place, Fate::Remove)) => drop(items.remove(place)),
                    Some((place, Fate::Rise)) => items.swap(place, place.saturating_sub(1)),
                    None if items.len() > MOST_ITEMS => drop(ui.weak(format!("and {} more", items.len() - MOST_ITEMS))),
                    None => {}
                }
                changed |= asked.is_some();
            }
            (Kind::Map(form), Value::Object(entries)) => entries.retain(|key, entry| {
                let mut fate = None;
                changed |= self.property(ui, key, form, entry, depth, Some(&mut fate)) || fate == Some(Fate::Remove);
                fate != Some(Fate::Remove)
            }),
            _ => {}
        }
        changed
    }
}

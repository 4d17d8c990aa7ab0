//! The widget for each kind of value, and detecting whether it changed the value.

use egui::{ComboBox, DragValue, RichText, TextEdit, Ui, vec2};
use orogen::Color;
use serde_json::Value;

use super::{Filler, Form, Kind, Number};
use crate::theme;
use crate::widgets::entered;

impl Filler<'_> {
    pub(super) fn widget(
        &mut self,
        ui: &mut Ui,
        label: &str,
        form: &Form,
        in_effect: &Value,
        value: &mut Value,
    ) -> bool {
        let before = value.clone();
        let (parts, may_be_none) = match &form.kind {
            Kind::Either(forms) => (&forms[..], forms.iter().any(|it| matches!(it.kind, Kind::Constant(Value::Null)))),
            Kind::Optional(inner) => (std::slice::from_ref(&**inner), true),
            _ => (std::slice::from_ref(form), false),
        };
        let named = parts.iter().find_map(|part| part.names.as_deref().filter(|_| matches!(part.kind, Kind::Text)));
        // The text for an unset field: its effective value, or else the default that its description gives.
        let holding = match in_effect {
            Value::Null => form.default_in_words().unwrap_or("not set").replace('`', ""),
            Value::Bool(truth) => if *truth { "on" } else { "off" }.into(),
            Value::Array(parts) => {
                Vec::from_iter(parts.iter().map(|it| format!("{:.1}", it.as_f64().unwrap_or_default()))).join(", ")
            }
            other => other.as_str().map_or_else(|| other.to_string(), str::to_owned),
        };
        match &form.kind {
            _ if named.is_some_and(|of| self.name(ui, of, may_be_none, value)) => {}
            Kind::Flag => {
                let mut truth = value.as_bool().unwrap_or_default();
                ui.checkbox(&mut truth, "").accessible_name(label).changed().then(|| *value = truth.into());
            }
            Kind::Number(limits) => number(ui, label, limits, value),
            Kind::Numbers(count, limits) => {
                let mut all: Vec<_> = (0..*count).map(|at| value[at].as_f64().unwrap_or_default()).collect();
                if numbers(ui, label, limits, &mut all).is_some() {
                    *value = all.into_iter().map(|number| limits.to_json(number)).collect();
                }
            }
            Kind::Text => {
                let mut text = value.as_str().unwrap_or_default().replace('\n', "\\n");
                let response = ui.add(TextEdit::singleline(&mut text).desired_width(ui.available_width()));
                response.changed().then(|| *value = text.replace("\\n", "\n").into());
            }
            Kind::Color => color(ui, label, value),
            Kind::Constant(_) => {}
            Kind::Reference(kind, built_in) => self.reference(ui, label, (kind, built_in), kind == "object", value),
            Kind::Record(_) | Kind::Tuple(_) => {
                let summary = ["name", "prop", "file"]
                    .into_iter()
                    .find_map(|key| value[key].as_str().filter(|it| !it.is_empty()));
                ui.add(egui::Label::new(RichText::new(summary.unwrap_or_default()).weak()).truncate());
            }
            Kind::List(item) => {
                let mut items = value.as_array().cloned().unwrap_or_default();
                if ui.button("Add").accessible_name(format!("Add to {label}")).clicked() {
                    items.push(item.blank());
                    *value = items.clone().into();
                }
                ui.weak(items.len().to_string());
            }
            Kind::Map(entry) if let Some(of) = &form.names => {
                ui.menu_button("Add", |ui| {
                    let absent =
                        self.document.names(of, self.object).into_iter().filter(|name| before.get(name).is_none());
                    absent.filter(|name| ui.button(name).clicked()).for_each(|name| value[name] = entry.blank());
                });
            }
            Kind::Map(entry) => {
                if let Some(key) = entered(ui, "", "Name, then Enter to add").filter(|key| value.get(key).is_none()) {
                    value[key] = entry.blank();
                }
            }
            Kind::Optional(inner) => self.optional(ui, label, inner, (in_effect, &holding), value),
            Kind::Either(forms) => self.either(ui, label, (forms, form.chosen(value)), &holding, value),
            Kind::Any => {
                // Text that is not valid JSON is treated as a string.
                let typed = entered(ui, &value.to_string(), "JSON");
                typed.into_iter().for_each(|text| *value = serde_json::from_str(&text).unwrap_or(text.into()));
            }
        }
        *value != before
    }

    fn optional(
        &mut self,
        ui: &mut Ui,
        label: &str,
        inner: &Form,
        (in_effect, holding): (&Value, &str),
        value: &mut Value,
    ) {
        if let Kind::Reference(kind, built_in) = &inner.kind {
            return self.reference(ui, label, (kind, built_in), true, value);
        }
        let mut is_set = !value.is_null();
        if ui.checkbox(&mut is_set, "").accessible_name(format!("Set {label}")).changed() {
            let start = [in_effect.clone(), serde_json::from_str(&holding.replace(',', "")).unwrap_or_default()];
            let start = start.into_iter().find(|start| !start.is_null() && inner.fits(start));
            *value = if is_set { start.unwrap_or_else(|| inner.blank()) } else { Value::Null };
        }
        if is_set {
            self.widget(ui, label, inner, &Value::Null, value);
        } else {
            ui.add(egui::Label::new(RichText::new(holding).weak()).truncate());
        }
    }

    fn either(
        &mut self,
        ui: &mut Ui,
        label: &str,
        (forms, chosen): (&[Form], Option<&Form>),
        holding: &str,
        value: &mut Value,
    ) {
        let inline = chosen.filter(|form| !matches!(form.kind, Kind::Constant(_) | Kind::Record(_)));
        let is_vector = inline.is_some_and(|form| matches!(form.kind, Kind::Numbers(..)));
        let width = if is_vector { 0.0 } else { ui.available_width() * if inline.is_some() { 0.45 } else { 1.0 } };
        let text = chosen.filter(|_| !is_vector).map(Form::label).unwrap_or_default();
        let text = if value.is_null() { RichText::new(holding).weak() } else { text.into() };
        let mut picked = None;
        ComboBox::from_id_salt("either").width(width).selected_text(text).truncate().show_ui(ui, |ui| {
            for form in forms {
                let is_chosen = chosen.is_some_and(|chosen| std::ptr::eq(chosen, form));
                let response = ui.selectable_label(is_chosen, form.label());
                let response = if form.doc.is_empty() { response } else { response.on_hover_text(&form.doc) };
                picked = if response.clicked() && !is_chosen { Some(form.blank()) } else { picked.take() };
            }
        });
        match (picked, inline) {
            (Some(blank), _) => *value = blank,
            (None, Some(form)) => _ = self.widget(ui, label, form, &Value::Null, value),
            (None, None) => {}
        }
    }
}

impl Number {
    fn to_json(&self, number: f64) -> Value {
        if self.is_whole { (number.round() as i64).into() } else { number.into() }
    }

    fn field<'a>(&self, number: &'a mut f64, has_unit: bool) -> DragValue<'a> {
        let pace = if self.is_whole {
            0.2
        } else if self.unit.starts_with('°') {
            0.5
        } else {
            0.01
        };
        let pace = if *number != 0.0 && number.abs() < 0.1 { 0.001 } else { (number.abs() * 0.004).max(pace) };
        let unit = if !has_unit || self.unit.is_empty() {
            String::new()
        } else if self.unit == "°" {
            "°".into()
        } else {
            format!(" {}", self.unit)
        };
        let range = self.least.unwrap_or(-1e30)..=self.most.unwrap_or(1e30);
        let field =
            DragValue::new(number).speed(pace).suffix(unit).range(range).clamp_existing_to_range(false).clip_text(true);
        // Use the shortest form of the number. egui would pad it with zeros.
        let field = field.custom_formatter(|number, _| ((number * 1e5).round() / 1e5 + 0.0).to_string());
        if self.is_whole { field.max_decimals(0) } else { field }
    }
}

/// Shows a number field, with a slider if the range is small enough for one to be useful.
fn number(ui: &mut Ui, label: &str, limits: &Number, value: &mut Value) {
    const FIELD: f32 = 58.0;

    let old = value.as_f64().unwrap_or_default();
    let mut new = old;
    if let Some((least, most)) = limits.least.zip(limits.most).filter(|(least, most)| most - least <= 180.0) {
        ui.spacing_mut().slider_width = (ui.available_width() - FIELD - ui.spacing().item_spacing.x).max(10.0);
        let slider = egui::Slider::new(&mut new, least..=most).show_value(false).clamping(egui::SliderClamping::Edits);
        ui.add(slider).accessible_name(format!("{label} slider"));
    }
    ui.add_sized(vec2(ui.available_width(), 20.0), limits.field(&mut new, true)).accessible_name(label);
    if new != old && new.is_finite() {
        *value = limits.to_json(new);
    }
}

/// Shows a row of number fields, and returns the index of the one that was changed.
pub(crate) fn numbers(ui: &mut Ui, label: &str, limits: &Number, all: &mut [f64]) -> Option<usize> {
    let (count, mut changed) = (all.len(), None);
    ui.spacing_mut().item_spacing.x = 3.0;
    ui.spacing_mut().button_padding.x = 3.0;
    ui.spacing_mut().interact_size.x = 20.0;
    let width = (ui.available_width() + 3.0) / count as f32 - 3.0;
    for (place, number) in all.iter_mut().enumerate() {
        let mut new = *number;
        let response = ui.add_sized(vec2(width, 20.0), limits.field(&mut new, count < 3));
        if count == 3 {
            let rect = response.rect;
            ui.painter().vline(
                rect.left() + 1.0,
                rect.y_range().shrink(2.0),
                egui::Stroke::new(2.0, theme::AXES[place]),
            );
        }
        response.accessible_name(format!("{label} {}", ["X", "Y", "Z", "W"][place]));
        if new != *number && new.is_finite() {
            (*number, changed) = (new, Some(place));
        }
    }
    changed
}

/// Shows a colour picker, and an intensity factor for HDR colours.
fn color(ui: &mut Ui, label: &str, value: &mut Value) {
    let color: Color = serde_json::from_value(value.clone()).unwrap_or(Color::WHITE);
    let peak = color.to_vec3().max_element().max(1.0);
    let (mut bytes, mut factor) = ((color * peak.recip()).to_srgb_bytes(), peak);
    ui.spacing_mut().slider_width = 220.0;
    let swatch = (ui.available_width() - 52.0).max(20.0);
    let width = std::mem::replace(&mut ui.spacing_mut().interact_size.x, swatch);
    let picked = ui.color_edit_button_srgba_unmultiplied(&mut bytes).accessible_name(label).changed();
    ui.spacing_mut().interact_size.x = width;
    let field = DragValue::new(&mut factor).prefix("×").speed(0.05).range(1.0..=1e6).max_decimals(1);
    let response =
        ui.add_sized(vec2(ui.available_width(), 20.0), field).on_hover_text("Brighter than white, for what glows");
    if response.accessible_name(format!("{label} brightness")).changed() || picked {
        *value = serde_json::to_value(Color::from_srgb_bytes(bytes) * factor).unwrap_or_default();
    }
}

//! Laying out a form as rows of a label and a widget. A compound value gets nested rows.

use egui::{Rect, Ui, pos2, vec2};
use serde_json::{Map, Value};

use super::{Filler, Form, Kind, Verdict, curves};
use crate::icons::Icon;
use crate::theme::{self, ROW};
use crate::widgets::{INDENT, labelled};

/// The maximum number of list items shown. A longer list needs a text editor.
const MOST_ITEMS: usize = 100;

/// Shows the context menu of an overridden field's label.
pub(crate) fn override_menu(ui: &mut Ui) -> Option<Verdict> {
    let all = [("Apply to the prefab", Verdict::Apply), ("Revert to the prefab's", Verdict::Revert)];
    all.into_iter().filter(|(label, _)| ui.button(*label).clicked()).last().map(|(_, verdict)| verdict)
}

/// Whether a field matters, given the values of the others.
fn applies(form: &Form, fields: &[(String, Form)], given: &Map<String, Value>) -> bool {
    form.when.iter().all(|(key, wanted)| {
        let default = || fields.iter().find(|(name, _)| name == key)?.1.default.as_ref();
        let value = given.get(key).or_else(default).unwrap_or(&Value::Null);
        let is_set = !(value.is_null() || *value == false || value.as_f64() == Some(0.0));
        wanted.as_array().map_or(*wanted == is_set, |values| values.contains(value))
    })
}

impl Form {
    /// Returns the alternative of this form that `value` matches.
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

/// The action that the user requested for a list item.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Remove,
    Rise,
}

impl Filler<'_> {
    /// Shows a whole form, and returns whether the value was changed.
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
        key: &str,
        form: &Form,
        value: &mut Value,
        depth: u8,
        fate: Option<&mut Option<Fate>>,
    ) -> bool {
        let (label, notes) = (&*if fate.is_some() { key.to_owned() } else { theme::words(key) }, self.notes);
        let has = |keys: &[String]| depth == 1 && keys.iter().any(|known| known == key);
        let (is_overridden, is_mixed) = (has(&notes.overridden), has(&notes.mixed));
        let in_effect = if depth == 1 { &notes.in_effect[key] } else { &Value::Null };
        let (id, indent, had_parts) = (ui.scope_id().with(label), INDENT * f32::from(depth), form.has_parts(value));
        let (right, count) = (ui.available_rect_before_wrap().right(), value.as_array().map(Vec::len));
        let text = match form.chosen(value).map(|form| &form.kind) {
            Some(Kind::Numbers(3.., number)) if !number.unit.is_empty() => format!("{label} ({})", number.unit),
            _ => label.to_owned(),
        };
        let text = if is_mixed { format!("{text} (mixed)") } else { text };
        let spare = if fate.is_some() { 2.0 * ROW } else { 0.0 };
        let (response, mut changed) = labelled(ui, (&text, &form.doc), [indent, spare], is_overridden, |ui| {
            self.widget(ui, label, form, in_effect, value)
        });
        let default = form.default.as_ref().filter(|default| *default != value);
        if default.is_some() || is_overridden {
            response.context_menu(|ui| {
                if let Some(default) = default.filter(|_| ui.button("Reset to the default").clicked()) {
                    (*value, changed) = (default.clone(), true);
                }
                self.verdict = is_overridden.then(|| Some((key.to_owned(), override_menu(ui)?))).flatten();
            });
        }
        if let Some((is_gradient, keys)) = form.is_gradient().zip(value.as_array_mut()) {
            return self.keys(ui, label, form, is_gradient, keys) || changed;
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
            // Unfold a value that was just added or is still blank, as the user will want to fill it in.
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

    /// Shows a curve or a gradient, with the value of the selected key below it.
    fn keys(&mut self, ui: &mut Ui, label: &str, form: &Form, is_gradient: bool, keys: &mut Vec<Value>) -> bool {
        let before = keys.clone();
        keys.sort_by(|a, b| a[0].as_f64().partial_cmp(&b[0].as_f64()).unwrap_or(std::cmp::Ordering::Equal));
        let chosen = (!keys.is_empty()).then(|| curves::edit(ui, label, is_gradient, keys)).flatten();
        if let (Some(place), Kind::List(key)) = (chosen, &form.kind)
            && let (Kind::Tuple(parts), Some(value)) = (&key.kind, keys[place].get_mut(1))
        {
            ui.push_id(label, |ui| self.property(ui, &format!("key {}", place + 1), &parts[1], value, 2, None));
        }
        *keys != before
    }

    fn parts(&mut self, ui: &mut Ui, form: &Form, value: &mut Value, depth: u8) -> bool {
        let mut changed = false;
        match (&form.kind, value) {
            (Kind::Record(fields), Value::Object(given)) => {
                for (name, form) in fields {
                    if !self.shows_all && !applies(form, fields, given) {
                        continue;
                    }
                    let mut field = given.get(name).or(form.default.as_ref()).cloned().unwrap_or_default();
                    if self.property(ui, name, form, &mut field, depth, None) {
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

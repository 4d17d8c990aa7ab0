//! A titled form for one component, one definition or the environment, and applying what is typed in it.

use std::rc::Rc;
use std::time::{Duration, Instant};

use egui::{Rect, Sense, Ui, pos2, vec2};
use orogen::{Environment, Result, Script, World};
use rustc_hash::FxHashMap;
use schemars::SchemaGenerator;
use serde_json::Value;

use super::Desk;
use crate::form::{Filler, Form, Kind};
use crate::icons::Icon;
use crate::{Document, Target, theme};

/// Fields that the scene does not have yet.
struct Draft {
    fields: Value,
    /// Why not. With none, they wait for the end of a drag.
    fault: Option<String>,
}

#[derive(Default)]
pub(crate) struct Sections {
    /// By the name of a component or a section.
    forms: FxHashMap<String, Rc<Form>>,
    drafts: FxHashMap<Target, Draft>,
    /// What last took too long to change to do so in each frame of a drag.
    slow: Option<Target>,
}

/// A bar that folds. Returns whether it is open, and whether its cross was clicked.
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

/// The fields of each of an object's scripts are those of its file.
fn with_script_fields(form: &Form, script: Option<&Script>) -> Form {
    let mut form = form.clone();
    let mut all = script
        .into_iter()
        .flat_map(Script::entries)
        .map(|entry| Form::from_schema(&entry.file().get().fields_schema(), ""));
    if let Kind::Record(fields) = &mut form.kind {
        fields.retain(|(name, _)| name != "fields");
        fields.splice(1..1, all.next().map(|own| ("fields".into(), Form { starts_open: true, ..own })));
    }
    if let Some(Form { kind: Kind::List(entry), .. }) = form.field_mut("also") {
        let fill = |own: Form| {
            let mut entry = Form::clone(entry);
            entry
                .field_mut("fields")
                .into_iter()
                .for_each(|fields| *fields = Form { starts_open: true, ..own.clone() });
            entry
        };
        entry.variants = all.map(fill).collect();
    }
    form
}

impl Sections {
    pub fn form(&mut self, world: &World, target: &Target) -> Rc<Form> {
        let (registry, key) = (
            world.registry(),
            match target {
                Target::Component(_, name) | Target::Definition(name, _) => name,
                Target::Environment => "environment",
            },
        );
        let form = self.forms.entry(key.to_owned()).or_insert_with(|| {
            let form = match target {
                Target::Component(..) => registry.component(key).map(|kind| Form::of(|it| kind.schema(it))),
                Target::Definition(..) => {
                    registry.sections().find(|it| it.name() == key).map(|kind| Form::of(|it| kind.schema(it)))
                }
                Target::Environment => Some(Form::of(SchemaGenerator::subschema_for::<Environment>)),
            };
            form.unwrap_or_default().into()
        });
        match target {
            Target::Component(object, name) if name == "script" => with_script_fields(form, world.get(*object)).into(),
            _ => form.clone(),
        }
    }

    pub fn has_draft(&self, target: &Target) -> bool {
        self.drafts.contains_key(target)
    }

    /// Forgets all that was typed and not taken, but of those that `stay`.
    pub fn drop_drafts(&mut self, stay: impl Fn(&Target) -> bool) {
        self.drafts.retain(|target, _| stay(target));
    }

    /// Gives the scene these fields, or else keeps them to be mended. What changed in a component goes to every
    /// selected object that has one.
    pub fn propose(&mut self, document: &mut Document, target: &Target, fields: Value) {
        const TOO_SLOW: Duration = Duration::from_millis(250);

        let began = Instant::now();
        let fault = apply(document, target, &fields).err().map(|error| error.to_string().replace('`', ""));
        self.slow = (began.elapsed() > TOO_SLOW).then(|| target.clone());
        self.drafts.remove(target);
        self.drafts.extend(fault.is_some().then(|| (target.clone(), Draft { fields, fault })));
    }

    /// Applies what waited for a drag or some typing to end.
    pub fn catch_up(&mut self, document: &mut Document) {
        let waiting: Vec<_> = self.drafts.extract_if(|_, draft| draft.fault.is_none()).collect();
        waiting.into_iter().for_each(|(target, draft)| self.propose(document, &target, draft.fields));
    }

    /// Shows the form without a header, and returns the fields.
    pub fn body(&mut self, ui: &mut Ui, desk: &mut Desk, target: &Target) -> Value {
        let (form, document) = (self.form(desk.document.world(), target), &mut *desk.document);
        let draft = self.drafts.get(target);
        let mut fields = match draft.map_or_else(|| document.fields(target), |draft| Ok(draft.fields.clone())) {
            Ok(fields) => fields,
            Err(error) => {
                ui.colored_label(ui.visuals().error_fg_color, error.to_string());
                return Value::Null;
            }
        };
        let (fault, before) = (draft.and_then(|draft| draft.fault.clone()), fields.clone());
        let mut filler = Filler { world: document.world(), project: desk.project, folder: document.folder() };
        if ui.push_id(target, |ui| filler.fill(ui, &form, &mut fields)).inner {
            // Another script has other fields, unless it is the same one found again.
            let is_script = matches!(target, Target::Component(_, name) if name == "script");
            if is_script && before["file"] != fields["file"] && document.unread(target).is_none_or(|it| !it.is_whole())
            {
                fields["fields"] = Value::Object(Default::default());
            }
            if self.slow.as_ref() == Some(target) {
                self.drafts.insert(target.clone(), Draft { fields: fields.clone(), fault: None });
            } else {
                self.propose(document, target, fields.clone());
            }
        }
        if let Some(fault) = fault {
            let response = egui::Frame::new().fill(theme::BAR).corner_radius(3).inner_margin(6).show(ui, |ui| {
                ui.take_available_width();
                ui.colored_label(ui.visuals().warn_fg_color, format!("Not applied yet: {fault}"));
                ui.button("Discard").clicked().then(|| self.drafts.remove(target));
            });
            let is_new = ui.data_mut(|data| {
                std::mem::replace(data.get_temp_mut_or_default::<String>(ui.scope_id()), fault.clone()) != fault
            });
            if is_new && !ui.input(|input| input.pointer.any_down()) {
                response.response.scroll_to_me(None);
            }
        }
        fields
    }
}

fn apply(document: &mut Document, target: &Target, fields: &Value) -> Result {
    let Target::Component(_, name) = target else { return document.set_fields(target, fields) };
    let objects = document.selection.objects().to_vec();
    match (document.fields(target), fields.as_object()) {
        (Err(_), _) => document.add_component(&objects, name, fields),
        (Ok(old), Some(new)) if objects.len() > 1 => document.change_each(&objects, name, |own| {
            new.iter().filter(|(key, field)| old[key] != **field).for_each(|(key, field)| own[key] = field.clone());
        }),
        _ => document.set_fields(target, fields),
    }
}

//! The form of one component, one definition or the environment, and applying what is typed in it.

use std::rc::Rc;
use std::time::{Duration, Instant};

use egui::Ui;
use orogen::{Environment, Result, Script, World};
use orogen_scene::editing::{Overridden, Override};
use rustc_hash::FxHashMap;
use schemars::SchemaGenerator;
use serde_json::Value;

use crate::console::report;
use crate::desk::Desk;
use crate::document::{Document, Target};
use crate::form::{Filler, Form, Kind, Notes, Verdict};
use crate::theme;

/// Edited fields that have not been applied to the scene yet.
struct Draft {
    fields: Value,
    /// The error that rejected the fields. If `None`, they are waiting for a drag to end.
    fault: Option<String>,
}

/// The forms' state for one scene.
#[derive(Default)]
struct Sections {
    /// The cached forms, by the name of a component or a section.
    forms: FxHashMap<String, Rc<Form>>,
    drafts: FxHashMap<Target, Draft>,
    /// The target whose last change was too slow to apply in each frame of a drag.
    slow: Option<Target>,
    /// The cached notes, and the document revision that they are valid for.
    notes: (u64, FxHashMap<Target, Rc<Notes>>),
}

/// Returns the `script` form, with each script's fields taken from its file.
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

pub(crate) fn form(desk: &mut Desk, target: &Target) -> Rc<Form> {
    desk.with_scene_state(|sections: &mut Sections, desk| sections.form(desk.world(), target))
}

pub(crate) fn has_draft(desk: &mut Desk, target: &Target) -> bool {
    desk.scene_state::<Sections>().drafts.contains_key(target)
}

/// Discards the drafts of all targets, except those for which `stay` is true.
pub(crate) fn drop_drafts(desk: &mut Desk, stay: impl Fn(&Target) -> bool) {
    desk.scene_state::<Sections>().drafts.retain(|target, _| stay(target));
}

/// Applies these fields to the scene, or keeps them as a draft if they are invalid. A change to a component is applied
/// to every selected object that has the component.
pub(crate) fn propose(desk: &mut Desk, target: &Target, fields: Value) {
    const TOO_SLOW: Duration = Duration::from_millis(250);

    let began = Instant::now();
    let fault = apply(desk.document_mut(), target, &fields).err().map(|error| error.to_string().replace('`', ""));
    let sections = desk.scene_state::<Sections>();
    sections.slow = (began.elapsed() > TOO_SLOW).then(|| target.clone());
    sections.drafts.remove(target);
    sections.drafts.extend(fault.is_some().then(|| (target.clone(), Draft { fields, fault })));
}

/// Applies the drafts that waited for a drag or typing to end, and discards the drafts of objects no longer shown.
pub(crate) fn catch_up(desk: &mut Desk) {
    let waiting = Vec::from_iter(desk.scene_state::<Sections>().drafts.extract_if(|_, draft| draft.fault.is_none()));
    waiting.into_iter().for_each(|(target, draft)| propose(desk, &target, draft.fields));
    let shown = desk.selected();
    drop_drafts(desk, |target| !matches!(target, Target::Component(object, _) if Some(*object) != shown));
}

/// Shows the form without a header, and returns the fields.
pub(crate) fn body(ui: &mut Ui, desk: &mut Desk, target: &Target) -> Value {
    let form = form(desk, target);
    let notes = desk.with_scene_state(|sections: &mut Sections, desk| sections.notes(desk.document(), target));
    let draft = desk.scene_state::<Sections>().drafts.get(target).map(|it| (it.fields.clone(), it.fault.clone()));
    let (fields, fault) = draft.map_or_else(|| (desk.document().fields(target), None), |(it, fault)| (Ok(it), fault));
    let own = match fields {
        Ok(fields) => fields,
        Err(error) => {
            ui.colored_label(ui.visuals().error_fg_color, error.to_string());
            return Value::Null;
        }
    };
    let mut shown = own.clone();
    for key in LISTS_IN_EFFECT.into_iter().filter(|key| notes.in_effect[key].is_array() && fault.is_none()) {
        shown[key] = notes.in_effect[key].clone();
    }
    let (document, mut fields) = (&desk.scenes.stage().document, shown.clone());
    let object = if let Target::Component(object, _) = target { *object } else { Default::default() };
    let shows_all = fault.is_some() || document.unread(target).is_some();
    let mut filler = Filler { document, object, project: &mut desk.project, notes: &notes, shows_all, verdict: None };
    let (has_changed, verdict) = (ui.push_id(target, |ui| filler.fill(ui, &form, &mut fields)).inner, filler.verdict);
    if has_changed {
        keep_unedited(desk.document(), target, &notes, [&own, &shown], &mut fields);
        let sections = desk.scene_state::<Sections>();
        if sections.slow.as_ref() == Some(target) {
            sections.drafts.insert(target.clone(), Draft { fields: fields.clone(), fault: None });
        } else {
            propose(desk, target, fields.clone());
        }
    }
    if let (Some((field, verdict)), Target::Component(_, name)) = (verdict, target) {
        settle_override(desk, Override { object, what: Overridden::Field(name.clone(), field) }, verdict);
    }
    if let Some(fault) = fault {
        show_fault(ui, desk, target, fault);
    }
    fields
}

/// Reverts an override, or applies it to the prefab.
pub(crate) fn settle_override(desk: &mut Desk, it: Override, verdict: Verdict) {
    let Some(instance) = desk.document().instance_of(it.object) else { return };
    report(match verdict {
        Verdict::Revert => desk.document_mut().revert_overrides(instance, &[it]),
        Verdict::Apply => desk.document_mut().apply_overrides(instance, &[it]),
    });
}

/// A terrain's form shows the effective values of these lists. A list is stored in the terrain only once it is edited.
const LISTS_IN_EFFECT: [&str; 2] = ["layers", "scatter"];

/// Removes from `fields` the effective values that were shown but not edited, and the values that no longer apply.
fn keep_unedited(document: &Document, target: &Target, notes: &Notes, [own, shown]: [&Value; 2], fields: &mut Value) {
    if notes.in_effect["layers"].is_array() && fields["layers"] != shown["layers"] && own["biome"].is_null() {
        // Set the biome explicitly, or a terrain with its own layers would lose the biome's scatter.
        fields["biome"] = notes.in_effect["biome"].clone();
    }
    for key in LISTS_IN_EFFECT.into_iter().filter(|key| own.get(key).is_some()) {
        if fields[key] == shown[key] {
            fields[key] = own[key].clone();
        }
    }
    // A different script has different fields, so clear them, unless a missing script is being relinked.
    let is_script = matches!(target, Target::Component(_, name) if name == "script");
    if is_script && own["file"] != fields["file"] && document.unread(target).is_none_or(|it| !it.is_whole()) {
        fields["fields"] = Value::Object(Default::default());
    }
}

fn show_fault(ui: &mut Ui, desk: &mut Desk, target: &Target, fault: String) {
    let response = egui::Frame::new().fill(theme::BAR).corner_radius(3).inner_margin(6).show(ui, |ui| {
        ui.take_available_width();
        ui.colored_label(ui.visuals().warn_fg_color, format!("Not applied yet: {fault}"));
        ui.button("Discard").clicked().then(|| drop_drafts(desk, |other| other != target));
    });
    let is_new = ui.data_mut(|data| {
        std::mem::replace(data.get_temp_mut_or_default::<String>(ui.scope_id()), fault.clone()) != fault
    });
    if is_new && !ui.input(|input| input.pointer.any_down()) {
        response.response.scroll_to_me(None);
    }
}

impl Sections {
    fn form(&mut self, world: &World, target: &Target) -> Rc<Form> {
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

    fn notes(&mut self, document: &Document, target: &Target) -> Rc<Notes> {
        /// The maximum number of selected objects that are compared.
        const MOST_COMPARED: usize = 50;

        if std::mem::replace(&mut self.notes.0, document.revision()) != document.revision() {
            self.notes.1.clear();
        }
        let make = || {
            let mut notes = Notes { in_effect: document.in_effect(target), ..Notes::default() };
            let Target::Component(object, name) = target else { return notes.into() };
            let others = document.selection.objects().iter().filter(|other| *other != object).take(MOST_COMPARED);
            let others =
                Vec::from_iter(others.filter_map(|&it| document.fields(&Target::Component(it, name.clone())).ok()));
            if let Some(Ok(Value::Object(own))) = (!others.is_empty()).then(|| document.fields(target)) {
                notes.mixed.extend(
                    own.into_iter().filter(|(key, it)| others.iter().any(|other| other[key] != *it)).map(|it| it.0),
                );
            }
            let overrides = document.instance_of(*object).into_iter().flat_map(|instance| document.overrides(instance));
            notes.overridden.extend(overrides.filter(|it| it.object == *object).filter_map(|it| match it.what {
                Overridden::Field(component, field) if component == *name => Some(field),
                _ => None,
            }));
            notes.into()
        };
        self.notes.1.entry(target.clone()).or_insert_with(make).clone()
    }
}

/// Applies the difference between `old` and `new` to `value`.
fn patch(value: &mut Value, old: &Value, new: &Value) {
    match (value, old, new) {
        (_, old, new) if old == new => {}
        (Value::Object(own), Value::Object(_), Value::Object(fields))
            if old.as_object().is_some_and(|it| it.len() <= fields.len()) =>
        {
            fields
                .iter()
                .filter(|(key, it)| old[key] != **it)
                .for_each(|(key, it)| patch(own.entry(key).or_insert(Value::Null), &old[key], it));
        }
        (Value::Array(own), Value::Array(old), Value::Array(new))
            if own.len() == old.len() && old.len() == new.len() =>
        {
            own.iter_mut().zip(old.iter().zip(new)).for_each(|(own, (old, new))| patch(own, old, new));
        }
        (value, _, new) => *value = new.clone(),
    }
}

fn apply(document: &mut Document, target: &Target, fields: &Value) -> Result {
    let Target::Component(_, name) = target else { return document.set_fields(target, fields) };
    let objects = document.selection.objects().to_vec();
    match document.fields(target) {
        Err(_) => document.step(&format!("Add {name}"), |document| {
            let lacks = |object: &_| document.fields(&Target::Component(*object, name.clone())).is_err();
            let new = Vec::from_iter(objects.into_iter().filter(lacks));
            document.add_component(&new, name, fields).and_then(|()| document.fit_to_meshes(&new, name))
        }),
        Ok(old) if objects.len() > 1 => document.change_each(&objects, name, |own| patch(own, &old, fields)),
        Ok(_) => document.set_fields(target, fields),
    }
}

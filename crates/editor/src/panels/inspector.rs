//! The Inspector panel, which shows the selected object's name, transform and components.

use egui::{ComboBox, TextEdit, Ui};
use glam::{DVec3, Quat, Vec3};
use orogen::{FileId, GameObject, Object, Result, Scenes, euler_degrees, to_euler_degrees};
use orogen_scene::editing::{
    Overridden, Override, definitions, looks_made, position_from_decimals, unknown_components,
};
use serde_json::Value;

use super::problems;
use crate::commands::place::place_on;
use crate::console::report;
use crate::desk::Desk;
use crate::document::{Document, Target};
use crate::extensions::{Extensions, Panel, Place};
use crate::form::{DraggedFile, Number, dropped_on, numbers, override_menu};
use crate::widgets::{INDENT, header, hint, labelled, row};
use crate::{sections, theme};

pub(super) fn register(extensions: &mut Extensions) {
    extensions.add_panel("Inspector", Place::Right, Inspector::default());
}

#[derive(Default)]
struct Inspector {
    /// A rotation and the Euler angles typed for it. They are kept because other angles give the same rotation.
    angles: (Quat, Vec3),
    search: String,
}

/// Applies the same change to each selected object, as one undo step.
fn change_all(document: &mut Document, label: &str, change: impl Fn(&mut Object)) {
    let objects = document.selection.objects().to_vec();
    report(document.edit(label, |world| {
        objects.into_iter().for_each(|object| world.object_mut(object).iter_mut().for_each(&change));
        Ok(())
    }));
}

impl Panel for Inspector {
    fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let Some(id) = desk.selected() else {
            return hint(ui, "Select an object to see its components.\nThe sky and the materials are under Scene.");
        };
        let whole = ui.interact(ui.clip_rect(), ui.scope_id().with("drop"), egui::Sense::hover());
        identity(ui, desk.document_mut(), id);
        problems::show_of(ui, desk, id);
        if header(ui, "Transform", "Relative to its parent.", [true, false])[0] {
            self.transform(ui, desk, id);
        }
        let Some(object) = desk.world().object(id) else { return };
        let kinds = Vec::from_iter(
            object.world.registry().components().map(|kind| (kind.name().to_owned(), kind.is_on(object))),
        );
        let unknown = unknown_components(object);
        let (mut present, absent): (Vec<_>, Vec<_>) = kinds.into_iter().partition(|(name, is_on)| {
            let target = Target::Component(id, name.clone());
            *is_on || sections::has_draft(desk, &target) || desk.document().unread(&target).is_some()
        });
        // The mesh renderer goes last, as its material's form is long.
        present.sort_by_key(|(name, _)| name == "mesh_renderer");
        for (name, _) in present {
            component(ui, desk, id, name);
        }
        for (name, fields) in unknown {
            if header(ui, &format!("{} (unknown)", theme::words(&name)), "", [false, false])[0] {
                ui.weak("This program has no such component. It is saved as it is.");
                ui.monospace(format!("{fields:#}"));
            }
        }
        ui.add_space(8.0);
        let names: Vec<_> = absent.into_iter().map(|(name, _)| name).collect();
        ui.vertical_centered_justified(|ui| self.add_component(ui, desk, id, names));
        if let Some(file) = dropped_on::<DraggedFile>(&whole) {
            desk.later(move |desk| place_on(desk, file.0.clone(), id));
        }
    }
}

impl Inspector {
    fn transform(&mut self, ui: &mut Ui, desk: &mut Desk, id: GameObject) {
        let Some(local) = desk.world().object(id).map(|object| object.precise_true_local()) else { return };
        if !self.angles.0.abs_diff_eq(local.rotation, 1e-6) {
            self.angles = (local.rotation, to_euler_degrees(local.rotation));
        }
        let overrides = desk.document().instance_of(id).filter(|it| *it != id).map(|it| desk.document().overrides(it));
        let mut vector = |what: Overridden, doc: &str, unit: &str, value: DVec3| {
            let (label, own) = (format!("{what:?}"), Override { object: id, what });
            let is_overridden = overrides.as_ref().is_some_and(|all| all.contains(&own));
            let mut all = value.to_array().map(|part| (part * 1e3).round() / 1e3);
            let limits = Number { unit: unit.into(), least: Some(-1e9), most: Some(1e9), ..Number::default() };
            let (response, axis) =
                labelled(ui, (&label, doc), [INDENT, 0.0], is_overridden, |ui| numbers(ui, &label, &limits, &mut all));
            if is_overridden {
                response.context_menu(|ui| {
                    _ = override_menu(ui).map(|verdict| sections::settle_override(desk, own, verdict))
                });
            }
            axis.map(|axis| (axis, all[axis]))
        };
        let position = vector(Overridden::Position, "Metres.", "m", local.position);
        let rotation = vector(Overridden::Rotation, "Degrees about X, Y and Z.", "°", self.angles.1.into());
        let scale = vector(Overridden::Scale, "A factor along each of its axes.", "", local.scale.into());
        let document = desk.document_mut();
        let with = |mut vector: Vec3, (axis, part): (usize, f64)| {
            vector[axis] = part as f32;
            vector
        };
        if let Some((axis, typed)) = position {
            change_all(document, "Move", |it| {
                let mut position = it.precise_local_position();
                position[axis] = position_from_decimals(DVec3::splat(typed)).x;
                it.set_precise_local_position(position);
            });
        }
        if let Some(new) = rotation {
            let angles = with(self.angles.1, new);
            let of =
                |it: &Object| if it.id() == id { angles } else { with(to_euler_degrees(it.local().rotation), new) };
            change_all(document, "Rotate", |it| it.set_local_rotation(euler_degrees(of(it))));
            self.angles = (euler_degrees(angles), angles);
        }
        if let Some(new) = scale {
            change_all(document, "Scale", |it| it.set_local_scale(with(it.local().scale, new)));
        }
    }

    fn add_component(&mut self, ui: &mut Ui, desk: &mut Desk, id: GameObject, mut names: Vec<String>) {
        let button = ui.button("Add component");
        let menu = egui::Popup::menu(&button).width(button.rect.width() - 14.0);
        menu.close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
            let field =
                ui.add(TextEdit::singleline(&mut self.search).hint_text("Search")).accessible_name("Search components");
            if button.clicked() {
                self.search.clear();
            }
            let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
            field.request_focus();
            names.retain(|name| theme::words(name).to_lowercase().contains(&self.search.to_lowercase()));
            names.sort();
            egui::ScrollArea::vertical().max_height(300.0).min_scrolled_height(300.0).show(ui, |ui| {
                for (place, name) in names.into_iter().enumerate() {
                    let (title, target) = (theme::words(&name), Target::Component(id, name));
                    let form = sections::form(desk, &target);
                    if ui.button(title).on_hover_text(form.doc.replace('`', "")).clicked() || (is_entered && place == 0)
                    {
                        sections::propose(desk, &target, form.blank());
                        ui.close();
                    }
                }
            });
            ui.separator();
            if ui.button("New script…").clicked() {
                Extensions::request(desk, "New script…");
                ui.close();
            }
        });
    }
}

fn identity(ui: &mut Ui, document: &mut Document, id: GameObject) {
    let Some(object) = document.world().object(id) else { return };
    let (mut name, mut is_active, own_layer) = (object.name().to_owned(), object.is_active_self(), object.own_layer());
    let mut file_id = object.get::<FileId>().and_then(FileId::id).unwrap_or_default().to_owned();
    let (is_made, count) = (looks_made(object), document.selection.objects().len());
    ui.horizontal(|ui| {
        if ui.checkbox(&mut is_active, "").accessible_name("Active").on_hover_text("Active").changed() {
            change_all(document, "Switch on or off", |it| it.set_active(is_active));
        }
        if ui.add(TextEdit::singleline(&mut name).desired_width(ui.available_width())).accessible_name("Name").changed()
        {
            change_all(document, "Rename", |it| it.set_name(&name));
        }
    });
    if count > 1 {
        ui.weak(format!("{count} objects are selected. A change goes to all of them."));
    } else if is_made {
        ui.colored_label(theme::MADE, "A part of a model or a prefab. Changes are this scene's own. Right-click a blue label to apply or revert it.");
    }
    let layers: Vec<_> = document.world().layers.iter().map(|(layer, name)| (Some(layer), name.to_owned())).collect();
    let layers: Vec<_> = [(None, "inherited".to_owned())].into_iter().chain(layers).collect();
    let shown = layers.iter().find(|(layer, _)| *layer == own_layer).map_or("", |(_, name)| name);
    row(ui, "Layer", "Cameras and colliders can leave layers out. Add one under Scene.", |ui| {
        ComboBox::from_id_salt("layer").width(ui.available_width()).selected_text(shown).show_ui(ui, |ui| {
            for (layer, name) in &layers {
                if ui.selectable_label(*layer == own_layer, name).clicked() {
                    change_all(document, "Change the layer", |it| it.set_layer(*layer));
                }
            }
        });
    });
    let doc = "What the file, `find_id` and `orogen sim` call it. One that needs an id gets it on saving.";
    let field =
        |ui: &mut Ui| ui.add(TextEdit::singleline(&mut file_id).hint_text("none").desired_width(ui.available_width()));
    if count == 1 && row(ui, "Id", doc, field).changed() {
        report(set_id(document, id, &file_id));
    }
}

/// Sets an object's file id. If two objects have the same id, the second is saved with a number appended.
fn set_id(document: &mut Document, object: GameObject, id: &str) -> Result {
    if document.world().find_id(id).is_some_and(|other| other != object) {
        orogen::tell_warning(format_args!("another object has the id `{id}` too"));
    }
    document.edit("Change the id", |world| {
        let Some(mut object) = world.object_mut(object) else { return Ok(()) };
        if id.is_empty() {
            drop(object.remove::<FileId>())
        } else {
            object.add(FileId::new(id))
        }
        Ok(())
    })
}

fn component(ui: &mut Ui, desk: &mut Desk, id: GameObject, name: String) {
    let target = Target::Component(id, name.clone());
    let doc = sections::form(desk, &target).doc.clone();
    let [is_open, is_removed] = header(ui, &theme::words(&name), &doc, [true, true]);
    if is_removed {
        sections::drop_drafts(desk, |other| *other != target);
        let objects = desk.document().selection.objects().to_vec();
        report(desk.document_mut().remove_component(&objects, &name));
    } else if is_open {
        Extensions::show_inspector_parts(ui, desk, &name, id);
        let fields = sections::body(ui, desk, &target);
        if name == "mesh_renderer" {
            material(ui, desk, id, &fields["material"]);
        }
    }
}

/// Shows the material's form if the scene defines it, and a button that defines a new material or a copy.
fn material(ui: &mut Ui, desk: &mut Desk, id: GameObject, name: &Value) {
    let is_it = |(known, asset): &(String, orogen::AnyHandle)| name == known && asset.asset_type().kind == "material";
    let defined = name.as_str().filter(|_| definitions(desk.world()).iter().any(is_it));
    let label = if name.is_null() { "New material" } else { "Copy the material" };
    if row(ui, "", "", |ui| ui.button(label).on_hover_text("One of the scene's own, to edit here").clicked()) {
        let (objects, wish) =
            (desk.document().selection.objects().to_vec(), desk.world().object(id).map(|it| it.name().to_owned()));
        report(desk.document_mut().step(label, |document| {
            let new = document.copy_material(name.as_str(), &wish.unwrap_or_default())?;
            document.change_each(&objects, "mesh_renderer", |fields| fields["material"] = new.as_str().into())
        }));
    } else if let Some(name) = defined
        && header(ui, &format!("Material: {name}"), "Every object that uses it changes with it.", [true, false])[0]
    {
        sections::body(ui, desk, &Target::Definition("materials".into(), name.to_owned()));
    }
}

//! Extra Inspector controls for particular components.

mod animator;
mod prefab;

use egui::Ui;
use orogen::{GameObject, Spline};

use crate::console::report;
use crate::desk::Desk;
use crate::document::{Target, effects};
use crate::extensions::Extensions;
use crate::staging::Staging;
use crate::widgets::row;

pub(crate) fn register(extensions: &mut Extensions) {
    extensions.add_to_inspector("collider", |ui, desk, _| fit(ui, desk, "collider"));
    extensions.add_to_inspector("foundation", |ui, desk, _| fit(ui, desk, "foundation"));
    extensions.add_to_inspector("spline", spline);
    extensions.add_to_inspector("particles", particles);
    extensions.add_to_inspector("animator", animator::show);
    extensions.add_to_inspector("prefab", prefab::show);
}

fn fit(ui: &mut Ui, desk: &mut Desk, component: &str) {
    if row(ui, "", "", |ui| ui.button("Fit to the mesh").accessible_name(format!("Fit {component}")).clicked()) {
        let objects = desk.document().selection.objects().to_vec();
        report(desk.document_mut().fit_to_meshes(&objects, component));
    }
}

fn spline(ui: &mut Ui, desk: &mut Desk, object: GameObject) {
    let (is_on, count) =
        (desk.view.tool == "Spline", desk.world().get::<Spline>(object).map_or(0, |it| it.points.len()));
    if row(ui, "", "", |ui| ui.add(egui::Button::new(format!("Edit its {count} points")).selected(is_on)).clicked()) {
        desk.use_tool(if is_on { "Move" } else { "Spline" });
    }
}

fn particles(ui: &mut Ui, desk: &mut Desk, object: GameObject) {
    row(ui, "Preview", "They move while their object is selected.", |ui| {
        ui.toggle_value(&mut desk.scene_state::<Staging>().pauses_particles, "Hold still");
        ui.menu_button("Preset", |ui| {
            for (_, fields) in effects::ALL.into_iter().filter(|(name, _)| ui.button(*name).clicked()) {
                let target = Target::Component(object, "particles".into());
                report(desk.document_mut().set_fields(&target, &serde_json::from_str(fields).unwrap_or_default()));
            }
        });
    });
}

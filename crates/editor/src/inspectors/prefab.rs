//! An instance's overrides, with the buttons that apply and revert them.

use egui::Ui;
use orogen::GameObject;
use orogen_scene::editing::{Overridden, Override};

use crate::console::report;
use crate::desk::Desk;
use crate::extensions::Extensions;
use crate::theme;

/// The maximum number of overrides listed. The rest are only counted.
const MOST_ROWS: usize = 50;

pub(super) fn show(ui: &mut Ui, desk: &mut Desk, instance: GameObject) {
    if desk.document().is_played() {
        return;
    }
    let all = desk.document().overrides(instance);
    ui.horizontal(|ui| {
        ui.button("Open the prefab").clicked().then(|| Extensions::request(desk, "Open the prefab"));
        ui.add_enabled_ui(!all.is_empty(), |ui| buttons(ui, desk, instance, &all, ["Apply all", "Revert all"]));
    });
    for it in all.iter().take(MOST_ROWS) {
        let name = desk.world().object(it.object).map(|object| object.name().to_owned()).unwrap_or_default();
        let what = match &it.what {
            Overridden::Field(component, field) => {
                format!("{} of {}", field.replace('_', " "), component.replace('_', " "))
            }
            Overridden::Component(component) => component.replace('_', " "),
            Overridden::Object => "added".into(),
            other => format!("{other:?}").to_lowercase(),
        };
        ui.horizontal(|ui| {
            buttons(ui, desk, instance, std::slice::from_ref(it), ["Apply", "Revert"]);
            ui.add(egui::Label::new(egui::RichText::new(format!("{name}: {what}")).color(theme::MADE)).truncate());
        });
    }
    (all.len() > MOST_ROWS).then(|| ui.weak(format!("and {} more", all.len() - MOST_ROWS)));
}

fn buttons(ui: &mut Ui, desk: &mut Desk, instance: GameObject, overrides: &[Override], [apply, revert]: [&str; 2]) {
    if ui.button(apply).on_hover_text("Writes it into the prefab, for every instance").clicked() {
        report(desk.document_mut().apply_overrides(instance, overrides));
    }
    if ui.button(revert).on_hover_text("Goes back to what the prefab has").clicked() {
        report(desk.document_mut().revert_overrides(instance, overrides));
    }
}

//! What belongs to the whole scene: its environment, its layers, and its materials and other definitions.

use egui::Ui;
use orogen_scene::editing::definitions;
use serde_json::json;

use super::Desk;
use super::sections::{Sections, header};
use crate::form::{entered, row};
use crate::{Target, report, theme};

const MOST_DEFINITIONS: usize = 200;

pub(crate) fn show(ui: &mut Ui, desk: &mut Desk, sections: &mut Sections) {
    if header(
        ui,
        "Environment",
        "The background, the light from all around, the time of day and the weather.",
        [true, false],
    )[0]
    {
        sections.body(ui, desk, &Target::Environment);
    }
    let registry = desk.document.world().registry();
    let mut all: Vec<_> =
        registry.sections().map(|section| (section.name().to_owned(), section.asset_type())).collect();
    all.sort_by_key(|(section, _)| section != "materials");
    for (section, asset_type) in all {
        let own = definitions(desk.document.world()).iter().filter(|(_, asset)| asset.asset_type().id == asset_type);
        let names: Vec<_> = own.take(MOST_DEFINITIONS).map(|(name, _)| name.clone()).collect();
        if header(ui, &theme::words(&section), "", [section == "materials", false])[0] {
            ui.indent(&section, |ui| list(ui, desk, sections, &section, &names));
        }
    }
    if header(ui, "Layers", "A layer is saved once something is on it.", [false, false])[0] {
        let names: Vec<_> = desk.document.world().layers.iter().map(|(_, name)| name).collect();
        ui.label(names.join(", "));
        if let Some(name) = row(ui, "New layer", "", |ui| entered(ui, "", "Name, then Enter")) {
            report(desk.document.edit("Add a layer", |world| world.layers.define_for_scene(name.trim())));
        }
    }
}

fn list(ui: &mut Ui, desk: &mut Desk, sections: &mut Sections, section: &str, names: &[String]) {
    for name in names {
        let [is_open, is_removed] = header(ui, name, "", [false, true]);
        if is_removed {
            let user = desk.document.user_of(section, name);
            let refusal =
                user.map(|user| orogen::Error::new(format!("`{name}` cannot be removed while `{user}` uses it")));
            report(refusal.map_or_else(|| desk.document.undefine(section, name), Err));
        } else if is_open {
            let renamed = ui.push_id(name, |ui| row(ui, "Name", "", |ui| entered(ui, name, ""))).inner;
            sections.body(ui, desk, &Target::Definition(section.to_owned(), name.clone()));
            renamed.and_then(|wish| report(desk.document.rename_definition(section, name, &wish)));
        }
    }
    if ui.button("New").accessible_name(format!("New in {section}")).clicked() {
        // These two have no default that can be used.
        let fields = match section {
            "textures" => json!({"size": [256, 256]}),
            "meshes" => json!({"shape": "sphere"}),
            _ => json!({}),
        };
        report(desk.document.define(section, "", &fields));
    }
}

//! The Scene panel, which shows the environment, the layers, and the materials and other definitions.

use egui::{Slider, Ui};
use orogen::Scenes;
use orogen_scene::editing::definitions;
use serde_json::json;

use crate::console::report;
use crate::desk::Desk;
use crate::document::Target;
use crate::extensions::{Extensions, Place};
use crate::widgets::{entered, header, row, slider_row};
use crate::{sections, theme};

const MOST_DEFINITIONS: usize = 200;

pub(super) fn register(extensions: &mut Extensions) {
    extensions.add_panel("Scene", Place::Right, show);
}

/// Shows sliders for the time of day and the weather, as shortcuts to those fields of the environment.
fn sky(ui: &mut Ui, desk: &mut Desk) {
    let before = desk.world().environment().clone();
    let (mut hours, mut rain, mut snow) = (before.time_of_day.unwrap_or(12.0), before.rain, before.snow);
    let mut cover = before.clouds_in_use().map_or(0.0, |clouds| clouds.coverage);
    let clock =
        |hours: f64, _| format!("{:02}:{:02}", (hours * 60.0).round() as u32 / 60, (hours * 60.0).round() as u32 % 60);
    let read = |text: &str| match text.split_once(':') {
        Some((hours, minutes)) => Some(hours.trim().parse::<f64>().ok()? + minutes.trim().parse::<f64>().ok()? / 60.0),
        None => text.trim().parse().ok(),
    };
    let time = Slider::new(&mut hours, 0.0..=24.0).max_decimals(3).custom_formatter(clock).custom_parser(read);
    let moved = [
        slider_row(ui, "Hour", "Places the sun, the moon and the stars.", time),
        slider_row(ui, "Cloud cover", "", Slider::new(&mut cover, 0.0..=1.0).max_decimals(2)),
        slider_row(ui, "Rainfall", "", Slider::new(&mut rain, 0.0..=1.0).max_decimals(2)),
        slider_row(ui, "Snowfall", "", Slider::new(&mut snow, 0.0..=1.0).max_decimals(2)),
    ];
    if let (true, Ok(mut fields)) = (moved.contains(&true), desk.document().fields(&Target::Environment)) {
        let places = [&["time_of_day"][..], &["clouds", "coverage"], &["rain"], &["snow"]];
        for ((path, value), _) in
            places.into_iter().zip([hours, cover, rain, snow]).zip(moved).filter(|(_, is_moved)| *is_moved)
        {
            *path.iter().fold(&mut fields, |fields, key| &mut fields[key]) =
                json!((f64::from(value) * 1e3).round() / 1e3);
        }
        sections::propose(desk, &Target::Environment, fields);
    }
    if before.background != orogen::Background::Sky {
        ui.weak("The time and the clouds show only if the background is the sky.");
    }
}

fn show(ui: &mut Ui, desk: &mut Desk) {
    if header(ui, "Sky", "The time of day and the weather.", [true, false])[0] {
        sky(ui, desk);
    }
    if header(ui, "Environment", "The background, the light from all around, the fog and the wind.", [true, false])[0] {
        sections::body(ui, desk, &Target::Environment);
    }
    let registry = desk.world().registry();
    let mut all: Vec<_> =
        registry.sections().map(|section| (section.name().to_owned(), section.asset_type())).collect();
    all.sort_by_key(|(section, _)| section != "materials");
    for (section, asset_type) in all {
        let own = definitions(desk.world()).iter().filter(|(_, asset)| asset.asset_type().id == asset_type);
        let names: Vec<_> = own.take(MOST_DEFINITIONS).map(|(name, _)| name.clone()).collect();
        if header(ui, &theme::words(&section), "", [section == "materials", false])[0] {
            ui.indent(&section, |ui| list(ui, desk, &section, &names));
        }
    }
    if header(ui, "Layers", "A layer is saved once something is on it.", [false, false])[0] {
        let names: Vec<_> = desk.world().layers.iter().map(|(_, name)| name).collect();
        ui.label(names.join(", "));
        if let Some(name) = row(ui, "New layer", "", |ui| entered(ui, "", "Name, then Enter")) {
            report(desk.document_mut().edit("Add a layer", |world| world.layers.define_for_scene(name.trim())));
        }
    }
}

fn list(ui: &mut Ui, desk: &mut Desk, section: &str, names: &[String]) {
    for name in names {
        let [is_open, is_removed] = header(ui, name, "", [false, true]);
        if is_removed {
            let user = desk.document_mut().user_of(section, name);
            let refusal =
                user.map(|user| orogen::Error::new(format!("`{name}` cannot be removed while `{user}` uses it")));
            report(refusal.map_or_else(|| desk.document_mut().undefine(section, name), Err));
        } else if is_open {
            let renamed = ui.push_id(name, |ui| row(ui, "Name", "", |ui| entered(ui, name, ""))).inner;
            sections::body(ui, desk, &Target::Definition(section.to_owned(), name.clone()));
            renamed.and_then(|wish| report(desk.document_mut().rename_definition(section, name, &wish)));
        }
    }
    if ui.button("New").accessible_name(format!("New in {section}")).clicked() {
        // Textures and meshes have no usable default.
        let fields = match section {
            "textures" => json!({"size": [256, 256]}),
            "meshes" => json!({"shape": "sphere"}),
            _ => json!({}),
        };
        report(desk.document_mut().define(section, "", &fields));
    }
}

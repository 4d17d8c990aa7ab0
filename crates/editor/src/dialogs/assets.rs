//! Dialogs for naming and deleting a file, listing what uses it, and setting a model's scale and facing.

use std::path::{Path, PathBuf};

use egui::{DragValue, TextEdit};
use orogen::json::to_canonical_text;
use orogen::{Aabb, AssetFile, Error, Forward, ImportSettings, Model, Result, files, tell};

use super::job;
use crate::desk::Desk;
use crate::project::{FileChange, file_name};
use crate::widgets::{buttons, choice_row, focus_and_select, is_confirmed, modal, row};

/// Asks for a name until `then` accepts it. Typing replaces all of `name` except its extension.
pub(crate) fn ask_name(
    desk: &mut Desk,
    title: &'static str,
    name: &str,
    then: impl Fn(&mut Desk, &str) -> Result + 'static,
) {
    let (mut name, mut fault, mut has_focus) = (name.to_owned(), String::new(), false);
    desk.open_dialog(move |context, desk| {
        let answer = modal(context, title, |ui| {
            let id = ui.scope_id().with("name");
            if !has_focus {
                focus_and_select(ui, id, name.rsplit_once('.').map_or(&*name, |(stem, _)| stem).chars().count());
            }
            let field =
                ui.add(TextEdit::singleline(&mut name).id(id).desired_width(f32::INFINITY)).accessible_name("New name");
            // A dialog cannot take the focus during egui's sizing pass.
            has_focus |= field.has_focus() && !ui.is_sizing_pass();
            ui.colored_label(ui.visuals().warn_fg_color, &fault);
            let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
            buttons(ui, &["OK", "Cancel"]).or(is_entered.then_some("OK"))
        });
        let outcome = (answer == Some("OK")).then(|| then(desk, name.trim()));
        let Some(Err(error)) = outcome else { return Ok(answer.is_none()) };
        (fault, has_focus) = (error.to_string().replace(&*desk.root().join("").to_string_lossy(), ""), false);
        Ok(true)
    });
}

pub(crate) fn delete(desk: &mut Desk, path: PathBuf) -> Result {
    desk.scenes.play = None;
    for other in desk.scenes.all.iter().map(|scene| &scene.stage.document) {
        if other.path().starts_with(&path) {
            return Err(Error::in_file(&path, format!("close {} first", file_name(other.path()))));
        } else if other.uses(&path)? {
            return users(desk, path, "It is in use, and was not deleted");
        }
    }
    if !desk.document().users_of(&path).is_empty() {
        return users(desk, path, "It is in use, and was not deleted");
    }
    desk.project.refresh();
    desk.document_mut().delete_file(&path).map(|()| tell(format_args!("Moved {} to .trash", file_name(&path))))
}

pub(crate) fn show_users(desk: &mut Desk, path: PathBuf) -> Result {
    users(desk, path, "What uses this?")
}

fn users(desk: &mut Desk, path: PathBuf, title: &'static str) -> Result {
    const MOST_ROWS: usize = 500;

    let (mut users, objects) = (desk.document().users_of(&path), desk.document().objects_using(&path));
    for open in desk.scenes.all.iter().map(|scene| &scene.stage.document).filter(|open| open.is_modified()) {
        if !users.iter().any(|user| user == open.path()) && open.uses(&path)? {
            users.push(open.path().to_owned());
        }
    }
    let select = format!(
        "Select {} in this scene",
        if objects.len() == 1 { "1 object".into() } else { format!("{} objects", objects.len()) }
    );
    desk.open_dialog(move |context, desk| {
        let (chosen, answer) = modal(context, title, |ui| {
            ui.label(format!(
                "{} {}",
                if users.is_empty() { "No file names" } else { "These files name" },
                file_name(&path)
            ));
            let link = |ui: &mut egui::Ui, user: &Path| {
                ui.add_enabled(orogen::Project::is_scene(user), egui::Link::new(files::relative(user, desk.root())))
                    .clicked()
            };
            let list = egui::ScrollArea::vertical().max_height(240.0);
            let chosen =
                list.show(ui, |ui| users.iter().take(MOST_ROWS).filter(|user| link(ui, user)).last().cloned()).inner;
            (
                chosen,
                buttons(ui, &[&*select, "Close"][usize::from(objects.is_empty())..]).map(|answer| answer == select),
            )
        });
        if answer == Some(true) {
            desk.document_mut().selection.set(objects.iter().copied());
        }
        chosen.map_or(Ok(answer.is_none()), |scene| desk.open_scene(scene).map(|()| false))
    });
    Ok(())
}

pub(crate) fn edit_import_settings(desk: &mut Desk, file: PathBuf) -> Result {
    let before = ImportSettings::of(&AssetFile::on_disk(&file))?.unwrap_or_default();
    let (assets, path) = (desk.world().assets.clone(), file.clone());
    job::start(
        desk,
        format!("Reading {}", file_name(&file)),
        move || assets.load_file::<Model>(&path),
        move |desk, model| {
            let (mut bounds, mut settings) = (Aabb::EMPTY, before);
            model.get().each_mesh_at_rest(|mesh, matrix, _| bounds = bounds.union(mesh.bounds().transformed(&matrix)));
            desk.open_dialog(move |context, desk| {
            let answer = modal(context, &format!("Scale and facing of {}", file_name(&file)), |ui| {
                let pace = 0.005 * settings.scale;
                let field = DragValue::new(&mut settings.scale).range(1e-6..=1e6).speed(pace).max_decimals(6);
                row(ui, "Scale", "0.01 for a model that was made in centimetres.", |ui| ui.add_sized([110.0, 20.0], field));
                let height = 2.0 * bounds.half_size().y * settings.scale / before.scale;
                row(ui, "", "", |ui| ui.weak(format!("It is then {height:.2} m high.")));
                let ways = [("-z", Forward::NegativeZ), ("+z", Forward::PositiveZ), ("-x", Forward::NegativeX), ("+x", Forward::PositiveX)];
                choice_row(ui, "Faces", "The way that it faces in its file. Most glTF characters face +z.", &mut settings.forward, &ways);
                buttons(ui, &["Apply", "Cancel"]).or(is_confirmed(context).then_some("Apply"))
            });
            if answer == Some("Apply") && settings != before {
                let text = to_canonical_text(&serde_json::json!({"scale": settings.scale.to_string().parse::<f64>().ok(), "forward": settings.forward}));
                desk.scenes.play = None;
                desk.document_mut().change_file("Scale and facing", FileChange::Write(ImportSettings::file_of(&file), Some(text.into())))?;
            }
            Ok(answer.is_none())
        });
            Ok(())
        },
    );
    Ok(())
}

//! The project's files, to drag into the scene.

use std::path::{Path, PathBuf};

use egui::{Sense, Ui, vec2};

use super::Desk;
use crate::commands::Command;
use crate::document::FileUse;
use crate::form::DraggedFile;
use crate::icons::Icon;
use crate::project::{Listing, file_name};
use crate::theme;

#[derive(Default)]
pub(crate) struct Assets {
    /// From the project's root.
    folder: PathBuf,
    search: String,
    listing: Listing,
}

pub(crate) fn icon_of(path: &Path, is_folder: bool) -> Icon {
    match FileUse::by_name(path, true) {
        _ if is_folder => Icon::FOLDER,
        Some(FileUse::Model) => Icon::MESH,
        Some(FileUse::Prefab) => Icon::PREFAB,
        Some(FileUse::Heightmap) => Icon::TERRAIN,
        Some(FileUse::Texture) => Icon::IMAGE,
        Some(FileUse::Material) => Icon::MATERIAL,
        Some(FileUse::Script) => Icon::SCRIPT,
        Some(FileUse::Sound) => Icon::SOUND,
        None => Icon::FILE,
    }
}

impl Assets {
    const TILE: egui::Vec2 = vec2(88.0, 62.0);

    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        ui.horizontal(|ui| {
            self.breadcrumbs(ui, &desk.project.root);
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                let search = egui::TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(150.0);
                ui.add(search).accessible_name("Search assets");
            });
        });
        let (wanted, root) = (self.search.to_lowercase(), desk.project.root.clone());
        let entries: Vec<_> = if wanted.is_empty() {
            self.listing.of(&root.join(&self.folder)).to_vec()
        } else {
            let found = desk.project.files().filter(|file| file_name(file).to_lowercase().contains(&wanted));
            found.map(|file| (file.clone(), false)).collect()
        };
        if entries.is_empty() {
            return super::hint(
                ui,
                &format!("Models, heightmaps, images, sounds and scripts in {} show here.", root.display()),
            );
        }
        let columns = ((ui.available_width() - 12.0) / (Self::TILE.x + ui.spacing().item_spacing.x)).max(1.0) as usize;
        let rows = entries.len().div_ceil(columns);
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, Self::TILE.y, rows, |ui, rows| {
            for row in entries.chunks(columns).skip(rows.start).take(rows.len()) {
                ui.horizontal(|ui| row.iter().for_each(|(path, is_folder)| self.tile(ui, desk, path, *is_folder)));
            }
        });
    }

    fn breadcrumbs(&mut self, ui: &mut Ui, root: &Path) {
        let folders: Vec<_> = self.folder.ancestors().map(Path::to_owned).collect();
        for folder in folders.into_iter().rev() {
            if ui
                .add(egui::Button::new(format!("{} /", file_name(&root.join(&folder)))).frame_when_inactive(false))
                .clicked()
            {
                self.folder = folder;
            }
        }
    }

    fn tile(&mut self, ui: &mut Ui, desk: &mut Desk, path: &Path, is_folder: bool) {
        let (name, (_, rect)) = (file_name(path), ui.allocate_space(Self::TILE));
        let response = ui.interact(rect, egui::Id::unique(path), Sense::click_and_drag()).on_hover_text(&name);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ListItem, true, &name));
        if response.hovered() || response.dragged() {
            ui.painter().rect_filled(rect, 4, theme::HEADER);
        }
        let is_usable = is_folder || FileUse::by_name(path, true).is_some();
        let color = if is_folder {
            theme::ACCENT
        } else if is_usable {
            theme::MADE
        } else {
            theme::FAINT
        };
        icon_of(path, is_folder).paint(ui.painter(), rect.center_top() + vec2(0.0, 22.0), 30.0, color);
        let text = egui::WidgetText::from(&name).into_galley(
            ui,
            Some(egui::TextWrapMode::Truncate),
            rect.width() - 4.0,
            egui::TextStyle::Small,
        );
        ui.painter().galley(rect.center_bottom() - vec2(text.size().x / 2.0, 18.0), text, theme::TEXT);

        if is_folder {
            return self.folder.extend(response.clicked().then_some(name));
        }
        response.dnd_set_drag_payload(DraggedFile(path.to_owned()));
        let is_scene = || FileUse::of(path, false) == Ok(FileUse::Prefab);
        let (open, add) = (|| Command::Open(path.to_owned()), || Command::Place(path.to_owned(), None));
        desk.commands.extend(response.double_clicked().then(|| if is_scene() { open() } else { add() }));
        response.context_menu(|ui| {
            desk.commands.extend(ui.button("Add to the scene").clicked().then(add));
            desk.commands.extend((orogen::files::extension(path) == "json" && ui.button("Open").clicked()).then(open));
            if ui.button("Copy the path").clicked() {
                ui.ctx().copy_text(path.display().to_string());
            }
        });
    }
}

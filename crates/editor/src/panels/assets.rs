//! The Assets panel, for organising the project's files and dragging them into the scene.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use egui::{Galley, Rect, Response, Sense, Ui, vec2};
use orogen::{Result, files};

use crate::commands::place::{AssetFolder, place};
use crate::desk::Desk;
use crate::dialogs::assets::{ask_name, delete, edit_import_settings, show_users};
use crate::document::FileUse;
use crate::extensions::{Extensions, Panel, Place};
use crate::form::{DraggedFile, dropped_on};
use crate::icons::Icon;
use crate::project::{Entries, Listing, file_name};
use crate::thumbnails::Thumbnails;
use crate::tools::brush::{paint_as_objects, paint_as_scatter};
use crate::{theme, widgets};

const TILE: egui::Vec2 = vec2(88.0, 76.0);

pub(super) fn register(extensions: &mut Extensions) {
    extensions.add_panel("Assets", Place::Bottom, Assets::default());
}

#[derive(Default)]
struct Assets {
    search: String,
    listing: Listing,
    /// The cached search: its text, the file list that was searched, and the results.
    found: Option<(String, Rc<[PathBuf]>, Entries)>,
}

impl Panel for Assets {
    fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let root = desk.root().to_owned();
        let inner = &mut desk.state::<AssetFolder>().0;
        while !root.join(&inner).is_dir() && inner.pop() {}
        let folder: PathBuf = root.iter().chain(inner.iter()).collect();
        ui.horizontal(|ui| {
            breadcrumbs(ui, desk, &folder);
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                let search = egui::TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(150.0);
                ui.add(search).accessible_name("Search assets");
                let parent = folder.clone();
                if ui.button("New folder").clicked() {
                    ask_name(desk, "New folder", "", move |desk, name| {
                        desk.document_mut().create_folder(&parent.join(name))
                    });
                }
            });
        });
        let entries = self.entries(desk, &folder);
        if entries.is_empty() {
            return widgets::hint(
                ui,
                "Drop models, heightmaps, images and sounds here, to copy them into the project.",
            );
        }
        let columns = ((ui.available_width() - 12.0) / (TILE.x + ui.spacing().item_spacing.x)).max(1.0) as usize;
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            TILE.y,
            entries.len().div_ceil(columns),
            |ui, rows| {
                for row in entries.chunks(columns).skip(rows.start).take(rows.len()) {
                    ui.horizontal(|ui| row.iter().for_each(|(path, is_folder)| tile(ui, desk, path, *is_folder)));
                }
            },
        );
    }
}

impl Assets {
    fn entries(&mut self, desk: &mut Desk, folder: &Path) -> Entries {
        let wanted = self.search.to_lowercase();
        if wanted.is_empty() {
            return self.listing.of(folder);
        }
        let all = desk.project.files();
        self.found.take_if(|(text, list, _)| *text != wanted || !Rc::ptr_eq(list, &all));
        let search = || {
            all.iter()
                .filter(|file| file_name(file).to_lowercase().contains(&wanted))
                .map(|it| (it.clone(), false))
                .collect()
        };
        self.found.get_or_insert_with(|| (wanted.clone(), all.clone(), search())).2.clone()
    }
}

fn enter(desk: &mut Desk, folder: &Path) {
    *desk.state() = AssetFolder(folder.strip_prefix(desk.root()).map(Path::to_owned).unwrap_or_default());
}

fn breadcrumbs(ui: &mut Ui, desk: &mut Desk, shown: &Path) {
    let folders = Vec::from_iter(shown.ancestors().take_while(|folder| folder.starts_with(desk.root())));
    for folder in folders.into_iter().rev() {
        let button = ui.add(egui::Button::new(format!("{} /", file_name(folder))).frame_when_inactive(false));
        button.clicked().then(|| enter(desk, folder));
        take_drop(ui, desk, &button, folder);
    }
}

/// Moves a file that is dropped on a folder into the folder.
fn take_drop(ui: &Ui, desk: &mut Desk, response: &Response, folder: &Path) {
    if response.dnd_hover_payload::<DraggedFile>().is_some_and(|it| it.0 != folder && it.0.parent() != Some(folder)) {
        ui.painter().rect_stroke(response.rect, 4, (1.5, theme::ACCENT), egui::StrokeKind::Inside);
        if let Some(file) = dropped_on::<DraggedFile>(response) {
            let to = folder.join(file_name(&file.0));
            desk.later(move |desk| move_file(desk, &file.0, &to));
        }
    }
}

fn move_file(desk: &mut Desk, from: &Path, to: &Path) -> Result {
    desk.scenes.play = None;
    desk.project.refresh();
    desk.document_mut().move_file(from, to)
}

fn tile(ui: &mut Ui, desk: &mut Desk, path: &Path, is_folder: bool) {
    let (name, (_, rect)) = (file_name(path), ui.allocate_space(TILE));
    let response = ui.interact(rect, egui::Id::unique(path), Sense::click_and_drag()).on_hover_text(&name);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ListItem, true, &name));
    if response.hovered() || response.dragged() || response.context_menu_opened() {
        ui.painter().rect_filled(rect, 4, theme::HEADER);
    }
    let (frame, setup) =
        (Rect::from_center_size(rect.center_top() + vec2(0.0, 30.0), vec2(56.0, 56.0)), desk.scenes.options.setup);
    let is_usable = !is_folder && FileUse::by_name(path, true).is_some();
    match is_usable.then(|| desk.state::<Thumbnails>().of(path, ui.ctx(), setup)).flatten() {
        Some(picture) => _ = picture.paint(ui.painter(), frame),
        None => {
            let color = if is_folder {
                theme::ACCENT
            } else if is_usable {
                theme::MADE
            } else {
                theme::FAINT
            };
            Icon::of_file(path, is_folder).paint(ui.painter(), frame.center(), 34.0, color);
        }
    }
    let text = shortened(ui, &name, rect.width() - 4.0);
    ui.painter().galley(rect.center_bottom() - vec2(text.size().x / 2.0, 16.0), text, theme::TEXT);

    response.dnd_set_drag_payload(DraggedFile(path.to_owned()));
    response.context_menu(|ui| menu(ui, desk, path, is_folder));
    if is_folder {
        response.clicked().then(|| enter(desk, path));
        take_drop(ui, desk, &response, path);
    } else if response.double_clicked() {
        let (is_scene, file) = (FileUse::of(path, false) == Ok(FileUse::Prefab), path.to_owned());
        desk.later(move |desk| if is_scene { desk.open_scene(file) } else { place(desk, file, None) });
    }
}

/// Lays out a file's name. If it is too wide, the middle is left out, because files often differ only at the end.
fn shortened(ui: &Ui, name: &str, width: f32) -> Arc<Galley> {
    const MOST_LETTERS: usize = 24;

    let font = egui::TextStyle::Small.resolve(ui.style());
    let lay_out = |text| ui.painter().layout_no_wrap(text, font.clone(), theme::TEXT);
    let letters = Vec::from_iter(name.chars());
    let keeping = |count: usize| {
        let (head, tail) = (&letters[..count / 2], &letters[letters.len() - count.div_ceil(2)..]);
        lay_out(head.iter().chain(&['…']).chain(tail).collect())
    };
    let whole = lay_out(name.to_owned());
    let shorter = (0..letters.len().min(MOST_LETTERS)).rev().map(keeping);
    [whole.clone()].into_iter().chain(shorter).find(|text| text.size().x <= width).unwrap_or(whole)
}

fn menu(ui: &mut Ui, desk: &mut Desk, path: &Path, is_folder: bool) {
    let used_as = FileUse::by_name(path, false);
    let [is_model, is_prefab] = [FileUse::Model, FileUse::Prefab].map(|kind| used_as == Some(kind) && !is_folder);
    type Action = fn(&mut Desk, PathBuf) -> Result;
    let entries: [(&str, bool, Action); 9] = [
        ("Add to the scene", used_as.is_some(), |desk, file| place(desk, file, None)),
        ("Open", is_prefab, Desk::open_scene),
        ("Paint as scatter", is_model, paint_as_scatter),
        ("Paint as objects", is_model || is_prefab, paint_as_objects),
        ("Scale and facing…", is_model, edit_import_settings),
        ("What uses this?", true, show_users),
        ("Rename…", true, rename),
        ("Delete", true, delete),
        ("Copy the path", true, |desk, file| {
            desk.context.copy_text(file.display().to_string());
            Ok(())
        }),
    ];
    for (_, _, run) in entries.into_iter().filter(|(label, applies, _)| *applies && ui.button(*label).clicked()) {
        let path = path.to_owned();
        desk.later(move |desk| run(desk, path));
    }
}

fn rename(desk: &mut Desk, path: PathBuf) -> Result {
    ask_name(desk, "Rename", &file_name(&path), move |desk, name| {
        let to = files::folder_of(&path).join(name);
        let to = if path.is_file() && to.extension().is_none() {
            to.with_extension(path.extension().unwrap_or_default())
        } else {
            to
        };
        if to == path { Ok(()) } else { move_file(desk, &path, &to) }
    });
    Ok(())
}

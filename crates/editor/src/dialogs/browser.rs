//! Choosing a file to read, or a name for one to write.

use std::path::{Path, PathBuf};

use egui::{Context, Ui, vec2};
use orogen::{Heightmap, files};

use super::{buttons, focus_and_select, modal};
use crate::document::FileUse;
use crate::panels::assets::icon_of;
use crate::project::{Listing, file_name};
use crate::theme::{self, ROW};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Open,
    Save,
    Place,
    Heightmap,
    Script,
    Prefab,
}

impl Purpose {
    /// The title, the button, and the extension of a file that is to be written.
    fn words(self) -> (&'static str, &'static str, Option<&'static str>) {
        match self {
            Self::Open => ("Open a scene", "Open", None),
            Self::Save => ("Save the scene as", "Save", Some("json")),
            Self::Place => ("Add a file to the scene", "Add", None),
            Self::Heightmap => ("Import a heightmap", "Import", None),
            Self::Script => ("New script", "Create", Some("luau")),
            Self::Prefab => ("Make a prefab", "Create", Some("json")),
        }
    }

    fn lists(self, file: &Path) -> bool {
        let extension = files::extension(file);
        match self {
            Self::Place => FileUse::by_name(file, false).is_some(),
            Self::Heightmap => Heightmap::EXTENSIONS.contains(&extension.as_str()),
            _ => extension == self.words().2.unwrap_or("json"),
        }
    }
}

pub(crate) struct Browser {
    pub purpose: Purpose,
    folder: PathBuf,
    /// A name, or a path from the folder or from the root.
    name: String,
    listing: Listing,
    has_shown: bool,
}

impl Browser {
    pub fn new(purpose: Purpose, folder: PathBuf, name: &str) -> Self {
        Self { purpose, folder, name: name.to_owned(), listing: Listing::default(), has_shown: false }
    }

    pub fn file(&self) -> PathBuf {
        let typed = self.name.trim().trim_matches('"');
        let name = match self.purpose.words().2 {
            Some(extension) if files::extension(typed.as_ref()) != extension => format!("{typed}.{extension}"),
            _ => typed.to_owned(),
        };
        files::resolve(&self.folder, &name).unwrap_or_else(|_| self.folder.join(name.replace('\\', "/")))
    }

    /// Returns the button that closed it.
    pub fn show(&mut self, context: &Context) -> Option<&'static str> {
        let (title, verb, written) = self.purpose.words();
        modal(context, title, |ui| {
            ui.horizontal(|ui| {
                if crate::icons::Icon::UP.button(ui, "Up a folder", false).clicked() {
                    self.folder.pop();
                }
                ui.add(egui::Label::new(self.folder.display().to_string()).truncate());
            });
            let is_picked =
                egui::Frame::new().fill(theme::BAR).corner_radius(3).inner_margin(4).show(ui, |ui| self.list(ui)).inner;
            let id = ui.scope_id().with("name");
            if !self.has_shown {
                focus_and_select(ui, id, self.name.chars().count());
            }
            let field = egui::TextEdit::singleline(&mut self.name)
                .id(id)
                .hint_text("A name or a path")
                .desired_width(f32::INFINITY);
            let field = ui.add(field).accessible_name("File name");
            let is_entered = field.lost_focus() && ui.input(|it| it.key_pressed(egui::Key::Enter));
            // A dialog takes no focus in the frame in which it is first measured.
            self.has_shown |= ui.memory(|memory| memory.has_focus(id)) && !ui.is_sizing_pass();
            if let Some(folder) =
                files::canonical(&self.folder.join(self.name.trim())).ok().filter(|it| is_entered && it.is_dir())
            {
                (self.folder, self.name, self.has_shown) = (folder, String::new(), false);
            }

            let (is_blank, exists) = (self.name.trim().is_empty(), self.file().is_file());
            let (verb, is_usable, note) = match (written, exists) {
                _ if is_blank => (verb, false, ""),
                (None, false) => (verb, false, "There is no such file."),
                (Some(_), true) if self.purpose == Purpose::Save => ("Replace", true, "There is such a file already."),
                (Some(_), true) => (verb, false, "There is such a file already. Choose another name."),
                _ => (verb, true, ""),
            };
            ui.colored_label(ui.visuals().warn_fg_color, note);
            // Replacing a file takes a click on the button.
            let is_quick = (is_entered || is_picked) && verb != "Replace";
            buttons(ui, &[verb, "Cancel"])
                .or(is_quick.then_some(verb))
                .filter(|answer| is_usable || *answer == "Cancel")
        })
    }

    /// Says whether a file was double-clicked.
    fn list(&mut self, ui: &mut Ui) -> bool {
        let entries =
            self.listing.of(&self.folder).iter().filter(|(path, is_folder)| *is_folder || self.purpose.lists(path));
        let (entries, mut is_picked) = (entries.cloned().collect::<Vec<_>>(), false);
        let area = egui::ScrollArea::vertical().auto_shrink(false).max_height(240.0).min_scrolled_height(240.0);
        area.show_rows(ui, ROW, entries.len(), |ui, rows| {
            for (path, is_folder) in &entries[rows] {
                let name = file_name(path);
                let button =
                    egui::Button::selectable(name == self.name, format!("       {name}")).right_text("").truncate();
                let response = ui.add(button.min_size(vec2(ui.available_width(), ROW))).accessible_name(&name);
                let color = if *is_folder { theme::ACCENT } else { theme::MADE };
                icon_of(path, *is_folder).paint(
                    ui.painter(),
                    response.rect.left_center() + vec2(13.0, 0.0),
                    14.0,
                    color,
                );
                match (response.clicked(), is_folder) {
                    (true, true) => self.folder.clone_from(path),
                    (true, false) => (self.name, is_picked) = (name, response.double_clicked()),
                    (false, _) => {}
                }
            }
        });
        is_picked
    }
}

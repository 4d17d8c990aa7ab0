//! The dialogs for opening and saving files.

use std::path::{Path, PathBuf};

use egui::{Context, Ui, vec2};
use orogen::{Heightmap, Result, files};

use crate::desk::Desk;
use crate::document::FileUse;
use crate::icons::Icon;
use crate::project::{Listing, file_name};
use crate::theme::{self, ROW};
use crate::widgets::{buttons, focus_and_select, modal};

/// What a file is chosen for.
#[derive(Clone, Copy)]
pub(crate) struct Purpose {
    title: &'static str,
    verb: &'static str,
    /// The file extensions to list. If empty, every file that a scene can use is listed.
    extensions: &'static [&'static str],
    is_written: bool,
}

impl Purpose {
    pub const OPEN: Self = Self { title: "Open a scene", verb: "Open", extensions: &["json"], is_written: false };
    pub const SAVE: Self = Self { title: "Save the scene as", verb: "Save", is_written: true, ..Self::OPEN };
    pub const PREFAB: Self = Self { title: "Make a prefab", verb: "Create", ..Self::SAVE };
    pub const SCRIPT: Self = Self { title: "New script", extensions: &["luau"], ..Self::PREFAB };
    pub const PLACE: Self = Self { title: "Add a file to the scene", verb: "Add", extensions: &[], ..Self::OPEN };
    pub const RELINK: Self = Self { title: "Find the missing file", verb: "Use", ..Self::PLACE };
    pub const STAMP: Self = Self { title: "Choose a stamp", extensions: &orogen::Image::EXTENSIONS, ..Self::RELINK };
    pub const HEIGHTMAP: Self =
        Self { title: "Import ground", verb: "Next", extensions: &Heightmap::EXTENSIONS, ..Self::OPEN };

    fn lists(self, file: &Path) -> bool {
        self.extensions.contains(&files::extension(file).as_str())
            || (self.extensions.is_empty() && FileUse::by_name(file, false).is_some())
    }

    fn completed(self, file: PathBuf) -> PathBuf {
        if self.is_written && !self.lists(&file) { file.with_added_extension(self.extensions[0]) } else { file }
    }
}

/// Whether files are chosen in the system's own dialogs.
#[derive(Default)]
pub(crate) struct SystemDialogs(bool);

impl SystemDialogs {
    /// On Linux, the system's dialogs are available only with a desktop environment.
    pub fn of_this_desktop() -> Self {
        Self(!cfg!(target_os = "linux") || std::env::var_os("XDG_CURRENT_DESKTOP").is_some_and(|name| !name.is_empty()))
    }
}

/// Asks the user for a file, and calls `then` with it. `name` is a suggestion, relative to the project folder.
pub(crate) fn choose_file(
    desk: &mut Desk,
    purpose: Purpose,
    name: &str,
    then: impl FnOnce(&mut Desk, PathBuf) -> Result + 'static,
) -> Result {
    let (folder, name) = match Path::new(name) {
        path if path.is_absolute() => (files::folder_of(path).to_owned(), file_name(path)),
        _ => (desk.root().to_owned(), name.to_owned()),
    };
    // A new prefab or script needs only a name in the project, so it uses the built-in browser.
    if desk.state::<SystemDialogs>().0 && purpose.verb != "Create" {
        let dialog = rfd::FileDialog::new().set_title(purpose.title).set_directory(folder);
        let dialog = if purpose.extensions.is_empty() {
            dialog
        } else {
            dialog.add_filter(purpose.extensions.join(", "), purpose.extensions)
        };
        let file = if purpose.is_written { dialog.set_file_name(name).save_file() } else { dialog.pick_file() };
        return file.map_or(Ok(()), |file| then(desk, purpose.completed(file)));
    }
    let (mut browser, mut then) =
        (Browser { purpose, folder, name, listing: Listing::default(), has_shown: false }, Some(then));
    desk.open_dialog(move |context, desk| match browser.show(context) {
        None => Ok(true),
        Some(answer) => {
            then.take().filter(|_| answer != "Cancel").map_or(Ok(()), |then| then(desk, browser.file())).map(|()| false)
        }
    });
    Ok(())
}

struct Browser {
    purpose: Purpose,
    folder: PathBuf,
    /// A file name, a path relative to `folder`, or an absolute path.
    name: String,
    listing: Listing,
    has_shown: bool,
}

impl Browser {
    fn file(&self) -> PathBuf {
        let name = self.purpose.completed(self.name.trim().trim_matches('"').into()).display().to_string();
        files::resolve(&self.folder, &name).unwrap_or_else(|_| self.folder.join(name.replace('\\', "/")))
    }

    /// Shows the dialog, and returns the label of the button that closed it.
    fn show(&mut self, context: &Context) -> Option<&'static str> {
        let Purpose { title, verb, is_written, .. } = self.purpose;
        modal(context, title, |ui| {
            ui.horizontal(|ui| {
                if Icon::UP.button(ui, "Up a folder", false).clicked() {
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
            // A dialog cannot take the focus during egui's sizing pass.
            self.has_shown |= ui.memory(|memory| memory.has_focus(id)) && !ui.is_sizing_pass();
            if let Some(folder) =
                files::canonical(&self.folder.join(self.name.trim())).ok().filter(|it| is_entered && it.is_dir())
            {
                (self.folder, self.name, self.has_shown) = (folder, String::new(), false);
            }

            let (is_blank, exists) = (self.name.trim().is_empty(), self.file().is_file());
            let (verb, is_usable, note) = match (is_written, exists) {
                _ if is_blank => (verb, false, ""),
                (false, false) => (verb, false, "There is no such file."),
                (true, true) if verb == "Save" => ("Replace", true, "There is such a file already."),
                (true, true) => (verb, false, "There is such a file already. Choose another name."),
                _ => (verb, true, ""),
            };
            ui.colored_label(ui.visuals().warn_fg_color, note);
            // Replacing a file requires a click on the button.
            let is_quick = (is_entered || is_picked) && verb != "Replace";
            buttons(ui, &[verb, "Cancel"])
                .or(is_quick.then_some(verb))
                .filter(|answer| is_usable || *answer == "Cancel")
        })
    }

    /// Shows the folder's entries, and returns whether a file was double-clicked.
    fn list(&mut self, ui: &mut Ui) -> bool {
        let all = self.listing.of(&self.folder);
        let entries = all.iter().filter(|(path, is_folder)| *is_folder || self.purpose.lists(path));
        let (entries, mut is_picked) = (entries.cloned().collect::<Vec<_>>(), false);
        let area = egui::ScrollArea::vertical().auto_shrink(false).max_height(240.0).min_scrolled_height(240.0);
        area.show_rows(ui, ROW, entries.len(), |ui, rows| {
            for (path, is_folder) in &entries[rows] {
                let name = file_name(path);
                let button =
                    egui::Button::selectable(name == self.name, format!("       {name}")).right_text("").truncate();
                let response = ui.add(button.min_size(vec2(ui.available_width(), ROW))).accessible_name(&name);
                let color = if *is_folder { theme::ACCENT } else { theme::MADE };
                Icon::of_file(path, *is_folder).paint(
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

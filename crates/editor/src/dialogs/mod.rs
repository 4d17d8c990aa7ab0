//! The questions that stop the editor until they are answered.

mod browser;

use std::path::PathBuf;

use egui::{Context, DragValue, Ui};
use orogen::{Erosion, Landscape, Result, tell, tell_error, tell_warning};

use browser::Browser;
pub(crate) use browser::Purpose;

use crate::commands::Command;
use crate::form::row;
use crate::project::file_name;
use crate::recovery::Recovery;
use crate::{Document, Editor, theme};

pub(crate) enum Dialog {
    /// Before this, which leaves the scene.
    Unsaved(Command),
    ChangedOnDisk,
    Recover,
    SaveFailed(String),
    /// With what is to follow a scene's saving.
    Browse(Browser, Option<Command>),
    /// With its width and height in metres.
    Generate(Landscape, [f32; 2]),
    Help,
}

pub(crate) fn modal<R>(context: &Context, title: &str, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let frame = egui::Frame::popup(&context.global_style()).inner_margin(16).corner_radius(6);
    let modal = egui::Modal::new(egui::Id::unique(title)).frame(frame).show(context, |ui| {
        ui.set_width(480.0);
        ui.heading(title);
        ui.add_space(8.0);
        contents(ui)
    });
    modal.inner
}

/// The first is the one to recommend. Escape is for "Cancel" and "Close".
pub(crate) fn buttons<'a>(ui: &mut Ui, labels: &[&'a str]) -> Option<&'a str> {
    ui.add_space(12.0);
    let row = |ui: &mut Ui| {
        let clicked = labels.iter().enumerate().rev().filter(|&(place, label)| {
            let button = egui::Button::new(*label).min_size(egui::vec2(88.0, 26.0));
            ui.add(if place == 0 { button.fill(theme::SELECTED) } else { button }).clicked()
        });
        clicked.last().map(|(_, label)| *label)
    };
    let clicked = ui.horizontal(|ui| ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), row).inner).inner;
    let escapes = ui.input(|input| input.key_pressed(egui::Key::Escape));
    clicked.or(labels.iter().copied().find(|label| escapes && ["Cancel", "Close"].contains(label)))
}

fn ask<'a>(context: &Context, title: &str, text: &str, labels: &[&'a str]) -> Option<&'a str> {
    modal(context, title, |ui| {
        ui.label(text);
        buttons(ui, labels)
    })
}

/// Gives a text field the keyboard, with so many letters selected that typing replaces them.
pub(crate) fn focus_and_select(ui: &Ui, id: egui::Id, letters: usize) {
    use egui::text::{CCursor, CCursorRange};

    let mut state = egui::TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(letters))));
    state.store(ui.ctx(), id);
    ui.memory_mut(|memory| memory.request_focus(id));
}

const REPLACE: &str = "Replace the terrain";

const CONTROLS: [(&str, &str); 11] = [
    ("Right button", "Look. With it held, W A S D fly, Q E sink and rise, Shift hurries"),
    ("Alt + left button", "Orbit"),
    ("Middle button, wheel", "Pan, and come closer"),
    ("F", "Frame the selection"),
    ("Click, or drag a box", "Select. Shift adds; a second click takes a model's part"),
    ("W, E, R", "Move, rotate, scale. Ctrl snaps, and Esc calls a drag off"),
    ("The gizmo's middle", "Slides over the ground"),
    ("T", "The terrain's brush. Shift inverts it; [ and ] size it"),
    ("End", "Drop to the ground"),
    ("Ctrl + P", "Play and stop. Esc frees the pointer"),
    ("Drag from Assets", "Into the viewport, onto an object, or into a field"),
];

impl Dialog {
    pub fn generate() -> Self {
        Self::Generate(
            Landscape { side: 513, seed: 1, erosion: Erosion { rounds: 15, ..Erosion::default() } },
            [1024.0, 200.0],
        )
    }
}

fn landscape_form(ui: &mut Ui, landscape: &mut Landscape, [width, height]: &mut [f32; 2]) {
    row(ui, "Samples", "Along each side. More take longer to erode.", |ui| {
        [129, 257, 513, 1025, 2049].map(|side| ui.selectable_value(&mut landscape.side, side, side.to_string()))
    });
    let mut field = |label, doc, value: DragValue| row(ui, label, doc, |ui| ui.add_sized([110.0, 20.0], value));
    field("Width", "", DragValue::new(width).range(16.0..=100_000.0).speed(4).suffix(" m"));
    field(
        "Height",
        "About a fifth of the width looks natural.",
        DragValue::new(height).range(1.0..=20_000.0).suffix(" m"),
    );
    field("Seed", "Which landscape.", DragValue::new(&mut landscape.seed).speed(0.1));
    field(
        "Erosion",
        "Rounds of rivers and slides.",
        DragValue::new(&mut landscape.erosion.rounds).range(0..=200).speed(0.2),
    );
}

impl Editor {
    pub(crate) fn browse(&mut self, purpose: Purpose, folder: PathBuf, name: &str) {
        self.dialog = Some(Dialog::Browse(Browser::new(purpose, folder, name), None));
    }

    pub(crate) fn save_as(&mut self, then: Option<Command>) {
        let scene = &self.scene.document;
        self.dialog = Some(Dialog::Browse(
            Browser::new(Purpose::Save, scene.folder().to_owned(), &file_name(scene.path())),
            then,
        ));
    }

    /// Saves, or else asks what has to be asked first.
    pub(crate) fn save(&mut self) {
        if !self.is_named {
            self.save_as(None);
        } else if self.scene.document.is_changed_on_disk() && self.scene.document.path().exists() {
            self.dialog = Some(Dialog::ChangedOnDisk);
        } else {
            self.save_to(self.scene.document.path().to_owned());
        }
    }

    fn save_to(&mut self, path: PathBuf) {
        let (scene, old) = (&mut self.scene.document, self.recovery.scene().to_owned());
        self.sections.catch_up(scene);
        if let Err(error) = scene.save_as(&path) {
            tell_error(&error);
            return self.dialog = Some(Dialog::SaveFailed(error.to_string()));
        }
        let has_errors = scene.problems().iter().any(|problem| problem.is_error);
        if has_errors {
            tell_warning(format_args!("saved {}, with problems that stop a game", scene.path().display()));
        } else {
            tell(format_args!("Saved {}", scene.path().display()));
        }
        self.is_named = true;
        self.recovery.discard();
        if old != scene.path() {
            crate::report(Recovery::open(&self.options, scene.path())).into_iter().for_each(|new| self.recovery = new);
        }
        if has_errors {
            self.show_any_problems();
        }
    }

    /// Shows the dialog that is open, and acts on its answer.
    pub(crate) fn converse(&mut self, context: &Context) -> Result {
        let Some(mut dialog) = self.dialog.take() else { return Ok(()) };
        let (path, name) = (self.scene.document.path().to_owned(), file_name(self.scene.document.path()));
        let is_entered =
            context.input(|it| it.key_pressed(egui::Key::Enter)) && context.memory(|it| it.focused().is_none());
        let has_terrain = self.document().world().find_with::<orogen::Terrain>().is_some();
        let answer = match &mut dialog {
            Dialog::Unsaved(_) => ask(
                context,
                "Save your changes?",
                &format!("{name} has changes that are not saved."),
                &["Save", "Don't save", "Cancel"],
            ),
            Dialog::ChangedOnDisk => {
                let loss =
                    if self.scene.document.is_modified() { " Loading it gives up your unsaved changes." } else { "" };
                let text =
                    format!("Something else has written {name}.{loss} If you keep yours, saving will replace it.");
                ask(context, "The file changed on disk", &text, &["Load it", "Keep mine"])
            }
            Dialog::Recover => {
                let minutes = self.recovery.age().unwrap_or_default().as_secs() / 60;
                let when = match minutes {
                    0..2 => "a moment".into(),
                    2..120 => format!("{minutes} minutes"),
                    _ => format!("{} hours", minutes / 60),
                };
                let text = format!(
                    "The editor ended before {name} was saved. There is an autosave from {when} ago. The file stays as it is until you save."
                );
                ask(context, "Recover unsaved work?", &text, &["Recover", "Discard it"])
                    .or(is_entered.then_some("Recover"))
            }
            Dialog::SaveFailed(why) => ask(
                context,
                "The scene was not saved",
                &format!("{why}\n\nThe old file is as it was, and your work is still open."),
                &["Save as…", "Close"],
            ),
            Dialog::Browse(browser, _) => browser.show(context),
            Dialog::Generate(landscape, size) => modal(context, "Generate a terrain", |ui| {
                landscape_form(ui, landscape, size);
                let labels =
                    if has_terrain { &[REPLACE, "Add another", "Cancel"][..] } else { &["Generate", "Cancel"] };
                buttons(ui, labels).or(is_entered.then_some(labels[0]))
            }),
            Dialog::Help => modal(context, "Controls", |ui| {
                CONTROLS.into_iter().for_each(|(keys, effect)| _ = row(ui, keys, "", |ui| ui.small(effect)));
                buttons(ui, &["Close"])
            }),
        };
        match (answer, dialog) {
            (None, dialog) => self.dialog = Some(dialog),
            (Some("Cancel" | "Close"), _) => {}
            (Some("Save"), Dialog::Unsaved(then)) if !self.is_named => self.save_as(Some(then)),
            (Some("Save"), Dialog::Unsaved(then)) => {
                self.save();
                self.commands.extend(self.dialog.is_none().then_some(then));
            }
            (_, Dialog::Unsaved(then)) => self.leave_for(then)?,
            (Some("Keep mine"), _) => self.scene.document.keep_over_disk(),
            (_, Dialog::ChangedOnDisk) => {
                let eye = self.viewport.eye;
                self.leave_for(Command::Open(path)).inspect_err(|_| self.scene.document.keep_over_disk())?;
                self.viewport.eye = eye;
            }
            (Some("Recover"), _) => {
                let recovered = self.recovery.recover(self.options.setup);
                self.set_scene(recovered.inspect_err(|_| self.recovery.set_aside())?);
                self.dialog = self.recovery.is_older_than_scene().then_some(Dialog::ChangedOnDisk);
            }
            (_, Dialog::Recover) => self.recovery.discard(),
            (_, Dialog::SaveFailed(_)) => self.save_as(None),
            (_, Dialog::Browse(browser, then)) => self.use_file(&browser, then)?,
            (answer, Dialog::Generate(landscape, size)) => self.generate(landscape, size, answer == Some(REPLACE)),
            (_, Dialog::Help) => {}
        }
        Ok(())
    }

    fn use_file(&mut self, browser: &Browser, then: Option<Command>) -> Result {
        let file = browser.file();
        match browser.purpose {
            Purpose::Open => self.commands.push(Command::Open(file)),
            Purpose::Save => {
                self.save_to(file);
                self.commands.extend(then.filter(|_| self.dialog.is_none()));
            }
            Purpose::Place => self.commands.push(Command::Place(file, None)),
            Purpose::Heightmap => self.commands.push(Command::Place(file, Some((self.middle().0, None)))),
            Purpose::Script => self.new_script(&file)?,
            Purpose::Prefab => {
                let document: &mut Document = self.document_mut();
                document.selection.primary().map(|object| document.make_prefab(object, &file)).transpose()?;
            }
        }
        Ok(())
    }
}

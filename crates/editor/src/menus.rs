//! The menus, the toolbar and the status bar.

use egui::{Align, Button, ComboBox, DragValue, Layout, Ui};
use orogen::ViewMode;

use crate::commands::Command;
use crate::icons::Icon;
use crate::panels::{Tab, problems};
use crate::viewport::{Tool, Tools};
use crate::{Document, Editor, Template, theme};

/// An empty label parts groups of items.
fn items(ui: &mut Ui, has_selection: bool, commands: &mut Vec<Command>, items: &[(&str, Command)]) {
    for (label, command) in items {
        if label.is_empty() {
            ui.separator();
            continue;
        }
        let keys = command.shortcut().map(|keys| ui.ctx().format_shortcut(&keys)).unwrap_or_default();
        let response =
            ui.add_enabled(has_selection || !command.needs_selection(), Button::new(*label).shortcut_text(keys));
        commands.extend(response.accessible_name(*label).clicked().then(|| command.clone()));
    }
}

const PARTING: (&str, Command) = ("", Command::Help);

pub(crate) fn create(ui: &mut Ui, commands: &mut Vec<Command>) {
    for group in Template::ALL.chunk_by(|a, b| a.group == b.group) {
        commands.extend(
            group
                .iter()
                .filter(|template| ui.button(template.label).clicked())
                .map(|template| Command::Create(*template)),
        );
        ui.separator();
    }
    let files = [
        ("Terrain from a file…", Command::ImportTerrain),
        ("Generated terrain…", Command::GenerateTerrain),
        ("Model, prefab or sound…", Command::ChooseFile),
    ];
    items(ui, true, commands, &files);
}

pub(crate) fn of_objects(ui: &mut Ui, document: &Document, commands: &mut Vec<Command>) {
    use Command::*;
    let all = [
        ("Cut", Cut),
        ("Copy", Copy),
        ("Paste", Paste),
        ("Duplicate", Duplicate),
        ("Delete", Delete),
        ("Rename", Rename),
        PARTING,
        ("Select all", SelectAll),
        ("Select none", Deselect),
        ("Frame", Focus),
        ("Drop to the ground", DropToGround),
        ("Align with the view", AlignWithView),
        PARTING,
        ("New script…", NewScript),
        ("Make a prefab…", MakePrefab),
        ("Unpack", Unpack),
    ];
    items(ui, document.selection.primary().is_some(), commands, &all);
}

impl Editor {
    pub(crate) fn top_bar(&mut self, ui: &mut Ui) {
        let middle = ui.max_rect().center().x;
        egui::MenuBar::new().ui(ui, |ui| {
            self.menus(ui);
            ui.separator();
            tools(ui, &mut self.viewport.tools, &mut self.commands);
            ui.add_space((middle - 50.0 - ui.cursor().left()).max(8.0));
            self.play_buttons(ui);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| view(ui, &mut self.viewport.tools));
        });
    }

    fn menus(&mut self, ui: &mut Ui) {
        use Command::*;
        let commands = &mut self.commands;
        let document = self.play.as_ref().map_or(&self.scene.document, |play| &play.stage.document);
        let file = [
            ("New scene", New),
            ("Open…", ChooseScene),
            PARTING,
            ("Save", Save),
            ("Save as…", SaveAs),
            PARTING,
            ("Quit", Quit),
        ];
        ui.menu_button("File", |ui| items(ui, true, commands, &file));
        ui.menu_button("Edit", |ui| {
            for ((verb, command), step) in [("Undo", Undo), ("Redo", Redo)].into_iter().zip(document.step_labels()) {
                let label = step.map_or(verb.into(), |step| format!("{verb}: {step}"));
                ui.add_enabled_ui(step.is_some(), |ui| items(ui, true, commands, &[(&label, command)]));
            }
            ui.separator();
            of_objects(ui, document, commands);
        });
        ui.menu_button("Create", |ui| create(ui, commands));
        ui.menu_button("Help", |ui| {
            items(ui, true, commands, &[("Controls", Help), ("Reset the layout", ResetLayout)])
        });
    }

    fn play_buttons(&mut self, ui: &mut Ui) {
        let (is_playing, is_paused) = (self.play.is_some(), self.play.as_ref().is_some_and(|play| play.is_paused));
        let play = if is_playing { (Icon::STOP, "Stop") } else { (Icon::PLAY, "Play") };
        let buttons = [
            (play, is_playing, Command::Play),
            ((Icon::PAUSE, "Pause"), is_paused, Command::Pause),
            ((Icon::STEP, "Step"), false, Command::Step),
        ];
        for ((icon, name), is_on, command) in buttons {
            icon_button(ui, icon, name, is_on, command, &mut self.commands);
        }
        if let Some(play) = &mut self.play
            && ui
                .toggle_value(&mut play.is_outside, "Free camera")
                .on_hover_text("Look around and select while it runs")
                .changed()
        {
            play.set_input(false);
        }
    }

    pub(crate) fn status_bar(&mut self, ui: &mut Ui) {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.weak(format!("objects: {}", self.document().world().object_count()));
            ui.separator();
            ui.label(self.title_of_scene());
            ui.separator();
            if let Some(summary) = problems::summary(ui, self.scene.document.problems()) {
                let summary = ui.add(egui::Label::new(summary).selectable(false).sense(egui::Sense::CLICK));
                self.commands.extend(summary.clicked().then_some(Command::Show(Tab::Problems)));
                ui.separator();
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let hint = || egui::RichText::new("Hold the right button to fly. F1 lists the controls.").weak();
                let line =
                    egui::Label::new(self.console.latest(ui).unwrap_or_else(hint)).truncate().sense(egui::Sense::CLICK);
                self.commands.extend(ui.add(line).clicked().then_some(Command::Show(Tab::Console)));
            });
        });
    }
}

fn icon_button(ui: &mut Ui, icon: Icon, name: &str, is_on: bool, command: Command, commands: &mut Vec<Command>) {
    let keys = command.shortcut().map(|keys| ui.ctx().format_shortcut(&keys)).unwrap_or_default();
    commands
        .extend(icon.button(ui, name, is_on).on_hover_text(format!("{name} ({keys})")).clicked().then_some(command));
}

fn tools(ui: &mut Ui, tools: &mut Tools, commands: &mut Vec<Command>) {
    let all = [
        (Icon::MOVE, Tool::Move),
        (Icon::ROTATE, Tool::Rotate),
        (Icon::SCALE, Tool::Scale),
        (Icon::TERRAIN, Tool::Brush),
    ];
    for (icon, tool) in all {
        icon_button(ui, icon, &format!("{tool:?} tool"), tools.tool == tool, Command::Use(tool), commands);
    }
    ui.separator();
    ui.toggle_value(&mut tools.is_local, "Local").on_hover_text("Move and turn along the object's own axes");
    ui.toggle_value(&mut tools.snaps, "Snap").on_hover_text("Ctrl does the opposite during a drag");
    let (place, unit) = match tools.tool {
        Tool::Rotate => (1, "°"),
        Tool::Scale => (2, "×"),
        Tool::Move | Tool::Brush => (0, " m"),
    };
    let step = DragValue::new(&mut tools.steps[place]).range(0.001..=1000.0).speed(0.01).max_decimals(3).suffix(unit);
    ui.add(step).accessible_name("Snap step").on_hover_text("The step that it snaps to");
}

fn view(ui: &mut Ui, tools: &mut Tools) {
    let name = |name: &str| theme::words(&name.replace('-', " "));
    let shown = ViewMode::ALL.into_iter().find(|(_, mode)| *mode == tools.view).map(|(it, _)| name(it));
    let modes = ComboBox::from_id_salt("view").selected_text(shown.unwrap_or_default()).show_ui(ui, |ui| {
        // Metres are no colours until a whole picture of them has been read back.
        for (label, mode) in ViewMode::ALL.into_iter().filter(|(_, mode)| *mode != ViewMode::Depth) {
            ui.selectable_value(&mut tools.view, mode, name(label));
        }
    });
    modes.response.accessible_name("View");
    let presets = [("auto", None)].into_iter().chain(orogen::Quality::ALL.map(|(label, it)| (label, Some(it))));
    let chosen = presets.clone().find(|(_, quality)| *quality == tools.quality).map(|(it, _)| name(it));
    let quality =
        ComboBox::from_id_salt("quality").width(0.0).selected_text(chosen.unwrap_or_default()).show_ui(ui, |ui| {
            for (label, quality) in presets {
                ui.selectable_value(&mut tools.quality, quality, name(label));
            }
        });
    quality.response.on_hover_text("The quality preset").accessible_name("Quality");
    let Tools { shows_hud, shows_colliders, shows_icons, shows_grid, .. } = tools;
    for (flag, label) in
        [(shows_hud, "HUD"), (shows_colliders, "Colliders"), (shows_icons, "Icons"), (shows_grid, "Grid")]
    {
        ui.toggle_value(flag, label);
    }
}

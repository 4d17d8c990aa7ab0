//! Errors, warnings and what scripts print.

use egui::Ui;

use crate::desk::Desk;
use crate::extensions::{Extensions, Place};
use crate::widgets::colored;

pub(super) fn register(extensions: &mut Extensions) {
    extensions.add_panel("Console", Place::Bottom, show);
}

fn show(ui: &mut Ui, desk: &mut Desk) {
    let lines = &mut desk.console.lines;
    ui.horizontal(|ui| {
        ui.button("Clear").clicked().then(|| lines.clear());
        if ui.button("Copy all").clicked() {
            ui.ctx().copy_text(Vec::from_iter(lines.iter().map(|(line, _)| line.as_str())).join("\n"));
        }
    });
    egui::ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).show(ui, |ui| {
        for (line, count) in &*lines {
            let text = if *count > 1 { format!("{line}  (×{count})") } else { line.clone() };
            ui.add(egui::Label::new(colored(ui, &text).monospace()).selectable(true));
        }
    });
}

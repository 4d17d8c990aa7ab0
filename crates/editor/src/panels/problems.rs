//! The list of what is wrong with the scene.

use egui::{Color32, Label, RichText, Sense, Ui};

use super::{Desk, Tab};
use crate::commands::Command;
use crate::icons::Icon;
use crate::{SceneProblem, report};

/// More are counted and not listed.
const MOST_ROWS: usize = 200;

fn color_of(ui: &Ui, is_error: bool) -> Color32 {
    if is_error { ui.visuals().error_fg_color } else { ui.visuals().warn_fg_color }
}

/// The count for the status bar, if there are any.
pub(crate) fn summary(ui: &Ui, problems: &[SceneProblem]) -> Option<RichText> {
    let text = match problems.len() {
        0 => return None,
        1 => "1 problem".into(),
        count => format!("{count} problems"),
    };
    Some(RichText::new(text).color(color_of(ui, problems.iter().any(|problem| problem.is_error))))
}

pub(crate) fn show(ui: &mut Ui, desk: &mut Desk) {
    let all = desk.document.problems();
    let (count, listed) = (all.len(), all[..all.len().min(MOST_ROWS)].to_vec());
    if count == 0 {
        return super::hint(ui, "The scene has no problems.");
    }
    ui.horizontal(|ui| {
        if ui.button("Check again").on_hover_text("Looks for the missing files again").clicked() {
            desk.document.retry();
        }
        ui.weak("Saving keeps what did not load. A game refuses the scene until the red ones are mended.");
    });
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        listed.iter().for_each(|problem| row(ui, desk, problem));
        if count > MOST_ROWS {
            ui.weak(format!("and {} more", count - MOST_ROWS));
        }
    });
}

/// The problems of one object, for the inspector.
pub(crate) fn show_of(ui: &mut Ui, desk: &mut Desk, object: orogen::GameObject) {
    let own = desk.document.problems().iter().filter(|problem| problem.object == Some(object));
    for problem in own.take(MOST_ROWS).cloned().collect::<Vec<_>>() {
        let text = problem.problem.to_string();
        let text = text.split_once(": ").map_or(&*text, |(_, rest)| rest);
        ui.colored_label(color_of(ui, problem.is_error), text.replace('`', ""));
    }
}

fn row(ui: &mut Ui, desk: &mut Desk, problem: &SceneProblem) {
    ui.horizontal_top(|ui| {
        let color = color_of(ui, problem.is_error);
        let (_, icon) = ui.allocate_space(egui::vec2(16.0, 18.0));
        Icon::PROBLEM.paint(ui.painter(), icon.center(), 14.0, color);
        let about = "Removes the faulty value from the scene";
        if problem.can_discard() && ui.small_button("Discard").on_hover_text(about).clicked() {
            report(desk.document.discard(problem));
        }
        let text = RichText::new(problem.problem.to_string().replace('`', "")).color(color);
        if ui.add(Label::new(text).wrap().selectable(false).sense(Sense::CLICK)).clicked() {
            desk.document.selection.set(problem.object);
            desk.commands.push(Command::Show(if problem.object.is_some() { Tab::Inspector } else { Tab::Scene }));
        }
    });
}

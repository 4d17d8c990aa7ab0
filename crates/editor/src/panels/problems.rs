//! The list of what is wrong with the scene.

use egui::{Color32, Label, RichText, Sense, Ui};

use crate::console::report;
use crate::desk::Desk;
use crate::dialogs::browser::{Purpose, choose_file};
use crate::document::SceneProblem;
use crate::extensions::{Extensions, Place};
use crate::icons::Icon;
use crate::project::file_name;
use crate::widgets::hint;

pub(super) fn register(extensions: &mut Extensions) {
    extensions.add_panel("Problems", Place::Bottom, show);
}

/// The maximum number of problems listed. The rest are only counted.
const MOST_ROWS: usize = 200;

fn color_of(ui: &Ui, is_error: bool) -> Color32 {
    if is_error { ui.visuals().error_fg_color } else { ui.visuals().warn_fg_color }
}

/// Returns the problem count for the status bar, or `None` if there are no problems.
pub(crate) fn summary(ui: &Ui, problems: &[SceneProblem]) -> Option<RichText> {
    let text = match problems.len() {
        0 => return None,
        1 => "1 problem".into(),
        count => format!("{count} problems"),
    };
    Some(RichText::new(text).color(color_of(ui, problems.iter().any(|problem| problem.is_error))))
}

fn show(ui: &mut Ui, desk: &mut Desk) {
    let all = desk.document_mut().problems();
    let (count, listed) = (all.len(), all[..all.len().min(MOST_ROWS)].to_vec());
    if count == 0 {
        return hint(ui, "The scene has no problems.");
    }
    ui.horizontal(|ui| {
        if ui.button("Check again").on_hover_text("Looks for the missing files again").clicked() {
            desk.document_mut().retry();
        }
        ui.weak("Saving keeps what did not load. A game refuses the scene until the red ones are mended.");
    });
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        desk.document_mut().missing_files().into_iter().take(MOST_ROWS).for_each(|file| missing_row(ui, desk, file));
        listed.iter().for_each(|problem| row(ui, desk, problem));
        if count > MOST_ROWS {
            ui.weak(format!("and {} more", count - MOST_ROWS));
        }
    });
}

/// The problems of one object, for the inspector.
pub(crate) fn show_of(ui: &mut Ui, desk: &mut Desk, object: orogen::GameObject) {
    let own = desk.document_mut().problems().iter().filter(|problem| problem.object == Some(object));
    for problem in own.take(MOST_ROWS).cloned().collect::<Vec<_>>() {
        let text = problem.problem.to_string();
        let text = text.split_once(": ").map_or(&*text, |(_, rest)| rest);
        ui.colored_label(color_of(ui, problem.is_error), text.replace('`', ""));
    }
}

/// Shows the row for a missing file. If exactly one project file has the same name, it is offered as the replacement.
fn missing_row(ui: &mut Ui, desk: &mut Desk, missing: std::path::PathBuf) {
    let (name, all) = (file_name(&missing), desk.project.files());
    let namesakes =
        Vec::from_iter(all.iter().filter(|file| file.file_name().is_some_and(|it| it.eq_ignore_ascii_case(&name))));
    ui.horizontal(|ui| {
        ui.label(format!("{} is missing.", orogen::files::relative(&missing, desk.root())));
        if let [found] = namesakes[..]
            && ui.small_button(format!("Use {}", orogen::files::relative(found, desk.root()))).clicked()
        {
            report(desk.document_mut().relink(&missing, found));
        }
        if ui.small_button("Find it…").accessible_name(format!("Find {name}")).clicked() {
            desk.later(|desk| {
                choose_file(desk, Purpose::RELINK, "", move |desk, found| desk.document_mut().relink(&missing, &found))
            });
        }
    });
}

fn row(ui: &mut Ui, desk: &mut Desk, problem: &SceneProblem) {
    ui.horizontal_top(|ui| {
        let color = color_of(ui, problem.is_error);
        let (_, icon) = ui.allocate_space(egui::vec2(16.0, 18.0));
        Icon::PROBLEM.paint(ui.painter(), icon.center(), 14.0, color);
        let about = "Removes the faulty value from the scene";
        if problem.can_discard() && ui.small_button("Discard").on_hover_text(about).clicked() {
            report(desk.document_mut().discard(problem));
        }
        let text = RichText::new(problem.problem.to_string().replace('`', "")).color(color);
        if ui.add(Label::new(text).wrap().selectable(false).sense(Sense::CLICK)).clicked() {
            desk.document_mut().selection.set(problem.object);
            desk.show_panel(if problem.object.is_some() { "Inspector" } else { "Scene" });
        }
    });
}

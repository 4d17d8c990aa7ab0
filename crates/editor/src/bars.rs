//! The bars around the panels: the menu bar with the toolbar, the scene tabs, and the status bar.

use egui::{Align, Align2, ComboBox, Layout, RichText, Ui, vec2};
use orogen::ViewMode;

use crate::desk::Desk;
use crate::extensions::Extensions;
use crate::form::{DraggedFile, DraggedObjects};
use crate::icons::Icon;
use crate::panels::problems;
use crate::project::file_name;
use crate::view::View;
use crate::{theme, widgets};

pub(crate) fn show(ui: &mut Ui, desk: &mut Desk) {
    let fill = if desk.scenes.play.is_some() { theme::PLAYING } else { theme::BAR };
    let frame = egui::Frame::new().fill(fill).inner_margin(egui::Margin::symmetric(8, 4));
    let bar = |panel: egui::Panel| panel.frame(frame).show_separator_line(false);
    bar(egui::Panel::top("menus")).show(ui, |ui| top(ui, desk));
    if desk.scenes.all.len() > 1 {
        bar(egui::Panel::top("scenes")).show(ui, |ui| ui.horizontal(|ui| scenes(ui, desk)));
    }
    bar(egui::Panel::bottom("status")).exact_size(26.0).show(ui, |ui| status(ui, desk));

    let file = egui::DragAndDrop::payload::<DraggedFile>(ui.ctx()).map(|file| file_name(&file.0));
    let object = egui::DragAndDrop::payload::<DraggedObjects>(ui.ctx());
    let object = object.and_then(|it| Some(desk.world().object(it.0)?.name().to_owned()));
    if let Some((name, at)) = file.or(object).zip(ui.ctx().pointer_interact_pos()) {
        let painter = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Tooltip, egui::Id::unique("dragged")));
        widgets::caption(&painter, at + vec2(20.0, 12.0), Align2::LEFT_CENTER, &name);
    }
}

fn top(ui: &mut Ui, desk: &mut Desk) {
    let (middle, extensions) = (ui.max_rect().center().x, Extensions::of(desk));
    egui::MenuBar::new().ui(ui, |ui| {
        let mut menus = extensions.menus();
        menus.sort_by_key(|name| *name == "Help");
        menus.into_iter().for_each(|name| _ = ui.menu_button(name, |ui| Extensions::show_menu(ui, desk, name)));
        ui.separator();
        for &(name, icon, _) in &extensions.tools {
            command_button(ui, desk, (name, &format!("{name} tool")), icon, desk.view.tool == name);
        }
        ui.add_space((middle - 50.0 - ui.cursor().left()).max(8.0));
        let is_paused = desk.scenes.play.as_ref().map(|play| play.is_paused);
        let (name, icon) = if is_paused.is_some() { ("Stop", Icon::STOP) } else { ("Play", Icon::PLAY) };
        command_button(ui, desk, ("Play", name), Some(icon), is_paused.is_some());
        command_button(ui, desk, ("Pause", "Pause"), Some(Icon::PAUSE), is_paused == Some(true));
        command_button(ui, desk, ("Step", "Step"), Some(Icon::STEP), false);
        let about = "Look around and select while it runs";
        if let Some(play) = &mut desk.scenes.play
            && ui.toggle_value(&mut play.is_outside, "Free camera").on_hover_text(about).changed()
        {
            play.set_input(false);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| view(ui, &mut desk.view));
    });
}

fn command_button(ui: &mut Ui, desk: &mut Desk, (label, name): (&str, &str), icon: Option<Icon>, is_on: bool) {
    let Some(command) = Extensions::of(desk).command(label).cloned() else { return };
    let button = match icon {
        Some(icon) => icon.button(ui, name, is_on),
        None => ui.selectable_label(is_on, label).accessible_name(name),
    };
    let about = format!("{name}  {}", command.shortcut(ui));
    button.on_hover_text(about.trim()).clicked().then(|| command.request(desk));
}

fn view(ui: &mut Ui, view: &mut View) {
    let name = |name: &str| theme::words(&name.replace('-', " "));
    let shown = ViewMode::ALL.into_iter().find(|(_, mode)| *mode == view.mode).map(|(it, _)| name(it));
    let modes = ComboBox::from_id_salt("view").width(0.0).selected_text(shown.unwrap_or_default()).show_ui(ui, |ui| {
        // The depth view is left out: its metres can be mapped to colours only after the whole image is read back.
        for (label, mode) in ViewMode::ALL.into_iter().filter(|(_, mode)| *mode != ViewMode::Depth) {
            ui.selectable_value(&mut view.mode, mode, name(label));
        }
    });
    modes.response.accessible_name("View");
    let presets = [("auto", None)].into_iter().chain(orogen::Quality::ALL.map(|(label, it)| (label, Some(it))));
    let chosen = presets.clone().find(|(_, quality)| *quality == view.quality).map(|(it, _)| name(it));
    let quality =
        ComboBox::from_id_salt("quality").width(0.0).selected_text(chosen.unwrap_or_default()).show_ui(ui, |ui| {
            for (label, quality) in presets {
                ui.selectable_value(&mut view.quality, quality, name(label));
            }
        });
    quality.response.on_hover_text("The quality preset").accessible_name("Quality");
    let shows = &mut view.shows;
    for (flag, label) in [
        (&mut shows.hud, "HUD"),
        (&mut shows.navigation, "Navigation"),
        (&mut shows.colliders, "Colliders"),
        (&mut shows.icons, "Icons"),
        (&mut shows.grid, "Grid"),
    ] {
        ui.toggle_value(flag, label);
    }
}

fn scenes(ui: &mut Ui, desk: &mut Desk) {
    if let Some(from) = desk.scenes.current().opened_from.as_deref().map(file_name) {
        let back = egui::Button::new(format!("Back to {from}")).fill(theme::SELECTED);
        ui.add(back).clicked().then(|| Extensions::request(desk, "Close the scene"));
        ui.separator();
    }
    for place in 0..desk.scenes.all.len() {
        let (scene, is_current) = (&desk.scenes.all[place], place == desk.scenes.place());
        let name = file_name(scene.path());
        let tab = ui.selectable_label(is_current, scene.title()).accessible_name(format!("{name} tab"));
        let (id, cross) = ui.allocate_space(vec2(14.0, 20.0));
        let closes = Icon::REMOVE.small_button(ui, cross, id, &format!("Close {name}")).clicked();
        if tab.clicked() || closes {
            desk.later(move |desk| {
                desk.scenes.switch_to(place);
                Ok(())
            });
        }
        closes.then(|| Extensions::request(desk, "Close the scene"));
        ui.add_space(6.0);
    }
}

fn status(ui: &mut Ui, desk: &mut Desk) {
    let link = |text: RichText| egui::Label::new(text).truncate().sense(egui::Sense::CLICK);
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.weak(format!("objects: {}", desk.world().object_count()));
        ui.separator();
        ui.label(desk.scenes.current().title());
        ui.separator();
        if let Some(summary) = problems::summary(ui, desk.scenes.current_mut().stage.document.problems()) {
            ui.add(link(summary)).clicked().then(|| desk.show_panel("Problems"));
            ui.separator();
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            let news = desk.console.news().map(|line| widgets::colored(ui, &line.replace('\n', " ")));
            let hint = || RichText::new("Hold the right button to fly. F1 lists the controls.").weak();
            ui.add(link(news.unwrap_or_else(hint))).clicked().then(|| desk.show_panel("Console"));
        });
    });
}

//! Filling the window with the bars and the docked panels.

use egui::{Align2, Ui, vec2};
use egui_dock::{DockArea, DockState, TabViewer};

use crate::form::{DraggedFile, DraggedObjects};
use crate::panels::{self, Desk, Tab};
use crate::project::file_name;
use crate::viewport::caption;
use crate::{Editor, theme};

impl Editor {
    pub(super) fn panels(&mut self, ui: &mut Ui) {
        let bar = egui::Frame::new()
            .fill(if self.play.is_some() { theme::PLAYING } else { theme::BAR })
            .inner_margin(egui::Margin::symmetric(8, 4));
        egui::Panel::top("menus").frame(bar).show_separator_line(false).show(ui, |ui| self.top_bar(ui));
        egui::Panel::bottom("status")
            .frame(bar)
            .show_separator_line(false)
            .exact_size(26.0)
            .show(ui, |ui| self.status_bar(ui));
        let statistics = self.statistics.take().unwrap_or_default();
        self.viewport.size = None;
        let mut dock = std::mem::replace(&mut self.dock, DockState::new(Vec::new()));
        let area = DockArea::new(&mut dock).style(theme::dock(ui.style())).tab_context_menus(false);
        area.show_leaf_close_all_buttons(false)
            .show_leaf_collapse_buttons(false)
            .show_inside(ui, &mut Tabs(self, statistics));
        self.dock = dock;
        self.screen = self.viewport.size.unwrap_or(self.screen);

        let file = egui::DragAndDrop::payload::<DraggedFile>(ui.ctx()).map(|file| file_name(&file.0));
        let object = egui::DragAndDrop::payload::<DraggedObjects>(ui.ctx())
            .and_then(|it| Some(self.document().world().object(it.0)?.name().to_owned()));
        if let Some((name, at)) = file.or(object).zip(ui.ctx().pointer_interact_pos()) {
            let painter = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Tooltip, egui::Id::unique("dragged")));
            caption(&painter, at + vec2(20.0, 12.0), Align2::LEFT_CENTER, &name);
        }
    }

    /// The game's own picture, in place of the editor's.
    fn game_view(&mut self, ui: &mut Ui) {
        let response = self.viewport.picture(ui);
        let Some(play) = &mut self.play else { return };
        if response.is_pointer_button_down_on() || response.clicked() {
            play.set_input(!play.is_paused);
        }
        if play.has_input {
            // Tab and Space would otherwise work the editor's buttons.
            response.request_focus();
            let filter = egui::EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: true };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
        }
        let text = match (play.is_paused, play.has_input) {
            (true, _) => format!("Paused after frame {}", play.stage.document.world().time.frame_count()),
            (_, false) => "Click to take the controls".into(),
            (_, true) => String::new(),
        };
        caption(ui.painter(), response.rect.center(), Align2::CENTER_CENTER, &text);
    }
}

/// With the display's last counters.
struct Tabs<'a>(&'a mut Editor, String);

impl TabViewer for Tabs<'_> {
    type Tab = Tab;

    fn id(&mut self, tab: &mut Tab) -> egui::Id {
        egui::Id::unique(*tab)
    }

    fn title(&mut self, tab: &mut Tab) -> egui::WidgetText {
        format!("{tab:?}").into()
    }

    fn on_tab_button(&mut self, tab: &mut Tab, response: &egui::Response) {
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Tab, true, format!("{tab:?} tab")));
    }

    fn is_closeable(&self, _: &Tab) -> bool {
        false
    }

    fn scroll_bars(&self, tab: &Tab) -> [bool; 2] {
        [false, matches!(tab, Tab::Inspector | Tab::Terrain | Tab::Scene | Tab::Statistics)]
    }

    fn ui(&mut self, ui: &mut Ui, tab: &mut Tab) {
        let editor = &mut *self.0;
        if *tab == Tab::Viewport && editor.play.as_ref().is_some_and(|play| !play.is_outside) {
            return editor.game_view(ui);
        }
        let stage = editor.play.as_mut().map_or(&mut editor.scene, |play| &mut play.stage);
        let desk =
            &mut Desk { document: &mut stage.document, project: &mut editor.project, commands: &mut editor.commands };
        if desk.document.is_played() && matches!(tab, Tab::Inspector | Tab::Terrain | Tab::Scene) {
            ui.colored_label(ui.visuals().warn_fg_color, "The game is running. Changes end with it.");
        }
        match tab {
            Tab::Viewport => editor.viewport.show(ui, desk, &mut stage.marked),
            Tab::Hierarchy => stage.hierarchy.show(ui, desk),
            Tab::Inspector => editor.inspector.show(ui, desk, &mut editor.sections),
            Tab::Terrain => panels::terrain::show(ui, desk, &mut editor.viewport.tools),
            Tab::Scene => panels::scene::show(ui, desk, &mut editor.sections),
            Tab::Assets => editor.assets.show(ui, desk),
            Tab::Console => editor.console.show(ui),
            Tab::Problems => panels::problems::show(ui, desk),
            Tab::Statistics => {
                let own = format!("editor      CPU {:.2} ms", editor.own_time.as_secs_f64() * 1e3);
                let lines: Vec<_> = [own.as_str()].into_iter().chain(self.1.lines()).collect();
                ui.columns(3, |columns| {
                    columns
                        .iter_mut()
                        .zip(lines.chunks(lines.len().div_ceil(3)))
                        .for_each(|(ui, lines)| _ = ui.monospace(lines.join("\n")));
                });
                editor.statistics = Some(std::mem::take(&mut self.1));
            }
        }
    }
}

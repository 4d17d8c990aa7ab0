//! Errors, warnings and what scripts print.

use std::collections::VecDeque;

use egui::{Color32, RichText, Ui};

use crate::theme;

#[derive(Default)]
pub(crate) struct Console {
    /// Each with how often it came.
    lines: VecDeque<(String, u32)>,
}

fn color_of(ui: &Ui, line: &str) -> Color32 {
    match line.split_once(':') {
        Some(("error", _)) => ui.visuals().error_fg_color,
        Some(("warning", _)) => ui.visuals().warn_fg_color,
        _ => theme::TEXT,
    }
}

impl Console {
    const MOST_LINES: usize = 300;
    /// A line that is among so many of the last is counted and not repeated, as one from every frame is.
    const RECENT: usize = 8;

    pub fn add(&mut self, mut line: String) {
        line.truncate(line.floor_char_boundary(2000));
        let known = self.lines.iter().rev().take(Self::RECENT).position(|(known, _)| *known == line);
        let count = known.and_then(|back| self.lines.remove(self.lines.len() - 1 - back)).map_or(0, |(_, count)| count);
        self.lines.push_back((line, count + 1));
        self.lines.drain(..self.lines.len().saturating_sub(Self::MOST_LINES));
    }

    pub fn lines(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.lines.iter().map(|(line, _)| line.as_str())
    }

    /// The last line, for the status bar.
    pub fn latest(&self, ui: &Ui) -> Option<RichText> {
        self.lines().next_back().map(|line| RichText::new(line.replace('\n', " ")).color(color_of(ui, line)))
    }

    pub fn show(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            if ui.button("Clear").clicked() {
                self.lines.clear();
            }
            if ui.button("Copy all").clicked() {
                ui.ctx().copy_text(self.lines().collect::<Vec<_>>().join("\n"));
            }
        });
        egui::ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).show(ui, |ui| {
            for (line, count) in &self.lines {
                let text = if *count > 1 { format!("{line}  (×{count})") } else { line.clone() };
                ui.add(egui::Label::new(RichText::new(text).monospace().color(color_of(ui, line))).selectable(true));
            }
        });
    }
}

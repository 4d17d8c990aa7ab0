//! The Statistics panel, which shows what a frame costs.

use std::time::Duration;

use egui::Ui;

use crate::desk::Desk;
use crate::extensions::{Extensions, Panel, Place};

#[derive(Default)]
pub(crate) struct Statistics {
    /// Whether the panel is visible. The renderer is profiled only while it is.
    pub is_shown: bool,
    pub counters: String,
    pub own_time: Duration,
}

pub(super) fn register(extensions: &mut Extensions) {
    extensions.add_panel("Statistics", Place::Bottom, Counters);
}

struct Counters;

impl Panel for Counters {
    fn update(&mut self, desk: &mut Desk) {
        desk.state::<Statistics>().is_shown = false;
    }

    fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let statistics = desk.state::<Statistics>();
        statistics.is_shown = true;
        let own = format!("editor      CPU {:.2} ms", statistics.own_time.as_secs_f64() * 1e3);
        let lines = Vec::from_iter([own.as_str()].into_iter().chain(statistics.counters.lines()));
        ui.columns(3, |columns| {
            columns
                .iter_mut()
                .zip(lines.chunks(lines.len().div_ceil(3)))
                .for_each(|(ui, lines)| _ = ui.monospace(lines.join("\n")));
        });
    }
}

//! The docked panels around the viewport.

pub mod assets;
pub mod console;
pub mod hierarchy;
pub mod inspector;
pub mod problems;
pub mod scene;
pub mod sections;
pub mod terrain;

use egui_dock::{DockState, NodeIndex};

use crate::Document;
use crate::commands::Command;
use crate::project::ProjectFiles;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Tab {
    Viewport,
    Hierarchy,
    Inspector,
    Terrain,
    Scene,
    Assets,
    Console,
    Problems,
    Statistics,
}

impl Tab {
    pub fn layout() -> DockState<Self> {
        let mut dock = DockState::new(vec![Self::Viewport]);
        let tree = dock.main_surface_mut();
        let [rest, _] = tree.split_right(NodeIndex::root(), 0.745, vec![Self::Inspector, Self::Terrain, Self::Scene]);
        let [top, _] =
            tree.split_below(rest, 0.76, vec![Self::Assets, Self::Console, Self::Problems, Self::Statistics]);
        tree.split_left(top, 0.22, vec![Self::Hierarchy]);
        dock
    }
}

/// What every panel works on.
pub(crate) struct Desk<'a> {
    pub document: &'a mut Document,
    pub project: &'a mut ProjectFiles,
    /// To be carried out when the panels are done.
    pub commands: &'a mut Vec<Command>,
}

/// What a panel says while it has nothing to show.
pub(crate) fn hint(ui: &mut egui::Ui, text: &str) {
    ui.add_space(10.0);
    ui.vertical_centered(|ui| ui.weak(text));
}

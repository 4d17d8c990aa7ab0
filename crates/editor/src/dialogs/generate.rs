//! Generating a terrain.

use egui::{DragValue, Ui};
use orogen::{Erosion, Landscape, Result};
use serde_json::json;

use super::import::{REPLACE, choices, present_terrain};
use super::job;
use crate::desk::Desk;
use crate::widgets::{buttons, is_confirmed, modal, row};

pub(crate) fn begin(desk: &mut Desk) -> Result {
    let mut landscape = Landscape { side: 513, seed: 1, erosion: Erosion { rounds: 15, ..Erosion::default() } };
    let (mut size, labels) = ([1024.0, 200.0], choices(desk, "Generate"));
    desk.open_dialog(move |context, desk| {
        let answer = modal(context, "Generate a terrain", |ui| {
            form(ui, &mut landscape, &mut size);
            buttons(ui, &labels).or(is_confirmed(context).then_some(labels[0]))
        });
        answer
            .filter(|answer| *answer != "Cancel")
            .inspect(|answer| generate(desk, landscape, size, *answer == REPLACE));
        Ok(answer.is_none())
    });
    Ok(())
}

fn form(ui: &mut Ui, landscape: &mut Landscape, [width, height]: &mut [f32; 2]) {
    row(ui, "Samples", "Along each side. More take longer to erode.", |ui| {
        [129, 257, 513, 1025, 2049].map(|side| ui.selectable_value(&mut landscape.side, side, side.to_string()))
    });
    let mut field = |label, doc, value: DragValue| {
        row(ui, label, doc, |ui| ui.add_sized([110.0, 20.0], value).accessible_name(label))
    };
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

/// `width` is the length of a side and `height` is the possible range of heights, both in metres.
fn generate(desk: &mut Desk, landscape: Landscape, [width, height]: [f32; 2], replaces: bool) {
    let (point, cell) = (desk.middle(), width / (landscape.side - 1) as f32);
    let heights = json!({"generate": landscape, "cell_size": [cell, cell], "height_range": [0, height]});
    job::start(
        desk,
        "Generating a terrain".into(),
        move || landscape.heightmap(),
        move |desk, _kept| {
            if replaces {
                let keys =
                    ["heightmap", "encoding", "samples", "generate", "cell_size", "height_range", "origin", "edits"];
                desk.document_mut().replace_terrain(None, |fields| {
                    keys.into_iter().for_each(|key| fields[key] = heights[key].clone())
                })?;
            } else {
                desk.document_mut().add_terrain("terrain", point, &heights)?;
            }
            present_terrain(desk, None);
            Ok(())
        },
    );
}

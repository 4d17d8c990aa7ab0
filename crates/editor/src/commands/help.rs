//! The Help menu.

use egui::{Key, Modifiers};

use crate::extensions::{Command, Extensions};
use crate::widgets::{buttons, modal, row};

const CONTROLS: [(&str, &str); 15] = [
    ("Right button", "Look. With it held, W A S D fly, Q E sink and rise, Shift hurries"),
    ("Alt + left button", "Orbit"),
    ("Middle button, wheel", "Pan, and come closer"),
    ("F", "Frame the selection"),
    ("Click, or drag a box", "Select. Shift adds; a second click takes a model's part"),
    ("W, E, R", "Move, rotate, scale. Ctrl snaps, and Esc calls a drag off"),
    ("The gizmo's middle", "Slides over the ground"),
    ("T", "The terrain's brush. Shift inverts it; [ and ] size it"),
    ("C", "Edit the points of a road, a river or a fence"),
    ("Y", "Move a single tree. With Shift, remove it"),
    ("U", "Lay the HUD out"),
    ("End, Shift + End", "Drop to the ground, and align to the slope"),
    ("H, L", "Hide, and lock"),
    ("Ctrl + P", "Play and stop. Esc frees the pointer"),
    ("Drag from Assets", "Into the viewport, onto an object, into a field or a folder"),
];

pub(super) fn register(extensions: &mut Extensions) {
    let controls = Command::new("Help", "Controls", |desk| {
        desk.open_dialog(|context, _| {
            Ok(modal(context, "Controls", |ui| {
                ui.set_width(540.0);
                CONTROLS.into_iter().for_each(|(keys, effect)| _ = row(ui, keys, "", |ui| ui.small(effect)));
                buttons(ui, &["Close"]).is_none()
            }))
        });
        Ok(())
    });
    let reset = Command::new("Help", "Reset the layout", |desk| {
        desk.view.resets_layout = true;
        Ok(())
    });
    extensions.add_commands([controls.key(Modifiers::NONE, Key::F1), reset]);
}

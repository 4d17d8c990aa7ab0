//! Previewing an animator's clips.

use egui::{Slider, Ui};
use orogen::{Animation, GameObject};

use crate::desk::Desk;
use crate::icons::Icon;
use crate::staging::{Pose, Staging};
use crate::widgets::{choice_row, row};

pub(super) fn show(ui: &mut Ui, desk: &mut Desk, object: GameObject) {
    let Some(playing) = desk.world().playing(object).filter(|_| !desk.document().is_played()) else { return };
    let clips =
        Vec::from_iter(playing.clip_names().filter_map(|it| Some((it.to_owned(), playing.clip_length(it).ok()?))));
    let staging = desk.scene_state::<Staging>();
    let names = clips.iter().enumerate().map(|(place, (name, _))| (name.as_str(), Some(place)));
    let mut chosen = staging.pose.as_ref().and_then(|pose| clips.iter().position(|(name, _)| *name == pose.clip));
    let about = "Plays a clip in the view, and changes nothing.";
    if choice_row(ui, "Preview", about, &mut chosen, &Vec::from_iter([("off", None)].into_iter().chain(names))) {
        staging.pose =
            chosen.map(|place| Pose { object, clip: clips[place].0.clone(), seconds: 0.0, is_playing: true });
        staging.version += 1;
    }
    let Some((pose, place)) = staging.pose.as_mut().zip(chosen) else { return };
    row(ui, "Time", "", |ui| {
        let icon = if pose.is_playing { Icon::PAUSE } else { Icon::PLAY };
        pose.is_playing ^= icon.button(ui, "Play the preview", false).clicked();
        ui.spacing_mut().slider_width = (ui.available_width() - 62.0).max(10.0);
        if ui.add(Slider::new(&mut pose.seconds, 0.0..=clips[place].1).fixed_decimals(2).suffix(" s")).changed() {
            (pose.is_playing, staging.version) = (false, staging.version + 1);
        }
    });
}

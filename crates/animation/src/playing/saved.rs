//! An animator's running state as JSON.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{LayerState, Playing};
use crate::animator::Animator;
use crate::fault::{Checked, Fault, FaultPath, require};
use crate::machine::{AnimatorParameter, ClipRef};
use crate::root_motion::Travel;
use crate::track::Track;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    speed: f32,
    /// The parameters' values. A trigger is stored as a boolean.
    parameters: BTreeMap<String, AnimatorParameter>,
    /// The layers, starting with the animator's base layer.
    layers: Vec<SavedLayer>,
    /// The last frame's events, which the next `update` has yet to see, as indices into the animator's `events`.
    events: Vec<usize>,
    /// The last frame's root motion, as a translation and radians.
    motion: (Vec3, f32),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedLayer {
    play: Option<ClipRef>,
    weight: f32,
    #[serde(rename = "loop")]
    looping: bool,
    tracks: Vec<Track<ClipRef>>,
}

impl Playing {
    pub(crate) fn save(&self) -> Option<Value> {
        let parameters = self.program.source.parameters.iter().zip(&self.values).map(|((name, kind), &value)| {
            let is_number = matches!(kind, AnimatorParameter::Number(_));
            (name.clone(), if is_number { value.into() } else { (value != 0.0).into() })
        });
        let layers = self.layers.iter().enumerate().map(|(layer, run)| SavedLayer {
            play: run.asked.clone(),
            weight: run.weight,
            looping: run.looping,
            tracks: run.tracks.iter().map(|it| it.with_state(it.state.map(|state| self.name(layer, state)))).collect(),
        });
        let saved = Saved {
            speed: self.speed,
            parameters: parameters.collect(),
            layers: layers.collect(),
            events: self.events.iter().map(|(_, event)| *event).collect(),
            motion: (self.travel.shift, self.travel.turn),
        };
        serde_json::to_value(saved).ok()
    }

    /// Returns a state's name, or a clip's index if its name would resolve to something else.
    fn name(&self, layer: usize, state: usize) -> ClipRef {
        let name = self.program.layers[layer].states[state].name.as_str().into();
        if self.program.state(layer, &name) == Ok(state) { name } else { state.into() }
    }

    /// Returns the saved playback state, and `animator` with its fields as they were when it was saved.
    pub(crate) fn restored(&self, mut animator: Animator, saved: &Value) -> Checked<(Self, Animator)> {
        let saved = Saved::deserialize(saved).map_err(|error| Fault::new(error.to_string()))?;
        let mut playing = Self::new(self.program.clone());
        require(self.program.fits(&animator, &self.program.skeleton), "the animator has a fault")?;
        require(saved.layers.len() == self.layers.len(), "the animator has another number of them").at("layers")?;
        animator.forget_requests();
        animator.speed = saved.speed;
        for (name, value) in saved.parameters {
            animator.set(&name, value).map_err(|error| Fault::new(error.to_string())).at("parameters")?;
        }
        for (number, layer) in saved.layers.into_iter().enumerate() {
            playing.layers[number] = self.restored_run(number, &layer).at_item("layers", number)?;
            match number.checked_sub(1).map(|index| &mut animator.layers[index]) {
                Some(own) => (own.play, own.weight, own.looping) = (layer.play, layer.weight, layer.looping),
                None => (animator.play, animator.looping) = (layer.play, layer.looping),
            }
        }
        let is_known = |event: &usize| *event < animator.events.len();
        require(saved.events.iter().all(is_known), "the animator has no such event").at("events")?;
        let (shift, turn) = saved.motion;
        require(shift.is_finite() && turn.is_finite(), "its numbers must be finite").at("motion")?;
        playing.events.extend(saved.events.iter().map(|event| (0.0, *event)));
        (playing.travel, playing.start) = (Travel { shift, turn }, Some(animator.start));
        animator.check_values()?;
        playing.follow(&animator)?;
        animator.forget_requests();
        Ok((playing, animator))
    }

    fn restored_run(&self, layer: usize, saved: &SavedLayer) -> Checked<LayerState> {
        let find = |state: &Option<ClipRef>| state.as_ref().map(|state| self.program.state(layer, state)).transpose();
        find(&saved.play).at("play")?;
        require(saved.tracks.len() <= Self::MOST_TRACKS, "there are too many").at("tracks")?;
        let tracks = saved.tracks.iter().enumerate().map(|(index, track)| {
            let state = require(track.is_sound(), "a number is out of range").and_then(|()| find(&track.state));
            state.map(|state| track.with_state(state)).at_item("tracks", index)
        });
        let tracks = tracks.collect::<Checked<_>>()?;
        Ok(LayerState { asked: saved.play.clone(), weight: saved.weight, looping: saved.looping, tracks })
    }
}

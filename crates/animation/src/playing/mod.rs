//! An animator's playback state. Each layer is a stack of tracks, of which the last is cross-fading in over the others.
//! A frame takes transitions, advances the tracks, and collects their events and root motion.

mod saved;

use std::hash::Hasher;
use std::sync::Arc;

use glam::Vec3;
use orogen_core::{Error, Result};

use crate::animator::{Animator, LayerView};
use crate::fault::{Checked, FaultPath};
use crate::logic::{Condition, MOST_POINTS};
use crate::machine::{AnimatorParameter, ClipRef};
use crate::pose::{FlatPose, Sample};
use crate::program::{Program, State};
use crate::root_motion::Travel;
use crate::track::Track;

/// An [`Animator`]'s playback state, from [`Animation::playing`](crate::prelude::Animation::playing).
///
/// It advances once a frame, before `late_update`. So `late_update` sees each event and each motion once, and `update`
/// sees them once in the next frame. `play`, `cross_fade`, `stop` and `seek` show at once.
#[derive(Clone)]
pub struct Playing {
    pub(crate) program: Arc<Program>,
    layers: Vec<LayerState>,
    /// The value of each parameter.
    values: Vec<f32>,
    /// The last frame's events: how far into the frame each fired in its layer, and its index in the animator's
    /// `events`.
    events: Vec<(f64, usize)>,
    pub(crate) travel: Travel,
    speed: f32,
    start: Option<f32>,
    /// Triggers that this frame's transitions have used.
    used: Vec<usize>,
}

#[derive(Clone, Default)]
struct LayerState {
    /// The animator's `play` as it was last seen.
    asked: Option<ClipRef>,
    weight: f32,
    looping: bool,
    /// The last track is the current one, and fades in over the others. The list is empty only until the first
    /// `follow`.
    tracks: Vec<Track>,
}

/// A state's clips, with their blend weights for the current parameters.
struct Mix<'a> {
    clips: &'a [usize],
    shares: [f32; MOST_POINTS],
    /// The blended length, in seconds.
    length: f64,
    speed: f32,
    looping: bool,
}

impl<'a> Mix<'a> {
    fn new(program: &'a Program, layer: usize, track: &Track, values: &[f32], looping: bool) -> Self {
        let Some(state) = track.state.map(|state| &program.layers[layer].states[state]) else {
            return Self { clips: &[], shares: [0.0; MOST_POINTS], length: 0.0, speed: 1.0, looping };
        };
        let (shares, looping) = (state.space.shares(values), state.looping.unwrap_or(looping));
        let lengths = state.clips.iter().zip(&shares).map(|(clip, share)| {
            let keys = &program.clips[*clip].keys;
            f64::from(keys.duration * share) * keys.span(looping).length()
        });
        Self { clips: &state.clips, shares, length: lengths.sum(), speed: state.speed, looping }
    }

    fn parts(&self) -> impl Iterator<Item = (usize, f32)> {
        self.clips.iter().copied().zip(self.shares.iter().copied()).filter(|(_, share)| *share > 0.0)
    }
}

/// Returns a track's weight in its layer. It takes that weight from what the later tracks have `left`.
fn share_of(track: &Track, is_first: bool, left: &mut f32) -> f32 {
    let share = if is_first { *left } else { *left * track.presence };
    *left -= share;
    share
}

impl Playing {
    /// The limit on simultaneous fades. Beyond it, the oldest is cut short.
    const MOST_TRACKS: usize = 8;

    fn current(&self, layer: usize) -> Option<(&Track, &State)> {
        let track = self.layers.get(layer)?.tracks.last()?;
        Some((track, &self.program.layers[layer].states[track.state?]))
    }

    /// The name of the state or clip that is playing, or being faded to.
    pub fn state(&self) -> Option<&str> {
        self.current(0).map(|(_, state)| state.name.as_str())
    }

    /// Like [`state`](Self::state), for one of the animator's `layers`.
    pub fn layer_state(&self, index: usize) -> Option<&str> {
        self.current(index.checked_add(1)?).map(|(_, state)| state.name.as_str())
    }

    /// The state's normalised time, from 0 to 1.
    pub fn phase(&self) -> f32 {
        self.current(0).map_or(0.0, |(track, _)| track.phase as f32)
    }

    /// The seconds into the state, from 0 to its length.
    pub fn time(&self) -> f32 {
        self.current(0).map_or(0.0, |(track, _)| (track.phase * self.mix(0, track).length) as f32)
    }

    /// Whether the state does not loop, and has come to its end.
    pub fn is_finished(&self) -> bool {
        self.current(0).is_some_and(|(track, _)| track.is_finished)
    }

    /// Whether an earlier state still shows.
    pub fn is_fading(&self) -> bool {
        self.layers[0].tracks.len() > 1
    }

    /// The names of the last frame's events, layer by layer in the order that they fired.
    pub fn events(&self) -> impl Iterator<Item = &str> {
        self.events.iter().map(|(_, event)| self.program.source.events[*event].name.as_str())
    }

    /// The names of the clips: the model's in their order, and then those of the animator's `clips`.
    pub fn clip_names(&self) -> impl Iterator<Item = &str> {
        self.program.clips.iter().map(|clip| clip.name.as_str())
    }

    /// The seconds from the start of a clip to its last key, at a speed of 1.
    pub fn clip_length(&self, clip: impl Into<ClipRef>) -> Result<f32> {
        let clip = self.program.clip(&clip.into()).map_err(|fault| Error::new(format!("animator{fault}")))?;
        Ok(self.program.clips[clip].keys.duration)
    }

    /// The root motion of the last frame: a translation in the object's local space before the move, and degrees about
    /// its +Y.
    pub fn motion(&self) -> (Vec3, f32) {
        (self.travel.shift, self.travel.turn.to_degrees())
    }

    pub(crate) fn new(program: Arc<Program>) -> Self {
        Self {
            layers: program.layers.iter().map(|_| LayerState::default()).collect(),
            values: vec![0.0; program.source.parameters.len()],
            events: Vec::with_capacity(program.source.events.len()),
            used: Vec::new(),
            travel: Travel::default(),
            speed: 1.0,
            start: None,
            program,
        }
    }

    /// Continues from the playback state of another program, matching its states by name.
    pub(crate) fn take_over(&mut self, old: Self) {
        let program = &self.program;
        for (number, (run, mut before)) in self.layers.iter_mut().zip(old.layers).enumerate() {
            let mut has_current = false;
            before.tracks.retain_mut(|track| {
                // Try the same index first, since clips may share a name or have none.
                let found = track.state.map(|state| {
                    let name = &old.program.layers[number].states[state].name;
                    let is_in_place = program.layers[number].states.get(state).is_some_and(|now| now.name == *name);
                    if is_in_place { Ok(state) } else { program.state(number, &name.as_str().into()) }
                });
                has_current = found.transpose().map(|state| track.state = state).is_ok();
                has_current
            });
            if has_current {
                *run = before;
                self.start = if number == 0 { old.start } else { self.start };
            }
        }
        for (value, name) in self.values.iter_mut().zip(program.source.parameters.keys()) {
            let mut before = old.program.source.parameters.iter().zip(&old.values);
            let found = before.find(|((known, kind), _)| *known == name && **kind == AnimatorParameter::Trigger);
            *value = found.map_or(0.0, |(_, value)| *value);
        }
    }

    fn mix(&self, layer: usize, track: &Track) -> Mix<'_> {
        Mix::new(&self.program, layer, track, &self.values, self.layers[layer].looping)
    }

    /// Whether [`follow`](Self::follow) would change the state or the time of a layer.
    pub(crate) fn is_behind(&self, animator: &Animator) -> bool {
        let changes_state = |(number, (layer, run)): (usize, (LayerView, &LayerState))| {
            let wanted = || layer.play.as_ref().map(|play| self.program.state(number, play)).transpose().ok();
            run.asked != *layer.play || (layer.fade.is_some() && wanted() != run.tracks.last().map(|track| track.state))
        };
        animator.requests.seek.is_some()
            || self.start != Some(animator.start)
            || self.layers.len() != 1 + animator.layers.len()
            || animator.all_layers().zip(&self.layers).enumerate().any(changes_state)
    }

    /// Applies the values and requests of an animator, which must fit the program.
    pub(crate) fn follow(&mut self, animator: &Animator) -> Checked {
        self.speed = animator.speed;
        for (value, (name, parameter)) in self.values.iter_mut().zip(&animator.parameters) {
            let asked = || animator.requests.triggers.iter().find(|(asked, _)| asked == name);
            *value = match *parameter {
                AnimatorParameter::Number(number) => number,
                AnimatorParameter::Boolean(flag) => flag.into(),
                AnimatorParameter::Trigger => asked().map_or(*value, |(_, is_on)| f32::from(*is_on)),
            };
        }
        let mut outcome = Ok(());
        for (number, layer) in animator.all_layers().enumerate() {
            let run = &mut self.layers[number];
            (run.weight, run.looping) = (layer.weight, layer.looping);
            if run.tracks.is_empty() || run.asked != *layer.play || layer.fade.is_some() {
                match layer.play.as_ref().map(|play| self.program.state(number, play)).transpose() {
                    Ok(state) if run.tracks.last().is_some_and(|track| track.state == state) => {}
                    Ok(state) => self.enter(number, state, layer.fade.unwrap_or(0.0)),
                    Err(fault) => {
                        outcome = outcome.and(Err(fault).at("play").in_layer(number));
                        continue;
                    }
                }
                self.layers[number].asked.clone_from(layer.play);
            }
        }
        let is_moved = self.start.replace(animator.start).unwrap_or(0.0) != animator.start;
        if let Some(seconds) = animator.requests.seek.or(is_moved.then_some(animator.start))
            && let Some(Mix { length, looping, .. }) = self.layers[0].tracks.last().map(|track| self.mix(0, track))
            && let Some(track) = self.layers[0].tracks.last_mut()
        {
            track.seek(seconds, length, looping);
        }
        outcome
    }

    fn enter(&mut self, layer: usize, state: Option<usize>, fade: f32) {
        let mut track = Track::new(state, fade);
        let mix = self.mix(layer, &track);
        if !mix.looping && mix.length > 0.0 && mix.speed * self.speed < 0.0 {
            track.phase = 1.0;
        }
        let tracks = &mut self.layers[layer].tracks;
        if track.presence == 1.0 {
            tracks.clear();
        } else if tracks.is_empty() {
            tracks.push(Track::new(None, 0.0));
        } else if tracks.len() == Self::MOST_TRACKS {
            tracks.remove(0);
        }
        tracks.push(track);
    }

    /// Takes at most one transition, so that a cycle of transitions advances by one step a frame.
    fn take_transition(&mut self, layer: usize) {
        let Some(&now) = self.layers[layer].tracks.last() else { return };
        let open = self.program.layers[layer].exits.iter().find(|exit| {
            exit.from.map_or(now.state != Some(exit.to), |from| now.state == Some(from))
                && (now.played + 1e-6 >= exit.after || now.is_finished)
                && exit.when.iter().all(|condition| condition.holds(&self.values))
        });
        let Some(exit) = open else { return };
        self.used.extend(exit.when.iter().filter_map(Condition::trigger));
        let keep_phase = exit.keep_phase;
        self.enter(layer, Some(exit.to), exit.fade);
        if let Some(track) = self.layers[layer].tracks.last_mut().filter(|_| keep_phase) {
            (track.phase, track.is_new) = (now.phase, false);
        }
    }

    /// Runs one frame. If `delta` is 0, this only clears the last frame's events and motion.
    pub(crate) fn advance(&mut self, delta: f32) {
        self.events.clear();
        self.travel = Travel::default();
        if delta == 0.0 {
            return;
        }
        for layer in 0..self.layers.len() {
            self.take_transition(layer);
            self.advance_layer(layer, delta);
        }
        // Triggers are reset last, so that every layer sees them.
        self.used.drain(..).for_each(|trigger| self.values[trigger] = 0.0);
    }

    fn advance_layer(&mut self, layer: usize, delta: f32) {
        let (program, LayerState { tracks, weight, looping, .. }) = (&*self.program, &mut self.layers[layer]);
        for track in tracks.iter_mut().filter(|track| track.presence < 1.0) {
            let presence = track.presence + delta / track.fade;
            track.presence = if presence > 1.0 - 1e-5 { 1.0 } else { presence };
        }
        if let Some(whole @ 1..) = tracks.iter().rposition(|track| track.presence == 1.0) {
            tracks.drain(..whole);
        }
        let (count, mut left) = (tracks.len(), 1.0);
        for (index, track) in tracks.iter_mut().enumerate().rev() {
            let (mix, share) =
                (Mix::new(program, layer, track, &self.values, *looping), share_of(track, index == 0, &mut left));
            let seconds = f64::from(delta) * f64::from(self.speed) * f64::from(mix.speed);
            let Some(stride) = track.advance(seconds, mix.length, mix.looping) else { continue };
            for (clip, part) in mix.parts().filter(|_| layer == 0) {
                let Some(root) = &program.clips[clip].root else { break };
                let span = program.clips[clip].keys.span(mix.looping);
                let travel = root.between(span.share_at(stride.from), stride.laps, span.share_at(stride.to));
                self.travel.shift += travel.shift * (share * part);
                self.travel.turn += travel.turn * (share * part);
            }
            // Only the strongest clip of the current state fires events, or a blend would fire each twice.
            if index + 1 == count
                && *weight > 0.0
                && !program.source.events.is_empty()
                && let Some((clip, _)) = mix.parts().max_by(|a, b| a.1.total_cmp(&b.1))
            {
                let (first, events) = (self.events.len(), program.clips[clip].events.iter());
                let span = program.clips[clip].keys.span(mix.looping);
                self.events.extend(events.filter_map(|&(at, event)| Some((stride.reaches(span.phase_at(at))?, event))));
                self.events[first..].sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            }
        }
    }

    /// Lists the clip samples that make up the current pose.
    pub(crate) fn list_samples(&self, samples: &mut Vec<Sample>) {
        samples.clear();
        for (layer, run) in self.layers.iter().enumerate().filter(|(_, run)| run.weight > 0.0) {
            let mut left = 1.0;
            for (index, track) in run.tracks.iter().enumerate().rev() {
                let (mix, share) = (self.mix(layer, track), share_of(track, index == 0, &mut left));
                let whole = Sample { layer, clip: None, time: 0.0, share, layer_weight: run.weight };
                let parts = mix.parts().map(|(clip, part)| {
                    let keys = &self.program.clips[clip].keys;
                    let time = (keys.span(mix.looping).share_at(track.phase) * f64::from(keys.duration)) as f32;
                    Sample { clip: Some(clip), time, share: share * part, ..whole }
                });
                samples.extend(parts.chain(mix.clips.is_empty().then_some(whole)).filter(|sample| sample.share > 0.0));
            }
        }
    }

    /// Predicts the clips' pose `seconds` from now.
    pub(crate) fn pose_in(&self, seconds: f32) -> FlatPose {
        let (mut later, mut samples, mut pose) = (self.clone(), Vec::new(), FlatPose::default());
        later.advance(seconds);
        later.list_samples(&mut samples);
        pose.copy(&self.program.skeleton.rest);
        pose.play(&self.program, &samples, &mut Default::default());
        pose
    }

    pub(crate) fn hash(&self, hash: &mut dyn Hasher) {
        self.values.iter().for_each(|value| hash.write_u32(value.to_bits()));
        for run in &self.layers {
            hash.write_usize(run.tracks.len());
            for track in &run.tracks {
                hash.write_usize(track.state.map_or(0, |state| state + 1));
                let numbers = [track.phase, track.played, track.presence.into(), track.fade.into()];
                numbers.iter().for_each(|number| hash.write_u64(number.to_bits()));
            }
        }
    }
}

//! The `animator` component.

use std::collections::BTreeMap;

use orogen_core::reflect::Key;
use orogen_core::{Component, Error, Reflect, Result, suggest};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fault::{Checked, Fault, Within, finite};
use crate::logic;
use crate::machine::{AnimatorParameter, AnimatorState, BorrowedClip, ClipEvent, ClipRef, RootMotion, Transition};

/// Plays the clips of the `model` on the same object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Animator {
    /// A clip's name or index, or one of `states`. Default: none, which is the rest pose.
    pub play: Option<ClipRef>,
    /// The seconds into `play` at which it begins. Default: 0.
    pub start: f32,
    /// A factor on time, for every layer; 0 pauses, and below 0 plays backwards. Default: 1.
    pub speed: f32,
    /// Whether a clip starts over at its end, or holds the last pose. A state has its own. Default: true.
    #[serde(rename = "loop")]
    pub looping: bool,
    /// Clips from other files, by the names that they go by here. Default: none.
    pub clips: BTreeMap<String, BorrowedClip>,
    /// Whether `clips` are fitted to this humanoid's proportions and rest pose. Default: where both models are humanoids
    /// whose bones have different names.
    pub retarget: Option<bool>,
    /// Moments in clips that code is told of. Default: none.
    pub events: Vec<ClipEvent>,
    /// What transitions and blends go by: each a number, a boolean or `"trigger"`. Default: none.
    pub parameters: BTreeMap<String, AnimatorParameter>,
    /// States, by name. Each clip is a state already. Default: none.
    pub states: BTreeMap<String, AnimatorState>,
    /// The ways between states. Default: none.
    pub transitions: Vec<Transition>,
    /// More that plays over the above, each over those before it. Default: none.
    pub layers: Vec<AnimatorLayer>,
    /// Moves the object by a node's travel. Default: none.
    pub root_motion: Option<RootMotion>,
    /// Weights of morph targets, usually 0 to 1, which hold whatever plays. A key is a target's
    /// name or index, for one node's alone after `NODE/`. Default: none.
    pub weights: BTreeMap<String, f32>,
    #[serde(skip)]
    pub(crate) requests: Requests,
}

/// What code has asked for since the animator last ran.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Requests {
    pub fade: Option<f32>,
    pub seek: Option<f32>,
    pub triggers: Vec<(String, bool)>,
}

/// Clips and states that play on a part of the model, over the rest of an animator.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct AnimatorLayer {
    /// A clip's name or index, or one of this layer's `states`. Default: none.
    pub play: Option<ClipRef>,
    /// The nodes that it moves, each with all below it; `!NAME` leaves those out. Default: all.
    #[schemars(extend("x-names" = "node"))]
    pub mask: Vec<String>,
    /// How much it replaces of what is below, 0 to 1. Default: 1.
    #[schemars(range(min = 0, max = 1))]
    pub weight: f32,
    /// Whether it adds its clips' difference from a pose to what is below, in place of replacing that. Default: false.
    pub additive: bool,
    /// The clip whose first pose an additive layer measures from. Default: each clip's own.
    pub reference: Option<ClipRef>,
    /// Whether a clip starts over at its end. A state has its own. Default: true.
    #[serde(rename = "loop")]
    pub looping: bool,
    /// Its states, by name. Default: none.
    pub states: BTreeMap<String, AnimatorState>,
    /// The ways between them. Default: none.
    pub transitions: Vec<Transition>,
    #[serde(skip)]
    fade: Option<f32>,
}

/// What an animator and each of its layers have alike.
pub(crate) struct LayerView<'a> {
    pub play: &'a Option<ClipRef>,
    pub mask: &'a [String],
    pub weight: f32,
    /// The reference, if it is additive.
    pub additive: Option<&'a Option<ClipRef>>,
    pub looping: bool,
    pub states: &'a BTreeMap<String, AnimatorState>,
    pub transitions: &'a [Transition],
    /// Set if code has just asked for `play`.
    pub fade: Option<f32>,
}

impl Default for Animator {
    fn default() -> Self {
        Self {
            play: None,
            start: 0.0,
            speed: 1.0,
            looping: true,
            clips: BTreeMap::new(),
            retarget: None,
            events: Vec::new(),
            parameters: BTreeMap::new(),
            states: BTreeMap::new(),
            transitions: Vec::new(),
            layers: Vec::new(),
            root_motion: None,
            weights: BTreeMap::new(),
            requests: Requests::default(),
        }
    }
}

/// A clip or state that doesn't exist is reported to [`World::fail`](orogen_core::World::fail)
/// when the animator next runs.
impl Animator {
    /// Plays a clip, by name or index, over and over.
    pub fn new(clip: impl Into<ClipRef>) -> Self {
        Self { play: Some(clip.into()), ..Self::default() }
    }

    /// The same, beginning this many seconds into the clip.
    pub fn starting_at(self, seconds: f32) -> Self {
        Self { start: seconds, ..self }
    }

    /// The same at this [`speed`](Self::speed).
    pub fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// The same, holding a clip's last pose in place of starting over.
    pub fn once(self) -> Self {
        Self { looping: false, ..self }
    }

    /// Cuts to a clip or a state. If that is playing already it carries on.
    pub fn play(&mut self, clip: impl Into<ClipRef>) {
        self.cross_fade(clip, 0.0);
    }

    /// Like [`play`](Self::play), but blends over this many seconds.
    pub fn cross_fade(&mut self, clip: impl Into<ClipRef>, seconds: f32) {
        (self.play, self.requests.fade) = (Some(clip.into()), Some(seconds));
    }

    /// Goes back to the rest pose over this many seconds.
    pub fn stop(&mut self, seconds: f32) {
        (self.play, self.requests.fade) = (None, Some(seconds));
    }

    /// Jumps to this many seconds into what is playing, with no events or root motion on the way.
    pub fn seek(&mut self, seconds: f32) {
        self.requests.seek = Some(seconds);
    }

    /// Sets a number or a boolean parameter. `false` also takes back a trigger that is still unused.
    pub fn set(&mut self, name: &str, value: impl Into<AnimatorParameter>) -> Result {
        use AnimatorParameter::{Boolean, Number, Trigger};
        let Some(parameter) = self.parameters.get_mut(name) else {
            return Err(Error::new(no_parameter(name, &self.parameters)));
        };
        match (*parameter, value.into()) {
            (_, Number(number)) if !number.is_finite() => {
                return Err(Error::new(format!("parameter `{name}` must be a finite number, not {number}")));
            }
            (Number(_), value @ Number(_)) | (Boolean(_), value @ Boolean(_)) => *parameter = value,
            (Trigger, value @ (Trigger | Boolean(_))) => {
                self.requests.triggers.retain(|(asked, _)| asked != name);
                self.requests.triggers.push((name.to_owned(), value != Boolean(false)));
            }
            (old, new) => {
                return Err(Error::new(format!("parameter `{name}` is a {}, not a {}", old.kind(), new.kind())));
            }
        }
        Ok(())
    }

    /// Sets a trigger, which stays on until a transition uses it.
    pub fn trigger(&mut self, name: &str) -> Result {
        self.set(name, AnimatorParameter::Trigger)
    }

    /// Holds a morph target at a weight. See [`weights`](Self::weights).
    pub fn set_weight(&mut self, target: &str, weight: f32) {
        match self.weights.get_mut(target) {
            Some(held) => *held = weight,
            None => drop(self.weights.insert(target.to_owned(), weight)),
        }
    }

    /// Its own clips and states as layer 0, and then its `layers`.
    pub(crate) fn all_layers(&self) -> impl Iterator<Item = LayerView<'_>> {
        let Self { play, looping, states, transitions, requests, .. } = self;
        let base = LayerView {
            play,
            mask: &[],
            weight: 1.0,
            additive: None,
            looping: *looping,
            states,
            transitions,
            fade: requests.fade,
        };
        let others = self.layers.iter().map(|layer| {
            let AnimatorLayer { play, mask, weight, additive, reference, looping, states, transitions, fade } = layer;
            let additive = additive.then_some(reference);
            LayerView { play, mask, weight: *weight, additive, looping: *looping, states, transitions, fade: *fade }
        });
        [base].into_iter().chain(others)
    }

    pub(crate) fn has_requests(&self) -> bool {
        self.requests != Requests::default() || self.layers.iter().any(|layer| layer.fade.is_some())
    }

    pub(crate) fn forget_requests(&mut self) {
        self.requests = Requests::default();
        self.layers.iter_mut().for_each(|layer| layer.fade = None);
    }

    /// Whether the two differ only in what code changes from frame to frame.
    pub(crate) fn has_same_program(&self, other: &Self) -> bool {
        fn kinds(animator: &Animator) -> impl Iterator<Item = (&String, &'static str)> {
            animator.parameters.iter().map(|(name, value)| (name, value.kind()))
        }
        fn machine(layer: LayerView<'_>) -> impl PartialEq {
            (layer.mask, layer.additive, layer.states, layer.transitions)
        }
        (&self.clips, &self.events, &self.root_motion) == (&other.clips, &other.events, &other.root_motion)
            && self.retarget == other.retarget
            && kinds(self).eq(kinds(other))
            && self.all_layers().map(machine).eq(other.all_layers().map(machine))
    }

    /// Checks what [`has_same_program`](Self::has_same_program) leaves out.
    pub(crate) fn check_values(&self) -> Checked {
        finite(self.start).at("start")?;
        finite(self.speed).at("speed")?;
        self.requests.seek.map_or(Ok(()), finite).at("seek")?;
        if let Some(fade) = self.all_layers().find_map(|it| it.fade.filter(|fade| !(0.0..f32::INFINITY).contains(fade)))
        {
            return Err(Fault::new(format!("a fade must last 0 or more seconds, not {fade}")));
        }
        for (name, value) in &self.parameters {
            if let AnimatorParameter::Number(number) = value {
                finite(*number).at(name).at("parameters")?;
            }
        }
        self.weights.iter().try_for_each(|(name, weight)| finite(*weight).at(name)).at("weights")?;
        match self.all_layers().position(|layer| !(0.0..=1.0).contains(&layer.weight)) {
            Some(layer) => Err(Fault::new("it must be from 0 to 1")).at("weight").in_layer(layer),
            None => Ok(()),
        }
    }
}

pub(crate) fn no_parameter(name: &str, all: &BTreeMap<String, AnimatorParameter>) -> String {
    let hint =
        if all.is_empty() { "; add it to `parameters`".into() } else { suggest(name, all.keys().map(|it| &**it)) };
    format!("the animator has no parameter `{name:.80}`{hint}")
}

impl Component for Animator {
    fn check(&self) -> Result<(), String> {
        self.check_values().and_then(|()| logic::check(self)).map_err(|fault| fault.to_string())
    }

    fn check_field(&self, path: &[Key]) -> Result<(), String> {
        if let [Key::Name("speed" | "start")] = path { Ok(()) } else { self.check() }
    }

    fn keep_unsaved(&mut self, old: &mut Self) {
        self.requests = std::mem::take(&mut old.requests);
        self.layers.iter_mut().zip(&old.layers).for_each(|(layer, old)| layer.fade = old.fade);
    }
}

impl Default for AnimatorLayer {
    fn default() -> Self {
        let (states, transitions) = Default::default();
        let (play, additive, reference) = (None, false, None);
        Self {
            play,
            mask: Vec::new(),
            weight: 1.0,
            additive,
            reference,
            looping: true,
            states,
            transitions,
            fade: None,
        }
    }
}

impl AnimatorLayer {
    /// A layer for these nodes and all below them, with nothing playing yet.
    pub fn masked<'a>(nodes: impl IntoIterator<Item = &'a str>) -> Self {
        Self { mask: nodes.into_iter().map(str::to_owned).collect(), ..Self::default() }
    }

    /// A layer that adds a clip's motion to the whole model.
    pub fn adding(clip: impl Into<ClipRef>) -> Self {
        Self { play: Some(clip.into()), additive: true, ..Self::default() }
    }

    /// See [`Animator::cross_fade`]; 0 seconds is a cut.
    pub fn cross_fade(&mut self, clip: impl Into<ClipRef>, seconds: f32) {
        (self.play, self.fade) = (Some(clip.into()), Some(seconds));
    }

    /// Gives way to what is below over this many seconds.
    pub fn stop(&mut self, seconds: f32) {
        (self.play, self.fade) = (None, Some(seconds));
    }
}

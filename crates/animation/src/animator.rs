//! The `animator` component.

use std::collections::BTreeMap;

use orogen_core::reflect::Key;
use orogen_core::{Component, Error, Reflect, Result, suggest};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fault::{Checked, Fault, FaultPath, finite};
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
    /// The playback speed of every layer; 0 pauses, and below 0 plays backwards. Default: 1.
    pub speed: f32,
    /// Whether a clip loops, instead of holding its last pose. States have their own setting. Default: true.
    #[serde(rename = "loop")]
    pub looping: bool,
    /// Clips from other files, keyed by the names that this animator uses for them. Default: none.
    pub clips: BTreeMap<String, BorrowedClip>,
    /// Whether `clips` are retargeted to this humanoid's proportions and rest pose. Default: where both models are
    /// humanoids whose bones have different names.
    pub retarget: Option<bool>,
    /// Events that fire at given times in clips. Default: none.
    pub events: Vec<ClipEvent>,
    /// The inputs of transitions and blends: each a number, a boolean or `"trigger"`. Default: none.
    pub parameters: BTreeMap<String, AnimatorParameter>,
    /// States, by name. Each clip is a state already. Default: none.
    pub states: BTreeMap<String, AnimatorState>,
    /// The transitions between states. Default: none.
    pub transitions: Vec<Transition>,
    /// Layers that play on top of the base animation, each over the layers before it. Default: none.
    pub layers: Vec<AnimatorLayer>,
    /// Moves the object by a node's motion in the clips. Default: none.
    pub root_motion: Option<RootMotion>,
    /// Weights of morph targets, usually 0 to 1, which override the clips. A key is a target's name or index. Prefix it
    /// with `NODE/` to affect only one node. Default: none.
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
    /// The nodes that the layer moves, each with its descendants; `!NAME` excludes a node and its descendants. Default:
    /// all.
    #[schemars(extend("x-names" = "node"))]
    pub mask: Vec<String>,
    /// The layer's blend weight over the layers below, 0 to 1. Default: 1.
    #[schemars(range(min = 0, max = 1))]
    pub weight: f32,
    /// Whether the layer adds its clips' difference from a reference pose to the layers below, instead of replacing
    /// them. Default: false.
    pub additive: bool,
    /// The clip whose first pose is an additive layer's reference pose. Default: each clip's own.
    pub reference: Option<ClipRef>,
    /// Whether a clip loops. States have their own setting. Default: true.
    #[serde(rename = "loop")]
    pub looping: bool,
    /// The layer's states, by name. Default: none.
    pub states: BTreeMap<String, AnimatorState>,
    /// The transitions between the layer's states. Default: none.
    pub transitions: Vec<Transition>,
    #[serde(skip)]
    fade: Option<f32>,
}

/// A common view of the base layer, which is the animator itself, and of each [`AnimatorLayer`].
pub(crate) struct LayerView<'a> {
    pub play: &'a Option<ClipRef>,
    pub mask: &'a [String],
    pub weight: f32,
    /// The reference clip, if the layer is additive.
    pub additive: Option<&'a Option<ClipRef>>,
    pub looping: bool,
    pub states: &'a BTreeMap<String, AnimatorState>,
    pub transitions: &'a [Transition],
    /// The fade's duration, if code has just set `play`.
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
    /// Creates an animator that loops a clip, given by name or index.
    pub fn new(clip: impl Into<ClipRef>) -> Self {
        Self { play: Some(clip.into()), ..Self::default() }
    }

    /// Starts this many seconds into the clip.
    pub fn starting_at(self, seconds: f32) -> Self {
        Self { start: seconds, ..self }
    }

    /// Sets the [`speed`](Self::speed).
    pub fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Holds the clip's last pose instead of looping.
    pub fn once(self) -> Self {
        Self { looping: false, ..self }
    }

    /// Cuts to a clip or a state. If it is already playing, it carries on.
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

    /// Jumps to this many seconds into what is playing, skipping the events and root motion in between.
    pub fn seek(&mut self, seconds: f32) {
        self.requests.seek = Some(seconds);
    }

    /// Sets a number or a boolean parameter. `false` also resets a trigger that has not been consumed.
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

    /// Returns the animator's own clips and states as layer 0, and then its `layers`.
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

    /// Whether two animators can share a program, because they differ only in values that change from frame to frame.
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
    /// Creates a layer for these nodes and their descendants, with nothing playing yet.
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

    /// Fades the layer out over this many seconds.
    pub fn stop(&mut self, seconds: f32) {
        (self.play, self.fade) = (None, Some(seconds));
    }
}

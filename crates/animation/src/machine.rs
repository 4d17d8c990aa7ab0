//! The parts of an animator's state machine, as a scene file holds them.

use orogen_core::{Handle, Reflect};
use orogen_scene::Model;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A reference to a clip, or to a state where states are allowed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(untagged, expecting = "invalid clip: expected its name or its index")]
#[schemars(extend("x-names" = "clip"))]
pub enum ClipRef {
    /// A name. It is looked up among the states, then the animator's `clips`, and then the model's clips.
    Name(String),
    /// An index into the model's clips, from 0.
    Index(usize),
}

impl Default for ClipRef {
    fn default() -> Self {
        Self::Index(0)
    }
}

impl From<&str> for ClipRef {
    fn from(name: &str) -> Self {
        Self::Name(name.to_owned())
    }
}

impl From<usize> for ClipRef {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

/// A clip from another file. It moves the nodes whose names match those in its file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
pub struct BorrowedClip {
    /// A glTF or FBX file.
    pub file: Handle<Model>,
    /// The clip's name or index in that file. Default: the first.
    #[serde(default)]
    pub clip: ClipRef,
}

/// An event that fires at a given time in a clip.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
pub struct ClipEvent {
    /// The clip's name or index.
    pub clip: ClipRef,
    /// The event's time in seconds, from 0 to the clip's length.
    #[schemars(range(min = 0))]
    pub time: f32,
    /// The name that code receives.
    pub name: String,
}

/// An input of transitions and blends.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case", expecting = "invalid parameter: expected a number, a boolean or \"trigger\"")]
pub enum AnimatorParameter {
    /// Off until code sets it, and then on until a transition uses it.
    Trigger,
    /// Any finite number.
    #[serde(untagged)]
    Number(f32),
    /// True or false.
    #[serde(untagged)]
    Boolean(bool),
}

impl AnimatorParameter {
    pub(crate) fn kind(self) -> &'static str {
        match self {
            Self::Trigger => "trigger",
            Self::Number(_) => "number",
            Self::Boolean(_) => "boolean",
        }
    }
}

impl From<f32> for AnimatorParameter {
    fn from(number: f32) -> Self {
        Self::Number(number)
    }
}

impl From<bool> for AnimatorParameter {
    fn from(flag: bool) -> Self {
        Self::Boolean(flag)
    }
}

/// One clip, or a blend of several. With neither, it shows the layers below or the rest pose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct AnimatorState {
    /// The name or index of its one clip. Default: none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clip: Option<ClipRef>,
    /// In place of `clip`: one or two number parameters, which choose among `points`. Default: none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 2))]
    pub blend: Vec<String>,
    /// The clips of a blend, 1 to 32. Their phases are synchronised, whatever their lengths.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub points: Vec<BlendPoint>,
    /// A factor on the animator's speed; below 0 it plays backwards. Default: 1.
    #[serde(skip_serializing_if = "is_one")]
    pub speed: f32,
    /// Whether the state loops, instead of holding its last pose. Default: true.
    #[serde(rename = "loop", skip_serializing_if = "Clone::clone")]
    pub looping: bool,
}

fn is_one(number: &f32) -> bool {
    *number == 1.0
}

impl Default for AnimatorState {
    fn default() -> Self {
        Self { clip: None, blend: Vec::new(), points: Vec::new(), speed: 1.0, looping: true }
    }
}

/// A clip's position in a blend.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
pub struct BlendPoint {
    /// The clip's name or index.
    pub clip: ClipRef,
    /// The value of each of the blend's parameters at which this clip has full weight.
    pub at: Vec<f32>,
}

/// A transition from one state to another. If several can be taken, the first in the list is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
pub struct Transition {
    /// A state or a clip. Default: any but `to`.
    #[serde(default)]
    pub from: Option<ClipRef>,
    /// A state or a clip.
    pub to: ClipRef,
    /// Conditions that must all hold: `jump`, `!grounded`, or a number parameter, one of `<`, `<=`,
    /// `>`, `>=`, `==` and `!=`, and a number. Default: none.
    #[serde(default)]
    pub when: Vec<String>,
    /// How many times `from` must have played through; 0.5 is half way. Default: 0, or 1 if there
    /// is no condition.
    #[serde(default)]
    #[schemars(range(min = 0))]
    pub after: Option<f32>,
    /// The duration of the cross-fade in seconds, from 0. Default: 0.2.
    #[serde(default = "usual_fade")]
    #[schemars(range(min = 0))]
    pub fade: f32,
    /// Whether `to` starts at the fraction of its length that `from` has reached. Default: false.
    #[serde(default)]
    pub keep_phase: bool,
}

fn usual_fade() -> f32 {
    0.2
}

impl Transition {
    /// Creates a transition from any state to `state`, which is taken once the current state has played through.
    pub fn to(state: impl Into<ClipRef>) -> Self {
        Self { from: None, to: state.into(), when: Vec::new(), after: None, fade: usual_fade(), keep_phase: false }
    }
}

/// Extracts a node's motion from the clips, and applies it to the animator's object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
pub struct RootMotion {
    /// The topmost node that the clips move, such as the hips.
    #[schemars(extend("x-names" = "node"))]
    pub node: String,
    /// Whether the node's vertical motion is extracted too. Default: false.
    #[serde(default)]
    pub vertical: bool,
    /// Whether the node's rotation about +Y is extracted too. Default: false.
    #[serde(default)]
    pub turn: bool,
    /// Whether the object stays in place, so that code can apply the animator's motion itself. Default: false.
    #[serde(default)]
    pub in_place: bool,
}

impl RootMotion {
    /// Moves the object by this node's horizontal motion.
    pub fn of(node: &str) -> Self {
        Self { node: node.to_owned(), vertical: false, turn: false, in_place: false }
    }
}

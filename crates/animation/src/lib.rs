//! Skeletal animation: the [`Animator`](prelude::Animator) component, with its state machines, blends and layers, and
//! root motion, IK and humanoid retargeting.
//!
//! An animator is only a description. Its names are resolved against a model into a *program*, which all equal
//! animators share. Each object then has a *rig*, which holds its playback state. A frame advances the rigs on all
//! cores while the world is read-only, and writes the results back in order. The pose is evaluated lazily, only when a
//! bone's object, an attachment or the renderer reads it.
//!
//! Games depend on the `orogen` crate, which re-exports this crate's [`prelude`].

mod animator;
mod bounds;
mod clip;
mod fault;
mod humanoid;
mod ik;
mod lazy_pose;
mod logic;
mod machine;
mod meshes;
mod names;
mod playing;
mod pose;
mod posing;
mod preview;
mod program;
mod ragdoll;
mod rig;
mod rigs;
mod root_motion;
mod skeleton;
mod system;
mod track;

pub use humanoid::{ImposedPose, Segment, SegmentPose};
pub use ragdoll::{impose_pose, segment_poses, segments};
pub use system::{register, restore_playback, save_playback};

/// What the `orogen` crate re-exports.
pub mod prelude {
    pub use crate::animator::{Animator, AnimatorLayer};
    pub use crate::ik::{FootIk, LookAtIk, TwoBoneIk};
    pub use crate::machine::{
        AnimatorParameter, AnimatorState, BlendPoint, BorrowedClip, ClipEvent, ClipRef, RootMotion, Transition,
    };
    pub use crate::meshes::Visibility;
    pub use crate::playing::Playing;
    pub use crate::system::Animation;
}

//! Plays a model's clips: the [`Animator`](prelude::Animator) component, and what runs it.
//!
//! An animator only describes. Its names are resolved against a model into a program, which all
//! equal animators share. Each object then has a rig, which holds its clocks. A frame advances the
//! clocks on all cores while the world is only read, and writes the results back in order. The pose
//! itself is computed only when something reads it: a bone's object, an attachment or the renderer.
//!
//! Games name the `orogen` crate, which re-exports this one's [`prelude`].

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
mod rig;
mod rigs;
mod root_motion;
mod skeleton;
mod system;
mod track;

pub use humanoid::{ImposedPose, Segment, SegmentPose, impose_pose, segment_poses, segments};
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

//! The simulation half of Orogen: objects, hierarchy, components, behaviours, time, input and shared assets. Nothing
//! here knows about a GPU or a window.
//!
//! A [`World`] holds the objects, each identified by a [`GameObject`]. Objects carry [`Component`]s, which are stored
//! in sparse sets, and a [`Behaviour`] is a component with code. [`World::step`] runs one frame, with a fixed timestep
//! for physics. Other crates add their systems to its [`Stage`]s, and follow changes with [`World::watch`].
//!
//! Games depend on the `orogen` crate, which re-exports this one.

mod asset;
mod behaviour;
mod collision;
mod column;
mod component;
pub mod derived;
mod error;
mod field_key;
pub mod files;
mod hierarchy;
mod index;
mod input;
mod journal;
pub mod json;
mod layer;
pub mod links;
mod log;
mod math;
mod objects;
pub mod profile;
pub mod progress;
pub mod reflect;
mod registry;
mod saves;
mod time;
mod transform;
mod world;

pub use self::log::{StandardErrorLog, capture_told, tell, tell_error, tell_warning};
pub use asset::{
    AnyHandle, Asset, AssetId, AssetType, AssetVersion, AssetWatcher, Assets, Handle, Loading, Origin, Reader,
    WeakHandle,
};
pub use behaviour::{Behaviour, Phase};
pub use collision::{Collision, CollisionKind};
pub use component::Component;
pub use error::{Error, Problem, Result, panic_message, suggest};
pub use files::asset_file::AssetFile;
pub use files::{AssetSource, FolderSource, MemorySource, PackSource};
pub use hierarchy::PoseSource;
pub use input::{
    Actions, Analog, AnalogPart, Binding, Button, ButtonOrName, Control, Input, InputEvent, Key, MouseButton, PadAxis,
    PadButton, PadEvent, TextEvent, Typed,
};
pub use journal::{Change, Changed, Cursor};
pub use layer::{Layer, LayerMask, Layers};
pub use objects::GameObject;
pub use orogen_derive::CoreReflect as Reflect;
pub use reflect::Reflect;
pub use registry::{ComponentType, Registry, Section};
pub use saves::{SaveStore, Saves, SlotTexts};
pub use time::Time;
pub use transform::{PreciseTransform, Transform, euler_degrees, look_rotation, to_euler_degrees};
pub use world::{
    Checkpoint, CopiedObjects, Delta, Keyed, Object, ObjectRef, ObjectView, SolidRay, Stage, StateHasher, World,
};

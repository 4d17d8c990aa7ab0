//! The scene file: its layout, and reading and writing it.
//!
//! `load` reads a file into a world, with a `Resolver` that turns names into assets, objects and layers. `save` writes
//! a world, with a `Namer` that does the reverse. A `SceneReader` decides whether a fault fails the load. `lenient` and
//! `restore` let an editor load a faulty file and save it without losing anything.

mod input;
mod lenient;
mod live_names;
mod load;
mod names;
mod nodes;
mod objects;
pub(crate) mod position;
mod prefabs;
mod reader;
mod resolver;
mod restore;
mod save;
mod schema;

use std::sync::LazyLock;

use glam::{DVec3, Vec3};
use orogen_core::json::{Node, Shape};
use orogen_core::{Component, Layer, PreciseTransform};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use input::{SHAPE as INPUT_SHAPE, read as read_input};
pub(crate) use lenient::load_leniently;
pub(crate) use live_names::LiveNames;
pub(crate) use load::{load, load_from_memory, read, refresh_definitions};
pub(crate) use nodes::{is_orphan, missing_target};
pub(crate) use prefabs::apply_unread_overrides;
pub(crate) use resolver::{read_material, with_object_ids};
pub(crate) use save::{InMemory, objects_to_save, save, save_in_memory, unknown_components};
pub use schema::scene_schema;

use crate::Environment;

/// The `version` of the scene files that this program writes, and the newest that it reads.
pub const FORMAT_VERSION: u64 = 1;

/// The keys at the top of a file, besides the registered sections.
pub(crate) const TOP_LEVEL: [&str; 6] = ["$schema", "version", "environment", "input", "layers", "objects"];

static OBJECT_SHAPE: LazyLock<Shape> = LazyLock::new(Shape::of::<WrittenObject>);
pub(crate) static ENVIRONMENT_SHAPE: LazyLock<Shape> = LazyLock::new(Shape::of::<Environment>);

/// Reports what is wrong with an entry of `objects`, apart from its components and overrides.
pub(crate) fn check_entry(entry: &Node) {
    entry.read::<WrittenObject>(&OBJECT_SHAPE);
}

/// A GameObject.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "Object")]
struct WrittenObject {
    /// How other objects in the file refer to it. No two may have the same.
    id: Option<String>,
    /// How code finds it. Default: its id.
    name: Option<String>,
    /// Its parent's id.
    parent: Option<String>,
    /// A node of the parent's `model` or `prefab`. The entry then overrides that node, and omitted fields keep the
    /// node's values.
    node: Option<String>,
    /// Whether the object and its descendants are updated and drawn. Default: true.
    active: bool,
    /// A name from `layers`. Default: its parent's layer.
    layer: Option<Layer>,
    /// Metres from its parent.
    // The schema says `f32` because a position must be finite as one.
    #[schemars(with = "[f32; 3]")]
    position: DVec3,
    /// Degrees about X, Y and Z relative to its parent, composed as Ry · Rx · Rz.
    #[schemars(with = "Option<[f32; 3]>")]
    rotation: Option<Vec3>,
    /// A point in the world to aim its −Z at, with +Y up, in place of `rotation`.
    #[schemars(with = "Option<[f32; 3]>")]
    look_at: Option<DVec3>,
    /// A factor along each of its axes. Default: 1.
    #[schemars(with = "[f32; 3]")]
    scale: Vec3,
    /// Its components, by type.
    #[serde(skip_serializing, rename = "components")]
    #[schemars(with = "Value")]
    _components: serde::de::IgnoredAny,
    /// For a node of a prefab: changes to single fields of its components, or `null` to remove a component.
    #[serde(skip_serializing, rename = "overrides")]
    #[schemars(with = "Value")]
    _overrides: serde::de::IgnoredAny,
}

impl Default for WrittenObject {
    fn default() -> Self {
        Self {
            id: None,
            name: None,
            parent: None,
            node: None,
            active: true,
            layer: None,
            position: DVec3::ZERO,
            rotation: None,
            look_at: None,
            scale: Vec3::ONE,
            _components: serde::de::IgnoredAny,
            _overrides: serde::de::IgnoredAny,
        }
    }
}

/// Details of an object's entry that cannot be recovered from the object. They are kept so that saving can write them
/// again.
#[derive(Clone, Default)]
pub(crate) struct AsWritten {
    /// The local transform that the file gave.
    pub transform: PreciseTransform,
    pub rotation: Option<Vec3>,
    pub look_at: Option<DVec3>,
    /// Whether the entry has both `node` and `layer`, even if the layer is `null`.
    pub has_layer: bool,
    /// Components, and overrides, of types that this program doesn't know.
    pub unknown: Vec<(String, Value)>,
    pub unknown_overrides: Vec<(String, Value)>,
}

impl Component for AsWritten {
    const SAVED: bool = false;
}

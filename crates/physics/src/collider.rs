//! The collider component.

use glam::Vec3;
use orogen_core::{Component, Handle, Reflect};
use orogen_scene::Mesh;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{FARTHEST, are_amounts, is_near, require};

/// A solid shape or a trigger, which follows its object's pose and scale. It belongs to the nearest `rigid_body` or
/// character on the object or an ancestor. With neither, it is static.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Collider {
    /// Default: `box`.
    pub shape: ColliderShape,
    /// A box's full extents in metres, or one number for all three. Default: 1.
    #[serde(deserialize_with = "extents")]
    #[schemars(with = "Extents")]
    #[reflect(direct)]
    #[schemars(extend("x-when" = {"shape": ["box"]}))]
    pub size: Vec3,
    /// The radius of a sphere or a capsule, in metres. Default: 0.5.
    #[schemars(extend("exclusiveMinimum" = 0))]
    #[schemars(extend("x-when" = {"shape": ["sphere", "capsule"]}))]
    pub radius: f32,
    /// A capsule's height along Y in metres, caps included. Default: 2.
    #[schemars(range(min = 0))]
    #[schemars(extend("x-when" = {"shape": ["capsule"]}))]
    pub height: f32,
    /// The mesh of a `convex` or `mesh` shape. Default: that of the object's `mesh_renderer`, or its `model` at rest.
    #[schemars(extend("x-when" = {"shape": ["convex", "mesh"]}))]
    pub mesh: Option<Handle<Mesh>>,
    /// Metres from the object's origin to the shape's. Default: 0.
    #[schemars(with = "[f32; 3]")]
    pub center: Vec3,
    /// Whether the collider is a trigger, which blocks nothing and only reports what enters and leaves it.
    /// Default: false.
    pub trigger: bool,
    /// The friction coefficient: 0 is ice and 1 is rubber. A contact uses the geometric mean of its two colliders.
    /// Default: 0.5.
    #[schemars(range(min = 0))]
    pub friction: f32,
    /// The restitution: the fraction of its speed that a body keeps in a bounce. A contact uses the larger of its two
    /// colliders. Default: 0.
    #[schemars(range(min = 0, max = 1))]
    pub bounce: f32,
}

/// The kinds of [`Collider`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum ColliderShape {
    /// A box of `size`.
    #[default]
    Box,
    /// A sphere of `radius`, times the largest of the object's scales.
    Sphere,
    /// A capsule of `height` along Y. Its `radius` is multiplied by the larger of the scales along X and Z.
    Capsule,
    /// The smallest convex shape around a mesh.
    Convex,
    /// A mesh's own triangles, solid from both sides. On a dynamic body it is taken as `convex`.
    Mesh,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number or three numbers")]
#[schemars(inline)]
enum Extents {
    Each([f32; 3]),
    All(f32),
}

fn extents<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec3, D::Error> {
    Ok(match Extents::deserialize(deserializer)? {
        Extents::Each(sides) => sides.into(),
        Extents::All(side) => Vec3::splat(side),
    })
}

impl Default for Collider {
    fn default() -> Self {
        Self {
            shape: ColliderShape::Box,
            size: Vec3::ONE,
            radius: 0.5,
            height: 2.0,
            mesh: None,
            center: Vec3::ZERO,
            trigger: false,
            friction: Self::FRICTION,
            bounce: 0.0,
        }
    }
}

impl Collider {
    /// The default friction, which terrain has too.
    pub const FRICTION: f32 = 0.5;

    /// A box with these full extents. The default is one that fits the built-in `cube`.
    pub fn cuboid(size: impl Into<Vec3>) -> Self {
        Self { size: size.into(), ..Self::default() }
    }

    /// A sphere. A radius of 0.5 fits the built-in `sphere`.
    pub fn sphere(radius: f32) -> Self {
        Self { shape: ColliderShape::Sphere, radius, ..Self::default() }
    }

    /// An upright capsule whose `height` includes its caps.
    pub fn capsule(radius: f32, height: f32) -> Self {
        Self { shape: ColliderShape::Capsule, radius, height, ..Self::default() }
    }

    /// The convex hull of the object's mesh or model.
    pub fn convex() -> Self {
        Self { shape: ColliderShape::Convex, ..Self::default() }
    }

    /// The triangles of the object's mesh or model.
    pub fn mesh() -> Self {
        Self { shape: ColliderShape::Mesh, ..Self::default() }
    }

    /// Returns this collider as a trigger.
    pub fn as_trigger(self) -> Self {
        Self { trigger: true, ..self }
    }

    pub(crate) fn needs_mesh(&self) -> bool {
        matches!(self.shape, ColliderShape::Convex | ColliderShape::Mesh)
    }
}

impl Component for Collider {
    fn check(&self) -> Result<(), String> {
        require([
            (is_near(self.size) && self.size.min_element() >= 0.0, "`size` must be from 0 to 10,000,000 metres"),
            (self.radius > 0.0 && self.radius <= FARTHEST, "`radius` must be above 0, and at most 10,000,000 metres"),
            ((0.0..=FARTHEST).contains(&self.height), "`height` must be from 0 to 10,000,000 metres"),
            (is_near(self.center), "`center` must be within ±10,000,000 metres"),
            (are_amounts([self.friction]), "`friction` must be finite and not negative"),
            ((0.0..=1.0).contains(&self.bounce), "`bounce` must be from 0 to 1"),
            (self.mesh.is_none() || self.needs_mesh(), "a `mesh` is named, so `shape` must be `convex` or `mesh`"),
        ])
    }
}

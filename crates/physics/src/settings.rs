//! Gravity and the layer matrix.

use glam::Vec3;
use orogen_core::{Component, GameObject, Layer, LayerMask, Reflect, World};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::require;

/// Gravity and the layer matrix of the whole world. Put one on any active object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct PhysicsSettings {
    /// The acceleration of gravity in metres a second squared. Characters use only its Y. Default: 9.81 down.
    #[schemars(with = "[f32; 3]")]
    pub gravity: Vec3,
    /// Pairs of layers that pass through each other and trigger nothing. Default: none.
    pub ignore: Vec<[Layer; 2]>,
}

impl Default for PhysicsSettings {
    fn default() -> Self {
        Self::DEFAULT.clone()
    }
}

impl PhysicsSettings {
    const DEFAULT: &Self = &Self { gravity: Vec3::new(0.0, -9.81, 0.0), ignore: Vec::new() };

    /// The layers that `layer` collides with.
    pub fn collides_with(&self, layer: Layer) -> LayerMask {
        let others = self.ignore.iter().filter_map(|&[a, b]| (a == layer).then_some(b).or((b == layer).then_some(a)));
        others.fold(LayerMask::ALL, LayerMask::without)
    }

    /// Sets whether two layers, which may be the same, collide.
    pub fn set_collide(&mut self, a: Layer, b: Layer, collide: bool) {
        self.ignore.retain(|pair| *pair != [a, b] && *pair != [b, a]);
        self.ignore.extend((!collide).then_some([a, b]));
    }

    /// Returns the object whose settings apply. Among several active ones, the choice is deterministic.
    pub(crate) fn holder(world: &World) -> Option<GameObject> {
        let is_active = |object: &GameObject| world.object(*object).is_some_and(|object| object.is_active());
        world.each::<Self>().map(|(object, _)| object).filter(is_active).min()
    }

    pub(crate) fn of(world: &World) -> &Self {
        Self::holder(world).and_then(|object| world.get(object)).unwrap_or(Self::DEFAULT)
    }
}

impl Component for PhysicsSettings {
    fn check(&self) -> Result<(), String> {
        require([(self.gravity.abs().cmple(Vec3::splat(1e4)).all(), "`gravity` must be within ±10,000")])
    }
}

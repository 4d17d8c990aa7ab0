//! The component of jumps and ladders.

use glam::{DVec3, Vec3};
use orogen_core::{Component, GameObject, Reflect, World};
use orogen_scene::require;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A way for agents from its object's origin to another point, which they could not walk: a jump or a ladder.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct NavLink {
    /// Default: `jump`.
    pub kind: NavLinkKind,
    /// Its other end, in its object's own space. Each end must be within a metre of ground to stand on. Default: `[0, 0, -2]`.
    #[schemars(with = "[f32; 3]")]
    pub to: Vec3,
    /// Whether agents cannot come back by it. Default: false.
    pub one_way: bool,
    /// The metres of walking that each metre of it counts as. Default: 2.
    #[schemars(range(min = 1, max = 1000))]
    pub cost: f32,
}

/// How an agent crosses a [`NavLink`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum NavLinkKind {
    /// In an arc.
    Jump,
    /// Straight up or down at the lower end, at half its speed.
    Ladder,
}

impl Default for NavLink {
    fn default() -> Self {
        Self { kind: NavLinkKind::Jump, to: Vec3::NEG_Z * 2.0, one_way: false, cost: 2.0 }
    }
}

impl Component for NavLink {
    fn check(&self) -> Result<(), String> {
        require(self.to.length() <= 1000.0, "`to` must be within 1,000 metres")?;
        require((1.0..=1000.0).contains(&self.cost), "`cost` must be from 1 to 1,000")
    }
}

/// An active link, in the world.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct PlacedLink {
    pub object: GameObject,
    pub settings: NavLink,
    pub ends: [DVec3; 2],
}

impl PlacedLink {
    pub fn all(world: &World) -> Vec<Self> {
        let placed = |(object, settings): (GameObject, &NavLink)| {
            let matrix = world.object(object).filter(|me| me.is_active() && settings.check().is_ok())?.precise_matrix();
            let ends = [matrix.translation, matrix.transform_point3(settings.to.as_dvec3())];
            Some(Self { object, settings: *settings, ends })
        };
        world.each::<NavLink>().filter_map(placed).collect()
    }
}

//! Off-mesh links: jumps and ladders.

use glam::{DVec3, Vec3};
use orogen_core::{Component, GameObject, Reflect, World};
use orogen_scene::require;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An off-mesh link, such as a jump or a ladder. It takes agents from its object's origin to a point that they could
/// not walk to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct NavLink {
    /// Default: `jump`.
    pub kind: NavLinkKind,
    /// The other end, in the object's local space. Each end must be within a metre of walkable ground.
    /// Default: `[0, 0, -2]`.
    #[schemars(with = "[f32; 3]")]
    pub to: Vec3,
    /// Whether agents can cross only from the origin to `to`. Default: false.
    pub one_way: bool,
    /// The metres of walking that each metre of the link counts as. Default: 2.
    #[schemars(range(min = 1, max = 1000))]
    pub cost: f32,
}

/// How an agent crosses a [`NavLink`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum NavLinkKind {
    /// In an arc.
    Jump,
    /// Straight up or down at the lower end, at half the agent's speed.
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

//! Agent profiles, which decide where an agent can go, and the tile grid of each.

use glam::{DVec2, IVec2};
use orogen_core::{LayerMask, ObjectRef};
use orogen_physics::prelude::{CharacterController, Physics};

use crate::prelude::NavAgent;

/// The cells along each side of a tile.
pub(crate) const TILE_CELLS: u16 = 80;
/// The cells in an agent's radius.
pub(crate) const RADIUS_CELLS: u16 = 3;

/// The agent parameters that a mesh is built for. Sizes are rounded to steps, each in the safe direction, so that
/// similar agents share a mesh.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Profile {
    pub radius: f32,
    pub height: f32,
    pub step_height: f32,
    /// In radians.
    pub max_slope: f32,
    pub wade_depth: f32,
    pub prefers_roads: bool,
    pub layers: LayerMask,
}

/// An agent's parameters before they are rounded to a [`Profile`]. Comparing them is faster than rounding them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct AgentParameters(Profile);

impl AgentParameters {
    /// An object with no agent or no controller counts as having the default one.
    pub fn of(me: ObjectRef) -> Self {
        let body = me.get::<CharacterController>().copied().unwrap_or_default();
        let (agent, scale) = (me.get::<NavAgent>().copied().unwrap_or_default(), me.scale().abs());
        Self::new(&body, &agent, scale, me.world.physics_settings().collides_with(me.layer()))
    }

    pub fn new(body: &CharacterController, agent: &NavAgent, scale: glam::Vec3, layers: LayerMask) -> Self {
        let height = body.height * scale.y;
        Self(Profile {
            radius: body.radius * scale.x.max(scale.z),
            height,
            step_height: body.step_height * scale.y,
            max_slope: body.max_slope,
            wade_depth: agent.wade_depth.unwrap_or(0.5 * height),
            prefers_roads: agent.prefers_roads,
            layers,
        })
    }

    #[expect(clippy::manual_clamp, reason = "`clamp` would let NaN through")]
    pub fn profile(self) -> Profile {
        /// The size steps from a default character's size to twice that.
        const STEPS: f32 = 3.0;

        // `way` is 1 to round up, and −1 to round down.
        let stepped = |metres: f32, usual: f32, way: f32| {
            let steps = STEPS * (metres / usual).max(0.125).min(1024.0).log2();
            usual * (way * (way * steps - 0.01).ceil() / STEPS).exp2()
        };
        let radius = stepped(self.0.radius, 0.35, 1.0);
        Profile {
            radius,
            height: stepped(self.0.height.clamp(radius, 12.0 * radius), 1.8, 1.0),
            step_height: stepped(self.0.step_height, 0.35, -1.0),
            max_slope: ((self.0.max_slope / 5.0).floor() * 5.0).max(1.0).min(85.0).to_radians(),
            wade_depth: stepped(self.0.wade_depth, 0.9, -1.0),
            ..self.0
        }
    }
}

impl Profile {
    pub fn cell(&self) -> f32 {
        self.radius / f32::from(RADIUS_CELLS)
    }

    pub fn tile_side(&self) -> f64 {
        f64::from(self.cell()) * f64::from(TILE_CELLS)
    }

    pub fn tile_at(&self, point: DVec2) -> IVec2 {
        (point / self.tile_side()).floor().as_ivec2()
    }

    pub fn center_of(&self, tile: IVec2) -> DVec2 {
        (tile.as_dvec2() + 0.5) * self.tile_side()
    }

    /// Returns the tiles that overlap a square of half-size `reach` around a point.
    pub fn tiles_around(&self, point: DVec2, reach: f64) -> impl Iterator<Item = IVec2> + use<> {
        let [low, high] = [point - reach, point + reach].map(|corner| self.tile_at(corner));
        (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec2::new(x, y)))
    }
}

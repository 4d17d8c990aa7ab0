//! Agents that find their own way, on a navigation mesh that is built while the game runs.
//!
//! Each size of agent has a mesh of its own, in square tiles. Recast builds a tile from physics' scenery when a search
//! first reaches it, and again when that scenery changes. A search runs backwards from a goal, so all agents with one goal
//! share it. An agent keeps only its next few corners, steers round its neighbours, and walks its character controller.
//!
//! Work is counted and never timed, and a tile joins the mesh a fixed number of steps after it was asked for. So a replay
//! is exact on any machine.
//!
//! Games name the `orogen` crate, which re-exports this one's [`prelude`].

mod agent;
mod avoidance;
mod builder;
mod crossing;
mod debug;
mod funnel;
mod link;
mod mesh;
mod patrol;
mod planner;
mod profile;
mod queries;
mod search;
mod system;
mod tile;
mod walker;

pub use system::register;

/// What the `orogen` crate re-exports.
pub mod prelude {
    pub use crate::agent::NavAgent;
    pub use crate::link::{NavLink, NavLinkKind};
    pub use crate::patrol::Patrol;
    pub use crate::queries::{Navigation, NavigationStats};
}

/// The most metres from the origin of a point to go to, as in physics.
const FARTHEST: f32 = 1e7;

//! Pathfinding agents, on a navigation mesh that is built while the game runs.
//!
//! Each size of agent has its own mesh, in square tiles. Recast builds a tile from the physics scenery when a search
//! first reaches it, and again when that scenery changes. A search is A* backwards from the goal, so all agents with
//! one goal share it. The funnel algorithm straightens the path. An agent keeps only its next few corners, steers round
//! its neighbours, and moves through its character controller.
//!
//! Work is budgeted by count and never by time, and a tile joins the mesh a fixed number of steps after it was
//! requested. So a replay is exact on any machine.
//!
//! Games depend on the `orogen` crate, which re-exports this crate's [`prelude`].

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

/// The limit on a goal's coordinates in metres, as in physics.
const FARTHEST: f32 = 1e7;

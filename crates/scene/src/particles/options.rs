//! The small types of a particle system's fields.

use orogen_core::Reflect;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Particles that come all at once.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Burst {
    /// How many, up to 2,097,152. Default: 30.
    #[schemars(range(max = 2_097_152))]
    pub count: u32,
    /// Seconds from the system's start, from 0 to 1e9. Default: 0.
    #[schemars(range(min = 0, max = 1e9))]
    pub time: f32,
    /// Seconds between repeats, from 0.01 to 1e9. Default: only once.
    #[schemars(range(min = 0.01, max = 1e9))]
    pub every: Option<f32>,
}

impl Default for Burst {
    fn default() -> Self {
        Self::new(30)
    }
}

impl Burst {
    /// This many particles, once, at the start.
    pub fn new(count: u32) -> Self {
        Self { count, time: 0.0, every: None }
    }
}

/// A texture as a grid of frames, read in rows from the top left. Each fades into the next.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Flipbook {
    /// Frames across, from 1 to 256. Default: 1.
    #[schemars(range(min = 1, max = 256))]
    pub columns: u32,
    /// Frames down, from 1 to 256. Default: 1.
    #[schemars(range(min = 1, max = 256))]
    pub rows: u32,
    /// Frames a second, from 0 to 1,000, in a loop that each particle starts at a random frame; at 0 it
    /// keeps that frame. Default: from the first frame to the last over a particle's life.
    #[schemars(range(min = 0, max = 1000))]
    pub fps: Option<f32>,
}

impl Default for Flipbook {
    fn default() -> Self {
        Self::new(1, 1)
    }
}

impl Flipbook {
    /// A grid that plays once over a particle's life.
    pub fn new(columns: u32, rows: u32) -> Self {
        Self { columns, rows, fps: None }
    }
}

/// Where particles are born, around the object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum EmitterShape {
    /// At the object itself.
    Point,
    /// Evenly within a box.
    Box,
    /// Evenly within a sphere.
    Sphere,
    /// On the surface of a sphere.
    Shell,
    /// Evenly within a circle that faces +Y.
    Disc,
    /// On the rim of that circle.
    Ring,
}

/// The space that particles are simulated in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum ParticleSpace {
    /// The world: an object that moves leaves a trail.
    World,
    /// The object, which carries and turns them.
    Local,
}

/// How particles are blended with the scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum ParticleBlend {
    /// They cover what is behind them, and are sorted for each camera: smoke, dust and snow.
    Alpha,
    /// They add their colour times their opacity: fire and sparks.
    Additive,
}

/// What a particle does when it meets terrain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum ParticleCollision {
    /// It goes through.
    None,
    /// It rebounds, and in the end slides or rests.
    Bounce,
    /// It stays there for the rest of its life.
    Stick,
    /// It vanishes.
    Die,
}

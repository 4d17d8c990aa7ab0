//! Splines, and the roads, rivers, foundations and repeaters that use them. These reshape a terrain without changing
//! its heightmap.
//!
//! A system reads those components at the start of each fixed step and at the end of each frame. If any has changed, it
//! rebuilds each terrain's [`Earthworks`], which the terrain's pages apply, and rebuilds the objects' meshes and
//! copies.

mod components;
mod course;
mod curve;
mod earthworks;
mod parts;
mod plan;
mod pools;
mod repeat;
mod ribbon;

use std::sync::Arc;

use glam::{DVec3, Vec3, Vec3Swizzles};
use orogen_core::{GameObject, Problem, Stage, World};

pub use components::{Foundation, Repeater, River, Road};
pub use curve::{Curve, Spline};
pub(crate) use earthworks::Earthworks;

use crate::{Terrain, WaterHit};
use plan::{Inputs, Plan};

/// Queries on a [`World`]'s splines. Changes to splines show after the next fixed step, frame or [`World::sync`].
pub trait Splines {
    /// Returns the curve of an active object's [`Spline`], in world space. A river's curve is its water surface,
    /// starting at its source.
    fn curve(&self, object: GameObject) -> Option<&Curve>;

    /// A number that changes whenever roads, rivers or foundations have changed a terrain's ground.
    fn earthworks_version(&self) -> u64;
}

#[derive(Default)]
struct SplineState {
    inputs: Inputs,
    plan: Plan,
    parts: parts::Parts,
    version: u64,
}

impl Splines for World {
    fn curve(&self, object: GameObject) -> Option<&Curve> {
        self.global::<SplineState>()?.plan.curve(object)
    }

    fn earthworks_version(&self) -> u64 {
        self.global::<SplineState>().map_or(0, |state| state.version)
    }
}

/// The surfaces of the rivers above or below a point.
pub(crate) fn rivers_at(world: &World, point: DVec3) -> impl Iterator<Item = WaterHit> {
    world.each::<River>().filter_map(move |(object, river)| {
        let course = world.global::<SplineState>()?.plan.course(object)?;
        let (height, flow) = course.flow_at(point.xz(), f64::from(river.width) / 2.0)?;
        let normal = Vec3::Y.reject_from(flow.as_vec3()).normalize_or(Vec3::Y);
        let hit = WaterHit { object, height, normal, velocity: flow.as_vec3() * river.speed };
        (point.y >= height - f64::from(river.depth) - 1.0).then_some(hit)
    })
}

pub(crate) fn register(world: &mut World) {
    world.register::<Spline>("spline");
    world.register::<Road>("road");
    world.register::<River>("river");
    world.register::<Foundation>("foundation");
    world.register::<Repeater>("repeater");
    world.add_system(Stage::FixedStart, "splines", follow);
    world.add_system(Stage::Sync, "splines", follow);
}

pub(crate) fn follow(world: &mut World) {
    let has_any = world.find_with::<Spline>().or(world.find_with::<Foundation>()).is_some()
        || plan::strays(world).next().is_some();
    if !has_any && plan::pools(world).next().is_none() && world.global::<SplineState>().is_none() {
        return;
    }
    let mut state = std::mem::take(world.global_mut::<SplineState>());
    let is_new = !state.inputs.hold_in(world);
    if is_new {
        let known = std::mem::replace(&mut state.inputs, Inputs::read(world)).unfinished();
        for (id, message) in state.inputs.unfinished().into_iter().filter(|it| !known.contains(it)) {
            let place = world.object(id).map(|object| object.describe()).unwrap_or_default();
            world.warn(Problem { place, ..Problem::new(message) });
        }
        state.plan.update(world, &state.inputs).into_iter().for_each(|error| world.fail(error));
    }
    // An undo or a clone may have given a terrain outdated earthworks.
    for (id, terrain) in world.each::<Terrain>() {
        let wanted = state.plan.earthworks(id);
        if terrain.state.earthworks().as_ref().map(Arc::as_ptr) != wanted.map(Arc::as_ptr) {
            terrain.state.set_earthworks(wanted.cloned());
            state.version += 1;
        }
    }
    state.parts.update(world, &state.plan, is_new);
    *world.global_mut() = state;
}

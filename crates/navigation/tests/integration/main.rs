//! Navigation in a world with no GPU, against brute force.

mod agents;
mod paths;

use glam::{Vec2, Vec3, Vec3Swizzles};
use orogen_core::{GameObject, Time, World};
use orogen_navigation::prelude::*;
use orogen_physics::prelude::*;
use orogen_terrain::Terrain;

const ANYONE: GameObject = GameObject::NONE;

fn world() -> World {
    let mut world = World::new();
    orogen_scene::register(&mut world);
    orogen_terrain::register(&mut world);
    orogen_physics::register(&mut world);
    orogen_navigation::register(&mut world);
    world
}

/// A world with a square floor whose top is at 0.
fn floored(side: f32) -> World {
    let mut world = world();
    block(&mut world, [0.0, -0.5, 0.0], [side, 1.0, side]);
    world
}

fn land(height: impl Fn(f32, f32) -> f32 + Sync) -> World {
    let mut world = world();
    world.spawn("terrain").with(Terrain::from_fn(129, 129, 1.0, height).unwrap());
    world
}

fn block(world: &mut World, at: impl Into<Vec3>, size: impl Into<Vec3>) -> GameObject {
    world.spawn("block").at(at).scaled(size).with(Collider::default()).id()
}

/// A wall along X, from one side of the floor to the other, with a gap in its middle.
fn wall_with_gap(world: &mut World, side: f32, gap: f32) {
    for end in [-1.0, 1.0] {
        block(world, [end * (side + gap) / 4.0, 1.5, 0.0], [(side - gap) / 2.0, 3.0, 0.4]);
    }
}

fn sent(world: &mut World, from: impl Into<Vec3>, to: impl Into<Vec3>) -> GameObject {
    world.spawn("agent").at(from).with(NavAgent { destination: Some(to.into()), ..NavAgent::default() }).id()
}

fn agent(world: &World, object: GameObject) -> NavAgent {
    *world.get(object).unwrap()
}

fn position(world: &World, object: GameObject) -> Vec3 {
    world.object(object).unwrap().position()
}

/// Returns the seconds that it took.
#[track_caller]
fn run_until(world: &mut World, most_seconds: u32, mut is_done: impl FnMut(&World) -> bool) -> f32 {
    for frame in 1..=60 * most_seconds {
        world.step(Time::FRAME);
        world.take_failures().unwrap();
        if is_done(world) {
            return frame as f32 / 60.0;
        }
    }
    let left = world.each::<NavAgent>().filter(|(_, it)| !it.arrived);
    let left = left.map(|(id, it)| (position(world, id), it.blocked, world.corners_ahead(id)));
    panic!("not done after {most_seconds} s: {:?}", Vec::from_iter(left.take(6)));
}

fn all_arrived(world: &World) -> bool {
    world.each::<NavAgent>().all(|(_, agent)| agent.arrived)
}

fn length(path: &[Vec3]) -> f32 {
    path.windows(2).map(|pair| pair[0].xz().distance(pair[1].xz())).sum()
}

struct Random(u64);

impl Random {
    fn within(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        low + (high - low) * (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    fn point(&mut self, reach: f32) -> Vec2 {
        Vec2::new(self.within(-reach, reach), self.within(-reach, reach))
    }
}

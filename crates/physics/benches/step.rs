//! A whole frame of a world with 5,000 falling boxes, against bare rapier's step on the same boxes.
//!
//! The two take turns step by step, and each step counts with its best time of all rounds, so a busy
//! machine disturbs little. Arguments: the number of rounds (5).

use std::time::Instant;

use glam::{Quat, Vec3};
use orogen_core::{Time, World};
use orogen_physics::prelude::*;
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Pose, RigidBodyBuilder};

const STEPS: usize = 240;
/// No box has landed by then.
const IN_THE_AIR: usize = 55;

/// Eight layers of 25 × 25, each box a little askew, so that they tumble into a heap.
fn boxes() -> impl Iterator<Item = (Vec3, Quat)> {
    (0..5000u16).map(|index| {
        let place = Vec3::from_array([index % 25, index / 625, index / 25 % 25].map(f32::from));
        let askew = Vec3::from_array([1.3, 2.9, 4.7].map(|rate| (f32::from(index) * rate).sin()));
        (place * 2.0 + Vec3::new(-24.0, 6.0, -24.0) + askew * 0.1, Quat::from_scaled_axis(askew * 0.3))
    })
}

fn ours() -> World {
    let mut world = World::new();
    orogen_physics::register(&mut world);
    world.spawn("floor").at([0.0, -0.5, 0.0]).with(Collider::cuboid([200.0, 1.0, 200.0]));
    for (position, rotation) in boxes() {
        world.spawn("").at(position).with(Collider::default()).with(RigidBody::default()).set_rotation(rotation);
    }
    world.update_physics();
    world
}

fn bare() -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.insert_collider(ColliderBuilder::cuboid(100.0, 0.5, 100.0).translation(Vec3::Y * -0.5), None);
    for (position, rotation) in boxes() {
        let body = RigidBodyBuilder::dynamic().pose(Pose::from_parts(position, rotation));
        world.insert(body, ColliderBuilder::cuboid(0.5, 0.5, 0.5));
    }
    world
}

fn keep_best(best: &mut f64, work: impl FnOnce()) {
    let started = Instant::now();
    work();
    *best = best.min(started.elapsed().as_secs_f64() * 1e3);
}

fn main() {
    let rounds = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(5);
    let mut best = [[f64::MAX; 2]; STEPS];
    for _ in 0..rounds {
        let (mut ours, mut bare) = (ours(), bare());
        for [our_time, bare_time] in &mut best {
            keep_best(our_time, || ours.step(Time::FRAME));
            keep_best(bare_time, || bare.step());
        }
        assert!(ours.physics_stats().awake > 0 && bare.islands.num_active_bodies() > 0, "one of them fell asleep");
    }
    println!("5,000 boxes, best of {rounds}     Orogen ms   rapier ms   ratio");
    for (name, steps) in [("in the air", &best[..IN_THE_AIR]), ("landing", &best[IN_THE_AIR..]), ("all 4 s", &best)] {
        let [ours, bare] = [0, 1].map(|side| steps.iter().map(|times| times[side]).sum::<f64>() / steps.len() as f64);
        println!("{name:<26}{ours:>10.3}{bare:>12.3}{:>8.3}", ours / bare);
    }
}

//! Plays 100,000 frames of the demo, and fails if CPU or GPU memory grows. The frames cover its weather, its deer,
//! scene switches, spawning and destroying, and flights over ground that is streamed in.
//!
//! `cargo test --workspace --bench soak`

use std::collections::VecDeque;

use orogen::prelude::*;
use orogen_demo::{BEACONS, follow_advice, resume_at, setup};

const FRAMES: u32 = 100_000;
/// Frames from one start of a walk to the next.
const ROUND: u32 = 1000;
/// Only one frame in this many is drawn, because a software driver could not draw them all in a day.
const DRAWN_EVERY: u32 = 370;

/// Moves the camera along a curve that covers the whole valley.
fn fly(world: &mut World, frame: u32) {
    let place = 2300.0 * vec2(frame as f32 / 1100.0, frame as f32 / 1700.0).map(f32::sin);
    let height = world.height_at(place.x, place.y).unwrap_or_default().max(0.0) + 20.0;
    if let Some(camera) = world.find("camera").and_then(|camera| world.object_mut(camera)) {
        camera.at([place.x, height, place.y]);
    }
}

fn main() -> Result {
    let mut game = Game::with(setup)?;
    // The smallest budget is soon full, so pages are evicted and generated again throughout.
    game.world.each_mut::<Terrain>().for_each(|(_, terrain)| terrain.memory_budget = Some(16));
    let (mut thrown, mut megabytes) = (VecDeque::new(), Vec::new());
    for frame in 0..FRAMES {
        let world = &mut game.world;
        match frame % ROUND {
            0 => resume_at(world, (frame / ROUND) as usize % BEACONS)?,
            600 => drop(world.add_scene("pause")?),
            650 => drop(world.switch_scene("ending")?),
            700 => drop(world.switch_scene("title")?),
            701.. => fly(world, frame),
            _ => follow_advice(world),
        }
        if let Some(above) = world.find("torch").and_then(|it| world.object(it)).map(|it| it.position() + Vec3::Y * 9.0)
        {
            // Each block has its own mesh and material, which must be freed too.
            let look = MeshRenderer::new(Mesh::cube(), Material::new(Color::hex(frame)));
            let block = world.spawn("block").at(above).scaled([0.1; 3]).with(look).with(Collider::default());
            thrown.push_back(block.with(RigidBody::default()).with(Light::point(1.0, 2.0)).id());
            thrown.drain(..thrown.len().saturating_sub(40)).for_each(|block| world.destroy(block));
        }
        game.step()?;
        if frame % DRAWN_EVERY == 0 {
            game.draw_offscreen(64, 36)?;
        }
        if (frame + 1) % (FRAMES / 10) == 0 {
            let renderer = game.renderer()?;
            renderer.wait();
            let cpu = memory_stats::memory_stats().map_or(0, |it| it.physical_mem as u64 >> 20);
            let gpu = renderer.gpu().device.generate_allocator_report().map_or(0, |it| it.total_allocated_bytes >> 20);
            println!("{:>7} frames {cpu:>5} MB resident {gpu:>5} MB on the GPU", frame + 1);
            megabytes.push([cpu, gpu]);
        }
    }
    // Memory rises and falls with what was last drawn, so the peaks of the two halves are compared.
    for (index, kind) in ["CPU", "GPU"].into_iter().enumerate() {
        let peak = |half: &[[u64; 2]]| half.iter().map(|it| it[index]).fold(0, u64::max);
        let [early, late] = [&megabytes[..5], &megabytes[5..]].map(peak);
        assert!(late <= early + early / 50, "{kind} memory grew from {early} to {late} MB");
    }
    Ok(())
}

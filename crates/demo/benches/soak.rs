//! Plays 100,000 frames, with spawning, destroying and scene switches, and fails if memory grows.
//! `cargo bench --workspace --bench soak`

use std::collections::VecDeque;

use orogen::prelude::*;
use orogen_demo::{BEACONS, follow_advice, resume_at, setup};

const FRAMES: u32 = 100_000;
/// Frames from one start of a walk to the next.
const ROUND: u32 = 1000;
/// A software driver could not draw them all in a day.
const DRAWN_EVERY: u32 = 370;

fn main() -> Result {
    let mut game = Game::with(setup)?;
    let (mut thrown, mut megabytes) = (VecDeque::new(), Vec::new());
    for frame in 0..FRAMES {
        let world = &mut game.world;
        match frame % ROUND {
            0 => resume_at(world, (frame / ROUND) as usize % BEACONS)?,
            800 => drop(world.add_scene("pause")?),
            850 => drop(world.switch_scene("ending")?),
            900 => drop(world.switch_scene("title")?),
            _ => follow_advice(world),
        }
        if let Some(above) = world.find("torch").and_then(|it| world.object(it)).map(|it| it.position() + Vec3::Y * 9.0)
        {
            // Each with a mesh and a material of its own, which must be freed too.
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
            game.renderer()?.wait();
            megabytes.push(memory_stats::memory_stats().map_or(0, |it| it.physical_mem >> 20));
            println!("{:>7} frames {:>5} MB", frame + 1, megabytes[megabytes.len() - 1]);
        }
    }
    // It rises and falls with what was last drawn, so the peaks are compared.
    let [early, late] = [&megabytes[..5], &megabytes[5..]].map(|half| half.iter().copied().fold(0, usize::max));
    assert!(late <= early + early / 50, "memory grew from {early} to {late} MB");
    Ok(())
}

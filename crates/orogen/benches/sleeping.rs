//! The CPU time of an idle frame of 10,000 cubes, without physics and as sleeping bodies.
//!
//! The two games take turns, and each counts with its best times, so a busy machine
//! disturbs little. The picture is small, as its size costs only the GPU.

use std::time::Instant;

use orogen::Gpu;
use orogen::prelude::*;

const FRAMES: u32 = 200;
/// The renderer's counters lag behind.
const WARM_UP: u32 = 10;

fn game(gpu: &Gpu, has_bodies: bool) -> Result<Game> {
    let mut game = Game::new().on_gpu(gpu);
    let world = &mut game.world;
    world.spawn("camera").at([0.0, 20.0, 40.0]).looking_at(Vec3::ZERO).with(Camera::default());
    world.spawn("sun").looking_at([-1.0, -1.5, -0.8]).with(Light::directional(3.0));
    let look = MeshRenderer::new(Mesh::cube(), Material::default());
    let mut floor = world.spawn("floor").at([0.0, -0.5, 0.0]).scaled([220.0, 1.0, 220.0]).with(look.clone());
    has_bodies.then(|| floor.add(Collider::default()));
    for index in 0..10_000u16 {
        let [x, z] = [index % 100, index / 100].map(|place| 2.0 * f32::from(place) - 99.0);
        let cube = world.spawn("").at([x, 0.5, z]).with(look.clone());
        has_bodies.then(|| cube.with(Collider::default()).with(RigidBody::default()));
    }
    game.run_frames(200)?;
    let stats = game.world.physics_stats();
    assert_eq!((stats.bodies, stats.awake), (if has_bodies { 10_000 } else { 0 }, 0));
    Ok(game)
}

/// The microseconds of a step, and of the CPU's part of drawing.
fn frame(game: &mut Game) -> Result<[f64; 2]> {
    let started = Instant::now();
    game.step()?;
    let step = started.elapsed().as_secs_f64() * 1e6;
    game.draw_offscreen(64, 36)?;
    game.renderer()?.wait();
    Ok([step, game.renderer()?.stats().cpu_ms * 1e3])
}

fn main() -> Result {
    let gpu = Gpu::new()?;
    let (mut games, mut best) = ([game(&gpu, false)?, game(&gpu, true)?], [[f64::MAX; 2]; 2]);
    for index in 0..WARM_UP + FRAMES {
        for (game, best) in games.iter_mut().zip(&mut best) {
            let times = frame(game)?;
            if index >= WARM_UP {
                *best = [0, 1].map(|part| best[part].min(times[part]));
            }
        }
    }
    println!("10,000 cubes on {}\n{:<20}no physics µs   asleep µs   ratio", gpu.name(), "");
    for (part, name) in ["the step alone", "the frame's CPU time"].into_iter().enumerate() {
        let [plain, asleep] = best.map(|times| times[..=part].iter().sum::<f64>());
        println!("{name:<20}{plain:>13.2}{asleep:>12.2}{:>8.3}", asleep / plain);
    }
    Ok(())
}

//! Trees, rocks and grass scattered by rules, around a pond. Fly with W, A, S, D and the mouse.

use orogen::prelude::*;

pub(crate) fn setup(world: &mut World) -> Result {
    let hollow = |x: f32, z: f32| (x * x + z * z) / 420.0 - 1.6 + 0.7 * (x * 0.13).sin() * (z * 0.1).cos();
    let ashore = |scatter| Scatter { min_height: Some(0.3), ..scatter };
    world.spawn("terrain").with(Terrain {
        layers: vec![
            TerrainLayer::generated("grass", Look::Grass),
            TerrainLayer { max_height: Some(0.2), height_fade: 0.3, ..TerrainLayer::generated("shore", Look::Sand) },
        ],
        scatter: vec![
            Scatter { min_height: Some(2.5), ..Scatter::of_prop(Prop::Pine, 0.012) },
            ashore(Scatter::of_prop(Prop::Birch, 0.002)),
            Scatter::of_prop(Prop::Rock, 0.008),
            Scatter::of_prop(Prop::Grass, 5.0).on(["grass"]),
        ],
        ..Terrain::from_fn(161, 161, 1.0, hollow)?
    });
    world.spawn("pond").with(Water { ripples: 0.15, ..Water::default() });
    world.spawn("sun").looking_at([1.0, -1.0, -0.5]).with(Light::directional(4.5));
    let camera = world.spawn("camera").at([3.0, 2.6, 34.0]).looking_at([0.0, 4.0, 0.0]);
    camera.with(Camera::perspective(50.0)).with(FlyCamera::new(8.0));
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

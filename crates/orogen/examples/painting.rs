//! Changing terrain while it runs: a hill with a cliff, a painted path, and a hole.

use orogen::prelude::*;

pub(crate) fn setup(world: &mut World) -> Result {
    let layers = vec![
        TerrainLayer::generated("grass", Look::Grass),
        TerrainLayer { min_slope: Some(38.0), ..TerrainLayer::generated("rock", Look::Rock) },
        // With no rule, it shows only where it is painted.
        TerrainLayer::generated("path", Look::Sand),
    ];
    world.spawn("terrain").with(Terrain { layers, ..Terrain::from_fn(513, 513, 0.25, |_, _| 0.0)? });

    world.sculpt(vec2(-7.0, -8.0), 11.0, Stroke::Raise(7.0))?;
    world.sculpt(vec2(6.0, -14.0), 14.0, Stroke::Raise(4.0))?;
    for z in (-40..40).map(|step| step as f32 * 0.5) {
        world.paint(vec2(4.0 + 3.0 * (z * 0.3).sin(), z), 1.8, "path", 0.4)?;
    }
    world.cut_hole(vec2(-4.0, 6.0), 1.8)?;

    world.spawn("sun").looking_at([-1.0, -0.8, -0.4]).with(Light::directional(4.5));
    let camera = world.spawn("camera").at([1.0, 12.0, 22.0]).looking_at([0.0, 1.0, -1.0]);
    camera.with(Camera::perspective(42.0)).with(FlyCamera::new(8.0));
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

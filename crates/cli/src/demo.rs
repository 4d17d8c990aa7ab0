//! What `orogen` shows when given nothing: a generated mountain valley to fly through.

use orogen::prelude::*;
use orogen::{has_display, tell};

const PICTURE: &str = "demo.png";

pub fn run() -> Result {
    let mut game = Game::with(valley)?;
    if has_display() {
        return crate::show(game, WindowOptions::default());
    }
    game.picture(1280, 720)?.save(PICTURE)?;
    tell(format_args!("There is no display to open a window on, so the demo was drawn to {PICTURE}."));
    Ok(())
}

fn valley(world: &mut World) -> Result {
    let terrain = Terrain::new(Heightmap::generate(2049, 11)?);
    world.spawn("terrain").with(Terrain {
        cell_size: Some(Vec2::splat(6.0)),
        height_range: Some([0.0, 2500.0]),
        ..terrain
    });
    world.spawn("sun").looking_at([1.0, -0.52, -0.25]).with(Light::directional(5.0));
    let start = vec3(0.0, world.height_at(0.0, 4200.0).unwrap_or_default() + 520.0, 4200.0);
    world
        .spawn("camera")
        .at(start)
        .looking_at([0.0, 620.0, 0.0])
        .with(Camera::perspective(50.0))
        .with(FlyCamera::new(400.0));
    Ok(())
}

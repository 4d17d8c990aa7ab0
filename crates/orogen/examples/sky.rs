//! The sky follows the sun from afternoon to dusk, lights the land and hazes the distance.

use orogen::prelude::*;

#[derive(Clone)]
struct Sunset;

impl Behaviour for Sunset {
    fn update(&mut self, me: &mut Object) {
        let height = 21.0 - 24.0 * (me.time().elapsed() as f32 * 0.4).sin();
        me.set_rotation(euler_degrees([-height, -160.0, 0.0]));
    }
}

pub(crate) fn setup(world: &mut World) -> Result {
    let terrain = Terrain::new(Heightmap::generate(513, 7)?);
    world.spawn("terrain").with(Terrain {
        cell_size: Some(Vec2::splat(40.0)),
        height_range: Some([0.0, 2600.0]),
        ..terrain
    });
    world.spawn("sun").with(Light::directional(5.0)).with(Sunset);
    let camera = world.spawn("camera").at([0.0, 1900.0, 8500.0]).looking_at([0.0, 1700.0, 0.0]);
    camera.with(Camera::perspective(45.0)).with(FlyCamera::new(1000.0));
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

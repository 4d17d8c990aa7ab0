//! Terrain from a heightmap, with markers stood on it by `height_at`. Fly with W, A, S, D and the mouse.

use orogen::prelude::*;

pub(crate) fn setup(world: &mut World) -> Result {
    // From a file, this would be `world.assets.load::<Heightmap>("island.png")?`.
    let heightmap = Heightmap::generate(513, 4)?;
    let terrain =
        Terrain { cell_size: Some(Vec2::splat(4.0)), height_range: Some([0.0, 420.0]), ..Terrain::new(heightmap) };
    world.spawn("terrain").with(terrain);
    world.spawn("sun").looking_at([1.0, -0.6, -0.4]).with(Light::directional(4.5));
    let camera = world.spawn("camera").at([0.0, 260.0, 900.0]).looking_at([0.0, 120.0, 0.0]);
    camera.with(Camera::perspective(45.0)).with(FlyCamera::new(150.0));

    let marker = MeshRenderer::new(Mesh::sphere(), Material::new(Color::hex(0xff4f30)));
    for x in (-300..=300).step_by(30).map(|x| x as f32) {
        if let Some(height) = world.height_at(x, 350.0) {
            world.spawn("marker").at([x, height + 4.0, 350.0]).scaled([10.0; 3]).with(marker.clone());
        }
    }
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

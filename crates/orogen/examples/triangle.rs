//! A mesh from data, with a colour at each corner.

use orogen::prelude::*;

pub(crate) fn setup(world: &mut World) -> Result {
    *world.environment_mut() = Environment::plain(Color::hex(0x1b2230), Color::BLACK);
    let camera = Camera { tone_mapping: ToneMapping::None, ..Camera::orthographic(2.0) };
    world.spawn("camera").at([0.0, 0.0, 1.0]).with(camera);

    // Counter-clockwise corners make the front face.
    let triangle = Mesh::new([[0.0, 0.8, 0.0], [-0.9, -0.8, 0.0], [0.9, -0.8, 0.0]]);
    let triangle = triangle.with_colors([Color::RED, Color::GREEN, Color::BLUE]);
    world.spawn("triangle").with(MeshRenderer::new(triangle, Material::unlit(Color::WHITE)));
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

//! Three spinning rectangles. The first hides its back, the second its front, and the third neither.

use orogen::prelude::*;

pub(crate) fn setup(world: &mut World) -> Result {
    *world.environment_mut() = Environment::plain(Color::hex(0x1b2230), Color::BLACK);
    world.spawn("camera").at([0.0, 0.6, 4.0]).looking_at(Vec3::ZERO).with(Camera::perspective(35.0));

    let corners = [[0.5, 0.7, 0.0], [-0.5, 0.7, 0.0], [-0.5, -0.7, 0.0], [0.5, -0.7, 0.0]];
    let colors = [0xffc857, 0xe9724c, 0x8e3b8f, 0x3fa7d6].map(Color::hex);
    let rectangle = Handle::new(Mesh::new(corners).with_indices([0, 1, 2, 0, 2, 3]).with_colors(colors));

    for (x, cull) in [(-1.4, Cull::Back), (0.0, Cull::Front), (1.4, Cull::None)] {
        // The second pass outlines the rectangle whichever way it faces.
        let outline =
            Material::unlit(Color::WHITE).with_raster(RasterState { cull: Cull::None, ..RasterState::WIREFRAME });
        let material = Material::unlit(Color::WHITE).with_raster(RasterState { cull, ..RasterState::SOLID });
        let renderer = MeshRenderer::new(&rectangle, material.with_next_pass(outline));
        world.spawn("rectangle").at([x, 0.0, 0.0]).with(renderer).with(Spin::new([0.0, 100.0, 0.0]));
    }
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

//! A lit, spinning cube.

use orogen::prelude::*;

pub(crate) fn setup(world: &mut World) -> Result {
    world.spawn("camera").at([0.0, 1.2, 2.4]).looking_at(Vec3::ZERO).with(Camera::default());
    world.spawn("sun").looking_at([-1.0, -1.5, -0.8]).with(Light::directional(3.0));
    let clay = Material::new(Color::hex(0xd9733b));
    world.spawn("cube").with(MeshRenderer::new(Mesh::cube(), clay)).with(Spin::new([0.0, 40.0, 0.0]));
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

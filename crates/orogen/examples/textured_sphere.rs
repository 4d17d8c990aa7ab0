//! A textured sphere with Lambert shading, under a directional and an ambient light.

use orogen::prelude::*;

pub(crate) fn setup(world: &mut World) -> Result {
    *world.environment_mut() = Environment::plain(Color::hex(0x1b2230), Color::grey(0.12));
    world.spawn("camera").at([0.0, 0.5, 1.7]).looking_at(Vec3::ZERO).with(Camera::perspective(40.0));
    world.spawn("sun").looking_at([1.0, -0.7, -0.7]).with(Light::directional(3.0));

    // From a file, this would be `world.assets.load::<Texture>("checks.png")?`.
    let checks =
        Image::from_fn(512, 256, |x, y| Color::hex(if (x / 32 + y / 32) % 2 == 0 { 0xf2e8cf } else { 0x2a9d8f }));
    let material = Material::matte(Color::WHITE).with_color_map(Texture::new(checks));
    world.spawn("sphere").with(MeshRenderer::new(Mesh::sphere(), material)).with(Spin::new([0.0, 20.0, 0.0]));
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

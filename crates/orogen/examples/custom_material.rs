//! A material with its own WGSL, which moves vertices and paints the surface. Light and shadow come free.

use orogen::prelude::*;

pub(crate) fn setup(world: &mut World) -> Result {
    world.spawn("camera").at([0.8, 1.9, 4.6]).looking_at([0.1, 1.05, 0.0]).with(Camera::perspective(40.0));
    world.spawn("sun").looking_at([1.0, -1.2, -0.8]).with(Light::directional(3.0));
    world
        .spawn("lawn")
        .scaled([400.0; 3])
        .with(MeshRenderer::new(Mesh::plane(), Material::matte(Color::hex(0x7f9f5a))));
    let pole = MeshRenderer::new(Mesh::cylinder(), Material::new(Color::grey(0.6)));
    world.spawn("pole").at([-1.0, 1.1, 0.0]).scaled([0.06, 2.2, 0.06]).with(pole);

    // With `world.assets.load::<Shader>("flag.wgsl")?`, saving the file would update the window.
    let cloth = Material { roughness: 0.8, bounds_margin: 0.2, ..Material::default() }
        .with_shader(Shader::new(include_str!("flag.wgsl")))
        .with_parameter("height", 0.2)
        .with_parameter("stripe", Color::hex(0xd62839))
        .with_raster(RasterState::DOUBLE_SIDED);
    let flag = MeshRenderer::new(Shape::Quad.mesh_with([48, 24]), cloth);
    world.spawn("flag").at([0.0, 1.55, 0.0]).scaled([2.0, 1.2, 1.0]).with(flag);
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

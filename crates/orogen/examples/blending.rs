//! Masked, alpha and additive blending. The mask cuts holes in the shadow too.

use orogen::prelude::*;

pub(crate) fn setup(world: &mut World) -> Result {
    world.spawn("camera").at([0.0, 1.5, 3.6]).looking_at([0.0, 0.5, 0.0]).with(Camera::perspective(38.0));
    world.spawn("sun").looking_at([0.6, -1.2, -0.5]).with(Light::directional(3.0));
    let checks = Image::from_fn(2, 2, |x, y| Color::grey(if x == y { 0.3 } else { 0.15 }));
    let checks = Texture { filter: Filter::Nearest, uv: UvTransform::tiled(50.0, 50.0), ..Texture::new(checks) };
    let floor = Material::matte(Color::WHITE).with_color_map(checks);
    world.spawn("floor").scaled([50.0; 3]).with(MeshRenderer::new(Mesh::plane(), floor));

    let bars = Image::from_fn(256, 128, |x, y| Color::WHITE.with_alpha(f32::from(x % 24 < 7 || y % 24 < 7)));
    let cage =
        Material::new(Color::hex(0xf4d35e)).with_color_map(Texture::new(bars)).with_raster(RasterState::DOUBLE_SIDED);
    let glass = Material { roughness: 0.15, ..Material::new(Color::hex(0x3fa7d6).with_alpha(0.5)) };
    let materials = [
        cage.with_blend(BlendState::MASK),
        glass.with_blend(BlendState::ALPHA),
        Material::unlit([0.6, 0.12, 0.02]).with_blend(BlendState::ADDITIVE),
    ];
    for (x, material) in [-1.2, 0.0, 1.2].into_iter().zip(materials) {
        world.spawn("ball").at([x, 0.52, 0.0]).with(MeshRenderer::new(Mesh::sphere(), material));
    }
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

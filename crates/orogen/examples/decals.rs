//! A painted target and a spill of glossy paint, projected onto whatever lies under them.

use orogen::prelude::*;

/// An image whose alpha depends on the way from its middle, which is of length 1 at its sides.
fn stencil(alpha: impl Fn(Vec2) -> f32 + Sync) -> Texture {
    let place = |x, y| (vec2(x as f32, y as f32) + 0.5) / 128.0 - 1.0;
    Texture::new(Image::from_fn(256, 256, |x, y| Color::WHITE.with_alpha(alpha(place(x, y)).clamp(0.0, 1.0))))
}

pub(crate) fn setup(world: &mut World) -> Result {
    world.spawn("camera").at([2.4, 1.7, 3.9]).looking_at([0.1, -0.1, 0.0]).with(Camera::perspective(38.0));
    world.spawn("sun").looking_at([1.0, -1.1, -0.7]).with(Light::directional(3.0));
    let stone = Handle::new(Material::matte(Color::hex(0xc9bea6)));
    world.spawn("ground").scaled([200.0; 3]).with(MeshRenderer::new(Mesh::plane(), &stone));
    world.spawn("step").at([-1.8, 0.0, -0.6]).scaled([1.6, 0.5, 2.0]).with(MeshRenderer::new(Mesh::cube(), &stone));
    world.spawn("dome").at([0.4, -0.2, -0.7]).scaled([1.4; 3]).with(MeshRenderer::new(Mesh::sphere(), &stone));

    let rings = stencil(|at| (12.0 * (at.length() * 16.0).cos()).min(90.0 - 100.0 * at.length()));
    let paint = Material::matte(Color::hex(0xc2341f)).with_color_map(rings);
    world.spawn("target").at([-0.4, 0.0, 0.0]).with(Decal::new(paint, [3.4, 1.6, 3.4]));

    let blot = stencil(|at| 40.0 * (0.75 + 0.1 * (3.0 * at.to_angle()).sin() - at.length()));
    let wet = Material { roughness: 0.15, ..Material::new(Color::hex(0x1f5fb0)) }.with_color_map(blot);
    world.spawn("spill").at([1.2, 0.0, 0.7]).with(Decal { order: 1, ..Decal::new(wet, [2.4, 0.2, 1.8]) });
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

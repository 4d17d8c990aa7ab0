//! A flat cube that looks studded, from a normal map. The tangents are made for it.

use orogen::prelude::*;

/// A dome in each 64-pixel square, with green pointing up the image.
fn studs(x: u32, y: u32) -> [u8; 4] {
    let from_middle = vec2((x % 64) as f32 - 31.5, 31.5 - (y % 64) as f32) / 30.0;
    let tilt = if from_middle.length() < 0.8 { from_middle } else { Vec2::ZERO };
    let normal = tilt.extend((1.0 - tilt.length_squared()).sqrt());
    (normal * 127.5 + 127.5).extend(255.0).to_array().map(|channel| channel.round() as u8)
}

pub(crate) fn setup(world: &mut World) -> Result {
    world.spawn("camera").at([0.0, 1.2, 2.4]).looking_at(Vec3::ZERO).with(Camera::perspective(40.0));
    world.spawn("sun").looking_at([1.0, -0.9, -0.9]).with(Light::directional(3.0));

    let map = Texture::new(Image::from_bytes_fn(256, 256, studs));
    let material = Material { roughness: 0.35, ..Material::new(Color::hex(0x2a9d8f)) }.with_normal_map(map);
    world.spawn("cube").with(MeshRenderer::new(Mesh::cube(), material)).with(Spin::new([0.0, 30.0, 0.0]));
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

//! An HDR panorama as both background and light, with no other light in the scene.

use orogen::prelude::*;

/// A dim room with warm and cool windows, brighter than a screen can show.
fn studio(x: u32, y: u32) -> Color {
    let wall = Color::rgb(0.1, 0.09, 0.085) * if y > 270 { 1.6 } else { 0.4 + y as f32 / 300.0 };
    let is_window = (130..235).contains(&y) && x % 256 > 175 && x % 40 > 3 && y % 52 > 3;
    match (is_window, x / 256 % 2) {
        (false, _) => wall,
        (true, 0) => Color::rgb(9.0, 6.0, 3.2),
        (true, _) => Color::rgb(2.6, 4.2, 7.0),
    }
}

pub(crate) fn setup(world: &mut World) -> Result {
    // From a file, this would be `world.assets.load::<Image>("studio.hdr")?`.
    world.environment_mut().background = Background::Panorama(Panorama::new(Image::hdr_from_fn(1024, 512, studio)));
    world.spawn("camera").at([0.0, 0.0, 3.2]).with(Camera::perspective(40.0)).with(FlyCamera::new(2.0));

    for (x, metallic, roughness) in [(-1.15, 1.0, 0.05), (0.0, 1.0, 0.35), (1.15, 0.0, 0.7)] {
        let material = Material { metallic, roughness, ..Material::new(Color::grey(0.85)) };
        world.spawn("ball").at([x, 0.0, 0.0]).with(MeshRenderer::new(Mesh::sphere(), material));
    }
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

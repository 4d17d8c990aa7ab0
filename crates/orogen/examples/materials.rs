//! Metallic-roughness materials under the sky: paint in front and metal behind, from smooth to rough.

use orogen::prelude::*;

pub(crate) fn setup(world: &mut World) -> Result {
    world.spawn("camera").at([0.0, 2.4, 5.6]).looking_at([0.0, 0.45, 0.0]).with(Camera::perspective(38.0));
    world.spawn("sun").looking_at([1.0, -1.1, -0.7]).with(Light::directional(3.0));
    world.spawn("floor").scaled([400.0; 3]).with(MeshRenderer::new(Mesh::plane(), Material::matte(Color::grey(0.35))));

    let sphere = Handle::new(Mesh::sphere());
    for step in 0..5 {
        let (x, roughness) = (1.15 * (step as f32 - 2.0), 0.05 + 0.22 * step as f32);
        let paint = Material { roughness, ..Material::new(Color::hex(0xc8392b)) };
        let gold = Material { roughness, metallic: 1.0, ..Material::new([1.0, 0.77, 0.34]) };
        world.spawn("paint").at([x, 0.5, 0.9]).with(MeshRenderer::new(&sphere, paint));
        world.spawn("gold").at([x * 1.1, 0.5, -1.4]).with(MeshRenderer::new(&sphere, gold));
    }
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

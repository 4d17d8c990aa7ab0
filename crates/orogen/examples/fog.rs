//! Fog that lies on the ground and thins with height.

use orogen::prelude::*;

pub(crate) fn setup(world: &mut World) -> Result {
    world.environment_mut().fog = Some(Fog { density: 0.06, thickness: Some(2.5), ..Fog::default() });
    world.spawn("camera").at([3.0, 6.0, 14.0]).looking_at([0.0, 4.0, -20.0]).with(Camera::perspective(45.0));
    world.spawn("sun").looking_at([1.0, -0.7, -0.5]).with(Light::directional(3.0));
    world
        .spawn("ground")
        .scaled([2000.0; 3])
        .with(MeshRenderer::new(Mesh::plane(), Material::matte(Color::hex(0x566246))));

    let tower = MeshRenderer::new(Mesh::cube(), Material::new(Color::hex(0xb5654a)));
    for (column, row) in (-5..5).flat_map(|column| (0..14).map(move |row| (column as f32, row as f32))) {
        let height = 7.0 + 4.0 * (column * 5.0 + row * 2.0).sin();
        let at = [column * 12.0 + 9.0, height / 2.0, row * -12.0 - 4.0];
        world.spawn("tower").at(at).scaled([2.0, height, 2.0]).with(tower.clone());
    }
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

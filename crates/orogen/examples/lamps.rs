//! A point light and a spot light with shadows. A shadow is redrawn only when something in it moves.

use orogen::prelude::*;

pub(crate) fn setup(world: &mut World) -> Result {
    *world.environment_mut() = Environment::plain(Color::hex(0x0b0e18), [0.02, 0.025, 0.04]);
    world.spawn("camera").at([0.0, 5.0, 8.5]).looking_at([0.0, 0.0, 0.3]).with(Camera::perspective(42.0));
    let stone = Handle::new(Material::new(Color::grey(0.6)));
    world.spawn("floor").scaled([40.0; 3]).with(MeshRenderer::new(Mesh::plane(), &stone));

    let bulb =
        MeshRenderer { cast_shadows: false, ..MeshRenderer::new(Mesh::sphere(), Material::unlit([30.0, 16.0, 6.0])) };
    let lamp = Light::point(14.0, 12.0).with_color([1.0, 0.6, 0.3]).with_shadows(true);
    world.spawn("lamp").at([-2.0, 1.5, 0.0]).scaled([0.2; 3]).with(bulb).with(lamp);
    let pillar = MeshRenderer::new(Mesh::cylinder(), &stone);
    for around in (0..7).map(|step| Vec2::from_angle(step as f32 * 0.9) * 1.4) {
        world.spawn("pillar").at([around.x - 2.0, 0.5, around.y]).scaled([0.3, 1.0, 0.3]).with(pillar.clone());
    }

    let spot =
        Light { inner_angle: 18.0, ..Light::spot(70.0, 14.0, 26.0) }.with_color([0.4, 0.7, 1.0]).with_shadows(true);
    world.spawn("spot").at([5.5, 4.0, 2.5]).looking_at([2.6, 0.0, 0.3]).with(spot);
    world
        .spawn("crate")
        .at([3.0, 0.5, 0.6])
        .with(MeshRenderer::new(Mesh::cube(), &stone))
        .with(Spin::new([0.0, 30.0, 0.0]));
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

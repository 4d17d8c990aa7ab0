//! A moon around a planet around a star: each child is carried along by its parent.

use orogen::prelude::*;

pub(crate) fn setup(world: &mut World) -> Result {
    *world.environment_mut() = Environment::plain(Color::hex(0x0b0e18), Color::grey(0.1));
    world.spawn("camera").at([0.0, 4.0, 7.0]).looking_at(Vec3::ZERO).with(Camera::perspective(40.0));

    let sphere = Handle::new(Mesh::sphere());
    let glow = MeshRenderer { cast_shadows: false, ..MeshRenderer::new(&sphere, Material::unlit([6.0, 3.0, 0.7])) };
    world.spawn("star").scaled([1.6; 3]).with(glow).with(Light::point(45.0, 30.0));

    let year = world.spawn("year").with(Spin::new([0.0, 25.0, 0.0])).id();
    let month = world.spawn("month").child_of(year).at([3.2, 0.0, 0.0]).with(Spin::new([0.0, 120.0, 0.0])).id();
    world.spawn("planet").child_of(month).with(MeshRenderer::new(&sphere, Material::new(Color::hex(0x4d9de0))));
    let moon = MeshRenderer::new(&sphere, Material::matte(Color::grey(0.7)));
    world.spawn("moon").child_of(month).at([1.1, 0.0, 0.0]).scaled([0.35; 3]).with(moon);
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

//! A behaviour that draws its object's box, bounding sphere and axes.

use orogen::prelude::*;

#[derive(Clone)]
struct Outline;

impl Behaviour for Outline {
    fn late_update(&mut self, me: &mut Object) {
        let (matrix, center, axes) = (me.matrix(), me.position(), [me.right(), me.up(), -me.forward()]);
        let lines = me.world.debug_lines();
        lines.cube(matrix, Color::hex(0xffe066));
        lines.sphere(center, 0.87, Color::hex(0x66d9ff));
        for (axis, color) in axes.into_iter().zip([Color::RED, Color::GREEN, Color::BLUE]) {
            lines.line(center, center + axis * 1.2, color);
        }
    }
}

pub(crate) fn setup(world: &mut World) -> Result {
    *world.environment_mut() = Environment::plain(Color::hex(0x1b2230), Color::grey(0.2));
    world.spawn("camera").at([0.0, 1.3, 3.2]).looking_at([0.0, 0.1, 0.0]).with(Camera::perspective(40.0));
    world.spawn("sun").looking_at([1.0, -1.0, -1.0]).with(Light::directional(2.0));
    let drum = MeshRenderer::new(Mesh::cylinder(), Material::new(Color::grey(0.4)));
    world.spawn("drum").with(drum).with(Spin::new([10.0, 30.0, 0.0])).with(Outline);
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

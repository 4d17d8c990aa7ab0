//! Solid, wireframe, and wireframe over solid as a next pass. Space switches the shared state.

use orogen::prelude::*;

/// Flips a rasterizer state, and so every material that shares it.
#[derive(Clone)]
struct SwitchFill(Handle<RasterState>);

impl Behaviour for SwitchFill {
    fn update(&mut self, me: &mut Object) {
        if me.input().pressed(Key::Space) {
            self.0.edit(|state| state.fill = if state.fill == Fill::Solid { Fill::Wireframe } else { Fill::Solid });
        }
    }
}

pub(crate) fn setup(world: &mut World) -> Result {
    *world.environment_mut() = Environment::plain(Color::hex(0x1b2230), Color::grey(0.25));
    world.spawn("sun").looking_at([1.0, -1.0, -1.0]).with(Light::directional(2.5));
    let wires = Handle::new(RasterState::WIREFRAME);
    let camera = world.spawn("camera").at([0.0, 1.0, 3.6]).looking_at(Vec3::ZERO);
    camera.with(Camera::perspective(32.0)).with(SwitchFill(wires.clone()));

    let solid = Material::new(Color::hex(0x3fa7d6));
    let lines = Handle::new(Material::unlit(Color::hex(0xfff3d6)).with_raster(&wires));
    let materials = [solid.clone().into(), lines.clone(), solid.with_next_pass(lines).into()];

    let ball = Handle::new(Shape::Sphere.mesh_with([16, 10]));
    for (x, material) in [-1.15, 0.0, 1.15].into_iter().zip(materials) {
        world
            .spawn("ball")
            .at([x, 0.0, 0.0])
            .with(MeshRenderer::new(&ball, material))
            .with(Spin::new([0.0, 15.0, 0.0]));
    }
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

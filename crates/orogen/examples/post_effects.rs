//! One scene through two cameras: on the left plain, on the right with AgX, bloom, occlusion and FXAA.

use orogen::prelude::*;

pub(crate) fn setup(world: &mut World) -> Result {
    *world.environment_mut() = Environment::plain(Color::grey(0.08), Color::grey(0.4));
    world.spawn("sun").looking_at([1.0, -1.5, -0.3]).with(Light::directional(0.8));
    let plain = Camera {
        viewport: Rect([0.0, 0.0, 0.5, 1.0]),
        tone_mapping: ToneMapping::None,
        bloom: 0.0,
        ambient_occlusion: 0.0,
        antialiasing: Antialiasing::None,
        ..Camera::perspective(45.0)
    };
    let graded = Camera {
        viewport: Rect([0.5, 0.0, 0.5, 1.0]),
        tone_mapping: ToneMapping::Agx,
        antialiasing: Antialiasing::Fxaa,
        ..Camera::perspective(45.0)
    };
    for camera in [plain, graded] {
        world.spawn("camera").at([2.4, 2.2, 3.2]).looking_at([0.0, 0.6, 0.0]).with(camera);
    }

    let chalk = Handle::new(Material::matte(Color::grey(0.7)));
    world.spawn("floor").scaled([6.0; 3]).with(MeshRenderer::new(Mesh::plane(), &chalk));
    world.spawn("block").at([-0.4, 0.5, -0.4]).with(MeshRenderer::new(Mesh::cube(), &chalk));
    world.spawn("ball").at([0.55, 0.4, 0.25]).scaled([0.8; 3]).with(MeshRenderer::new(Mesh::sphere(), &chalk));
    let ember = Material { emissive: Color::rgb(24.0, 5.0, 0.6), ..Material::default() };
    world.spawn("ember").at([-0.4, 1.35, -0.4]).scaled([0.3; 3]).with(MeshRenderer::new(Mesh::sphere(), ember));
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

//! A post effect of your own: an old photograph, from the five lines of `vignette.wgsl`.

use orogen::prelude::*;

pub(crate) fn setup(world: &mut World) -> Result {
    // With `world.assets.load::<Shader>("vignette.wgsl")?`, saving the file would update the window.
    let effect =
        PostEffect::new(Shader::new(include_str!("vignette.wgsl"))).with_parameter("tint", vec3(1.3, 0.95, 0.55));
    let camera = Camera { post_effects: vec![effect], ..Camera::perspective(40.0) };
    world.spawn("camera").at([2.5, 1.6, 3.0]).looking_at([0.0, 0.5, 0.0]).with(camera);
    world.spawn("sun").looking_at([-1.0, -1.2, 0.4]).with(Light::directional(3.0));
    world.spawn("floor").scaled([400.0; 3]).with(MeshRenderer::new(Mesh::plane(), Material::default()));
    world.spawn("box").at([0.0, 0.5, 0.0]).with(MeshRenderer::new(Mesh::cube(), Material::new(Color::RED)));
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

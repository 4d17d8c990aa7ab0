//! A second camera draws into a texture, which a screen in the scene shows.

use orogen::prelude::*;

pub(crate) fn setup(world: &mut World) -> Result {
    world.spawn("camera").at([0.0, 1.5, 4.2]).looking_at([0.0, 0.85, 0.0]).with(Camera::perspective(38.0));
    world.spawn("sun").looking_at([1.0, -1.3, -0.6]).with(Light::directional(3.0));
    world.spawn("floor").scaled([400.0; 3]).with(MeshRenderer::new(Mesh::plane(), Material::matte(Color::grey(0.4))));
    let cube = MeshRenderer::new(Mesh::cube(), Material::new(Color::hex(0xd9733b)));
    world.spawn("cube").at([-1.3, 0.5, 0.0]).with(cube).with(Spin::new([0.0, 40.0, 0.0]));

    // The main camera tone-maps the screen along with all else, so this one doesn't.
    let feed = Handle::new(Texture::target(384, 256));
    let overhead = Camera { target: Some(feed.clone()), tone_mapping: ToneMapping::None, ..Camera::perspective(40.0) };
    world.spawn("overhead").at([-1.3, 4.0, 0.0]).looking_at([-1.3, 0.0, 0.0]).with(overhead);

    let frame = MeshRenderer::new(Mesh::cube(), Material::new(Color::grey(0.03)));
    let frame =
        world.spawn("frame").at([1.0, 0.95, 0.0]).rotated([0.0, -20.0, 0.0]).scaled([2.2, 1.5, 0.08]).with(frame).id();
    let screen = MeshRenderer::new(Mesh::quad(), Material::unlit(Color::WHITE).with_color_map(feed));
    world.spawn("screen").child_of(frame).at([0.0, 0.0, 0.52]).scaled([0.95, 0.93, 1.0]).with(screen);
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

//! Two thousand point lights. Each pixel looks only at those that can reach it; press F4 to see how many.

use orogen::prelude::*;

pub(crate) fn setup(world: &mut World) -> Result {
    *world.environment_mut() = Environment::plain(Color::BLACK, Color::grey(0.01));
    let camera = world.spawn("camera").at([0.0, 7.0, 24.0]).looking_at([0.0, 0.0, 11.0]);
    camera.with(Camera::perspective(45.0)).with(FlyCamera::default());
    let plaster = Handle::new(Material::new(Color::grey(0.7)));
    world.spawn("floor").scaled([120.0; 3]).with(MeshRenderer::new(Mesh::plane(), &plaster));

    let ball = MeshRenderer::new(Shape::Sphere.mesh_with([16, 8]), &plaster);
    let carousel = world.spawn("carousel").with(Spin::new([0.0, 2.0, 0.0])).id();
    for index in (0..2000).map(|index| index as f32) {
        // The seeds of a sunflower cover a disc evenly.
        let at = Vec2::from_angle(index * 2.39996) * index.sqrt();
        let light = Light::point(1.2, 2.2).with_color(Color::hsv(index * 47.0, 0.75, 1.0));
        world.spawn("light").child_of(carousel).at([at.x, 0.7, at.y]).with(light);
        world.spawn("ball").at([at.y, 0.25, at.x]).scaled([0.5; 3]).with(ball.clone());
    }
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

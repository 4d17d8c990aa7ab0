//! A wrecking ball on a chain meets a wall of bricks. F5 outlines the colliders.

use orogen::prelude::*;

pub(crate) fn setup(world: &mut World) -> Result {
    let look = |mesh: Mesh, color| MeshRenderer::new(mesh, Material::new(Color::hex(color)));
    let floor = look(Mesh::cube(), 0x8d9199);
    world.spawn("floor").at([0.0, -0.5, 0.0]).scaled([400.0, 1.0, 400.0]).with(floor).with(Collider::default());

    let bricks = [0xc8643c, 0xd9884a, 0xa94c32].map(|color| look(Mesh::cube(), color));
    for (row, column) in (0..9).flat_map(|row| (0..8 - row % 2).map(move |column| (row, column))) {
        let place = [0.0, 0.25 + 0.5 * row as f32, column as f32 + 0.5 * (row % 2) as f32 - 3.5];
        let brick = world
            .spawn("brick")
            .at(place)
            .scaled([0.5, 0.5, 0.98])
            .with(bricks[(row * 2 + column * column) % 3].clone());
        brick.with(Collider::default()).with(RigidBody::new(8.0));
    }

    // Each link hangs on the one before it, and the first on the world.
    let (link, mut above) = (look(Mesh::capsule(), 0x3a3f47), GameObject::NONE);
    for index in 0..6 {
        let object = world
            .spawn("link")
            .at([-0.5 - index as f32, 9.0, 0.0])
            .rotated([0.0, 0.0, -90.0])
            .scaled([0.16, 0.52, 0.16]);
        above = object.with(link.clone()).with(RigidBody::new(40.0)).with(Joint::ball(Vec3::Y).to(above)).id();
    }
    let steel = Material { metallic: 1.0, roughness: 0.3, ..Material::new(Color::hex(0x9aa7b8)) };
    let ball = world.spawn("ball").at([-6.9, 9.0, 0.0]).scaled([1.8; 3]).with(MeshRenderer::new(Mesh::sphere(), steel));
    ball.with(Collider::sphere(0.5)).with(RigidBody::new(300.0)).with(Joint::ball([0.5, 0.0, 0.0]).to(above));

    world.spawn("sun").looking_at([-0.9, -0.9, 0.25]).with(Light::directional(3.5));
    world.spawn("camera").at([8.5, 3.0, 8.5]).looking_at([0.8, 2.6, 0.0]).with(Camera::perspective(40.0));
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

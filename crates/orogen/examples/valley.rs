//! A coarse heightmap refined to 1 m under its biome, with a road, a fence, a river and a hut on a foundation.

use orogen::prelude::*;

pub(crate) fn setup(world: &mut World) -> Result {
    let height = |x: f32, z: f32| {
        let side = (x + 60.0 * (z / 300.0).sin()).abs();
        -0.04 * z
            + 700.0 * (1.0 - (-(side / 900.0).powi(2)).exp())
            + 0.1 * side * (z / 260.0).cos()
            + (-z - 900.0).max(0.0) * 0.4
    };
    let terrain = Terrain::from_fn(65, 65, 90.0, height)?.refined();
    world.spawn("terrain").with(Terrain { biome: Some(Biome::Alpine), surroundings: Some(true), ..terrain });

    let along = |right: f32, above: f32| {
        let point = move |z: f32| vec3(right - 60.0 * (z / 300.0).sin() + 9.0 * (z / 23.0).sin(), above, z);
        Spline::through((-12..5).map(|step| point(40.0 * step as f32))).on_ground()
    };
    world.spawn("river").with(along(0.0, -0.8)).with(River::new(7.0));
    let wood = Handle::new(Material::matte(Color::hex(0x8a6a45)));
    let posts = Repeater {
        mesh: Some(Mesh::cube().into()),
        material: Some(wood.clone()),
        spacing: 3.0,
        offset: vec2(-3.0, 0.5),
        scale: vec3(0.15, 1.1, 0.15),
        ..Repeater::default()
    };
    world.spawn("road").with(along(17.0, 0.2)).with(Road { clearance: 5.0, ..Road::new(4.0) }).with(posts);

    let ground = |world: &World, x, z| vec3(x, world.height_at(x, z).unwrap_or_default(), z);
    let (site, eye) = (ground(world, 29.0, -8.0), ground(world, 8.0, 40.0) + Vec3::Y * 24.0);
    let floor = Foundation { height: -0.5, clearance: 22.0, ..Foundation::new([1.3, 1.3]) };
    world
        .spawn("hut")
        .at(site + Vec3::Y * 1.5)
        .scaled([6.0, 3.0, 8.0])
        .with(MeshRenderer::new(Mesh::cube(), wood))
        .with(floor);
    world.spawn("sun").looking_at([0.5, -0.8, -0.6]).with(Light::directional(5.0));
    world
        .spawn("camera")
        .at(eye)
        .looking_at(eye + vec3(0.1, -0.26, -1.0))
        .with(Camera::perspective(55.0))
        .with(FlyCamera::new(20.0));
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

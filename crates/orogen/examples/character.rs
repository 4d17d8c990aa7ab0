//! Walk through a wood with W, A, S, D, Shift, Space and the mouse. There are stairs, a ferry and crates to push.

use orogen::prelude::*;

/// Sends a kinematic body to and fro.
#[derive(Clone)]
struct Ferry;

impl Behaviour for Ferry {
    fn fixed_update(&mut self, me: &mut Object) {
        let x = me.position().x;
        if let Some(body) = me.get_mut::<RigidBody>().filter(|_| !(0.0..6.0).contains(&x)) {
            body.velocity.x = 1.5f32.copysign(3.0 - x);
        }
    }
}

pub(crate) fn setup(world: &mut World) -> Result {
    let glade = |x: f32, z: f32| ((x.hypot(z + 4.0) - 11.0).max(0.0) * 0.16) * (1.0 + 0.4 * (x * 0.12).sin());
    let scatter = [(Prop::Pine, 0.012), (Prop::Birch, 0.004), (Prop::Rock, 0.006)];
    world.spawn("terrain").with(Terrain {
        layers: vec![TerrainLayer::generated("grass", Look::Grass)],
        scatter: scatter
            .map(|(prop, density)| Scatter { min_height: Some(0.3), ..Scatter::of_prop(prop, density) })
            .into(),
        ..Terrain::from_fn(161, 161, 1.0, glade)?
    });

    let look = |mesh: Mesh, color| MeshRenderer::new(mesh, Material::new(Color::hex(color)));
    let (stone, wood) = (look(Mesh::cube(), 0xa8a69c), look(Mesh::cube(), 0xb5793f));
    for step in 1..=6 {
        let (height, z) = (0.25 * step as f32, -2.0 - 0.6 * step as f32);
        let stair = world.spawn("stair").at([-2.5, 0.5 * height, 0.5 * (z - 8.0)]).scaled([
            2.6 - 0.01 * step as f32,
            height,
            z + 8.0,
        ]);
        stair.with(stone.clone()).with(Collider::default());
    }
    let ferry = world.spawn("ferry").at([-0.1, 1.4, -7.0]).scaled([2.0, 0.2, 2.0]).with(wood.clone());
    ferry.with(Collider::default()).with(RigidBody::kinematic()).with(Ferry);
    for place in [[2.2, 0.4, -2.5], [3.1, 0.4, -2.3], [2.65, 1.2, -2.4]] {
        world
            .spawn("crate")
            .at(place)
            .scaled([0.8; 3])
            .with(wood.clone())
            .with(Collider::default())
            .with(RigidBody::new(15.0));
    }

    let hero = world.spawn("hero").with(Player::default()).id();
    world
        .spawn("body")
        .child_of(hero)
        .at([0.0, 0.9, 0.0])
        .scaled([0.7, 0.9, 0.7])
        .with(look(Mesh::capsule(), 0xe0503c));
    world
        .spawn("visor")
        .child_of(hero)
        .at([0.0, 1.45, -0.25])
        .scaled([0.45, 0.15, 0.25])
        .with(look(Mesh::cube(), 0x20242b));
    world.spawn("camera").with(Camera::perspective(50.0)).with(ThirdPersonCamera {
        pitch: -8.0,
        distance: 5.5,
        ..Default::default()
    });
    world.spawn("sun").looking_at([1.0, -1.2, -0.6]).with(Light::directional(4.5));
    Ok(())
}

fn main() -> Result {
    orogen::run(setup)
}

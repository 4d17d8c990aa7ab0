//! The props by the trail: the camp, lanterns, and a gate that is blocked by pushable crates.

use orogen::prelude::*;

use crate::{above_ground, place, trail};

/// Spawns the props. They are unloaded with the scene, so each new walk starts with them in place.
pub fn pitch(world: &mut World) -> Result {
    /// The distances along the road, in metres.
    const CAMP: f32 = 9.5;
    const GATE: f32 = 38.0;

    let stops = [vec2(308.0, 1768.0), vec2(340.0, 1754.0), vec2(552.0, 1640.0)].map(|it| trail::metres_to(world, it));
    let mut put = |name: &str, metres: f32, [right, ahead, up]: [f32; 3], turn: f32| -> Result<GameObject> {
        let (point, way) = trail::at(world, metres);
        let at = above_ground(world, trail::level(point) + way.perp() * right + way * ahead, up);
        Ok(place(world, name, at, trail::heading_of(way) + turn)?.id())
    };
    let mut solid = vec![put("tent", CAMP, [-4.6, 3.0, 0.0], -110.0)?];
    for right in [-6.2, -3.2, 3.2, 6.2] {
        solid.push(put("fence", GATE, [right, 0.0, 0.0], 0.0)?);
    }
    let lanterns = [GATE - 0.4].into_iter().chain(stops).map(|metres| put("lantern", metres, [-1.9, 0.0, 0.0], -90.0));
    let lanterns: Result<Vec<_>> = lanterns.collect();
    let crates = [[-0.95, 0.0, 0.42], [0.0, 0.1, 0.42], [0.95, -0.05, 0.42], [-0.45, 0.05, 1.26], [0.5, 0.0, 1.26]];
    let crates: Result<Vec<_>> = crates.into_iter().map(|at| put("crate", GATE, at, 9.0 * at[0])).collect();
    let barrels = [[-2.2, 6.0, 0.46], [-2.9, 6.5, 0.46]];
    let barrels: Result<Vec<_>> = barrels.into_iter().map(|at| put("barrel", CAMP, at, 0.0)).collect();

    world.add(solid[0], Foundation::new([4.0; 2]));
    for object in solid {
        world.add(object, Collider::convex());
    }
    for object in crates?.into_iter().chain(barrels?) {
        world.add(object, Collider::convex());
        world.add(object, RigidBody { angular_damping: 0.4, ..RigidBody::new(9.0) });
    }
    let glass =
        MeshRenderer { cast_shadows: false, ..MeshRenderer::new(Mesh::cube(), Material::unlit([7.0, 3.6, 1.0])) };
    for post in lanterns? {
        world.add(post, Collider { center: Vec3::Y, ..Collider::capsule(0.1, 2.4) });
        let light = Light::point(2.5, 8.0).with_color([1.0, 0.62, 0.28]).with_shadows(true);
        world
            .spawn("flame")
            .child_of(post)
            .at([0.0, 2.05, -0.55])
            .scaled([0.13, 0.19, 0.13])
            .with(glass.clone())
            .with(light);
    }
    Ok(())
}

//! Finding the scattered instances around a point.

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use orogen_core::{Component, GameObject};

use super::{Placer, Solid, upright_turn};
use crate::Prop;

/// A scattered thing, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scattered {
    /// The object that has the terrain.
    pub terrain: GameObject,
    /// Its index in the terrain's [scatter](crate::Terrain::scatter_in_use).
    pub kind: usize,
    /// The generated model that it shows, if it is one.
    pub prop: Option<Prop>,
    /// Where it stands on the ground.
    pub position: Vec3,
    /// The rotation at rest. Swaying in the wind is only visual.
    pub rotation: Quat,
    /// The uniform scale. The terrain's scale moves instances apart but doesn't stretch them.
    pub scale: f32,
    /// The collider, before `scale` is applied.
    pub collider: Option<Solid>,
}

/// See [`Ground::scattered_near`](crate::Ground::scattered_near).
pub(crate) fn near(world: &orogen_core::World, center: Vec2, radius: f32) -> Vec<Scattered> {
    let mut found = Vec::new();
    for touch in crate::brush::Brush::new("search", center, radius).iter().flat_map(|brush| brush.touched(world)) {
        if touch.terrain.check().is_err() {
            continue;
        }
        let turn = upright_turn(&touch.to_world);
        for (kind, scatter) in touch.terrain.scatter_in_use().iter().enumerate() {
            let (placer, collider) = (Placer::new(touch.terrain, kind, &touch.to_world), scatter.expanded().collider);
            let placed = placer.within(touch.region).map(|instance| Scattered {
                terrain: touch.id,
                kind,
                prop: scatter.prop,
                position: touch.to_world.transform_point3(instance.position.as_dvec3()).as_vec3(),
                rotation: turn * instance.rotation(),
                scale: instance.scale,
                collider,
            });
            found.extend(placed.filter(|thing| thing.position.xz().distance(center) <= radius));
        }
    }
    found
}

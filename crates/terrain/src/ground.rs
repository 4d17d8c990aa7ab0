//! Asking the world where the ground is.

use glam::{DAffine3, DVec3, Vec3, Vec3Swizzles};
use orogen_core::World;

use crate::{Terrain, TerrainSurface};

/// A point on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundHit {
    /// Where it is.
    pub point: Vec3,
    /// The normal of its triangle, of length 1.
    pub normal: Vec3,
}

impl GroundHit {
    pub(crate) fn new((point, normal): (DVec3, DVec3)) -> Self {
        Self { point: point.as_vec3(), normal: normal.as_vec3() }
    }
}

/// What a [`World`] can say of its active terrains, in world space.
pub trait Ground {
    /// The highest ground at this X and Z, or `None` if there is none.
    fn ground_at(&self, x: f32, z: f32) -> Option<GroundHit>;

    /// Where a ray first meets the ground.
    fn raycast_ground(&self, from: Vec3, direction: Vec3) -> Option<GroundHit>;

    /// The height of [`ground_at`](Self::ground_at).
    fn height_at(&self, x: f32, z: f32) -> Option<f32> {
        self.ground_at(x, z).map(|hit| hit.point.y)
    }

    /// The normal of [`ground_at`](Self::ground_at).
    fn normal_at(&self, x: f32, z: f32) -> Option<Vec3> {
        self.ground_at(x, z).map(|hit| hit.normal)
    }
}

impl Ground for World {
    fn ground_at(&self, x: f32, z: f32) -> Option<GroundHit> {
        let on_each = hits(self, |surface, to_world, to_local| {
            let down = to_local.transform_vector3(DVec3::NEG_Y);
            let through = |y: f64| to_local.transform_point3(DVec3::new(x.into(), y, z.into()));
            let is_level = down.xz().length() <= down.y.abs() * 1e-7;
            if is_level {
                return surface.below(through(to_world.translation.y).xz());
            }
            let top = surface.bounds().transformed(&to_world.as_affine3a()).max.y;
            surface.cast(through(f64::from(top) + 1.0), down)
        });
        on_each.max_by(|a, b| a.point.y.total_cmp(&b.point.y))
    }

    fn raycast_ground(&self, from: Vec3, direction: Vec3) -> Option<GroundHit> {
        let on_each = hits(self, |surface, _, to_local| {
            surface.cast(to_local.transform_point3(from.as_dvec3()), to_local.transform_vector3(direction.as_dvec3()))
        });
        on_each.min_by(|a, b| a.point.distance(from).total_cmp(&b.point.distance(from)))
    }
}

/// Runs a query in the space of each active terrain, and gives the answers in world space.
fn hits(
    world: &World,
    query: impl Fn(&TerrainSurface, &DAffine3, &DAffine3) -> Option<(DVec3, DVec3)>,
) -> impl Iterator<Item = GroundHit> {
    world.each::<Terrain>().filter_map(move |(id, terrain)| {
        let to_world = world.object(id).filter(|object| object.is_active())?.matrix().as_daffine3();
        let to_local = Some(to_world.inverse()).filter(DAffine3::is_finite)?;
        let (point, normal) = query(&terrain.surface(), &to_world, &to_local)?;
        Some(GroundHit::new((to_world.transform_point3(point), (to_local.matrix3.transpose() * normal).normalize())))
    })
}

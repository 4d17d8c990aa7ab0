//! Where water is in the world: lakes, terrains' seas and rivers.

use std::sync::LazyLock;

use glam::{DVec2, DVec3, Quat, Vec2, Vec3, Vec3Swizzles};
use orogen_core::{Component, GameObject, ObjectRef, World};

use super::{Water, Waves};
use crate::{Ground, Terrain, splines};

/// The surface of water above or below a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WaterHit {
    /// The object with the `water` or the `river`, or the terrain whose sea it is.
    pub object: GameObject,
    /// The height of the surface, as a world Y.
    pub height: f64,
    /// The unit normal of the surface.
    pub normal: Vec3,
    /// The water's velocity from waves or a river's flow, in metres a second.
    pub velocity: Vec3,
}

/// An active [`Water`], or a terrain's sea.
#[derive(Clone, Copy)]
pub struct WaterBody<'a> {
    /// The object that has the water or the terrain.
    pub object: ObjectRef<'a>,
    /// The water's settings, which have not been validated.
    pub water: &'a Water,
    /// The middle of its surface.
    pub center: DVec3,
    /// The rotation, which is about Y alone.
    pub rotation: Quat,
    /// Half the size along the water's local X and Z, including its object's scale.
    pub half_size: Vec2,
}

impl<'a> WaterBody<'a> {
    /// Returns all of a world's water bodies. A `Water` with no `size` replaces a sea at the same level.
    pub fn all(world: &'a World) -> impl Iterator<Item = Self> {
        static SEA: LazyLock<Water> = LazyLock::new(Water::default);

        let own = || world.each::<Water>().filter_map(|(id, water)| Self::new(world.object(id)?, water, 0.0));
        let seas = world.each::<Terrain>().filter_map(|(id, it)| Self::new(world.object(id)?, &SEA, it.sea_level()?));
        let is_replaced =
            move |sea: &Self| own().any(|it| it.water.size.is_none() && (it.center.y - sea.center.y).abs() < 1.0);
        own().chain(seas.filter(move |sea| !is_replaced(sea)))
    }

    fn new(object: ObjectRef<'a>, water: &'a Water, level: f32) -> Option<Self> {
        let matrix = Some(object.precise_matrix()).filter(|matrix| object.is_active() && matrix.is_finite())?;
        let axes = matrix.matrix3.as_mat3();
        let scale = Vec2::new(axes.x_axis.length(), axes.z_axis.length());
        Some(Self {
            object,
            water,
            center: matrix.transform_point3(DVec3::Y * f64::from(level)),
            rotation: Quat::from_rotation_y(-axes.x_axis.xz().to_angle()),
            half_size: water.size.map_or(Vec2::MAX, |size| size * scale / 2.0).min(Vec2::splat(1e9)),
        })
    }

    /// The metres from its surface down to where it ends.
    pub fn depth(&self) -> f32 {
        self.water.depth.unwrap_or(2.0 * self.half_size.min_element())
    }

    fn surface_at(&self, point: DVec3, seconds: f64) -> Option<WaterHit> {
        self.water.check().ok()?;
        let local = self.rotation.inverse().as_dquat() * (point - self.center);
        let is_within = local.xz().abs().cmple(self.half_size.as_dvec2()).all() && local.y >= -f64::from(self.depth());
        is_within.then(|| {
            let waves = Waves::of(self.water).map(|waves| waves.at(local.xz(), seconds));
            let (height, DVec2 { x, y: z }, velocity) = waves.unwrap_or_default();
            WaterHit {
                object: self.object.id(),
                height: self.center.y + height,
                normal: self.rotation * DVec3::new(-x, 1.0, -z).normalize().as_vec3(),
                velocity: self.rotation * velocity.as_vec3(),
            }
        })
    }
}

/// See [`Ground::water_at`].
pub(crate) fn surface_at(world: &World, point: DVec3) -> Option<WaterHit> {
    /// A point that is more than this many metres under the ground counts as being in a cave.
    const BURIED: f64 = 1.0;

    let level = WaterBody::all(world).filter_map(|body| body.surface_at(point, world.time.elapsed()));
    let highest = level.chain(splines::rivers_at(world, point)).max_by(|a, b| a.height.total_cmp(&b.height))?;
    let ground = world.precise_height_at(point.x, point.z);
    ground.is_none_or(|ground| ground < highest.height || point.y < ground - BURIED).then_some(highest)
}

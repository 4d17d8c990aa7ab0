//! Ground queries in world space, over all active terrains.

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec3Swizzles};
use orogen_core::World;

use crate::component::active_terrains;
use crate::layers::{Cover, GroundPoint, Siting};
use crate::{GroundHit, LatLon, PreciseGroundHit, Scattered, Terrain, TerrainSurface, WaterHit};

/// Queries on a [`World`]'s active terrains, in world space.
pub trait Ground {
    /// The highest ground at this X and Z, or `None` if there is none.
    fn ground_at(&self, x: f32, z: f32) -> Option<GroundHit> {
        self.precise_ground_at(x.into(), z.into()).map(PreciseGroundHit::rounded)
    }

    /// [`ground_at`](Self::ground_at) in double precision.
    fn precise_ground_at(&self, x: f64, z: f64) -> Option<PreciseGroundHit>;

    /// Where a ray first meets the ground.
    fn raycast_ground(&self, from: Vec3, direction: Vec3) -> Option<GroundHit> {
        self.precise_raycast_ground(from.as_dvec3(), direction).map(PreciseGroundHit::rounded)
    }

    /// [`raycast_ground`](Self::raycast_ground) in double precision.
    fn precise_raycast_ground(&self, from: DVec3, direction: Vec3) -> Option<PreciseGroundHit>;

    /// The height of [`ground_at`](Self::ground_at).
    fn height_at(&self, x: f32, z: f32) -> Option<f32> {
        self.ground_at(x, z).map(|hit| hit.point.y)
    }

    /// [`height_at`](Self::height_at) in double precision.
    fn precise_height_at(&self, x: f64, z: f64) -> Option<f64> {
        self.precise_ground_at(x, z).map(|hit| hit.point.y)
    }

    /// The normal of [`ground_at`](Self::ground_at).
    fn normal_at(&self, x: f32, z: f32) -> Option<Vec3> {
        self.ground_at(x, z).map(|hit| hit.normal)
    }

    /// The name and share of each layer at [`ground_at`](Self::ground_at), the largest first. The shares add up to 1.
    /// Where layers meet, the renderer also blends by their height maps, which this ignores.
    fn layers_at(&self, x: f32, z: f32) -> Vec<(String, f32)>;

    /// The name of the layer that has the largest share there.
    fn layer_at(&self, x: f32, z: f32) -> Option<String> {
        self.layers_at(x, z).into_iter().next().map(|(name, _)| name)
    }

    /// Every scatter instance within `radius` metres of this X and Z. The cost is proportional to the area times the
    /// densities.
    fn scattered_near(&self, center: Vec2, radius: f32) -> Vec<Scattered>;

    /// The surface of the lake, sea or river above or below a point, waves included, or `None` on dry land. If there
    /// are several, this is the highest one whose water reaches down to the point.
    fn water_at(&self, point: DVec3) -> Option<WaterHit>;

    /// The latitude and longitude of a point, according to the nearest georeferenced terrain, if there is one.
    fn lat_lon_at(&self, point: DVec3) -> Option<LatLon>;

    /// The point on the ground at a latitude and longitude, or `None` if no terrain has ground there.
    fn point_at(&self, place: LatLon) -> Option<DVec3>;
}

impl Ground for World {
    fn precise_ground_at(&self, x: f64, z: f64) -> Option<PreciseGroundHit> {
        highest(self, x, z).map(|found| found.hit)
    }

    fn precise_raycast_ground(&self, from: DVec3, direction: Vec3) -> Option<PreciseGroundHit> {
        let on_each = hits(self, |surface, _, to_local| {
            surface.cast(to_local.transform_point3(from), to_local.transform_vector3(direction.as_dvec3()))
        });
        on_each.map(|found| found.hit).min_by(|a, b| a.point.distance(from).total_cmp(&b.point.distance(from)))
    }

    fn layers_at(&self, x: f32, z: f32) -> Vec<(String, f32)> {
        let Some(Found { terrain, local, to_world, .. }) = highest(self, x.into(), z.into()) else { return Vec::new() };
        let (surface, layers) = (terrain.surface(), terrain.layers_in_use());
        let spot = GroundPoint::new(
            &surface,
            Siting::new(terrain, &to_world),
            surface.in_samples(local.xz()),
            local.y as f32,
            0,
        );
        let named = |(index, share): (usize, f32)| (share > 0.0).then(|| (layers[index].name.clone(), share));
        let mut shares: Vec<_> = Cover::new(&layers, surface.palette()).shares(&spot).filter_map(named).collect();
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        shares
    }

    fn scattered_near(&self, center: Vec2, radius: f32) -> Vec<Scattered> {
        crate::scatter::near(self, center, radius)
    }

    fn water_at(&self, point: DVec3) -> Option<WaterHit> {
        crate::water::surface_at(self, point)
    }

    fn lat_lon_at(&self, point: DVec3) -> Option<LatLon> {
        let on_each = active_terrains(self).filter_map(|(_, terrain, to_world)| {
            let (surface, local) = (terrain.surface(), to_world.inverse().transform_point3(point));
            Some((surface.data_bounds().distance_to(local.as_vec3()), surface.lat_lon_at(local.xz())?))
        });
        on_each.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, place)| place)
    }

    fn point_at(&self, place: LatLon) -> Option<DVec3> {
        let on_each =
            active_terrains(self).filter(|_| place.latitude.abs() <= 90.0).filter_map(|(_, terrain, to_world)| {
                let surface = terrain.surface().without_holes();
                let (local, _) = surface.below(surface.place_at(place)?)?;
                Some((surface.data_bounds().distance_to(local.as_vec3()), to_world.transform_point3(local)))
            });
        on_each.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, point)| point)
    }
}

/// Returns the height of the highest ground above or below a point, without earthworks and holes.
pub(crate) fn sculpted_height(world: &World, point: DVec3) -> Option<f64> {
    let on_each = active_terrains(world).filter_map(|(_, terrain, to_world)| {
        let local = to_world.inverse().transform_point3(point);
        Some(to_world.transform_point3(local.with_y(terrain.surface().sculpted_height(local.xz())?)).y)
    });
    on_each.reduce(f64::max)
}

struct Found<'a> {
    terrain: &'a Terrain,
    to_world: DAffine3,
    /// The hit point in the terrain's local space.
    local: DVec3,
    hit: PreciseGroundHit,
}

fn highest(world: &World, x: f64, z: f64) -> Option<Found<'_>> {
    let on_each = hits(world, |surface, to_world, to_local| {
        let down = to_local.transform_vector3(DVec3::NEG_Y);
        let through = |y: f64| to_local.transform_point3(DVec3::new(x, y, z));
        let is_level = down.xz().length() <= down.y.abs() * 1e-7;
        if is_level {
            return surface.below(through(to_world.translation.y).xz());
        }
        let top = surface.bounds().transformed(&to_world.as_affine3a()).max.y;
        surface.cast(through(f64::from(top) + 1.0), down)
    });
    on_each.max_by(|a, b| a.hit.point.y.total_cmp(&b.hit.point.y))
}

/// Runs a query in the space of each active terrain.
fn hits(
    world: &World,
    query: impl Fn(&TerrainSurface, &DAffine3, &DAffine3) -> Option<(DVec3, DVec3)>,
) -> impl Iterator<Item = Found<'_>> {
    active_terrains(world).filter_map(move |(_, terrain, to_world)| {
        let to_local = to_world.inverse();
        let (local, normal) = query(&terrain.surface(), &to_world, &to_local)?;
        let hit = PreciseGroundHit::new((
            to_world.transform_point3(local),
            (to_local.matrix3.transpose() * normal).normalize(),
        ));
        Some(Found { terrain, to_world, local, hit })
    })
}

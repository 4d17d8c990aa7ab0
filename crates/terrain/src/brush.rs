//! A circle on the map, and the parts of terrains that lie under it.

use glam::{DAffine3, DVec2, Vec2, Vec3, Vec3Swizzles};
use orogen_core::{Asset, AssetId, Error, GameObject, Handle, Origin, Result, World};
use orogen_scene::Aabb;

use crate::ground::active_terrains;
use crate::paged::PagedBrush;
use crate::{Region, Terrain, TerrainSurface};

#[derive(Clone, Copy)]
pub(crate) struct Brush {
    /// The world's X and Z.
    center: Vec2,
    radius: f32,
}

/// A terrain under a brush.
pub(crate) struct Touch<'a> {
    pub id: GameObject,
    pub terrain: &'a Terrain,
    pub surface: TerrainSurface,
    pub to_world: DAffine3,
    /// The samples that the brush may cover.
    pub region: Region,
}

impl Brush {
    /// `verb` is what an error says could not be done.
    pub fn new(verb: &str, center: Vec2, radius: f32) -> Result<Self> {
        if !(center.is_finite() && radius.is_finite() && radius > 0.0) {
            return Err(Error::new(format!(
                "cannot {verb} at {center} with a radius of {radius}: both must be finite, and the radius above 0"
            )));
        }
        Ok(Self { center, radius })
    }

    /// The weight at a world X and Z: 1 in the middle, fading smoothly to 0 at the rim.
    #[inline]
    pub fn weight(self, point: DVec2) -> f64 {
        let near = (1.0 - point.distance(self.center.as_dvec2()) / f64::from(self.radius)).max(0.0);
        near * near * (3.0 - 2.0 * near)
    }

    /// A cheaper test than the weight, which is 0 wherever this is false.
    #[inline]
    pub fn may_cover(self, point: DVec2) -> bool {
        point.distance_squared(self.center.as_dvec2()) <= f64::from(self.radius).powi(2)
    }

    pub fn touched(self, world: &World) -> impl Iterator<Item = Touch<'_>> {
        active_terrains(world).filter_map(move |(id, terrain, to_world)| {
            let surface = terrain.surface();
            Some(Touch { id, terrain, region: self.region(&surface, to_world)?, surface, to_world })
        })
    }

    /// The same, unless the brush is too large for one of them.
    pub fn checked(self, world: &World) -> Result<Vec<Touch<'_>>> {
        self.touched(world).map(|touch| PagedBrush::check(&touch).map(|()| touch)).collect()
    }

    fn region(self, surface: &TerrainSurface, to_world: DAffine3) -> Option<Region> {
        let ground = surface.bounds().transformed(&to_world.as_affine3a());
        let [low, high] = [(-self.radius, ground.min.y), (self.radius, ground.max.y)]
            .map(|(reach, y)| Vec3::new(self.center.x + reach, y, self.center.y + reach));
        let (low, high) = (low.max(ground.min.into()), high.min(ground.max.into()));
        let to_local = to_world.inverse().as_affine3a();
        let covered = low.cmple(high).all().then(|| Aabb::new(low, high).transformed(&to_local))?;
        let [first, last] = [covered.min, covered.max].map(|corner| surface.in_samples(corner.xz().as_dvec2()));
        let [first, last] = [first.floor(), last.ceil()].map(|at| at.as_uvec2().min(surface.size() - 1));
        Some(Region { first, last })
    }
}

/// A terrain that is about to be changed, with copies of its heights, or else its masks and edits, where others share them.
pub(crate) fn unshared(world: &mut World, id: GameObject, heights: bool) -> Option<&mut Terrain> {
    let mut shared = Vec::new();
    for (_, other) in world.each::<Terrain>().filter(|(other, _)| *other != id) {
        shared.extend(other.masks().map(Handle::id).chain([other.heightmap.id()]));
        shared.extend(other.edits.as_ref().map(Handle::id));
    }
    fn own<T: Asset>(handle: &mut Handle<T>, shared: &[AssetId]) {
        // One from a file is copied in any case.
        if shared.contains(&handle.id()) && !matches!(handle.origin(), Origin::File(_)) {
            *handle = handle.duplicate();
        }
    }
    let terrain = world.get_mut::<Terrain>(id)?;
    terrain.edits.iter_mut().for_each(|edits| own(edits, &shared));
    if heights {
        own(&mut terrain.heightmap, &shared);
    } else {
        let maps = terrain.layers.iter_mut().map(|layer| &mut layer.map).chain([&mut terrain.holes]);
        let masks = maps.chain(terrain.scatter.iter_mut().map(|scatter| &mut scatter.mask));
        masks.flatten().for_each(|mask| own(mask, &shared));
    }
    Some(terrain)
}

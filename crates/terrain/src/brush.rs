//! Round brushes, and the regions of terrains that they cover.

use std::sync::Arc;

use glam::{DAffine3, DVec2, UVec2, Vec2, Vec3, Vec3Swizzles};
use orogen_core::{Asset, AssetId, Error, GameObject, Handle, Origin, Result, World};
use orogen_scene::Aabb;

use crate::component::active_terrains;
use crate::dab::Dab;
use crate::paged::PagedBrush;
use crate::{Mask, Region, Terrain, TerrainSurface};

/// The size, falloff and stamp of a round brush. A radius converts into a smooth brush with no stamp.
#[derive(Clone, Debug, PartialEq)]
pub struct BrushShape {
    /// The radius, in metres.
    pub radius: f32,
    /// How the brush fades towards its rim.
    pub falloff: BrushFalloff,
    /// A mask that multiplies the brush's strength. It covers the square around the brush, with its top to the north.
    pub stamp: Option<Handle<Mask>>,
    /// Degrees by which the stamp is turned about Y.
    pub angle: f32,
}

impl From<f32> for BrushShape {
    fn from(radius: f32) -> Self {
        Self { radius, falloff: BrushFalloff::Smooth, stamp: None, angle: 0.0 }
    }
}

/// How a brush fades from its middle to its rim.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BrushFalloff {
    /// As a bell.
    Smooth,
    /// As a cone.
    Linear,
    /// As a dome.
    Round,
    /// As a spike.
    Sharp,
    /// As a plateau: it fades only in the outer quarter of its radius.
    Flat,
}

impl BrushFalloff {
    /// Returns the strength at a fraction of the radius, where 0 is the middle and 1 is the rim.
    #[inline]
    pub fn at(self, share: f64) -> f64 {
        let (near, smooth) = ((1.0 - share).max(0.0), |near: f64| near * near * (3.0 - 2.0 * near));
        match self {
            Self::Smooth => smooth(near),
            Self::Linear => near,
            Self::Round => (near * (2.0 - near)).sqrt(),
            Self::Sharp => near * near * near,
            Self::Flat => smooth((4.0 * near).min(1.0)),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Brush {
    /// The centre, as a world X and Z.
    center: Vec2,
    radius: f32,
    falloff: BrushFalloff,
    /// The stamp, and the rotation from world space to the stamp's space.
    stamp: Option<(Arc<Mask>, Vec2)>,
}

/// A terrain under a brush.
pub(crate) struct TouchedTerrain<'a> {
    pub id: GameObject,
    pub terrain: &'a Terrain,
    pub surface: TerrainSurface,
    pub to_world: DAffine3,
    /// The samples that the brush may cover.
    pub region: Region,
}

impl Brush {
    /// `verb` names the action in error messages, as in "cannot paint".
    pub fn new(verb: &str, center: Vec2, shape: impl Into<BrushShape>) -> Result<Self> {
        let BrushShape { radius, falloff, stamp, angle } = shape.into();
        if !(center.is_finite() && radius.is_finite() && radius > 0.0) {
            return Err(Error::new(format!(
                "cannot {verb} at {center} with a radius of {radius}: both must be finite, and the radius above 0"
            )));
        } else if !angle.is_finite() {
            return Err(Error::new(format!("cannot {verb} with a stamp at an angle of {angle}")));
        }
        Ok(Self { center, radius, falloff, stamp: stamp.map(|it| (it.get(), Vec2::from_angle(angle.to_radians()))) })
    }

    /// The weight at a world X and Z, from 0 to 1.
    #[inline]
    pub fn weight(&self, point: DVec2) -> f64 {
        let (offset, radius) = (point - self.center.as_dvec2(), f64::from(self.radius));
        let faded = self.falloff.at(offset.length() / radius);
        self.stamp.as_ref().filter(|_| faded > 0.0).map_or(faded, |(stamp, turn)| {
            faded * f64::from(stamp.at(0.5 + 0.5 * turn.rotate((offset / radius).as_vec2())))
        })
    }

    /// A cheap bounds test. The weight is 0 wherever this returns false.
    #[inline]
    pub fn may_cover(&self, point: DVec2) -> bool {
        point.distance_squared(self.center.as_dvec2()) <= f64::from(self.radius).powi(2)
    }

    pub fn touched<'a>(&self, world: &'a World) -> impl Iterator<Item = TouchedTerrain<'a>> {
        active_terrains(world).filter_map(move |(id, terrain, to_world)| {
            let surface = terrain.surface();
            Some(TouchedTerrain { id, terrain, region: self.region(&surface, to_world)?, surface, to_world })
        })
    }

    /// Returns the terrains under the brush, or an error if the brush is too large for one of them.
    pub fn checked<'a>(&self, world: &'a World) -> Result<Vec<TouchedTerrain<'a>>> {
        self.touched(world).map(|touch| PagedBrush::check(&touch).map(|()| touch)).collect()
    }

    fn region(&self, surface: &TerrainSurface, to_world: DAffine3) -> Option<Region> {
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

    /// Computes the brush's weights on a mask of this size. Pixels outside the runs have a weight of 0.
    pub fn dab(&self, touch: &TouchedTerrain, size: UVec2) -> Dab {
        let TouchedTerrain { surface, to_world, .. } = touch;
        let cells = surface.size() - 1;
        let region = touch.region.on_grid(cells, size);
        let sample = |pixel| (Mask::middle_of(pixel, size) * cells.as_vec2()).as_dvec2();
        let (columns, rows) = (region.first.x..region.last.x + 1, region.first.y..region.last.y + 1);
        let mut dab = Dab::empty(size, region);

        if to_world.matrix3.y_axis.xz() != DVec2::ZERO {
            // On a tilted terrain, a pixel's world X and Z depend on its height.
            let weight = |pixel| self.weight(to_world.transform_point3(surface.at_sample(sample(pixel), 0).0).xz());
            for y in rows {
                dab.push(region.first.with_y(y), columns.clone().map(|x| weight(UVec2::new(x, y)) as f32));
            }
            return dab;
        }
        // Otherwise the position is separable: a term for the column plus a term for the row.
        let local = |index| surface.origin.xz() + sample(UVec2::splat(index)) * surface.step.xz();
        let across: Vec<_> = columns.map(|x| to_world.matrix3.x_axis.xz() * local(x).x).collect();
        for y in rows {
            let (down, origin) = (to_world.matrix3.z_axis.xz() * local(y).y, to_world.translation.xz());
            let point = move |across: &DVec2| across + down + origin;
            let is_covered = |across: &DVec2| self.may_cover(point(across));
            let Some(start) = across.iter().position(is_covered) else { continue };
            let run = &across[start..=across.iter().rposition(is_covered).unwrap_or(start)];
            dab.push(
                UVec2::new(region.first.x + start as u32, y),
                run.iter().map(move |it| self.weight(point(it)) as f32),
            );
        }
        dab
    }
}

/// Returns a terrain for editing, after copying the assets that it shares with other terrains (copy on write). These
/// are its edits, and its heightmap if `heights` is set or its masks if not.
pub(crate) fn unshared(world: &mut World, id: GameObject, heights: bool) -> Option<&mut Terrain> {
    let mut shared = Vec::new();
    for (_, other) in world.each::<Terrain>().filter(|(other, _)| *other != id) {
        shared.extend(other.masks().map(Handle::id).chain([other.heightmap.id()]));
        shared.extend(other.edits.as_ref().map(Handle::id));
    }
    fn own<T: Asset>(handle: &mut Handle<T>, shared: &[AssetId]) {
        // An asset from a file is copied later in any case.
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

//! Reshaping the ground with a round brush.

use glam::{DAffine3, DVec3, IVec2, UVec2, Vec2, Vec3, Vec3Swizzles};
use orogen_core::{Error, Result, World};
use orogen_scene::Aabb;

use crate::{Ground, Region, Terrain, TerrainSurface};

/// What a stroke does at the middle of the brush. It fades smoothly to nothing at the rim.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stroke {
    /// Raises the ground by so many metres.
    Raise(f32),
    /// Lowers it by so many metres.
    Lower(f32),
    /// Moves it this share, from 0 to 1, of the way to the mean of each sample and its neighbours.
    Smooth(f32),
    /// Moves it towards a height.
    Flatten {
        /// The world's Y.
        height: f32,
        /// The share of the way, from 0 to 1.
        strength: f32,
    },
}

impl Stroke {
    fn is_sound(self) -> bool {
        let (metres, share) = match self {
            Self::Raise(metres) | Self::Lower(metres) => (metres, 0.0),
            Self::Smooth(share) => (0.0, share),
            Self::Flatten { height, strength } => (height, strength),
        };
        metres.abs() <= 1e6 && (0.0..=1.0).contains(&share)
    }
}

/// Reshaping a [`World`]'s terrains while it runs.
pub trait Sculpt {
    /// Applies a stroke to every active terrain within `radius` metres of a world X and Z.
    /// Terrains whose edges met before still meet.
    ///
    /// The first stroke gives a terrain a heightmap in metres in place of the one that it was made
    /// with, so a file is never changed. Saving the scene saves that too.
    fn sculpt(&mut self, center: Vec2, radius: f32, stroke: Stroke) -> Result;
}

impl Sculpt for World {
    fn sculpt(&mut self, center: Vec2, radius: f32, stroke: Stroke) -> Result {
        if !(center.is_finite() && radius.is_finite() && radius > 0.0 && stroke.is_sound()) {
            return Err(Error::new(format!(
                "cannot sculpt {stroke:?} at {center} with a radius of {radius}: the radius must be above 0, \
                 metres within ±1,000,000 and a strength from 0 to 1"
            )));
        }
        // Smoothing looks across edges, so all is worked out before anything changes.
        let brush = Brush { world: self, center, radius, stroke };
        let changes: Vec<_> = self
            .each::<Terrain>()
            .filter_map(|(id, terrain)| {
                let to_world = self.object(id).filter(|object| object.is_active())?.matrix().as_daffine3();
                Some((id, brush.heights(&terrain.surface(), to_world)?))
            })
            .collect();
        for (id, (region, heights)) in changes {
            let Some(terrain) = self.get_mut::<Terrain>(id) else { continue };
            terrain.make_editable();
            terrain.heightmap.edit(|heightmap| heightmap.set_levels(region, &heights));
        }
        Ok(())
    }
}

struct Brush<'a> {
    world: &'a World,
    center: Vec2,
    radius: f32,
    stroke: Stroke,
}

impl Brush<'_> {
    /// The samples that it covers, and their new heights in the terrain's own space.
    fn heights(&self, surface: &TerrainSurface, to_world: DAffine3) -> Option<(Region, Vec<f32>)> {
        let (region, rise) = (self.region(surface, to_world)?, to_world.matrix3.y_axis.y);
        let last = (surface.heightmap.size() - 1).as_ivec2();
        let local = |at: IVec2| {
            let on_map = at.clamp(IVec2::ZERO, last).as_uvec2();
            let level = surface.heightmap.level(on_map.x, on_map.y);
            surface.origin + DVec3::new(at.x.into(), level.into(), at.y.into()) * surface.step
        };
        let height = |at: IVec2| {
            let point = to_world.transform_point3(local(at));
            let is_beyond = at != at.clamp(IVec2::ZERO, last);
            let next_door = is_beyond.then(|| self.world.height_at(point.x as f32, point.z as f32));
            next_door.flatten().map_or(point.y, f64::from)
        };
        let new_height = |at: UVec2| {
            let (at, own) = (at.as_ivec2(), local(at.as_ivec2()));
            let point = to_world.transform_point3(own);
            let change = match self.stroke {
                Stroke::Raise(metres) => metres.into(),
                Stroke::Lower(metres) => (-metres).into(),
                Stroke::Smooth(share) => {
                    let around = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y].map(|way| height(at + way) - point.y);
                    f64::from(share) * around.iter().sum::<f64>() / 5.0
                }
                Stroke::Flatten { height, strength } => f64::from(strength) * (f64::from(height) - point.y),
            };
            let near = (1.0 - point.xz().distance(self.center.as_dvec2()) / f64::from(self.radius)).max(0.0);
            (own.y + change * near * near * (3.0 - 2.0 * near) / rise) as f32
        };
        // Ground that stands on its edge has no way up.
        (rise.abs() > 1e-6).then(|| (region, region.samples().map(new_height).collect()))
    }

    fn region(&self, surface: &TerrainSurface, to_world: DAffine3) -> Option<Region> {
        let to_local = Some(to_world.inverse()).filter(DAffine3::is_finite)?;
        let ground = surface.bounds().transformed(&to_world.as_affine3a());
        let [low, high] = [(-self.radius, ground.min.y), (self.radius, ground.max.y)]
            .map(|(reach, y)| Vec3::new(self.center.x + reach, y, self.center.y + reach));
        let (low, high) = (low.max(ground.min.into()), high.min(ground.max.into()));
        let covered = low.cmple(high).all().then(|| Aabb::new(low, high).transformed(&to_local.as_affine3a()))?;
        let [first, last] = [covered.min, covered.max].map(|corner| surface.in_samples(corner.xz().as_dvec2()));
        let [first, last] = [first.floor(), last.ceil()].map(|at| at.as_uvec2().min(surface.heightmap.size() - 1));
        Some(Region { first, last })
    }
}

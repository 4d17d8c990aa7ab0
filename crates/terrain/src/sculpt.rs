//! Reshaping the ground, with a round brush or by eroding all of it.

use glam::{DVec3, IVec2, UVec2, Vec2, Vec3, Vec3Swizzles};
use orogen_core::{Component, Error, Result, World};

use crate::brush::{Brush, TouchedTerrain, unshared};
use crate::erosion::eroded_patch;
use crate::noise::noise;
use crate::paged::PagedBrush;
use crate::{BrushShape, Erosion, Ground, Region, Terrain};

/// What a stroke does at the middle of the brush. It fades smoothly to nothing at the rim.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stroke {
    /// Raises the ground by this many metres.
    Raise(f32),
    /// Lowers the ground by this many metres.
    Lower(f32),
    /// Moves each sample towards the mean of itself and its neighbours, by a fraction from 0 to 1.
    Smooth(f32),
    /// Moves the ground towards a height.
    Flatten {
        /// The target height, as a world Y.
        height: f32,
        /// The fraction of the way to move, from 0 to 1.
        strength: f32,
    },
    /// Moves the ground towards a ramp between two points. The ramp has no sideways tilt, and is flat beyond its ends.
    Ramp {
        /// The ramp's ends, in world space.
        ends: [Vec3; 2],
        /// The fraction of the way to move, from 0 to 1.
        strength: f32,
    },
    /// Adds bumps and hollows, which are the same in the same place on every stroke.
    Noise {
        /// Roughly the largest rise or fall.
        metres: f32,
        /// The width of the largest bumps, in metres.
        size: f32,
    },
    /// Lets water cut gullies and steep ground slide, by a strength from 0 to 1.
    Erode(f32),
}

impl Stroke {
    /// Returns the points at which to apply a brush so that it leaves no gaps between two points. There are at most
    /// 1,000.
    pub fn dabs([from, to]: [Vec3; 2], radius: f32) -> impl ExactSizeIterator<Item = Vec2> {
        let count = ((4.0 * from.xz().distance(to.xz()) / radius).ceil() as u32).clamp(1, 1000);
        (1..count + 1).map(move |dab| from.lerp(to, dab as f32 / count as f32).xz())
    }

    fn is_sound(self) -> bool {
        let (metres, share) = match self {
            Self::Raise(metres) | Self::Lower(metres) => (metres, 0.0),
            Self::Smooth(share) | Self::Erode(share) => (0.0, share),
            Self::Ramp { ends, .. } if !ends.iter().all(|end| end.is_finite()) => return false,
            Self::Ramp { ends: [from, to], strength } => (from.y.abs().max(to.y.abs()), strength),
            Self::Noise { metres, size } if size >= 1e-3 => (metres, 0.0),
            Self::Noise { .. } => return false,
            Self::Flatten { height, strength } => (height, strength),
        };
        metres.abs() <= 1e6 && (0.0..=1.0).contains(&share)
    }
}

/// Reshaping a [`World`]'s terrains while it runs.
pub trait Sculpt {
    /// Applies a stroke to every active terrain under a brush at a world X and Z. The brush's `shape` is usually just
    /// its radius in metres. Terrains whose edges met before still meet. Roads, rivers and foundations are
    /// applied on top of the sculpted ground, so they stay level.
    ///
    /// Files are never changed. A [paged](crate::TerrainSurface::is_paged) terrain stores the stroke in its `edits`.
    /// Any other terrain has its heightmap replaced by a copy in metres. Both are saved with the scene.
    fn sculpt(&mut self, center: Vec2, shape: impl Into<BrushShape>, stroke: Stroke) -> Result;
}

impl Sculpt for World {
    fn sculpt(&mut self, center: Vec2, shape: impl Into<BrushShape>, stroke: Stroke) -> Result {
        if !stroke.is_sound() {
            return Err(Error::new(format!(
                "cannot sculpt {stroke:?}: metres must be within ±1,000,000, a size above 0, and a strength from 0 to 1"
            )));
        }
        // Smoothing reads neighbouring terrains, so every change is computed before any is applied.
        let brush = Brush::new("sculpt", center, shape)?;
        let (mut changes, mut paged) = (Vec::new(), Vec::new());
        for touch in brush.checked(self)? {
            let Some(moves) = moves(self, &touch, &brush, stroke) else { continue };
            match &touch.surface.pages {
                Some(pages) => paged.push(PagedBrush::new(&touch, pages, moves.map(|(_, rise)| rise as f32).collect())),
                None => {
                    changes.push((touch.id, touch.region, Vec::from_iter(moves.map(|(own, rise)| (own + rise) as f32))))
                }
            }
        }
        paged.iter().for_each(|stroke| stroke.raise(self));
        for (id, region, heights) in changes {
            let Some(terrain) = unshared(self, id, true) else { continue };
            terrain.make_editable();
            terrain.heightmap.edit(|heightmap| heightmap.set_levels(region, &heights));
        }
        Ok(())
    }
}

/// Returns the height of each sample that a stroke touches, and the change to that height, in the terrain's local
/// space.
fn moves(
    world: &World,
    touch: &TouchedTerrain,
    brush: &Brush,
    stroke: Stroke,
) -> Option<impl Iterator<Item = (f64, f64)>> {
    let TouchedTerrain { surface, to_world, region, .. } = touch;
    let rise = to_world.matrix3.y_axis.y;
    let last = (surface.size() - 1).as_ivec2();
    let local = move |at: IVec2| {
        let on_map = at.clamp(IVec2::ZERO, last).as_uvec2();
        let level = surface.sculpted_level(on_map);
        surface.origin + DVec3::new(at.x.into(), level.into(), at.y.into()) * surface.step
    };
    let height = move |at: IVec2| {
        let point = to_world.transform_point3(local(at));
        let is_beyond = at != at.clamp(IVec2::ZERO, last);
        let next_door = is_beyond.then(|| world.height_at(point.x as f32, point.z as f32));
        next_door.flatten().map_or(point.y, f64::from)
    };
    let eroded = matches!(stroke, Stroke::Erode(_)).then(|| {
        let heights = region.samples().map(|at| local(at.as_ivec2()).y as f32).collect();
        eroded_patch(region.size().as_ivec2(), surface.step.xz().as_vec2(), heights)
    });
    let moved = move |(index, at): (usize, UVec2)| {
        let (at, own) = (at.as_ivec2(), local(at.as_ivec2()));
        let point = to_world.transform_point3(own);
        let change = match stroke {
            Stroke::Raise(metres) => metres.into(),
            Stroke::Lower(metres) => (-metres).into(),
            Stroke::Smooth(share) => {
                let around = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y].map(|way| height(at + way) - point.y);
                f64::from(share) * around.iter().sum::<f64>() / 5.0
            }
            Stroke::Flatten { height, strength } => f64::from(strength) * (f64::from(height) - point.y),
            Stroke::Ramp { ends, strength } => {
                let [from, to] = ends.map(DVec3::from);
                let share = (point - from).xz().dot((to - from).xz()) / (to - from).xz().length_squared().max(1e-12);
                f64::from(strength) * (from.lerp(to, share.clamp(0.0, 1.0)).y - point.y)
            }
            Stroke::Noise { metres, size } => {
                let octave =
                    |times: u32| noise((point.xz() * f64::from(times as f32 / size)).as_vec2(), times).0 / times as f32;
                f64::from(metres * (octave(1) + octave(2) + octave(4)))
            }
            Stroke::Erode(share) => {
                eroded.as_ref().map_or(0.0, |it| f64::from(share * (it[index] - own.y as f32)) * rise)
            }
        };
        (own.y, change * brush.weight(point.xz()) / rise)
    };
    // A terrain that is turned on its side cannot be raised.
    (rise.abs() > 1e-6).then(|| region.samples().enumerate().map(moved))
}

impl Terrain {
    /// Erodes the terrain in its local space. As with [sculpting](Sculpt), its heightmap is replaced by a copy in
    /// metres. The same settings always give the same ground.
    pub fn erode(&mut self, erosion: Erosion) -> Result {
        erosion.check()?;
        self.check().map_err(Error::new)?;
        if self.heightmap.get().mosaic.is_some() {
            return Err(Error::new("a folder of tiles cannot be eroded"));
        }
        let shared = self.heightmap.clone();
        self.make_editable();
        if self.heightmap == shared {
            self.heightmap = shared.duplicate();
        }
        let cell = self.whole_surface().step.xz().as_vec2();
        self.heightmap.edit(|heightmap| {
            let all = Region::of_size(heightmap.size());
            let heights = all.samples().map(|at| heightmap.level(at.x, at.y)).collect();
            heightmap.set_levels(all, &erosion.eroded(heightmap.size().as_ivec2(), cell, heights));
        });
        Ok(())
    }
}

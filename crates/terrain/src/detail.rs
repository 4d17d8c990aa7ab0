//! LOD selection: which patches of a terrain to draw, and at which level.
//!
//! This is CDLOD (Strugar, "Continuous Distance-Dependent Level of Detail for Rendering Heightmaps", 2009). Every patch
//! is the same grid, and each level has cells twice as wide as the level below. A level is used out to a distance, its
//! *reach*. Towards that distance its odd vertices morph onto their even neighbours, so it matches the next level where
//! the two meet. Unlike in the paper, the reach varies over the map: see `reach.rs`.

use std::sync::Arc;

use glam::{Vec3, Vec3Swizzles};
use orogen_scene::Aabb;

use crate::reach::Reach;
use crate::{DetailCache, Patch, TerrainSurface};

/// The camera that LODs are selected for.
#[derive(Clone, Copy, Debug)]
pub enum Viewer {
    /// A perspective camera.
    Perspective {
        /// The camera's position in the terrain's local space.
        eye: Vec3,
        /// The largest angle, in radians, that a cell should subtend.
        cell_angle: f32,
    },
    /// An orthographic camera.
    Orthographic {
        /// The widest that a cell should be, in metres.
        cell_size: f32,
    },
}

/// Selects a terrain's patches and their LODs for one viewer.
#[derive(Clone)]
pub struct Detail {
    eye: Vec3,
    scale: Vec3,
    /// `None` for an orthographic viewer, who sees one level everywhere.
    reach: Option<Arc<Reach>>,
    finest: u32,
    nearest: f32,
    waits: bool,
}

impl Detail {
    /// The fractions of a level's reach at which a vertex starts and finishes morphing. It finishes a little early, so
    /// that rounding can't leave a vertex on a border partly morphed.
    pub const MORPH: [f32; 2] = [0.75, 0.99];

    /// `scale` is the scale of the terrain's object, and is applied before distances are measured. `cache` must be used
    /// only with this surface.
    pub fn new(surface: &TerrainSurface, scale: Vec3, viewer: Viewer, cache: &mut DetailCache) -> Self {
        let step = (surface.step.as_vec3() * scale).abs();
        let (eye, reach, finest) = match viewer {
            Viewer::Orthographic { cell_size } => {
                (Vec3::ZERO, None, (cell_size / step.xz().max_element()).log2() as u32)
            }
            Viewer::Perspective { eye, cell_angle } => (eye, Some(cache.reach(surface, step, cell_angle)), 0),
        };
        Self { eye, scale: scale.abs(), reach, finest, nearest: 0.0, waits: true }
    }

    /// Treats everything nearer than `distance` as if it were at that distance. Patches within it may then have cracks
    /// between them. This is for far shadow cascades, which don't need the near ground's detail.
    pub fn from_distance(self, distance: f32) -> Self {
        Self { nearest: distance, ..self }
    }

    /// Makes selection never block on a page. Until the pages are ready, it may select more patches than necessary.
    pub fn without_waiting(self) -> Self {
        Self { waits: false, ..self }
    }

    /// Returns the viewer's position in the terrain's local space.
    pub fn eye(&self) -> Vec3 {
        self.eye
    }

    /// Returns the reach of a patch's level at its north-west, north-east, south-west and south-east corners. The reach
    /// is interpolated between them.
    pub fn reach(&self, patch: Patch) -> [f32; 4] {
        const ENDLESS: f32 = 1e30;
        self.reach.as_ref().and_then(|reach| reach.of(patch)).unwrap_or([ENDLESS; 4])
    }

    /// Calls `each` with every selected patch and its bounding box. The patches don't overlap, and cover the parts of
    /// the terrain whose boxes pass `visible`.
    pub fn select(
        &self,
        surface: &TerrainSurface,
        visible: &impl Fn(&Aabb) -> bool,
        each: &mut impl FnMut(Patch, &Aabb),
    ) {
        self.descend(surface, surface.root(), visible, each);
    }

    fn descend(
        &self,
        surface: &TerrainSurface,
        patch: Patch,
        visible: &impl Fn(&Aabb) -> bool,
        each: &mut impl FnMut(Patch, &Aabb),
    ) {
        let bounds = surface.drawn_bounds(patch, self.waits);
        if !visible(&bounds) {
            return;
        }
        let distance = || {
            ((self.eye.max(bounds.min.into()).min(bounds.max.into()) - self.eye) * self.scale)
                .length()
                .max(self.nearest)
        };
        if patch.level > self.finest && self.reach.as_ref().is_none_or(|reach| distance() < reach.splits_within(patch))
        {
            surface.children(patch).for_each(|child| self.descend(surface, child, visible, each));
        } else {
            each(patch, &bounds);
        }
    }
}

//! Which patches of a terrain to draw, and how finely.
//!
//! This is CDLOD (Strugar, "Continuous Distance-Dependent Level of Detail for Rendering
//! Heightmaps", 2009). Every patch is the same grid; one level up, its cells are twice as wide.
//! Each level is used out to a distance, and on the way there its odd vertices slide onto their
//! even neighbours, so that it has become the next level by the time the two meet. Unlike
//! the paper's, those distances vary over the map: see `reach.rs`.

use std::sync::Arc;

use glam::{UVec2, Vec3, Vec3Swizzles};
use orogen_scene::Aabb;

use crate::reach::Reach;
use crate::{DetailCache, TerrainSurface};

/// The cells along each side of a patch's grid.
pub const PATCH_CELLS: u32 = 16;

/// A square of the quadtree, drawn as one grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Patch {
    /// Its vertices are 2^`level` samples apart.
    pub level: u32,
    /// Its column and row among the patches of its level.
    pub at: UVec2,
}

impl Patch {
    /// The terrain's cells along each of its sides.
    pub fn cells(self) -> u32 {
        PATCH_CELLS << self.level
    }

    /// The column and row of its north-west corner.
    pub fn first_sample(self) -> UVec2 {
        self.at * self.cells()
    }
}

/// Who is looking, which decides the detail.
#[derive(Clone, Copy, Debug)]
pub enum Viewer {
    /// A perspective camera.
    Perspective {
        /// Its place in the terrain's own space.
        eye: Vec3,
        /// The largest angle, in radians, that a cell should appear under.
        cell_angle: f32,
    },
    /// An orthographic camera.
    Orthographic {
        /// The widest that a cell should be, in metres.
        cell_size: f32,
    },
}

/// The choice of a terrain's patches, for one viewer.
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
    /// The shares of its level's reach at which a vertex starts to morph, and at which it is done.
    /// That is a little early, so that rounding can't leave one on a border short of its goal.
    pub const MORPH: [f32; 2] = [0.75, 0.99];

    /// `scale` is that of the terrain's object; distances are measured with it applied. `cache`
    /// belongs to the surface.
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

    /// The same from `distance` outwards, and no finer than that nearer in, where patches then
    /// needn't meet. A shadow map for far ground has no use for the near ground's detail.
    pub fn from_distance(self, distance: f32) -> Self {
        Self { nearest: distance, ..self }
    }

    /// The same, without ever waiting for a page. Until those are there, it may choose more patches than it need.
    pub fn without_waiting(self) -> Self {
        Self { waits: false, ..self }
    }

    /// The viewer's place in the terrain's own space.
    pub fn eye(&self) -> Vec3 {
        self.eye
    }

    /// How far a patch's level reaches at its north-west, north-east, south-west and south-east
    /// corners. In between it is interpolated.
    pub fn reach(&self, patch: Patch) -> [f32; 4] {
        const ENDLESS: f32 = 1e30;
        self.reach.as_ref().and_then(|reach| reach.of(patch)).unwrap_or([ENDLESS; 4])
    }

    /// Calls `each` with patches that cover, once, the parts of the terrain whose boxes are `visible`, and with each one's box.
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

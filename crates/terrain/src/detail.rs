//! Which patches of a terrain to draw, and how finely.
//!
//! This is CDLOD (Strugar, "Continuous Distance-Dependent Level of Detail for Rendering
//! Heightmaps", 2009). Every patch is the same grid; one level up, its cells are twice as wide.
//! Each level is used out to a distance, and on the way there its odd vertices slide onto their
//! even neighbours, so that it has become the next level by the time the two meet.

use glam::{UVec2, Vec3, Vec3Swizzles};
use orogen_scene::Aabb;

use crate::TerrainSurface;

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
    /// The heightmap cells along each of its sides.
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

/// The distances at which a terrain's levels are used, for one viewer.
#[derive(Clone, Debug)]
pub struct Detail {
    eye: Vec3,
    scale: Vec3,
    /// For each level, where it starts to morph and where it ends.
    reach: [[f32; 2]; Self::LEVELS],
    finest: u32,
}

impl Detail {
    /// More levels than the largest heightmap has.
    pub const LEVELS: usize = 12;

    /// The share of a level's band of distance over which it is not morphing.
    const STEADY: f32 = 0.6;
    const NEVER: f32 = 1e30;

    /// `scale` is that of the terrain's object; distances are measured with it applied.
    pub fn new(surface: &TerrainSurface, scale: Vec3, viewer: Viewer) -> Self {
        let tree = &surface.heightmap.quadtree;
        let step = (surface.step.as_vec3() * scale).abs();
        let (cell, top) = (step.xz().max_element(), tree.root().level);
        let mut detail = Self {
            eye: Vec3::ZERO,
            scale: scale.abs(),
            reach: [[Self::NEVER, 2.0 * Self::NEVER]; Self::LEVELS],
            finest: 0,
        };
        match viewer {
            Viewer::Orthographic { cell_size } => detail.finest = ((cell_size / cell).log2() as u32).min(top),
            Viewer::Perspective { eye, cell_angle } => {
                detail.eye = eye;
                let mut inner = 0.0;
                for level in 0..top {
                    // Patches of the level below reach up to one patch of this level past `inner`,
                    // and where they touch this level it must not have begun to morph. Making room
                    // for that, with the real relief, is what rules out cracks on any terrain.
                    let cells = (PATCH_CELLS << level) as f32;
                    let diagonal = (step * Vec3::new(cells, tree.relief(level), cells)).length();
                    let outer = (cell * (2 << level) as f32 / cell_angle).max(inner + 1.02 * diagonal / Self::STEADY);
                    detail.reach[level as usize] = [inner + (outer - inner) * Self::STEADY, outer];
                    inner = outer;
                }
            }
        }
        detail
    }

    /// The same from `distance` outwards, and no finer than that nearer in. A shadow map for far
    /// ground has no use for the near ground's detail.
    pub fn from_distance(&self, distance: f32) -> Self {
        let level = self.reach.iter().position(|[_, outer]| *outer > distance).unwrap_or(0);
        Self { finest: self.finest.max(level as u32), ..self.clone() }
    }

    /// The viewer's place in the terrain's own space.
    pub fn eye(&self) -> Vec3 {
        self.eye
    }

    /// The distances from the viewer at which a level starts to morph, and at which it is done.
    pub fn morph(&self, level: u32) -> [f32; 2] {
        let [start, outer] = self.reach[level as usize];
        // Done a little early, so that rounding can't leave a vertex on a border short of its goal.
        [start, outer - (outer - start) * 0.05]
    }

    /// Calls `each` with patches that cover, once, the parts of the terrain whose boxes are `visible`.
    pub fn select(&self, surface: &TerrainSurface, visible: &impl Fn(&Aabb) -> bool, each: &mut impl FnMut(Patch)) {
        self.descend(surface, surface.heightmap.quadtree.root(), visible, each);
    }

    fn descend(
        &self,
        surface: &TerrainSurface,
        patch: Patch,
        visible: &impl Fn(&Aabb) -> bool,
        each: &mut impl FnMut(Patch),
    ) {
        let bounds = surface.bounds_of(patch);
        if !visible(&bounds) {
            return;
        }
        let nearest = self.eye.max(bounds.min.into()).min(bounds.max.into());
        if patch.level > self.finest
            && ((nearest - self.eye) * self.scale).length() < self.reach[patch.level as usize - 1][1]
        {
            surface.heightmap.quadtree.children(patch).for_each(|child| self.descend(surface, child, visible, each));
        } else {
            each(patch);
        }
    }
}

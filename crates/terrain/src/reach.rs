//! The reach (CDLOD's LOD range) of each level: how far from the viewer it is used. It varies over the map.
//!
//! A level reaches far enough that the next level's cells look small. It reaches farther where dropping its vertices
//! would visibly change the ground, so a peak keeps its detail much longer than the plain around it. Reach is stored at
//! the corners of patches and interpolated between them. It is therefore a function of position, and neighbouring
//! patches agree on how far a shared vertex has morphed.

use std::sync::Arc;

use glam::{Vec3, Vec3Swizzles};

use crate::rect::CORNERS;
use crate::{Detail, Patch, Region, TerrainSurface};

/// The ratio of the allowed height error to the allowed cell size: 2 pixels to 6.
const ERROR_PER_CELL: f32 = 1.0 / 3.0;
/// Rough ground is drawn at most this many times finer. Otherwise a noisy heightmap's cost would be unbounded.
const MOST_REFINED: f32 = 3.0;

/// The largest cell angle for paged terrain, in radians. Above it, steep patches would not fit within their reach.
const WIDEST_PAGED_ANGLE: f32 = 0.016;

struct Grid {
    /// The corners in a row, or 0 if the reach is the same everywhere.
    width: u32,
    metres: Vec<f32>,
}

/// For each level but the last, its reach at the corners of the next level's patches.
pub(crate) struct Reach(Vec<Grid>);

impl Reach {
    /// `step` is the metres per column, level and row.
    fn new(surface: &TerrainSurface, step: Vec3, cell_angle: f32) -> Self {
        // Paged ground is generated on demand, so its error can't be measured. Only the cell size counts.
        if surface.is_paged() {
            let reach = |level: u32| step.xz().max_element() * (1 << level) as f32 / cell_angle.min(WIDEST_PAGED_ANGLE);
            return Self(
                (1..=surface.root().level).map(|level| Grid { width: 0, metres: vec![reach(level)] }).collect(),
            );
        }
        let tree = &surface.heightmap.quadtree;
        let mut reach = Self(Vec::new());
        for level in 1..=tree.root().level {
            let by_size = step.xz().max_element() * (1 << level) as f32 / cell_angle;
            // A patch that is split can extend its own diagonal past the finer level's reach. Its
            // coarser neighbours must not have begun to morph there, which is what rules out cracks.
            let clear_of = |child: Patch| {
                let [low, high] = tree.range(child);
                let diagonal = (step * Vec3::new(child.cells() as f32, high - low, child.cells() as f32)).length();
                1.01 * (reach.splits_within(child) + diagonal) / Detail::MORPH[0]
            };
            let size = tree.size(level);
            let mut grid = Grid { width: size.x + 1, metres: vec![0.0; (size + 1).element_product() as usize] };
            for patch in Region::of_size(size).samples().map(|at| Patch { level, at }) {
                let by_error = tree.error(patch) * step.y / (ERROR_PER_CELL * cell_angle);
                let own = by_error.max(by_size).min(MOST_REFINED * by_size);
                let needed = tree.children(patch).filter(|child| child.level > 0).map(clear_of).fold(own, f32::max);
                for corner in CORNERS.map(|corner| patch.at + corner) {
                    let metres = &mut grid.metres[(corner.y * grid.width + corner.x) as usize];
                    *metres = metres.max(needed);
                }
            }
            reach.0.push(grid);
        }
        reach
    }

    /// The reach of the level below a patch, at the patch's corners.
    #[inline]
    fn below(&self, patch: Patch) -> [f32; 4] {
        let grid = &self.0[patch.level as usize - 1];
        if grid.width == 0 {
            return [grid.metres[0]; 4];
        }
        CORNERS.map(|corner| grid.metres[((patch.at.y + corner.y) * grid.width + patch.at.x + corner.x) as usize])
    }

    /// The distance within which a patch above level 0 is split.
    #[inline]
    pub fn splits_within(&self, patch: Patch) -> f32 {
        self.below(patch).into_iter().fold(0.0, f32::max)
    }

    /// The reach of a patch's own level at its corners; `None` for the root, which never morphs.
    pub fn of(&self, patch: Patch) -> Option<[f32; 4]> {
        ((patch.level as usize) < self.0.len()).then(|| {
            let [a, b, c, d] = self.below(Patch { level: patch.level + 1, at: patch.at / 2 });
            CORNERS.map(|corner| {
                let t = (patch.at % 2 + corner).as_vec2() / 2.0;
                (a * (1.0 - t.x) + b * t.x) * (1.0 - t.y) + (c * (1.0 - t.x) + d * t.x) * t.y
            })
        })
    }
}

/// Caches [`Detail`]'s LOD ranges for one heightmap between frames. They depend on the camera's projection and the
/// terrain's scale, but not on the viewer's position.
#[derive(Default)]
pub struct DetailCache(Vec<((Vec3, f32), Arc<Reach>)>);

impl DetailCache {
    const KEPT: usize = 12;

    pub(crate) fn reach(&mut self, surface: &TerrainSurface, step: Vec3, cell_angle: f32) -> Arc<Reach> {
        // The angle is quantised, so that a zoom doesn't recompute the reach in every frame.
        let key = (step, ((cell_angle.log2() * 8.0).round() / 8.0).exp2());
        let known = self.0.iter().position(|(known, _)| *known == key).map(|index| self.0.remove(index).1);
        let reach = known.unwrap_or_else(|| Arc::new(Reach::new(surface, step, key.1)));
        self.0.insert(0, (key, reach.clone()));
        self.0.truncate(Self::KEPT);
        reach
    }
}

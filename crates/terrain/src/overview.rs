//! A terrain's heights and layers at a coarse resolution, for callers that need a wide area and no detail.

use glam::{DAffine3, DVec2, DVec3, Vec3, Vec3Swizzles};

use crate::layers::{Cover, GroundPoint, Siting};
use crate::{Revision, Rule, Terrain, TerrainSurface};

/// A coarse snapshot of a terrain. Positions and lengths are in its local space. A paged terrain generates no pages
/// finer than the requested cell size.
pub struct Overview {
    surface: TerrainSurface,
    cover: Cover,
    siting: Siting,
}

/// The inputs that decide where an [`Overview`]'s layers lie. Compare two to detect a change.
#[derive(PartialEq)]
pub struct CoverState(Vec<Rule>, Vec<Option<Revision>>);

impl Overview {
    /// Takes a snapshot of a terrain whose object has the world matrix `to_world`.
    pub fn new(terrain: &Terrain, to_world: &DAffine3) -> Self {
        let surface = terrain.surface();
        let cover = Cover::new(&terrain.layers_in_use(), surface.palette());
        Self { surface, cover, siting: Siting::new(terrain, to_world) }
    }

    /// Returns the ground at full resolution.
    pub fn surface(&self) -> &TerrainSurface {
        &self.surface
    }

    /// Returns the state of the layers' rules and maps, and of the holes.
    pub fn cover_state(&self) -> CoverState {
        let masks = self.cover.all_maps().chain([self.surface.holes.as_ref()]);
        CoverState(self.cover.rules().collect(), masks.map(|mask| mask.map(|mask| mask.revision())).collect())
    }

    fn level_for(&self, cell: f64) -> u32 {
        let coarsest = self.surface.pages.as_ref().map_or(0, |pages| pages.grid().coarsest);
        ((cell / self.surface.step.xz().max_element()).log2() as u32).min(coarsest)
    }

    /// The ground at an X and Z, with no more detail than cells of this size have. `None` off the terrain or in a hole.
    pub fn point_below(&self, at: DVec2, cell: f64) -> Option<DVec3> {
        let sample =
            self.surface.on_map(at).filter(|at| !self.surface.is_hole(at.as_uvec2().min(self.surface.size() - 2)))?;
        Some(self.surface.at_sample(sample, self.level_for(cell)).0)
    }

    /// Blends one value per layer by the layers' shares at a point on the ground. If `values` has a single entry, it
    /// applies to every layer.
    pub fn blend_at(&self, point: DVec3, cell: f64, values: &[Vec3]) -> Vec3 {
        if let [only] = values {
            return *only;
        }
        let sample = self.surface.in_samples(point.xz());
        let spot = GroundPoint::new(&self.surface, self.siting, sample, point.y as f32, self.level_for(cell));
        self.cover.shares(&spot).filter_map(|(index, share)| Some(values.get(index)? * share)).sum()
    }
}

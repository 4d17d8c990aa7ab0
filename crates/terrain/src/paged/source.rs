//! The elevation data of a paged terrain, sampled on the grid of a page.

use glam::{DVec2, IVec2, UVec2, Vec3Swizzles};

use crate::grid::{Grid, MOST_CELLS};
use crate::mosaic::Placement;
use crate::resample::Window;
use crate::sampling::{Request, Sampled};
use crate::{Region, TerrainSurface};

pub(super) enum Source {
    /// A heightmap in memory, as the terrain's unpaged surface.
    Whole {
        surface: TerrainSurface,
        has_lakes: bool,
    },
    Tiles(Placement),
}

impl Source {
    /// Lays out the grid. `wanted` is the largest allowed cell size, in metres.
    pub fn grid(&self, wanted: f64, is_surrounded: bool) -> Grid {
        match self {
            Self::Whole { surface, .. } => {
                let (own, extent) = ((surface.size() - 1).as_dvec2(), -2.0 * surface.origin.xz());
                let cells = (extent / wanted - 1e-6).ceil().min(DVec2::splat(MOST_CELLS)).max(own);
                let cell = DVec2::select(cells.cmpeq(own), surface.step.xz(), extent / cells);
                Grid::new(
                    cell,
                    self.coarsest_cell(),
                    surface.origin.xz(),
                    [IVec2::ZERO, cells.as_ivec2()],
                    is_surrounded,
                )
            }
            Self::Tiles(placement) => {
                let [low, high] = placement.extent;
                let longest = (high.max(DVec2::ZERO) - low.min(DVec2::ZERO)).max_element();
                let cell = wanted.min(placement.finest_cell()).max(longest / MOST_CELLS);
                let cells = [(low / cell).floor(), (high / cell).ceil()].map(|at| at.as_ivec2());
                Grid::new(DVec2::splat(cell), self.coarsest_cell(), DVec2::ZERO, cells, true)
            }
        }
    }

    /// Returns the data's largest cell size, in metres.
    pub fn coarsest_cell(&self) -> f64 {
        match self {
            Self::Whole { surface, .. } => surface.step.xz().max_element(),
            Self::Tiles(placement) => placement.coarsest_cell(),
        }
    }

    pub fn sample(&self, request: Request) -> Sampled {
        let mut sampled = Sampled::default();
        match self {
            Self::Whole { surface, has_lakes } => sample_whole(surface, *has_lakes, request, &mut sampled),
            Self::Tiles(placement) => placement.sample(request, &mut sampled),
        }
        sampled
    }
}

fn sample_whole(surface: &TerrainSurface, has_lakes: bool, request: Request, sampled: &mut Sampled) {
    let (Request { grid, level, first, side }, data_cell) = (request, surface.step.xz().max_element());
    if !request.has_use_for(data_cell) {
        return;
    }
    // Coarse levels take every second sample, or every fourth and so on, which keeps peaks at their height.
    let (stride, last) = (1u32 << request.overview_for(data_cell).min(30), surface.size() - 1);
    let scale = last.as_dvec2() / (grid.data.last - grid.data.first).as_dvec2() / f64::from(stride);
    let in_data = |at: IVec2| (at.as_dvec2() * f64::from(1u32 << level) - grid.data.first.as_dvec2()) * scale;
    let taps = Region { first: UVec2::ZERO, last: last.map(|cells| cells.div_ceil(stride)) };
    let (low, high, is_surrounded) = (in_data(first), in_data(first + side - 1), grid.is_surrounded());
    if is_surrounded && (high.cmplt(DVec2::splat(-2.0)) | low.cmpgt(taps.last.as_dvec2() + 2.0)).any() {
        return;
    }

    let mut window = Window::around(low, high, stride > 1);
    let corner = window.first;
    for (height, at) in window.heights.iter_mut().zip(Region::of_size(window.size.as_uvec2()).samples()) {
        let tap = corner + at.as_ivec2();
        let nearest = tap.clamp(IVec2::ZERO, taps.last.as_ivec2());
        if tap == nearest || !is_surrounded {
            *height = surface.vertex((nearest.as_uvec2() * stride).min(last)).y as f32;
        }
    }
    if has_lakes {
        window.find_lakes();
    }
    sampled.add(request, data_cell, |at| window.at(in_data(at)));
}

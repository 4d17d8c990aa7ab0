//! The elevation data of a paged terrain, sampled on the grid of a page.

use glam::{DVec2, IVec2, UVec2, Vec3Swizzles};

use super::{Grid, MOST_CELLS};
use crate::mosaic::Placement;
use crate::resample::{DataSample, Window};
use crate::{Region, TerrainSurface};

/// Data adds nothing to a level if its cells are at least this many times as wide as the level's.
const EXHAUSTED: f64 = 4.0;

/// A square of samples to look up, counted in the cells of a level.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub grid: &'a Grid,
    pub level: u32,
    pub first: IVec2,
    pub side: i32,
}

impl Request<'_> {
    /// Returns the requested samples, row by row.
    pub fn samples(self) -> impl Iterator<Item = IVec2> {
        (0..self.side).flat_map(move |y| (0..self.side).map(move |x| self.first + IVec2::new(x, y)))
    }

    /// Returns the ratio of `data_cell`, in metres, to the requested level's cell size.
    pub fn ratio(self, data_cell: f64) -> f64 {
        data_cell / self.grid.cell_at(self.level).max_element()
    }

    pub fn has_use_for(self, data_cell: f64) -> bool {
        self.ratio(data_cell) < EXHAUSTED
    }

    /// Returns the level of the data's pyramid whose cells are just smaller than the requested level's.
    pub fn overview_for(self, data_cell: f64) -> u32 {
        (1e-6 - self.ratio(data_cell).log2()) as u32
    }
}

/// What the data has for the samples of a [`Request`].
#[derive(Default)]
pub(crate) struct Sampled {
    /// The samples row by row, or empty if there is no data. Each comes with the fraction of it that is from data too
    /// coarse to have this level's detail.
    pub data: Vec<(DataSample, f32)>,
    /// Whether the next finer level gets data too.
    pub has_more: bool,
}

impl Sampled {
    /// Blends in data wherever the samples are not yet fully covered. `data_cell` is in metres.
    pub fn add(&mut self, request: Request, data_cell: f64, datum_at: impl Fn(IVec2) -> DataSample) {
        let is_coarse = request.ratio(data_cell) >= EXHAUSTED / 2.0;
        self.has_more |= !is_coarse;
        self.data.resize((request.side * request.side) as usize, Default::default());
        for ((sum, coarse), at) in self.data.iter_mut().zip(request.samples()).filter(|(it, _)| it.0.coverage < 1.0) {
            let datum = datum_at(at);
            let weight = datum.coverage.min(1.0 - sum.coverage);
            if weight > 0.0 {
                sum.coverage += weight;
                let share = weight / sum.coverage;
                sum.height += (datum.height - sum.height) * share;
                sum.lake += (datum.lake - sum.lake) * share;
                *coarse += if is_coarse { weight } else { 0.0 };
            }
        }
    }
}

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

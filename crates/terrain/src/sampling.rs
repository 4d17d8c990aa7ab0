//! Requests for elevation data on the grid of a page, and their results.

use glam::IVec2;

use crate::grid::Grid;
use crate::resample::DataSample;

/// The smallest cell size, in metres, at which lakes are detected. In finer data, level ground may be a field or a
/// roof.
pub(crate) const LEAST_CELL_WITH_LAKES: f64 = 8.0;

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

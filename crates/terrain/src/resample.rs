//! Bicubic resampling of elevation data.

use glam::{DVec2, IVec2, Vec2, Vec4};

/// The resampled data at one point.
#[derive(Clone, Copy, Default)]
pub(crate) struct DataSample {
    pub height: f32,
    /// How well the data covers the point. It is 1 among the samples, and fades to 0 over one cell beyond the last, or
    /// over two in an overview.
    pub coverage: f32,
    /// Above 0.5 on a lake or the sea.
    pub lake: f32,
}

/// A rectangle of a raster, in metres. It has NaN where there is no data.
pub(crate) struct Window {
    pub first: IVec2,
    pub size: IVec2,
    pub heights: Vec<f32>,
    /// Whether each sample has the same height as all of its neighbours. The list is empty if none has.
    is_level: Vec<bool>,
    /// Whether the window is a downsampled overview of the raster.
    is_overview: bool,
}

impl Window {
    /// Returns an empty window that covers every sample that [`at`](Self::at) reads for points from `low` to `high`.
    pub fn around(low: DVec2, high: DVec2, is_overview: bool) -> Self {
        let first = low.floor().as_ivec2() - 2;
        let size = high.floor().as_ivec2() + 4 - first;
        Self {
            first,
            size,
            heights: vec![f32::NAN; size.element_product() as usize],
            is_level: Vec::new(),
            is_overview,
        }
    }

    #[inline]
    pub fn index(&self, at: IVec2) -> usize {
        ((at.y - self.first.y) * self.size.x + at.x - self.first.x) as usize
    }

    /// Marks exactly flat areas as lakes. Surveys give a whole lake one height, and land is never that even.
    pub fn find_lakes(&mut self) {
        let (heights, width) = (&self.heights, self.size.x as usize);
        let is_level = |index: usize| {
            let inside = index > width && index + width + 1 < heights.len();
            inside
                && [index, index - width, index + width]
                    .iter()
                    .all(|at| heights[at - 1..=at + 1] == [heights[index]; 3])
        };
        self.is_level = (0..heights.len()).map(is_level).collect();
        if !self.is_level.contains(&true) {
            self.is_level.clear();
        }
    }

    /// Bicubic interpolation. It passes through the samples, and level ground stays exactly level.
    pub fn at(&self, point: DVec2) -> DataSample {
        let (cell, t) = (point.floor(), (point - point.floor()).as_vec2());
        let (corner, width) = (self.index(cell.as_ivec2() - 1), self.size.x as usize);
        let mut rows: [Vec4; 4] = std::array::from_fn(|row| Vec4::from_slice(&self.heights[corner + row * width..]));
        let mut coverage = 1.0;
        if rows.iter().any(|row| row.is_nan()) {
            // An overview reaches farther, so that the ground beyond the data comes to meet its edge with no step.
            let linear = |t: f32| Vec4::new(0.0, 1.0 - t, t, 0.0);
            let [across, down] = t.to_array().map(if self.is_overview { b_spline } else { linear });
            let taps = rows
                .iter()
                .zip(down.to_array())
                .flat_map(|(row, weight)| row.to_array().into_iter().zip((across * weight).to_array()));
            let sum: Vec2 =
                taps.filter(|it| !it.0.is_nan()).map(|(height, weight)| Vec2::new(height, 1.0) * weight).sum();
            if sum.y < 1e-4 {
                return DataSample::default();
            }
            let share = if self.is_overview { (6.0 * sum.y).sqrt() } else { sum.y };
            coverage = if share > 0.9999 { 1.0 } else { share };
            rows = rows.map(|row| Vec4::select(row.is_nan_mask(), Vec4::splat(sum.x / sum.y), row));
        }
        let height = cubic(Vec4::from(rows.map(|row| cubic(row, t.x))), t.y);

        let mut lake = 0.0;
        if !self.is_level.is_empty() {
            let flags =
                |row: usize| Vec4::from(std::array::from_fn(|x| self.is_level[corner + row * width + x].into()));
            let across = b_spline(t.x);
            lake = 4.0 * Vec4::from([0, 1, 2, 3].map(|row| flags(row).dot(across))).dot(b_spline(t.y));
        }
        DataSample { height, coverage, lake: lake.min(1.0) }
    }
}

/// A Catmull-Rom spline whose tangents are limited as by Fritsch and Carlson, so that it does not ring beside level
/// ground.
#[inline]
fn cubic(heights: Vec4, t: f32) -> f32 {
    let [before, rise, after] = [heights.y - heights.x, heights.z - heights.y, heights.w - heights.z];
    let tangent = |a: f32, b: f32| {
        let limit = 3.0 * a.abs().min(b.abs());
        (0.5 * (a + b)).min(limit).max(-limit)
    };
    let (start, end) = (tangent(before, rise), tangent(rise, after));
    heights.y + t * (start + t * (3.0 * rise - 2.0 * start - end + t * (start + end - 2.0 * rise)))
}

/// The weights of four samples in a cubic B-spline.
fn b_spline(t: f32) -> Vec4 {
    let u = 1.0 - t;
    Vec4::new(u * u * u, 4.0 + t * t * (3.0 * t - 6.0), 4.0 + u * u * (3.0 * u - 6.0), t * t * t) / 6.0
}

//! One application of a brush to the pixels of a mask.

use std::ops::Range;

use glam::UVec2;

use crate::Region;

/// A value for each pixel in one run per row of a region. For a brush, the value is the brush's weight.
pub(crate) struct Dab {
    /// The size of the mask that the dab applies to.
    pub size: UVec2,
    pub region: Region,
    /// Each run's first pixel, and its part of `values`.
    runs: Vec<(UVec2, Range<usize>)>,
    values: Vec<f32>,
}

impl Dab {
    pub fn empty(size: UVec2, region: Region) -> Self {
        Self { size, region, runs: Vec::new(), values: Vec::with_capacity(region.size().element_product() as usize) }
    }

    #[inline(always)]
    pub fn push(&mut self, first: UVec2, values: impl Iterator<Item = f32>) {
        let start = self.values.len();
        self.values.extend(values);
        self.runs.push((first, start..self.values.len()));
    }

    /// Returns each run's first pixel and its values.
    pub fn runs(&self) -> impl Iterator<Item = (UVec2, &[f32])> {
        self.runs.iter().map(|(first, range)| (*first, &self.values[range.clone()]))
    }
}

//! A grid as a format's reader returns it, and the detection of its voids.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use glam::UVec2;
use rayon::prelude::*;

use super::metadata::Metadata;
use crate::HeightScale;
use crate::geo::Georeference;
use crate::samples::Samples;
use crate::voids::Voids;

/// A file's grid, before its voids are filled.
pub(crate) struct Raster {
    pub size: UVec2,
    pub samples: Samples,
    pub scale: HeightScale,
    /// Whether the samples are floats for which the file gives no unit. They count as an image if they lie in about 0
    /// to 1.
    pub may_be_image: bool,
    pub metadata: Metadata,
    /// Samples that a mask marks as voids.
    pub masked: Voids,
    /// Samples with an alpha of 0. They are voids in elevation data, but not in an image.
    pub transparent: Voids,
    /// The metadata shows that the samples are elevations.
    pub is_elevation: bool,
    pub georeference: Option<Georeference>,
}

impl Raster {
    pub fn new(size: UVec2, samples: Samples, scale: HeightScale) -> Self {
        let (metadata, masked, transparent) = Default::default();
        Self {
            size,
            samples,
            scale,
            may_be_image: false,
            metadata,
            masked,
            transparent,
            is_elevation: false,
            georeference: None,
        }
    }

    pub(super) fn of_bare_floats(size: UVec2, values: Vec<f32>) -> Self {
        Self { may_be_image: true, ..Self::new(size, Samples::Floats(values), HeightScale::metres(None)) }
    }

    /// Whether the file declares a sample to be a void, by a mask or by its no-data value.
    pub(super) fn is_masked(&self, index: usize) -> bool {
        self.masked.contains(index)
            || self.metadata.nodata.is_some_and(|nodata| self.samples.get(index) == nodata as f32)
    }

    pub fn find_voids(&self) -> Voids {
        /// Values beyond this are voids. It is far above any planet's relief, and low enough that sums of heights stay
        /// exact.
        const HIGHEST: f32 = 1e12;
        /// Values that files use for voids without declaring them.
        const MARKERS: [f32; 4] = [-32768.0, -32767.0, -9999.0, -99999.0];
        /// A marker is a real height if other ground comes this close to it, as in an ocean trench.
        const NEAR: f32 = 100.0;

        let (samples, count) = (&self.samples, self.samples.len());
        let nodata = self.metadata.nodata.map_or(f32::NAN, |nodata| nodata as f32);
        let transparent = if self.is_elevation { &self.transparent } else { &Voids::default() };
        let has_mask = self.masked.count + transparent.count > 0;
        // The markers that occur without being declared, as a bit for each.
        let used = AtomicU8::new(0);
        let find = |markers: u8| {
            Voids::find(count, |index| {
                let value = samples.get(index);
                let is_declared =
                    value == nodata || (has_mask && (self.masked.contains(index) || transparent.contains(index)));
                if is_declared || (value > -9999.0 && value <= HIGHEST) {
                    return is_declared;
                }
                let bit = MARKERS.iter().position(|marker| *marker == value).map_or(0, |at| 1 << at);
                if used.load(Relaxed) & bit != bit {
                    used.fetch_or(bit, Relaxed);
                }
                markers & bit != 0 || value.is_nan() || value.abs() > HIGHEST
            })
        };
        let voids = find(u8::MAX);
        let is_real = |at: &usize| {
            let is_near = |index: usize| (samples.get(index) - MARKERS[*at]).abs() <= NEAR && !voids.contains(index);
            used.load(Relaxed) >> at & 1 == 1 && (0..count).into_par_iter().any(is_near)
        };
        match (0..MARKERS.len()).filter(is_real).map(|at| 1u8 << at).sum::<u8>() {
            0 => voids,
            real => find(!real),
        }
    }
}

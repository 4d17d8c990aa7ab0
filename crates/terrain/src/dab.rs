//! One application of a brush to the pixels of a mask.

use std::ops::Range;

use glam::{DVec2, UVec2, Vec3Swizzles};

use crate::brush::{Brush, TouchedTerrain};
use crate::{Mask, Region};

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
    /// Computes a brush's weights on a mask of this size. Pixels outside the runs have a weight of 0.
    pub fn new(brush: &Brush, touch: &TouchedTerrain, size: UVec2) -> Self {
        let TouchedTerrain { surface, to_world, .. } = touch;
        let cells = surface.size() - 1;
        let region = touch.region.on_grid(cells, size);
        let sample = |pixel| (Mask::middle_of(pixel, size) * cells.as_vec2()).as_dvec2();
        let (columns, rows) = (region.first.x..region.last.x + 1, region.first.y..region.last.y + 1);
        let mut dab = Self::empty(size, region);

        if to_world.matrix3.y_axis.xz() != DVec2::ZERO {
            // On a tilted terrain, a pixel's world X and Z depend on its height.
            let weight = |pixel| brush.weight(to_world.transform_point3(surface.at_sample(sample(pixel), 0).0).xz());
            for y in rows {
                dab.push(region.first.with_y(y), columns.clone().map(|x| weight(UVec2::new(x, y)) as f32));
            }
            return dab;
        }
        // Otherwise the position is separable: a term for the column plus a term for the row.
        let local = |index| surface.origin.xz() + sample(UVec2::splat(index)) * surface.step.xz();
        let across: Vec<_> = columns.map(|x| to_world.matrix3.x_axis.xz() * local(x).x).collect();
        for y in rows {
            let (down, origin) = (to_world.matrix3.z_axis.xz() * local(y).y, to_world.translation.xz());
            let point = move |across: &DVec2| across + down + origin;
            let is_covered = |across: &DVec2| brush.may_cover(point(across));
            let Some(start) = across.iter().position(is_covered) else { continue };
            let run = &across[start..=across.iter().rposition(is_covered).unwrap_or(start)];
            dab.push(
                UVec2::new(region.first.x + start as u32, y),
                run.iter().map(move |it| brush.weight(point(it)) as f32),
            );
        }
        dab
    }

    fn empty(size: UVec2, region: Region) -> Self {
        Self { size, region, runs: Vec::new(), values: Vec::with_capacity(region.size().element_product() as usize) }
    }

    #[inline(always)]
    fn push(&mut self, first: UVec2, values: impl Iterator<Item = f32>) {
        let start = self.values.len();
        self.values.extend(values);
        self.runs.push((first, start..self.values.len()));
    }

    /// Returns each run's first pixel and its values.
    pub fn runs(&self) -> impl Iterator<Item = (UVec2, &[f32])> {
        self.runs.iter().map(|(first, range)| (*first, &self.values[range.clone()]))
    }

    /// Returns a dab that covers the whole region. Each of its values is `value(pixel of mask, value of this dab)`.
    pub fn combined(&self, mask: &Mask, value: impl Fn(f32, f32) -> f32) -> Self {
        let (mut combined, mut runs) = (Self::empty(self.size, self.region), self.runs().peekable());
        let mut row = vec![0.0; self.region.size().x as usize];
        for y in self.region.first.y..=self.region.last.y {
            row.fill(0.0);
            if let Some((first, run)) = runs.next_if(|(first, _)| first.y == y) {
                row[(first.x - self.region.first.x) as usize..][..run.len()].copy_from_slice(run);
            }
            let first = self.region.first.with_y(y);
            combined.push(first, mask.run(first, row.len()).zip(&row).map(|(pixel, own)| value(pixel, *own)));
        }
        combined
    }
}

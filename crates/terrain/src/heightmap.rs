//! A grid of heights, and what its values stand for.

use std::path::Path;

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use orogen_core::{Asset, Assets, Error, Handle, Problem, Result};
use rayon::prelude::*;

use crate::Landscape;
use crate::edits::{Edits, Region, Revision};
use crate::formats::{self, Raster, ReadOptions};
use crate::quadtree::Quadtree;
use crate::samples::Samples;
use crate::voids::Voids;

/// What a heightmap's values stand for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HeightScale {
    /// Levels of an image, from 0 to a full scale: 255, 65,535, or 1 for floats. A terrain's
    /// `height_range` says how high that is.
    Image {
        /// The level that stands for the top of the range.
        full_scale: f64,
    },
    /// Real elevations: a value is `offset` + value × `unit` metres.
    Elevation {
        /// Metres between samples from west to east and from north to south, if the file says.
        cell_size: Option<DVec2>,
        /// Usually 1; 0.3048 for feet.
        unit: f64,
        /// Usually 0.
        offset: f64,
    },
}

impl HeightScale {
    pub(crate) const WORDS: Self = Self::Image { full_scale: 65535.0 };

    pub(crate) fn metres(cell_size: Option<DVec2>) -> Self {
        Self::Elevation { cell_size, unit: 1.0, offset: 0.0 }
    }
}

/// A grid of heights with the values that its file stores, and any voids filled. A
/// [`Terrain`](crate::Terrain) puts it in the world.
#[derive(Clone)]
pub struct Heightmap {
    size: UVec2,
    pub(crate) samples: Samples,
    scale: HeightScale,
    voids: Voids,
    edits: Edits,
    pub(crate) read_with: ReadOptions,
    pub(crate) made_from: Option<Landscape>,
    pub(crate) quadtree: Quadtree,
}

impl Heightmap {
    /// The longest side, in samples.
    pub const MAX_SIDE: u32 = 16_385;

    /// The extensions of the files that can be read.
    pub const EXTENSIONS: [&str; 13] =
        ["png", "jpg", "jpeg", "bmp", "tga", "exr", "tif", "tiff", "hgt", "asc", "raw", "r16", "r32"];

    /// A heightmap of 16-bit levels, row by row from the north-west corner.
    pub fn new(width: u32, height: u32, levels: Vec<u16>) -> Result<Self> {
        Self::from_raster(
            Raster::new(UVec2::new(width, height), Samples::Unsigned(levels), HeightScale::WORDS),
            &mut Vec::new(),
        )
    }

    /// A heightmap whose level at each column and row is what `level` gives, from 0 to 1.
    pub fn from_fn(width: u32, height: u32, level: impl Fn(u32, u32) -> f32 + Sync) -> Result<Self> {
        check_size(UVec2::new(width, height))?;
        let levels =
            (0..width * height).into_par_iter().map(|i| (level(i % width, i / width) * 65535.0).round() as u16);
        Self::new(width, height, levels.collect())
    }

    /// Loads a file that needs options to be read; [`Assets::load_file`] does for any other. What
    /// had to be filled in or decided is reported as warnings.
    pub fn load_with(assets: &Assets, path: &Path, options: ReadOptions) -> Result<Handle<Self>> {
        assets.load_file_with(path, &options.to_text())
    }

    fn read(path: &Path, assets: &Assets, options: &str) -> Result<Self> {
        let (read_with, mut notes) = (ReadOptions::from_text(options), Vec::new());
        let heightmap = formats::read(path, read_with, &mut notes)
            .and_then(|raster| Self::from_raster(raster, &mut notes))
            .map_err(|error| if error.problems()[0].file.is_some() { error } else { Error::in_file(path, error) })?;
        notes.into_iter().for_each(|note| assets.warn(Problem { file: Some(path.to_owned()), ..Problem::new(note) }));
        Ok(Self { read_with, ..heightmap })
    }

    fn from_raster(raster: Raster, notes: &mut Vec<String>) -> Result<Self> {
        /// Far beyond any planet, and near enough that sums of heights stay exact.
        const HIGHEST: f32 = 1e12;

        let Raster { size, mut samples, scale, nodata, may_be_image } = raster;
        check_size(size)?;
        if samples.len() != size.element_product() as usize {
            return Err(Error::new(format!(
                "a heightmap of {} × {} cannot have {} samples",
                size.x,
                size.y,
                samples.len()
            )));
        }
        let is_customary = |value: f32| {
            [-32768.0, -32767.0, -9999.0, -99999.0].contains(&value) || value.is_nan() || value.abs() > HIGHEST
        };
        let voids = Voids::find(&samples, |value| Some(value) == nodata || is_customary(value));
        if voids.count == samples.len() {
            return Err(Error::new("every sample is a void, so there is no ground to show"));
        }
        if voids.count > 0 {
            voids.fill(&mut samples, size);
            notes.push(format!(
                "voids were filled from the ground around them: {} of {} samples",
                voids.count,
                samples.len()
            ));
        }

        let quadtree = Quadtree::new(size, &samples);
        let [lowest, highest] = quadtree.range(quadtree.root());
        // Filters and sculpting tools overshoot 0 and 1 a little.
        let scale = if may_be_image && lowest >= -0.25 && highest <= 1.5 {
            HeightScale::Image { full_scale: 1.0 }
        } else {
            scale
        };
        let heightmap = Self::of(size, samples, scale, voids, quadtree);
        if let HeightScale::Elevation { cell_size: None, .. } = scale {
            let cell = heightmap.natural_cell_size().x;
            notes.push(format!(
                "the file gives no cell size; without `cell_size` it is {cell:.4} m, which makes the relief a tenth of the width"
            ));
        }
        Ok(heightmap)
    }

    fn of(size: UVec2, samples: Samples, scale: HeightScale, voids: Voids, quadtree: Quadtree) -> Self {
        let (edits, read_with) = Default::default();
        Self { size, samples, scale, voids, quadtree, edits, read_with, made_from: None }
    }

    /// The same ground in floats that are metres, given those of a column, a level and a row, and of level 0.
    pub(crate) fn in_metres(&self, step: DVec3, base: f64) -> Self {
        let metres = |index| (base + f64::from(self.samples.get(index)) * step.y) as f32;
        let samples = Samples::Floats((0..self.samples.len()).into_par_iter().map(metres).collect());
        let quadtree = Quadtree::new(self.size, &samples);
        Self::of(self.size, samples, HeightScale::metres(Some(step.xz())), Voids::default(), quadtree)
    }

    pub(crate) fn is_in_metres(&self) -> bool {
        matches!(self.scale, HeightScale::Elevation { cell_size: Some(_), unit: 1.0, offset: 0.0 })
            && matches!(self.samples, Samples::Floats(_))
    }

    /// `levels` are row by row.
    pub(crate) fn set_levels(&mut self, region: Region, levels: &[f32]) {
        for (at, &level) in region.samples().zip(levels) {
            self.samples.set(self.index(at.x, at.y), level);
        }
        self.quadtree.update(region, self.size, &self.samples);
        self.edits.record(region);
    }

    /// Its present state, to ask [`changed_since`](Self::changed_since) later.
    pub fn revision(&self) -> Revision {
        self.edits.revision
    }

    /// Where it was sculpted since then, or `None` if anything may have changed.
    pub fn changed_since(&self, revision: Revision) -> Option<Vec<Region>> {
        self.edits.since(revision)
    }

    /// Columns and rows.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// What its values stand for.
    pub fn scale(&self) -> HeightScale {
        self.scale
    }

    fn index(&self, column: u32, row: u32) -> usize {
        (row.min(self.size.y - 1) * self.size.x + column.min(self.size.x - 1)) as usize
    }

    /// The value at a column and row. Beyond the last, it is the last one's.
    #[inline]
    pub fn level(&self, column: u32, row: u32) -> f32 {
        self.samples.get(self.index(column, row))
    }

    /// The lowest and the highest value in it.
    pub fn level_range(&self) -> [f32; 2] {
        self.quadtree.range(self.quadtree.root())
    }

    /// Whether the file had no value at a column and row, so that it was filled in.
    pub fn is_void(&self, column: u32, row: u32) -> bool {
        self.voids.contains(self.index(column, row))
    }

    /// How many samples were filled in.
    pub fn void_count(&self) -> usize {
        self.voids.count
    }

    /// The metres between samples on a terrain that doesn't say.
    pub(crate) fn natural_cell_size(&self) -> DVec2 {
        let HeightScale::Elevation { cell_size, unit, .. } = self.scale else { return DVec2::ONE };
        let [lowest, highest] = self.level_range().map(f64::from);
        let by_relief = 10.0 * (highest - lowest) * unit.abs() / f64::from(self.size.x - 1);
        cell_size.unwrap_or(DVec2::splat(if by_relief > 0.0 { by_relief.clamp(1e-4, 1e6) } else { 1.0 }))
    }
}

pub(crate) fn check_size(size: UVec2) -> Result {
    if size.min_element() < 2 || size.max_element() > Heightmap::MAX_SIDE {
        let limit = Heightmap::MAX_SIDE;
        return Err(Error::new(format!(
            "the heightmap is {} × {} samples, and a side must be 2 to {limit}",
            size.x, size.y
        )));
    }
    Ok(())
}

impl Asset for Heightmap {
    const KIND: &'static str = "heightmap";
    const READ: Option<orogen_core::Reader<Self>> = Some(Self::read);

    fn to_file(&self) -> Option<(&'static str, Vec<u8>)> {
        formats::write_whole(self)
    }
}

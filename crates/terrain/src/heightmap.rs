//! The heightmap asset: a grid of values, and how they map to heights.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use orogen_core::{Asset, AssetFile, Assets, Error, Handle, Result};
use rayon::prelude::*;

use crate::edits::{EditHistory, Region, Revision};
use crate::formats::{self, Raster, ReadOptions, Sidecars};
use crate::geo::Georeference;
use crate::height_scale::HeightScale;
use crate::map_size::{MAX_SIDE, check_size};
use crate::mosaic::{Mosaic, Placement};
use crate::notes::{Notes, Setting};
use crate::quadtree::Quadtree;
use crate::samples::Samples;
use crate::voids::Voids;
use crate::{Landscape, LatLon};

/// A grid of heights with the values that its file stores, and any voids filled. A
/// [`Terrain`](crate::Terrain) puts it in the world.
///
/// A heightmap that is read from a folder of tiles holds only an overview, about 257 samples wide. Its terrain reads
/// the tiles on demand.
#[derive(Clone)]
pub struct Heightmap {
    size: UVec2,
    pub(crate) samples: Samples,
    scale: HeightScale,
    /// The full scale, if the file alone is an image. Sidecars may make such a file elevation data, but a
    /// terrain's `height_range` means the same with or without them.
    pub(crate) image_full_scale: Option<f64>,
    georeference: Option<Georeference>,
    /// The latitude and longitude of the middle, if the heightmap is georeferenced.
    pub(crate) middle: Option<LatLon>,
    /// The tiles, if the heightmap was read from a folder. `samples` is then only a small overview.
    pub(crate) mosaic: Option<Arc<Mosaic>>,
    has_sea: OnceLock<bool>,
    sidecars: Vec<PathBuf>,
    /// Warnings that are held until a terrain uses the heightmap, since the terrain's settings may make them moot.
    pub(crate) notes: Notes,
    voids: Voids,
    edits: EditHistory,
    pub(crate) read_with: ReadOptions,
    pub(crate) made_from: Option<Landscape>,
    pub(crate) quadtree: Quadtree,
}

impl Heightmap {
    /// The longest side, in samples.
    pub const MAX_SIDE: u32 = MAX_SIDE;

    /// The extensions of the files that can be read.
    pub const EXTENSIONS: [&str; 17] = [
        "png", "jpg", "jpeg", "bmp", "tga", "exr", "tif", "tiff", "hgt", "asc", "bil", "bip", "bsq", "flt", "raw",
        "r16", "r32",
    ];

    /// A heightmap of 16-bit levels, row by row from the north-west corner.
    pub fn new(width: u32, height: u32, levels: Vec<u16>) -> Result<Self> {
        let raster = Raster::new(UVec2::new(width, height), Samples::Unsigned(levels), HeightScale::WORDS);
        Self::from_raster(raster, HeightScale::WORDS, Notes::default())
    }

    /// A heightmap whose level at each column and row is what `level` gives, from 0 to 1.
    pub fn from_fn(width: u32, height: u32, level: impl Fn(u32, u32) -> f32 + Sync) -> Result<Self> {
        let size = UVec2::new(width, height);
        check_size(size)?;
        Self::new(width, height, to_levels(size, level))
    }

    /// Loads a file that needs read options. Use [`Assets::load_file`] for any other. Everything that had to be filled
    /// in or guessed is reported as a warning.
    pub fn load_with(assets: &Assets, path: &Path, options: ReadOptions) -> Result<Handle<Self>> {
        let heightmap = assets.load_file_with::<Self>(path, &options.to_text())?;
        heightmap.get().notes.report(assets, |_| false);
        Ok(heightmap)
    }

    fn read(path: &AssetFile, assets: &Assets, options: &str) -> Result<Self> {
        if path.source().exists(path) && !path.is_file() {
            return Self::read_folder(path, assets, options);
        }
        let (read_with, sidecars, notes) =
            (ReadOptions::from_text(options), Sidecars::beside(path), Notes::about(path));
        let heightmap = formats::read(path, read_with, &sidecars, &notes)
            .and_then(|(raster, own_scale)| Self::from_raster(raster, own_scale, notes))
            .map_err(|error| if error.problems()[0].file.is_some() { error } else { Error::in_file(path, error) })?;
        heightmap.notes.report(assets, |_| true);
        Ok(Self { read_with, sidecars: sidecars.files(), ..heightmap })
    }

    fn read_folder(folder: &AssetFile, assets: &Assets, options: &str) -> Result<Self> {
        if !options.is_empty() {
            return Err(Error::in_file(
                folder,
                "`encoding` and `samples` are not for a folder of tiles; leave them out",
            ));
        }
        let mosaic = Arc::new(Mosaic::open(folder, assets)?);
        let placement = Placement::new(mosaic.clone(), None, 16 << 20);
        let (size, cell, heights) = placement.overview();
        placement.take_failure().map_or(Ok(()), Err)?;
        let samples = Samples::Floats(heights);
        let (quadtree, scale) = (Quadtree::new(size, &samples), HeightScale::metres(Some(DVec2::splat(cell))));
        let sidecars = mosaic.files().filter_map(|file| folder.source().canonical(file).ok()).collect();
        let middle = mosaic.middle().map(|[latitude, longitude]| LatLon { latitude, longitude });
        Ok(Self {
            mosaic: Some(mosaic),
            middle,
            sidecars,
            ..Self::of(size, samples, scale, Voids::default(), quadtree)
        })
    }

    /// Returns the number of tiles, if the heightmap was read from a folder.
    pub fn tile_count(&self) -> Option<usize> {
        self.mosaic.as_ref().map(|mosaic| mosaic.files().count())
    }

    /// Guesses whether the heightmap has a sea: it is a survey of the Earth, and some of the ground is at exactly 0 m
    /// or much of it is far below.
    pub(crate) fn has_sea(&self) -> bool {
        const PROBES: u32 = 96;

        let HeightScale::Elevation { cell_size, unit, offset } = self.scale else { return false };
        *self.has_sea.get_or_init(|| {
            let probes = Region::of_size(UVec2::splat(PROBES)).samples().map(|at| at * (self.size - 1) / (PROBES - 1));
            let metres: Vec<_> = probes.map(|at| offset + unit * f64::from(self.level(at.x, at.y))).collect();
            let share = |holds: fn(&&f64) -> bool| metres.iter().filter(holds).count() as f64 / metres.len() as f64;
            let ellipsoid = self.georeference.as_ref().map(|it| it.system.ellipsoid);
            let is_survey = cell_size.is_some() && self.middle.is_some() && ellipsoid.is_none_or(|it| it.is_earth());
            is_survey && (share(|metres| **metres == 0.0) > 0.005 || share(|metres| **metres < -90.0) > 0.02)
        })
    }

    /// `own_scale` is the raster's scale before its metadata was applied.
    fn from_raster(raster: Raster, own_scale: HeightScale, notes: Notes) -> Result<Self> {
        let voids = raster.find_voids();
        let Raster { size, mut samples, scale, may_be_image, is_elevation, georeference, .. } = raster;
        check_size(size)?;
        if samples.len() != size.element_product() as usize {
            return Err(Error::new(format!(
                "a heightmap of {} × {} cannot have {} samples",
                size.x,
                size.y,
                samples.len()
            )));
        }
        if voids.count == samples.len() {
            return Err(Error::new("every sample is a void, so there is no ground to show"));
        }
        if voids.count > 0 {
            voids.fill(&mut samples, size);
        }
        // Most surveys have a few voids, and there is nothing that the user could do about them.
        if voids.count > samples.len() / 100 {
            notes.push(format!(
                "voids were filled from the ground around them: {} of {} samples",
                voids.count,
                samples.len()
            ));
        }

        let quadtree = Quadtree::new(size, &samples);
        let [lowest, highest] = quadtree.range(quadtree.root());
        let image_full_scale = match own_scale {
            HeightScale::Image { full_scale } => Some(full_scale),
            // Filters and sculpting tools overshoot 0 and 1 a little.
            HeightScale::Elevation { .. } => (may_be_image && lowest >= -0.25 && highest <= 1.5).then_some(1.0),
        };
        let scale =
            image_full_scale.filter(|_| !is_elevation).map_or(scale, |full_scale| HeightScale::Image { full_scale });
        let middle = georeference.as_ref().and_then(|it| it.lat_lon_at((size - 1).as_dvec2() / 2.0));
        let heightmap =
            Self { image_full_scale, georeference, middle, notes, ..Self::of(size, samples, scale, voids, quadtree) };
        if let HeightScale::Elevation { cell_size: None, .. } = scale {
            let cell = heightmap.natural_cell_size().x;
            heightmap.notes.push_unless(
                Setting::CellSize,
                format!("the file gives no cell size; without `cell_size` it is {cell:.4} m, which makes the relief a tenth of the width"),
            );
        }
        Ok(heightmap)
    }

    fn of(size: UVec2, samples: Samples, scale: HeightScale, voids: Voids, quadtree: Quadtree) -> Self {
        let (edits, read_with, made_from, image_full_scale, georeference, sidecars, notes) = Default::default();
        let (middle, mosaic, has_sea) = Default::default();
        Self {
            size,
            samples,
            scale,
            voids,
            quadtree,
            edits,
            read_with,
            made_from,
            image_full_scale,
            georeference,
            middle,
            mosaic,
            has_sea,
            sidecars,
            notes,
        }
    }

    /// Returns a copy whose samples are metres, as floats. `step` is the metres per column, level and row, and `base`
    /// is the height of level 0.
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

    /// Overwrites a region. `levels` are row by row.
    pub(crate) fn set_levels(&mut self, region: Region, levels: &[f32]) {
        for (at, &level) in region.samples().zip(levels) {
            self.samples.set(self.index(at.x, at.y), level);
        }
        self.quadtree.update(region, self.size, &self.samples);
        self.edits.record(region);
    }

    /// Returns the current revision, to pass to [`changed_since`](Self::changed_since) later.
    pub fn revision(&self) -> Revision {
        self.edits.revision
    }

    /// Returns the regions that were sculpted since `revision`, or `None` if anything may have changed.
    pub fn changed_since(&self, revision: Revision) -> Option<Vec<Region>> {
        self.edits.since(revision)
    }

    /// Returns the number of columns and rows.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Returns how the values map to heights.
    pub fn scale(&self) -> HeightScale {
        self.scale
    }

    /// Returns where the heightmap lies on its planet, if its file or a sidecar file says. A sculpted or eroded copy
    /// has no georeference.
    pub fn georeference(&self) -> Option<&Georeference> {
        self.georeference.as_ref()
    }

    fn index(&self, column: u32, row: u32) -> usize {
        (row.min(self.size.y - 1) * self.size.x + column.min(self.size.x - 1)) as usize
    }

    /// Returns the value at a column and row, which are clamped to the grid.
    #[inline]
    pub fn level(&self, column: u32, row: u32) -> f32 {
        self.samples.get(self.index(column, row))
    }

    /// Returns the lowest and the highest value.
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

    /// Returns the metres between samples for a terrain that has no `cell_size`.
    pub(crate) fn natural_cell_size(&self) -> DVec2 {
        let HeightScale::Elevation { cell_size, unit, .. } = self.scale else {
            return self.georeference().map_or(DVec2::ONE, Georeference::cell_size);
        };
        let [lowest, highest] = self.level_range().map(f64::from);
        let by_relief = 10.0 * (highest - lowest) * unit.abs() / f64::from(self.size.x - 1);
        cell_size.unwrap_or(DVec2::splat(if by_relief > 0.0 { by_relief.clamp(1e-4, 1e6) } else { 1.0 }))
    }
}

/// Quantises what `level` gives for each column and row, from 0 to 1, to 16 bits.
pub(crate) fn to_levels(size: UVec2, level: impl Fn(u32, u32) -> f32 + Sync) -> Vec<u16> {
    let quantise = |index: u32| (level(index % size.x, index / size.x) * 65535.0).round() as u16;
    (0..size.element_product()).into_par_iter().map(quantise).collect()
}

impl Asset for Heightmap {
    const KIND: &'static str = "heightmap";
    const READ: Option<orogen_core::Reader<Self>> = Some(Self::read);

    fn memory_size(&self) -> Option<usize> {
        Some(self.samples.len() * if matches!(self.samples, Samples::Floats(_)) { 4 } else { 2 })
    }

    fn sources(&self) -> &[PathBuf] {
        &self.sidecars
    }

    fn to_file(&self) -> Option<(&'static str, Vec<u8>)> {
        formats::write_whole(self).filter(|_| self.mosaic.is_none())
    }
}

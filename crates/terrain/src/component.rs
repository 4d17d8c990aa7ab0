//! The terrain component.

use glam::{DVec3, UVec2, Vec2};
use orogen_core::{AnyHandle, Component, Handle, Origin, Result, links};
use orogen_scene::Material;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::heightmap::check_size;
use crate::{Encoding, HeightScale, Heightmap, ReadOptions, TerrainSurface};

/// Ground from a heightmap, centred on its object in X and Z. Columns run along +X and rows along
/// +Z, so the map's top, north, is −Z.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(into = "Written<Handle<Heightmap>>", try_from = "Written<String>")]
#[schemars(with = "Written<Handle<Heightmap>>")]
pub struct Terrain {
    /// The heights.
    pub heightmap: Handle<Heightmap>,
    /// Metres between samples along X and along Z. Default: what elevation data says, and 1 for an image.
    pub cell_size: Option<Vec2>,
    /// For an image, the metres of level 0 and of its full scale: by default 0 and a tenth of the
    /// terrain's width. For elevation data, those of its lowest and highest sample: by default their own.
    pub height_range: Option<[f32; 2]>,
    /// Its first texture coordinates tile every `tile_size`, and its second span the whole terrain
    /// once. Default: generated grass, rock and snow.
    pub material: Option<Handle<Material>>,
    /// Metres from one repeat of the material's textures to the next. Default: 8 cells.
    pub tile_size: Option<f32>,
}

/// Ground from a heightmap, centred on its object in X and Z. The map's top, north, is −Z.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Terrain")]
struct Written<H> {
    /// A PNG, JPEG, BMP, TGA, EXR, GeoTIFF, SRTM `.hgt`, ESRI `.asc`, `.raw`, `.r16` or `.r32` file.
    heightmap: H,
    /// Needed for a colour image. A headerless file's is otherwise the one that gives smooth ground.
    encoding: Option<Encoding>,
    /// The width and height of a headerless file. Default: square.
    samples: Option<[u32; 2]>,
    /// Metres between samples along X and along Z. Default: what elevation data says, and 1 for an image.
    cell_size: Option<[f32; 2]>,
    /// For an image, the metres of level 0 and of its full scale: by default 0 and a tenth of the
    /// terrain's width. For elevation data, those of its lowest and highest sample: by default their own.
    height_range: Option<[f32; 2]>,
    /// A name from `materials`, or a material file. Default: generated grass, rock and snow.
    material: Option<Handle<Material>>,
    /// Metres from one repeat of the material's textures to the next. Default: 8 cells.
    #[schemars(extend("exclusiveMinimum" = 0))]
    tile_size: Option<f32>,
}

impl TryFrom<Written<String>> for Terrain {
    type Error = orogen_core::Error;

    fn try_from(written: Written<String>) -> Result<Self> {
        let Written { heightmap, encoding, samples, cell_size, height_range, material, tile_size } = written;
        let heightmap = links::asset_with(&heightmap, &ReadOptions { encoding, samples }.to_text())?;
        Ok(Self { heightmap, cell_size: cell_size.map(Vec2::from), height_range, material, tile_size })
    }
}

impl From<Terrain> for Written<Handle<Heightmap>> {
    fn from(Terrain { heightmap, cell_size, height_range, material, tile_size }: Terrain) -> Self {
        // Any other is saved in a file of its own, which needs no options.
        let is_as_read =
            matches!(heightmap.origin(), Origin::File(_)) && !AnyHandle::from(heightmap.clone()).is_edited();
        let ReadOptions { encoding, samples } =
            if is_as_read { heightmap.get().read_with } else { ReadOptions::default() };
        Self { heightmap, encoding, samples, cell_size: cell_size.map(Into::into), height_range, material, tile_size }
    }
}

impl Terrain {
    /// A terrain with the default size and look.
    pub fn new(heightmap: impl Into<Handle<Heightmap>>) -> Self {
        Self { heightmap: heightmap.into(), cell_size: None, height_range: None, material: None, tile_size: None }
    }

    /// A terrain of `width` × `height` samples, `cell_size` metres apart, whose height in metres at
    /// each X and Z is what `height_at` gives, to 1/65,535 of the relief.
    pub fn from_fn(
        width: u32,
        height: u32,
        cell_size: f32,
        height_at: impl Fn(f32, f32) -> f32 + Sync,
    ) -> Result<Self> {
        check_size(UVec2::new(width, height))?;
        let center = (UVec2::new(width, height).as_vec2() - 1.0) * 0.5;
        let sample = |column: u32, row: u32| {
            height_at((column as f32 - center.x) * cell_size, (row as f32 - center.y) * cell_size)
        };
        // Each sample is taken twice, rather than held as a float at three times the memory.
        let widen = |[low, high]: [f32; 2], [a, b]: [f32; 2]| [low.min(a), high.max(b)];
        let none = [f32::INFINITY, f32::NEG_INFINITY];
        let row_range = |row| (0..width).map(|column| [sample(column, row); 2]).fold(none, widen);
        let [low, high] = (0..height).into_par_iter().map(row_range).reduce(|| none, widen);
        let heightmap = Heightmap::from_fn(width, height, |column, row| (sample(column, row) - low) / (high - low))?;
        Ok(Self { cell_size: Some(Vec2::splat(cell_size)), height_range: Some([low, high]), ..Self::new(heightmap) })
    }

    /// Gives it the same ground in float metres that belong to no file, unless it has that.
    pub(crate) fn make_editable(&mut self) {
        let is_from_file = matches!(self.heightmap.origin(), Origin::File(_));
        if is_from_file || self.height_range.is_some() || !self.heightmap.get().is_in_metres() {
            let surface = self.surface();
            self.heightmap = surface.heightmap.in_metres(surface.step, surface.origin.y).into();
            self.height_range = None;
        }
    }

    /// The ground as it is now, for queries in the terrain's own space.
    pub fn surface(&self) -> TerrainSurface {
        let heightmap = self.heightmap.get();
        let cell = self.cell_size.map_or_else(|| heightmap.natural_cell_size(), |cell| cell.as_dvec2());
        let extent = (heightmap.size() - 1).as_dvec2() * cell;
        // The metres of the value 0, and of each step of 1.
        let (base, step) = match (heightmap.scale(), self.height_range.map(|range| range.map(f64::from))) {
            (HeightScale::Image { full_scale }, range) => {
                let [low, high] = range.unwrap_or([0.0, extent.x / 10.0]);
                (low, (high - low) / full_scale)
            }
            (HeightScale::Elevation { unit, offset, .. }, None) => (offset, unit),
            (HeightScale::Elevation { .. }, Some([low, high])) => {
                let [lowest, highest] = heightmap.level_range().map(f64::from);
                let step = if highest > lowest { (high - low) / (highest - lowest) } else { 0.0 };
                (low - lowest * step, step)
            }
        };
        TerrainSurface {
            step: DVec3::new(cell.x, step, cell.y),
            origin: DVec3::new(-extent.x / 2.0, base, -extent.y / 2.0),
            heightmap,
        }
    }
}

impl Component for Terrain {
    fn check(&self) -> Result<(), String> {
        let cell = self.cell_size.unwrap_or(Vec2::ONE);
        if ![cell.x, cell.y, self.tile_size.unwrap_or(1.0)].iter().all(|metres| (1e-4..=1e6).contains(metres)) {
            return Err("`cell_size` and `tile_size` must be from 0.0001 to 1,000,000 metres".into());
        }
        if !self.height_range.iter().flatten().all(|metres| metres.abs() <= 1e9) {
            return Err("`height_range` must be two finite numbers, within ±1e9 metres".into());
        }
        Ok(())
    }
}

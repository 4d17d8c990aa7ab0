//! A mosaic projected into one terrain's local space, and the sampling of its heights there.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{DVec2, IVec2, UVec2, Vec2};
use orogen_core::Error;

use super::cog::BLOCK;
use super::{Mosaic, Raster, Tile};
use crate::geo::{Ellipsoid, Georeference, Projection};
use crate::grid::Grid;
use crate::lru::Lru;
use crate::rect::{CORNERS, extent_of, overlap};
use crate::resample::{DataSample, Window};
use crate::sampling::{LEAST_CELL_WITH_LAKES, Request, Sampled};
use crate::{LatLon, Region};

/// One sample in this many along each axis is projected exactly, and those in between are interpolated.
const LATTICE: i32 = 16;
/// From a map's east and north to X and Z, and back.
const FLIP: DVec2 = DVec2::new(1.0, -1.0);

pub(super) enum Frame {
    /// The azimuthal equidistant projection, whose scale is within 0.2% of true up to 700 km from its centre.
    Planet(Option<Projection>),
    /// The map coordinates of the origin.
    Plane(DVec2),
}

impl Frame {
    pub fn new(mosaic: &Mosaic, origin: Option<[f64; 2]>) -> Self {
        let Some(middle) = mosaic.middle() else { return Self::Plane(mosaic.middle) };
        let ([latitude, longitude], own) = (origin.unwrap_or(middle), mosaic.rasters[0].georeference.system.ellipsoid);
        let ellipsoid = if own.is_earth() { Ellipsoid::WGS84 } else { own };
        Self::Planet(Projection::from_terms(&format!("+proj=aeqd +lat_0={latitude} +lon_0={longitude}"), ellipsoid))
    }

    fn lat_lon_at(&self, place: DVec2) -> Option<LatLon> {
        let Self::Planet(projection) = self else { return None };
        projection.as_ref()?.inverse(place * FLIP).map(|it| LatLon { latitude: it.y, longitude: it.x })
    }

    fn place_at(&self, LatLon { latitude, longitude }: LatLon) -> Option<DVec2> {
        let Self::Planet(projection) = self else { return None };
        Some(projection.as_ref()?.forward(DVec2::new(longitude, latitude))? * FLIP)
    }

    /// The X and Z of a raster's column and row.
    pub fn place_of(&self, raster: &Georeference, sample: DVec2) -> Option<DVec2> {
        match self {
            Self::Planet(_) => self.place_at(raster.lat_lon_at(sample)?),
            Self::Plane(origin) => Some((raster.to_map.transform_point2(sample) - origin) * FLIP),
        }
    }

    fn sample_at(&self, raster: &Georeference, place: DVec2) -> Option<DVec2> {
        match self {
            Self::Planet(_) => raster.sample_at(self.lat_lon_at(place)?),
            Self::Plane(origin) => Some(raster.sample_of(place * FLIP + origin)),
        }
    }
}

/// Identifies a block by its raster, its tile, its overview, and its column and row.
type BlockId = (u32, u32, u32, UVec2);

pub(crate) struct Placement {
    mosaic: Arc<Mosaic>,
    pub origin: Option<[f64; 2]>,
    frame: Frame,
    /// The bounding rectangles in X and Z of the whole mosaic, and then of each raster.
    pub extent: [DVec2; 2],
    extents: Vec<[DVec2; 2]>,
    blocks: Lru<BlockId, Vec<f32>>,
    /// The error of the first block that could not be read. It is kept until it is reported.
    failure: Mutex<Option<Error>>,
}

impl Placement {
    /// An `origin` that fails [`Mosaic::check_origin`] is ignored. `budget` is in bytes.
    pub fn new(mosaic: Arc<Mosaic>, origin: Option<[f64; 2]>, budget: usize) -> Self {
        let origin = origin.filter(|_| mosaic.check_origin(origin).is_ok());
        let frame = Frame::new(&mosaic, origin);
        let extent = |raster: &Raster| {
            extent_of(
                raster.tiles.iter().flat_map(Raster::outline).filter_map(|at| frame.place_of(&raster.georeference, at)),
            )
        };
        let extents: Vec<_> = mosaic.rasters.iter().map(extent).collect();
        let extent = extent_of(extents.iter().flatten().copied());
        Self { mosaic, origin, frame, extent, extents, blocks: Lru::new(budget), failure: Mutex::default() }
    }

    pub fn finest_cell(&self) -> f64 {
        self.mosaic.rasters[0].georeference.cell_size.min_element().max(0.5 * self.mosaic.rasters[0].cell())
    }

    pub fn coarsest_cell(&self) -> f64 {
        self.mosaic.rasters[self.mosaic.rasters.len() - 1].cell()
    }

    pub fn lat_lon_at(&self, place: DVec2) -> Option<LatLon> {
        self.frame.lat_lon_at(place)
    }

    pub fn place_at(&self, place: LatLon) -> Option<DVec2> {
        self.frame.place_at(place)
    }

    /// Returns the X and Z of the mosaic's middle, or of the nearest tile's middle if no tile is there.
    pub fn middle_of_data(&self) -> DVec2 {
        let middle = self.extent[0].midpoint(self.extent[1]);
        let extents = self.mosaic.rasters.iter().flat_map(|raster| {
            let place = |at| self.frame.place_of(&raster.georeference, at);
            raster.tiles.iter().map(move |tile| extent_of(Raster::outline(tile).filter_map(place)))
        });
        let places =
            extents.map(|[low, high]| if overlap([low, high], [middle; 2]) { middle } else { low.midpoint(high) });
        places.min_by(|a, b| a.distance(middle).total_cmp(&b.distance(middle))).unwrap_or(middle)
    }

    pub fn bytes(&self) -> usize {
        self.blocks.bytes()
    }

    pub fn take_failure(&self) -> Option<Error> {
        self.failure.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// Samples the whole mosaic on a small grid, and returns the grid's size, its cell size in metres and its heights.
    /// Samples with no data get the lowest height.
    pub fn overview(&self) -> (UVec2, f64, Vec<f32>) {
        const CELLS: f64 = 256.0;

        let [low, high] = self.extent;
        let cell = ((high - low).max_element() / CELLS).max(self.coarsest_cell() / 2.0);
        let size = ((high - low) / cell).as_uvec2().max(UVec2::ONE) + 1;
        let grid = Grid::new(DVec2::splat(cell), cell, low, [IVec2::ZERO, size.as_ivec2() - 1], false);
        let (side, mut sampled) = (size.max_element(), Sampled::default());
        self.sample(Request { grid: &grid, level: 0, first: IVec2::ZERO, side: side as i32 }, &mut sampled);
        let height = |at: UVec2| {
            let datum = sampled.data.get((at.y * side + at.x) as usize).filter(|(datum, _)| datum.coverage > 0.0);
            datum.map_or(self.mosaic.range[0], |(datum, _)| datum.height)
        };
        (size, cell, Region::of_size(size).samples().map(height).collect())
    }

    pub fn sample(&self, request: Request, sampled: &mut Sampled) {
        let Request { grid, level, first, side } = request;
        let (corners, cell) =
            ([first, first + side - 1].map(|at| grid.place(at, level)), grid.cell_at(level).max_element());
        for (index, (raster, [low, high])) in self.mosaic.rasters.iter().zip(&self.extents).enumerate() {
            // An edge may bow out between the points of its outline.
            let margin = 3.0 * cell.max(raster.cell()) + 0.01 * (high - low).max_element();
            if request.has_use_for(raster.cell()) && overlap(corners, [low - margin, high + margin]) {
                self.sample_raster(index, request, sampled);
            }
        }
    }

    fn sample_raster(&self, index: usize, request: Request, sampled: &mut Sampled) {
        let (Request { grid, level, first, side }, raster) = (request, &self.mosaic.rasters[index]);
        let overview = request.overview_for(raster.cell()).min(24);
        let stride = f64::from(1u32 << overview);
        let [from, to] = [first, first + side - 1].map(|at| at.div_euclid(IVec2::splat(LATTICE)));
        let nodes = (to - from + 2).as_uvec2();
        let node =
            |at: UVec2| self.frame.sample_at(&raster.georeference, grid.place((from + at.as_ivec2()) * LATTICE, level));
        let lattice: Vec<_> =
            Region::of_size(nodes).samples().map(|at| node(at).unwrap_or(DVec2::NAN) / stride).collect();
        let in_raster = |at: IVec2| {
            let offset = (at - from * LATTICE).as_uvec2();
            let (cell, t) = (offset / LATTICE as u32, (offset % LATTICE as u32).as_dvec2() / f64::from(LATTICE));
            let [a, b, c, d] = CORNERS.map(|corner| lattice[(cell + corner).dot(UVec2::new(1, nodes.x)) as usize]);
            a.lerp(b, t.x).lerp(c.lerp(d, t.x), t.y)
        };

        let ends = raster.tiles.iter().flat_map(|tile| [tile.corner, tile.corner + tile.size().as_ivec2()]);
        let [least, most] = extent_of(ends.map(|at| at.as_dvec2() / stride));
        // Far from a projection's own zone, points can land anywhere.
        let is_near = |at: &DVec2| (at.cmpge(least - 2.0) & at.cmple(most + 2.0)).all();
        let [low, high] = extent_of(request.samples().map(in_raster).filter(is_near));
        if low.x > high.x || (high - low + 1.0).element_product() > 400.0 * f64::from(side * side) {
            return;
        }
        let mut window = Window::around(low, high, overview > 0);
        for (number, tile) in raster.tiles.iter().enumerate() {
            self.fill(&mut window, (index as u32, number as u32), tile, overview);
        }
        if raster.cell() >= LEAST_CELL_WITH_LAKES {
            window.find_lakes();
        }
        sampled.add(request, raster.cell(), |at| {
            Some(in_raster(at)).filter(is_near).map_or(DataSample::default(), |at| window.at(at))
        });
    }

    /// Copies a tile's heights into the parts of a window that have none yet. The window has every 2^`overview`th
    /// sample of the raster.
    fn fill(&self, window: &mut Window, (raster, number): (u32, u32), tile: &Tile, overview: u32) {
        let (shift, end) = (overview as i32, tile.corner + tile.size().as_ivec2() - 1);
        let first = ((tile.corner + (1 << shift) - 1) >> shift).max(window.first);
        let last = (end >> shift).min(window.first + window.size - 1);
        if first.cmpgt(last).any() {
            return;
        }
        let own = overview.min(tile.cog.overviews.len() as u32 - 1);
        let size = tile.cog.overviews[own as usize].size;
        let mut held: Option<(UVec2, Arc<Vec<f32>>)> = None;
        let mut read = |at: UVec2| {
            let (at, block) = (at.min(size - 1), at.min(size - 1) / BLOCK);
            held.take_if(|(known, _)| *known != block);
            let (_, heights) = held.get_or_insert_with(|| (block, self.block((raster, number, own, block), tile)));
            let width = (size.x - block.x * BLOCK).min(BLOCK);
            heights.get((at.y % BLOCK * width + at.x % BLOCK) as usize).copied().unwrap_or(f32::NAN)
        };
        for at in Region::of_size((last - first + 1).as_uvec2()).samples().map(|at| first + at.as_ivec2()) {
            let (index, in_tile) = (window.index(at), ((at << shift) - tile.corner).as_uvec2());
            if !window.heights[index].is_nan() {
                continue;
            }
            window.heights[index] = if own == 0 {
                read(in_tile)
            } else {
                // An overview's samples are aligned to the tile's corner and not to the window, so interpolate.
                let place = ((in_tile.as_vec2() + 0.5) / (1 << own) as f32 - 0.5).max(Vec2::ZERO);
                let (cell, t) = (place.as_uvec2(), place - place.as_uvec2().as_vec2());
                let [a, b, c, d] = CORNERS.map(|corner| read(cell + corner));
                let blend = |a: f32, b: f32, t: f32| if a.is_nan() || b.is_nan() { a.min(b) } else { a + (b - a) * t };
                blend(blend(a, b, t.x), blend(c, d, t.x), t.y)
            };
        }
    }

    /// Returns a block's heights, through the cache. The result is empty if the block cannot be read.
    fn block(&self, id: BlockId, tile: &Tile) -> Arc<Vec<f32>> {
        self.blocks.get(id).unwrap_or_else(|| match tile.cog.block(id.2, id.3) {
            Ok(heights) => {
                let bytes = size_of_val(&heights[..]) + 64;
                self.blocks.insert(id, heights, bytes)
            }
            Err(error) => {
                let error = match *tile.cog.file == *tile.path {
                    true => Error::new(format!("{error}; restore this tile")),
                    false => Error::in_file(
                        &tile.path,
                        format!("its prepared copy {error}; delete that copy, and load the scene again"),
                    ),
                };
                self.failure.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
                Arc::default()
            }
        })
    }
}

//! A folder of georeferenced tiles as one map.
//!
//! Loading [prepares](prepare) each tile once, and then reads only their headers. Tiles on one grid form a *raster*, as
//! in GDAL's virtual mosaics, so interpolation runs across their seams. A [`Placement`] projects the rasters into a
//! terrain's own space, and reads the blocks that its pages need.

mod cog;
mod placement;
mod prepare;

use std::path::{Path, PathBuf};

use glam::{DVec2, IVec2, UVec2};
use orogen_core::progress::Task;
use orogen_core::{AssetFile, Assets, Error, Result};

pub(crate) use placement::Placement;

use crate::geo::Georeference;
use crate::rect::extent_of;
use crate::{Heightmap, LatLon};
use cog::Cog;

/// The largest distance, in metres, from a mosaic's origin to any of its tiles. One flat map cannot cover more of a
/// planet.
const WIDEST: f64 = 4e6;
/// The largest distance, in metres, from an `origin` to the nearest tile.
const FARTHEST_ORIGIN: f64 = 3e5;

struct Tile {
    /// The file in the folder.
    path: PathBuf,
    cog: Cog,
    /// The position of the tile's first sample in its raster.
    corner: IVec2,
}

impl Tile {
    fn size(&self) -> UVec2 {
        self.cog.overviews[0].size
    }
}

/// Tiles whose samples lie on one grid.
struct Raster {
    georeference: Georeference,
    /// Where tiles overlap, the first by name wins.
    tiles: Vec<Tile>,
}

impl Raster {
    /// The metres along the longer side of a cell.
    fn cell(&self) -> f64 {
        self.georeference.cell_size.max_element()
    }

    /// Where a tile's first sample is, if its samples lie on this grid.
    fn corner_for(&self, cog: &Cog) -> Option<IVec2> {
        /// In cells. It is needed because files give their steps with a limited number of digits.
        const TOLERANCE: f64 = 0.02;

        let site = &cog.description.site;
        let in_raster = |sample: DVec2| self.georeference.sample_of(site.to_map().transform_point2(sample));
        let (corner, last) = (in_raster(DVec2::ZERO).round(), (cog.overviews[0].size - 1).as_dvec2());
        let fits = |sample: DVec2| in_raster(sample).distance(corner + sample) < TOLERANCE;
        let is_alike = site.system == self.tiles[0].cog.description.site.system && corner.abs().max_element() < 1e8;
        (is_alike && [DVec2::ZERO, last, last.with_x(0.0)].into_iter().all(fits)).then(|| corner.as_ivec2())
    }

    /// Columns and rows along the edges of a tile.
    fn outline(tile: &Tile) -> impl Iterator<Item = DVec2> {
        let points = crate::Region::of_size(UVec2::splat(5))
            .samples()
            .filter(|at| at.min_element() == 0 || at.max_element() == 4);
        points.map(|at| tile.corner.as_dvec2() + at.as_dvec2() / 4.0 * (tile.size() - 1).as_dvec2())
    }
}

pub(crate) struct Mosaic {
    /// The rasters, finest first.
    rasters: Vec<Raster>,
    /// The lowest and highest height, in metres.
    pub range: [f32; 2],
    /// The middle in map coordinates, or as a longitude and a latitude if `is_on_planet`.
    middle: DVec2,
    pub is_on_planet: bool,
}

impl Mosaic {
    pub fn open(folder: &AssetFile, assets: &Assets) -> Result<Self> {
        let files = prepare::tiles_in(folder)?;
        let task = Task::new(format!("preparing the tiles in {}", folder.display()), files.len() as u64);
        let (mut rasters, mut range) = (Vec::<Raster>::new(), [f32::MAX, f32::MIN]);
        for file in &files {
            let (cog, path) = (task.part(1, || prepare::prepared(file, assets))?, file.to_path_buf());
            range = [range[0].min(cog.description.range[0]), range[1].max(cog.description.range[1])];
            match rasters.iter_mut().find_map(|raster| Some((raster.corner_for(&cog)?, raster))) {
                Some((corner, raster)) => raster.tiles.push(Tile { path, cog, corner }),
                None => {
                    let georeference = cog.description.site.georeference(cog.overviews[0].size);
                    let georeference =
                        georeference.ok_or_else(|| Error::in_file(file, "its coordinates are damaged"))?;
                    rasters.push(Raster { georeference, tiles: vec![Tile { path, cog, corner: IVec2::ZERO }] });
                }
            }
        }
        rasters.sort_by(|a, b| a.cell().total_cmp(&b.cell()));

        let first = rasters
            .first()
            .ok_or_else(|| Error::in_file(folder, "has no tiles: files that end in .hgt, .tif, .asc, .bil or .flt"))?;
        let is_on_planet = |raster: &Raster| raster.georeference.lat_lon_at(DVec2::ZERO).is_some();
        if let Some(other) = rasters.iter().find(|raster| is_on_planet(raster) != is_on_planet(first)) {
            let (placed, unplaced) = if is_on_planet(first) { (first, other) } else { (other, first) };
            let message = format!(
                "its coordinate system is missing or not supported, so it cannot be placed beside {}; put a .prj file of the same name beside it",
                placed.tiles[0].path.display()
            );
            return Err(Error::in_file(&unplaced.tiles[0].path, message));
        }
        let mut mosaic = Self { is_on_planet: is_on_planet(first), rasters, range, middle: DVec2::ZERO };
        mosaic.middle = mosaic.find_middle();
        mosaic.check_origin(None).map_err(|message| Error::in_file(folder, message))?;
        Ok(mosaic)
    }

    fn find_middle(&self) -> DVec2 {
        let mut first_longitude = None;
        let mut place = |raster: &Raster, sample: DVec2| match raster.georeference.lat_lon_at(sample) {
            Some(LatLon { latitude, longitude }) => {
                // A mosaic may cross the antimeridian.
                let turns = ((longitude - *first_longitude.get_or_insert(longitude)) / 360.0).round();
                Some(DVec2::new(longitude - 360.0 * turns, latitude))
            }
            None => (!self.is_on_planet).then(|| raster.georeference.to_map.transform_point2(sample)),
        };
        let outlines = self
            .rasters
            .iter()
            .flat_map(|raster| raster.tiles.iter().flat_map(Raster::outline).map(move |at| (raster, at)));
        let [low, high] = extent_of(outlines.filter_map(|(raster, at)| place(raster, at)));
        (low + high) / 2.0
    }

    /// The latitude and longitude of its middle.
    pub fn middle(&self) -> Option<[f64; 2]> {
        self.is_on_planet.then_some([self.middle.y, self.middle.x])
    }

    /// Checks that a terrain of this mosaic can have this `origin`.
    pub fn check_origin(&self, origin: Option<[f64; 2]>) -> Result<(), String> {
        if origin.is_some() && !self.is_on_planet {
            return Err("`origin` is a latitude and a longitude, and these tiles have no coordinate system".into());
        }
        let frame = placement::Frame::new(self, origin);
        let distances = |raster: &Raster, tile: &Tile| {
            let places: Vec<_> = Raster::outline(tile).map(|at| frame.place_of(&raster.georeference, at)).collect();
            let [low, high] = extent_of(places.iter().flatten().copied());
            let farthest = places.iter().map(|place| place.map_or(f64::MAX, DVec2::length)).fold(0.0, f64::max);
            (DVec2::ZERO.max(low).min(high).length(), farthest)
        };
        let tiles =
            self.rasters.iter().flat_map(|raster| raster.tiles.iter().map(|tile| (tile, distances(raster, tile))));
        let tiles: Vec<_> = tiles.collect();
        let nearest = tiles.iter().map(|(_, (nearest, _))| *nearest).fold(f64::MAX, f64::min);
        if let (Some(_), Some([latitude, longitude]), true) = (origin, self.middle(), nearest > FARTHEST_ORIGIN) {
            return Err(format!(
                "`origin` is over 300 km from every tile; it is [latitude, longitude], and their middle is [{latitude:.2}, {longitude:.2}]"
            ));
        }
        // Blame the widest tile. A map of the whole planet moves the middle, which makes the other tiles seem too far
        // away.
        let too_far = tiles.iter().filter(|(_, (_, farthest))| *farthest >= WIDEST);
        too_far.max_by(|a, b| (a.1.1 - a.1.0).total_cmp(&(b.1.1 - b.1.0))).map_or(Ok(()), |(tile, _)| {
            Err(format!(
                "{} reaches over 4,000 km from {}; one terrain holds one part of a planet",
                tile.path.display(),
                if origin.is_some() { "`origin`" } else { "the middle of the tiles" }
            ))
        })
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.rasters.iter().flat_map(|raster| &raster.tiles).map(|tile| &*tile.path)
    }
}

impl Heightmap {
    /// Whether a path on disk is a folder with tiles in it, which can be read as one heightmap.
    pub fn is_folder_of_tiles(path: &Path) -> bool {
        path.is_dir() && prepare::tiles_in(&AssetFile::on_disk(path)).map_or(true, |tiles| !tiles.is_empty())
    }

    /// Lists the tiles of a folder that are not in the prepared format. Each entry has the tile's path, the name that
    /// its prepared copy would have in the folder, and that copy. A folder of prepared copies loads at once, and needs
    /// no cache.
    pub fn prepared_tiles(&self) -> Vec<(PathBuf, String, AssetFile)> {
        let tiles = self.mosaic.iter().flat_map(|mosaic| &mosaic.rasters).flat_map(|raster| &raster.tiles);
        let name =
            |tile: &Tile| format!("{}{}", tile.path.file_name().unwrap_or_default().display(), prepare::PREPARED);
        tiles
            .filter(|tile| *tile.cog.file != *tile.path)
            .map(|tile| (tile.path.clone(), name(tile), tile.cog.file.clone()))
            .collect()
    }
}

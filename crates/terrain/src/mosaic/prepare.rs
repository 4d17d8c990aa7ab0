//! Finding a folder's tiles, and turning each into a [prepared one](super::cog).

use orogen_core::derived::{DerivedCache, Key};
use orogen_core::{AssetFile, Assets, Error, Result, files};
use rayon::prelude::*;

use super::cog::{self, Cog, Description};
use crate::formats::{self, Sidecars};
use crate::geo::StoredGeoreference;
use crate::notes::Notes;
use crate::{HeightScale, ReadOptions};

/// The formats that can be georeferenced. Images are skipped, as a folder may also hold a drape or masks.
const EXTENSIONS: [&str; 8] = ["tif", "tiff", "hgt", "asc", "bil", "bip", "bsq", "flt"];
/// The suffix that a prepared copy adds to its tile's name. If a folder has both, only the copy is read.
pub(super) const PREPARED: &str = ".cog.tif";

/// Lists the tiles in a folder, sorted by name. A tile that is still in an archive is an error.
pub(super) fn tiles_in(folder: &AssetFile) -> Result<Vec<AssetFile>> {
    let names = folder.source().names_in(folder);
    let file = |name: &str| AssetFile::new(folder.source().clone(), folder.join(name));
    let is_tile =
        |name: &&String| !name.starts_with('.') && EXTENSIONS.contains(&files::extension(name.as_ref()).as_str());
    let tiles: Vec<_> = names.iter().filter(is_tile).collect();

    let stem = |name: &str| name.split('.').next().unwrap_or_default().to_lowercase();
    for name in names.iter().filter(|name| ["zip", "gz"].contains(&files::extension(name.as_ref()).as_str())) {
        if name.rsplit_once('.').is_some_and(|(inner, _)| is_tile(&&inner.to_owned()))
            && tiles.iter().all(|tile| stem(tile) != stem(name))
        {
            return Err(Error::in_file(&file(name), "this tile is still packed; unpack it into the folder"));
        }
    }
    let unprepared = tiles.into_iter().filter(|name| names.binary_search(&format!("{name}{PREPARED}")).is_err());
    Ok(unprepared.map(|name| file(name)).filter(AssetFile::is_file).collect())
}

/// Opens a tile's prepared form, which is the tile itself or a file in the derived data cache.
pub(super) fn prepared(tile: &AssetFile, assets: &Assets) -> Result<Cog> {
    /// The first bytes of a file go into the cache key, since two packs may give different files the same version.
    const HASHED_BYTES: u64 = 64 << 10;

    // An empty read records the file in an export's trace, even if the cache makes a real read unnecessary.
    tile.read_part(0..0)?;
    if let Some(own) = Cog::open(tile) {
        return Ok(own);
    }
    let sidecars = Sidecars::beside(tile);
    let mut inputs = Vec::new();
    for file in sidecars.paths().chain([tile]) {
        let metadata = file.source().metadata(file).unwrap_or_default();
        let bytes = file.read_part(0..if metadata.is_racy { u64::MAX } else { HASHED_BYTES })?;
        inputs.push((file.canonical()?, [metadata.length, metadata.version], bytes));
    }
    let key = Key::new("prepared tile", Description::VERSION.into(), |key| {
        for (path, identity, bytes) in inputs {
            key.list(path.as_os_str().as_encoded_bytes());
            key.value(identity);
            key.list(&bytes);
        }
    });
    DerivedCache::shared().file(key, "tif", Cog::open, || prepare(tile, &sidecars, assets))
}

fn prepare(tile: &AssetFile, sidecars: &Sidecars, assets: &Assets) -> Result<Vec<u8>> {
    let notes = Notes::about(tile);
    let (raster, _) = formats::read(tile, ReadOptions::default(), sidecars, &notes)
        .map_err(|error| if error.problems()[0].file.is_some() { error } else { Error::in_file(tile, error) })?;
    let (Some(georeference), HeightScale::Elevation { unit, offset, .. }) = (&raster.georeference, raster.scale) else {
        let message = "does not say where it lies and how high, so it cannot be a tile; give it its coordinates (a name \
            such as N42E001.hgt, or a world file), or take it out of the folder";
        return Err(Error::in_file(tile, message));
    };
    notes.report(assets, |_| false);

    let (voids, size) = (raster.find_voids(), raster.size);
    let metres = |index: usize| {
        if voids.contains(index) { f32::NAN } else { (offset + unit * f64::from(raster.samples.get(index))) as f32 }
    };
    let survey = |(low, high, is_whole): (f32, f32, bool), other: (f32, f32, bool)| {
        (low.min(other.0), high.max(other.1), is_whole && other.2)
    };
    let none = (f32::MAX, f32::MIN, true);
    let row = |y: usize| {
        let heights = (y * size.x as usize..(y + 1) * size.x as usize).map(metres).filter(|height| !height.is_nan());
        heights.map(|height| (height, height, f32::from((height as i16).max(-i16::MAX)) == height)).fold(none, survey)
    };
    let (low, high, is_whole_metres) = (0..size.y as usize).into_par_iter().map(row).reduce(|| none, survey);
    if low > high {
        return Err(Error::in_file(tile, "every sample is a void; take it out of the folder"));
    }
    let description = Description {
        orogen: Description::VERSION,
        site: StoredGeoreference::new(georeference),
        range: [low, high],
        is_whole_metres,
    };
    Ok(cog::write(&description, size, |at| metres((at.y * size.x + at.x) as usize)))
}

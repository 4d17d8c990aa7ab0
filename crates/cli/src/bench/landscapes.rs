//! The benchmarks of refined and streamed terrain, on generated tiles in SRTM's format.

use std::path::{Path, PathBuf};

use orogen::prelude::*;
use orogen::{ReadOptions, files, tell};

use super::scenes::Each;

/// The south-west corner of the tiles, in the Pyrenees' latitude.
const CORNER: (u32, u32) = (40, 1);

fn tile_name((row, column): (u32, u32)) -> String {
    format!("N{:02}E{:03}.hgt", CORNER.0 + row, CORNER.1 + column)
}

/// Writes `across`² tiles of one degree and `side` samples, unless an earlier run has written them. Returns their
/// folder.
///
/// The tiles repeat one eroded landscape, mirrored so that it has no seams. A slow swell makes each tile differ.
fn tiles(across: u32, side: u32) -> Result<PathBuf> {
    let folder = orogen::host::data_folder()?.join(format!(".bench/{across}x{across}-tiles-of-{side}"));
    let name = |tile| folder.join(tile_name(tile));
    let all = (0..across).flat_map(|row| (0..across).map(move |column| (row, column)));
    let missing: Vec<_> = all.filter(|tile| !name(*tile).is_file()).collect();
    if missing.is_empty() {
        return Ok(folder);
    }
    tell(format_args!(
        "Writing {} tiles into {}, where they are kept for the next run.",
        missing.len(),
        folder.display()
    ));
    let (cells, period) = (side - 1, (side - 1) / 6);
    let landscape = Landscape { side: period + 1, seed: 3, ..Landscape::default() }.heightmap()?.get();
    let fold = |index: u32| period - (index % (2 * period)).abs_diff(period);
    let swell = |degrees: f32| 150.0 * (2.3 * degrees).sin();
    for (row, column) in missing {
        let across: Vec<_> = (0..side).map(|x| (fold(x), swell(column as f32 + x as f32 / cells as f32))).collect();
        let mut bytes = Vec::with_capacity(2 * (side * side) as usize);
        for y in 0..side {
            let base = 900.0 + swell((row + 1) as f32 - y as f32 / cells as f32);
            let metres =
                across.iter().map(|(x, swell)| base + swell + landscape.level(*x, fold(y)) * (1500.0 / 65535.0));
            bytes.extend(metres.flat_map(|metres| (metres as i16).to_be_bytes()));
        }
        files::make_room_for(&name((row, column)))?;
        files::write_atomic(&name((row, column)), &bytes)?;
    }
    Ok(folder)
}

/// Refined ground with the default sky, biome, shadows and camera. `path` gives the camera's X and Z at a time, and it
/// stays `height` metres above the ground.
fn landscape(world: &mut World, data: &Path, height: f64, path: fn(f64) -> (f64, f64)) -> Result {
    *world.environment_mut() = Environment::default();
    let terrain = Terrain::load(&world.assets, data, ReadOptions::default())?.refined();
    world.spawn("terrain").with(terrain);
    world.spawn("sun").looking_at([1.0, -0.7, -0.5]).with(Light::directional(5.0));
    world.spawn("camera").with(Camera::default()).with(Each(move |me: &mut Object, time: f32| {
        let [(x, z), (ahead_x, ahead_z)] = [time, time + 0.1].map(|time| path(time.into()));
        let ground = me.world.precise_height_at(x, z).unwrap_or_default();
        me.set_precise_position([x, ground + height, z]);
        let way = vec2((ahead_x - x) as f32, (ahead_z - z) as f32).normalize();
        me.set_rotation(orogen::look_rotation(vec3(way.x, -0.1, way.y)).unwrap_or_default());
    }));
    Ok(())
}

/// A run at 6 m/s on one tile of 1,201², in a curve that turns by 10° a second.
pub(super) fn hike(world: &mut World) -> Result {
    let tile = tiles(1, 1201)?.join(tile_name((0, 0)));
    landscape(world, &tile, 1.7, |time| (2500.0 + 34.0 * (time / 5.7).sin(), 3000.0 + 34.0 * (time / 5.7).cos()))
}

/// A flight at 200 m/s and 150 m above the ground, across the middle of a folder of about `count` tiles of 3,601².
pub(super) fn flight(world: &mut World, count: u32) -> Result {
    landscape(world, &tiles(count.isqrt(), 3601)?, 150.0, |time| (160.0 * time - 800.0, 120.0 * time - 600.0))
}

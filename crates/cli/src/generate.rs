//! `orogen generate`: a heightmap from a seed.

use std::path::PathBuf;

use clap::value_parser;
use orogen::{Erosion, Error, Heightmap, Landscape, Result, Terrain};

use crate::args::heightmap_name;

#[derive(clap::Args)]
pub struct Options {
    /// A new 16-bit .png, .raw or .r16, or a float .exr
    #[arg(short, long, value_name = "OUT", value_parser = heightmap_name)]
    output: PathBuf,
    /// Samples along each side
    #[arg(long, value_name = "N", default_value_t = 1025, value_parser = value_parser!(u32).range(2..=i64::from(Landscape::MAX_SIDE)))]
    side: u32,
    /// Which landscape
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
    /// Rounds of erosion
    #[arg(long, value_name = "N", default_value_t = Erosion::default().rounds, value_parser = value_parser!(u32).range(..=1000))]
    erosion: u32,
}

pub fn run(&Options { ref output, side, seed, erosion }: &Options) -> Result {
    if output.exists() {
        return Err(Error::in_file(output, "it exists already; remove it, or give `-o` another name"));
    }
    let height_range = Some([0.0, (side - 1) as f32 / 5.0]);
    let mut terrain = Terrain { height_range, ..Terrain::new(Heightmap::generate(side, seed)?) };
    terrain.erode(Erosion { rounds: erosion, seed, ..Erosion::default() })?;
    let heightmap = terrain.heightmap.get();
    heightmap.export(output)?;
    let [low, high] = heightmap.level_range();
    crate::print(format_args!("{}: suits --cell-size 1,1 --height-range {low:.1},{high:.1}", output.display()))
}

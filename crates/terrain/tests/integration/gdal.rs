//! Files written by GDAL, against what GDAL and PROJ read from them. See `tools/gdal-samples`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use glam::DVec2;
use orogen_core::Assets;
use orogen_terrain::{HeightScale, Heightmap, Refine, Terrain};
use serde::Deserialize;

#[derive(Deserialize)]
struct Truth {
    file: String,
    about: String,
    size: [u32; 2],
    cell_size: DVec2,
    first_sample: Place,
    /// In metres, row by row from the north-west. A void is `None`.
    heights: Vec<Option<f64>>,
}

#[derive(Deserialize)]
struct Place {
    latitude: f64,
    longitude: f64,
}

fn compare(folder: &Path, truth: &Truth) -> Result<(), String> {
    let require = |holds: bool, message: String| if holds { Ok(()) } else { Err(message) };
    let map = Assets::default().load_file::<Heightmap>(&folder.join(&truth.file)).map_err(|it| it.to_string())?.get();
    require(map.size().to_array() == truth.size, format!("its size is {}", map.size()))?;
    let HeightScale::Elevation { cell_size: Some(cell_size), unit, offset } = map.scale() else {
        return Err(format!("it was read as {:?}", map.scale()));
    };
    let error = (cell_size / truth.cell_size - 1.0).abs().max_element();
    require(error <= 0.01, format!("its cells are {cell_size}, not {}", truth.cell_size))?;

    for (expected, index) in truth.heights.iter().zip(0..) {
        let (column, row) = (index % truth.size[0], index / truth.size[0]);
        let found = (!map.is_void(column, row)).then(|| offset + unit * f64::from(map.level(column, row)));
        let is_near =
            |(found, expected): (f64, f64)| (found - expected).abs() <= 1e-5 * (expected.abs() + offset.abs() + 1.0);
        if found != *expected && !found.zip(*expected).is_some_and(is_near) {
            return Err(format!("column {column}, row {row} is {found:?}, not {expected:?}"));
        }
    }

    // Both ways between the grid and the globe, to within a quarter of a cell.
    let georeference = map.georeference().ok_or("it has no georeference")?;
    let Place { latitude, longitude } = truth.first_sample;
    let first = georeference.sample_at(orogen_terrain::LatLon { latitude, longitude });
    require(first.is_some_and(|at| at.length() < 0.25), format!("its first sample is at {first:?}: {georeference:?}"))?;
    let back = georeference.lat_lon_at(DVec2::ONE).and_then(|place| georeference.sample_at(place));
    require(back.is_some_and(|at| at.distance(DVec2::ONE) < 0.25), format!("sample 1, 1 came back as {back:?}"))
}

fn samples() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../scripts/gdal-samples");
        let output = Command::new(script).stderr(Stdio::inherit()).output().unwrap();
        assert!(output.status.success(), "scripts/gdal-samples failed");
        PathBuf::from(String::from_utf8(output.stdout).unwrap().trim())
    });
    &FOLDER
}

#[test]
#[ignore = "installs rasterio from PyPI to write its files"]
fn a_mosaics_seams_and_distances_agree_with_gdal() {
    #[derive(Deserialize)]
    struct Mosaic {
        /// X, Z and height.
        seams: Vec<[f64; 3]>,
        /// The latitudes and longitudes of points that are 300 km apart.
        lines: Vec<[f64; 4]>,
    }

    let Mosaic { seams, lines } =
        serde_json::from_slice(&std::fs::read(samples().join("mosaic.json")).unwrap()).unwrap();
    let terrain = Terrain::load(&Assets::default(), &samples().join("tiles"), Default::default()).unwrap();
    // With no refinement, the triangles of 21 m cells cut the corners of GDAL's bicubic surface.
    for refine in [None, Some(Refine { roughness: 0.0, ..Refine::default() })] {
        let surface = Terrain { refine, ..terrain.clone() }.surface();
        let errors =
            seams.iter().map(|[x, z, height]| (surface.height_below(DVec2::new(*x, *z)).unwrap() - height).abs());
        let worst = errors.fold(0.0, f64::max);
        println!("the worst of {} points on the seams is off by {worst:.3} m", seams.len());
        assert!(seams.len() > 2000 && worst < 1.0, "{worst}");
    }
    let place =
        |latitude, longitude| terrain.surface().place_at(orogen_terrain::LatLon { latitude, longitude }).unwrap();
    let worst = lines
        .iter()
        .map(|[a, b, c, d]| (place(*a, *b).distance(place(*c, *d)) / 300e3 - 1.0).abs())
        .fold(0.0, f64::max);
    println!("the worst distance is off by {:.3}%", 100.0 * worst);
    assert!(worst < 0.002);
}

#[test]
#[ignore = "installs rasterio from PyPI to write its files"]
fn ground_size_heights_and_voids_agree_with_gdal() {
    let folder = samples();
    let truths: Vec<Truth> = serde_json::from_slice(&std::fs::read(folder.join("truth.json")).unwrap()).unwrap();
    assert!(truths.len() >= 200);

    let failure =
        |truth: &Truth| compare(folder, truth).err().map(|why| format!("{}: {why}\n    {}", truth.file, truth.about));
    let failures: Vec<_> = truths.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{} of {} disagree:\n{}", failures.len(), truths.len(), failures.join("\n"));
}

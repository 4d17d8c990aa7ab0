use std::path::PathBuf;

use orogen_core::Assets;
use orogen_terrain::{Encoding, HeightScale, Heightmap, ReadOptions};

#[test]
#[ignore = "needs the public data in OROGEN_TEST_DATA"]
fn every_real_file_agrees_with_independent_readers() {
    let folder = PathBuf::from(std::env::var_os("OROGEN_TEST_DATA").unwrap()).join("heightmaps");
    let truth: serde_json::Value = serde_json::from_slice(&std::fs::read(folder.join("truth.json")).unwrap()).unwrap();
    let files = truth["files"].as_object().unwrap();
    assert!(files.len() >= 15);
    for (name, truth) in files {
        let encodings = [("terrarium", Encoding::Terrarium), ("terrain_rgb", Encoding::TerrainRgb)];
        let encoding = encodings.into_iter().find(|(word, _)| name.contains(word)).map(|(_, encoding)| encoding);
        let map = Heightmap::load_with(&Assets::default(), &folder.join(name), ReadOptions { encoding, samples: None })
            .unwrap()
            .get();

        let whole = |value: &serde_json::Value| value.as_u64().unwrap() as u32;
        let tolerance = if name.ends_with(".jpg") { 2.0 } else { 2e-4 };
        let agrees = |found: f32, expected: &serde_json::Value| {
            (f64::from(found) - expected.as_f64().unwrap()).abs() <= tolerance
        };
        assert_eq!(
            [map.size().x, map.size().y, map.void_count() as u32],
            ["width", "height", "nodata_count"].map(|key| whole(&truth[key])),
            "{name}"
        );
        assert!(
            agrees(map.level_range()[0], &truth["min"]) && agrees(map.level_range()[1], &truth["max"]),
            "{name}: {:?}",
            map.level_range()
        );
        for sample in truth["samples"].as_object().unwrap().values() {
            let (column, row, height) = (whole(&sample["column"]), whole(&sample["row"]), &sample["height"]);
            assert!(
                map.is_void(column, row) == height.is_null()
                    && (height.is_null() || agrees(map.level(column, row), height)),
                "{name} at {sample}"
            );
        }
        let cell_size = if let HeightScale::Elevation { cell_size, .. } = map.scale() { cell_size } else { None };
        let expected: Option<[f64; 2]> = serde_json::from_value(truth["cell_size_m"].clone()).unwrap();
        assert!(
            cell_size.is_some() == expected.is_some()
                && cell_size.zip(expected).is_none_or(|(a, b)| a.abs_diff_eq(b.into(), 0.002)),
            "{name}: {cell_size:?}"
        );
    }
}

#[test]
#[ignore = "needs the public data in OROGEN_TEST_DATA"]
fn refined_mountains_stay_within_four_metres_of_their_survey() {
    let file = std::path::Path::new(&std::env::var_os("OROGEN_TEST_DATA").unwrap()).join("heightmaps/N42E001.hgt");
    let terrain =
        orogen_terrain::Terrain::load(&orogen_core::Assets::default(), &file, Default::default()).unwrap().refined();
    let (error, bias) = crate::refinement::error_and_bias(&terrain, 2000);
    println!("off by {error:.2} m in the mean, with a bias of {bias:.3} m");
    assert!(error < 4.0 && bias.abs() < 0.2);
}

//! Erosion against what must hold of rivers and of slides.

use orogen_terrain::{Erosion, Terrain};

use crate::formats::grid;
use crate::rough;

fn heights(terrain: &Terrain) -> Vec<f32> {
    let (surface, size) = (terrain.surface(), terrain.heightmap.get().size());
    let level = |column, row| f64::from(surface.heightmap.level(column, row));
    grid(size.x, size.y, |column, row| (surface.origin.y + surface.step.y * level(column, row)) as f32)
}

fn eroded(terrain: &Terrain, erosion: Erosion) -> Vec<f32> {
    let mut terrain = terrain.clone();
    terrain.erode(erosion).unwrap();
    heights(&terrain)
}

#[test]
fn a_tower_slides_to_the_talus_angle_and_keeps_its_volume() {
    let tower = Terrain::from_fn(41, 41, 2.0, |x, z| if x.abs().max(z.abs()) < 5.0 { 30.0 } else { 0.0 }).unwrap();
    let heap = eroded(&tower, Erosion { rounds: 600, water: 0.0, talus_angle: 35.0, seed: 0 });
    assert!((heap.iter().sum::<f32>() - 25.0 * 30.0).abs() < 0.01);
    let steepest = heap.windows(2).map(|pair| (pair[0] - pair[1]).abs() / 2.0).fold(0.0, f32::max);
    assert!((steepest.atan().to_degrees() - 35.0).abs() < 0.5, "{steepest}");
}

#[test]
fn water_only_lowers_digs_no_deeper_than_the_lowest_ground_and_follows_its_seed() {
    let hills = rough(70, 50, [3.0, 2.0], 60.0);
    let by_water = |seed| eroded(&hills, Erosion { talus_angle: 90.0, seed, ..Erosion::default() });
    let (before, after) = (heights(&hills), by_water(1));
    let lowest = before.iter().copied().fold(f32::MAX, f32::min);
    assert!(std::iter::zip(&before, &after).all(|(before, after)| (lowest..=*before).contains(after)));
    assert!(after != before && after == by_water(1) && after != by_water(2));
}

#[test]
fn a_valleys_floor_is_cut_far_more_than_its_rim() {
    let valley = Terrain::from_fn(41, 81, 1.0, |x, z| 0.3 * x.abs() - 0.1 * z).unwrap();
    let (before, after) = (heights(&valley), eroded(&valley, Erosion::default()));
    let cut = |column: usize| before[41 * 40 + column] - after[41 * 40 + column];
    assert!(cut(20) > 4.0 * cut(0) && cut(0) > 0.0, "{} and {}", cut(20), cut(0));
}

#[test]
fn unsound_settings_are_refused() {
    let error = rough(9, 9, [1.0; 2], 1.0).erode(Erosion { water: f32::NAN, ..Erosion::default() }).unwrap_err();
    assert!(error.to_string().contains("`water` must be"));
}

#[test]
fn a_scene_generates_its_terrain_reports_progress_and_saves_the_settings_until_it_is_sculpted() {
    use orogen_scene::Scenes;
    use orogen_terrain::{Ground, Sculpt, Stroke};

    let heard = std::sync::Arc::new(std::sync::Mutex::new(Vec::new()));
    let log = heard.clone();
    let _listening = orogen_core::progress::listen(move |job, share| log.lock().unwrap().push((job.to_owned(), share)));
    let (folder, mut world) = (tempfile::tempdir().unwrap(), crate::world_of(None));
    world.assets.set_root(folder.path());
    let scene =
        |terrain: &str| format!(r#"{{"version": 1, "objects": [{{"components": {{"terrain": {{{terrain}}}}}}}]}}"#);
    let settings = r#""generate": {"side": 65, "seed": 3, "erosion": {"rounds": 4}}"#;
    world.add_scene_text(&scene(&format!(r#"{settings}, "height_range": [0, 12.8]"#))).unwrap();
    let erosion: Vec<_> =
        heard.lock().unwrap().iter().filter(|(job, _)| job == "eroding terrain").map(|(_, share)| *share).collect();
    assert_eq!(erosion, [0.25, 0.5, 0.75, 1.0]);

    let mut by_hand = Terrain {
        height_range: Some([0.0, 12.8]),
        ..Terrain::new(orogen_terrain::Heightmap::generate(65, 3).unwrap())
    };
    by_hand.erode(Erosion { rounds: 4, ..Erosion::default() }).unwrap();
    for x in (-32..32).map(|x| x as f32) {
        assert!((world.height_at(x, 5.0).unwrap() - by_hand.surface().height_at(x, 5.0).unwrap()).abs() < 1e-3);
    }
    let saved = |world: &mut orogen_core::World| {
        world.save_scene("a.json").unwrap();
        std::fs::read_to_string(folder.path().join("a.json")).unwrap()
    };
    assert!(
        saved(&mut world).replace([' ', '\n'], "").contains(&settings.replace(' ', ""))
            && !folder.path().join("a.assets").exists()
    );
    world.sculpt(glam::Vec2::ZERO, 5.0, Stroke::Raise(1.0)).unwrap();
    assert!(!saved(&mut world).contains("generate") && folder.path().join("a.assets").exists());

    for (terrain, expected) in [("", "give either `heightmap`"), (r#""generate": {"side": 9000}"#, "8193")] {
        let error = world.add_scene_text(&scene(terrain)).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

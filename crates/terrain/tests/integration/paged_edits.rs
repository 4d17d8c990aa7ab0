//! Brushes on refined ground.

use glam::{Vec2, Vec3, vec2};
use orogen_core::{Assets, Component, World};
use orogen_scene::Scenes;
use orogen_terrain::{Biome, Ground, GroundBackup, GroundEdits, Paint, Refine, Sculpt, Stroke, Terrain};

use crate::refinement::mountains;
use crate::{terrain_of, world_of};

fn pages(world: &mut World) -> usize {
    terrain_of(world).edits.as_ref().map_or(0, |edits| edits.get().page_count())
}

fn edited() -> World {
    let mut world = world_of(Terrain { biome: Some(Biome::Temperate), ..mountains() });
    world.sculpt(vec2(100.0, 50.0), 3.0, Stroke::Raise(1.5)).unwrap();
    world.paint(vec2(-300.0, 20.0), 4.0, "rock", 1.0).unwrap();
    world.paint(vec2(-300.0, 26.0), 4.0, "meadow", 1.0).unwrap();
    world.cut_hole(vec2(700.0, 700.0), 2.0).unwrap();
    world
}

#[test]
fn a_small_brush_works_and_costs_only_the_pages_under_it() {
    let (before, mut world) = (world_of(mountains()), edited());
    let rise = |x: f32| world.height_at(x, 50.0).unwrap() - before.height_at(x, 50.0).unwrap();
    assert!((rise(100.0) - 1.5).abs() < 0.01 && (rise(101.5) - 0.75).abs() < 0.06 && rise(104.0) == 0.0);
    assert!(
        (world.raycast_ground(Vec3::new(100.0, 5000.0, 50.0), Vec3::NEG_Y).unwrap().point.y
            - world.height_at(100.0, 50.0).unwrap())
        .abs()
            < 1e-3
    );
    assert_eq!([20.0, 26.0].map(|z| world.layer_at(-300.0, z).unwrap()), ["rock", "meadow"]);
    assert_eq!([700.0, 703.0].map(|x| world.height_at(x, 700.0).is_some()), [false, true]);
    assert!((3..=8).contains(&pages(&mut world)));

    world.fill_hole(vec2(700.0, 700.0), 2.0).unwrap();
    world.erase_paint(vec2(-300.0, 20.0), 30.0, 1.0).unwrap();
    assert!(
        world.height_at(700.0, 700.0).is_some()
            && world.layers_at(-300.0, 20.0).iter().all(|(name, share)| name != "rock" || *share < 1.0)
    );
    assert!(world.sculpt(Vec2::ZERO, 2900.0, Stroke::Raise(1.0)).unwrap_err().to_string().contains("within 2048 m"));
}

#[test]
fn flattening_takes_the_refined_detail_away_and_scatter_can_be_erased() {
    let mut world = edited();
    let level = world.height_at(0.0, 0.0).unwrap();
    (0..30).for_each(|_| world.sculpt(Vec2::ZERO, 30.0, Stroke::Flatten { height: level, strength: 1.0 }).unwrap());
    assert!((-10..10).all(|x| (world.height_at(x as f32, 3.3).unwrap() - level).abs() < 1e-3));

    let trees = |world: &World, center| world.scattered_near(center, 40.0).iter().filter(|it| it.kind == 0).count();
    let wood =
        (0..20).map(|step| vec2(step as f32 * 100.0, -400.0)).find(|center| trees(&world, *center) > 30).unwrap();
    (0..4).for_each(|_| world.erase_scatter(wood, 90.0, 0, 1.0).unwrap());
    assert_eq!(trees(&world, wood), 0);
    (0..4).for_each(|_| world.paint_scatter(wood, 90.0, 0, 1.0).unwrap());
    assert!(trees(&world, wood) > 30);
}

#[test]
fn edits_are_saved_small_beside_the_scene_and_come_back_exactly() {
    let (world, folder) = (edited(), tempfile::tempdir().unwrap());
    world.save_scene(folder.path().join("main.json")).unwrap();
    let files: Vec<_> =
        std::fs::read_dir(folder.path().join("main.assets")).unwrap().map(|it| it.unwrap().path()).collect();
    let bytes = std::fs::read(&files[0]).unwrap();
    assert!(files.len() == 1 && bytes.len() < 3000, "{files:?} {}", bytes.len());

    let mut again = world_of(None);
    again.switch_scene(folder.path().join("main.json")).unwrap();
    for (x, z) in [(100.3, 50.4), (-300.0, 22.5), (700.0, 700.0)] {
        assert_eq!((again.height_at(x, z), again.layers_at(x, z)), (world.height_at(x, z), world.layers_at(x, z)));
    }
    again.sculpt(vec2(100.0, 50.0), 3.0, Stroke::Raise(1.0)).unwrap();
    assert_eq!(std::fs::read(&files[0]).unwrap(), bytes);
    terrain_of(&mut again).refine = Some(Refine { cell_size: 2.0, ..Refine::default() });
    assert!(terrain_of(&mut again).check().unwrap_err().contains("other cells"));

    for length in (0..bytes.len()).step_by(7) {
        std::fs::write(&files[0], &bytes[..length]).unwrap();
        assert!(
            Assets::default()
                .load_file::<GroundEdits>(&files[0])
                .is_err_and(|error| error.to_string().contains("damaged"))
        );
    }
}

#[test]
fn a_backup_takes_strokes_back_and_only_their_samples_count_as_changed() {
    let (mut world, mut backup) = (edited(), GroundBackup::default());
    let (before, revision) = (world.height_at(0.0, 0.0), terrain_of(&mut world).surface().revision());
    backup.cover(&world, Vec2::ZERO, 10.0);
    world.sculpt(Vec2::ZERO, 10.0, Stroke::Lower(4.0)).unwrap();
    let (after, changed) =
        (world.height_at(0.0, 0.0), terrain_of(&mut world).surface().changed_since(revision).unwrap());
    assert!(after < before && changed.len() == 1 && changed[0].size().max_element() < 24);
    for expected in [before, after] {
        backup.flip();
        assert_eq!(world.height_at(0.0, 0.0), expected);
    }
}

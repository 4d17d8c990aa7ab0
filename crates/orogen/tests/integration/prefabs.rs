//! Prefabs and background loading with real files: models, heightmaps and the picture.

use std::fs;
use std::path::Path;
use std::sync::mpsc::channel;

use orogen::prelude::*;
use orogen::{Asset, LiveReload, Loading, Prefab, Prefabs, progress};
use serde_json::{Value, json};

use crate::stage::*;

fn put(folder: &Path, name: &str, objects: Value) {
    fs::write(folder.join(name), json!({"version": 1, "objects": objects}).to_string()).unwrap();
}

fn instance(id: &str, x: f32, file: &str) -> Value {
    json!({"id": id, "position": [x, 0, 0], "components": {"prefab": {"file": file}}})
}

/// A glTF of four meshes, each one triangle, and a heightmap of 2 × 2 samples.
fn with_art() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let corners = [0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes);
    let gltf = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "leaf.bin", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": vec![json!({"primitives": [{"attributes": {"POSITION": 0}}]}); 4],
        "nodes": (0..4).map(|mesh| json!({"name": "leaf", "mesh": mesh})).collect::<Value>(),
        "scenes": [{"nodes": [0, 1, 2, 3]}],
    });
    fs::create_dir(folder.path().join("art")).unwrap();
    fs::write(folder.path().join("art/leaf.bin"), corners.as_flattened()).unwrap();
    fs::write(folder.path().join("art/bush.gltf"), gltf.to_string()).unwrap();
    fs::write(folder.path().join("art/hill.raw"), [0x00, 0xff].repeat(4)).unwrap();
    let terrain = json!({"heightmap": "hill.raw", "encoding": "u16le", "samples": [2, 2], "height_range": [0, 65535]});
    let objects = json!([
        {"id": "bush", "components": {"model": {"file": "bush.gltf"}}},
        {"id": "hill", "components": {"terrain": terrain}},
    ]);
    put(folder.path(), "art/island.json", objects);
    folder
}

#[test]
fn saving_a_prefab_changes_the_picture_but_for_what_is_overridden() {
    let folder = tempfile::tempdir().unwrap();
    let card = |color: Value, active| {
        let material = json!({"shading": "unlit", "color": color});
        let components = json!({"mesh_renderer": {"mesh": "quad", "material": "paint"}});
        let objects = json!([{"id": "card", "active": active, "components": components}]);
        let file = json!({"version": 1, "materials": {"paint": material}, "objects": objects});
        fs::write(folder.path().join("card.json"), file.to_string()).unwrap();
    };
    card(json!([1, 0, 0]), false);
    put(folder.path(), "frame.json", json!([instance("inner", 0.0, "card.json")]));
    let lowered = json!({"parent": "right", "node": "inner/card", "position": [0, -0.5, 0], "active": true});
    put(folder.path(), "scene.json", json!([instance("right", 0.5, "frame.json"), lowered]));

    let (mut game, mut reload) = (flat_game(), LiveReload::default());
    game.world.assets.set_root(folder.path());
    game.world.add_scene("scene").unwrap();
    *game.world.environment_mut() = plain(Color::BLACK, Color::BLACK);
    game.world.spawn_prefab("card").unwrap().at([-0.5, 0.5, 0.0]);
    let quarters = |game: &mut Game| pixels(&game.light(2)).map(|(_, _, light)| light).collect::<Vec<_>>();
    assert!(reload.poll(&mut game.world).is_empty());
    assert_eq!(quarters(&mut game), [Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, Vec3::X]);

    // Of another length, so it is noticed however coarse the file system's clock is.
    card(json!([0, 0, 1]), true);
    let outcomes: Vec<_> = (0..2).flat_map(|_| reload.poll(&mut game.world)).map(|(_, outcome)| outcome).collect();
    assert_eq!((outcomes, quarters(&mut game)), (vec![Ok(())], vec![Vec3::Z, Vec3::ZERO, Vec3::ZERO, Vec3::Z]));
}

#[test]
fn a_prefabs_model_and_terrain_are_found_beside_it_and_overridden() {
    let folder = with_art();
    let objects = json!([
        instance("a", 0.0, "art/island.json"),
        instance("b", 10.0, "art/island.json"),
        {"parent": "b", "node": "hill", "overrides": {"terrain": {"encoding": "u16be"}}},
        {"parent": "b", "node": "bush/leaf_2", "active": false},
    ]);
    put(folder.path(), "scene.json", objects);
    let mut texts = Vec::new();
    for _ in 0..2 {
        let game = Game::open(folder.path().join("scene.json")).unwrap();
        let world = &game.world;
        let heights = [0.0, 10.0].map(|x| world.height_at(x, 0.0).unwrap().round());
        assert_eq!(heights, [f32::from(0xff00u16), f32::from(0x00ffu16)]);
        let shown = world.objects().filter(|object| object.has::<MeshRenderer>() && object.is_active());
        assert_eq!(shown.count(), 7);
        world.save_scene("scene.json").unwrap();
        texts.push(fs::read_to_string(folder.path().join("scene.json")).unwrap());
    }
    assert!(texts[0] == texts[1] && !texts[0].contains("hill.raw") && !texts[0].contains("bush.gltf"), "{}", texts[0]);
}

#[test]
fn each_kind_of_asset_loads_in_the_background() {
    fn polled<T: Asset>(loading: Loading<T>) -> std::sync::Arc<T> {
        std::iter::repeat_with(std::thread::yield_now).find_map(|()| loading.poll()).unwrap().unwrap().get()
    }

    let (folder, game) = (with_art(), Game::new());
    let image = Image::from_fn(3, 2, |_, _| Color::WHITE);
    fs::write(folder.path().join("white.png"), image.to_file().unwrap().1).unwrap();
    let assets = &game.world.assets;
    assets.set_root(folder.path());
    assert_eq!(polled(assets.load_in_background::<Model>("art/bush.gltf")).nodes.len(), 4);
    assert_eq!(polled(assets.load_in_background::<Prefab>("art/island.json")).object_count(), 6);
    assert_eq!(polled(assets.load_in_background::<Image>("white.png")).width, 3);
    assert_eq!(polled(assets.load_in_background::<Heightmap>("white.png")).size().x, 3);
}

#[test]
fn a_model_tells_of_its_progress_mesh_by_mesh() {
    let (folder, game, (tell, heard)) = (with_art(), Game::new(), channel());
    let _listening = progress::listen(move |job, share| tell.send((job.to_owned(), share)).unwrap());
    game.world.assets.load_file::<Model>(&folder.path().join("art/bush.gltf")).unwrap();
    let heard: Vec<_> = heard.try_iter().collect();
    assert!(heard.iter().all(|(job, _)| job == "reading bush.gltf"));
    assert!(heard[0].1 < 0.1 && heard.len() >= 6 && heard.iter().any(|(_, share)| *share == 1.0), "{heard:?}");
}

#[test]
fn the_manuals_street_has_its_lamps() {
    let folder = tempfile::tempdir().unwrap();
    let blocks = include_str!("../../../../docs/prefabs.md").split("```json\n").skip(1);
    for (name, block) in ["lamp.json", "street.json"].into_iter().zip(blocks) {
        fs::write(folder.path().join(name), block.split("```").next().unwrap()).unwrap();
    }
    let game = Game::open(folder.path().join("street.json")).unwrap();
    let lights = game.world.objects().filter_map(|it| Some((it.position().x, it.get::<Light>()?.intensity)));
    assert_eq!(lights.collect::<Vec<_>>(), [(-4.0, 5.0), (4.0, 20.0)]);
}

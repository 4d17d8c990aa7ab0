//! Models in a running game.

use std::fs;

use orogen::prelude::*;
use orogen::{Asset, Influences, LiveReload, ModelNode, Primitive, Skin};

use crate::stage::*;

/// A folder with `card.obj`, which fills the view of a [`flat_game`] and glows red, as the game's root.
fn card_for(game: &Game) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let obj = "mtllib card.mtl\no card\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nusemtl glow\nf 1 2 3 4";
    fs::write(folder.path().join("card.obj"), obj).unwrap();
    fs::write(folder.path().join("card.mtl"), "newmtl glow\nmap_Ke red.png").unwrap();
    fs::write(folder.path().join("red.png"), Image::from_fn(8, 8, |_, _| Color::RED).to_file().unwrap().1).unwrap();
    game.world.assets.set_root(folder.path());
    folder
}

fn spawn_card(game: &mut Game) -> GameObject {
    let model = game.world.assets.load::<Model>("card.obj").unwrap();
    game.world.spawn("model").with(ModelInstance::new(model)).id()
}

#[test]
fn a_layer_set_on_a_models_root_hides_its_meshes_from_a_camera() {
    let mut game = flat_game();
    let _folder = card_for(&game);
    spawn_card(&mut game);
    game.camera().layers = Layer::DEFAULT.into();
    assert_eq!(game.middle(), Vec3::X);
    let layer = game.world.layers.define("hidden").unwrap();
    game.object("model").set_layer(layer);
    assert_eq!(game.middle(), Vec3::ZERO);
}

#[test]
fn a_mesh_that_its_bone_moves_ten_metres_into_view_is_drawn() {
    let mut mesh = Mesh::quad();
    mesh.positions.iter_mut().for_each(|position| position.x -= 10.0);
    let influences = Influences::new(mesh.positions.iter().map(|_| [(0, 1.0)]));
    let bone =
        ModelNode { transform: Transform { position: 10.0 * Vec3::X, ..Transform::IDENTITY }, ..ModelNode::default() };
    let model = Model {
        nodes: vec![bone, ModelNode { mesh: Some(0), skin: Some(0), ..ModelNode::default() }],
        meshes: vec![vec![Primitive { mesh: mesh.into(), material: None, influences, targets: Vec::new() }]],
        skins: vec![Skin { joints: vec![0], inverse_binds: vec![Default::default()] }],
        ..Model::default()
    };
    let mut game = flat_game();
    game.world.spawn("model").with(ModelInstance::new(model).with_material("*", Material::unlit(Color::GREEN)));
    assert_eq!(covered(&game.light(16)), 64);
}

#[test]
fn a_model_follows_its_files_and_keeps_the_last_good_version() {
    let (mut game, mut reload) = (flat_game(), LiveReload::default());
    let folder = card_for(&game);
    spawn_card(&mut game);
    let card = game.world.find("card");
    assert!(reload.poll(&mut game.world).is_empty());
    // Each has another length, so the file system's clock doesn't matter.
    for (name, contents, is_sound, expected) in [
        ("card.mtl", "newmtl glow\nKe 0 1 0", true, Vec3::Y),
        ("card.obj", "v 0 0", false, Vec3::Y),
        ("card.obj", "o card\nv 5 0 0\nv 6 0 0\nv 5 1 0\nf 1 2 3", true, Vec3::ZERO),
    ] {
        fs::write(folder.path().join(name), contents).unwrap();
        assert!(reload.poll(&mut game.world).is_empty());
        assert_eq!(reload.poll(&mut game.world)[0].1.is_ok(), is_sound);
        assert_eq!((game.middle(), game.world.find("card")), (expected, card));
    }
}

#[test]
fn a_model_loads_on_another_thread_and_is_then_the_worlds() {
    let mut game = Game::new();
    let (_folder, assets) = (card_for(&game), game.world.assets.clone());
    let loaded = std::thread::spawn(move || assets.load::<Model>("card.obj")).join().unwrap().unwrap();
    let root = spawn_card(&mut game);
    assert_eq!(game.world.get::<ModelInstance>(root).unwrap().file, loaded);
}

#[test]
fn loading_and_dropping_a_model_a_thousand_times_leaves_nothing_behind() {
    let mut game = flat_game();
    let _folder = card_for(&game);
    game.world.assets.set_cache_budget(0);
    let usage = |game: &mut Game| {
        game.light(4);
        let stats = game.stats();
        [
            stats.objects,
            stats.meshes,
            stats.materials,
            stats.textures,
            stats.asset_bytes,
            game.world.object_count() as u64,
        ]
    };
    // The renderer keeps what it makes for its first material.
    let root = spawn_card(&mut game);
    usage(&mut game);
    game.world.destroy(root);
    let (empty, mut first) = (usage(&mut game), None);
    for _ in 0..1000 {
        let root = spawn_card(&mut game);
        let loaded = usage(&mut game);
        assert!(loaded == *first.get_or_insert(loaded) && loaded[4] > empty[4], "{loaded:?} {first:?}");
        let mesh = game.object("card").get::<MeshRenderer>().unwrap().mesh.downgrade();
        game.world.destroy(root);
        game.step().unwrap();
        assert!(mesh.upgrade().is_none() && game.world.assets.files().is_empty());
    }
    assert_eq!((usage(&mut game), &empty[..3]), (empty, &[0; 3][..]));
}

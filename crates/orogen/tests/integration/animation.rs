//! Animators in a game, on the manual's scene and on real models.

use std::path::PathBuf;

use orogen::prelude::*;
use orogen::{Animation, Animator, Deformed};

fn data(file: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("OROGEN_TEST_DATA").unwrap()).join(file)
}

const FOX: &str = "gltf/Fox/glTF-Binary/Fox.glb";

#[test]
fn opening_a_scene_checks_its_animators() {
    let folder = tempfile::tempdir().unwrap();
    let scene = r#"{"version": 1, "objects": [{"id": "fox", "components": {
        "animator": {"play": "Run"}, "model": {"file": "still.gltf"}}}]}"#;
    let model = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{}]}"#;
    std::fs::write(folder.path().join("still.gltf"), model).unwrap();
    std::fs::write(folder.path().join("scene.json"), scene).unwrap();
    let error = Game::open(folder.path().join("scene.json")).err().unwrap().to_string();
    assert!(error.ends_with("scene.json:2:30: objects[0].components.animator.play: the model has no clips"), "{error}");
}

#[test]
#[ignore = "needs the public data in OROGEN_TEST_DATA"]
fn every_clip_of_real_models_plays_as_the_reference_has_it() {
    for file in [
        FOX,
        "gltf/RiggedFigure/glTF-Binary/RiggedFigure.glb",
        "gltf/InterpolationTest/glTF-Binary/InterpolationTest.glb",
        "gltf/AnimatedMorphCube/glTF-Binary/AnimatedMorphCube.glb",
        "obj-fbx/ufbx/blender_279_sausage_7400_binary.fbx",
    ] {
        let mut game = Game::new();
        let handle = game.world.assets.load_file::<Model>(&data(file)).unwrap();
        let model = handle.get();
        assert!(!model.clips.is_empty());
        for (index, clip) in model.clips.iter().enumerate() {
            let root = game.world.spawn("").with(ModelInstance::new(&handle)).with(Animator::new(index).once()).id();
            for (frames, time) in [(0, 0.0), (7, 7.0 / 60.0), (40, 47.0 / 60.0)] {
                game.run_frames(frames).unwrap();
                let mut pose = model.rest_pose();
                clip.sample(time, &mut pose);
                let (matrices, objects) = (model.matrices(&pose), game.world.model_nodes(root));
                for node in (0..model.nodes.len()).filter(|node| model.nodes[*node].mesh.is_some()) {
                    let object = game.world.object(objects[node]).unwrap();
                    assert!(object.matrix().abs_diff_eq(matrices[node], 1e-3), "{file}: {} at {time}", clip.name);
                    let shown = match object.get::<Deformed>() {
                        Some(bent) => bent.source().unwrap().deformed(&bent.weights, &bent.joints),
                        None => Mesh::clone(&object.get::<MeshRenderer>().unwrap().mesh.get()),
                    };
                    let expected = model.posed_meshes(node, &pose, &matrices).remove(0).positions;
                    let size = expected.iter().map(|position| position.length()).fold(0.0, f32::max);
                    let mut pairs = shown.positions.iter().zip(&expected);
                    assert!(pairs.all(|(a, b)| a.distance(*b) < 1e-5 * size), "{file}: {} at {time}", clip.name);
                }
            }
        }
    }
}

#[test]
#[ignore = "needs the public data in OROGEN_TEST_DATA"]
fn the_manuals_fox_runs_when_it_is_told_to_and_moves_no_bone_object() {
    let mut game = Game::new();
    let fox = game.world.assets.load_file::<Model>(&data(FOX)).unwrap();
    game.world.assets.insert("fox.glb", Model::clone(&fox.get()));
    let blocks = include_str!("../../../../docs/animation.md").split("```json\n").skip(1);
    let objects: Vec<_> = blocks.filter_map(|block| block.split("```").next()).collect();
    game.world.add_scene_text(&format!(r#"{{"version": 1, "objects": [{}]}}"#, objects.join(","))).unwrap();
    game.run_frames(1).unwrap();

    let hunter = game.world.find_id("hunter").unwrap();
    assert_eq!(game.world.playing(hunter).unwrap().state(), Some("Survey"));
    game.world.get_mut::<Animator>(hunter).unwrap().set("speed", 2.0).unwrap();
    let hat = game.world.find_id("hat").unwrap();
    let before = game.world.object(hat).unwrap().position();
    game.run_frames(20).unwrap();
    assert_eq!(game.world.playing(hunter).unwrap().state(), Some("move"));
    assert_ne!(game.world.object(hat).unwrap().position(), before);

    game.world.destroy(game.world.find_id("fox").unwrap());
    game.run_frames(1).unwrap();
    let moved = game.world.transforms_updated();
    game.run_frames(10).unwrap();
    assert_eq!(game.world.transforms_updated(), moved);
}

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
                game.world.pose_meshes();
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

/// A box that its clip slides from x = 0 to x = 1 in a second, and swells by a morph target.
fn slider() -> Model {
    use orogen::{Channel, Clip, Interpolation, ModelNode, MorphTarget, Primitive, Property};

    let mesh = Mesh::cube();
    let targets = vec![MorphTarget { positions: mesh.positions.clone(), ..MorphTarget::default() }];
    let primitive = Primitive { mesh: mesh.into(), material: None, influences: Default::default(), targets };
    let keys = |property, values: &[f32]| Channel {
        node: 0,
        property,
        interpolation: Interpolation::Linear,
        times: [0.0, 1.0].into(),
        values: values.into(),
    };
    let channels =
        vec![keys(Property::Position, &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0]), keys(Property::Weights, &[0.0, 1.0])];
    Model {
        nodes: vec![ModelNode { mesh: Some(0), weights: vec![0.0], ..ModelNode::default() }],
        meshes: vec![vec![primitive]],
        clips: vec![Clip { name: "slide".into(), channels }],
        ..Model::default()
    }
}

#[test]
fn a_running_game_poses_only_what_a_camera_a_shadow_or_a_mirror_may_show() {
    let mut game = crate::stage::dark_game();
    let camera = game.world.spawn("camera").with(Camera::perspective(40.0)).id();
    let model = ModelInstance::new(Handle::new(slider()));
    let actor = game.world.spawn("actor").with(model).with(Animator::new("slide")).id();
    let is_posed_at = |game: &mut Game, place: [f32; 3]| {
        game.world.object_mut(actor).unwrap().set_position(place);
        // The first frame at a new place also takes it away from the old one.
        for _ in 0..2 {
            game.step().unwrap();
            let hash = game.world.state_hash().unwrap();
            game.draw_offscreen(32, 32).unwrap();
            assert_eq!(game.world.state_hash().unwrap(), hash);
        }
        let (_, deformed) = game.world.each::<Deformed>().next().unwrap();
        (deformed.weights[0] - game.world.playing(actor).unwrap().time()).abs() < 1e-4
    };
    let (ahead, behind, overhead) = ([0.0, 0.0, -20.0], [0.0, 0.0, 20.0], [0.0, 30.0, -20.0]);
    assert!(is_posed_at(&mut game, ahead));
    assert!(!is_posed_at(&mut game, behind));
    game.world.object_mut(camera).unwrap().look_at(behind);
    assert!(is_posed_at(&mut game, behind));
    game.world.object_mut(camera).unwrap().look_at(ahead);

    let sun = game.world.spawn("").looking_at([0.01, -1.0, 0.0]).with(Light::directional(1.0)).id();
    assert!(is_posed_at(&mut game, overhead));
    assert!(!is_posed_at(&mut game, behind));
    game.world.destroy(sun);
    let lamp = game.world.spawn("").at([0.0, 35.0, -20.0]).with(Light::point(1.0, 40.0).with_shadows(true)).id();
    assert!(is_posed_at(&mut game, overhead));
    game.world.destroy(lamp);
    assert!(!is_posed_at(&mut game, overhead));

    game.world.object_mut(camera).unwrap().look_at([0.0, -30.0, -20.0]);
    game.world.spawn("").at([0.0, -1.0, 0.0]).with(orogen::Water { mirrors_scene: true, ..Default::default() });
    assert!(is_posed_at(&mut game, overhead));
}

#[test] //TEMP
#[ignore] //TEMP
fn timing() {
    for (seen, rm) in [(false, false), (false, true), (true, false)] {
        let cpu = || {
            std::fs::read_dir("/proc/self/task")
                .unwrap()
                .map(|t| {
                    std::fs::read_to_string(t.unwrap().path().join("schedstat"))
                        .unwrap()
                        .split(' ')
                        .next()
                        .unwrap()
                        .parse::<f64>()
                        .unwrap()
                        / 1e6
                })
                .sum::<f64>()
        };
        let mut game = Game::new();
        let m = game.world.assets.load_file::<Model>(&data("props/Knight.glb")).unwrap();
        for i in 0..1000 {
            let mut a = Animator::new("Walking_A").starting_at(i as f32 * 0.01);
            if rm {
                a.root_motion = serde_json::from_str(r#"{"node":"hips","vertical":true}"#).unwrap();
            }
            game.world.spawn("").with(ModelInstance::new(&m)).with(a);
        }
        game.run_frames(3).unwrap();
        let t = cpu();
        for _ in 0..100 {
            game.step().unwrap();
            if seen {
                game.world.pose_meshes();
            }
        }
        println!("seen {seen} rm {rm}: {} ms", (cpu() - t) / 100.0);
    }
} //TEMP

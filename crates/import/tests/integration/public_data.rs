//! Models that other programs wrote.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;
use orogen_scene::Model;
use serde_json::Value;

use crate::{Folder, assert_same, at_rest, exercise, load, mutate, pixels, triangles};

fn data(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("OROGEN_TEST_DATA").expect("OROGEN_TEST_DATA names a folder")).join(name)
}

fn model(name: &str) -> Arc<Model> {
    load(&data(name)).unwrap().0
}

fn models_in(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_model = |path: &PathBuf| orogen_import::MODEL_EXTENSIONS.contains(&&*orogen_core::files::extension(path));
    paths.flat_map(|path| if path.is_dir() { models_in(&path) } else { vec![path] }).filter(is_model).collect()
}

/// The farthest that a vertex of the triangles is from one of an OBJ file's, or the other way round.
fn distance_to_obj(triangles: &[[Vec3; 3]], name: &str) -> f32 {
    let text = std::fs::read_to_string(data(name)).unwrap();
    let numbers = |line: &str| line.split_whitespace().map(|word| word.parse().unwrap()).collect::<Vec<f32>>();
    let theirs: Vec<_> =
        text.lines().filter_map(|line| Some(Vec3::from_slice(&numbers(line.strip_prefix("v ")?)))).collect();
    let farthest = |from: &[Vec3], to: &[Vec3]| {
        from.iter().map(|a| to.iter().map(|b| a.distance(*b)).fold(f32::INFINITY, f32::min)).fold(0.0, f32::max)
    };
    farthest(triangles.as_flattened(), &theirs).max(farthest(&theirs, triangles.as_flattened()))
}

#[test]
#[ignore = "needs the public data in OROGEN_TEST_DATA"]
fn every_model_loads_unless_it_is_marked_unloadable() {
    let manifest: Value =
        serde_json::from_slice(&std::fs::read(data("asset-generator/Positive/Manifest.json")).unwrap()).unwrap();
    let listed = manifest.as_array().unwrap().iter().flat_map(|group| group["models"].as_array().unwrap());
    let unloadable: Vec<_> =
        listed.filter(|entry| entry["loadable"] == false).map(|entry| entry["fileName"].as_str().unwrap()).collect();
    let paths = models_in(&data(""));
    assert!(paths.len() > 100 && !unloadable.is_empty());
    for path in paths {
        let outcome = load(&path).map(|(model, warnings)| {
            exercise(&model);
            assert!(!model.bounds().is_empty() || warnings.contains("not drawn"), "{}", path.display());
        });
        assert_eq!(
            outcome.is_err(),
            unloadable.iter().any(|name| path.ends_with(name)),
            "{}: {outcome:?}",
            path.display()
        );
    }
}

#[test]
#[ignore = "needs the public data in OROGEN_TEST_DATA"]
fn the_fbx_sausage_matches_its_posed_obj_frames() {
    let sausage = model("obj-fbx/ufbx/blender_279_sausage_7400_binary.fbx");
    for (name, frame) in [("Base", 0), ("Spin", 15), ("Wiggle", 20)] {
        let mut pose = sausage.rest_pose();
        sausage.clip(&format!("Skeleton|{name}")).unwrap().sample(frame as f32 / 24.0, &mut pose);
        let frame = format!("obj-fbx/ufbx/blender_279_sausage_{}_{frame}.obj", name.to_lowercase());
        let distance = distance_to_obj(&triangles(&sausage, &pose), &frame);
        assert!(distance < 1e-4, "{frame}: {distance} m");
    }
    assert!(sausage.nodes.iter().all(|node| node.transform.scale.abs_diff_eq(Vec3::ONE, 1e-4)));
}

#[test]
#[ignore = "needs the public data in OROGEN_TEST_DATA"]
fn one_model_in_several_formats_has_one_shape_and_one_texture() {
    for name in ["barrel", "tree_single_A"] {
        let obj = format!("obj-fbx/kaykit/{name}.obj");
        let models = [&format!("props/kaykit/{name}.gltf"), &obj, &obj.replace(".obj", ".fbx")].map(|name| model(name));
        for model in &models {
            assert!(distance_to_obj(&at_rest(model), &obj) < 1e-5);
            let [ours, first] =
                [model, &models[0]].map(|model| (model.meshes[0][0].mesh.get(), model.materials[0].1.get()));
            assert!(pixels(&ours.1.color_map) == pixels(&first.1.color_map));
            assert!(ours.0.uvs.iter().all(|uv| first.0.uvs.iter().any(|other| uv.abs_diff_eq(*other, 1e-5))));
        }
    }
    let suzanne = at_rest(&model("obj-fbx/ufbx/blender_282_suzanne_7400_binary.fbx"));
    assert!(distance_to_obj(&suzanne, "obj-fbx/ufbx/blender_282_suzanne.obj") < 1e-5);
    assert!(model("obj-fbx/ufbx/maya_cube_7500_ascii.fbx").bounds().max.abs_diff_eq(glam::Vec3A::splat(0.005), 1e-7));
}

#[test]
#[ignore = "needs the public data in OROGEN_TEST_DATA"]
fn compressed_models_move_as_their_originals_do() {
    for (name, variant, tolerance) in [("RiggedFigure", "Draco", 2e-3), ("AnimatedMorphCube", "Quantized", 5e-3)] {
        let [packed, plain] =
            [format!("gltf/{name}/glTF-{variant}/{name}.gltf"), format!("gltf/{name}/glTF-Binary/{name}.glb")].map(
                |name| {
                    let model = model(&name);
                    let mut pose = model.rest_pose();
                    model.clips[0].sample(0.6, &mut pose);
                    triangles(&model, &pose)
                },
            );
        assert_same(&packed, &plain, tolerance);
    }
    let mesh = model("gltf/BoxMeshopt/BoxMeshopt.glb").meshes[0][0].mesh.get();
    assert!(
        mesh.flat_shaded()
            .normals
            .iter()
            .zip(mesh.triangles().flatten())
            .all(|(flat, at)| flat.dot(mesh.normals[at]) > 0.99)
    );
}

#[test]
#[ignore = "needs the public data in OROGEN_TEST_DATA"]
fn truncated_and_mutated_files_never_panic() {
    let folder = Folder::new();
    for (name, rounds) in [
        ("obj-fbx/ufbx/blender_279_sausage_7400_binary.fbx", 150),
        ("gltf/BoxMeshopt/BoxMeshopt.glb", 300),
        ("gltf/CesiumBalloonKTX2/CesiumBalloonKTX2.glb", 10),
    ] {
        let (whole, name) = (std::fs::read(data(name)).unwrap(), name.rsplit('/').next().unwrap());
        for part in 1..20 {
            let error = folder.load(name, &whole[..whole.len() * part / 20]).unwrap_err();
            assert!(error.contains("truncated"), "{error}");
        }
        assert!(mutate(&folder, name, &whole, rounds) < rounds);
    }
    // As one file, so that the mutations reach the Draco data.
    let draco = data("gltf/RiggedFigure/glTF-Draco");
    let mut json: Value = serde_json::from_slice(&std::fs::read(draco.join("RiggedFigure.gltf")).unwrap()).unwrap();
    json["buffers"][0]["uri"].take();
    json["animations"] = Value::Array(Vec::new());
    let gltf = crate::builder::Gltf { json, binary: std::fs::read(draco.join("RiggedFigure0.bin")).unwrap() };
    assert!((100..600).contains(&mutate(&folder, "draco.glb", &gltf.glb(), 600)));
}

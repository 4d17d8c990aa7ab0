//! glTF's scenes, nodes, cameras, lights, instances and channels.

use glam::{Affine3A, Mat4, Vec3, vec3};
use orogen_core::{World, euler_degrees};
use orogen_scene::{Interpolation, LightKind, MeshRenderer, ModelInstance, Property};
use proptest::prelude::*;
use serde_json::json;

use crate::builder::{Gltf, TRIANGLE};
use crate::{assert_same, at_rest};

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100, rng_seed: proptest::test_runner::RngSeed::Fixed(2026), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn a_matrix_keeps_its_effect_even_if_it_mirrors_or_flattens(
        degrees in proptest::array::uniform3(-180.0_f32..180.0),
        scale in proptest::array::uniform3(proptest::sample::select(&[-2.0_f32, 0.0, 1e-4, 3.0])),
    ) {
        let matrix = Affine3A::from_scale_rotation_translation(scale.into(), euler_degrees(degrees), Vec3::X);
        let mut gltf = Gltf::new(&TRIANGLE);
        gltf.json["nodes"][0]["matrix"] = json!(Mat4::from(matrix).to_cols_array());
        prop_assert!(gltf.model().nodes[0].transform.matrix().abs_diff_eq(matrix, 1e-5));
    }
}

#[test]
fn only_the_default_scene_is_shown_and_nodes_may_come_in_any_order() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["nodes"] =
        json!([{"mesh": 0}, {"mesh": 0, "translation": [1, 0, 0]}, {"children": [1], "scale": [2, 2, 2]}]);
    (gltf.json["scenes"], gltf.json["scene"]) = (json!([{"nodes": [0]}, {"nodes": [2]}]), json!(1));
    let moved = TRIANGLE.map(|corner| 2.0 * (corner + Vec3::X));
    assert_same(&at_rest(&gltf.model()), &[moved], 0.0);
    gltf.json.as_object_mut().unwrap().retain(|key, _| !key.starts_with("scene"));
    assert_same(&at_rest(&gltf.model()), &[moved, TRIANGLE], 0.0);
}

#[test]
fn a_chain_of_fifty_thousand_nodes_needs_no_stack() {
    let mut gltf = Gltf::new(&TRIANGLE);
    let links = (1..=50_000).map(|child| json!({"children": [child], "translation": [0, 1, 0]}));
    gltf.json["nodes"] = links.chain([json!({"mesh": 0, "name": "end"})]).collect();
    let mut world = World::new();
    world.spawn("").with(ModelInstance::new(orogen_scene::Model::clone(&gltf.model())));
    assert_eq!(world.object(world.find("end").unwrap()).unwrap().position().y, 50_000.0);
}

#[test]
fn cameras_and_lights_come_in_our_units() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["cameras"] = json!([
        {"type": "perspective", "perspective": {"yfov": std::f32::consts::FRAC_PI_2, "znear": 0.5}},
        {"type": "orthographic", "orthographic": {"xmag": 4, "ymag": 3, "znear": 0, "zfar": 9}}
    ]);
    gltf.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [
        {"type": "spot", "range": 7, "spot": {"innerConeAngle": std::f32::consts::FRAC_PI_6}},
        {"type": "point", "intensity": 40, "color": [1, 0.5, 0]}
    ]}});
    let node = |index| json!({"camera": index, "extensions": {"KHR_lights_punctual": {"light": index}}});
    (gltf.json["nodes"], gltf.json["scenes"][0]["nodes"]) = (json!([node(0), node(1)]), json!([0, 1]));
    let model = gltf.model();
    let [(wide, spot), (flat, lamp)] =
        [0, 1].map(|at| model.nodes[at].clone()).map(|it| (it.camera.unwrap(), it.light.unwrap()));
    assert_eq!((wide.fov, wide.near, wide.far, flat.orthographic, flat.far), (90.0, 0.5, None, Some(6.0), Some(9.0)));
    assert_eq!((spot.kind, spot.range, spot.inner_angle.round(), spot.outer_angle), (LightKind::Spot, 7.0, 30.0, 45.0));
    assert_eq!((lamp.kind, lamp.intensity, lamp.color.g, lamp.range.round()), (LightKind::Point, 40.0, 0.5, 200.0));
}

#[test]
fn instances_share_one_mesh_and_are_placed_within_their_node() {
    let mut gltf = Gltf::new(&TRIANGLE);
    let (positions, scales) =
        (gltf.accessor(&[[1.0_f32, 0.0, 0.0], [0.0, 0.0, 5.0]]), gltf.accessor(&[[1.0_f32; 3], [3.0; 3]]));
    let rotations = gltf.accessor(&[[0_i8, 0, 0, 127], [0, 0, 127, 0]]);
    gltf.json["accessors"][rotations]["normalized"] = true.into();
    let attributes = json!({"TRANSLATION": positions, "ROTATION": rotations, "SCALE": scales});
    gltf.json["nodes"][0] =
        json!({"mesh": 0, "scale": [2, 2, 2], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}});
    let mut world = World::new();
    world.spawn("").with(ModelInstance::new(orogen_scene::Model::clone(&gltf.model())));
    let drawn: Vec<_> = world.each::<MeshRenderer>().collect();
    let tips = drawn.iter().map(|(object, _)| world.object(*object).unwrap().matrix().transform_point3(Vec3::Y));
    assert!(tips.eq([vec3(2.0, 2.0, 0.0), vec3(0.0, -6.0, 10.0)]) && drawn[0].1.mesh == drawn[1].1.mesh);
}

#[test]
fn channels_find_their_node_property_and_interpolation() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["nodes"] =
        json!([{"name": "child", "extensions": {"KHR_node_visibility": {"visible": false}}}, {"children": [0]}, {}]);
    gltf.json["scenes"][0]["nodes"] = json!([1]);
    let input = gltf.accessor(&[[1.5_f32]]);
    let outputs = [gltf.accessor(&[[1.0_f32; 3]]), gltf.accessor(&[[0.5_f32; 4]]), gltf.accessor(&[[2.0_f32; 3]; 3])];
    let samplers = outputs.iter().zip(["STEP", "LINEAR", "CUBICSPLINE"]);
    let samplers: Vec<_> =
        samplers.map(|(output, kind)| json!({"input": input, "output": output, "interpolation": kind})).collect();
    let channels = [(0, 0, "translation"), (1, 1, "rotation"), (2, 0, "scale"), (2, 2, "scale")]
        .map(|(sampler, node, path)| json!({"sampler": sampler, "target": {"node": node, "path": path}}));
    gltf.push("animations", json!({"channels": channels, "samplers": samplers}));
    let model = gltf.model();
    let found = model.clips[0].channels.iter().map(|channel| (channel.node, channel.property, channel.interpolation));
    assert!(found.eq([
        (1, Property::Position, Interpolation::Step),
        (0, Property::Rotation, Interpolation::Linear),
        (1, Property::Scale, Interpolation::Cubic)
    ]));
    assert_eq!((model.node("child"), model.nodes[1].hidden, model.clips[0].duration()), (Some(1), true, 1.5));
}

//! Broken glTF files: each gives an error that names its cause, and none panics.

use serde_json::{Value, json};

use crate::builder::{Gltf, TRIANGLE};
use crate::{Folder, exercise, mutate, png};

/// A model with some of everything.
fn rich() -> Gltf {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.primitive()["indices"] = gltf.accessor(&[[0_u16], [1], [2]]).into();
    gltf.attribute("TEXCOORD_0", &[[0.0_f32, 0.0], [1.0, 0.0], [0.0, 1.0]]);
    gltf.attribute("JOINTS_0", &[[1_u8, 0, 0, 0]; 3]);
    gltf.attribute("WEIGHTS_0", &[[0.5_f32, 0.5, 0.0, 0.0]; 3]);
    let (input, turns) = (gltf.accessor(&[[0.0_f32], [1.0]]), gltf.accessor(&[[0.5_f32; 4]; 2]));
    let binds = gltf.accessor(&[glam::Mat4::IDENTITY.to_cols_array(); 2]);
    let sparse = json!({"count": 2, "indices": {"bufferView": 1, "componentType": 5123}, "values": {"bufferView": 0}});
    let offsets = gltf.push("accessors", json!({"componentType": 5126, "count": 3, "type": "VEC3", "sparse": sparse}));
    gltf.primitive()["targets"] = json!([{"POSITION": offsets}]);
    gltf.primitive()["mode"] = 4.into();
    gltf.json["bufferViews"][0]["byteStride"] = 12.into();
    let texture = gltf.texture(&png(&[[128, 128, 255, 255]]));
    gltf.material(json!({"normalTexture": {"index": texture, "texCoord": 0}, "alphaMode": "MASK"}));
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"ROTATION": turns}}});
    gltf.json["nodes"] = json!([
        {"mesh": 0, "skin": 0, "weights": [0.5], "children": [1]},
        {"children": [2], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]},
        {"children": [], "mesh": 0, "extensions": instancing}
    ]);
    gltf.push("skins", json!({"joints": [1, 2], "inverseBindMatrices": binds}));
    let channels = [(0, 1, "rotation"), (1, 0, "weights")]
        .map(|(sampler, node, path)| json!({"sampler": sampler, "target": {"node": node, "path": path}}));
    let samplers =
        json!([{"input": input, "output": turns, "interpolation": "LINEAR"}, {"input": input, "output": input}]);
    gltf.push("animations", json!({"name": "wave", "channels": channels, "samplers": samplers}));
    gltf
}

#[test]
fn each_fault_is_named_with_its_place() {
    exercise(&rich().model());
    for (pointer, value, expected) in [
        ("/asset", json!({"version": "1.0"}), "it needs glTF version 1.0"),
        ("/asset", json!({"version": "2.1", "minVersion": "2.1"}), "it needs glTF version 2.1"),
        ("/asset", json!({}), "not a glTF file"),
        ("/nodes/2/children", json!([0]), "nodes[0]: it is in, or below, a cycle"),
        (
            "/nodes/2/children",
            json!([2]),
            "nodes[2]: its child 2 is also a child of node 1; a node has one parent, and no cycle",
        ),
        ("/nodes/2/children", json!([7]), "nodes[2]: nodes[7] is out of range: there are 3"),
        ("/nodes/1/scale", json!([1, 1]), "nodes[1].scale: invalid length 2"),
        ("/nodes/1/scale", json!([1e39, 1, 1]), "nodes[1].scale"),
        (
            "/accessors/0/count",
            json!(4_000_000_000_u64),
            "accessors[0]: its `count` is 4000000000, and bufferViews[0] has room for 3",
        ),
        ("/accessors/8/count", json!(u64::MAX), "the limit without a `bufferView` is 4400000"),
        ("/accessors/8/sparse/count", json!(1 << 30), "has room for 3"),
        ("/accessors/8/count", json!(1), "sparse index 1 is out of range"),
        ("/accessors/2/count", json!(2), "meshes[0].primitives[0]: TEXCOORD_0 has a `count` of 2, and POSITION of 3"),
        ("/accessors/0/count", json!(2), "index 2 is out of range: there are 2 vertices"),
        ("/accessors/0/type", json!("VEC2"), "POSITION: accessors[0]: its `type` is `VEC2`, and must be VEC3"),
        ("/accessors/6/count", json!(1), "clip `wave`: a channel has 2 keys and 4 numbers for them, and needs 8"),
        (
            "/bufferViews/0/byteLength",
            json!(1 << 20),
            "bufferViews[0]: its 1048576 bytes from 0 on do not fit in buffers[0]",
        ),
        ("/bufferViews/0/byteStride", json!(4), "its elements have 12 bytes, and the `byteStride`"),
        ("/buffers/0", json!({"uri": "gone.bin", "byteLength": 9}), "gone.bin: no such file"),
        (
            "/buffers/0",
            json!({"uri": "data:;base64,AAAA", "byteLength": 9}),
            "buffers[0]: its data URI is truncated: it has 3 bytes",
        ),
        ("/buffers/0", json!({"uri": "data:;base64,A!", "byteLength": 9}), "its data URI is damaged"),
        ("/images/0", json!({"bufferView": 99}), "images[0]: bufferViews[99] is out of range"),
        ("/skins/0/joints", json!([1]), "its mesh uses joint 1, and its skin has 1 joints"),
        ("/textures/0/source", json!(4), "materials[0]: images[4] is out of range"),
    ] {
        let mut gltf = rich();
        *gltf.json.pointer_mut(pointer).unwrap() = value;
        let error = gltf.load().map(|_| ()).expect_err(pointer);
        assert!(error.contains("model.glb") && error.contains(expected), "{pointer}: {error}");
    }
    let mut gltf = rich();
    gltf.binary[..4].copy_from_slice(&f32::NAN.to_le_bytes());
    assert!(gltf.load().unwrap_err().contains("meshes[0].primitives[0]: positions[0] is not a finite number"));
}

#[test]
fn a_small_file_cannot_ask_for_millions_of_objects_or_for_a_deep_stack() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["meshes"][0]["primitives"] = vec![gltf.primitive().clone(); 1000].into();
    (gltf.json["nodes"], gltf.json["scenes"][0]["nodes"]) =
        (vec![json!({"mesh": 0}); 2000].into(), (0..2000).collect());
    assert!(gltf.load().unwrap_err().contains("it has 2002000 objects"));

    let nested = format!(
        r#"{{"asset": {{"version": "2.0"}}, "meshes": [{{"extras": {}{}}}]}}"#,
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    assert!(Folder::new().load("deep.gltf", nested).unwrap_err().contains("recursion limit"));
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    let (gltf, folder) = (rich(), Folder::new());
    for (name, whole) in [("model.glb", gltf.glb()), ("model.gltf", gltf.embedded().into())] {
        for length in (0..whole.len()).step_by(7) {
            let error = folder.load(name, &whole[..length]).unwrap_err();
            assert!(["truncated", "empty"].iter().any(|cause| error.contains(cause)), "{error}");
        }
    }
    folder.write("short.bin", &gltf.binary[..40]);
    assert!(folder.load("model.gltf", gltf.text("short.bin")).unwrap_err().contains("short.bin is truncated"));
}

#[test]
fn no_value_in_any_place_of_the_document_panics() {
    fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
        match value {
            Value::Array(items) => {
                items.iter().enumerate().for_each(|(key, item)| pointers(item, format!("{at}/{key}"), all))
            }
            Value::Object(fields) => fields.iter().for_each(|(key, item)| pointers(item, format!("{at}/{key}"), all)),
            _ => {}
        }
        all.push(at);
    }
    let (whole, folder, mut places, mut refused) = (rich(), Folder::new(), Vec::new(), 0);
    pointers(&whole.json, String::new(), &mut places);
    for place in &places {
        for value in
            [json!(0), json!(1), json!(2), json!(5), json!(5121), json!(u64::MAX), json!(3e38), json!([]), json!({})]
        {
            let mut gltf = whole.clone();
            *gltf.json.pointer_mut(place).unwrap() = value;
            refused += usize::from(folder.load("model.glb", gltf.glb()).map(|(model, _)| exercise(&model)).is_err());
        }
    }
    assert!(refused > 5 * places.len());
}

#[test]
fn mutated_bytes_never_panic() {
    assert!((300..1000).contains(&mutate(&Folder::new(), "model.glb", &rich().glb(), 1000)));
}

#[test]
fn a_model_past_a_limit_is_refused_with_that_limit() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["skins"] = json!([{"joints": vec![0; 65_537]}]);
    assert!(gltf.load().unwrap_err().contains("the limit of 65,536 joints"));

    let mut gltf = Gltf::new(&TRIANGLE);
    let places = gltf.accessor(&vec![[0.0f32; 3]; 1_000_000]);
    gltf.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}});
    let error = gltf.load().unwrap_err();
    assert!(error.contains("limit") && error.contains("1000000"), "{error}");
}

//! glTF's containers, accessors and primitives.

use glam::{Vec2, Vec3, Vec4, vec3};
use orogen_scene::{Color, Topology};
use serde_json::json;

use crate::builder::{Gltf, TRIANGLE};
use crate::{Folder, assert_same, at_rest, png, triangles};

#[test]
fn every_way_of_saving_gives_the_same_model() {
    let (gltf, folder) = (Gltf::new(&TRIANGLE), Folder::new());
    folder.write("자료 100%/My Data.bin", &gltf.binary);
    folder.write("a%20b.bin", &gltf.binary);
    let utf16 =
        |text: String| -> Vec<u8> { format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect() };
    let files: [(_, Vec<u8>); 8] = [
        ("a.glb", gltf.glb()),
        ("misnamed.GLTF", gltf.glb()),
        ("b.gltf", gltf.embedded().into()),
        ("c.gltf", format!("\u{feff}{}", gltf.text("자료 100%/My Data.bin").replace('\n', "\r\n")).into()),
        ("d.gltf", gltf.text("%EC%9E%90%EB%A3%8C%20100%25/My%20Data.bin").into()),
        ("e.gltf", gltf.text(".\\자료 100%\\my data.BIN").into()),
        ("f.gltf", gltf.text("a%20b.bin").into()),
        ("g.gltf", utf16(gltf.embedded())),
    ];
    for (name, bytes) in files {
        assert_same(&at_rest(&folder.load(name, bytes).unwrap().0), &[TRIANGLE], 0.0);
    }
}

#[test]
fn strips_and_fans_are_wound_as_the_specification_says() {
    let p = [0.0_f32, 1.0, 2.0, 3.0, 4.0].map(|i| vec3(i, i * i, 0.0));
    for (mode, expected) in [(5, [[0, 1, 2], [1, 3, 2], [2, 3, 4]]), (6, [[1, 2, 0], [2, 3, 0], [3, 4, 0]])] {
        let mut gltf = Gltf::new(&p);
        gltf.primitive()["mode"] = mode.into();
        assert_same(&at_rest(&gltf.model()), &expected.map(|corners| corners.map(|at| p[at])), 0.0);
        let bytes = gltf.accessor(&[[4_u8], [3], [2], [1], [0]]);
        for indices in
            [bytes, gltf.accessor(&[[4_u16], [3], [2], [1], [0]]), gltf.accessor(&[[4_u32], [3], [2], [1], [0]])]
        {
            gltf.primitive()["indices"] = indices.into();
            assert_same(&at_rest(&gltf.model()), &expected.map(|corners| corners.map(|at| p[4 - at])), 0.0);
        }
    }
}

#[test]
fn a_primitive_that_is_too_large_for_one_mesh_is_split() {
    let zigzag: Vec<_> = (0..1_500_002).map(|at| vec3((at / 2) as f32, (1 - at % 2) as f32, 0.0)).collect();
    let mut gltf = Gltf::new(&zigzag);
    gltf.primitive()["mode"] = 5.into();
    let model = gltf.model();
    let areas = at_rest(&model).into_iter().map(|[a, b, c]| (b - a).cross(c - a).z / 2.0);
    assert_eq!((model.meshes[0].len(), areas.sum::<f32>()), (2, 750_000.0));
}

#[test]
fn points_lines_loops_and_strips_are_joined_as_the_specification_says() {
    let expected: [&[u32]; 4] = [&[0, 1, 2], &[0, 1], &[0, 1, 1, 2, 2, 0], &[0, 1, 1, 2]];
    for (mode, expected) in expected.into_iter().enumerate() {
        let mut gltf = Gltf::new(&TRIANGLE);
        gltf.primitive()["mode"] = mode.into();
        let mesh = gltf.model().meshes[0][0].mesh.get();
        assert_eq!(mesh.topology, if mode == 0 { Topology::Points } else { Topology::Lines });
        let corners = mesh.corners().map(|at| mesh.positions[at as usize]);
        assert!(mesh.normals.is_empty() && corners.eq(expected.iter().map(|at| TRIANGLE[*at as usize])));
    }
}

#[test]
#[cfg(feature = "meshopt")]
fn a_balls_levels_of_detail_stay_about_as_near_to_it_as_they_say() {
    let ball = orogen_scene::Shape::Sphere.mesh_with([96, 48]);
    let mut gltf = Gltf::new(&ball.positions);
    gltf.attribute("NORMAL", &ball.normals.iter().map(Vec3::to_array).collect::<Vec<_>>());
    gltf.primitive()["indices"] = gltf.accessor(ball.indices.as_chunks::<1>().0).into();
    let mesh = gltf.model().meshes[0][0].mesh.get();
    assert!(mesh.lods().len() >= 3 && mesh.lods().last().unwrap().indices.len() < mesh.indices.len() / 20);
    for lod in mesh.lods() {
        let middle = |corners: &[u32]| corners.iter().map(|at| mesh.positions[*at as usize]).sum::<Vec3>() / 3.0;
        let deepest = lod.indices.chunks(3).map(|corners| 0.5 - middle(corners).length()).fold(0.0, f32::max);
        assert!(
            (0.1 * deepest..4.0 * deepest).contains(&lod.error) && deepest < 2.5 * lod.error,
            "{deepest} against {}",
            lod.error
        );
    }
}

#[test]
fn sparse_values_replace_those_of_an_interleaved_view_or_of_none() {
    let mut gltf = Gltf::new(&TRIANGLE);
    // The last element has no padding after it.
    let view = gltf.view(bytemuck::cast_slice(&[9.0_f32, 1.0, 2.0, 3.0, 9.0, 4.0, 5.0, 6.0, 9.0, 7.0, 8.0, 9.0]));
    gltf.json["bufferViews"][view]["byteStride"] = 16.into();
    let (at, new) =
        (gltf.view(&[0, 0, 0, 0, 2, 0]), gltf.view(bytemuck::cast_slice(&[[1.0_f32, 0.0, 0.0], [0.0, 1.0, 0.0]])));
    gltf.json["accessors"][0] = json!({
        "componentType": 5126, "count": 3, "type": "VEC3",
        "sparse": {"count": 2, "indices": {"bufferView": at, "byteOffset": 2, "componentType": 5123}, "values": {"bufferView": new}}
    });
    assert_same(&at_rest(&gltf.model()), &[[Vec3::X, Vec3::ZERO, Vec3::Y]], 0.0);
    gltf.json["accessors"][0]["bufferView"] = view.into();
    gltf.json["accessors"][0]["byteOffset"] = 4.into();
    assert_same(&at_rest(&gltf.model()), &[[Vec3::X, vec3(4.0, 5.0, 6.0), Vec3::Y]], 0.0);
}

#[test]
fn integers_are_scaled_only_if_they_are_normalised() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.attribute("POSITION", &[[-300_i16, 0, 0], [300, 0, 0], [0, 2, 0]]);
    gltf.attribute("NORMAL", &[[0_i8, 0, -128]; 3])["normalized"] = true.into();
    gltf.attribute("TEXCOORD_0", &[[65_535_u16, 13_107]; 3])["normalized"] = true.into();
    gltf.attribute("COLOR_0", &[[255_u8, 51, 0]; 3])["normalized"] = true.into();
    gltf.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    let mesh = gltf.model().meshes[0][0].mesh.get();
    assert_eq!((mesh.bounds().min.x, mesh.normals[0]), (-300.0, -Vec3::Z));
    assert_eq!((mesh.uvs[0], mesh.colors[0]), (Vec2::new(1.0, 0.2), Color::rgb(1.0, 0.2, 0.0)));
}

#[test]
fn missing_normals_are_flat_in_every_morph_target_too() {
    let mut gltf = Gltf::new(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]);
    gltf.primitive()["mode"] = 6.into();
    let offsets = gltf.accessor(&[[0.0_f32; 3], [0.0, 0.0, 2.0], [0.0; 3], [1.0, 0.0, 0.0]]);
    gltf.primitive()["targets"] = json!([{"POSITION": offsets}]);
    let model = gltf.model();
    for weight in [0.0, 1.0] {
        let mesh = model.meshes[0][0].deformed(&[weight], &[]);
        for corners in mesh.triangles() {
            let [a, b, c] = corners.map(|at| mesh.positions[at]);
            assert!(corners.iter().all(|&at| mesh.normals[at].abs_diff_eq((b - a).cross(c - a).normalize(), 1e-6)));
        }
    }
}

#[test]
fn missing_tangents_follow_u_and_vertices_keep_their_weights_where_a_mirror_splits_them() {
    let positions = [Vec3::ZERO, Vec3::X, Vec3::Y, -Vec3::X];
    let mut gltf = Gltf::new(&positions);
    gltf.primitive()["mode"] = 6.into();
    gltf.attribute("NORMAL", &[[0.0_f32, 0.0, 1.0]; 4]);
    gltf.attribute("TEXCOORD_0", &positions.map(|p| [p.x.abs(), 1.0 - p.y]));
    gltf.attribute("JOINTS_0", &[0_u8, 1, 2, 3].map(|joint| [joint, 0, 0, 0]));
    gltf.attribute("WEIGHTS_0", &[[1.0_f32, 0.0, 0.0, 0.0]; 4]);
    let texture = gltf.texture(&png(&[[128, 128, 255, 255]]));
    gltf.material(json!({"normalTexture": {"index": texture}}));
    let primitive = &gltf.model().meshes[0][0];
    let mesh = primitive.mesh.get();
    assert_eq!(mesh.positions.len(), 6);
    for corners in mesh.triangles() {
        let side = corners.iter().map(|&at| mesh.positions[at].x).sum::<f32>();
        for at in corners {
            assert_eq!(mesh.tangents[at], Vec4::new(side, 0.0, 0.0, side));
            assert_eq!(positions[usize::from(primitive.influences.of(at).next().unwrap().0)], mesh.positions[at]);
        }
    }
}

#[test]
fn weights_in_bytes_in_a_second_set_or_short_of_one_all_follow_their_300_joints() {
    let mut gltf = Gltf::new(&TRIANGLE);
    let joints: Vec<_> = (0..300).map(|joint| gltf.push("nodes", json!({"translation": [0, 0, joint]}))).collect();
    gltf.push("skins", json!({"joints": joints}));
    gltf.json["nodes"][0] = json!({"mesh": 0, "skin": 0, "translation": [50, 0, 0]});
    gltf.attribute("JOINTS_0", &[[299_u16, 999, 0, 0], [10, 20, 0, 0], [0; 4]]);
    gltf.attribute("WEIGHTS_0", &[[255_u8, 0, 0, 0], [51, 51, 0, 0], [0; 4]])["normalized"] = true.into();
    gltf.attribute("JOINTS_1", &[[0_u8; 4], [0, 0, 0, 60], [200, 100, 0, 0]]);
    gltf.attribute("WEIGHTS_1", &[[0.0_f32; 4], [0.0, 0.0, 0.0, 0.6], [0.45, 0.45, 0.0, 0.0]]);
    assert_same(&at_rest(&gltf.model()), &[[vec3(0.0, 0.0, 299.0), vec3(1.0, 0.0, 42.0), vec3(0.0, 1.0, 150.0)]], 1e-3);
}

#[test]
fn a_nodes_weights_win_over_its_meshs_and_a_clip_over_both() {
    let mut gltf = Gltf::new(&TRIANGLE);
    let (up, back) = (gltf.accessor(&[[0.0_f32, 1.0, 0.0]; 3]), gltf.accessor(&[[0.0_f32, 0.0, 1.0]; 3]));
    gltf.primitive()["targets"] = json!([{"POSITION": up}, {"POSITION": back}]);
    gltf.json["meshes"][0]["weights"] = json!([0.5, 0]);
    gltf.json["meshes"][0]["extras"] = json!({"targetNames": ["up", "back"]});
    assert_eq!(gltf.model().bounds().min.to_array(), [0.0, 0.5, 0.0]);
    gltf.json["nodes"][0]["weights"] = json!([0, 2]);
    assert_eq!(gltf.model().bounds().min.to_array(), [0.0, 0.0, 2.0]);

    let (input, output) = (gltf.accessor(&[[0.0_f32], [2.0]]), gltf.accessor(&[[0_u8], [0], [255], [102]]));
    gltf.json["accessors"][output]["normalized"] = true.into();
    let channels = json!([{"sampler": 0, "target": {"node": 0, "path": "weights"}}, {"sampler": 0, "target": {"path": "pointer"}}]);
    gltf.push(
        "animations",
        json!({"name": "grow", "channels": channels, "samplers": [{"input": input, "output": output}]}),
    );
    let model = gltf.model();
    let mut pose = model.rest_pose();
    model.clip("grow").unwrap().sample(1.0, &mut pose);
    assert_same(&triangles(&model, &pose), &[TRIANGLE.map(|corner| corner + vec3(0.0, 0.5, 0.2))], 1e-6);
    assert_eq!(model.meshes[0][0].targets[1].name, "back");
}

#[cfg(feature = "meshopt")]
mod with_meshopt {
    use super::*;

    /// A grid of 20 × 20 cells whose triangles are shuffled.
    fn grid() -> (Vec<Vec3>, Vec<[u32; 3]>, Vec<[Vec3; 3]>) {
        let positions: Vec<_> = (0..441).map(|at| vec3((at % 21) as f32, (at / 21) as f32, 0.0)).collect();
        let corners = (0..800).map(|index| index * 337 % 800).map(|index| {
            let at = index / 40 * 21 + index / 2 % 20;
            if index % 2 == 0 { [at, at + 1, at + 21] } else { [at + 1, at + 22, at + 21] }
        });
        let expected = corners.clone().map(|corners| corners.map(|at| positions[at as usize])).collect();
        (positions, corners.collect(), expected)
    }

    #[test]
    fn triangles_are_put_in_cache_order_unless_they_are_blended() {
        let (positions, corners, expected) = grid();
        let mut gltf = Gltf::new(&positions);
        gltf.primitive()["indices"] = gltf.accessor(corners.as_flattened().as_chunks::<1>().0).into();
        let model = gltf.model();
        assert_same(&at_rest(&model), &expected, 0.0);
        let mut loaded = Vec::new();
        for index in &model.meshes[0][0].mesh.get().indices {
            if !loaded.iter().rev().take(16).any(|cached| cached == index) {
                loaded.push(*index);
            }
        }
        assert!(loaded.len() < 640, "a cache of 16 missed {} times for 800 triangles", loaded.len());
        gltf.material(json!({"alphaMode": "BLEND"}));
        assert_eq!(at_rest(&gltf.model()), expected);
    }

    #[test]
    fn compressed_views_give_what_was_compressed() {
        let (positions, corners, expected) = grid();
        let indices = corners.as_flattened();
        // The exponential filter: a mantissa in the low 24 bits, and here an exponent of −1 above it.
        let packed: Vec<_> =
            positions.iter().map(|p| p.to_array().map(|part| 0xff00_0000 | (2.0 * part) as u32)).collect();
        for (mode, encoded) in [
            ("TRIANGLES", meshopt::encode_index_buffer(indices, 441)),
            ("INDICES", meshopt::encode_index_sequence(indices, 441)),
        ] {
            let mut gltf = Gltf::new(&TRIANGLE);
            let mut compressed = |bytes: &[u8], mode: &str, filter: &str, count: usize, stride: usize| {
                let view = gltf.view(bytes);
                let mut inner = gltf.json["bufferViews"][view].take();
                for (key, value) in [
                    ("mode", json!(mode)),
                    ("filter", json!(filter)),
                    ("count", json!(count)),
                    ("byteStride", json!(stride)),
                ] {
                    inner[key] = value;
                }
                gltf.json["bufferViews"][view] = json!({"buffer": 1, "byteLength": count * stride, "extensions": {"EXT_meshopt_compression": inner}});
                view
            };
            let vertices =
                compressed(&meshopt::encode_vertex_buffer(&packed).unwrap(), "ATTRIBUTES", "EXPONENTIAL", 441, 12);
            let list = compressed(&encoded.unwrap(), mode, "NONE", 2400, 2);
            gltf.push("buffers", json!({"byteLength": 9999, "uri": "absent.bin", "extensions": {"EXT_meshopt_compression": {"fallback": true}}}));
            gltf.json["accessors"] = json!([
                {"bufferView": vertices, "componentType": 5126, "count": 441, "type": "VEC3"},
                {"bufferView": list, "componentType": 5123, "count": 2400, "type": "SCALAR"}
            ]);
            gltf.primitive()["indices"] = 1.into();
            assert_same(&at_rest(&gltf.model()), &expected, 0.0);
            assert!(crate::mutate(&Folder::new(), "model.glb", &gltf.glb(), 150) > 20);
        }
    }
}

#[test]
fn whole_numbers_may_be_written_with_a_point_or_an_exponent() {
    fn as_floats(value: &mut serde_json::Value) {
        match value {
            serde_json::Value::Number(number) => *value = number.as_f64().into(),
            serde_json::Value::Array(items) => items.iter_mut().for_each(as_floats),
            serde_json::Value::Object(fields) => fields.values_mut().for_each(as_floats),
            _ => {}
        }
    }
    let mut json = serde_json::from_str(&Gltf::new(&TRIANGLE).embedded()).unwrap();
    as_floats(&mut json);
    assert!(json.to_string().contains("5126.0"));
    for text in [json.to_string(), json.to_string().replace("5126.0", "5.126E+3")] {
        assert_same(&at_rest(&crate::Folder::new().load("a.gltf", text).unwrap().0), &[TRIANGLE], 0.0);
    }
}

#[test]
#[cfg(feature = "meshopt")]
fn a_primitive_that_a_game_builds_gets_lods_and_keeps_its_triangles_and_weights() {
    use orogen_import::prelude::{Influences, Optimize, Primitive};
    use orogen_scene::Mesh;

    let ball = orogen_scene::Shape::Sphere.mesh_with([48, 32]).with_lods([]);
    let joint_at = |position: &Vec3| [(u16::from(position.y > 0.0), 1.0)];
    let influences = Influences::new(ball.positions.iter().map(joint_at));
    let built = Primitive { mesh: ball.clone().into(), material: Some(3), influences, targets: Vec::new() };
    let optimized = built.optimized().unwrap();
    let mesh = optimized.mesh.get();
    let sorted = |mesh: &Mesh| {
        let corners = |triangle: [usize; 3]| triangle.map(|at| mesh.positions[at].to_array().map(f32::to_bits));
        mesh.triangles().map(corners).collect::<std::collections::BTreeSet<_>>()
    };
    assert!(mesh.lods().len() >= 2 && sorted(&mesh) == sorted(&ball) && optimized.material == Some(3));
    assert!(
        mesh.positions.iter().enumerate().all(|(at, position)| optimized
            .influences
            .of(at)
            .take(1)
            .eq(joint_at(position)))
    );

    let soup = Mesh::new(ball.triangles().flatten().map(|at| ball.positions[at])).optimized().unwrap();
    assert!(!soup.lods().is_empty() && sorted(&soup) == sorted(&ball));
    assert_eq!(Mesh::default().optimized().unwrap().triangle_count(), 0);
    assert!(ball.with_indices([0, 1, 99_999]).optimized().is_err());
    let too_few = Primitive { influences: Influences::new([[(0, 1.0)]].into_iter()), ..built };
    assert!(too_few.optimized().unwrap_err().to_string().contains("each vertex needs weights"));
}

#[test]
#[cfg(feature = "meshopt")]
fn a_ball_that_is_simplified_in_clusters_stays_closed_and_near_its_shape() {
    let ball = orogen_scene::Shape::Sphere.mesh_with([256, 160]);
    for is_flat in [false, true] {
        let mut gltf = Gltf::new(&ball.positions);
        if !is_flat {
            gltf.attribute("NORMAL", &ball.normals.iter().map(Vec3::to_array).collect::<Vec<_>>());
        }
        gltf.primitive()["indices"] = gltf.accessor(ball.indices.as_chunks::<1>().0).into();
        let mesh = gltf.model().meshes[0][0].mesh.get();
        assert!(mesh.lods().len() >= 4 && mesh.lods()[0].indices.len() < mesh.indices.len() * 2 / 5);
        for lod in mesh.lods() {
            let (mut area, mut deepest) = (glam::DVec3::ZERO, 0.0_f32);
            for corners in lod.indices.as_chunks::<3>().0 {
                let [a, b, c] = corners.map(|at| mesh.positions[at as usize]);
                area += (b - a).as_dvec3().cross((c - a).as_dvec3());
                deepest = deepest.max(0.5 - (a + b + c).length() / 3.0);
                assert!(corners.iter().all(|&at| mesh.normals[at as usize].dot(mesh.positions[at as usize]) > 0.49));
            }
            // The vector area of a closed surface is zero. One of the finest triangles has 1e-4 here.
            assert!(area.length() < 1e-5, "{area}");
            // The simplifier's error is a mean over each vertex's surroundings, which the worst triangle exceeds.
            assert!(deepest < 4.0 * lod.error, "{deepest} against {}, flat: {is_flat}", lod.error);
        }
    }
}

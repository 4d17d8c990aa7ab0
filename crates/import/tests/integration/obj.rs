//! OBJ and MTL.

use glam::{Vec2, Vec3, vec2};
use orogen_scene::{Address, BlendState, Color, Material};

use crate::builder::TRIANGLE;
use crate::{Folder, assert_same, at_rest, mutate, pixels, png};

const CORNERS: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
const RED: [u8; 4] = [255, 0, 0, 255];

fn material(folder: &Folder, fields: &str) -> (Material, String) {
    folder.write("look.mtl", format!("newmtl look\n{fields}\n"));
    let (model, warnings) = folder.load("a.obj", format!("mtllib look.mtl\n{CORNERS}usemtl look\nf 1 2 3")).unwrap();
    (Material::clone(&model.material("look").unwrap().get()), warnings)
}

#[test]
fn every_way_of_saving_gives_the_same_model() {
    let clean = format!("mtllib My Looks\\색.MTL\n{CORNERS}vt 0.25 0.75\no thing\nusemtl red paint\nf 1/1 2/1 3/1\n");
    let folder = Folder::new();
    folder.write("my looks/색.mtl", "\u{feff}newmtl red paint\r\nmap_Kd C:\\Users\\me\\Red Map.png\r\n");
    folder.write("my looks/red map.png", png(&[RED]));
    let files: [Vec<u8>; 6] = [
        clean.clone().into(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        clean.replace('\n', "\r").into(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [b"# \xc7\xd1\xb1\xdb\n", clean.as_bytes()].concat(),
        clean.replace("f 1/1 2/1 3/1\n", "  f\t-3/-1 -2/-1 \\\n -1/-1 # a face").into(),
    ];
    for bytes in files {
        let (model, warnings) = folder.load("a.OBJ", bytes).unwrap();
        assert_same(&at_rest(&model), &[TRIANGLE], 0.0);
        assert_eq!(
            (model.meshes[0][0].mesh.get().uvs[0], model.node("thing"), &*warnings),
            (vec2(0.25, 0.25), Some(0), "")
        );
        assert_eq!(pixels(&model.material("red paint").unwrap().get().color_map), [RED]);
    }
}

#[test]
fn a_renamed_library_and_a_material_with_no_name_are_found() {
    let folder = Folder::new();
    folder.write("new.mtl", "newmtl \nKd 1 0 0");
    let (model, warnings) = folder.load("new.obj", format!("mtllib old.mtl\n{CORNERS}usemtl\nf 1 2 3")).unwrap();
    assert_eq!((model.materials[model.meshes[0][0].material.unwrap()].1.get().color, &*warnings), (Color::RED, ""));
}

#[test]
fn a_concave_face_covers_its_own_area_and_no_more() {
    let text = "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf 1 2 3 4 5 6";
    let areas = at_rest(&Folder::new().load("a.obj", text).unwrap().0)
        .into_iter()
        .map(|[a, b, c]| (b - a).cross(c - a).z / 2.0);
    assert_eq!(areas.inspect(|area| assert!(*area >= 0.0)).sum::<f32>(), 3.0);
}

#[test]
fn missing_normals_follow_the_smoothing_groups() {
    let normals = |faces: &str| {
        let (model, _) = Folder::new().load("a.obj", format!("{CORNERS}v 0 0 1\n{faces}")).unwrap();
        let mesh = model.meshes[0][0].mesh.get();
        let at_origin = mesh.positions.iter().zip(&mesh.normals).filter(|(position, _)| **position == Vec3::ZERO);
        (mesh.positions.len(), at_origin.map(|(_, normal)| (normal * 100.0).round()).sum::<Vec3>().to_array())
    };
    assert_eq!(normals("f 1 2 3\nf 1 3 4"), (6, [100.0, 0.0, 100.0]));
    assert_eq!(normals("s 0\nf 1 2 3\nf 1 3 4"), (6, [100.0, 0.0, 100.0]));
    assert_eq!(normals("s 1\nf 1 2 3\nf 1 3 4"), (4, [71.0, 0.0, 71.0]));
    assert_eq!(normals("vn 0 1 0\nvt 0 0\nf 1/1/1 2/1/1 3/1/1\nf 1 3 4"), (6, [100.0, 100.0, 0.0]));
}

#[test]
fn each_face_gets_its_material_from_any_of_the_libraries_and_vertices_their_colours() {
    let folder = Folder::new();
    folder.write("a.mtl", "newmtl red\nKd 1 0 0");
    folder.write("b.mtl", "newmtl grey\nKd 0.5");
    let text = "mtllib a.mtl b.mtl\nv 0 0 0 0 1 0\nv 1 0 0 0 1 0\nv 0 1 0 0 1 0\nusemtl grey\nf 1 2 3\nusemtl red\nf 3 2 1\nusemtl grey\nf 1 2 3";
    let (model, _) = folder.load("a.obj", text).unwrap();
    let found = model.meshes[0]
        .iter()
        .map(|it| (model.materials[it.material.unwrap()].1.get().color, it.mesh.get().triangle_count()));
    assert_eq!(found.collect::<Vec<_>>(), [(Color::grey(0.5), 2), (Color::RED, 1)]);
    assert_eq!(model.meshes[0][0].mesh.get().colors, [Color::GREEN; 3]);
}

#[test]
fn phongs_numbers_and_maps_become_physical_ones() {
    let folder = Folder::new();
    let (glass, _) = material(&folder, "Kd 0 0 1\nNs 250\nd 0.25\nKe 1 0 0");
    assert_eq!((glass.color, glass.roughness, glass.emissive), (Color::BLUE.with_alpha(0.25), 0.5, Color::RED));
    assert_eq!((glass.blend.get(), glass.metallic), (BlendState::ALPHA, 0.0));
    assert_eq!(material(&folder, "Tr 0.25").0.color.a, 0.75);
    let (steel, _) = material(&folder, "Ns 250\nPr 0.125\nPm 1\nTr 0\nTf 1 1 1");
    assert_eq!((steel.roughness, steel.metallic, steel.blend.get()), (0.125, 1.0, BlendState::OPAQUE));

    folder.write("red.png", png(&[RED]));
    folder.write("grey.png", png(&[[0, 0, 0, 255], [255; 4]]));
    folder.write("normal.png", png(&[[128, 128, 255, 255]]));
    let (leaf, _) = material(
        &folder,
        "Kd 0 0 0\nmap_Kd -s 2 4 1 -o 0.5 0 0 -clamp on red.png\nmap_d grey.png\nmap_Pr grey.png\nmap_Bump -bm 0.5 normal.png",
    );
    assert_eq!((leaf.color, leaf.blend.get(), leaf.normal_strength), (Color::WHITE, BlendState::MASK, 0.5));
    assert_eq!(pixels(&leaf.color_map), [[255, 0, 0, 0], RED]);
    assert_eq!((pixels(&leaf.metallic_roughness_map)[0][1], pixels(&leaf.normal_map)[0][2]), (0, 255));
    let texture = leaf.color_map.unwrap().get();
    // The file's (1, 1) is our (1, 0), and is to land on the file's (2.5, 4).
    assert!(texture.uv.matrix().transform_point2(Vec2::X).abs_diff_eq(vec2(2.5, -3.0), 1e-6));
    assert_eq!(texture.address, [Address::Clamp; 2]);

    let (rough, warnings) = material(&folder, "bump grey.png");
    assert!(rough.normal_map.is_none() && warnings.contains("bump maps of heights are not drawn"));
}

#[test]
fn each_fault_is_named_with_its_line() {
    let folder = Folder::new();
    for (text, expected) in [
        (format!("{CORNERS}f 1 2 3\nf 1 2 9\nf 1 2 3"), "a.obj:5:1: `f 1 2 9`"),
        (format!("{CORNERS}f 1 2 -9"), "a.obj:4:1: `f 1 2 -9`"),
        (format!("{CORNERS}f 0 1 2"), "a.obj:4:1: `f 0 1 2`"),
        (format!("{CORNERS}v 1 two 3\nf 1 2 3"), "a.obj:4:1: `v 1 two 3` needs 3 numbers"),
        (format!("{CORNERS}f 1 2 3\nv 1 2"), "a.obj:5:1: `v 1 2` needs 3 numbers"),
        (format!("{CORNERS}vt 0 0\nf 1/1 2/1 3/2"), "the index `2`, which is out of range: there are 1 `vt`"),
        (format!("{CORNERS}f 1 2 \\\n9"), "not a finite number"),
        (format!("{CORNERS}f 1 2 3\nf 1 2"), "a.obj:5:1: `f 1 2`"),
        (format!("v nan 0 0\n{CORNERS}f 1 2 3"), "not a finite number"),
        (CORNERS.into(), "it has no faces"),
        (String::new(), "it has no faces"),
    ] {
        let error = folder.load("a.obj", &text).map(|_| ()).expect_err(&text);
        assert!(error.contains(expected), "{error}");
    }
    let (_, warnings) = folder.load("a.obj", format!("mtllib gone.mtl\n{CORNERS}usemtl look\nf 1 2 3\nl 1 2")).unwrap();
    assert!(warnings.contains("gone.mtl: no such file") && warnings.contains("lines are not drawn"), "{warnings}");
}

#[test]
fn mutated_bytes_never_panic() {
    let text =
        format!("o a\n{CORNERS}v 1 1 0\nvt 0 1\nvn 0 0 1\ns 1\nusemtl b\nf 1/1/1 2/1/1 4/1/1 3/1/1\ng c\nf -1 -2 -3\n");
    assert!((100..500).contains(&mutate(&Folder::new(), "a.obj", text.as_bytes(), 500)));
}

#[test]
fn a_texture_coordinate_may_have_one_number() {
    let (model, _) =
        Folder::new().load("a.obj", format!("{CORNERS}vt 0\nvt\t0.5 # middle\nvt 1#end\nf 1/1 2/2 3/3")).unwrap();
    let mut uvs: Vec<_> = model.meshes[0][0].mesh.get().uvs.iter().map(|uv| uv.to_array()).collect();
    uvs.sort_by(|a, b| a[0].total_cmp(&b[0]));
    assert_eq!(uvs, [[0.0, 1.0], [0.5, 1.0], [1.0, 1.0]]);
}

#[test]
fn a_map_may_be_a_tiff() {
    let folder = Folder::new();
    folder.write("red.tif", crate::image_file(&[RED], image::ImageFormat::Tiff));
    folder.write("normal.TIFF", crate::image_file(&[[128, 128, 255, 255]], image::ImageFormat::Tiff));
    let (material, warnings) = material(&folder, "map_Kd red.tif\nbump normal.tiff");
    assert_eq!((pixels(&material.color_map), pixels(&material.normal_map)[0][2], &*warnings), (vec![RED], 255, ""));
}

#[test]
fn a_file_beside_a_model_scales_and_turns_it() {
    let (folder, arrow) = (Folder::new(), "v 0 0 100\nv 10 0 0\nv -10 0 0\nf 1 2 3\n");
    let settings = folder.write("arrow.obj.import", r#"{"scale": 0.01, "forward": "+z"}"#);
    let (model, _) = folder.load("arrow.obj", arrow).unwrap();
    crate::assert_same(
        &crate::at_rest(&model),
        &[[[0.0, 0.0, -1.0], [-0.1, 0.0, 0.0], [0.1, 0.0, 0.0]].map(Into::into)],
        1e-5,
    );
    assert!(model.sources.contains(&settings));
    folder.write("arrow.obj.import", r#"{"scale": 0}"#);
    assert!(folder.load("arrow.obj", arrow).unwrap_err().contains("arrow.obj.import:1:"));
}

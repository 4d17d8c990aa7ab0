//! FBX, from a small text file that is written here.

use base64::Engine;
use glam::{Vec3, vec3};

use crate::{Folder, assert_same, at_rest, mutate, pixels, png, triangles};

/// In centimetres with Z up: a triangle that follows a bone, which rises 2 m in a second while a
/// blend shape moves its first corner 1 m along −Y.
const FILE: &str = r#"; FBX 7.4.0 project file
FBXHeaderExtension:  {
    FBXVersion: 7400
}
GlobalSettings:  {
    Properties70:  {
        P: "UpAxis", "int", "Integer", "",2
        P: "UpAxisSign", "int", "Integer", "",1
        P: "FrontAxis", "int", "Integer", "",1
        P: "FrontAxisSign", "int", "Integer", "",-1
        P: "CoordAxis", "int", "Integer", "",0
        P: "CoordAxisSign", "int", "Integer", "",1
        P: "UnitScaleFactor", "double", "Number", "",1
    }
}
Objects:  {
    Geometry: 1, "Geometry::", "Mesh" {
        Vertices: *9 { a: 0,0,0,100,0,0,0,0,300 }
        PolygonVertexIndex: *3 { a: 0,1,-3 }
    }
    Model: 2, "Model::Sail", "Mesh" {
    }
    Model: 3, "Model::Mast", "LimbNode" {
    }
    Deformer: 4, "Deformer::", "Skin" {
    }
    Deformer: 5, "SubDeformer::", "Cluster" {
        Indexes: *3 { a: 0,1,2 }
        Weights: *3 { a: 1,0.5,1 }
        Transform: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }
        TransformLink: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }
    }
    Deformer: 6, "Deformer::", "BlendShape" {
    }
    Deformer: 7, "SubDeformer::Wind", "BlendShapeChannel" {
        DeformPercent: 0
        FullWeights: *1 { a: 100 }
    }
    Geometry: 8, "Geometry::", "Shape" {
        Indexes: *1 { a: 0 }
        Vertices: *3 { a: 0,-100,0 }
    }
    AnimationStack: 9, "AnimStack::Hoist", "" {
    }
    AnimationLayer: 10, "AnimLayer::", "" {
    }
    AnimationCurveNode: 11, "AnimCurveNode::T", "" {
    }
    AnimationCurveNode: 12, "AnimCurveNode::DeformPercent", "" {
    }
    AnimationCurve: 13, "AnimCurve::", "" {
        KeyTime: *2 { a: 0,46186158000 }
        KeyValueFloat: *2 { a: 0,200 }
        KeyAttrFlags: *1 { a: 4 }
        KeyAttrDataFloat: *4 { a: 0,0,0,0 }
        KeyAttrRefCount: *1 { a: 2 }
    }
    AnimationCurve: 14, "AnimCurve::", "" {
        KeyTime: *2 { a: 0,46186158000 }
        KeyValueFloat: *2 { a: 0,100 }
        KeyAttrFlags: *1 { a: 4 }
        KeyAttrDataFloat: *4 { a: 0,0,0,0 }
        KeyAttrRefCount: *1 { a: 2 }
    }
    Material: 15, "Material::Cloth", "" {
        ShadingModel: "lambert"
        Properties70:  {
            P: "TransparencyFactor", "Number", "", "A",1
            P: "TransparentColor", "Color", "", "A",0,0,0
        }
    }
    Texture: 16, "Texture::", "" {
        RelativeFilename: "..\..\art\cloth.png"
    }
}
Connections:  {
    C: "OO",2,0
    C: "OO",3,0
    C: "OO",1,2
    C: "OO",4,1
    C: "OO",5,4
    C: "OO",3,5
    C: "OO",6,1
    C: "OO",7,6
    C: "OO",8,7
    C: "OO",10,9
    C: "OO",11,10
    C: "OO",12,10
    C: "OP",11,3, "Lcl Translation"
    C: "OP",12,7, "DeformPercent"
    C: "OP",13,11, "d|Z"
    C: "OP",14,12, "d|DeformPercent"
    C: "OO",15,2
    C: "OP",16,15, "DiffuseColor"
}
"#;
const CLOTH: [u8; 4] = [9, 8, 7, 255];

fn with_texture() -> Folder {
    let folder = Folder::new();
    folder.write("Textures/Cloth.png", png(&[CLOTH]));
    folder
}

#[test]
fn a_skinned_and_morphed_clip_comes_in_metres_with_y_up() {
    let (model, warnings) = with_texture().load("a.fbx", format!("\u{feff}{}", FILE.replace('\n', "\r\n"))).unwrap();
    assert_same(&at_rest(&model), &[[Vec3::ZERO, Vec3::X, 3.0 * Vec3::Y]], 1e-5);
    let (clip, mut pose) = (model.clip("Hoist").unwrap(), model.rest_pose());
    clip.sample(0.5, &mut pose);
    assert_same(&triangles(&model, &pose), &[[vec3(0.0, 1.0, 0.5), vec3(1.0, 1.0, 0.0), 4.0 * Vec3::Y]], 1e-5);
    assert_eq!(
        (clip.duration(), model.nodes[model.node("Mast").unwrap()].transform.scale, &*warnings),
        (1.0, Vec3::ONE, "")
    );
    assert_eq!((&*model.meshes[0][0].targets[0].name, model.meshes[0][0].material), ("Wind", Some(0)));
}

#[test]
fn a_left_handed_file_is_mirrored_and_keeps_its_front_faces() {
    let left_handed =
        FILE.replace(r#""CoordAxisSign", "int", "Integer", "",1"#, r#""CoordAxisSign", "int", "Integer", "",-1"#);
    let (model, _) = with_texture().load("a.fbx", left_handed).unwrap();
    assert_same(&at_rest(&model), &[[Vec3::ZERO, 3.0 * Vec3::Y, -Vec3::X]], 1e-5);
}

#[test]
fn a_texture_is_found_nearby_or_inside_and_is_otherwise_a_warning() {
    let cloth = |outcome: crate::Outcome| outcome.map(|(model, _)| model.material("Cloth").unwrap().get());
    let material = cloth(with_texture().load("source/a.fbx", FILE)).unwrap();
    assert_eq!((pixels(&material.color_map), material.color.a), (vec![CLOTH], 1.0));
    let (bare, warnings) = Folder::new().load("a.fbx", FILE).unwrap();
    assert!(warnings.contains("art/cloth.png: no such file") && bare.missing_textures.len() == 1, "{warnings}");

    let content = base64::prelude::BASE64_STANDARD.encode(png(&[CLOTH]));
    let video = format!(
        "Video: 17, \"Video::\", \"Clip\" {{\nContent: , \"{content}\"\n}}\n}}\nConnections:  {{\nC: \"OO\",17,16"
    );
    let material = cloth(Folder::new().load("a.fbx", FILE.replace("}\nConnections:  {", &video))).unwrap();
    assert_eq!(pixels(&material.color_map), [CLOTH]);
}

#[test]
fn a_truncated_or_mutated_file_or_a_cycle_never_panics() {
    let folder = with_texture();
    for length in (0..FILE.len() - 2).step_by(13) {
        let error = folder.load("a.fbx", &FILE[..length]).map(|_| ()).expect_err(&FILE[..length]);
        assert!(error.contains("truncated"), "{error}");
    }
    let cycle = FILE.replace(r#""OO",2,0"#, r#""OO",2,3"#).replace(r#""OO",3,0"#, r#""OO",3,2"#);
    assert!(folder.load("a.fbx", cycle).unwrap_err().contains("Cyclic node hierarchy"));
    assert!((50..600).contains(&mutate(&folder, "a.fbx", FILE.as_bytes(), 600)));
}

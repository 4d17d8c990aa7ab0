//! Models whose images are missing or damaged.

use orogen_core::World;
use orogen_scene::{Color, Material, Model, ModelInstance, missing_textures_drawn};
use serde_json::json;

use crate::builder::{Gltf, TRIANGLE};
use crate::png;

#[test]
fn a_gltf_loads_without_an_image_that_cannot_be_read() {
    for (image, cause) in [
        (json!({"uri": "gone.png"}), "gone.png: no such file"),
        (json!({"uri": "scheme://name/a.png"}), "is not a file; download it"),
        (json!({"uri": "data:image/png;base64,A!"}), "its data URI is damaged"),
        (json!({"bufferView": 0}), "not an image that can be read"),
    ] {
        let mut gltf = Gltf::new(&TRIANGLE);
        gltf.attribute("TEXCOORD_0", &[[0.0f32; 2]; 3]);
        let [lost, sound] = [(); 2].map(|()| json!({"index": gltf.texture(&png(&[[9; 4]]))}));
        gltf.material(
            json!({"name": "lamp", "emissiveTexture": lost, "emissiveFactor": [1, 1, 1], "occlusionTexture": sound}),
        );
        gltf.json["images"][0] = image;
        let (model, warnings) = gltf.load().unwrap();
        assert!(
            warnings.contains("material `lamp` is missing a texture: images[0]") && warnings.contains(cause),
            "{warnings}"
        );
        let lamp = model.material("lamp").unwrap().get();
        assert!(lamp.emissive_map.is_none() && lamp.emissive == Color::BLACK && lamp.occlusion_map.is_some());
        assert_eq!(drawn(ModelInstance::new(Model::clone(&model)), None).len(), 1);
    }
}

/// The messages about an instance, with the object of this name made inactive.
fn drawn(instance: ModelInstance, inactive: Option<&str>) -> Vec<String> {
    let mut world = World::new();
    world.spawn("root").with(instance);
    if let Some(name) = inactive {
        world.object_mut(world.find(name).unwrap()).unwrap().set_active(false);
    }
    missing_textures_drawn(&world).into_iter().map(|problem| problem.message).collect()
}

#[cfg(feature = "ufbx")]
#[test]
fn a_missing_texture_counts_only_where_it_would_be_drawn() {
    let folder = crate::Folder::new();
    let damaged = folder.write("damaged.png", &png(&[[9; 4]])[..30]);
    folder.write(
        "a.mtl",
        "newmtl roof\nmap_Kd gone.png\nnewmtl wall\nmap_Kd damaged.png\nnewmtl unused\nmap_Kd other.png",
    );
    let text = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\no top\nusemtl roof\nf 1 2 3\no side\nusemtl wall\nf 3 2 1";
    let (model, warnings) = folder.load("a.obj", text).unwrap();
    assert!(warnings.contains("gone.png: no such file") && warnings.contains("damaged.png: the image is truncated"));
    assert!(model.sources.contains(&damaged.canonicalize().unwrap()), "repairing it reloads the model");

    let instance = || ModelInstance::new(Model::clone(&model));
    assert_eq!(drawn(instance(), None).len(), 2);
    assert_eq!(drawn(instance(), Some("root")).len(), 2);
    assert!(matches!(&drawn(instance(), Some("top"))[..], [only] if only.contains("`wall`")));
    assert!(
        matches!(&drawn(instance().with_material("wall", Material::default()), None)[..], [only] if only.contains("`roof`"))
    );
    assert_eq!(drawn(instance().with_material("*", Material::default()), None), [""; 0]);
}

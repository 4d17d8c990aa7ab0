//! glTF's materials and textures.

use glam::{Vec2, Vec3, vec2};
use orogen_core::World;
use orogen_scene::{Address, BlendState, Color, Cull, Filter, Material, Model, Shading};
use serde_json::{Value, json};

use crate::builder::{Gltf, TRIANGLE};
use crate::{Folder, image_file, pixels, png};

const RED: [u8; 4] = [255, 0, 0, 255];

fn first(gltf: &Gltf) -> Material {
    Material::clone(&gltf.model().materials[0].1.get())
}

fn material(written: Value) -> Material {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.material(written);
    first(&gltf)
}

#[test]
fn factors_and_modes_carry_over() {
    assert_eq!(material(json!({})), Material { metallic: 1.0, roughness: 1.0, ..Material::default() });
    let found = material(json!({
        "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 0.5], "metallicFactor": 0.25, "roughnessFactor": 0.75},
        "emissiveFactor": [0, 0.5, 0], "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 8}},
        "alphaMode": "MASK", "alphaCutoff": 0.3, "doubleSided": true
    }));
    assert_eq!((found.color, found.metallic, found.roughness), (Color::RED.with_alpha(0.5), 0.25, 0.75));
    assert_eq!((found.emissive, found.alpha_cutoff), (Color::rgb(0.0, 4.0, 0.0), 0.3));
    assert_eq!((found.blend.get(), found.raster.get().cull), (BlendState::MASK, Cull::None));
    let coat = json!({"clearcoatFactor": 0.5, "clearcoatRoughnessFactor": 0.25});
    let coated = material(json!({"extensions": {"KHR_materials_clearcoat": coat}}));
    assert_eq!((coated.clearcoat, coated.clearcoat_roughness), (0.5, 0.25));
    let unlit = material(json!({"emissiveFactor": [1, 1, 1], "extensions": {"KHR_materials_unlit": {}}}));
    assert_eq!((unlit.shading, unlit.emissive), (Shading::Unlit, Color::BLACK));
}

#[test]
fn a_texture_has_its_sampler_its_transform_and_whichever_coordinates_it_asks_for() {
    let mut gltf = Gltf::new(&TRIANGLE);
    for set in 0..4 {
        gltf.attribute(&format!("TEXCOORD_{set}"), &[[set as f32; 2]; 3]);
    }
    let index = gltf.texture(&png(&[RED]));
    gltf.json["textures"][index]["sampler"] = 0.into();
    gltf.push("samplers", json!({"magFilter": 9728, "minFilter": 9729, "wrapS": 33071, "wrapT": 33648}));
    let transform =
        json!({"KHR_texture_transform": {"offset": [0.1, 0.2], "rotation": 0.3, "scale": [2, 3], "texCoord": 3}});
    gltf.material(json!({"emissiveTexture": {"index": index, "extensions": transform}, "occlusionTexture": {"index": index, "texCoord": 2}}));
    let (material, mesh) = (first(&gltf), gltf.model().meshes[0][0].mesh.get());
    let [glow, shade] = [material.emissive_map, material.occlusion_map].map(|map| map.unwrap().get());
    assert_eq!((glow.filter, glow.mipmaps, glow.address), (Filter::Nearest, false, [Address::Clamp, Address::Mirror]));
    assert_eq!([&glow, &shade].map(|map| [mesh.uvs[0], mesh.uvs2[0]][usize::from(map.uv_set)].x), [3.0, 2.0]);
    assert_eq!(glow.image, shade.image);
    let (sin, cos) = 0.3_f32.sin_cos();
    let expected = vec2(0.1 + cos * 2.0 + sin * 3.0, 0.2 - sin * 2.0 + cos * 3.0);
    assert!(glow.uv.matrix().transform_point2(Vec2::ONE).abs_diff_eq(expected, 1e-5));
}

#[test]
fn a_texture_may_have_only_a_webp() {
    let mut gltf = Gltf::new(&TRIANGLE);
    let index = gltf.texture(&image_file(&[RED, [1, 2, 3, 4]], image::ImageFormat::WebP));
    gltf.json["textures"][index] = json!({"extensions": {"EXT_texture_webp": {"source": 0}}});
    gltf.json["extensionsRequired"] = json!(["EXT_texture_webp"]);
    gltf.material(json!({"emissiveTexture": {"index": index}}));
    assert_eq!(pixels(&first(&gltf).emissive_map), [RED, [1, 2, 3, 4]]);
}

#[test]
fn models_share_an_image_file_and_reload_with_their_buffers() {
    let (mut gltf, folder) = (Gltf::new(&TRIANGLE), Folder::new());
    (gltf.json["images"], gltf.json["textures"]) = (json!([{"uri": "Maps%5Catlas.PNG"}]), json!([{"source": 0}]));
    gltf.material(json!({"emissiveTexture": {"index": 0}}));
    let files = [folder.write("maps/Atlas.png", png(&[RED])), folder.write("data.bin", &gltf.binary)];
    let mut world = World::new();
    orogen_import::register(&mut world);
    let assets = world.assets;
    let models =
        ["a.gltf", "b.gltf"].map(|name| assets.load_file::<Model>(&folder.write(name, gltf.text("data.bin"))).unwrap());
    let [a, b] = models.each_ref().map(|model| model.get().materials[0].1.get().emissive_map.as_ref().unwrap().get());
    assert_eq!(a.image, b.image);

    let files = files.map(|file| file.canonicalize().unwrap());
    assert!(files.iter().all(|file| assets.files().contains(file)));
    folder.write("data.bin", Gltf::new(&TRIANGLE.map(|corner| corner * 5.0)).binary);
    assets.reload(&files[1]).unwrap();
    assert_eq!(models.map(|model| model.get().bounds().max.x), [5.0; 2]);
}

#[test]
fn specular_glossiness_gives_back_the_material_that_it_was_made_from() {
    for (color, metallic) in [([0.8, 0.3, 0.1], 0.0), ([1.0, 0.77, 0.34], 1.0), ([0.6; 3], 0.4)] {
        // The inverse conversion, from the extension's appendix.
        let color = Vec3::from(color);
        let specular = Vec3::splat(0.04).lerp(color, metallic);
        let diffuse = color * 0.96 * (1.0 - metallic) / (1.0 - specular.max_element()).max(1e-6);
        let check = |found: Color, found_metallic: f32, roughness: f32| {
            assert!(found.to_vec4().abs_diff_eq(color.extend(0.6), 0.02), "{found:?} for {color}");
            assert!(
                (found_metallic - metallic).abs() < 0.02 && (roughness - 0.2).abs() < 0.01,
                "{found_metallic} {roughness}"
            );
        };
        let glossy = |fields: Value| json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": fields}});
        let found = material(glossy(
            json!({"diffuseFactor": diffuse.extend(0.6), "specularFactor": specular, "glossinessFactor": 0.8}),
        ));
        check(found.color, found.metallic, found.roughness);

        let mut gltf = Gltf::new(&TRIANGLE);
        let [diffuse, specular] =
            [diffuse.extend(0.6), specular.extend(0.8)].map(|it| Color::from(it.to_array()).to_srgb_bytes());
        let (diffuse, specular) = (gltf.texture(&png(&[diffuse])), gltf.texture(&png(&[specular; 2])));
        gltf.material(glossy(
            json!({"diffuseTexture": {"index": diffuse}, "specularGlossinessTexture": {"index": specular}}),
        ));
        let found = first(&gltf);
        let [_, roughness, metallic, _] =
            pixels(&found.metallic_roughness_map)[1].map(|level| f32::from(level) / 255.0);
        check(
            Color::from_srgb_bytes(pixels(&found.color_map)[1]),
            metallic * found.metallic,
            roughness * found.roughness,
        );
    }
}

#[test]
fn an_unknown_extension_is_refused_if_it_is_required_and_otherwise_warned_of() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["extensionsUsed"] = json!(["KHR_materials_unlit", "ACME_fur"]);
    assert!(gltf.load().unwrap().1.ends_with("not supported: ACME_fur\n"));
    gltf.json["extensionsRequired"] = json!(["ACME_fur"]);
    assert!(gltf.load().unwrap_err().contains("model.glb: extensionsRequired: not supported: ACME_fur"));
}

//! The parts of a glTF document that are read, under the specification's names and with its defaults.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

/// Declares structs whose fields are `name: Type`, or `name: Type = default` where that is not the type's own.
macro_rules! objects {
    ($($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty $(= $default:expr)?,)* })*) => {$(
        #[derive(Clone, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name { $($(#[$meta])* pub $field: $type,)* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: objects!(@default $($default)?),)* }
            }
        }
    )*};
    (@default) => { Default::default() };
    (@default $default:expr) => { $default };
}

/// The default for a required index. It is out of range for every list.
pub(super) const MISSING: usize = usize::MAX;

/// Accessors by the attribute that they hold.
pub(super) type Attributes = BTreeMap<String, usize>;

objects! {
    Header {
        asset: Version,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
    }
    Version {
        version: String,
        min_version: Option<String>,
    }
    Root {
        accessors: Vec<Accessor>,
        animations: Vec<Animation>,
        buffers: Vec<Buffer>,
        buffer_views: Vec<View>,
        cameras: Vec<Camera>,
        images: Vec<Image>,
        materials: Vec<Material>,
        meshes: Vec<Mesh>,
        nodes: Vec<Node>,
        samplers: Vec<Sampler>,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        skins: Vec<Skin>,
        textures: Vec<Texture>,
        extensions: RootExtensions,
    }
    RootExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        punctual: Lights,
    }

    Buffer {
        uri: Option<String>,
        byte_length: usize,
        extensions: MeshoptExtension,
    }
    View {
        buffer: usize = MISSING,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: Option<usize>,
        extensions: MeshoptExtension,
    }
    MeshoptExtension {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Meshopt>,
    }
    Meshopt {
        buffer: usize = MISSING,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: String,
        filter: String = "NONE".into(),
        fallback: bool,
    }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        r#type: String,
        sparse: Option<Sparse>,
    }
    Sparse {
        count: usize,
        indices: SparsePart,
        values: SparsePart,
    }
    SparsePart {
        buffer_view: usize = MISSING,
        byte_offset: usize,
        component_type: u32,
    }

    Mesh {
        primitives: Vec<Primitive>,
        weights: Vec<f32>,
        extras: Value,
    }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: u32 = 4,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")]
        draco: Option<Draco>,
    }
    Draco {
        buffer_view: usize = MISSING,
        attributes: BTreeMap<String, u32>,
    }

    Material {
        name: String,
        pbr_metallic_roughness: MetallicRoughness,
        normal_texture: Option<Map>,
        occlusion_texture: Option<Map>,
        emissive_texture: Option<Map>,
        emissive_factor: [f32; 3],
        alpha_mode: String = "OPAQUE".into(),
        alpha_cutoff: f32 = 0.5,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    MetallicRoughness {
        base_color_factor: [f32; 4] = [1.0; 4],
        base_color_texture: Option<Map>,
        metallic_factor: f32 = 1.0,
        roughness_factor: f32 = 1.0,
        metallic_roughness_texture: Option<Map>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")]
        unlit: Option<Value>,
        #[serde(rename = "KHR_materials_emissive_strength")]
        emissive: Emissive,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        specular_glossiness: Option<SpecularGlossiness>,
        #[serde(rename = "KHR_materials_clearcoat")]
        clearcoat: Clearcoat,
    }
    Clearcoat {
        clearcoat_factor: f32,
        clearcoat_texture: Option<Map>,
        clearcoat_roughness_factor: f32,
        clearcoat_roughness_texture: Option<Map>,
        clearcoat_normal_texture: Option<Map>,
    }
    Emissive {
        emissive_strength: f32 = 1.0,
    }
    SpecularGlossiness {
        diffuse_factor: [f32; 4] = [1.0; 4],
        diffuse_texture: Option<Map>,
        specular_factor: [f32; 3] = [1.0; 3],
        glossiness_factor: f32 = 1.0,
        specular_glossiness_texture: Option<Map>,
    }
    Map {
        index: usize = MISSING,
        tex_coord: usize,
        scale: f32 = 1.0,
        strength: f32 = 1.0,
        extensions: MapExtensions,
    }
    MapExtensions {
        #[serde(rename = "KHR_texture_transform")]
        transform: MapTransform,
    }
    MapTransform {
        offset: [f32; 2],
        rotation: f32,
        scale: [f32; 2] = [1.0; 2],
        tex_coord: Option<usize>,
    }
    Texture {
        sampler: Option<usize>,
        source: Option<usize>,
        extensions: TextureExtensions,
    }
    TextureExtensions {
        #[serde(rename = "EXT_texture_webp")]
        webp: OtherSource,
        #[serde(rename = "KHR_texture_basisu")]
        basis: OtherSource,
        #[serde(rename = "MSFT_texture_dds")]
        dds: OtherSource,
    }
    OtherSource {
        source: Option<usize>,
    }
    Sampler {
        mag_filter: u32,
        min_filter: u32,
        wrap_s: u32,
        wrap_t: u32,
    }
    Image {
        uri: Option<String>,
        buffer_view: usize = MISSING,
    }

    Scene {
        nodes: Vec<usize>,
    }
    Node {
        name: String,
        children: Vec<usize>,
        matrix: Option<[f32; 16]>,
        translation: [f32; 3],
        rotation: [f32; 4] = [0.0, 0.0, 0.0, 1.0],
        scale: [f32; 3] = [1.0; 3],
        mesh: Option<usize>,
        skin: Option<usize>,
        camera: Option<usize>,
        weights: Option<Vec<f32>>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        punctual: NodeLight,
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        instancing: Instancing,
        #[serde(rename = "KHR_node_visibility")]
        visibility: Visibility,
    }
    NodeLight {
        light: Option<usize>,
    }
    Instancing {
        attributes: Attributes,
    }
    Visibility {
        visible: bool = true,
    }
    Camera {
        perspective: Option<Projection>,
        orthographic: Option<Projection>,
    }
    Projection {
        yfov: f32,
        ymag: f32,
        znear: f32,
        zfar: Option<f32>,
    }
    Lights {
        lights: Vec<Light>,
    }
    Light {
        r#type: String,
        color: [f32; 3] = [1.0; 3],
        intensity: f32 = 1.0,
        range: Option<f32>,
        spot: Spot,
    }
    Spot {
        inner_cone_angle: f32,
        outer_cone_angle: f32 = std::f32::consts::FRAC_PI_4,
    }

    Skin {
        joints: Vec<usize>,
        inverse_bind_matrices: Option<usize>,
    }
    Animation {
        name: String,
        channels: Vec<Channel>,
        samplers: Vec<Keys>,
    }
    Channel {
        sampler: usize = MISSING,
        target: Target,
    }
    Target {
        node: Option<usize>,
        path: String,
    }
    Keys {
        input: usize = MISSING,
        output: usize = MISSING,
        interpolation: String = "LINEAR".into(),
    }
}

/// An entry of one of the document's lists, or why there is none.
pub(super) fn entry<'a, T>(list: &'a [T], name: &str, index: usize) -> Result<&'a T, String> {
    list.get(index).ok_or_else(|| match index {
        MISSING => format!("it must name one of the `{name}`, and does not"),
        _ => format!("{name}[{index}] is out of range: there are {}", list.len()),
    })
}

//! Writes small glTF files.

use std::sync::Arc;

use base64::Engine;
use glam::Vec3;
use orogen_scene::Model;
use serde_json::{Value, json};

use crate::{Folder, Outcome};

pub const TRIANGLE: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];

pub trait Stored: bytemuck::Pod {
    const CODE: u32;
}

macro_rules! stored {
    ($($type:ty: $code:expr),*) => {$(impl Stored for $type { const CODE: u32 = $code; })*};
}
stored!(i8: 5120, u8: 5121, i16: 5122, u16: 5123, u32: 5125, f32: 5126);

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Gltf {
    /// One node with a mesh of these positions, which are accessor 0.
    pub fn new(positions: &[Vec3]) -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {}}]}], "buffers": [{}]
        });
        let mut gltf = Self { json, binary: Vec::new() };
        gltf.attribute("POSITION", &positions.iter().map(Vec3::to_array).collect::<Vec<_>>());
        gltf
    }

    pub fn push(&mut self, list: &str, entry: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(entry);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.binary.len();
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.binary.len().into();
        self.push("bufferViews", json!({"buffer": 0, "byteOffset": offset, "byteLength": bytes.len()}))
    }

    pub fn accessor<T: Stored, const N: usize>(&mut self, elements: &[[T; N]]) -> usize {
        let view = self.view(bytemuck::cast_slice(elements.as_flattened()));
        let kind = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": T::CODE, "count": elements.len(), "type": kind}),
        )
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Gives the accessor, to add to.
    pub fn attribute<T: Stored, const N: usize>(&mut self, name: &str, elements: &[[T; N]]) -> &mut Value {
        let index = self.accessor(elements);
        self.primitive()["attributes"][name] = index.into();
        &mut self.json["accessors"][index]
    }

    pub fn texture(&mut self, file: &[u8]) -> usize {
        let view = self.view(file);
        let image = self.push("images", json!({"bufferView": view}));
        self.push("textures", json!({"source": image}))
    }

    pub fn material(&mut self, material: Value) {
        self.primitive()["material"] = self.push("materials", material).into();
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let [two, total, json, binary] = [2, 28 + text.len() + self.binary.len(), text.len(), self.binary.len()]
            .map(|word| (word as u32).to_le_bytes());
        [&b"glTF"[..], &two, &total, &json, b"JSON", &text, &binary, b"BIN\0", &self.binary].concat()
    }

    /// A `.gltf` whose buffer is at `uri`.
    pub fn text(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = uri.into();
        format!("{json:#}")
    }

    pub fn embedded(&self) -> String {
        self.text(&format!(
            "data:application/octet-stream;base64,{}",
            base64::prelude::BASE64_STANDARD.encode(&self.binary)
        ))
    }

    pub fn load(&self) -> Outcome {
        Folder::new().load("model.glb", self.glb())
    }

    /// The model, which must load without a warning.
    #[track_caller]
    pub fn model(&self) -> Arc<Model> {
        let (model, warnings) = self.load().unwrap();
        assert_eq!(warnings, "");
        model
    }
}

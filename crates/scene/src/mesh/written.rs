//! A mesh as a scene file holds it: lists of data, or a shape and its resolution.

use glam::{Vec2, Vec3, Vec4};
use orogen_core::Asset;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Mesh, Shape, Topology};
use crate::{Color, require};

/// Triangles: either `positions` with optional lists beside them, or a `shape`.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct WrittenMesh {
    /// A built-in shape, in place of the lists.
    shape: Option<Shape>,
    /// The shape's resolution: cells along X and Z, or segments around and from top to bottom.
    segments: Option<[u32; 2]>,
    /// In metres.
    #[schemars(with = "Vec<[f32; 3]>")]
    positions: Vec<Vec3>,
    /// Three for each triangle, counter-clockwise from the front. Default: the positions in order.
    indices: Vec<u32>,
    /// One for each position. Default: flat.
    #[schemars(with = "Vec<[f32; 3]>")]
    normals: Vec<Vec3>,
    /// One for each position, with (0, 0) at the image's top left.
    #[schemars(with = "Vec<[f32; 2]>")]
    uvs: Vec<Vec2>,
    /// A second set of texture coordinates. Default: the first.
    #[schemars(with = "Vec<[f32; 2]>")]
    uvs2: Vec<Vec2>,
    /// One for each position. They multiply the material's colour.
    colors: Vec<Color>,
    /// One for each position, as in glTF. Default: MikkTSpace.
    #[schemars(with = "Vec<[f32; 4]>")]
    tangents: Vec<Vec4>,
    /// The kind of primitive. Default: `triangles`.
    topology: Topology,
}

impl TryFrom<WrittenMesh> for Mesh {
    type Error = String;

    fn try_from(written: WrittenMesh) -> Result<Self, String> {
        let WrittenMesh { shape, segments, positions, indices, normals, uvs, uvs2, colors, tangents, topology } =
            written;
        let mesh = Self { positions, indices, normals, uvs, uvs2, colors, tangents, topology, ..Self::default() };
        let Some(shape) = shape else {
            return require(segments.is_none(), "`segments` needs a `shape`").map(|()| mesh);
        };
        require(mesh == Self::default(), "give either a `shape` or lists of data, not both")?;
        let mesh = segments.map_or_else(|| shape.mesh(), |segments| shape.mesh_with(segments));
        mesh.check().map(|()| mesh)
    }
}

impl From<Mesh> for WrittenMesh {
    fn from(mesh: Mesh) -> Self {
        if let Some((shape, segments)) = mesh.recipe.filter(|&(shape, segments)| shape.mesh_with(segments) == mesh) {
            let segments = (segments != shape.default_segments()).then_some(segments);
            return Self { shape: Some(shape), segments, ..Self::default() };
        }
        let Mesh { positions, indices, normals, uvs, uvs2, colors, tangents, topology, .. } = mesh;
        Self { shape: None, segments: None, positions, indices, normals, uvs, uvs2, colors, tangents, topology }
    }
}

//! MikkTSpace tangents, the ones that normal maps are baked against.

use bevy_mikktspace::{Geometry, TangentSpace};
use glam::{Vec2, Vec4};
use indexmap::IndexSet;

use super::Mesh;

struct Corners<'a> {
    mesh: &'a Mesh,
    uvs: &'a [Vec2],
    tangents: Vec<[f32; 4]>,
}

impl Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.mesh.triangle_count()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.mesh.triangle(face)[corner]].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.normals[self.mesh.triangle(face)[corner]].normalize_or_zero().into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        // Bakers have v pointing up the image, which is what makes green "up".
        let uv = self.uvs[self.mesh.triangle(face)[corner]];
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        if let Some(space) = space {
            self.tangents[face * 3 + corner] = space.tangent_encoded();
        }
    }
}

impl Mesh {
    /// Returns a copy with MikkTSpace tangents for `uvs` (set 0) or `uvs2` (set 1). Vertices are split where their
    /// triangles disagree, as along a mirrored seam. Returns `None` if the mesh lacks normals or texture coordinates.
    /// The mesh must have passed its `check`.
    pub fn with_generated_tangents(&self, uv_set: u8) -> Option<Self> {
        self.split_for_tangents(uv_set).map(|(mesh, _)| mesh)
    }

    /// Like [`with_generated_tangents`](Self::with_generated_tangents), but also returns the original index of each
    /// vertex of the copy.
    pub fn split_for_tangents(&self, uv_set: u8) -> Option<(Self, Vec<usize>)> {
        let uvs = if uv_set == 0 || self.uvs2.is_empty() { &self.uvs } else { &self.uvs2 };
        if uvs.is_empty() || self.normals.is_empty() {
            return None;
        }
        let mut corners = Corners { mesh: self, uvs, tangents: vec![[1.0, 0.0, 0.0, 1.0]; self.triangle_count() * 3] };
        bevy_mikktspace::generate_tangents(&mut corners).ok()?;

        let mut distinct = IndexSet::new();
        let indices = (self.triangles().flatten().zip(corners.tangents))
            .map(|(vertex, tangent)| distinct.insert_full((vertex, tangent.map(f32::to_bits))).0 as u32)
            .collect();
        let vertices: Vec<usize> = distinct.iter().map(|(vertex, _)| *vertex).collect();
        let tangents = distinct.iter().map(|(_, bits)| Vec4::from(bits.map(f32::from_bits))).collect();
        Some((Self { indices, tangents, ..self.gathered(&vertices) }, vertices))
    }
}

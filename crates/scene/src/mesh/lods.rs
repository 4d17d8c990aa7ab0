//! Levels of detail (LODs): simplified versions of a mesh that share its vertices.

use std::hash::{BuildHasher, Hasher};

use glam::{Affine3A, Vec3};
use rustc_hash::FxBuildHasher;

use super::{Mesh, Topology};

/// A level of detail: fewer triangles over the same vertices.
#[derive(Clone, Debug, PartialEq)]
pub struct MeshLod {
    /// Three vertex indices for each triangle.
    pub indices: Vec<u32>,
    /// How far this LOD deviates from the full mesh, in the mesh's own units. It is drawn where the error projects to
    /// less than half a pixel.
    pub error: f32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Lods {
    all: Vec<MeshLod>,
    /// A hash of the mesh that the LODs were made for.
    fingerprint: u64,
}

impl Lods {
    pub fn index_count(&self) -> usize {
        self.all.iter().map(|lod| lod.indices.len()).sum()
    }
}

impl Mesh {
    /// The most levels of detail besides the whole mesh.
    pub const MAX_LODS: usize = 6;

    fn fingerprint(&self) -> u64 {
        let mut hasher = FxBuildHasher.build_hasher();
        hasher.write(bytemuck::cast_slice(&self.positions));
        hasher.write(bytemuck::cast_slice(&self.indices));
        hasher.write(bytemuck::cast_slice(&self.colors));
        hasher.finish()
    }

    /// The same mesh with these levels of detail, the finest first. Imported meshes and the round built-in shapes
    /// already have LODs.
    pub fn with_lods(self, lods: impl IntoIterator<Item = MeshLod>) -> Self {
        let all: Vec<_> = lods.into_iter().collect();
        let fingerprint = if all.is_empty() { 0 } else { self.fingerprint() };
        Self { lods: Lods { all, fingerprint }, ..self }
    }

    /// Its levels of detail. Once its positions, colours or indices have been changed, it has none.
    pub fn lods(&self) -> &[MeshLod] {
        let hold = !self.lods.all.is_empty()
            && self.topology == Topology::Triangles
            && self.lods.fingerprint == self.fingerprint();
        if hold { &self.lods.all } else { &[] }
    }

    pub(super) fn check_lods(&self) -> Result<(), String> {
        let (lods, count) = (self.lods(), self.positions.len());
        let is_sound = |lod: &MeshLod| {
            (3..=self.corner_count()).contains(&lod.indices.len())
                && lod.indices.len().is_multiple_of(3)
                && lod.indices.iter().all(|index| (*index as usize) < count)
                && lod.error >= 0.0
        };
        crate::require(
            lods.len() <= Self::MAX_LODS && lods.iter().all(is_sound) && lods.is_sorted_by_key(|lod| lod.error),
            "it may have 6 levels of detail, each of whole triangles between its vertices and no more than its own, in rising order of error",
        )
    }

    /// Returns a copy of the mesh, with its levels of detail, transformed by `matrix`.
    pub fn transformed(&self, matrix: &Affine3A) -> Self {
        let (mut mesh, mut lods) = (self.clone(), self.lods().to_vec());
        let (for_normals, is_mirror) = (matrix.matrix3.inverse().transpose(), matrix.matrix3.determinant() < 0.0);
        mesh.positions.iter_mut().for_each(|position| *position = matrix.transform_point3(*position));
        mesh.normals.iter_mut().for_each(|normal| *normal = (for_normals * *normal).normalize_or(*normal));
        for tangent in &mut mesh.tangents {
            let side = if is_mirror { -tangent.w } else { tangent.w };
            *tangent = matrix.transform_vector3(tangent.truncate()).normalize_or(Vec3::X).extend(side);
        }
        if is_mirror && mesh.topology == Topology::Triangles {
            mesh.indices = self.corners().collect();
            let lists = lods.iter_mut().map(|lod| &mut lod.indices).chain([&mut mesh.indices]);
            lists.flat_map(|indices| indices.chunks_exact_mut(3)).for_each(|triangle| triangle.swap(1, 2));
        }
        let stretch = crate::stretch(matrix);
        mesh.with_lods(lods.into_iter().map(|lod| MeshLod { error: lod.error * stretch, ..lod }))
    }
}

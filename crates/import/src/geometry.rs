//! The final processing of every format's geometry: generating missing normals and tangents, optimising for the vertex
//! cache, and building LODs.

use glam::Vec3;
use orogen_core::{Asset, Result};
use orogen_scene::{Influences, Material, Mesh, MorphTarget, Primitive, Topology};

use crate::indexing::{compact, weld};

/// The approximate size of a vertex, for [`Source::reserve`](crate::Source::reserve).
pub(crate) const VERTEX_BYTES: usize = 64;

/// A [`Primitive`] as read from a file. Its mesh has indices, and its vertex attributes all have the same length.
#[derive(Default)]
pub(crate) struct Geometry {
    /// The primitive's name in error messages.
    pub place: String,
    pub mesh: Mesh,
    pub material: Option<usize>,
    pub influences: Influences,
    pub targets: Vec<MorphTarget>,
}

/// The properties of a material that affect how its primitives are finished.
#[derive(Clone, Copy, Default)]
pub(crate) struct MaterialNeeds {
    /// The set of texture coordinates that its normal map needs tangents for.
    pub tangents: Option<u8>,
    pub is_blended: bool,
}

impl MaterialNeeds {
    pub fn of(material: &Material) -> Self {
        let map = material.normal_map.as_ref().or(material.clearcoat_normal_map.as_ref());
        Self { tangents: map.map(|map| map.get().uv_set), is_blended: material.blend.get().is_blended() }
    }
}

impl Geometry {
    /// Splits the geometry into parts that each fit in a mesh, even if every corner gets its own vertex.
    pub fn split(self) -> Vec<Self> {
        const MOST_CORNERS: usize = Mesh::MAX_VERTICES / 6 * 6;

        if self.mesh.indices.len() <= MOST_CORNERS {
            return vec![self];
        }
        self.mesh.indices.chunks(MOST_CORNERS).map(|indices| self.part(indices)).collect()
    }

    /// Some of its triangles, with their vertices in the order of first use.
    fn part(&self, indices: &[u32]) -> Self {
        let (indices, vertices) = compact(indices, self.mesh.positions.len());
        self.with_mesh(self.mesh.gathered(&vertices).with_indices(indices), &vertices)
    }

    pub fn finish(mut self, needs: MaterialNeeds) -> Result<Self, (String, String)> {
        // Exporters write non-finite normals for degenerate triangles. They are dropped and regenerated.
        if self.mesh.normals.is_empty() || !self.mesh.normals.iter().all(|normal| normal.is_finite()) {
            (self.mesh.normals, self.mesh.tangents) = Default::default();
        }
        if !self.mesh.tangents.iter().all(|tangent| tangent.is_finite()) {
            self.mesh.tangents.clear();
        }
        self.mesh.check().map_err(|message| (self.place.clone(), message))?;
        if self.mesh.topology != Topology::Triangles {
            return Ok(self);
        }
        if self.mesh.normals.is_empty() {
            self.shade_flat();
        }
        if self.mesh.tangents.is_empty()
            && let Some(uv_set) = needs.tangents
            && let Some((mesh, vertices)) = self.mesh.split_for_tangents(uv_set)
        {
            self = self.with_mesh(mesh, &vertices);
            self.targets.iter_mut().for_each(|target| target.tangents.clear());
        }
        // Blended triangles are drawn in the order that the artist left them in.
        #[cfg(feature = "meshopt")]
        if !needs.is_blended {
            // The order of triangles that hardly share a vertex makes no difference to the vertex cache.
            if 3 * self.mesh.positions.len() <= 2 * self.mesh.indices.len() {
                self = self.part(&meshopt::optimize_vertex_cache(&self.mesh.indices, self.mesh.positions.len()));
            }
            // Meshes with morph targets get no LODs, because a target can add detail to an area that is flat at rest.
            if self.targets.is_empty() {
                let lods = crate::lods::simplified(&self.mesh, &self.influences);
                self.mesh = self.mesh.with_lods(lods);
            }
        }
        Ok(self)
    }

    pub fn into_primitive(self) -> Primitive {
        let Self { mesh, material, influences, targets, .. } = self;
        Primitive { mesh: mesh.into(), material, influences, targets }
    }

    /// Returns a copy with `mesh`, and with skin weights and morph targets to match. `vertices` has the old index of
    /// each of its vertices.
    fn with_mesh(&self, mesh: Mesh, vertices: &[usize]) -> Self {
        let pick = |list: &[Vec3]| vertices.iter().map_while(|&vertex| list.get(vertex).copied()).collect();
        let targets = self.targets.iter().map(|target| MorphTarget {
            name: target.name.clone(),
            positions: pick(&target.positions),
            normals: pick(&target.normals),
            tangents: pick(&target.tangents),
        });
        let skinned = if self.influences.is_empty() { &[] } else { vertices };
        let influences = Influences::new(skinned.iter().map(|&vertex| self.influences.of(vertex)));
        Self { place: self.place.clone(), mesh, material: self.material, influences, targets: targets.collect() }
    }

    /// Gives each triangle its own normal, in each morph target too, as glTF requires.
    fn shade_flat(&mut self) {
        let vertex_count = self.mesh.positions.len();
        let (flat, corners) = (self.mesh.flat_shaded(), self.mesh.triangles().flatten().collect::<Vec<_>>());
        let count = corners.len() as u32;
        *self = self.with_mesh(flat.with_indices(0..count), &corners);
        for target in &mut self.targets {
            let moved = Mesh::new(self.mesh.positions.iter().zip(&target.positions).map(|(base, by)| base + by));
            target.normals =
                moved.flat_shaded().normals.iter().zip(&self.mesh.normals).map(|(new, old)| new - old).collect();
        }
        if self.targets.is_empty() {
            // Triangles in one plane can still share their vertices.
            let normals = &self.mesh.normals;
            let (indices, kept) = weld(corners.iter().copied(), vertex_count, |a, b| normals[a] == normals[b]);
            let kept: Vec<_> = kept.into_iter().map(|corner| corner as usize).collect();
            *self = self.with_mesh(self.mesh.gathered(&kept).with_indices(indices), &kept);
        }
    }
}

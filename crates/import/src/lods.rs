//! Making a mesh's levels of detail, with meshoptimizer's quadric simplifier.
//!
//! A large mesh is simplified in spatial clusters whose borders are locked. A cluster fits in the CPU's cache and
//! bounds the simplifier's memory, and clusters run on all cores.

use glam::Vec3;
use meshopt::{SimplifyOptions, VertexDataAdapter};
use orogen_scene::{Aabb, Influences, Mesh, MeshLod};
use rayon::prelude::*;

use crate::indexing::{compact, number, weld};

/// Fewer triangles than this cost less than another draw call would.
const FEWEST_TRIANGLES: usize = 48;
/// The most triangles that are simplified in one piece.
const CLUSTER_TRIANGLES: usize = 32_768;
/// The largest error of one level, as a fraction of the mesh's size.
const MAX_ERROR: f32 = 0.1;

/// Builds a mesh's LODs. Each has about a third of the triangles of the one before. The mesh must have normals.
pub(crate) fn simplified(mesh: &Mesh, influences: &Influences) -> Vec<MeshLod> {
    let simplifier = Simplifier { mesh, influences, size: longest_side(&mesh.positions) };
    let mut lods: Vec<MeshLod> = Vec::new();
    while lods.len() < Mesh::MAX_LODS && simplifier.size.is_normal() {
        let (finer, error_so_far) = lods.last().map_or((&mesh.indices, 0.0), |lod| (&lod.indices, lod.error));
        if finer.len() < 2 * 3 * FEWEST_TRIANGLES {
            break;
        }
        let clusters: Vec<_> = if finer.len() <= 3 * CLUSTER_TRIANGLES {
            vec![simplifier.simplify(finer, false)]
        } else {
            simplifier.simplify_in_clusters(finer)
        };
        let error = clusters.iter().map(|cluster| cluster.error).fold(0.0, f32::max);
        let is_finite = clusters.iter().all(|cluster| cluster.error.is_finite());
        let indices: Vec<u32> = clusters.into_iter().flat_map(|cluster| cluster.indices).collect();
        if indices.is_empty() || indices.len() > finer.len() * 3 / 4 || !is_finite {
            break;
        }
        lods.push(MeshLod { indices, error: error_so_far + error });
    }
    lods
}

fn longest_side(points: &[Vec3]) -> f32 {
    2.0 * Aabb::around(points.iter().copied()).half_size().max_element()
}

/// A triangle's centroid times 3, and its index.
type Centroid = ([f32; 3], u32);

/// Splits triangles at the median of their longest axis until each part is small enough.
fn split<'a>(triangles: &'a mut [Centroid], clusters: &mut Vec<&'a mut [Centroid]>) {
    if triangles.len() <= CLUSTER_TRIANGLES {
        return clusters.push(triangles);
    }
    let axis = Aabb::around(triangles.iter().map(|(centroid, _)| Vec3::from(*centroid))).half_size().max_position();
    let middle = triangles.len() / 2;
    triangles.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = triangles.split_at_mut(middle);
    split(low, clusters);
    split(high, clusters);
}

struct Simplifier<'a> {
    mesh: &'a Mesh,
    influences: &'a Influences,
    /// The longest side of the whole mesh's box.
    size: f32,
}

impl Simplifier<'_> {
    fn simplify_in_clusters(&self, indices: &[u32]) -> Vec<MeshLod> {
        let triangles = indices.as_chunks::<3>().0;
        let centroid = |triangle: &[u32; 3]| triangle.iter().map(|&at| self.mesh.positions[at as usize]).sum::<Vec3>();
        let mut centroids: Vec<Centroid> = triangles.iter().map(|it| centroid(it).to_array()).zip(0..).collect();
        let mut clusters = Vec::new();
        split(&mut centroids, &mut clusters);
        // With hardly a vertex shared, the mesh is flat-shaded.
        let is_faceted = 2 * self.mesh.positions.len() > self.mesh.indices.len();
        let simplify = |cluster: &mut [Centroid]| {
            cluster.sort_unstable_by_key(|(_, triangle)| *triangle);
            let indices: Vec<u32> = cluster.iter().flat_map(|(_, triangle)| triangles[*triangle as usize]).collect();
            self.simplify(&indices, is_faceted)
        };
        clusters.into_par_iter().map(simplify).collect()
    }

    /// Simplifies some of the mesh's triangles. With `merges_normals`, vertices that differ only in their normal are
    /// merged first. That leaves a sixth of a flat-shaded mesh's vertices.
    fn simplify(&self, indices: &[u32], merges_normals: bool) -> MeshLod {
        let Mesh { positions, normals, uvs, colors, .. } = self.mesh;
        if !merges_normals {
            let (indices, vertices) = compact(indices, positions.len());
            let mut lod = self.collapse(&indices, &vertices, |vertex| normals[vertices[vertex]]);
            lod.indices.iter_mut().for_each(|index| *index = vertices[*index as usize] as u32);
            return lod;
        }
        let vertex_at = |corner: usize| indices[corner] as usize;
        let (places, distinct) = number(indices.iter().map(|&at| positions[at as usize].to_array().map(f32::to_bits)));
        let (merged, corners) = weld(places.iter().map(|&place| place as usize), distinct.len(), |a, b| {
            let (a, b) = (vertex_at(a), vertex_at(b));
            uvs.get(a) == uvs.get(b)
                && self.mesh.uvs2.get(a) == self.mesh.uvs2.get(b)
                && colors.get(a) == colors.get(b)
                && self.influences.of(a).eq(self.influences.of(b))
        });
        let vertices: Vec<usize> = corners.iter().map(|&corner| vertex_at(corner as usize)).collect();
        // For each merged vertex, a linked list of its corners and the sum of their normals.
        let (mut last_corner, mut earlier_corner) = (vec![None; vertices.len()], Vec::with_capacity(merged.len()));
        let mut sums = vec![Vec3::ZERO; vertices.len()];
        for (corner, &vertex) in merged.iter().enumerate() {
            earlier_corner.push(last_corner[vertex as usize].replace(corner as u32));
            sums[vertex as usize] += normals[vertex_at(corner)];
        }
        let mut lod = self.collapse(&merged, &vertices, |vertex| sums[vertex].normalize_or_zero());

        // Each corner takes the original vertex whose normal suits its new triangle best.
        for triangle in lod.indices.as_chunks_mut::<3>().0 {
            let [a, b, c] = triangle.map(|vertex| positions[vertices[vertex as usize]]);
            let facing = (b - a).cross(c - a);
            for vertex in triangle {
                let corners = std::iter::successors(last_corner[*vertex as usize], |&at| earlier_corner[at as usize]);
                let originals = corners.take(64).map(|corner| indices[corner as usize]);
                let rated = originals.map(|original| (normals[original as usize].dot(facing), original));
                *vertex = rated.max_by(|a, b| a.0.total_cmp(&b.0)).expect("a merged vertex has a corner").1;
            }
        }
        lod
    }

    /// Runs the simplifier. Its input and its result index `vertices`, which index the mesh.
    fn collapse(&self, indices: &[u32], vertices: &[usize], normal_of: impl Fn(usize) -> Vec3) -> MeshLod {
        let Self { mesh, influences, .. } = *self;
        let positions: Vec<Vec3> = vertices.iter().map(|&vertex| mesh.positions[vertex]).collect();
        let own_size = longest_side(&positions);
        // The simplifier measures error relative to its input's size, but `MAX_ERROR` is relative to the whole mesh.
        let scale = self.size / own_size;
        let adapter = VertexDataAdapter::new(bytemuck::cast_slice(&positions), size_of::<Vec3>(), 0);
        let (Ok(adapter), true) = (adapter, scale.is_normal()) else {
            return MeshLod { indices: indices.to_vec(), error: 0.0 };
        };

        // Each attribute's weight is the error, as a fraction of the mesh's size, that a difference of 1 causes.
        let weights: Vec<f32> = [
            (3, 0.16),
            (2 * usize::from(!mesh.uvs.is_empty()), 1.0),
            (3 * usize::from(!mesh.colors.is_empty()), 0.1),
            (3 * usize::from(!influences.is_empty()), 0.2),
        ]
        .into_iter()
        .flat_map(|(count, weight)| std::iter::repeat_n(weight * scale, count))
        .collect();
        // Removing a straight limb's knee causes no error until the limb bends. So each joint is mapped to a direction,
        // and the blended direction is an attribute. This preserves the vertices between joints.
        let direction = |joint: u16| (Vec3::new(0.819, 0.671, 0.550) * f32::from(joint)).fract();
        let mut attributes = Vec::with_capacity(vertices.len() * weights.len());
        for (index, &vertex) in vertices.iter().enumerate() {
            attributes.extend(normal_of(index).to_array());
            mesh.uvs.get(vertex).inspect(|uv| attributes.extend(uv.to_array()));
            mesh.colors.get(vertex).inspect(|color| attributes.extend(color.to_vec3().to_array()));
            if !influences.is_empty() {
                let joints: Vec3 = influences.of(vertex).map(|(joint, weight)| direction(joint) * weight).sum();
                attributes.extend(joints.to_array());
            }
        }

        // The border is locked, because it may meet another cluster or mesh. Seams may collapse where the error is
        // small. Otherwise a flat-shaded mesh, which is all seams, could not be simplified.
        let (options, mut error) = (SimplifyOptions::LockBorder | SimplifyOptions::Permissive, 0.0);
        let simpler = meshopt::simplify_with_attributes_and_locks(
            indices,
            &adapter,
            &attributes,
            &weights,
            size_of_val(&weights[..]),
            &vec![false; vertices.len()],
            indices.len() / 9 * 3,
            MAX_ERROR * scale,
            options,
            Some(&mut error),
        );
        MeshLod { indices: meshopt::optimize_vertex_cache(&simpler, vertices.len()), error: error * own_size }
    }
}

//! Making a mesh's levels of detail.

use glam::Vec3;
use meshopt::{SimplifyOptions, VertexDataAdapter};
use orogen_scene::{Color, Influences, Mesh, MeshLod};

/// Fewer triangles than this cost less than another draw command would.
const FEWEST_TRIANGLES: usize = 48;
/// How much of the mesh's size a difference of 1 counts as: in a normal, texture coordinates, a
/// colour, and the joints that a vertex follows.
const WEIGHTS: [f32; 11] = [0.16, 0.16, 0.16, 1.0, 1.0, 0.1, 0.1, 0.1, 0.2, 0.2, 0.2];

/// Each has about a third of the triangles of the one before.
pub(crate) fn simplified(mesh: &Mesh, influences: &Influences) -> Vec<MeshLod> {
    let Ok(positions) = VertexDataAdapter::new(bytemuck::cast_slice(&mesh.positions), size_of::<Vec3>(), 0) else {
        return Vec::new();
    };
    // A straight limb loses nothing without its knee, until it bends. So each joint is a direction
    // of its own, which makes the vertices between two joints count.
    let direction = |joint: u16| (Vec3::new(0.819, 0.671, 0.550) * f32::from(joint)).fract();
    let attributes = |vertex: usize| {
        let (uv, color) =
            (mesh.uvs.get(vertex).copied().unwrap_or_default(), mesh.colors.get(vertex).unwrap_or(&Color::WHITE));
        let joints: Vec3 = influences.of(vertex).map(|(joint, weight)| direction(joint) * weight).sum();
        mesh.normals[vertex]
            .to_array()
            .into_iter()
            .chain(uv.to_array())
            .chain(color.to_vec3().to_array())
            .chain(joints.to_array())
    };
    let attributes: Vec<f32> = (0..mesh.positions.len()).flat_map(attributes).collect();
    let (locks, size) = (vec![false; mesh.positions.len()], meshopt::simplify_scale(&positions));

    let mut lods: Vec<MeshLod> = Vec::new();
    while lods.len() < Mesh::MAX_LODS && size.is_normal() {
        let (finer, error_so_far) = lods.last().map_or((&mesh.indices, 0.0), |lod| (&lod.indices, lod.error));
        if finer.len() < 2 * 3 * FEWEST_TRIANGLES {
            break;
        }
        // Its border may be where it meets another of the model's meshes. Seams may go where that costs
        // little, or a flat-shaded mesh, which is all seams, would stay as it is.
        let (options, stride, mut error) =
            (SimplifyOptions::LockBorder | SimplifyOptions::Permissive, size_of_val(&WEIGHTS), 0.0);
        let target = finer.len() / 9 * 3;
        let indices = meshopt::simplify_with_attributes_and_locks(
            finer,
            &positions,
            &attributes,
            &WEIGHTS,
            stride,
            &locks,
            target,
            0.1,
            options,
            Some(&mut error),
        );
        if indices.is_empty() || indices.len() > finer.len() * 3 / 4 || !(error * size).is_finite() {
            break;
        }
        let indices = meshopt::optimize_vertex_cache(&indices, mesh.positions.len());
        lods.push(MeshLod { indices, error: error_so_far + error * size });
    }
    lods
}

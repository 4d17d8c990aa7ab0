//! ufbx's polygon meshes as triangles, with their skin weights and blend shapes.

use glam::{DVec3, Vec2, Vec3, Vec4};
use orogen_core::{Handle, Result};
use orogen_scene::{Color, Influences, Material, Mesh, MorphTarget};

use super::vector;
use crate::Source;
use crate::bake::to_bytes;
use crate::geometry::{Geometry, VERTEX_BYTES};
use crate::indexing::{compact, weld};

/// Returns the mesh's blend channels, in the order of its morph targets.
pub(super) fn blend_channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}

/// Reads one primitive for each of the mesh's materials. `ids` has their indices in `materials`.
pub(super) fn read(
    source: &Source,
    place: &str,
    mesh: &ufbx::Mesh,
    ids: &[usize],
    materials: &[(String, Handle<Material>)],
) -> Result<Vec<Geometry>, String> {
    if mesh.num_point_faces + mesh.num_line_faces > 0 {
        source.warn("its points and lines are not drawn");
    }
    if blend_channels(mesh).any(|channel| channel.keyframes.len() > 1) {
        source.warn("its blend shapes go straight to their last shape, without those in between");
    }
    if mesh.skin_deformers.first().is_some_and(|skin| skin.clusters.len() > 1 << 16) {
        return Err("its skin has more than 65,536 joints".into());
    }
    let mut primitives = Vec::new();
    for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
        let (mut corners, mut of_face) = (Vec::new(), vec![0; 3 * mesh.max_face_triangles]);
        let mut face_normals = Vec::new();
        for face in part.face_indices.iter().map(|&face| mesh.faces[face as usize]).filter(|face| face.num_indices > 2)
        {
            let triangles = ufbx::triangulate_face(&mut of_face, mesh, face) as usize;
            corners.extend_from_slice(&of_face[..3 * triangles]);
            if !mesh.vertex_normal.exists {
                let ufbx::Vec3 { x, y, z } = ufbx::get_weighted_face_normal(&mesh.vertex_position, face);
                let normal = DVec3::new(x, y, z).normalize_or_zero().as_vec3();
                face_normals.extend(std::iter::repeat_n(normal, triangles));
            }
        }
        let material = ids.get(part.index as usize).copied();
        // If there is a colour map, vertex colours are usually a game's masks or a scan's copy of the map, so they are
        // ignored.
        let has_colors =
            mesh.vertex_color.exists && material.is_none_or(|id| materials[id].1.get().color_map.is_none());
        let geometry = triangles(source, mesh, &corners, &face_normals, has_colors)?;
        primitives.push(Geometry { place: place.to_owned(), material, ..geometry });
    }
    Ok(primitives)
}

/// Builds indexed vertices from `corners`, which has three for each triangle. `face_normals` has each triangle's normal
/// if the mesh has no normals.
fn triangles(
    source: &Source,
    from: &ufbx::Mesh,
    corners: &[u32],
    face_normals: &[Vec3],
    has_colors: bool,
) -> Result<Geometry, String> {
    let uv_sets =
        [Some(&from.vertex_uv), from.uv_sets.get(1).map(|set| &set.vertex_uv)].map(|set| set.filter(|set| set.exists));
    // These take an index into `corners`.
    let position_index = |at: usize| from.vertex_indices[corners[at] as usize] as usize;
    let normal = |at: usize| {
        let given = || value(&from.vertex_normal.values, &from.vertex_normal.indices, corners[at]).map(vector);
        face_normals.get(at / 3).copied().or_else(given).unwrap_or_default()
    };
    let uv = |set: &ufbx::VertexVec2, at: usize| {
        let uv = value(&set.values, &set.indices, corners[at]).unwrap_or_default();
        // In these formats, v points up the image.
        Vec2::new(uv.x as f32, 1.0 - uv.y as f32)
    };
    let color = |at: usize| {
        let color = value(&from.vertex_color.values, &from.vertex_color.indices, corners[at]);
        color.map_or([255; 4], |c| to_bytes(Vec4::from([c.x, c.y, c.z, c.w].map(|channel| channel as f32))))
    };
    let is_same = |a, b| {
        normal(a) == normal(b)
            && uv_sets.iter().flatten().all(|set| uv(set, a) == uv(set, b))
            && (!has_colors || color(a) == color(b))
    };
    // One material may use only a few of a large mesh's positions.
    let positions: Vec<u32> = (0..corners.len()).map(|at| position_index(at).min(from.vertices.len()) as u32).collect();
    let (positions, used) = compact(&positions, from.vertices.len() + 1);
    let (indices, distinct) = weld(positions.into_iter().map(|at| at as usize), used.len(), is_same);
    source.reserve(distinct.len(), VERTEX_BYTES + 2 * size_of::<Vec3>() * blend_channels(from).count())?;

    let vertices = || distinct.iter().map(|&at| at as usize);
    let position = |at| from.vertices.get(position_index(at)).copied().map_or(Vec3::NAN, vector);
    let mut mesh = Mesh::new(vertices().map(position)).with_indices(indices);
    // An OBJ may give normals to only some of its faces.
    mesh.smooth_normals();
    for (smooth, at) in mesh.normals.iter_mut().zip(vertices()) {
        *smooth = normal(at).normalize_or(*smooth);
    }
    for (uvs, set) in [&mut mesh.uvs, &mut mesh.uvs2].into_iter().zip(uv_sets) {
        set.inspect(|set| uvs.extend(vertices().map(|at| uv(set, at))));
    }
    if has_colors {
        mesh.colors = vertices().map(|at| Color::from_srgb_bytes(color(at))).collect();
    }

    let influences = from.skin_deformers.first().map(|skin| {
        Influences::new(vertices().map(|at| {
            let weights = skin.vertices.get(position_index(at)).map_or(&[][..], |vertex| {
                &skin.weights.as_ref()[vertex.weight_begin as usize..][..vertex.num_weights as usize]
            });
            weights.iter().map(|weight| (weight.cluster_index as u16, weight.weight as f32))
        }))
    });
    let targets = blend_channels(from).map(|channel| target(channel, &mesh, vertices().map(position_index))).collect();
    Ok(Geometry { mesh, influences: influences.unwrap_or_default(), targets, ..Geometry::default() })
}

/// An attribute's value at a corner, if it has one there.
fn value<T: Copy>(values: &[T], indices: &[u32], corner: u32) -> Option<T> {
    values.get(*indices.get(corner as usize)? as usize).copied()
}

/// Converts a blend channel to a morph target. `originals` has the index in ufbx's mesh of each vertex of `mesh`.
fn target(channel: &ufbx::BlendChannel, mesh: &Mesh, originals: impl Iterator<Item = usize>) -> MorphTarget {
    let name = channel.element.name.to_string();
    let Some(shape) = &channel.target_shape else { return MorphTarget { name, ..MorphTarget::default() } };
    let offset = |vertex| vector(ufbx::get_blend_shape_vertex_offset(shape, vertex));
    let positions: Vec<_> = originals.map(offset).collect();
    // Most exporters write zeros for how the normals change, so it is worked out from the shape.
    let [before, after] = [0.0, 1.0].map(|weight| {
        let moved = mesh.positions.iter().zip(&positions).map(|(base, by)| base + by * weight);
        let mut moved = Mesh::new(moved).with_indices(mesh.indices.iter().copied());
        moved.smooth_normals();
        moved.normals
    });
    let normals = after.iter().zip(before).map(|(after, before)| after - before).collect();
    MorphTarget { name, positions, normals, tangents: Vec::new() }
}

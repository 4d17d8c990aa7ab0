//! ufbx's polygon meshes as triangles, with their skin weights and blend shapes.

use glam::{Vec2, Vec3, Vec4};
use orogen_core::{Handle, Result};
use orogen_scene::{Color, Influences, Material, Mesh, MorphTarget};

use super::vector;
use crate::Source;
use crate::bake::to_bytes;
use crate::geometry::{Geometry, VERTEX_BYTES, number};

/// In the order of the mesh's morph targets.
pub(super) fn blend_channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}

/// A primitive for each of the mesh's materials, which are those at `ids` in `materials`.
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
        for face in part.face_indices.iter().map(|&face| mesh.faces[face as usize]).filter(|face| face.num_indices > 2)
        {
            let triangles = ufbx::triangulate_face(&mut of_face, mesh, face) as usize;
            corners.extend_from_slice(&of_face[..3 * triangles]);
        }
        let material = ids.get(part.index as usize).copied();
        // Beside a colour map, vertex colours are a game's masks or a scan's copy of that map.
        let has_colors =
            mesh.vertex_color.exists && material.is_none_or(|id| materials[id].1.get().color_map.is_none());
        let geometry = triangles(source, mesh, &corners, has_colors)?;
        primitives.push(Geometry { place: place.to_owned(), material, ..geometry });
    }
    Ok(primitives)
}

/// What can differ between the corners at one vertex, as bits.
#[derive(PartialEq, Eq, Hash)]
struct Corner {
    vertex: usize,
    normal: [u32; 3],
    uvs: [[u32; 2]; 2],
    color: [u8; 4],
}

fn triangles(source: &Source, from: &ufbx::Mesh, corners: &[u32], has_colors: bool) -> Result<Geometry, String> {
    let uv_sets =
        [Some(&from.vertex_uv), from.uv_sets.get(1).map(|set| &set.vertex_uv)].map(|set| set.filter(|set| set.exists));
    let (indices, distinct) = number(corners.iter().map(|&corner| corner as usize).map(|corner| {
        let normal = value(&from.vertex_normal.values, &from.vertex_normal.indices, corner);
        let uvs = uv_sets.map(|set| set.and_then(|set| value(&set.values, &set.indices, corner)).unwrap_or_default());
        let color = value(&from.vertex_color.values, &from.vertex_color.indices, corner).filter(|_| has_colors);
        Corner {
            vertex: from.vertex_indices[corner] as usize,
            normal: normal.map(vector).unwrap_or_default().to_array().map(f32::to_bits),
            // Their v points up the image.
            uvs: uvs.map(|uv| [uv.x as f32, 1.0 - uv.y as f32].map(f32::to_bits)),
            color: color.map_or([255; 4], |c| to_bytes(Vec4::from([c.x, c.y, c.z, c.w].map(|channel| channel as f32)))),
        }
    }));
    source.unpack(distinct.len(), VERTEX_BYTES + 2 * size_of::<Vec3>() * blend_channels(from).count())?;

    let position = |corner: &Corner| from.vertices.get(corner.vertex).copied().map_or(Vec3::NAN, vector);
    let mut mesh = Mesh::new(distinct.iter().map(position)).with_indices(indices);
    // An OBJ may give normals to only some of its faces.
    mesh.smooth_normals();
    for (normal, corner) in mesh.normals.iter_mut().zip(&distinct) {
        *normal = Vec3::from(corner.normal.map(f32::from_bits)).normalize_or(*normal);
    }
    for (set, uvs) in [&mut mesh.uvs, &mut mesh.uvs2].into_iter().enumerate().filter(|(set, _)| uv_sets[*set].is_some())
    {
        *uvs = distinct.iter().map(|corner| Vec2::from(corner.uvs[set].map(f32::from_bits))).collect();
    }
    if has_colors {
        mesh.colors = distinct.iter().map(|corner| Color::from_srgb_bytes(corner.color)).collect();
    }

    let influences = from.skin_deformers.first().map(|skin| {
        Influences::new(distinct.iter().map(|corner| {
            let weights = skin.vertices.get(corner.vertex).map_or(&[][..], |vertex| {
                &skin.weights.as_ref()[vertex.weight_begin as usize..][..vertex.num_weights as usize]
            });
            weights.iter().map(|weight| (weight.cluster_index as u16, weight.weight as f32))
        }))
    });
    let targets = blend_channels(from).map(|channel| target(channel, &mesh, &distinct)).collect();
    Ok(Geometry { mesh, influences: influences.unwrap_or_default(), targets, ..Geometry::default() })
}

/// An attribute's value at a corner, if it has one there.
fn value<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

fn target(channel: &ufbx::BlendChannel, mesh: &Mesh, corners: &[Corner]) -> MorphTarget {
    let name = channel.element.name.to_string();
    let Some(shape) = &channel.target_shape else { return MorphTarget { name, ..MorphTarget::default() } };
    let offset = |corner: &Corner| vector(ufbx::get_blend_shape_vertex_offset(shape, corner.vertex));
    let positions: Vec<_> = corners.iter().map(offset).collect();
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

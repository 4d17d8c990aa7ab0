//! glTF's meshes.

use glam::{Vec2, Vec3, Vec4};
use orogen_core::Result;
use orogen_scene::{Color, Influences, Mesh, MorphTarget, Topology};

use super::accessor::{Accessors, Numbers};
use super::compression::DracoMesh;
use super::each;
use super::schema::{self, Attributes, entry};
use crate::geometry::{Geometry, VERTEX_BYTES};
use crate::indexing::compact;

pub(super) fn read(accessors: &Accessors) -> Result<Vec<Vec<Geometry>>> {
    let (source, root) = (accessors.buffers.source, accessors.buffers.root);
    let read_mesh = |(index, mesh): (usize, &schema::Mesh)| {
        let list = format!("meshes[{index}].primitives");
        let primitives = each(source, (&list, &mesh.primitives), |index, primitive| {
            let geometry = read_primitive(accessors, mesh, primitive)?;
            Ok(geometry.map(|geometry| Geometry { place: format!("{list}[{index}]"), ..geometry }))
        });
        Ok(primitives?.into_iter().flatten().collect())
    };
    root.meshes.iter().enumerate().map(read_mesh).collect()
}

/// Reads a primitive's attributes, keeping only the vertices that it uses. Many primitives may share one long accessor.
struct Lists<'a> {
    accessors: &'a Accessors<'a>,
    count: usize,
    used: Vec<usize>,
}

impl Lists<'_> {
    fn checked(&self, name: &str, numbers: Option<Numbers>) -> Result<Option<Numbers>, String> {
        match numbers.as_ref().map(Numbers::count) {
            Some(has) if has != self.count => {
                Err(format!("{name} has a `count` of {has}, and POSITION of {}", self.count))
            }
            _ => Ok(numbers),
        }
    }

    fn pick<T>(&self, numbers: Option<Numbers>, make: impl Fn(&[f32]) -> T) -> Vec<T> {
        numbers.map_or_else(Vec::new, |list| self.used.iter().map(|&vertex| make(list.get(vertex))).collect())
    }

    fn offsets(&self, target: &Attributes, name: &str) -> Result<Vec<Vec3>, String> {
        let numbers = target.get(name).map(|&index| self.accessors.numbers(index, &[3, 4])).transpose()?;
        Ok(self.pick(self.checked(&format!("a morph target's {name}"), numbers)?, Vec3::from_slice))
    }
}

/// `None` if there is nothing to draw.
fn read_primitive(
    accessors: &Accessors,
    of: &schema::Mesh,
    primitive: &schema::Primitive,
) -> Result<Option<Geometry>, String> {
    let (source, root) = (accessors.buffers.source, accessors.buffers.root);
    let material = primitive.material.map(|index| entry(&root.materials, "materials", index)).transpose()?;
    let draco = match &primitive.extensions.draco {
        Some(draco) => Some((DracoMesh::new(source, accessors.buffers.view(draco.buffer_view)?)?, &draco.attributes)),
        None => None,
    };
    let attribute = |name: &str, widths: &[usize]| {
        let numbers = primitive.attributes.get(name).map(|&index| match &draco {
            Some((mesh, ids)) if ids.contains_key(name) => {
                accessors.with(index, |accessor| mesh.attribute(ids[name], accessor, widths))
            }
            _ => accessors.numbers(index, widths),
        });
        numbers.transpose().map_err(|message| format!("{name}: {message}"))
    };
    let Some(positions) = attribute("POSITION", &[3])? else {
        source.warn("a primitive with no POSITION is not drawn");
        return Ok(None);
    };

    let count = positions.count();
    let corners = match (&draco, primitive.indices) {
        (Some((mesh, _)), _) => mesh.indices(),
        (None, Some(index)) => corners(primitive.mode, accessors.indices(index)?)?,
        (None, None) => corners(primitive.mode, (0..count as u32).collect())?,
    };
    if let Some(index) = corners.iter().find(|index| **index as usize >= count) {
        return Err(format!("index {index} is out of range: there are {count} vertices"));
    } else if corners.is_empty() {
        return Ok(None);
    }
    // Flat shading gives each corner a vertex.
    let vertices = if primitive.attributes.contains_key("NORMAL") { count.min(corners.len()) } else { corners.len() };
    source.reserve(vertices, VERTEX_BYTES + 2 * size_of::<Vec3>() * primitive.targets.len())?;
    let (indices, used) = compact(&corners, count);
    let lists = Lists { accessors, count, used };
    let list = |name: &str, widths: &[usize]| lists.checked(name, attribute(name, widths)?);

    let mut mesh = Mesh::new(lists.pick(Some(positions), Vec3::from_slice)).with_indices(indices);
    mesh.topology = match primitive.mode {
        _ if draco.is_some() => Topology::Triangles,
        0 => Topology::Points,
        1..4 => Topology::Lines,
        _ => Topology::Triangles,
    };
    mesh.normals = lists.pick(list("NORMAL", &[3])?, Vec3::from_slice);
    mesh.tangents = lists.pick(list("TANGENT", &[4])?, Vec4::from_slice);
    mesh.colors = lists.pick(list("COLOR_0", &[3, 4])?, |color| {
        Color::rgb(color[0], color[1], color[2]).with_alpha(color.get(3).copied().unwrap_or(1.0))
    });
    for (set, uvs) in
        material.map_or([0, 1], schema::Material::uv_sets).into_iter().zip([&mut mesh.uvs, &mut mesh.uvs2])
    {
        *uvs = lists.pick(list(&format!("TEXCOORD_{set}"), &[2])?, Vec2::from_slice);
    }

    let mut sets = Vec::new();
    while let Some(joints) = list(&format!("JOINTS_{}", sets.len()), &[4])? {
        let name = format!("WEIGHTS_{}", sets.len());
        sets.push((joints, list(&name, &[4])?.ok_or_else(|| format!("it has joints but no {name}"))?));
        source.reserve(vertices, 32)?;
    }
    let influences = Influences::new(lists.used.iter().map(|&vertex| {
        sets.iter().flat_map(move |(joints, weights)| {
            let joints = joints.get(vertex).iter().map(|joint| *joint as u16);
            joints.zip(weights.get(vertex).iter().copied())
        })
    }));

    let targets = primitive.targets.iter().enumerate().map(|(index, target)| {
        Ok(MorphTarget {
            name: of.extras["targetNames"][index].as_str().unwrap_or_default().to_owned(),
            positions: lists.offsets(target, "POSITION")?,
            normals: lists.offsets(target, "NORMAL")?,
            tangents: lists.offsets(target, "TANGENT")?,
        })
    });
    let targets = targets.collect::<Result<_, String>>()?;
    Ok(Some(Geometry { mesh, material: primitive.material, influences, targets, ..Geometry::default() }))
}

/// Expands a list, loop, strip or fan to a plain list of indices.
fn corners(mode: u32, mut indices: Vec<u32>) -> Result<Vec<u32>, String> {
    let each = 0..indices.len().saturating_sub(2);
    let line = |from: usize| [indices[from], indices[(from + 1) % indices.len()]];
    match mode {
        0 => Ok(indices),
        1 => Ok((0..indices.len() / 2).flat_map(|index| line(2 * index)).collect()),
        2 => Ok((0..indices.len()).flat_map(line).collect()),
        3 => Ok((0..indices.len().saturating_sub(1)).flat_map(line).collect()),
        4 => {
            indices.truncate(indices.len() / 3 * 3);
            Ok(indices)
        }
        5 => Ok(each.flat_map(|i| [i, i + 1 + i % 2, i + 2 - i % 2]).map(|at| indices[at]).collect()),
        6 => Ok(each.flat_map(|i| [i + 1, i + 2, 0]).map(|at| indices[at]).collect()),
        _ => Err(format!("{mode} is not a `mode` of glTF")),
    }
}

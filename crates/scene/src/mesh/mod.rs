//! Triangle meshes, and the component that draws one.

mod lods;
mod shapes;
mod tangents;
mod written;

use glam::{Vec2, Vec3, Vec4};
use orogen_core::reflect::Key;
use orogen_core::{Asset, Component, Handle, Reflect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use lods::MeshLod;
pub use shapes::Shape;

use crate::{Aabb, Color, Material};

/// Draws a mesh at its object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
pub struct MeshRenderer {
    /// A name from `meshes`, or `cube`, `sphere`, `plane`, `quad`, `cylinder`, `capsule` or `grid`.
    pub mesh: Handle<Mesh>,
    /// A name from `materials`, or a material file. Default: plain white.
    #[serde(default)]
    pub material: Option<Handle<Material>>,
    /// Whether the mesh casts shadows. Default: true.
    #[serde(default = "yes")]
    pub cast_shadows: bool,
}

pub(crate) fn yes() -> bool {
    true
}

impl MeshRenderer {
    /// Makes a renderer from values or handles. Pass handles, or references to them, to share assets between objects.
    /// Objects that share a mesh are drawn together.
    pub fn new(mesh: impl Into<Handle<Mesh>>, material: impl Into<Handle<Material>>) -> Self {
        Self { mesh: mesh.into(), material: Some(material.into()), cast_shadows: true }
    }
}

impl Component for MeshRenderer {}

/// Triangles. Each list but `positions` and `indices` is empty, or has one entry for each position.
///
/// Change one at run time through [`Handle::edit`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(try_from = "written::WrittenMesh", into = "written::WrittenMesh")]
#[reflect(direct)]
pub struct Mesh {
    /// In metres.
    pub positions: Vec<Vec3>,
    /// Three for each triangle, counter-clockwise from the front. If empty, every three positions make one.
    pub indices: Vec<u32>,
    /// If empty, the triangles are shaded flat.
    pub normals: Vec<Vec3>,
    /// Texture coordinates, with (0, 0) at the image's top left.
    pub uvs: Vec<Vec2>,
    /// A second set of texture coordinates, for textures that ask for it. If empty, those textures use `uvs`.
    pub uvs2: Vec<Vec2>,
    /// Vertex colours, which multiply the material's colour.
    pub colors: Vec<Color>,
    /// As in glTF. If empty, MikkTSpace tangents are made when a normal map needs them.
    pub tangents: Vec<Vec4>,
    /// Default: triangles.
    pub topology: Topology,
    #[reflect(skip)]
    lods: lods::Lods,
    /// The shape that the mesh was built from. While the mesh is unchanged, a file stores only this.
    #[reflect(skip)]
    recipe: Option<(Shape, [u32; 2])>,
}

/// The kind of primitive that a mesh's vertices form.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, Reflect,
)]
#[serde(rename_all = "snake_case")]
pub enum Topology {
    /// Three vertices for each triangle.
    #[default]
    Triangles,
    /// Two vertices for each line. Lines are a pixel wide, cast no shadow, and without normals are unlit.
    Lines,
    /// One vertex for each point. Like lines, points are a pixel wide, cast no shadow, and without normals are unlit.
    Points,
}

impl Mesh {
    /// The most vertices. Without normals, each corner of each triangle counts as one.
    pub const MAX_VERTICES: usize = 4_400_000;
    /// The most triangles.
    pub const MAX_TRIANGLES: usize = 10_000_000;

    /// A mesh with these positions and nothing else yet.
    pub fn new(positions: impl IntoIterator<Item = impl Into<Vec3>>) -> Self {
        Self { positions: collect(positions), ..Self::default() }
    }

    /// The same mesh with these indices.
    pub fn with_indices(self, indices: impl IntoIterator<Item = u32>) -> Self {
        Self { indices: collect(indices), ..self }
    }

    /// The same mesh with these normals.
    pub fn with_normals(self, normals: impl IntoIterator<Item = impl Into<Vec3>>) -> Self {
        Self { normals: collect(normals), ..self }
    }

    /// The same mesh with these texture coordinates.
    pub fn with_uvs(self, uvs: impl IntoIterator<Item = impl Into<Vec2>>) -> Self {
        Self { uvs: collect(uvs), ..self }
    }

    /// The same mesh with these vertex colours.
    pub fn with_colors(self, colors: impl IntoIterator<Item = impl Into<Color>>) -> Self {
        Self { colors: collect(colors), ..self }
    }

    /// How many triangles it has.
    pub fn triangle_count(&self) -> usize {
        if self.topology == Topology::Triangles { self.corner_count() / 3 } else { 0 }
    }

    fn corner_count(&self) -> usize {
        if self.indices.is_empty() { self.positions.len() } else { self.indices.len() }
    }

    /// Returns the indices, or 0, 1, 2 and so on if the mesh has none.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = u32> {
        (0..self.corner_count()).map(|at| self.indices.get(at).copied().unwrap_or(at as u32))
    }

    /// The vertices at the corners of one triangle.
    pub fn triangle(&self, index: usize) -> [usize; 3] {
        [0, 1, 2].map(|corner| index * 3 + corner).map(|at| self.indices.get(at).map_or(at, |&vertex| vertex as usize))
    }

    /// The vertices at the corners of every triangle.
    pub fn triangles(&self) -> impl Iterator<Item = [usize; 3]> {
        (0..self.triangle_count()).map(|index| self.triangle(index))
    }

    /// The smallest box around its positions.
    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.positions.iter().copied())
    }

    /// Twice the triangle's area, along its normal. Zero if an index is out of range.
    fn area_normal(&self, triangle: [usize; 3]) -> Vec3 {
        match triangle.map(|vertex| self.positions.get(vertex)) {
            [Some(a), Some(b), Some(c)] => (b - a).as_dvec3().cross((c - a).as_dvec3()).as_vec3(),
            _ => Vec3::ZERO,
        }
    }

    /// Sets each normal to the mean of the triangles that share the vertex, weighted by area. Call
    /// it after moving positions.
    pub fn smooth_normals(&mut self) {
        let mut sums = vec![Vec3::ZERO; self.positions.len()];
        for triangle in self.triangles() {
            let normal = self.area_normal(triangle);
            if normal != Vec3::ZERO {
                triangle.into_iter().for_each(|vertex| sums[vertex] += normal);
            }
        }
        self.normals = sums.into_iter().map(|sum| sum.normalize_or(Vec3::Y)).collect();
    }

    /// A copy with three vertices for each triangle and that triangle's normal on them. The mesh
    /// must have passed its [`check`](Asset::check).
    pub fn flat_shaded(&self) -> Self {
        let normals = self.triangles().flat_map(|triangle| [self.area_normal(triangle).normalize_or(Vec3::Y); 3]);
        Self { normals: normals.collect(), ..self.gathered(&self.triangles().flatten().collect::<Vec<_>>()) }
    }

    /// Returns a mesh without indices that holds the listed vertices, which must exist.
    pub fn gathered(&self, vertices: &[usize]) -> Self {
        fn pick<T: Copy>(list: &[T], vertices: &[usize]) -> Vec<T> {
            vertices.iter().map_while(|&vertex| list.get(vertex).copied()).collect()
        }
        Self {
            positions: pick(&self.positions, vertices),
            normals: pick(&self.normals, vertices),
            uvs: pick(&self.uvs, vertices),
            uvs2: pick(&self.uvs2, vertices),
            colors: pick(&self.colors, vertices),
            tangents: pick(&self.tangents, vertices),
            topology: self.topology,
            ..Self::default()
        }
    }
}

fn collect<T>(items: impl IntoIterator<Item = impl Into<T>>) -> Vec<T> {
    items.into_iter().map(Into::into).collect()
}

impl Asset for Mesh {
    const KIND: &'static str = "mesh";
    const BUILT_IN: &'static [(&'static str, fn() -> Self)] = &[
        ("cube", Self::cube),
        ("sphere", Self::sphere),
        ("plane", Self::plane),
        ("quad", Self::quad),
        ("cylinder", Self::cylinder),
        ("capsule", Self::capsule),
        ("grid", || Shape::Grid.mesh()),
    ];

    fn memory_size(&self) -> Option<usize> {
        let vectors = size_of::<Vec3>() * (self.positions.len() + self.normals.len())
            + size_of::<Vec2>() * (self.uvs.len() + self.uvs2.len())
            + size_of::<Vec4>() * (self.colors.len() + self.tangents.len());
        Some(vectors + size_of::<u32>() * (self.indices.len() + self.lods.index_count()))
    }

    fn check_field(&self, path: &[Key]) -> Result<(), String> {
        match *path {
            [Key::Name("indices"), Key::Index(at)] if self.indices[at] as usize >= self.positions.len() => self.check(),
            [_, Key::Index(_)] => Ok(()),
            _ => self.check(),
        }
    }

    fn check(&self) -> Result<(), String> {
        if let Some((shape, segments)) = self.recipe.filter(|_| self.positions.is_empty()) {
            shape.check(segments)?;
        }
        let (count, triangles) = (self.positions.len(), self.triangle_count());
        let vertices = if self.normals.is_empty() && triangles > 0 { triangles * 3 } else { count };
        if vertices > Self::MAX_VERTICES || self.corner_count() / 3 > Self::MAX_TRIANGLES {
            let (most, most_triangles) = (Self::MAX_VERTICES, Self::MAX_TRIANGLES);
            return Err(format!(
                "it has {vertices} vertices and {triangles} triangles, and the limits are {most} and {most_triangles}; split it"
            ));
        }
        let (corners, list) =
            if self.indices.is_empty() { (count, "positions") } else { (self.indices.len(), "indices") };
        let (each, rule) = [(3, "three for each triangle"), (2, "two for each line"), (1, "")][self.topology as usize];
        if corners % each != 0 {
            return Err(format!("`{list}` has {corners} entries, which is not {rule}"));
        }
        self.check_lods()?;
        if let Some(at) = self.indices.iter().position(|&index| index as usize >= count) {
            return Err(format!(
                "indices[{at}] is {}, which is out of range: there are {count} positions",
                self.indices[at]
            ));
        }
        let lists = [
            ("positions", count, self.positions.iter().position(|v| !v.is_finite())),
            ("normals", self.normals.len(), self.normals.iter().position(|v| !v.is_finite())),
            ("uvs", self.uvs.len(), self.uvs.iter().position(|v| !v.is_finite())),
            ("uvs2", self.uvs2.len(), self.uvs2.iter().position(|v| !v.is_finite())),
            ("colors", self.colors.len(), self.colors.iter().position(|v| !v.to_vec4().is_finite())),
            ("tangents", self.tangents.len(), self.tangents.iter().position(|v| !v.is_finite())),
        ];
        lists.into_iter().try_for_each(|(list, length, not_finite)| match not_finite {
            Some(at) => Err(format!("{list}[{at}] is not a finite number")),
            None if length == 0 || length == count => Ok(()),
            None => Err(format!("`{list}` has {length} entries, and needs one for each of the {count} positions")),
        })
    }
}

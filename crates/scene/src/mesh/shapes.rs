//! The built-in meshes.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Vec2, Vec3};
use orogen_core::Reflect;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Mesh, MeshLod};

/// A built-in shape, centred on the origin, with normals and texture coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// A cube of side 1, with the whole texture on each face.
    Cube,
    /// A sphere of diameter 1, with 48 × 24 segments.
    Sphere,
    /// A 1 × 1 square facing +Y, with u along +X and v along +Z.
    Plane,
    /// A 1 × 1 square facing +Z, with u along +X and v along −Y.
    Quad,
    /// A cylinder of diameter 1 and height 1, along Y, with 48 segments around.
    Cylinder,
    /// A capsule of diameter 1 and height 2, along Y, with 48 × 24 segments.
    Capsule,
    /// A plane of 10 × 10 cells.
    Grid,
}

impl Shape {
    pub(super) fn default_segments(self) -> [u32; 2] {
        match self {
            Self::Cube | Self::Plane | Self::Quad => [1, 1],
            Self::Sphere | Self::Capsule => [48, 24],
            Self::Cylinder => [48, 1],
            Self::Grid => [10, 10],
        }
    }

    pub(super) fn check(self, [across, down]: [u32; 2]) -> Result<(), String> {
        let (fewest, sheets) = match self {
            Self::Cube => ([1, 1], 6),
            Self::Plane | Self::Quad | Self::Grid => ([1, 1], 1),
            Self::Cylinder => ([3, 1], 1),
            Self::Sphere | Self::Capsule => ([3, 2], 1),
        };
        if across < fewest[0] || down < fewest[1] {
            return Err(format!("`segments` must be at least {fewest:?}"));
        }
        let extra_rows = if matches!(self, Self::Cylinder | Self::Capsule) { 5 } else { 1 };
        if (u128::from(across) + 1) * (u128::from(down) + extra_rows) * sheets > Mesh::MAX_VERTICES as u128 {
            return Err(format!(
                "{across} × {down} `segments` need more than the limit of {} vertices",
                Mesh::MAX_VERTICES
            ));
        }
        Ok(())
    }

    /// The shape at its usual resolution.
    pub fn mesh(self) -> Mesh {
        self.mesh_with(self.default_segments())
    }

    /// Builds the shape with this many cells along u and v. Too few or too many give an empty mesh. Checking or drawing
    /// that mesh reports why.
    pub fn mesh_with(self, segments: [u32; 2]) -> Mesh {
        let mut mesh = Mesh { recipe: Some((self, segments)), ..Mesh::default() };
        if self.check(segments).is_err() {
            return mesh;
        }
        let [around, down] = segments;
        match self {
            Self::Plane | Self::Grid => mesh.add_face(segments, Vec3::Y, Vec3::X, 0.0),
            Self::Quad => mesh.add_face(segments, Vec3::Z, Vec3::X, 0.0),
            Self::Cube => {
                for normal in [Vec3::Z, Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y] {
                    mesh.add_face(segments, normal, Vec3::Y.cross(normal).normalize_or(Vec3::X), 0.5);
                }
            }
            Self::Sphere => mesh.add_sheet(segments, |uv, _| on_sphere(uv, uv.y * PI, 0.0)),
            Self::Capsule => {
                // Two half spheres, with one more row of cells between them.
                let rings = down.div_ceil(2);
                mesh.add_sheet([around, 2 * rings + 1], |uv, row| {
                    let (ring, lift) = if row <= rings { (row, 0.5) } else { (row - 1, -0.5) };
                    let from_top = FRAC_PI_2 * ring as f32 / rings as f32;
                    let v = (from_top * 0.5 + 0.5 - lift) / (FRAC_PI_2 + 1.0);
                    on_sphere(uv.with_y(v), from_top, lift)
                });
            }
            Self::Cylinder => {
                mesh.add_sheet(segments, |uv, _| on_sphere(uv, FRAC_PI_2, 0.5 - uv.y));
                for side in [1.0, -1.0] {
                    mesh.add_sheet([around, 1], |uv, _| {
                        let rim = outward(uv.x) * 0.5 * if side > 0.0 { uv.y } else { 1.0 - uv.y };
                        (rim.with_y(0.5 * side), Vec3::Y * side, Vec2::new(rim.x, rim.z * side) + 0.5)
                    });
                }
            }
        }
        let lods = self.lods(&mesh, segments);
        if lods.is_empty() { mesh } else { mesh.with_lods(lods) }
    }

    /// Builds the LODs of a round shape, which keep every second, fourth and eighth line of its grid.
    fn lods(self, mesh: &Mesh, [around, down]: [u32; 2]) -> Vec<MeshLod> {
        // Each band of rows has its first row, its number of cells, and the angle that it curves through.
        let rings = down.div_ceil(2);
        let bands = match self {
            Self::Sphere => vec![(0, down, PI)],
            Self::Capsule => vec![(0, rings, FRAC_PI_2), (rings, 1, 0.0), (rings + 1, rings, FRAC_PI_2)],
            Self::Cylinder => vec![(0, down, 0.0), (down + 1, 1, 0.0), (down + 3, 1, 0.0)],
            Self::Cube | Self::Plane | Self::Quad | Self::Grid => return Vec::new(),
        };
        let level = |step: u32| {
            // Returns the grid lines to keep, and the cosine of half the largest angle between two of them.
            let thinned = |cells: u32, angle: f32| {
                let kept = cells.div_ceil(step).max((angle / FRAC_PI_2).round() as u32).min(cells);
                let lines = (0..=u64::from(kept)).map(|line| (line * u64::from(cells) / u64::from(kept)) as u32);
                (lines.collect::<Vec<_>>(), (angle * cells.div_ceil(kept) as f32 / cells as f32 / 2.0).cos())
            };
            let ((columns, across), mut lod) = (thinned(around, TAU), MeshLod { indices: Vec::new(), error: 0.0 });
            for &(first, cells, angle) in &bands {
                let (rows, along) = thinned(cells, angle);
                lod.indices.extend(mesh.sheet_triangles(first * (around + 1), &columns, &rows));
                lod.error = lod.error.max(0.5 * (1.0 - across * along));
            }
            lod
        };
        [2, 4, 8].into_iter().filter(|step| around >= 4 * step).map(level).collect()
    }
}

/// Returns the horizontal direction at fraction `u` of the way round. The seam is at −Z, and u increases to the right
/// as seen from outside.
fn outward(u: f32) -> Vec3 {
    let (sin, cos) = (u.fract() * TAU).sin_cos();
    Vec3::new(-sin, 0.0, -cos)
}

fn on_sphere(uv: Vec2, from_top: f32, lift: f32) -> (Vec3, Vec3, Vec2) {
    let (sin, cos) = from_top.sin_cos();
    // Rounding must not open a hole at a pole.
    let normal = outward(uv.x) * if sin < 1e-6 { 0.0 } else { sin } + Vec3::Y * cos;
    (normal * 0.5 + Vec3::Y * lift, normal, uv)
}

impl Mesh {
    /// A cube of side 1.
    pub fn cube() -> Self {
        Shape::Cube.mesh()
    }

    /// A sphere of diameter 1.
    pub fn sphere() -> Self {
        Shape::Sphere.mesh()
    }

    /// A 1 × 1 square facing +Y.
    pub fn plane() -> Self {
        Shape::Plane.mesh()
    }

    /// A 1 × 1 square facing +Z.
    pub fn quad() -> Self {
        Shape::Quad.mesh()
    }

    /// A cylinder of diameter 1 and height 1.
    pub fn cylinder() -> Self {
        Shape::Cylinder.mesh()
    }

    /// A capsule of diameter 1 and height 2.
    pub fn capsule() -> Self {
        Shape::Capsule.mesh()
    }

    /// A 1 × 1 square facing +Y, of this many cells along X and Z. Its vertices go row by row from −X, −Z.
    pub fn grid(columns: u32, rows: u32) -> Self {
        Shape::Grid.mesh_with([columns, rows])
    }

    fn add_face(&mut self, cells: [u32; 2], normal: Vec3, right: Vec3, distance: f32) {
        let down = right.cross(normal);
        self.add_sheet(cells, |uv, _| (normal * distance + right * (uv.x - 0.5) + down * (uv.y - 0.5), normal, uv));
    }

    /// Adds a grid of cells. `vertex` gets the place in the grid from 0 to 1, and the row, and
    /// gives position, normal and texture coordinates.
    fn add_sheet(&mut self, [columns, rows]: [u32; 2], vertex: impl Fn(Vec2, u32) -> (Vec3, Vec3, Vec2)) {
        let first = self.positions.len() as u32;
        for (column, row) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (column, row))) {
            let (position, normal, uv) =
                vertex(Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32), row);
            self.positions.push(position);
            self.normals.push(normal);
            self.uvs.push(uv);
        }
        let lines = |cells: u32| (0..=cells).collect::<Vec<_>>();
        self.indices.extend(self.sheet_triangles(first, &lines(columns), &lines(rows)));
    }

    /// Triangulates the given columns and rows of a grid whose vertices start at `first`. `columns` must include the
    /// grid's last column.
    fn sheet_triangles(&self, first: u32, columns: &[u32], rows: &[u32]) -> Vec<u32> {
        let width = columns.last().map_or(0, |last| last + 1);
        let cells = rows.windows(2).flat_map(|row| columns.windows(2).map(move |column| (column, row)));
        let triangles = cells.flat_map(|(column, row)| {
            let corner = |x: usize, y: usize| first + row[y] * width + column[x];
            [[corner(0, 0), corner(0, 1), corner(1, 0)], [corner(1, 0), corner(0, 1), corner(1, 1)]]
        });
        let has_area = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|index| self.positions[index as usize]);
            a != b && b != c && a != c
        };
        triangles.filter(has_area).flatten().collect()
    }
}

//! A mesh builder for the limbs and cards of plants, and for rocks.

use glam::{Vec2, Vec3};
use orogen_scene::{Color, Material, Mesh, RasterState, Shader};

#[derive(Default)]
pub(super) struct MeshBuilder(pub Mesh);

impl MeshBuilder {
    pub fn vertex(&mut self, position: Vec3, normal: Vec3, uv: Vec2, color: Vec3) {
        self.0.positions.push(position);
        self.0.normals.push(normal.normalize_or(Vec3::Y));
        self.0.uvs.push(uv);
        self.0.colors.push(Color::from(color));
    }

    /// Joins the last `rows` × `columns` vertices into quads.
    pub fn join_quads(&mut self, rows: u32, columns: u32) {
        let first = self.0.positions.len() as u32 - rows * columns;
        let corners = (0..rows - 1).flat_map(|row| (0..columns - 1).map(move |column| first + row * columns + column));
        self.0
            .indices
            .extend(corners.flat_map(|at| [0, 1, columns, 1, columns + 1, columns].map(|corner| at + corner)));
    }

    /// Joins the last three vertices.
    pub fn triangle(&mut self) {
        let end = self.0.positions.len() as u32;
        self.0.indices.extend(end - 3..end);
    }

    /// A tube through points, each with its radius and colour.
    pub fn limb(&mut self, points: &[(Vec3, f32, Vec3)], sides: u32) {
        let along = (points[points.len() - 1].0 - points[0].0).normalize();
        let across = along.any_orthonormal_vector();
        for &(middle, radius, color) in points {
            for side in 0..=sides {
                let around = side as f32 / sides as f32;
                let out = glam::Quat::from_axis_angle(along, around * std::f32::consts::TAU) * across;
                self.vertex(middle + out * radius, out, Vec2::new(around, middle.dot(along) * 0.6), color);
            }
        }
        self.join_quads(points.len() as u32, sides + 1);
    }
}

/// A two-sided material for leaves. Their normals follow the shape of the whole plant, so back faces don't flip them.
pub(super) fn leafy() -> Material {
    const SHADER: &str = "
        fn surface(point: Point, base: Surface) -> Surface {
            var out = base;
            out.normal *= point.side;
            return out;
        }";
    Material { translucency: 0.6, ..Material::matte(Color::WHITE) }
        .with_raster(RasterState::DOUBLE_SIDED)
        .with_shader(Shader::new(SHADER))
}

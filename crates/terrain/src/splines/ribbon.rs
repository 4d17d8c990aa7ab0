//! The meshes of a road's paving and of a river's water.

use std::f64::consts::FRAC_PI_2;
use std::sync::LazyLock;

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};
use orogen_core::Handle;
use orogen_scene::{BlendState, Color, Image, Material, Mesh, Shader, Texture};

use super::course::Course;
use super::{Curve, River};
use crate::Rule;

/// The pieces in one mesh. Splitting a long ribbon lets it be culled, and keeps its coordinates small.
const PIECES: usize = 96;

pub(super) struct Vertex {
    /// In the world.
    pub position: DVec3,
    pub uv: DVec2,
    pub color: Color,
}

/// Builds strip meshes along a curve, each with its origin in world space. `columns` are offsets to the right of the
/// curve, in metres. `vertex` gets the index of a point of the curve, an offset, and the resulting position.
fn ribbon(
    points: &[DVec3],
    closed: bool,
    columns: &[f64],
    vertex: impl Fn(usize, f64, DVec3) -> Vertex,
) -> Vec<(DVec3, Mesh)> {
    let last = points.len().saturating_sub(1);
    let tangent = |index: usize| {
        let (before, after) = if closed && index.is_multiple_of(last) {
            (last - 1, 1)
        } else {
            (index.saturating_sub(1), last.min(index + 1))
        };
        points[after] - points[before]
    };
    let mesh = |first: usize| {
        let (origin, rows) = (points[first], first..=last.min(first + PIECES));
        let (mut positions, mut normals, mut uvs, mut colors) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut repeats = None;
        for index in rows.clone() {
            let right = tangent(index).cross(DVec3::Y).normalize_or(DVec3::X);
            for &column in columns {
                let Vertex { position, uv, color } = vertex(index, column, points[index] + right * column);
                positions.push((position - origin).as_vec3());
                normals.push(right.cross(tangent(index)).normalize_or(DVec3::Y).as_vec3());
                uvs.push(Vec2::new(uv.x as f32, (uv.y - *repeats.get_or_insert(uv.y.floor())) as f32));
                colors.push(color);
            }
        }
        let width = columns.len() as u32;
        let cells = (0..width * (rows.count() as u32 - 1)).filter(|corner| corner % width != width - 1);
        let indices = cells.flat_map(|corner| [0, 1, width, 1, width + 1, width].map(|offset| corner + offset));
        (origin, Mesh::new(positions).with_indices(indices).with_normals(normals).with_uvs(uvs).with_colors(colors))
    };
    (0..last).step_by(PIECES).map(mesh).collect()
}

/// `height_at` gives the Y of the paving at a point of the world.
pub(super) fn paving(curve: &Curve, width: f64, height_at: impl Fn(DVec3) -> f64) -> Vec<(DVec3, Mesh)> {
    ribbon(
        &curve.points,
        curve.closed,
        &[-0.5, -0.25, 0.0, 0.25, 0.5].map(|share| share * width),
        |index, column, place| Vertex {
            position: place.with_y(height_at(place)),
            uv: DVec2::new(column / width + 0.5, -curve.distances[index] / width),
            color: Color::WHITE,
        },
    )
}

/// Builds a river's surface, which extends `margin` metres into its banks.
pub(super) fn water(course: &Course, river: &River, margin: f64) -> Vec<(DVec3, Mesh)> {
    /// The metres of one repeat of `river.wgsl`'s patterns, and so of the texture coordinates.
    const REPEAT: f64 = 48.0;
    const CAP: usize = 6;

    let (curve, half) = (&course.curve, f64::from(river.width) / 2.0);
    let [.., before_last, last] = curve.points[..] else { return Vec::new() };
    // The mesh also covers the round ends of the bed, with extra rows at these angles.
    let cap: [_; CAP] = std::array::from_fn(|row| DVec2::from_angle(FRAC_PI_2 * (row + 1) as f64 / CAP as f64));
    let beyond = |end: DVec3, next: DVec3| {
        cap.map(|angle| end + (end - next).with_y(0.0).normalize_or_zero() * (half + margin) * angle.y)
    };
    let source = beyond(curve.points[0], curve.points[1]).into_iter().rev();
    let points = Vec::from_iter(source.chain(curve.points.iter().copied()).chain(beyond(last, before_last)));
    // V is the water's travel time, so one UV scroll moves the whole river, and patterns stretch where it is fast.
    let mut times = vec![0.0];
    for (piece, pair) in points.windows(2).enumerate() {
        times.push(times[piece] + pair[0].xz().distance(pair[1].xz()) / course.haste(piece.saturating_sub(CAP)));
    }
    let columns = [-half - margin, 0.0, half + margin];
    ribbon(&points, false, &columns, |index, column, position| {
        let own = index.saturating_sub(CAP).min(curve.points.len() - 1);
        let narrowing = index.abs_diff(own + CAP).checked_sub(1).map_or(1.0, |row| cap[row].x);
        let (position, column) = (points[index].lerp(position, narrowing), column * narrowing);
        // Foam drifts on for a while below the fall that made it.
        let upstream =
            (0..10).filter_map(|back| Some(course.fall(own.checked_sub(back)?) * (1.0 - back as f64 / 10.0)));
        let [rapids, presence] =
            [upstream.fold(0.0, f64::max) / 0.35, course.above_lake[own] / 0.12].map(|it| it.min(1.0) as f32);
        let color = Color::rgb(rapids, presence, 0.0);
        Vertex { position, uv: DVec2::new(column, times[index]) / REPEAT, color }
    })
}

pub(super) fn water_material(river: &River) -> Material {
    static SHARED: LazyLock<(Handle<Shader>, Handle<Image>)> =
        LazyLock::new(|| (Shader::new(include_str!("river.wgsl")).into(), Rule::grain().into()));

    let mut material = Material::default()
        .with_shader(SHARED.0.clone())
        .with_blend(BlendState::ALPHA)
        .with_parameter("deep", river.color)
        .with_parameter("speed", river.speed)
        .with_parameter("clarity", river.clarity);
    material.textures.insert("grain".into(), Texture { srgb: false, ..Texture::new(SHARED.1.clone()) }.into());
    material
}

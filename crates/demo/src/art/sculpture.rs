//! Smooth, skinned figures. Each part is a signed distance field of blended, tapering capsules, which surface nets
//! turn into a mesh. A vertex takes its colour and its bones from the capsules that are nearest to it.

use orogen::glam::{Affine3A, IVec3};
use orogen::prelude::*;
use orogen::{Aabb, Influences, Primitive};

/// A capsule with a radius at each end, which follows one bone.
#[derive(Clone, Copy)]
pub struct Blob {
    ends: [Vec3; 2],
    radii: [f32; 2],
    /// Stretches its cross-section along each axis.
    stretch: Vec3,
    color: Color,
    bone: usize,
}

/// Each end is an X, a Y, a Z and a radius.
pub fn blob(bone: usize, color: u32, from: [f32; 4], to: [f32; 4]) -> Blob {
    let ends = [from, to].map(|end| Vec3::from_slice(&end));
    Blob { ends, radii: [from[3], to[3]], stretch: Vec3::ONE, color: Color::hex(color), bone }
}

pub fn ball(bone: usize, color: u32, at: [f32; 4]) -> Blob {
    blob(bone, color, at, at)
}

impl Blob {
    pub fn stretched(self, by: [f32; 3]) -> Self {
        Self { stretch: by.into(), ..self }
    }

    pub fn moved(self, by: Affine3A) -> Self {
        Self { ends: self.ends.map(|end| by.transform_point3(end)), ..self }
    }

    fn distance(&self, point: Vec3) -> f32 {
        let (along, off) = ((self.ends[1] - self.ends[0]) / self.stretch, (point - self.ends[0]) / self.stretch);
        let share = (off.dot(along) / along.length_squared().max(1e-9)).clamp(0.0, 1.0);
        let radius = self.radii[0] + share * (self.radii[1] - self.radii[0]);
        ((off - along * share).length() - radius) * self.stretch.min_element()
    }
}

#[derive(Default)]
pub struct Sculpture {
    mesh: Mesh,
    weights: Vec<Vec<(u16, f32)>>,
}

impl Sculpture {
    /// Adds one part, with a vertex about every `cell` metres. Its blobs blend together over `blend` metres.
    pub fn add(&mut self, cell: f32, blend: f32, blobs: &[Blob]) {
        self.carve(cell, blend, blobs, |_, distance| distance);
    }

    /// Adds a part like `add`, but `finish` changes the signed distance at each point, to cut a hem or to add folds.
    pub fn carve(&mut self, cell: f32, blend: f32, blobs: &[Blob], finish: impl Fn(Vec3, f32) -> f32) {
        let smooth_min = |a: f32, b: f32| a.min(b) - (blend - (a - b).abs()).max(0.0).powi(2) / (4.0 * blend);
        let field = |point| finish(point, blobs.iter().map(|blob| blob.distance(point)).fold(1e3, smooth_min));
        let corners = |blob: &Blob| {
            let reach = blob.stretch * blob.radii[0].max(blob.radii[1]) + blend + 2.0 * cell;
            [blob.ends[0].min(blob.ends[1]) - reach, blob.ends[0].max(blob.ends[1]) + reach]
        };
        let (points, triangles) = surface_net(Aabb::around(blobs.iter().flat_map(corners)), cell, field);

        let first = self.mesh.positions.len() as u32;
        self.mesh.indices.extend(triangles.into_iter().map(|corner| first + corner));
        for point in points {
            let slope = Vec3::AXES.map(|axis| field(point + axis * 0.5 * cell) - field(point - axis * 0.5 * cell));
            let distances = Vec::from_iter(blobs.iter().map(|blob| blob.distance(point)));
            let least = distances.iter().copied().fold(f32::MAX, f32::min);
            // Each blob's weight at the vertex, which fades out over `width` metres.
            let shares = |width: f32| {
                let share = move |distance: &f32| (1.0 - (distance - least) / width).max(0.0).powi(2);
                blobs.iter().zip(distances.iter().map(share)).filter(|(_, share)| *share > 0.0)
            };
            let sum: Vec4 = shares(1.5 * cell).map(|(blob, share)| blob.color.to_vec4() * share).sum();
            self.mesh.positions.push(point);
            self.mesh.normals.push(Vec3::from(slope).normalize_or(Vec3::Y));
            self.mesh.colors.push(Color::from((sum / sum.w).to_array()));
            let mut weights: Vec<(u16, f32)> = Vec::new();
            for (blob, share) in shares(0.06) {
                match weights.iter_mut().find(|(bone, _)| usize::from(*bone) == blob.bone) {
                    Some((_, weight)) => *weight = weight.max(share),
                    None => weights.push((blob.bone as u16, share)),
                }
            }
            self.weights.push(weights);
        }
    }

    pub fn primitive(self) -> Result<Primitive> {
        let influences = Influences::new(self.weights.iter().map(|weights| weights.iter().copied()));
        Primitive { mesh: self.mesh.into(), material: Some(0), influences, targets: Vec::new() }.optimized()
    }
}

/// Puts a vertex in each cell that the surface crosses, and a quad across each edge that it crosses. Returns the
/// vertices and the corners of the triangles.
fn surface_net(bounds: Aabb, cell: f32, field: impl Fn(Vec3) -> f32) -> (Vec<Vec3>, Vec<u32>) {
    let (origin, size) = (Vec3::from(bounds.min), (Vec3::from(bounds.max - bounds.min) / cell).as_ivec3() + 2);
    let index = |at: IVec3| (at.x + size.x * (at.y + size.y * at.z)) as usize;
    let grid = |size: IVec3| {
        (0..size.z).flat_map(move |z| (0..size.y).flat_map(move |y| (0..size.x).map(move |x| IVec3::new(x, y, z))))
    };
    // Far from the surface only the sign matters, so one sample serves several cells of a row.
    let mut known = 0.0f32;
    let distances = Vec::from_iter(grid(size).map(|at| {
        known -= 1.5 * cell.copysign(known);
        if at.x == 0 || known.abs() < 3.0 * cell {
            known = field(origin + at.as_vec3() * cell);
        }
        known
    }));

    let (mut points, mut triangles, mut vertices) = (Vec::new(), Vec::new(), vec![0; distances.len()]);
    for at in grid(size - 1).filter(|at| distances[index(*at)].abs() < 3.0 * cell) {
        let crossing = |from: IVec3, axis: IVec3| {
            let [a, b] = [from, from + axis].map(|corner| distances[index(corner)]);
            ((a < 0.0) != (b < 0.0)).then(|| from.as_vec3() + axis.as_vec3() * a / (a - b))
        };
        let frames = [0, 1, 2].map(|axis| [0, 1, 2].map(|next| IVec3::AXES[(axis + next) % 3]));
        let edges = frames.iter().flat_map(|&[axis, u, v]| [at, at + u, at + v, at + u + v].map(|it| (it, axis)));
        let sum: Vec4 = edges.filter_map(|(from, axis)| crossing(from, axis)).map(|it| it.extend(1.0)).sum();
        if sum.w == 0.0 {
            continue;
        }
        vertices[index(at)] = points.len() as u32;
        points.push(origin + sum.truncate() / sum.w * cell);
        for [_, u, v] in frames.into_iter().filter(|it| at.min_element() > 0 && crossing(at, it[0]).is_some()) {
            let [a, b, c, d] = [at - u - v, at - v, at, at - u].map(|cell| vertices[index(cell)]);
            triangles.extend(if distances[index(at)] < 0.0 { [a, b, c, a, c, d] } else { [a, c, b, a, d, c] });
        }
    }
    (points, triangles)
}

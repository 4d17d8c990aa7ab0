//! Debug lines for the grid, colliders, light ranges and camera frustums.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec3, Vec3Swizzles};
use orogen::{
    Camera, CharacterController, Collider, ColliderShape, Color, DebugLines, Decal, DryVolume, Light, LightKind,
    ObjectRef, Splines, Water,
};

use super::camera::Eye;
use super::pick::mesh_of;
use crate::document::bounds_of;

/// Draws an arc from `u` towards `v`, which are radius vectors.
fn arc(lines: &mut DebugLines, center: Vec3, [u, v]: [Vec3; 2], turns: f32, color: Color) {
    let point = |step: u8| {
        center + u * (turns * TAU * f32::from(step) / 32.0).cos() + v * (turns * TAU * f32::from(step) / 32.0).sin()
    };
    (0..32).for_each(|step| lines.line(point(step), point(step + 1), color));
}

/// Draws the grid at a height of 0. Its spacing depends on the camera's height, and it fades with distance from the
/// camera's pivot.
pub(crate) fn grid(lines: &mut DebugLines, eye: &Eye) {
    const HALF: i32 = 20;

    let side = 10f32.powf(((eye.position.y as f32).abs().max(1.0) / 2.5).log10().floor().max(0.0));
    let middle = (eye.pivot().as_vec3().with_y(0.0) / side).round();
    for (along, across, axis) in
        [(Vec3::X, Vec3::Z, Color::rgb(0.8, 0.1, 0.1)), (Vec3::Z, Vec3::X, Color::rgb(0.1, 0.25, 0.9))]
    {
        for (line, step) in
            (-HALF..=HALF).flat_map(|line| (-HALF..HALF).step_by(2).map(move |step| (line as f32, step as f32)))
        {
            let start = middle + across * line + along * step;
            let (number, fade) = (start.dot(across), 1.0 - line.hypot(step + 1.0) / HALF as f32);
            let (color, opacity) = if number == 0.0 {
                (axis, 1.0)
            } else {
                (Color::grey(0.03), if number % 10.0 == 0.0 { 0.7 } else { 0.4 })
            };
            if fade > 0.0 {
                lines.line(start * side, (start + along * 2.0) * side, color.with_alpha(opacity * fade.sqrt()));
            }
        }
    }
}

fn capsule(lines: &mut DebugLines, center: Vec3, [x, y, z]: [Vec3; 3], [radius, height]: [f32; 2], color: Color) {
    let straight = y * (height / 2.0 - radius).max(0.0);
    for sign in [1.0, -1.0] {
        arc(lines, center + straight * sign, [x * radius, z * radius], 1.0, color);
        for side in [x * radius * sign, z * radius * sign] {
            arc(lines, center + straight * sign, [side, y * radius * sign], 0.5, color);
            lines.line(center + side - straight, center + side + straight, color);
        }
    }
}

/// Draws an object's collider and character controller. The lines are relative to the object's position.
pub(crate) fn collider(lines: &mut DebugLines, object: ObjectRef) {
    const MOST_TRIANGLES: usize = 1000;

    let (scale, matrix, solid) =
        (object.scale().abs(), object.matrix_from(object.precise_position()), Color::hex(0x4df3ff));
    let sized = |radius: f32, height: f32| [radius * scale.x.max(scale.z), height * scale.y];
    if let Some(body) = object.get::<CharacterController>() {
        let size = sized(body.radius, body.height);
        capsule(lines, Vec3::Y * size[1] / 2.0, Vec3::AXES, size, solid);
    }
    let Some(collider) = object.get::<Collider>() else { return };
    let (center, color) =
        (matrix.transform_point3(collider.center), if collider.trigger { Color::hex(0xffd83d) } else { solid });
    let placed = matrix * Affine3A::from_translation(collider.center);
    match collider.shape {
        ColliderShape::Box => lines.cube(placed * Affine3A::from_scale(collider.size), color),
        ColliderShape::Sphere => lines.sphere(center, collider.radius * scale.max_element(), color),
        ColliderShape::Capsule => {
            capsule(
                lines,
                center,
                Vec3::AXES.map(|axis| object.rotation() * axis),
                sized(collider.radius, collider.height),
                color,
            );
        }
        ColliderShape::Convex | ColliderShape::Mesh => {
            let mesh = collider.mesh.as_ref().map(|mesh| mesh.get()).or_else(|| mesh_of(object));
            let Some(mesh) = mesh.filter(|mesh| mesh.triangle_count() <= MOST_TRIANGLES) else {
                return lines.aabb(bounds_of(object.world, object.precise_position(), &[object.id()]), color);
            };
            let corner =
                |vertex: usize| mesh.positions.get(vertex).map_or(center, |&point| placed.transform_point3(point));
            mesh.triangles()
                .flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]])
                .for_each(|[a, b]| lines.line(corner(a), corner(b), color));
        }
    }
}

/// Draws the extent of a selected light, camera, water, dry volume, decal or foundation, and a spline's curve. The
/// lines are relative to the object's position.
pub(crate) fn reach(lines: &mut DebugLines, object: ObjectRef) {
    let (right, up, forward) = (object.right(), object.up(), object.forward());
    let color = Color::hex(0xffe9a8).with_alpha(0.8);
    match object.get::<Light>() {
        Some(Light { kind: LightKind::Point, range, .. }) => lines.sphere(Vec3::ZERO, *range, color),
        Some(Light { kind, range, outer_angle, .. }) => {
            let (sin, cos) = outer_angle.to_radians().sin_cos();
            let [start, end, length] =
                if *kind == LightKind::Spot { [0.0, range * sin, range * cos] } else { [0.4, 0.4, 3.0] };
            arc(lines, forward * length, [right * end, up * end], 1.0, color);
            [right, up, -right, -up]
                .into_iter()
                .for_each(|side| lines.line(side * start, side * end + forward * length, color));
        }
        None => {}
    }
    if let Some(camera) = object.get::<Camera>() {
        const DEPTH: f32 = 3.0;

        let half = camera.orthographic.map_or(DEPTH * (camera.fov / 2.0).to_radians().tan(), |height| height / 2.0);
        let corners =
            [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| (right * x * 16.0 / 9.0 + up * y) * half);
        for (place, corner) in corners.into_iter().enumerate() {
            let far = forward * DEPTH;
            lines.line(corner * f32::from(camera.orthographic.is_some()), far + corner, Color::WHITE);
            lines.line(far + corner, far + corners[(place + 1) % 4], Color::WHITE);
        }
    }
    if let Some(curve) = object.world.curve(object.id()) {
        let pieces = (curve.length() / 2.0).clamp(16.0, 2000.0) as u32;
        let at = |piece| {
            let point = curve.point_at(curve.length() * f64::from(piece) / f64::from(pieces));
            (point - object.precise_position()).as_vec3() + Vec3::Y * 0.2
        };
        (0..pieces).for_each(|piece| lines.line(at(piece), at(piece + 1), color));
    }
    if let Some(foundation) = object.get::<orogen::Foundation>() {
        let pad = Affine3A::from_translation(Vec3::Y * foundation.height)
            * Affine3A::from_scale(foundation.size.extend(0.0).xzy());
        lines.cube(object.matrix_from(object.precise_position()) * pad, color);
    }
    let water = object.get::<Water>().and_then(|water| water.size).map(|size| Vec3::new(size.x, 0.0, size.y));
    let boxes = [water, object.get::<DryVolume>().map(|it| it.size), object.get::<Decal>().map(|it| it.size)];
    for size in boxes.into_iter().flatten() {
        lines.cube(object.matrix_from(object.precise_position()) * Affine3A::from_scale(size), color);
    }
}

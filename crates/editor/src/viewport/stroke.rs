//! A brush under the pointer: its preview, and the dabs of a stroke.

use std::f32::consts::TAU;

use egui::{Color32, Painter, Shape};
use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use orogen::{Result, World};

use super::camera::Lens;
use super::pick;
use crate::{Brush, BrushAction, Document};

/// A circle that lies on the ground.
pub(super) fn ring(painter: &Painter, lens: &Lens, world: &World, center: DVec3, radius: f32, color: Color32) {
    let point = |step: u8| {
        let offset = Vec2::from_angle(TAU * f32::from(step) / 64.0) * radius;
        let level = center + Vec3::new(offset.x, 0.0, offset.y).as_dvec3();
        lens.project(pick::ground(world, level + DVec3::Y * 1e4, Vec3::NEG_Y, true).map_or(level, |(_, point)| point))
    };
    let points: Vec<_> = (0..=64).map(point).collect();
    for run in points.split(Option::is_none) {
        let run: Vec<_> = run.iter().flatten().copied().collect();
        painter.extend(
            [(3.5, Color32::from_black_alpha(70)), (1.8, color)].map(|stroke| Shape::line(run.clone(), stroke)),
        );
    }
}

/// Its rim, and where it has half its strength.
pub(super) fn preview(painter: &Painter, lens: &Lens, world: &World, center: DVec3, brush: &Brush) {
    let color =
        if brush.is_inverted { Color32::from_rgb(0xff, 0x8a, 0x7a) } else { Color32::from_rgb(0x8f, 0xd8, 0xff) };
    ring(painter, lens, world, center, brush.radius, color);
    if brush.action != BrushAction::Holes {
        ring(painter, lens, world, center, brush.radius / 2.0, color.gamma_multiply(0.5));
    }
    lens.project(center).map(|middle| painter.circle_filled(middle, 2.5, color));
}

/// Spreads a frame's time over dabs along the way, so that a quick stroke leaves no gaps.
pub(super) fn sweep(document: &mut Document, brush: &Brush, ends: [DVec3; 2], seconds: f32) -> Result {
    let [from, to] = ends.map(|end| end.as_vec3());
    let dabs = (4.0 * from.xz().distance(to.xz()) / brush.radius).ceil().clamp(1.0, 64.0);
    (1..=dabs as u32)
        .try_for_each(|dab| document.apply_brush(brush, from.lerp(to, dab as f32 / dabs).xz(), seconds / dabs))
}

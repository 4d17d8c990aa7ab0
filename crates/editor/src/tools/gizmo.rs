//! The gizmo that moves, rotates and scales the selection.

use std::f32::consts::TAU;

use egui::{Color32, Painter, Pos2, Shape, Stroke, vec2};
use glam::{DVec3, Quat, Vec3};
use orogen::{GameObject, Result, World};

use crate::document::{Document, aligned, to_millimetres};
use crate::theme;
use crate::view::{Lens, pick};
use crate::widgets::nearest_piece;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode {
    Move,
    Rotate,
    Scale,
}

#[derive(Clone, Copy)]
pub(super) struct Snapping {
    /// Whether moving and rotating use the object's local axes. Scaling always does.
    pub is_local: bool,
    pub snaps: bool,
    /// The snap step for each mode: metres, degrees and a scale factor.
    pub steps: [f32; 3],
    pub to_vertices: bool,
    pub to_slope: bool,
}

impl Default for Snapping {
    fn default() -> Self {
        Self { is_local: false, snaps: false, steps: [0.5, 15.0, 0.25], to_vertices: false, to_slope: false }
    }
}

/// The length of an axis handle, in egui points.
const REACH: f32 = 88.0;
/// The distance from a handle within which the pointer grabs it, in egui points.
const GRIP: f32 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Handle {
    Axis(usize),
    /// The plane perpendicular to this axis.
    Plane(usize),
    Ring(usize),
    Middle,
}

#[derive(Clone, Copy)]
pub(super) struct Gizmo {
    pub mode: Mode,
    pub pivot: DVec3,
    pub axes: Quat,
}

impl Gizmo {
    fn axis(&self, index: usize) -> Vec3 {
        self.axes * Vec3::AXES[index % 3]
    }

    /// Returns each handle as a polyline on the screen. Handles that are seen end on are left out.
    fn handles(&self, lens: &Lens) -> Vec<(Handle, Vec<Pos2>)> {
        let (reach, to_eye) = (REACH * lens.metres_per_point(self.pivot), -lens.offset(self.pivot).normalize_or_zero());
        let line = |offsets: &mut dyn Iterator<Item = Vec3>| {
            offsets.filter_map(|offset| lens.project(self.pivot + (offset * reach).as_dvec3())).collect()
        };
        let mut handles = Vec::new();
        for index in 0..3 {
            let (axis, facing) = (self.axis(index), self.axis(index).dot(to_eye).abs());
            let [u, v] = [1, 2].map(|step| self.axis(index + step) * self.axis(index + step).dot(to_eye).signum());
            if self.mode == Mode::Rotate {
                // Show the half of the ring that faces the camera, or the whole ring if it is seen face on.
                let (front, span) =
                    (to_eye.reject_from(axis).normalize_or(u), if facing > 0.93 { TAU } else { 0.54 * TAU });
                let mut arc =
                    (0..=48).map(|step| Quat::from_axis_angle(axis, span * (step as f32 / 48.0 - 0.5)) * front);
                handles.push((Handle::Ring(index), line(&mut arc)));
                continue;
            }
            handles.extend((facing < 0.985).then(|| (Handle::Axis(index), line(&mut [axis * 0.18, axis].into_iter()))));
            let mut square =
                [[0.25, 0.25], [0.48, 0.25], [0.48, 0.48], [0.25, 0.48]].into_iter().map(|[a, b]| u * a + v * b);
            handles
                .extend((self.mode == Mode::Move && facing > 0.2).then(|| (Handle::Plane(index), line(&mut square))));
        }
        handles.extend((self.mode != Mode::Rotate).then(|| (Handle::Middle, line(&mut [Vec3::ZERO; 2].into_iter()))));
        handles.retain(|(_, points): &(_, Vec<Pos2>)| points.len() > 1);
        handles
    }

    pub fn handle_at(&self, lens: &Lens, at: Pos2) -> Option<Handle> {
        let distances = self.handles(lens).into_iter().map(|(handle, mut points)| {
            if let Handle::Plane(_) = handle {
                points.extend([points[0], points[points.len() / 2]]);
            }
            (handle, nearest_piece(&points, at).map_or(f32::INFINITY, |it| it.0))
        });
        distances.filter(|(_, distance)| *distance < GRIP).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(handle, _)| handle)
    }

    pub fn paint(&self, painter: &Painter, lens: &Lens, lit: Option<Handle>) {
        let shade = Color32::from_black_alpha(90);
        if let Some(middle) = lens.project(self.pivot).filter(|_| self.mode == Mode::Rotate) {
            painter.circle(
                middle,
                REACH,
                Color32::from_black_alpha(25),
                Stroke::new(1.0, Color32::from_white_alpha(90)),
            );
        }
        for (handle, points) in self.handles(lens) {
            let color = match handle {
                _ if lit == Some(handle) => Color32::from_rgb(0xff, 0xe6, 0x5c),
                Handle::Axis(index) | Handle::Plane(index) | Handle::Ring(index) => theme::AXES[index],
                Handle::Middle => Color32::WHITE,
            };
            let (tip, way) = (points[1], (points[1] - points[0]).normalized());
            if let Handle::Axis(_) | Handle::Ring(_) = handle {
                painter.extend(
                    [Stroke::new(4.5, shade), Stroke::new(2.5, color)]
                        .map(|stroke| Shape::line(points.clone(), stroke)),
                );
            }
            painter.add(match handle {
                Handle::Plane(_) => Shape::convex_polygon(points, color.gamma_multiply(0.45), Stroke::new(1.2, color)),
                Handle::Axis(_) | Handle::Middle if self.mode == Mode::Scale => {
                    Shape::rect_filled(egui::Rect::from_center_size(tip, vec2(11.0, 11.0)), 1, color)
                }
                Handle::Axis(_) => {
                    let [ahead, aside] = [way, way.rot90() * 5.5];
                    Shape::convex_polygon(
                        vec![tip + ahead * 7.0, tip - ahead * 9.0 - aside, tip - ahead * 9.0 + aside],
                        color,
                        Stroke::new(1.0, shade),
                    )
                }
                Handle::Middle => Shape::circle_stroke(tip, 6.0, Stroke::new(2.0, color)),
                Handle::Ring(_) => Shape::Noop,
            });
        }
    }
}

/// A handle that is being dragged.
pub(super) struct Drag {
    pub gizmo: Gizmo,
    pub handle: Handle,
    from: Pos2,
    /// Each object with its world position, world rotation and local scale at the start of the drag.
    objects: Vec<(GameObject, DVec3, Quat, Vec3)>,
    /// For a ring: the pointer's last angle about the centre, and the total angle turned.
    angles: [f32; 2],
    /// The distance, angle or factor so far, to show beside the pointer.
    pub reading: String,
}

fn snapped(value: f64, step: Option<f32>) -> f64 {
    // Round the step to the decimal that was typed. As an `f32`, ten million steps of 0.1 would be 1.5 cm too long.
    let step = step.map(|step| (f64::from(step) * 1e6).round().max(1.0) / 1e6);
    step.map_or(value, |step| (value / step).round() * step)
}

impl Drag {
    pub fn begin(document: &Document, gizmo: Gizmo, handle: Handle, lens: &Lens, from: Pos2) -> Self {
        let tops = document.selection.tops(document.world()).into_iter().filter_map(|id| document.world().object(id));
        let objects = tops.map(|it| (it.id(), it.precise_position(), it.rotation(), it.local().scale)).collect();
        let angle = lens.project(gizmo.pivot).map_or(0.0, |middle| (from - middle).angle());
        Self { gizmo, handle, from, objects, angles: [angle, 0.0], reading: String::new() }
    }

    /// Returns the distance along an axis to the point that is nearest to the pointer's ray.
    fn along(&self, lens: &Lens, axis: Vec3, at: Pos2) -> Option<f32> {
        let facing = (-lens.offset(self.gizmo.pivot)).reject_from(axis).try_normalize()?;
        Some((lens.on_plane(at, self.gizmo.pivot, facing)? - self.gizmo.pivot).as_vec3().dot(axis))
    }

    /// Returns the drag's translation. The centre handle keeps the pivot's height above the terrain, or moves
    /// horizontally if there is no terrain.
    fn shift(&self, world: &World, lens: &Lens, at: Pos2, step: Option<f32>) -> Option<DVec3> {
        let Self { gizmo, from, .. } = self;
        let snap = |by: DVec3, axes: &[usize]| -> DVec3 {
            let part = |axis: DVec3| axis * (snapped((gizmo.pivot + by).dot(axis), step) - gizmo.pivot.dot(axis));
            axes.iter().map(|&index| part(gizmo.axis(index).as_dvec3())).sum()
        };
        let across =
            |normal: Vec3| Some(lens.on_plane(at, gizmo.pivot, normal)? - lens.on_plane(*from, gizmo.pivot, normal)?);
        let height_under = |point: DVec3| pick::ground_under(world, point).map(|it| it.y);
        match self.handle {
            Handle::Axis(index) => {
                let axis = gizmo.axis(index);
                Some(snap((axis * (self.along(lens, axis, at)? - self.along(lens, axis, *from)?)).as_dvec3(), &[index]))
            }
            Handle::Plane(index) => Some(snap(across(gizmo.axis(index))?, &[index + 1, index + 2])),
            Handle::Middle | Handle::Ring(_) => {
                let moves_ground =
                    self.objects.iter().any(|(object, ..)| world.get::<orogen::Terrain>(*object).is_some());
                let above = height_under(gizmo.pivot).filter(|_| !moves_ground).map(|ground| gizmo.pivot.y - ground);
                let hit =
                    above.and_then(|above| pick::ground(world, lens.position - DVec3::Y * above, lens.ray(at), true));
                let goal = hit
                    .map(|(_, point)| point)
                    .or_else(|| Some(gizmo.pivot + across(Vec3::Y)?))?
                    .map(|part| snapped(part, step));
                let height = above.zip(height_under(goal)).map_or(gizmo.pivot.y, |(above, ground)| ground + above);
                Some(goal.with_y(height) - gizmo.pivot)
            }
        }
    }

    fn turn(&mut self, lens: &Lens, index: usize, at: Pos2, step: Option<f32>) -> Option<f32> {
        let [last, total] = &mut self.angles;
        let angle = (at - lens.project(self.gizmo.pivot)?).angle();
        *total += (angle - std::mem::replace(last, angle) + 1.5 * TAU) % TAU - 0.5 * TAU;
        let sign = self.gizmo.axis(index).dot(lens.offset(self.gizmo.pivot)).signum();
        Some(snapped((sign * total.to_degrees()).into(), step.or(Some(0.1))) as f32)
    }

    fn stretch(&self, lens: &Lens, at: Pos2, step: Option<f32>) -> Option<Vec3> {
        let factor = |factor: f32| (snapped(factor.into(), step) as f32).max(step.unwrap_or(0.01));
        let Handle::Axis(index) = self.handle else {
            return Some(Vec3::splat(factor(((at - self.from).dot(vec2(1.0, -1.0)) / (2.0 * REACH)).exp())));
        };
        let (axis, mut factors) = (self.gizmo.axis(index), Vec3::ONE);
        factors[index] = factor(self.along(lens, axis, at)? / self.along(lens, axis, self.from)?);
        Some(factors)
    }

    pub fn follow(&mut self, document: &mut Document, lens: &Lens, at: Pos2, snapping: &Snapping) -> Result {
        let [metres, degrees, factor] = snapping.steps.map(|step| snapping.snaps.then_some(step));
        let (Gizmo { mode, pivot, axes }, mut shift, mut turn, mut factors) =
            (self.gizmo, DVec3::ZERO, Quat::IDENTITY, Vec3::ONE);
        // A click on a handle without a drag changes nothing.
        let reading = match (mode, self.handle) {
            _ if at == self.from && self.reading.is_empty() => None,
            (_, Handle::Ring(index)) => self.turn(lens, index, at, degrees).map(|angle| {
                turn = Quat::from_axis_angle(self.gizmo.axis(index), angle.to_radians());
                format!("{angle:.1}°")
            }),
            (Mode::Scale, _) => self.stretch(lens, at, factor).map(|by| {
                factors = by;
                format!(
                    "× {:.2}",
                    by.element_product().powf(if self.handle == Handle::Middle { 1.0 / 3.0 } else { 1.0 })
                )
            }),
            _ => self.shift(document.world(), lens, at, metres).map(|by| {
                shift = by;
                format!("{:.2} m", by.length())
            }),
        };
        let Some(reading) = reading else { return Ok(()) };
        self.reading = reading;
        document.edit(&format!("{mode:?}"), |world| {
            for &(id, position, rotation, scale) in &self.objects {
                let Some(mut object) = world.object_mut(id) else { continue };
                let offset = (position - pivot).as_vec3();
                let swing = turn * axes * (factors * (axes.inverse() * offset)) - offset;
                if mode == Mode::Move || self.objects.len() > 1 {
                    object.set_precise_position(position + if mode == Mode::Move { shift } else { swing.as_dvec3() });
                    object.set_precise_local_position(to_millimetres(object.precise_local_position()));
                }
                match mode {
                    Mode::Rotate => object.set_rotation(turn * rotation),
                    Mode::Scale => object.set_local_scale(((scale * factors).as_dvec3() * 1e5).round().as_vec3() / 1e5),
                    Mode::Move if snapping.to_slope && self.handle == Handle::Middle => {
                        object.set_rotation(aligned(object.world, object.precise_position(), rotation));
                    }
                    Mode::Move => {}
                }
            }
            Ok(())
        })
    }
}

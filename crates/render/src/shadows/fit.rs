//! Fits stable cascades to a camera's view. A *slab* is the slice of the frustum that one cascade covers.
//!
//! Each cascade is bounded by a sphere, so its size does not change as the camera turns. Sizes are quantised, so they
//! do not creep as the camera moves. Together with the texel snapping in `map.rs`, this keeps shadow edges from
//! shimmering.

use glam::{DVec3, DVec4, Vec2, Vec3, Vec4Swizzles};
use orogen_scene::Aabb;

use crate::view::{Lens, View};

pub(crate) const MOST_CASCADES: usize = 8;
/// The first cascade ends at the nearer of two distances: this multiple of the near plane, and this many metres.
const FIRST_REACH: (f32, f32) = (120.0, 12.0);
/// The last cascade ends at no more than this multiple of the first's end, so that one stray distant object cannot ruin
/// the resolution of all of them.
const LONGEST_SPAN: f32 = 20_000.0;
/// The share of a cascade's depth over which it fades into the next.
const FADE: f32 = 0.12;

pub(super) struct CascadeSplit {
    /// Depths from the camera: where it is first used, where it starts to fade, and where it ends.
    pub start: f32,
    pub fade: f32,
    pub end: f32,
    pub center: DVec3,
    pub radius: f32,
    /// The corners of the volume that can receive its shadows, relative to the eye.
    pub receivers: Vec<DVec3>,
}

impl CascadeSplit {
    /// Returns planes, in render space, around everything that can shade the receivers or anything within `margin` of
    /// them. Five are parallel to the light, and one is behind the receivers. They cull more than the map's square
    /// would, as the view is a wedge that fills about a third of it.
    pub fn caster_planes(&self, view: &View, to_light: Vec3, margin: f64) -> [DVec4; 6] {
        // If the view looks along the light, its projected direction is only rounding error.
        let ahead = Some(view.forward.reject_from_normalized(to_light)).filter(|it| it.length() > 1e-3);
        let ahead = ahead.unwrap_or(view.up.reject_from_normalized(to_light)).normalize();
        let across = to_light.cross(ahead);
        let edges =
            [-1.0, 1.0].map(|side| view.forward + view.right * view.half_width + view.up * view.half_height * side);
        let spread =
            edges.map(|edge| edge.dot(across).abs().atan2(edge.dot(ahead))).into_iter().fold(0.0, f32::max).min(1.3);
        let [left, right] = [-1.0, 1.0].map(|side| ahead * spread.sin() + across * side * spread.cos());
        // Bound a narrow wedge with a triangle, and a wide wedge with a rectangle.
        let sides = if spread < 1.0 { [left, right, across] } else { [across, -across, left] };
        [to_light, ahead, -ahead, sides[0], sides[1], sides[2]].map(Vec3::as_dvec3).map(|inwards| {
            let least = self.receivers.iter().map(|point| point.dot(inwards)).fold(f64::MAX, f64::min);
            inwards.extend(margin - least - view.eye.as_dvec3().dot(inwards))
        })
    }
}

/// Rounds a size up to a geometric series that has `steps` steps per doubling.
pub(super) fn rounded_up(size: f32, steps: f32) -> f32 {
    ((size.max(1e-6).log2() * steps).ceil() / steps).exp2()
}

/// The cascades for a camera, nearest first. They reach as far as `distance` or the scene.
pub(super) fn slabs(view: &View, lens: &Lens, scene: Aabb, distance: Option<f32>) -> Vec<CascadeSplit> {
    let limit = distance.unwrap_or(f32::INFINITY).min(lens.far);
    let depths = || {
        receivers(view, lens, scene, lens.near, limit)
            .into_iter()
            .map(|point| point.dot(view.forward.as_dvec3()) as f32)
    };
    let Some((nearest, farthest)) = depths().reduce(f32::min).zip(depths().reduce(f32::max)) else { return Vec::new() };
    let ends = if lens.orthographic {
        even_ends(lens, nearest, farthest, limit)
    } else {
        growing_ends(lens, nearest, farthest, limit)
    };

    let mut slabs: Vec<CascadeSplit> = Vec::new();
    let mut start = ends[0];
    for (index, pair) in ends.windows(2).enumerate() {
        let end = pair[1];
        // The last cascade fades out only if it ends at the requested shadow distance.
        let fades = index + 2 < ends.len() || Some(end) == distance;
        let fade = end - (end - pair[0]) * if fades { FADE } else { 1e-4 };
        let receivers = receivers(view, lens, scene, start, end);
        if let Some((center, radius)) = sphere_around(view, lens, &receivers, start, end) {
            slabs.push(CascadeSplit { start, fade, end, center: view.eye.as_dvec3() + center, radius, receivers });
        }
        start = fade;
    }
    slabs
}

/// Returns the split distances for a perspective camera: the near plane, and then a geometric series. Its ratio makes
/// each slab about as deep as it is wide, unless that would take too many cascades.
fn growing_ends(lens: &Lens, nearest: f32, farthest: f32, limit: f32) -> Vec<f32> {
    let rung = (1.0 + 2.5 * lens.half_size.length()).clamp(1.25, 3.0);
    let above = |depth: f32| rung.powf((depth.log(rung) + 1e-3).ceil());
    let first = (lens.near * FIRST_REACH.0).min(FIRST_REACH.1).max(above(nearest));
    let end = above(farthest.min(first * LONGEST_SPAN)).min(limit);
    let span = (end / first).max(1.0);
    let count = ((span.log(rung) - 1e-3).ceil() as usize + 1).min(MOST_CASCADES);
    let ratio = span.powf(1.0 / (MOST_CASCADES - 1) as f32).max(rung);
    let ends = (0..count).rev().map(|steps| end / ratio.powi(steps as i32));
    [lens.near].into_iter().chain(ends.filter(|end| *end > lens.near)).collect()
}

/// Returns the split distances for an orthographic camera. Every pixel is the same size, and so is every cascade.
fn even_ends(lens: &Lens, nearest: f32, farthest: f32, limit: f32) -> Vec<f32> {
    let width = 2.0 * lens.half_size.length();
    let (start, span) = (nearest - 0.01 * width, (farthest - nearest).min(width * LONGEST_SPAN) + 0.02 * width);
    let step = rounded_up((span / MOST_CASCADES as f32).max(width), 1.0);
    (0..=(span / step).ceil() as usize).map(|index| (start + step * index as f32).min(limit)).collect()
}

/// Returns a sphere around the receivers between two depths, with its centre relative to the eye. `None` if there are
/// no receivers.
fn sphere_around(view: &View, lens: &Lens, points: &[DVec3], start: f32, end: f32) -> Option<(DVec3, f32)> {
    let corner = lens.half_size.length();
    let (depth, radius) = if lens.orthographic {
        ((start + end) / 2.0, rounded_up(Vec2::new(corner, (end - start) / 2.0).length(), 8.0))
    } else {
        let depth = ((start + end) / 2.0 * (1.0 + corner * corner)).min(end);
        (depth, Vec2::new(corner * end, end - depth).length())
    };
    // If the scene fills little of the slab, as from above or through a long lens, use a tighter sphere. The resolution
    // is worth an occasional step in its size.
    let middle = points.iter().copied().reduce(DVec3::min)?.midpoint(points.iter().copied().reduce(DVec3::max)?);
    let farthest = points.iter().map(|point| point.distance(middle)).fold(0.0, f64::max) as f32;
    let tight = rounded_up(farthest.max(1e-4 * radius), 1.0);
    Some(if tight < 0.75 * radius { (middle, tight) } else { (view.forward.as_dvec3() * f64::from(depth), radius) })
}

/// Returns the eye-relative corners of the intersection of the scene's box with the frustum between two depths. They
/// are found by clipping the edges of each volume to the other.
fn receivers(view: &View, lens: &Lens, scene: Aabb, start: f32, end: f32) -> Vec<DVec3> {
    let [right, up, forward] = [view.right, view.up, view.forward].map(|axis| axis.as_dvec3());
    let (half, start, end) = (lens.half_size.as_dvec2(), f64::from(start), f64::from(end).min(1e12));
    let slab: [DVec3; 8] = std::array::from_fn(|corner| {
        let [x, y, z] = [1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 });
        let depth = if z < 0.0 { start } else { end };
        forward * depth + (right * half.x * x + up * half.y * y) * if lens.orthographic { 1.0 } else { depth }
    });
    // With some slack, as a flat scene's box has no inside.
    let around = scene
        .corners()
        .map(|corner| (corner.as_dvec3() - view.eye.as_dvec3()).clamp(DVec3::splat(-1e9), DVec3::splat(1e9)));
    let slack = 1e-3 * start.abs() + 1e-6;

    let side = |axis: DVec3, half: f64| {
        if lens.orthographic { axis.extend(half) } else { (axis + forward * half).extend(0.0) }
    };
    let slab_planes = [
        side(right, half.x),
        side(-right, half.x),
        side(up, half.y),
        side(-up, half.y),
        forward.extend(-start),
        (-forward).extend(end),
    ];
    let box_planes: [DVec4; 6] = std::array::from_fn(|face| {
        let (axis, inwards) = (DVec3::AXES[face / 2], if face % 2 == 0 { 1.0 } else { -1.0 });
        (axis * inwards).extend(slack - inwards * around[face % 2 * 7].dot(axis))
    });

    let edges = (0..8).flat_map(|corner| {
        [1, 2, 4].into_iter().filter(move |bit| corner & bit == 0).map(move |bit| (corner, corner | bit))
    });
    let cut =
        |(a, b): (usize, usize)| [clipped(slab[a], slab[b], &box_planes), clipped(around[a], around[b], &slab_planes)];
    edges.flat_map(cut).flatten().flatten().collect()
}

/// The ends of the part of a segment that is inside every plane.
fn clipped(from: DVec3, to: DVec3, planes: &[DVec4]) -> Option<[DVec3; 2]> {
    planes.iter().try_fold([from, to], |[from, to], plane| {
        let [a, b] = [from, to].map(|point| plane.xyz().dot(point) + plane.w);
        let crossing = || from + (to - from) * (a / (a - b));
        (a >= 0.0 || b >= 0.0).then(|| [if a < 0.0 { crossing() } else { from }, if b < 0.0 { crossing() } else { to }])
    })
}

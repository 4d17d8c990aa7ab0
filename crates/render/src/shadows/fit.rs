//! Deciding which part of a camera's view each cascade covers.
//!
//! A cascade is a sphere, so its size doesn't change as the camera turns, and every size comes from
//! a fixed ladder, so it doesn't creep as the camera moves. With the snapping to whole texels in
//! `cascades.rs`, that keeps shadow edges still.

use glam::{DVec3, Vec2};
use orogen_scene::Aabb;

use crate::view::{Lens, View};

pub(super) const MOST_CASCADES: usize = 8;
/// How much farther each cascade reaches than the last, while that many are enough.
const RATIO: f32 = 3.0;
/// The first cascade ends no farther away than this many times the near plane.
const FIRST_REACH: f32 = 120.0;
/// The share of a cascade's depth over which it fades into the next.
const FADE: f32 = 0.12;

pub(super) struct Slab {
    /// Depths from the camera: where it is first used, where it starts to fade, and where it ends.
    pub start: f32,
    pub fade: f32,
    pub end: f32,
    pub center: DVec3,
    pub radius: f32,
}

/// The next size up on a ladder of `steps` rungs to each doubling.
pub(super) fn rounded_up(size: f32, steps: f32) -> f32 {
    ((size.max(1e-6).log2() * steps).ceil() / steps).exp2()
}

/// The cascades for a camera, nearest first. They reach as far as `distance` or the scene.
pub(super) fn slabs(view: &View, lens: &Lens, scene: Aabb, distance: Option<f32>) -> Vec<Slab> {
    let limit = distance.unwrap_or(f32::INFINITY).min(lens.far);
    let ends =
        if lens.orthographic { even_ends(view, lens, scene, limit) } else { growing_ends(view, lens, scene, limit) };
    let scene_radius = rounded_up(scene.half_size().length(), 4.0);

    let mut slabs: Vec<Slab> = Vec::new();
    for (index, pair) in ends.windows(2).enumerate() {
        let (start, end) = (slabs.last().map_or(pair[0], |last| last.fade), pair[1]);
        let (depth, radius) = sphere_around(lens, start, end);
        // The last one fades out only where shadows were asked to end.
        let fade = |end: f32, is_last: bool| {
            end - (end - pair[0]) * if is_last && Some(end) != distance { 1e-4 } else { FADE }
        };
        if scene_radius <= radius {
            let end = ends[ends.len() - 1];
            slabs.push(Slab {
                start,
                fade: fade(end, true),
                end,
                center: scene.center().as_dvec3(),
                radius: scene_radius,
            });
            break;
        }
        let center = view.eye.as_dvec3() + view.forward.as_dvec3() * f64::from(depth);
        slabs.push(Slab { start, fade: fade(end, index + 2 == ends.len()), end, center, radius });
    }
    // Where there is nothing to receive a shadow, the next cascade can stand in.
    slabs.retain(|slab| scene.distance_to(slab.center.as_vec3()) <= slab.radius);
    slabs
}

/// In perspective: the near plane, then ends that grow by a ratio.
fn growing_ends(view: &View, lens: &Lens, scene: Aabb, limit: f32) -> Vec<f32> {
    let farthest =
        scene.corners().map(|corner| corner.distance(view.eye)).into_iter().fold(lens.near * RATIO, f32::max);
    let on_ladder = RATIO.powf(farthest.log(RATIO).ceil());
    let end = if limit < on_ladder { limit } else { on_ladder };
    let nearest = RATIO.powf(scene.distance_to(view.eye).log(RATIO).floor());
    let span = (end / (lens.near * FIRST_REACH).max(nearest * RATIO)).max(1.0);
    let count = ((span.log(RATIO) - 1e-3).ceil() as usize + 1).min(MOST_CASCADES);
    let ratio = span.powf(1.0 / (MOST_CASCADES - 1) as f32).max(RATIO);
    let ends = (0..count).rev().map(|steps| end / ratio.powi(steps as i32));
    [lens.near].into_iter().chain(ends.filter(|end| *end > lens.near)).collect()
}

/// Without perspective every pixel is the same size, and so is every cascade.
fn even_ends(view: &View, lens: &Lens, scene: Aabb, limit: f32) -> Vec<f32> {
    let depths = scene.corners().map(|corner| view.depth_of(corner));
    let start = depths.into_iter().fold(f32::INFINITY, f32::min).max(lens.near);
    let span = depths.into_iter().fold(f32::NEG_INFINITY, f32::max).min(limit) - start;
    let step = rounded_up((span / MOST_CASCADES as f32).max(2.0 * lens.half_size.length()) * 1.001, 1.0);
    let count = if span >= 0.0 { (span * 1.001 / step) as usize + 1 } else { 0 };
    (0..=count.min(MOST_CASCADES)).map(|index| (start + step * index as f32).min(limit)).collect()
}

/// The depth of the centre and the radius of a sphere around the view between two depths.
fn sphere_around(lens: &Lens, start: f32, end: f32) -> (f32, f32) {
    let corner = lens.half_size.length();
    if lens.orthographic {
        return ((start + end) / 2.0, rounded_up(Vec2::new(corner, (end - start) / 2.0).length(), 8.0));
    }
    let depth = ((start + end) / 2.0 * (1.0 + corner * corner)).min(end);
    (depth, Vec2::new(corner * end, end - depth).length())
}

//! The objects that rays can hit: those that look largest from the cameras, under one hierarchy.

use bytemuck::Zeroable;
use glam::{Vec3, Vec4};
use orogen_scene::{Aabb, Shading};
use rustc_hash::FxHashMap;

use super::bvh::Bvh;
use super::shapes::Shapes;
use crate::gpu::{Gpu, Recorder, Table};
use crate::scene::colors::MeanColors;
use crate::scene::{GpuScene, MatrixRow};
use crate::view::inverse_rows;

const MOST_OBJECTS: usize = 2048;
/// The objects are chosen from the members of this many chunks.
const MOST_CHUNKS: usize = 96;
/// If some objects were left out, they are chosen again once a camera has moved this many metres.
const STRIDE: f32 = 3.0;
/// A change must cover this solid angle for the probes to shorten their history.
const NOTICEABLE: f32 = 0.001;

gpu_struct! {
    "Body" in super::PATHS.parts.concat();
    pub(super) struct Body {
        to_local: [Vec4; 3],
        tint: Vec4,
        glow: Vec3,
        is_unlit: u32,
        root: u32,
        material: u32,
        layers: u32,
        error: f32,
    }
}

struct Candidate {
    slot: u32,
    group: u32,
    matrix: MatrixRow,
    /// The object's GPU row, without its matrix.
    body: Body,
}

pub(super) struct Objects {
    pub shapes: Shapes,
    pub bodies: Table<Body>,
    chosen: Vec<(Aabb, Candidate)>,
    bvh: Bvh,
    /// The scene's `objects_version` when the boxes were computed.
    version: Option<u64>,
    /// Whether choosing again could give different objects. `age` counts the frames since the last choice.
    is_stale: bool,
    age: usize,
    /// The eye positions that the objects were chosen for, if any objects were left out.
    chosen_for: Option<Vec<Vec3>>,
}

/// About the angle that a box spans from the nearest eye.
fn prominence(bounds: &Aabb, eyes: &[Vec3]) -> f32 {
    let size = 2.0 * bounds.half_size().length();
    let distance = eyes.iter().map(|eye| bounds.distance_to(*eye)).fold(f32::MAX, f32::min);
    if bounds.is_empty() { 0.0 } else { size / (distance + 0.25 * size + 1.0) }
}

/// Keeps the `most` items with the highest ratings, and returns whether any were dropped.
pub(super) fn keep_most<T: Ord>(items: &mut Vec<(f32, T)>, most: usize) -> bool {
    let has_more = items.len() > most;
    if has_more {
        items.select_nth_unstable_by(most, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        items.truncate(most);
    }
    has_more
}

/// Whether an object that went from one box to another changes the light enough to show.
fn is_noticeable(from: &Aabb, to: &Aabb, eyes: &[Vec3]) -> bool {
    let both = from.union(*to);
    let shift = (from.min.distance(to.min) + from.max.distance(to.max)) / (2.0 * both.half_size().length());
    from != to && prominence(&both, eyes).powi(2) * shift.min(1.0) > NOTICEABLE
}

impl Objects {
    pub fn new(gpu: &Gpu) -> Self {
        let (chosen, bvh, version, age, chosen_for) = Default::default();
        let (shapes, bodies) = (Shapes::new(gpu, 2 * MOST_OBJECTS as u32), Table::new(gpu, "objects for rays"));
        Self { shapes, bodies, chosen, bvh, version, is_stale: true, age, chosen_for }
    }

    pub fn is_empty(&self) -> bool {
        self.chosen.is_empty()
    }

    /// Call this in every frame, with or without indirect light.
    pub fn follow_edits(&mut self, scene: &GpuScene) {
        self.is_stale |= self.shapes.begin_frame(&scene.edited);
    }

    /// Rebuilds or refits the BVH, and returns whether the objects changed noticeably.
    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        scene: &GpuScene,
        colors: &mut MeanColors,
        eyes: &[Vec3],
        is_live: bool,
    ) -> bool {
        let before = self.version.replace(scene.objects_version);
        let (is_moved, waits) = (before != self.version, !is_live || before.is_none());
        let has_left = |from: &Vec<Vec3>| {
            from.len() != eyes.len() || from.iter().zip(eyes).any(|(a, b)| a.distance(*b) > STRIDE * f32::from(is_live))
        };
        self.is_stale |= is_moved || self.chosen_for.as_ref().is_some_and(has_left);
        self.age += 1;
        // The more objects there are, the more frames pass between rebuilds. In between, the tree is only refitted.
        let is_changed = if self.is_stale && (waits || self.age > self.chosen.len() / 128) {
            self.choose(scene, colors, eyes, waits)
        } else if is_moved {
            self.refit(scene, eyes)
        } else {
            return false;
        };
        (0..).zip(&self.bvh.0).for_each(|(index, node)| self.shapes.nodes.update(index, *node));
        for (index, (_, Candidate { matrix, body, .. })) in (0..).zip(&self.chosen) {
            let (matrix, scale) = (matrix.affine(), matrix.affine().matrix3.x_axis.length());
            self.bodies.update(index, Body { to_local: inverse_rows(&matrix), error: body.error * scale, ..*body });
        }
        self.shapes.nodes.upload(recorder);
        self.shapes.triangles.upload(recorder);
        self.bodies.upload(recorder);
        is_changed
    }

    fn refit(&mut self, scene: &GpuScene, eyes: &[Vec3]) -> bool {
        let mut is_changed = false;
        for (bounds, chosen) in &mut self.chosen {
            let found = scene.chunks.get(chosen.slot).filter(|(.., instance)| instance.group() == chosen.group);
            let found = found.map(|(_, matrix, _)| matrix);
            if found != Some(chosen.matrix) {
                let moved = found.map_or(Aabb::EMPTY, |matrix| box_of(scene, chosen.group, &matrix));
                is_changed |= is_noticeable(bounds, &moved, eyes);
                (*bounds, chosen.matrix) = (moved, found.unwrap_or(chosen.matrix));
            }
        }
        self.bvh.refit(&self.chosen);
        is_changed
    }

    fn choose(&mut self, scene: &GpuScene, colors: &mut MeanColors, eyes: &[Vec3], waits: bool) -> bool {
        let mut chunks =
            Vec::from_iter(scene.chunks.each_box().map(|(index, bounds)| (prominence(&bounds, eyes), index)));
        let mut has_more = keep_most(&mut chunks, MOST_CHUNKS);
        let rated =
            |(slot, group, matrix): (u32, u32, MatrixRow)| (prominence(&box_of(scene, group, &matrix), eyes), slot);
        let mut slots = Vec::from_iter(chunks.iter().flat_map(|(_, chunk)| scene.chunks.members_of(*chunk)).map(rated));
        slots.retain(|(prominence, _)| *prominence > 0.0);
        has_more |= keep_most(&mut slots, MOST_OBJECTS);
        // Sort, so that the tree, and with it a still picture, does not depend on which chunks the objects are in.
        slots.sort_unstable_by_key(|(_, slot)| *slot);

        self.shapes.make_room();
        let mut bodies = FxHashMap::default();
        let chosen = |(_, slot): (f32, u32)| {
            let (_, matrix, instance) = scene.chunks.get(slot).filter(|(.., it)| it.casts_shadows())?;
            let group = instance.group();
            let body = (*bodies.entry(group).or_insert_with(|| self.body_of(scene, colors, group, waits)))?;
            let body = Body { layers: 1 << instance.layer(), ..body };
            Some((box_of(scene, group, &matrix), Candidate { slot, group, matrix, body }))
        };
        let mut chosen = Vec::from_iter(slots.into_iter().filter_map(chosen));
        self.bvh = Bvh::new(&mut chosen, 1);

        let mut before: FxHashMap<_, _> = self.chosen.iter().map(|(bounds, it)| (it.slot, *bounds)).collect();
        let mut is_changed = false;
        for (bounds, it) in &chosen {
            is_changed |= is_noticeable(&before.remove(&it.slot).unwrap_or(Aabb::EMPTY), bounds, eyes);
        }
        (self.chosen, self.age, self.chosen_for) = (chosen, 0, has_more.then(|| eyes.to_vec()));
        self.is_stale = !waits && self.shapes.is_waiting();
        is_changed || before.values().any(|gone| is_noticeable(gone, &Aabb::EMPTY, eyes))
    }

    /// Returns `None` for a group that does not block light.
    fn body_of(&mut self, scene: &GpuScene, colors: &mut MeanColors, group: u32, waits: bool) -> Option<Body> {
        let (mesh, material, row) = scene.groups.caster(group)?;
        let (shape, material) = (self.shapes.get(&mesh, waits)?, material.get());
        Some(Body {
            tint: colors.tint_of(&material),
            glow: colors.of_map(material.emissive_map.as_ref()).truncate(),
            is_unlit: (material.shading == Shading::Unlit).into(),
            root: shape.root,
            material: row,
            error: shape.error,
            ..Body::zeroed()
        })
    }
}

/// Returns an empty box for a singular matrix, as rays cannot be transformed into its space.
fn box_of(scene: &GpuScene, group: u32, matrix: &MatrixRow) -> Aabb {
    let (matrix, bounds) = (matrix.affine(), scene.groups.bounds(group));
    let placed = bounds.transformed(&matrix);
    if matrix.matrix3.determinant().is_normal() && placed.half_size().is_finite() { placed } else { Aabb::EMPTY }
}

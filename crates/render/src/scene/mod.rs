//! The scene as it stays on the GPU, and keeping it equal to the world.
//!
//! Objects and lights follow the world's journal, and assets follow a watcher. Neither is ever
//! scanned, so a frame in which nothing changed does nothing here.

mod batches;
mod chunks;
mod dependents;
mod groups;
mod lights;
mod materials;
mod meshes;
mod resources;
mod terrains;
mod textures;
mod tiles;

use std::any::TypeId;

use orogen_core::{Change, Changed, Cursor, ObjectRef, World};
use orogen_scene::{Aabb, Light, MeshRenderer};

pub(crate) use chunks::Chunks;
use chunks::{Instance, MatrixRow};
pub(crate) use groups::Groups;
pub(crate) use lights::{Lamp, Lights, Sun};
pub(crate) use meshes::MeshRange;
pub(crate) use resources::Resources;
pub(crate) use terrains::{TerrainView, Terrains};

use crate::gpu::{Gpu, Recorder};
use crate::surface::Layouts;

/// Where shadow casters changed this frame.
#[derive(Default)]
pub(crate) struct Disturbances {
    /// Rises whenever any did.
    pub version: u64,
    /// Boxes around their old and new places, kept only while some lamp has a shadow.
    pub boxes: Vec<Aabb>,
    wants_boxes: bool,
    count: usize,
}

impl Disturbances {
    /// Beyond this many, boxes are merged, so testing them against lamps stays bounded.
    const MAX_BOXES: usize = 512;

    #[inline]
    fn add<I: IntoIterator<Item = Aabb>>(&mut self, boxes: impl FnOnce() -> I) {
        self.version += 1;
        if self.wants_boxes {
            for bounds in boxes() {
                match self.boxes.get_mut(self.count % Self::MAX_BOXES) {
                    Some(merged) => *merged = merged.union(bounds),
                    None => self.boxes.push(bounds),
                }
                self.count += 1;
            }
        }
    }

    fn begin_frame(&mut self, wants_boxes: bool) {
        self.boxes.clear();
        (self.wants_boxes, self.count) = (wants_boxes, 0);
    }
}

pub(crate) struct GpuScene {
    pub resources: Resources,
    pub chunks: Chunks,
    pub groups: Groups,
    pub lights: Lights,
    pub terrains: Terrains,
    pub disturbances: Disturbances,
    cursor: Cursor,
    changes: Vec<Change>,
    transforms_seen: u64,
    time_seen: f64,
}

impl GpuScene {
    pub fn new(gpu: &Gpu, layouts: &Layouts, world: &mut World) -> Self {
        Self {
            resources: Resources::new(gpu, layouts),
            chunks: Chunks::new(gpu),
            groups: Groups::new(gpu),
            lights: Lights::new(gpu),
            terrains: Terrains::default(),
            disturbances: Disturbances::default(),
            cursor: world.watch(Some(&[TypeId::of::<MeshRenderer>(), TypeId::of::<Light>()])),
            changes: Vec::new(),
            transforms_seen: 0,
            time_seen: 0.0,
        }
    }

    pub fn mirrors(&self, world: &World) -> bool {
        world.is_watched_by(&self.cursor)
    }

    /// A box around everything that can be drawn.
    pub fn bounds(&self) -> Aabb {
        self.chunks.bounds.union(self.terrains.bounds())
    }

    pub fn update(&mut self, recorder: &mut Recorder, world: &mut World, all_wireframe: bool) {
        self.disturbances.begin_frame(self.lights.any_lamp_has_shadows());
        let mut changes = std::mem::take(&mut self.changes);
        world.read_changes(&self.cursor, &mut changes);

        let edited = self.resources.refresh(recorder);
        for group in self.groups.depending_on(&edited) {
            self.disturb_group(group);
            if self.groups.relink(recorder, &mut self.resources, group) {
                self.groups.members(group).iter().for_each(|&slot| self.chunks.mark_stale(slot));
            }
            self.disturb_group(group);
        }
        let time_passed = std::mem::replace(&mut self.time_seen, world.time.elapsed()) != self.time_seen;
        if time_passed {
            self.groups.animated().into_iter().for_each(|group| self.disturb_group(group));
        }

        for change in &changes {
            let object = change.object.and_then(|object| world.object(object)).filter(ObjectRef::is_active);
            let only_moved =
                !change.what.any(Changed::SPAWNED | Changed::DESTROYED | Changed::STATE | Changed::COMPONENT);
            if only_moved && !change.what.any(Changed::TRANSFORM) {
                continue;
            }
            self.update_object(recorder, change.slot as u32, object, only_moved);
            self.lights.update(recorder, change.slot as u32, object, only_moved);
        }
        // The first frame of a large world would otherwise leave this at its largest for good.
        changes.shrink_to(4 * changes.len() + 1024);
        self.changes = changes;

        self.terrains.update(recorder, &mut self.resources, world, &edited, time_passed, &mut self.disturbances);
        self.chunks.finish(recorder, |instance| self.groups.bounds(instance.group()));
        self.groups.upload(recorder, all_wireframe);
        self.resources.materials.rows.upload(recorder);

        recorder.stats.transforms_updated = world.transforms_updated() - self.transforms_seen;
        self.transforms_seen = world.transforms_updated();
    }

    pub fn end_frame(&mut self, recorder: &mut Recorder) {
        (recorder.stats.objects, recorder.stats.chunks) = self.chunks.counts();
        recorder.stats.lights = self.lights.lamp_count() as u64;
        self.terrains.end_frame(recorder);
        self.resources.end_frame(recorder);
    }

    fn update_object(&mut self, recorder: &mut Recorder, slot: u32, object: Option<ObjectRef>, only_moved: bool) {
        let old = self.chunks.get(slot).map(|(_, matrix, instance)| (matrix, instance));
        let matrix = object.map(|object| object.matrix()).filter(|matrix| matrix.is_finite());
        let mirrored = matrix.is_some_and(|matrix| matrix.matrix3.determinant() < 0.0);

        let new = match (object, matrix, old) {
            (_, Some(matrix), Some((_, instance)))
                if only_moved && self.groups.is_mirrored(instance.group()) == mirrored =>
            {
                Some((MatrixRow::new(&matrix), instance))
            }
            (Some(object), Some(matrix), _) => object.get::<MeshRenderer>().map(|renderer| {
                let group = self.groups.find(recorder, &mut self.resources, renderer, mirrored);
                (MatrixRow::new(&matrix), Instance::new(group, object.layer().index(), renderer.cast_shadows))
            }),
            _ => None,
        };
        if new == old {
            return;
        }
        for (matrix, instance) in [old, new].into_iter().flatten() {
            if instance.casts_shadows() && self.groups.casts_shadows(instance.group()) {
                self.disturbances.add(|| [self.groups.bounds(instance.group()).transformed(&matrix.affine())]);
            }
        }
        let group_of = |entry: Option<(MatrixRow, Instance)>| entry.map(|(_, instance)| instance.group());
        if group_of(old) != group_of(new) {
            self.groups.move_member(slot, group_of(old), group_of(new));
        }
        match new {
            Some((matrix, instance)) => self.chunks.set(slot, matrix, instance),
            None => self.chunks.remove(slot),
        }
    }

    fn disturb_group(&mut self, group: u32) {
        if self.groups.casts_shadows(group) {
            let members = self.groups.members(group).iter().filter_map(|&slot| self.chunks.get(slot));
            let casters = members.filter(|(_, _, instance)| instance.casts_shadows());
            self.disturbances
                .add(|| casters.map(|(_, matrix, _)| self.groups.bounds(group).transformed(&matrix.affine())));
        }
    }
}

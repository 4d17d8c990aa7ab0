//! The retained scene: the GPU's copy of the world.
//!
//! [`GpuScene::update`] runs once a frame. It follows objects and lights through the world's journal, and assets
//! through a watcher. Neither is ever scanned, so a frame in which nothing changed does no work for them.
//!
//! Objects are stored in chunks for culling. Objects with the same mesh and material form a group, and groups with the
//! same mesh and GPU state form a batch, which is one indirect draw call.

mod batches;
mod chunk;
mod chunks;
pub(crate) mod colors;
mod decals;
mod dependents;
mod disturbances;
mod dry_volumes;
mod groups;
mod holes;
mod jobs;
mod layers;
mod lights;
mod materials;
mod meshes;
mod mipmaps;
mod origin;
mod poses;
mod previous;
mod resources;
mod rigs;
pub(crate) mod scatter;
mod slot_cache;
mod terrains;
mod textures;
mod tiles;
mod water;

use std::any::TypeId;
use std::collections::BTreeSet;

use glam::DVec3;
use orogen_core::{AssetId, Change, Changed, Cursor, ObjectRef, World, profile};
use orogen_scene::{Aabb, Deformed, Light, MeshRenderer};

use chunk::Instance;
pub(crate) use chunk::MatrixRow;
pub(crate) use chunks::Chunks;
use decals::Decals;
pub(crate) use disturbances::{Changes, Disturbances};
pub(crate) use dry_volumes::{DryRow, MOST_DRY_VOLUMES, dry_volumes_in};
pub(crate) use groups::Groups;
pub(crate) use jobs::Jobs;
#[cfg(test)]
pub(crate) use layers::PACK;
pub(crate) use lights::{Lamp, Lights, Sun};
pub(crate) use meshes::{Elements, MeshRange};
pub(crate) use origin::RenderOrigin;
pub use origin::fix_anchor;
use poses::Poses;
pub(crate) use resources::{MaterialPass, MaterialSummary, MeshInstances, Resources};
pub(crate) use rigs::ShadowIndices;
use scatter::Scatters;
pub(crate) use slot_cache::SlotCache;
pub(crate) use terrains::{LayeredTerrain, TerrainDraw, TerrainView, Terrains};
pub(crate) use textures::Role;
use water::Waters;
pub(crate) use water::{MOST_WATERS, Mirror, WaterRow};

use crate::gpu::{Gpu, Recorder};
use crate::settings::FrameInfo;
use crate::surface::Layouts;

/// Once this many objects have moved in a frame, further moves are processed chunk by chunk, on all cores.
const FEWEST_IN_CROWD: usize = 256;

pub(crate) struct GpuScene {
    pub origin: RenderOrigin,
    pub resources: Resources,
    pub chunks: Chunks,
    pub groups: Groups,
    pub poses: Poses,
    pub lights: Lights,
    pub terrains: Terrains,
    pub scatters: Scatters,
    pub waters: Waters,
    pub decals: Decals,
    pub disturbances: Disturbances,
    /// The assets that were edited or freed since the last frame.
    pub edited: BTreeSet<AssetId>,
    pub has_new_materials: bool,
    /// Incremented whenever an object that is not skinned is added, removed, moved or changed.
    pub objects_version: u64,
    cursor: Cursor,
    changes: Vec<Change>,
    transforms_seen: u64,
    time_seen: f64,
}

impl GpuScene {
    pub fn new(gpu: &Gpu, layouts: &Layouts, world: &mut World) -> Self {
        Self {
            origin: RenderOrigin::default(),
            resources: Resources::new(gpu, layouts),
            chunks: Chunks::new(gpu),
            groups: Groups::new(gpu),
            poses: Poses::new(gpu),
            lights: Lights::new(gpu),
            terrains: Terrains::default(),
            scatters: Scatters::default(),
            waters: Waters::default(),
            decals: Decals::default(),
            disturbances: Disturbances::default(),
            edited: BTreeSet::new(),
            has_new_materials: false,
            objects_version: 0,
            cursor: world.watch(Some(&[TypeId::of::<MeshRenderer>(), TypeId::of::<Light>(), TypeId::of::<Deformed>()])),
            changes: Vec::new(),
            transforms_seen: 0,
            time_seen: 0.0,
        }
    }

    pub fn mirrors(&self, world: &World) -> bool {
        world.is_watched_by(&self.cursor)
    }

    /// A box around everything that casts or receives a shadow.
    pub fn bounds(&self) -> Aabb {
        self.chunks.bounds.union(self.poses.bounds).union(self.terrains.bounds()).union(self.scatters.bounds())
    }

    /// `eye` is the world position that the origin is to stay near. `has_motion` keeps the previous frame's matrices.
    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        world: &mut World,
        eye: Option<DVec3>,
        frame: &FrameInfo,
        has_motion: bool,
    ) {
        let all_wireframe = frame.is_wireframe();
        let _span = profile::span("update the scene");
        self.disturbances.begin_frame(self.lights.any_lamp_has_shadows());
        let mut changes = std::mem::take(&mut self.changes);
        // Lamp shadows need each object's exact previous bounds, so they rule out the fast path for crowds.
        let (is_detailed, mut moves) = (self.lights.any_lamp_has_shadows(), 0);
        world.sift_changes(&self.cursor, &mut changes, |slot| {
            let is_plain = !is_detailed && !self.lights.has(slot as u32);
            moves += usize::from(is_plain);
            is_plain && moves > FEWEST_IN_CROWD && self.chunks.note_move(slot as u32)
        });
        let origin_moved = self.origin.follow(world, eye);

        let edited = self.resources.refresh(recorder);
        while let Some(group) = self.groups.next_staged(recorder, &mut self.resources) {
            self.relink_group(recorder, group);
        }
        for group in self.groups.depending_on(&edited) {
            self.relink_group(recorder, group);
        }
        let seconds = (std::mem::replace(&mut self.time_seen, world.time.elapsed()) - self.time_seen).abs() as f32;
        let time_passed = seconds > 0.0;
        if time_passed {
            self.groups.animated().into_iter().for_each(|group| self.disturb_group(group));
        }

        let mut posed = Vec::new();
        for change in &changes {
            let slot = change.slot as u32;
            let object = change.object.and_then(|object| world.object(object)).filter(ObjectRef::is_active);
            let only_moved =
                !change.what.any(Changed::SPAWNED | Changed::DESTROYED | Changed::STATE | Changed::COMPONENT);
            if only_moved && !change.what.any(Changed::TRANSFORM) {
                continue;
            }
            self.lights.update(recorder, &self.origin, slot, object, only_moved);
            if only_moved && object.is_none_or(|object| !object.has::<MeshRenderer>()) {
                continue;
            }
            let bent = object.filter(|object| object.has::<Deformed>());
            match bent {
                Some(object) => posed.push(object),
                None => self.poses.remove(slot, &mut self.disturbances),
            }
            self.update_object(recorder, slot, object.filter(|_| bent.is_none()), only_moved);
        }
        if origin_moved {
            self.chunks.note_all_moved();
            self.poses.previous.reset();
            self.lights.follow_all(world, &self.origin);
            posed.extend(self.poses.slots().filter_map(|slot| world.object_in(slot as usize)));
            posed.sort_unstable_by_key(|object| object.id().slot());
            posed.dedup_by_key(|object| object.id());
        }
        if moves > FEWEST_IN_CROWD || origin_moved {
            self.follow_crowd(recorder, world);
        }
        // Otherwise the list would keep the capacity that a large world's first frame needed.
        changes.shrink_to(4 * changes.len() + 1024);
        self.changes = changes;

        let changes = &mut Changes {
            origin: self.origin,
            edited: &edited,
            time_passed,
            has_motion,
            is_live: frame.is_live,
            seconds,
            disturbances: &mut self.disturbances,
        };
        self.poses.update(recorder, &mut self.resources, &posed, changes);
        self.terrains.update(recorder, &mut self.resources, world, changes);
        self.scatters.update(recorder, &mut self.resources, world, self.terrains.objects(), changes);
        self.scatters.find_treads(world, self.origin, eye);
        self.waters.update(recorder, world, self.origin);
        self.decals.update(recorder, &mut self.resources, world, self.origin);
        let _span = profile::span("upload objects");
        self.chunks.finish(recorder, &self.groups, has_motion);
        self.groups.upload(recorder, all_wireframe);
        (self.edited, self.has_new_materials) = (edited, !self.resources.materials.rows.changed().is_empty());
        self.resources.materials.rows.upload(recorder);

        recorder.stats.transforms_updated = world.transforms_updated() - self.transforms_seen;
        self.transforms_seen = world.transforms_updated();
    }

    pub fn end_frame(&mut self, recorder: &mut Recorder) {
        (recorder.stats.objects, recorder.stats.chunks) = self.chunks.counts();
        recorder.stats.objects += self.poses.count() as u64;
        recorder.stats.lights = self.lights.lamp_count() as u64;
        self.terrains.end_frame(recorder);
        self.scatters.end_frame(recorder);
        self.resources.end_frame(recorder);
    }

    /// Updates the matrices of the objects that [`Chunks::note_move`] accepted.
    fn follow_crowd(&mut self, recorder: &mut Recorder, world: &World) {
        let _span = profile::span("move objects");
        self.objects_version += 1;
        let (left_out, casters) = self.chunks.follow(&self.groups, |slot, instance| {
            let matrix = self.origin.matrix(world.object_in(slot as usize)?);
            // The second term makes the result finite only if the whole matrix is.
            let handedness = matrix.matrix3.determinant() + 0.0 * matrix.translation.element_sum();
            (handedness.is_finite() && self.groups.is_mirrored(instance.group()) == (handedness < 0.0))
                .then_some(matrix)
        });
        if !casters.is_empty() {
            self.disturbances.add([casters]);
        }
        left_out.into_iter().for_each(|slot| self.update_object(recorder, slot, world.object_in(slot as usize), true));
    }

    fn update_object(&mut self, recorder: &mut Recorder, slot: u32, object: Option<ObjectRef>, only_moved: bool) {
        let old = self.chunks.get(slot).map(|(_, matrix, instance)| (matrix, instance));
        let matrix = object.map(|object| self.origin.matrix(object)).filter(|matrix| matrix.is_finite());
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
        self.objects_version += 1;
        for (matrix, instance) in [old, new].into_iter().flatten() {
            if instance.casts_shadows() && self.groups.casts_shadows(instance.group()) {
                self.disturbances.add([self.groups.bounds(instance.group()).transformed(&matrix.affine())]);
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

    fn relink_group(&mut self, recorder: &mut Recorder, group: u32) {
        self.objects_version += 1;
        self.disturb_group(group);
        if self.groups.relink(recorder, &mut self.resources, group) {
            self.groups.members(group).iter().for_each(|&slot| self.chunks.mark_stale(slot));
        }
        self.disturb_group(group);
    }

    fn disturb_group(&mut self, group: u32) {
        /// Above this many members, it is cheaper to tell the cascades that the whole scene changed.
        const MOST_MEMBERS: usize = 256;

        if !self.groups.casts_shadows(group) {
            return;
        }
        if self.groups.members(group).len() > MOST_MEMBERS && !self.lights.any_lamp_has_shadows() {
            self.disturbances.add([self.chunks.bounds]);
        } else {
            let members = self.groups.members(group).iter().filter_map(|&slot| self.chunks.get(slot));
            let casters = members.filter(|(_, _, instance)| instance.casts_shadows());
            self.disturbances
                .add(casters.map(|(_, matrix, _)| self.groups.bounds(group).transformed(&matrix.affine())));
        }
    }
}

//! Skinned and morphed objects. They are deformed in the vertex stage, so objects with the same mesh are still
//! instanced.
//!
//! They are not stored in chunks. The CPU culls them, using bounds that it computes for each pose, so a mesh is found
//! wherever its bones take it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use orogen_core::{Asset, AssetId, Error, Handle, ObjectRef, profile};
use orogen_scene::{Aabb, Deformed, Material, MeshRenderer};
use range_alloc::RangeAllocator;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::meshes::GpuMesh;
use super::previous::PreviousMatrices;
use super::rigs::{Rig, ShadowIndices};
use super::{Changes, Disturbances, MaterialPass, MatrixRow, MeshRange, Resources};
use crate::gpu::{Gpu, Recorder, Table};
use crate::view::View;

/// The fewest objects for which a parallel task is worthwhile.
const FEWEST_PER_TASK: usize = 128;

/// A model's address, and one of its primitives.
type RigKey = (usize, (usize, usize));
type KindKey = (RigKey, AssetId);

/// The objects with one rig and one material.
struct Kind {
    material: Handle<Material>,
    members: Vec<Member>,
    /// The material's passes in this frame.
    passes: Vec<MaterialPass>,
    mesh: Option<Arc<GpuMesh>>,
}

#[derive(Default)]
struct Member {
    slot: u32,
    /// See [`Rig::write`].
    rows: Range<u32>,
    bounds: Aabb,
    /// The largest scale along any of its axes.
    stretch: f32,
    mirrored: bool,
    layer: u32,
    casts_shadows: bool,
}

/// Posed objects that one draw call can draw.
pub(crate) struct PosedDraw<'a> {
    pub range: MeshRange,
    pub passes: &'a [MaterialPass],
    pub rig: &'a wgpu::Buffer,
    pub shadow_indices: Option<&'a ShadowIndices>,
    pub mirrored: bool,
    /// Each object's first row and bounding box.
    pub members: Vec<(u32, Aabb)>,
}

pub(crate) struct Poses {
    pub rows: Table<MatrixRow>,
    pub previous: PreviousMatrices,
    pub bounds: Aabb,
    space: RangeAllocator<u32>,
    rigs: FxHashMap<RigKey, Rig>,
    kinds: BTreeMap<KindKey, Kind>,
    /// For each object slot: its kind, and its index in that kind's members.
    kind_of: FxHashMap<u32, (KindKey, usize)>,
    is_changed: bool,
}

impl Poses {
    pub fn new(gpu: &Gpu) -> Self {
        let (rigs, kinds, kind_of) = Default::default();
        let space = RangeAllocator::new(0..Table::<MatrixRow>::MAX_ROWS as u32);
        Self {
            rows: Table::new(gpu, "joints"),
            previous: PreviousMatrices::default(),
            bounds: Aabb::EMPTY,
            space,
            rigs,
            kinds,
            kind_of,
            is_changed: false,
        }
    }

    pub fn count(&self) -> usize {
        self.kind_of.len()
    }

    pub fn triangles(&self) -> u64 {
        let triangles = |kind: &Kind| kind.mesh.as_ref().map_or(0, |mesh| mesh.range().triangles());
        self.kinds.values().map(|kind| u64::from(triangles(kind)) * kind.members.len() as u64).sum()
    }

    /// Whether any posed object has a pass that [comes first](crate::surface::PassState::is_first).
    pub fn any_is_first(&self) -> bool {
        self.kinds.values().flat_map(|kind| &kind.passes).any(|pass| pass.state.is_first())
    }

    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.kind_of.keys().copied()
    }

    pub fn remove(&mut self, slot: u32, disturbances: &mut Disturbances) {
        let Some((key, place)) = self.kind_of.remove(&slot) else { return };
        let Some(Kind { members, .. }) = self.kinds.get_mut(&key) else { return };
        let member = members.swap_remove(place);
        self.kind_of.extend(members.get(place).map(|moved| (moved.slot, (key, place))));
        if member.casts_shadows {
            disturbances.add([member.bounds]);
        }
        self.space.free_range(member.rows);
        self.is_changed = true;
    }

    fn rig_key(deformed: &Deformed) -> RigKey {
        (Arc::as_ptr(&deformed.model).addr(), deformed.primitive)
    }

    /// Uploads an object's rig if need be, and checks that the object's pose fits the rig.
    fn admit(&mut self, recorder: &mut Recorder, deformed: &Deformed) -> Result<(), String> {
        let key = Self::rig_key(deformed);
        if !self.rigs.contains_key(&key) {
            if self.rigs.keys().all(|(model, _)| *model != key.0) {
                deformed.model.check()?;
            }
            let primitive = deformed.source().ok_or("its model has no such primitive")?;
            self.rigs.insert(key, Rig::new(recorder, &deformed.model, primitive)?);
            self.is_changed = true;
        }
        self.rigs[&key].check(deformed)
    }

    /// Returns an object's rows, if it is already a member of its kind and its pose needs the same number of rows.
    fn rows_of(&self, slot: u32, deformed: &Deformed, material: &Handle<Material>) -> Option<Range<u32>> {
        let key = (Self::rig_key(deformed), material.id());
        let &(_, place) = self.kind_of.get(&slot).filter(|(known, _)| *known == key)?;
        let (rig, rows) = (self.rigs.get(&key.0)?, &self.kinds[&key].members[place].rows);
        (rig.check(deformed).is_ok() && rows.len() as u32 == rig.row_count(deformed)).then(|| rows.clone())
    }

    /// Adds an object to its kind, and returns its newly allocated rows.
    fn enlist(
        &mut self,
        slot: u32,
        deformed: &Deformed,
        material: &Handle<Material>,
        disturbances: &mut Disturbances,
    ) -> Result<Range<u32>, String> {
        let key = (Self::rig_key(deformed), material.id());
        let length = self.rigs[&key.0].row_count(deformed);
        self.remove(slot, disturbances);
        let no_room = |_| "the skinned objects have more than 2,790,000 joints together, which is the limit";
        let rows = self.space.allocate_range(length).map_err(no_room)?;
        rows.clone().for_each(|row| self.previous.note_new_owner(row, None));
        let new = || Kind { material: material.clone(), members: Vec::new(), passes: Vec::new(), mesh: None };
        let members = &mut self.kinds.entry(key).or_insert_with(new).members;
        self.kind_of.insert(slot, (key, members.len()));
        members.push(Member { slot, rows: rows.clone(), ..Member::default() });
        Ok(rows)
    }

    /// `changed` are the objects with a `Deformed` that have changed in any way.
    pub fn update<'w>(
        &mut self,
        recorder: &mut Recorder,
        resources: &mut Resources,
        changed: &[ObjectRef<'w>],
        changes: &mut Changes,
    ) {
        let _span = (!changed.is_empty()).then(|| profile::span("poses"));
        let look_up = |object: &ObjectRef<'w>| {
            let (world, id) = (object.world, object.id());
            let (deformed, renderer) = world.get::<Deformed>(id).zip(world.get::<MeshRenderer>(id))?;
            Some((deformed, renderer, self.rows_of(id.slot() as u32, deformed, resources.material_of(renderer))))
        };
        let found: Vec<_> = changed.par_iter().with_min_len(FEWEST_PER_TASK).map(look_up).collect();
        let mut posed = Vec::with_capacity(changed.len());
        for (object, found) in changed.iter().zip(found) {
            let slot = object.id().slot() as u32;
            let Some((deformed, renderer, rows)) = found else {
                self.remove(slot, changes.disturbances);
                continue;
            };
            let enlist = || {
                self.admit(recorder, deformed)?;
                self.enlist(slot, deformed, resources.material_of(renderer), changes.disturbances)
            };
            match rows.map_or_else(enlist, Ok) {
                Ok(rows) => posed.push((rows, object, deformed, renderer.cast_shadows)),
                Err(message) => {
                    self.remove(slot, changes.disturbances);
                    recorder.report(&Error::new(format!("{} cannot be bent: {message}", object.describe())));
                }
            }
        }

        // Sorting by row lets the table be split into one disjoint slice for each object.
        posed.sort_unstable_by_key(|(rows, ..)| rows.start);
        posed.iter().for_each(|(rows, ..)| self.rows.touch(rows.clone()));
        let (mut rest, mut passed, rigs) = (self.rows.rows_mut(), 0, &self.rigs);
        let parts = posed.iter().map(|(rows, ..)| {
            let through = rest.split_off_mut(..(rows.end - std::mem::replace(&mut passed, rows.end)) as usize)?;
            through.rchunks_mut(rows.len()).next()
        });
        let parts: Vec<_> = parts.collect::<Option<_>>().expect("objects' rows are in the table, and apart");
        let origin = changes.origin;
        let write =
            |((rows, object, deformed, casts_shadows), part): (&(Range<u32>, &ObjectRef, &Deformed, bool), _)| {
                let (rig, matrix) = (&rigs[&Self::rig_key(deformed)], origin.matrix(**object));
                rig.write(part, &matrix, deformed);
                let bounds = rig.bounds(deformed).transformed(&matrix);
                Member {
                    slot: object.id().slot() as u32,
                    rows: rows.clone(),
                    // A pose that is not finite draws nothing.
                    bounds: if bounds.half_size().is_finite() { bounds } else { Aabb::EMPTY },
                    stretch: orogen_scene::stretch(&matrix),
                    mirrored: matrix.matrix3.determinant() < 0.0,
                    layer: object.layer().index(),
                    casts_shadows: *casts_shadows,
                }
            };
        for new in posed.par_iter().zip(parts).with_min_len(FEWEST_PER_TASK).map(write).collect::<Vec<_>>() {
            let (key, place) = self.kind_of[&new.slot];
            let Some(member) = self.kinds.get_mut(&key).map(|kind| &mut kind.members[place]) else { continue };
            for caster in [&*member, &new].into_iter().filter(|member| member.casts_shadows) {
                changes.disturbances.add([caster.bounds]);
            }
            (*member, self.is_changed) = (new, true);
        }
        if std::mem::take(&mut self.is_changed) {
            self.kinds.retain(|_, kind| !kind.members.is_empty());
            self.rigs.retain(|key, _| self.kinds.keys().any(|(used, _)| used == key));
            self.bounds =
                self.kinds.values().flat_map(|kind| kind.members.iter()).map(|member| member.bounds).collect();
        }
        self.link(recorder, resources, changes);
        self.previous.upload(recorder, &mut self.rows, changes.has_motion);
    }

    /// There are few kinds, so their meshes and materials are simply looked up again each frame.
    fn link(&mut self, recorder: &mut Recorder, resources: &mut Resources, changes: &mut Changes) {
        for ((key, _), kind) in &mut self.kinds {
            let Some(rig) = self.rigs.get_mut(key) else { continue };
            let is_new = kind.passes.is_empty();
            if is_new && !resources.stage(recorder, &rig.mesh, &kind.material, false) {
                continue;
            }
            kind.passes = resources.passes(recorder, &kind.material);
            kind.mesh = resources.mesh(recorder, &rig.mesh, None);
            if kind.mesh.take_if(|mesh| mesh.vertices.len() != rig.vertex_count).is_some() {
                recorder.report(
                    &rig.mesh.error("it no longer has the vertices that its weights and morph targets are for"),
                );
            }
            kind.mesh.iter().for_each(|mesh| rig.place(recorder, mesh));
            let first = &kind.passes[0];
            let is_edited = changes.edited.contains(&first.id) || changes.edited.contains(&rig.mesh.id());
            if is_new || is_edited || (changes.time_passed && first.state.has_moving_shadow()) {
                changes.disturbances.add(kind.members.iter().map(|member| member.bounds));
            }
        }
    }

    /// Returns the draws for the objects in a view. `lod_error` comes from [`View::lod_error`].
    pub fn select(&self, view: &View, lod_error: f32) -> Vec<PosedDraw<'_>> {
        let mut draws = Vec::new();
        for ((key, _), kind) in &self.kinds {
            let Some((mesh, rig)) = kind.mesh.as_ref().zip(self.rigs.get(key)) else { continue };
            let margin = MaterialPass::margin(&kind.passes);
            let mut view = *view;
            if kind.passes.iter().any(|pass| !pass.state.pipeline.depth_clip) && view.casters_only == 0 {
                view.open_planes(true);
            }
            let mut lists = vec![Vec::new(); 2 * mesh.levels.len()];
            for member in kind.members.iter().filter(|member| member.casts_shadows || view.casters_only == 0) {
                let bounds = member.bounds.grown(margin * member.stretch);
                if view.sees_layer(member.layer) && view.sees(&bounds) {
                    let allowed =
                        lod_error * if view.is_orthographic() { 1.0 } else { member.bounds.distance_to(view.eye) };
                    let level =
                        mesh.levels.iter().rposition(|(_, error)| error * member.stretch < allowed).unwrap_or(0);
                    lists[2 * level + usize::from(member.mirrored)].push((member.rows.start, bounds));
                }
            }
            draws.extend(lists.into_iter().enumerate().filter(|(_, members)| !members.is_empty()).map(
                |(index, members)| PosedDraw {
                    range: mesh.levels[index / 2].0,
                    passes: &kind.passes,
                    rig: &rig.words,
                    shadow_indices: rig.shadow_indices.as_ref(),
                    mirrored: index % 2 == 1,
                    members,
                },
            ));
        }
        draws
    }
}

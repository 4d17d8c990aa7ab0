//! The objects that are skinned or morphed. Their vertices are bent in the vertex stage, so those
//! with one mesh are still drawn together.
//!
//! They are kept apart from the chunks and culled on the CPU, which has just worked out their
//! bounds: a mesh is then found wherever its bones take it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Vec4};
use orogen_core::{Asset, AssetId, Error, Handle, ObjectRef};
use orogen_scene::{Aabb, Deformed, Material, MeshRenderer};
use range_alloc::RangeAllocator;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::meshes::GpuMesh;
use super::rigs::Rig;
use super::{Changes, Disturbances, MaterialPass, MatrixRow, MeshRange, Resources};
use crate::gpu::{Gpu, Recorder, Table};
use crate::view::View;

/// A model's address, and one of its primitives.
type RigKey = (usize, (usize, usize));
type KindKey = (RigKey, AssetId);

/// The objects with one rig and one material.
struct Kind {
    material: Handle<Material>,
    /// By object slot.
    members: FxHashMap<u32, Member>,
    /// As they are in this frame.
    passes: Vec<MaterialPass>,
    mesh: Option<Arc<GpuMesh>>,
}

struct Member {
    /// Its matrix; how many joints and morph targets follow; the joints; the targets, three to a row.
    rows: Range<u32>,
    bounds: Aabb,
    /// The length of its longest axis.
    stretch: f32,
    mirrored: bool,
    layer: u32,
    casts_shadows: bool,
}

/// Objects that one command can draw.
pub(crate) struct PosedDraw<'a> {
    pub range: MeshRange,
    pub passes: &'a [MaterialPass],
    pub rig: &'a wgpu::Buffer,
    pub mirrored: bool,
    /// Each one's first row, and its depth in the view.
    pub members: Vec<(u32, f32)>,
}

pub(crate) struct Poses {
    pub rows: Table<MatrixRow>,
    pub bounds: Aabb,
    space: RangeAllocator<u32>,
    rigs: FxHashMap<RigKey, Rig>,
    kinds: BTreeMap<KindKey, Kind>,
    kind_of: FxHashMap<u32, KindKey>,
    is_changed: bool,
}

impl Poses {
    pub fn new(gpu: &Gpu) -> Self {
        let (rigs, kinds, kind_of) = Default::default();
        let space = RangeAllocator::new(0..Table::<MatrixRow>::MAX_ROWS as u32);
        Self { rows: Table::new(gpu, "joints"), bounds: Aabb::EMPTY, space, rigs, kinds, kind_of, is_changed: false }
    }

    pub fn count(&self) -> usize {
        self.kind_of.len()
    }

    /// Takes an object off its list, and returns what it was there.
    fn take(&mut self, slot: u32, disturbances: &mut Disturbances) -> Option<Member> {
        let member = self.kinds.get_mut(&self.kind_of.remove(&slot)?)?.members.remove(&slot)?;
        if member.casts_shadows {
            disturbances.add(|| [member.bounds]);
        }
        self.is_changed = true;
        Some(member)
    }

    pub fn remove(&mut self, slot: u32, disturbances: &mut Disturbances) {
        if let Some(member) = self.take(slot, disturbances) {
            self.space.free_range(member.rows);
        }
    }

    fn rig_key(deformed: &Deformed) -> RigKey {
        (Arc::as_ptr(&deformed.model).addr(), deformed.primitive)
    }

    /// Makes sure that an object's rig is on the GPU, and that its pose fits it.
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
        let (has, needs) = (deformed.joints.len(), self.rigs[&key].joint_count());
        if has > 0 && has < needs { Err(format!("it has {has} joints, and its mesh needs {needs}")) } else { Ok(()) }
    }

    /// `changed` are the objects with a `Deformed` that have changed in any way.
    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        resources: &mut Resources,
        changed: &[ObjectRef],
        changes: &mut Changes,
    ) {
        let mut posed = Vec::with_capacity(changed.len());
        for object in changed {
            let (slot, matrix) = (object.id().slot() as u32, object.matrix());
            let parts = object.get::<Deformed>().zip(object.get::<MeshRenderer>()).filter(|_| matrix.is_finite());
            match parts.map(|parts| self.admit(recorder, parts.0).map(|()| parts)) {
                Some(Ok((deformed, renderer))) => {
                    posed.push((slot, object.layer().index(), matrix, deformed, renderer))
                }
                failed => {
                    self.remove(slot, changes.disturbances);
                    let messages = failed.and_then(Result::err);
                    messages.inspect(|message| {
                        recorder.report(&Error::new(format!("{} cannot be bent: {message}", object.describe())))
                    });
                }
            }
        }
        let rigs = &self.rigs;
        let boxes: Vec<_> =
            posed.par_iter().with_min_len(256).map(|entry| rigs[&Self::rig_key(entry.3)].bounds(entry.3)).collect();

        for ((slot, layer, matrix, deformed, renderer), bounds) in posed.into_iter().zip(boxes) {
            let old = self.take(slot, changes.disturbances).map(|member| member.rows);
            let Some(rows) = self.write(old, &matrix, deformed) else {
                recorder.report(&Error::new(
                    "the skinned objects have more than 2,790,000 joints together, which is the limit",
                ));
                continue;
            };
            let material = renderer.material.as_ref().unwrap_or(&resources.plain_material);
            let key = (Self::rig_key(deformed), material.id());
            let new =
                || Kind { material: material.clone(), members: FxHashMap::default(), passes: Vec::new(), mesh: None };
            // A pose that is not finite draws nothing.
            let bounds =
                Some(bounds.transformed(&matrix)).filter(|bounds| bounds.half_size().is_finite()).unwrap_or_default();
            let stretch = [0, 1, 2].map(|axis| matrix.matrix3.col(axis).length()).into_iter().fold(0.0, f32::max);
            let (mirrored, casts_shadows) = (matrix.matrix3.determinant() < 0.0, renderer.cast_shadows);
            self.kinds
                .entry(key)
                .or_insert_with(new)
                .members
                .insert(slot, Member { rows, bounds, stretch, mirrored, layer, casts_shadows });
            self.kind_of.insert(slot, key);
            self.is_changed = true;
            if casts_shadows {
                changes.disturbances.add(|| [bounds]);
            }
        }
        if std::mem::take(&mut self.is_changed) {
            self.kinds.retain(|_, kind| !kind.members.is_empty());
            self.rigs.retain(|key, _| self.kinds.keys().any(|(used, _)| used == key));
            self.bounds =
                self.kinds.values().flat_map(|kind| kind.members.values()).map(|member| member.bounds).collect();
        }
        self.link(recorder, resources, changes);
        self.rows.upload(recorder);
    }

    /// Writes a pose over the rows that it had, if they are as many as it needs.
    fn write(&mut self, old: Option<Range<u32>>, matrix: &Affine3A, deformed: &Deformed) -> Option<Range<u32>> {
        let rig = &self.rigs[&Self::rig_key(deformed)];
        let joints = &deformed.joints[..deformed.joints.len().min(rig.joint_count())];
        let length = (2 + joints.len() + rig.lists.len().div_ceil(3)) as u32;
        let rows = match old {
            Some(rows) if rows.len() as u32 == length => rows,
            _ => {
                old.into_iter().for_each(|rows| self.space.free_range(rows));
                self.space.allocate_range(length).ok()?
            }
        };
        let active = || rig.lists.iter().zip(&deformed.weights).filter(|(_, weight)| **weight != 0.0);
        let counts = Vec4::new(joints.len() as f32, active().count() as f32, 0.0, 0.0);
        let mut targets = active().map(|(lists, weight)| lists.extend(*weight));
        let targets = std::iter::from_fn(|| {
            Some([targets.next()?, targets.next().unwrap_or_default(), targets.next().unwrap_or_default()])
        });
        let all = [MatrixRow::new(matrix), MatrixRow([counts; 3])].into_iter().chain(joints.iter().map(MatrixRow::new));
        rows.clone().zip(all.chain(targets.map(MatrixRow))).for_each(|(index, row)| self.rows.set(index, row));
        Some(rows)
    }

    /// There are few kinds, so their meshes and materials are simply looked up again each frame.
    fn link(&mut self, recorder: &mut Recorder, resources: &mut Resources, changes: &mut Changes) {
        for ((key, _), kind) in &mut self.kinds {
            let Some(rig) = self.rigs.get_mut(key) else { continue };
            kind.passes = resources.passes(recorder, &kind.material);
            kind.mesh = resources.mesh(recorder, &rig.mesh, None);
            if kind.mesh.take_if(|mesh| mesh.vertices.len() != rig.vertex_count).is_some() {
                recorder.report(
                    &rig.mesh.error("it no longer has the vertices that its weights and morph targets are for"),
                );
            }
            if let Some(first) = kind
                .mesh
                .as_ref()
                .map(|mesh| mesh.vertices.start)
                .filter(|first| rig.first_vertex.replace(*first) != Some(*first))
            {
                recorder.write(&rig.words, 0, &[first]);
            }
            let first = &kind.passes[0];
            let is_edited = changes.edited.contains(&first.id) || changes.edited.contains(&rig.mesh.id());
            if is_edited || (changes.time_passed && first.state.has_moving_shadow()) {
                changes.disturbances.add(|| kind.members.values().map(|member| member.bounds));
            }
        }
    }

    /// What a view sees. `lod_error` is that of [`View::lod_error`].
    pub fn select(&self, view: &View, lod_error: f32) -> Vec<PosedDraw<'_>> {
        let mut draws = Vec::new();
        for ((key, _), kind) in &self.kinds {
            let Some((mesh, rig)) = kind.mesh.as_ref().zip(self.rigs.get(key)) else { continue };
            let margin = kind.passes.iter().map(|pass| pass.bounds_margin).fold(0.0, f32::max);
            let mut view = *view;
            if kind.passes.iter().any(|pass| !pass.state.pipeline.depth_clip) && view.casters_only == 0 {
                view.open_planes(true);
            }
            let mut lists = vec![Vec::new(); 2 * mesh.levels.len()];
            for member in kind.members.values().filter(|member| member.casts_shadows || view.casters_only == 0) {
                if view.sees_layer(member.layer) && view.sees(&member.bounds.grown(margin * member.stretch)) {
                    let allowed =
                        lod_error * if view.is_orthographic() { 1.0 } else { member.bounds.distance_to(view.eye) };
                    let level =
                        mesh.levels.iter().rposition(|(_, error)| error * member.stretch < allowed).unwrap_or(0);
                    lists[2 * level + usize::from(member.mirrored)]
                        .push((member.rows.start, view.depth_of(member.bounds.center().into())));
                }
            }
            draws.extend(lists.into_iter().enumerate().filter(|(_, members)| !members.is_empty()).map(
                |(index, members)| PosedDraw {
                    range: mesh.levels[index / 2].0,
                    passes: &kind.passes,
                    rig: &rig.words,
                    mirrored: index % 2 == 1,
                    members,
                },
            ));
        }
        draws
    }
}

//! Groups: the objects that share a mesh and a material.
//!
//! An object's row refers only to its group, and the group's rows refer to batches. So a material can turn to
//! wireframe, gain a pass or become transparent without any object being touched.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use glam::Vec3;
use orogen_core::{AssetId, Handle, WeakHandle};
use orogen_scene::{Aabb, Fill, Material, Mesh, MeshRenderer};
use rustc_hash::FxHashMap;

use super::batches::{BatchKey, Batches};
use super::dependents::Dependents;
use super::meshes::GpuMesh;
use super::{MaterialPass, MeshRange, Resources};
use crate::gpu::{Gpu, Ids, Recorder, Table, bits};
use crate::surface::PassState;

const NONE: u32 = u32::MAX;

gpu_struct! {
    "Draw" in crate::cull::CULL.parts.concat();
    pub(crate) struct DrawRow {
        center: Vec3,
        batch: u32,
        half_size: Vec3,
        material: u32,
        next: u32,
        coarser: u32,
        coarser_error: f32,
        flags: u32,
    }
}

/// Mesh, material and whether the object's matrix mirrors.
type Key = (AssetId, AssetId, bool);

pub(crate) struct Pass {
    /// The pass's row in the draw table for each LOD. The first row of the first pass equals the group's id.
    rows: Vec<u32>,
    pub material: u32,
    pub state: Arc<PassState>,
    /// The batch of each LOD. Empty if the pass is depth-sorted on the CPU instead.
    pub batches: Vec<u32>,
}

pub(crate) struct Group {
    key: Key,
    mesh: WeakHandle<Mesh>,
    material: WeakHandle<Material>,
    assets: Vec<AssetId>,
    /// Empty if there is nothing that can be drawn.
    pub passes: Vec<Pass>,
    pub range: MeshRange,
    pub bounds: Aabb,
    /// Object slots.
    pub members: Vec<u32>,
}

impl Group {
    pub fn is_mirrored(&self) -> bool {
        self.key.2
    }
}

/// The group data that is read for every object that moves. It is stored separately so that it stays in the CPU's
/// cache.
#[derive(Clone, Copy, Default)]
struct Summary {
    bounds: Aabb,
    mirrored: bool,
    casts_shadows: bool,
    is_plain: bool,
}

pub(crate) struct Groups {
    pub draws: Table<DrawRow>,
    pub batches: Batches,
    groups: FxHashMap<u32, Group>,
    summaries: Vec<Summary>,
    by_key: FxHashMap<Key, u32>,
    rows: Ids,
    dependents: Dependents<u32>,
    /// For each object slot, its index in its group's `members`.
    places: Vec<u32>,
    sorted: BTreeSet<u32>,
    animated: BTreeSet<u32>,
    unclipped: BTreeSet<u32>,
    /// The groups whose assets wait for room in the upload budget, oldest first. They draw nothing meanwhile.
    waiting: VecDeque<Key>,
}

impl Groups {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            draws: Table::new(gpu, "pairs of mesh and material"),
            batches: Batches::new(gpu),
            groups: FxHashMap::default(),
            summaries: Vec::new(),
            by_key: FxHashMap::default(),
            rows: Ids::default(),
            dependents: Dependents::default(),
            places: Vec::new(),
            sorted: BTreeSet::new(),
            animated: BTreeSet::new(),
            unclipped: BTreeSet::new(),
            waiting: VecDeque::new(),
        }
    }

    #[inline]
    pub fn bounds(&self, group: u32) -> Aabb {
        self.summaries[group as usize].bounds
    }

    #[inline]
    pub fn is_mirrored(&self, group: u32) -> bool {
        self.summaries[group as usize].mirrored
    }

    #[inline]
    pub fn casts_shadows(&self, group: u32) -> bool {
        self.summaries[group as usize].casts_shadows
    }

    /// See [`PassState::is_plain`].
    #[inline]
    pub fn is_plain(&self, group: u32) -> bool {
        self.summaries[group as usize].is_plain
    }

    pub fn members(&self, group: u32) -> &[u32] {
        &self.groups[&group].members
    }

    /// Returns the group's mesh, material and material row, if the group casts shadows.
    pub fn caster(&self, group: u32) -> Option<(Handle<Mesh>, Handle<Material>, u32)> {
        let group = self.groups.get(&group).filter(|_| self.casts_shadows(group))?;
        Some((group.mesh.upgrade()?, group.material.upgrade()?, group.passes.first()?.material))
    }

    /// The groups that have a blended pass.
    pub fn sorted(&self) -> impl Iterator<Item = &Group> {
        self.sorted.iter().map(|group| &self.groups[group])
    }

    /// The groups whose shadow changes as time passes.
    pub fn animated(&self) -> Vec<u32> {
        self.animated.iter().copied().collect()
    }

    /// Whether any material is drawn beyond the near and far planes.
    pub fn any_unclipped(&self) -> bool {
        !self.unclipped.is_empty()
    }

    pub fn depending_on(&self, assets: &BTreeSet<AssetId>) -> BTreeSet<u32> {
        self.dependents.of(assets)
    }

    /// Returns the id of an object's group, creating the group if need be.
    pub fn find(
        &mut self,
        recorder: &mut Recorder,
        resources: &mut Resources,
        renderer: &MeshRenderer,
        mirrored: bool,
    ) -> u32 {
        let material = resources.material_of(renderer);
        let key = (renderer.mesh.id(), material.id(), mirrored);
        if let Some(&id) = self.by_key.get(&key) {
            return id;
        }
        let material = material.clone();
        let is_staged = resources.stage(recorder, &renderer.mesh, &material, true);
        let id = self.rows.take();
        let group = Group {
            key,
            mesh: renderer.mesh.downgrade(),
            material: material.downgrade(),
            assets: Vec::new(),
            passes: Vec::new(),
            range: MeshRange::default(),
            bounds: Aabb::EMPTY,
            members: Vec::new(),
        };
        self.groups.insert(id, group);
        self.by_key.insert(key, id);
        if is_staged {
            self.relink(recorder, resources, id);
        } else {
            self.link(id, Vec::new(), None);
            self.waiting.push_back(key);
        }
        id
    }

    /// Continues the uploads of the group that has waited longest, and returns the group once it can be
    /// [linked](Self::relink).
    pub fn next_staged(&mut self, recorder: &mut Recorder, resources: &mut Resources) -> Option<u32> {
        loop {
            // The group's last object may have been removed while it waited.
            let id = self.by_key.get(self.waiting.front()?).copied();
            let assets = id.map(|id| &self.groups[&id]).and_then(|it| it.mesh.upgrade().zip(it.material.upgrade()));
            if assets.is_some_and(|(mesh, material)| !resources.stage(recorder, &mesh, &material, true)) {
                return None;
            }
            self.waiting.pop_front();
            if id.is_some() {
                return id;
            }
        }
    }

    pub fn move_member(&mut self, slot: u32, from: Option<u32>, to: Option<u32>) {
        if let Some((id, group)) = from.and_then(|id| Some((id, self.groups.get_mut(&id)?))) {
            let place = self.places[slot as usize];
            group.members.swap_remove(place as usize);
            if let Some(&moved) = group.members.get(place as usize) {
                self.places[moved as usize] = place;
            }
            group.passes.iter().flat_map(|pass| &pass.batches).for_each(|&batch| self.batches.add_instances(batch, -1));
            if group.members.is_empty() {
                self.remove(id);
            }
        }
        if let Some(group) = to.and_then(|id| self.groups.get_mut(&id)) {
            if self.places.len() <= slot as usize {
                self.places.resize(slot as usize + 1, NONE);
            }
            self.places[slot as usize] = group.members.len() as u32;
            group.members.push(slot);
            group.passes.iter().flat_map(|pass| &pass.batches).for_each(|&batch| self.batches.add_instances(batch, 1));
        }
    }

    fn remove(&mut self, id: u32) {
        let Some(group) = self.groups.remove(&id) else { return };
        self.release(id, &group.passes, 0);
        self.by_key.remove(&group.key);
        self.dependents.replace(id, &group.assets, &[]);
        self.rows.give_back(id);
    }

    fn release(&mut self, id: u32, passes: &[Pass], members: usize) {
        for pass in passes {
            pass.batches.iter().for_each(|&batch| self.batches.release(batch, members));
            pass.rows.iter().filter(|row| **row != id).for_each(|&row| self.rows.give_back(row));
        }
        for set in [&mut self.sorted, &mut self.animated, &mut self.unclipped] {
            set.remove(&id);
        }
    }

    /// Rebuilds a group's passes from its assets. Returns whether its members' chunks must be refitted.
    pub fn relink(&mut self, recorder: &mut Recorder, resources: &mut Resources, id: u32) -> bool {
        let Some(group) = self.groups.get(&id) else { return false };
        let chain = group.material.upgrade().map(|material| resources.passes(recorder, &material)).unwrap_or_default();
        let tangents = chain.iter().find_map(|pass| pass.tangents);
        let mesh = group.mesh.upgrade().and_then(|mesh| resources.mesh(recorder, &mesh, tangents));
        self.link(id, chain, mesh)
    }

    fn link(&mut self, id: u32, chain: Vec<MaterialPass>, mesh: Option<Arc<GpuMesh>>) -> bool {
        let Some(mut group) = self.groups.remove(&id) else { return false };
        let margin = MaterialPass::margin(&chain);
        let (levels, bounds) =
            mesh.as_ref().map_or((&[][..], Aabb::EMPTY), |mesh| (&mesh.levels, mesh.bounds.grown(margin)));

        let assets: Vec<_> = chain.iter().map(|pass| pass.id).chain([group.key.0, group.key.1]).collect();
        self.dependents.replace(id, &std::mem::replace(&mut group.assets, assets.clone()), &assets);

        // Acquire the new batches before releasing the old ones, so that a batch in both sets keeps its id.
        let mut passes: Vec<Pass> = Vec::new();
        for (index, pass) in chain.into_iter().enumerate().filter(|_| mesh.is_some()) {
            let is_sorted = pass.state.blended || passes.last().is_some_and(|last| last.batches.is_empty());
            let key =
                |&(range, _): &(MeshRange, f32)| BatchKey::new(pass.state.clone(), index, group.is_mirrored(), range);
            let batches = levels
                .iter()
                .filter(|_| !is_sorted)
                .map(|level| self.batches.acquire(key(level), group.members.len()))
                .collect();
            let rows = (0..levels.len()).map(|level| if index + level == 0 { id } else { self.rows.take() }).collect();
            passes.push(Pass { rows, material: pass.row, state: pass.state, batches });
        }
        self.release(id, &std::mem::replace(&mut group.passes, passes), group.members.len());

        let (center, half_size) =
            if bounds.is_empty() { Default::default() } else { (bounds.center().into(), bounds.half_size().into()) };
        let are_triangles = levels.first().is_some_and(|(range, _)| range.elements.are_triangles());
        let is_plain = are_triangles && group.passes.iter().all(|pass| pass.state.is_plain());
        let occludes = are_triangles && group.passes.first().is_some_and(|pass| pass.state.occludes());
        // Blended passes are drawn at full detail, and must match the passes before them exactly. Wireframe shows every
        // edge. Neither can use LODs.
        let can_simplify =
            group.passes.iter().all(|pass| !pass.batches.is_empty() && pass.state.pipeline.fill == Fill::Solid);
        let nothing = DrawRow {
            center,
            half_size,
            batch: NONE,
            material: 0,
            next: NONE,
            coarser: NONE,
            coarser_error: 0.0,
            flags: bits([occludes, is_plain, false, group.passes.iter().any(|pass| pass.state.is_first())]),
        };
        self.draws.set(id, nothing);
        for (index, pass) in group.passes.iter().enumerate() {
            for (level, &row) in pass.rows.iter().enumerate() {
                let (batch, next) = (
                    pass.batches.get(level).map_or(NONE, |batch| *batch),
                    group.passes.get(index + 1).map_or(NONE, |next| next.rows[level]),
                );
                let coarser = pass.rows.get(level + 1).filter(|_| can_simplify);
                // A vertex shader may displace the vertices that an LOD lacks by the margin, in either direction.
                let (coarser, coarser_error) =
                    coarser.map_or((NONE, 0.0), |row| (*row, levels[level + 1].1 + 2.0 * margin));
                let flags = nothing.flags | bits([false, false, pass.state.is_first()]);
                let material = pass.material;
                self.draws.set(row, DrawRow { batch, material, next, coarser, coarser_error, flags, ..nothing });
            }
            self.sorted.extend(pass.batches.is_empty().then_some(id));
            self.unclipped.extend((!pass.state.pipeline.depth_clip).then_some(id));
        }
        let caster = group.passes.first().filter(|pass| pass.state.casts_shadows);
        self.animated.extend(caster.is_some_and(|pass| pass.state.has_moving_shadow()).then_some(id));
        self.summaries.resize(self.summaries.len().max(id as usize + 1), Summary::default());
        let was_plain = self.is_plain(id);
        self.summaries[id as usize] =
            Summary { bounds, mirrored: group.is_mirrored(), casts_shadows: caster.is_some(), is_plain };

        group.range = levels.first().map(|(range, _)| *range).unwrap_or_default();
        let changed = std::mem::replace(&mut group.bounds, bounds) != bounds || was_plain != is_plain;
        self.groups.insert(id, group);
        changed
    }

    pub fn upload(&mut self, recorder: &mut Recorder, all_wireframe: bool) {
        self.draws.upload(recorder);
        self.batches.upload(recorder, all_wireframe);
    }
}

//! Turning the scene into a list of draw calls for one view.

use std::ops::Range;
use std::sync::Arc;

use orogen_core::profile;
use orogen_scene::Aabb;
use orogen_terrain::PATCH_CELLS;

use super::Drawer;
use crate::cull::{Cards, Casters, CullOptions, Phase, ScatterDraw, ScatterJob, ScatterList};
use crate::gpu::{Bindable, Recorder, Resource, Slice};
use crate::scene::{
    Elements, LayeredTerrain, MatrixRow, MeshInstances, MeshRange, Mirror, ShadowIndices, TerrainDraw, TerrainView,
};
use crate::surface::{Geometry, PassState};
use crate::view::View;

const PATCH_INDICES: u32 = PATCH_CELLS * PATCH_CELLS * 6;

#[derive(Clone)]
pub(super) enum Commands {
    /// Written by a culling shader.
    Indirect {
        buffer: wgpu::Buffer,
        offset: u64,
        count: u32,
    },
    Direct {
        indices: Range<u32>,
        instances: Range<u32>,
    },
}

impl Commands {
    fn direct(mesh: MeshRange, instances: Range<u32>) -> Self {
        Self::Direct { indices: mesh.first_index..mesh.first_index + mesh.index_count, instances }
    }
}

#[derive(Clone)]
pub(crate) struct DrawCall {
    pub state: Arc<PassState>,
    /// The index of this pass among its material's passes.
    pub pass_index: usize,
    pub(super) mirrored: bool,
    pub(super) geometry: Geometry,
    pub(super) elements: Elements,
    /// Whether its instances may be cross-fading between levels of detail.
    pub(super) fades: bool,
    is_scatter: bool,
    /// False only if none of its materials is emissive.
    pub(super) may_emit: bool,
    pub(super) vertices: wgpu::BindGroup,
    pub(super) indices: wgpu::Buffer,
    pub(super) shadow_indices: Option<ShadowIndices>,
    pub(super) instances: Slice,
    pub(super) commands: Commands,
}

impl DrawCall {
    /// Whether the call can be drawn before lighting: into the G-buffer if `is_deferred`, and otherwise into a depth
    /// prepass with this many samples.
    pub fn can_wait_for_light(&self, is_deferred: bool, samples: u32) -> bool {
        let state = &self.state;
        let suits =
            if is_deferred && !state.pipeline.has_clearcoat { state.is_standard() } else { state.can_be_redrawn() };
        suits
            && self.pass_index == 0
            && self.elements.are_triangles()
            && (samples == 1 || !state.pipeline.alpha_to_coverage)
    }

    /// Whether the call is cut-out scatter, which has heavy overdraw. A depth prepass is then quicker than writing the
    /// G-buffer for each layer of leaves.
    pub fn wants_depth_first(&self) -> bool {
        self.is_scatter
            && self.state.pipeline.masked
            && self.state.can_be_redrawn()
            && self.state.program.built_in.is_none()
    }

    /// Whether the call draws terrain or scatter.
    pub fn is_land(&self) -> bool {
        self.is_scatter || self.geometry == Geometry::Terrain
    }

    /// Whether the call discards some fragments.
    pub fn is_masked(&self) -> bool {
        self.state.pipeline.masked || self.fades
    }
}

/// What objects must have in common to be drawn by one command that the CPU writes.
#[derive(Clone, PartialEq)]
struct DrawKey {
    range: MeshRange,
    state: Arc<PassState>,
    pass_index: usize,
    mirrored: bool,
    /// The rig, for objects that are skinned or morphed.
    rig: Option<wgpu::Buffer>,
}

/// One pass of one object that is sorted on the CPU, because it is blended or follows a blended pass.
#[derive(Clone)]
pub(crate) struct Blended {
    pub bounds: Aabb,
    /// The view depth of its centre.
    pub depth: f32,
    /// Breaks ties between equal depths.
    id: u32,
    instance: [u32; 2],
    key: DrawKey,
}

impl Blended {
    pub fn state(&self) -> &PassState {
        &self.key.state
    }
}

/// The draw calls for a view. They are valid until the next view is culled.
#[derive(Default)]
pub(crate) struct DrawList {
    /// Sorted by material order.
    pub opaque: Vec<DrawCall>,
    /// Blended terrain and scatter, which cannot be sorted.
    pub unsorted: Vec<DrawCall>,
    /// Sorted by material order, and then from far to near.
    pub blended: Vec<Blended>,
    pub terrains: Vec<LayeredTerrain>,
    pub cards: Vec<Cards>,
    /// The number of terrain patches in the frustum, hidden or not.
    pub terrain_patches: u64,
}

impl Drawer<'_> {
    /// Culls the scene for a view, and lists what is left.
    pub fn cull(
        &mut self,
        recorder: &mut Recorder,
        view: &View,
        detail: TerrainView,
        options: CullOptions,
    ) -> DrawList {
        let (settings, is_wireframe, phase) = (self.frame.settings, self.frame.is_wireframe(), options.phase);
        let keeps_small = !settings.small_object_culling || is_wireframe;
        let options = CullOptions { samples: if keeps_small { 0 } else { options.samples }, ..options };
        let uniform = recorder.push(*view);
        let lod_error = if is_wireframe { 0.0 } else { view.lod_error(settings.mesh_detail) };
        let mut list = DrawList::default();
        if let Casters::Distant(_) = options.casters {
            self.add_scatter(recorder, (view, &uniform), detail, options, &mut list);
            return list;
        }
        self.resources.culler.cull(recorder, self.scene, &uniform, options, lod_error);

        let is_early = matches!(phase, Phase::Early(_));
        let (batches, chunks) = (&self.scene.groups.batches, &self.scene.chunks);
        for run in batches.runs.iter().filter(|run| !is_early || phase.has_pass(run.key.pass, &run.key.state)) {
            let commands =
                Commands::Indirect { buffer: batches.commands.clone(), offset: run.byte_offset, count: run.count };
            let key = &run.key;
            let instances = (chunks.previous.with(&chunks.matrices), Slice::whole(&batches.visible));
            let call = self.mesh_call(recorder, (key.mesh, &key.state, None), instances, commands);
            list.opaque.push(DrawCall { pass_index: key.pass, mirrored: key.mirrored, ..call });
        }
        if !is_early || self.scene.poses.any_is_first() {
            self.add_posed(recorder, (view, &uniform), options, lod_error, &mut list);
        }
        if !matches!(options.casters, Casters::Objects) {
            self.add_scatter(recorder, (view, &uniform), detail, options, &mut list);
            self.add_terrain(recorder, (view, &uniform), detail, phase, &mut list);
        }

        // Cut-outs come last, so that the depth test rejects as many of their pixels as it can.
        list.opaque.sort_by_key(|call| (call.state.blended, call.state.order, call.pass_index, call.is_masked()));
        list.unsorted = list.opaque.split_off(list.opaque.partition_point(|call| !call.state.blended));
        if options.color > 0 {
            self.add_blended(recorder, view, &mut list.blended);
        }
        list
    }

    fn add_posed(
        &mut self,
        recorder: &mut Recorder,
        (view, uniform): (&View, &Slice),
        options: CullOptions,
        lod_error: f32,
        list: &mut DrawList,
    ) {
        let (draws, hi_z) = (self.scene.poses.select(view, lod_error), options.phase.pyramid());
        if hi_z.is_some() {
            let instances = draws.iter().map(|draw| draw.passes.len() * draw.members.len()).sum();
            self.resources.posed_culler.begin(&recorder.gpu, draws.iter().map(|it| it.passes.len()).sum(), instances);
        }
        let is_early = matches!(options.phase, Phase::Early(_));
        for draw in &draws {
            let opaque = draw.passes.iter().take_while(|pass| !pass.state.blended).count();
            let is_plain = draw.range.elements.are_triangles() && draw.passes.iter().all(|pass| pass.state.is_plain());
            for (pass_index, pass) in draw.passes.iter().enumerate().filter(|(_, it)| !is_early || it.state.is_first())
            {
                let (range, mirrored, rig) = (draw.range, draw.mirrored, Some(draw.rig.clone()));
                let key = DrawKey { range, state: pass.state.clone(), pass_index, mirrored, rig };
                if pass_index < opaque && is_plain && hi_z.is_some() {
                    let culler = &mut self.resources.posed_culler;
                    let instances = draw.members.iter().map(|(row, bounds)| ([*row, pass.row], *bounds));
                    let offset = culler.add(range.first_index..range.first_index + range.index_count, instances);
                    let commands = Commands::Indirect { buffer: culler.commands.clone(), offset, count: 1 };
                    let instances = Slice::whole(&culler.visible);
                    list.opaque.push(self.keyed_call(recorder, &key, instances, commands));
                    continue;
                }
                recorder.stats.objects_visible += u64::from(options.color) * draw.members.len() as u64;
                if pass_index < opaque {
                    let instances: Vec<_> = draw.members.iter().map(|(row, _)| [*row, pass.row]).collect();
                    let (commands, slice) =
                        (Commands::direct(range, 0..instances.len() as u32), recorder.push_all(&instances));
                    let shadow_indices =
                        draw.shadow_indices.filter(|_| !pass.state.shadow_depends_on_material()).cloned();
                    list.opaque.push(DrawCall { shadow_indices, ..self.keyed_call(recorder, &key, slice, commands) });
                } else if options.color > 0 {
                    list.blended.extend(draw.members.iter().map(|&(row, bounds)| Blended {
                        bounds,
                        depth: view.depth_of(bounds.center().into()),
                        id: row,
                        instance: [row, pass.row],
                        key: key.clone(),
                    }));
                }
            }
        }
        hi_z.into_iter().for_each(|hi_z| self.resources.posed_culler.cull(recorder, "cull_posed", uniform, hi_z));
    }

    fn add_scatter(
        &mut self,
        recorder: &mut Recorder,
        (view, uniform): (&View, &Slice),
        source: TerrainView,
        options: CullOptions,
        list: &mut DrawList,
    ) {
        let _span = profile::span("choose scatter");
        let (hi_z, all_wireframe) = (self.resources.culler.hi_z(options.phase), self.frame.is_wireframe());
        let job = ScatterJob { view, uniform, source, options, hi_z, all_wireframe };
        let is_wanted = |state: &PassState| !matches!(options.phase, Phase::Early(_)) || state.is_first();
        let mut seen = ScatterList::default();
        self.scene.scatters.each(|kind, resident| {
            let shows = view.sees_layer(kind.setting.layer) && (view.casters_only == 0 || kind.casts_shadows());
            if shows && kind.versions.iter().flat_map(|lod| &lod.entries).any(|entry| is_wanted(&entry.pass.state)) {
                job.add(recorder, kind, resident, &mut seen);
            }
        });
        seen.dispatch(recorder);
        seen.draws.retain(|draw| is_wanted(&draw.pass.state));
        list.cards = seen.cards;
        for ScatterDraw { range, pass, pass_index, matrices, visible, commands, offset, count } in seen.draws {
            let commands = Commands::Indirect { buffer: commands, offset, count };
            let instances = (matrices.each_ref().map(Bindable::resource), Slice::whole(&visible));
            let call = self.mesh_call(recorder, (range, &pass.state, None), instances, commands);
            list.opaque.push(DrawCall {
                pass_index,
                fades: options.fades,
                is_scatter: true,
                may_emit: pass.is_emissive,
                ..call
            });
        }
    }

    fn add_terrain(
        &mut self,
        recorder: &mut Recorder,
        (view, uniform): (&View, &Slice),
        detail: TerrainView,
        phase: Phase,
        list: &mut DrawList,
    ) {
        let _span = profile::span("choose terrain");
        let postponed = std::mem::take(&mut self.resources.postponed);
        if let Phase::Late(hi_z) = phase
            && !postponed.is_empty()
        {
            self.resources.patch_culler.cull(recorder, "cull_late_patches", uniform, hi_z);
            list.opaque.extend(postponed);
        }
        let (draws, layered) =
            self.scene.terrains.select(recorder, view, detail, |index, state| phase.has_pass(index, state));
        list.terrains = layered;
        list.terrain_patches = draws.iter().filter(|it| it.pass_index == 0).map(|it| it.patches.len() as u64).sum();

        // Patches that were hidden in the previous frame are postponed to the late phase.
        let previous = if let Phase::Early(hi_z) = phase { Some(hi_z).filter(|it| it.has_previous) } else { None };
        let culler = &mut self.resources.patch_culler;
        if previous.is_some() {
            culler.begin(&recorder.gpu, draws.len(), draws.iter().map(|draw| draw.patches.len()).sum());
        }
        for TerrainDraw { state, pass_index, mirrored, bindings, patches } in draws {
            let is_culled = previous.is_some() && pass_index == 0 && state.occludes();
            let (instances, commands) = if is_culled {
                let offset = culler.add(0..PATCH_INDICES, patches.iter().map(|(row, bounds)| ([0, *row], *bounds)));
                (
                    Slice::whole(&culler.visible),
                    Commands::Indirect { buffer: culler.commands.clone(), offset, count: 1 },
                )
            } else {
                let instances = Vec::from_iter(patches.iter().map(|(row, _)| [0, *row]));
                let commands = Commands::Direct { indices: 0..PATCH_INDICES, instances: 0..patches.len() as u32 };
                (recorder.push_all(&instances), commands)
            };
            let call = DrawCall {
                state,
                pass_index,
                mirrored,
                geometry: Geometry::Terrain,
                elements: Elements::default(),
                fades: false,
                is_scatter: false,
                may_emit: true,
                shadow_indices: None,
                vertices: recorder.bind(&self.resources.layouts.terrain, &bindings),
                indices: self.resources.patch_indices.clone(),
                instances,
                commands,
            };
            self.resources.postponed.extend(is_culled.then(|| call.clone()));
            list.opaque.push(call);
        }
        if let Some(hi_z) = previous {
            let view = recorder.push(View { to_clip: view.to_previous_clip, ..*view });
            culler.cull(recorder, "cull_early_patches", &view, hi_z);
        }
    }

    /// Adds the blended objects of the scene's groups to `items`, which already holds the skinned ones, and sorts the
    /// list.
    fn add_blended(&self, recorder: &mut Recorder, view: &View, items: &mut Vec<Blended>) {
        let posed = items.len();
        for group in self.scene.groups.sorted() {
            let passes = || group.passes.iter().enumerate().filter(|(_, pass)| pass.batches.is_empty());
            let members = group.members.iter().filter_map(|&slot| Some((slot, self.scene.chunks.get(slot)?)));
            for (slot, (row, matrix, instance)) in members {
                let bounds = group.bounds.transformed(&matrix.affine());
                if view.sees_layer(instance.layer()) && view.sees(&bounds) {
                    let (range, mirrored) = (group.range, group.is_mirrored());
                    items.extend(passes().map(|(pass_index, pass)| Blended {
                        bounds,
                        depth: view.depth_of(bounds.center().into()),
                        id: slot,
                        instance: [row, pass.material],
                        key: DrawKey { range, state: pass.state.clone(), pass_index, mirrored, rig: None },
                    }));
                }
            }
        }
        items.sort_unstable_by(|a, b| {
            let by_depth = a.key.state.order.cmp(&b.key.state.order).then(b.depth.total_cmp(&a.depth));
            by_depth.then((a.id, a.key.pass_index).cmp(&(b.id, b.key.pass_index)))
        });
        recorder.stats.objects_visible += (items.len() - posed) as u64;
    }

    /// Returns calls that draw `items` in order. Consecutive items with the same key become instances of one call.
    pub fn calls_for_blended(&self, recorder: &mut Recorder, items: &[&Blended]) -> Vec<DrawCall> {
        let instances = recorder.push_all(&items.iter().map(|item| item.instance).collect::<Vec<_>>());
        let mut end = 0;
        let call = |alike: &[&Blended]| {
            end += alike.len() as u32;
            let commands = Commands::direct(alike[0].key.range, end - alike.len() as u32..end);
            self.keyed_call(recorder, &alike[0].key, instances.clone(), commands)
        };
        items.chunk_by(|a, b| a.key == b.key).map(call).collect()
    }

    pub fn call_for_instances(&self, recorder: &mut Recorder, instances: MeshInstances) -> DrawCall {
        let MeshInstances { range, pass, matrices } = instances;
        let rows = 0..matrices.len() as u32;
        let matrices = recorder.push_all(&matrices.iter().map(MatrixRow::new).collect::<Vec<_>>()).resource();
        let instances = recorder.push_all(&rows.clone().map(|row| [row, pass.row]).collect::<Vec<_>>());
        let instances = ([matrices.clone(), matrices], instances);
        self.mesh_call(recorder, (range, &pass.state, None), instances, Commands::direct(range, rows))
    }

    /// The water surfaces in a view, the farthest first, each with its height.
    pub fn calls_for_water(
        &mut self,
        recorder: &mut Recorder,
        view: &View,
        mirror: Option<&Mirror>,
    ) -> Vec<(f32, DrawCall)> {
        let stride = self.frame.settings.wave_stride();
        let surfaces = self.scene.waters.surfaces(recorder, &mut self.scene.resources, view, mirror, stride);
        // The water's material may have been created just now.
        self.scene.resources.materials.rows.upload(recorder);
        surfaces.into_iter().map(|it| (it.matrices[0].translation.y, self.call_for_instances(recorder, it))).collect()
    }

    /// Builds a call for an unmirrored first pass. `instances` index the matrices of this frame and of the previous
    /// frame.
    fn mesh_call(
        &self,
        recorder: &mut Recorder,
        (mesh, state, rig): (MeshRange, &Arc<PassState>, Option<&wgpu::Buffer>),
        ([matrices, previous], instances): ([Resource; 2], Slice),
        commands: Commands,
    ) -> DrawCall {
        let page = self.scene.resources.meshes.page(mesh.page);
        let words = rig.unwrap_or(&page.indices);
        let bindings = bindings![0 => matrices, 1 => page.places, 2 => page.attributes, 3 => page.indices, 4 => words, 5 => previous];
        DrawCall {
            state: state.clone(),
            pass_index: 0,
            mirrored: false,
            geometry: if rig.is_some() { Geometry::Posed } else { Geometry::Mesh },
            elements: mesh.elements,
            fades: false,
            is_scatter: false,
            may_emit: true,
            vertices: recorder.bind(&self.resources.layouts.mesh, bindings),
            indices: page.indices.clone(),
            shadow_indices: None,
            instances,
            commands,
        }
    }

    fn keyed_call(&self, recorder: &mut Recorder, key: &DrawKey, instances: Slice, commands: Commands) -> DrawCall {
        let (poses, chunks) = (&self.scene.poses, &self.scene.chunks);
        let matrices = match key.rig {
            Some(_) => poses.previous.with(&poses.rows),
            None => chunks.previous.with(&chunks.matrices),
        };
        let call = self.mesh_call(recorder, (key.range, &key.state, key.rig.as_ref()), (matrices, instances), commands);
        DrawCall { pass_index: key.pass_index, mirrored: key.mirrored, ..call }
    }
}

//! The GPU data of terrain scatter: each kind's LODs and instances.
//!
//! A *kind* is one entry of a terrain's `scatter`. Its instances are placed on the CPU in *plots*, and kept in a
//! [`Pool`]. `cull/scatter.rs` culls the instances and picks their LODs.

mod impostor;
mod pool;
mod undergrowth;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, DVec3, Vec2, Vec3, Vec3Swizzles, Vec4};
use orogen_core::{AssetId, GameObject, ObjectRef, World};
use orogen_scene::{Aabb, Color, Material, Shading};
use orogen_terrain::{Placer, PlotTree, Scatter, ScatterLod, ScatterPart, Terrain, parts_of};
use wgpu::BufferUsages as Usage;

pub(crate) use impostor::{Impostor, ImpostorJob};

use super::colors::MeanColors;
use super::{Changes, MaterialPass, MeshRange, RenderOrigin, Resources};
use crate::gpu::{Gpu, Recent, Recorder, Resource};
pub(crate) use pool::Pool;
pub(crate) use undergrowth::MOST_TREADS;

/// One material pass of one part of a scattered model.
#[derive(Clone, PartialEq)]
pub(crate) struct Entry {
    pub range: MeshRange,
    pub pass: MaterialPass,
    pub pass_index: usize,
}

/// One of a kind's levels of detail.
pub(crate) struct Lod {
    /// The LOD is used when an instance is smaller than this many pixels.
    pub below: f32,
    pub entries: Vec<Entry>,
}

/// The size of a kind at a scale of 1, as an upright cylinder around its origin.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Extent {
    pub radius: f32,
    pub middle: f32,
    pub half_height: f32,
}

impl Extent {
    pub fn longest_side(self) -> f32 {
        2.0 * self.radius.max(self.half_height)
    }

    /// The radius of a sphere around it.
    pub fn reach(self) -> f32 {
        self.radius.hypot(self.half_height)
    }
}

/// What a kind's shadows depend on, besides its assets.
#[derive(Clone, PartialEq)]
pub(crate) struct ShadowInputs {
    pub scatter: Scatter,
    pub matrix: Affine3A,
    pub layer: u32,
    pub wind: Vec2,
    /// A box around the terrain and all of its instances.
    pub bounds: Aabb,
}

/// One entry of one terrain's `scatter`, in this frame.
pub(crate) struct Kind {
    pub key: (GameObject, usize),
    pub setting: ShadowInputs,
    pub placer: Arc<Placer>,
    /// Whether its plots are placed in the background in this frame.
    pub streams: bool,
    pub versions: Vec<Lod>,
    pub extent: Extent,
    /// The impostor's bindings, if the last LOD is an impostor.
    pub impostor: Option<Vec<(u32, Resource)>>,
    /// The X and Z in render space that gusts are measured from.
    pub anchor: Vec2,
    /// The colour factor on each layer of the terrain. Empty if the kind is not tinted by the ground.
    pub tints: Vec<Vec4>,
    /// The position and radius of each character that the plants bend around.
    pub treads: Vec<Vec4>,
}

/// The state that a kind keeps from frame to frame.
pub(crate) struct Resident {
    pub pool: Pool,
    pub tree: PlotTree,
    pub lists: Lists,
    setting: Option<ShadowInputs>,
    /// The terrain's position in the world, and how far that has moved since the previous frame.
    position: Option<DVec3>,
    pub moved: Vec3,
    /// The frame counter that the pool uses.
    pub frame: u64,
}

/// The buffers that the culling shader writes for one view. All views reuse them in turn.
pub(crate) struct Lists {
    /// The instance matrices of this frame and of the previous frame.
    pub matrices: [wgpu::Buffer; 2],
    pub visible: wgpu::Buffer,
    pub commands: wgpu::Buffer,
}

impl Lists {
    fn new(gpu: &Gpu) -> Self {
        let [now, previous, visible, commands] = [Usage::empty(), Usage::empty(), Usage::VERTEX, Usage::INDIRECT]
            .map(|usage| gpu.buffer("scatter in view", 256, usage | Usage::STORAGE));
        Self { matrices: [now, previous], visible, commands }
    }
}

#[derive(Default)]
pub(crate) struct Scatters {
    kinds: Vec<Kind>,
    kept: BTreeMap<(GameObject, usize), Resident>,
    /// Keyed by the meshes and materials that each impostor shows.
    impostors: Recent<Vec<AssetId>, Impostor>,
    /// The cached horizontal radius of each mesh in use, which is slow to measure.
    radii: Recent<AssetId, f32>,
    colors: MeanColors,
    models: Recent<AssetId, (Vec<ScatterPart>, Vec<ScatterLod>)>,
}

impl Scatters {
    pub fn bounds(&self) -> Aabb {
        self.kinds.iter().map(|kind| kind.setting.bounds).collect()
    }

    /// `terrains` are those that are drawn.
    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        resources: &mut Resources,
        world: &World,
        terrains: impl Iterator<Item = GameObject>,
        changes: &mut Changes,
    ) {
        self.radii.retain(|mesh| !changes.edited.contains(mesh));
        self.colors.begin_frame(changes.edited);
        self.models.retain(|model| !changes.edited.contains(model));
        self.impostors.retain(|assets| !assets.iter().any(|asset| changes.edited.contains(asset)));
        for object in terrains.filter_map(|id| world.object(id)) {
            let Some(terrain) = object.get::<Terrain>() else { continue };
            for (index, scatter) in terrain.scatter_in_use().iter().enumerate().filter(|(_, it)| it.density > 0.0) {
                let kind = self.read(recorder, resources, changes.origin, object, terrain, (index, scatter));
                self.kinds.extend(kind);
            }
        }

        let mut before = std::mem::take(&mut self.kept);
        for kind in &mut self.kinds {
            let new = || Resident {
                pool: Pool::new(&recorder.gpu, &kind.placer),
                tree: PlotTree::new(true),
                lists: Lists::new(&recorder.gpu),
                setting: None,
                position: None,
                moved: Vec3::ZERO,
                frame: 0,
            };
            let mut kept = before.remove(&kind.key).unwrap_or_else(new);
            kept.frame += 1;
            let (moved, old) = (kept.pool.follow(&kind.placer, kept.frame), kept.setting.replace(kind.setting.clone()));
            let position = changes.origin.position + kind.setting.matrix.translation.as_dvec3();
            kept.moved = (position - kept.position.replace(position).unwrap_or(position)).as_vec3();
            kind.streams = changes.is_live && kind.placer.is_paged() && kept.pool.first_frame < kept.frame;
            // Rebuilding the tree drops the plots that the camera has left behind, and tightens the bounds of plots
            // whose terrain pages have loaded.
            if moved || kept.tree.waits == kind.streams || kind.has_turn(kept.frame) {
                kept.tree = PlotTree::new(!kind.streams);
            }
            let late = kept.pool.receive(recorder, kept.frame).into_iter().filter(|_| kind.casts_shadows());
            let tallest = (kind.extent.middle.abs() + kind.extent.reach()) * kind.setting.scatter.scale[1];
            changes.disturbances.arrivals.extend(
                late.map(|plot| kind.placer.bounds_of(plot, false).transformed(&kind.setting.matrix).grown(tallest)),
            );
            let is_changed = old.as_ref() != Some(&kind.setting);
            if is_changed || (kind.casts_shadows() && (moved || kind.is_restless(changes))) {
                changes.disturbances.add_land(old.iter().chain([&kind.setting]).map(|setting| setting.bounds));
            }
            if kind.casts_shadows() && kind.lean() != Vec2::ZERO {
                // In a gust, a plant's top moves by about its whole lean in a second.
                let lean = kind.lean().length() * 2.0 * kind.extent.half_height * kind.setting.scatter.scale[1];
                changes.disturbances.sway(kind.setting.bounds, lean * changes.seconds);
            }
            self.kept.insert(kind.key, kept);
        }
        for gone in before.into_values().filter_map(|kept| kept.setting) {
            changes.disturbances.add_land([gone.bounds]);
        }
    }

    /// Builds this frame's `Kind`. Returns `None` if there is nothing to draw.
    fn read(
        &mut self,
        recorder: &mut Recorder,
        resources: &mut Resources,
        origin: RenderOrigin,
        object: ObjectRef,
        terrain: &Terrain,
        (index, scatter): (usize, &Scatter),
    ) -> Option<Kind> {
        let mut scatter = scatter.expanded();
        if let Some(model) = scatter.model.take() {
            resources.watcher.watch(&model);
            let flatten = || {
                parts_of(&model.get()).inspect_err(|message| recorder.report(&model.error(message))).unwrap_or_default()
            };
            (scatter.parts, scatter.lods) = self.models.get(model.id(), flatten).clone();
        }
        let (mut versions, mut bounds, mut radius) = (Vec::new(), Aabb::EMPTY, 0.0f32);
        for (below, parts) in scatter.versions() {
            let mut entries = Vec::new();
            for ScatterPart { mesh, material } in parts {
                let passes = resources.passes(recorder, &material.clone().unwrap_or(resources.plain_material.clone()));
                let Some(uploaded) = resources.mesh(recorder, mesh, passes.iter().find_map(|pass| pass.tangents))
                else {
                    continue;
                };
                let (range, own) = (uploaded.range(), uploaded.bounds);
                let margin = MaterialPass::margin(&passes);
                let measure = || mesh.get().positions.iter().map(|at| at.xz().length()).fold(0.0, f32::max);
                (bounds, radius) =
                    (bounds.union(own.grown(margin)), radius.max(*self.radii.get(mesh.id(), measure) + margin));
                entries.extend(passes.into_iter().enumerate().map(|(pass_index, pass)| Entry {
                    range,
                    pass,
                    pass_index,
                }));
            }
            versions.push(Lod { below, entries });
        }
        let extent = Extent { radius, middle: bounds.center().y, half_height: bounds.half_size().y };
        if bounds.is_empty() || !extent.reach().is_normal() {
            return None;
        }

        let simplest = &versions[versions.len() - 1];
        let triangles: u32 = simplest.entries.iter().map(|entry| entry.range.triangles()).sum();
        // An impostor stores only colour and normals, so it suits only matte materials.
        let is_matte = |material: &Material| {
            material.shading != Shading::Unlit
                && material.emissive == Color::BLACK
                && (material.metallic < 0.5 || material.metallic_roughness_map.is_some())
        };
        let suits = triangles > 16
            && scatter.parts.iter().filter_map(|part| part.material.as_ref()).all(|material| is_matte(&material.get()));
        let below = scatter.impostor_below.unwrap_or(if suits { (simplest.below / 2.0).min(80.0) } else { 0.0 });
        let mut impostor_bindings = None;
        if below > 0.0 {
            let assets = scatter
                .versions()
                .flat_map(|(_, parts)| parts)
                .flat_map(|part| [Some(part.mesh.id()), part.material.as_ref().map(|material| material.id())]);
            let impostor = self.impostors.get(assets.flatten().collect(), || Impostor::new(&recorder.gpu));
            impostor.depict(&scatter.parts, &versions[0].entries, extent);
            versions.retain(|version| version.below > below);
            let (entry, bindings) = impostor.entry(recorder, resources)?;
            versions.push(Lod { below, entries: vec![entry] });
            impostor_bindings = Some(bindings);
        }
        let (matrix, placer) = (origin.matrix(object), Arc::new(Placer::new(terrain, index, &object.precise_matrix())));
        let margin = (extent.middle.abs() + extent.reach()) * scatter.scale[1];
        let bounds = terrain.surface().bounds().transformed(&matrix).grown(margin);
        let tints = self.tints(terrain, &scatter);
        let setting = ShadowInputs { scatter, matrix, layer: object.layer().index(), wind: terrain.wind, bounds };
        let anchor = origin.anchor().xz().as_vec2();
        Some(Kind {
            anchor,
            tints,
            treads: Vec::new(),
            key: (object.id(), index),
            setting,
            placer,
            streams: false,
            versions,
            extent,
            impostor: impostor_bindings,
        })
    }

    pub fn kinds(&self) -> &[Kind] {
        &self.kinds
    }

    pub fn is_empty(&self) -> bool {
        self.kinds.is_empty()
    }

    /// Visits each kind with its persistent state.
    pub fn each(&mut self, mut visit: impl FnMut(&Kind, &mut Resident)) {
        for kind in &self.kinds {
            self.kept.get_mut(&kind.key).into_iter().for_each(|resident| visit(kind, resident));
        }
    }

    /// Takes the jobs of the impostors that need baking.
    pub fn take_impostor_jobs(&mut self) -> Vec<ImpostorJob> {
        self.impostors.values().filter_map(Impostor::take_job).collect()
    }

    /// Releases the kinds' references to heightmaps and masks. Otherwise an edit would have to copy those.
    pub fn end_frame(&mut self, recorder: &mut Recorder) {
        self.kinds.clear();
        self.impostors.end_frame();
        self.radii.end_frame();
        self.models.end_frame();
        recorder.stats.asset_bytes += self.kept.values().map(|kept| kept.pool.instances.size()).sum::<u64>();
        recorder.stats.asset_bytes += self.impostors.values().map(|impostor| impostor.bytes()).sum::<u64>();
    }
}

impl Kind {
    pub fn casts_shadows(&self) -> bool {
        self.setting.scatter.cast_shadows != Some(false)
    }

    /// Whether this kind does its periodic work in this frame. The kinds are staggered over frames.
    pub fn has_turn(&self, frame: u64) -> bool {
        (frame + self.key.1 as u64).is_multiple_of(Pool::PREFETCH_FRAMES)
    }

    /// The number of matrix rows that an instance takes. A second row holds its tint.
    pub fn rows_each(&self) -> u32 {
        1 + u32::from(!self.tints.is_empty())
    }

    /// How far it leans in the wind, for each metre of height.
    pub fn lean(&self) -> Vec2 {
        (self.setting.wind * self.setting.scatter.sway.unwrap_or(0.0)).clamp_length_max(0.7)
    }

    /// Whether the kind's shape changed since the previous frame, not counting wind.
    fn is_restless(&self, changes: &Changes) -> bool {
        let mut passes = self.versions.iter().flat_map(|version| &version.entries).map(|entry| &entry.pass);
        let mut meshes = self.setting.scatter.versions().flat_map(|(_, parts)| parts).map(|part| part.mesh.id());
        meshes.any(|mesh| changes.edited.contains(&mesh))
            || passes.any(|pass| {
                changes.edited.contains(&pass.id) || (changes.time_passed && pass.state.has_moving_shadow())
            })
    }
}

//! The GPU's copies of assets. Each is made on first use, follows edits, and is freed with its asset.

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};

use glam::Affine3A;
use orogen_core::{Asset, AssetId, AssetWatcher, Handle, Result, WeakHandle};
use orogen_scene::{Address, Color, Image, Material, Mesh, MeshRenderer, Shading, Texture};
use orogen_terrain::Rule;
use rustc_hash::FxHashMap;

use super::dependents::Dependents;
use super::materials::{MaterialTables, Rows, cutout};
use super::meshes::{GpuMesh, MeshRange, Meshes};
use super::textures::{CameraTarget, Role, Textures};
use crate::gpu::{Bindings, Gpu, Recorder, Resource, Slice};
use crate::surface::{BuiltIn, Layouts, PassState, Program, Programs, texture_slots};

/// The features that any material has needed so far. Nothing is ever removed, so pipelines do not switch back and
/// forth.
#[derive(Clone, Copy, Default)]
pub(crate) struct MaterialSummary {
    /// The farthest that a vertex is moved beyond its mesh's bounds.
    pub margin: f32,
    pub ignores_depth_clip: bool,
    pub has_phong: bool,
    pub has_emissive: bool,
    /// Whether any opaque material may be smooth enough to reflect the scene.
    pub has_gloss: bool,
}

/// Copies of a mesh that are not objects of the scene.
pub(crate) struct MeshInstances {
    pub range: MeshRange,
    pub pass: MaterialPass,
    pub matrices: Vec<Affine3A>,
}

/// One pass of a material, with all that is needed to draw it.
#[derive(Clone, PartialEq)]
pub(crate) struct MaterialPass {
    pub id: AssetId,
    pub row: u32,
    pub state: Arc<PassState>,
    /// The UV set for which its meshes need tangents.
    pub tangents: Option<u8>,
    pub bounds_margin: f32,
    pub is_emissive: bool,
    next: Option<AssetId>,
}

impl MaterialPass {
    /// How far any of a material's passes may move a vertex.
    pub fn margin(passes: &[Self]) -> f32 {
        passes.iter().map(|pass| pass.bounds_margin).fold(0.0, f32::max)
    }
}

struct MaterialEntry {
    handle: WeakHandle<Material>,
    rows: Rows,
    pass: MaterialPass,
    /// Its textures, images, states and shader.
    parts: Vec<AssetId>,
}

pub(crate) struct Resources {
    pub meshes: Meshes,
    pub materials: MaterialTables,
    pub textures: Textures,
    pub watcher: AssetWatcher,
    /// For objects with no material.
    pub plain_material: Handle<Material>,
    /// Bound in the texture slots that a material leaves empty.
    white: Handle<Texture>,
    entries: FxHashMap<AssetId, MaterialEntry>,
    dependents: Dependents<AssetId>,
    programs: Programs,
    layouts: Layouts,
    /// Each made on first use.
    built_in: FxHashMap<BuiltIn, (Handle<Material>, Arc<Program>)>,
    grain: Option<Handle<Image>>,
    /// Bound in the array slots that a built-in surface leaves empty.
    no_array: wgpu::TextureView,
    /// Materials with the same textures get the same bind group, and so can share a batch.
    texture_sets: FxHashMap<Vec<(u32, Resource)>, Weak<wgpu::BindGroup>>,
    stencilled: BTreeSet<AssetId>,
    pub summary: MaterialSummary,
    has_garbage: bool,
}

impl Resources {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        Self {
            meshes: Meshes::default(),
            materials: MaterialTables::new(gpu),
            textures: Textures::default(),
            watcher: AssetWatcher::default(),
            plain_material: Handle::new(Material::default()),
            white: Handle::new(Image::from_fn(1, 1, |_, _| Color::WHITE).into()),
            entries: FxHashMap::default(),
            dependents: Dependents::default(),
            programs: Programs::default(),
            layouts: layouts.clone(),
            built_in: FxHashMap::default(),
            grain: None,
            no_array: gpu.array("no array", glam::UVec3::ONE, wgpu::TextureFormat::Rgba8Unorm),
            texture_sets: FxHashMap::default(),
            stencilled: BTreeSet::new(),
            summary: MaterialSummary::default(),
            has_garbage: false,
        }
    }

    /// The material that a `MeshRenderer` is drawn with, or the plain material if it has none.
    pub fn material_of<'a>(&'a self, renderer: &'a MeshRenderer) -> &'a Handle<Material> {
        renderer.material.as_ref().unwrap_or(&self.plain_material)
    }

    /// Processes the assets that were edited or freed since the last frame. Returns the assets whose users must be
    /// linked again.
    pub fn refresh(&mut self, recorder: &mut Recorder) -> BTreeSet<AssetId> {
        self.materials.begin_frame(recorder);
        let mut changed = self.watcher.take();
        self.has_garbage |= !changed.is_empty();
        for &id in &changed {
            self.meshes.forget(id);
            self.textures.forget(id);
        }
        let mut materials = self.dependents.of(&changed);
        materials.extend(changed.iter().filter(|id| self.entries.contains_key(id)));
        for id in materials {
            let old = self.entries[&id].pass.clone();
            match self.entries[&id].handle.upgrade().map(|handle| self.build(recorder, &handle)) {
                // Most edits change only table values, which needs no relinking.
                Some(new) if new == old && !new.state.shadow_depends_on_material() => changed.remove(&id),
                Some(_) => changed.insert(id),
                None => {
                    if let Some(entry) = self.entries.remove(&id) {
                        self.stencilled.remove(&id);
                        self.materials.free(entry.rows);
                        self.dependents.replace(id, &entry.parts, &[]);
                    }
                    changed.insert(id)
                }
            };
        }
        changed
    }

    /// Frees what no material or mesh needs any more, and fills in the counters.
    pub fn end_frame(&mut self, recorder: &mut Recorder) {
        if std::mem::take(&mut self.has_garbage) {
            self.texture_sets.retain(|_, set| set.strong_count() > 0);
            self.programs.forget_unused();
            self.meshes.free_empty_pages();
        }
        let ((meshes, mesh_bytes), (textures, texture_bytes)) = (self.meshes.usage(), self.textures.usage());
        let stats = &mut recorder.stats;
        (stats.meshes, stats.textures, stats.materials) = (meshes, textures, self.entries.len() as u64);
        stats.asset_bytes += mesh_bytes + texture_bytes;
    }

    pub fn any_uses_stencil(&self) -> bool {
        !self.stencilled.is_empty()
    }

    pub fn mesh(&mut self, recorder: &mut Recorder, mesh: &Handle<Mesh>, tangents: Option<u8>) -> Option<Arc<GpuMesh>> {
        self.watcher.watch(mesh);
        let found = self.meshes.get(recorder, mesh.id(), mesh.get(), tangents);
        found.map_err(|message| recorder.report(&mesh.error(message))).ok()?
    }

    /// Uploads as much of an object's assets as this frame's budget allows. Returns whether all of them are uploaded.
    pub fn stage(
        &mut self,
        recorder: &mut Recorder,
        mesh: &Handle<Mesh>,
        material: &Handle<Material>,
        may_need_tangents: bool,
    ) -> bool {
        if recorder.upload_budget == u64::MAX {
            return true;
        }
        let chain = Material::passes(material).unwrap_or_default();
        for material in chain.iter().filter(|material| !self.entries.contains_key(&material.id())).map(Handle::get) {
            for (index, slot) in texture_slots(&material).into_iter().enumerate() {
                let Some((is_color, texture)) = slot.map(|slot| (slot.is_color, slot.texture.get())) else { continue };
                let Some(image) = &texture.image else { continue };
                self.watcher.watch(image);
                let role = Role::of(&texture, is_color, cutout(&material).filter(|_| index == 0));
                if !self.textures.stage(recorder, image, role) {
                    return false;
                }
            }
        }
        let tangents = self.passes(recorder, material).iter().find_map(|pass| pass.tangents);
        self.watcher.watch(mesh);
        let staged = self.meshes.stage(recorder, mesh.id(), mesh.get(), tangents.filter(|_| may_need_tangents));
        staged.map_err(|message| recorder.report(&mesh.error(message))).unwrap_or(true)
    }

    /// The texture, and what its texels must be multiplied by.
    pub fn image(
        &mut self,
        recorder: &mut Recorder,
        image: &Handle<Image>,
        role: Role,
    ) -> Result<(wgpu::TextureView, f32)> {
        self.watcher.watch(image);
        self.textures.image(recorder, image, role)
    }

    /// The view and sampler of a colour texture.
    pub fn texture(
        &mut self,
        recorder: &mut Recorder,
        texture: &Handle<Texture>,
    ) -> Result<(wgpu::TextureView, wgpu::Sampler)> {
        self.watcher.watch(texture);
        texture.get().image.iter().for_each(|image| self.watcher.watch(image));
        self.textures.get(recorder, texture, true, None)
    }

    pub fn white(&mut self, recorder: &mut Recorder) -> wgpu::TextureView {
        self.textures.get(recorder, &self.white, true, None).expect("one white pixel is a sound image").0
    }

    /// The noise texture of terrain and water.
    pub fn grain(&mut self, recorder: &mut Recorder) -> wgpu::TextureView {
        let grain = self.grain.get_or_insert_with(|| Rule::grain().into());
        self.textures.image(recorder, grain, Role::Data).expect("the grain is a sound image").0
    }

    pub fn sampler(&mut self, gpu: &Gpu, address: Address, anisotropy: u16) -> wgpu::Sampler {
        self.textures
            .sampler(gpu, &Texture { address: [address; 2], anisotropy: Some(anisotropy), ..Texture::default() })
    }

    /// The bindings of a built-in surface, with textures in some of its slots.
    pub fn built_in_bindings(
        &mut self,
        recorder: &mut Recorder,
        textures: &[(usize, wgpu::TextureView, wgpu::Sampler)],
        uniform: &Slice,
    ) -> Vec<(u32, Resource)> {
        let (white, mut bindings) = (self.white(recorder), Vec::new());
        for slot in 0..Material::MAX_TEXTURES {
            let empty = if slot < BuiltIn::FIRST_ARRAY { &white } else { &self.no_array };
            let given = textures.iter().find(|(given, ..)| *given == slot);
            let (view, sampler) = given.map_or((empty, &recorder.linear), |(_, view, sampler)| (view, sampler));
            bindings.extend_from_slice(bindings![2 * slot as u32 => view, 2 * slot as u32 + 1 => sampler]);
        }
        bindings.extend_from_slice(bindings![16 => uniform]);
        bindings
    }

    /// A built-in surface for this frame.
    pub fn built_in(&mut self, recorder: &mut Recorder, surface: BuiltIn, bindings: &Bindings) -> MaterialPass {
        let new = || (surface.material().into(), Arc::new(Program::built_in(surface)));
        let (material, program) = self.built_in.entry(surface).or_insert_with(new).clone();
        let textures = Arc::new(recorder.bind(&self.layouts.built_in, bindings));
        let pass = self.passes(recorder, &material).remove(0);
        let mut state = PassState { textures, ..PassState::clone(&pass.state) };
        (state.pipeline.program, state.program) = (program.id, program);
        MaterialPass { state: Arc::new(state), ..pass }
    }

    pub fn canvas(&mut self, gpu: &Gpu, texture: &Handle<Texture>) -> Result<CameraTarget> {
        self.watcher.watch(texture);
        self.textures.canvas(gpu, texture)
    }

    /// Returns the passes of a material: itself, followed by its chain of next passes.
    pub fn passes(&mut self, recorder: &mut Recorder, first: &Handle<Material>) -> Vec<MaterialPass> {
        let chain = Material::passes(first).unwrap_or_else(|message| {
            recorder.report(&first.error(message));
            vec![first.clone()]
        });
        let mut pass = |material: &Handle<Material>| match self.entries.get(&material.id()) {
            Some(entry) => entry.pass.clone(),
            None => self.build(recorder, material),
        };
        chain.iter().map(&mut pass).collect()
    }

    /// Builds or rebuilds a material's entry. A broken material keeps its last working version, or else is drawn in
    /// magenta.
    fn build(&mut self, recorder: &mut Recorder, handle: &Handle<Material>) -> MaterialPass {
        let (id, material) = (handle.id(), handle.get());
        self.watcher.watch(handle);
        let parts = self.watch_parts(&material);
        let old = self.entries.remove(&id);
        self.dependents.replace(id, old.as_ref().map_or(&[], |old| &old.parts), &parts);
        let mut rows = old.as_ref().map_or_else(|| self.materials.allocate(), |old| old.rows);

        let checked = material.check().map_err(|message| handle.error(message));
        let pass = checked.and_then(|()| self.translate(recorder, id, &mut rows, &material)).unwrap_or_else(|error| {
            recorder.report(&error);
            old.map(|old| old.pass).unwrap_or_else(|| {
                let magenta = Material::unlit([1.0, 0.0, 1.0]);
                self.translate(recorder, id, &mut rows, &magenta).expect("a plain material has nothing that can fail")
            })
        });
        self.stencilled.remove(&id);
        self.stencilled.extend(pass.state.pipeline.stencil.map(|_| id));
        self.entries.insert(id, MaterialEntry { handle: handle.downgrade(), rows, pass: pass.clone(), parts });
        pass
    }

    fn watch_parts(&self, material: &Material) -> Vec<AssetId> {
        fn watch<T: Asset>(watcher: &AssetWatcher, part: Option<&Handle<T>>) -> Option<AssetId> {
            part.inspect(|part| watcher.watch(part)).map(Handle::id)
        }
        let watcher = &self.watcher;
        let mut parts = vec![
            watch(watcher, material.shader.as_ref()),
            watch(watcher, material.raster.shared()),
            watch(watcher, material.depth.shared()),
            watch(watcher, material.blend.shared()),
        ];
        for texture in material.maps().into_iter().flatten().chain(material.textures.values()) {
            parts.extend([watch(watcher, Some(texture)), watch(watcher, texture.get().image.as_ref())]);
        }
        parts.into_iter().flatten().collect()
    }

    fn translate(
        &mut self,
        recorder: &mut Recorder,
        id: AssetId,
        rows: &mut Rows,
        material: &Material,
    ) -> Result<MaterialPass> {
        let program = self.programs.get(material)?;
        let mut bindings = Vec::new();
        for (slot, texture) in (0..).zip(texture_slots(material)) {
            let (texture, is_color) = texture.map_or((&self.white, true), |slot| (slot.texture, slot.is_color));
            let (view, sampler) =
                self.textures.get(recorder, texture, is_color, cutout(material).filter(|_| slot == 0))?;
            bindings.extend_from_slice(bindings![2 * slot => view, 2 * slot + 1 => sampler]);
        }
        let parameters = self.materials.parameter_page(&recorder.gpu, rows, material);
        bindings.extend_from_slice(bindings![2 * Material::MAX_TEXTURES as u32 => parameters]);
        let textures = self.texture_sets.get(&bindings).and_then(Weak::upgrade).unwrap_or_else(|| {
            let set = Arc::new(recorder.gpu.bind_group(&self.layouts.textures, &bindings));
            self.texture_sets.insert(bindings, Arc::downgrade(&set));
            set
        });
        let tangents = material
            .normal_map
            .as_ref()
            .or(material.clearcoat_normal_map.as_ref())
            .map(|map| map.get().uv_set)
            .or(program.uses.tangents.then_some(0));
        let state = Arc::new(PassState::new(&recorder.gpu, material, program, textures)?);
        self.materials.write(recorder, *rows, material);
        self.summary.margin = self.summary.margin.max(material.bounds_margin);
        self.summary.ignores_depth_clip |= !state.pipeline.depth_clip;
        self.summary.has_phong |= material.shading == Shading::Phong;
        let is_emissive = material.emissive.to_vec3() != glam::Vec3::ZERO || state.program.uses.emissive;
        self.summary.has_emissive |= is_emissive;
        let may_be_smooth =
            material.roughness < 0.35 || material.metallic_roughness_map.is_some() || state.program.uses.roughness;
        self.summary.has_gloss |= may_be_smooth && material.shading == Shading::Pbr && !state.blended;
        let next = material.next_pass.as_ref().map(Handle::id);
        Ok(MaterialPass {
            id,
            row: rows.material,
            state,
            tangents,
            bounds_margin: material.bounds_margin,
            is_emissive,
            next,
        })
    }
}

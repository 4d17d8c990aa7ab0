//! The GPU's copies of assets. Each is made on first use, follows edits, and is freed with its asset.

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};

use orogen_core::{Asset, AssetId, AssetWatcher, Handle, Result, WeakHandle};
use orogen_scene::{Aabb, Color, Image, Material, Mesh, Texture};
use rustc_hash::FxHashMap;

use super::MeshRange;
use super::dependents::Dependents;
use super::materials::{MaterialTables, Rows};
use super::meshes::Meshes;
use super::textures::{Canvas, Role, Textures};
use crate::gpu::{Gpu, Recorder, Resource};
use crate::surface::{Layouts, PassState, Programs, texture_slots};

/// One material, as those who draw with it need to know it.
#[derive(Clone, PartialEq)]
pub(crate) struct MaterialPass {
    pub id: AssetId,
    pub row: u32,
    pub state: Arc<PassState>,
    /// The set of coordinates that its meshes need tangents for.
    pub tangents: Option<u8>,
    pub bounds_margin: f32,
    next: Option<AssetId>,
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
    /// In the slots that a material leaves empty.
    white: Handle<Texture>,
    entries: FxHashMap<AssetId, MaterialEntry>,
    dependents: Dependents<AssetId>,
    programs: Programs,
    texture_layout: wgpu::BindGroupLayout,
    /// Materials with the same textures get the same bind group, and so can share a batch.
    texture_sets: FxHashMap<Vec<(u32, Resource)>, Weak<wgpu::BindGroup>>,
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
            texture_layout: layouts.textures.clone(),
            texture_sets: FxHashMap::default(),
            has_garbage: false,
        }
    }

    /// Takes in the edits and frees since the last frame, and returns the assets whose users must
    /// be linked again.
    pub fn refresh(&mut self, recorder: &mut Recorder) -> BTreeSet<AssetId> {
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
                // Most edits only change numbers, which is nothing to its users.
                Some(new) if new == old && !new.state.shadow_depends_on_material() => changed.remove(&id),
                Some(_) => changed.insert(id),
                None => {
                    if let Some(entry) = self.entries.remove(&id) {
                        self.materials.free(entry.rows);
                        self.dependents.replace(id, &entry.parts, &[]);
                    }
                    changed.insert(id)
                }
            };
        }
        changed
    }

    /// Lets go of what no material or mesh needs any more, and fills in the counters.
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

    pub fn mesh(
        &mut self,
        recorder: &mut Recorder,
        mesh: &Handle<Mesh>,
        tangents: Option<u8>,
    ) -> Option<(MeshRange, Aabb)> {
        self.watcher.watch(mesh);
        let found = self.meshes.get(recorder, mesh.id(), &mesh.get(), tangents);
        found.map_err(|message| recorder.report(&mesh.error(message))).ok()?
    }

    /// The texture, and what its texels must be multiplied by.
    pub fn panorama(&mut self, recorder: &mut Recorder, image: &Handle<Image>) -> Result<(wgpu::TextureView, f32)> {
        self.watcher.watch(image);
        self.textures.image(recorder, image, Role::Panorama)
    }

    pub fn canvas(&mut self, gpu: &Gpu, texture: &Handle<Texture>) -> Result<Canvas> {
        self.watcher.watch(texture);
        self.textures.canvas(gpu, texture)
    }

    /// A material and each of its next passes.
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

    /// Makes or remakes a material's entry. One that is broken keeps its last good form, or else
    /// is drawn in magenta.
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
            let (view, sampler) = self.textures.get(recorder, texture, is_color)?;
            bindings.extend_from_slice(bindings![2 * slot => view, 2 * slot + 1 => sampler]);
        }
        let parameters = self.materials.parameter_page(&recorder.gpu, rows, material);
        bindings.extend_from_slice(bindings![2 * Material::MAX_TEXTURES as u32 => parameters]);
        let textures = self.texture_sets.get(&bindings).and_then(Weak::upgrade).unwrap_or_else(|| {
            let set = Arc::new(recorder.gpu.bind_group(&self.texture_layout, &bindings));
            self.texture_sets.insert(bindings, Arc::downgrade(&set));
            set
        });
        let tangents = material.normal_map.as_ref().map(|map| map.get().uv_set).or(program.uses_tangents.then_some(0));
        let state = Arc::new(PassState::new(&recorder.gpu, material, program, textures)?);
        self.materials.write(recorder, *rows, material);
        let next = material.next_pass.as_ref().map(Handle::id);
        Ok(MaterialPass { id, row: rows.material, state, tangents, bounds_margin: material.bounds_margin, next })
    }
}

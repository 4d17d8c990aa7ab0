//! The scene's terrains, and the patches of them that a view needs.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};
use orogen_core::{AssetId, Component, Error, GameObject, World};
use orogen_scene::Aabb;
use orogen_terrain::{Detail, DetailCache, Region, Revision, Terrain, TerrainSurface, TileId, Viewer};
use rustc_hash::FxHashMap;

use super::holes::Holes;
use super::layers::{LayerInputs, Layers};
use super::resources::MaterialPass;
use super::tiles::{TileAtlas, TileLocation, slope_unit};
use super::{Changes, Resources};
use crate::gpu::{Recent, Recorder, Resource, Slice};
use crate::surface::{BuiltIn, PassState};
use crate::view::View;

gpu_struct! {
    "EngineTerrain" in crate::surface::terrain_source();
    struct TerrainUniform {
        unread: [u32; 4],
        axes: [Vec4; 3],
        anchor_place: Vec3,
        material: u32,
        anchor: Vec3,
        lowest: f32,
        eye: Vec3,
        relief: f32,
        metres: Vec3,
        slope_unit: f32,
        step: Vec4,
        origin: Vec4,
        last: UVec2,
        uv_scale: Vec2,
        morph: [f32; 2],
        has_holes: u32,
        number: u32,
        previous_axes: [Vec4; 3],
        previous_place: Vec4,
        to_samples: [Vec4; 3],
        to_map: Vec4,
        to_pattern: Vec4,
        texture_origin: Vec3,
        texture_period: f32,
        uv_origin: Vec2,
        stretch: f32,
        is_paged: u32,
    }
}

gpu_struct! {
    "EnginePatch" in crate::surface::terrain_source();
    struct PatchRow {
        reach: [f32; 4],
        tile: UVec2,
        first: UVec2,
        level: u32,
        tile_level: u32,
        padding: [u32; 2],
    }
}

/// The source of a terrain's tiles. Terrains with the same source share an atlas.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum TileSource {
    Heightmap(AssetId),
    Pages(GameObject),
}

/// All that decides where a terrain's triangles are.
#[derive(Clone, Copy, PartialEq)]
struct Shape {
    source: TileSource,
    /// The revision of a paged terrain. Other terrains change only through edits of their assets.
    revision: Option<Revision>,
    holes: Option<AssetId>,
    /// From the terrain's local space to render space.
    matrix: DAffine3,
    samples: DAffine3,
    layer: u32,
    bounds: Aabb,
    detail: f32,
}

struct Placed {
    object: GameObject,
    shape: Shape,
    surface: TerrainSurface,
    uv_scale: Vec2,
    map_offset: Vec2,
    passes: Vec<MaterialPass>,
    /// The bindings of its layers, unless it has a material.
    layers: Option<Vec<(u32, Resource)>>,
    /// See [`LayeredTerrain::version`].
    version: Option<u32>,
    /// Its matrix in the previous frame, to this frame's render space.
    previous: DAffine3,
}

/// A terrain in a view, whose layers are blended once the G-buffer is drawn.
pub(crate) struct LayeredTerrain {
    /// The index that marks its pixels in the G-buffer.
    pub number: u32,
    /// The bindings of `ground.wgsl` and of `layers.wgsl`.
    pub ground: Vec<(u32, Resource)>,
    pub layers: Vec<(u32, Resource)>,
    /// A number that is unique among terrains, and changes whenever the blended layers could. `None` in the frame of
    /// such a change.
    pub version: Option<u32>,
}

/// The viewer that selects terrain LODs for a view. A cascade uses its camera, so that the ground is shadowed by the
/// same triangles that are drawn.
#[derive(Clone, Copy)]
pub(crate) struct TerrainView<'a> {
    pub detail_of: &'a View,
    /// Anything nearer than this distance gets the detail of this distance.
    pub from_distance: f32,
    /// See [`RenderSettings::terrain_detail`](crate::RenderSettings::terrain_detail).
    pub detail: f32,
}

/// The patches of one terrain, for one pass of its material.
pub(crate) struct TerrainDraw {
    pub state: Arc<PassState>,
    pub pass_index: usize,
    pub mirrored: bool,
    pub bindings: Vec<(u32, Resource)>,
    /// Each patch's row, and its box in render space.
    pub patches: Arc<[(u32, Aabb)]>,
}

struct LastFrame {
    /// The terrain's world matrix.
    matrix: DAffine3,
    /// All the inputs of its blended layers. `version` changes whenever they do.
    look: (Option<LayerInputs>, Revision, DAffine3, Vec3),
    version: u32,
}

#[derive(Default)]
pub(crate) struct Terrains {
    placed: Vec<Placed>,
    /// The shapes and materials of the last frame.
    before: Vec<(Shape, Option<AssetId>)>,
    last_frame: FxHashMap<GameObject, LastFrame>,
    versions: u32,
    atlases: FxHashMap<TileSource, (TileAtlas, DetailCache)>,
    /// By mask and heightmap size.
    holes: Recent<(AssetId, UVec2), Holes>,
    layers: Layers,
    frame: u64,
    is_live: bool,
}

impl Terrains {
    pub fn bounds(&self) -> Aabb {
        self.placed.iter().map(|terrain| terrain.shape.bounds).collect()
    }

    pub fn objects(&self) -> impl Iterator<Item = GameObject> {
        self.placed.iter().map(|terrain| terrain.object)
    }

    pub fn is_empty(&self) -> bool {
        self.placed.is_empty()
    }

    /// A distance within which every terrain keeps its finest triangles, however the camera moves.
    pub fn morphs_from(&self, source: TerrainView) -> f32 {
        let distance = |terrain: &Placed| {
            let axes = terrain.shape.matrix.matrix3;
            let cell =
                (terrain.surface.step.x * axes.x_axis.length()).min(terrain.surface.step.z * axes.z_axis.length());
            match source.detail_of.terrain_viewer(Vec3::ZERO, (source.detail * terrain.shape.detail).min(4.0)) {
                Viewer::Perspective { cell_angle, .. } => 0.5 * cell as f32 / cell_angle,
                Viewer::Orthographic { .. } => 0.0,
            }
        };
        self.placed.iter().map(distance).fold(f32::MAX, f32::min)
    }

    pub fn any_unclipped(&self) -> bool {
        self.placed.iter().flat_map(|terrain| &terrain.passes).any(|pass| !pass.state.pipeline.depth_clip)
    }

    /// There are few terrains, so they are simply read again each frame.
    pub(super) fn update(
        &mut self,
        recorder: &mut Recorder,
        resources: &mut Resources,
        world: &World,
        Changes { origin, edited, time_passed, is_live, disturbances, .. }: &mut Changes,
    ) {
        self.layers.forget(edited);
        (self.frame, self.is_live) = (self.frame + 1, *is_live);
        let earlier = std::mem::take(&mut self.last_frame);
        for (id, terrain) in world.each::<Terrain>() {
            let Some(object) = world.object(id).filter(|object| object.is_active()) else { continue };
            if let Err(message) = terrain.check() {
                recorder.report(&Error::new(format!("the terrain of {}: {message}", object.describe())));
                continue;
            }
            let (surface, matrix) = (terrain.surface(), origin.precise_matrix(object.precise_matrix()));
            if !matrix.inverse().is_finite() {
                continue;
            }
            resources.watcher.watch(&terrain.heightmap);
            let cell = surface.step.xz().as_vec2();
            let layers = || self.layers.bindings(recorder, resources, terrain, &surface);
            let (layers, inputs) = terrain.material.is_none().then(layers).unzip();
            let passes = match &terrain.material {
                Some(material) => resources.passes(recorder, material),
                None => Vec::from_iter(layers.as_ref().map(|it| resources.built_in(recorder, BuiltIn::Layers, it))),
            };
            let scale = Vec3::from([0, 1, 2].map(|axis| matrix.matrix3.col(axis).length() as f32));
            let look = (inputs, surface.revision(), surface.matrix(), scale);
            let version = earlier.get(&id).filter(|earlier| earlier.look == look).map(|earlier| earlier.version);
            self.versions = self.versions.wrapping_add(version.is_none().into());
            let now = LastFrame { matrix: object.precise_matrix(), look, version: version.unwrap_or(self.versions) };
            self.last_frame.insert(id, now);
            // A paged terrain has its holes in its tiles.
            let holes = terrain.holes.as_ref().filter(|_| !surface.is_paged());
            if let Some((handle, mask)) = holes.zip(surface.holes.as_ref()) {
                resources.watcher.watch(handle);
                let size = surface.heightmap.size();
                self.holes
                    .get((handle.id(), size), || Holes::new(&recorder.gpu, size - 1))
                    .follow(recorder, &surface, mask);
            }
            let in_render_space =
                |bounds: Aabb| bounds.grown(MaterialPass::margin(&passes)).transformed(&matrix.as_affine3a());
            let source =
                if surface.is_paged() { TileSource::Pages(id) } else { TileSource::Heightmap(terrain.heightmap.id()) };
            if let Some((atlas, cache)) = self.atlases.get_mut(&source) {
                if atlas.follow(&recorder.gpu, &surface) {
                    *cache = DetailCache::default();
                }
                let column = |Region { first, last }| {
                    let [low, high] = surface.level_range();
                    in_render_space(Aabb::new(surface.place(first, low).as_vec3(), surface.place(last, high).as_vec3()))
                };
                disturbances.arrivals.extend(atlas.receive(recorder, &surface, self.frame).into_iter().map(column));
            }
            let (bounds, revision) =
                (in_render_space(surface.bounds()), surface.is_paged().then(|| surface.revision()));
            let (holes, layer) = (holes.map(|holes| holes.id()), object.layer().index());
            let detail = terrain.detail.unwrap_or(1.0).clamp(0.1, 4.0);
            let shape = Shape { source, revision, holes, matrix, samples: surface.matrix(), layer, bounds, detail };
            self.placed.push(Placed {
                object: id,
                shape,
                uv_scale: cell / terrain.tile_size.unwrap_or(8.0 * cell.x),
                map_offset: terrain.map_offset,
                surface,
                passes,
                layers,
                version,
                previous: earlier.get(&id).map_or(matrix, |earlier| origin.precise_matrix(earlier.matrix)),
            });
        }

        self.atlases.retain(|id, _| self.placed.iter().any(|terrain| terrain.shape.source == *id));

        let now: Vec<_> =
            self.placed.iter().map(|terrain| (terrain.shape, terrain.passes.first().map(|pass| pass.id))).collect();
        let is_touched = |terrain: &Placed| {
            let pass = &terrain.passes[0];
            matches!(terrain.shape.source, TileSource::Heightmap(id) if edited.contains(&id))
                || terrain.shape.holes.is_some_and(|holes| edited.contains(&holes))
                || edited.contains(&pass.id)
                || (*time_passed && pass.state.has_moving_shadow())
        };
        if now != self.before || self.placed.iter().any(is_touched) {
            disturbances.add_land(self.before.iter().chain(&now).map(|(shape, _)| shape.bounds));
        }
        self.before = now;
    }

    /// Releases the heightmaps. Holding them would keep them alive, and make an edit copy them.
    pub fn end_frame(&mut self, recorder: &mut Recorder) {
        self.placed.clear();
        self.holes.end_frame();
        recorder.stats.asset_bytes +=
            self.layers.end_frame() + self.holes.values().map(|holes| holes.bits.size()).sum::<u64>();
        recorder.stats.asset_bytes += self.atlases.values().map(|(atlas, _)| atlas.bytes()).sum::<u64>();
    }

    /// Selects the patches that `view` sees, and makes sure that their tiles are on the GPU. `is_wanted` filters each
    /// terrain's material passes by index and state.
    pub fn select(
        &mut self,
        recorder: &mut Recorder,
        view: &View,
        source: TerrainView,
        is_wanted: impl Fn(usize, &PassState) -> bool,
    ) -> (Vec<TerrainDraw>, Vec<LayeredTerrain>) {
        let (mut draws, mut layered) = (Vec::new(), Vec::new());
        for (number, terrain) in (0..).zip(&self.placed).filter(|(_, terrain)| view.sees_layer(terrain.shape.layer)) {
            let Placed { shape, surface, passes, .. } = terrain;
            let wanted = || passes.iter().enumerate().filter(|(index, pass)| is_wanted(*index, &pass.state));
            if wanted().next().is_none() {
                continue;
            }
            let rounded = shape.matrix.as_affine3a();
            let eye = shape.matrix.inverse().transform_point3(source.detail_of.eye.as_dvec3());
            let scale = Vec3::from([0, 1, 2].map(|axis| rounded.matrix3.col(axis).length()));
            let new_caches = || (TileAtlas::new(&recorder.gpu, surface), DetailCache::default());
            let (atlas, cache) = self.atlases.entry(shape.source).or_insert_with(new_caches);
            let streams = atlas.is_started(self.frame) && self.is_live && surface.is_paged();
            let detail = Detail::new(
                surface,
                scale,
                source.detail_of.terrain_viewer(eye.as_vec3(), (source.detail * shape.detail).min(4.0)),
                cache,
            )
            .from_distance(source.from_distance);
            let detail = if streams { detail.without_waiting() } else { detail };

            let margin = MaterialPass::margin(passes);
            let mut patches = Vec::new();
            let placed = |bounds: &Aabb| bounds.grown(margin).transformed(&rounded);
            detail.select(surface, &|bounds| view.sees(&placed(bounds)), &mut |patch, bounds| {
                patches.push((patch, placed(bounds)))
            });
            if patches.is_empty() {
                continue;
            }
            // Draw near patches first, so that the depth test rejects what they hide.
            if view.casters_only == 1 {
                patches
                    .sort_by(|a, b| view.depth_of(a.1.center().into()).total_cmp(&view.depth_of(b.1.center().into())));
            } else {
                patches.sort_by_key(|(patch, _)| patch.level);
            }
            let tiles: Vec<_> = patches.iter().map(|(patch, _)| TileId::of(*patch)).collect();
            let found = atlas.require(recorder, surface, &tiles, self.frame, streams);
            if streams && view.casters_only == 0 {
                let is_coarse = |(found, tile): &(&Option<TileLocation>, &TileId)| {
                    found.as_ref().is_some_and(|it| it.level > tile.level)
                };
                recorder.stats.coarse_terrain_patches += found.iter().zip(&tiles).filter(is_coarse).count() as u64;
                atlas.prefetch(surface, surface.in_samples(eye.xz()), tiles[0].level, self.frame);
            }
            let holes = shape.holes.and_then(|id| self.holes.find(&(id, surface.heightmap.size())));
            // Two lists: the patches without holes, and the patches with holes.
            let (mut instances, mut rows) = ([Vec::new(), Vec::new()], Vec::new());
            for (&(patch, bounds), TileLocation { place, level, has_holes }) in
                patches.iter().zip(found).filter_map(|(patch, it)| Some((patch, it?)))
            {
                let has_holes = has_holes || holes.is_some_and(|holes| holes.touch(patch));
                // A fallback tile has different heights from those that the patch's box was fitted to.
                let bounds = if level > patch.level { shape.bounds } else { bounds };
                instances[usize::from(has_holes)].push((rows.len() as u32, bounds));
                let (reach, first) = (detail.reach(patch), patch.first_sample());
                rows.push(PatchRow {
                    reach,
                    tile: place,
                    first,
                    level: patch.level,
                    tile_level: level,
                    padding: [0; 2],
                });
            }
            if rows.len() < patches.len() {
                recorder.report(&Error::new(
                    "this frame sees more of a terrain in detail than the GPU has room for; lower its `detail`",
                ));
            }

            let uniform = TerrainUniform { number, ..terrain.uniform(view, &detail, eye, scale) };
            let rows = recorder.push_all(&rows);
            let bits =
                atlas.cover.as_ref().or(holes.map(|holes| &holes.bits)).map_or_else(|| rows.clone(), Slice::whole);
            for (has_holes, instances) in [false, true].into_iter().zip(&instances).filter(|(_, list)| !list.is_empty())
            {
                let patches: Arc<[_]> = instances[..].into();
                for (pass_index, pass) in wanted() {
                    let uniform = recorder.push(TerrainUniform { material: pass.row, ..uniform });
                    let mut state = PassState::clone(&pass.state);
                    state.pipeline.masked |= has_holes;
                    let bindings = bindings![
                        0 => uniform, 1 => atlas.levels, 2 => atlas.slopes, 3 => recorder.linear, 4 => rows, 5 => bits,
                        6 => uniform, 7 => uniform,
                    ];
                    draws.push(TerrainDraw {
                        state: Arc::new(state),
                        pass_index,
                        mirrored: shape.matrix.matrix3.determinant() < 0.0,
                        bindings: bindings.to_vec(),
                        patches: patches.clone(),
                    });
                }
            }
            let ground = draws.last().map(|draw| draw.bindings.clone()).filter(|_| view.casters_only == 0);
            let parts = ground.and_then(|ground| Some((ground, terrain.layers.clone()?)));
            layered.extend(parts.map(|(ground, layers)| LayeredTerrain {
                number,
                ground,
                layers,
                version: terrain.version,
            }));
        }
        (draws, layered)
    }
}

impl Placed {
    fn uniform(&self, view: &View, detail: &Detail, eye: DVec3, scale: Vec3) -> TerrainUniform {
        /// Far from a large terrain's centre, `f32` is too coarse for texture coordinates. They wrap after this many
        /// metres, which is a multiple of the usual texture sizes.
        const TEXTURE_PERIOD: f64 = 4608.0;

        let (surface, TerrainSurface { step, origin, .. }) = (&self.surface, &self.surface);
        let last = surface.size() - 1;
        let [lowest, highest] = surface.level_range().map(f64::from);
        // The shader measures from the sample nearest the eye, so its numbers are small where precision matters. Large
        // offsets are handled here, in double precision.
        let nearest = ((eye - origin) / step).round().max(DVec3::new(0.0, lowest, 0.0));
        let anchor = nearest.min(DVec3::new(last.x.into(), highest, last.y.into()));
        let anchor_local = origin + anchor * step;
        // A level terrain may have no vertical step.
        let per_metre = step.map(|step| if step == 0.0 { 0.0 } else { step.recip() });
        let columns = |axes: DMat3| [0, 1, 2].map(|axis| axes.col(axis).as_vec3().extend(0.0));
        let place = |matrix: DAffine3| (matrix.transform_point3(anchor_local) - view.eye.as_dvec3()).as_vec3();
        let (data, pattern) = (surface.data_region(), surface.pattern());
        let (cells, from_pattern) = ((data.last - data.first).as_dvec2(), anchor.xz() - pattern.first.as_dvec2());
        let in_pattern = (from_pattern + self.map_offset.as_dvec2() / step.xz()).as_vec2() * pattern.scale;
        let textured =
            (anchor_local + DVec3::new(self.map_offset.x.into(), 0.0, self.map_offset.y.into())) * scale.as_dvec3();
        let wraps = DVec3::new(1.0, 0.0, 1.0) * f64::from(surface.is_paged());
        TerrainUniform {
            to_map: (cells.recip().as_vec2(), ((anchor.xz() - data.first.as_dvec2()) / cells).as_vec2()).into(),
            to_pattern: (pattern.scale, in_pattern).into(),
            texture_origin: (textured - (textured / TEXTURE_PERIOD).round() * TEXTURE_PERIOD * wraps).as_vec3(),
            texture_period: if surface.is_paged() { TEXTURE_PERIOD as f32 } else { 0.0 },
            uv_origin: from_pattern.as_vec2(),
            stretch: pattern.stretch,
            is_paged: surface.is_paged().into(),
            unread: [0; 4],
            axes: columns(self.shape.matrix.matrix3),
            anchor_place: place(self.shape.matrix),
            previous_axes: columns(self.previous.matrix3),
            previous_place: place(self.previous).extend(0.0),
            to_samples: columns(DMat3::from_diagonal(per_metre) * self.shape.matrix.matrix3.inverse()),
            material: 0,
            anchor: anchor.as_vec3(),
            lowest: if step.y < 0.0 { highest } else { lowest } as f32,
            eye: (detail.eye().as_dvec3() - anchor_local).as_vec3(),
            relief: (self.surface.relief() / step.y) as f32,
            metres: scale,
            slope_unit: slope_unit(surface),
            step: step.as_vec3().extend(0.0),
            origin: anchor_local.as_vec3().extend(0.0),
            last,
            uv_scale: self.uv_scale,
            morph: Detail::MORPH,
            has_holes: self.shape.holes.is_some().into(),
            number: 0,
        }
    }
}

//! Culling of scatter: from one kind's plots to the draw commands for one view.
//!
//! The CPU picks the plots in view, and makes sure that their instances are on the GPU. A compute shader then culls
//! each instance, picks its LOD, and writes its matrix with the wind applied. From there on, the instance is an
//! ordinary mesh with an ordinary material. The code calls an LOD a *version*.

use bytemuck::Zeroable;
use glam::{Mat3A, UVec4, Vec2, Vec3, Vec4};
use orogen_core::Error;
use orogen_scene::{Aabb, Fill};
use orogen_terrain::{Plot, PlotTree, Scatter, TerrainLayer, upright_turn};

use super::{CullOptions, FOOTPRINT, HiZ, PYRAMID};
use crate::gpu::{COUNTERS, Gpu, Recorder, Resource, Slice, Wgsl};
use crate::scene::scatter::{Entry, Kind, MOST_TREADS, Resident};
use crate::scene::{MaterialPass, MeshRange, TerrainView};
use crate::surface::IMPOSTOR_VIEWS;
use crate::view::{VIEW, View};

pub(crate) static CULL_SCATTER: Wgsl = Wgsl {
    name: "cull scatter",
    parts: &[VIEW, COUNTERS, PYRAMID, FOOTPRINT, IMPOSTOR_VIEWS, include_str!("scatter.wgsl")],
};

/// Thinning starts where the spacing between instances is this many pixels.
const THINNEST: f32 = 3.0;
/// Instances smaller than this many pixels are culled.
const SMALLEST: f32 = 1.5;
/// The most that survivors of thinning are widened, as in `scatter.wgsl`.
const WIDEST: f32 = 2.5;
/// Each instance switches LOD at a random size, up to this many times the nominal size.
const SPREAD: f32 = 1.1;
/// The pixels in one part of a card. A GPU draws all parts at once, so a dispatch takes as long as one part does. A
/// software driver draws them one after another, and is quicker with fewer.
const PART_PIXELS: f32 = 64.0;
const MATRIX_BYTES: u64 = 48;
const COMMAND_WORDS: usize = 5;
/// A camera draws cut-outs in `BANDS` bands of distance, unless their LOD has room for more than `MOST_IN_BANDS`
/// instances.
const BANDS: u32 = 8;
const MOST_IN_BANDS: u32 = 1 << 16;

gpu_struct! {
    "Kind" in CULL_SCATTER.parts.concat();
    struct KindUniform {
        axes: [Vec4; 3],
        turn: [Vec4; 3],
        origin: Vec3,
        variation: f32,
        viewer: Vec3,
        least_distance: f32,
        extent: Vec3,
        is_flat: f32,
        lean: Vec2,
        thins_from: f32,
        end: f32,
        size: f32,
        version_count: u32,
        has_impostor: u32,
        entry_count: u32,
        most_pixels: f32,
        culls_hidden: u32,
        anchor: Vec2,
        versions: [UVec4; Scatter::MAX_LODS + 2],
        moved: Vec3,
        has_motion: u32,
        split_plane: Vec4,
        card_rows: u32,
        split_side: f32,
        command_count: u32,
        first_part: u32,
        most_parts: u32,
        rows_each: u32,
        tread_count: u32,
        part_pixels: f32,
        treads: [Vec4; MOST_TREADS],
        tints: [Vec4; TerrainLayer::MAX],
    }
}

gpu_struct! {
    "Entry" in CULL_SCATTER.parts.concat();
    struct EntryRow {
        first_command: u32,
        bands: u32,
        first_instance: u32,
        material: u32,
        triangles: u32,
        counted: u32,
    }
}

/// The indirect commands of one pass of one part.
pub(crate) struct ScatterDraw {
    pub range: MeshRange,
    pub pass: MaterialPass,
    pub pass_index: usize,
    /// The instance matrices of this frame and of the previous frame.
    pub matrices: [wgpu::Buffer; 2],
    pub visible: wgpu::Buffer,
    pub commands: wgpu::Buffer,
    pub offset: u64,
    pub count: u32,
}

/// The small cards of one kind's impostor in a view.
pub(crate) struct Cards {
    /// The bindings of `impostor_card.wgsl`.
    pub textures: Vec<(u32, Resource)>,
    pub matrices: [wgpu::Buffer; 2],
    /// The cards' parts are listed in this buffer from index `first`. There are at most `capacity`.
    pub visible: wgpu::Buffer,
    pub first: u32,
    pub capacity: u32,
    /// The word at index `counter` of this buffer holds the number of parts.
    pub commands: wgpu::Buffer,
    pub counter: u32,
}

/// The dispatch parameters of one kind. All kinds are culled in one compute pass.
struct Dispatch {
    bindings: Vec<(u32, Resource)>,
    plots: u32,
    entries: u32,
}

/// The scatter of all kinds in one view.
#[derive(Default)]
pub(crate) struct ScatterList {
    pub draws: Vec<ScatterDraw>,
    pub cards: Vec<Cards>,
    dispatches: Vec<Dispatch>,
}

impl ScatterList {
    /// Records the culling of every kind that was added.
    pub fn dispatch(&self, recorder: &mut Recorder) {
        if self.dispatches.is_empty() {
            return;
        }
        let pass = &mut recorder.compute_pass("cull scatter");
        for it in &self.dispatches {
            recorder.set_kernel(pass, &CULL_SCATTER, "cull", &it.bindings);
            pass.dispatch_workgroups(Plot::CAPACITY / 64, it.plots, 1);
        }
        for it in &self.dispatches {
            recorder.set_kernel(pass, &CULL_SCATTER, "tally", &it.bindings);
            pass.dispatch_workgroups(it.entries.div_ceil(64), 1, 1);
        }
    }
}

pub(crate) struct ScatterJob<'a> {
    pub view: &'a View,
    pub uniform: &'a Slice,
    pub source: TerrainView<'a>,
    pub options: CullOptions<'a>,
    pub hi_z: &'a HiZ,
    pub all_wireframe: bool,
}

/// The distances that decide one kind's detail for one viewer.
struct Distances {
    /// The angle of a pixel.
    pixel: f32,
    /// For an orthographic viewer, the distance that every instance is treated as having.
    flat_distance: Option<f32>,
    thins_from: f32,
    /// The distance at which even the largest instances disappear.
    end: f32,
}

impl ScatterJob<'_> {
    fn distances(&self, kind: &Kind) -> Distances {
        /// The height of a 60° view one metre ahead.
        const USUAL_LENS: f32 = 1.155;

        let (TerrainView { detail_of: viewer, detail, .. }, scatter) = (self.source, &kind.setting.scatter);
        let flat_distance = viewer.is_orthographic().then(|| 2.0 * viewer.half_height / USUAL_LENS);
        let pixel = (viewer.detail_pixel(detail) / flat_distance.unwrap_or(1.0)).max(2e-4);
        let axes = kind.setting.matrix.matrix3;
        let spacing = kind.placer.spacing() * (axes.x_axis.length() * axes.z_axis.length()).sqrt();
        let too_small = kind.extent.longest_side() * scatter.scale[1] / (SMALLEST * pixel);
        Distances {
            pixel,
            flat_distance,
            thins_from: spacing / (THINNEST * pixel),
            end: scatter.distance.unwrap_or(too_small),
        }
    }

    /// Caps the size in pixels by which LODs are picked. A cascade needs no more detail than its texels show. An
    /// impostor has more texels than it is ever shown with, so shadows can switch to it sooner.
    fn most_pixels(&self, kind: &Kind) -> f32 {
        let is_cascade = self.view.casters_only == 1 && self.view.is_orthographic();
        if is_cascade { 0.5 * kind.extent.longest_side() * self.view.pixels_per_metre(1.0) } else { 1e30 }
    }

    /// Returns the plots in view with their distances, nearest first. With `is_all_around`, returns the plots in all
    /// directions.
    fn plots(&self, kind: &Kind, tree: &mut PlotTree, distances: &Distances, is_all_around: bool) -> Vec<(Plot, f32)> {
        let (extent, setting) = (kind.extent, &kind.setting);
        let tallest = (extent.middle.abs() + extent.reach()) * setting.scatter.scale[1];
        let margin =
            tallest * (1.0 + 2.0 * kind.lean().length()) + (WIDEST - 1.0) * extent.radius * setting.scatter.scale[1];
        let (split_plane, split_side) = self.options.casters.split();
        let distance_to = |bounds: &Aabb| {
            let bounds = bounds.transformed(&setting.matrix);
            let distance = distances.flat_distance.unwrap_or(bounds.distance_to(self.source.detail_of.eye));
            let distance = distance.max(self.source.from_distance * f32::from(distances.flat_distance.is_none()));
            let grown = bounds.grown(margin);
            let across = split_plane.truncate().abs().dot(grown.half_size().into());
            let beyond = split_plane.dot((Vec3::from(grown.center()) - self.view.eye).extend(1.0));
            let is_seen = || self.view.sees(&grown) && beyond * split_side >= -across;
            (if is_all_around { distance < 1.15 * distances.end } else { distance < distances.end && is_seen() })
                .then_some(distance)
        };
        let mut plots = Vec::new();
        kind.placer.select(tree, distances.thins_from, &distance_to, &mut |plot, bounds, distance| {
            // The ground's finest level ends where its cells are 3 pixels wide.
            let cell = 3.0 * distances.pixel * distance / setting.matrix.matrix3.x_axis.length();
            let plot = Plot { ground_level: kind.placer.ground_level(cell), ..plot };
            let depth = || self.source.detail_of.depth_of(setting.matrix.transform_point3(bounds.center().into()));
            plots.push((plot, distances.flat_distance.map_or(distance, |_| depth())));
        });
        plots.sort_by(|a, b| a.1.total_cmp(&b.1));
        if let Some(distance) = distances.flat_distance {
            // An orthographic view along the ground would select plots without limit, so cap their number.
            let most = (2.0 * (self.source.detail_of.size.max(Vec2::new(1280.0, 720.0)) / THINNEST).element_product())
                as u32
                / Plot::CAPACITY;
            plots.truncate(most as usize * (self.source.detail.powi(2).ceil() as usize));
            plots.iter_mut().for_each(|plot| plot.1 = distance);
        }
        plots
    }

    pub fn add(&self, recorder: &mut Recorder, kind: &Kind, resident: &mut Resident, list: &mut ScatterList) {
        let distances = self.distances(kind);
        let Resident { pool, tree, lists, moved, frame, .. } = resident;
        let plots = self.plots(kind, tree, &distances, false);
        let bare = |plots: &[(Plot, f32)]| Vec::from_iter(plots.iter().map(|(plot, _)| *plot));
        let found = pool.require(recorder, &kind.placer, &bare(&plots), *frame, kind.streams);
        if kind.streams && self.options.color > 0 && distances.flat_distance.is_none() {
            let is_due = kind.has_turn(*frame);
            pool.prefetch(&kind.placer, is_due.then(|| bare(&self.plots(kind, tree, &distances, true))), *frame);
        }

        // Each LOD gets room for every instance that may be near enough to use it.
        let size = kind.extent.longest_side() / distances.pixel;
        let finest_at = |distance: f32| {
            let pixels = 1.01 * SPREAD * (size / distance).min(self.most_pixels(kind)) * kind.setting.scatter.scale[1];
            kind.versions.iter().rposition(|version| pixels < version.below).unwrap_or(0)
        };
        let (mut rows, mut capacities, mut matrix_count, mut list_length) =
            (Vec::new(), vec![0; kind.versions.len()], 0, 0);
        for (&(_, distance), found) in plots.iter().zip(found) {
            let finest = finest_at(distance);
            let entries: usize = kind.versions[finest..].iter().map(|version| version.entries.len()).sum();
            let fits = |&(_, count): &(u32, u32)| {
                (u64::from(matrix_count + count * kind.rows_each()) * MATRIX_BYTES)
                    .max(8 * (list_length + u64::from(count) * entries as u64))
                    <= Gpu::MAX_BINDING
            };
            let Some((first, count)) = found.filter(fits) else {
                recorder.report(&Error::new(format!(
                    "this frame sees more of scatter[{}] than the GPU's buffers hold, which is at most 2.7 million instances; give it a shorter `distance`",
                    kind.key.1
                )));
                break;
            };
            rows.extend((count > 0).then_some([first, count, matrix_count, 0]));
            capacities[finest..].iter_mut().for_each(|capacity| *capacity += count);
            (matrix_count, list_length) =
                (matrix_count + count * kind.rows_each(), list_length + u64::from(count) * entries as u64);
        }
        if rows.is_empty() || list_length == 0 {
            return;
        }

        let mut uniform = self.uniform(kind, &distances, size);
        let (mut entries, mut words, mut first_instance) = (Vec::new(), Vec::new(), 0);
        for ((version, capacity), row) in kind.versions.iter().zip(&capacities).zip(&mut uniform.versions) {
            *row = UVec4::new(version.below.to_bits(), entries.len() as u32, version.entries.len() as u32, *capacity);
            for entry in &version.entries {
                let state = &entry.pass.state;
                let depth_uses = self.options.depth * u32::from(entry.pass_index == 0 && state.casts_shadows);
                let is_counted = std::ptr::eq(entry, &version.entries[0]);
                let triangles = entry.range.triangles() * (self.options.color + depth_uses);
                let is_wire = self.all_wireframe || state.pipeline.fill == Fill::Wireframe;
                let is_card = state.program.built_in.is_some();
                let is_cut_out =
                    self.options.color > 0 && state.pipeline.masked && !state.blended && !is_wire && !is_card;
                let banded_length = list_length + u64::from((BANDS - 1) * capacity);
                let has_room = *capacity <= MOST_IN_BANDS && 8 * banded_length <= Gpu::MAX_BINDING / 2;
                let bands = if is_cut_out && has_room { BANDS } else { 1 };
                list_length += u64::from((bands - 1) * capacity);
                let first_command = (words.len() / COMMAND_WORDS) as u32;
                let counted = self.options.color * u32::from(is_counted);
                entries.push(EntryRow {
                    first_command,
                    bands,
                    first_instance,
                    material: entry.pass.row,
                    triangles,
                    counted,
                });
                for _ in 0..bands {
                    words.extend(entry.range.command(is_wire, first_instance));
                    first_instance += capacity;
                }
            }
        }
        (uniform.entry_count, uniform.command_count) = (entries.len() as u32, (words.len() / COMMAND_WORDS) as u32);
        // Two counters: of the small cards' parts, and of the small cards.
        words.extend([0; 2]);
        let textures = kind.impostor.as_ref().filter(|_| self.options.lists_cards);
        // Reserve a part for each card, and enough extra parts to cover the view many times. Cards that do not fit are
        // drawn as triangles.
        uniform.part_pixels = if recorder.gpu.is_software() { 4.0 * PART_PIXELS } else { PART_PIXELS };
        let extra_parts = 8.0 * self.view.size.element_product() / uniform.part_pixels;
        let wanted = u64::from(capacities[capacities.len() - 1]) + extra_parts as u64;
        let most_parts = textures.map_or(0, |_| wanted.min((Gpu::MAX_BINDING / 8 - list_length) / 2));
        (uniform.first_part, uniform.most_parts) = (list_length as u32, most_parts as u32);
        let matrix_bytes = u64::from(matrix_count) * MATRIX_BYTES;
        let fades = self.options.fades && kind.versions.len() > 1 && 2 * matrix_bytes <= Gpu::MAX_BINDING;
        (uniform.card_rows, uniform.moved) = (if fades { matrix_count } else { 0 }, *moved);
        for matrices in &mut lists.matrices[..1 + usize::from(self.options.has_motion)] {
            recorder.gpu.reserve("scatter in view", matrices, matrix_bytes << u32::from(fades));
        }
        recorder.gpu.reserve("scatter in view", &mut lists.visible, 8 * (list_length + 2 * most_parts));
        recorder.gpu.reserve("scatter in view", &mut lists.commands, size_of_val(&words[..]) as u64);
        recorder.write_in_order(&lists.commands, 0, &words);

        let settings = recorder.push(uniform);
        let (plots, table) = (recorder.push_all(&rows), recorder.push_all(&entries));
        let bindings = bindings![
            0 => self.uniform, 1 => settings, 2 => plots, 3 => pool.instances, 4 => table,
            5 => lists.commands, 6 => lists.visible, 7 => lists.matrices[0], 8 => lists.matrices[1],
            11 => recorder.counters, 12 => self.hi_z.levels, 13 => self.hi_z.words,
        ];
        list.dispatches.push(Dispatch {
            bindings: bindings.to_vec(),
            plots: rows.len() as u32,
            entries: uniform.entry_count,
        });
        list.cards.extend(textures.map(|textures| Cards {
            textures: textures.clone(),
            matrices: lists.matrices.clone(),
            visible: lists.visible.clone(),
            first: uniform.first_part,
            capacity: uniform.most_parts,
            commands: lists.commands.clone(),
            counter: words.len() as u32 - 2,
        }));

        let all = kind
            .versions
            .iter()
            .enumerate()
            .flat_map(|(index, version)| version.entries.iter().map(move |entry| (index, entry)));
        let draws =
            entries.iter().zip(all).filter(|(_, (version, _))| capacities[*version] > 0).map(|(row, (_, entry))| {
                ScatterDraw {
                    range: entry.range,
                    pass: entry.pass.clone(),
                    pass_index: entry.pass_index,
                    matrices: lists.matrices.clone(),
                    visible: lists.visible.clone(),
                    commands: lists.commands.clone(),
                    offset: 4 * COMMAND_WORDS as u64 * u64::from(row.first_command),
                    count: row.bands,
                }
            });
        list.draws.extend(draws);
    }

    fn uniform(&self, kind: &Kind, distances: &Distances, size: f32) -> KindUniform {
        let (matrix, extent) = (kind.setting.matrix, kind.extent);
        let columns = |axes: Mat3A| [0, 1, 2].map(|axis| axes.col(axis).extend(0.0));
        let (split_plane, split_side) = self.options.casters.split();
        let entries = || kind.versions.iter().flat_map(|version| &version.entries);
        let is_plain = |entry: &Entry| entry.pass.state.is_plain() && entry.range.elements.are_triangles();
        KindUniform {
            axes: columns(matrix.matrix3),
            turn: columns(Mat3A::from_quat(upright_turn(&matrix.as_daffine3()))),
            origin: matrix.translation.into(),
            variation: kind.setting.scatter.variation.unwrap_or(0.0),
            viewer: self.source.detail_of.eye,
            least_distance: distances.flat_distance.unwrap_or(self.source.from_distance),
            extent: Vec3::new(extent.radius, extent.half_height, extent.middle),
            is_flat: distances.flat_distance.is_some().into(),
            lean: kind.lean(),
            anchor: kind.anchor,
            thins_from: distances.thins_from,
            end: distances.end,
            size,
            most_pixels: self.most_pixels(kind),
            version_count: kind.versions.len() as u32,
            has_impostor: kind.impostor.is_some().into(),
            culls_hidden: (self.options.phase.pyramid().is_some() && entries().all(is_plain)).into(),
            has_motion: self.options.has_motion.into(),
            split_plane,
            split_side,
            rows_each: kind.rows_each(),
            // Shadow maps are kept while characters walk, so their plants stay upright.
            tread_count: if self.view.casters_only == 1 { 0 } else { kind.treads.len() as u32 },
            treads: std::array::from_fn(|index| kind.treads.get(index).copied().unwrap_or_default()),
            tints: std::array::from_fn(|layer| *kind.tints.get(layer).or(kind.tints.last()).unwrap_or(&Vec4::ONE)),
            ..KindUniform::zeroed()
        }
    }
}

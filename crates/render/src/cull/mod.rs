//! GPU-driven culling: frustum, small-object and two-phase [Hi-Z occlusion culling](hi_z) in compute, which fills the
//! indirect draw commands for one view.
//!
//! [`Culler`] culls the scene's objects, [`BoxCuller`] skinned meshes and terrain patches, and [`ScatterJob`] scatter.
//! All views share one set of commands and one instance list, so each view must be drawn before the next is culled.

mod boxes;
mod hi_z;
mod scatter;

use glam::Vec4;
use wgpu::BufferUsages as Usage;

pub(crate) use boxes::{BoxCuller, CULL_BOXES};
pub(crate) use hi_z::{HiZ, REDUCE};
pub(crate) use scatter::{CULL_SCATTER, Cards, ScatterDraw, ScatterJob, ScatterList};

use crate::gpu::{COUNTERS, Gpu, Recorder, Slice, Wgsl};
use crate::scene::GpuScene;
use crate::surface::PassState;
use crate::view::VIEW;

const PYRAMID: &str = include_str!("pyramid.wgsl");
const FOOTPRINT: &str = include_str!("footprint.wgsl");
pub(crate) static CULL: Wgsl =
    Wgsl { name: "cull", parts: &[VIEW, COUNTERS, PYRAMID, FOOTPRINT, include_str!("cull.wgsl")] };

/// How a view is culled, and how the result will be drawn.
#[derive(Clone, Copy)]
pub(crate) struct CullOptions<'a> {
    /// How many depth passes and colour passes will draw the result, for the triangle count.
    pub depth: u32,
    pub color: u32,
    /// MSAA sample count, for small-object culling. 0 disables it.
    pub samples: u32,
    pub phase: Phase<'a>,
    /// Whether the passes write motion vectors.
    pub has_motion: bool,
    /// Whether scatter cross-fades between its LODs. The dither needs temporal antialiasing to smooth it.
    pub fades: bool,
    /// Whether small impostor cards go on a separate list, to be rasterized in compute.
    pub lists_cards: bool,
    pub casters: Casters,
}

impl CullOptions<'_> {
    pub const DEPTH: Self = Self {
        depth: 1,
        color: 0,
        samples: 1,
        phase: Phase::Only,
        has_motion: false,
        fades: false,
        lists_cards: false,
        casters: Casters::All,
    };
}

/// Which shadow casters to keep. A cascade draws the scatter that is far from its receivers in a separate pass. The
/// dividing plane is measured from the view's eye, and faces the light.
#[derive(Clone, Copy)]
pub(crate) enum Casters {
    All,
    /// All but terrain and scatter.
    Objects,
    /// All but the scatter that lies wholly beyond the plane.
    Near(Vec4),
    /// Only the scatter that lies wholly beyond the plane.
    Distant(Vec4),
}

impl Casters {
    /// `split_plane` and `split_side` of `scatter.wgsl`.
    fn split(self) -> (Vec4, f32) {
        match self {
            Self::All | Self::Objects => (Vec4::ZERO, 0.0),
            Self::Near(plane) => (plane, -1.0),
            Self::Distant(plane) => (plane, 1.0),
        }
    }
}

/// The phase of [occlusion culling](hi_z).
#[derive(Clone, Copy)]
pub(crate) enum Phase<'a> {
    /// There is no occlusion culling.
    Only,
    /// The occluders, and all passes with a negative order.
    Early(&'a HiZ),
    /// Everything that is not hidden, except the occluders.
    Late(&'a HiZ),
    /// Everything that is not hidden, including the occluders. For a camera whose early phase drew only depth.
    AllVisible(&'a HiZ),
}

impl<'a> Phase<'a> {
    /// The pyramid to test against, once it is built.
    pub fn pyramid(self) -> Option<&'a HiZ> {
        if let Self::Late(hi_z) | Self::AllVisible(hi_z) = self { Some(hi_z) } else { None }
    }

    /// Whether this phase draws a material pass of something that is an occluder at any size, such as terrain.
    pub fn has_pass(self, pass_index: usize, state: &PassState) -> bool {
        let is_occluder = pass_index == 0 && state.occludes();
        match self {
            Self::Only | Self::AllVisible(_) => true,
            Self::Early(_) => is_occluder || state.is_first(),
            Self::Late(_) => !is_occluder,
        }
    }
}

gpu_struct! {
    "Job" in CULL.parts.concat();
    struct Job {
        chunks: u32,
        batches: u32,
        depth_uses: u32,
        color_uses: u32,
        lod_error: f32,
        phase: u32,
        sample_density: f32,
    }
}

pub(crate) struct Culler {
    dispatch: wgpu::Buffer,
    visible_chunks: wgpu::Buffer,
    /// A placeholder to bind for views without occlusion culling.
    no_hi_z: HiZ,
}

impl Culler {
    pub const KERNELS: [&str; 4] = ["reset", "cull_chunks", "cull_members", "tally"];

    pub fn new(gpu: &Gpu) -> Self {
        Self {
            dispatch: gpu.buffer("chunk dispatch", 12, Usage::STORAGE | Usage::INDIRECT),
            visible_chunks: gpu.buffer("visible chunks", 256, Usage::STORAGE),
            no_hi_z: HiZ::new(gpu),
        }
    }

    /// A phase's Hi-Z buffer, or something to bind in its place.
    pub fn hi_z<'a>(&'a self, phase: Phase<'a>) -> &'a HiZ {
        match phase {
            Phase::Only => &self.no_hi_z,
            Phase::Early(hi_z) | Phase::Late(hi_z) | Phase::AllVisible(hi_z) => hi_z,
        }
    }

    /// Fills the commands of the scene's batches.
    pub fn cull(
        &mut self,
        recorder: &mut Recorder,
        scene: &GpuScene,
        view: &Slice,
        options: CullOptions,
        lod_error: f32,
    ) {
        let (chunks, draws, batches) = (&scene.chunks, &scene.groups.draws, &scene.groups.batches);
        if batches.runs.is_empty() {
            return;
        }
        let (chunk_count, batch_count) = (chunks.boxes.len() as u32, batches.table.len() as u32);
        recorder.gpu.reserve("visible chunks", &mut self.visible_chunks, 4 * u64::from(chunk_count));
        let job = recorder.push(Job {
            chunks: chunk_count,
            batches: batch_count,
            depth_uses: options.depth,
            color_uses: options.color,
            lod_error,
            phase: match options.phase {
                Phase::Only => 0,
                Phase::Early(_) => 1,
                Phase::Late(_) => 2,
                Phase::AllVisible(_) => 3,
            },
            // The standard pattern of n samples has one in each of n rows and n columns.
            sample_density: options.samples as f32,
        });
        let hi_z = self.hi_z(options.phase);
        let bindings = bindings![
            0 => view, 1 => job, 2 => chunks.boxes, 3 => chunks.matrices, 4 => chunks.instances, 5 => draws,
            6 => batches.table, 7 => self.dispatch, 8 => self.visible_chunks, 9 => batches.commands,
            10 => batches.visible, 11 => recorder.counters, 12 => hi_z.levels, 13 => hi_z.words,
        ];
        let pass = &mut recorder.compute_pass("cull");
        for (entry, threads) in
            Self::KERNELS.into_iter().zip([Some(batch_count), Some(chunk_count), None, Some(batch_count)])
        {
            recorder.set_kernel(pass, &CULL, entry, bindings);
            match threads {
                Some(threads) => pass.dispatch_workgroups(threads.div_ceil(64), 1, 1),
                None => pass.dispatch_workgroups_indirect(&self.dispatch, 0),
            }
        }
    }
}

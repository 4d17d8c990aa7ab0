//! Draw lists: drawing the scene's meshes, terrain and scatter from any point of view.
//!
//! A stage has a [`Drawer`] [cull](Drawer::cull) the scene for a view, which gives a list of draw calls. The stage then
//! begins a render pass and [draws](Drawer::draw) those calls. Through the drawer it can read the scene but not change
//! it.

mod encode;
mod impostors;
mod lines;
mod list;
mod pipeline_cache;
mod pipelines;

use orogen_terrain::PATCH_CELLS;

pub(crate) use lines::Lines;
pub(crate) use list::{Blended, DrawCall, DrawList};
use pipeline_cache::PipelineCache;
pub(crate) use pipelines::{Forward, Target};
#[cfg(test)]
pub(crate) use {impostors::BAKE, lines::LINES};

use crate::cull::{BoxCuller, Culler};
use crate::gpu::Recorder;
use crate::scene::{GpuScene, TerrainView};
use crate::settings::FrameInfo;
use crate::surface::Layouts;
use crate::view::View;

/// What drawing keeps from frame to frame, whichever world it draws.
pub(crate) struct DrawResources {
    wire_indices: encode::WireIndices,
    pub layouts: Layouts,
    pipelines: PipelineCache,
    culler: Culler,
    posed_culler: BoxCuller,
    patch_culler: BoxCuller,
    /// The terrain draw calls whose early phase may have left patches for the late phase.
    postponed: Vec<DrawCall>,
    patch_indices: wgpu::Buffer,
}

impl DrawResources {
    pub fn new(recorder: &mut Recorder) -> Self {
        let layouts = Layouts::new(&recorder.gpu);
        let indices = patch_indices();
        let patch_indices =
            recorder.gpu.buffer("terrain patch", size_of_val(&indices[..]) as u64, wgpu::BufferUsages::INDEX);
        recorder.write(&patch_indices, 0, &indices);
        let (culler, posed_culler) = (Culler::new(&recorder.gpu), BoxCuller::new(&recorder.gpu));
        Self {
            wire_indices: Default::default(),
            pipelines: PipelineCache::new(layouts.clone()),
            layouts,
            culler,
            posed_culler,
            patch_culler: BoxCuller::new(&recorder.gpu),
            postponed: Vec::new(),
            patch_indices,
        }
    }

    pub fn end_frame(&mut self, recorder: &mut Recorder) {
        self.pipelines.end_frame(recorder);
    }
}

/// The triangles of a terrain's patch, which are those of `corner_vertex` in `terrain.wgsl`.
///
/// They are listed in narrow strips. A GPU shares only the last few dozen vertices between triangles, so with whole rows
/// it would shade each vertex twice.
fn patch_indices() -> Vec<u32> {
    const STRIP_CELLS: u32 = 7;

    let side = PATCH_CELLS + 1;
    let mut cells = Vec::from_iter((0..PATCH_CELLS * PATCH_CELLS).map(|cell| (cell % PATCH_CELLS, cell / PATCH_CELLS)));
    cells.sort_by_key(|(x, _)| x / STRIP_CELLS);
    cells.iter().flat_map(|(x, y)| [0, side, 1, 1, side, side + 1].map(|corner| y * side + x + corner)).collect()
}

/// Culls and draws one frame's scene.
pub(crate) struct Drawer<'a> {
    pub frame: FrameInfo,
    /// Culling streams in the terrain tiles and scatter plots that a view needs, and changes nothing else.
    scene: &'a mut GpuScene,
    resources: &'a mut DrawResources,
}

impl<'a> Drawer<'a> {
    pub fn new(frame: FrameInfo, scene: &'a mut GpuScene, resources: &'a mut DrawResources) -> Self {
        Self { frame, scene, resources }
    }

    pub fn scene(&self) -> &GpuScene {
        self.scene
    }

    pub fn layouts(&self) -> &Layouts {
        &self.resources.layouts
    }

    /// Announces the targets that a camera is about to draw to: `opaque` for materials that can be deferred, and
    /// `forward` for the rest. A material's pipelines for both are then compiled in parallel, as soon as any pass uses
    /// the material.
    pub fn expect_targets(&mut self, opaque: Option<Target>, forward: Option<Target>) {
        self.resources.pipelines.expected = [opaque, forward];
    }

    /// Whether occlusion culling is enabled, and the scene is large enough for it to pay off.
    pub fn culls_hidden(&self) -> bool {
        /// With fewer triangles, drawing them all is quicker than culling them.
        const FEWEST_TRIANGLES: u64 = 20_000;

        let triangles = self.scene.groups.batches.triangles + self.scene.poses.triangles();
        self.frame.settings.occlusion_culling
            && !self.frame.is_wireframe()
            && (triangles >= FEWEST_TRIANGLES || !self.scene.scatters.is_empty())
    }

    /// See [`TerrainView`].
    pub fn detail_of<'v>(&self, detail_of: &'v View, from_distance: f32) -> TerrainView<'v> {
        TerrainView { detail_of, from_distance, detail: self.frame.settings.terrain_detail }
    }

    /// Fills in the fields of a view for a shadow pass.
    pub fn shadow_view(&self, view: View) -> View {
        let origin = self.scene.origin.position.as_vec3();
        let mut view = View { time: self.frame.time, origin, casters_only: 1, ..view };
        if !self.frame.settings.frustum_culling {
            view.open_planes(false);
        }
        view
    }
}

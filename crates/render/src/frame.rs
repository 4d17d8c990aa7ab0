//! What every pass of a frame is handed.

use crate::cull::Uses;
use crate::gpu::Recorder;
use crate::scene::{GpuScene, TerrainView};
use crate::surface::{DrawList, Surfaces, Target};
use crate::view::View;
use crate::{RenderSettings, ViewMode};

pub(crate) struct Frame<'a> {
    pub recorder: &'a mut Recorder,
    pub scene: &'a mut GpuScene,
    pub surfaces: &'a mut Surfaces,
    pub settings: RenderSettings,
    /// Seconds of game time.
    pub time: f32,
}

impl Frame<'_> {
    /// Wireframe has no faces to cast shadows with.
    pub fn draws_shadows(&self) -> bool {
        self.settings.view != ViewMode::Wireframe
    }

    /// The metres of swaying that shadows have to follow. A running game with no effects has them stand still.
    pub fn swayed(&self) -> f64 {
        if self.settings.effects || !self.surfaces.is_live() { self.scene.disturbances.swayed } else { 0.0 }
    }

    /// Of shadow maps that lag by these texels behind the wind or a sun that turns, those from this lag up are drawn
    /// again. In a running game that is the one that lags most, once that could show through the filter; for a picture, all.
    pub fn lag_to_redraw(&self, lags: impl Iterator<Item = f32>) -> f32 {
        if self.surfaces.is_live() { lags.fold(1.5, f32::max) } else { f32::MIN_POSITIVE }
    }

    /// Whether occlusion culling is right for the scene's materials, and has enough to work on.
    pub fn culls_hidden(&self) -> bool {
        /// Fewer are drawn in less time than it takes to find the hidden ones.
        const FEWEST_TRIANGLES: u64 = 20_000;

        self.settings.occlusion_culling
            && !self.surfaces.all_wireframe
            && self.scene.groups.batches.triangles >= FEWEST_TRIANGLES
            && !self.scene.resources.any_depends_on_order()
    }

    /// Completes a camera's view.
    pub fn for_camera(&self, view: View) -> View {
        let mut view = View { time: self.time, origin: self.scene.origin.position.as_vec3(), ..view };
        if !self.settings.frustum_culling || self.scene.groups.any_unclipped() || self.scene.terrains.any_unclipped() {
            view.open_planes(self.settings.frustum_culling);
        }
        view
    }

    /// Completes a light's view.
    pub fn for_shadows(&self, view: View) -> View {
        let mut view = View { time: self.time, origin: self.scene.origin.position.as_vec3(), casters_only: 1, ..view };
        if !self.settings.frustum_culling {
            view.open_planes(false);
        }
        view
    }

    pub fn terrain_view<'v>(&self, detail_of: &'v View, from_distance: f32) -> TerrainView<'v> {
        TerrainView { detail_of, from_distance, detail: self.settings.terrain_detail.clamp(0.1, 4.0) }
    }

    /// See [`Surfaces::prepare`], and [`TerrainView`] for the pair.
    pub fn prepare(&mut self, view: &View, (detail_of, from_distance): (&View, f32), uses: Uses) -> DrawList {
        let terrain = self.terrain_view(detail_of, from_distance);
        let keeps_small = !self.settings.small_object_culling || self.surfaces.all_wireframe;
        let uses = Uses { samples: if keeps_small { 0 } else { uses.samples }, ..uses };
        self.surfaces.prepare(self.recorder, self.scene, view, terrain, uses)
    }

    /// See [`Surfaces::draw`].
    pub fn draw(&mut self, pass: &mut wgpu::RenderPass, list: &DrawList, view: &View, target: Target) {
        self.surfaces.draw(self.recorder, pass, self.scene, list, view, target);
    }
}

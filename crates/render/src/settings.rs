//! What the renderer shows, and switches for its optimisations.

use glam::UVec2;
use orogen_scene::{Graphics, Quality};
use serde::{Deserialize, Serialize};

/// What the renderer shows: the lit scene or a debug view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ViewMode {
    /// The finished picture.
    #[default]
    Lit,
    /// Base colour.
    Albedo,
    /// The world-space shading normal.
    Normal,
    /// Metres along the camera's forward axis.
    Depth,
    /// Every material as wireframe, without shadows.
    Wireframe,
    /// The lit picture, tinted by which of the sun's shadow cascades is used.
    Cascades,
    /// The sun's cascades on the left and the atlas of the other lights on the right.
    ShadowMaps,
    /// A heat map of the point and spot lights that each pixel considers: black for none, then blue, green at 8, and
    /// red at 32 or more.
    LightCounts,
}

impl ViewMode {
    /// Every mode, under its name on the command line.
    pub const ALL: [(&str, Self); 8] = [
        ("lit", Self::Lit),
        ("albedo", Self::Albedo),
        ("normal", Self::Normal),
        ("depth", Self::Depth),
        ("wireframe", Self::Wireframe),
        ("cascades", Self::Cascades),
        ("shadow-maps", Self::ShadowMaps),
        ("light-counts", Self::LightCounts),
    ];

    /// Whether this is a data view, whose pixels hold raw values that are not lit, blended or antialiased.
    pub(crate) fn is_data(self) -> bool {
        matches!(self, Self::Albedo | Self::Normal | Self::Depth)
    }
}

/// Settings of a [`Renderer`](crate::Renderer).
///
/// The settings from `frustum_culling` on switch optimisations, which change the cost but not the picture. They exist
/// to test that, and to measure what each optimisation saves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RenderSettings {
    /// The lit scene or a debug view. Default: lit.
    pub view: ViewMode,
    /// The preset, unless the game has [chosen one](orogen_scene::Graphics::quality). The next four settings apply on
    /// top of it. Default: high.
    pub quality: Quality,
    /// Multiplies each camera's `render_scale`, from 0.1 to 1. The sun's shadows get coarser with it. Default: 1.
    pub resolution: f32,
    /// Multiplies the number of terrain cells along each side of the picture, and the screen size by which scatter
    /// picks its LOD, from 0.1 to 4. Default: 1, which is a cell for each 3 to 6 pixels, and more on rough ground.
    pub terrain_detail: f32,
    /// Divides the error that a mesh's LODs may have on screen, which is half a pixel. It is at least 0.1, and infinity
    /// disables LODs. Default: 1.
    pub mesh_detail: f32,
    /// Enables the antialiasing, indirect light, ambient occlusion, bloom and blurs that cameras ask for. It also
    /// enables reflections in water, and shadows that sway in the wind in live frames. Default: on.
    pub effects: bool,
    /// About how many bytes of new meshes and images a live frame uploads. An object appears once all of its assets are
    /// uploaded. A world's first frame, and a picture that is read back, have no limit. Default: 16 MiB.
    pub upload_budget: u64,
    /// Whether frames have a [`FrameProfile`](crate::FrameProfile). Default: off.
    pub profile: bool,
    /// Culls what is outside a view. Default: on.
    pub frustum_culling: bool,
    /// Culls objects that are hidden behind other objects or terrain. Default: on.
    pub occlusion_culling: bool,
    /// Culls objects so small that they fall between a view's samples. Default: on.
    pub small_object_culling: bool,
    /// Shades each pixel with only the lights that can reach it. Default: on.
    pub light_clustering: bool,
    /// Keeps shadow maps in which nothing changed. Default: on.
    pub shadow_caching: bool,
    /// Keeps the blended layers of terrain from one live frame to the next. Default: `None`, which is on except on
    /// the software driver, where reading the cache costs as much as blending.
    pub terrain_caching: Option<bool>,
    /// Rasterizes the smallest particles of a large system in compute. Default: `None`, which is on except on the
    /// software driver, where triangles are quicker.
    pub particle_splatting: Option<bool>,
    /// Builds shaders with only the lighting that a frame uses. Default: on.
    pub shader_specialization: bool,
}

impl Default for RenderSettings {
    fn default() -> Self {
        Self {
            view: ViewMode::Lit,
            quality: Quality::High,
            resolution: 1.0,
            terrain_detail: 1.0,
            mesh_detail: 1.0,
            effects: true,
            upload_budget: 16 << 20,
            profile: false,
            frustum_culling: true,
            occlusion_culling: true,
            small_object_culling: true,
            light_clustering: true,
            shadow_caching: true,
            terrain_caching: None,
            particle_splatting: None,
            shader_specialization: true,
        }
    }
}

impl RenderSettings {
    /// Applies a game's `Graphics` and the quality preset to these settings, for an output of `size` pixels.
    pub(crate) fn with_graphics(self, graphics: Graphics, size: UVec2, is_software: bool) -> Self {
        let quality = graphics.quality.unwrap_or(self.quality);
        let low_pixels = if is_software { 640.0 * 360.0 } else { 1280.0 * 720.0 };
        let (resolution, terrain_detail, mesh_detail) = match quality {
            Quality::Low => ((low_pixels / size.as_vec2().element_product()).sqrt().min(1.0), 0.22, 0.5),
            Quality::Medium => (0.75, 0.7, 0.7),
            Quality::High => (1.0, 1.0, 1.0),
            Quality::Ultra => (1.0, 1.5, 2.0),
        };
        Self {
            quality,
            resolution: (self.resolution.min(1.0) * resolution * graphics.render_scale).clamp(0.1, 1.0),
            terrain_detail: (self.terrain_detail * terrain_detail).clamp(0.1, 4.0),
            mesh_detail: (self.mesh_detail * mesh_detail).max(0.1),
            effects: self.effects && quality > Quality::Low,
            ..self
        }
    }

    /// The stride of the wave grid: it keeps one line in this many.
    pub(crate) fn wave_stride(&self) -> u32 {
        match self.quality {
            Quality::Low => 3,
            Quality::Medium => 2,
            Quality::High | Quality::Ultra => 1,
        }
    }

    /// The width in pixels below which decals are culled.
    pub(crate) fn smallest_decal(&self) -> f32 {
        match self.quality {
            Quality::Low => 6.0,
            Quality::Medium => 3.0,
            Quality::High | Quality::Ultra => 0.5,
        }
    }

    /// The factor on the resolution of the sun's shadow maps.
    pub(crate) fn shadow_scale(&self) -> f32 {
        let squared = self.resolution * self.resolution;
        match self.quality {
            Quality::Low => squared.min(0.5),
            Quality::Medium | Quality::High => squared,
            Quality::Ultra => 2.0 * squared,
        }
    }
}

/// The settings and timing that all of a frame's passes share.
#[derive(Clone, Copy)]
pub(crate) struct FrameInfo {
    /// The settings, with the quality preset applied.
    pub settings: RenderSettings,
    /// Whether the frame follows the previous one in real time. Otherwise it is a still picture, which must not depend
    /// on earlier frames.
    pub is_live: bool,
    /// The game time in seconds. `delta_time` is the game time since the previous frame.
    pub time: f32,
    pub delta_time: f32,
}

impl FrameInfo {
    /// The timestep, in seconds, of effects that converge over time. It stays positive while the game is paused.
    pub fn seconds(&self) -> f32 {
        if self.delta_time > 0.0 { self.delta_time } else { 1.0 / 60.0 }
    }

    pub fn is_wireframe(&self) -> bool {
        self.settings.view == ViewMode::Wireframe
    }

    /// Wireframe has no faces to cast shadows with.
    pub fn draws_shadows(&self) -> bool {
        !self.is_wireframe()
    }
}

//! What the renderer shows, and switches for its optimisations.

use serde::{Deserialize, Serialize};

/// What the picture shows.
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
    /// How many point and spot lights each pixel looks at: none is black, then blue, green at 8,
    /// and red at 32 or more.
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

    /// Whether pixels hold measurements, which are neither lit, blended nor antialiased.
    pub(crate) fn is_data(self) -> bool {
        matches!(self, Self::Albedo | Self::Normal | Self::Depth)
    }
}

/// Settings of a [`Renderer`](crate::Renderer). The last five change the cost and not the picture;
/// they are there to prove that, and to measure what each saves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RenderSettings {
    /// Default: lit.
    pub view: ViewMode,
    /// The share of the picture's width and height at which cameras draw, from 0.1 to 1; the result
    /// is stretched to fit, and the sun's shadows get coarser with it. Default: 1.
    pub resolution: f32,
    /// Multiplies how many terrain cells there are along each side of the picture, and how large scatter
    /// counts as, from 0.1 to 4. Default: 1, which is a cell for each 3 to 6 pixels, and more on rough ground.
    pub terrain_detail: f32,
    /// Divides the half pixel that a mesh's levels of detail may stray by, from 0.1; with infinity none
    /// is used. Default: 1.
    pub mesh_detail: f32,
    /// Whether cameras get the antialiasing, ambient occlusion and bloom that they ask for, water
    /// mirrors the scene, and shadows sway in the wind. Default: on.
    pub effects: bool,
    /// About how many bytes of new meshes and images a live frame sends to the GPU. An object appears once all of its own
    /// are there. A world's first frame, and a picture that is read back, have no limit. Default: 16 MiB.
    pub upload_budget: u64,
    /// Whether frames have a [`FrameProfile`](crate::FrameProfile). Default: off.
    pub profile: bool,
    /// Leaves out what is outside a view. Default: on.
    pub frustum_culling: bool,
    /// Leaves out objects that lie behind others, or behind terrain. Default: on.
    pub occlusion_culling: bool,
    /// Leaves out objects so small that they fall between a view's samples. Default: on.
    pub small_object_culling: bool,
    /// Lets each pixel look only at the lights that can reach it. Default: on.
    pub light_clustering: bool,
    /// Keeps shadow maps in which nothing changed. Default: on.
    pub shadow_caching: bool,
}

impl Default for RenderSettings {
    fn default() -> Self {
        Self {
            view: ViewMode::Lit,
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
        }
    }
}

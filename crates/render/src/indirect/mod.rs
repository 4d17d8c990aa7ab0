//! Indirect light (global illumination), by path tracing in compute.
//!
//! Screen-space *probes* lie on the surfaces that a camera sees, one for every few pixels. In each frame, each probe
//! traces a few paths through a simplified copy of the scene, and adds the result to its running mean. The probes are
//! then denoised, and each pixel interpolates the nearby probes that lie on its surface.
//!
//! | The copy has | As |
//! |---|---|
//! | The most prominent [objects] | Their triangles in a two-level [BVH](bvh), with one colour for each texture |
//! | Terrain | A [clipmap](land) of heights and colours |
//! | Trees | A [layer of leaves](canopy) over each cell of the clipmap |

mod bvh;
mod canopy;
mod land;
mod objects;
mod probes;
mod shapes;
mod survey;

use std::sync::Arc;

use glam::{UVec2, Vec3};
use orogen_core::{World, profile};

use objects::Objects;
pub(crate) use probes::{IndirectLight, IndirectState};
use survey::{Crowns, Survey};

use crate::environment::SHELTER_SIDE;
use crate::gpu::{Gpu, Recorder, Wgsl};
use crate::lighting::CameraLighting;
use crate::scene::colors::MeanColors;
use crate::scene::{GpuScene, Lamp};
use crate::settings::FrameInfo;
use crate::surface::{FROM_DEPTH, GBUFFER, LAMP, SHADING, SURROUNDINGS, TYPES};
use crate::view::{VIEW, View};

pub(crate) static PATHS: Wgsl = Wgsl {
    name: "indirect light",
    parts: &[
        "const LIGHTING_GROUP = 1;\n",
        VIEW,
        TYPES,
        GBUFFER,
        FROM_DEPTH,
        SURROUNDINGS,
        LAMP,
        SHADING,
        include_str!("meshes.wgsl"),
        include_str!("land.wgsl"),
        include_str!("paths.wgsl"),
        include_str!("probes.wgsl"),
        include_str!("filter.wgsl"),
    ],
};

pub(crate) static SHELTER: Wgsl =
    Wgsl { name: "shelter", parts: &[VIEW, include_str!("meshes.wgsl"), include_str!("shelter.wgsl")] };

/// The maximum number of lamps that give indirect light. The brightest at the camera are chosen.
const MOST_LAMPS: usize = 24;

/// What rays can hit. All cameras share it.
pub(crate) struct RayScene {
    objects: Objects,
    colors: MeanColors,
    crowns: Crowns,
    /// Whether the scene changed in this frame in a way that affects indirect light.
    is_changed: bool,
}

impl RayScene {
    pub fn new(gpu: &Gpu) -> Self {
        Self { objects: Objects::new(gpu), colors: MeanColors::default(), crowns: Crowns::default(), is_changed: false }
    }

    /// `views` are the cameras that trace rays, if any do.
    pub fn update(&mut self, recorder: &mut Recorder, frame: &FrameInfo, scene: &GpuScene, views: &[View]) {
        self.colors.begin_frame(&scene.edited);
        self.crowns.retain(|assets| assets.iter().all(|asset| !scene.edited.contains(asset)));
        self.crowns.end_frame();
        self.objects.follow_edits(scene);
        if !views.is_empty() {
            let _span = profile::span("objects for rays");
            let eyes = Vec::from_iter(views.iter().map(|view| focus_of(view, scene)));
            let is_moved = self.objects.update(recorder, scene, &mut self.colors, &eyes, frame.is_live);
            self.is_changed = is_moved || scene.has_new_materials;
        }
    }

    /// Fills the shelter map of a camera's lighting.
    pub fn trace_shelter(&self, recorder: &mut Recorder, view: &View, lighting: &CameraLighting) {
        let Objects { shapes, bodies, .. } = &self.objects;
        let bindings = bindings![
            0 => recorder.push(*view), 2 => recorder.push(lighting.weather.in_shelter), 3 => shapes.nodes,
            4 => shapes.triangles, 5 => bodies, 6 => lighting.tables(),
        ];
        recorder.compute(&SHELTER, "trace_shelter", bindings, UVec2::splat(SHELTER_SIDE / 8).extend(1));
    }

    fn survey(&mut self, scene: &GpuScene, world: &World, view: &View) -> Option<Arc<Survey>> {
        Survey::new(scene, world, view.layers, &mut self.colors, &mut self.crowns).map(Arc::new)
    }
}

/// The point where a view needs the most detail. It is the eye, except that an orthographic eye may be arbitrarily far
/// back, so the point is moved forward into the scene.
fn focus_of(view: &View, scene: &GpuScene) -> Vec3 {
    let depth =
        Some(view.depth_of(scene.bounds().center().into())).filter(|depth| view.is_orthographic() && *depth > 0.0);
    view.eye + view.forward * depth.unwrap_or(0.0)
}

fn brightest_lamps(scene: &GpuScene, focus: Vec3) -> Vec<Lamp> {
    let rated = |lamp: &Lamp| lamp.color.max_element() / (1.0 + lamp.position.distance_squared(focus));
    let mut lamps = Vec::from_iter(
        (0..).zip(scene.lights.lamps.iter()).filter(|(_, lamp)| lamp.range > 0.0).map(|(row, lamp)| (rated(lamp), row)),
    );
    objects::keep_most(&mut lamps, MOST_LAMPS);
    lamps.sort_unstable_by_key(|(_, row)| *row);
    let lamp = |(_, row): (f32, u32)| Lamp {
        shadow_size: scene.lights.shadowed.contains(&row).into(),
        ..scene.lights.lamps[row as usize]
    };
    lamps.into_iter().map(lamp).collect()
}

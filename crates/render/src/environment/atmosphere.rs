//! The atmosphere's lookup tables (LUTs). Each is recomputed only when its inputs change.

use glam::{UVec3, Vec3};
use wgpu::TextureView;

use super::PLACES;
use crate::gpu::{Gpu, HDR, Recorder, Wgsl};
use crate::view::VIEW;

pub(crate) static ATMOSPHERE: Wgsl =
    Wgsl { name: "atmosphere", parts: &[VIEW, PLACES, include_str!("atmosphere.wgsl")] };

gpu_struct! {
    "Air" in ATMOSPHERE.parts.concat();
    #[derive(PartialEq)]
    struct Air {
        rayleigh: Vec3,
        rayleigh_height: f32,
        ozone: Vec3,
        mie_height: f32,
        mie_scattering: f32,
        mie_extinction: f32,
        ground_radius: f32,
        top_radius: f32,
        to_sun: Vec3,
        altitude: f32,
        gain: f32,
        overcast: f32,
        cloudy_up_to: f32,
        padding: f32,
        airglow: Vec3,
        gloom: f32,
    }
}

/// The coefficients of Hillaire's paper, with twice the dust: its air is clearer than most days'.
const EARTH: Air = Air {
    rayleigh: Vec3::new(5.802e-3, 13.558e-3, 33.1e-3),
    rayleigh_height: 8.0,
    ozone: Vec3::new(0.65e-3, 1.881e-3, 0.085e-3),
    mie_height: 1.2,
    mie_scattering: 8e-3,
    mie_extinction: 8.9e-3,
    ground_radius: 6360.0,
    top_radius: 6460.0,
    to_sun: Vec3::Y,
    altitude: 0.3,
    gain: 1.0,
    overcast: 0.0,
    cloudy_up_to: 1e3,
    padding: 0.0,
    airglow: Vec3::ZERO,
    gloom: 1.0,
};

/// What the sky's tables depend on.
#[derive(Clone, Copy)]
pub(super) struct SkyState {
    /// `rise` is the sine of the light's elevation. `strength` is the light's intensity as a fraction of the sun's.
    pub rise: f32,
    pub strength: f32,
    /// Whether the sky has airglow at night.
    pub glows: bool,
    pub coverage: f32,
    pub rain: f32,
}

impl Air {
    /// Quantises each value in steps too small to see, so that the tables are recomputed less often.
    fn new(SkyState { rise, strength, glows, coverage, rain }: SkyState) -> Self {
        const AIRGLOW: Vec3 = Vec3::new(1.9e-4, 3.1e-4, 6.4e-4);

        let stepped = |value: f32, steps: f32| (value * steps).round() / steps;
        let rise = stepped(rise.clamp(-1.0, 1.0), 2000.0);
        // The eye perceives a real sky as brighter, relative to the ground, than it measures. The effect is stronger at
        // dusk.
        let gain = 2.9 * (1.0 + 1.7 * ((0.3 - rise) / 0.35).clamp(0.0, 1.5).powi(3)) * stepped(strength, 20_000.0);
        Self {
            to_sun: Vec3::new((1.0 - rise * rise).sqrt(), rise, 0.0),
            gain,
            overcast: stepped(coverage, 200.0),
            airglow: AIRGLOW * f32::from(glows),
            gloom: 1.0 - 0.5 * stepped(rain, 100.0),
            ..EARTH
        }
    }
}

/// Returns the atmosphere's transmittance for a sun whose elevation has the sine `rise`, relative to a sun straight
/// overhead. So a sun's `intensity` is what arrives at noon.
///
/// Below `lowest`, the sun is dimmed no further until it sets.
pub(super) fn sunlight(rise: f32, lowest: f32) -> Vec3 {
    const STEPS: u16 = 48;

    let optical_depth = |rise: f32| {
        let radius = EARTH.ground_radius + EARTH.altitude;
        let way = (radius * radius * (rise * rise - 1.0) + EARTH.top_radius.powi(2)).sqrt() - radius * rise;
        let step = |index: u16| {
            let middle = (f32::from(index) + 0.5) / f32::from(STEPS);
            let t = way * middle * middle;
            let altitude = ((radius * radius + 2.0 * radius * rise * t + t * t).sqrt() - EARTH.ground_radius).max(0.0);
            let extinction = EARTH.rayleigh * (-altitude / EARTH.rayleigh_height).exp()
                + EARTH.mie_extinction * (-altitude / EARTH.mie_height).exp()
                + EARTH.ozone * (1.0 - (altitude - 25.0).abs() / 15.0).max(0.0);
            extinction * way * 2.0 * middle / f32::from(STEPS)
        };
        (0..STEPS).map(step).sum::<Vec3>()
    };
    let above_horizon = (rise / 0.05 + 1.0).clamp(0.0, 1.0);
    (optical_depth(1.0) - optical_depth(rise.max(lowest))).exp() * above_horizon
}

pub(super) struct Atmosphere {
    transmittance: TextureView,
    scattering: TextureView,
    /// The sky from near the ground, which is what lights the scene.
    pub ground_sky: TextureView,
    /// The sky and the haze from the camera's altitude.
    pub sky: TextureView,
    pub haze: TextureView,
    ground_air: Option<Air>,
    camera_air: Option<Air>,
}

impl Atmosphere {
    pub fn new(gpu: &Gpu) -> Self {
        let describe = |label, size| Gpu::describe(label, size, HDR, wgpu::TextureUsages::STORAGE_BINDING);
        let table = |label, width, height| gpu.texture(&describe(label, UVec3::new(width, height, 1)));
        Self {
            transmittance: table("transmittance", 128, 32),
            scattering: table("multiple scattering", 48, 16),
            ground_sky: table("sky from the ground", 32, 64),
            sky: table("sky", 64, 128),
            haze: gpu.texture(&wgpu::TextureDescriptor {
                dimension: wgpu::TextureDimension::D3,
                ..describe("haze", UVec3::new(16, 32, 32))
            }),
            ground_air: None,
            camera_air: None,
        }
    }

    /// Updates the table of the sky that lights the scene, and returns whether it changed.
    pub fn update_ground(&mut self, recorder: &mut Recorder, sky: SkyState) -> bool {
        let air = Air::new(sky);
        let before = self.ground_air.replace(air);
        if before.is_none() {
            let earth = recorder.push(EARTH);
            recorder.compute(
                &ATMOSPHERE,
                "fill_transmittance",
                bindings![1 => earth, 6 => self.transmittance],
                groups(&self.transmittance, 8),
            );
            let bindings = bindings![1 => earth, 2 => recorder.linear, 3 => self.transmittance, 6 => self.scattering];
            recorder.compute(&ATMOSPHERE, "fill_scattering", bindings, groups(&self.scattering, 8));
        }
        if before != Some(air) {
            self.fill(recorder, "fill_sky", air, (6, &self.ground_sky), 8);
        }
        before != Some(air)
    }

    /// Fills the tables for a camera at this Y. Call [`update_ground`](Self::update_ground) first.
    pub fn update_camera(&mut self, recorder: &mut Recorder, height: f32) {
        // Limit the altitude. From higher up a real sky is black, which does not suit an overview of a map.
        let altitude = (EARTH.altitude + (height / 20.0).round() * 0.02).clamp(EARTH.altitude, 6.0);
        let air = Air { altitude, ..self.ground_air.unwrap_or(EARTH) };
        if self.camera_air.replace(air) != Some(air) {
            // Cameras ray-march the clouds, so this table includes only the clouds at the horizon.
            self.fill(recorder, "fill_sky", Air { cloudy_up_to: 0.2, ..air }, (6, &self.sky), 8);
            // Haze is seen against the ground, so it gets less of the sky's perceptual gain.
            self.fill(
                recorder,
                "fill_haze",
                Air { gain: air.gain * 0.6, airglow: air.airglow * 0.6, ..air },
                (5, &self.haze),
                4,
            );
        }
    }

    fn fill(
        &self,
        recorder: &mut Recorder,
        entry: &'static str,
        air: Air,
        (binding, table): (u32, &TextureView),
        group_side: u32,
    ) {
        let air = recorder.push(air);
        let bindings =
            bindings![1 => air, 2 => recorder.linear, 3 => self.transmittance, 4 => self.scattering, binding => table];
        recorder.compute(&ATMOSPHERE, entry, bindings, groups(table, group_side));
    }
}

fn groups(table: &TextureView, side: u32) -> UVec3 {
    let size = table.texture().size();
    UVec3::new(size.width, size.height, size.depth_or_array_layers).map(|texels| texels.div_ceil(side))
}

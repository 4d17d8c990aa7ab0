//! The background, and the light that it gives.

mod atmosphere;
mod probe;

use glam::{Vec2, Vec3, Vec3Swizzles};
use orogen_scene::{Address, Background, Texture};
use wgpu::TextureView;

use atmosphere::Atmosphere;
use probe::Probe;
#[cfg(test)]
pub(crate) use {atmosphere::ATMOSPHERE, probe::PROBE};

use crate::frame::Frame;
use crate::gpu::{FULLSCREEN, Gpu, Recorder, SimplePipeline, Slice, Wgsl};
use crate::lighting::SURROUNDINGS;
use crate::scene::{Role, Sun};
use crate::surface::Target;
use crate::view::{VIEW, View};

const PLACES: &str = include_str!("places.wgsl");
pub(crate) static BACKGROUND: Wgsl =
    Wgsl { name: "background", parts: &[VIEW, FULLSCREEN, SURROUNDINGS, include_str!("background.wgsl")] };

/// The sky has no detail worth more, and is captured again whenever the sun moves.
const SKY_PROBE_SIDE: u32 = 64;
const PANORAMA_PROBE_SIDE: u32 = 256;

/// What is drawn behind everything.
enum Backdrop {
    Plain(Vec3),
    Sky { table: TextureView, to_sun: Vec3, disc: Vec3 },
    Panorama(TextureView, wgpu::Sampler),
}

/// This frame's background, as the passes need it.
pub(crate) struct Surroundings {
    /// Multiplies the sky or panorama; zero for a plain colour.
    pub scale: Vec3,
    /// Cosine and sine of the turn to the background's own frame.
    pub turn: Vec2,
    pub irradiance: TextureView,
    pub reflections: TextureView,
    pub haze: TextureView,
    backdrop: Backdrop,
}

impl Surroundings {
    pub fn is_sky(&self) -> bool {
        matches!(self.backdrop, Backdrop::Sky { .. })
    }

    /// The colour, if clearing to one is all that the background takes.
    pub fn plain_color(&self) -> Option<Vec3> {
        if let Backdrop::Plain(color) = self.backdrop { Some(color) } else { None }
    }

    pub fn draw(
        &self,
        recorder: &mut Recorder,
        pass: &mut wgpu::RenderPass,
        view: &View,
        lighting: &Slice,
        target: Target,
    ) {
        let view = recorder.push(*view);
        let mut bindings = bindings![0 => view, 1 => lighting, 2 => recorder.linear, 15 => self.irradiance].to_vec();
        let mut backdrop = |color: Vec3, to_sun: Vec3| recorder.push([color, to_sun].map(|part| part.extend(0.0)));
        let (entry, more) = match &self.backdrop {
            Backdrop::Plain(color) => ("plain", bindings![5 => backdrop(*color, Vec3::ZERO)].to_vec()),
            Backdrop::Sky { table, to_sun, disc } => {
                ("sky", bindings![5 => backdrop(*disc, *to_sun), 6 => table, 7 => recorder.linear].to_vec())
            }
            Backdrop::Panorama(image, sampler) => ("panorama", bindings![6 => image, 7 => sampler].to_vec()),
        };
        bindings.extend(more);
        // Not behind the occluders.
        let depth = Some((recorder.depth_format(), wgpu::CompareFunction::GreaterEqual));
        let pipeline = SimplePipeline {
            samples: target.samples(),
            depth,
            ..SimplePipeline::fullscreen(&BACKGROUND, entry, target.color_format())
        };
        recorder.draw_simple(pass, pipeline, &bindings, 3);
    }
}

pub(crate) struct Backgrounds {
    atmosphere: Atmosphere,
    sky_probe: Probe,
    /// With the image that it was captured from.
    panorama_probe: Option<(TextureView, Probe)>,
}

impl Backgrounds {
    pub fn new(gpu: &Gpu) -> Self {
        Self { atmosphere: Atmosphere::new(gpu), sky_probe: Probe::new(gpu, SKY_PROBE_SIDE), panorama_probe: None }
    }

    /// Brings the background's light up to date. Under a sky, the first sun is dimmed by the air.
    pub fn update(&mut self, frame: &mut Frame, background: &Background, suns: &mut [Sun]) -> Surroundings {
        let Frame { recorder, scene, .. } = frame;
        let mut panorama_probe = None;
        let (backdrop, scale, turn) = match background {
            Background::Color(color) => (Backdrop::Plain(color.to_vec3()), Vec3::ZERO, Vec2::X),
            Background::Sky => {
                // With no directional light there is still daylight, but no sun to be seen.
                let (to_sun, color) = suns
                    .first()
                    .map_or((Vec3::new(0.48, 0.8, 0.36), Vec3::splat(3.0)), |sun| (sun.to_light, sun.color));
                if self.atmosphere.update_ground(recorder, to_sun.y) {
                    self.sky_probe.capture_sky(recorder, &self.atmosphere.ground_sky);
                }
                let mut disc = Vec3::ZERO;
                if let Some(sun) = suns.first_mut() {
                    sun.color *= atmosphere::sunlight(to_sun.y);
                    // Far dimmer than the real one, which would flood the picture with bloom.
                    disc = 40.0 * sun.color;
                }
                (
                    Backdrop::Sky { table: self.atmosphere.sky.clone(), to_sun, disc },
                    color,
                    to_sun.xz().normalize_or(Vec2::X),
                )
            }
            Background::Panorama(panorama) => match scene.resources.image(recorder, &panorama.image, Role::Panorama) {
                Ok((image, scale)) => {
                    let wrapping = Texture {
                        address: [Address::Repeat, Address::Clamp],
                        anisotropy: Some(1),
                        ..Texture::default()
                    };
                    let sampler = scene.resources.textures.sampler(&recorder.gpu, &wrapping);
                    panorama_probe =
                        self.panorama_probe.take().filter(|(captured, _)| *captured == image).or_else(|| {
                            let probe = Probe::new(&recorder.gpu, PANORAMA_PROBE_SIDE);
                            probe.capture_panorama(recorder, &image, &sampler);
                            Some((image.clone(), probe))
                        });
                    (
                        Backdrop::Panorama(image, sampler),
                        Vec3::splat(panorama.intensity * scale),
                        Vec2::from_angle(-panorama.rotation.to_radians()),
                    )
                }
                Err(error) => {
                    recorder.report(&error);
                    (Backdrop::Plain(Vec3::ZERO), Vec3::ZERO, Vec2::X)
                }
            },
        };
        self.panorama_probe = panorama_probe;
        let probe = self.panorama_probe.as_ref().map_or(&self.sky_probe, |(_, probe)| probe);
        Surroundings {
            scale,
            turn,
            irradiance: probe.irradiance(),
            reflections: probe.reflections(),
            haze: self.atmosphere.haze.clone(),
            backdrop,
        }
    }

    /// Fits the sky and the haze to a camera's altitude.
    pub fn prepare_camera(&mut self, recorder: &mut Recorder, surroundings: &Surroundings, view: &View) {
        if surroundings.is_sky() {
            self.atmosphere.update_camera(recorder, view.altitude());
        }
    }
}

//! The background (a colour, a physically based sky or a panorama), and the image-based light that it gives.
//!
//! [`Backgrounds::update`] runs once a frame. It returns the [`EnvironmentMaps`] that the lighting reads, which also
//! draw the background.

mod atmosphere;
mod daylight;
mod probe;
mod weather;

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};
use orogen_scene::{Address, Background, Environment, Heavens, Texture};
use wgpu::TextureView;

use atmosphere::{Atmosphere, SkyState};
use probe::Probe;
pub(crate) use weather::{CLOUD_MAP_SIDE, SHELTER_SIDE, WeatherRow, cloud_map};
#[cfg(test)]
pub(crate) use {atmosphere::ATMOSPHERE, probe::PROBE};

use crate::gpu::{Bindings, FULLSCREEN, Gpu, HDR, Recorder, Resource, SimplePipeline, Wgsl};
use crate::scene::{Resources, Role, Sun};
use crate::surface::SURROUNDINGS;
use crate::targets::SceneTargets;
use crate::view::{VIEW, View};

const PLACES: &str = include_str!("places.wgsl");
/// WGSL for `plain_at`, `sky_at` and `panorama_at`. It expects the lighting in bind group 1.
pub(crate) const BACKGROUND_AT: &str = concat!(include_str!("background.wgsl"), include_str!("night.wgsl"));
pub(crate) static BACKGROUND: Wgsl = Wgsl {
    name: "background",
    parts: &[VIEW, FULLSCREEN, SURROUNDINGS, BACKGROUND_AT, include_str!("fullscreen.wgsl")],
};

gpu_struct! {
    "Backdrop" in BACKGROUND.parts.concat();
    struct BackdropUniform {
        unread: [u32; 4],
        color: Vec4,
        to_sun: Vec4,
        to_moon: Vec3,
        has_night: u32,
        stars: [Vec4; 3],
    }
}

/// The sky's probe is small, because the sky has little detail and is captured again whenever the sun moves.
const SKY_PROBE_SIDE: u32 = 64;
const PANORAMA_PROBE_SIDE: u32 = 256;

/// What is drawn behind everything.
enum Backdrop {
    Plain(Vec3),
    Sky { table: TextureView, to_sun: Vec3, disc: Vec3, heavens: Option<Heavens> },
    Panorama(TextureView, wgpu::Sampler),
}

/// This frame's background, as the passes need it.
pub(crate) struct EnvironmentMaps {
    /// Multiplies the sky or panorama; zero for a plain colour.
    pub scale: Vec3,
    /// The cosine and sine of the rotation about Y from the world to the background's local space.
    pub turn: Vec2,
    pub irradiance: TextureView,
    pub reflections: TextureView,
    pub haze: TextureView,
    /// The direction to the light that shines on the clouds, and its illuminance in lux.
    pub on_clouds: (Vec3, Vec3),
    coverage: f32,
    backdrop: Backdrop,
}

impl EnvironmentMaps {
    pub fn is_sky(&self) -> bool {
        matches!(self.backdrop, Backdrop::Sky { .. })
    }

    /// Values that change whenever the background's light does, except when only the sun has moved.
    pub fn state(&self) -> [Vec3; 2] {
        [self.scale, self.turn.extend(self.coverage)]
    }

    /// The background's colour, if it is plain and so can be drawn by clearing.
    pub fn plain_color(&self) -> Option<Vec3> {
        if let Backdrop::Plain(color) = self.backdrop { Some(color) } else { None }
    }

    /// The name of the entry point that draws the background, and its bindings in group 0.
    pub fn entry(&self, recorder: &mut Recorder, view: &View) -> (&'static str, Vec<(u32, Resource)>) {
        let (color, to_sun, source) = match &self.backdrop {
            Backdrop::Plain(color) => (*color, Vec3::ZERO, None),
            Backdrop::Sky { table, to_sun, disc, .. } => (*disc, *to_sun, Some((table, recorder.linear.clone()))),
            Backdrop::Panorama(image, sampler) => (Vec3::ZERO, Vec3::ZERO, Some((image, sampler.clone()))),
        };
        let heavens = if let Backdrop::Sky { heavens, .. } = self.backdrop { heavens } else { None };
        let backdrop = recorder.push(BackdropUniform {
            unread: [0; 4],
            color: color.extend(0.0),
            to_sun: heavens.map_or(to_sun, |it| it.to_sun).extend(0.0),
            to_moon: heavens.map_or(Vec3::ZERO, |it| it.to_moon),
            has_night: heavens.is_some().into(),
            stars: [0, 1, 2].map(|axis| heavens.map_or(Vec4::ZERO, |it| it.stars.col(axis).extend(0.0))),
        });
        let mut bindings = bindings![0 => recorder.push(*view), 8 => backdrop].to_vec();
        bindings.extend(source.iter().flat_map(|(texture, sampler)| bindings![9 => texture, 10 => sampler].to_vec()));
        (self.entry_name(), bindings)
    }

    fn entry_name(&self) -> &'static str {
        match self.backdrop {
            Backdrop::Plain(_) => "plain",
            Backdrop::Sky { .. } => "sky",
            Backdrop::Panorama(..) => "panorama",
        }
    }

    /// Draws the background wherever the depth buffer is still empty.
    pub fn draw(&self, recorder: &mut Recorder, view: &View, lighting: &Bindings, targets: &mut SceneTargets) {
        let (entry, bindings) = self.entry(recorder, view);
        let pipeline = Self::pipeline(recorder, entry, targets.color.sample_count());
        let pass = &mut recorder.render_pass("background", [targets.color.attach()], Some(targets.depth.attach()));
        recorder.set_simple_with(pass, pipeline, &[&bindings, lighting]);
        pass.draw(0..3, 0..1);
    }

    /// Starts building what [`draw`](Self::draw) needs without MSAA, so that a switch to wireframe does not stall a game.
    pub fn prefetch(&self, recorder: &mut Recorder) {
        recorder.prefetch_simple(Self::pipeline(recorder, self.entry_name(), 1));
    }

    fn pipeline(recorder: &Recorder, entry: &'static str, samples: u32) -> SimplePipeline {
        let depth = Some((recorder.depth_format(), wgpu::CompareFunction::GreaterEqual));
        SimplePipeline { samples, depth, ..SimplePipeline::fullscreen(&BACKGROUND, entry, HDR) }
    }
}

pub(crate) struct Backgrounds {
    atmosphere: Atmosphere,
    sky_probe: Probe,
    /// Whether the sky was last captured for use with indirect light.
    has_indirect: bool,
    /// The panorama's probe, with the image that it was captured from.
    panorama_probe: Option<(TextureView, Probe)>,
}

impl Backgrounds {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            atmosphere: Atmosphere::new(gpu),
            sky_probe: Probe::new(gpu, SKY_PROBE_SIDE),
            has_indirect: false,
            panorama_probe: None,
        }
    }

    /// Updates the background's light. Under a sky, it also dims the first sun by the atmosphere, and positions that
    /// sun according to `heavens`.
    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        resources: &mut Resources,
        environment: &Environment,
        (heavens, suns): (Option<Heavens>, &mut Vec<Sun>),
        has_indirect: bool,
    ) -> EnvironmentMaps {
        let (mut panorama_probe, mut on_clouds, coverage) = (None, Default::default(), weather::coverage(environment));
        let (backdrop, scale, turn) = match &environment.background {
            Background::Color(color) => (Backdrop::Plain(color.to_vec3()), Vec3::ZERO, Vec2::X),
            Background::Sky => {
                let light = daylight::light_of_sky(heavens.as_ref(), suns);
                let (rise, strength, rain) = (light.direction.y, light.strength, weather::share(environment.rain));
                let sky = SkyState { rise, strength, glows: heavens.is_some(), coverage, rain };
                let is_switched = std::mem::replace(&mut self.has_indirect, has_indirect) != has_indirect;
                if self.atmosphere.update_ground(recorder, sky) || is_switched {
                    self.sky_probe.capture_sky(recorder, &self.atmosphere.ground_sky, has_indirect);
                }
                on_clouds = (light.direction, light.on_clouds);
                let (table, to_sun, disc) = (self.atmosphere.sky.clone(), light.direction, light.disc);
                (Backdrop::Sky { table, to_sun, disc, heavens }, light.noon, to_sun.xz().normalize_or(Vec2::X))
            }
            Background::Panorama(panorama) => match resources.image(recorder, &panorama.image, Role::Panorama) {
                Ok((image, scale)) => {
                    let wrapping = Texture {
                        address: [Address::Repeat, Address::Clamp],
                        anisotropy: Some(1),
                        ..Texture::default()
                    };
                    let sampler = resources.textures.sampler(&recorder.gpu, &wrapping);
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
        EnvironmentMaps {
            scale,
            turn,
            irradiance: probe.irradiance(),
            reflections: probe.reflections(),
            haze: self.atmosphere.haze.clone(),
            on_clouds,
            coverage,
            backdrop,
        }
    }

    /// Fits the sky and the haze to a camera's altitude.
    pub fn prepare_camera(&mut self, recorder: &mut Recorder, maps: &EnvironmentMaps, view: &View) {
        if maps.is_sky() {
            self.atmosphere.update_camera(recorder, view.altitude());
        }
    }
}

//! Particle systems. The world records only when and where particles were emitted. The renderer simulates them on the
//! GPU from that record.

mod bounds;
mod check;
mod emit;
mod history;
mod options;

use glam::Vec3;
use orogen_core::{Behaviour, Handle, Object, Reflect, World};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use emit::EmitParticles;
#[doc(hidden)]
pub use history::{Emission, Launch, ParticleHistory};
pub use options::{Burst, EmitterShape, Flipbook, ParticleBlend, ParticleCollision, ParticleSpace};

use crate::{Color, Texture};

pub(crate) fn register(world: &mut World) {
    world.register::<ParticleSystem>("particles");
}

/// Emits particles from its object. Particles are small sprites that face the camera, and the GPU moves them.
///
/// A pair of numbers is a range, `[least, most]`, from which each particle takes a random value. The fields from
/// `lifetime` to `size` apply at a particle's birth. A change to a later field also affects living particles. While the
/// object is inactive, the system is hidden and paused.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct ParticleSystem {
    /// Particles a second, from 0 to 1e9. Default: 10.
    #[schemars(range(min = 0, max = 1e9))]
    pub rate: f32,
    /// Particles that come all at once, up to 16 entries. Default: none.
    #[schemars(length(max = 16))]
    pub bursts: Vec<Burst>,
    /// Seconds from its start, more than 0, after which `rate` and `bursts` stop. Default: never.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub duration: Option<f32>,
    /// Whether it starts as if it had run for its longest `lifetime` already. Default: false.
    pub prewarm: bool,
    /// Whether the object is destroyed once the system has emitted particles, all have expired, and no more are due.
    /// Default: false.
    pub destroy_when_done: bool,
    /// The same seed gives the same particles. Default: one for each object, the same in every run.
    pub seed: Option<u32>,
    /// Whether particles stay behind when the object moves. A change clears them. Default: `world`.
    pub space: ParticleSpace,

    /// Seconds that a particle lives, from 0.001 to 1,000. Default: 2 to 2.
    pub lifetime: [f32; 2],
    /// Where particles are born. Default: `point`.
    pub shape: EmitterShape,
    /// The shape's full width, height and depth in metres, from 0 to 1e6. The object's scale multiplies
    /// this and nothing else. Default: 1 each.
    #[schemars(with = "[f32; 3]")]
    #[schemars(extend("x-when" = {"shape": ["box", "sphere", "shell", "disc", "ring"]}))]
    pub shape_size: Vec3,
    /// The way that particles set off, along the object's own axes; of any length but 0. Default: +Y.
    #[schemars(with = "[f32; 3]")]
    pub direction: Vec3,
    /// The most degrees by which a particle deviates from `direction`, from 0 to 180 for all around. Default: 15.
    #[schemars(range(min = 0, max = 180))]
    pub spread: f32,
    /// A particle's starting speed in metres a second, within ±10,000. Default: 1 to 1.
    pub speed: [f32; 2],
    /// Metres a second added away from the shape's middle, within ±10,000. Default: 0.
    #[schemars(range(min = -10_000, max = 10_000))]
    pub outward_speed: f32,
    /// The fraction of the object's own velocity that is added in `world` space, from 0 to 1. Default: 0.
    #[schemars(range(min = 0, max = 1))]
    pub inherit_velocity: f32,
    /// A particle's width and height in metres, from 0 to 10,000. Default: 0.1 to 0.1.
    pub size: [f32; 2],

    /// Metres a second squared along the world's axes, within ±10,000. Default: none.
    #[schemars(with = "[f32; 3]")]
    pub gravity: Vec3,
    /// How fast a particle takes on the wind's velocity: the difference falls to 1/e in 1 / `drag`
    /// seconds. From 0 to 1,000. Default: 0.
    #[schemars(range(min = 0, max = 1000))]
    pub drag: f32,
    /// Metres a second along the world's axes, within ±10,000. It acts through `drag`. Default: none.
    #[schemars(with = "[f32; 3]")]
    pub wind: Vec3,
    /// The typical push of swirling air, in metres a second squared, from 0 to 10,000. Default: 0.
    #[schemars(range(min = 0, max = 10_000))]
    pub noise: f32,
    /// Metres across one swirl, from 0.001 to 1e6. Default: 1.
    #[schemars(range(min = 0.001, max = 1e6))]
    #[schemars(extend("x-when" = {"noise": true}))]
    pub noise_size: f32,
    /// About how many times a second the swirls reverse and come back, from 0 to 100. Default: 0.3.
    #[schemars(range(min = 0, max = 100))]
    #[schemars(extend("x-when" = {"noise": true}))]
    pub noise_frequency: f32,
    /// What a particle does when its middle meets terrain from above. Default: `none`.
    pub collision: ParticleCollision,
    /// The fraction of a particle's speed into the ground that a bounce gives back, from 0 to 1. Default: 0.5.
    #[schemars(range(min = 0, max = 1))]
    #[schemars(extend("x-when" = {"collision": ["bounce"]}))]
    pub bounce: f32,
    /// The coefficient of friction of a particle that bounces or slides, from 0 to 10. Default: 0.3.
    #[schemars(range(min = 0, max = 10))]
    #[schemars(extend("x-when" = {"collision": ["bounce"]}))]
    pub friction: f32,

    /// Linear colour and opacity; channels may exceed 1, up to 1e9. Default: white.
    pub color: Color,
    /// A gradient that multiplies `color`: up to 8 keys of `[fraction of life, colour]`, in order from 0 to 1,
    /// interpolated linearly. Default: none.
    #[schemars(length(max = 8))]
    pub color_over_life: Vec<(f32, Color)>,
    /// A curve that multiplies `size` by 0 to 1,000, with keys like those of `color_over_life`. Default: none.
    #[schemars(length(max = 8))]
    pub size_over_life: Vec<(f32, f32)>,
    /// Degrees counter-clockwise on the screen at birth, within ±100,000. Default: 0 to 0.
    #[schemars(extend("x-when" = {"stretch": false}))]
    pub rotation: [f32; 2],
    /// Degrees a second added to `rotation`, within ±100,000. Default: 0 to 0.
    #[schemars(extend("x-when" = {"stretch": false}))]
    pub spin: [f32; 2],
    /// Draws a particle as a streak over the distance that it travels in this many seconds, from 0 to 10. The top of
    /// the texture then leads, and `rotation` and `spin` are not used. Default: 0.
    #[schemars(range(min = 0, max = 10))]
    pub stretch: f32,
    /// The sprite's texture, which multiplies the colour. Default: a soft disc.
    pub texture: Option<Handle<Texture>>,
    /// Divides `texture` into frames. Default: it is one picture.
    #[schemars(extend("x-when" = {"texture": true}))]
    pub flipbook: Option<Flipbook>,
    /// How particles are blended with the scene. Default: `alpha`.
    pub blend: ParticleBlend,
    /// Whether `alpha` particles take the light of the sky, suns and lamps, and their shadows.
    /// Otherwise, as for `additive` ones, the colour is their own light. Default: true.
    #[schemars(extend("x-when" = {"blend": ["alpha"]}))]
    pub lit: bool,
    /// A particle's thickness as a fraction of its size, over which it fades into a surface. From 0 for a hard edge to
    /// 10. Default: 0.5.
    #[schemars(range(min = 0, max = 10))]
    pub softness: f32,
}

impl Default for ParticleSystem {
    fn default() -> Self {
        Self {
            rate: 10.0,
            bursts: Vec::new(),
            duration: None,
            prewarm: false,
            destroy_when_done: false,
            seed: None,
            space: ParticleSpace::World,
            lifetime: [2.0; 2],
            shape: EmitterShape::Point,
            shape_size: Vec3::ONE,
            direction: Vec3::Y,
            spread: 15.0,
            speed: [1.0; 2],
            outward_speed: 0.0,
            inherit_velocity: 0.0,
            size: [0.1; 2],
            gravity: Vec3::ZERO,
            drag: 0.0,
            wind: Vec3::ZERO,
            noise: 0.0,
            noise_size: 1.0,
            noise_frequency: 0.3,
            collision: ParticleCollision::None,
            bounce: 0.5,
            friction: 0.3,
            color: Color::WHITE,
            color_over_life: Vec::new(),
            size_over_life: Vec::new(),
            rotation: [0.0; 2],
            spin: [0.0; 2],
            stretch: 0.0,
            texture: None,
            flipbook: None,
            blend: ParticleBlend::Alpha,
            lit: true,
            softness: 0.5,
        }
    }
}

impl ParticleSystem {
    /// The most particles that one system emits within its longest lifetime.
    pub const MAX_PARTICLES: u32 = 1 << 21;
    /// The most keys in a curve.
    pub const MAX_KEYS: usize = 8;
    /// The most entries in `bursts`.
    pub const MAX_BURSTS: usize = 16;

    /// The largest factor in `size_over_life`.
    pub fn most_growth(&self) -> f32 {
        self.size_over_life.iter().map(|key| key.1).reduce(f32::max).unwrap_or(1.0)
    }

    /// Advances an object's particles by `seconds` in a world that is not running. A continuous system starts
    /// prewarmed, and a system that finishes starts again. It also starts again when its object has moved, so that no
    /// particles are left hanging at the old place.
    pub fn preview(me: &mut Object, seconds: f32) {
        let Some(system) = me.get::<Self>().filter(|system| check::fields(system).is_ok()).cloned() else { return };
        let is_current = |it: &ParticleHistory| it.space() == system.space && it.is_at(me.precise_position());
        match me.get::<ParticleHistory>().map(is_current) {
            Some(true) if seconds == 0.0 => return,
            Some(false) => drop(me.remove::<ParticleHistory>()),
            _ => {}
        }
        let system = Self { prewarm: system.duration.is_none() && system.rate > 0.0, ..system };
        let history = ParticleHistory::of(me, &system);
        if history.is_some_and(|(history, pose)| history.advance(&system, pose, seconds.into())) {
            me.remove::<ParticleHistory>();
        }
    }

    /// Advances the system. A system with a field out of range is paused, and the renderer reports the problem.
    fn advance(&self, me: &mut Object, seconds: f32) {
        if check::fields(self).is_ok() {
            let history = ParticleHistory::of(me, self);
            if history.is_some_and(|(history, pose)| history.advance(self, pose, seconds.into()))
                && self.destroy_when_done
            {
                me.destroy();
            }
        }
    }
}

impl Behaviour for ParticleSystem {
    fn start(&mut self, me: &mut Object) {
        self.advance(me, 0.0);
    }

    fn late_update(&mut self, me: &mut Object) {
        self.advance(me, me.time().delta());
    }

    fn on_destroy(&mut self, me: &mut Object) {
        me.remove::<ParticleHistory>();
    }

    fn check(&self) -> Result<(), String> {
        check::fields(self)
    }
}

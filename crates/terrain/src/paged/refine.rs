//! The detail that refinement adds at one level of the pyramid.
//!
//! Gullies are phasor noise (Tricard and others, "Procedural Phasor Noise", 2019) whose stripes run down the slope.
//! Each level follows the slope that the coarser ones left, so small gullies branch off large ones. Every term has a
//! mean of zero, which keeps the ground true to the data.
//!
//! Saved scenes and edits depend on these exact heights, so the arithmetic must not change.

use glam::{DVec2, IVec2, Vec2};
use orogen_core::Reflect;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::noise::{hash, smoothstep};

/// Generates ground between a heightmap's samples: smooth where it is gentle, and with gullies and crags where it is
/// steep.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Refine {
    /// The largest distance between the generated samples, in metres, from 0.125. Default: 1.
    #[schemars(range(min = 0.125, max = 1000))]
    pub cell_size: f32,
    /// Decides where the gullies and crags are. Default: 0.
    pub seed: u32,
    /// Multiplies the size of the gullies and crags, from 0 for smooth ground up to 2. Default: 1.
    #[schemars(range(min = 0, max = 2))]
    pub roughness: f32,
}

impl Default for Refine {
    fn default() -> Self {
        Self { cell_size: 1.0, seed: 0, roughness: 1.0 }
    }
}

impl Refine {
    pub(crate) fn check(&self) -> Result<(), String> {
        let holds = (0.125..=1000.0).contains(&self.cell_size) && (0.0..=2.0).contains(&self.roughness);
        holds.then_some(()).ok_or("refine: `cell_size` must be from 0.125 to 1,000, and `roughness` from 0 to 2".into())
    }
}

/// The cells from one gully to the next.
const WAVELENGTH: f32 = 6.0;
/// The most metres that a level's gullies move the ground by.
const DEEPEST: f32 = 3.6;

/// The ground at a sample, before a level's detail.
pub(super) struct Base {
    /// The sample's offset from the grid's anchor, in the level's cells.
    pub at: IVec2,
    pub height: f32,
    /// The gradient, in metres per metre.
    pub slope: Vec2,
    /// From −1 on a ridge to 1 in a hollow.
    pub wetness: f32,
}

/// The noise of one level.
pub(super) struct Octave {
    /// The level's cell size, in metres.
    cell: f32,
    seed: u32,
    roughness: f32,
    /// Each level's lattice is rotated by a different angle, so that none lines up with the grid.
    turn: DVec2,
}

impl Octave {
    pub fn new(refine: Refine, cell: f32) -> Self {
        // The octave is numbered by its cell size, so that the coarser ground stays the same when `cell_size` is
        // halved.
        let number = cell.log2().round() as i32;
        let turn = DVec2::from_angle(0.4 + 1.1 * f64::from(number));
        Self { cell, seed: hash(IVec2::new(number, 1), refine.seed), roughness: refine.roughness, turn }
    }

    /// Smooth noise from about −1 to 1, with features that are `cells` cells wide.
    #[inline]
    fn noise(&self, at: IVec2, cells: f64, salt: u32) -> f32 {
        let sum = self.blend(at, cells, salt, |bits, offset| {
            let gradient = Vec2::new(f32::from(bits as i8), f32::from((bits >> 8) as i8)) / 64.0;
            Vec2::X * (gradient.dot(offset) + f32::from((bits >> 16) as i16) / 65536.0)
        });
        sum.x
    }

    /// Blends `value` of the four lattice points around a sample, given each one's random bits and the offset from it.
    #[inline(always)]
    fn blend(&self, at: IVec2, cells: f64, salt: u32, value: impl Fn(u32, Vec2) -> Vec2) -> Vec2 {
        // The offset keeps the coordinates positive, so that truncation can replace the much slower `floor`.
        let at = self.turn.rotate(at.as_dvec2()) / cells + f64::from(1 << 24);
        let corner = at.as_ivec2();
        let t = (at - corner.as_dvec2()).as_vec2();
        let fade = t * t * (3.0 - 2.0 * t);
        let of = |way: IVec2| {
            let bits = hash(corner + way, self.seed ^ salt);
            value(bits ^ bits >> 16, t - way.as_vec2())
        };
        of(IVec2::ZERO).lerp(of(IVec2::X), fade.x).lerp(of(IVec2::Y).lerp(of(IVec2::ONE), fade.x), fade.y)
    }

    /// From −1.2 at the bottom of a gully to 0.8 on the rib between two.
    #[inline]
    fn gullies(&self, at: IVec2, slope: Vec2) -> f32 {
        const LATTICE: f32 = 9.0;

        let across = self.turn.as_vec2().rotate(slope.perp()) * (LATTICE / WAVELENGTH / slope.length().max(0.02));
        let phasor = self.blend(at, LATTICE.into(), 1, |bits, offset| {
            let turns = across.dot(offset) + (bits >> 8) as f32 / (1 << 24) as f32;
            Vec2::new(cosine(turns), cosine(turns - 0.25))
        });
        let phasor = phasor / phasor.length().max(0.55);
        // The second harmonic narrows the gullies and rounds the ribs.
        phasor.x - 0.2 * (phasor.x * phasor.x - phasor.y * phasor.y)
    }

    /// Broken rock, from about −1 to 1: each sample lies on the tilted top of the nearest of some random blocks.
    #[inline]
    fn blocks(&self, at: IVec2) -> f32 {
        let at = self.turn.rotate(at.as_dvec2()) / 4.5 + f64::from(1 << 24);
        let (corner, t) = (at.as_ivec2(), (at - at.as_ivec2().as_dvec2()).as_vec2());
        let mut sum = Vec2::ZERO;
        for way in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
            let bits = hash(corner + way, self.seed ^ 6);
            let [a, b, c, d] =
                (bits ^ bits >> 16).wrapping_mul(0x9e37_79b1).to_le_bytes().map(|byte| f32::from(byte as i8) / 128.0);
            let offset = t - way.as_vec2();
            // The weight falls steeply, to 0 at the next lattice point, which leaves only a narrow edge between blocks.
            let near = (1.0 - offset.x.abs()) * (1.0 - offset.y.abs()) * (1.0 + 0.4 * a);
            sum += Vec2::new(b + 1.2 * offset.dot(Vec2::new(c, d)), 1.0) * (near * near * near) * (near * near);
        }
        sum.x / sum.y
    }

    /// Returns the metres to add to a sample's height, and the amount to add to its wetness.
    #[inline]
    pub fn detail(&self, Base { at, height, slope, wetness }: Base) -> (f32, f32) {
        let (steepness, wavelength) = (slope.length(), WAVELENGTH * self.cell);
        let (patchy, bumps) = (self.noise(at, 23.0, 2), self.noise(at, 3.7, 3));
        // Debris lies at its angle of repose in the hollows, and covers whatever is smaller than a few metres.
        let scree =
            smoothstep(0.45, 0.6, steepness) * smoothstep(0.95, 0.75, steepness) * smoothstep(0.0, 0.4, wetness);
        let is_small = smoothstep(40.0, 8.0, wavelength);
        let bare = smoothstep(0.62, 1.0, steepness - 0.15 * wetness);

        // Turf softens small gullies, and bare rock keeps them.
        let softening = 1.0 - is_small * (0.62 * (1.0 - bare) + 0.25 * scree);
        let depth = 0.07 * wavelength * steepness.min(1.0) * smoothstep(0.04, 0.3, steepness) * softening;
        let depth = depth.min(DEEPEST) * (0.85 + 0.5 * patchy).clamp(0.25, 1.25);
        let gully = if depth > 0.0 { self.gullies(at, slope) } else { 0.0 };

        let hummocks = (wavelength * (0.004 + 0.016 * smoothstep(0.0, 0.5, steepness))).min(1.0) * (1.0 - 0.7 * scree);
        let mut rise = depth * gully + hummocks * bumps;
        if bare > 0.0 && wavelength < 64.0 {
            // Strata make cliffs with ledges between them, here and there. They dip, and wander.
            let (step, layered) = (1.1 * wavelength, smoothstep(-0.2, 0.5, self.noise(at, 41.0, 5)));
            let ledges = layered * cosine(height / step + 2.2 * patchy + 0.3 * bumps);
            rise += bare * (0.075 * step * ledges + 0.045 * wavelength * self.blocks(at)).clamp(-DEEPEST, DEEPEST);
        }
        (self.roughness * rise, -gully * (self.roughness * depth / self.cell).min(0.3))
    }

    /// Ridges from about −1 to 1, for land that there is no data for.
    #[inline]
    pub fn hills(&self, at: IVec2) -> f32 {
        let ridge = self.noise(at, 4.3, 4);
        0.9 - 2.4 * (ridge * ridge + 0.01).sqrt()
    }
}

/// Approximates the cosine of an angle in turns, to within 2%.
#[inline]
fn cosine(turns: f32) -> f32 {
    let shifted = f64::from(turns) + f64::from(1 << 30);
    let triangle = (2.0 * (shifted - shifted as i64 as f64) as f32 - 1.0).abs();
    2.0 * triangle * triangle * (3.0 - 2.0 * triangle) - 1.0
}

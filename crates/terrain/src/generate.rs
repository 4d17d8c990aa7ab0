//! A procedural mountain landscape.

use std::sync::Mutex;

use glam::{Mat2, UVec2, Vec2};
use orogen_core::derived::{Cacheable, Decoder, DerivedCache, Encoder, Key, revision_of};
use orogen_core::progress::Task;
use orogen_core::{AnyHandle, Error, Handle, Result, WeakHandle};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::heightmap::to_levels;
use crate::noise::noise;
use crate::{Erosion, Heightmap, Region};

/// A generated and eroded mountain valley. Its heightmap counts as an image, and suits a `height_range` of a fifth of
/// its width.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Landscape {
    /// Samples along each side, from 2 to 8,193. Default: 1,025.
    #[schemars(range(min = 2, max = 8193))]
    pub side: u32,
    /// The random seed, which selects the landscape. Default: 0.
    pub seed: u32,
    /// The erosion to apply. Set `rounds` to 0 for none.
    pub erosion: Erosion,
}

impl Default for Landscape {
    fn default() -> Self {
        Self { side: 1025, seed: 0, erosion: Erosion::default() }
    }
}

impl Landscape {
    /// The longest side, in samples.
    pub const MAX_SIDE: u32 = 8193;

    /// Generates the heightmap, or reuses an equal one that is still in use or is in the derived data cache. A saved
    /// scene holds these settings, not the heights.
    pub fn heightmap(self) -> Result<Handle<Heightmap>> {
        static MADE: Mutex<Vec<WeakHandle<Heightmap>>> = Mutex::new(Vec::new());

        let in_use: Vec<_> = MADE.lock().iter().flat_map(|all| all.iter().filter_map(WeakHandle::upgrade)).collect();
        // Return a copy, since the caller may edit it.
        let made = match in_use.iter().find(|earlier| Self::of(earlier) == Some(self)) {
            Some(earlier) => earlier.duplicate(),
            None => self.make()?.into(),
        };
        if let Ok(mut all) = MADE.lock() {
            all.retain(|earlier| earlier.upgrade().is_some());
            all.push(made.downgrade());
        }
        Ok(made)
    }

    /// Returns the settings that a heightmap was generated from, unless it has been edited since.
    pub(crate) fn of(heightmap: &Handle<Heightmap>) -> Option<Self> {
        heightmap.get().made_from.filter(|_| !AnyHandle::from(heightmap.clone()).is_edited())
    }

    fn make(self) -> Result<Heightmap> {
        /// A smaller landscape is made in about the time that it takes to store one.
        const SHORTEST_CACHED_SIDE: u32 = 128;
        const REVISION: u64 =
            revision_of(&[include_str!("generate.rs"), include_str!("erosion.rs"), include_str!("noise.rs")]);

        let Self { side, seed, erosion: Erosion { rounds, water, talus_angle, seed: erosion_seed } } = self;
        if side > Self::MAX_SIDE {
            return Err(Error::new(format!("a generated landscape's `side` is {side}, and the limit is 8,193")));
        }
        let Levels(levels) = if side < SHORTEST_CACHED_SIDE {
            self.levels()?
        } else {
            let inputs = [side, seed, rounds, water.to_bits(), talus_angle.to_bits(), erosion_seed];
            let key = Key::new("landscape", REVISION, |encoder| encoder.value(inputs));
            DerivedCache::shared().get_or_make(key, || self.levels())?
        };
        let mut heightmap = Heightmap::new(side, side, levels)?;
        heightmap.made_from = Some(self);
        Ok(heightmap)
    }

    /// Generates and erodes the ground.
    fn levels(self) -> Result<Levels> {
        let Self { side, seed, erosion } = self;
        let (land, size) = (Heightmap::generate(side, seed)?, UVec2::splat(side));
        erosion.check()?;
        // The cells are 1 m wide.
        let height = (side - 1) as f32 / 5.0;
        let metres = |at: UVec2| (f64::from(land.level(at.x, at.y)) * (f64::from(height) / 65535.0)) as f32;
        let eroded = erosion.eroded(size.as_ivec2(), Vec2::ONE, Region::of_size(size).samples().map(metres).collect());
        Ok(Levels(to_levels(size, |column, row| eroded[(row * side + column) as usize] / height)))
    }
}

/// The 16-bit levels of a landscape, row by row.
struct Levels(Vec<u16>);

impl Cacheable for Levels {
    fn encode(&self, encoder: &mut Encoder) {
        encoder.list(&self.0);
    }

    fn decode(decoder: &mut Decoder) -> Option<Self> {
        decoder.list().map(Self)
    }
}

impl Heightmap {
    /// Mountains around a winding valley that runs from south to north, `side` samples square. The
    /// same seed always gives the same land. It suits a height range of about a fifth of its width.
    pub fn generate(side: u32, seed: u32) -> Result<Self> {
        let octaves = side.max(16).ilog2() - 2;
        let task = Task::new("generating terrain", side.into());
        Self::from_fn(side, side, |column, row| {
            if column == 0 {
                task.advance(1);
            }
            let at = Vec2::new(column as f32, row as f32) / (side - 1) as f32 - 0.5;
            let course = 0.22 * noise(Vec2::new(0.37, at.y * 3.1), seed ^ 0x51ed).0 * (1.0 - 2.0 * at.y).min(1.0);
            let from_valley = ((at.x - course).abs() / 0.26).min(1.0);
            let flank = from_valley * from_valley * (3.0 - 2.0 * from_valley);
            let upstream = 0.5 - at.y;
            let relief = (0.07 + 0.8 * flank + 0.75 * upstream.powi(5) * (1.0 - flank)) * (0.65 + 0.35 * upstream);
            0.02 + 0.05 * upstream + relief * ridges(at * 4.2, octaves, seed)
        })
    }
}

/// Ridged multifractal noise, from about 0 to 1. Each octave is damped where the earlier ones are steep or low, which
/// leaves smooth slopes and valleys between rough crests.
fn ridges(mut at: Vec2, octaves: u32, seed: u32) -> f32 {
    const NEXT_OCTAVE: Mat2 = Mat2::from_cols_array(&[1.6, 1.2, -1.2, 1.6]);

    let (mut height, mut slope, mut amplitude, mut weight) = (0.0, Vec2::ZERO, 0.62, 1.0);
    let mut turn = Mat2::IDENTITY;
    for octave in 0..octaves {
        let (value, gradient) = noise(at + turn * slope * 0.12, seed.wrapping_add(octave));
        let crease = (value * value + 0.0004).sqrt();
        let ridge = (1.0 - 1.5 * crease).max(0.0).powi(2);
        height += amplitude * weight * ridge;
        slope -= turn.transpose() * gradient * (value / crease) * amplitude * weight;
        weight = (0.35 + 1.1 * height).min(1.0) / (1.0 + 0.35 * slope.length_squared());
        amplitude *= 0.47;
        at = NEXT_OCTAVE * at + 17.3;
        turn = NEXT_OCTAVE * turn * 0.5;
    }
    height
}

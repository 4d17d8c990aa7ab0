//! Evaluates the share of each layer at a point. The renderer's `layers.wgsl` computes the same for each pixel, from
//! the same rules and the same noise.

use std::sync::{Arc, LazyLock};

use glam::{DAffine3, DVec2, DVec3, IVec2, Mat2, UVec2, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};
use orogen_core::Handle;
use orogen_scene::Image;

use crate::grid::PageId;
use crate::noise::{bilinear, smoothstep, tiling};
use crate::paged::{Page, Pages, Painted, Plane};
use crate::rect::CORNERS;
use crate::{Mask, Terrain, TerrainLayer, TerrainSurface};

const GRAIN_SIDE: i32 = 256;

/// A tiling noise texture: two noises in red and green, and the gradient of the first in blue and alpha.
static GRAIN: LazyLock<Vec<[u8; 4]>> = LazyLock::new(|| {
    let fractal = |at: Vec2, seed| 0.42 * tiling(at / GRAIN_SIDE as f32, 4, 6, 0.72, seed);
    let texel = |index: i32| {
        let at = IVec2::new(index % GRAIN_SIDE, index / GRAIN_SIDE).as_vec2();
        let first = fractal(at, 0);
        let slope = |way: Vec2| 3.0 * (fractal(at + way, 0) - first);
        [first, fractal(at, 100), slope(Vec2::X), slope(Vec2::Y)].map(|value| (128.0 + 255.0 * value) as u8)
    };
    // Not in parallel: a worker that waited here could run a job that needs this same value, which would deadlock.
    (0..GRAIN_SIDE * GRAIN_SIDE).map(texel).collect()
});

/// The placement rule of a layer or a kind of scatter, as plain numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule {
    /// The lowest and highest height in metres, and then the lowest and highest slope in degrees.
    pub limits: Vec4,
    /// The widths of the fades at the limits: metres of height, and degrees of slope.
    pub fade: Vec2,
    /// The rule's patches are where its noise is above this.
    pub threshold: f32,
    /// The weights with which the rule mixes its noise from two large-scale and two medium-scale noises.
    pub noise: Vec4,
    /// `x` is the metres that facing south subtracts from the height. `y` and `z` are what facing south and wetness add
    /// to the noise. `w` is 1 if the rule holds only on lakes.
    pub preferences: Vec4,
}

impl Rule {
    /// Returns fractal noise of about ±0.5 that tiles from 0 to 1, with `cells` cells in its first octave.
    pub fn noise(at: Vec2, cells: i32, octaves: u32, seed: u32) -> f32 {
        crate::noise::tiling(at, cells, octaves, 0.5, seed)
    }

    const OPEN: f32 = 1e12;
    /// The standard deviation of a rule's noise.
    const SPREAD: f32 = 0.165;

    /// Each `seed` gives different patches.
    pub(crate) fn new(height: [Option<f32>; 2], slope: [Option<f32>; 2], fade: Vec2, patches: f32, seed: u32) -> Self {
        let [low, high] = height.map(|limit| limit.map(|metres| metres.clamp(-Self::OPEN, Self::OPEN)));
        // No slope is below 0° or above 90°, so those limits are dropped and get no fade.
        let [flattest, steepest] =
            [slope[0].filter(|degrees| *degrees > 0.0), slope[1].filter(|degrees| *degrees < 90.0)];
        let [below, above] = [-Self::OPEN, Self::OPEN];
        let turn = (seed % 1024) as f32;
        Self {
            limits: Vec4::new(
                low.unwrap_or(below),
                high.unwrap_or(above),
                flattest.unwrap_or(below),
                steepest.unwrap_or(above),
            ),
            fade: fade.max(Vec2::splat(1e-3)),
            // The logistic function approximates the normal distribution's CDF.
            threshold: (Self::SPREAD / 1.7 * ((1.0 - patches) / patches).ln()).clamp(-9.0, 9.0),
            noise: (Vec2::from_angle(2.4 * turn), 0.6 * Vec2::from_angle(1.7 * turn)).into(),
            preferences: Vec4::ZERO,
        }
    }

    /// Returns the rule of the layer at `index` in its terrain's list.
    pub fn of_layer(layer: &TerrainLayer, index: usize) -> Self {
        let limits = [layer.min_height, layer.max_height, layer.min_slope, layer.max_slope];
        let [low, high, flattest, steepest] = limits.map(|limit| limit.filter(|_| index > 0));
        let has_limits = limits.iter().any(Option::is_some) || layer.lakes;
        let patches = if index == 0 { 1.0 } else { layer.patches.unwrap_or(has_limits.into()) };
        let fade = Vec2::new(layer.height_fade, layer.slope_fade);
        let preferences =
            Vec4::new(layer.aspect_shift, -layer.prefers_shade, layer.prefers_wet, (layer.lakes && index > 0).into());
        Self { preferences, ..Self::new([low, high], [flattest, steepest], fade, patches, index as u32) }
    }

    /// Returns the noise texture that borders and patches are made from.
    pub fn grain() -> Image {
        let side = GRAIN_SIDE as u32;
        Image::from_bytes_fn(side, side, |x, y| GRAIN[(y * side + x) as usize])
    }

    /// Returns how strongly the rule holds at a point, from 0 to 1.
    pub(crate) fn opacity(&self, spot: &GroundPoint) -> f32 {
        let noise = self.noise.dot(spot.noise) + 0.3 * spot.fine_noise;
        let at = Vec2::new(spot.height - self.preferences.x * spot.south, spot.slope) + 3.0 * noise * self.fade;
        let inside = (at - self.limits.xz()).min(self.limits.yw() - at) / self.fade;
        smoothstep(-0.5, 0.5, inside.x)
            * smoothstep(-0.5, 0.5, inside.y)
            * smoothstep(
                -0.07,
                0.07,
                noise + self.preferences.yz().dot(Vec2::new(spot.south, spot.wetness)) - self.threshold,
            )
            * if self.preferences.w > 0.0 { smoothstep(0.47, 0.53, spot.lake + 0.6 * spot.fine_noise) } else { 1.0 }
    }
}

/// The parts of a terrain's placement in the world that affect its rules.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Siting {
    pub map_offset: Vec2,
    /// The scale of each axis, divided by the scale of Y.
    pub scale: Vec3,
}

impl Siting {
    pub fn new(terrain: &Terrain, to_world: &DAffine3) -> Self {
        let scale = DVec3::from([0, 1, 2].map(|axis| to_world.matrix3.col(axis).length()));
        // Rounded, so that turning a terrain doesn't count as scaling it.
        let rounded = |ratio: f64| ((ratio.log2() * 1024.0).round() / 1024.0).exp2();
        Self { map_offset: terrain.map_offset, scale: (scale / scale.y).map(rounded).as_vec3() }
    }
}

/// How the rules' noise is mapped onto a terrain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pattern {
    /// The column and row at which the noise coordinates are 0.
    pub first: UVec2,
    /// The noise coordinates per column and per row.
    pub scale: Vec2,
    /// How much farther apart the larger features are than on a small map.
    pub stretch: f32,
}

impl TerrainSurface {
    /// Returns the mapping of the rules' noise. For a plain heightmap it scales with the cells. For refined ground it
    /// has a fixed size, since the refined cell size is unrelated to the landscape.
    pub fn pattern(&self) -> Pattern {
        const CELL: f64 = 5.0;

        match self.pages.as_ref().filter(|pages| !pages.is_plain()) {
            Some(pages) => {
                Pattern { first: pages.grid().anchor, scale: (self.step.xz() / CELL).as_vec2(), stretch: 2.5 }
            }
            None => Pattern {
                first: UVec2::ZERO,
                scale: Vec2::ONE,
                stretch: ((self.size() - 1).max_element() as f32 / 1024.0).max(1.0),
            },
        }
    }
}

/// The properties of a point on the ground that rules depend on.
pub(crate) struct GroundPoint {
    /// The UV coordinate in the terrain's masks, from (0, 0) in the north-west to (1, 1).
    pub place: Vec2,
    pub height: f32,
    /// The slope in degrees. It is the shading slope, which is smooth across triangles.
    pub slope: f32,
    /// The Z of the normal, which is positive where the ground faces south.
    south: f32,
    wetness: f32,
    lake: f32,
    /// The palette indices and weighted shares of the paint at the four surrounding samples.
    paint: Option<[(u8, f32); 8]>,
    noise: Vec4,
    fine_noise: f32,
}

impl GroundPoint {
    /// Samples the ground at the column and row `at`, whose height is `height` metres. `level` is the level of a paged
    /// terrain's pyramid to read.
    pub fn new(surface: &TerrainSurface, siting: Siting, at: DVec2, height: f32, level: u32) -> Self {
        const TURN: Mat2 = Mat2::from_cols_array(&[0.8, 0.6, -0.6, 0.8]);

        let (Pattern { first, scale, stretch }, texels) = (surface.pattern(), &GRAIN[..]);
        let sample = ((at - first.as_dvec2()).as_vec2() + siting.map_offset / surface.step.xz().as_vec2()) * scale;
        let grain = |at: Vec2| {
            let texel = |at: IVec2| {
                let [red, green, ..] = texels[(at & (GRAIN_SIDE - 1)).dot(IVec2::new(1, GRAIN_SIDE)) as usize];
                Vec2::new(red.into(), green.into())
            };
            bilinear(at * GRAIN_SIDE as f32 - 0.5, texel) / 255.0 - 0.5
        };
        // One texture at four scales, each domain-warped by a coarser one so that its repeats don't line up.
        let vast = grain(TURN * sample / (4700.0 * stretch));
        let broad = grain(sample.yx() / (375.0 * stretch) + 0.5 * vast) + 0.5 * vast.yx();
        let middle = grain(TURN * sample / (58.0 * stretch.sqrt()) + 0.12 * stretch * broad);
        let fine = grain(sample / 8.0 + 0.12 * middle);
        let (data, slope) =
            (surface.data_region(), surface.smooth_slope(at, level) * siting.scale.y / siting.scale.xz());
        let pages = surface.pages.as_ref();
        let traits = pages
            .map_or(Vec2::ZERO, |it| it.blend(at, level, |page, at| page.traits[Page::index(at)].to_rule_inputs()));
        Self {
            place: (at - data.first.as_dvec2()).as_vec2() / (data.last - data.first).as_vec2(),
            south: -slope.y / (1.0 + slope.length_squared()).sqrt(),
            wetness: traits.x,
            lake: traits.y,
            paint: pages.and_then(|pages| paint_at(pages, at, level)),
            height,
            slope: slope.length().atan().to_degrees(),
            noise: (broad, middle).into(),
            fine_noise: fine.x,
        }
    }
}

fn paint_at(pages: &Pages, at: DVec2, level: u32) -> Option<[(u8, f32); 8]> {
    // A stroke may be narrower than the cells of a coarser level.
    if level > 0 && !pages.has_edits(Plane::Paint, PageId::holding(at.as_uvec2(), 0)) {
        return None;
    }
    let within = (at - at.floor()).as_vec2();
    pages.around(at.as_uvec2(), 0, |page, cell| {
        let paint = page.paint.as_ref()?;
        Some(std::array::from_fn(|index| {
            let corner = CORNERS[index / 2];
            let (layer, share) = Painted(paint[Page::index(cell + corner.as_ivec2())]).layers()[index % 2];
            (layer, share * (1.0 - (within - corner.as_vec2()).abs()).element_product())
        }))
    })
}

/// A snapshot of a terrain's layers, for querying their shares. Each layer has its rule, its map, and its index in a
/// paged terrain's palette if it is painted there.
pub(crate) struct Cover(Vec<(Rule, Option<Arc<Mask>>, Option<u8>)>);

impl Cover {
    pub(crate) fn new(layers: &[TerrainLayer], palette: &[String]) -> Self {
        let one = |(index, layer): (_, &TerrainLayer)| {
            let place = palette.iter().position(|name| *name == layer.name).map(|place| place as u8);
            (Rule::of_layer(layer, index), layer.map.as_ref().map(Handle::get), place)
        };
        Self(layers.iter().enumerate().map(one).collect())
    }

    pub(crate) fn rules(&self) -> impl Iterator<Item = Rule> {
        self.0.iter().map(|(rule, ..)| *rule)
    }

    pub(crate) fn all_maps(&self) -> impl Iterator<Item = Option<&Arc<Mask>>> {
        self.0.iter().map(|(_, map, _)| map.as_ref())
    }

    /// Each layer's index and share, the last layer first. The shares add up to 1.
    pub(crate) fn shares(&self, spot: &GroundPoint) -> impl Iterator<Item = (usize, f32)> {
        // Paint in the pages overrides the maps, and the maps override the rules.
        let on_pages = move |place: Option<u8>| -> f32 {
            spot.paint.iter().flatten().filter(|(layer, _)| Some(*layer) == place).map(|(_, share)| share).sum()
        };
        let covered: f32 = self.0.iter().filter(|_| spot.paint.is_some()).map(|(.., place)| on_pages(*place)).sum();
        let painted: f32 = self.all_maps().flatten().map(|map| map.at(spot.place)).sum();
        let mut bare = (1.0 - painted).max(0.0);
        self.0.iter().enumerate().rev().map(move |(index, (rule, map, place))| {
            let ruled = if bare > 0.0 { bare * rule.opacity(spot) } else { 0.0 };
            bare -= ruled;
            let share = ruled + map.as_ref().map_or(0.0, |map| map.at(spot.place)) / painted.max(1.0);
            (index, share * (1.0 - covered).max(0.0) + on_pages(*place) / covered.max(1.0))
        })
    }
}

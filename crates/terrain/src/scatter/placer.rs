//! Deciding where one kind of scatter stands.
//!
//! The terrain is divided into *sites*, squares of 1 / density. Each has one candidate at a random
//! place in it, which is kept with the chance that the rules give there. So instances are evenly
//! spread, and any of them can be found without finding the others.

use std::sync::Arc;

use glam::{DAffine3, Quat, UVec2, Vec2, Vec3, Vec3Swizzles};
use orogen_core::Handle;

use crate::layers::{Cover, Siting, Spot};
use crate::noise::{Random, hash};
use crate::{Mask, Region, Revision, Rule, Terrain, TerrainSurface};

/// One scattered thing, in its terrain's own space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    /// On the ground.
    pub position: Vec3,
    /// Along all axes.
    pub scale: f32,
    /// Its own Y axis.
    pub up: Vec3,
    /// Turns about that, from 0 to 1.
    pub yaw: f32,
    /// The highest level of [`Plot`](crate::Plot) that holds it.
    pub rank: u32,
}

impl Instance {
    /// Its yaw, and then its lean.
    pub fn rotation(&self) -> Quat {
        Quat::from_rotation_arc(Vec3::Y, self.up) * Quat::from_rotation_y(self.yaw * std::f32::consts::TAU)
    }
}

/// The settings that decide where instances stand.
#[derive(Clone, PartialEq)]
struct Settings {
    seed: u32,
    siting: Siting,
    density: f32,
    /// Heights and slopes, which hold exactly.
    limits: [Option<f32>; 4],
    height_fade: f32,
    patches: Rule,
    /// One bit for each layer that they stand on; 0 for any.
    layers: u32,
    scale: [f32; 2],
    align: f32,
}

/// What a [`Placer`] went by, to ask it later what has changed.
#[derive(Clone, PartialEq)]
pub struct Sources {
    settings: (Settings, Vec<Rule>, DAffine3),
    heights: Revision,
    masks: Vec<Option<Revision>>,
}

/// One kind of scatter on a terrain as it is now.
pub struct Placer {
    pub(super) surface: TerrainSurface,
    cover: Cover,
    mask: Option<Arc<Mask>>,
    settings: Settings,
}

impl Placer {
    /// For the entry of the terrain's `scatter` at `index`, on an object with this matrix.
    pub fn new(terrain: &Terrain, index: usize, to_world: &DAffine3) -> Self {
        let scatter = terrain.scatter[index].expanded();
        let all_layers = if scatter.layers.is_empty() { Default::default() } else { terrain.layers_in_use() };
        let chosen = all_layers.iter().zip(0..32).filter(|(layer, _)| scatter.layers.contains(&layer.name));
        let seed = scatter.seed.unwrap_or(index as u32);
        let settings = Settings {
            seed: seed ^ hash(terrain.map_offset.as_ivec2(), 0),
            siting: Siting::new(terrain, to_world),
            density: scatter.density,
            limits: [scatter.min_height, scatter.max_height, scatter.min_slope, scatter.max_slope],
            height_fade: scatter.height_fade,
            patches: Rule::new([None; 2], [None; 2], Vec2::ONE, scatter.patches, seed.wrapping_add(40)),
            layers: chosen.map(|(_, bit)| 1 << bit).sum(),
            scale: scatter.scale,
            align: scatter.align.unwrap_or(0.0),
        };
        let mask = scatter.mask.as_ref().map(Handle::get);
        Self { surface: terrain.surface(), cover: Cover::new(&all_layers), mask, settings }
    }

    /// The side of a site, in metres.
    pub fn spacing(&self) -> f32 {
        self.settings.density.max(1e-18).sqrt().recip()
    }

    pub(super) fn seed(&self) -> u32 {
        self.settings.seed
    }

    /// Heightmap cells along each side of a site.
    pub(super) fn cells_per_site(&self) -> glam::DVec2 {
        f64::from(self.spacing()) / self.surface.step.xz()
    }

    /// What stands in a site, with a rank of 0. Sites count from the terrain's north-west corner.
    pub fn instance(&self, site: UVec2) -> Option<Instance> {
        let Settings {
            seed, limits: [low, high, flattest, steepest], height_fade, patches, layers, scale, align, ..
        } = self.settings;
        let mut random = Random(hash(site.as_ivec2(), seed));
        let sample = (site.as_dvec2() + random.point().as_dvec2()) * self.cells_per_site();
        if !sample.cmplt((self.surface.heightmap.size() - 1).as_dvec2()).all()
            || self.surface.is_hole(sample.as_uvec2())
        {
            return None;
        }
        let (position, normal) = self.surface.at_sample(sample);
        let (position, luck) = (position.as_vec3(), random.unit());
        let is_within = |value: f32, low: Option<f32>, high: Option<f32>| {
            low.is_none_or(|low| value >= low) && high.is_none_or(|high| value <= high)
        };
        if !is_within(position.y, low, high) {
            return None;
        }
        let spot = Spot::new(&self.surface, self.settings.siting, sample.as_vec2(), position.y);
        let on_layers =
            || self.cover.shares(&spot).filter(|(index, _)| layers >> index & 1 == 1).map(|(_, share)| share);
        let chance = patches.opacity(&spot)
            * high.filter(|_| height_fade > 0.0).map_or(1.0, |high| ((high - position.y) / height_fade).min(1.0))
            * self.mask.as_ref().map_or(1.0, |mask| mask.at(spot.place));
        let is_kept = is_within(spot.slope, flattest, steepest)
            && luck < chance
            && (layers == 0 || luck < chance * on_layers().sum::<f32>());
        is_kept.then(|| Instance {
            position,
            scale: random.within(scale[0], scale[1]),
            up: Vec3::Y.lerp((normal.as_vec3() / self.settings.siting.scale).normalize(), align).normalize(),
            yaw: random.unit(),
            rank: 0,
        })
    }

    /// Those in the sites that reach into a region of samples.
    pub(crate) fn within(&self, samples: Region) -> impl Iterator<Item = Instance> {
        let [first, last] = [samples.first, samples.last].map(|at| (at.as_dvec2() / self.cells_per_site()).as_uvec2());
        Region { first, last }.samples().filter_map(|site| self.instance(site))
    }

    fn masks(&self) -> impl Iterator<Item = Option<&Arc<Mask>>> {
        [self.mask.as_ref(), self.surface.holes.as_ref()].into_iter().chain(self.cover.all_maps())
    }

    /// What it goes by.
    pub fn sources(&self) -> Sources {
        Sources {
            settings: (self.settings.clone(), self.cover.rules().collect(), self.surface.matrix()),
            heights: self.surface.heightmap.revision(),
            masks: self.masks().map(|mask| mask.map(|mask| mask.revision())).collect(),
        }
    }

    /// The regions of samples in which instances may differ from what they were, or `None` for all.
    pub fn changed_since(&self, before: &Sources) -> Option<Vec<Region>> {
        let heightmap = &self.surface.heightmap;
        let mut changed =
            heightmap.changed_since(before.heights).filter(|_| self.sources().settings == before.settings)?;
        for pair in self.masks().zip(&before.masks) {
            match pair {
                (Some(mask), Some(revision)) => {
                    let on_map = |region: Region| region.on_grid(mask.size(), heightmap.size() - 1);
                    changed.extend(mask.changed_since(*revision)?.into_iter().map(on_map));
                }
                (None, None) => {}
                _ => return None,
            }
        }
        Some(changed)
    }
}

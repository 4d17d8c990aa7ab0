//! Places the instances of one kind of scatter, by jittered grid sampling.
//!
//! The terrain is divided into *sites*, squares with an area of 1 / density. Each site has one candidate at a random
//! position, which is kept with the probability that the rules give there. So instances are evenly spread, and each can
//! be computed independently of the others.

use std::sync::Arc;

use glam::{DAffine3, DVec2, Quat, UVec2, Vec2, Vec3, Vec3Swizzles};
use orogen_core::Handle;

use crate::grid::PageId;
use crate::layers::{Cover, GroundPoint, Siting};
use crate::noise::{Random, hash};
use crate::paged::Plane;
use crate::{Mask, Region, Revision, Rule, Solid, Terrain, TerrainSurface};

/// One scattered thing, in its terrain's own space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    /// The position, on the ground.
    pub position: Vec3,
    /// The uniform scale.
    pub scale: f32,
    /// The instance's Y axis.
    pub up: Vec3,
    /// The rotation about `up`, in turns from 0 to 1.
    pub yaw: f32,
    /// The highest level of [`Plot`](crate::Plot) that holds it.
    pub rank: u32,
    /// For a kind that takes the ground's colour, the index of a layer under the instance. It is picked at random,
    /// weighted by the layers' shares.
    pub layer: u8,
}

impl Instance {
    /// Returns the rotation: the yaw, and then the tilt.
    pub fn rotation(&self) -> Quat {
        Quat::from_rotation_arc(Vec3::Y, self.up) * Quat::from_rotation_y(self.yaw * std::f32::consts::TAU)
    }
}

/// The settings that decide where instances stand.
#[derive(Clone, PartialEq)]
struct Settings {
    seed: u32,
    /// The scatter's seed before `map_offset` is mixed in, which is the key of its brush edits.
    paint: u32,
    removed: Vec<[f32; 2]>,
    siting: Siting,
    density: f32,
    /// The height and slope limits, which are hard cut-offs.
    limits: [Option<f32>; 4],
    height_fade: f32,
    patches: Rule,
    /// One bit for each layer that instances may stand on, or 0 for any.
    layers: u32,
    scale: [f32; 2],
    align: f32,
    takes_color: bool,
    /// The collider's radius at the largest scale.
    radius: Option<f64>,
}

/// A snapshot of a [`Placer`]'s inputs, to pass to [`Placer::changed_since`] later.
#[derive(Clone, PartialEq)]
pub struct Sources {
    settings: (Settings, Vec<Rule>, DAffine3),
    heights: Revision,
    masks: Vec<Option<Revision>>,
}

/// Computes the instances of one kind of scatter, on a snapshot of a terrain.
pub struct Placer {
    pub(super) surface: TerrainSurface,
    /// The unpaged surface of a terrain that is paged only for its roads or edits. Away from those, it saves generating
    /// pages.
    plain: Option<TerrainSurface>,
    /// The level of a paged terrain's pyramid at which the rules are evaluated. With a coarse level, far instances need
    /// no fine pages.
    rule_level: u32,
    /// The terrain's anchor as a column and row, and as a site. Sites are laid out and seeded from there.
    anchor: (DVec2, UVec2),
    cover: Cover,
    mask: Option<Arc<Mask>>,
    /// The sites that are left empty, sorted.
    empty: Vec<[u32; 2]>,
    settings: Settings,
}

impl Placer {
    /// Creates a placer for the entry at `index` of the terrain's [scatter](Terrain::scatter_in_use). `to_world` is the
    /// world matrix of the terrain's object.
    pub fn new(terrain: &Terrain, index: usize, to_world: &DAffine3) -> Self {
        /// The largest cell size, in metres, at which rules are evaluated.
        const COARSEST_RULE: f64 = 10.0;

        let scatter = terrain.scatter_in_use()[index].expanded();
        let takes_color = scatter.ground_color.is_some_and(|share| share > 0.0);
        let needs_layers = takes_color || !scatter.layers.is_empty();
        let all_layers = if needs_layers { terrain.layers_in_use() } else { Default::default() };
        let chosen = all_layers.iter().zip(0..32).filter(|(layer, _)| scatter.layers.contains(&layer.name));
        let seed = scatter.seed_at(index);
        let radius = scatter.collider.map(|solid| match solid {
            Solid::Capsule { radius, .. } | Solid::Sphere { radius } => radius,
            Solid::Box { size } => 0.5 * size[0].hypot(size[2]),
        });
        let settings = Settings {
            seed: seed ^ hash(terrain.map_offset.as_ivec2(), 0),
            paint: seed,
            removed: scatter.removed.clone(),
            siting: Siting::new(terrain, to_world),
            density: scatter.density,
            limits: [scatter.min_height, scatter.max_height, scatter.min_slope, scatter.max_slope],
            height_fade: scatter.height_fade,
            patches: Rule::new([None; 2], [None; 2], Vec2::ONE, scatter.patches, seed.wrapping_add(40)),
            layers: chosen.map(|(_, bit)| 1 << bit).sum(),
            scale: scatter.scale,
            align: scatter.align.unwrap_or(0.0),
            takes_color,
            radius: radius.map(|radius| f64::from(radius * scatter.scale[1])),
        };
        let (surface, mask) = (terrain.surface(), scatter.mask.as_ref().map(Handle::get));
        let cover = Cover::new(&all_layers, surface.palette());
        let mut placer = Self {
            surface,
            plain: None,
            rule_level: 0,
            anchor: Default::default(),
            cover,
            mask,
            empty: Vec::new(),
            settings,
        };
        match &placer.surface.pages {
            Some(pages) if pages.is_plain() => placer.plain = Some(terrain.whole_surface()),
            Some(pages) => {
                let (cell, anchor) = (pages.grid().cell.max_element(), pages.grid().anchor.as_dvec2());
                placer.rule_level = ((1.4 * f64::from(placer.spacing())).min(COARSEST_RULE) / cell).log2() as u32;
                placer.anchor = (anchor, (anchor / placer.cells_per_site()).ceil().as_uvec2());
            }
            None => {}
        }
        placer.empty = scatter.removed.iter().map(|&at| placer.site_at(Vec2::from(at).into()).into()).collect();
        placer.empty.sort_unstable();
        placer
    }

    /// The side of a site, in metres.
    pub fn spacing(&self) -> f32 {
        self.settings.density.max(1e-18).sqrt().recip()
    }

    pub(super) fn seed(&self) -> u32 {
        self.settings.seed
    }

    /// The terrain's cells along each side of a site.
    pub(super) fn cells_per_site(&self) -> DVec2 {
        f64::from(self.spacing()) / self.surface.step.xz()
    }

    /// Converts site coordinates, which count from the terrain's north-west corner, to a column and row.
    #[inline]
    pub fn sample_of(&self, site: DVec2) -> DVec2 {
        (site - self.anchor.1.as_dvec2()) * self.cells_per_site() + self.anchor.0
    }

    /// Converts a column and row to site coordinates.
    #[inline]
    pub fn site_of(&self, sample: DVec2) -> DVec2 {
        (sample - self.anchor.0) / self.cells_per_site() + self.anchor.1.as_dvec2()
    }

    /// The site that holds an X and Z of the terrain's own space.
    pub fn site_at(&self, point: DVec2) -> UVec2 {
        self.site_of(self.surface.in_samples(point)).as_uvec2()
    }

    /// The X and Z of a site's middle.
    pub fn middle_of(&self, site: UVec2) -> DVec2 {
        self.surface.origin.xz() + self.sample_of(site.as_dvec2() + 0.5) * self.surface.step.xz()
    }

    /// Returns how many samples beyond its site an instance depends on, since slopes read neighbouring samples.
    pub fn reach(&self) -> u32 {
        3 << self.rule_level
    }

    /// Returns the level of the pyramid that instances stand on where the terrain is drawn with cells of `cell` metres.
    pub fn ground_level(&self, cell: f32) -> u32 {
        let is_refined = self.surface.is_paged() && self.plain.is_none();
        // Only even levels are used, since each change of level places every instance again.
        if is_refined { (f64::from(cell) / self.surface.step.xz().max_element()).log2() as u32 / 2 * 2 } else { 0 }
    }

    /// Returns the instance in a site, if there is one. Its rank is 0.
    pub fn instance(&self, site: UVec2) -> Option<Instance> {
        self.instance_on(site, 0)
    }

    /// Like [`instance`](Self::instance), but standing on a level of the pyramid, which affects only its height and
    /// tilt.
    pub(super) fn instance_on(&self, site: UVec2, ground_level: u32) -> Option<Instance> {
        let Settings {
            seed, limits: [low, high, flattest, steepest], height_fade, patches, layers, scale, align, ..
        } = self.settings;
        let mut random = Random(hash(site.wrapping_sub(self.anchor.1).as_ivec2(), seed));
        let sample = self.sample_of(site.as_dvec2() + random.point().as_dvec2());
        let is_on_map = (sample.cmpge(DVec2::ZERO) & sample.cmplt((self.surface.size() - 1).as_dvec2())).all();
        if !is_on_map || self.surface.is_hole(sample.as_uvec2()) || self.empty.binary_search(&site.into()).is_ok() {
            return None;
        }
        let (surface, painted) = self.ground_at(sample)?;
        let ((position, normal), luck) = (surface.at_sample(sample, self.rule_level), random.unit());
        let height = position.y as f32;
        let is_within = |value: f32, low: Option<f32>, high: Option<f32>| {
            low.is_none_or(|low| value >= low) && high.is_none_or(|high| value <= high)
        };
        // A kind whose `max_height` is under water too, such as weed, is meant to grow there.
        let is_drowned = self.surface.pages.as_ref().is_some_and(|pages| {
            pages.earthworks.floods(position)
                && high.is_none_or(|high| !pages.earthworks.floods(position.with_y(high.into())))
        });
        if is_drowned || !is_within(height, low, high) {
            return None;
        }
        let spot = GroundPoint::new(surface, self.settings.siting, sample, height, self.rule_level);
        let on_layers =
            || self.cover.shares(&spot).filter(|(index, _)| layers >> index & 1 == 1).map(|(_, share)| share);
        let chance = patches.opacity(&spot)
            * high.filter(|_| height_fade > 0.0).map_or(1.0, |high| ((high - height) / height_fade).min(1.0))
            * (self.mask.as_ref().map_or(1.0, |mask| mask.at(spot.place)) + painted).min(1.0);
        let is_kept = is_within(spot.slope, flattest, steepest)
            && luck < chance
            && (layers == 0 || luck < chance * on_layers().sum::<f32>());
        is_kept.then(|| {
            let is_same = ground_level == self.rule_level;
            let (position, normal) = if is_same { (position, normal) } else { surface.at_sample(sample, ground_level) };
            Instance {
                position: position.as_vec3(),
                scale: random.within(scale[0], scale[1]),
                up: Vec3::Y.lerp((normal.as_vec3() / self.settings.siting.scale).normalize(), align).normalize(),
                yaw: random.unit(),
                rank: 0,
                layer: if self.settings.takes_color { self.pick_layer(&spot, random.unit()) } else { 0 },
            }
        })
    }

    /// Picks a layer at random, weighted by its share. `luck` is a random number from 0 to 1.
    fn pick_layer(&self, spot: &GroundPoint, mut luck: f32) -> u8 {
        let is_picked = |(_, share): &(usize, f32)| {
            luck -= share;
            luck < 0.0
        };
        self.cover.shares(spot).find(is_picked).map_or(0, |(index, _)| index as u8)
    }

    /// Returns the surface to sample at a column and row, and what brushes have added to the mask there. Returns `None`
    /// where earthworks clear the scatter.
    #[inline]
    fn ground_at(&self, sample: DVec2) -> Option<(&TerrainSurface, f32)> {
        let Some(pages) = &self.surface.pages else { return Some((&self.surface, 0.0)) };
        let (point, page) =
            (self.surface.origin.xz() + sample * self.surface.step.xz(), PageId::holding(sample.as_uvec2(), 0));
        if pages.earthworks.clears(point, self.settings.radius) {
            return None;
        }
        let is_untouched = |_: &&TerrainSurface| {
            !(pages.earthworks.may_reach(point)
                || pages.has_edits(Plane::Heights, page)
                || pages.has_edits(Plane::Paint, page))
        };
        let painted = f32::from_bits(pages.edit_at(Plane::Scatter(self.settings.paint), sample.round().as_uvec2()));
        Some((self.plain.as_ref().filter(is_untouched).unwrap_or(&self.surface), painted))
    }

    /// Returns the instances in the sites that overlap a region of samples.
    pub(crate) fn within(&self, samples: Region) -> impl Iterator<Item = Instance> {
        let [first, last] = [samples.first, samples.last].map(|at| self.site_of(at.as_dvec2()).as_uvec2());
        Region { first, last }.samples().filter_map(|site| self.instance(site))
    }

    /// Returns the instances between two corners in X and Z, standing on coarse ground. If there are very many, it
    /// returns an even sample of them. The second result is the number of instances that each one represents.
    pub fn sample_between(&self, low: DVec2, high: DVec2) -> (impl Iterator<Item = Instance>, f32) {
        const MOST_ACROSS: u32 = 28;

        let [first, last] = [low, high].map(|at| self.site_of(self.surface.in_samples(at)));
        let stride = (((last - first).max_element() / f64::from(MOST_ACROSS)).ceil() as u32).clamp(1, 1 << 15);
        let squares = Region { first: first.as_uvec2() / stride, last: last.as_uvec2() / stride };
        let instance = move |square: UVec2| {
            let luck = hash(square.as_ivec2(), self.settings.seed);
            self.instance_on(square * stride + UVec2::new(luck & 0xffff, luck >> 16) % stride, self.rule_level)
        };
        (squares.samples().filter_map(instance), (stride * stride) as f32)
    }

    fn masks(&self) -> impl Iterator<Item = Option<&Arc<Mask>>> {
        [self.mask.as_ref(), self.surface.holes.as_ref()].into_iter().chain(self.cover.all_maps())
    }

    /// Returns a snapshot of the placer's inputs.
    pub fn sources(&self) -> Sources {
        Sources {
            settings: (self.settings.clone(), self.cover.rules().collect(), self.surface.matrix()),
            heights: self.surface.revision(),
            masks: self.masks().map(|mask| mask.map(|mask| mask.revision())).collect(),
        }
    }

    /// Returns the regions of samples in which instances may have changed since `before`, or `None` if any may have.
    pub fn changed_since(&self, before: &Sources) -> Option<Vec<Region>> {
        let mut changed =
            self.surface.changed_since(before.heights).filter(|_| self.sources().settings == before.settings)?;
        for pair in self.masks().zip(&before.masks) {
            match pair {
                (Some(mask), Some(revision)) => {
                    let on_map = |region: Region| self.surface.under_mask(region, mask);
                    changed.extend(mask.changed_since(*revision)?.into_iter().map(on_map));
                }
                (None, None) => {}
                _ => return None,
            }
        }
        Some(changed)
    }
}

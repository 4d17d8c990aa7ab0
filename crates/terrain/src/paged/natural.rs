//! The natural ground: the data and its refinement, before roads and edits.
//!
//! Each level is the level above, upsampled by 2, overwritten by the data wherever the data adds detail, plus one
//! octave of noise. That one step refines the data, blends fine data into coarse, fills voids and missing tiles from
//! the surrounding ground, and invents the surroundings.

use std::sync::Arc;

use glam::{IVec2, Vec2, Vec3};

use super::page::{APRON, SAMPLES, SIDE};
use super::refine::{Base, Octave};
use super::source::Source;
use super::{GroundAttributes, Page, Refine};
use crate::grid::{Grid, PAGE_CELLS, PageId};
use crate::lru::Lru;
use crate::noise::smoothstep;
use crate::sampling::Request;

/// The side of the scratch grid that a page is computed in. Slopes need one extra sample on every side.
const WORK: usize = SIDE as usize + 2;
/// In cells: how far an upsampled height may lie outside the range of its two neighbours, and how far detail may then
/// move it.
const OVERSHOOT: f32 = 0.3;
const MOST_DETAIL: f32 = 1.2;
/// How far, in a page's cells, all finer levels together can go outside the range of the page's samples.
const SLACK: f32 = 2.0 * OVERSHOOT + MOST_DETAIL;

pub(super) struct Natural {
    pub source: Source,
    pub grid: Grid,
    refine: Option<Refine>,
    /// The data's lowest and highest height, in metres.
    data_range: [f32; 2],
    has_sea: bool,
    pages: Lru<PageId, Page>,
}

impl Natural {
    pub fn new(
        source: Source,
        grid: Grid,
        refine: Option<Refine>,
        data_range: [f32; 2],
        has_sea: bool,
        budget: usize,
    ) -> Self {
        Self { source, grid, refine, data_range, has_sea, pages: Lru::new(budget) }
    }

    /// Whether its finest level is just the samples of a heightmap.
    pub fn is_plain(&self) -> bool {
        self.refine.is_none() && !self.grid.is_surrounded() && matches!(self.source, Source::Whole { .. })
    }

    /// Returns a lower and an upper bound on the heights, in metres.
    pub fn range(&self) -> [f32; 2] {
        let [low, high] = self.data_range;
        let margin = if self.is_plain() { 0.0 } else { (0.05 * (high - low)).min(25.0) + 0.5 };
        [low - margin, high + margin]
    }

    pub fn cached(&self, id: PageId) -> Option<Arc<Page>> {
        self.pages.get(id)
    }

    pub fn page(&self, id: PageId) -> Arc<Page> {
        self.cached(id).unwrap_or_else(|| {
            let page = self.make(id);
            let bytes = page.bytes();
            self.pages.insert(id, page, bytes)
        })
    }

    pub fn bytes(&self) -> usize {
        self.pages.bytes()
    }

    fn make(&self, id: PageId) -> Page {
        let (grid, cell) = (&self.grid, self.grid.cell_at(id.level).as_vec2());
        let request = Request { grid, level: id.level, first: id.corner() - APRON - 1, side: WORK as i32 };
        let sampled = self.source.sample(request);
        let parent = (id.level < grid.coarsest && !self.is_plain()).then(|| self.page(id.parent()));
        let (mut heights, mut traits) = match &parent {
            Some(parent) => upsample(parent, id, OVERSHOOT * cell.max_element()),
            None => (vec![self.data_range[0]; WORK * WORK], vec![Vec3::new(128.0, 0.0, 255.0); WORK * WORK]),
        };

        // The share of each sample that has no data as fine as this level.
        let mut lacking = vec![1.0; WORK * WORK];
        if request.has_use_for(self.source.coarsest_cell()) {
            traits.iter_mut().for_each(|traits| traits.z = 255.0);
        }
        for (index, (datum, coarse)) in sampled.data.iter().enumerate() {
            let rest = 1.0 - datum.coverage;
            heights[index] = datum.height + (heights[index] - datum.height) * rest;
            let Vec3 { x: wetness, y: lake, z: invented } = traits[index];
            traits[index] = Vec3::new(wetness, 255.0 * datum.lake * datum.coverage + lake * rest, invented * rest);
            lacking[index] = rest + coarse;
        }

        let (heights, traits) = self.add_detail(id, &heights, &traits, &lacking);
        let ranges = Page::measure(&heights);
        let ([lowest, highest], slack) = (self.range(), SLACK * cell.max_element());
        let bounds = ranges.map(|[low, high]| match id.level {
            0 => [low, high],
            _ if sampled.has_more || id.level > grid.coarsest || request.ratio(self.source.coarsest_cell()) < 2.0 => {
                [lowest, highest]
            }
            _ => [(low - slack).max(lowest), (high + slack).min(highest)],
        });
        Page { heights, sculpted: None, traits, paint: None, ranges, bounds }
    }

    fn add_detail(
        &self,
        id: PageId,
        heights: &[f32],
        traits: &[Vec3],
        lacking: &[f32],
    ) -> (Box<[f32]>, Arc<[GroundAttributes]>) {
        let cells = self.grid.cell_at(id.level).as_vec2();
        let (cell, [lowest, highest]) = (cells.max_element(), self.range());
        let is_derived = id.level <= self.grid.coarsest && !self.is_plain();
        let octave = Octave::new(self.refine.unwrap_or_default(), cell);
        let first = id.corner() - APRON - (self.grid.anchor >> id.level).as_ivec2();
        // Water gathers in valleys of up to a few kilometres, and hardly in what is smaller than a gully.
        let gathering = 5.0 * smoothstep(1500.0, 300.0, cell) * (0.2 + 0.8 * smoothstep(2.0, 40.0, cell)) / cell;

        let (mut new_heights, mut new_traits) = (Vec::with_capacity(SAMPLES), Vec::with_capacity(SAMPLES));
        for (y, x) in (0..SIDE as usize).flat_map(|y| (0..SIDE as usize).map(move |x| (y, x))) {
            let index = (y + 1) * WORK + x + 1;
            let (mut height, Vec3 { x: wetness, y: lake, z: invented }) = (heights[index], traits[index]);
            let [west, east, north, south] = [index - 1, index + 1, index - WORK, index + WORK].map(|at| heights[at]);
            let mut wetness = (wetness - 128.0) / 127.0;
            if is_derived {
                let (at, invented) = (first + IVec2::new(x as i32, y as i32), invented / 255.0);
                let mut rise = 0.0;
                wetness =
                    0.93 * wetness + (gathering * ((west + east + north + south) / 4.0 - height)).clamp(-0.4, 0.4);
                let is_level = (west == height || east == height) && (north == height || south == height);
                if self.refine.is_some() && lacking[index] > 0.0 && !is_level {
                    let slope = Vec2::new(east - west, south - north) / (2.0 * cells);
                    let (detail, wetter) = octave.detail(Base { at, height, slope, wetness });
                    (rise, wetness) = (detail * lacking[index], wetness + wetter * lacking[index]);
                }
                if invented > 0.0 {
                    rise += invented * lacking[index] * self.invented_rise(octave.hills(at), height, cell);
                }
                height += rise.clamp(-MOST_DETAIL * cell, MOST_DETAIL * cell);
            }
            new_heights.push(height.clamp(lowest, highest));
            let [wetness, lake, invented] = [128.0 + 127.0 * wetness, lake, invented].map(|value| (value + 0.5) as u8);
            new_traits.push(GroundAttributes { wetness, lake, invented });
        }
        (new_heights.into(), new_traits.into())
    }

    /// Returns the height to add to invented land, which is hillier the higher it is. If there is a sea the land sinks,
    /// since surveys leave out tiles that are all sea.
    fn invented_rise(&self, hills: f32, height: f32, cell: f32) -> f32 {
        let [low, high] = self.data_range;
        let floor = if self.has_sea { 0.0 } else { low };
        let room = (height - floor).max(0.0) + if self.has_sea { 0.0 } else { 0.25 * (high - low) };
        let size = (0.42 * room).min(0.36 * cell * smoothstep(0.0, 100.0, cell));
        // Hills that would be over twenty times as wide as they are high only tilt the land.
        let rise = hills * size * smoothstep(12.0, 3.0, cell / (high - low).max(1.0)).max(0.2);
        (rise - if self.has_sea { 0.02 * cell } else { 0.0 })
            .clamp((floor - height).min(0.0) * 0.9, 0.6 * (high - height).max(0.0))
    }
}

/// The part of `parent` under the page `id`, at twice the resolution. Heights use four-point subdivision (Dyn, Levin
/// and Gregory, 1987), and traits are blended linearly.
fn upsample(parent: &Page, id: PageId, overshoot: f32) -> (Vec<f32>, Vec<Vec3>) {
    let middle = |[a, b, c, d]: [f32; 4]| {
        let bulge = if b == c { 0.0 } else { ((b - a) + (c - d)) / 16.0 };
        let limit = 0.5 * (b - c).abs() + overshoot;
        0.5 * (b + c) + bulge.clamp(-limit, limit)
    };
    // The parent's sample under the scratch grid's first sample, whose coordinates are even.
    let corner = (id.at % 2 * PAGE_CELLS / 2).as_ivec2() - (APRON + 1) / 2;
    let along = |index: usize, value: &dyn Fn(i32) -> f32| {
        let at = index as i32 / 2;
        if index.is_multiple_of(2) { value(at) } else { middle([at - 1, at, at + 1, at + 2].map(value)) }
    };

    let rows = -1..=WORK as i32 / 2 + 1;
    let widen = |y: i32| (0..WORK).map(move |x| along(x, &|x| parent.height(corner + IVec2::new(x, y))));
    let wide: Vec<f32> = rows.flat_map(widen).collect();
    let all = || (0..WORK).flat_map(|y| (0..WORK).map(move |x| (x, y)));
    let heights = all().map(|(x, y)| along(y, &|y| wide[(y + 1) as usize * WORK + x]));

    let traits = all().map(|(x, y)| {
        let of = |x: usize, y: usize| {
            let GroundAttributes { wetness, lake, invented } =
                parent.traits[Page::index(corner + IVec2::new(x as i32, y as i32))];
            Vec3::new(wetness.into(), lake.into(), invented.into())
        };
        let (right, below) = (x.div_ceil(2), y.div_ceil(2));
        (of(x / 2, y / 2) + of(right, y / 2) + of(x / 2, below) + of(right, below)) / 4.0
    });
    (heights.collect(), traits.collect())
}

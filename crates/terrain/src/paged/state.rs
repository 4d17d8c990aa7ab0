//! Rebuilds a terrain's pages when its fields change.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::{IVec2, Vec2};
use orogen_core::{Handle, World};

use super::natural::Natural;
use super::source::Source;
use super::{GroundEdits, Pages, Painted, Plane, Refine};
use crate::edits::EditHistory;
use crate::grid::PAGE_CELLS;
use crate::lru::Lru;
use crate::mosaic::Placement;
use crate::sampling::LEAST_CELL_WITH_LAKES;
use crate::splines::Earthworks;
use crate::{Heightmap, Region, Revision, Terrain, TerrainSurface};

/// Everything that the natural ground depends on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct GroundKey {
    heights: Revision,
    cell_size: Option<Vec2>,
    height_range: Option<[f32; 2]>,
    refine: Option<Refine>,
    origin: Option<[f64; 2]>,
    is_surrounded: bool,
    memory_budget: Option<u32>,
}

#[derive(Clone)]
struct Built {
    key: GroundKey,
    holes: Option<Revision>,
    pages: Arc<Pages>,
}

#[derive(Clone, Default)]
struct Contents {
    earthworks: Option<Arc<Earthworks>>,
    built: Option<Built>,
}

/// A [`Terrain`]'s runtime state: its pages, and the roads and rivers on it. It is not saved.
#[derive(Default)]
pub struct GroundState(Mutex<Contents>);

impl GroundState {
    fn lock(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn earthworks(&self) -> Option<Arc<Earthworks>> {
        self.lock().earthworks.clone()
    }

    /// Whether the pages were built with this origin, which then need not be checked again.
    pub(crate) fn has_origin(&self, origin: Option<[f64; 2]>) -> bool {
        self.lock()
            .built
            .as_ref()
            .and_then(|built| built.pages.placement())
            .is_some_and(|placement| placement.origin == origin)
    }

    pub(crate) fn set_earthworks(&self, earthworks: Option<Arc<Earthworks>>) {
        self.lock().earthworks = earthworks;
    }
}

impl Clone for GroundState {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.lock().clone()))
    }
}

/// The state is derived from the terrain's other fields and the scene, so it always compares equal.
impl PartialEq for GroundState {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for GroundState {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("GroundState")
    }
}

/// Reports tiles that could not be read since the last call to [`World::fail`].
pub(crate) fn report_failures(world: &mut World) {
    let failure = |terrain: &Terrain| terrain.state.lock().built.as_ref()?.pages.placement()?.take_failure();
    let failures: Vec<_> = world.each::<Terrain>().filter_map(|(_, terrain)| failure(terrain)).collect();
    failures.into_iter().for_each(|error| world.fail(error));
}

impl Terrain {
    pub(crate) fn ground_key(&self) -> GroundKey {
        self.key_for(&self.heightmap.get())
    }

    #[inline]
    fn key_for(&self, heightmap: &Heightmap) -> GroundKey {
        let Self { cell_size, height_range, refine, origin, memory_budget, .. } = *self;
        // Invalid settings must not cause a hang before `check` has reported them.
        let refine = refine.map(|refine| if refine.check().is_ok() { refine } else { Refine::default() });
        let (heights, is_surrounded) = (heightmap.revision(), self.is_surrounded(heightmap));
        GroundKey { heights, cell_size, height_range, refine, origin, is_surrounded, memory_budget }
    }

    /// Returns the terrain's current pages, or `None` if it needs none. `whole` is its unpaged surface.
    pub(crate) fn pages(&self, whole: &TerrainSurface) -> Option<Arc<Pages>> {
        let contents = &mut *self.state.lock();
        let key = self.key_for(&whole.heightmap);
        let is_derived = self.refine.is_some() || whole.heightmap.mosaic.is_some() || key.is_surrounded;
        if !(is_derived || contents.earthworks.is_some() || self.edits.is_some()) {
            contents.built = None;
            return None;
        }
        let (holes, edits) = (whole.holes.as_ref().map(|holes| holes.revision()), self.edits.as_ref().map(Handle::get));

        let before = contents.built.as_ref().filter(|built| built.key == key);
        if let Some(Built { pages, .. }) = before.filter(|built| built.holes == holes)
            && pages.edits.as_ref().map(|it| it.revision()) == edits.as_ref().map(|it| it.revision())
            && contents.earthworks.as_ref().map_or(pages.earthworks.is_empty(), |it| Arc::ptr_eq(it, &pages.earthworks))
        {
            return Some(pages.clone());
        }
        let budget = (key.memory_budget.unwrap_or(Self::MEMORY_BUDGET).max(16) as usize).saturating_mul(1 << 20);
        let natural = before.map_or_else(|| Arc::new(natural(whole, key, budget)), |it| it.pages.natural.clone());
        let earlier = before.filter(|built| built.holes == holes).map(|built| &*built.pages);
        let pages = Pages::new(natural, contents.earthworks.clone().unwrap_or_default(), edits, earlier, budget / 8);
        Some(contents.built.insert(Built { key, holes, pages: Arc::new(pages) }).pages.clone())
    }
}

fn natural(
    whole: &TerrainSurface,
    GroundKey { refine, origin, is_surrounded, .. }: GroundKey,
    budget: usize,
) -> Natural {
    let (map, bounds) = (&whole.heightmap, whole.bounds());
    let (source, range, budget) = match &map.mosaic {
        Some(mosaic) => {
            (Source::Tiles(Placement::new(mosaic.clone(), origin, budget / 4)), mosaic.range, budget / 8 * 5)
        }
        None => {
            let is_survey = map.scale().is_elevation();
            let has_lakes = is_survey && whole.step.x.max(whole.step.z) >= LEAST_CELL_WITH_LAKES;
            let surface = whole.clone().without_holes();
            (Source::Whole { surface, has_lakes }, [bounds.min.y, bounds.max.y], budget / 8 * 7)
        }
    };
    let grid = source.grid(refine.map_or(f64::INFINITY, |refine| refine.cell_size.into()), is_surrounded);
    Natural::new(source, grid, refine, range, whole.has_sea(), budget)
}

impl Pages {
    /// `earlier` must have the same natural ground. Its pages are reused where they are still valid.
    fn new(
        natural: Arc<Natural>,
        earthworks: Arc<Earthworks>,
        edits: Option<Arc<GroundEdits>>,
        earlier: Option<&Self>,
        budget: usize,
    ) -> Self {
        let mut palette = earlier.map_or_else(Vec::new, |earlier| earlier.palette.clone());
        for name in edits.iter().flat_map(|edits| &edits.palette).chain(earthworks.layers()) {
            if palette.len() < Painted::MOST_LAYERS && !palette.contains(name) {
                palette.push(name.clone());
            }
        }
        let ([low, high], [least, most]) = (natural.range(), earthworks.range());
        let everywhere = IVec2::splat(GroundEdits::HISTORY_OFFSET);
        let moves = edits.iter().flat_map(|edits| edits.within(Plane::Heights, -everywhere, everywhere));
        let moved =
            moves.fold(Vec2::ZERO, |all, (_, page)| Vec2::new(all.x.min(page.range[0]), all.y.max(page.range[1])));
        let range = [least.min(low + moved.x), most.max(high + moved.y)];

        let (changed, history) = (Lru::new(budget), EditHistory::default());
        let mut pages = Self { natural, earthworks, edits, palette, changed, range, history };
        if let Some((earlier, regions)) = earlier.and_then(|earlier| Some((earlier, pages.changes_from(earlier)?))) {
            pages.changed = earlier.changed.filtered(|id| !regions.iter().any(|it| it.overlaps(id.region(4))));
            pages.history = earlier.history.clone();
            regions.into_iter().for_each(|region| pages.history.record(region));
        }
        pages
    }

    /// Returns the regions that may differ from `earlier`, or `None` if anything may.
    fn changes_from(&self, earlier: &Self) -> Option<Vec<Region>> {
        let grid = self.grid();
        let shift = grid.anchor.as_ivec2() - GroundEdits::HISTORY_OFFSET;
        let on_grid = |first: IVec2, last: IVec2| {
            let [first, last] = [first, last].map(|at| at.max(IVec2::ZERO).as_uvec2());
            Region { first, last }
        };
        let mut regions = match (&earlier.edits, &self.edits) {
            (Some(before), Some(now)) => {
                let regions = now.history.since(before.revision())?.into_iter();
                regions.map(|it| on_grid(it.first.as_ivec2() + shift, it.last.as_ivec2() + shift)).collect()
            }
            (None, None) => Vec::new(),
            (Some(only), None) | (None, Some(only)) => {
                let firsts = only.corners().map(|first| first + grid.anchor.as_ivec2());
                firsts.map(|first| on_grid(first, first + PAGE_CELLS as i32)).collect()
            }
        };
        regions.extend(self.earthworks.differences(&earlier.earthworks).map(|place| grid.region_of(place)));
        if regions.len() > EditHistory::KEPT / 2 {
            regions = Vec::from_iter(regions.into_iter().reduce(Region::union));
        }
        Some(regions)
    }
}

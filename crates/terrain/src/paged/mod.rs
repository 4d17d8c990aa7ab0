//! Paged terrain: ground that is generated on demand, as a pyramid of pages.
//!
//! A terrain is paged if it is refined, is a folder of tiles, or has roads or stored edits. A page is a pure function
//! of the data, the refinement, the edits and the earthworks, applied in that order. So any thread can generate it at
//! any time, and any page can be evicted from the caches. Queries block on the pages that they need.
//!
//! Level 0 is the real ground. Each level above has cells twice as wide, and is used for distant drawing and long rays.

mod brushes;
mod ground_edits;
mod natural;
mod page;
mod painted;
mod refine;
mod source;
mod state;

use std::cell::RefCell;
use std::sync::Arc;

use glam::{DVec2, IVec2, UVec2, Vec2};

pub(crate) use brushes::PagedBrush;
pub use ground_edits::GroundEdits;
pub(crate) use ground_edits::{EditKey, EditPage, Plane};
pub(crate) use page::{GroundAttributes, Page};
pub(crate) use painted::Painted;
pub use refine::Refine;
pub use state::GroundState;
pub(crate) use state::{GroundKey, report_failures};

use crate::edits::EditHistory;
use crate::grid::{Grid, PAGE_CELLS, PageId};
use crate::lru::Lru;
use crate::mosaic::Placement;
use crate::noise::bilinear;
use crate::sampling::Request;
use crate::splines::Earthworks;
use crate::{PATCH_CELLS, Patch, Revision};
use natural::Natural;
use page::{APRON, SAMPLES, SIDE};
use source::Source;

/// A snapshot of a paged terrain's ground.
pub(crate) struct Pages {
    natural: Arc<Natural>,
    pub earthworks: Arc<Earthworks>,
    pub edits: Option<Arc<GroundEdits>>,
    /// The names of the layers that the pages' paint refers to. Later snapshots only append to it.
    pub palette: Vec<String>,
    /// A cache of the pages that earthworks or edits change.
    changed: Lru<PageId, Page>,
    /// A lower and an upper bound on the heights, in metres.
    pub range: [f32; 2],
    pub history: EditHistory,
}

impl Pages {
    #[inline]
    pub fn grid(&self) -> &Grid {
        &self.natural.grid
    }

    /// Identifies the grid that stored edits belong to: a heightmap's cells along each side, or a folder's cell size.
    pub fn resolution(&self) -> DVec2 {
        match self.natural.source {
            Source::Whole { .. } => (self.grid().data.size() - 1).as_dvec2(),
            Source::Tiles(_) => self.grid().cell,
        }
    }

    /// Returns the placement of the terrain's folder of tiles, if it has one.
    pub fn placement(&self) -> Option<&Placement> {
        if let Source::Tiles(placement) = &self.natural.source { Some(placement) } else { None }
    }

    /// Whether the ground is just a heightmap's samples, apart from earthworks and edits.
    pub fn is_plain(&self) -> bool {
        self.natural.is_plain()
    }

    /// Returns the bytes that the caches take.
    pub fn bytes(&self) -> usize {
        self.natural.bytes() + self.changed.bytes() + self.placement().map_or(0, Placement::bytes)
    }

    /// Converts a sample to an offset from the grid's anchor.
    #[inline]
    pub fn anchored(&self, sample: UVec2) -> IVec2 {
        sample.as_ivec2() - self.grid().anchor.as_ivec2()
    }

    /// The stored edit of a sample.
    #[inline]
    pub fn edit_at(&self, plane: Plane, sample: UVec2) -> u32 {
        self.edits.as_ref().map_or(0, |edits| edits.word(plane, self.anchored(sample)))
    }

    /// The pages of a plane of edits that reach into a page.
    fn edits_in(&self, plane: Plane, id: PageId) -> impl Iterator<Item = (IVec2, &EditPage)> {
        let region = id.region(APRON as u32);
        self.edits.iter().flat_map(move |it| it.within(plane, self.anchored(region.first), self.anchored(region.last)))
    }

    pub fn has_edits(&self, plane: Plane, id: PageId) -> bool {
        self.edits_in(plane, id).next().is_some()
    }

    /// Whether earthworks or edits reach into a page.
    pub fn is_changed(&self, id: PageId) -> bool {
        self.has_edits(Plane::Heights, id)
            || self.has_edits(Plane::Paint, id)
            || self.earthworks.reach_into(self.place_of(id))
    }

    /// Returns the corners, in X and Z, of a page and its apron.
    fn place_of(&self, id: PageId) -> [DVec2; 2] {
        [id.corner() - APRON, id.corner() - APRON + SIDE - 1].map(|at| self.grid().place(at, id.level))
    }

    /// Returns a page, generating it if it is not cached.
    pub fn page(&self, id: PageId) -> Arc<Page> {
        if !self.is_changed(id) {
            return self.natural.page(id);
        }
        self.changed.get(id).unwrap_or_else(|| {
            let page = self.make(id);
            let bytes = page.bytes();
            self.changed.insert(id, page, bytes)
        })
    }

    /// Returns a page, unless that would block on reading the data or on refinement.
    fn page_at_hand(&self, id: PageId) -> Option<Arc<Page>> {
        self.natural.cached(id).map(|natural| if self.is_changed(id) { self.page(id) } else { natural })
    }

    /// Reads a page through a small thread-local cache, as most reads are near the last one.
    #[inline]
    fn read<R>(&self, id: PageId, read: impl FnOnce(&Page) -> R) -> Option<R> {
        type Recent = [Option<(Revision, PageId, Arc<Page>)>; 16];
        thread_local!(static RECENT: RefCell<Recent> = const { RefCell::new([const { None }; 16]) });

        RECENT.with_borrow_mut(|recent| {
            let slot = &mut recent[(id.at.x & 1 | (id.at.y & 1) << 1 | (id.level & 3) << 2) as usize];
            if slot.as_ref().is_none_or(|(revision, held, _)| (*revision, *held) != (self.history.revision, id)) {
                *slot = Some((self.history.revision, id, self.page(id)));
            }
            slot.as_ref().map(|(_, _, page)| read(page))
        })
    }

    /// Calls `read` with the page that holds a sample of a level, and that sample counted from the page's corner.
    /// `read` must not look at other pages.
    #[inline]
    pub fn around<R: Default>(&self, sample: UVec2, level: u32, read: impl FnOnce(&Page, IVec2) -> R) -> R {
        let id = PageId::holding(sample, level);
        self.read(id, |page| read(page, sample.as_ivec2() - id.corner())).unwrap_or_default()
    }

    /// Interpolates `value` bilinearly between the samples of a level. `at` is a column and row of level 0.
    #[inline]
    pub fn blend<T>(&self, at: DVec2, level: u32, value: impl Fn(&Page, IVec2) -> T) -> T
    where
        T: Default + std::ops::Add<Output = T> + std::ops::Mul<f32, Output = T>,
    {
        let at = at / f64::from(1u32 << level);
        let within: Vec2 = (at - at.as_uvec2().as_dvec2()).as_vec2();
        self.around(at.as_uvec2(), level, |page, cell| bilinear(within, |corner| value(page, cell + corner)))
    }

    /// Returns the height before earthworks, at a column and row.
    pub fn sculpted_height(&self, at: DVec2) -> f64 {
        self.natural_height(at) + f64::from(self.sculpting_at(at))
    }

    /// Returns the metres by which brushes have raised the ground, at a column and row. This needs no page.
    pub fn sculpting_at(&self, at: DVec2) -> f32 {
        let edit = |corner: IVec2| f32::from_bits(self.edit_at(Plane::Heights, at.as_uvec2() + corner.as_uvec2()));
        bilinear((at - at.as_uvec2().as_dvec2()).as_vec2(), edit)
    }

    fn natural_height(&self, at: DVec2) -> f64 {
        // This must match the unpaged terrain exactly, or adding a road would move that road's points.
        if let (Source::Whole { surface, .. }, true) = (&self.natural.source, self.is_plain()) {
            return surface.at_sample(at, 0).0.y;
        }
        let id = PageId::holding(at.as_uvec2(), 0);
        let page = self.natural.page(id);
        bilinear((at - id.corner().as_dvec2()).as_vec2(), |at| page.height(at)).into()
    }

    /// Returns a lower and an upper bound on the heights in a patch, in metres.
    #[inline]
    pub fn bounds(&self, patch: Patch) -> [f32; 2] {
        if patch.level > self.grid().coarsest {
            return self.range;
        }
        self.around(patch.at * PATCH_CELLS, patch.level, |page, _| page.bounds[Page::block(patch.at)])
    }

    /// Returns the lowest and highest of a patch's samples at its level. Each view asks for thousands of these, all
    /// over the pyramid, so this has a much larger thread-local cache than [`read`](Self::read).
    #[inline]
    fn own_range(&self, patch: Patch, waits: bool) -> Option<[f32; 2]> {
        type Known = Vec<Option<(Revision, PageId, [[f32; 2]; 16])>>;
        thread_local!(static KNOWN: RefCell<Known> = RefCell::new(vec![None; 1 << 14]));

        let id = PageId::holding(patch.at * PATCH_CELLS, patch.level);
        let slot = (id.at.x & 31 | (id.at.y & 31) << 5 | (id.level & 15) << 10) as usize;
        let known = KNOWN.with_borrow(|known| {
            let held =
                known[slot].as_ref().filter(|(revision, held, _)| (*revision, *held) == (self.history.revision, id));
            held.map(|(.., ranges)| ranges[Page::block(patch.at)])
        });
        known.or_else(|| {
            let ranges = if waits { self.page(id) } else { self.page_at_hand(id)? }.ranges;
            KNOWN.with_borrow_mut(|known| known[slot] = Some((self.history.revision, id, ranges)));
            Some(ranges[Page::block(patch.at)])
        })
    }

    /// Returns the range of heights within which a patch is drawn. If `waits` is false, it may come from a coarser
    /// level.
    #[inline]
    pub fn drawn_range(&self, mut patch: Patch, waits: bool) -> [f32; 2] {
        while patch.level < self.grid().coarsest {
            if let Some([low, high]) = self.own_range(patch, waits) {
                // A patch is drawn from the next finer level, and its children from finer ones still.
                let margin = self.grid().cell_at(patch.level).max_element() as f32 + 0.1 * (high - low);
                return [low - margin, high + margin];
            }
            patch = Patch { level: patch.level + 1, at: patch.at / 2 };
        }
        self.range
    }

    /// Generates a page by applying the edits and earthworks to the natural one.
    fn make(&self, id: PageId) -> Page {
        let natural = self.natural.page(id);
        let (mut heights, mut paint) = (natural.heights.clone(), vec![Painted::default(); SAMPLES]);
        let request = Request { grid: self.grid(), level: id.level, first: id.corner() - APRON, side: SIDE };
        let layer_of = |name: &str| self.palette.iter().position(|known| known == name).map(|at| at as u8);
        let mut moved = [0.0f32; 2];
        self.each_edit(Plane::Heights, id, |index, bits| heights[index] += f32::from_bits(bits));
        for (_, EditPage { range, .. }) in self.edits_in(Plane::Heights, id) {
            moved = [moved[0].min(range[0]), moved[1].max(range[1])];
        }
        let own: Vec<_> = self.edits.iter().flat_map(|edits| &edits.palette).map(|name| layer_of(name)).collect();
        self.each_edit(Plane::Paint, id, |index, bits| {
            let stored = Painted(bits);
            let known = stored.layers().map(|(layer, share)| {
                own.get(usize::from(layer)).copied().flatten().map_or((0, 0.0), |it| (it, share))
            });
            paint[index] = stored.with_layers(known, 0.5);
        });

        let sculpted = self.earthworks.reach_into(self.place_of(id)).then(|| heights.clone());
        let [low, high] = self.earthworks.apply(request, &mut heights, &mut paint, &layer_of);

        let ranges = Page::measure(&heights);
        let widened = natural.bounds.map(|[least, most]| [low.min(least + moved[0]), high.max(most + moved[1])]);
        let paint = paint.iter().any(|it| it.0 != 0).then(|| paint.iter().map(|it| it.0).collect());
        Page {
            heights,
            sculpted,
            traits: natural.traits.clone(),
            paint,
            ranges,
            bounds: if id.level == 0 { ranges } else { widened },
        }
    }

    /// Calls `each` with the index and the stored word of every sample of a page that has one.
    fn each_edit(&self, plane: Plane, id: PageId, mut each: impl FnMut(usize, u32)) {
        let (level, anchor) = (id.level as i32, self.grid().anchor.as_ivec2());
        for (first, page) in self.edits_in(plane, id) {
            let from = ((first + anchor + (1 << level) - 1) >> level).max(id.corner() - APRON);
            let to = ((first + anchor + PAGE_CELLS as i32 - 1) >> level).min(id.corner() - APRON + SIDE - 1);
            for at in (from.y..=to.y).flat_map(|y| (from.x..=to.x).map(move |x| IVec2::new(x, y))) {
                each(Page::index(at - id.corner()), page.words[GroundEdits::index_of((at << level) - anchor)]);
            }
        }
    }
}

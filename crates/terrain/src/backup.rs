//! Undo for brushes: saves the ground that a stroke is about to change.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{UVec2, Vec2};
use orogen_core::{AssetId, Handle, World};

use crate::brush::{Brush, TouchedTerrain};
use crate::paged::{EditKey, EditPage, PagedBrush, Pages, Plane};
use crate::{GroundEdits, Heightmap, Mask, Region};

/// Samples along each side of a saved square.
const SIDE: u32 = 64;

#[derive(Clone)]
enum Grid {
    Heights(Handle<Heightmap>),
    Mask(Handle<Mask>),
}

impl Grid {
    fn read(&self, region: Region) -> Vec<f32> {
        match self {
            Self::Heights(heightmap) => {
                let heightmap = heightmap.get();
                region.samples().map(|at| heightmap.level(at.x, at.y)).collect()
            }
            Self::Mask(mask) => {
                let mask = mask.get();
                region.samples().map(|at| mask.pixel(at)).collect()
            }
        }
    }

    fn write(&self, region: Region, values: &[f32]) {
        match self {
            Self::Heights(heightmap) => heightmap.edit(|heightmap| heightmap.set_levels(region, values)),
            Self::Mask(mask) => mask.edit(|mask| mask.set_pixels(region, values)),
        }
    }
}

/// Pieces of heightmaps, masks and edits as they were before some strokes. A stroke may also replace one of those
/// assets with another. That is a change to the component, and is not recorded here.
#[derive(Default)]
pub struct GroundBackup {
    pieces: BTreeMap<(AssetId, [u32; 2]), Piece>,
    edits: BTreeMap<(AssetId, EditKey), PageBefore>,
}

type Piece = (Grid, Region, Vec<f32>);
/// A saved page of edits, which is `None` if nothing had been edited there.
type PageBefore = (Handle<GroundEdits>, Option<Arc<EditPage>>);

impl GroundBackup {
    /// Saves the heights and masks within `radius` metres of a world X and Z, except for pieces that are already saved.
    pub fn cover(&mut self, world: &World, center: Vec2, radius: f32) {
        for touch in Brush::new("keep", center, radius).iter().flat_map(|brush| brush.touched(world)) {
            if let Some(pages) = &touch.surface.pages {
                self.keep_edits(&touch, pages);
                continue;
            }
            let (heightmap, size) = (&touch.terrain.heightmap, touch.surface.heightmap.size());
            self.keep(heightmap.id(), &Grid::Heights(heightmap.clone()), touch.region, size);
            for mask in touch.terrain.masks() {
                let pixels = mask.get().size();
                self.keep(mask.id(), &Grid::Mask(mask.clone()), touch.region.on_grid(size - 1, pixels), pixels);
            }
        }
    }

    fn keep_edits(&mut self, touch: &TouchedTerrain, pages: &Pages) {
        let Some(handle) = touch.terrain.edits.as_ref().filter(|_| PagedBrush::check(touch).is_ok()) else { return };
        let [first, last] = [touch.region.first, touch.region.last].map(|at| GroundEdits::page_of(pages.anchored(at)));
        let edits = handle.get();
        let scatter = touch.terrain.scatter_in_use();
        let painted = scatter.iter().enumerate().map(|(index, kind)| Plane::Scatter(kind.seed_at(index)));
        for plane in [Plane::Heights, Plane::Paint].into_iter().chain(painted) {
            for key in (first.x..=last.x).flat_map(|x| (first.y..=last.y).map(move |y| (plane, [x, y]))) {
                self.edits.entry((handle.id(), key)).or_insert_with(|| (handle.clone(), edits.page(key).cloned()));
            }
        }
    }

    fn keep(&mut self, id: AssetId, grid: &Grid, region: Region, size: UVec2) {
        for square in (Region { first: region.first / SIDE, last: region.last / SIDE }).samples() {
            self.pieces.entry((id, square.into())).or_insert_with(|| {
                let region = Region { first: square * SIDE, last: ((square + 1) * SIDE).min(size) - 1 };
                (grid.clone(), region, grid.read(region))
            });
        }
    }

    /// Drops the pieces that have not changed, and returns whether any are left.
    pub fn trim(&mut self) -> bool {
        self.pieces.retain(|_, (grid, region, values)| grid.read(*region) != *values);
        self.edits.retain(|(_, key), (edits, page)| edits.get().page(*key) != page.as_ref());
        !(self.pieces.is_empty() && self.edits.is_empty())
    }

    /// Swaps the saved pieces with the current ground, which undoes or redoes the strokes.
    pub fn flip(&mut self) {
        self.trim();
        for ((_, key), (edits, page)) in &mut self.edits {
            *page = edits.edit(|edits| edits.replace(*key, page.take()));
        }
        for (grid, region, values) in self.pieces.values_mut() {
            let now = grid.read(*region);
            grid.write(*region, &std::mem::replace(values, now));
        }
    }

    /// Returns the size of the saved data, in bytes.
    pub fn bytes(&self) -> usize {
        let pages = self.edits.values().flat_map(|(_, page)| page).map(|page| size_of_val(&page.words[..]));
        self.pieces.values().map(|(_, _, values)| size_of_val(&values[..])).chain(pages).sum()
    }
}

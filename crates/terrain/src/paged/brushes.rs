//! Brushes on a paged terrain, which change its stored edits.

use glam::{DVec3, IVec2, UVec2, Vec3Swizzles};
use orogen_core::{Error, GameObject, Origin, Result, World};

use super::{GroundEdits, Pages, Painted, Plane};
use crate::brush::{Brush, TouchedTerrain, unshared};
use crate::noise::{Random, hash};
use crate::{Region, Terrain};

/// The most cells across one stroke.
const WIDEST: u32 = 4200;

/// A value for each sample of a paged terrain under a brush.
pub(crate) struct PagedBrush {
    pub id: GameObject,
    /// The first sample, relative to the grid's anchor.
    first: IVec2,
    size: UVec2,
    resolution: glam::DVec2,
    values: Vec<f32>,
}

impl PagedBrush {
    /// Fails if a stroke would be too large to store.
    pub fn check(touch: &TouchedTerrain) -> Result {
        let Some(pages) = &touch.surface.pages else { return Ok(()) };
        if touch.region.size().max_element() > WIDEST {
            let most = 2048.0 * pages.grid().cell.min_element() * touch.to_world.matrix3.x_axis.length();
            return Err(Error::new(format!(
                "the brush is too large for this terrain; keep its radius within {most:.0} m"
            )));
        }
        match &pages.edits {
            Some(edits) if edits.page_count() >= GroundEdits::MOST_PAGES - 5000 => {
                Err(Error::new("the terrain has 4 GiB of edits, which is the limit"))
            }
            _ => Ok(()),
        }
    }

    /// `values` are row by row over the touched region.
    pub fn new(touch: &TouchedTerrain, pages: &Pages, values: Vec<f32>) -> Self {
        let (first, size) = (pages.anchored(touch.region.first), touch.region.size());
        Self { id: touch.id, first, size, resolution: pages.resolution(), values }
    }

    /// The brush's weights at the samples, each moved by `offset` cells along X and Z. `None` if the terrain is not
    /// paged.
    pub fn weights(brush: &Brush, touch: &TouchedTerrain, offset: f64) -> Option<Self> {
        let (TouchedTerrain { surface, to_world, region, .. }, pages) = (touch, touch.surface.pages.as_ref()?);
        let is_upright = to_world.matrix3.y_axis.xz() == glam::DVec2::ZERO;
        let weight = |at: UVec2| {
            let level = if is_upright { 0.0 } else { surface.level(at).into() };
            let local =
                surface.origin + DVec3::new(f64::from(at.x) + offset, level, f64::from(at.y) + offset) * surface.step;
            brush.weight(to_world.transform_point3(local).xz()) as f32
        };
        Some(Self::new(touch, pages, region.samples().map(weight).collect()))
    }

    /// Rewrites each sample whose value is not 0. `word` gets the sample's old word, its value and a dither from 0 to
    /// 1.
    fn change(&self, edits: &mut GroundEdits, plane: Plane, word: impl Fn(u32, f32, f32) -> u32) {
        let Region { last, .. } = Region::of_size(self.size);
        edits.change(plane, self.first, self.first + last.as_ivec2(), |at, old| {
            let value = self.values[(at - self.first).dot(IVec2::new(1, self.size.x as i32)) as usize];
            // Seeding by the old word and the value makes the dither vary between strokes, and keeps replays
            // deterministic.
            let dither = || Random(hash(at, old ^ value.to_bits())).within(0.001, 0.999);
            if value == 0.0 { old } else { word(old, value, dither()) }
        });
    }

    fn edit<R>(&self, world: &mut World, change: impl FnOnce(&mut GroundEdits) -> R) -> Option<R> {
        let terrain: &mut Terrain = unshared(world, self.id, false)?;
        let edits = terrain.edits.get_or_insert_with(|| GroundEdits::new(self.resolution).into());
        if matches!(edits.origin(), Origin::File(_)) {
            *edits = edits.duplicate();
        }
        Some(edits.edit(change))
    }

    /// Raises the ground by the brush's values, which are metres in the terrain's local space.
    pub fn raise(&self, world: &mut World) {
        let raised = |old, metres: f32, _| (f32::from_bits(old) + metres).to_bits();
        self.edit(world, |edits| self.change(edits, Plane::Heights, raised));
    }

    pub fn paint(&self, world: &mut World, layer: &str, strength: f32) -> Result {
        let painted = self.edit(world, |edits| {
            let place = edits.palette.iter().position(|name| name == layer).unwrap_or(edits.palette.len());
            if place >= Painted::MOST_LAYERS / 2 {
                return Err(Error::new(
                    "cannot paint: the terrain has been painted with 64 layers' names, which is the limit",
                ));
            }
            edits.palette.extend((place == edits.palette.len()).then(|| layer.to_owned()));
            self.change(edits, Plane::Paint, |old, weight, dither| {
                Painted(old).with_more(place as u8, strength * weight, dither).0
            });
            Ok(())
        });
        painted.unwrap_or(Ok(()))
    }

    pub fn erase_paint(&self, world: &mut World, strength: f32) {
        let erased = |old, weight: f32, dither| {
            let old = Painted(old);
            old.with_layers(old.layers().map(|(layer, share)| (layer, (share - strength * weight).max(0.0))), dither).0
        };
        self.edit(world, |edits| self.change(edits, Plane::Paint, erased));
    }

    /// Paints a kind of scatter. The stored value is added to the kind's mask, or to 1 if it has no mask.
    pub fn paint_scatter(&self, world: &mut World, seed: u32, by: f32, has_mask: bool) {
        let most = f32::from(has_mask);
        let painted = |old, weight: f32, _| (f32::from_bits(old) + by * weight).clamp(-1.0, most).to_bits();
        self.edit(world, |edits| self.change(edits, Plane::Scatter(seed), painted));
    }

    pub fn set_holes(&self, world: &mut World, is_hole: bool) {
        self.edit(world, |edits| self.change(edits, Plane::Paint, |old, _, _| Painted(old).with_hole(is_hole).0));
    }
}

//! Painting layers and scatter, and cutting holes with a round brush.

use glam::{UVec2, Vec2};
use orogen_core::{Error, GameObject, Handle, Origin, Result, World, suggest};

use crate::brush::{Brush, unshared};
use crate::dab::Dab;
use crate::paged::PagedBrush;
use crate::{BrushShape, Mask, Terrain};

/// The range of sizes, in pixels along the longer side, of the maps that painting creates. An existing larger map
/// raises the size.
const MAP_SIDES: std::ops::RangeInclusive<u32> = 1024..=4096;

/// Painting a [`World`]'s terrains while it runs. Each call works on every active terrain under
/// a brush at a world X and Z. The brush's `shape` is usually just its radius in metres.
///
/// Files are never changed. A [paged](crate::TerrainSurface::is_paged) terrain stores the stroke in its `edits`. Any
/// other terrain gets copies of the masks that it read from files. Both are saved with the scene.
pub trait Paint {
    /// Adds `strength`, from 0 to 1, to a layer's share at the middle of the brush, and smoothly
    /// less towards the rim. It fails if none of the terrains there has a layer of that name.
    fn paint(&mut self, center: Vec2, shape: impl Into<BrushShape>, layer: &str, strength: f32) -> Result;

    /// Removes paint in the same way, so that the layers' rules show again.
    fn erase_paint(&mut self, center: Vec2, shape: impl Into<BrushShape>, strength: f32) -> Result;

    /// Adds `strength`, from 0 to 1, to the `mask` of `scatter[kind]`. Scatter with no mask already grows wherever its
    /// rules allow, so painting it changes nothing.
    fn paint_scatter(&mut self, center: Vec2, shape: impl Into<BrushShape>, kind: usize, strength: f32) -> Result;

    /// Subtracts `strength` from the `mask` of `scatter[kind]`.
    fn erase_scatter(&mut self, center: Vec2, shape: impl Into<BrushShape>, kind: usize, strength: f32) -> Result;

    /// Removes each cell whose middle is under the brush.
    fn cut_hole(&mut self, center: Vec2, shape: impl Into<BrushShape>) -> Result;

    /// Restores each removed cell whose middle is under the brush.
    fn fill_hole(&mut self, center: Vec2, shape: impl Into<BrushShape>) -> Result;
}

impl Paint for World {
    fn paint(&mut self, center: Vec2, shape: impl Into<BrushShape>, layer: &str, strength: f32) -> Result {
        let strength = share(strength)?;
        let (touched, paged) = dabs(self, center, shape, Terrain::map_size, 0.0)?;
        let ids = touched.iter().map(|(id, _)| *id).chain(paged.iter().map(|stroke| stroke.id));
        let terrains = ids.filter_map(|id| self.get::<Terrain>(id));
        let names: Vec<_> = terrains.flat_map(|terrain| terrain.layers_in_use().into_owned()).map(|l| l.name).collect();
        if !names.is_empty() && names.iter().all(|name| name != layer) {
            let hint = suggest(layer, names.iter().map(String::as_str));
            return Err(Error::new(format!("cannot paint: the terrain has no layer named `{layer:.80}`{hint}")));
        }
        for stroke in paged {
            if self.get::<Terrain>(stroke.id).is_some_and(|terrain| terrain.layer_index(layer).is_some()) {
                stroke.paint(self, layer, strength)?;
            }
        }
        for (id, dab) in touched {
            let Some(terrain) = unshared(self, id, false) else { continue };
            let Some(index) = terrain.layer_index(layer) else { continue };
            terrain.adopt_appearance();
            let maps = terrain.editable_maps();
            let own = terrain.layers[index].map.get_or_insert_with(|| Mask::filled(dab.size, 0.0).into()).clone();
            let added = |old: f32, weight: f32| (old + strength * weight).min(1.0);
            // The other painted layers shrink in proportion, as the rule-based ones do.
            let (kept, mut factors) = (|old, weight| (1.0 - added(old, weight)) / (1.0 - old).max(1e-6), None);
            for other in maps.iter().filter(|map| **map != own) {
                let factors = factors.get_or_insert_with(|| own.get().combined(&dab, kept));
                other.edit(|map| map.change(factors, |old, factor| old * factor));
            }
            own.edit(|map| map.change(&dab, added));
        }
        Ok(())
    }

    fn erase_paint(&mut self, center: Vec2, shape: impl Into<BrushShape>, strength: f32) -> Result {
        let strength = share(strength)?;
        let (touched, paged) = dabs(self, center, shape, Terrain::map_size, 0.0)?;
        paged.iter().for_each(|stroke| stroke.erase_paint(self, strength));
        for (id, dab) in touched {
            for map in unshared(self, id, false).map(Terrain::editable_maps).unwrap_or_default() {
                map.edit(|map| map.change(&dab, |old, weight| old - strength * weight));
            }
        }
        Ok(())
    }

    fn paint_scatter(&mut self, center: Vec2, shape: impl Into<BrushShape>, kind: usize, strength: f32) -> Result {
        change_scatter(self, center, shape, kind, share(strength)?)
    }

    fn erase_scatter(&mut self, center: Vec2, shape: impl Into<BrushShape>, kind: usize, strength: f32) -> Result {
        change_scatter(self, center, shape, kind, -share(strength)?)
    }

    fn cut_hole(&mut self, center: Vec2, shape: impl Into<BrushShape>) -> Result {
        set_holes(self, center, shape, 1.0)
    }

    fn fill_hole(&mut self, center: Vec2, shape: impl Into<BrushShape>) -> Result {
        set_holes(self, center, shape, 0.0)
    }
}

fn share(strength: f32) -> Result<f32> {
    let message = || Error::new(format!("cannot paint with a strength of {strength}: it must be from 0 to 1"));
    (0.0..=1.0).contains(&strength).then_some(strength).ok_or_else(message)
}

fn change_scatter(world: &mut World, center: Vec2, shape: impl Into<BrushShape>, kind: usize, by: f32) -> Result {
    let (touched, paged) = dabs(world, center, shape, Terrain::map_size, 0.0)?;
    for stroke in paged {
        let found = world.get::<Terrain>(stroke.id).and_then(|it| it.scatter_in_use().get(kind).cloned());
        found.inspect(|it| stroke.paint_scatter(world, it.seed_at(kind), by, it.mask.is_some()));
    }
    for (id, dab) in touched {
        let Some(terrain) = unshared(world, id, false) else { continue };
        terrain.scatter = terrain.scatter_in_use().into_owned();
        let scatter = terrain.scatter.get_mut(kind);
        let Some(scatter) = scatter.filter(|scatter| scatter.mask.is_some() || by < 0.0) else { continue };
        let mask = scatter.mask.get_or_insert_with(|| Mask::filled(dab.size, 1.0).into());
        make_editable(mask, dab.size, Mask::at);
        mask.edit(|mask| mask.change(&dab, |old, weight| old + by * weight));
    }
    Ok(())
}

fn set_holes(world: &mut World, center: Vec2, shape: impl Into<BrushShape>, value: f32) -> Result {
    let (touched, paged) = dabs(world, center, shape, |terrain| terrain.heightmap.get().size() - 1, 0.5)?;
    paged.iter().for_each(|stroke| stroke.set_holes(world, value > 0.0));
    for (id, dab) in touched {
        let Some(terrain) = unshared(world, id, false).filter(|terrain| terrain.holes.is_some() || value > 0.0) else {
            continue;
        };
        let holes = terrain.holes.get_or_insert_with(|| Mask::filled(dab.size, 0.0).into());
        make_editable(holes, dab.size, Mask::nearest);
        holes.edit(|holes| holes.change(&dab, |old, weight| if weight > 0.0 { value } else { old }));
    }
    Ok(())
}

type Dabs = (Vec<(GameObject, Dab)>, Vec<PagedBrush>);

/// Returns the brush's weights on each terrain under it. A plain terrain gets a dab for a mask of the size that
/// `size_for` gives. A paged terrain gets weights at its samples, shifted by `offset` cells.
fn dabs(
    world: &World,
    center: Vec2,
    shape: impl Into<BrushShape>,
    size_for: fn(&Terrain) -> UVec2,
    offset: f64,
) -> Result<Dabs> {
    let (brush, mut dabs) = (Brush::new("paint", center, shape)?, Dabs::default());
    for touch in brush.checked(world)? {
        match PagedBrush::weights(&brush, &touch, offset) {
            Some(stroke) => dabs.1.push(stroke),
            None => dabs.0.push((touch.id, brush.dab(&touch, size_for(touch.terrain)))),
        }
    }
    Ok(dabs)
}

fn make_editable(mask: &mut Handle<Mask>, size: UVec2, value: fn(&Mask, Vec2) -> f32) {
    if matches!(mask.origin(), Origin::File(_)) || mask.get().size() != size {
        *mask = mask.get().resampled(size, value).into();
    }
}

impl Terrain {
    /// Returns the size that painting gives to the layers' maps and the scatter's masks.
    fn map_size(&self) -> UVec2 {
        let cells = self.heightmap.get().size() - 1;
        let longer = cells.max_element();
        let own = (cells * longer.clamp(*MAP_SIDES.start(), *MAP_SIDES.end()) / longer).max(UVec2::ONE);
        let maps = self.layers.iter().map(|layer| &layer.map).chain(self.scatter.iter().map(|scatter| &scatter.mask));
        maps.flatten().map(|map| map.get().size()).fold(own, UVec2::max)
    }

    fn editable_maps(&mut self) -> Vec<Handle<Mask>> {
        let size = self.map_size();
        let editable = |map: &mut Handle<Mask>| {
            make_editable(map, size, Mask::at);
            map.clone()
        };
        self.layers.iter_mut().filter_map(|layer| layer.map.as_mut()).map(editable).collect()
    }
}

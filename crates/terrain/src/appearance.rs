//! A terrain's effective layers, scatter and sea, which come from its fields or from its biome.

use std::borrow::Cow;

use glam::Vec3Swizzles;
use orogen_scene::Color;

use crate::biome::Climate;
use crate::layers::standard_layers;
use crate::{Biome, Look, River, Road, Scatter, Terrain, TerrainLayer, TerrainSurface};

/// The sea's height in metres. It is just above 0, where surveys without bathymetry put the sea floor.
const SEA_LEVEL: f32 = 0.3;

impl Terrain {
    fn climate(&self, whole: &TerrainSurface) -> Climate {
        let map = &whole.heightmap;
        let latitude = match &map.mosaic {
            Some(mosaic) => self.origin.or(mosaic.middle()).map(|[latitude, _]| latitude),
            None => map.middle.map(|middle| middle.latitude),
        };
        Climate::of(whole, self.scale_of(map), latitude, self.sea_level())
    }

    /// Whether the terrain gets a biome by default, without naming one.
    fn has_usual_biome(&self) -> bool {
        let is_bare = self.layers.is_empty() && self.material.is_none() && self.drape.is_none();
        self.biome.is_none() && is_bare && (self.refine.is_some() || self.heightmap.get().mosaic.is_some())
    }

    fn has_biome(&self) -> bool {
        self.has_usual_biome() || self.biome.is_some_and(|biome| biome != Biome::None)
    }

    fn biome_and_climate(&self) -> Option<(Biome, Climate)> {
        let climate = self.has_biome().then(|| self.climate(&self.whole_surface()))?;
        Some((self.biome.unwrap_or_else(|| climate.usual_biome()), climate))
    }

    /// Returns the terrain's `biome`. If that is unset, a refined terrain or a folder of tiles with no `layers`,
    /// `material` or `drape` gets the biome that suits its heights.
    pub fn biome_in_use(&self) -> Biome {
        self.biome_and_climate().map_or(Biome::None, |(biome, _)| biome)
    }

    /// Returns the height of the sea in the terrain's local space, if it has a sea.
    pub fn sea_level(&self) -> Option<f32> {
        self.sea.unwrap_or_else(|| self.has_biome() && self.whole_surface().has_sea()).then_some(SEA_LEVEL)
    }

    /// Returns the terrain's `layers`, or if it has none, its biome's layers or the standard ones. The layers that
    /// roads and rivers need are appended.
    pub fn layers_in_use(&self) -> Cow<'_, [TerrainLayer]> {
        let mut layers = self.own_or_fitted_layers();
        for name in self.state.earthworks().iter().flat_map(|earthworks| earthworks.layers()) {
            let (color, tile_size) = match name.as_str() {
                Road::LAYER => (Color::rgb(1.3, 1.17, 0.98), 1.6),
                River::LAYER => (Color::rgb(0.72, 0.68, 0.58), 3.5),
                _ => continue,
            };
            if layers.len() < TerrainLayer::MAX && layers.iter().all(|layer| layer.name != *name) {
                let gravel = TerrainLayer::generated(name, Look::Gravel);
                layers.to_mut().push(TerrainLayer {
                    color,
                    tile_size: Some(tile_size),
                    variation: Some(0.25),
                    height_blend: 0.5,
                    ..gravel
                });
            }
        }
        layers
    }

    fn own_or_fitted_layers(&self) -> Cow<'_, [TerrainLayer]> {
        if !self.layers.is_empty() {
            return self.layers.as_slice().into();
        }
        let standard = || standard_layers(&self.whole_surface(), self.scale_of(&self.heightmap.get()));
        self.biome_and_climate().map_or_else(standard, |(biome, climate)| biome.layers(&climate)).into()
    }

    /// Returns the terrain's `scatter`, or if it has none, its biome's scatter.
    pub fn scatter_in_use(&self) -> Cow<'_, [Scatter]> {
        let Some((biome, climate)) = self.scatter.is_empty().then(|| self.biome_and_climate()).flatten() else {
            return self.scatter.as_slice().into();
        };
        let mut scatter = biome.scatter(&climate);
        if !self.layers.is_empty() {
            // The biome's scatter grows only on the terrain's layers whose names match the biome's.
            for kind in &mut scatter {
                kind.layers.retain(|name| self.layers.iter().any(|layer| layer.name == *name));
                kind.density *= f32::from(!kind.layers.is_empty());
            }
        }
        scatter.into()
    }

    /// Copies the effective layers, scatter and sea into the terrain's fields, where they can be edited. They then stop
    /// adapting to its heights, so raising one peak doesn't move the snow line on all the others.
    pub fn adopt_appearance(&mut self) {
        let (scatter, has_sea) = (self.scatter_in_use().into_owned(), self.sea_level().is_some());
        self.layers = self.own_or_fitted_layers().into_owned();
        (self.scatter, self.sea) = (scatter, self.sea.or(has_sea.then_some(true)));
    }

    /// Returns the length of the data's longer side, in metres.
    pub(crate) fn width(&self) -> f64 {
        -2.0 * self.whole_surface().origin.xz().min_element()
    }
}

//! The terrain component.

use std::path::Path;

use glam::{DAffine3, DVec3, UVec2, Vec2};
use orogen_core::reflect::Key;
use orogen_core::{AnyHandle, Asset, Assets, Component, GameObject, Handle, Object, Origin, Reflect, Result, World};
use orogen_scene::{Image, Material};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::map_size::check_size;
use crate::notes::Setting;
use crate::written::{WIND, Written};
use crate::{
    Biome, GroundEdits, GroundState, HeightScale, Heightmap, Landscape, Mask, ReadOptions, Refine, Scatter,
    TerrainLayer, TerrainSurface,
};

/// Ground from a heightmap, centred on its object in X and Z. Columns run along +X and rows along
/// +Z, so the map's top, north, is −Z.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(into = "Written<Handle<Heightmap>>", try_from = "Written<orogen_core::reflect::Value>")]
#[schemars(with = "Written<Handle<Heightmap>>")]
#[reflect(direct)]
pub struct Terrain {
    /// The heights.
    #[reflect(skip)]
    pub heightmap: Handle<Heightmap>,
    /// Metres between samples along X and along Z. Default: what elevation data says, and 1 for an image.
    pub cell_size: Option<Vec2>,
    /// For an image, the heights in metres of level 0 and of full scale: by default 0 and a tenth of the terrain's
    /// width. For elevation data, the heights of the lowest and the highest sample: by default their real heights.
    pub height_range: Option<[f32; 2]>,
    /// The layers that cover the ground, up to 32. Default: generated grass, sand, rock and snow, by height and slope.
    pub layers: Vec<TerrainLayer>,
    /// An image of the whole terrain, such as an aerial photograph, with its top to the north. It gives the colour, and
    /// the layers add only detail.
    pub drape: Option<Handle<Image>>,
    /// A mask of holes. Cells are left out where it is 0.5 or more.
    pub holes: Option<Handle<Mask>>,
    /// Trees, rocks and grass, up to 64 kinds.
    pub scatter: Vec<Scatter>,
    /// Metres a second along the world's X and Z, for scatter to sway in. Default: 3 and 1.
    pub wind: Vec2,
    /// For one tile of a larger map, the metres along X and Z from the map's middle to the tile's middle. Patterns then
    /// continue across tiles instead of repeating. Default: 0.
    pub map_offset: Vec2,
    /// A material that replaces the layers and the drape. The first UV set repeats every `tile_size`, and the second
    /// spans the whole terrain once.
    pub material: Option<Handle<Material>>,
    /// Metres from one repeat of the material's textures to the next. Default: 8 cells.
    pub tile_size: Option<f32>,
    /// Multiplies the number of cells drawn across the screen, from 0.1 to 4. All tiles of one map need the same value.
    /// Default: 1.
    pub detail: Option<f32>,
    /// Generates finer ground between the samples. `{}` gives cells of 1 m. Default: none.
    pub refine: Option<Refine>,
    /// For a folder of tiles, the latitude and longitude at the object's position. Default: their middle.
    pub origin: Option<[f64; 2]>,
    /// Whether generated land continues past the data, to the horizon. Default: true for a folder, and for a refined
    /// file that says where it lies.
    pub surroundings: Option<bool>,
    /// Supplies the layers and the scatter, if the terrain has none. Default: for a refined terrain or a folder with no
    /// `layers`, `material` or `drape`, the one that suits its heights.
    pub biome: Option<Biome>,
    /// Whether there is water out to the horizon, just above a height of 0. Default: if it has a biome and its data has
    /// a sea.
    pub sea: Option<bool>,
    /// The memory that the terrain's pages may take, in mebibytes, from 16. Default: 256.
    pub memory_budget: Option<u32>,
    /// The brush strokes made while the terrain was refined or had roads. The first such stroke creates this asset.
    pub edits: Option<Handle<GroundEdits>>,
    /// The terrain's runtime state. Leave it at its default.
    #[reflect(skip)]
    pub state: GroundState,
}

/// Whether an asset was read from a file and has not been edited since. Any other asset is saved to a separate file,
/// which needs no read options.
pub(crate) fn is_as_read<T: Asset>(asset: &Handle<T>) -> bool {
    matches!(asset.origin(), Origin::File(_)) && !AnyHandle::from(asset.clone()).is_edited()
}

impl Terrain {
    pub(crate) const MEMORY_BUDGET: u32 = 256;

    /// A terrain with the default size and look.
    pub fn new(heightmap: impl Into<Handle<Heightmap>>) -> Self {
        Self {
            heightmap: heightmap.into(),
            cell_size: None,
            height_range: None,
            layers: Vec::new(),
            drape: None,
            holes: None,
            scatter: Vec::new(),
            wind: WIND.into(),
            map_offset: Vec2::ZERO,
            material: None,
            tile_size: None,
            detail: None,
            refine: None,
            origin: None,
            surroundings: None,
            biome: None,
            sea: None,
            memory_budget: None,
            edits: None,
            state: GroundState::default(),
        }
    }

    /// Returns the terrain [refined](Refine) to cells of 1 m.
    pub fn refined(self) -> Self {
        Self { refine: Some(Refine::default()), ..self }
    }

    /// Loads a terrain from a heightmap file or a folder of tiles. Warnings about a guessed `cell_size` or
    /// `height_range` are reported when the terrain is added to an object, and only if that field is unset.
    pub fn load(assets: &Assets, path: &Path, options: ReadOptions) -> Result<Self> {
        Ok(Self::new(assets.load_file_with::<Heightmap>(path, &options.to_text())?))
    }

    /// Creates a terrain of `width` × `height` samples, `cell_size` metres apart. `height_at` gives the height in
    /// metres at each X and Z, which is quantised to 1/65,535 of the relief.
    pub fn from_fn(
        width: u32,
        height: u32,
        cell_size: f32,
        height_at: impl Fn(f32, f32) -> f32 + Sync,
    ) -> Result<Self> {
        check_size(UVec2::new(width, height))?;
        let center = (UVec2::new(width, height).as_vec2() - 1.0) * 0.5;
        let sample = |column: u32, row: u32| {
            height_at((column as f32 - center.x) * cell_size, (row as f32 - center.y) * cell_size)
        };
        // Each sample is taken twice, rather than held as a float at three times the memory.
        let widen = |[low, high]: [f32; 2], [a, b]: [f32; 2]| [low.min(a), high.max(b)];
        let none = [f32::INFINITY, f32::NEG_INFINITY];
        let row_range = |row| (0..width).map(|column| [sample(column, row); 2]).fold(none, widen);
        let [low, high] = (0..height).into_par_iter().map(row_range).reduce(|| none, widen);
        let heightmap = Heightmap::from_fn(width, height, |column, row| (sample(column, row) - low) / (high - low))?;
        Ok(Self { cell_size: Some(Vec2::splat(cell_size)), height_range: Some([low, high]), ..Self::new(heightmap) })
    }

    /// Replaces the heightmap with an editable copy, which holds metres as floats and belongs to no file. Does nothing
    /// if the heightmap is already like that.
    pub(crate) fn make_editable(&mut self) {
        let is_from_file = matches!(self.heightmap.origin(), Origin::File(_));
        if is_from_file || self.height_range.is_some() || !self.heightmap.get().is_in_metres() {
            if self.material.is_none() {
                self.adopt_appearance();
            }
            let surface = self.whole_surface();
            self.surroundings = self.surroundings.or(self.is_surrounded(&surface.heightmap).then_some(true));
            self.heightmap = surface.heightmap.in_metres(surface.step, surface.origin.y).into();
            self.height_range = None;
        }
    }

    /// Returns the layers' maps, the mask of holes and the scatter's masks.
    pub(crate) fn masks(&self) -> impl Iterator<Item = &Handle<Mask>> {
        let maps = self.layers.iter().map(|layer| &layer.map).chain([&self.holes]);
        maps.chain(self.scatter.iter().map(|scatter| &scatter.mask)).flatten()
    }

    pub(crate) fn layer_index(&self, name: &str) -> Option<usize> {
        self.layers_in_use().iter().position(|layer| layer.name == name)
    }

    /// Returns how the heightmap's values map to heights. If `height_range` is set, an image is treated as an image
    /// even if its sidecar files say that it is elevation data.
    pub(crate) fn scale_of(&self, heightmap: &Heightmap) -> HeightScale {
        let full_scale = heightmap.image_full_scale.filter(|_| self.height_range.is_some());
        full_scale.map_or(heightmap.scale(), |full_scale| HeightScale::Image { full_scale })
    }

    /// Returns a snapshot of the ground, for queries in the terrain's local space.
    pub fn surface(&self) -> TerrainSurface {
        let whole = self.whole_surface();
        let pages = self.pages(&whole);
        whole.with_pages(pages)
    }

    #[inline]
    pub(crate) fn is_surrounded(&self, heightmap: &Heightmap) -> bool {
        heightmap.mosaic.is_some() || self.surroundings.unwrap_or(self.refine.is_some() && heightmap.middle.is_some())
    }

    /// Returns the surface of the heightmap's samples alone, with no refinement, surroundings, roads or stored edits.
    pub fn whole_surface(&self) -> TerrainSurface {
        let heightmap = self.heightmap.get();
        let cell = self.cell_size.map_or_else(|| heightmap.natural_cell_size(), |cell| cell.as_dvec2());
        let extent = (heightmap.size() - 1).as_dvec2() * cell;
        // The height in metres of the value 0, and the metres that each unit adds.
        let (base, step) = match (self.scale_of(&heightmap), self.height_range.map(|range| range.map(f64::from))) {
            (HeightScale::Image { full_scale }, range) => {
                let [low, high] = range.unwrap_or([0.0, extent.x / 10.0]);
                (low, (high - low) / full_scale)
            }
            (HeightScale::Elevation { unit, offset, .. }, None) => (offset, unit),
            (HeightScale::Elevation { unit, .. }, Some([low, high])) => {
                let [least, most] = heightmap.level_range().map(f64::from);
                let [lowest, highest] = if unit < 0.0 { [most, least] } else { [least, most] };
                let step = if highest != lowest { (high - low) / (highest - lowest) } else { 0.0 };
                (low - lowest * step, step)
            }
        };
        let (step, origin) = (DVec3::new(cell.x, step, cell.y), DVec3::new(-extent.x / 2.0, base, -extent.y / 2.0));
        TerrainSurface::whole(heightmap, step, origin, self.holes.as_ref().map(Handle::get))
    }
}

impl Terrain {
    fn check_numbers(&self) -> Result<(), String> {
        let cell = self.cell_size.unwrap_or(Vec2::ONE);
        if ![cell.x, cell.y, self.tile_size.unwrap_or(1.0)].iter().all(|metres| (1e-4..=1e6).contains(metres)) {
            return Err("`cell_size` and `tile_size` must be from 0.0001 to 1,000,000 metres".into());
        }
        if !self.height_range.iter().flatten().all(|metres| metres.abs() <= 1e9) {
            return Err("`height_range` must be two finite numbers, within ±1e9 metres".into());
        }
        if !(0.1..=4.0).contains(&self.detail.unwrap_or(1.0)) {
            return Err("`detail` must be from 0.1 to 4".into());
        }
        if !self.wind.abs().cmple(Vec2::splat(1000.0)).all() {
            return Err("`wind` must be two numbers within ±1,000".into());
        }
        if !self.map_offset.abs().cmple(Vec2::splat(1e9)).all() {
            return Err("`map_offset` must be two numbers within ±1e9".into());
        }
        if self.memory_budget.is_some_and(|mebibytes| mebibytes < 16) {
            return Err("`memory_budget` must be at least 16 mebibytes".into());
        }
        self.refine.as_ref().map_or(Ok(()), Refine::check)
    }

    fn check_paging(&self) -> Result<(), String> {
        match (&self.heightmap.get().mosaic, self.origin) {
            (None, Some(_)) => {
                return Err("`origin` is for a folder of tiles; one file is centred on its object".into());
            }
            (None, None) => {}
            (Some(_), Some([latitude, longitude])) if !(latitude.abs() <= 90.0 && longitude.abs() <= 360.0) => {
                return Err("`origin` must be a latitude within ±90, and then a longitude".into());
            }
            (Some(_), _)
                if self.cell_size.is_some() || self.height_range.is_some() || self.surroundings == Some(false) =>
            {
                let message = "a folder of tiles is at true scale and has surroundings, so leave out `cell_size`, `height_range` and `surroundings`";
                return Err(message.into());
            }
            (Some(mosaic), origin) if !self.state.has_origin(origin) => mosaic.check_origin(origin)?,
            (Some(_), _) => {}
        }
        let pages = self.edits.as_ref().and_then(|_| self.surface().pages);
        if pages.is_some_and(|pages| pages.edits.as_ref().is_some_and(|edits| edits.resolution != pages.resolution())) {
            return Err("its `edits` were made with other cells; set `refine` back as it was, or remove them".into());
        }
        Ok(())
    }
}

impl Component for Terrain {
    fn on_add(me: &mut Object) {
        let Some(terrain) = me.get::<Self>() else { return };
        terrain.heightmap.get().notes.report(&me.world.assets, |setting| match setting {
            Setting::CellSize => terrain.cell_size.is_some(),
            Setting::HeightRange => terrain.height_range.is_some(),
        });
    }

    /// Keeps the old heightmap asset if it is the same generated landscape, so that nothing derived from it is rebuilt.
    fn keep_unsaved(&mut self, old: &mut Self) {
        self.state = old.state.clone();
        if Landscape::of(&self.heightmap).is_some_and(|landscape| Landscape::of(&old.heightmap) == Some(landscape)) {
            self.heightmap = old.heightmap.clone();
        }
    }

    fn check_field(&self, path: &[Key]) -> Result<(), String> {
        match *path {
            [Key::Name("wind" | "map_offset" | "detail" | "tile_size" | "material" | "drape" | "holes")] => {
                self.check_numbers()
            }
            [Key::Name("layers"), Key::Index(index), field, ..] if field != Key::Name("name") => {
                self.layers[index].check()
            }
            _ => self.check(),
        }
    }

    fn check(&self) -> Result<(), String> {
        self.check_numbers()?;
        self.check_paging()?;
        if self.layers.len() > TerrainLayer::MAX || self.scatter.len() > Scatter::MAX {
            return Err("it has more than 32 `layers` or more than 64 kinds of `scatter`".into());
        }
        let layers = self.layers_in_use();
        for (index, layer) in layers.iter().enumerate() {
            layer.check().map_err(|message| format!("layers[{index}]: {message}"))?;
            if !layer.name.is_empty() && layers[..index].iter().any(|earlier| earlier.name == layer.name) {
                return Err(format!("layers[{index}]: another layer is named `{:.80}` too", layer.name));
            }
        }
        let width = self.width();
        let check = |(index, scatter): (_, &Scatter)| {
            scatter.check(&layers, width).map_err(|message| format!("scatter[{index}]: {message}"))
        };
        self.scatter.iter().enumerate().try_for_each(check)
    }
}

/// Returns the active terrains with their world matrices, skipping any whose matrix is not invertible.
pub(crate) fn active_terrains(world: &World) -> impl Iterator<Item = (GameObject, &Terrain, DAffine3)> {
    world.each::<Terrain>().filter_map(|(id, terrain)| {
        let to_world = world.object(id).filter(|object| object.is_active())?.precise_matrix();
        to_world.inverse().is_finite().then_some((id, terrain, to_world))
    })
}

//! The serialised form of a terrain, as a scene file holds it.

use glam::Vec2;
use orogen_core::reflect::Value;
use orogen_core::{Error, Handle, Result, links};
use orogen_scene::{Image, Material};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::component::is_as_read;
use crate::{
    Biome, Encoding, GroundEdits, GroundState, Heightmap, Landscape, Mask, ReadOptions, Refine, Scatter, Terrain,
    TerrainLayer,
};

pub(crate) const WIND: [f32; 2] = [3.0, 1.0];

/// Ground from a heightmap, centred on its object in X and Z. The map's top, north, is −Z.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Terrain")]
pub(crate) struct Written<H> {
    /// A PNG, JPEG, BMP, TGA, EXR, GeoTIFF, SRTM `.hgt`, ESRI `.asc`, `.bil` or `.flt`, `.raw`, `.r16` or `.r32` file.
    /// Or a folder of georeferenced tiles.
    heightmap: Option<H>,
    /// Generates a landscape, in place of a `heightmap`.
    generate: Option<Landscape>,
    /// How the file encodes heights. A colour image needs this. A headerless file otherwise gets the encoding that
    /// gives smooth ground.
    encoding: Option<Encoding>,
    /// The width and height of a headerless file. Default: square.
    samples: Option<[u32; 2]>,
    /// Metres between samples along X and along Z. Default: what elevation data says, and 1 for an image.
    cell_size: Option<[f32; 2]>,
    /// For an image, the heights in metres of level 0 and of full scale: by default 0 and a tenth of the terrain's
    /// width. For elevation data, the heights of the lowest and the highest sample: by default their real heights.
    height_range: Option<[f32; 2]>,
    /// The layers that cover the ground, up to 32. Default: generated grass, sand, rock and snow, by height and slope.
    #[serde(default)]
    layers: Vec<TerrainLayer>,
    /// An image of the whole terrain, such as an aerial photograph, with its top to the north.
    drape: Option<Handle<Image>>,
    /// A grey image, or a channel such as `splat.png#a`. Cells are left out where it is 0.5 or more.
    #[serde(default)]
    holes: Option<Handle<Mask>>,
    /// Trees, rocks and grass, up to 64 kinds.
    #[serde(default)]
    scatter: Vec<Scatter>,
    /// Metres a second along the world's X and Z, for scatter to sway in. Default: 3 and 1.
    #[serde(default = "wind")]
    wind: [f32; 2],
    /// For one tile of a larger map, the metres along X and Z from the map's middle to the tile's middle. Default: 0.
    #[serde(default)]
    map_offset: [f32; 2],
    /// A material that replaces the layers and the drape: a name from `materials`, or a material file.
    material: Option<Handle<Material>>,
    /// Metres from one repeat of the material's textures to the next. Default: 8 cells.
    #[schemars(extend("exclusiveMinimum" = 0))]
    tile_size: Option<f32>,
    /// Multiplies the number of cells drawn across the screen. All tiles of one map need the same value. Default: 1.
    #[schemars(range(min = 0.1, max = 4))]
    detail: Option<f32>,
    /// Generates finer ground between the samples. `{}` gives cells of 1 m. Default: none.
    refine: Option<Refine>,
    /// For a folder of tiles, the latitude and longitude at the object's position. Default: their middle.
    origin: Option<[f64; 2]>,
    /// Whether generated land continues past the data, to the horizon. Default: true for a folder, and for a refined
    /// file that says where it lies.
    surroundings: Option<bool>,
    /// Supplies the layers and the scatter, if the terrain has none. Default: for a refined terrain or a folder with no
    /// `layers`, `material` or `drape`, the one that suits its heights.
    biome: Option<Biome>,
    /// Whether there is water out to the horizon, just above a height of 0. Default: if it has a biome and its data has
    /// a sea.
    sea: Option<bool>,
    /// The memory that the terrain's pages may take, in mebibytes, from 16. Default: 256.
    #[schemars(range(min = 16))]
    memory_budget: Option<u32>,
    /// The brush strokes made while the terrain was refined or had roads. The first such stroke creates this asset.
    #[serde(default)]
    edits: Option<Handle<GroundEdits>>,
}

fn wind() -> [f32; 2] {
    WIND
}

impl TryFrom<Written<Value>> for Terrain {
    type Error = Error;

    fn try_from(written: Written<Value>) -> Result<Self> {
        let Written { encoding, samples, height_range, layers, drape, holes, scatter, material, tile_size, .. } =
            written;
        let options = ReadOptions { encoding, samples };
        let heightmap = match (written.heightmap, written.generate) {
            (Some(Value::Text(name)), None) => links::asset_with(&name, &options.to_text())?,
            (Some(loaded), None) => match Handle::<Heightmap>::deserialize(&loaded)? {
                map if is_as_read(&map) && map.get().read_with != options => links::reread(&map, &options.to_text())?,
                map => map,
            },
            (None, Some(landscape)) if options == ReadOptions::default() => landscape.heightmap()?,
            (None, Some(_)) => {
                return Err(Error::new("`encoding` and `samples` are for a `heightmap`; leave them out"));
            }
            _ => return Err(Error::new("give either `heightmap`, a file, or `generate`")),
        };
        let (cell_size, wind, map_offset) =
            (written.cell_size.map(Vec2::from), written.wind.into(), written.map_offset.into());
        Ok(Self {
            heightmap,
            cell_size,
            height_range,
            layers,
            drape,
            holes,
            scatter,
            wind,
            map_offset,
            material,
            tile_size,
            detail: written.detail,
            refine: written.refine,
            origin: written.origin,
            surroundings: written.surroundings,
            biome: written.biome,
            sea: written.sea,
            memory_budget: written.memory_budget,
            edits: written.edits,
            state: GroundState::default(),
        })
    }
}

impl From<Terrain> for Written<Handle<Heightmap>> {
    fn from(terrain: Terrain) -> Self {
        let Terrain {
            heightmap,
            cell_size,
            height_range,
            layers,
            drape,
            holes,
            scatter,
            wind,
            map_offset,
            material,
            tile_size,
            detail,
            refine,
            origin,
            surroundings,
            biome,
            sea,
            memory_budget,
            edits,
            state: _,
        } = terrain;
        let ReadOptions { encoding, samples } =
            if is_as_read(&heightmap) { heightmap.get().read_with } else { ReadOptions::default() };
        let generate = Landscape::of(&heightmap);
        Self {
            heightmap: generate.is_none().then_some(heightmap),
            generate,
            encoding,
            samples,
            cell_size: cell_size.map(Into::into),
            height_range,
            layers,
            drape,
            holes,
            scatter,
            wind: wind.into(),
            map_offset: map_offset.into(),
            material,
            tile_size,
            detail,
            refine,
            origin,
            surroundings,
            biome,
            sea,
            memory_budget,
            edits,
        }
    }
}

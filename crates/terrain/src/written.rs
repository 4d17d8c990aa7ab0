//! A terrain as a scene file holds it.

use glam::Vec2;
use orogen_core::reflect::Value;
use orogen_core::{Error, Handle, Result, links};
use orogen_scene::{Image, Material};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::component::is_as_read;
use crate::{Encoding, Heightmap, Landscape, Mask, ReadOptions, Scatter, Terrain, TerrainLayer};

pub(crate) const WIND: [f32; 2] = [3.0, 1.0];

/// Ground from a heightmap, centred on its object in X and Z. The map's top, north, is −Z.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Terrain")]
pub(crate) struct Written<H> {
    /// A PNG, JPEG, BMP, TGA, EXR, GeoTIFF, SRTM `.hgt`, ESRI `.asc`, `.bil` or `.flt`, `.raw`, `.r16` or `.r32` file.
    heightmap: Option<H>,
    /// In place of a `heightmap`.
    generate: Option<Landscape>,
    /// Needed for a colour image. A headerless file's is otherwise the one that gives smooth ground.
    encoding: Option<Encoding>,
    /// The width and height of a headerless file. Default: square.
    samples: Option<[u32; 2]>,
    /// Metres between samples along X and along Z. Default: what elevation data says, and 1 for an image.
    cell_size: Option<[f32; 2]>,
    /// For an image, the metres of level 0 and of its full scale: by default 0 and a tenth of the
    /// terrain's width. For elevation data, those of its lowest and highest sample: by default their own.
    height_range: Option<[f32; 2]>,
    /// What covers the ground, up to 32. Default: generated grass, sand, rock and snow, by height and slope.
    #[serde(default)]
    layers: Vec<TerrainLayer>,
    /// A picture of the whole terrain, such as an aerial photograph, with its top to the north.
    drape: Option<Handle<Image>>,
    /// Cells are left out where this is at least a half: a grey image, or a channel such as `splat.png#a`.
    #[serde(default)]
    holes: Option<Handle<Mask>>,
    /// Trees, rocks and grass, up to 64 kinds.
    #[serde(default)]
    scatter: Vec<Scatter>,
    /// Metres a second along the world's X and Z, for scatter to sway in. Default: 3 and 1.
    #[serde(default = "wind")]
    wind: [f32; 2],
    /// For one tile of a larger map, the metres along X and Z from that map's middle to its own. Default: 0.
    #[serde(default)]
    map_offset: [f32; 2],
    /// A name from `materials`, or a material file, to draw it with in place of the layers and the drape.
    material: Option<Handle<Material>>,
    /// Metres from one repeat of the material's textures to the next. Default: 8 cells.
    #[schemars(extend("exclusiveMinimum" = 0))]
    tile_size: Option<f32>,
    /// Multiplies how many cells it is drawn with along each side of the picture. The tiles of one map need the same. Default: 1.
    #[schemars(range(min = 0.1, max = 4))]
    detail: Option<f32>,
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
        }
    }
}

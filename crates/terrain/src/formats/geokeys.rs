//! What a GeoTIFF's tags say of its cell size and its heights' unit. The key numbers are those of
//! the OGC GeoTIFF standard, and the unit codes are EPSG's.

use glam::{DVec2, UVec2};
use orogen_core::Result;
use tiff::tags::Tag;

use super::geotiff::Tiff;
use super::{degrees_to_metres, sound_cell_size};
use crate::HeightScale;

pub(super) const MODEL_TYPE: u16 = 1024;
const ANGULAR_UNIT: u16 = 2054;
const PROJECTED_SYSTEM: u16 = 3072;
pub(super) const LINEAR_UNIT: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;
const GDAL_METADATA: u16 = 42112;

const FOOT: f64 = 0.3048;
const SURVEY_FOOT: f64 = 1200.0 / 3937.0;

fn length_of(unit: f64) -> Option<f64> {
    match unit as u16 {
        9001 => Some(1.0),
        9002 => Some(FOOT),
        9003 => Some(SURVEY_FOOT),
        9005 => Some(0.304_797_265_4),
        9036 => Some(1000.0),
        _ => None,
    }
}

/// A length unit from the words that name it, or that name a coordinate system in it.
fn length_named(text: &str) -> Option<f64> {
    let words: Vec<String> = text.split(|letter: char| !letter.is_alphabetic()).map(str::to_lowercase).collect();
    let has = |names: &[&str]| words.iter().any(|word| names.contains(&word.as_str()));
    has(&["ft", "ftus", "foot", "feet"]).then(|| if has(&["ftus", "us", "survey"]) { SURVEY_FOOT } else { FOOT })
}

pub(super) struct Georeferencing {
    pub scale: HeightScale,
    pub is_south_up: bool,
}

impl Georeferencing {
    /// `None` for a plain TIFF.
    pub fn read(tiff: &mut Tiff, size: UVec2, notes: &mut Vec<String>) -> Result<Option<Self>> {
        let mut numbers = |tag| tiff.get_tag_f64_vec(tag).unwrap_or_default();
        let (scale, tie, matrix) =
            (numbers(Tag::ModelPixelScaleTag), numbers(Tag::ModelTiepointTag), numbers(Tag::ModelTransformationTag));
        let doubles = numbers(Tag::GeoDoubleParamsTag);
        let directory = tiff.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default();
        let citations = tiff.get_tag_ascii_string(Tag::GeoAsciiParamsTag).unwrap_or_default();
        let metadata = tiff.get_tag_ascii_string(Tag::from_u16_exhaustive(GDAL_METADATA)).unwrap_or_default();
        // After a header of the same size, each key has its number, where its value is, a count and the value or its index.
        let key = |wanted: u16| match *directory.as_chunks::<4>().0.iter().skip(1).find(|entry| entry[0] == wanted)? {
            [_, 0, _, value] => Some(f64::from(value)),
            [_, _, _, index] => doubles.get(usize::from(index)).copied(),
        };

        // In the map's own units: the steps to the next column and row, and the first pixel's place.
        let (across, down, origin) = match (&scale[..], &tie[..], &matrix[..]) {
            (_, _, &[a, b, _, x, c, d, _, y, ..]) => (DVec2::new(a, c), DVec2::new(b, d), DVec2::new(x, y)),
            (&[dx, dy, ..], &[column, row, _, x, y, ..], _) => {
                (DVec2::X * dx, DVec2::NEG_Y * dy, DVec2::new(x - column * dx, y + row * dy))
            }
            (&[dx, dy, ..], _, _) => (DVec2::X * dx, DVec2::NEG_Y * dy, DVec2::ZERO),
            _ if directory.is_empty() => return Ok(None),
            _ => return Ok(Some(Self { scale: HeightScale::metres(None), is_south_up: false })),
        };
        let middle = origin + (across * f64::from(size.x) + down * f64::from(size.y)) / 2.0;

        let linear =
            key(LINEAR_UNIT).and_then(length_of).or_else(|| key(LINEAR_UNIT_SIZE)).or_else(|| length_named(&citations));
        let metres_per_unit = match (
            key(MODEL_TYPE).map(|model| model as u16),
            key(PROJECTED_SYSTEM).map(|code| code as u16),
        ) {
            (Some(2), _) => {
                let degrees = match key(ANGULAR_UNIT).map(|code| code as u16) {
                    Some(9101) => 1f64.to_degrees(),
                    Some(9103) => 1.0 / 60.0,
                    Some(9104) => 1.0 / 3600.0,
                    Some(9105) => 0.9,
                    _ => 1.0,
                };
                degrees_to_metres(DVec2::splat(degrees), middle.y * degrees)
            }
            (_, Some(3857)) => {
                notes.push("it is in Web Mercator, whose stretch was taken out of the cell size".into());
                DVec2::splat((middle.y / 6_378_137.0).cosh().recip())
            }
            (_, system) => {
                // WGS 84's UTM zones are the bulk of those that name no unit.
                if linear.is_none() && system.is_none_or(|code| !(32601..=32761).contains(&code)) {
                    notes.push("it doesn't name the unit of its cell size, which was taken to be metres; if it isn't, set `cell_size`".into());
                }
                DVec2::splat(linear.unwrap_or(1.0))
            }
        };
        let cell_size =
            sound_cell_size(DVec2::new((across * metres_per_unit).length(), (down * metres_per_unit).length()))?;

        // GDAL writes <Item name="SCALE" sample="0" role="scale">0.1</Item>.
        let item = |role: &str| metadata.split(&format!("role=\"{role}\">")).nth(1)?.split('<').next();
        let number = |role: &str| item(role)?.trim().parse::<f64>().ok().filter(|number| number.abs() < 1e6);
        let by_system = key(VERTICAL_SYSTEM).and_then(|code| match code as u16 {
            5702 | 6360 => Some(SURVEY_FOOT),
            8228 => Some(FOOT),
            5703 => Some(1.0),
            _ => None,
        });
        let vertical = key(VERTICAL_UNIT)
            .and_then(length_of)
            .or(by_system)
            .or_else(|| item("unittype").map(|unit| length_named(unit).unwrap_or(1.0)));
        if vertical.is_none() && linear.is_some_and(|linear| linear < 0.5) {
            notes.push("its cells are in feet and it doesn't name its heights' unit, which was taken to be metres; if it is feet, set `height_range`".into());
        }
        let vertical = vertical.unwrap_or(1.0);
        let (unit, offset) = (
            number("scale").filter(|scale| *scale != 0.0).unwrap_or(1.0) * vertical,
            number("offset").unwrap_or(0.0) * vertical,
        );
        Ok(Some(Self {
            scale: HeightScale::Elevation { cell_size: Some(cell_size), unit, offset },
            is_south_up: across.perp_dot(down) > 0.0,
        }))
    }
}

//! Raw samples with a text header in a `.hdr` file beside them: ESRI's `.bil` and `.flt`, and ENVI's format.

use std::collections::BTreeMap;

use glam::{DAffine2, DMat2, DVec2, UVec2};
use orogen_core::{AssetFile, Error, Result};

use super::Raster;
use super::metadata::{Metadata, Placement};
use super::options::HEADERLESS;
use super::parsing::{number, read_text};
use super::sample_type::{NumberKind, SampleType};
use crate::HeightScale;
use crate::geo::{CoordinateSystem, Ellipsoid, Horizontal, Projection, units};
use crate::map_size::check_size;

/// The extensions of files that cannot be read without a header.
pub(super) const EXTENSIONS: [&str; 4] = ["bil", "bip", "bsq", "flt"];

pub(super) fn may_have_header(extension: &str) -> bool {
    EXTENSIONS.contains(&extension) || HEADERLESS.contains(&extension)
}

/// A header's values by their keys in lower case.
struct Fields<'a>(BTreeMap<String, &'a str>);

struct Header {
    size: UVec2,
    sample: SampleType,
    bands: usize,
    /// `bil`, `bip` or `bsq`: whether bands are interleaved by line, by pixel, or not at all.
    interleave: String,
    skipped_bytes: usize,
    metadata: Metadata,
}

pub(super) fn read(bytes: &[u8], extension: &str, header_file: &AssetFile) -> Result<Raster> {
    let text = read_text(header_file)?;
    let header = if text.trim_start().starts_with("ENVI") { envi(&text) } else { esri(&text, extension) };
    let Header { size, sample, bands, interleave, skipped_bytes, metadata } =
        header.map_err(|error| Error::in_file(header_file, error))?;

    let (width, count) = (size.x as usize, size.element_product() as usize);
    let needed = (count as u64 * bands as u64 * sample.bits as u64).div_ceil(8).saturating_add(skipped_bytes as u64);
    if (bytes.len() as u64) < needed {
        return Err(Error::new(format!(
            "it is truncated: its header needs {needed} bytes, and it has {}",
            bytes.len()
        )));
    }
    let (column_step, row_step) = match interleave.as_str() {
        "bip" => (bands, width * bands),
        "bsq" => (1, width),
        _ => (1, width * bands),
    };
    let mut samples = sample.allocate(count);
    for index in 0..count {
        let stored = index / width * row_step + index % width * column_step;
        samples.set(index, sample.value(sample.word(&bytes[skipped_bytes..], stored)));
    }
    let is_raw = HEADERLESS.contains(&extension);
    let scale = sample.full_scale().filter(|_| is_raw).map(|full_scale| HeightScale::Image { full_scale });
    let may_be_image = is_raw && sample.kind == NumberKind::Float;
    Ok(Raster { metadata, may_be_image, ..Raster::new(size, samples, scale.unwrap_or(HeightScale::metres(None))) })
}

impl Fields<'_> {
    fn word(&self, key: &str) -> String {
        self.0.get(key).map(|value| value.to_lowercase()).unwrap_or_default()
    }

    /// A value, or the first of a list.
    fn number(&self, key: &str) -> Option<f64> {
        let value = self.0.get(key)?;
        number(value).or_else(|| number(value.split(',').next()?.trim()))
    }

    fn count(&self, key: &str, default: u16) -> usize {
        self.number(key).map_or(default, |count| count as u16).into()
    }

    fn size(&self, keys: [&str; 2]) -> Result<UVec2> {
        let [width, height] = keys.map(|key| self.number(key).ok_or_else(|| Error::new(format!("it has no `{key}`"))));
        let size = DVec2::new(width?, height?).as_uvec2();
        check_size(size).map(|()| size)
    }
}

/// Parses an ESRI header, which has a key and a value on each line.
fn esri(text: &str, extension: &str) -> Result<Header> {
    let pairs = text.lines().filter_map(|line| line.trim().split_once(char::is_whitespace));
    let fields = Fields(pairs.map(|(key, value)| (key.to_lowercase(), value.trim())).collect());
    let size = fields.size(["ncols", "nrows"])?;
    let nodata = fields.number("nodata").or(fields.number("nodata_value"));
    let bits = fields.count("nbits", if extension == "flt" { 32 } else { 8 });
    let kind = match fields.word("pixeltype").as_str() {
        "float" => NumberKind::Float,
        "signedint" => NumberKind::Signed,
        "" if extension == "flt" => NumberKind::Float,
        // GTOPO30 and others leave the type out, and show it only by a negative no-data value.
        "" if nodata.is_some_and(|nodata| nodata < 0.0) => NumberKind::Signed,
        _ => NumberKind::Unsigned,
    };
    let pair = |x, y| fields.number(x).zip(fields.number(y)).map(DVec2::from);
    let by_first_sample = pair("xdim", "ydim")
        .map(|step| Placement::from_sample(Placement::north_up(pair("ulxmap", "ulymap").unwrap_or_default(), step)));
    let placement = by_first_sample.or_else(|| Placement::from_esri_header(|key| fields.number(key), size));
    Ok(Header {
        size,
        sample: SampleType::new(kind, bits, fields.word("byteorder").starts_with('m'))?,
        bands: fields.count("nbands", 1).max(1),
        interleave: fields.word("layout"),
        skipped_bytes: fields.number("skipbytes").unwrap_or(0.0) as usize,
        metadata: Metadata { placement, nodata, ..Metadata::default() },
    })
}

/// Parses an ENVI header, whose fields are `key = value`. A value in braces may span lines.
fn envi(mut text: &str) -> Result<Header> {
    let mut fields = Fields(BTreeMap::new());
    while let Some((before, rest)) = text.split_once('=') {
        let rest = rest.trim_start_matches([' ', '\t']);
        let (value, rest) = match rest.strip_prefix('{') {
            Some(inside) => inside.split_once('}').unwrap_or((inside, "")),
            None => rest.split_once('\n').unwrap_or((rest, "")),
        };
        fields.0.insert(before.lines().last().unwrap_or_default().trim().to_lowercase(), value.trim());
        text = rest;
    }
    let (kind, bits) = match fields.count("data type", 1) {
        1 => (NumberKind::Unsigned, 8),
        2 => (NumberKind::Signed, 16),
        3 => (NumberKind::Signed, 32),
        4 => (NumberKind::Float, 32),
        5 => (NumberKind::Float, 64),
        12 => (NumberKind::Unsigned, 16),
        13 => (NumberKind::Unsigned, 32),
        14 => (NumberKind::Signed, 64),
        15 => (NumberKind::Unsigned, 64),
        other => return Err(Error::new(format!("its `data type` {other} is not a real number; save it as floats"))),
    };
    let stated = Metadata {
        system: fields.0.get("coordinate system string").and_then(|text| CoordinateSystem::parse(text)),
        nodata: fields.number("data ignore value"),
        scale: fields.number("data gain values"),
        offset: fields.number("data offset values"),
        ..Metadata::default()
    };
    Ok(Header {
        size: fields.size(["samples", "lines"])?,
        sample: SampleType::new(kind, bits, fields.count("byte order", 0) == 1)?,
        bands: fields.count("bands", 1).max(1),
        interleave: fields.word("interleave"),
        skipped_bytes: fields.number("header offset").unwrap_or(0.0) as usize,
        metadata: stated.or(map_info(&fields.word("map info")).unwrap_or_default()),
    })
}

/// Parses ENVI's `map info`. The list has the projection's name, a column and row counted from 1, their map
/// coordinates, the cell size, a UTM zone and hemisphere, and then options such as `units=feet`.
fn map_info(text: &str) -> Option<Metadata> {
    let items: Vec<_> = text.split(',').map(str::trim).collect();
    let pair = |at: usize| Some(DVec2::new(number(items.get(at)?)?, number(items.get(at + 1)?)?));
    let option = |key: &str| {
        items.iter().filter_map(|item| item.split_once('=')).find(|it| it.0.trim() == key).map(|it| it.1.trim())
    };
    let rotation = DMat2::from_angle(option("rotation").and_then(number).unwrap_or(0.0).to_radians());
    let steps = match option("rotation").and_then(number) {
        // GDAL writes a grid whose rows run north like this.
        Some(180.0 | -180.0) => DMat2::from_diagonal(pair(5)?),
        _ => rotation * Placement::north_up(DVec2::ZERO, pair(5)?).matrix2,
    };
    let transform = DAffine2::from_mat2_translation(steps, pair(3)? - steps * (pair(1)? - 1.0));
    let metres = option("units").and_then(units::length_named);
    let horizontal = match items[0] {
        "geographic lat/lon" => Horizontal::Geographic { degrees: 1.0 },
        "utm" => {
            let projection =
                Projection::utm(items.get(7)?.parse().ok()?, items.get(8) == Some(&"south"), Ellipsoid::WGS84);
            Horizontal::Projected { metres: metres.unwrap_or(1.0), projection }
        }
        _ => metres.map_or(Horizontal::Unknown, |metres| Horizontal::Local { metres }),
    };
    let (placement, system) = (Some(Placement::from_corner(transform)), Some(CoordinateSystem::new(horizontal)));
    Some(Metadata { placement, system, ..Metadata::default() })
}

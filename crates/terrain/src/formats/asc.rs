//! ESRI ASCII grids: a header of keys and numbers, then the heights as text, from the north.

use std::collections::BTreeMap;
use std::path::Path;

use glam::{DVec2, UVec2};
use orogen_core::progress::Task;
use orogen_core::{Error, Problem, Result, suggest};

use super::Raster;
use super::metadata::{Metadata, Placement};
use super::parsing::number;
use crate::HeightScale;
use crate::map_size::check_size;
use crate::samples::Samples;

const KEYS: [&str; 10] =
    ["ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize", "dx", "dy", "nodata_value"];

pub(super) fn read(text: &str, path: &Path) -> Result<Raster> {
    let fault = |word: &str, message: String| {
        let before = &text[..word.as_ptr().addr() - text.as_ptr().addr()];
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        let position = Some((before.matches('\n').count() + 1, before[line_start..].chars().count() + 1));
        Error::from(Problem { file: Some(path.to_owned()), position, ..Problem::new(message) })
    };
    let value_of = |word: &str| {
        number(word).ok_or_else(|| fault(word, format!("`{word:.40}` is not a number; values are separated by spaces")))
    };

    let mut words = text.split_whitespace().peekable();
    let mut header = BTreeMap::new();
    while let Some(word) = words.next_if(|word| word.starts_with(char::is_alphabetic) && number(word).is_none()) {
        let key = KEYS.into_iter().find(|key| key.eq_ignore_ascii_case(word));
        let key = key.ok_or_else(|| {
            fault(word, format!("`{word:.40}` is not a key of an ESRI ASCII grid{}", suggest(word, KEYS)))
        })?;
        header.insert(key, value_of(words.next().ok_or_else(|| fault(word, format!("`{key}` has no value")))?)?);
    }
    let required = |key: &str| header.get(key).copied().ok_or_else(|| Error::new(format!("its header has no `{key}`")));
    let counts = DVec2::new(required("ncols")?, required("nrows")?);
    if counts.fract() != DVec2::ZERO {
        return Err(Error::new("`ncols` and `nrows` must be whole numbers"));
    }
    let size = counts.as_uvec2();
    check_size(size)?;

    let expected = size.element_product() as usize;
    let task = Task::reading(path, expected as u64);
    let height = |word| value_of(word).inspect(|_| task.advance(1)).map(|metres| metres as f32);
    let heights: Vec<f32> = words.by_ref().take(expected).map(height).collect::<Result<_>>()?;
    let UVec2 { x: columns, y: rows } = size;
    if let Some(extra) = words.next() {
        return Err(fault(extra, format!("there are more values than the {columns} × {rows} of `ncols` and `nrows`")));
    }
    if heights.len() < expected {
        return Err(Error::new(format!(
            "it is truncated: {columns} × {rows} needs {expected} values, and there are {}",
            heights.len()
        )));
    }

    let value = |key: &str| header.get(key).copied();
    let (placement, nodata) = (Placement::from_esri_header(value, size), value("nodata_value"));
    let metadata = Metadata { placement, nodata, ..Metadata::default() };
    Ok(Raster { metadata, ..Raster::new(size, Samples::Floats(heights), HeightScale::metres(None)) })
}

//! ESRI ASCII grids: a header of keys and numbers, then the heights as text, from the north.

use std::collections::BTreeMap;
use std::path::Path;

use glam::{DVec2, UVec2};
use orogen_core::progress::Task;
use orogen_core::{Error, Problem, Result, files, suggest};

use super::{Raster, degrees_to_metres, sound_cell_size};
use crate::HeightScale;
use crate::heightmap::check_size;
use crate::samples::Samples;

const KEYS: [&str; 10] =
    ["ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize", "dx", "dy", "nodata_value"];

/// Programs set to a European language write a decimal comma.
fn number(word: &str) -> Option<f64> {
    word.parse().or_else(|_| word.replacen(',', ".", 1).parse()).ok()
}

pub(super) fn read(text: &str, path: &Path, notes: &mut Vec<String>) -> Result<Raster> {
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

    let either = |first: &str, second: &str| header.get(first).or(header.get(second)).copied();
    let step = either("dx", "cellsize").zip(either("dy", "cellsize")).map(DVec2::from);
    let corner =
        either("xllcorner", "xllcenter").zip(either("yllcorner", "yllcenter")).map(DVec2::from).unwrap_or_default();
    let cell_size = step.map(|step| sound_cell_size(in_metres(step, corner, size, path, notes))).transpose()?;
    let nodata = header.get("nodata_value").map(|&nodata| nodata as f32);
    Ok(Raster { nodata, ..Raster::new(size, Samples::Floats(heights), HeightScale::metres(cell_size)) })
}

/// The grid doesn't say what its unit is. The `.prj` file beside it does, if there is one.
fn in_metres(step: DVec2, corner: DVec2, size: UVec2, path: &Path, notes: &mut Vec<String>) -> DVec2 {
    let in_degrees = || degrees_to_metres(step, corner.y + step.y * f64::from(size.y) / 2.0);
    let projection = files::locate(&path.with_extension("prj"))
        .and_then(|prj| files::read_text(&prj))
        .unwrap_or_default()
        .to_uppercase();
    let words: Vec<&str> = projection.split_whitespace().collect();
    if projection.contains("PROJCS") || projection.contains("PROJCRS") {
        // Well-known text ends with the projection's own unit: UNIT["Foot_US",0.3048006096].
        let unit =
            projection.rsplit("UNIT[").next().and_then(|unit| unit.split([',', ']']).nth(1)?.trim().parse().ok());
        return step * unit.unwrap_or(1.0);
    }
    if projection.contains("GEOGC") || words.contains(&"GEOGRAPHIC") {
        return in_degrees();
    }
    if words.contains(&"PROJECTION") {
        return step * if words.windows(2).any(|pair| pair == ["UNITS", "FEET"]) { 0.3048 } else { 1.0 };
    }
    let far_corner = corner + step * size.as_dvec2();
    let is_on_globe = [corner, far_corner].iter().all(|at| at.x.abs() <= 361.0 && at.y.abs() <= 91.0);
    if is_on_globe && (step.max_element() < 0.01 || (step.max_element() <= 0.1 && corner != DVec2::ZERO)) {
        notes.push(format!("with no .prj file beside it, its cell size of {} was taken to be degrees; if it is metres, set `cell_size`", step.x));
        return in_degrees();
    }
    step
}

//! ArcInfo's old `.prj` format, which has a keyword and a value on each line.

use super::units::length_named;
use super::{CoordinateSystem, Ellipsoid, Horizontal, Projection};

pub(super) fn parse(text: &str) -> Option<CoordinateSystem> {
    let text = text.to_lowercase();
    let value = |key: &str| {
        let mut lines = text.lines().map(str::split_whitespace);
        lines.find_map(|mut words| words.next().filter(|word| *word == key).and(words.next()))
    };
    // A unit is given by its name, or by how many of it make a metre.
    let length = |key: &str| {
        let unit = value(key)?;
        length_named(unit).or(unit.parse().ok().map(f64::recip).filter(|metres| metres.is_normal()))
    };
    let horizontal = match value("projection")? {
        "geographic" => {
            Horizontal::Geographic { degrees: if value("units") == Some("ds") { 1.0 / 3600.0 } else { 1.0 } }
        }
        // The zones of a state plane are all within 0.01% of true scale.
        "stateplane" => Horizontal::Local { metres: length("units").unwrap_or(1.0) },
        name => {
            let zone = value("zone").and_then(|zone| zone.parse::<i16>().ok()).filter(|_| name == "utm");
            let is_shifted = value("yshift").and_then(|shift| shift.parse().ok()) == Some(1e7);
            let utm = |zone: i16| Projection::utm(zone.unsigned_abs(), zone < 0 || is_shifted, Ellipsoid::WGS84);
            Horizontal::Projected { metres: length("units").unwrap_or(1.0), projection: zone.and_then(utm) }
        }
    };
    Some(CoordinateSystem { vertical_unit: length("zunits"), ..CoordinateSystem::new(horizontal) })
}

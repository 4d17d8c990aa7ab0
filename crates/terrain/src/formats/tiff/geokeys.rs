//! A GeoTIFF's placement and coordinate system. The key numbers are those of the OGC GeoTIFF standard.

use glam::{DAffine2, DMat2, DVec2};
use orogen_core::Result;
use tiff::tags::Tag;

use super::tags::Tags;
use crate::formats::metadata::{Metadata, Placement};
use crate::geo::{CoordinateSystem, Ellipsoid, Horizontal, Method, Parameters, Projection, units, vertical_unit_of};

pub(crate) const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const CITATION: u16 = 1026;
const GEOGRAPHIC_SYSTEM: u16 = 2048;
const GEOGRAPHIC_CITATION: u16 = 2049;
const ELLIPSOID_UNIT: u16 = 2052;
const ANGULAR_UNIT: u16 = 2054;
const ANGULAR_UNIT_SIZE: u16 = 2055;
const SEMI_MAJOR_AXIS: u16 = 2057;
const SEMI_MINOR_AXIS: u16 = 2058;
const INVERSE_FLATTENING: u16 = 2059;
const PRIME_MERIDIAN: u16 = 2061;
const PROJECTED_SYSTEM: u16 = 3072;
const PROJECTED_CITATION: u16 = 3073;
const PROJECTION: u16 = 3074;
const PROJECTION_METHOD: u16 = 3075;
pub(crate) const LINEAR_UNIT: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;

const USER_DEFINED: u16 = 32767;

struct Keys {
    /// A header of four numbers, then four for each key: its number, the tag that holds its value
    /// (0 for none), a count, and the value or its index in that tag.
    directory: Vec<u64>,
    doubles: Vec<f64>,
    texts: Vec<u8>,
}

/// `None` for a plain TIFF.
pub(super) fn read(tags: &mut Tags) -> Result<Option<Metadata>> {
    let keys = Keys {
        directory: tags.integers(Tag::GeoKeyDirectoryTag)?,
        doubles: tags.floats(Tag::GeoDoubleParamsTag)?,
        texts: tags.bytes(Tag::GeoAsciiParamsTag)?,
    };
    let (scale, ties) = (tags.floats(Tag::ModelPixelScaleTag)?, tags.floats(Tag::ModelTiepointTag)?);
    let transform = match (&scale[..], &ties[..], &tags.floats(Tag::ModelTransformationTag)?[..]) {
        (_, _, &[a, b, _, x, c, d, _, y, ..]) => Some(DAffine2::from_cols_array(&[a, c, b, d, x, y])),
        (&[dx, dy, ..], &[column, row, _, x, y, ..], _) => {
            Some(Placement::north_up(DVec2::new(x - column * dx, y + row * dy), DVec2::new(dx, dy)))
        }
        (&[dx, dy, ..], _, _) => Some(Placement::north_up(DVec2::ZERO, DVec2::new(dx, dy))),
        _ => fit(ties.as_chunks().0),
    };
    if transform.is_none() && keys.directory.is_empty() {
        return Ok(None);
    }
    let place = if keys.code(RASTER_TYPE) == Some(2) { Placement::from_sample } else { Placement::from_corner };
    let system = keys.system();
    // With a vertical system, the third number of the scale and of the tie point apply to heights.
    let (scale, offset) = match (&scale[..], &ties[..]) {
        (&[_, _, scale], &[_, _, level, _, _, height, ..]) if system.vertical_unit.is_some() && scale != 0.0 => {
            (Some(scale), Some(height - level * scale))
        }
        _ => (None, None),
    };
    let placement = transform.map(|transform| Placement { could_name_system: true, ..place(transform) });
    Ok(Some(Metadata { placement, system: Some(system), scale, offset, ..Metadata::default() }))
}

/// The affine transform that best fits ground control points, by least squares.
fn fit(ties: &[[f64; 6]]) -> Option<DAffine2> {
    let pairs = || ties.iter().map(|tie| (DVec2::new(tie[0], tie[1]), DVec2::new(tie[3], tie[4])));
    let count = ties.len() as f64;
    let (mean_pixel, mean_place) =
        (pairs().map(|it| it.0).sum::<DVec2>() / count, pairs().map(|it| it.1).sum::<DVec2>() / count);
    let outer = |a: DVec2, b: DVec2| DMat2::from_cols(a * b.x, a * b.y);
    let spread: DMat2 = pairs().map(|(pixel, _)| outer(pixel - mean_pixel, pixel - mean_pixel)).sum();
    let joint: DMat2 = pairs().map(|(pixel, place)| outer(place - mean_place, pixel - mean_pixel)).sum();
    let steps = (spread.determinant() > 1e-6).then(|| joint * spread.inverse())?;
    Some(DAffine2::from_mat2_translation(steps, mean_place - steps * mean_pixel))
}

impl Keys {
    fn entry(&self, key: u16) -> Option<[u64; 4]> {
        self.directory.as_chunks().0.iter().skip(1).find(|entry: &&[u64; 4]| entry[0] == u64::from(key)).copied()
    }

    fn number(&self, key: u16) -> Option<f64> {
        match self.entry(key)? {
            [_, 0, _, value] => Some(value as f64),
            [_, _, _, index] => self.doubles.get(index as usize).copied().filter(|number| number.is_finite()),
        }
    }

    /// Returns a key's code, or `None` if it is missing, "undefined" or "user-defined".
    fn code(&self, key: u16) -> Option<u16> {
        self.number(key).map(|code| code as u16).filter(|code| ![0, USER_DEFINED].contains(code))
    }

    /// The well-known text that GDAL and ArcGIS put in a citation when the keys cannot describe the system.
    fn embedded_system(&self) -> Option<CoordinateSystem> {
        [PROJECTED_CITATION, CITATION, GEOGRAPHIC_CITATION].into_iter().find_map(|key| {
            let [_, _, count, start] = self.entry(key)?;
            let citation = String::from_utf8_lossy(self.texts.get(start as usize..)?.get(..count as usize)?);
            CoordinateSystem::parse(citation.split('|').find_map(|part| part.strip_prefix("ESRI PE String = "))?)
        })
    }

    fn system(&self) -> CoordinateSystem {
        let (base, is_geographic) = (self.geographic(), self.code(MODEL_TYPE) == Some(2));
        let embedded = self.embedded_system();
        let unit = self.code(LINEAR_UNIT).and_then(units::length_of_code).or(self.number(LINEAR_UNIT_SIZE));
        let listed = self.code(PROJECTED_SYSTEM).and_then(CoordinateSystem::from_epsg).filter(|_| !is_geographic);
        let vertical_of_text = embedded.as_ref().and_then(|system| system.vertical_unit);
        let mut system = match (listed, embedded) {
            (Some(mut system), _) => {
                // Some files pair a system's code with a unit that is not that system's usual one.
                if let (Horizontal::Projected { metres, .. }, Some(unit)) = (&mut system.horizontal, unit) {
                    *metres = unit;
                }
                system
            }
            (None, Some(system)) => system,
            (None, None) if is_geographic => base,
            (None, None) => {
                let is_projected =
                    [PROJECTED_SYSTEM, PROJECTION, PROJECTION_METHOD].iter().any(|key| self.code(*key).is_some());
                let metres = unit.unwrap_or(1.0);
                let horizontal = match unit {
                    _ if is_projected => {
                        Horizontal::Projected { metres, projection: self.projection(metres, base.ellipsoid) }
                    }
                    Some(metres) => Horizontal::Local { metres },
                    None => Horizontal::Unknown,
                };
                CoordinateSystem { horizontal, ..base }
            }
        };
        let of_code = self.code(VERTICAL_SYSTEM).and_then(vertical_unit_of);
        let stated =
            self.code(VERTICAL_UNIT).and_then(units::length_of_code).map(|unit| unit.copysign(of_code.unwrap_or(1.0)));
        system.vertical_unit = stated.or(of_code).or(vertical_of_text).or(system.vertical_unit);
        system
    }

    /// The geographic system, which is also the base of a projected one.
    fn geographic(&self) -> CoordinateSystem {
        let listed = self.code(GEOGRAPHIC_SYSTEM).and_then(CoordinateSystem::from_epsg);
        let listed = listed.filter(|system| matches!(system.horizontal, Horizontal::Geographic { .. }));
        let mut system = listed.unwrap_or(CoordinateSystem::new(Horizontal::Geographic { degrees: 1.0 }));
        let unit = self
            .code(ANGULAR_UNIT)
            .and_then(units::angle_of_code)
            .or(self.number(ANGULAR_UNIT_SIZE).map(f64::to_degrees));
        if let Some(degrees) = unit {
            system.horizontal = Horizontal::Geographic { degrees };
        }
        let metres = self.code(ELLIPSOID_UNIT).and_then(units::length_of_code).unwrap_or(1.0);
        let stated = self.number(SEMI_MAJOR_AXIS).and_then(|radius| match self.number(SEMI_MINOR_AXIS) {
            Some(polar) => Ellipsoid::from_radii(radius * metres, polar * metres),
            None => Ellipsoid::from_inverse_flattening(radius * metres, self.number(INVERSE_FLATTENING).unwrap_or(0.0)),
        });
        system.ellipsoid = stated.unwrap_or(system.ellipsoid);
        system.prime_meridian =
            self.number(PRIME_MERIDIAN).map_or(system.prime_meridian, |angle| angle * unit.unwrap_or(1.0));
        system
    }

    /// A user-defined projection, whose lengths are in units of this many `metres`.
    fn projection(&self, metres: f64, ellipsoid: Ellipsoid) -> Option<Projection> {
        if let Some(code @ (16001..=16060 | 16101..=16160)) = self.code(PROJECTION) {
            return Projection::utm(code % 100, code > 16100, ellipsoid);
        }
        let method = match self.code(PROJECTION_METHOD)? {
            1 => Method::Plain("tmerc"),
            3 => Method::ObliqueMercator { is_centred: false },
            4 => Method::Plain("labrd"),
            7 => Method::Mercator,
            8 | 9 => Method::Conic("lcc"),
            10 => Method::Plain("laea"),
            11 => Method::Conic("aea"),
            12 => Method::Plain("aeqd"),
            13 => Method::Conic("eqdc"),
            14 => Method::Plain("stere"),
            15 => Method::PolarStereographic,
            16 => Method::Plain("sterea"),
            17 => Method::Cylindrical("eqc"),
            18 => Method::Plain("cass"),
            19 => Method::Plain("gnom"),
            20 => Method::Plain("mill +R_A"),
            21 => Method::Plain("ortho"),
            22 => Method::Plain("poly"),
            23 => Method::Plain("robin"),
            24 => Method::Plain("sinu"),
            26 => Method::Plain("nzmg"),
            27 => Method::Plain("tmerc +axis=wsu"),
            28 => Method::Cylindrical("cea"),
            9815 => Method::ObliqueMercator { is_centred: true },
            _ => return None,
        };
        // Most parameters have a key for a false origin, one for a natural origin and one for a centre.
        let any = |keys: &[u16]| keys.iter().find_map(|key| self.number(*key));
        let parameters = Parameters {
            lat_0: any(&[3085, 3081, 3089]),
            lon_0: any(&[3095, 3084, 3080, 3088]),
            lat_1: any(&[3078]),
            lat_2: any(&[3079]),
            k_0: any(&[3092, 3093]),
            x_0: any(&[3086, 3082, 3090]).map(|easting| easting * metres),
            y_0: any(&[3087, 3083, 3091]).map(|northing| northing * metres),
            alpha: any(&[3094]),
            gamma: any(&[3096]),
        };
        Projection::new(method, parameters, ellipsoid)
    }
}

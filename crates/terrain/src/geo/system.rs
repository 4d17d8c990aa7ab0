//! Coordinate reference systems, and how long their units are on the ground.

use glam::{DMat2, DVec2};
use proj4rs::Proj;

use super::{Ellipsoid, LatLon, Projection, arcinfo, wkt};

/// What a file's map coordinates and heights mean.
#[derive(Clone, Debug)]
pub(crate) struct CoordinateSystem {
    pub horizontal: Horizontal,
    pub ellipsoid: Ellipsoid,
    /// Degrees east of Greenwich from which the system counts longitudes.
    pub prime_meridian: f64,
    /// The metres of height in one vertical unit, if the system has one. It is negative for a depth.
    pub vertical_unit: Option<f64>,
}

/// What the X and Y of map coordinates are.
#[derive(Clone, Debug)]
pub(crate) enum Horizontal {
    /// The file does not say.
    Unknown,
    /// Longitude and latitude, in units of this many degrees.
    Geographic { degrees: f64 },
    /// Easting and northing, in units of this many metres. The projection is `None` if it is not supported.
    Projected { metres: f64, projection: Option<Projection> },
    /// A flat grid with no place on a planet, in units of this many metres.
    Local { metres: f64 },
}

impl CoordinateSystem {
    /// A system on WGS 84, with no vertical unit.
    pub fn new(horizontal: Horizontal) -> Self {
        Self { horizontal, ellipsoid: Ellipsoid::WGS84, prime_meridian: 0.0, vertical_unit: None }
    }

    /// Parses well-known text, a PROJ string, `EPSG:` and a code, or ArcInfo's old `.prj` format.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim_matches(|letter: char| letter.is_whitespace() || letter == '\0');
        match text.split_once(':') {
            Some((authority, codes)) if authority.eq_ignore_ascii_case("EPSG") => {
                let mut codes = codes.split('+').map(|code| code.trim().parse().ok());
                let mut system = Self::from_epsg(codes.next()??)?;
                system.vertical_unit =
                    codes.next().flatten().and_then(super::vertical_unit_of).or(system.vertical_unit);
                Some(system)
            }
            _ if text.starts_with('+') => Self::from_proj(text),
            _ => wkt::parse(text).or_else(|| arcinfo::parse(text)),
        }
    }

    /// Parses a PROJ string. Datum shifts are left out, since they do not change sizes.
    pub(super) fn from_proj(text: &str) -> Option<Self> {
        let (mut frame, mut projection, mut has_vertical) = (String::from("+proj=longlat"), String::new(), false);
        for term in text.split_whitespace() {
            let (key, value) = term.trim_start_matches('+').split_once('=').unwrap_or((term, ""));
            if value.parse().is_ok_and(|number: f64| !number.is_finite()) {
                return None;
            }
            has_vertical |= matches!(key, "vunits" | "vto_meter");
            match (key, value) {
                // proj4rs would look for this datum's shift grids.
                ("datum", "NAD27") => frame += " +ellps=clrk66",
                ("towgs84" | "nadgrids" | "geoidgrids", _) => {}
                ("datum" | "ellps" | "R" | "a" | "b" | "rf" | "f" | "pm", _)
                | ("units" | "to_meter" | "vunits" | "vto_meter", _) => frame.extend([" ", term]),
                _ => projection.extend([" ", term]),
            }
        }
        let frame = Proj::from_proj_string(&frame).ok()?;
        let (equatorial, polar) = frame.ellipse_parameters();
        let ellipsoid = Ellipsoid::from_radii(equatorial, polar)?;
        let horizontal = match projection.split_whitespace().find_map(|term| term.strip_prefix("+proj="))? {
            "longlat" | "latlong" | "lonlat" | "latlon" => Horizontal::Geographic { degrees: 1.0 },
            _ => Horizontal::Projected {
                metres: frame.to_meter(),
                projection: Projection::from_terms(projection.trim(), ellipsoid),
            },
        };
        let (prime_meridian, vertical_unit) =
            (frame.from_greenwich().to_degrees(), has_vertical.then(|| frame.vto_meter()));
        Some(Self { horizontal, ellipsoid, prime_meridian, vertical_unit })
    }

    /// The metres in one map unit, if that is a length.
    pub fn linear_unit(&self) -> Option<f64> {
        match self.horizontal {
            Horizontal::Projected { metres, .. } | Horizontal::Local { metres } => Some(metres),
            Horizontal::Unknown | Horizontal::Geographic { .. } => None,
        }
    }

    pub fn to_lat_lon(&self, point: DVec2) -> Option<LatLon> {
        let degrees = match &self.horizontal {
            Horizontal::Geographic { degrees } => point * *degrees,
            Horizontal::Projected { metres, projection } => projection.as_ref()?.inverse(point * *metres)?,
            Horizontal::Unknown | Horizontal::Local { .. } => return None,
        };
        let longitude = degrees.x + self.prime_meridian;
        let longitude = longitude - 360.0 * (longitude / 360.0).round();
        (degrees.y.abs() <= 90.0 + 1e-9).then_some(LatLon { latitude: degrees.y, longitude })
    }

    pub fn to_map(&self, place: LatLon) -> Option<DVec2> {
        let angles = DVec2::new(place.longitude - self.prime_meridian, place.latitude);
        match &self.horizontal {
            Horizontal::Geographic { degrees } => Some(angles / *degrees),
            Horizontal::Projected { metres, projection } => Some(projection.as_ref()?.forward(angles)? / *metres),
            Horizontal::Unknown | Horizontal::Local { .. } => None,
        }
    }

    /// The lengths on the ground, in metres, of two steps on the map from the point `at`. The steps are the
    /// matrix's columns. `None` if the system does not say, or the point is not on the planet.
    pub fn ground_lengths(&self, steps: DMat2, at: DVec2) -> Option<DVec2> {
        /// Survey grids such as UTM are designed to be used as metres, and their users expect round cell sizes. So a
        /// projection's scale factor is corrected only if it differs from 1 by more than this.
        const NEGLIGIBLE: f64 = 0.01;

        let lengths = |scale: DVec2| DVec2::new((steps.x_axis * scale).length(), (steps.y_axis * scale).length());
        match &self.horizontal {
            Horizontal::Unknown => None,
            Horizontal::Local { metres } => Some(lengths(DVec2::splat(*metres))),
            Horizontal::Geographic { degrees } => {
                // The Earth's datums differ too little to matter here, so WGS 84 serves for all of them.
                let ellipsoid = if self.ellipsoid.is_earth() { Ellipsoid::WGS84 } else { self.ellipsoid };
                Some(lengths(ellipsoid.metres_per_degree(self.to_lat_lon(at)?.latitude) * *degrees))
            }
            Horizontal::Projected { metres, projection } => {
                let nominal = lengths(DVec2::splat(*metres));
                let [across, down] = [steps.x_axis, steps.y_axis].map(|step| self.ground_per_map_metre(step, at));
                let scale = DVec2::new(across?, down?);
                let is_negligible = scale.max(scale.recip()).max_element() < 1.0 + NEGLIGIBLE;
                Some(if is_negligible && !projection.as_ref()?.is_web_mercator() { nominal } else { nominal * scale })
            }
        }
    }

    /// The inverse of a projection's scale factor in one direction, by a central difference. Geocentric
    /// coordinates keep it right at the poles and across the antimeridian.
    fn ground_per_map_metre(&self, direction: DVec2, at: DVec2) -> Option<f64> {
        let reach = 1e-4 * self.ellipsoid.radius;
        let offset = direction.try_normalize()? * reach / self.linear_unit()?;
        let [before, after] = [at - offset, at + offset].map(|point| self.to_lat_lon(point));
        let distance = self.ellipsoid.geocentric(before?).distance(self.ellipsoid.geocentric(after?));
        Some(distance / (2.0 * reach)).filter(|scale| (1e-3..1e3).contains(scale))
    }
}

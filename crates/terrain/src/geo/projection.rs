//! Map projections, computed by proj4rs.

use std::fmt;
use std::sync::Arc;

use glam::DVec2;
use proj4rs::Proj;
use proj4rs::adaptors::transform_xy;

use super::Ellipsoid;

/// A conversion between longitude and latitude in degrees, and map coordinates in metres.
#[derive(Clone)]
pub(crate) struct Projection {
    definition: String,
    /// The geographic system and the projected one.
    systems: Arc<[Proj; 2]>,
}

/// A kind of projection, as well-known text and GeoTIFF keys name it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Method {
    /// The start of a PROJ string that takes the [`Parameters`] as they are.
    Plain(&'static str),
    /// Like `Plain`, for a projection whose first standard parallel is its latitude of true scale.
    Cylindrical(&'static str),
    /// Like `Plain`, for a projection with two standard parallels.
    Conic(&'static str),
    Mercator,
    PolarStereographic,
    /// Hotine's oblique Mercator. The false origin is at the projection's centre in EPSG's variant B, but not in
    /// variant A.
    ObliqueMercator {
        is_centred: bool,
    },
}

/// A projection's parameters under PROJ's names, in degrees and metres.
#[derive(Clone, Copy, Default)]
pub(crate) struct Parameters {
    pub lat_0: Option<f64>,
    pub lon_0: Option<f64>,
    pub lat_1: Option<f64>,
    pub lat_2: Option<f64>,
    pub k_0: Option<f64>,
    pub x_0: Option<f64>,
    pub y_0: Option<f64>,
    pub alpha: Option<f64>,
    pub gamma: Option<f64>,
}

impl Projection {
    /// `terms` are a PROJ string with no datum, ellipsoid or unit. `None` if proj4rs cannot invert that projection.
    pub fn from_terms(terms: &str, ellipsoid: Ellipsoid) -> Option<Self> {
        let shape = format!("+a={} +b={}", ellipsoid.radius, ellipsoid.polar_radius());
        let definition = format!("{terms} {shape}");
        let geographic = Proj::from_proj_string(&format!("+proj=longlat {shape}")).ok()?;
        let projected = Proj::from_proj_string(&definition).ok().filter(|it| it.has_inverse() && !it.is_geocent())?;
        Some(Self { definition, systems: Arc::new([geographic, projected]) })
    }

    pub fn new(method: Method, parameters: Parameters, ellipsoid: Ellipsoid) -> Option<Self> {
        let Parameters { mut lat_0, lon_0, lat_1, lat_2, mut k_0, x_0, y_0, alpha, gamma } = parameters;
        let (name, own) = match method {
            Method::Plain(name) => (name, vec![("azi", alpha)]),
            Method::Cylindrical(name) => (name, vec![("lat_ts", lat_1)]),
            Method::Conic(name) => (name, vec![("lat_1", lat_1.or(lat_0)), ("lat_2", lat_2.or(lat_1).or(lat_0))]),
            Method::Mercator => {
                // Some writers give the latitude of true scale as the origin.
                let true_scale = lat_1.or(lat_0.take()).filter(|latitude| *latitude != 0.0);
                ("merc", vec![("lat_ts", true_scale)])
            }
            Method::PolarStereographic => {
                let true_scale = lat_1.or(lat_0)?;
                (lat_0, k_0) = (Some(90f64.copysign(true_scale)), k_0.filter(|_| true_scale.abs() > 89.999_999));
                ("stere", vec![("lat_ts", Some(true_scale))])
            }
            Method::ObliqueMercator { .. } if alpha == Some(90.0) => ("somerc", Vec::new()),
            Method::ObliqueMercator { is_centred } => (
                if is_centred { "omerc" } else { "omerc +no_uoff" },
                vec![("lonc", lon_0), ("alpha", alpha), ("gamma", gamma.or(alpha))],
            ),
        };
        let mut terms = format!("+proj={name}");
        let common = [("lat_0", lat_0), ("lon_0", lon_0), ("k_0", k_0), ("x_0", x_0), ("y_0", y_0)];
        for (key, value) in own.into_iter().chain(common).filter_map(|(key, value)| Some((key, value?))) {
            terms += &value.is_finite().then(|| format!(" +{key}={value}"))?;
        }
        Self::from_terms(&terms, ellipsoid)
    }

    pub fn utm(zone: u16, is_south: bool, ellipsoid: Ellipsoid) -> Option<Self> {
        Self::from_terms(&format!("+proj=utm +zone={zone}{}", if is_south { " +south" } else { "" }), ellipsoid)
    }

    /// Returns the PROJ string.
    pub fn definition(&self) -> String {
        self.definition.clone()
    }

    /// Whether it is Mercator's projection of a sphere with the Earth's equatorial radius.
    pub fn is_web_mercator(&self) -> bool {
        let [geographic, projected] = &*self.systems;
        let radius = Ellipsoid::WGS84.radius;
        projected.projname() == "merc" && geographic.ellipse_parameters() == (radius, radius)
    }

    /// From longitude and latitude to the map.
    pub fn forward(&self, degrees: DVec2) -> Option<DVec2> {
        let [geographic, projected] = &*self.systems;
        convert(geographic, projected, degrees.map(f64::to_radians))
    }

    /// From the map to longitude and latitude.
    pub fn inverse(&self, metres: DVec2) -> Option<DVec2> {
        let [geographic, projected] = &*self.systems;
        convert(projected, geographic, metres).map(|radians| radians.map(f64::to_degrees))
    }
}

fn convert(from: &Proj, to: &Proj, point: DVec2) -> Option<DVec2> {
    let converted = point.is_finite().then(|| transform_xy(from, to, point.x, point.y).ok())??;
    Some(DVec2::from(converted)).filter(|point| point.is_finite())
}

impl fmt::Debug for Projection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.definition)
    }
}

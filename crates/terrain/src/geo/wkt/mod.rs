//! Coordinate systems in well-known text: OGC's version 1, ESRI's dialect of it, and version 2 (ISO 19162).

mod syntax;

use super::{CoordinateSystem, Ellipsoid, Horizontal, Method, Parameters, Projection};
use syntax::Node;

const PROJECTED: &[&str] = &["PROJCS", "PROJCRS", "PROJECTEDCRS"];
const GEOGRAPHIC: &[&str] =
    &["GEOGCS", "GEOGCRS", "GEOGRAPHICCRS", "GEODCRS", "GEODETICCRS", "BASEGEOGCRS", "BASEGEODCRS"];
const LOCAL: &[&str] = &["LOCAL_CS", "ENGCRS", "ENGINEERINGCRS"];
const VERTICAL: &[&str] = &["VERT_CS", "VERTCS", "VERTCRS", "VERTICALCRS"];
const UNITS: &[&str] = &["UNIT", "LENGTHUNIT", "ANGLEUNIT"];

/// Methods by how their [names](Node::name) start. The first match counts.
const METHODS: &[(&[&str], Method)] = &[
    (&["transversemercatorsouth"], Method::Plain("tmerc +axis=wsu")),
    (&["transversemercator", "gausskruger"], Method::Plain("tmerc")),
    (&["mercator", "popularvisualisationpseudomercator"], Method::Mercator),
    (&["lambertconformalconic", "lambertconicconformal"], Method::Conic("lcc")),
    (&["albers"], Method::Conic("aea")),
    (&["equidistantconic"], Method::Conic("eqdc")),
    (&["lambertazimuthalequalarea"], Method::Plain("laea")),
    (&["azimuthalequidistant", "modifiedazimuthalequidistant"], Method::Plain("aeqd")),
    (&["polarstereographic", "stereographicnorthpole", "stereographicsouthpole"], Method::PolarStereographic),
    (&["obliquestereographic", "doublestereographic"], Method::Plain("sterea")),
    (&["stereographic"], Method::Plain("stere")),
    (&["equirectangular", "equidistantcylindrical", "platecarree", "simplecylindrical"], Method::Cylindrical("eqc")),
    (&["cylindricalequalarea", "lambertcylindricalequalarea"], Method::Cylindrical("cea")),
    (&["behrmann"], Method::Plain("cea +lat_ts=30")),
    (
        &["hotineobliquemercatorazimuthcenter", "hotineobliquemercatorvariantb", "rectifiedskeworthomorphiccenter"],
        Method::ObliqueMercator { is_centred: true },
    ),
    (&["hotineobliquemercator", "rectifiedskeworthomorphic"], Method::ObliqueMercator { is_centred: false }),
    (&["swissoblique"], Method::Plain("somerc")),
    (&["laborde"], Method::Plain("labrd")),
    (&["cassini"], Method::Plain("cass")),
    (&["gnomonic"], Method::Plain("gnom")),
    (&["miller"], Method::Plain("mill +R_A")),
    (&["orthographic"], Method::Plain("ortho")),
    (&["polyconic", "americanpolyconic"], Method::Plain("poly")),
    (&["robinson"], Method::Plain("robin")),
    (&["sinusoidal"], Method::Plain("sinu")),
    (&["mollweide"], Method::Plain("moll")),
    (&["equalearth"], Method::Plain("eqearth")),
    (&["newzealandmapgrid"], Method::Plain("nzmg")),
];

pub(super) fn parse(text: &str) -> Option<CoordinateSystem> {
    let root = Node::parse(text)?;
    // This looks inside a compound or a bound system too. The source of a bound one comes before its target.
    let horizontal = root.find(PROJECTED).or_else(|| root.find(GEOGRAPHIC)).or_else(|| root.find(LOCAL));
    let mut system = match horizontal {
        Some(node) if PROJECTED.contains(&node.keyword.as_str()) => projected(node)?,
        Some(node) if GEOGRAPHIC.contains(&node.keyword.as_str()) => geographic(node)?,
        Some(node) => {
            CoordinateSystem::new(unit(node).map_or(Horizontal::Unknown, |metres| Horizontal::Local { metres }))
        }
        None => root.find(VERTICAL).map(|_| CoordinateSystem::new(Horizontal::Unknown))?,
    };
    system.vertical_unit = match root.find(VERTICAL) {
        Some(node) => {
            let is_down = node.all(&["AXIS"]).any(|axis| points(axis, "down")) || has(node, "direction", -1.0);
            unit(node).map(|metres| if is_down { -metres } else { metres })
        }
        None => horizontal.and_then(|node| node.all(&["AXIS"]).find(|axis| points(axis, "up"))).and_then(unit),
    };
    Some(system)
}

fn points(axis: &Node, direction: &str) -> bool {
    axis.texts.last().is_some_and(|text| text.eq_ignore_ascii_case(direction))
}

/// Whether a node has this parameter with this value.
fn has(node: &Node, name: &str, value: f64) -> bool {
    node.all(&["PARAMETER"]).any(|parameter| parameter.name() == name && parameter.number() == Some(value))
}

/// The metres or radians in a node's unit. Version 2 may give it for each axis instead.
fn unit(node: &Node) -> Option<f64> {
    node.child(UNITS).or_else(|| node.child(&["AXIS"])?.child(UNITS))?.number().filter(|size| *size > 0.0)
}

/// Returns the degrees in a node's unit. Files round the number of radians in a degree, so a result near 1 is snapped
/// to 1.
fn degrees_in_unit(node: &Node) -> Option<f64> {
    unit(node).map(f64::to_degrees).map(|degrees| if (degrees - 1.0).abs() < 1e-5 { 1.0 } else { degrees })
}

fn geographic(node: &Node) -> Option<CoordinateSystem> {
    let ellipsoid = match node.find(&["SPHEROID", "ELLIPSOID"]) {
        Some(it) => Ellipsoid::from_inverse_flattening(it.number()? * unit(it).unwrap_or(1.0), *it.numbers.get(1)?)?,
        None => Ellipsoid::WGS84,
    };
    let meridian = node.child(&["PRIMEM", "PRIMEMERIDIAN"]);
    Some(CoordinateSystem {
        horizontal: Horizontal::Geographic { degrees: degrees_in_unit(node).unwrap_or(1.0) },
        ellipsoid,
        prime_meridian: meridian.and_then(|it| Some(it.number()? * degrees_in_unit(it).unwrap_or(1.0))).unwrap_or(0.0),
        vertical_unit: None,
    })
}

fn projected(node: &Node) -> Option<CoordinateSystem> {
    // GDAL adds a PROJ string where version 1 cannot describe the projection, as for Web Mercator.
    let extension = node.all(&["EXTENSION"]).find(|extension| extension.name() == "proj4");
    if let Some(system) = extension.and_then(|extension| CoordinateSystem::from_proj(extension.texts.get(1)?)) {
        return Some(system);
    }
    let base = node.child(GEOGRAPHIC);
    let mut system = base.map_or(Some(CoordinateSystem::new(Horizontal::Unknown)), geographic)?;
    let (metres, degrees) = (unit(node).unwrap_or(1.0), base.and_then(degrees_in_unit).unwrap_or(1.0));

    let conversion = node.child(&["CONVERSION"]).unwrap_or(node);
    let name = conversion.child(&["PROJECTION", "METHOD"]).map(Node::name).unwrap_or_default();
    let is_named = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    if is_named(&["mercatorauxiliarysphere", "popularvisualisation"]) {
        system.ellipsoid.flattening = 0.0;
    }
    let method = match name.as_str() {
        // Krovak's own axes are southing and westing. ESRI shows that by an X scale that is not negative.
        "krovak" if node.all(&["AXIS"]).any(|axis| points(axis, "south")) || has(conversion, "xscale", 1.0) => {
            Some(Method::Plain("krovak +axis=swu"))
        }
        "krovak" | "krovaknorthorientated" => Some(Method::Plain("krovak")),
        _ => METHODS.iter().find(|(starts, _)| is_named(starts)).map(|(_, method)| *method),
    };
    let parameters = parameters(conversion, metres, degrees);
    let projection = method.and_then(|method| Projection::new(method, parameters, system.ellipsoid));
    Some(CoordinateSystem { horizontal: Horizontal::Projected { metres, projection }, ..system })
}

/// A parameter without a unit of its own is in units of these many `metres` or `degrees`.
fn parameters(conversion: &Node, metres: f64, degrees: f64) -> Parameters {
    let find = |starts: &[&str]| {
        conversion.all(&["PARAMETER"]).find(|node| starts.iter().any(|start| node.name().starts_with(start)))
    };
    let angle = |starts| find(starts).and_then(|node| Some(node.number()? * degrees_in_unit(node).unwrap_or(degrees)));
    let length = |starts| find(starts).and_then(|node| Some(node.number()? * unit(node).unwrap_or(metres)));
    let natural_origin = angle(&["latitudeofori", "latitudeofcent", "latitudeofnatural", "latitudeofproj"]);
    let false_origin = angle(&["latitudeoffalse"]);
    Parameters {
        lat_0: false_origin.or(natural_origin),
        lon_0: angle(&["centralmeridian", "longitudeof"]),
        lat_1: angle(&["standardparallel1", "latitudeof1st", "latitudeofstandard"])
            .or(false_origin.and(natural_origin)),
        lat_2: angle(&["standardparallel2", "latitudeof2nd"]),
        k_0: find(&["scalefactor"]).and_then(Node::number),
        x_0: length(&["falseeasting", "eastingat"]),
        y_0: length(&["falsenorthing", "northingat"]),
        alpha: angle(&["azimuth"]),
        gamma: angle(&["rectifiedgridangle", "anglefromrectified", "xyplanerotation"]),
    }
}

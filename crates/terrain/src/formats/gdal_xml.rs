//! GDAL's two kinds of XML: the `.aux.xml` sidecar, and the metadata tag of a TIFF.

use glam::DAffine2;
use roxmltree::{Document, Node};

use super::metadata::{Metadata, Placement};
use super::parsing::number;
use crate::geo::CoordinateSystem;

fn child_text<'a>(parent: Option<Node<'a, '_>>, name: &str) -> Option<&'a str> {
    parent?.children().find(|child| child.has_tag_name(name))?.text().map(str::trim)
}

/// What an `.aux.xml` states about the dataset and its first band.
pub(super) fn parse_aux(text: &str) -> Option<Metadata> {
    let document = Document::parse(text.trim_start()).ok()?;
    let root = Some(document.root_element()).filter(|root| root.has_tag_name("PAMDataset"));
    let is_first_band = |node: &Node| node.has_tag_name("PAMRasterBand") && node.attribute("band") == Some("1");
    let band = root?.children().find(is_first_band);
    // ArcGIS keeps the coordinate system in an element of its own.
    let of_arcgis = document.descendants().find(|node| node.has_tag_name("SpatialReference"));
    let transform = child_text(root, "GeoTransform").and_then(|text| {
        let numbers: Vec<f64> = text.split(',').map(|word| word.trim().parse().ok()).collect::<Option<_>>()?;
        let [x, x_across, x_down, y, y_across, y_down] = numbers.try_into().ok()?;
        Some(DAffine2::from_cols_array(&[x_across, y_across, x_down, y_down, x, y]))
    });
    Some(Metadata {
        // GDAL writes the identity for an image that is not georeferenced.
        placement: transform.filter(|transform| *transform != DAffine2::IDENTITY).map(Placement::from_corner),
        system: child_text(root, "SRS").or(child_text(of_arcgis, "WKT")).and_then(CoordinateSystem::parse),
        nodata: child_text(band, "NoDataValue").and_then(number),
        scale: child_text(band, "Scale").and_then(number),
        offset: child_text(band, "Offset").and_then(number),
        unit: child_text(band, "UnitType").map(str::to_owned),
    })
}

/// What a TIFF's `GDALMetadata` states about its first band, in items such as
/// `<Item name="SCALE" sample="0" role="scale">0.1</Item>`.
pub(super) fn parse_tag(text: &str) -> Option<Metadata> {
    let document = Document::parse(text).ok()?;
    let item = |role: &str| {
        let is_wanted =
            |item: &Node| item.attribute("role") == Some(role) && item.attribute("sample").unwrap_or("0") == "0";
        document.root_element().children().find(is_wanted)?.text().map(str::trim)
    };
    Some(Metadata {
        scale: item("scale").and_then(number),
        offset: item("offset").and_then(number),
        unit: item("unittype").map(str::to_owned),
        ..Metadata::default()
    })
}

//! The files beside a heightmap that describe it: GDAL's `.aux.xml` and `.msk`, a world file, a `.prj` and a `.hdr`.

use std::path::{Path, PathBuf};

use glam::DAffine2;
use orogen_core::{AssetFile, Error, Result, files};

use super::metadata::{Metadata, Placement};
use super::parsing::{number, read_text};
use super::{Raster, gdal_xml, headed, tiff};
use crate::geo::CoordinateSystem;
use crate::notes::Notes;

pub(crate) struct Sidecars {
    aux_xml: Option<AssetFile>,
    mask: Option<AssetFile>,
    world_file: Option<AssetFile>,
    prj: Option<AssetFile>,
    pub header: Option<AssetFile>,
}

impl Sidecars {
    /// Finds a heightmap's sidecar files, ignoring letter case.
    pub fn beside(path: &AssetFile) -> Self {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let (folder, extension, prefix) = (files::folder_of(path), files::extension(path), stem.to_lowercase() + ".");
        let names = path.source().names_in(folder);
        let mut found: Vec<_> = names
            .iter()
            .filter_map(|name| {
                let suffix = name.to_lowercase().strip_prefix(&prefix)?.to_owned();
                Some((!name.starts_with(&*stem), suffix, AssetFile::new(path.source().clone(), folder.join(name))))
            })
            .collect();
        // A name in the heightmap's own letter case comes first.
        found.sort_by_key(|(is_other_case, ..)| *is_other_case);
        let find = |suffixes: &[&str]| {
            let with = |wanted: &&str| found.iter().find(|(_, suffix, file)| suffix == wanted && file.is_file());
            suffixes.iter().find_map(with).map(|(_, _, file)| file.clone())
        };
        // The world file of a `.tif` is a `.tfw` or a `.tifw`.
        let short: String = extension.chars().take(1).chain(extension.chars().last()).chain(['w']).collect();
        let header = find(&["hdr", &format!("{extension}.hdr")]).filter(|_| headed::may_have_header(&extension));
        Self {
            aux_xml: find(&[&format!("{extension}.aux.xml")]),
            mask: find(&[&format!("{extension}.msk")]),
            world_file: find(&[&short, &format!("{extension}w"), "wld"]),
            prj: find(&["prj", &format!("{extension}.prj")]),
            header: header.filter(|file| !is_radiance_image(file)),
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &AssetFile> {
        [&self.aux_xml, &self.mask, &self.world_file, &self.prj, &self.header].into_iter().flatten()
    }

    /// Returns the sidecar files' absolute paths.
    pub fn files(&self) -> Vec<PathBuf> {
        self.paths().filter_map(|file| file.canonical().ok()).collect()
    }

    /// Adds the sidecars' metadata to a raster. As in GDAL, an `.aux.xml` overrides the file's metadata, and the other
    /// sidecars only fill its gaps.
    pub fn add_to(&self, raster: &mut Raster, notes: &Notes) -> Result {
        let read = |file: &Option<AssetFile>, what: &str, parse: fn(&str) -> Option<Metadata>| {
            let Some(file) = file else { return Ok::<_, Error>(Metadata::default()) };
            Ok(parse(&read_text(file)?).unwrap_or_else(|| {
                notes.push(format!("`{}` beside it was ignored, because it is not {what}", file_name(file)));
                Metadata::default()
            }))
        };
        let prj = |text: &str| Some(Metadata { system: Some(CoordinateSystem::parse(text)?), ..Metadata::default() });
        raster.metadata = read(&self.aux_xml, "GDAL's XML", gdal_xml::parse_aux)?
            .or(std::mem::take(&mut raster.metadata))
            .or(read(&self.world_file, "a world file of six numbers", world_file)?)
            .or(read(&self.prj, "a coordinate system that can be read", prj)?);
        if let Some(file) = self.mask.as_ref().filter(|_| raster.masked.count == 0) {
            raster.masked = tiff::read_mask(&file.read()?, raster.size).map_err(|error| Error::in_file(file, error))?;
        }
        Ok(())
    }
}

fn file_name(file: &Path) -> impl std::fmt::Display {
    file.file_name().unwrap_or_default().display()
}

/// Detects Radiance images, which also end in `.hdr`.
fn is_radiance_image(file: &AssetFile) -> bool {
    // This bypasses file tracing, so that an export does not count such an image as used.
    file.source().read_range(file, 0..2).is_ok_and(|start| start == b"#?")
}

/// Parses a world file: the steps to the next column and row, and then the position of the first sample.
fn world_file(text: &str) -> Option<Metadata> {
    let numbers: Vec<f64> = text.split_whitespace().take(6).map(number).collect::<Option<_>>()?;
    let transform = DAffine2::from_cols_array(&numbers.try_into().ok()?);
    let is_sound = transform.is_finite() && transform.matrix2.determinant() != 0.0;
    is_sound.then(|| Metadata { placement: Some(Placement::from_sample(transform)), ..Metadata::default() })
}

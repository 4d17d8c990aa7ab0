//! The glTF 2.0 importer.
//!
//! The document is read into the structs in [`schema`]. The `gltf` crate is not used, because it rejects valid files (a
//! channel with no node, a texture with no plain source) and supports none of the compression extensions.

mod accessor;
mod animation;
mod buffers;
mod compression;
mod glossy;
mod materials;
mod meshes;
mod nodes;
mod schema;
mod textures;

use orogen_core::json::{Document, Shape};
use orogen_core::{Error, Result};
use orogen_scene::Model;
use serde::de::DeserializeOwned;

use crate::Source;
use crate::finish::finish_meshes;
use accessor::Accessors;
use buffers::Buffers;
use schema::{Header, Root};

const EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    #[cfg(feature = "meshopt")]
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    #[cfg(feature = "meshopt")]
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "MSFT_texture_dds",
];

pub(crate) fn read(source: &Source, bytes: &[u8]) -> Result<Model> {
    let (json, binary) = buffers::split(bytes).map_err(|message| source.error("", message))?;
    // Some writers pad the JSON of a `.glb` with zeros.
    let text = encoding_rs::UTF_8.decode(json).0.trim_end_matches('\0').to_owned();
    let document = Document::in_file(source.file, text);
    // Check the header first, because another version of glTF may allow anything.
    check_header(source, &parse(&document)?)?;
    let root: Root = parse(&document)?;

    let tree = nodes::Tree::new(source, &root)?;
    let buffers = Buffers::new(source, &root, binary)?;
    source.progress.advance_to(15);
    let accessors = Accessors::new(&buffers);
    let meshes = meshes::read(&accessors)?;
    source.progress.advance_to(30);
    let nodes = nodes::read(&accessors, &tree)?;
    let skins = animation::skins(&accessors, &tree)?;
    let clips = animation::clips(&accessors, &tree, &nodes)?;
    source.progress.advance_to(35);
    let materials = materials::read(&buffers)?;
    let meshes = finish_meshes(source, meshes, &materials)?;
    Ok(Model { nodes, meshes, materials, skins, clips, ..Model::default() })
}

fn parse<T: DeserializeOwned + Default>(document: &Document) -> Result<T> {
    let value = document.root()?.read(&Shape::default());
    document.finish().map(|()| value.unwrap_or_default())
}

fn check_header(source: &Source, header: &Header) -> Result {
    let Header { asset, extensions_used, extensions_required } = header;
    let needed = asset.min_version.as_ref().filter(|version| *version != "2.0");
    if asset.version.is_empty() {
        return Err(source.error("asset.version", "it is missing, so this is not a glTF file"));
    } else if let Some(version) = needed.or(Some(&asset.version).filter(|version| !version.starts_with("2."))) {
        return Err(source.error("asset", format!("it needs glTF version {version:.20}; export it as glTF 2.0")));
    }
    let unknown = |names: &[String]| {
        let names: Vec<_> = names.iter().map(String::as_str).filter(|name| !EXTENSIONS.contains(name)).collect();
        (!names.is_empty()).then(|| format!("{:.500}", names.join(", ")))
    };
    if let Some(names) = unknown(extensions_required) {
        return Err(source.error("extensionsRequired", format!("not supported: {names}; export the model without")));
    }
    if let Some(names) = unknown(extensions_used) {
        source.warn(format!("it is shown without these extensions, which are not supported: {names}"));
    }
    Ok(())
}

/// Reads each entry of one of the document's lists. Errors are prefixed with the entry's name and index.
fn each<'a, T, R>(
    source: &Source,
    (name, list): (&str, &'a [T]),
    mut read: impl FnMut(usize, &'a T) -> Result<R, String>,
) -> Result<Vec<R>> {
    let outcomes = list.iter().enumerate().map(|(index, item)| (index, read(index, item)));
    gather(source, name, outcomes)
}

/// Returns all the values, or else the first few errors, each labelled with its index in `list`.
fn gather<R>(
    source: &Source,
    list: &str,
    outcomes: impl Iterator<Item = (usize, Result<R, String>)>,
) -> Result<Vec<R>> {
    const MOST_PROBLEMS: usize = 10;

    let (mut values, mut problems) = (Vec::new(), Vec::new());
    for (index, outcome) in outcomes {
        match outcome {
            Ok(value) => values.push(value),
            Err(message) => problems.extend_from_slice(source.error(format!("{list}[{index}]"), message).problems()),
        }
        if problems.len() == MOST_PROBLEMS {
            break;
        }
    }
    Error::unless_empty(problems).map(|()| values)
}

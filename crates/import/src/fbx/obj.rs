//! What is particular to OBJ: its text, its material libraries, and the line of a fault.

use std::path::{Path, PathBuf};

use orogen_core::{Error, Problem, Result, files};
use orogen_scene::Model;
use ufbx::{ErrorType, FileFormat, IndexErrorHandling, LoadOpts, SceneRoot};

use super::{convert, options};
use crate::Source;

pub(crate) fn read_obj(source: &Source, bytes: &[u8]) -> Result<Model> {
    let text = decode(bytes);
    let (mut materials, mut folders) = (String::new(), Vec::new());
    for file in libraries(source, &text) {
        source.depends_on(&file);
        let library = decode(&files::read(&file)?);
        load(&library, FileFormat::Mtl, "").map_err(|_| fault(&file, &library, FileFormat::Mtl))?;
        materials.extend([&library, "\n"]);
        folders.push(files::folder_of(&file).to_owned());
    }
    let scene = load(&text, FileFormat::Obj, &materials).map_err(|_| fault(source.path, &text, FileFormat::Obj))?;
    if scene.meshes.iter().all(|mesh| mesh.faces.is_empty()) {
        return Err(source.error("", "it has no faces: it is truncated, a point cloud, or not an OBJ file"));
    }
    convert(source, &scene, folders)
}

/// Comments and names are often in a local encoding, which must not stop the numbers being read.
fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n") + "\n"
}

fn load(text: &str, format: FileFormat, materials: &str) -> Result<SceneRoot, ErrorType> {
    let options = LoadOpts {
        obj_mtl_data: materials.as_bytes().into(),
        // Faces without normals or coordinates may stand beside faces with them.
        index_error_handling: IndexErrorHandling::NoIndex,
        ..options(format)
    };
    let scene = ufbx::load_memory(text.as_bytes(), options).map_err(|error| error.type_)?;
    if scene.meshes.iter().any(|mesh| mesh.vertex_indices.contains(&u32::MAX)) {
        return Err(ErrorType::BadIndex);
    }
    // The only sign that the format gives of a file that was cut among its faces.
    let last: Vec<_> = text.trim_end().lines().next_back().unwrap_or_default().split_whitespace().collect();
    if last.first() == Some(&"f") && last.len() < 4 && last.last() != Some(&"\\") {
        return Err(ErrorType::TruncatedFile);
    }
    Ok(scene)
}

fn libraries(source: &Source, text: &str) -> Vec<PathBuf> {
    let lines = text.lines().filter_map(|line| line.trim().strip_prefix("mtllib")).map(str::trim);
    let mut found = indexmap::IndexSet::new();
    for names in lines.filter(|names| !names.is_empty()).collect::<indexmap::IndexSet<_>>() {
        // One name with spaces is commoner than the list that the format means by it.
        let find = |name: &str| files::resolve(source.folder(), name.trim_matches('"'));
        match find(names)
            .map(|file| vec![file])
            .or_else(|error| names.split_whitespace().map(find).collect::<Result<_>>().map_err(|_| error))
        {
            Ok(files) => found.extend(files),
            Err(error) => source.warn(format!("it is shown without its materials: {error}")),
        }
    }
    found.into_iter().collect()
}

/// ufbx doesn't say where it stopped, so this finds the shortest start of the text that fails.
fn fault(file: &Path, text: &str, format: FileFormat) -> Error {
    let ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at + 1).collect();
    let index = ends.partition_point(|&end| load(&text[..end], format, "").is_ok()).min(ends.len() - 1);
    let cause = match load(&text[..ends[index]], format, "").err() {
        Some(ErrorType::BadIndex) => "has an index that is out of range",
        Some(ErrorType::MemoryLimit) => "takes the model past the limit of 4 GiB",
        _ => "cannot be read: it is truncated, lacks a number or has an index that is out of range",
    };
    let message = format!("`{:.80}` {cause}", text.lines().nth(index).unwrap_or_default().trim());
    Problem { file: Some(file.to_owned()), position: Some((index + 1, 1)), ..Problem::new(message) }.into()
}

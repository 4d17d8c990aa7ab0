//! What is particular to OBJ: its text, its material libraries, and the line of a fault.

use std::path::PathBuf;

use orogen_core::{Problem, Result, files};
use orogen_scene::Model;
use ufbx::{FileFormat, IndexErrorHandling, LoadOpts};

use super::{convert, options};
use crate::Source;

pub(crate) fn read_obj(source: &Source, bytes: &[u8]) -> Result<Model> {
    let text = decode(bytes);
    if let Some((line, message)) = first_fault(&text) {
        return Err(
            Problem { file: Some(source.path.to_owned()), position: Some((line, 1)), ..Problem::new(message) }.into()
        );
    }
    let (mut materials, mut folders) = (String::new(), Vec::new());
    for file in libraries(source, &text) {
        source.depends_on(&file);
        materials += &decode(&files::read(&file)?);
        folders.push(files::folder_of(&file).to_owned());
    }
    let options = LoadOpts {
        obj_mtl_data: materials.as_bytes().into(),
        // Faces without normals or coordinates may stand beside faces with them.
        index_error_handling: IndexErrorHandling::NoIndex,
        ..options(FileFormat::Obj)
    };
    let scene = ufbx::load_memory(text.as_bytes(), options).map_err(|error| {
        source.error("", format!("it or its MTL is damaged or too large ({}); export it again", error.description))
    })?;
    if scene.meshes.iter().all(|mesh| mesh.faces.is_empty()) {
        return Err(source.error("", "it has no faces: it is truncated, a point cloud, or not an OBJ file"));
    }
    convert(source, &scene, folders)
}

/// Comments and names are often in a local encoding, which must not stop the numbers being read.
fn decode(bytes: &[u8]) -> String {
    let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
    text.split(['\n', '\r']).flat_map(completed).collect()
}

/// A line and its ending, with the optional words filled in that ufbx requires.
fn completed(line: &str) -> [&str; 2] {
    let statement = line.split_once('#').map_or(line, |(statement, _)| statement);
    let mut words = statement.split_ascii_whitespace();
    match (words.next(), words.next()) {
        // Exporters write a material that has no name like this.
        (Some("newmtl" | "usemtl"), None) if statement == line => [line, " material\n"],
        // In `vt u`, v is 0.
        (Some("vt"), Some(u)) if !u.ends_with('\\') && words.next().is_none() => [statement, " 0\n"],
        _ => [line, "\n"],
    }
}

fn libraries(source: &Source, text: &str) -> Vec<PathBuf> {
    let lines = text.lines().filter_map(|line| line.trim().strip_prefix("mtllib")).map(str::trim);
    let mut found = indexmap::IndexSet::new();
    for names in lines.filter(|names| !names.is_empty()).collect::<indexmap::IndexSet<_>>() {
        // One name with spaces is commoner than the list that the format means by it.
        let find = |name: &str| files::resolve(source.folder(), name.trim_matches('"'));
        let as_list = |error| names.split_whitespace().map(find).collect::<Result<_>>().map_err(|_| error);
        // Files get renamed in pairs, and a name in a local encoding matches nothing.
        let own = format!("{}.mtl", source.path.file_stem().unwrap_or_default().to_string_lossy());
        let one = |name: &str| find(name).map(|file| vec![file]);
        match one(names).or_else(as_list).or_else(|error| one(&own).map_err(|_| error)) {
            Ok(files) => found.extend(files),
            Err(error) => source.warn(format!("it is shown without its materials: {error}")),
        }
    }
    found.into_iter().collect()
}

/// The first line with a number or an index that is wrong. ufbx would not say where it is.
fn first_fault(text: &str) -> Option<(usize, String)> {
    const LISTS: [&str; 3] = ["v", "vt", "vn"];

    let lines = || text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    let list_of = |line: &str| LISTS.iter().position(|list| line.split_ascii_whitespace().next() == Some(list));
    let (mut totals, mut so_far) = ([0; 3], [0; 3]);
    lines().filter_map(list_of).for_each(|list| totals[list] += 1);
    let last = lines().enumerate().filter(|(_, line)| !line.is_empty()).last()?.0;

    lines().enumerate().find_map(|(index, line)| {
        let mut words = line.split_ascii_whitespace().skip(1);
        let list = list_of(line).inspect(|&list| so_far[list] += 1);
        // A line that goes on in the next is left to ufbx.
        let cause = if line.ends_with('\\') {
            None
        } else if let Some(list) = list {
            let needed = [3, 2, 3][list];
            let found = words.take(needed).filter(|word| word.parse::<f32>().is_ok()).count();
            (found < needed).then(|| format!("needs {needed} numbers; the file is truncated or damaged"))
        } else if !line.starts_with("f ") && !line.starts_with("f\t") {
            None
        } else if index == last && words.clone().count() < 3 {
            Some("needs 3 corners; the file is truncated".into())
        } else {
            words.find_map(|corner| {
                // Exporters name normals and coordinates that they then leave out altogether.
                let mut indices = corner
                    .split('/')
                    .zip(0..3)
                    .filter(|(word, list)| *list == 0 || !word.is_empty() && totals[*list] > 0);
                let is_known = |word: &str, list: usize| {
                    word.parse().is_ok_and(|at: i64| at != 0 && (-so_far[list]..=totals[list]).contains(&at))
                };
                let (word, list) = indices.find(|(word, list)| !is_known(word, *list))?;
                Some(format!(
                    "has the index `{word:.20}`, which is out of range: there are {} `{}`",
                    totals[list], LISTS[list]
                ))
            })
        };
        cause.map(|cause| (index + 1, format!("`{line:.80}` {cause}")))
    })
}

//! The OBJ-specific steps: normalising the text, finding material libraries, and finding the line of an error.

use std::path::PathBuf;

use indexmap::IndexSet;
use orogen_core::{Problem, Result, files};
use orogen_scene::Model;
use ufbx::{FileFormat, IndexErrorHandling, LoadOpts};

use super::{convert, options};
use crate::Source;

pub(crate) fn read_obj(source: &Source, bytes: Vec<u8>) -> Result<Model> {
    let text = decode(&bytes);
    drop(bytes);
    let summary = Summary::of(&text);
    if let Some((line, message)) = first_fault(&text, &summary) {
        return Err(Problem {
            file: Some(source.file.to_path_buf()),
            position: Some((line, 1)),
            ..Problem::new(message)
        }
        .into());
    }
    let (mut materials, mut folders) = (String::new(), Vec::new());
    for file in libraries(source, &summary.libraries) {
        source.depends_on(&file);
        materials += &decode(&source.file.source().read(&file)?);
        folders.push(files::folder_of(&file).to_owned());
    }
    let options = LoadOpts {
        obj_mtl_data: materials.as_bytes().into(),
        // Faces without normals or coordinates may stand beside faces with them.
        index_error_handling: IndexErrorHandling::NoIndex,
        // With no smoothing group every face is flat, which needs none of the topology that ufbx would work out.
        generate_missing_normals: summary.has_smoothing,
        ..options(FileFormat::Obj)
    };
    let scene = ufbx::load_memory(text.as_bytes(), options).map_err(|error| {
        source.error("", format!("it or its MTL is damaged or too large ({}); export it again", error.description))
    })?;
    if scene.meshes.iter().all(|mesh| mesh.faces.is_empty()) {
        return Err(source.error("", "it has no faces: it is truncated, a point cloud, or not an OBJ file"));
    }
    drop(text);
    convert(source, scene, folders)
}

/// The statements that list positions, texture coordinates and normals.
const LISTS: [&str; 3] = ["v", "vt", "vn"];

/// What a first pass over an OBJ finds.
#[derive(Default)]
struct Summary<'a> {
    /// The length of each of [`LISTS`].
    totals: [i64; 3],
    /// The index of the last line that has a statement.
    last_line: usize,
    /// What follows each `mtllib`.
    libraries: IndexSet<&'a str>,
    has_smoothing: bool,
}

impl<'a> Summary<'a> {
    fn of(text: &'a str) -> Self {
        let mut summary = Self::default();
        for (index, line) in text.lines().enumerate() {
            let mut words = line.split_ascii_whitespace();
            let Some(keyword) = words.next().filter(|word| !word.starts_with('#')) else { continue };
            summary.last_line = index;
            if let Some(list) = LISTS.iter().position(|list| *list == keyword) {
                summary.totals[list] += 1;
            } else if keyword == "s" {
                summary.has_smoothing |= words.next() != Some("off");
            } else if keyword.starts_with("mtllib") {
                let names = line.trim().strip_prefix("mtllib").map(str::trim);
                summary.libraries.extend(names.filter(|names| !names.is_empty()));
            }
        }
        summary
    }
}

/// Decodes the text lossily, and normalises it for ufbx. Comments and names are often in a local encoding, which must
/// not stop the numbers being read.
fn decode(bytes: &[u8]) -> String {
    let mut text = encoding_rs::UTF_8.decode(bytes).0;
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    let mut whole = String::with_capacity(text.len() + 1);
    whole.extend(text.split('\n').flat_map(completed));
    whole
}

/// A line without its comment.
fn statement(line: &str) -> &str {
    line.bytes().position(|byte| byte == b'#').map_or(line, |end| &line[..end])
}

/// A line and its ending, with the optional words filled in that ufbx requires.
fn completed(line: &str) -> [&str; 2] {
    // Most lines are of these two kinds.
    if line.starts_with("v ") || line.starts_with("f ") {
        return [line, "\n"];
    }
    let statement = statement(line);
    let mut words = statement.split_ascii_whitespace();
    match (words.next(), words.next()) {
        // Exporters write a material that has no name like this.
        (Some("newmtl" | "usemtl"), None) if statement == line => [line, " material\n"],
        // Group 0 means no smoothing, and ufbx knows only `off`.
        (Some("s"), Some("0")) => ["s off", "\n"],
        // In `vt u`, v is 0.
        (Some("vt"), Some(u)) if !u.ends_with('\\') && words.next().is_none() => [statement, " 0\n"],
        _ => [line, "\n"],
    }
}

fn libraries(source: &Source, written: &IndexSet<&str>) -> Vec<PathBuf> {
    let mut found = IndexSet::new();
    for &names in written {
        // The format treats spaces as separators, but a single name with spaces is more common.
        let find = |name: &str| source.file.source().resolve(source.folder(), name.trim_matches('"'));
        let as_list = |error| names.split_whitespace().map(find).collect::<Result<_>>().map_err(|_| error);
        // Fall back to the OBJ's own name. The two files are often renamed together, and a name in a local encoding
        // matches nothing.
        let own = format!("{}.mtl", source.file.file_stem().unwrap_or_default().to_string_lossy());
        let one = |name: &str| find(name).map(|file| vec![file]);
        match one(names).or_else(as_list).or_else(|error| one(&own).map_err(|_| error)) {
            Ok(files) => found.extend(files),
            Err(error) => source.warn(format!("it is shown without its materials: {error}")),
        }
    }
    found.into_iter().collect()
}

/// The first line with a number or an index that is wrong. ufbx would not say where it is.
fn first_fault(text: &str, summary: &Summary) -> Option<(usize, String)> {
    let (totals, mut so_far) = (summary.totals, [0; 3]);
    text.lines().map(|line| statement(line).trim_ascii()).enumerate().find_map(|(index, line)| {
        let mut words = line.split_ascii_whitespace();
        let keyword = words.next()?;
        let list = LISTS.iter().position(|list| *list == keyword).inspect(|&list| so_far[list] += 1);
        // A line that continues on the next one is left to ufbx.
        let cause = if line.ends_with('\\') {
            None
        } else if let Some(list) = list {
            let needed = [3, 2, 3][list];
            let found = words.take(needed).filter(|word| word.parse::<f32>().is_ok()).count();
            (found < needed).then(|| format!("needs {needed} numbers; the file is truncated or damaged"))
        } else if keyword != "f" || line == "f" {
            None
        } else if index == summary.last_line && words.clone().count() < 3 {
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

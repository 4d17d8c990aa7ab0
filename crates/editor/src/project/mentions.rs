//! Finding the strings in a file that may be paths of other files, and writing new paths in their place.

use std::ops::Range;
use std::path::Path;

use orogen::files;
use orogen::json::{Document, Kind, Node};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

/// How a path is resolved: what it is relative to, and what it may omit.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    /// Relative to the folder of the file that contains the path.
    FromFile,
    /// Relative to the project folder.
    FromRoot,
    /// Relative to the project folder, or a scene's bare name.
    Scene,
    /// Relative to the file, with no extension.
    Module,
    /// Relative to the file, or found by name in the folders that are searched for a model's images.
    ModelImage,
}

#[derive(Clone, Copy)]
enum Quoting {
    None,
    Json,
    Uri,
    /// A Luau or Rust string with this quote character.
    Code(char),
}

pub(super) struct Mention {
    /// The byte range in the file, without the quotes.
    pub range: Range<usize>,
    /// The path, with forward slashes.
    pub text: String,
    pub meaning: Meaning,
    quoting: Quoting,
}

impl Mention {
    fn new(whole: &str, part: &str, text: &str, meaning: Meaning, quoting: Quoting) -> Self {
        let start = part.as_ptr().addr() - whole.as_ptr().addr();
        Self { range: start..start + part.len(), text: text.replace('\\', "/"), meaning, quoting }
    }

    /// Escapes a path so that it can replace this mention.
    pub fn spell(&self, path: &str) -> String {
        const UNSAFE: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'#').add(b'?').add(b'"');

        match self.quoting {
            Quoting::None => path.to_owned(),
            Quoting::Json => path.replace('"', "\\\""),
            Quoting::Uri => utf8_percent_encode(path, UNSAFE).to_string(),
            Quoting::Code('`') => path.replace('`', "\\`").replace('{', "\\{"),
            Quoting::Code(quote) => path.replace(quote, &format!("\\{quote}")),
        }
    }
}

/// Whether a file of this kind can contain mentions.
pub(super) fn is_text(file: &Path) -> bool {
    ["json", "gltf", "luau", "lua", "rs", "obj", "mtl"].contains(&files::extension(file).as_str())
}

pub(super) fn mentions(file: &Path, text: &str) -> Vec<Mention> {
    match files::extension(file).as_str() {
        "json" => in_json(text, false),
        "gltf" => in_json(text, true),
        "luau" | "lua" => in_code(text, "--", &['"', '\'', '`']),
        "rs" => in_code(text, "//", &['"']),
        "obj" | "mtl" => in_lines(text),
        _ => Vec::new(),
    }
}

fn in_json(text: &str, is_gltf: bool) -> Vec<Mention> {
    /// The fields that hold names or text for players, and never paths.
    const WORDS: [&str; 11] =
        ["id", "name", "parent", "node", "text", "label", "tooltip", "placeholder", "options", "value", "title"];

    fn visit(node: &Node, key: &str, meaning: Meaning, depth: u8, found: &mut dyn FnMut(&str, &str, Meaning)) {
        let meaning = match key {
            "fields" => Meaning::FromRoot,
            "streamed_scene" => Meaning::Scene,
            _ => meaning,
        };
        match node.kind() {
            Kind::String => found(node.text(), key, meaning),
            _ if depth > 128 => {}
            Kind::Array => node.items().for_each(|item| visit(&item, key, meaning, depth + 1, found)),
            Kind::Object => node.fields().iter().for_each(|it| visit(it, it.key(), meaning, depth + 1, found)),
            _ => {}
        }
    }

    let (document, mut all) = (Document::new(text.to_owned()), Vec::new());
    let Ok(root) = document.root() else { return all };
    let lead = text.len() - text.trim_start().len();
    visit(&root, "", Meaning::FromFile, 0, &mut |quoted, key, meaning| {
        let is_wanted = if is_gltf { key == "uri" } else { meaning == Meaning::FromRoot || !WORDS.contains(&key) };
        let Some(written) = is_wanted.then(|| serde_json::from_str::<String>(quoted).ok()).flatten() else { return };
        let inner = &quoted[1..quoted.len() - 1];
        let mention = match is_gltf {
            true => Mention::new(
                root.text(),
                inner,
                &percent_decode_str(&written).decode_utf8_lossy(),
                meaning,
                Quoting::Uri,
            ),
            false => Mention::new(root.text(), inner, &written, meaning, Quoting::Json),
        };
        // A bare word counts only as a terrain's tile folder or as a scene's name. Anything else must look like a path.
        if written.contains(['.', '/', '\\']) || key == "heightmap" || meaning == Meaning::Scene {
            all.push(Mention { range: lead + mention.range.start..lead + mention.range.end, ..mention });
        }
    });
    all
}

fn in_code(text: &str, comment: &str, quotes: &[char]) -> Vec<Mention> {
    const SCENE_LOADERS: [&str; 7] =
        ["spawn_prefab", "scenes.load", "scenes.switch", "scenes.add", "load_scene", "switch_scene", "add_scene"];

    let mut all = Vec::new();
    for line in text.lines() {
        let mut rest = line;
        while let Some(start) = rest.find(quotes).filter(|&start| !rest[..start].contains(comment)) {
            let (quote, after) = (char::from(rest.as_bytes()[start]), &rest[start + 1..]);
            let mut is_escaped = false;
            let closes = |letter: char| {
                let was_escaped = is_escaped;
                is_escaped = letter == '\\' && !was_escaped;
                !was_escaped && letter == quote
            };
            let Some(end) = after.find(closes) else { break };
            let (caller, inner) = (rest[..start].trim_end_matches([' ', '(']), &after[..end]);
            let meaning = match caller {
                _ if SCENE_LOADERS.iter().any(|name| caller.ends_with(name)) => Meaning::Scene,
                _ if caller.ends_with("require") => Meaning::Module,
                _ if caller.ends_with("include_str!") || caller.ends_with("include_bytes!") => Meaning::FromFile,
                _ => Meaning::FromRoot,
            };
            let written = inner.replace("\\\\", "/").replace('\\', "");
            if meaning == Meaning::Scene || written.contains(['.', '/']) {
                all.push(Mention::new(text, inner, &written, meaning, Quoting::Code(quote)));
            }
            rest = &after[end + 1..];
        }
    }
    all
}

/// In an OBJ or MTL statement, the path comes last, after any options. It may contain spaces, so each suffix of the
/// line is a candidate.
fn in_lines(text: &str) -> Vec<Mention> {
    let mut all = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.starts_with(['v', 'f'])) {
        let word = line.split_whitespace().next().unwrap_or_default().to_lowercase();
        let meaning = match word.as_str() {
            "mtllib" => Meaning::FromFile,
            "bump" | "disp" | "decal" | "norm" | "refl" => Meaning::ModelImage,
            _ if word.starts_with("map_") => Meaning::ModelImage,
            _ => continue,
        };
        let endings = line.match_indices([' ', '\t']).map(|(at, _)| line[at..].trim_start());
        all.extend(endings.map(|path| Mention::new(text, path, path, meaning, Quoting::None)));
    }
    all
}

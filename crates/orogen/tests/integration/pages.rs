//! Checks of all the manual's pages: their place in the contents, their links, and the fields in their JSON.

use std::path::{Path, PathBuf};

use orogen::prelude::*;
use serde_json::{Value, json};

fn read(file: &Path) -> String {
    std::fs::read_to_string(file).unwrap().replace("\r\n", "\n")
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

fn pages() -> Vec<PathBuf> {
    let files = [".", "docs", "docs/internals", "bench"].into_iter().flat_map(|it| root().join(it).read_dir().unwrap());
    let files = files.map(|entry| entry.unwrap().path().canonicalize().unwrap());
    files.filter(|file| file.extension().is_some_and(|it| it == "md")).collect()
}

fn prose(page: &Path) -> String {
    read(page).split("```").step_by(2).collect()
}

/// Each link's file and anchor.
fn links(page: &Path) -> Vec<(PathBuf, String)> {
    let resolve = |link: &str| {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let file = if file.is_empty() { Ok(page.into()) } else { page.with_file_name(file).canonicalize() };
        (file.unwrap_or_else(|_| panic!("{} links to {link}", page.display())), anchor.into())
    };
    let text = prose(page);
    let targets = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
    targets.filter(|link| !link.starts_with("http")).map(resolve).collect()
}

#[test]
fn every_page_is_in_the_contents() {
    let contents = root().join("docs/SUMMARY.md");
    let listed = Vec::from_iter(links(&contents).into_iter().map(|(file, _)| file).chain([contents]));
    assert_eq!(Vec::from_iter(pages().iter().filter(|page| !listed.contains(page))), [] as [&PathBuf; 0]);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor_of = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|it: char| !(it.is_alphanumeric() || "-_".contains(it)), "")
    };
    let mut broken = Vec::new();
    for page in pages() {
        for (file, anchor) in links(&page).into_iter().filter(|(_, anchor)| !anchor.is_empty()) {
            if !prose(&file).lines().any(|line| line.starts_with('#') && anchor_of(line) == anchor) {
                broken.push(format!("{} links to {}#{anchor}", page.display(), file.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

/// Makes a scene of an example that is a scene, some objects or some components.
fn scene_of(example: &str, world: &World) -> Option<Value> {
    let forms = [example.into(), format!("[{}]", example.trim().trim_end_matches(',')), format!("{{{example}}}")];
    let value = forms.iter().find_map(|form: &String| serde_json::from_str::<Value>(form).ok())?;
    let is_component = |name: &String| world.registry().component(name).is_some();
    let objects = match value {
        _ if value.get("objects").is_some_and(Value::is_array) => return Some(value),
        _ if value.get("components").is_some() => json!([value]),
        Value::Array(items) if items.iter().any(|it| it.get("components").is_some()) => items.into(),
        Value::Object(fields) if fields.keys().all(is_component) => json!([{"components": fields}]),
        _ => return None,
    };
    Some(json!({"version": 1, "objects": objects}))
}

#[test]
#[cfg(all(feature = "audio", feature = "physics", feature = "script"))]
fn the_examples_of_scenes_name_only_fields_that_exist() {
    let unknowns = |scene: &Value| {
        let problems = Game::new().world.add_scene_text(&scene.to_string()).err().map(|it| it.problems().to_vec());
        let messages = problems.into_iter().flatten().map(|it| it.message);
        Vec::from_iter(messages.filter(|it| it.contains("unknown")))
    };
    assert!(!unknowns(&json!({"version": 1, "objects": [{"components": {"light": {"colour": 1}}}]})).is_empty());

    let (game, mut count) = (Game::new(), 0);
    for page in pages() {
        let text = read(&page);
        let examples = text.split("```json\n").skip(1).filter_map(|rest| rest.split("```").next());
        for scene in examples.filter_map(|example| scene_of(example, &game.world)) {
            assert_eq!(unknowns(&scene), [] as [String; 0], "{}", page.display());
            count += 1;
        }
    }
    assert!(count > 30, "only {count} examples were recognised");
}

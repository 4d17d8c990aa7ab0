//! Finds the strings in Rust source and in JSON, any of which may be the name of a file.

use orogen_core::Registry;
use orogen_core::json::{Document, Kind, Node};

/// Returns each string literal outside comments, with `*` for each `{placeholder}`. A literal that ends in a slash also
/// gives a pattern for the files in that folder.
pub(super) fn rust_strings(source: &str) -> Vec<String> {
    let (mut found, mut rest) = (Vec::new(), source);
    while let Some(first) = rest.chars().next() {
        let string = if first == '"' { Some(quoted(rest)) } else { raw(rest) };
        let Some((text, after)) = string else {
            let past_quote = || ["'\"'", "'\\\"'"].into_iter().find_map(|quote| rest.strip_prefix(quote));
            rest = past_comment(rest).or_else(past_quote).unwrap_or(&rest[first.len_utf8()..]);
            continue;
        };
        let pattern = without_placeholders(&text);
        found.extend(pattern.ends_with(['/', '\\']).then(|| format!("{pattern}*")));
        found.push(pattern);
        rest = after;
    }
    found
}

fn past_comment(text: &str) -> Option<&str> {
    let end = [("/*", "*/"), ("//", "\n")].into_iter().find(|(start, _)| text.starts_with(start))?.1;
    Some(text.split_once(end).map_or("", |(_, after)| after))
}

/// The string that `text` starts with, and what follows it.
fn quoted(text: &str) -> (String, &str) {
    let (mut letters, mut string) = (text[1..].chars(), String::new());
    while let Some(letter) = letters.next().filter(|&letter| letter != '"') {
        let coded = letters.as_str().strip_prefix("u{").filter(|_| letter == '\\').and_then(|it| it.split_once('}'));
        match coded {
            Some((digits, after)) => {
                string.extend(u32::from_str_radix(digits, 16).ok().and_then(char::from_u32));
                letters = after.chars();
            }
            None => string.extend(if letter == '\\' { letters.next() } else { Some(letter) }),
        }
    }
    (string, letters.as_str())
}

/// Like [`quoted`], for a raw string: `r#" ... "#`.
fn raw(text: &str) -> Option<(String, &str)> {
    let text = text.strip_prefix('r')?;
    let (fence, inside) = text.split_at(text.len() - text.trim_start_matches('#').len());
    let inside = inside.strip_prefix('"')?;
    let (string, after) = inside.split_once(&format!("\"{fence}")).unwrap_or((inside, ""));
    Some((string.to_owned(), after))
}

fn without_placeholders(text: &str) -> String {
    let (mut pattern, mut letters) = (String::new(), text.chars());
    while let Some(letter) = letters.next() {
        if letter == '{' {
            letters.find(|&it| it == '}');
        }
        pattern.push(if letter == '{' { '*' } else { letter });
    }
    pattern
}

/// The strings in a scene that code may pass to a loader: those in scripts' fields, and in components that the
/// `engine` does not have.
pub(super) fn scene_strings(scene: &Document, engine: &Registry) -> Vec<String> {
    /// JSON that is deeper than this does not load.
    const DEEPEST: usize = 128;

    fn visit(json: &Node, is_for_code: bool, depth: usize, (engine, found): (&Registry, &mut Vec<String>)) {
        let mut inner = |part: &Node, is_for_code| visit(part, is_for_code, depth + 1, (engine, found));
        match json.kind() {
            Kind::String if is_for_code => found.extend(serde_json::from_str::<String>(json.text())),
            _ if depth > DEEPEST => {}
            Kind::Array => json.items().for_each(|item| inner(&item, is_for_code)),
            Kind::Object if !is_for_code && matches!(json.key(), "components" | "overrides") => {
                json.fields().iter().for_each(|it| inner(it, engine.component(it.key()).is_none()));
            }
            Kind::Object => json.fields().iter().for_each(|it| inner(it, is_for_code || it.key() == "fields")),
            _ => {}
        }
    }

    let mut found = Vec::new();
    scene.root().inspect(|root| visit(root, false, 0, (engine, &mut found))).ok();
    found
}

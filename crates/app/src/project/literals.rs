//! The strings in source code, any of which may be the name of a file.

use std::collections::BTreeSet;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Language {
    Luau,
    Rust,
}

/// Each string outside comments, with `*` for what is only known as the code runs: what is joined to it with `..`,
/// a `{placeholder}` or a `%d`.
pub(super) fn literals(source: &str, language: Language) -> Vec<String> {
    let is_luau = language == Language::Luau;
    let (mut found, mut rest) = (Vec::<String>::new(), source);
    let pieces = || source.split("..").flat_map(|piece| piece.split_inclusive('}'));
    let leading: BTreeSet<_> =
        pieces().filter_map(|it| it.trim_end_matches([' ', '}']).rsplit(is_not_in_name).next()).collect();
    let following: BTreeSet<_> =
        source.split("..").skip(1).filter_map(|it| it.trim_start().split(is_not_in_name).next()).collect();
    // What is left after the last string.
    let mut since = "";
    while let Some(first) = rest.chars().next() {
        let before = &source[..source.len() - rest.len()];
        if let Some(after) = past_comment(rest, language) {
            rest = after;
            continue;
        }
        let string = match first {
            '"' => Some(quoted(rest)),
            '\'' | '`' if is_luau => Some(quoted(rest)),
            '[' if is_luau => bracketed(rest).map(|(text, after)| (text.to_owned(), after)),
            'r' if !is_luau => raw(rest).map(|(text, after)| (text.to_owned(), after)),
            _ => None,
        };
        let Some((text, after)) = string else {
            let quote = ["'\"'", "'\\\"'"].into_iter().find_map(|quote| rest.strip_prefix(quote));
            rest = quote.unwrap_or(&rest[first.len_utf8()..]);
            continue;
        };
        let star = |is_joined: bool| if is_joined && is_luau { "*" } else { "" };
        let (left, right) = (star(before.trim_end().ends_with("..")), star(after.trim_start().starts_with("..")));
        let plain = with_stars(&text, first == '`' || !is_luau);
        let mut pattern = format!("{left}{plain}{right}");
        if !left.is_empty() && is_one_chain(&since[..since.len().saturating_sub(rest.len())]) {
            pattern.insert_str(0, &found.pop().unwrap_or_default());
        }
        if first == '`' {
            let codes = text.split('{').skip(1).filter_map(|part| part.split('}').next());
            found.extend(codes.flat_map(|code| literals(code, language)));
        }
        // A folder, or a constant that is joined to something elsewhere.
        let constant = before.trim_end().strip_suffix('=').and_then(|it| it.trim_end().rsplit(is_not_in_name).next());
        let [leads, follows] = [&leading, &following].map(|names| constant.is_some_and(|it| names.contains(it)));
        found.extend((leads || plain.ends_with(['/', '\\'])).then(|| format!("{plain}*")).filter(|_| right.is_empty()));
        found.extend(follows.then(|| format!("*{plain}")));
        found.push(pattern);
        (rest, since) = (after, after);
    }
    found
}

fn is_not_in_name(letter: char) -> bool {
    !letter.is_alphanumeric() && letter != '_'
}

/// Whether the code between two strings only joins them, as in `"a" .. n .. "b"`.
fn is_one_chain(between: &str) -> bool {
    let is_one_value = |part: &str| !part.trim().contains([',', '=', '\n']);
    between.trim_start().starts_with("..") && between.split("..").all(is_one_value)
}

fn past_comment(text: &str, language: Language) -> Option<&str> {
    let past = |end| text.split_once(end).map_or("", |(_, after)| after);
    match language {
        Language::Luau => Some(bracketed(text.strip_prefix("--")?).map_or_else(|| past("\n"), |(_, after)| after)),
        Language::Rust if text.starts_with("/*") => Some(past("*/")),
        Language::Rust => text.starts_with("//").then(|| past("\n")),
    }
}

/// The string that `text` starts with, and what follows it.
fn quoted(text: &str) -> (String, &str) {
    let mut letters = text.chars();
    let (quote, mut string) = (letters.next(), String::new());
    while let Some(letter) = letters.next().filter(|&letter| Some(letter) != quote) {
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

/// Luau's `[==[ ... ]==]`.
fn bracketed(text: &str) -> Option<(&str, &str)> {
    fenced(text.strip_prefix('[')?, '=', '[', |fence| format!("]{fence}]"))
}

/// Rust's `r#" ... "#`.
fn raw(text: &str) -> Option<(&str, &str)> {
    fenced(text.strip_prefix('r')?, '#', '"', |fence| format!("\"{fence}"))
}

fn fenced(text: &str, fence: char, opening: char, closing: fn(&str) -> String) -> Option<(&str, &str)> {
    let (fence, inside) = text.split_at(text.len() - text.trim_start_matches(fence).len());
    let inside = inside.strip_prefix(opening)?;
    Some(inside.split_once(&closing(fence)).unwrap_or((inside, "")))
}

fn with_stars(text: &str, has_placeholders: bool) -> String {
    let (mut pattern, mut letters) = (String::new(), text.chars().peekable());
    while let Some(letter) = letters.next() {
        let is_format = letter == '%' && letters.peek().is_some_and(|next| "0123456789.dis*".contains(*next));
        if is_format || (letter == '{' && has_placeholders) {
            letters.find(|&it| if is_format { it.is_alphabetic() || it == '*' } else { it == '}' });
            pattern.push('*');
        } else {
            pattern.push(letter);
        }
    }
    pattern
}

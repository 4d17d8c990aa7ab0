//! The one way in which JSON files are laid out.

use serde_json::Value;

/// A list of more plain values than this is broken into lines of this many.
const VALUES_PER_LINE: usize = 12;

/// Lays a value out with one field to a line and short lists on one line, so that changing one
/// value changes one line. Whole numbers are written without a point.
pub fn to_canonical_text(value: &Value) -> String {
    let mut text = String::new();
    write(&mut text, value, 0);
    text.push('\n');
    text
}

fn write(text: &mut String, value: &Value, depth: usize) {
    let is_plain = |value: &Value| !value.is_array() && !value.is_object();
    match value {
        Value::Object(fields) if !fields.is_empty() => block(text, ['{', '}'], depth, fields, |text, (key, value)| {
            text.push_str(&Value::from(key.as_str()).to_string());
            text.push_str(": ");
            write(text, value, depth + 1);
        }),
        Value::Array(items) if !items.iter().all(is_plain) => {
            block(text, ['[', ']'], depth, items, |text, item| write(text, item, depth + 1));
        }
        Value::Array(items) if items.len() > VALUES_PER_LINE => {
            block(text, ['[', ']'], depth, items.chunks(VALUES_PER_LINE), row)
        }
        Value::Array(items) => {
            text.push('[');
            row(text, items);
            text.push(']');
        }
        _ => match value.to_string().as_str() {
            "-0.0" => text.push('0'),
            plain => text.push_str(plain.strip_suffix(".0").unwrap_or(plain)),
        },
    }
}

fn row(text: &mut String, values: &[Value]) {
    for (index, value) in values.iter().enumerate() {
        text.push_str(if index == 0 { "" } else { ", " });
        write(text, value, 0);
    }
}

fn block<T>(
    text: &mut String,
    [open, close]: [char; 2],
    depth: usize,
    lines: impl IntoIterator<Item = T>,
    mut write_line: impl FnMut(&mut String, T),
) {
    text.push(open);
    for (index, line) in lines.into_iter().enumerate() {
        text.push_str(if index == 0 { "\n" } else { ",\n" });
        text.extend(std::iter::repeat_n("  ", depth + 1));
        write_line(text, line);
    }
    text.push('\n');
    text.extend(std::iter::repeat_n("  ", depth));
    text.push(close);
}

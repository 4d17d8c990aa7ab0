//! The one way in which JSON files are laid out.

use serde::Serialize;
use serde_json::Value;

/// A list of more plain values than this is broken into lines of this many.
const VALUES_PER_LINE: usize = 12;

/// Lays a value out with one field to a line and short lists on one line, so that changing one
/// value changes one line. Whole numbers are written without a point.
pub fn to_canonical_text(value: &Value) -> String {
    let mut text = Vec::new();
    write_value(&mut text, value, 0);
    text.push(b'\n');
    String::from_utf8(text).expect("JSON is UTF-8")
}

/// Appends a value in the canonical layout, indented for `depth` levels. Together with [`write_object`] and
/// [`write_list`], this lets a large file be written a part at a time.
pub fn write_value(text: &mut Vec<u8>, value: &Value, depth: usize) {
    let is_plain = |value: &Value| !value.is_array() && !value.is_object();
    match value {
        Value::Object(fields) => {
            write_object(text, fields, depth, |text, _, field| write_value(text, field, depth + 1))
        }
        Value::Array(items) if !items.iter().all(is_plain) => {
            write_list(text, items, depth, |text, item| write_value(text, item, depth + 1));
        }
        Value::Array(items) if items.len() > VALUES_PER_LINE => {
            write_list(text, items.chunks(VALUES_PER_LINE), depth, row)
        }
        Value::Array(items) => {
            text.push(b'[');
            row(text, items);
            text.push(b']');
        }
        Value::Number(number) if number.as_f64() == Some(0.0) => text.push(b'0'),
        _ => {
            plain(text, value);
            text.truncate(text.strip_suffix(b".0").unwrap_or(text).len());
        }
    }
}

/// Adds an object, with `write_field` adding the value of each field.
pub fn write_object<'a, T>(
    text: &mut Vec<u8>,
    fields: impl IntoIterator<Item = (&'a String, T)>,
    depth: usize,
    mut write_field: impl FnMut(&mut Vec<u8>, &str, T),
) {
    block(text, *b"{}", depth, fields, |text, (key, field)| {
        plain(text, key);
        text.extend(b": ");
        write_field(text, key, field);
    });
}

/// Adds a list with one item to a line, with `write_item` adding each.
pub fn write_list<T>(
    text: &mut Vec<u8>,
    items: impl IntoIterator<Item = T>,
    depth: usize,
    write_item: impl FnMut(&mut Vec<u8>, T),
) {
    block(text, *b"[]", depth, items, write_item);
}

fn plain(text: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(text, value).expect("writing to memory does not fail");
}

fn row(text: &mut Vec<u8>, values: &[Value]) {
    for (index, value) in values.iter().enumerate() {
        text.extend(if index == 0 { &b""[..] } else { b", " });
        write_value(text, value, 0);
    }
}

fn block<T>(
    text: &mut Vec<u8>,
    [open, close]: [u8; 2],
    depth: usize,
    lines: impl IntoIterator<Item = T>,
    mut write_line: impl FnMut(&mut Vec<u8>, T),
) {
    let new_line = |text: &mut Vec<u8>, depth: usize| {
        text.push(b'\n');
        text.resize(text.len() + 2 * depth, b' ');
    };
    text.push(open);
    let mut is_empty = true;
    for line in lines {
        text.extend((!std::mem::take(&mut is_empty)).then_some(b','));
        new_line(text, depth + 1);
        write_line(text, line);
    }
    if !is_empty {
        new_line(text, depth);
    }
    text.push(close);
}

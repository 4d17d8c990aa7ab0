//! Splitting a list or an object into the texts of its parts.
//!
//! A scene's text is split several times at each depth. serde_json has checked its syntax by then, so this only has to
//! find where each value ends.

/// The items of a list, or the keys and values of an object in turn, given its valid JSON.
pub(super) fn parts(text: &str) -> impl Iterator<Item = &str> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    std::iter::from_fn(move || {
        at += bytes.get(at..)?.iter().position(|byte| !matches!(byte, b',' | b':' | ..=b' '))?;
        let start = at;
        at = match bytes[at] {
            b']' | b'}' => return None,
            b'"' => end_of_string(bytes, at),
            b'[' | b'{' => end_of_block(bytes, at),
            _ => at + bytes[at..].iter().position(|byte| matches!(byte, b',' | b']' | b'}' | ..=b' '))?,
        };
        Some(&text[start..at])
    })
}

#[inline]
fn end_of_string(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while bytes[at] != b'"' {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    at + 1
}

fn end_of_block(bytes: &[u8], start: usize) -> usize {
    let (mut at, mut depth) = (start + 1, 1_usize);
    while depth > 0 {
        match bytes[at] {
            b'"' => at = end_of_string(bytes, at) - 1,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    at
}

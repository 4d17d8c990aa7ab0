//! Rich text: `[b]`, `[i]`, `[u]` and `[color=#rrggbb]`. None of them changes how much room text takes.

use orogen_scene::Color;

/// The style of the text from one character onwards.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Span {
    /// The index of the first character.
    pub start: usize,
    pub is_bold: bool,
    pub is_italic: bool,
    pub is_underlined: bool,
    pub color: Option<Color>,
}

impl Span {
    pub fn at(spans: &[Self], letter: usize) -> Self {
        spans[..spans.partition_point(|span| span.start <= letter)].last().copied().unwrap_or_default()
    }
}

/// The tags that are open.
#[derive(Default)]
struct Open {
    /// How many `b`, `i` and `u` tags are open.
    counts: [usize; 3],
    colors: Vec<Color>,
}

impl Open {
    /// Applies the text between two brackets as a tag. Returns `None` if it is not a tag, or closes nothing.
    fn follow(&mut self, tag: &str) -> Option<()> {
        let count = |name| ["b", "i", "u"].iter().position(|&known| known == name);
        match (tag.strip_prefix('/'), tag.strip_prefix("color=#")) {
            (Some("color"), _) => self.colors.pop().map(drop)?,
            (Some(name), _) => self.counts[count(name)?] = self.counts[count(name)?].checked_sub(1)?,
            (_, Some(digits)) => self.colors.push(color(digits)?),
            _ => self.counts[count(tag)?] += 1,
        }
        Some(())
    }
}

fn color(digits: &str) -> Option<Color> {
    let number = u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
    match digits.len() {
        6 => Some(Color::hex(number)),
        8 => Some(Color::from_srgb_bytes(number.to_be_bytes())),
        _ => None,
    }
}

/// Returns the text without its tags, and its style spans. `[[` is a literal bracket, and so is a `[` that begins no
/// tag.
pub(crate) fn parse(mut left: &str) -> (String, Vec<Span>) {
    const LONGEST_TAG: usize = "color=#rrggbbaa]".len();

    let (mut text, mut spans, mut open, mut start) = (String::new(), Vec::new(), Open::default(), 0);
    while let Some((before, after)) = left.split_once('[') {
        text.push_str(before);
        start += before.chars().count();
        let end = after.bytes().take(LONGEST_TAG).position(|byte| byte == b']');
        if let Some(end) = end.filter(|&end| open.follow(&after[..end]).is_some()) {
            let [is_bold, is_italic, is_underlined] = open.counts.map(|count| count > 0);
            spans.push(Span { start, is_bold, is_italic, is_underlined, color: open.colors.last().copied() });
            left = &after[end + 1..];
        } else {
            text.push('[');
            start += 1;
            left = after.strip_prefix('[').unwrap_or(after);
        }
    }
    (text + left, spans)
}

//! Normalising text before it is shaped.

/// Composes each run of Hangul jamo into a syllable, as in section 3.12 of the Unicode standard, and drops carriage
/// returns and byte order marks. macOS spells file names in jamo, and most Korean fonts have only the syllables.
pub(crate) fn composed(text: String) -> String {
    const SYLLABLES: u32 = 0xac00;
    const VOWELS: u32 = 21;
    const ENDINGS: u32 = 28;

    if text.bytes().all(|byte| byte.is_ascii() && byte != b'\r') {
        return text;
    }
    let mut result = String::with_capacity(text.len());
    for letter in text.chars().filter(|letter| !matches!(letter, '\r' | '\u{feff}')) {
        let joined = match (result.chars().next_back().map_or(0, u32::from), u32::from(letter)) {
            (lead @ 0x1100..=0x1112, vowel @ 0x1161..=0x1175) => {
                char::from_u32(SYLLABLES + ((lead - 0x1100) * VOWELS + vowel - 0x1161) * ENDINGS)
            }
            (open @ SYLLABLES..=0xd7a3, ending @ 0x11a8..=0x11c2) if (open - SYLLABLES).is_multiple_of(ENDINGS) => {
                char::from_u32(open + ending - 0x11a7)
            }
            _ => None,
        };
        if joined.is_some() {
            result.pop();
        }
        result.push(joined.unwrap_or(letter));
    }
    result
}

//! Reading `21.0` or `1e3` where a whole number is expected.
//!
//! JSON has only one type of number, and many programs write every number with a point. serde_json rejects those for an
//! integer field, so a value that fails is read once more with them rewritten. The first attempt leaves the text alone,
//! which keeps `1.0` a float for types that tell the two apart.

/// Runs `parse` on JSON text so that it accepts any spelling of a whole number for an integer.
pub(crate) fn with_whole_numbers<T, E>(text: &str, mut parse: impl FnMut(&str) -> Result<T, E>) -> Result<T, E> {
    parse(text).or_else(|error| with_plain_integers(text).map_or(Err(error), |text| parse(&text)))
}

/// The text with each whole number written as an integer, or `None` if that changes nothing.
fn with_plain_integers(text: &str) -> Option<String> {
    let bytes = text.as_bytes();
    let (mut rewritten, mut copied, mut at) = (String::new(), 0, 0);
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        if byte == b'"' {
            while let Some(&byte) = bytes.get(at).filter(|byte| **byte != b'"') {
                at += 1 + usize::from(byte == b'\\');
            }
            at += 1;
        } else if byte == b'-' || byte.is_ascii_digit() {
            at += bytes[at..].iter().take_while(|byte| byte.is_ascii_digit() || b".eE+-".contains(byte)).count();
            if let Some(integer) = as_integer(&text[start..at]).filter(|integer| *integer != text[start..at]) {
                rewritten.extend([&text[copied..start], &integer]);
                copied = at;
            }
        }
    }
    (copied > 0).then(|| rewritten + &text[copied..])
}

/// The digits of a JSON number that is whole and fits in 64 bits. It works on the text, because an
/// `f64` would round numbers above 2⁵³.
fn as_integer(number: &str) -> Option<String> {
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let significant = digits.trim_end_matches('0');
    if matches!(significant, "" | "-") {
        return Some("0".into());
    }
    let zeros = i64::from(exponent.parse::<i32>().ok()?) + whole.len() as i64 - significant.len() as i64;
    let value = significant.parse::<i128>().ok()?.checked_mul(10_i128.checked_pow(zeros.try_into().ok()?)?)?;
    (i128::from(i64::MIN)..=i128::from(u64::MAX)).contains(&value).then(|| value.to_string())
}

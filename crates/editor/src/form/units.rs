//! Reading a field's unit out of its description.

/// Phrases with their unit symbols. If one phrase is a prefix of another, the longer comes first.
const PHRASES: [(&str, &str); 13] = [
    ("metres a second squared", "m/s²"),
    ("metres a second", "m/s"),
    ("metres per second", "m/s"),
    ("degrees a second", "°/s"),
    ("degrees per second", "°/s"),
    ("metres", "m"),
    ("degrees", "°"),
    ("seconds", "s"),
    ("kilograms", "kg"),
    ("newtons", "N"),
    ("pixels", "px"),
    ("points", "pt"),
    ("m/s²", "m/s²"),
];

/// Returns the first unit that the description's first clause names.
pub(super) fn unit_in(doc: &str) -> Option<&'static str> {
    let clause = doc.split(['.', ';', ':']).next()?.to_lowercase().replace("meters", "metres").replace(',', " ");
    let clause = format!(" {clause} ");
    let found = PHRASES.iter().filter_map(|(phrase, unit)| Some((clause.find(&format!(" {phrase} "))?, *unit)));
    found.min_by_key(|(at, _)| *at).map(|(_, unit)| unit)
}

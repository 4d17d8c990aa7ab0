//! Units of length and angle, by their EPSG codes and by their names.

pub(crate) const FOOT: f64 = 0.3048;
pub(crate) const SURVEY_FOOT: f64 = 1200.0 / 3937.0;

/// The metres in the unit with this EPSG code. Historical feet, yards, chains and links are within
/// 0.001% of the international ones, which stand in for the rarest.
pub(crate) fn length_of_code(code: u16) -> Option<f64> {
    Some(match code {
        1025 => 0.001,
        1033 => 0.01,
        9001 | 9031 => 1.0,
        9003 => SURVEY_FOOT,
        9005 => 0.304_797_265_4,
        9002 | 9041 | 9051 | 9061 | 9070 | 9080..=9083 | 9094 | 9095 | 9300 => FOOT,
        9037 | 9040 | 9050 | 9060 | 9084..=9087 | 9096 | 9099 => 3.0 * FOOT,
        9014 => 6.0 * FOOT,
        9033 | 9038 | 9042 | 9052 | 9062 | 9097 | 9301 => 66.0 * FOOT,
        9034 | 9039 | 9043 | 9053 | 9063 | 9098 | 9302 => 0.66 * FOOT,
        9035 | 9093 => 5280.0 * FOOT,
        9030 => 1852.0,
        9036 => 1000.0,
        _ => return None,
    })
}

/// The degrees in the unit with this EPSG code.
pub(crate) fn angle_of_code(code: u16) -> Option<f64> {
    Some(match code {
        9101 => 1f64.to_degrees(),
        9102 | 9122 => 1.0,
        9103 => 1.0 / 60.0,
        9104 => 1.0 / 3600.0,
        9105 | 9106 => 0.9,
        9109 => 1e-6f64.to_degrees(),
        _ => return None,
    })
}

/// The metres in a unit that a person or a program has named, such as `cm`, `Foot_US` or `metres above sea level`.
pub(crate) fn length_named(name: &str) -> Option<f64> {
    let name = name.to_lowercase().replace("u.s.", "us ").replace("metre", "meter");
    let words = || name.split(|letter: char| !letter.is_alphabetic());
    let is_survey = words().any(|word| matches!(word, "us" | "survey"));
    words().find_map(|word| {
        Some(match word {
            "mm" | "millimeter" | "millimeters" => 0.001,
            "cm" | "centimeter" | "centimeters" => 0.01,
            "dm" | "decimeter" | "decimeters" => 0.1,
            "m" | "meter" | "meters" | "masl" => 1.0,
            "km" | "kilometer" | "kilometers" => 1000.0,
            "ftus" | "usft" | "usfeet" | "footus" | "sft" => SURVEY_FOOT,
            "ft" | "foot" | "feet" if is_survey => SURVEY_FOOT,
            "ft" | "foot" | "feet" => FOOT,
            "inch" | "inches" => FOOT / 12.0,
            // In "height in metres", it is a preposition.
            "in" if name.trim() == "in" => FOOT / 12.0,
            "yd" | "yard" | "yards" => 3.0 * FOOT,
            "fath" | "fathom" | "fathoms" => 6.0 * FOOT,
            "mi" | "mile" | "miles" if !name.contains("nautical") => 5280.0 * FOOT,
            _ => return None,
        })
    })
}

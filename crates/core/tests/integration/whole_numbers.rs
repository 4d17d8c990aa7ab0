//! Whole numbers that are written with a point or an exponent.

use orogen_core::json::{Document, Shape};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

fn read<T: DeserializeOwned>(text: &str, shape: &Shape) -> Result<T, String> {
    let document = Document::new(text.into());
    let value = document.root().unwrap().read(shape);
    document.finish().map(|()| value.unwrap()).map_err(|error| error.to_string())
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Clip {
    Index(usize),
    Name(String),
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Entry {
    name: String,
    frames: Vec<i64>,
    seed: Option<u64>,
    clip: Clip,
    speed: f32,
}

#[test]
fn any_spelling_of_a_whole_number_is_read_exactly() {
    let text = r#"{"name": "é 2.0 \" 3.0 \\", "frames": [21.0, 1e3, -2.50E+1, 1200e-2, -0.0, 0e9, 7],
        "seed": 18446744073709551615.0, "clip": 1.0, "speed": 2.5}"#;
    let (name, frames) = (r#"é 2.0 " 3.0 \"#.to_owned(), vec![21, 1000, -25, 12, 0, 0, 7]);
    let expected = Entry { name, frames, seed: Some(u64::MAX), clip: Clip::Index(1), speed: 2.5 };
    for shape in [Shape::of::<Entry>(), Shape::default()] {
        assert_eq!(read(text, &shape).as_ref(), Ok(&expected));
    }
}

#[test]
fn fractions_and_numbers_out_of_range_are_still_refused() {
    let shape = Shape::of::<Vec<u8>>();
    assert_eq!(read::<Vec<u8>>("[1.0, 2.5]", &shape).unwrap_err(), "[1]: expected a whole number, found 2.5");
    assert!(read::<Vec<u8>>("[3e2]", &shape).unwrap_err().contains("it must be at most 255"));
    for text in ["2.5", "-1.0", "1e30", "1e999999999999", "1e-999999999"] {
        assert!(read::<u64>(text, &Shape::default()).is_err(), "{text}");
    }
}

#[test]
fn a_type_that_tells_floats_from_integers_keeps_them_apart() {
    assert_eq!(read::<Value>("[1.0, 1]", &Shape::default()), Ok(json!([1.0, 1])));
}

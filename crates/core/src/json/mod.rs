//! Reading JSON with errors that give the line and column, and writing it in one canonical layout.
//!
//! A [`Document`] is walked as [`Node`]s, which know their position in the text. A [`Shape`], made from a type's JSON
//! Schema, validates a value. It finds what serde alone does not: misspelt and duplicate fields, values out of range,
//! and every problem after the first.

mod check;
mod document;
mod shape;
mod split;
mod whole;
mod write;

pub use document::{Document, Kind, Node};
pub use shape::{Shape, tidy_schema};
pub(crate) use whole::with_whole_numbers;
pub use write::{to_canonical_text, write_list, write_object, write_value};

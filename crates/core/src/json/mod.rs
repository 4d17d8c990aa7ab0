//! Reading JSON with errors that point at the spot, and writing it one canonical way.
//!
//! A [`Document`] is walked as [`Node`]s, which know their place in the text. A [`Shape`], made
//! from a type's JSON Schema, finds what serde lets pass or stops at: misspelt and repeated
//! fields, values out of range, and every fault after the first.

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

//! TODO

/// What the `orogen` crate re-exports.
pub mod prelude {}

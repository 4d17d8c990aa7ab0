//! Looking into running scripts.

pub(crate) mod raw;

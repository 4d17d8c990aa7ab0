//! TODO

pub(crate) fn register(_: &mut orogen_core::World) {}

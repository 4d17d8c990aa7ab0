//! The physics of Orogen.

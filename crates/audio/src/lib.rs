//! The sound of Orogen.

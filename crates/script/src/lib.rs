//! The Luau scripts of Orogen.

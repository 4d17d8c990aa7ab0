//! The HUD of Orogen.

//! The engine as a game uses it. These tests draw, on the software driver if there is no GPU.

mod animation;
mod asset_sources;
mod cameras;
mod culling;
mod custom_materials;
mod effects;
mod environment;
mod examples;
mod far_away;
mod gpu_scene;
mod harness;
mod hud;
mod layers;
mod lights;
mod limits;
mod manual;
mod materials;
mod meshes;
mod models;
mod particles;
mod poses;
mod prefabs;
mod reload;
mod scatter;
#[cfg(all(feature = "script", feature = "physics", feature = "audio"))]
mod scripts;
mod shadows;
mod stage;
mod states;
mod terrain;
mod textures;
mod uploads;
mod water;

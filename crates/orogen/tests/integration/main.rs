//! The engine as a game uses it. These tests draw, on the software driver if there is no GPU.

mod animation;
mod asset_sources;
mod cameras;
mod culling;
mod custom_materials;
mod custom_passes;
mod decals;
mod deferred;
mod effects;
mod environment;
mod examples;
mod far_away;
mod gpu_scene;
mod harness;
mod hud;
#[cfg(feature = "physics")]
mod humanoids;
mod indirect_light;
mod layers;
mod lights;
mod limits;
mod manual;
mod materials;
mod meshes;
mod models;
mod paged;
mod particles;
mod picture_controls;
mod poses;
mod prefabs;
mod reload;
mod scatter;
#[cfg(all(feature = "script", feature = "physics", feature = "audio"))]
mod scripts;
mod shadows;
mod stage;
mod states;
mod streamed_scenes;
mod temporal;
mod terrain;
mod textures;
mod transparency;
mod uploads;
mod water;
mod waves;
mod weather;

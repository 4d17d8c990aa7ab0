//! The contents of an Orogen scene: cameras, lights, meshes, materials, textures, models and particle systems, and the
//! scene files and prefabs that hold them. It is all plain data, and nothing here needs a GPU.
//!
//! Games name the `orogen` crate, which re-exports this one.

mod behaviours;
mod bounds;
mod camera;
mod check;
mod color;
mod debug_lines;
mod decal;
mod edit_mode;
pub mod editing;
mod environment;
mod file;
mod graphics;
mod heavens;
mod image;
mod light;
mod loaded;
mod manager;
mod material;
mod membership;
mod mesh;
mod model;
pub mod particles;
mod post_effect;
pub mod prefab;
mod projection;
mod rect;
mod restart;
mod salvage;
mod saved_world;
mod scene_loading;
mod tags;
mod texture;
mod unique_names;

pub use behaviours::{FlyCamera, Spin};
pub use bounds::{Aabb, stretch};
pub use camera::{Antialiasing, Camera, DepthOfField, Grading, ToneMapping};
pub use check::require;
pub use color::Color;
pub use debug_lines::{DebugLine, DebugLines};
pub use decal::Decal;
pub use environment::{Background, Clouds, Environment, Fog, Panorama};
pub use file::{FORMAT_VERSION, scene_schema};
pub use graphics::{Graphics, GraphicsChoices, Quality};
pub use heavens::Heavens;
pub use image::{BlockFormat, Blocks, Image, Pixels, decode_image};
pub use light::{Falloff, Light, LightKind};
pub use loaded::SCENE_FOLDERS;
pub use manager::Scenes;
pub use material::{
    BlendFactor, BlendFormula, BlendOperation, BlendState, Compare, Cull, DepthState, Fill, Material, NormalGreen,
    Parameter, RasterState, Shader, Shading, State, StateKind, Stencil, StencilFace, StencilOperation, Winding,
};
pub use membership::{FileId, KeepAcrossScenes, SceneId, Unsaved};
pub use mesh::{Mesh, MeshLod, MeshRenderer, Shape, Topology};
pub use model::*;
pub use post_effect::PostEffect;
pub use projection::ScreenPoint;
pub use rect::Rect;
pub use saved_world::{SavedState, SavedWorlds};
pub use scene_loading::SceneLoading;
pub use tags::{Tagged, Tags};
pub use texture::{Address, Filter, Texture, UvTransform};
pub use unique_names::UniqueNames;

use orogen_core::World;

/// Registers this crate's components and assets, so that the world's scene files can hold them.
pub fn register(world: &mut World) {
    world.register::<Camera>("camera");
    world.register::<Light>("light");
    world.register::<MeshRenderer>("mesh_renderer");
    world.register::<Decal>("decal");
    world.register::<ModelInstance>("model");
    world.register::<Spin>("spin");
    world.register::<FlyCamera>("fly_camera");
    world.register::<Tags>("tags");
    world.index_keys::<FileId>();
    particles::register(world);
    scene_loading::register(world);
    prefab::register(world);
    world.register_section::<Texture>("textures");
    world.register_section::<RasterState>("raster_states");
    world.register_section::<DepthState>("depth_states");
    world.register_section::<BlendState>("blend_states");
    world.register_section::<Material>("materials");
    world.register_section::<Mesh>("meshes");
}

//! Orogen is a 3D game engine for outdoor games: GameObjects and components in front, real terrain
//! and a GPU-driven renderer behind. Any game also runs, and draws, without a window.
//!
//! ```no_run
#![doc = include_str!("../examples/cube.rs")]
//! ```
//!
//! | To | See |
//! |---|---|
//! | run, step or draw a game | [`run`], [`Game`] |
//! | ship one | [`launch`], [`Project`] |
//! | make and find objects | [`World`], [`Object`] |
//! | give them data and code | [`Component`], [`Behaviour`] |
//! | load, switch and save scenes | [`Scenes`] |
//! | show things | [`Camera`], [`Light`], [`MeshRenderer`], [`Material`], [`Decal`], [`Environment`] |
//! | share resources | [`Handle`], [`Assets`] |
//! | bring in art and move it | [`ModelInstance`], [`Animator`], [`ParticleSystem`], [`Prefab`] |
//! | show text and menus | [`HudText`], [`HudButton`], [`HudMenu`], [`Hud`] |
//! | save a game, and test one | [`Saves`], [`SavedWorlds`], [`testing`] |
//! | make things fall, collide and walk | `Collider`, `RigidBody`, `Joint`, `Physics`, `Queries`, `CharacterController` |
//! | find ways, drive and sail | `NavAgent`, `Navigation`, `Vehicle`, `Boat` |
//! | use terrain | [`Terrain`], [`TerrainLayer`], [`Scatter`], [`Water`], [`Ground`], [`Sculpt`], [`Paint`] |
//!
//! Units are metres, seconds and degrees. Space is right-handed with +Y up, and cameras and lights
//! point along their −Z.

#[cfg(all(feature = "script", not(target_family = "wasm")))]
pub mod debugging;
pub mod testing;

pub use glam;
pub use orogen_animation::prelude::*;
pub use orogen_animation::{restore_playback, save_playback};
pub use orogen_app::*;
#[cfg(feature = "audio")]
pub use orogen_audio::prelude::*;
pub use orogen_core::*;
pub use orogen_derive::Reflect;
pub use orogen_hud::prelude::*;
pub use orogen_import::prelude::*;
#[cfg(feature = "physics")]
pub use orogen_navigation::prelude::*;
#[cfg(feature = "physics")]
pub use orogen_physics::prelude::*;
pub use orogen_render::*;
pub use orogen_scene::particles::*;
pub use orogen_scene::prefab::*;
pub use orogen_scene::{
    Aabb, Address, Antialiasing, Background, BlendFactor, BlendFormula, BlendOperation, BlendState, BlockFormat,
    Blocks, Camera, Clouds, Color, Compare, Cull, DebugLine, DebugLines, Decal, Deformed, DepthOfField, DepthState,
    Environment, FORMAT_VERSION, Falloff, FileId, Fill, Filter, FlyCamera, Fog, Forward, Grading, Graphics,
    GraphicsChoices, Heavens, Image, KeepAcrossScenes, Light, LightKind, Material, Mesh, MeshLod, MeshRenderer,
    NormalGreen, Panorama, Parameter, Pixels, PostEffect, Quality, RasterState, Rect, SavedState, SavedWorlds, SceneId,
    SceneLoading, Scenes, ScreenPoint, Shader, Shading, Shape, Spin, State, StateKind, Stencil, StencilFace,
    StencilOperation, Tagged, Tags, Texture, ToneMapping, Topology, Unsaved, UvTransform, Winding, scene_schema,
};
#[doc(hidden)]
pub use orogen_scene::{SCENE_FOLDERS, editing::position_to_decimals};
#[cfg(feature = "script")]
pub use orogen_script::prelude::*;
pub use orogen_terrain::{
    Biome, BrushFalloff, BrushShape, ColorChannel, Curve, DryShape, DryVolume, Encoding, Erosion, Foundation,
    Georeference, Ground, GroundEdits, GroundHit, GroundState, HeightScale, Heightmap, Landscape, LatLon, Look, Mask,
    OnGround, Paint, PreciseGroundHit, Prop, PropInstance, ReadOptions, Refine, Region, Repeater, Revision, River,
    Road, Scatter, ScatterLod, ScatterPart, Scattered, Sculpt, Solid, Spline, Splines, Stroke, Terrain, TerrainLayer,
    TerrainSurface, Water, WaterHit,
};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/world.md")]
#[doc = include_str!("../../../docs/input.md")]
#[doc = include_str!("../../../docs/scenes.md")]
#[doc = include_str!("../../../docs/layers.md")]
#[doc = include_str!("../../../docs/splines.md")]
#[doc = include_str!("../../../docs/water.md")]
#[doc = include_str!("../../../docs/decals.md")]
#[doc = include_str!("../../../docs/models.md")]
#[doc = include_str!("../../../docs/animation.md")]
#[doc = include_str!("../../../docs/particles.md")]
#[doc = include_str!("../../../docs/prefabs.md")]
#[doc = include_str!("../../../docs/post-effects.md")]
#[cfg_attr(feature = "physics", doc = include_str!("../../../docs/physics.md"))]
#[cfg_attr(feature = "physics", doc = include_str!("../../../docs/character.md"))]
#[cfg_attr(feature = "physics", doc = include_str!("../../../docs/navigation.md"))]
#[cfg_attr(feature = "audio", doc = include_str!("../../../docs/audio.md"))]
#[doc = include_str!("../../../docs/hud.md")]
#[doc = include_str!("../../../docs/hud-text.md")]
#[doc = include_str!("../../../docs/saving.md")]
#[doc = include_str!("../../../docs/testing.md")]
#[cfg_attr(feature = "script", doc = include_str!("../../../docs/scripts.md"))]
struct Manual;

/// What most games use: `use orogen::prelude::*;`.
pub mod prelude {
    pub use glam::{DVec3, Quat, Vec2, Vec3, Vec4, dvec3, vec2, vec3};
    pub use orogen_hud::prelude::*;
    #[cfg(feature = "physics")]
    pub use {crate::Collision, orogen_navigation::prelude::*, orogen_physics::prelude::*};

    pub use crate::{Actions, Binding, Control, PadButton, SavedWorlds, SceneLoading, Tagged, Tags};
    pub use crate::{
        Address, Animation, Animator, Antialiasing, Background, Behaviour, BlendState, Camera, Clouds, Color,
        Component, Cull, DepthOfField, DepthState, EmitParticles, EmitterShape, Environment, Erosion, Falloff, Fill,
        Filter, FlyCamera, Fog, Game, GameObject, Grading, Ground, Handle, Heightmap, Image, KeepAcrossScenes, Key,
        Landscape, Layer, LayerMask, Light, Loading, Look, Material, Mesh, MeshRenderer, Model, ModelInstance, Models,
        MouseButton, Object, Optimize, Paint, Panorama, ParticleSystem, PostEffect, PreciseTransform, Prefab,
        PrefabInstance, Prefabs, Prop, Quality, RasterState, Rect, Reflect, Result, Scatter, Scenes, Sculpt, Shader,
        Shading, Shape, Spin, Stroke, Terrain, TerrainLayer, Texture, ToneMapping, Transform, UvTransform, Water,
        WindowOptions, World, euler_degrees,
    };
    #[cfg(feature = "audio")]
    pub use crate::{
        Audio, AudioBus, AudioClip, AudioListener, AudioSource, Music, ReverbPreset, ReverbZone, RollOff, SoundId,
    };
    pub use crate::{
        Biome, Decal, DryShape, DryVolume, Foundation, OnGround, Refine, Repeater, River, Road, Spline, Splines,
        StreamedScene,
    };
    #[cfg(feature = "script")]
    pub use crate::{FieldValue, Script, ScriptFile, Scripts};
    pub use crate::{FootIk, LookAtIk, TwoBoneIk};
}

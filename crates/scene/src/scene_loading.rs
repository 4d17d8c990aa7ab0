//! Loading a scene in the background while the game keeps running.
//!
//! The file is read as a prefab on other threads, which loads all of its assets. The switch then finds them in memory.
//!
//! Progress is counted in frames, so it is the same on every run. A window pauses the count while the reading is
//! behind, and records the paused frames as input. Without a window, the last frame blocks until the reading is done.

use std::path::{Path, PathBuf};

use orogen_core::{Loading, Result, Stage, World};

use crate::Scenes;
use crate::prefab::Prefab;

/// The frames that a load takes if it is never held back.
const FRAMES: u32 = 24;

#[derive(Default)]
struct Pending(Option<Load>);

struct Load {
    name: PathBuf,
    /// `None` for a scene that the program holds as text.
    reading: Option<Loading<Prefab>>,
    /// The frames that have counted as progress. `held_frames` counts the paused ones.
    frames: u32,
    held_frames: u32,
    is_held: bool,
}

/// What a [`World`] can do to switch scenes with no frozen frame.
pub trait SceneLoading {
    /// Starts reading a scene in the background, and [switches](Scenes::switch_scene) to it when that is done. Any load
    /// under way is cancelled. A missing scene is an error at once. A faulty scene is reported to [`World::fail`] at
    /// the end, and the world is left as it is.
    fn load_scene(&mut self, name: impl AsRef<Path>) -> Result;

    /// The progress from 0 to 1 while a scene is being loaded. It never decreases.
    fn scene_progress(&self) -> Option<f32>;

    /// Whether the next frame would bring the progress too far ahead of the reading.
    fn is_scene_loading_behind(&self) -> bool;

    /// Keeps the progress where it is in the next frame.
    fn hold_scene_loading(&mut self);
}

impl SceneLoading for World {
    fn load_scene(&mut self, name: impl AsRef<Path>) -> Result {
        let name = name.as_ref().to_owned();
        let file =
            (!crate::loaded::is_inserted(self, &name)).then(|| crate::loaded::locate(self, &name)).transpose()?;
        let reading = file.map(|file| crate::prefab::load_in_background(self, &file)).transpose()?;
        self.global_mut::<Pending>().0 = Some(Load { name, reading, frames: 0, held_frames: 0, is_held: false });
        Ok(())
    }

    fn scene_progress(&self) -> Option<f32> {
        Some(self.global::<Pending>()?.0.as_ref()?.frames as f32 / (FRAMES - 1) as f32)
    }

    fn is_scene_loading_behind(&self) -> bool {
        /// A reader may report no progress for a long time, so the progress also creeps forward by itself. The creep is
        /// half done after this many frames.
        const CREEP_FRAMES: f32 = 90.0;

        let Some(Load { reading: Some(reading), frames, held_frames, .. }) =
            self.global().and_then(|Pending(it)| it.as_ref())
        else {
            return false;
        };
        let crept = 0.9 * *held_frames as f32 / (*held_frames as f32 + CREEP_FRAMES);
        (frames + 1) as f32 / FRAMES as f32 > reading.progress().max(crept)
    }

    fn hold_scene_loading(&mut self) {
        self.global_mut::<Pending>().0.iter_mut().for_each(|load| load.is_held = true);
    }
}

pub(crate) fn register(world: &mut World) {
    world.add_system(Stage::FrameStart, "scene loading", advance);
}

pub(crate) fn cancel(world: &mut World) {
    world.take_global::<Pending>();
}

fn advance(world: &mut World) {
    let is_done = |load: &mut Load| {
        *if std::mem::take(&mut load.is_held) { &mut load.held_frames } else { &mut load.frames } += 1;
        load.frames >= FRAMES
    };
    let Some(Load { name, reading, .. }) = world.global_mut::<Pending>().0.take_if(is_done) else { return };
    // The switch reports any problem with the file.
    let _assets = reading.map(|reading| reading.wait());
    if let Err(error) = world.switch_scene(name) {
        world.fail(error);
    }
}

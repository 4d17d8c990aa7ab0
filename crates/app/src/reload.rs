//! Live reload: detects changes to the files in use, and loads them again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use orogen_core::{Error, Result, World};
use orogen_scene::prefab::Prefabs;
use orogen_scene::{Models, SceneId, Scenes};

use crate::file_watcher::FileWatcher;

/// When a file was last written, and its length; `None` if it is not there.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(file: &Path) -> Stamp {
    let metadata = std::fs::metadata(file).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// Reloads textures, shaders, materials, models, heightmaps, prefabs and scenes as their files change. A
/// window does this by itself.
///
/// The operating system reports which files have changed. Network drives and containers' shared folders send no such
/// events, so each poll also checks the next 64 files, round-robin.
#[derive(Default)]
pub struct LiveReload {
    /// Created at the first poll.
    watcher: Option<FileWatcher>,
    /// The index of the file at which the next round-robin check starts.
    turn: usize,
    /// For each file, its stamp when it was loaded and its stamp at the last poll.
    files: BTreeMap<PathBuf, [Stamp; 2]>,
    /// The files that failed to load because another file was missing. They are retried until it appears.
    waiting: BTreeMap<PathBuf, Error>,
}

impl LiveReload {
    const FILES_PER_TURN: usize = 64;

    /// Reloads each file that has changed and then stayed the same from one call to the next, so a half-written file is
    /// never loaded. Returns each file's outcome. After an error, the last good version stays in use.
    pub fn poll(&mut self, world: &mut World) -> Vec<(PathBuf, Result)> {
        self.poll_with(world, &world.scene_files())
    }

    /// Like [`poll`](Self::poll), but skips the files of the loaded scenes.
    pub fn poll_assets(&mut self, world: &mut World) -> Vec<(PathBuf, Result)> {
        self.poll_with(world, &[])
    }

    /// The files to look at now: those that are new, may have changed, are still changing or wait for another.
    fn due(&mut self, in_use: BTreeSet<PathBuf>) -> Vec<PathBuf> {
        self.watcher = self.watcher.take().or_else(|| FileWatcher::new().ok());
        let changed = self.watcher.as_mut().map(FileWatcher::take_changed).unwrap_or_default();
        let turn = self.turn..self.turn + Self::FILES_PER_TURN;
        self.turn = if turn.end < in_use.len() { turn.end } else { 0 };
        let is_due = |(place, file): &(usize, PathBuf)| {
            let Some([loaded, seen]) = self.files.get(file) else {
                self.watcher.iter_mut().for_each(|watcher| watcher.watch(file));
                return true;
            };
            loaded != seen || turn.contains(place) || changed.contains(file) || self.waiting.contains_key(file)
        };
        in_use.into_iter().enumerate().filter(is_due).map(|(_, file)| file).collect()
    }

    fn poll_with(&mut self, world: &mut World, scenes: &[(SceneId, PathBuf)]) -> Vec<(PathBuf, Result)> {
        let mut in_use = BTreeSet::from_iter(world.assets.files());
        in_use.extend(scenes.iter().map(|(_, file)| file.clone()));
        self.files.retain(|file, _| in_use.contains(file));

        let mut reloaded = Vec::new();
        for file in self.due(in_use) {
            let now = stamp(&file);
            let [loaded, seen] = self.files.entry(file.clone()).or_insert([now; 2]);
            let has_changed = std::mem::replace(seen, now) == now && std::mem::replace(loaded, now) != now;
            let waited_with = self.waiting.remove(&file);
            if has_changed || waited_with.is_some() {
                let mut of_file = scenes.iter().filter(|(_, scene_file)| *scene_file == file);
                let outcome = world.assets.reload(&file);
                // Do this even after an error, which may concern only one of the prefabs that use the file.
                world.update_prefabs();
                let outcome = outcome.and_then(|()| of_file.try_for_each(|(scene, _)| world.reload_scene(*scene)));
                let error = outcome.clone().err();
                self.waiting.extend(error.clone().filter(Error::is_missing_file).map(|error| (file.clone(), error)));
                if has_changed || error != waited_with {
                    reloaded.push((file, outcome));
                }
            }
        }
        world.update_models();
        reloaded
    }
}

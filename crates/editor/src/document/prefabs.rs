//! Making prefabs, applying and reverting their instances' overrides, and opening a prefab in place.

use std::path::{Path, PathBuf};

use orogen::prelude::*;
use orogen::{Error, FileId, LightKind, ObjectRef, Origin, Unsaved, files};
use orogen_scene::editing::{self, Override, Part, UnreadParts, node_names, save_with_ids, unread};

use super::Document;
use super::fields::existing;
use super::objects::require_own;
use crate::project::{FileChange, FileEvent};

fn subtree(world: &World, root: GameObject) -> Vec<GameObject> {
    let below = world.object(root).map(|root| root.descendants().collect::<Vec<_>>());
    let is_saved = |object: &GameObject| world.object(*object).and_then(editing::saved_owner) == Some(*object);
    [root].into_iter().chain(below.unwrap_or_default()).filter(is_saved).collect()
}

impl Document {
    /// Saves an object and its descendants as a new prefab file, and replaces them with an instance of it. Undo does
    /// not delete the file.
    pub fn make_prefab(&mut self, object: GameObject, file: &Path) -> Result<GameObject> {
        require_own(self.world(), object, "make a prefab of")?;
        if file.exists() || self.path == file {
            return Err(Error::in_file(file, "there is such a file already; choose another name"));
        }
        let mut alone = self.world().assets.scratch_world();
        for root in alone.paste_objects(&self.world().copy_objects(&[object]))? {
            existing(&mut alone, root)?.set_precise_local(PreciseTransform::IDENTITY);
        }
        std::fs::create_dir_all(files::folder_of(file)).map_err(|error| files::unwritable(file, error))?;
        // Copy the unread parts of the definitions too, so that a faulty definition makes the prefab fail to load
        // instead of being dropped silently.
        editing::begin(&mut alone);
        for part in editing::definitions(self.world()).iter().map(|(_, asset)| Part::Definition(asset.id())) {
            alone.global_mut::<UnreadParts>().set(part.clone(), unread(self.world(), None, &part).cloned());
        }
        save_with_ids(&alone, &self.folder().join(file), &node_names(&alone, &Default::default()))?;

        let prefab = self.world().assets.load_file::<Prefab>(file).map_err(|error| {
            drop(std::fs::remove_file(file));
            Error::new(format!("mend the object's problems before making a prefab of it: {error}"))
        })?;
        self.step("Make a prefab", |document| {
            let world = &mut document.game.world;
            let old = existing(world, object)?;
            let (name, parent, local) = (old.name().to_owned(), old.parent(), old.precise_local());
            let mut instance = world.spawn(&name).with(PrefabInstance::new(prefab));
            instance.set_parent_keep_local(parent)?;
            instance.set_precise_local(local);
            instance.move_before(object);
            let instance = instance.id();

            let pairs: Vec<_> = subtree(world, object).into_iter().zip(subtree(world, instance).split_off(1)).collect();
            world.replace_objects(&pairs)?;
            document.selection.set([instance]);
            Ok(instance)
        })
    }

    /// The file of the prefab that an object is an instance of.
    pub(crate) fn prefab_file(&self, instance: GameObject) -> Option<PathBuf> {
        let Origin::File(file) = self.world().get::<PrefabInstance>(instance)?.file().origin() else { return None };
        Some(file.clone())
    }

    /// Returns the prefab instance that an object is, or is a part of.
    pub(crate) fn instance_of(&self, object: GameObject) -> Option<GameObject> {
        let maker = editing::maker_of(self.world().object(object)?).unwrap_or(object);
        self.world().get::<PrefabInstance>(maker).map(|_| maker)
    }

    /// Lists the ways in which an instance differs from its prefab.
    pub fn overrides(&self, instance: GameObject) -> Vec<Override> {
        editing::overrides(self.world(), instance)
    }

    /// Reverts some of an instance's overrides.
    pub fn revert_overrides(&mut self, instance: GameObject, overrides: &[Override]) -> Result {
        self.edit("Revert", |world| overrides.iter().try_for_each(|it| it.revert(world, instance)))
    }

    /// Writes some of an instance's overrides into the prefab's file, so that every instance has them.
    pub fn apply_overrides(&mut self, instance: GameObject, overrides: &[Override]) -> Result {
        let file = self.prefab_file(instance).ok_or_else(|| Error::new("it is not an instance of a prefab's file"))?;
        let (before, mut prefab) = (files::read(&file)?, Self::open(&file, self.setup)?);
        prefab.edit("Apply", |theirs| Override::apply_all(overrides, self.world(), instance, theirs))?;
        prefab.save()?;
        let undo = || FileChange::Write(file.clone(), Some(before.clone()));
        let applied = self.step("Apply to the prefab", |document| {
            document.revert_overrides(instance, overrides)?;
            document.notice(Some(FileEvent::Written(file.clone())))?;
            document.record("", undo())
        });
        applied.inspect_err(|_| drop(undo().flip(&self.root()).and_then(|event| self.notice(event))))
    }

    /// Opens an instance's prefab, with the instance's surroundings as a read-only backdrop.
    pub(crate) fn open_in_place(&self, instance: GameObject) -> Result<Self> {
        /// Objects within this many metres of the instance are included in the backdrop.
        const REACH: f64 = 400.0;

        let (file, world) = (self.prefab_file(instance).ok_or_else(|| Error::new("it is no prefab"))?, self.world());
        let (at, turn) = world.object(instance).map(|it| (it.precise_position(), it.rotation())).unwrap_or_default();
        let is_seen = |it: &ObjectRef| {
            let is_wide = it.has::<Terrain>()
                || it.has::<Spline>()
                || it.has::<Water>()
                || it.has::<Light>()
                || it.has::<Camera>();
            is_wide || it.children().next().is_some() || it.precise_position().distance(at) < REACH
        };
        let seen =
            Vec::from_iter(world.roots().filter_map(|root| world.object(root)).filter(is_seen).map(|it| it.id()));
        let place = seen.iter().flat_map(|&root| subtree(world, root)).position(|object| object == instance);
        let mut document = Self::open_with(&file, self.setup, |theirs| {
            let roots = theirs.paste_objects(&world.copy_objects(&seen))?;
            let copies = Vec::from_iter(roots.iter().flat_map(|&root| subtree(theirs, root)));
            copies.iter().for_each(|&copy| _ = theirs.object_mut(copy).map(|mut it| it.remove::<FileId>()));
            place.and_then(|place| copies.get(place)).into_iter().for_each(|&itself| theirs.destroy(itself));
            let mut backdrop = theirs.spawn("backdrop").with(Unsaved).at_precise(turn.inverse().as_dquat() * -at);
            backdrop.set_rotation(turn.inverse());
            let backdrop = backdrop.id();
            roots.into_iter().for_each(|root| _ = theirs.object_mut(root).map(|it| it.child_of(backdrop)));
            Ok(())
        })?;
        let mut light = world.environment().clone();
        light.fog.iter_mut().for_each(|fog| fog.height -= at.y as f32);
        light.clouds.iter_mut().filter_map(|it| it.altitude.as_mut()).for_each(|altitude| *altitude -= at.y as f32);
        document.backdrop_light = Some(light);
        Ok(document)
    }

    pub(crate) fn has_backdrop(&self) -> bool {
        self.backdrop_light.is_some()
    }

    /// Returns the environment to show a prefab in: that of its backdrop, or an afternoon if it has no sun. Returns
    /// `None` for an ordinary scene.
    pub(crate) fn light_for_prefab(&self) -> Option<Environment> {
        let (world, own) = (self.world(), self.world().environment());
        let is_bare = || {
            world.find_with::<Camera>().is_none()
                && own.time_of_day.is_none()
                && world.each::<Light>().all(|(_, light)| light.kind != LightKind::Directional)
        };
        let afternoon = || Environment { time_of_day: Some(15.0), ..own.clone() };
        self.backdrop_light.clone().or_else(|| (!self.is_played() && is_bare()).then(afternoon))
    }
}

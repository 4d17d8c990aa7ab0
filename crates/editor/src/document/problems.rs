//! The scene's problems: the parts of its file that did not load, and the components that a game would reject.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use orogen::{Error, GameObject, Problem, Result, capture_told};
use orogen_scene::editing::{self, Fault, Part, definitions, faults, shape_of, unread};

use super::storage::game_for;
use super::{Document, Target};
use crate::project::normalized;

/// One entry in a [`Document`]'s list of problems.
#[derive(Clone, Debug, PartialEq)]
pub struct SceneProblem {
    /// The object that has the problem, if any.
    pub object: Option<GameObject>,
    /// What is wrong, and where.
    pub problem: Problem,
    /// Whether the problem stops a game from loading the scene. Otherwise the game only warns.
    pub is_error: bool,
    pub(crate) is_unknown_component: bool,
    /// The part of the file that did not load, if [`Document::discard`] can remove it.
    unread: Option<Part>,
}

impl SceneProblem {
    /// Whether [`Document::discard`] fixes the problem.
    pub fn can_discard(&self) -> bool {
        self.unread.is_some()
    }
}

type Stamp = Option<(SystemTime, u64)>;

fn stamp(file: &Path) -> Stamp {
    let metadata = std::fs::metadata(file).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

#[derive(Default)]
pub(super) struct Problems {
    list: Vec<SceneProblem>,
    /// The revision of the document that `list` is for.
    revision: Option<u64>,
    /// Whether the engine's systems may have errors to report. They report each error only once, so finding it again
    /// takes a new check.
    pub has_failures: bool,
    /// The files that the unread parts refer to, with their time and size at the last attempt to load them.
    files: Vec<(PathBuf, Stamp)>,
}

impl Problems {
    /// Forces a full check when the list is next built, to find faults not caused by editing the faulty object.
    pub fn check_all(&mut self) {
        (self.has_failures, self.revision) = (true, None);
    }
}

impl Document {
    /// Returns the scene's current problems. A problem stays in the list until it is fixed. The list is not updated
    /// during a drag.
    pub fn problems(&mut self) -> &[SceneProblem] {
        if self.problems.revision != Some(self.revision) && self.state().is_some() {
            let (mut faults, failures) = (faults(self.world()), self.failures());
            let is_saved = |id| self.world().object(id).is_some_and(|it| editing::saved_owner(it) == Some(id));
            faults.retain(|fault| fault.object.is_none_or(is_saved));
            self.problems.has_failures = !failures.is_empty();
            self.watch_files_of(&faults);
            self.problems.list = faults.into_iter().map(|fault| self.listed(fault)).chain(failures).collect();
            self.problems.revision = Some(self.revision);
        }
        &self.problems.list
    }

    fn listed(&self, Fault { object, part, mut problem, is_error, can_discard }: Fault) -> SceneProblem {
        if let Some(object) = object.and_then(|object| self.world().object(object)) {
            problem.place = format!("{}: {}", object.describe(), problem.place);
        }
        problem.message = problem.message.replace(&*self.folder().join("").to_string_lossy(), "");
        let is_unknown_component = !is_error && matches!(part, Part::Component(_));
        SceneProblem { object, problem, is_error, is_unknown_component, unread: can_discard.then_some(part) }
    }

    /// Returns what `orogen check` would report for a fresh copy of the objects, such as a missing animator clip.
    fn failures(&self) -> Vec<SceneProblem> {
        if !self.problems.has_failures {
            return Vec::new();
        }
        let world = self.world();
        let (outcome, _) = capture_told(|| {
            let mut game = game_for(&self.path, self.setup)?;
            game.world.paste_objects(&world.copy_objects(&Vec::from_iter(
                world.roots().filter(|it| world.get::<orogen::Unsaved>(*it).is_none()),
            )))?;
            game.check()
        });
        let listed = |problem: &Problem| {
            let name = problem.place.strip_prefix("object `").and_then(|rest| Some(rest.split_once("`: ")?.0));
            let object = name.and_then(|name| world.find(name).filter(|_| world.find_all(name).count() == 1));
            SceneProblem { object, problem: problem.clone(), is_error: true, is_unknown_component: false, unread: None }
        };
        outcome.err().iter().flat_map(Error::problems).map(listed).collect()
    }

    fn watch_files_of(&mut self, faults: &[Fault]) {
        let world = self.world();
        let files =
            |fault: &Fault| Some(unread(world, fault.object, &fault.part)?.files(shape_of(world, &fault.part)?));
        let files: std::collections::BTreeSet<_> = faults.iter().filter_map(files).flatten().collect();
        let mut known: std::collections::BTreeMap<_, _> = self.problems.files.drain(..).collect();
        let stamped = |file: PathBuf| {
            let stamp = known.remove(&file).unwrap_or_else(|| stamp(&file));
            (file, stamp)
        };
        self.problems.files = files.into_iter().map(stamped).collect();
    }

    /// [Reads the faulty parts again](Self::retry) if a file that they refer to has appeared or changed.
    pub(crate) fn retry_if_files_changed(&mut self) {
        let mut has_changed = false;
        for (file, known) in &mut self.problems.files {
            let now = stamp(file);
            has_changed |= std::mem::replace(known, now) != now;
        }
        if has_changed {
            self.retry();
        }
    }

    /// Retries the parts that did not load, since a missing file may be back. This adds an undo step only if something
    /// changes. The scene's file stays the same either way.
    pub fn retry(&mut self) {
        let (before, was_modified, was_held) = (faults(self.world()), self.is_modified(), self.is_held);
        let mut targets: Vec<_> = before.iter().filter_map(|fault| self.target_of(fault.object, &fault.part)).collect();
        targets.dedup();
        self.hold(false);
        drop(self.step("Load missing files", |document| {
            for target in targets {
                drop(document.fields(&target).and_then(|fields| document.set_fields(&target, &fields)));
            }
            editing::retry(&mut document.game.world);
            // A message may be worded differently now, so only the parts and their numbers of faults are compared.
            let after = faults(document.world());
            let is_same =
                after.iter().map(|it| (it.object, &it.part)).eq(before.iter().map(|it| (it.object, &it.part)));
            if is_same { Err(Error::new("nothing was mended")) } else { Ok(()) }
        }));
        self.hold(was_held);
        self.problems.check_all();
        if !was_modified {
            self.mark_saved();
        }
    }

    /// Returns the files that the scene refers to but that do not exist.
    pub fn missing_files(&mut self) -> Vec<PathBuf> {
        self.problems();
        self.problems.files.iter().filter(|(_, stamp)| stamp.is_none()).map(|(file, _)| normalized(file)).collect()
    }

    /// Points all of the scene's references to a [missing file](Self::missing_files) at another file.
    pub fn relink(&mut self, missing: &Path, found: &Path) -> Result {
        let (folder, found) = (self.folder().to_owned(), orogen::files::canonical(&self.folder().join(found))?);
        let mut relink = |_: &str, name: &mut String| {
            let (path, channel) = name.split_at(name.rfind('#').unwrap_or(name.len()));
            if normalized(&folder.join(path.replace('\\', "/"))) == folder.join(missing) {
                *name = orogen::files::relative(&found, &folder) + channel;
            }
        };
        let targets = Vec::from_iter(faults(self.world()).iter().filter_map(|it| self.target_of(it.object, &it.part)));
        self.step("Relink", |document| {
            for target in targets {
                let Ok(old) = document.fields(&target) else { continue };
                let mut new = old.clone();
                document.shape(&target).inspect(|shape| shape.each_reference(&mut new, &mut relink));
                if new != old {
                    document.set_fields(&target, &new)?;
                }
            }
            Ok(())
        })
    }

    /// Returns the target whose form edits a part, if there is one.
    pub(crate) fn target_of(&self, object: Option<GameObject>, part: &Part) -> Option<Target> {
        let world = self.world();
        match part {
            Part::Component(name) => {
                world.registry().component(name).and(object).map(|it| Target::Component(it, name.clone()))
            }
            Part::Definition(id) => {
                let (name, asset) = definitions(world).iter().find(|(_, asset)| asset.id() == *id)?;
                let section = world.registry().sections().find(|it| it.asset_type() == asset.asset_type().id)?;
                Some(Target::Definition(section.name().to_owned(), name.clone()))
            }
            Part::Environment => Some(Target::Environment),
            _ => None,
        }
    }

    /// Removes a problem's faulty values, which saving would otherwise keep.
    pub fn discard(&mut self, problem: &SceneProblem) -> Result {
        let part = problem.unread.as_ref().ok_or_else(|| Error::new("this problem has nothing to discard"))?;
        self.step("Discard", |document| {
            editing::discard(&mut document.game.world, problem.object, part);
            // The remaining fields may still hold placeholders.
            if let Some(target) = document.target_of(problem.object, part)
                && let Ok(fields) = document.fields(&target)
            {
                document.write_fields(&target, &fields, true)?;
            }
            Ok(())
        })
    }
}

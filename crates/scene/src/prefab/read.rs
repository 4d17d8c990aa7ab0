//! Reading a prefab's file, with checks for cycles and excessive nesting.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use orogen_core::json::Document;
use orogen_core::progress::Task;
use orogen_core::{AssetFile, Assets, Error, Layers, Result, files, links};
use rustc_hash::FxHashMap;

use super::{Plan, Prefab};
use crate::file;

thread_local! {
    /// The prefabs that are being read, outermost first.
    static CHAIN: RefCell<Vec<PathBuf>> = RefCell::default();
    /// The prefabs that have failed during this read. Without it, a faulty prefab would be read once for each path to
    /// it.
    static FAILED: RefCell<FxHashMap<PathBuf, Error>> = RefCell::default();
}

/// A guard that pops the last entry of [`CHAIN`] when dropped.
struct ChainGuard;

impl Drop for ChainGuard {
    fn drop(&mut self) {
        CHAIN.with_borrow_mut(Vec::pop);
        if CHAIN.with_borrow(Vec::is_empty) {
            FAILED.take();
        }
    }
}

pub(super) fn read(path: &AssetFile, assets: &Assets, _: &str) -> Result<Prefab> {
    if files::extension(path) != "json" {
        return Err(Error::in_file(path, "a prefab is a scene file (.json); a model goes in a `model` component"));
    }
    let file = path.canonical().unwrap_or_else(|_| path.to_path_buf());
    if let Some(error) = FAILED.with_borrow(|failed| failed.get(&file).cloned()) {
        return Err(error);
    }
    CHAIN.with_borrow_mut(|chain| chain.push(file.clone()));
    let _link = ChainGuard;
    let chain = CHAIN.with_borrow(Clone::clone);
    if let Some(start) = chain.iter().position(|link| *link == file).filter(|start| start + 1 < chain.len()) {
        return Err(cycle(&chain[start..]));
    } else if chain.len() > Prefab::MAX_DEPTH {
        return Err(too_deep(&chain));
    }
    let plan = links::afresh(|| plan_of(path, file.clone(), assets));
    plan.map(|plan| Prefab(Arc::new(plan))).map_err(|error| {
        // Every enclosing prefab quotes this error, so only its first problem is kept.
        let error = if chain.len() > 1 { error.problems()[0].clone().into() } else { error };
        FAILED.with_borrow_mut(|failed| failed.insert(file, error.clone()));
        error
    })
}

fn plan_of(path: &AssetFile, file: PathBuf, assets: &Assets) -> Result<Plan> {
    let (document, mut world) = (Document::read(path)?, assets.scratch_world());
    let task = Task::reading(path, 1);
    let (scene, _) = task.part(1, || file::read(&mut world, &document, None, Layers::default()))?;
    world.take_failures()?;
    let count = world.object_count();
    if count > Prefab::MAX_OBJECTS {
        return Err(Error::in_file(
            path,
            format!("has {count} objects, and a prefab's limit is {}", Prefab::MAX_OBJECTS),
        ));
    }
    scene.definitions.iter().for_each(|(_, asset)| asset.forget_edits());
    let plan = Plan::of(&world, file, &scene.definitions).map_err(|error| Error::in_file(path, error))?;

    // Prefabs that were already loaded are not read again, so `CHAIN` has not checked them.
    if plan.sources.contains(&plan.file) {
        let mut way = deepest_chain(&plan, |inner| inner.holds(&plan.file));
        way.truncate(way.iter().rposition(|link| *link == plan.file).map_or(0, |last| last + 1));
        return Err(cycle(&way));
    } else if plan.depth > Prefab::MAX_DEPTH {
        return Err(too_deep(&deepest_chain(&plan, |_| true)));
    }
    world.take_warnings().into_iter().for_each(|warning| assets.warn(warning));
    Ok(plan)
}

/// Returns the files on the deepest chain of nested prefabs that `leads_on` accepts.
fn deepest_chain(plan: &Plan, leads_on: impl Fn(&Plan) -> bool) -> Vec<PathBuf> {
    let way = std::iter::successors(Some(plan), |plan| {
        plan.inner.iter().map(|(_, inner)| &**inner).filter(|inner| leads_on(inner)).max_by_key(|inner| inner.depth)
    });
    way.map(|plan| plan.file.clone()).collect()
}

fn arrows(chain: &[PathBuf]) -> String {
    let folder = chain.first().map_or(Path::new(""), |first| files::folder_of(first));
    chain.iter().map(|file| files::relative(file, folder)).collect::<Vec<_>>().join(" -> ")
}

fn cycle(chain: &[PathBuf]) -> Error {
    Error::new(format!("prefabs form a cycle: {}; take one of them out of the one before it", arrows(chain)))
}

fn too_deep(chain: &[PathBuf]) -> Error {
    Error::new(format!("prefabs are nested deeper than the limit of {}: {}", Prefab::MAX_DEPTH, arrows(chain)))
}

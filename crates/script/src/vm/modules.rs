//! Modules: running each file once, `require`, and live reload.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use mlua::chunk::ChunkMode;
use mlua::{Lua, Table, Value};
use orogen_core::{AssetFile, AssetWatcher, Assets, Handle, Problem, files};

use super::Vm;
use crate::call_stack::caller;
use crate::fault::{Outcome, is_luau};
use crate::lock::lock;
use crate::module::Module;

#[derive(Clone)]
pub(super) struct Loaded {
    pub source: Handle<Module>,
    /// What the file returned.
    pub value: Value,
    pub globals: Table,
    /// The files that its top level required. It may have kept parts of them, so it is reloaded with them.
    requires: BTreeSet<PathBuf>,
}

#[derive(Default)]
pub(super) struct Modules {
    pub loaded: BTreeMap<PathBuf, Loaded>,
    /// The files whose top level is running, outermost first, with what each has required so far.
    loading: Vec<(PathBuf, BTreeSet<PathBuf>)>,
    /// The resolved `require`s of each file, so that one in `update` does not touch the file system.
    found: BTreeMap<(PathBuf, String), Handle<Module>>,
    watcher: AssetWatcher,
}

impl Vm {
    /// Implements `require` for the running script.
    pub fn require(&self, name: &str) -> Outcome<Value> {
        let key = (caller(&self.lua).ok_or("only a script can `require`")?.0, name.to_owned());
        let known = lock(&self.modules).found.get(&key).cloned();
        let source = known.map_or_else(
            || -> Outcome<_> {
                let folder = files::folder_of(&key.0);
                let file = if is_luau(Path::new(name)) { name.to_owned() } else { format!("{name}.luau") };
                confine_from(&self.lua, &self.assets, Some(folder), &file)?;
                let source = self.assets.load_file::<Module>(&self.assets.source().resolve(folder, &file)?)?;
                lock(&self.modules).found.insert(key.clone(), source.clone());
                Ok(source)
            },
            Ok,
        )?;
        self.load(&source)
    }

    /// Returns a file's value, and runs the file on first use.
    pub fn load(&self, source: &Handle<Module>) -> Outcome<Value> {
        let module = source.get();
        let mut modules = lock(&self.modules);
        if let Some((_, requires)) = modules.loading.last_mut() {
            requires.insert(module.file.clone());
        }
        if let Some(loaded) = modules.loaded.get(&module.file) {
            return Ok(loaded.value.clone());
        } else if let Some(first) = modules.loading.iter().position(|(file, _)| *file == module.file) {
            let ring = modules.loading[first..].iter().map(|(file, _)| file).chain([&module.file]);
            let names: Vec<_> = ring.map(|file| file.file_name().unwrap_or_default().to_string_lossy()).collect();
            return Err(
                format!("files require each other: {}; require one inside a function", names.join(" -> ")).into()
            );
        }
        modules.loading.push((module.file.clone(), BTreeSet::new()));
        modules.watcher.watch(source);
        drop(modules);

        let outcome = self.run_file(&module);
        let mut modules = lock(&self.modules);
        let (file, requires) = modules.loading.pop().unwrap_or_default();
        let (value, globals) = outcome?;
        modules.loaded.insert(file, Loaded { source: source.clone(), value: value.clone(), globals, requires });
        Ok(value)
    }

    pub fn has_run_files(&self) -> bool {
        !lock(&self.modules).loaded.is_empty()
    }

    /// Runs a file with its own table of globals, which falls back to the engine's.
    fn run_file(&self, module: &Module) -> Outcome<(Value, Table)> {
        let globals = self.lua.create_table()?;
        globals.set_metatable(Some(self.bound().over_globals.clone()))?;
        self.testing.library_for(&module.file).map(|library| globals.raw_set("test", library)).transpose()?;
        globals.set_safeenv(true);
        let name = format!("={}", self.chunks.name(&module.file));
        let source = || AssetFile::new(self.assets.source(), module.file.clone());
        let with_names = self.debugging.is_attached().then(|| Module::compile_for_debugger(&source()).ok()).flatten();
        let module = with_names.as_ref().unwrap_or(module);
        let chunk = self.lua.load(&module.bytecode[..]).set_name(name).set_mode(ChunkMode::Binary);
        Ok((self.protected(&chunk.set_environment(globals.clone()).into_function()?, ())?, globals))
    }

    /// Runs each changed file again, with the files that require it. If any of them fails, all keep their old code.
    pub fn reload_changed(&self) {
        let changed = lock(&self.modules).watcher.take();
        for id in changed {
            let before = lock(&self.modules).loaded.clone();
            let mut stale: BTreeSet<_> =
                before.iter().filter(|(_, it)| it.source.id() == id).map(|(file, _)| file.clone()).collect();
            while let Some((user, _)) =
                before.iter().find(|(file, it)| !stale.contains(*file) && !it.requires.is_disjoint(&stale))
            {
                stale.insert(user.clone());
            }
            lock(&self.modules).loaded.retain(|file, _| !stale.contains(file));
            let outcome: Result<_, Problem> = self.outermost(|| {
                stale.iter().try_for_each(|file| self.load(&before[file].source).map(drop))?;
                self.remake_classes(&stale)
            });
            match outcome {
                Ok(classes) => self.adopt(classes),
                Err(problem) => {
                    lock(&self.modules).loaded = before;
                    self.lent().fail(problem.into());
                }
            }
        }
    }
}

/// Returns an error if a path, relative to the assets' root, leaves the project.
pub(crate) fn confine(lua: &Lua, assets: &Assets, path: &str) -> Outcome {
    confine_from(lua, assets, None, path)
}

/// Like `confine`, for a path relative to `folder`. The project is the smallest folder that holds both the assets' root
/// and the calling script.
fn confine_from(lua: &Lua, assets: &Assets, folder: Option<&Path>, written: &str) -> Outcome {
    let path = PathBuf::from(written.replace('\\', "/"));
    if path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Ok(());
    }
    let source = assets.source();
    let root = source.canonical(&assets.root())?;
    let script = caller(lua).map_or_else(|| root.clone(), |(file, _)| file);
    let project = root.ancestors().find(|above| script.starts_with(above)).unwrap_or(&root);
    let mut reached = folder.unwrap_or(&root).to_owned();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(reached.pop()),
            other => reached.push(other),
        }
    }
    // The project may list the file under `outside`, and an exported game redirects such a path to its own copy.
    let is_allowed = |written: &str| {
        let real = source.resolve(folder.unwrap_or(&root), written).and_then(|file| source.canonical(&file));
        real.is_ok_and(|real| real.starts_with(&root) || assets.is_allowed_outside(&real))
    };
    if path.has_root()
        || !(reached.starts_with(project) || is_allowed(written) || is_allowed(&format!("{written}.json")))
    {
        let fix = "give a relative path within the project, or to what `outside` in project.json lists";
        return Err(format!("a script cannot reach `{written:.200}`: {fix}").into());
    }
    Ok(())
}

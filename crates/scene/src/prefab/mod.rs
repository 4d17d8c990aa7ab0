//! Prefabs: scene files that are instanced in other scenes, or spawned from code.
//!
//! A prefab's file is loaded once into a scratch world, which is then flattened into a *plan*. Each entry of the plan
//! is a *piece*, and the object that an instance makes from it is a *part*. Overrides are not stored. They are found by
//! comparing parts with their pieces, when a scene is saved or the plan is replaced.

mod build;
mod fields;
pub(crate) mod overrides;
pub(crate) mod part;
mod plan;
mod read;
mod streamed;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use orogen_core::links::Reference;
use orogen_core::reflect::Value;
use orogen_core::{AnyHandle, Asset, Component, GameObject, Handle, Object, Reader, Reflect, Result, World};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use build::instantiate;
pub(crate) use fields::{missing_component, read_override};
pub(crate) use part::{Difference, Instance, Overrides, PrefabPart};
use plan::Plan;
pub(crate) use plan::keys_of;
pub(crate) use streamed::Changed as StreamedChange;
pub use streamed::StreamedScene;

/// A scene file, read to be instanced. Its environment is not used.
#[derive(Clone)]
pub struct Prefab(Arc<Plan>);

impl Prefab {
    /// How deeply prefabs may lie inside each other.
    pub const MAX_DEPTH: usize = 16;
    /// The most objects in one prefab, those of its prefabs and models included.
    pub const MAX_OBJECTS: usize = 100_000;
    /// The most objects that the prefabs of one scene file may add up to.
    pub const MAX_OBJECTS_IN_SCENE: usize = 10_000_000;

    /// How many objects an instance has below its own.
    pub fn object_count(&self) -> usize {
        self.0.object_count
    }

    /// Whether this prefab is the one in `file`, an absolute path, or contains that one.
    pub(crate) fn holds(&self, file: &Path) -> bool {
        self.0.holds(file)
    }
}

impl Asset for Prefab {
    const KIND: &'static str = "prefab";
    const READ: Option<Reader<Self>> = Some(read::read);

    fn references(&self) -> Vec<AnyHandle> {
        let all = self.0.pieces.iter().flat_map(|piece| piece.components.values()).flat_map(Value::references);
        let used = all.filter_map(|it| if let Reference::Asset(asset) = it { Some(asset.clone()) } else { None });
        used.chain(self.0.inner.iter().map(|(prefab, _)| prefab.clone().into())).collect()
    }

    fn sources(&self) -> &[PathBuf] {
        &self.0.sources
    }
}

/// Instances a prefab: as soon as it is added, the prefab's objects are below this one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
pub struct PrefabInstance {
    /// A scene file.
    file: Handle<Prefab>,
}

impl PrefabInstance {
    /// Makes the component. Replacing an object's instance updates its children to match. Removing the instance leaves
    /// them as ordinary objects.
    pub fn new(prefab: impl Into<Handle<Prefab>>) -> Self {
        Self { file: prefab.into() }
    }

    /// The prefab.
    pub fn file(&self) -> &Handle<Prefab> {
        &self.file
    }
}

impl Component for PrefabInstance {
    fn on_add(me: &mut Object) {
        let object = me.id();
        build::update(me.world, object);
    }
}

/// What a [`World`] can do with prefabs.
pub trait Prefabs {
    /// Makes an instance at the origin, named after the file. `name` is a path or a bare name, as
    /// for [`Scenes`](crate::Scenes). The file is read once, and kept until the scene is switched.
    fn spawn_prefab(&mut self, name: impl AsRef<Path>) -> Result<Object<'_>>;

    /// The object of the instance on `instance` that a scene file calls `node`.
    fn prefab_node(&self, instance: GameObject, node: &str) -> Option<GameObject>;

    /// Returns the root objects of the prefab on `instance`, in order. A root that is itself an instance is followed by
    /// its own roots. The list is empty if `instance` is not a prefab instance.
    fn prefab_roots(&self, instance: GameObject) -> Vec<GameObject>;

    /// Brings every instance up to date with its prefab, after that was
    /// [reloaded](orogen_core::Assets::reload). A window does this by itself.
    fn update_prefabs(&mut self);

    /// Takes an object's [`PrefabInstance`] off and leaves the prefab's objects as ordinary ones. They
    /// no longer follow the file, and a saved scene holds them whole.
    fn unpack_prefab(&mut self, instance: GameObject);
}

/// The prefabs that code has spawned, by the assets' root and the name that it gave.
#[derive(Default)]
pub(crate) struct Spawned(FxHashMap<(PathBuf, PathBuf), Handle<Prefab>>);

impl Prefabs for World {
    fn spawn_prefab(&mut self, name: impl AsRef<Path>) -> Result<Object<'_>> {
        let name = name.as_ref();
        let key = (self.assets.root(), name.to_owned());
        let prefab = match self.global_mut::<Spawned>().0.get(&key).cloned() {
            Some(prefab) => prefab,
            None => self.assets.load_file(&crate::loaded::locate(self, name)?)?,
        };
        self.global_mut::<Spawned>().0.insert(key, prefab.clone());
        let mut object = self.spawn(&prefab.get().0.file.file_stem().unwrap_or_default().to_string_lossy());
        instantiate(&mut object, PrefabInstance::new(prefab)).inspect_err(|_| object.destroy())?;
        Ok(object)
    }

    fn prefab_node(&self, instance: GameObject, node: &str) -> Option<GameObject> {
        Instance::on(self, instance)?.part(node).filter(|part| self.exists(*part))
    }

    fn prefab_roots(&self, instance: GameObject) -> Vec<GameObject> {
        let is_inner = |part: &PrefabPart| part.piece().is_instance;
        let instance = self.object(instance).filter(|it| it.has::<PrefabInstance>() || it.get().is_some_and(is_inner));
        let Some(instance) = instance else { return Vec::new() };
        let roots = instance.children().filter(|&child| self.get::<PrefabPart>(child).is_some());
        roots.flat_map(|root| [root].into_iter().chain(self.prefab_roots(root))).collect()
    }

    fn update_prefabs(&mut self) {
        let instances: Vec<_> = self.each::<PrefabInstance>().map(|(object, _)| object).collect();
        instances.into_iter().for_each(|object| build::update(self, object));
        crate::file::apply_unread_overrides(self);
    }

    fn unpack_prefab(&mut self, instance: GameObject) {
        if let Some(mut object) = self.object_mut(instance) {
            object.remove::<PrefabInstance>();
            object.remove::<part::Built>();
        }
    }
}

pub(crate) fn load_in_background(world: &World, file: &Path) -> Result<orogen_core::Loading<Prefab>> {
    // Use a path relative to the root if possible, because an export treats an absolute path as a mistake.
    let path = match file.strip_prefix(world.assets.root()) {
        Ok(inner) => inner.to_owned(),
        Err(_) => world.assets.source().canonical(file)?,
    };
    Ok(world.assets.load_in_background(&path.to_string_lossy()))
}

pub(crate) fn register(world: &mut World) {
    world.register::<PrefabInstance>("prefab");
    streamed::register(world);
}

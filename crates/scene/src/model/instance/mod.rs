//! The `model` component, which creates an object for each of a model's nodes.
//!
//! A `Plan` lists those objects, and is shared by all instances of a model. Each entry is a *piece*, and the object
//! made from it is a *part*. When the component or the model's file changes, parts are matched to the changed plan by
//! key.

mod build;
mod driven;
mod part;
mod plan;

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use glam::Affine3A;
use orogen_core::{
    Asset, AssetId, AssetWatcher, Change, Changed, Component, Cursor, GameObject, Handle, Object, Reflect, World,
    suggest,
};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use driven::{ModelObjects, PoseFields};
pub(crate) use part::{Edits, ModelPart, check_whole, make_orphan, parts_of};
pub(super) use plan::Plan;

use crate::mesh::yes;
use crate::{Aabb, Forward, Material, MeshRenderer, Model};

/// Shows a model: as soon as it is added, each of the model's nodes is an object below this one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
pub struct ModelInstance {
    /// A glTF (`.gltf`, `.glb`), OBJ or FBX file, or `mannequin`.
    pub file: Handle<Model>,
    /// The way that the model faces in its file. It is turned so that this is the object's −Z. Default: `-z`.
    #[serde(default)]
    pub forward: Forward,
    /// Materials to use in place of the model's own, by their names in the model. `*` matches all that are not listed.
    #[serde(default)]
    #[schemars(extend("x-names" = "material"))]
    pub materials: BTreeMap<String, Handle<Material>>,
    /// Whether the model's meshes cast shadows. Default: true.
    #[serde(default = "yes")]
    pub cast_shadows: bool,
    /// Whether the model's lights shine. Default: true.
    #[serde(default = "yes")]
    pub lights: bool,
    /// The name of a node whose camera is to draw. Default: none does.
    #[serde(default)]
    #[schemars(extend("x-names" = "node"))]
    pub camera: Option<String>,
}

impl ModelInstance {
    /// Shows the model with the default settings.
    pub fn new(model: impl Into<Handle<Model>>) -> Self {
        let (forward, materials) = Default::default();
        Self { file: model.into(), forward, materials, cast_shadows: true, lights: true, camera: None }
    }

    /// Sets the axis that the model faces along in its file.
    pub fn facing(self, forward: Forward) -> Self {
        Self { forward, ..self }
    }

    /// Replaces one of the model's materials, or all of them for `"*"`.
    pub fn with_material(mut self, name: &str, material: impl Into<Handle<Material>>) -> Self {
        self.materials.insert(name.to_owned(), material.into());
        self
    }
}

impl Component for ModelInstance {
    fn check(&self) -> Result<(), String> {
        let model = self.file.get();
        for name in self.materials.keys().filter(|name| *name != "*") {
            model.material(name).map_err(|error| error.to_string())?;
        }
        let Some(wanted) = &self.camera else { return Ok(()) };
        let (keys, _) = Plan::keys(&model);
        let cameras = || keys.iter().zip(&model.nodes).filter(|(_, node)| node.camera.is_some()).map(|(key, _)| &**key);
        if cameras().any(|key| key == wanted) {
            return Ok(());
        }
        Err(format!("the model has no camera `{wanted}`{}", suggest(wanted, cameras())))
    }

    fn on_add(me: &mut Object) {
        let object = me.id();
        build::update(me.world, object);
    }
}

/// What a [`World`] can do with its models.
pub trait Models {
    /// Brings the objects of each model up to date with changes to its [`ModelInstance`], such as
    /// its removal, and to its [`Model`]. A `Game` does this around every frame.
    fn update_models(&mut self);

    /// Returns the object of each node of the model on `object`, in the order of [`Model::nodes`]. A node that was
    /// destroyed or moved to another parent is [`GameObject::NONE`].
    fn model_nodes(&self, object: GameObject) -> Vec<GameObject>;

    /// Takes an object's [`ModelInstance`] off and leaves its nodes as ordinary objects. They no
    /// longer follow the file, and a saved scene holds their meshes and materials.
    fn unpack_model(&mut self, object: GameObject);

    /// A box around the meshes on an object and on the active objects below it, in its own space. A skinned mesh counts
    /// as it is at rest.
    fn mesh_bounds(&self, object: GameObject) -> Aabb;
}

/// Tracks changes to models and their instances. It starts watching at the first model, so a world without models pays
/// nothing.
#[derive(Default)]
struct Tracker {
    cursor: Option<Cursor>,
    changes: Vec<Change>,
    watcher: AssetWatcher,
    /// Each model's plan for each [`Forward`].
    plans: FxHashMap<AssetId, [Weak<Plan>; 4]>,
    /// Whether any model so far had a skin or a morph target.
    any_bends: bool,
}

/// Returns the plan for the model's current version, and starts watching the model for edits.
fn plan_of(
    world: &mut World,
    ModelInstance { file: handle, forward, .. }: &ModelInstance,
) -> Result<Arc<Plan>, String> {
    if world.global_mut::<Tracker>().cursor.is_none() {
        world.global_mut::<Tracker>().cursor = Some(world.watch(Some(&[TypeId::of::<ModelInstance>()])));
    }
    let (tracker, model) = (world.global_mut::<Tracker>(), handle.get());
    // A plan keeps its source `Arc` alive, so an edit always gives the handle a different one.
    let known = tracker.plans.get(&handle.id()).and_then(|plans| plans[*forward as usize].upgrade());
    if let Some(plan) = known.filter(|plan| Arc::ptr_eq(&plan.source, &model)) {
        return Ok(plan);
    }
    tracker.watcher.watch(handle);
    model.check()?;
    let plan = Arc::new(Plan::facing(model, *forward));
    tracker.any_bends |= plan.bends;
    tracker.plans.entry(handle.id()).or_default()[*forward as usize] = Arc::downgrade(&plan);
    Ok(plan)
}

impl Models for World {
    fn update_models(&mut self) {
        let tracker = self.global_mut::<Tracker>();
        let Some(cursor) = tracker.cursor.take() else { return };
        let (mut changes, edited) = (std::mem::take(&mut tracker.changes), tracker.watcher.take());
        edited.iter().for_each(|model| drop(tracker.plans.remove(model)));
        // Reading may run an `on_destroy` that adds a model, which starts a journal cursor of its own.
        self.read_changes(&cursor, &mut changes);
        self.global_mut::<Tracker>().cursor = Some(cursor);

        let changed = changes.iter().filter(|change| change.what.any(Changed::COMPONENT | Changed::SPAWNED));
        let mut stale: Vec<_> = changed.filter_map(|change| change.object).collect();
        if !edited.is_empty() {
            let users = self.each::<ModelInstance>().filter(|(_, instance)| edited.contains(&instance.file.id()));
            stale.extend(users.map(|(object, _)| object));
        }
        stale.into_iter().for_each(|object| build::update(self, object));
        self.global_mut::<Tracker>().changes = changes;
    }

    fn model_nodes(&self, object: GameObject) -> Vec<GameObject> {
        let mut parts = parts_of(self, object);
        parts.truncate(self.get::<part::Built>(object).map_or(0, |built| built.0.plan.model.nodes.len()));
        parts
    }

    fn mesh_bounds(&self, object: GameObject) -> Aabb {
        let (mut of_mesh, mut bounds) = (FxHashMap::default(), Aabb::EMPTY);
        let mut left = Vec::from_iter(self.object(object).map(|object| (object, Affine3A::IDENTITY)));
        while let Some((object, matrix)) = left.pop() {
            if let Some(MeshRenderer { mesh, .. }) = object.get() {
                bounds =
                    bounds.union(of_mesh.entry(mesh.id()).or_insert_with(|| mesh.get().bounds()).transformed(&matrix));
            }
            let children = object.children().filter_map(|child| self.object(child)).filter(|it| it.is_active_self());
            left.extend(children.map(|child| (child, matrix * child.local().matrix())));
        }
        bounds
    }

    fn unpack_model(&mut self, object: GameObject) {
        for part in parts_of(self, object) {
            self.object_mut(part).and_then(|mut part| part.remove::<ModelPart>());
        }
        if let Some(mut object) = self.object_mut(object) {
            object.remove::<ModelInstance>();
            object.remove::<part::Built>();
        }
    }
}

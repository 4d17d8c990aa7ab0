//! Which objects belong to a model instance, and how they differ from the model.
//!
//! No component here holds an object's id. A part belongs to an instance because it is where the plan says in the
//! hierarchy. So a clone of an instance is a complete instance, and a part that is moved away is an ordinary object.

use std::sync::Arc;

use orogen_core::{Component, Error, GameObject, Object, ObjectRef, Result, Transform, World};

use super::driven::Driven;
use super::{ModelInstance, Plan};
use crate::file::AsWritten;
use crate::{Camera, FileId, Light, MeshRenderer};

/// What an instance's parts were made from.
pub(crate) struct Recipe {
    pub(super) plan: Arc<Plan>,
    pub(super) instance: ModelInstance,
}

/// Records, on an instance's root object, what its parts were built from.
#[derive(Clone)]
pub(super) struct Built(pub Arc<Recipe>);

impl Component for Built {
    const SAVED: bool = false;
}

/// Marks each object of a model instance.
#[derive(Clone)]
pub(crate) enum ModelPart {
    /// An object from a scene file that is waiting to become the part with this key in its parent's model.
    Wanted(String, Edits),
    /// An object made from the piece with this index in the plan.
    Made(Arc<Recipe>, usize),
}

impl Component for ModelPart {
    const SAVED: bool = false;
}

/// Which fields of a part override the model's values.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Edits {
    pub name: bool,
    pub active: bool,
    pub position: bool,
    pub rotation: bool,
    pub scale: bool,
}

/// The state of a part before any edits.
#[derive(Default)]
pub(super) struct PartState<'a> {
    pub name: &'a str,
    pub active: bool,
    pub transform: Transform,
    pub renderer: Option<MeshRenderer>,
    pub light: Option<Light>,
    pub camera: Option<Camera>,
}

impl Recipe {
    pub(super) fn fresh(&self, index: usize) -> PartState<'_> {
        let (Plan { model, pieces, .. }, instance) = (&*self.plan, &self.instance);
        let (piece, node) = (&pieces[index], model.nodes.get(index));
        let renderer = piece.draws.clone().map(|(mesh, material)| {
            let own = material.map(|material| &model.materials[material]);
            let chosen = own.and_then(|(name, _)| instance.materials.get(name)).or(instance.materials.get("*"));
            let material = chosen.or(own.map(|(_, material)| material)).cloned();
            MeshRenderer { mesh, material, cast_shadows: instance.cast_shadows }
        });
        PartState {
            name: node.map(|node| &node.name).filter(|name| !name.is_empty()).unwrap_or(&piece.key),
            active: node.is_none_or(|node| !node.hidden),
            transform: piece.transform,
            renderer,
            light: node.and_then(|node| node.light.clone()).filter(|_| instance.lights),
            camera: node.and_then(|node| node.camera.clone()).filter(|_| instance.camera.as_ref() == Some(&piece.key)),
        }
    }
}

impl ModelPart {
    pub fn key(&self) -> &str {
        match self {
            Self::Wanted(key, _) => key,
            Self::Made(recipe, index) => &recipe.plan.pieces[*index].key,
        }
    }

    pub(super) fn fresh(&self) -> PartState<'_> {
        if let Self::Made(recipe, index) = self { recipe.fresh(*index) } else { PartState::default() }
    }

    pub fn edits(&self, object: ObjectRef) -> Edits {
        if let Self::Wanted(_, edits) = self {
            return *edits;
        }
        let (PartState { name, active, transform, .. }, local) = (self.fresh(), object.true_local());
        let driven = object.get::<Driven>().map(|driven| driven.0).unwrap_or_default();
        Edits {
            name: object.name() != name,
            active: object.is_active_self() != active,
            position: !driven.position && local.position != transform.position,
            // The world normalises rotations.
            rotation: !driven.rotation && !local.rotation.abs_diff_eq(transform.rotation.normalize(), 1e-6),
            scale: !driven.scale && local.scale != transform.scale,
        }
    }

    /// Returns the names of the components that the model gave the object and that are unchanged. If one has been
    /// removed, returns its name as the error.
    pub fn unchanged_components(&self, object: ObjectRef) -> Result<Vec<&'static str>, &'static str> {
        fn compare<T: Component + PartialEq>(made: Option<T>, object: ObjectRef) -> Option<Option<bool>> {
            made.map(|made| object.get::<T>().map(|now| *now == made))
        }
        let PartState { renderer, light, camera, .. } = self.fresh();
        let states = [compare(renderer, object), compare(light, object), compare(camera, object)];
        let given = ["mesh_renderer", "light", "camera"].into_iter().zip(states);
        given.filter_map(|(name, state)| state?.map_or(Some(Err(name)), |same| same.then_some(Ok(name)))).collect()
    }
}

/// Returns the object for each piece of the plan that `root` was built from, or `NONE` where it is missing.
pub(crate) fn parts_of(world: &World, root: GameObject) -> Vec<GameObject> {
    let Some(Built(recipe)) = world.get(root) else { return Vec::new() };
    let mut parts = vec![GameObject::NONE; recipe.plan.pieces.len()];
    let mut left = vec![(root, None)];
    while let Some((parent, piece)) = left.pop() {
        let Some(parent) = world.object(parent) else { continue };
        for child in parent.children() {
            if let Some(ModelPart::Made(from, index)) = world.get(child)
                && Arc::ptr_eq(from, recipe)
                && recipe.plan.pieces[*index].parent == piece
                && parts[*index] == GameObject::NONE
            {
                parts[*index] = child;
                left.push((child, Some(*index)));
            }
        }
    }
    parts
}

/// Fails if the instance on `root` has lost a part or a component. A scene file cannot express that, so loading would
/// bring it back.
pub(crate) fn check_whole(world: &World, root: GameObject, parts: &[GameObject]) -> Result {
    let Some(Built(recipe)) = world.get(root) else { return Ok(()) };
    if world.get::<ModelInstance>(root).is_none_or(|instance| instance.file != recipe.instance.file) {
        return Err(Error::new("its model was changed or removed in this frame; call `update_models` first"));
    }
    for (part, piece) in parts.iter().zip(&recipe.plan.pieces) {
        let found = world.object(*part).filter(|part| !part.has::<crate::Unsaved>());
        let loss = match found.zip(world.get::<ModelPart>(*part)) {
            None => "was destroyed, moved to another parent or marked `Unsaved`".to_owned(),
            Some((object, part)) => match part.unchanged_components(object) {
                Ok(_) => continue,
                Err(component) => format!("lost its `{component}`"),
            },
        };
        return Err(Error::new(format!(
            "node `{}` of its model {loss}, which a scene file cannot say; make the node inactive instead, or call `unpack_model` first",
            piece.key
        )));
    }
    Ok(())
}

/// Turns a node that has been removed from its model or prefab into an orphan below `root`. The transform fields in
/// `own` keep their local values. The others change so that the object stays where it is in the world.
pub(crate) fn make_orphan(object: &mut Object, root: GameObject, key: String, own: Edits) -> Result {
    let before = object.precise_true_local();
    object.set_parent(root)?;
    let mut transform = object.precise_true_local();
    transform.position = if own.position { before.position } else { transform.position };
    transform.rotation = if own.rotation { before.rotation } else { transform.rotation };
    transform.scale = if own.scale { before.scale } else { transform.scale };
    object.set_precise_local(transform);
    if !own.name {
        let name = object.get::<FileId>().and_then(FileId::id).unwrap_or(&key).to_owned();
        object.set_name(&name);
    }
    let written = object.remove::<AsWritten>().unwrap_or_default();
    object.add(AsWritten { transform, ..written });
    object.add(ModelPart::Wanted(key, own));
    Ok(())
}

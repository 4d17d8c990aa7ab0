//! Which objects belong to a prefab instance, and how they differ from its plan.
//!
//! As with models, no component here holds an object's id. A part belongs to an instance because it is where the plan
//! says in the hierarchy. So a clone of an instance is a complete instance, and a part that is moved away is an
//! ordinary object.

use std::collections::BTreeMap;
use std::sync::Arc;

use orogen_core::links::Reference;
use orogen_core::reflect::Value;
use orogen_core::{Component, ComponentType, Error, GameObject, Handle, ObjectRef, Result, World};

use super::plan::{Components, Piece};
use super::{Plan, Prefab, PrefabInstance, fields};
use crate::Unsaved;
use crate::model::{Edits, ModelPart, parts_of};

/// Records, on an instance's root object, the prefab and the plan that its parts were built from.
#[derive(Clone)]
pub(super) struct Built(pub Handle<Prefab>, pub Arc<Plan>);

impl Component for Built {
    const SAVED: bool = false;
}

/// Marks an object that was made from a plan, with the index of its piece.
#[derive(Clone)]
pub(crate) struct PrefabPart(pub(super) Arc<Plan>, pub(super) usize);

impl Component for PrefabPart {
    const SAVED: bool = false;
}

impl PrefabPart {
    pub(super) fn piece(&self) -> &Piece {
        &self.0.pieces[self.1]
    }

    pub fn key(&self) -> &str {
        &self.piece().key
    }

    pub fn unknown_components(&self) -> &BTreeMap<String, serde_json::Value> {
        &self.piece().unknown
    }

    /// Returns which of the object's fields override the prefab's values.
    pub fn edits(&self, object: ObjectRef) -> Edits {
        let (piece, local) = (self.piece(), object.precise_true_local());
        let from_piece = Edits {
            name: object.name() != piece.name,
            active: object.is_active_self() != piece.active,
            position: local.position != piece.transform.position,
            rotation: [1.0, -1.0]
                .iter()
                .all(|&sign| !local.rotation.abs_diff_eq(piece.transform.rotation * sign, 1e-6)),
            scale: local.scale != piece.transform.scale,
        };
        // A field that the prefab does not set is compared with the model, which may have been reloaded since.
        let Some(((_, set), node)) = piece.node.as_ref().zip(object.get::<ModelPart>()) else { return from_piece };
        let [set, from_piece, from_model] = [*set, from_piece, node.edits(object)].map(flags);
        edits(std::array::from_fn(|field| if set[field] { from_piece[field] } else { from_model[field] }))
    }

    pub fn has_own_layer(&self, object: ObjectRef) -> bool {
        object.own_layer().and_then(|layer| object.world.layers.name(layer)) != self.piece().layer.as_deref()
    }
}

/// Whether a model or a prefab ever created the object. Unlike [`maker_of`](crate::editing::maker_of),
/// this does not search the hierarchy.
pub fn looks_made(object: ObjectRef) -> bool {
    object.has::<ModelPart>() || object.has::<PrefabPart>()
}

pub(super) fn flags(Edits { name, active, position, rotation, scale }: Edits) -> [bool; 5] {
    [name, active, position, rotation, scale]
}

pub(super) fn edits([name, active, position, rotation, scale]: [bool; 5]) -> Edits {
    Edits { name, active, position, rotation, scale }
}

/// A plan and the object for each of its pieces, or `NONE` where that is missing.
#[derive(Clone)]
pub(crate) struct Instance {
    pub(super) plan: Arc<Plan>,
    pub(super) parts: Vec<GameObject>,
}

impl Instance {
    /// Finds the instance whose root object is `root`.
    pub fn on(world: &World, root: GameObject) -> Option<Self> {
        let Built(_, plan) = world.get::<PrefabInstance>(root).and(world.get(root))?;
        let mut parts = vec![GameObject::NONE; plan.pieces.len()];
        let mut left = vec![(root, None)];
        while let Some((parent, piece)) = left.pop() {
            // A model's nodes can lie at any depth below it.
            let children = world.object(parent).into_iter().flat_map(|parent| parent.children().collect::<Vec<_>>());
            for child in parts_of(world, parent).into_iter().chain(children) {
                if let Some(PrefabPart(from, index)) = world.get(child)
                    && Arc::ptr_eq(from, plan)
                    && (plan.pieces[*index].parent, parts[*index]) == (piece, GameObject::NONE)
                {
                    parts[*index] = child;
                    left.push((child, Some(*index)));
                }
            }
        }
        Some(Self { plan: plan.clone(), parts })
    }

    pub fn part(&self, key: &str) -> Option<GameObject> {
        self.plan.keys.get(key).map(|&index| self.parts[index])
    }

    /// The components that the plan gives a piece, with references to this instance's objects and `world`'s layers.
    pub(super) fn components(&self, world: &World, piece: &Piece) -> Components {
        let mut here = |reference: &Reference| match reference {
            Reference::Object(object) => {
                let part = self.plan.numbers.get(object).map_or(GameObject::NONE, |&number| self.parts[number]);
                Some(Reference::Object(part).into())
            }
            _ => world.layers.translate(reference, &self.plan.layers).map(Value::from),
        };
        let mut components = piece.components.clone();
        components.values_mut().for_each(|value| _ = value.replace_references(&mut here));
        components
    }

    pub fn keyed_parts(&self) -> impl Iterator<Item = (&str, GameObject)> {
        self.plan.pieces.iter().map(|piece| piece.key.as_str()).zip(self.parts.iter().copied())
    }

    /// Fails if the instance on `root` has lost a part. A scene file cannot express that, so loading would bring it
    /// back.
    pub fn check_whole(&self, root: ObjectRef) -> Result {
        if root.get::<Built>().map(|built| &built.0) != root.get().map(PrefabInstance::file) {
            return Err(Error::new("its prefab was changed in place; call `update_prefabs` first"));
        }
        let is_lost = |part| root.world.object(part).is_none_or(|part| part.has::<Unsaved>());
        self.keyed_parts().find(|(_, part)| is_lost(*part)).map_or(Ok(()), |(key, _)| {
            Err(Error::new(format!(
                "node `{key}` of its prefab was destroyed, moved to another parent or marked `Unsaved`, which a scene file cannot say; make the node inactive instead, or call `unpack_prefab` first"
            )))
        })
    }

    /// Returns the component overrides of each part that `is_wanted` accepts, as a file would hold them. References are
    /// named by the current link scope.
    pub fn overrides(
        &self,
        world: &World,
        is_wanted: impl Fn(GameObject) -> bool,
    ) -> Result<Vec<(GameObject, Overrides)>> {
        let mut all = Vec::new();
        for (piece, object) in self.plan.pieces.iter().zip(&self.parts).filter(|(_, part)| is_wanted(**part)) {
            let (Some(object), mut overrides) = (world.object(*object), Overrides::default()) else { continue };
            for (name, base) in self.components(world, piece) {
                let Some(kind) = world.registry().component(&name) else { continue };
                let difference = self.difference(kind, object, &base);
                let difference = difference.map_err(|it| Error::new(format!("node `{}`: {name}: {it}", piece.key)))?;
                overrides.insert(name, difference);
            }
            all.push((object.id(), overrides));
        }
        Ok(all)
    }

    fn difference(&self, kind: &ComponentType, object: ObjectRef, base: &Value) -> Result<Difference> {
        if !kind.is_on(object) {
            return Ok(Difference::Fields(serde_json::Value::Null));
        }
        let now = kind.value(object.world, object.id())?;
        if now.as_ref().is_some_and(|now| self.plan.is_unchanged(base, now)) {
            return Ok(Difference::None);
        }
        // This check fails for a value that would not load, and for a behaviour that is running.
        kind.check(object)?;
        let Some(now) = now.filter(|_| kind.is_saved()) else { return Ok(Difference::None) };
        let Some(fields) = self.plan.differing(base, &now) else { return Ok(Difference::Whole) };
        fields::written(kind, fields).map(Difference::Fields)
    }
}

/// How each component that the prefab gives an object differs from the prefab, by name.
pub(crate) type Overrides = BTreeMap<String, Difference>;

pub(crate) enum Difference {
    None,
    /// The fields that differ, or `null` if the component was removed.
    Fields(serde_json::Value),
    /// It differs, and is not made of fields.
    Whole,
}

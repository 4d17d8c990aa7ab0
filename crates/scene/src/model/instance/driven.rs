//! An animator's view of a model instance's objects, and the record of which transform fields it drives.

use std::any::TypeId;
use std::sync::Arc;

use orogen_core::{Component, GameObject, Object, ObjectRef, Transform, World};

use super::part::{Built, Recipe};
use super::{ModelPart, Tracker, parts_of};
use crate::{Deformed, Forward, MeshRenderer, Model};

/// A set of the fields of a [`Transform`]. Default: none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PoseFields {
    /// Whether the set includes the position.
    pub position: bool,
    /// Whether the set includes the rotation.
    pub rotation: bool,
    /// Whether the set includes the scale.
    pub scale: bool,
}

impl PoseFields {
    /// The fields in which two transforms differ.
    pub fn differing(a: &Transform, b: &Transform) -> Self {
        Self { position: a.position != b.position, rotation: a.rotation != b.rotation, scale: a.scale != b.scale }
    }

    /// Whether the set includes any field.
    pub fn any(self) -> bool {
        self.position || self.rotation || self.scale
    }

    /// The union of the two sets.
    pub fn with(self, other: Self) -> Self {
        let Self { position, rotation, scale } = other;
        Self { position: self.position || position, rotation: self.rotation || rotation, scale: self.scale || scale }
    }

    /// This set without the fields of `other`.
    pub fn without(self, other: Self) -> Self {
        let Self { position, rotation, scale } = other;
        Self { position: self.position && !position, rotation: self.rotation && !rotation, scale: self.scale && !scale }
    }

    /// Returns a transform with this set's fields from `chosen`, and the rest from `other`.
    pub fn pick(self, chosen: &Transform, other: &Transform) -> Transform {
        Transform {
            position: if self.position { chosen.position } else { other.position },
            rotation: if self.rotation { chosen.rotation } else { other.rotation },
            scale: if self.scale { chosen.scale } else { other.scale },
        }
    }
}

/// The fields of a part that an animator writes. They never count as edits.
#[derive(Clone)]
pub(super) struct Driven(pub PoseFields);

impl Component for Driven {
    const SAVED: bool = false;
}

/// The fields of a part that its entry in a scene file set.
#[derive(Clone)]
pub(super) struct Stated(pub PoseFields);

impl Component for Stated {
    const SAVED: bool = false;
}

/// A snapshot of the objects that make up a [`ModelInstance`](super::ModelInstance).
pub struct ModelObjects {
    recipe: Arc<Recipe>,
    parts: Vec<GameObject>,
}

impl ModelObjects {
    /// Takes a snapshot of the model on `root`, if it has one.
    pub fn of(world: &World, root: GameObject) -> Option<Self> {
        Some(Self { recipe: world.get::<Built>(root)?.0.clone(), parts: parts_of(world, root) })
    }

    /// Whether the world has ever had a model with a skin or a morph target.
    pub fn any_bend(world: &World) -> bool {
        world.global::<Tracker>().is_some_and(|tracker| tracker.any_bends)
    }

    /// Whether the model on `root` has a skin or a morph target.
    pub fn can_bend(world: &World, root: GameObject) -> bool {
        world.get::<Built>(root).is_some_and(|built| built.0.plan.bends)
    }

    /// Whether the model on `root` has not been rebuilt since this snapshot.
    pub fn is_current(&self, world: &World, root: GameObject) -> bool {
        world.get::<Built>(root).is_some_and(|built| Arc::ptr_eq(&built.0, &self.recipe))
    }

    /// The version of the model that the objects were made from. It has passed its check.
    pub fn model(&self) -> &Arc<Model> {
        &self.recipe.plan.model
    }

    /// The way that the model's file faces. [`model`](Self::model) has been turned from that to −Z.
    pub fn forward(&self) -> Forward {
        self.recipe.instance.forward
    }

    /// What a scene file calls each node: its name, made unique.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.recipe.plan.pieces[..self.nodes().len()].iter().map(|piece| piece.key.as_str())
    }

    /// See [`Models::model_nodes`](super::Models::model_nodes).
    pub fn nodes(&self) -> &[GameObject] {
        &self.parts[..self.model().nodes.len()]
    }

    /// The nodes, followed by the extra objects of nodes that draw several primitives or instances.
    pub fn all(&self) -> &[GameObject] {
        &self.parts
    }

    /// Returns each object that draws a skinned or morphed primitive, with the index of its node and of the primitive
    /// in that node's mesh.
    pub fn bent(&self) -> impl Iterator<Item = (GameObject, usize, usize)> {
        let pieces = self.parts.iter().zip(&self.recipe.plan.pieces);
        pieces.filter_map(|(&part, piece)| piece.bends.map(|(node, primitive)| (part, node, primitive)))
    }

    /// Returns a part's parent. Both are indices into [`all`](Self::all).
    pub fn parent(&self, part: usize) -> Option<usize> {
        self.recipe.plan.pieces[part].parent
    }

    /// Whether a part has no component that could depend on its transform, apart from the renderer of the model's own
    /// mesh.
    pub fn is_bare(&self, part: usize, object: ObjectRef) -> bool {
        let own =
            [TypeId::of::<ModelPart>(), TypeId::of::<Driven>(), TypeId::of::<Deformed>(), TypeId::of::<MeshRenderer>()];
        let own_mesh = self.recipe.plan.pieces[part].draws.as_ref().map(|(mesh, _)| mesh);
        object.world.component_types(object.id()).all(|kind| own.contains(&kind))
            && object.get::<MeshRenderer>().is_none_or(|renderer| Some(&renderer.mesh) == own_mesh)
    }

    /// The fields of a node's pose that a scene file gave.
    pub fn stated(node: ObjectRef) -> PoseFields {
        node.get::<Stated>().map(|stated| stated.0).unwrap_or_default()
    }

    /// The fields of a node's pose that differ from the model's, but for those that are driven.
    pub fn edited(node: ObjectRef) -> PoseFields {
        let edits = node.get::<ModelPart>().map(|part| part.edits(node)).unwrap_or_default();
        PoseFields { position: edits.position, rotation: edits.rotation, scale: edits.scale }
    }

    /// Marks these fields of a part as driven by an animator, in addition to any marked before. Driven fields are not
    /// saved, and are not kept when the model is reloaded.
    pub fn drive(part: &mut Object, fields: PoseFields) {
        let before = part.get::<Driven>().map(|driven| driven.0).unwrap_or_default();
        part.add(Driven(before.with(fields)));
    }

    /// Undoes [`drive`](Self::drive), and takes the part's [`Deformed`] off. With `to_rest`, the
    /// driven fields go back to the model's.
    pub fn release(part: &mut Object, to_rest: bool) {
        let Some(Driven(fields)) = part.remove() else { return };
        part.remove::<Deformed>();
        if let Some(rest) = part.get::<ModelPart>().filter(|_| to_rest).map(|part| part.fresh().transform) {
            part.set_local(fields.pick(&rest, &part.local()));
        }
    }
}

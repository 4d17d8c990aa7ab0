//! An instance's objects as an animator needs them, and which of their poses are its doing.

use std::any::TypeId;
use std::sync::Arc;

use orogen_core::{Component, GameObject, Object, ObjectRef, Transform, World};

use super::part::{Built, Recipe};
use super::{ModelPart, Tracker, parts_of};
use crate::{Deformed, Forward, MeshRenderer, Model};

/// A choice among the fields of a [`Transform`]. Default: none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PoseFields {
    /// Whether the position is chosen.
    pub position: bool,
    /// Whether the rotation is.
    pub rotation: bool,
    /// Whether the scale is.
    pub scale: bool,
}

impl PoseFields {
    /// Those in which two transforms differ.
    pub fn differing(a: &Transform, b: &Transform) -> Self {
        Self { position: a.position != b.position, rotation: a.rotation != b.rotation, scale: a.scale != b.scale }
    }

    /// Whether any is chosen.
    pub fn any(self) -> bool {
        self.position || self.rotation || self.scale
    }

    /// These and the others.
    pub fn with(self, other: Self) -> Self {
        let Self { position, rotation, scale } = other;
        Self { position: self.position || position, rotation: self.rotation || rotation, scale: self.scale || scale }
    }

    /// These but for the others.
    pub fn without(self, other: Self) -> Self {
        let Self { position, rotation, scale } = other;
        Self { position: self.position && !position, rotation: self.rotation && !rotation, scale: self.scale && !scale }
    }

    /// The chosen fields of `chosen`, and the rest of `other`.
    pub fn pick(self, chosen: &Transform, other: &Transform) -> Transform {
        Transform {
            position: if self.position { chosen.position } else { other.position },
            rotation: if self.rotation { chosen.rotation } else { other.rotation },
            scale: if self.scale { chosen.scale } else { other.scale },
        }
    }
}

/// On a part that an animator writes to. These fields are not edits, whatever they hold.
#[derive(Clone)]
pub(super) struct Driven(pub PoseFields);

impl Component for Driven {
    const SAVED: bool = false;
}

/// On a part that has an entry in a scene file: the fields which that gave.
#[derive(Clone)]
pub(super) struct Stated(pub PoseFields);

impl Component for Stated {
    const SAVED: bool = false;
}

/// The objects that a [`ModelInstance`](super::ModelInstance) was made of when this was taken.
pub struct ModelObjects {
    recipe: Arc<Recipe>,
    parts: Vec<GameObject>,
}

impl ModelObjects {
    /// Those of the model on `root`, if it has one.
    pub fn of(world: &World, root: GameObject) -> Option<Self> {
        Some(Self { recipe: world.get::<Built>(root)?.0.clone(), parts: parts_of(world, root) })
    }

    /// Whether the world has ever had a model with a skin or a morph target.
    pub fn any_bend(world: &World) -> bool {
        world.global::<Tracker>().is_some_and(|tracker| tracker.any_bends)
    }

    /// Whether the model on `root` has one.
    pub fn can_bend(world: &World, root: GameObject) -> bool {
        world.get::<Built>(root).is_some_and(|built| built.0.plan.bends)
    }

    /// Whether the model on `root` has stayed as it was.
    pub fn is_current(&self, world: &World, root: GameObject) -> bool {
        world.get::<Built>(root).is_some_and(|built| Arc::ptr_eq(&built.0, &self.recipe))
    }

    /// The version of the model that they were made from, which has passed its check.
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

    /// The nodes, and then the objects of those that draw several things.
    pub fn all(&self) -> &[GameObject] {
        &self.parts
    }

    /// Each object that draws something skinned or morphed, with its node and the primitive's
    /// place in that node's mesh.
    pub fn bent(&self) -> impl Iterator<Item = (GameObject, usize, usize)> {
        let pieces = self.parts.iter().zip(&self.recipe.plan.pieces);
        pieces.filter_map(|(&part, piece)| piece.bends.map(|(node, primitive)| (part, node, primitive)))
    }

    /// The part that another hangs from, by their places in [`all`](Self::all).
    pub fn parent(&self, part: usize) -> Option<usize> {
        self.recipe.plan.pieces[part].parent
    }

    /// Whether a part has no component that could care where it is, apart from the renderer of the model's own mesh.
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

    /// Marks a part as an animator's, with these fields more: they are not saved, nor kept when the
    /// model is reloaded.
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

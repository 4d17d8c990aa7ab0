//! Cloning, copying and pasting objects with their descendants.

use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use super::World;
use crate::column::StoredComponent;
use crate::links::Reference;
use crate::{Error, GameObject, Layer, Layers, Object, ObjectRef, PreciseTransform, Result};

/// An object's state, apart from its components.
struct ObjectState {
    name: String,
    local: PreciseTransform,
    active: bool,
    layer: Option<Layer>,
    parent: Option<GameObject>,
}

impl ObjectState {
    fn of(object: ObjectRef) -> Self {
        let (name, local, parent) = (object.name().to_owned(), object.precise_true_local(), object.parent());
        Self { name, local, active: object.is_active_self(), layer: object.own_layer(), parent }
    }
}

/// Objects as they were when [copied](World::copy_objects), to be [pasted](World::paste_objects) in any world.
pub struct CopiedObjects {
    world: Weak<()>,
    layers: Layers,
    /// Parents first.
    objects: Vec<(GameObject, ObjectState, Components)>,
}

type Components = Vec<Box<dyn StoredComponent>>;
type Copies = FxHashMap<GameObject, GameObject>;

impl World {
    /// Makes a copy of an object and its descendants, under the same parent.
    ///
    /// Components are cloned, so assets are shared, and behaviours start afresh. In a registered component, a
    /// [`GameObject`] field that points into the copied tree points at the copy. Such a component is rebuilt from its
    /// saved fields.
    pub fn clone_object(&mut self, original: GameObject) -> Result<Object<'_>> {
        if !self.exists(original) {
            return Err(Error::new("the object to clone was destroyed"));
        }
        let originals: Vec<_> = self.existing(self.hierarchy.subtree(original.slot)).collect();
        let mut copies = Copies::default();
        for &from in &originals {
            let to = self.spawn_like(&ObjectState::of(ObjectRef::new(self, from)), &copies)?;
            for column in &mut self.columns.all {
                column.copy(from, to);
            }
            self.queue_starts(to.slot);
            copies.insert(from, to);
        }
        let in_order: Vec<_> = originals.iter().map(|from| copies[from]).collect();
        self.relink(&in_order, &["object"], |reference| redirected(reference, &copies))?;
        Ok(Object::new(self, in_order[0]))
    }

    /// Copies objects with their descendants. None of `roots` may be a descendant of another.
    pub fn copy_objects(&self, roots: &[GameObject]) -> CopiedObjects {
        let mut objects = Vec::new();
        for root in roots.iter().filter_map(|&root| self.object(root)) {
            for id in [root.id()].into_iter().chain(root.descendants()) {
                let mut outline = ObjectState::of(ObjectRef::new(self, id));
                if id == root.id() && outline.parent.take().is_some() {
                    outline.local = PreciseTransform {
                        position: root.precise_position(),
                        rotation: root.rotation(),
                        scale: root.scale(),
                    };
                }
                objects.push((id, outline, self.columns.keep(id).filter(|kept| kept.is_cloned()).collect()));
            }
        }
        CopiedObjects { world: Arc::downgrade(&self.identity), layers: self.layers.clone(), objects }
    }

    /// Spawns clones of copied objects at their original world poses, and returns their roots, which have no parent.
    /// When pasting into another world, layers are matched by name, and references to objects that were not copied are
    /// cleared.
    pub fn paste_objects(&mut self, copied: &CopiedObjects) -> Result<Vec<GameObject>> {
        let mut layers = FxHashMap::default();
        for (layer, name) in copied.layers.iter() {
            layers.insert(layer, self.layers.define_for_scene(name)?);
        }
        let (mut copies, mut all, mut roots) = (Copies::default(), Vec::new(), Vec::new());
        for (from, outline, components) in &copied.objects {
            let to = self.spawn_like(outline, &copies)?;
            Object::new(self, to).set_layer(outline.layer.and_then(|layer| layers.get(&layer).copied()));
            self.give(to, components);
            copies.insert(*from, to);
            all.push(to);
            roots.extend(outline.parent.is_none().then_some(to));
        }
        if copied.world.as_ptr() == Arc::as_ptr(&self.identity) {
            self.relink(&all, &["object"], |reference| redirected(reference, &copies))?;
        } else {
            let here = self.layers.clone();
            self.relink(&all, &["object", "layer", "layers"], |reference| match reference {
                Reference::Object(_) => redirected(reference, &copies).or(Some(Reference::Object(GameObject::NONE))),
                _ => here.translate(reference, &copied.layers),
            })?;
        }
        Ok(roots)
    }

    /// Destroys the first object of each pair, and hands its references to the second. Registered components that
    /// pointed at the first then point at the second. The second also gets the first's components that point at other
    /// objects.
    pub fn replace_objects(&mut self, pairs: &[(GameObject, GameObject)]) -> Result {
        let heirs: Copies = pairs.iter().copied().collect();
        let types: Vec<_> = self.registry.components().filter(|kind| kind.refers_to(&["object"])).cloned().collect();
        for (&(old, heir), kind) in pairs.iter().flat_map(|pair| types.iter().map(move |kind| (pair, kind))) {
            let Some(value) = kind.value(self, old)?.filter(|_| self.exists(heir)) else { continue };
            if value.references().any(|it| matches!(it, Reference::Object(other) if !heirs.contains_key(other))) {
                kind.attach_copy(&mut Object::new(self, heir), &value)?;
            }
        }
        pairs.iter().for_each(|&(old, _)| self.destroy(old));
        let all: Vec<_> = self.objects().map(|object| object.id()).collect();
        self.relink(&all, &["object"], |reference| redirected(reference, &heirs))
    }

    fn spawn_like(&mut self, outline: &ObjectState, copies: &Copies) -> Result<GameObject> {
        let mut copy = self.spawn(&outline.name);
        copy.set_precise_local(outline.local);
        copy.set_active(outline.active);
        copy.set_layer(outline.layer);
        copy.set_parent_keep_local(outline.parent.map(|parent| *copies.get(&parent).unwrap_or(&parent)))?;
        Ok(copy.id())
    }

    /// Rebuilds each component in which `change` replaces a reference. Only types that refer to these `kinds` are
    /// visited.
    fn relink(
        &mut self,
        objects: &[GameObject],
        kinds: &[&str],
        change: impl Fn(&Reference) -> Option<Reference>,
    ) -> Result {
        let types: Vec<_> = self.registry.components().filter(|kind| kind.refers_to(kinds)).cloned().collect();
        for (object, kind) in objects.iter().flat_map(|&object| types.iter().map(move |kind| (object, kind))) {
            if let Some(mut value) = kind.value(self, object)?
                && value.replace_references(&mut |old| change(old).filter(|new| new != old).map(Into::into))
            {
                kind.attach_copy(&mut Object::new(self, object), &value)?;
            }
        }
        Ok(())
    }
}

fn redirected(reference: &Reference, copies: &Copies) -> Option<Reference> {
    if let Reference::Object(object) = reference { copies.get(object).copied().map(Reference::Object) } else { None }
}

//! Listing an instance's overrides, reverting them, and applying them to the prefab. The editor uses these.

use orogen_core::links::Reference;
use orogen_core::reflect::{Key, Value};
use orogen_core::{ComponentType, Error, GameObject, Object, ObjectRef, PreciseTransform, Result, World};
use rustc_hash::FxHashMap;

use super::part::flags;
use super::plan::{Piece, keys_of};
use super::{Instance, PrefabPart, fields};
use crate::Unsaved;
use crate::model::ModelPart;

/// One way in which an instance differs from its prefab.
#[derive(Clone, Debug, PartialEq)]
pub struct Override {
    /// The object below the instance that differs.
    pub object: GameObject,
    /// What differs.
    pub what: Overridden,
}

/// The thing that an [`Override`] changes.
#[derive(Clone, Debug, PartialEq)]
pub enum Overridden {
    /// The object's name.
    Name,
    /// Whether it is active.
    Active,
    /// Its position.
    Position,
    /// Its rotation.
    Rotation,
    /// Its scale.
    Scale,
    /// Its layer.
    Layer,
    /// One field of a component, by their names.
    Field(String, String),
    /// A component that was added or removed, or that has no fields.
    Component(String),
    /// The whole object, which the prefab does not have.
    Object,
}

/// How the instance on `root` differs from its prefab. The nodes of a model count only if the prefab's file names them.
pub fn overrides(world: &World, root: GameObject) -> Vec<Override> {
    use Overridden::*;

    let Some(instance) = Instance::on(world, root) else { return Vec::new() };
    let mut all = Vec::new();
    for object in instance.parts.iter().filter_map(|&part| world.object(part)) {
        let Some(part) = object.get::<PrefabPart>() else { continue };
        let own = [Name, Active, Position, Rotation, Scale].into_iter().zip(flags(part.edits(object)));
        let own = own.chain([(Layer, part.has_own_layer(object))]).filter_map(|(what, is_own)| is_own.then_some(what));
        let found = own.chain(of_components(&instance, part.piece(), object));
        all.extend(found.map(|what| Override { object: object.id(), what }));
    }
    let is_added = |it: &ObjectRef| !(it.has::<PrefabPart>() || it.has::<ModelPart>() || it.has::<Unsaved>());
    for parent in instance.parts.iter().chain([&root]).filter_map(|&part| world.object(part)) {
        let added = parent.children().filter_map(|child| world.object(child)).filter(is_added);
        all.extend(added.map(|child| Override { object: child.id(), what: Object }));
    }
    all
}

fn of_components(instance: &Instance, piece: &Piece, object: ObjectRef) -> Vec<Overridden> {
    let (world, mut found) = (object.world, Vec::new());
    let given = instance.components(world, piece);
    let of_model =
        object.get::<ModelPart>().and_then(|node| node.unchanged_components(object).ok()).unwrap_or_default();
    for kind in world.registry().components().filter(|kind| kind.is_saved() && !of_model.contains(&kind.name())) {
        let (name, now) = (kind.name(), kind.value(world, object.id()).ok().flatten());
        match (given.get(name), now) {
            (None, None) => {}
            (Some(base), Some(now)) if instance.plan.is_unchanged(base, &now) => {}
            (Some(base), Some(now)) if let Some(fields) = instance.plan.differing(base, &now) => {
                let names = fields.iter().filter_map(|(field, _)| field.as_str());
                found.extend(names.map(|field| Overridden::Field(name.into(), field.into())));
            }
            _ => found.push(Overridden::Component(name.into())),
        }
    }
    found
}

/// The values from which an override is copied to an object.
struct Source<'a> {
    name: &'a str,
    active: bool,
    transform: PreciseTransform,
    layer: Option<&'a str>,
    /// The component that the override is about.
    component: Option<Value>,
}

impl Overridden {
    fn component(&self, world: &World) -> Option<ComponentType> {
        let (Self::Field(name, _) | Self::Component(name)) = self else { return None };
        world.registry().component(name).cloned()
    }

    fn copy(&self, from: Source, to: &mut Object) -> Result {
        match (self, self.component(to.world), from.component) {
            (Self::Name, ..) => to.set_name(from.name),
            (Self::Active, ..) => to.set_active(from.active),
            (Self::Position, ..) => to.set_precise_local_position(from.transform.position),
            (Self::Rotation, ..) => to.set_local_rotation(from.transform.rotation),
            (Self::Scale, ..) => to.set_local_scale(from.transform.scale),
            (Self::Layer, ..) => {
                let layer = from.layer.map(|name| to.world.layers.define_for_scene(name)).transpose()?;
                to.set_layer(layer);
            }
            (Self::Field(_, field), Some(kind), Some(value)) => {
                let new = value.get(Key::Name(field)).cloned().unwrap_or_default();
                let base = kind.value(to.world, to.id())?.unwrap_or_default();
                fields::attach(&kind, to, &base, vec![(field.clone().into(), new)])?;
            }
            (_, Some(kind), Some(value)) => kind.attach(to, &value)?,
            (_, Some(kind), None) => kind.remove(to),
            (_, None, _) => {}
        }
        Ok(())
    }
}

fn lost() -> Error {
    Error::new("the prefab no longer has that object")
}

impl Override {
    /// Reverts the override to the value in the prefab of the instance on `root`.
    pub fn revert(&self, world: &mut World, root: GameObject) -> Result {
        if self.what == Overridden::Object {
            world.destroy(self.object);
            return Ok(());
        }
        let (instance, part) =
            Instance::on(world, root).zip(world.get::<PrefabPart>(self.object).cloned()).ok_or_else(lost)?;
        let piece @ Piece { name, active, transform, layer, .. } = part.piece();
        let component =
            self.what.component(world).and_then(|kind| instance.components(world, piece).remove(kind.name()));
        let from = Source { name, active: *active, transform: *transform, layer: layer.as_deref(), component };
        self.what.copy(from, &mut world.object_mut(self.object).ok_or_else(lost)?)
    }

    /// Applies these overrides of the instance on `root` to `prefab`, a world in which the prefab's file is open.
    pub fn apply_all(all: &[Self], world: &World, root: GameObject, prefab: &mut World) -> Result {
        let instance = Instance::on(world, root).ok_or_else(lost)?;
        let keyed = keys_of(prefab, &FxHashMap::default()).into_iter();
        let theirs: FxHashMap<_, _> = keyed.filter_map(|(object, key)| Some((instance.part(&key)?, object))).collect();
        for Self { object, what } in all {
            let own = world.object(*object).ok_or_else(lost)?;
            if *what == Overridden::Object {
                let parent = own.parent().and_then(|parent| theirs.get(&parent).copied());
                for copy in prefab.paste_objects(&world.copy_objects(&[*object]))? {
                    let mut copy = prefab.object_mut(copy).ok_or_else(lost)?;
                    copy.set_parent_keep_local(parent)?;
                    copy.set_precise_local(own.precise_local());
                }
                continue;
            }
            let mut component = what.component(world).map(|kind| kind.value(world, *object)).transpose()?.flatten();
            world.layers.iter().try_for_each(|(_, name)| prefab.layers.define_for_scene(name).map(drop))?;
            let mut there = |reference: &Reference| match reference {
                Reference::Object(object) => {
                    Some(Reference::Object(theirs.get(object).copied().unwrap_or(GameObject::NONE)).into())
                }
                _ => prefab.layers.translate(reference, &world.layers).map(Value::from),
            };
            component.iter_mut().for_each(|value| _ = value.replace_references(&mut there));
            let (layer, transform) = (own.own_layer().and_then(|it| world.layers.name(it)), own.precise_true_local());
            let from = Source { name: own.name(), active: own.is_active_self(), transform, layer, component };
            what.copy(from, &mut theirs.get(object).and_then(|&it| prefab.object_mut(it)).ok_or_else(lost)?)?;
        }
        Ok(())
    }
}

//! The type registry: the components and assets that scene files can hold.

use std::any::TypeId;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::json::{Node, Shape};
use crate::reflect::{self, Field, Key, Plain, Reflect, Value};
use crate::{AnyHandle, Asset, Component, Error, GameObject, Handle, Object, ObjectRef, Origin, Result, World};

/// A registered component type: how to read, write and describe it without knowing the type.
#[derive(Clone)]
pub struct ComponentType {
    name: Arc<str>,
    type_id: TypeId,
    shape: &'static Shape,
    schema: fn(&mut SchemaGenerator) -> Schema,
    is_saved: bool,
    read: fn(&Shape, &Node, &mut Object),
    validate: fn(&Shape, &Node),
    write: fn(&Shape, &World, GameObject) -> Result<Option<serde_json::Value>>,
    check: fn(&World, GameObject) -> Result,
    fields: fn(&World, GameObject) -> Option<&dyn Field>,
    set_field: fn(&Shape, &mut World, GameObject, &[Key], &Plain) -> bool,
    put: fn(&Shape, &mut Object, &Value, WriteMode) -> Result,
    remove: fn(&mut Object),
}

/// How a [`Value`] becomes an object's component.
#[derive(Clone, Copy, PartialEq)]
enum WriteMode {
    Attach,
    AttachUnchecked,
    Assign,
}

impl ComponentType {
    /// The type's key under `components` in a scene file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type's JSON Schema.
    pub fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
        (self.schema)(generator)
    }

    /// The validator for the type's JSON.
    pub fn shape(&self) -> &Shape {
        self.shape
    }

    /// Reports what [`read`](Self::read) would, but attaches nothing.
    pub fn validate(&self, node: &Node) {
        (self.validate)(self.shape, node);
    }

    /// Whether the object has a component of this type.
    pub fn is_on(&self, object: ObjectRef) -> bool {
        object.world.columns.of_type(self.type_id).is_some_and(|column| column.rows.of(object.id()).is_some())
    }

    /// Whether any object in the world has a component of this type.
    pub fn is_in(&self, world: &World) -> bool {
        world.columns.of_type(self.type_id).is_some_and(|column| !column.rows.owners.is_empty())
    }

    /// See [`Component::SAVED`].
    pub fn is_saved(&self) -> bool {
        self.is_saved
    }

    /// The Rust type.
    pub fn rust_type(&self) -> TypeId {
        self.type_id
    }

    /// Attaches the component that `node` describes, or reports why not to the node's document.
    pub fn read(&self, node: &Node, object: &mut Object) {
        (self.read)(self.shape, node, object);
    }

    /// The object's component, to read by field.
    #[inline]
    pub fn fields<'a>(&self, world: &'a World, object: GameObject) -> Option<&'a dyn Field> {
        (self.fields)(world, object)
    }

    /// A copy of the object's component with every field, unchecked.
    pub fn value(&self, world: &World, object: GameObject) -> Result<Option<Value>> {
        self.fields(world, object).map(Field::to_value).transpose().map_err(|error| self.error(error))
    }

    /// Attaches a component with these fields and the defaults of the rest, checked as a file's are.
    pub fn attach(&self, object: &mut Object, value: &Value) -> Result {
        (self.put)(self.shape, object, value, WriteMode::Attach)
    }

    /// Attaches a component from a copy that [`value`](Self::value) made, without validating it.
    pub fn attach_copy(&self, object: &mut Object, value: &Value) -> Result {
        (self.put)(self.shape, object, value, WriteMode::AttachUnchecked).map_err(|error| self.error(error))
    }

    /// Like [`attach`](Self::attach), for a component that the object has. It is changed in place, so a
    /// behaviour does not start again.
    pub fn assign(&self, object: &mut Object, value: &Value) -> Result {
        (self.put)(self.shape, object, value, WriteMode::Assign)
    }

    /// Fails if the object's component could not be saved as it is.
    pub fn check(&self, object: ObjectRef) -> Result {
        (self.check)(object.world, object.id())?;
        let value = self.value(object.world, object.id())?;
        value.and_then(|value| self.shape.problems(&value).into_iter().next()).map_or(Ok(()), |it| Err(it.into()))
    }

    /// Serialises the object's component of this type for a file, omitting fields that have their default.
    pub fn write(&self, object: ObjectRef) -> Result<Option<serde_json::Value>> {
        (self.write)(self.shape, object.world, object.id())
    }

    /// Removes the object's component of this type.
    pub fn remove(&self, object: &mut Object) {
        (self.remove)(object);
    }

    /// Whether the type has a field of this name that accepts `null`.
    pub fn field_may_be_null(&self, name: &str) -> bool {
        self.shape.field_may_be_null(name)
    }

    /// Whether the type has a field that refers to any of these kinds, such as `object` or `layer`.
    pub(crate) fn refers_to(&self, kinds: &[&str]) -> bool {
        self.shape.refers_to(kinds)
    }

    fn error(&self, error: Error) -> Error {
        Error::new(format!("component `{}`: {error}", self.name))
    }
}

type FieldVisitor<'a> = &'a mut dyn FnMut(&dyn Field);

/// A registered asset type that scene files define by name, in a section such as `materials`.
#[derive(Clone)]
pub struct Section {
    name: Arc<str>,
    type_id: TypeId,
    shape: &'static Shape,
    schema: fn(&mut SchemaGenerator) -> Schema,
    declare: fn(Origin) -> AnyHandle,
    read: fn(&Shape, Option<&Node>, &AnyHandle),
    write: fn(&Shape, &AnyHandle) -> Result<serde_json::Value>,
    look: fn(&AnyHandle, FieldVisitor),
    set_field: fn(&Shape, &AnyHandle, &[Key], &Plain) -> bool,
    assign: fn(&Shape, &AnyHandle, &Value) -> Result,
}

impl Section {
    /// The section's key at the top level of a scene file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The asset type that the section holds.
    pub fn asset_type(&self) -> TypeId {
        self.type_id
    }

    /// The JSON Schema of one entry.
    pub fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
        (self.schema)(generator)
    }

    /// The validator for one entry's JSON.
    pub fn shape(&self) -> &Shape {
        self.shape
    }

    /// Makes a default asset under this name, so that entries can refer to each other in any order.
    pub fn declare(&self, name: &str) -> AnyHandle {
        (self.declare)(Origin::Named(name.to_owned()))
    }

    /// Makes a default asset that has no name.
    pub fn create(&self) -> AnyHandle {
        (self.declare)(Origin::Code)
    }

    /// Calls `look` with the asset's reflected fields. `look` must not access the asset in any other way.
    #[inline]
    pub fn look<R>(&self, asset: &AnyHandle, look: impl FnOnce(&dyn Field) -> R) -> R {
        let (mut look, mut result) = (Some(look), None);
        (self.look)(asset, &mut |fields| result = look.take().map(|look| look(fields)));
        result.expect("a section is given assets of its own type")
    }

    /// Calls [`reflect::set`] on an asset of this section's type.
    #[inline]
    pub fn set_field(&self, asset: &AnyHandle, path: &[Key], new: &Plain) -> bool {
        (self.set_field)(self.shape, asset, path, new)
    }

    /// Gives an asset these fields and the defaults of the rest, validated as for a file. After an error it is
    /// unchanged.
    pub fn assign(&self, asset: &AnyHandle, value: &Value) -> Result {
        (self.assign)(self.shape, asset, value)
    }

    /// Fills a declared asset from `node`, or reports why not to the node's document.
    pub fn read(&self, node: &Node, asset: &AnyHandle) {
        (self.read)(self.shape, Some(node), asset);
    }

    /// Resets a declared asset to its default, which drops all of its references.
    pub fn reset(&self, asset: &AnyHandle) {
        (self.read)(self.shape, None, asset);
    }

    /// Serialises the asset for a file, omitting fields that have their default.
    pub fn write(&self, asset: &AnyHandle) -> Result<serde_json::Value> {
        (self.write)(self.shape, asset)
    }
}

/// The component and asset types that a world's scene files can hold.
#[derive(Clone, Default)]
pub struct Registry {
    components: Vec<ComponentType>,
    /// The index in `components` of each name.
    places: FxHashMap<Arc<str>, usize>,
    sections: Vec<Section>,
}

impl Registry {
    /// The component types, in the order of registration.
    pub fn components(&self) -> impl Iterator<Item = &ComponentType> {
        self.components.iter()
    }

    /// The component type with this name.
    pub fn component(&self, name: &str) -> Option<&ComponentType> {
        self.components.get(self.place_of(name)?)
    }

    /// The index of a component type among the [`components`](Self::components), for finding it again quickly.
    #[inline]
    pub fn place_of(&self, name: &str) -> Option<usize> {
        self.places.get(name).copied()
    }

    /// The component type at this index.
    #[inline]
    pub fn component_at(&self, place: usize) -> Option<&ComponentType> {
        self.components.get(place)
    }

    /// The section that holds assets of the same type as `asset`.
    #[inline]
    pub fn section_of(&self, asset: &AnyHandle) -> Option<&Section> {
        let type_id = asset.asset_type().id;
        self.sections.iter().find(|section| section.type_id == type_id)
    }

    /// The asset sections, in the order of registration.
    pub fn sections(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter()
    }
}

impl World {
    /// Lets scene files hold a component under this name, replacing any type that had the name.
    ///
    /// The type's doc comments, defaults and `#[schemars(range(..))]` limits go into the scene schema and are enforced
    /// on loading, and a misspelt field is an error with a suggestion.
    pub fn register<T: Component + Reflect + Serialize + DeserializeOwned + JsonSchema>(&mut self, name: &str) {
        fn saved<T: Component>(world: &World, object: GameObject) -> Result<Option<&T>> {
            let component = world.get::<T>(object).filter(|_| T::SAVED);
            if T::SAVED && component.is_none() && world.object(object).is_some_and(|object| object.has::<T>()) {
                return Err(Error::new("it is running, and so would be left out; save inside `world.defer(..)`"));
            }
            Ok(component)
        }

        self.columns.index::<T>();
        let Registry { components, places, .. } = &mut self.registry;
        components.retain(|kind| kind.name() != name && kind.type_id != TypeId::of::<T>());
        components.push(ComponentType {
            name: name.into(),
            type_id: TypeId::of::<T>(),
            shape: Shape::shared::<T>(),
            schema: SchemaGenerator::subschema_for::<T>,
            is_saved: T::SAVED,
            read: |shape, node, object| {
                if let Some(component) = node.read_checked(shape, T::check) {
                    object.add(component);
                }
            },
            validate: |shape, node| drop(node.read_checked(shape, T::check)),
            write: |shape, world, object| saved(world, object)?.map(|it| shape.write_checked(it, T::check)).transpose(),
            check: |world, object| saved(world, object)?.map_or(Ok(()), T::check).map_err(Error::new),
            fields: |world, object| Some(world.get::<T>(object)?),
            set_field: |shape, world, object, path, new| {
                let is_sound = |changed: &T| changed.check_field(path).is_ok();
                world.get_mut(object).is_some_and(|component| reflect::set(component, shape, path, new, is_sound))
            },
            put: |shape, object, value, how| {
                let is_checked = how != WriteMode::AttachUnchecked;
                let mut new = if is_checked { shape.read_value(value, T::check) } else { T::deserialize(value) }?;
                if how != WriteMode::Assign {
                    object.add(new);
                } else if let Some(old) = object.get_mut::<T>() {
                    new.keep_unsaved(old);
                    *old = new;
                }
                Ok(())
            },
            remove: |object| drop(object.remove::<T>()),
        });
        *places = components.iter().map(|kind| kind.name.clone()).zip(0..).collect();
        self.assets.set_registry(&self.registry);
    }

    /// Lets scene files define assets of this type by name, in a top-level section.
    pub fn register_section<T>(&mut self, name: &str)
    where
        T: Asset + Default + Reflect + Serialize + DeserializeOwned + JsonSchema,
    {
        fn typed<T: Asset>(asset: &AnyHandle) -> Handle<T> {
            asset.downcast().expect("a section is given assets of its own type")
        }

        let sections = &mut self.registry.sections;
        sections.retain(|section| section.name() != name && section.type_id != TypeId::of::<T>());
        sections.push(Section {
            name: name.into(),
            type_id: TypeId::of::<T>(),
            shape: Shape::shared::<T>(),
            schema: SchemaGenerator::subschema_for::<T>,
            declare: |origin| Handle::with_origin(T::default(), origin).into(),
            read: |shape, node, asset| {
                let value = node.and_then(|node| node.read_checked(shape, T::check)).unwrap_or_default();
                typed::<T>(asset).edit(|old| *old = value);
            },
            look: |asset, look| asset.look::<T>(|fields| look(fields)),
            set_field: |shape, asset, path, new| {
                asset.try_edit(|it: &mut T| reflect::set(it, shape, path, new, |it| it.check_field(path).is_ok()))
            },
            assign: |shape, asset, value| {
                shape.read_value(value, T::check).map(|new| typed::<T>(asset).edit(|old| *old = new))
            },
            write: |shape, asset| shape.write_checked(&*typed::<T>(asset).get(), T::check),
        });
        self.assets.set_registry(&self.registry);
    }

    /// Calls [`reflect::set`] on the object's component whose type has this [index](Registry::place_of) in the
    /// registry.
    #[inline]
    pub fn set_field(&mut self, object: GameObject, component: usize, path: &[Key], new: &Plain) -> bool {
        let Some(kind) = self.registry.component_at(component) else { return false };
        let (set_field, shape) = (kind.set_field, kind.shape);
        set_field(shape, self, object, path, new)
    }

    /// The types that this world's scene files can hold.
    #[inline]
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// The Rust names of the object's components that should be saved but are not registered.
    pub fn unregistered_components(&self, object: GameObject) -> impl Iterator<Item = &'static str> {
        let held = self.columns.all.iter().filter(move |column| column.saved && column.rows.of(object).is_some());
        held.filter(|column| self.registry.components().all(|kind| kind.type_id != column.type_id))
            .map(|column| column.type_name)
    }
}

//! The one list of the types that scene files can hold.

use std::any::TypeId;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::json::{Node, Shape};
use crate::{AnyHandle, Asset, Component, Error, GameObject, Handle, Object, ObjectRef, Origin, Result, World};

/// A registered component type: how to read, write and describe it without knowing the type.
#[derive(Clone)]
pub struct ComponentType {
    name: Arc<str>,
    type_id: TypeId,
    shape: Arc<Shape>,
    schema: fn(&mut SchemaGenerator) -> Schema,
    read: fn(&Shape, &Node, &mut Object),
    assign: fn(&Shape, &Node, &mut Object),
    validate: fn(&Shape, &Node),
    write: fn(&Shape, &World, GameObject) -> Result<Option<Value>>,
    to_text: fn(&World, GameObject) -> Option<serde_json::Result<String>>,
    attach_text: fn(&mut Object, &str) -> serde_json::Result<()>,
    remove: fn(&mut Object),
}

impl ComponentType {
    /// Its key under `components` in a scene file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its JSON Schema.
    pub fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
        (self.schema)(generator)
    }

    /// What its JSON may look like.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Reports what [`read`](Self::read) would, but attaches nothing.
    pub fn validate(&self, node: &Node) {
        (self.validate)(&self.shape, node);
    }

    /// Whether the object has one.
    pub fn is_on(&self, object: ObjectRef) -> bool {
        object
            .world
            .columns
            .all
            .iter()
            .any(|column| column.type_id == self.type_id && column.rows.of(object.id()).is_some())
    }

    /// Attaches the component that `node` describes, or reports why not to the node's document.
    pub fn read(&self, node: &Node, object: &mut Object) {
        (self.read)(&self.shape, node, object);
    }

    /// Like [`read`](Self::read), for a component that the object has. It is changed in place, so a
    /// behaviour does not start again.
    pub fn assign(&self, node: &Node, object: &mut Object) {
        (self.assign)(&self.shape, node, object);
    }

    /// The object's component of this type as a file holds it, without fields at their default.
    pub fn write(&self, object: ObjectRef) -> Result<Option<Value>> {
        (self.write)(&self.shape, object.world, object.id())
    }

    /// Takes the object's component of this type off.
    pub fn remove(&self, object: &mut Object) {
        (self.remove)(object);
    }

    /// Whether it has a field of this name for which `null` is a value.
    pub fn field_may_be_null(&self, name: &str) -> bool {
        self.shape.field_may_be_null(name)
    }

    pub(crate) fn names_objects(&self) -> bool {
        self.refers_to(&["object"])
    }

    /// Whether it has a field that points at one of these kinds of thing.
    pub(crate) fn refers_to(&self, kinds: &[&str]) -> bool {
        self.shape.refers_to(kinds)
    }

    /// The object's component as JSON with every field, unchecked, under the current [`links`](crate::links).
    pub fn to_text(&self, world: &World, object: GameObject) -> Result<Option<String>> {
        (self.to_text)(world, object).transpose().map_err(|error| self.error(error))
    }

    /// Attaches the component that [`to_text`](Self::to_text) gave this text for.
    pub fn attach_text(&self, object: &mut Object, text: &str) -> Result {
        (self.attach_text)(object, text).map_err(|error| self.error(error))
    }

    fn error(&self, error: serde_json::Error) -> Error {
        Error::new(format!("component `{}`: {error}", self.name))
    }
}

/// A registered asset type that scene files define by name, in a section such as `materials`.
#[derive(Clone)]
pub struct Section {
    name: Arc<str>,
    type_id: TypeId,
    shape: Arc<Shape>,
    schema: fn(&mut SchemaGenerator) -> Schema,
    declare: fn(Origin) -> AnyHandle,
    read: fn(&Shape, Option<&Node>, &AnyHandle),
    assign: fn(&Shape, &Node, &AnyHandle),
    to_text: fn(&AnyHandle) -> serde_json::Result<String>,
    write: fn(&Shape, &AnyHandle) -> Result<Value>,
}

impl Section {
    /// Its key at the top of a scene file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The asset type that it holds.
    pub fn asset_type(&self) -> TypeId {
        self.type_id
    }

    /// The JSON Schema of one entry.
    pub fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
        (self.schema)(generator)
    }

    /// What one entry's JSON may look like.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Makes a default asset under this name, so that entries can refer to each other in any order.
    pub fn declare(&self, name: &str) -> AnyHandle {
        (self.declare)(Origin::Named(name.to_owned()))
    }

    /// Makes a default asset that has no name.
    pub fn create(&self) -> AnyHandle {
        (self.declare)(Origin::Code)
    }

    /// Like [`read`](Self::read), but an asset whose `node` is faulty stays as it was.
    pub fn assign(&self, node: &Node, asset: &AnyHandle) {
        (self.assign)(&self.shape, node, asset);
    }

    /// The asset as JSON with every field, unchecked, under the current [`links`](crate::links).
    pub fn to_text(&self, asset: &AnyHandle) -> Result<String> {
        (self.to_text)(asset).map_err(|error| Error::new(error.to_string()))
    }

    /// Fills a declared asset from `node`, or reports why not to the node's document.
    pub fn read(&self, node: &Node, asset: &AnyHandle) {
        (self.read)(&self.shape, Some(node), asset);
    }

    /// Puts a declared asset back to its default, which lets go of all that it refers to.
    pub fn reset(&self, asset: &AnyHandle) {
        (self.read)(&self.shape, None, asset);
    }

    /// The asset as a file holds it, without fields at their default.
    pub fn write(&self, asset: &AnyHandle) -> Result<Value> {
        (self.write)(&self.shape, asset)
    }
}

/// The component and asset types that a world's scene files can hold.
#[derive(Clone, Default)]
pub struct Registry {
    components: Vec<ComponentType>,
    sections: Vec<Section>,
}

impl Registry {
    /// The component types, in the order of registration.
    pub fn components(&self) -> impl Iterator<Item = &ComponentType> {
        self.components.iter()
    }

    /// The component type with this name.
    pub fn component(&self, name: &str) -> Option<&ComponentType> {
        self.components().find(|kind| kind.name() == name)
    }

    /// The asset sections, in the order of registration.
    pub fn sections(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter()
    }
}

impl World {
    /// Lets scene files hold a component under this name, in place of any earlier owner of the name.
    ///
    /// The type's doc comments, defaults and `#[schemars(range(..))]` limits go into the scene
    /// schema and are enforced on loading, and a misspelt field is an error with a suggestion.
    pub fn register<T: Component + Serialize + DeserializeOwned + JsonSchema>(&mut self, name: &str) {
        self.columns.index::<T>();
        let components = &mut self.registry.components;
        components.retain(|kind| kind.name() != name && kind.type_id != TypeId::of::<T>());
        components.push(ComponentType {
            name: name.into(),
            type_id: TypeId::of::<T>(),
            shape: Arc::new(Shape::of::<T>()),
            schema: SchemaGenerator::subschema_for::<T>,
            read: |shape, node, object| {
                if let Some(component) = node.read_checked(shape, T::check) {
                    object.add(component);
                }
            },
            assign: |shape, node, object| {
                if let Some((mut new, old)) = node.read_checked(shape, T::check).zip(object.get_mut::<T>()) {
                    new.keep_unsaved(old);
                    *old = new;
                }
            },
            validate: |shape, node| drop(node.read_checked(shape, T::check)),
            write: |shape, world, object| {
                let component = world.get::<T>(object).filter(|_| T::SAVED);
                if T::SAVED && component.is_none() && world.object(object).is_some_and(|object| object.has::<T>()) {
                    return Err(Error::new("it is running, and so would be left out; save inside `world.defer(..)`"));
                }
                component.map(|component| shape.write_checked(component, T::check)).transpose()
            },
            to_text: |world, object| world.get::<T>(object).map(serde_json::to_string),
            attach_text: |object, text| {
                crate::json::with_whole_numbers(text, |text| serde_json::from_str::<T>(text)).map(|new| object.add(new))
            },
            remove: |object| drop(object.remove::<T>()),
        });
        self.assets.set_registry(&self.registry);
    }

    /// Lets scene files define assets of this type by name, in a top-level section.
    pub fn register_section<T: Asset + Default + Serialize + DeserializeOwned + JsonSchema>(&mut self, name: &str) {
        fn typed<T: Asset>(asset: &AnyHandle) -> Handle<T> {
            asset.downcast().expect("a section is given assets of its own type")
        }

        let sections = &mut self.registry.sections;
        sections.retain(|section| section.name() != name && section.type_id != TypeId::of::<T>());
        sections.push(Section {
            name: name.into(),
            type_id: TypeId::of::<T>(),
            shape: Arc::new(Shape::of::<T>()),
            schema: SchemaGenerator::subschema_for::<T>,
            declare: |origin| Handle::with_origin(T::default(), origin).into(),
            read: |shape, node, asset| {
                let value = node.and_then(|node| node.read_checked(shape, T::check)).unwrap_or_default();
                typed::<T>(asset).edit(|old| *old = value);
            },
            assign: |shape, node, asset| {
                if let Some(value) = node.read_checked(shape, T::check) {
                    typed::<T>(asset).edit(|old| *old = value);
                }
            },
            to_text: |asset| serde_json::to_string(&*typed::<T>(asset).get()),
            write: |shape, asset| shape.write_checked(&*typed::<T>(asset).get(), T::check),
        });
        self.assets.set_registry(&self.registry);
    }

    /// The types that this world's scene files can hold.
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

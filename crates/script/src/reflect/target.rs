//! The root of a view: a component, an asset or the environment.

use std::any::TypeId;
use std::rc::Rc;
use std::sync::Arc;

use mlua::Lua;
use orogen_core::json::Shape;
use orogen_core::links::{self, Links};
use orogen_core::reflect::{self, Field, Key, Plain, Value};
use orogen_core::{
    AnyHandle, AssetType, Assets, ComponentType, Error, GameObject, Layer, Layers, Problem, Result, Section, World,
    suggest,
};
use orogen_scene::editing::assign_definition;
use orogen_scene::{Environment, Scenes};

use super::TypeSet;
use crate::fault::Outcome;
use crate::lock::lock;
use crate::values::reach;
use crate::vm::{Vm, confine};

#[derive(Clone, PartialEq)]
pub(crate) enum Target {
    /// An object, and the index of the component's type in the registry.
    Component(GameObject, usize),
    Asset(AnyHandle),
    Environment,
}

fn environment_shape() -> &'static Shape {
    static SHAPE: std::sync::LazyLock<&Shape> = std::sync::LazyLock::new(Shape::shared::<Environment>);
    &SHAPE
}

impl Target {
    /// Returns the target's name for error messages.
    #[inline]
    pub fn name<'w>(&self, world: &'w World) -> &'w str {
        match self {
            Self::Component(_, place) => world.registry().component_at(*place).map_or("component", ComponentType::name),
            Self::Asset(asset) => asset.asset_type().kind,
            Self::Environment => "environment",
        }
    }

    pub fn place_of(world: &World, name: &str) -> Outcome<usize> {
        let known = || world.registry().components().map(ComponentType::name);
        let unknown = || format!("there is no component `{name:.80}`{}", suggest(name, known()));
        Ok(world.registry().place_of(name).ok_or_else(unknown)?)
    }

    pub fn component<'w>(world: &'w World, name: &str) -> Outcome<&'w ComponentType> {
        Self::component_at(world, Self::place_of(world, name)?)
    }

    fn component_at(world: &World, place: usize) -> Outcome<&ComponentType> {
        Ok(world.registry().component_at(place).ok_or("the component's type is no longer registered")?)
    }

    pub fn section<'w>(world: &'w World, asset: &AnyHandle) -> Outcome<&'w Section> {
        let no_fields = || format!("a {} has no fields that a script can use", asset.asset_type().kind);
        Ok(world.registry().section_of(asset).ok_or_else(no_fields)?)
    }

    pub(super) fn described(&self, vm: &Vm, world: &World) -> Outcome<Arc<TypeSet>> {
        let mut all = lock(&vm.described);
        let mut of = |key, schema: &dyn Fn(&mut _) -> _| {
            all.entry(key).or_insert_with(|| TypeSet::of(|generator| vec![schema(generator)]).into()).clone()
        };
        match self {
            Self::Component(_, place) => {
                Self::component_at(world, *place).map(|it| of(it.rust_type(), &|generator| it.schema(generator)))
            }
            Self::Asset(asset) => {
                Self::section(world, asset).map(|it| of(it.asset_type(), &|generator| it.schema(generator)))
            }
            Self::Environment => Ok(of(TypeId::of::<Environment>(), &|it| it.subschema_for::<Environment>())),
        }
    }

    /// Calls `look` with the target's fields, if it exists and has any.
    #[inline(always)]
    pub(super) fn look<R>(&self, world: &World, look: impl FnOnce(&dyn Field) -> R) -> Option<R> {
        match self {
            Self::Component(object, place) => world.registry().component_at(*place)?.fields(world, *object).map(look),
            Self::Asset(asset) => Some(world.registry().section_of(asset)?.look(asset, look)),
            Self::Environment => Some(look(world.environment())),
        }
    }

    /// Sets one field in place. See [`reflect::set`].
    #[inline]
    pub(super) fn set_field(&self, world: &mut World, path: &[Key], new: &Plain) -> bool {
        match self {
            Self::Component(object, place) => world.set_field(*object, *place, path, new),
            Self::Asset(asset) => world.registry().section_of(asset).is_some_and(|it| it.set_field(asset, path, new)),
            Self::Environment => reflect::set(world.environment_mut(), environment_shape(), path, new, |_| true),
        }
    }

    /// Returns a copy of the value at `path`, with layers replaced by their names.
    pub(super) fn read(&self, vm: &Vm, world: &mut World, path: &[Key]) -> Outcome<Option<Value>> {
        let Some(value) = self.look(world, |fields| fields.value_at(path)) else {
            return Err(match self {
                Self::Component(object, _) => {
                    format!("{} no longer has a `{}`", reach(world, *object)?.describe(), self.name(world)).into()
                }
                Self::Asset(asset) => Self::section(world, asset).err().unwrap_or_else(|| "it has no fields".into()),
                Self::Environment => "it has no fields".into(),
            });
        };
        let Some(mut value) = value? else {
            // The path may index a layer mask, which scripts see as a list of names.
            let Some((key @ Key::Index(_), outer)) = path.split_last() else { return Ok(None) };
            let is_list = self.look(world, |it| it.at(outer).is_some_and(|it| it.form() != reflect::Form::Whole));
            let names = if is_list == Some(true) { None } else { self.read(vm, world, outer)? };
            return Ok(names.and_then(|names| names.get(*key).cloned()));
        };
        value.replace_references(&mut |reference| world.layers.names(reference));
        vm.budget.charge(100 + 8 * value.count());
        Ok(Some(value))
    }

    /// Replaces the target's fields, with the same checks as for a scene file. After an error the target is unchanged.
    pub(super) fn write(&self, vm: &Vm, world: &mut World, fields: &Value, is_new: bool) -> Outcome {
        let names = Names { lua: vm.lua.clone(), store: world.assets.clone(), layers: world.layers.clone() };
        let written = links::scope(Rc::new(names), || -> Outcome<Result> {
            Ok(match self {
                Self::Component(object, place) => {
                    let (kind, mut object) = (Self::component_at(world, *place)?.clone(), reach(world, *object)?);
                    if is_new { kind.attach(&mut object, fields) } else { kind.assign(&mut object, fields) }
                }
                Self::Asset(asset) => assign_definition(Self::section(world, asset)?, asset, fields),
                Self::Environment => {
                    environment_shape().read_value(fields, |_| Ok(())).map(|new| *world.environment_mut() = new)
                }
            })
        })?;
        let placed = |Problem { place, message, .. }: &Problem| {
            from_one(&format!("`{}{}{place}`: {message}", self.name(world), if place.is_empty() { "" } else { "." }))
        };
        Ok(written.map_err(|error| error.problems().iter().map(placed).collect::<Vec<_>>().join("; "))?)
    }
}

/// Rewrites the list indices in a message, as in `layers[0]`, to count from 1 as Luau's do.
fn from_one(message: &str) -> String {
    let mut pieces = message.split('[');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let follows_name = text.ends_with(|letter: char| letter.is_ascii_lowercase() || letter == ']');
        match piece.split_once(']').map(|(place, rest)| (place.parse::<u32>(), rest)) {
            Some((Ok(place), rest)) if follows_name => text += &format!("[{}]{rest}", u64::from(place) + 1),
            _ => text += &format!("[{piece}"),
        }
    }
    text
}

/// Resolves the strings that a script passes for an asset, an object or a layer.
struct Names {
    lua: Lua,
    store: Assets,
    layers: Layers,
}

impl Links for Names {
    fn asset(&self, asset_type: AssetType, name: &str, options: &str) -> Result<AnyHandle> {
        confine(&self.lua, &self.store, name).map_err(|fault| fault.problem())?;
        if options.is_empty() {
            asset_type.load(&self.store, name)
        } else {
            asset_type.find(&self.store, (name, options), &self.store.root(), &Vec::new)
        }
    }

    fn store(&self) -> Option<&Assets> {
        Some(&self.store)
    }

    fn object(&self, _: &str) -> Result<GameObject> {
        Err(Error::new("expected an object, found a string; `world.find` finds one"))
    }

    fn layer(&self, name: &str) -> Result<Layer> {
        self.layers.get(name)
    }
}

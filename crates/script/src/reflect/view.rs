//! Views: a script's references to a component, an asset or the environment, or to a part of one.
//!
//! A view holds only a path, and no data. So it is never out of date, and writing to `light.color` or
//! `terrain.layers[2].name` changes the real value. This file has the general path, which works on a copy of the
//! target.

use mlua::{FromLua, IntoLua, Lua};
use orogen_core::links::Reference;
use orogen_core::reflect::{Key, Plain, Value};
use orogen_core::{AnyHandle, GameObject, ObjectRef, World, suggest};
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::convert::Converter;
use super::{Target, Type, TypeSet};
use crate::api::Owner;
use crate::direct::{Atom, Raw, Reply, Tagged, indirect, tagged};
use crate::fault::Outcome;
use crate::values::{expected, kind_of};
use crate::vm::{Host, Vm};

const MAX_VALUES: usize = 10_000_000;

/// A [`Key`] that owns its name.
#[derive(Clone, PartialEq)]
pub(crate) enum Step {
    Name(SmolStr),
    Index(usize),
}

impl Step {
    pub fn of(key: &mlua::Value) -> Outcome<Self> {
        match key {
            mlua::Value::String(key) => Ok(Self::Name(key.to_string_lossy().into())),
            mlua::Value::Integer(at @ 1..) => Ok(Self::Index(*at as usize - 1)),
            other => Err(format!("expected a field's name or a place from 1, found {}", kind_of(other)).into()),
        }
    }

    pub fn atom(&self, host: &Host) -> Atom {
        if let Self::Name(name) = self { host.names().atom(name) } else { Atom::OTHER }
    }

    #[inline]
    pub fn key(&self) -> Key<'_> {
        match self {
            Self::Name(name) => Key::Name(name),
            Self::Index(at) => Key::Index(*at),
        }
    }
}

impl From<Key<'_>> for Step {
    #[inline(always)]
    fn from(key: Key) -> Self {
        /// The longest name that a `SmolStr` stores inline.
        const SHORT: usize = 22;

        match key {
            Key::Name(name) if name.len() <= SHORT => Self::Name(SmolStr::new_inline(name)),
            Key::Name(name) => Self::Name(name.into()),
            Key::Index(at) => Self::Index(at),
        }
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct View {
    pub target: Target,
    pub(super) path: SmallVec<[Step; 2]>,
}

impl View {
    #[inline]
    pub fn of(target: Target) -> Self {
        Self { target, path: SmallVec::new() }
    }

    /// Returns a view of an object's component, if it has one. `place` is the type's index in the registry.
    #[inline]
    pub fn of_component(object: ObjectRef, place: usize) -> Option<Self> {
        let is_there = object.world.registry().component_at(place)?.is_on(object);
        is_there.then(|| Self::of(Target::Component(object.id(), place)))
    }

    /// Returns the object, if this is a view of one of its components as a whole.
    #[inline]
    pub fn owner(&self) -> Option<GameObject> {
        if let (Target::Component(object, _), []) = (&self.target, &self.path[..]) { Some(*object) } else { None }
    }

    pub fn owner_of(value: &mlua::Value) -> Option<GameObject> {
        tagged::<Self>(value)?.owner()
    }

    /// Returns the asset, if this is a view of an asset as a whole.
    pub(super) fn asset(&self) -> Option<&AnyHandle> {
        if let (Target::Asset(asset), []) = (&self.target, &self.path[..]) { Some(asset) } else { None }
    }

    /// Returns the index of the API entry for a component's method or property.
    #[inline]
    pub fn member(&self, host: &Host, world: &World, name: Atom) -> Option<usize> {
        self.owner().and_then(|_| host.names().find(Owner::Component(self.target.name(world)), name))
    }

    #[inline(always)]
    pub fn below(&self, step: Step) -> Self {
        let mut path = if self.path.is_empty() { SmallVec::new() } else { self.path.clone() };
        path.push(step);
        Self { target: self.target.clone(), path }
    }

    #[inline(always)]
    pub(super) fn keys(&self) -> SmallVec<[Key<'_>; 4]> {
        self.path.iter().map(Step::key).collect()
    }

    /// Returns the view's path as a script would write it.
    pub fn describe(&self, world: &World) -> String {
        let steps = self.path.iter().map(|step| match step {
            Step::Name(name) => format!(".{name:.80}"),
            Step::Index(at) => format!("[{}]", at + 1),
        });
        [self.target.name(world).to_owned()].into_iter().chain(steps).collect()
    }

    /// Returns the type and the default of the viewed value. An unknown key in the path is an error.
    fn kind<'a>(
        &self,
        vm: &Vm,
        world: &World,
        types: &'a TypeSet,
    ) -> Outcome<(&'a Type, Option<&'a serde_json::Value>)> {
        let (mut kind, mut default) = (&types.roots[0], None);
        for (depth, step) in self.path.iter().enumerate() {
            let Step::Name(key) = step else {
                (kind, default) = (types.item(kind), None);
                continue;
            };
            default = types.members(kind).find(|member| member.name == *key).and_then(|it| it.default.as_ref());
            kind = types.field(kind, key).ok_or_else(|| {
                let methods = vm.bound().names(Owner::Component(self.target.name(world))).filter(|_| depth == 0);
                let hint = suggest(key, types.members(kind).map(|member| member.name.as_str()).chain(methods));
                let outer = Self { target: self.target.clone(), path: self.path[..depth].into() };
                format!("`{}` has no field `{key:.80}`{hint}", outer.describe(world))
            })?;
        }
        Ok((kind, default))
    }

    /// Calls `work` with the view's current value and its type.
    fn look<R>(&self, vm: &Vm, work: impl FnOnce(&Converter, &Value, &Type) -> Outcome<R>) -> Outcome<R> {
        let mut world = vm.world()?;
        let types = self.target.described(vm, &world)?;
        let (kind, default) = self.kind(vm, &world, &types)?;
        let value = self.read(vm, &mut world)?.map_or_else(|| Value::of(&default), Ok)?;
        work(&Converter { vm, types: &types }, &value, kind)
    }

    /// Returns a copy of the viewed value. It is an error if the value's container is gone.
    fn read(&self, vm: &Vm, world: &mut World) -> Outcome<Option<Value>> {
        let value = self.target.read(vm, world, &self.keys())?;
        if value.is_none() && self.path.len() > 1 {
            let outer = Self { target: self.target.clone(), path: self.path[..self.path.len() - 1].into() };
            let is_there =
                outer.reflected_length(world).is_some() || outer.read(vm, world)?.is_some_and(|it| it.has_parts());
            if !is_there {
                return Err(format!("there is no longer a `{}`", outer.describe(world)).into());
            }
        }
        Ok(value)
    }

    /// Returns the value to store when this view is assigned to a field: a reference for an asset, and otherwise a
    /// copy.
    pub(super) fn value(&self, vm: &Vm, world: &mut World) -> Outcome<Value> {
        match self.asset() {
            Some(asset) => Ok(Reference::Asset(asset.clone()).into()),
            None => {
                let value = self.read(vm, world)?.filter(Value::has_parts);
                Ok(value.ok_or_else(|| format!("there is no longer a `{}`", self.describe(world)))?)
            }
        }
    }

    pub fn snapshot(&self, vm: &Vm) -> Outcome<mlua::Value> {
        self.look(vm, |converter, value, kind| converter.whole(value, kind))
    }

    pub fn get(self, vm: &Vm) -> Outcome<mlua::Value> {
        let single = self.look(vm, |converter, value, kind| converter.single(value, kind))?;
        Ok(single.map_or_else(|| self.into_lua(&vm.lua), Ok)?)
    }

    pub fn length(&self, vm: &Vm) -> Outcome<usize> {
        self.look(vm, |_, value, _| Ok(value.items().len()))
    }

    /// Replaces the whole target, from a table of fields or from another view.
    pub fn fill(&self, vm: &Vm, world: &mut World, fields: &mlua::Value) -> Outcome {
        let types = self.target.described(vm, world)?;
        let value = match (fields, tagged::<Self>(fields)) {
            (mlua::Value::Nil, _) => Value::Table(Vec::new()),
            (_, Some(other)) if other.path.is_empty() => other.target.read(vm, world, &[])?.unwrap_or_default(),
            _ => Converter { vm, types: &types }.value(world, fields, &types.roots[0], 0, &mut { MAX_VALUES })?,
        };
        self.target.write(vm, world, &value, true)
    }

    /// Sets the viewed value. `nil` clears an optional field, removes a list item, and otherwise restores the default.
    pub fn set(&self, vm: &Vm, new: &mlua::Value) -> Outcome {
        let mut world = vm.world()?;
        if self.target.name(&world) == "script" {
            return Err("a script's fields are set on its table: `object.script.speed = 2`".into());
        }
        let types = self.target.described(vm, &world)?;
        let (kind, _) = self.kind(vm, &world, &types)?;
        let new = Converter { vm, types: &types }.value(&mut world, new, kind, 0, &mut { MAX_VALUES });
        let new = new.map_err(|fault| format!("`{}`: {}", self.describe(&world), fault.problem().message))?;
        let is_left_out = new == Value::Nil && !types.options(kind).contains(&&Type::Nil);
        let numbers: Option<Vec<_>> = new.items().iter().take(4).map(|it| Some(it.as_number()? as f32)).collect();
        if let Some(Ok(vector)) = numbers.map(<[f32; 3]>::try_from)
            && types.options(kind).contains(&&Type::Vector(3))
            && self.target.set_field(&mut world, &self.keys(), &Plain::Vector(vector))
        {
            return Ok(());
        }

        let mut all = self.target.read(vm, &mut world, &[])?.unwrap_or_default();
        let missing = || format!("there is no `{}` to set", self.describe(&world));
        put(&mut all, &self.keys(), new, is_left_out).ok_or_else(missing)?;
        self.target.write(vm, &mut world, &all, false)
    }

    /// Returns the current keys and values.
    pub fn entries(&self, vm: &Vm) -> Outcome<Vec<(mlua::Value, mlua::Value)>> {
        self.look(vm, |converter, value, kind| {
            let items = value.items().iter().enumerate().map(|(at, item)| (Key::Index(at), item));
            let fields = value.entries().iter().filter_map(|(key, field)| Some((Key::Name(key.as_str()?), field)));
            let entry = |(key, part): (Key, &Value)| {
                let (name, kind) = match key {
                    Key::Index(at) => ((at + 1).into_lua(&vm.lua)?, converter.types.item(kind)),
                    Key::Name(name) => {
                        (name.into_lua(&vm.lua)?, converter.types.field(kind, name).unwrap_or(&Type::Any))
                    }
                };
                Ok((name, converter.single(part, kind)?.map_or_else(|| self.below(key.into()).into_lua(&vm.lua), Ok)?))
            };
            items.chain(fields).filter(|(_, part)| **part != Value::Nil).map(entry).collect()
        })
    }
}

/// Puts `new` at the end of `path`. A field that is not there is added, and so is an item just past the end of a list.
fn put(value: &mut Value, path: &[Key], new: Value, is_left_out: bool) -> Option<()> {
    let Some((&key, rest)) = path.split_first() else {
        *value = new;
        return Some(());
    };
    let is_there = value.get(key).is_some();
    match (&mut *value, key) {
        _ if !rest.is_empty() => {}
        (Value::Table(fields), Key::Name(name)) if is_left_out => {
            fields.retain(|(known, _)| known.as_str() != Some(name));
            return Some(());
        }
        (Value::List(items), Key::Index(at)) if is_there && new == Value::Nil => {
            items.remove(at);
            return Some(());
        }
        (Value::Table(fields), Key::Name(name)) if !is_there => fields.push((name.to_owned().into(), Value::Nil)),
        (Value::List(items), Key::Index(at)) if at == items.len() => items.push(Value::Nil),
        _ => {}
    }
    put(value.get_mut(key)?, rest, new, is_left_out)
}

indirect!(View);

impl Tagged for View {
    fn of(raw: Raw) -> Option<Self> {
        if let Raw::View(view) = raw { Some(view.clone()) } else { None }
    }
}

impl FromLua for View {
    fn from_lua(value: mlua::Value, _: &Lua) -> mlua::Result<Self> {
        tagged(&value).ok_or_else(|| expected("a component or an asset", &value))
    }
}

impl IntoLua for View {
    fn into_lua(self, lua: &Lua) -> mlua::Result<mlua::Value> {
        Reply::View(self).into_lua(lua)
    }
}

//! A script's hold on a component, an asset or the environment, or on a part of one.
//!
//! It holds no data, only the way there. So it is never out of date, and writing to `light.color` or to
//! `terrain.layers[2].name` changes the real thing.

use std::fmt;
use std::rc::Rc;

use mlua::{FromLua, Function, IntoLua, Lua, MetaMethod, UserData, UserDataFields, UserDataMethods, Value};
use orogen_core::{GameObject, World, suggest};
use serde_json::Value as Json;

use super::convert::Converter;
use super::target::Tokens;
use super::{Described, Target, Type};
use crate::api::Owner;
use crate::fault::Outcome;
use crate::values::{expected, held, kind_of};
use crate::vm::Vm;

const MAX_VALUES: usize = 10_000_000;

#[derive(Clone, PartialEq)]
enum Step {
    Key(String),
    /// From 0.
    Item(usize),
}

impl Step {
    fn of(key: &Value) -> Outcome<Self> {
        match key {
            Value::String(key) => Ok(Self::Key(key.to_string_lossy())),
            Value::Integer(at @ 1..) => Ok(Self::Item(*at as usize - 1)),
            other => Err(format!("expected a field's name or a place from 1, found {}", kind_of(other)).into()),
        }
    }

    fn find<'a>(&self, json: &'a Json) -> Option<&'a Json> {
        match self {
            Self::Key(key) => json.get(key),
            Self::Item(at) => json.get(at),
        }
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct View {
    pub target: Target,
    path: Vec<Step>,
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.target.name())?;
        self.path.iter().try_for_each(|step| match step {
            Step::Key(key) => write!(f, ".{key:.80}"),
            Step::Item(at) => write!(f, "[{}]", at + 1),
        })
    }
}

impl View {
    pub fn of(target: Target) -> Self {
        Self { target, path: Vec::new() }
    }

    /// The object, if the value is one of its components.
    pub fn owner(value: &Value) -> Option<GameObject> {
        let view = value.as_userdata()?.borrow::<Self>().ok()?;
        if let (Target::Component(object, _), []) = (&view.target, &view.path[..]) { Some(*object) } else { None }
    }

    fn below(&self, step: Step) -> Self {
        Self { target: self.target.clone(), path: self.path.iter().cloned().chain([step]).collect() }
    }

    /// Its type and its default. It fails for a key that there cannot be.
    fn kind<'a>(&self, vm: &Vm, types: &'a Described) -> Outcome<(&'a Type, Option<&'a Json>)> {
        let (mut kind, mut default) = (&types.roots[0], None);
        for (depth, step) in self.path.iter().enumerate() {
            let Step::Key(key) = step else {
                (kind, default) = (types.item(kind), None);
                continue;
            };
            default = types.members(kind).find(|member| member.name == *key).and_then(|it| it.default.as_ref());
            kind = types.field(kind, key).ok_or_else(|| {
                let methods = vm.bound().names(Owner::Component(self.target.name())).filter(|_| depth == 0);
                let hint = suggest(key, types.members(kind).map(|member| member.name.as_str()).chain(methods));
                let outer = Self { target: self.target.clone(), path: self.path[..depth].to_vec() };
                format!("`{outer}` has no field `{key:.80}`{hint}")
            })?;
        }
        Ok((kind, default))
    }

    /// Calls `work` with its value as it is now, and its type.
    fn look<R>(&self, vm: &Vm, work: impl FnOnce(&Converter, &Json, &Type) -> Outcome<R>) -> Outcome<R> {
        let mut world = vm.world()?;
        let (types, tokens) = (self.target.described(vm, &world)?, Tokens::new(vm, &world));
        let (kind, default) = self.kind(vm, &types)?;
        let all = self.target.read(vm, &mut world, &tokens)?;
        let json = self.path.iter().try_fold(&all, |json, step| step.find(json)).or(default);
        work(&Converter { vm, types: &types, tokens: &tokens }, json.unwrap_or(&Json::Null), kind)
    }

    /// What it is as the value of another field. An asset is itself there, and all else a copy.
    pub(super) fn json(&self, vm: &Vm, world: &mut World, tokens: &Rc<Tokens>) -> Outcome<Json> {
        if let (Target::Asset(asset), []) = (&self.target, &self.path[..]) {
            return Ok(tokens.of_asset(asset.clone()).into());
        }
        let all = self.target.read(vm, world, tokens)?;
        Ok(self.path.iter().try_fold(&all, |json, step| step.find(json)).cloned().unwrap_or_default())
    }

    pub fn snapshot(&self, vm: &Vm) -> Outcome<Value> {
        self.look(vm, |converter, json, kind| converter.whole(json, kind))
    }

    fn get(self, vm: &Vm) -> Outcome<Value> {
        let single = self.look(vm, |converter, json, kind| converter.single(json, kind))?;
        Ok(single.map_or_else(|| self.into_lua(&vm.lua), Ok)?)
    }

    /// Makes the target anew from a table of fields, or from the fields of another.
    pub fn fill(&self, vm: &Vm, world: &mut World, fields: &Value) -> Outcome {
        let (types, tokens) = (self.target.described(vm, world)?, Tokens::new(vm, world));
        let converter = Converter { vm, types: &types, tokens: &tokens };
        let json = match (fields, held::<Self>(fields)) {
            (Value::Nil, _) => Json::Object(Default::default()),
            (_, Some(other)) if other.path.is_empty() => other.target.read(vm, world, &tokens)?,
            _ => converter.json(world, fields, &types.roots[0], 0, &mut { MAX_VALUES })?,
        };
        self.target.write(world, &tokens, &json, true)
    }

    /// `nil` clears a field that may be empty, takes an item out, and otherwise gives the default back.
    fn set(&self, vm: &Vm, value: &Value) -> Outcome {
        if matches!(&self.target, Target::Component(_, name) if &**name == "script") {
            return Err("a script's fields are set on its table: `object.script.speed = 2`".into());
        }
        let mut world = vm.world()?;
        let (types, tokens) = (self.target.described(vm, &world)?, Tokens::new(vm, &world));
        let (kind, _) = self.kind(vm, &types)?;
        let converter = Converter { vm, types: &types, tokens: &tokens };
        let new = converter.json(&mut world, value, kind, 0, &mut { MAX_VALUES });
        let new = new.map_err(|fault| format!("`{self}`: {}", fault.problem().message))?;
        let is_removed = new.is_null() && !types.options(kind).contains(&&Type::Nil);

        let mut all = self.target.read(vm, &mut world, &tokens)?;
        let mut json = &mut all;
        for (step, is_last) in self.path.iter().zip((1..).map(|count| count == self.path.len())) {
            json = match (step, json) {
                (Step::Key(key), Json::Object(fields)) if is_last && is_removed => {
                    fields.shift_remove(key);
                    return self.target.write(&mut world, &tokens, &all, false);
                }
                (Step::Item(at), Json::Array(items)) if is_last && new.is_null() && *at < items.len() => {
                    items.remove(*at);
                    return self.target.write(&mut world, &tokens, &all, false);
                }
                (Step::Key(key), json @ (Json::Object(_) | Json::Null)) => &mut json[key],
                (Step::Item(at), Json::Array(items)) if *at <= items.len() => {
                    items.resize(items.len().max(at + 1), Json::Null);
                    &mut items[*at]
                }
                _ => return Err(format!("there is no `{self}` to set").into()),
            };
        }
        *json = new;
        self.target.write(&mut world, &tokens, &all, false)
    }

    /// Its keys as they are now, each with its value.
    fn entries(&self, vm: &Vm) -> Outcome<Vec<(Value, Value)>> {
        self.look(vm, |converter, json, kind| {
            let items = json.as_array().into_iter().flatten().zip(0..).map(|(item, at)| (Step::Item(at), item));
            let fields = json.as_object().into_iter().flatten().map(|(key, field)| (Step::Key(key.clone()), field));
            let entry = |(step, json): (Step, &Json)| {
                let (key, kind) = match &step {
                    Step::Item(at) => ((at + 1).into_lua(&vm.lua)?, converter.types.item(kind)),
                    Step::Key(key) => {
                        (key.as_str().into_lua(&vm.lua)?, converter.types.field(kind, key).unwrap_or(&Type::Any))
                    }
                };
                Ok((key, converter.single(json, kind)?.map_or_else(|| self.below(step).into_lua(&vm.lua), Ok)?))
            };
            items.chain(fields).filter(|(_, json)| !json.is_null()).map(entry).collect()
        })
    }
}

impl UserData for View {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "Fields");
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        // A component's own methods and properties come before its fields.
        fn own(vm: &Vm, view: &View, step: &Step) -> Option<usize> {
            let (Target::Component(_, name), [], Step::Key(key)) = (&view.target, &view.path[..], step) else {
                return None;
            };
            vm.bound().find(Owner::Component(name), key)
        }

        methods.add_meta_function(MetaMethod::Index, |lua, (this, key): (Value, Value)| {
            let (vm, view, step) = (Vm::of(lua), Self::from_lua(this.clone(), lua)?, Step::of(&key)?);
            match own(&vm, &view, &step) {
                Some(entry) => vm.bound().entries[entry].get(this),
                None => Ok(view.below(step).get(&vm)?),
            }
        });
        methods.add_meta_function(MetaMethod::NewIndex, |lua, (this, key, value): (Value, Value, Value)| {
            let (vm, view, step) = (Vm::of(lua), Self::from_lua(this.clone(), lua)?, Step::of(&key)?);
            match own(&vm, &view, &step).map(|entry| &vm.bound().entries[entry]).filter(|entry| entry.is_property) {
                Some(entry) => entry.set((this, value)),
                None => Ok(view.below(step).set(&vm, &value)?),
            }
        });
        methods.add_meta_function(MetaMethod::Len, |lua, view: Self| {
            Ok(view.look(&Vm::of(lua), |_, json, _| Ok(json.as_array().map_or(0, Vec::len)))?)
        });
        methods.add_meta_function(MetaMethod::Iter, |lua, view: Self| -> mlua::Result<Function> {
            let mut entries = view.entries(&Vm::of(lua))?.into_iter();
            lua.create_function_mut(move |_, ()| Ok(entries.next().unwrap_or_default()))
        });
        methods
            .add_meta_method(MetaMethod::Eq, |_, this, other: Value| Ok(held::<Self>(&other).as_ref() == Some(this)));
        methods.add_meta_method(MetaMethod::ToString, |_, this, ()| Ok(this.to_string()));
    }
}

impl FromLua for View {
    fn from_lua(value: Value, _: &Lua) -> mlua::Result<Self> {
        held(&value).ok_or_else(|| expected("a component or an asset", &value))
    }
}

//! Converting between Luau values and reflected values, guided by the field's type.

use std::collections::BTreeMap;

use glam::Vec3;
use mlua::{IntoLua, Table};
use orogen_core::World;
use orogen_core::links::Reference;
use orogen_core::reflect::{Value, shortest};
use orogen_scene::Color;
use serde::Deserialize;

use super::{Target, Type, TypeSet, View};
use crate::direct::tagged;
use crate::fault::Outcome;
use crate::field::MAX_DEPTH;
use crate::values::{Id, Tint, Turn, V3, kind_of, number_in};
use crate::vm::Vm;

pub(super) struct Converter<'a> {
    pub vm: &'a Vm,
    pub types: &'a TypeSet,
}

impl Converter<'_> {
    /// Converts a value to Luau. Returns `None` for a list or a table.
    pub fn single(&self, value: &Value, kind: &Type) -> Outcome<Option<mlua::Value>> {
        let (lua, options) = (&self.vm.lua, self.types.options(kind));
        let color = options.contains(&&Type::Color).then(|| Color::deserialize(value).ok()).flatten();
        Ok(Some(match (value, color) {
            (_, Some(color)) => Tint(color).into_lua(lua)?,
            (Value::Bool(truth), _) => mlua::Value::Boolean(*truth),
            (Value::Text(text), _) => text.as_ref().into_lua(lua)?,
            (Value::Reference(Reference::Object(object)), _) => Id(*object).into_lua(lua)?,
            (Value::Reference(Reference::Asset(asset)), _) => View::of(Target::Asset(asset.clone())).into_lua(lua)?,
            (Value::List(all), _) if options.contains(&&Type::Vector(all.len())) => {
                let part = |at: usize| all.get(at).and_then(Value::as_number).unwrap_or_default() as f32;
                V3(Vec3::new(part(0), part(1), part(2))).into_lua(lua)?
            }
            (Value::List(_) | Value::Table(_), _) => return Ok(None),
            (other, _) => other.as_number().into_lua(lua)?,
        }))
    }

    /// Converts a value to Luau, copying lists and tables recursively.
    pub fn whole(&self, value: &Value, kind: &Type) -> Outcome<mlua::Value> {
        if let Some(single) = self.single(value, kind)? {
            return Ok(single);
        }
        let table = self.vm.lua.create_table()?;
        for (at, item) in (1..).zip(value.items()) {
            table.raw_seti(at, self.whole(item, self.types.item(kind))?)?;
        }
        for (key, field) in value.entries() {
            let kind = self.types.field(kind, key.as_str().unwrap_or_default()).unwrap_or(&Type::Any);
            table.raw_set(self.whole(key, &Type::Any)?, self.whole(field, kind)?)?;
        }
        Ok(mlua::Value::Table(table))
    }

    /// Converts a Luau value. `left` limits the number of values, as a few tables that each hold the next twice expand
    /// to billions.
    pub fn value(
        &self,
        world: &mut World,
        given: &mlua::Value,
        kind: &Type,
        depth: usize,
        left: &mut usize,
    ) -> Outcome<Value> {
        *left = left.checked_sub(1).filter(|_| depth <= MAX_DEPTH).ok_or("the table holds itself, or is too large")?;
        self.vm.budget.charge(8);
        let number = |number: f64| {
            number
                .is_finite()
                .then(|| Value::of_number(number))
                .ok_or_else(|| format!("the number is not finite but {number}"))
        };
        let numbers =
            |all: &[f32]| all.iter().map(|&it| number(shortest(it))).collect::<Result<_, _>>().map(Value::List);
        Ok(match given {
            mlua::Value::Nil => Value::Nil,
            mlua::Value::Boolean(truth) => Value::Bool(*truth),
            mlua::Value::String(text) => text.to_string_lossy().into(),
            mlua::Value::LightUserData(pointer) => Reference::Object(Id::of(*pointer)).into(),
            mlua::Value::Vector(vector) => {
                let count = if self.types.options(kind).contains(&&Type::Vector(2)) { 2 } else { 3 };
                numbers(&V3::of(*vector).to_array()[..count])?
            }
            mlua::Value::Table(table) => self.table(world, table, kind, depth, left)?,
            _ if number_in(given).is_some() && self.wants_text(kind) => {
                self.vm.lua.coerce_string(given.clone())?.map(|text| text.to_string_lossy()).unwrap_or_default().into()
            }
            _ if let Some(it) = number_in(given) => number(it)?,
            _ if let Some(view) = tagged::<View>(given) => view.value(self.vm, world)?,
            _ if let Some(Tint(color)) = tagged(given) => {
                numbers(&color.to_vec4().to_array()[..if color.a == 1.0 { 3 } else { 4 }])?
            }
            _ if let Some(Turn(turn)) = tagged(given) => numbers(&orogen_core::to_euler_degrees(turn).to_array())?,
            _ => return Err(format!("a field cannot hold {}", kind_of(given)).into()),
        })
    }

    fn wants_text(&self, kind: &Type) -> bool {
        matches!(self.types.options(kind)[..], [Type::String] | [Type::String, Type::Nil] | [Type::Nil, Type::String])
    }

    fn table(&self, world: &mut World, table: &Table, kind: &Type, depth: usize, left: &mut usize) -> Outcome<Value> {
        let (mut items, mut fields) = (BTreeMap::new(), BTreeMap::new());
        for pair in table.pairs::<mlua::Value, mlua::Value>() {
            match pair? {
                (mlua::Value::Integer(at), item) => {
                    items.insert(at, self.value(world, &item, self.types.item(kind), depth + 1, left)?);
                }
                (mlua::Value::String(key), field) => {
                    let key = key.to_string_lossy();
                    let kind = self.types.field(kind, &key).unwrap_or(&Type::Any);
                    fields.insert(key, self.value(world, &field, kind, depth + 1, left)?);
                }
                (other, _) => return Err(format!("a field's table cannot have {} as a key", kind_of(&other)).into()),
            }
        }
        let is_list = || self.types.options(kind).iter().any(|option| matches!(option, Type::List(_)));
        match (items.is_empty(), fields.is_empty()) {
            (false, false) => Err("a field's table is either a list or has names as keys, not both".into()),
            (true, _) if !fields.is_empty() || !is_list() => {
                Ok(Value::Table(fields.into_iter().map(|(key, field)| (key.into(), field)).collect()))
            }
            _ => Ok(Value::List(items.into_values().collect())),
        }
    }
}

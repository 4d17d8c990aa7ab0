//! Luau values to and from the JSON of a field, going by its type.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::Vec3;
use mlua::{IntoLua, Table, Value};
use orogen_core::World;
use orogen_scene::Color;
use serde::Deserialize;
use serde_json::Value as Json;

use super::target::Tokens;
use super::{Described, Target, Type, View};
use crate::fault::Outcome;
use crate::field::{MAX_DEPTH, number_json, short};
use crate::values::{Id, Tint, Turn, V3, held, kind_of, number_in};
use crate::vm::Vm;

pub(super) struct Converter<'a> {
    pub vm: &'a Vm,
    pub types: &'a Described,
    pub tokens: &'a Rc<Tokens>,
}

impl Converter<'_> {
    /// The value, unless it is a list or a table.
    pub fn single(&self, json: &Json, kind: &Type) -> Outcome<Option<Value>> {
        let (lua, options) = (&self.vm.lua, self.types.options(kind));
        let color = options.contains(&&Type::Color).then(|| Color::deserialize(json).ok()).flatten();
        Ok(Some(match (json, color) {
            (_, Some(color)) => Tint(color).into_lua(lua)?,
            (Json::Null, _) => Value::Nil,
            (Json::Bool(truth), _) => Value::Boolean(*truth),
            (Json::Number(number), _) => number.as_f64().into_lua(lua)?,
            (Json::String(text), _) => match (Tokens::to_object(text), self.tokens.to_asset(text)) {
                (Some(object), _) => Id(object).into_lua(lua)?,
                (_, Some(asset)) => View::of(Target::Asset(asset)).into_lua(lua)?,
                _ => text.as_str().into_lua(lua)?,
            },
            (Json::Array(all), _) if options.contains(&&Type::Vector(all.len())) => {
                let part = |at: usize| all.get(at).and_then(Json::as_f64).unwrap_or_default() as f32;
                V3(Vec3::new(part(0), part(1), part(2))).into_lua(lua)?
            }
            _ => return Ok(None),
        }))
    }

    /// The value as plain tables.
    pub fn whole(&self, json: &Json, kind: &Type) -> Outcome<Value> {
        if let Some(single) = self.single(json, kind)? {
            return Ok(single);
        }
        let table = self.vm.lua.create_table()?;
        for (at, item) in (1..).zip(json.as_array().into_iter().flatten()) {
            table.raw_seti(at, self.whole(item, self.types.item(kind))?)?;
        }
        for (key, field) in json.as_object().into_iter().flatten() {
            table.raw_set(key.as_str(), self.whole(field, self.types.field(kind, key).unwrap_or(&Type::Any))?)?;
        }
        Ok(Value::Table(table))
    }

    /// `left` is how many more values there may be: a few tables that hold each other twice are billions.
    pub fn json(&self, world: &mut World, value: &Value, kind: &Type, depth: usize, left: &mut usize) -> Outcome<Json> {
        *left = left.checked_sub(1).filter(|_| depth <= MAX_DEPTH).ok_or("the table holds itself, or is too large")?;
        self.vm.budget.charge(8);
        let number = |number: f64| number_json(number).ok_or_else(|| format!("the number is not finite but {number}"));
        let numbers = |all: &[f32]| all.iter().map(|&part| number(short(part))).collect::<Result<Json, _>>();
        Ok(match value {
            Value::Nil => Json::Null,
            Value::Boolean(truth) => (*truth).into(),
            Value::String(text) => text.to_string_lossy().into(),
            Value::LightUserData(pointer) => Tokens::of_object(Id::of(*pointer)).into(),
            Value::Vector(vector) => {
                let count = if self.types.options(kind).contains(&&Type::Vector(2)) { 2 } else { 3 };
                numbers(&V3::of(*vector).to_array()[..count])?
            }
            Value::Table(table) => self.table(world, table, kind, depth, left)?,
            _ => match (number_in(value), held(value), held(value), held::<View>(value)) {
                (Some(it), ..) => number(it)?,
                (_, Some(Tint(color)), ..) => {
                    numbers(&color.to_vec4().to_array()[..if color.a == 1.0 { 3 } else { 4 }])?
                }
                (_, _, Some(Turn(turn)), _) => numbers(&orogen_core::to_euler_degrees(turn).to_array())?,
                (.., Some(view)) => view.json(self.vm, world, self.tokens)?,
                _ => return Err(format!("a field cannot hold {}", kind_of(value)).into()),
            },
        })
    }

    fn table(&self, world: &mut World, table: &Table, kind: &Type, depth: usize, left: &mut usize) -> Outcome<Json> {
        let (mut items, mut fields) = (BTreeMap::new(), BTreeMap::new());
        for pair in table.pairs::<Value, Value>() {
            match pair? {
                (Value::Integer(at), item) => {
                    items.insert(at, self.json(world, &item, self.types.item(kind), depth + 1, left)?);
                }
                (Value::String(key), field) => {
                    let key = key.to_string_lossy();
                    let kind = self.types.field(kind, &key).unwrap_or(&Type::Any);
                    fields.insert(key, self.json(world, &field, kind, depth + 1, left)?);
                }
                (other, _) => return Err(format!("a field's table cannot have {} as a key", kind_of(&other)).into()),
            }
        }
        let is_list = || self.types.options(kind).iter().any(|option| matches!(option, Type::List(_)));
        match (items.is_empty(), fields.is_empty()) {
            (false, false) => Err("a field's table is either a list or has names as keys, not both".into()),
            (true, _) if !fields.is_empty() || !is_list() => Ok(fields.into_iter().collect()),
            _ => Ok(items.into_values().collect()),
        }
    }
}

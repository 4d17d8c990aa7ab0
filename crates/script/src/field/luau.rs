//! Fields to and from Luau.

use mlua::{FromLua, IntoLua, Lua, Table, UserData, Value};
use orogen_core::GameObject;

use super::{FieldKind, FieldValue};
use crate::direct::{indirect, tagged};
use crate::values::{Id, Tint, Turn, V3, held, kind_of, number_in};

/// The deepest nesting of tables. A cyclic table exceeds it.
pub(crate) const MAX_DEPTH: usize = 32;
const MAX_VALUES: usize = 1_000_000;

/// The marker that `field.object()` and `field.objects()` return: a default that only declares a field's kind.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Declared {
    Object,
    Objects,
}

impl UserData for Declared {}

indirect!(Declared);

impl Declared {
    pub fn kind(self) -> FieldKind {
        match self {
            Self::Object => FieldKind::Object,
            Self::Objects => FieldKind::List(Box::new(FieldKind::Object)),
        }
    }
}

impl FieldValue {
    /// Copies a Luau value, without running any Luau. The error describes the part that is not plain data.
    pub(crate) fn read(value: &Value) -> Result<Self, String> {
        read(value, 0, &mut { MAX_VALUES })
    }

    /// A copy that leaves out what is not plain data, such as functions, scripts and metatables. `None` if nothing is
    /// left.
    pub(crate) fn read_plain_part(value: &Value) -> Option<Self> {
        read_plain_part(value, &mut Vec::new(), &mut { MAX_VALUES })
    }

    /// Whether this is nil or a reference to no object. The two are the same outside a list.
    pub(crate) fn is_nil(&self) -> bool {
        matches!(self, Self::Nil | Self::Object(GameObject::NONE))
    }

    pub(crate) fn to_luau(&self, lua: &Lua) -> mlua::Result<Value> {
        let table = |pairs: &mut dyn Iterator<Item = (mlua::Result<Value>, mlua::Result<Value>)>| {
            let table = lua.create_table()?;
            for (key, value) in pairs {
                table.raw_set(key?, value?)?;
            }
            Ok(Value::Table(table))
        };
        // In a list or as a key, a missing object is not turned into nil, so that it keeps its place.
        let item =
            |item: &Self| if let Self::Object(object) = item { Id(*object).into_lua(lua) } else { item.to_luau(lua) };
        match self {
            Self::Nil | Self::Object(GameObject::NONE) => Ok(Value::Nil),
            Self::Boolean(truth) => truth.into_lua(lua),
            Self::Number(number) => number.into_lua(lua),
            Self::String(text) => text.as_str().into_lua(lua),
            Self::Vector(vector) => V3(*vector).into_lua(lua),
            Self::Color(color) => Tint(*color).into_lua(lua),
            Self::Rotation(turn) => Turn(*turn).into_lua(lua),
            Self::Object(object) => Id(*object).into_lua(lua),
            Self::List(items) => table(&mut (1_usize..).zip(items).map(|(at, it)| (at.into_lua(lua), item(it)))),
            Self::Table(all) => table(&mut all.iter().map(|(key, it)| (key.as_str().into_lua(lua), it.to_luau(lua)))),
            Self::Pairs(all) => table(&mut all.iter().map(|(key, it)| (item(key), it.to_luau(lua)))),
        }
    }
}

fn read(value: &Value, depth: usize, left: &mut usize) -> Result<FieldValue, String> {
    *left = left.checked_sub(1).ok_or_else(|| format!("more than {MAX_VALUES} values"))?;
    let known = match value {
        Value::Nil => Some(FieldValue::Nil),
        Value::Boolean(truth) => Some((*truth).into()),
        Value::String(text) => Some((*text.to_str().map_err(|_| "a string that is not UTF-8")?).into()),
        Value::Vector(vector) => Some(V3::of(*vector).into()),
        Value::LightUserData(pointer) => Some(Id::of(*pointer).into()),
        Value::Table(table) => Some(read_table(table, depth, left)?),
        Value::UserData(_) => match held(value) {
            Some(Declared::Object) => Some(GameObject::NONE.into()),
            Some(Declared::Objects) => Some(FieldValue::List(Vec::new())),
            None => tagged(value).map(|Tint(it)| it.into()).or_else(|| tagged(value).map(|Turn(it)| it.into())),
        },
        other => number_in(other).map(Into::into),
    };
    known.ok_or_else(|| kind_of(value))
}

fn read_table(table: &Table, depth: usize, left: &mut usize) -> Result<FieldValue, String> {
    if table.has_metatable() {
        return Err("a script, or another table with a metatable".into());
    } else if depth >= MAX_DEPTH {
        return Err(format!("a table that holds itself, or is more than {MAX_DEPTH} deep"));
    }
    let mut pairs = Vec::new();
    for pair in table.pairs::<Value, Value>() {
        let (key, value) = pair.map_err(|error| error.to_string())?;
        if key.is_table() || key.is_userdata() {
            return Err(format!("{} as a key", kind_of(&key)));
        }
        pairs.push((read(&key, depth, left)?, read(&value, depth + 1, left)?));
    }
    Ok(of_pairs(pairs))
}

/// Copies the parts of a value that are plain data. `above` holds the enclosing tables.
fn read_plain_part(value: &Value, above: &mut Vec<Table>, left: &mut usize) -> Option<FieldValue> {
    let Value::Table(table) = value else { return read(value, 0, left).ok() };
    let is_script = table.has_metatable() && matches!(table.raw_get("object"), Ok(Value::LightUserData(_)));
    *left = left.checked_sub(1)?;
    if is_script || above.len() >= MAX_DEPTH || above.contains(table) {
        return None;
    }
    above.push(table.clone());
    let (mut pairs, mut is_whole) = (Vec::new(), !table.has_metatable());
    for (key, value) in table.pairs::<Value, Value>().flatten() {
        let key = (!key.is_table() && !key.is_userdata()).then(|| read(&key, 0, left).ok()).flatten();
        match key.and_then(|key| Some((key, read_plain_part(&value, above, left)?))) {
            Some(pair) => pairs.push(pair),
            None => is_whole = false,
        }
    }
    above.pop();
    (is_whole || !pairs.is_empty()).then(|| of_pairs(pairs))
}

fn of_pairs(mut pairs: Vec<(FieldValue, FieldValue)>) -> FieldValue {
    let count = pairs.len() as f64;
    let place = |key: &FieldValue| key.as_number().filter(|at| at.fract() == 0.0 && (1.0..=count).contains(at));
    if pairs.iter().all(|(key, _)| place(key).is_some()) {
        pairs.sort_by_key(|(key, _)| place(key).map(|at| at as usize));
        FieldValue::List(pairs.into_iter().map(|(_, item)| item).collect())
    } else if pairs.iter().all(|(key, _)| matches!(key, FieldValue::String(_))) {
        let named = |(key, value)| if let FieldValue::String(key) = key { Some((key, value)) } else { None };
        FieldValue::Table(pairs.into_iter().filter_map(named).collect())
    } else {
        // Sort, so that equal tables give equal values whatever order they were filled in.
        pairs.sort_by_cached_key(|(key, _)| format!("{key:?}"));
        FieldValue::Pairs(pairs)
    }
}

impl IntoLua for FieldValue {
    fn into_lua(self, lua: &Lua) -> mlua::Result<Value> {
        self.to_luau(lua)
    }
}

impl FromLua for FieldValue {
    fn from_lua(value: Value, _: &Lua) -> mlua::Result<Self> {
        Self::read(&value).map_err(|found| mlua::Error::runtime(format!("expected plain data, found {found}")))
    }
}

//! The engine's small types as Luau values.

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use mlua::{FromLua, IntoLua, LightUserData, Lua, Value, Vector};
use orogen_core::{GameObject, Object, World};
use orogen_scene::Color;
use serde::Deserialize;

use crate::direct::{Raw, Reply, Tagged, tagged};
use crate::fault::Outcome;
use crate::object_ids;
use crate::reflect::View;

/// Returns the name of a value's type for error messages.
pub(crate) fn kind_of(value: &Value) -> String {
    match value {
        Value::Nil => "nil".into(),
        Value::Integer(_) => "a number".into(),
        Value::LightUserData(_) => "an object".into(),
        Value::UserData(_) if tagged::<Tint>(value).is_some() => "a colour".into(),
        Value::UserData(_) if tagged::<Turn>(value).is_some() => "a rotation".into(),
        Value::UserData(_) => "a value of the engine's".into(),
        other => format!("a {}", other.type_name()),
    }
}

pub(crate) fn expected(wanted: &str, found: &Value) -> mlua::Error {
    let found = kind_of(found);
    let hint = if (wanted, &*found) == ("a vector", "a number") { "; use `vector.create(x, y, z)`" } else { "" };
    mlua::Error::RuntimeError(format!("expected {wanted}, found {found}{hint}"))
}

fn not_finite(what: &str, value: impl std::fmt::Display) -> mlua::Error {
    mlua::Error::RuntimeError(format!("the {what} is not finite but {value}; was something divided by 0?"))
}

/// The value of a userdata that mlua made, if it is of this type.
pub(crate) fn held<T: Clone + 'static>(value: &Value) -> Option<T> {
    Some(T::clone(&*value.as_userdata()?.borrow::<T>().ok()?))
}

/// An object. As an argument, one of its components is accepted too.
#[derive(Clone, Copy)]
pub(crate) struct Id(pub GameObject);

impl Id {
    pub fn of(pointer: LightUserData) -> GameObject {
        object_ids::from_pointer(pointer.0)
    }
}

impl IntoLua for Id {
    #[inline]
    fn into_lua(self, _: &Lua) -> mlua::Result<Value> {
        Ok(Value::LightUserData(LightUserData(object_ids::to_pointer(self.0))))
    }
}

impl FromLua for Id {
    #[inline]
    fn from_lua(value: Value, _: &Lua) -> mlua::Result<Self> {
        match value {
            Value::LightUserData(pointer) => Ok(Self(Self::of(pointer))),
            other => View::owner_of(&other).map(Self).ok_or_else(|| expected("an object (a method takes `:`)", &other)),
        }
    }
}

pub(crate) fn ids(objects: impl Iterator<Item = GameObject>) -> Vec<Id> {
    objects.map(Id).collect()
}

/// A `vector`. As an argument it is finite.
#[derive(Clone, Copy)]
pub(crate) struct V3(pub Vec3);

impl V3 {
    pub fn of(vector: Vector) -> Vec3 {
        Vec3::new(vector.x(), vector.y(), vector.z())
    }

    pub fn flat(vector: Vec2) -> Self {
        Self(vector.extend(0.0))
    }

    /// Returns the point's X and Z.
    pub fn on_map(self) -> Vec2 {
        self.0.xz()
    }
}

impl IntoLua for V3 {
    #[inline]
    fn into_lua(self, _: &Lua) -> mlua::Result<Value> {
        Ok(Value::Vector(Vector::new(self.0.x, self.0.y, self.0.z)))
    }
}

impl FromLua for V3 {
    #[inline]
    fn from_lua(value: Value, _: &Lua) -> mlua::Result<Self> {
        match value {
            Value::Vector(vector) if Self::of(vector).is_finite() => Ok(Self(Self::of(vector))),
            Value::Vector(vector) => Err(not_finite("vector", Self::of(vector))),
            other => Err(expected("a vector", &other)),
        }
    }
}

/// A finite number, as an argument.
#[derive(Clone, Copy)]
pub(crate) struct Real(pub f32);

impl FromLua for Real {
    fn from_lua(value: Value, _: &Lua) -> mlua::Result<Self> {
        let number = number_in(&value).ok_or_else(|| expected("a number", &value))? as f32;
        if number.is_finite() { Ok(Self(number)) } else { Err(not_finite("number", number)) }
    }
}

/// A finite number in double precision, as an argument: a coordinate.
#[derive(Clone, Copy)]
pub(crate) struct Precise(pub f64);

impl FromLua for Precise {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        let number = number_in(&value).unwrap_or_default();
        Real::from_lua(value, lua).map(|_| Self(number))
    }
}

/// A finite number that is not negative, as an argument: a length or a duration.
#[derive(Clone, Copy)]
pub(crate) struct Amount(pub f32);

impl FromLua for Amount {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        let Real(number) = Real::from_lua(value, lua)?;
        let refusal = || mlua::Error::RuntimeError(format!("the number must be 0 or more, not {number}"));
        (number >= 0.0).then_some(Self(number)).ok_or_else(refusal)
    }
}

/// Returns a value's number. mlua represents a whole number as an integer, though Luau has only one number type.
pub(crate) fn number_in(value: &Value) -> Option<f64> {
    match *value {
        Value::Integer(whole) => Some(whole as f64),
        Value::Number(number) => Some(number),
        _ => None,
    }
}

/// A `Color`. As an argument, `"#rrggbb"` and a vector of linear light are accepted too.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Tint(pub Color);

impl FromLua for Tint {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        match &value {
            Value::Vector(_) => Ok(Self(V3::from_lua(value, lua)?.0.into())),
            Value::String(hex) => Color::deserialize(serde_json::Value::from(hex.to_string_lossy()))
                .map(Self)
                .map_err(mlua::Error::runtime),
            _ => tagged(&value).ok_or_else(|| expected("a colour", &value)),
        }
    }
}

impl Tagged for Tint {
    fn of(raw: Raw) -> Option<Self> {
        if let Raw::Color(it) = raw { Some(Self(it)) } else { None }
    }
}

impl IntoLua for Tint {
    fn into_lua(self, lua: &Lua) -> mlua::Result<Value> {
        Reply::Color(self.0).into_lua(lua)
    }
}

/// A `Rotation`. As an argument, a vector of Euler angles in degrees is accepted too.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Turn(pub Quat);

impl FromLua for Turn {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        match value {
            Value::Vector(_) => Ok(Self(orogen_core::euler_degrees(V3::from_lua(value, lua)?.0))),
            other => tagged(&other).ok_or_else(|| expected("a rotation, or a vector of degrees", &other)),
        }
    }
}

impl Tagged for Turn {
    fn of(raw: Raw) -> Option<Self> {
        if let Raw::Rotation(it) = raw { Some(Self(it)) } else { None }
    }
}

impl IntoLua for Turn {
    fn into_lua(self, lua: &Lua) -> mlua::Result<Value> {
        Reply::Rotation(self.0).into_lua(lua)
    }
}

#[inline]
pub(crate) fn reach(world: &mut World, object: GameObject) -> Outcome<Object<'_>> {
    Ok(world.object_mut(object).ok_or("the object was destroyed; `object.exists` tells beforehand")?)
}

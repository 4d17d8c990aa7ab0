//! Reading and writing one field of a view in place, for direct calls.

use glam::Vec3;
use orogen_core::World;
use orogen_core::links::Reference;
use orogen_core::reflect::{Field, Form, Key, Plain, Value, shortest};

use super::{Step, Target, View};
use crate::direct::{Raw, Reply};

/// A field's value, or `Parts` for a record or a list.
enum Found {
    Parts,
    Number(f32),
    Vector(Vec3),
    Color([f32; 4]),
    Value(Value),
}

#[inline(always)]
fn plain(field: &dyn Field) -> Option<Found> {
    Some(match field.form() {
        Form::Record | Form::List(_) => Found::Parts,
        Form::Number(number) => Found::Number(number),
        Form::Vector(parts) => Found::Vector(Vec3::new(parts[0], parts[1], *parts.get(2).unwrap_or(&0.0))),
        Form::Color(channels) => Found::Color(*channels),
        Form::Whole => Found::Value(field.to_value().ok()?),
    })
}

impl View {
    /// Reads the field under `key`. Returns `None` if it is not reflected, or its schema is needed to convert it.
    #[inline(always)]
    pub fn get_plain(&self, world: &World, key: Key) -> Option<Reply> {
        // A view is large, so it is faster to build it outside the closure.
        let found = self.target.look(world, |root| self.reflected(root)?.field(key).map(plain))??;
        Some(match found? {
            Found::Parts => Reply::View(self.below(Step::from(key))),
            Found::Number(number) => Reply::Number(shortest(number)),
            Found::Vector(vector) => Reply::Vector(vector),
            Found::Color(channels) => Reply::Color(channels.into()),
            Found::Value(Value::Nil) => Reply::Nil,
            Found::Value(Value::Bool(truth)) => Reply::Bool(truth),
            // A string that starts with `#` may be a colour, which only the schema can tell.
            Found::Value(Value::Text(text)) if !text.starts_with('#') => Reply::Text(text),
            Found::Value(Value::Reference(Reference::Object(object))) => Reply::Object(object),
            Found::Value(Value::Reference(Reference::Asset(asset))) => Reply::View(Self::of(Target::Asset(asset))),
            Found::Value(other) => Reply::Number(other.as_number()?),
        })
    }

    /// Sets the field under `key` in place, and returns whether it did. Both the field and `new` must be simple values,
    /// and the result must be valid.
    #[inline(always)]
    pub fn set_plain(&self, world: &mut World, key: Key, new: Raw) -> bool {
        let new = match new {
            Raw::Vector(vector) => Plain::Vector(vector.to_array()),
            Raw::Color(color) => Plain::Color(color.to_vec4().to_array()),
            Raw::Nil => Plain::Value(Value::Nil),
            Raw::Bool(truth) => Plain::Value(Value::Bool(truth)),
            Raw::Number(number) if number.is_finite() => Plain::Number(number),
            Raw::Text(text) => Plain::Value(text.to_owned().into()),
            Raw::Object(object) => Plain::Value(Reference::Object(object).into()),
            Raw::View(view) if let Some(asset) = view.asset() => Plain::Value(Reference::Asset(asset.clone()).into()),
            _ => return false,
        };
        if self.path.is_empty() {
            return self.target.set_field(world, &[key], &new);
        }
        if let [outer] = &self.path[..] {
            return self.target.set_field(world, &[outer.key(), key], &new);
        }
        let mut path = self.keys();
        path.push(key);
        self.target.set_field(world, &path, &new)
    }

    /// Its length, if it is a reflected list.
    pub fn reflected_length(&self, world: &World) -> Option<usize> {
        let length =
            |root: &dyn Field| if let Form::List(length) = self.reflected(root)?.form() { Some(length) } else { None };
        self.target.look(world, length)?
    }

    #[inline]
    fn reflected<'a>(&self, root: &'a dyn Field) -> Option<&'a dyn Field> {
        self.path.iter().try_fold(root, |outer, step| outer.field(step.key()))
    }
}

//! The serialiser that copies data into a [`Value`]. It lays data out as `serde_json` does.

use serde::Serialize;
use serde::ser::{self, Serializer};

use super::{Value, shortest};
use crate::links::Reference;
use crate::{Error, Result};

pub(super) struct ToValue {
    /// Whether the serialiser is inside the newtype struct that marks a [`Reference`].
    is_reference: bool,
}

impl ToValue {
    pub const DATA: Self = Self { is_reference: false };
}

/// A list or a table that is being filled, which may be the data of an enum's variant.
pub(super) struct Parts<T> {
    parts: Vec<T>,
    variant: Option<&'static str>,
}

impl<T> Parts<T> {
    fn start(length: usize, variant: Option<&'static str>) -> Result<Self> {
        Ok(Self { parts: Vec::with_capacity(length), variant })
    }

    fn finish(self, wrap: fn(Vec<T>) -> Value) -> Result<Value> {
        let value = wrap(self.parts);
        Ok(if let Some(variant) = self.variant { Value::Table(vec![(variant.into(), value)]) } else { value })
    }
}

macro_rules! serialize {
    ($($method:ident($($name:tt: $type:ty),*) => $value:expr,)*) => {$(
        #[inline]
        fn $method(self $(, $name: $type)*) -> Result<Value> {
            Ok($value)
        }
    )*};
}

impl Serializer for ToValue {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Parts<Value>;
    type SerializeTuple = Parts<Value>;
    type SerializeTupleStruct = Parts<Value>;
    type SerializeTupleVariant = Parts<Value>;
    type SerializeMap = Parts<(Value, Value)>;
    type SerializeStruct = Parts<(Value, Value)>;
    type SerializeStructVariant = Parts<(Value, Value)>;

    serialize! {
        serialize_bool(truth: bool) => Value::Bool(truth),
        serialize_i8(whole: i8) => Value::Integer(whole.into()),
        serialize_i16(whole: i16) => Value::Integer(whole.into()),
        serialize_i32(whole: i32) => Value::Integer(whole.into()),
        serialize_i64(whole: i64) => Value::Integer(whole.into()),
        serialize_i128(whole: i128) => Value::Integer(whole),
        serialize_u8(whole: u8) => Value::Integer(whole.into()),
        serialize_u16(whole: u16) => Value::Integer(whole.into()),
        serialize_u32(whole: u32) => Value::Integer(whole.into()),
        serialize_u64(whole: u64) => Value::Integer(whole.into()),
        serialize_f32(number: f32) => Value::Number(shortest(number)),
        serialize_f64(number: f64) => Value::Number(number),
        serialize_char(letter: char) => letter.to_string().into(),
        serialize_str(text: &str) => text.to_owned().into(),
        serialize_none() => Value::Nil,
        serialize_unit() => Value::Nil,
        serialize_unit_struct(_: &'static str) => Value::Nil,
        serialize_unit_variant(_: &'static str, _: u32, variant: &'static str) => variant.into(),
    }

    fn is_human_readable(&self) -> bool {
        !self.is_reference
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Value> {
        if self.is_reference { Reference::from_bytes(bytes).map(Value::from) } else { self.collect_seq(bytes) }
    }

    fn serialize_some<T: Serialize + ?Sized>(self, data: &T) -> Result<Value> {
        Value::of(data)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, data: &T) -> Result<Value> {
        data.serialize(Self { is_reference: name == Reference::MARK })
    }

    fn serialize_newtype_variant<T>(self, _: &'static str, _: u32, variant: &'static str, data: &T) -> Result<Value>
    where
        T: Serialize + ?Sized,
    {
        Ok(Value::Table(vec![(variant.into(), Value::of(data)?)]))
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Parts<Value>> {
        Parts::start(length.unwrap_or(0), None)
    }

    fn serialize_tuple(self, length: usize) -> Result<Parts<Value>> {
        Parts::start(length, None)
    }

    fn serialize_tuple_struct(self, _: &'static str, length: usize) -> Result<Parts<Value>> {
        Parts::start(length, None)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        length: usize,
    ) -> Result<Parts<Value>> {
        Parts::start(length, Some(name))
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Self::SerializeMap> {
        Parts::start(length.unwrap_or(0), None)
    }

    fn serialize_struct(self, _: &'static str, length: usize) -> Result<Self::SerializeMap> {
        Parts::start(length, None)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        length: usize,
    ) -> Result<Self::SerializeMap> {
        Parts::start(length, Some(name))
    }
}

macro_rules! lists {
    ($($trait:ident::$method:ident),*) => {$(
        impl ser::$trait for Parts<Value> {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Result {
                Value::of(item).map(|item| self.parts.push(item))
            }

            fn end(self) -> Result<Value> {
                self.finish(Value::List)
            }
        }
    )*};
}

lists!(SerializeSeq::serialize_element, SerializeTuple::serialize_element);
lists!(SerializeTupleStruct::serialize_field, SerializeTupleVariant::serialize_field);

macro_rules! structs {
    ($($trait:ident),*) => {$(
        impl ser::$trait for Parts<(Value, Value)> {
            type Ok = Value;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, field: &T) -> Result {
                Value::of(field).map(|field| self.parts.push((name.into(), field)))
            }

            fn end(self) -> Result<Value> {
                self.finish(Value::Table)
            }
        }
    )*};
}

structs!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for Parts<(Value, Value)> {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result {
        let key = match Value::of(key)? {
            Value::Integer(whole) => whole.to_string().into(),
            key => key,
        };
        self.parts.push((key, Value::Nil));
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, data: &T) -> Result {
        let value = Value::of(data)?;
        self.parts.last_mut().map(|entry| entry.1 = value).ok_or_else(|| Error::new("a map has a value with no key"))
    }

    fn end(self) -> Result<Value> {
        self.finish(Value::Table)
    }
}

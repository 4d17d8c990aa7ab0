//! The deserialiser that turns a [`Value`] back into data. Its errors give the path of the invalid part.

use std::slice::Iter;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::forward_to_deserialize_any;

use super::{Key, Value};
use crate::{Error, Result};

impl Value {
    /// Visits the value for an integer type, which also accepts `21.0` and a map key such as `"21"`.
    fn visit_whole<'de, V: Visitor<'de>>(&'de self, visitor: V) -> Result<V::Value> {
        match self {
            Self::Number(number) if number.fract() == 0.0 => visit_integer(*number as i128, visitor),
            Self::Text(key) if let Ok(whole) = key.parse() => visit_integer(whole, visitor),
            _ => self.deserialize_any(visitor),
        }
    }
}

fn visit_integer<'de, V: Visitor<'de>>(whole: i128, visitor: V) -> Result<V::Value> {
    match (u64::try_from(whole), i64::try_from(whole)) {
        (Ok(whole), _) => visitor.visit_u64(whole),
        (_, Ok(whole)) => visitor.visit_i64(whole),
        _ => visitor.visit_i128(whole),
    }
}

macro_rules! whole_numbers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.visit_whole(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for &'de Value {
    type Error = Error;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self {
            Value::Nil => visitor.visit_unit(),
            Value::Bool(truth) => visitor.visit_bool(*truth),
            Value::Integer(whole) => visit_integer(*whole, visitor),
            Value::Number(number) => visitor.visit_f64(*number),
            Value::Text(text) => visitor.visit_borrowed_str(text),
            Value::Reference(reference) => visitor.visit_bytes(&reference.to_bytes()),
            Value::List(items) => {
                let mut left = Items { items: items.iter(), index: 0 };
                let data = visitor.visit_seq(&mut left)?;
                if left.items.len() == 0 {
                    Ok(data)
                } else {
                    Err(de::Error::invalid_length(items.len(), &"fewer items"))
                }
            }
            Value::Table(entries) => visitor.visit_map(Entries { entries: entries.iter(), next: None }),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if matches!(self, Value::Nil) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self {
            Value::Reference(reference) => Err(Error::new(format!("expected a string, found {reference}"))),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        match self {
            Value::Text(variant) => visitor.visit_enum(variant.as_ref().into_deserializer()),
            Value::Table(entries) if entries.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(Entries { entries: entries.iter(), next: None }))
            }
            _ => self.deserialize_string(visitor),
        }
    }

    whole_numbers!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128);
    whole_numbers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128);

    forward_to_deserialize_any! {
        bool f32 f64 char str bytes byte_buf unit unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

struct Items<'de> {
    items: Iter<'de, Value>,
    index: usize,
}

impl<'de> SeqAccess<'de> for Items<'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let key = Key::Index(self.index);
        self.index += 1;
        self.items.next().map(|item| seed.deserialize(item).map_err(|error| error.within(key))).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len())
    }
}

struct Entries<'de> {
    entries: Iter<'de, (Value, Value)>,
    /// The entry whose key was read last.
    next: Option<&'de (Value, Value)>,
}

impl<'de> MapAccess<'de> for Entries<'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next = self.entries.next();
        self.next.map(|(key, _)| seed.deserialize(key)).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let (key, value) = self.next.take().ok_or_else(|| Error::new("a map has a value with no key"))?;
        seed.deserialize(value).map_err(|error| error.within(Key::Name(key.as_str().unwrap_or_default())))
    }
}

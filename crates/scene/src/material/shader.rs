//! A user's WGSL, and the values that a material passes to it.

use glam::{Vec2, Vec3, Vec4};
use orogen_core::reflect::{Form, Reflect};
use orogen_core::{Asset, Handle, Result};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;
use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::{Color, Texture, require};

pub(super) const MAX_PARAMETERS: usize = 16;

/// WGSL that supplies a material's surface, moves its vertices, or both. The engine supplies the
/// lights, shadows and instancing. A [`PostEffect`](crate::PostEffect) has a shader too.
///
/// ```wgsl
/// fn surface(point: Point, base: Surface) -> Surface {
///     var out = base;
///     out.color *= step(0.5, fract(point.uv.x * parameters.stripes));
///     return out;
/// }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Shader {
    /// The WGSL text.
    pub source: String,
}

impl Shader {
    /// A shader from its text.
    pub fn new(source: impl Into<String>) -> Self {
        Self { source: source.into() }
    }
}

impl Asset for Shader {
    const KIND: &'static str = "shader";
    const READ: Option<orogen_core::Reader<Self>> = Some(|file, _, _| file.read_text().map(Self::new));

    fn to_file(&self) -> Option<(&'static str, Vec<u8>)> {
        Some(("wgsl", self.source.clone().into_bytes()))
    }
}

/// Checks what a material or a post effect passes to its shader.
pub(crate) fn check_inputs(
    parameters: &BTreeMap<String, Parameter>,
    textures: &BTreeMap<String, Handle<Texture>>,
) -> Result<(), String> {
    require(parameters.len() <= MAX_PARAMETERS, "it has more than 16 parameters")?;
    parameters.keys().chain(textures.keys()).try_for_each(|name| check_name(name))
}

/// Checks that a name is an identifier, because it is pasted into the shader's source.
fn check_name(name: &str) -> Result<(), String> {
    let is_name = name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    if is_name {
        Ok(())
    } else {
        Err(format!("`{name:.80}` cannot be a name in a shader; use a letter, then letters, digits and `_`"))
    }
}

/// A value for a shader. In a file: a number, a list of 2 to 4 numbers, or `"#rrggbb"`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parameter {
    /// An `f32`.
    Number(f32),
    /// A `vec2f`.
    Vec2(Vec2),
    /// A `vec3f`.
    Vec3(Vec3),
    /// A `vec4f`.
    Vec4(Vec4),
    /// A `vec3f` in linear light.
    Color(Color),
}

impl Parameter {
    /// The value padded with zeros, and how many components it has.
    pub fn components(self) -> (Vec4, usize) {
        match self {
            Self::Number(x) => (Vec4::X * x, 1),
            Self::Vec2(v) => ((v, Vec2::ZERO).into(), 2),
            Self::Vec3(v) => (v.extend(0.0), 3),
            Self::Color(color) => (color.to_vec3().extend(0.0), 3),
            Self::Vec4(v) => (v, 4),
        }
    }
}

macro_rules! parameter_from {
    ($($variant:ident($type:ty)),*) => {$(
        impl From<$type> for Parameter {
            fn from(value: $type) -> Self {
                Self::$variant(value)
            }
        }
    )*};
}

parameter_from!(Number(f32), Vec2(Vec2), Vec3(Vec3), Vec4(Vec4), Color(Color));

impl Serialize for Parameter {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (value, count) = self.components();
        match self {
            Self::Number(number) => number.serialize(serializer),
            Self::Color(color) if color.to_vec3().min_element() >= 0.0 => color.with_alpha(1.0).serialize(serializer),
            _ => value.to_array()[..count].serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Parameter {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let parameter = match &value {
            Value::String(hex) => match Color::parse_hex(hex).map_err(de::Error::custom)? {
                color if hex.len() == "#rrggbb".len() => Ok(Self::Color(color)),
                color => Ok(Self::Vec4(color.to_vec4())),
            },
            Value::Array(list) if list.len() == 2 => Vec2::deserialize(value).map(Self::Vec2),
            Value::Array(list) if list.len() == 3 => Vec3::deserialize(value).map(Self::Vec3),
            Value::Array(_) => Vec4::deserialize(value).map(Self::Vec4),
            _ => f32::deserialize(value).map(Self::Number),
        };
        parameter.map_err(de::Error::custom)
    }
}

impl Reflect for Parameter {
    fn form(&self) -> Form<'_> {
        match self {
            Self::Vec2(vector) => vector.form(),
            Self::Vec3(vector) => vector.form(),
            _ => Form::Whole,
        }
    }

    fn numbers_mut(&mut self) -> Option<&mut [f32]> {
        match self {
            Self::Vec2(vector) => vector.numbers_mut(),
            Self::Vec3(vector) => vector.numbers_mut(),
            _ => None,
        }
    }
}

impl JsonSchema for Parameter {
    fn schema_name() -> Cow<'static, str> {
        "Parameter".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let number = generator.subschema_for::<f32>();
        json_schema!({"anyOf": [number, {"type": "array", "items": number, "minItems": 2, "maxItems": 4}, {"type": "string"}]})
    }
}

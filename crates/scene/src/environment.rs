//! What surrounds a scene: its background, the light from all around, and fog.

use std::borrow::Cow;

use orogen_core::reflect::{Field, Form, Key, Value};
use orogen_core::{Handle, Reflect};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Color, Image};

/// What surrounds the scene. By default, a daylight sky that also lights it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Environment {
    /// `"sky"`, a colour, or a panorama. Default: `"sky"`.
    pub background: Background,
    /// Even light from all sides, besides any from the background: a matte surface shows its
    /// colour times this. Default: black.
    pub ambient: Color,
    /// How many times longer than it is the way through the sky's air counts, for distant things
    /// to fade into it; 0 is off. Default: 1.
    #[schemars(range(min = 0, max = 1000))]
    pub haze: f32,
    /// Default: none.
    pub fog: Option<Fog>,
}

impl Default for Environment {
    fn default() -> Self {
        Self { background: Background::Sky, ambient: Color::BLACK, haze: 1.0, fog: None }
    }
}

impl Environment {
    /// A plain background and even ambient light, with no sky.
    pub fn plain(background: impl Into<Color>, ambient: impl Into<Color>) -> Self {
        Self { background: Background::Color(background.into()), ambient: ambient.into(), ..Self::default() }
    }
}

/// What shows where nothing is drawn.
#[derive(Clone, Debug, PartialEq)]
pub enum Background {
    /// The Earth's atmosphere, lit by the brightest directional light. It lights the scene in
    /// turn, hazes distant things, and reddens that light as it sinks.
    Sky,
    /// A plain colour, which gives no light.
    Color(Color),
    /// A picture of the surroundings, which also lights the scene.
    Panorama(Panorama),
}

/// A picture of everything around a point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
pub struct Panorama {
    /// An equirectangular image, best `.hdr` or `.exr`. Its middle lies along −Z.
    #[serde(rename = "panorama")]
    pub image: Handle<Image>,
    /// Multiplies its light. Default: 1.
    #[serde(default = "one")]
    #[schemars(range(min = 0))]
    pub intensity: f32,
    /// Turns it about +Y, in degrees. Default: 0.
    #[serde(default)]
    pub rotation: f32,
}

fn one() -> f32 {
    1.0
}

impl Panorama {
    /// The image as it is.
    pub fn new(image: impl Into<Handle<Image>>) -> Self {
        Self { image: image.into(), intensity: 1.0, rotation: 0.0 }
    }
}

/// Fog that lets e^(−density × distance) of the light through, the background's too.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Fog {
    /// What thick fog looks like. Default: a light grey.
    pub color: Color,
    /// The fraction of light lost in each metre, at `height`. Default: 0.01.
    #[schemars(range(min = 0))]
    pub density: f32,
    /// The Y at which it has that density, in metres. Default: 0.
    pub height: f32,
    /// The climb in metres over which it thins to 1/e. Default: none, so it is even.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub thickness: Option<f32>,
}

impl Default for Fog {
    fn default() -> Self {
        Self { color: Color::rgb(0.55, 0.6, 0.65), density: 0.01, height: 0.0, thickness: None }
    }
}

impl Serialize for Background {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Sky => serializer.serialize_str("sky"),
            Self::Color(color) => color.serialize(serializer),
            Self::Panorama(panorama) => panorama.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Background {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let background = match Value::deserialize(deserializer)? {
            Value::Text(sky) if sky == "sky" => Ok(Self::Sky),
            Value::Text(text) if !text.starts_with('#') => Err(de::Error::custom(format!(
                "`{text:.80}` is not a background; write \"sky\", a colour, or {{\"panorama\": FILE}}"
            ))),
            panorama @ Value::Table(_) => Panorama::deserialize(&panorama).map(Self::Panorama),
            color => Color::deserialize(&color).map(Self::Color),
        };
        background.map_err(de::Error::custom)
    }
}

impl Reflect for Background {
    fn form(&self) -> Form<'_> {
        match self {
            Self::Sky => Form::Whole,
            Self::Color(color) => color.form(),
            Self::Panorama(_) => Form::Record,
        }
    }

    fn field(&self, key: Key) -> Option<&dyn Field> {
        if let Self::Panorama(inner) = self { inner.field(key) } else { None }
    }

    fn field_mut(&mut self, key: Key) -> Option<&mut dyn Field> {
        if let Self::Panorama(inner) = self { inner.field_mut(key) } else { None }
    }

    fn numbers_mut(&mut self) -> Option<&mut [f32]> {
        if let Self::Color(color) = self { color.numbers_mut() } else { None }
    }
}

impl JsonSchema for Background {
    fn schema_name() -> Cow<'static, str> {
        "Background".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [{"const": "sky"}, generator.subschema_for::<Color>(), generator.subschema_for::<Panorama>()]})
    }
}

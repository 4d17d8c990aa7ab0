//! What surrounds a scene: its background, the light from all around, the time of day and the weather.

use std::borrow::Cow;

use glam::Vec2;
use orogen_core::reflect::{Field, Form, Key, Value};
use orogen_core::{Handle, Reflect};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Color, Heavens, Image};

/// What surrounds the scene. By default, a daylight sky that also lights it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Environment {
    /// `"sky"`, a colour, or a panorama. Default: `"sky"`.
    pub background: Background,
    /// Uniform light from all sides, in addition to any from the background. A matte surface shows its colour times
    /// this. Default: black.
    pub ambient: Color,
    /// The strength of aerial perspective, which fades distant things into the sky. It multiplies the distance that
    /// light travels through the air; 0 is off. Default: 1.
    #[schemars(range(min = 0, max = 1000))]
    pub haze: f32,
    /// Distance and height fog. Default: none.
    pub fog: Option<Fog>,
    /// Whether objects block ambient and sky light, and all light bounces. Without it, the background and `ambient`
    /// reach everywhere, indoors too. Default: true.
    pub indirect_light: bool,
    /// Hours of solar time. Under the sky, it places the sun, the moon and the stars. The brightest directional light
    /// becomes the sun, and at night the moon; a scene with none is given one. Default: none, so lights stay as they are.
    #[schemars(range(min = 0, max = 24))]
    pub time_of_day: Option<f32>,
    /// Degrees north, for `time_of_day`. Default: that of the terrain under the camera, or 45.
    #[schemars(range(min = -90, max = 90))]
    #[schemars(extend("x-when" = {"time_of_day": true}))]
    pub latitude: Option<f32>,
    /// The date, for `time_of_day`: 1 is the first of January. Default: 120.
    #[schemars(range(min = 0, max = 367))]
    #[schemars(extend("x-when" = {"time_of_day": true}))]
    pub day_of_year: f32,
    /// For `time_of_day`: 0 and 1 are the new moon, and 0.5 is the full one. Default: 0.42.
    #[schemars(range(min = 0, max = 1))]
    #[schemars(extend("x-when" = {"time_of_day": true}))]
    pub moon_phase: f32,
    /// The cloud layer, which needs the sky as the background. Default: none, or an overcast while it rains or snows.
    pub clouds: Option<Clouds>,
    /// How hard it rains, from 0 to 1. Default: 0.
    #[schemars(range(min = 0, max = 1))]
    pub rain: f32,
    /// How hard it snows, from 0 to 1. Default: 0.
    #[schemars(range(min = 0, max = 1))]
    pub snow: f32,
    /// The wetness of surfaces that are not under a roof, from 0 to 1. Default: twice `rain`.
    #[schemars(range(min = 0, max = 1))]
    pub wetness: Option<f32>,
    /// How much snow lies on surfaces that are not under a roof, from 0 to 1. Default: twice `snow`.
    #[schemars(range(min = 0, max = 1))]
    pub snow_cover: Option<f32>,
    /// Metres a second along X and Z, which rain and snow drift with. Clouds go four times as fast. Default: `[3, 1]`.
    #[schemars(with = "[f32; 2]")]
    pub wind: Vec2,
}

impl Default for Environment {
    fn default() -> Self {
        Self {
            background: Background::Sky,
            ambient: Color::BLACK,
            haze: 1.0,
            fog: None,
            indirect_light: true,
            time_of_day: None,
            latitude: None,
            day_of_year: 120.0,
            moon_phase: 0.42,
            clouds: None,
            rain: 0.0,
            snow: 0.0,
            wetness: None,
            snow_cover: None,
            wind: Vec2::new(3.0, 1.0),
        }
    }
}

impl Environment {
    /// A plain background and even ambient light, with no sky.
    pub fn plain(background: impl Into<Color>, ambient: impl Into<Color>) -> Self {
        Self { background: Background::Color(background.into()), ambient: ambient.into(), ..Self::default() }
    }

    /// Returns the directions of the sun, the moon and the stars, if there is a `time_of_day`. `own_latitude` is used
    /// unless `latitude` is set.
    pub fn heavens(&self, own_latitude: Option<f32>) -> Option<Heavens> {
        let latitude = self.latitude.or(own_latitude).unwrap_or(45.0);
        let heavens = Heavens::at(self.time_of_day?, latitude, self.day_of_year, self.moon_phase);
        (self.background == Background::Sky && heavens.to_moon.is_finite()).then_some(heavens)
    }

    /// The fields that are set and have no effect, because the background is not the sky.
    pub fn fields_without_sky(&self) -> impl Iterator<Item = &'static str> {
        let fields = [("time_of_day", self.time_of_day.is_some()), ("clouds", self.clouds.is_some())];
        fields.into_iter().filter(|(_, is_set)| *is_set && self.background != Background::Sky).map(|(name, _)| name)
    }

    /// Whether the renderer needs to know what is under a roof. It does for rain, snow and volumetric fog.
    pub fn minds_roofs(&self) -> bool {
        [self.rain, self.snow].into_iter().chain(self.wetness).chain(self.snow_cover).any(|amount| amount > 0.0)
            || self.fog.is_some_and(|fog| fog.volumetric)
    }

    /// The clouds that are drawn.
    pub fn clouds_in_use(&self) -> Option<Clouds> {
        let of_rain = (self.rain + self.snow > 0.0).then(|| Clouds::new((0.8 + self.rain + self.snow).min(1.0)));
        self.clouds.or(of_rain).filter(|_| self.background == Background::Sky)
    }
}

/// A layer of clouds. They drift with the wind, shade the ground and dim the sky's light.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Clouds {
    /// The fraction of the sky that they cover, from 0 for clear to 1 for overcast. Default: 0.4.
    #[schemars(range(min = 0, max = 1))]
    pub coverage: f32,
    /// The Y of their base, in metres. Default: 300 below the highest terrain, and at least 1,200.
    #[schemars(range(min = -100000, max = 100000))]
    pub altitude: Option<f32>,
    /// Metres from their base to the top of the tallest. Default: 1,100.
    #[schemars(range(min = 10, max = 20000))]
    pub thickness: f32,
}

impl Default for Clouds {
    fn default() -> Self {
        Self::new(0.4)
    }
}

impl Clouds {
    /// Clouds that cover this share of the sky.
    pub fn new(coverage: f32) -> Self {
        Self { coverage, altitude: None, thickness: 1100.0 }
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
    /// An image of the surroundings, which also lights the scene.
    Panorama(Panorama),
}

/// An image of everything around a point.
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
    /// Makes a panorama with an intensity of 1 and no rotation.
    pub fn new(image: impl Into<Handle<Image>>) -> Self {
        Self { image: image.into(), intensity: 1.0, rotation: 0.0 }
    }
}

/// Exponential fog. It transmits e^(−density × distance) of the light, including the background's.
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
    /// The rise in metres over which the density falls to 1/e. Default: none, so it is even.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub thickness: Option<f32>,
    /// Whether the scene lights the fog, with shafts of sunlight and a glow around lamps. `color` is then the fraction
    /// of that light which the fog scatters. Default: false.
    pub volumetric: bool,
}

impl Default for Fog {
    fn default() -> Self {
        Self { color: Color::rgb(0.55, 0.6, 0.65), density: 0.01, height: 0.0, thickness: None, volumetric: false }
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

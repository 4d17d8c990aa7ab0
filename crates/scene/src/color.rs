//! Colours in linear light, and conversion to and from sRGB.

use std::borrow::Cow;
use std::ops::Mul;

use glam::{Vec3, Vec4};
use orogen_core::reflect::{Form, Reflect, Value};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A colour in linear light. Channels may exceed 1.
///
/// In a file it is `[r, g, b]` or `[r, g, b, a]` in linear light, or `"#rrggbb"` in sRGB.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Color {
    /// Red.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
    /// Opacity, from 0 to 1.
    pub a: f32,
}

impl Color {
    /// No light.
    pub const BLACK: Self = Self::grey(0.0);
    /// 1 in every channel.
    pub const WHITE: Self = Self::grey(1.0);
    /// Pure red.
    pub const RED: Self = Self::rgb(1.0, 0.0, 0.0);
    /// Pure green.
    pub const GREEN: Self = Self::rgb(0.0, 1.0, 0.0);
    /// Pure blue.
    pub const BLUE: Self = Self::rgb(0.0, 0.0, 1.0);

    /// An opaque colour from linear channels.
    pub const fn rgb(r: f32, g: f32, b: f32) -> Self {
        Self { r, g, b, a: 1.0 }
    }

    /// An opaque grey of this linear value.
    pub const fn grey(value: f32) -> Self {
        Self::rgb(value, value, value)
    }

    /// An opaque colour from `0xrrggbb` in sRGB, as a colour picker shows it.
    pub fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes();
        Self::from_srgb_bytes([r, g, b, 255])
    }

    /// An opaque colour from a hue in degrees, and saturation and value from 0 to 1, in sRGB.
    pub fn hsv(hue: f32, saturation: f32, value: f32) -> Self {
        let [r, g, b] = [5.0, 3.0, 1.0].map(|shift| {
            let sector = (shift + hue / 60.0).rem_euclid(6.0);
            decode(value * (1.0 - saturation * sector.min(4.0 - sector).clamp(0.0, 1.0)))
        });
        Self::rgb(r, g, b)
    }

    /// The colour of a pixel of an ordinary image file.
    pub fn from_srgb_bytes(bytes: [u8; 4]) -> Self {
        let [r, g, b, a] = bytes.map(|byte| f32::from(byte) / 255.0);
        Self { r: decode(r), g: decode(g), b: decode(b), a }
    }

    /// The nearest pixel of an ordinary image file.
    pub fn to_srgb_bytes(self) -> [u8; 4] {
        [encode(self.r), encode(self.g), encode(self.b), self.a].map(|channel| (channel * 255.0).round() as u8)
    }

    /// The same colour with this opacity.
    pub const fn with_alpha(self, a: f32) -> Self {
        Self { a, ..self }
    }

    /// Red, green and blue.
    pub fn to_vec3(self) -> Vec3 {
        self.to_vec4().truncate()
    }

    /// Red, green, blue and opacity.
    pub fn to_vec4(self) -> Vec4 {
        Vec4::new(self.r, self.g, self.b, self.a)
    }

    pub(crate) fn parse_hex(text: &str) -> Result<Self, String> {
        let digits = text.strip_prefix('#').filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        match digits.and_then(|digits| Some((digits.len(), u32::from_str_radix(digits, 16).ok()?))) {
            Some((6, rgb)) => Ok(Self::hex(rgb)),
            Some((8, rgba)) => Ok(Self::from_srgb_bytes(rgba.to_be_bytes())),
            _ => Err(format!("`{text:.40}` is not a colour; write \"#rrggbb\" in sRGB, or [r, g, b] in linear light")),
        }
    }
}

// The sRGB transfer function of IEC 61966-2-1.
fn decode(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((f64::from(encoded) + 0.055) / 1.055).powf(2.4) as f32 }
}

fn encode(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

/// Scales the light and keeps the opacity.
impl Mul<f32> for Color {
    type Output = Self;

    fn mul(self, by: f32) -> Self {
        Self::from(self.to_vec3() * by).with_alpha(self.a)
    }
}

impl From<Vec3> for Color {
    fn from(rgb: Vec3) -> Self {
        Self::rgb(rgb.x, rgb.y, rgb.z)
    }
}

impl From<[f32; 3]> for Color {
    fn from(rgb: [f32; 3]) -> Self {
        Vec3::from(rgb).into()
    }
}

impl From<[f32; 4]> for Color {
    fn from([r, g, b, a]: [f32; 4]) -> Self {
        Self { r, g, b, a }
    }
}

impl Serialize for Color {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let channels = &self.to_vec4().to_array()[..if self.a == 1.0 { 3 } else { 4 }];
        let bytes = self.to_srgb_bytes();
        // A colour that hex represents exactly is written in hex, unless all its channels are whole numbers.
        if Self::from_srgb_bytes(bytes) == *self && channels[..3].iter().any(|channel| channel.fract() != 0.0) {
            let digits: Vec<String> = bytes[..channels.len()].iter().map(|byte| format!("{byte:02x}")).collect();
            return serializer.serialize_str(&format!("#{}", digits.concat()));
        }
        channels.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Color {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::Text(text) => Self::parse_hex(&text).map_err(de::Error::custom),
            list => match Vec::<f32>::deserialize(&list).map_err(de::Error::custom)?[..] {
                [r, g, b] => Ok(Self::rgb(r, g, b)),
                [r, g, b, a] => Ok(Self { r, g, b, a }),
                ref other => Err(de::Error::invalid_length(other.len(), &"3 or 4 numbers")),
            },
        }
    }
}

impl Reflect for Color {
    fn form(&self) -> Form<'_> {
        Form::Color(bytemuck::cast_ref(self))
    }

    fn numbers_mut(&mut self) -> Option<&mut [f32]> {
        Some(bytemuck::cast_mut::<_, [f32; 4]>(self))
    }
}

impl JsonSchema for Color {
    fn schema_name() -> Cow<'static, str> {
        "Color".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "format": "color",
            "description": "[r, g, b] or [r, g, b, a] in linear light, or \"#rrggbb\" in sRGB.",
            "anyOf": [
                {"type": "array", "items": {"type": "number", "format": "float", "minimum": 0}, "minItems": 3, "maxItems": 4},
                {"type": "string", "pattern": "^#([0-9a-fA-F]{2}){3,4}$"}
            ]
        })
    }
}

//! Where an element goes, and how large it is.

use std::borrow::Cow;

use glam::{Vec2, Vec3};
use orogen_core::{Component, GameObject, Reflect};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::align::Align;
use crate::widgets::HudText;
use crate::{FAR, within};

/// Positions a HUD element within its parent element, or the screen. An element without one is centred, and as large as
/// its content. The object's 3D pose plays no part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct HudRect {
    /// The point of the element that is put on the same point of its parent. A stack ignores it. Default: `center`.
    pub anchor: Anchor,
    /// The offset from the anchor in points, +X right and +Y down.
    /// Default: 24 in from those edges of the screen that it is anchored to, and otherwise 0.
    #[schemars(with = "Option<[f32; 2]>")]
    pub offset: Option<Vec2>,
    /// Default: `auto`.
    pub width: Length,
    /// Default: `auto`.
    pub height: Length,
    /// The opacity of the element and its descendants, from 0 to 1. At 0 it cannot be clicked. Default: 1.
    #[schemars(range(min = 0, max = 1))]
    pub opacity: f32,
    /// The drawing order of elements with no parent element. Higher ones are in front, and ties go to the one later in
    /// the hierarchy. Default: 0.
    pub order: i32,
    /// An object in the world. The element's `anchor` is put where the main camera shows it, and the element is hidden
    /// while the object is inactive, gone or behind the camera. Default: none.
    pub follow: GameObject,
    /// The offset from the followed object, in metres along the world's axes. Default: 0.
    #[schemars(with = "[f32; 3]")]
    #[schemars(extend("x-when" = {"follow": true}))]
    pub follow_offset: Vec3,
    /// Whether it is hidden while a collider or terrain is between the camera and what it follows. Default: false.
    #[schemars(extend("x-when" = {"follow": true}))]
    pub hide_behind: bool,
    /// Metres from the camera beyond which an element that follows is hidden. Default: no limit.
    #[schemars(range(min = 0))]
    #[schemars(extend("x-when" = {"follow": true}))]
    pub max_distance: Option<f32>,
    /// Whether its text and children are cut off at its edges. Default: false.
    pub clip: bool,
    /// Shown beside it while the cursor or a menu's focus rests on it. Default: none.
    pub tooltip: String,
    /// Whether the mouse can drag it to a `drop_target`. Default: false.
    pub draggable: bool,
    /// Whether a `draggable` element can be dropped on it. Default: false.
    pub drop_target: bool,
}

impl Default for HudRect {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl HudRect {
    pub(crate) const DEFAULT: Self = Self {
        anchor: Anchor::Center,
        offset: None,
        width: Length::Auto,
        height: Length::Auto,
        opacity: 1.0,
        order: 0,
        follow: GameObject::NONE,
        follow_offset: Vec3::ZERO,
        hide_behind: false,
        max_distance: None,
        clip: false,
        tooltip: String::new(),
        draggable: false,
        drop_target: false,
    };

    /// Centred on a point that is `offset` metres from an object in the world.
    pub fn following(object: GameObject, offset: impl Into<Vec3>) -> Self {
        Self { follow: object, follow_offset: offset.into(), ..Self::default() }
    }

    /// At a corner, a side or the middle.
    pub fn at(anchor: Anchor) -> Self {
        Self { anchor, ..Self::default() }
    }

    /// As large as its parent.
    pub fn fill() -> Self {
        Self::default().sized(Length::Fill, Length::Fill)
    }

    /// Returns this rectangle with an [`offset`](Self::offset).
    pub fn offset_by(self, x: f32, y: f32) -> Self {
        Self { offset: Some(Vec2::new(x, y)), ..self }
    }

    /// Returns this rectangle with a width and a height. A number is in points.
    pub fn sized(self, width: impl Into<Length>, height: impl Into<Length>) -> Self {
        Self { width: width.into(), height: height.into(), ..self }
    }

    pub(crate) fn length(&self, axis: usize) -> Length {
        [self.width, self.height][axis]
    }
}

impl Component for HudRect {
    fn check(&self) -> Result<(), String> {
        within("offset", self.offset.unwrap_or_default().to_array(), -FAR, FAR)?;
        within("follow_offset", self.follow_offset.to_array(), -FAR, FAR)?;
        within("max_distance", self.max_distance, 0.0, 1e30)?;
        HudText::check_length("tooltip", &self.tooltip)?;
        within("opacity", [self.opacity], 0.0, 1.0)?;
        [("width", self.width), ("height", self.height)].into_iter().try_for_each(|(field, length)| match length {
            Length::Points(points) => within(field, [points], 0.0, FAR),
            Length::Percent(percent) => within(field, [percent], 0.0, 1000.0),
            Length::Auto | Length::Fill => Ok(()),
        })
    }
}

/// A corner, the middle of a side, or the middle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each variant is its own name")]
pub enum Anchor {
    TopLeft,
    Top,
    TopRight,
    Left,
    Center,
    Right,
    BottomLeft,
    Bottom,
    BottomRight,
}

impl Anchor {
    /// From 0 at the left and top to 1 at the right and bottom.
    pub(crate) fn share(self) -> Vec2 {
        Vec2::new((self as u8 % 3).into(), (self as u8 / 3).into()) / 2.0
    }
}

/// A width or a height. In a file it is a number of points, `"auto"`, `"fill"` or a percentage such as `"50%"`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    /// As large as its content. Text wraps rather than overflow its parent.
    Auto,
    /// All of its parent or, along a stack, an equal share of what the others leave.
    Fill,
    /// A number of points, from 0 to 100,000.
    Points(f32),
    /// A percentage of the room within its parent, from 0 to 1,000.
    Percent(f32),
}

impl From<f32> for Length {
    fn from(points: f32) -> Self {
        Self::Points(points)
    }
}

impl Serialize for Length {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Auto => serializer.serialize_str("auto"),
            Self::Fill => serializer.serialize_str("fill"),
            Self::Points(points) => points.serialize(serializer),
            Self::Percent(percent) => serializer.collect_str(&format_args!("{percent}%")),
        }
    }
}

impl<'de> Deserialize<'de> for Length {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "invalid length")]
        enum Written {
            Points(f32),
            Word(String),
        }

        match Written::deserialize(deserializer)? {
            Written::Points(points) => Ok(Self::Points(points)),
            Written::Word(word) if word == "auto" => Ok(Self::Auto),
            Written::Word(word) if word == "fill" => Ok(Self::Fill),
            Written::Word(word) => {
                word.strip_suffix('%').and_then(|number| number.parse().ok()).map(Self::Percent).ok_or_else(|| {
                    let forms = r#"write a number of points, "auto", "fill" or a percentage such as "50%""#;
                    de::Error::custom(format!("`{word:.40}` is not a length; {forms}"))
                })
            }
        }
    }
}

impl Reflect for Length {}

impl JsonSchema for Length {
    fn schema_name() -> Cow<'static, str> {
        "Length".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "Points, \"auto\", \"fill\", or a percentage of the parent such as \"50%\".",
            "anyOf": [
                {"type": "number", "format": "float", "minimum": 0, "maximum": FAR},
                {"type": "string", "pattern": "^(auto|fill|[0-9.]+%)$"}
            ]
        })
    }
}

/// Lays the element's children out in a column or a row. Inactive ones take no room.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct HudStack {
    /// Default: `column`.
    pub direction: StackDirection,
    /// The gap between children, in points. Default: 10.
    #[schemars(range(min = 0, max = 100000))]
    pub gap: f32,
    /// The alignment of children across the stack.
    /// Default: a column stretches those whose width is `auto`, and a row centres them.
    pub align: Option<Align>,
    /// The alignment of children along the stack, if there is room to spare. Default: `start`.
    pub justify: Align,
}

impl Default for HudStack {
    fn default() -> Self {
        Self::column()
    }
}

impl HudStack {
    /// From top to bottom.
    pub fn column() -> Self {
        Self { direction: StackDirection::Column, gap: 10.0, align: None, justify: Align::Start }
    }

    /// From left to right.
    pub fn row() -> Self {
        Self { direction: StackDirection::Row, ..Self::column() }
    }

    pub(crate) fn runs_along(&self, axis: usize) -> bool {
        self.direction == [StackDirection::Row, StackDirection::Column][axis]
    }
}

impl Component for HudStack {
    fn check(&self) -> Result<(), String> {
        within("gap", [self.gap], 0.0, FAR)
    }
}

/// The direction of a [`HudStack`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum StackDirection {
    /// From top to bottom.
    Column,
    /// From left to right.
    Row,
}

//! Bindings, which map controls to an action.

use std::borrow::Cow;
use std::fmt;

use glam::Vec2;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Control, Input};

/// One way to trigger an action: a single `control`, or one control for each direction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Binding {
    /// The control that gives the whole value. Default: none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub control: Option<Control>,
    /// The control that gives −1 on an axis. Default: none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub negative: Option<Control>,
    /// The control that gives 1 on an axis. Default: none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positive: Option<Control>,
    /// The control that gives +Y in a vector. Default: none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub up: Option<Control>,
    /// The control that gives −Y in a vector. Default: none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub down: Option<Control>,
    /// The control that gives −X in a vector. Default: none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left: Option<Control>,
    /// The control that gives +X in a vector. Default: none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub right: Option<Control>,
    /// Multiplies the value. A negative scale inverts it. Default: 1.
    #[serde(skip_serializing_if = "is_one")]
    #[schemars(range(min = -1e6, max = 1e6))]
    pub scale: f32,
    /// Inverts Y only. Default: false.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub invert_y: bool,
    /// Multiplies the value by the step's length in real seconds, so that a stick or a key can share an
    /// action with the mouse. Default: false.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub per_second: bool,
    /// How far a stick or trigger moves before it counts. The rest of its range is rescaled to start at 0. Default:
    /// 0.15.
    #[serde(skip_serializing_if = "is_usual_dead_zone")]
    #[schemars(range(min = 0, max = 0.95))]
    pub dead_zone: f32,
    /// The only gamepad that the binding responds to, counted from 0. Default: all.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(max = 15))]
    pub pad: Option<u8>,
}

fn is_one(scale: &f32) -> bool {
    *scale == 1.0
}

fn is_usual_dead_zone(dead_zone: &f32) -> bool {
    *dead_zone == Binding::default().dead_zone
}

impl Default for Binding {
    fn default() -> Self {
        Self {
            control: None,
            negative: None,
            positive: None,
            up: None,
            down: None,
            left: None,
            right: None,
            scale: 1.0,
            invert_y: false,
            per_second: false,
            dead_zone: 0.15,
            pad: None,
        }
    }
}

impl Binding {
    /// A binding of one control.
    pub fn new(control: impl Into<Control>) -> Self {
        Self { control: Some(control.into()), ..Self::default() }
    }

    /// An axis made of two controls.
    pub fn axis(negative: impl Into<Control>, positive: impl Into<Control>) -> Self {
        Self { negative: Some(negative.into()), positive: Some(positive.into()), ..Self::default() }
    }

    /// A vector made of four controls: up, down, left and right.
    pub fn vector(controls: [impl Into<Control>; 4]) -> Self {
        let [up, down, left, right] = controls.map(|control| Some(control.into()));
        Self { up, down, left, right, ..Self::default() }
    }

    /// The binding's controls in field order, each with the direction that it contributes.
    pub(super) fn controls(&self) -> impl Iterator<Item = (Control, Vec2)> + use<> {
        let controls = [self.control, self.negative, self.positive, self.up, self.down, self.left, self.right];
        let ways = [Vec2::X, Vec2::NEG_X, Vec2::X, Vec2::Y, Vec2::NEG_Y, Vec2::NEG_X, Vec2::X];
        controls.into_iter().zip(ways).filter_map(|(control, way)| Some((control?, way)))
    }

    pub(super) fn controls_mut(&mut self) -> impl Iterator<Item = &mut Control> {
        let Self { control, negative, positive, up, down, left, right, .. } = self;
        [control, negative, positive, up, down, left, right].into_iter().flatten()
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let count = self.controls().count();
        let wide = self.controls().find(|(control, _)| self.control.is_none() && control.has_two_axes());
        let partial =
            |(control, _)| matches!(control, Control::Analog(analog, part) if !analog.parts().contains(&part));
        Err(if count == 0 || (count > 1 && self.control.is_some()) {
            "a binding has either a `control`, or `negative` and `positive`, or `up`, `down`, `left` and `right`".into()
        } else if let Some((control, _)) = wide {
            format!(
                "`{control}` has two axes, so it cannot be a direction; make it the `control`, or use `{control}Up`"
            )
        } else if self.controls().any(partial) {
            "a trigger has no parts".into()
        } else if self.per_second && self.controls().any(|(control, _)| control.is_relative()) {
            "the mouse and its wheel already tell how far they moved in a step; remove `per_second`".into()
        } else if !(-1e6..=1e6).contains(&self.scale) || !(0.0..=0.95).contains(&self.dead_zone) {
            "`scale` must be within ±1,000,000, and `dead_zone` from 0 to 0.95".into()
        } else if self.pad.is_some_and(|pad| pad >= Input::MAX_PADS) {
            format!("`pad` must be below {}", Input::MAX_PADS)
        } else {
            return Ok(());
        })
    }
}

/// A binding as it is written in a file: just the control's name, if every other field has its default.
pub(super) struct Written(pub Binding);

impl Serialize for Written {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.control.filter(|&control| self.0 == Binding::new(control)) {
            Some(control) => control.serialize(serializer),
            None => self.0.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Written {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> de::Visitor<'de> for Either {
            type Value = Binding;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a control's name or a binding")
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<Binding, E> {
                name.parse::<Control>().map(Binding::new).map_err(E::custom)
            }

            fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Binding, A::Error> {
                let binding = Binding::deserialize(de::value::MapAccessDeserializer::new(map))?;
                binding.check().map(|()| binding).map_err(de::Error::custom)
            }
        }
        deserializer.deserialize_any(Either).map(Self)
    }
}

impl JsonSchema for Written {
    fn schema_name() -> Cow<'static, str> {
        "ControlOrBinding".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [generator.subschema_for::<Control>(), generator.subschema_for::<Binding>()]})
    }
}

//! Everything that an action can be bound to, and its name in a file.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use glam::Vec2;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Button, Key, MouseButton, PadButton};
use crate::{Error, Result, suggest};

/// An analog control. For all of them, +X is right and +Y is up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Analog {
    /// The pixels that the mouse moved in this step.
    MouseMotion,
    /// The lines that the wheel turned in this step.
    Wheel,
    /// The left stick: a vector of length up to 1.
    LeftStick,
    /// The right stick: a vector of length up to 1.
    RightStick,
    /// From 0 to 1, along X.
    LeftTrigger,
    /// From 0 to 1, along X.
    RightTrigger,
}

impl Analog {
    pub(super) const ON_PADS: [Self; 4] = [Self::LeftStick, Self::RightStick, Self::LeftTrigger, Self::RightTrigger];

    pub(super) fn parts(self) -> &'static [AnalogPart] {
        use AnalogPart::*;
        match self {
            Self::LeftTrigger | Self::RightTrigger => &[Whole],
            _ => &[Whole, X, Y, Up, Down, Left, Right],
        }
    }
}

/// The part of an [`Analog`] to read: both axes, one axis, or half of one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "each variant is its own name")]
pub enum AnalogPart {
    Whole,
    X,
    Y,
    Up,
    Down,
    Left,
    Right,
}

impl AnalogPart {
    /// Extracts this part from a position. A scalar is returned in X.
    pub(super) fn of(self, whole: Vec2) -> Vec2 {
        let single = match self {
            Self::Whole => return whole,
            Self::X => whole.x,
            Self::Y => whole.y,
            Self::Up => whole.y.max(0.0),
            Self::Down => (-whole.y).max(0.0),
            Self::Left => (-whole.x).max(0.0),
            Self::Right => whole.x.max(0.0),
        };
        Vec2::new(single, 0.0)
    }

    /// The direction that a position is nearest to.
    pub(super) fn toward(whole: Vec2) -> Self {
        match whole.x.abs() > whole.y.abs() {
            true if whole.x > 0.0 => Self::Right,
            true => Self::Left,
            false if whole.y > 0.0 => Self::Up,
            false => Self::Down,
        }
    }
}

/// A key, a button, or a part of something analog. It prints, parses and is saved as a name such as
/// `KeyW`, `MouseLeft`, `WheelUp`, `PadSouth`, `LeftStick` or `RightTrigger`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Control {
    /// 1 while it is held.
    Button(Button),
    /// How far it is moved.
    Analog(Analog, AnalogPart),
}

pub(super) static NAMED: LazyLock<BTreeMap<String, Control>> = LazyLock::new(|| {
    let keys = Key::ALL.iter().map(|&key| Control::from(key));
    let mouse = MouseButton::ALL.iter().map(|&button| button.into());
    let pad = PadButton::ALL.iter().map(|&button| button.into());
    let analogs = [Analog::MouseMotion, Analog::Wheel].into_iter().chain(Analog::ON_PADS);
    let parts = analogs.flat_map(|analog| analog.parts().iter().map(move |&part| Control::Analog(analog, part)));
    keys.chain(mouse).chain(pad).chain(parts).map(|control| (control.to_string(), control)).collect()
});

impl Control {
    /// Whether it is on a gamepad rather than the keyboard or the mouse.
    pub fn is_on_pad(self) -> bool {
        matches!(self, Self::Button(Button::Pad(_))) || (matches!(self, Self::Analog(..)) && !self.is_relative())
    }

    /// Whether the control reports movement during a step, rather than a position.
    pub(super) fn is_relative(self) -> bool {
        matches!(self, Self::Analog(Analog::MouseMotion | Analog::Wheel, _))
    }

    pub(super) fn has_two_axes(self) -> bool {
        matches!(self, Self::Analog(analog, AnalogPart::Whole) if analog.parts().len() > 1)
    }
}

impl<T: Into<Button>> From<T> for Control {
    fn from(button: T) -> Self {
        Self::Button(button.into())
    }
}

impl From<Analog> for Control {
    fn from(analog: Analog) -> Self {
        Self::Analog(analog, AnalogPart::Whole)
    }
}

impl fmt::Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Button(Button::Key(key)) => write!(f, "{key:?}"),
            Self::Button(Button::Mouse(button)) => write!(f, "Mouse{button:?}"),
            Self::Button(Button::Pad(button)) => write!(f, "Pad{button:?}"),
            Self::Analog(analog, AnalogPart::Whole) => write!(f, "{analog:?}"),
            Self::Analog(analog, part) => write!(f, "{analog:?}{part:?}"),
        }
    }
}

/// Returns a hint for a name that is not in `known`. It also tries the usual prefixes, so `W` suggests `KeyW`.
pub(super) fn suggest_among<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let prefixed = ["Key", "Digit", "Arrow", "Pad"].map(|prefix| format!("{prefix}{name}"));
    let meant = prefixed.into_iter().chain([format!("{name}Left")]);
    let mut meant = meant.filter_map(|meant| NAMED.keys().find(|known| known.eq_ignore_ascii_case(&meant)));
    suggest(meant.next().map_or(name, String::as_str), known)
}

impl FromStr for Control {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        NAMED.get(name).copied().ok_or_else(|| {
            let hint = suggest_among(name, NAMED.keys().map(String::as_str));
            Error::new(format!("there is no key or control named `{name:.80}`{hint}"))
        })
    }
}

impl Serialize for Control {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Control {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

impl JsonSchema for Control {
    fn schema_name() -> Cow<'static, str> {
        "Control".into()
    }

    // The names are `examples` and not an `enum`: editors still complete them, and `from_str` gives the better error.
    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "examples": NAMED.keys().collect::<Vec<_>>()})
    }
}

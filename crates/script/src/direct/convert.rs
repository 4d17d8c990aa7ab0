//! Conversions for the arguments and results of direct calls.

use std::borrow::Cow;

use mlua::{BorrowedStr, Table, Value};
use orogen_core::euler_degrees;

use super::{Arguments, Raw, Reply};
use crate::field::FieldValue;
use crate::values::{Amount, Id, Precise, Real, Tint, Turn, V3};

/// One argument of a binding. For any value that `read` accepts, `FromLua` must produce the same result.
pub(crate) trait Argument: Sized {
    /// False if `read` accepts nothing.
    const IS_DIRECT: bool = false;

    fn read(_raw: Raw) -> Option<Self> {
        None
    }
}

/// All of a binding's arguments.
pub(crate) trait FromArguments: Sized {
    const IS_DIRECT: bool;

    fn take(arguments: &mut Arguments) -> Option<Self>;
}

/// A binding's result.
pub(crate) trait IntoReply: Sized {
    /// The conversion to a [`Reply`], or `None` for a type that only mlua converts.
    const REPLY: Option<fn(Self) -> Reply> = None;
}

/// Lets bindings take and return these types, through mlua only.
macro_rules! indirect {
    ($($type:ty),*) => {$(
        impl $crate::direct::Argument for $type {}
        impl $crate::direct::IntoReply for $type {}
    )*};
}
pub(crate) use indirect;

indirect!(BorrowedStr, Table, Value, FieldValue);

impl<T> IntoReply for Vec<T> {}
impl<A, B> IntoReply for (A, B) {}
impl<A, B, C> IntoReply for (A, B, C) {}

macro_rules! arguments {
    ($($type:ty: { $($pattern:pat $(if $guard:expr)? => $value:expr),* })*) => {$(
        impl Argument for $type {
            const IS_DIRECT: bool = true;

            #[inline(always)]
            fn read(raw: Raw) -> Option<Self> {
                match raw {
                    $($pattern $(if $guard)? => Some($value),)*
                    _ => None,
                }
            }
        }
    )*};
}

arguments! {
    bool: { Raw::Bool(truth) => truth }
    f32: { Raw::Number(number) => number as f32 }
    f64: { Raw::Number(number) => number }
    u32: { Raw::Number(number) if f64::from(number as u32) == number => number as u32 }
    usize: { Raw::Number(number) if f64::from(number as u32) == number => number as usize }
    Real: { Raw::Number(number) if (number as f32).is_finite() => Real(number as f32) }
    Precise: { Raw::Number(number) if (number as f32).is_finite() => Precise(number) }
    Amount: { Raw::Number(number) if number >= 0.0 && (number as f32).is_finite() => Amount(number as f32) }
    V3: { Raw::Vector(vector) if vector.is_finite() => V3(vector) }
    Id: { Raw::Object(object) => Id(object), Raw::View(view) => Id(view.owner()?) }
    Tint: { Raw::Color(color) => Tint(color), Raw::Vector(light) if light.is_finite() => Tint(light.into()) }
    Turn: { Raw::Rotation(turn) => Turn(turn), Raw::Vector(degrees) if degrees.is_finite() => Turn(euler_degrees(degrees)) }
}

impl<T: Argument> Argument for Option<T> {
    const IS_DIRECT: bool = T::IS_DIRECT;

    #[inline(always)]
    fn read(raw: Raw) -> Option<Self> {
        if let Raw::Nil = raw { Some(None) } else { T::read(raw).map(Some) }
    }
}

impl<T: Argument> FromArguments for T {
    const IS_DIRECT: bool = <T as Argument>::IS_DIRECT;

    #[inline(always)]
    fn take(arguments: &mut Arguments) -> Option<Self> {
        T::read(arguments.take())
    }
}

macro_rules! tuples {
    ($(($($part:ident),*))*) => {$(
        impl<$($part: FromArguments),*> FromArguments for ($($part,)*) {
            const IS_DIRECT: bool = true $(&& $part::IS_DIRECT)*;

            #[inline(always)]
            fn take(_arguments: &mut Arguments) -> Option<Self> {
                Some(($($part::take(_arguments)?,)*))
            }
        }
    )*};
}

tuples!(()(A, B)(A, B, C)(A, B, C, D));

macro_rules! replies {
    ($($type:ty: $reply:expr,)*) => {$(
        impl IntoReply for $type {
            const REPLY: Option<fn(Self) -> Reply> = Some($reply);
        }
    )*};
}

replies! {
    Reply: |reply| reply,
    (): |()| Reply::Nothing,
    bool: Reply::Bool,
    f32: |number| Reply::Number(number.into()),
    f64: Reply::Number,
    u64: |number| Reply::Number(number as f64),
    usize: |number| Reply::Number(number as f64),
    String: |text| Reply::Text(Cow::Owned(text)),
    V3: |V3(vector)| Reply::Vector(vector),
    Id: |Id(object)| Reply::Object(object),
    Tint: |Tint(color)| Reply::Color(color),
    Turn: |Turn(turn)| Reply::Rotation(turn),
}

impl<T: IntoReply> IntoReply for Option<T> {
    const REPLY: Option<fn(Self) -> Reply> = match T::REPLY {
        Some(_) => Some(|option| option.zip(T::REPLY).map_or(Reply::Nil, |(value, reply)| reply(value))),
        None => None,
    };
}

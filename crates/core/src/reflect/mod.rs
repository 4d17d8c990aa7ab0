//! Typed access to the fields of components and assets, without knowing their types.
//!
//! There are two levels. [`Reflect`] reaches a struct's fields in place, so that a script can read or [`set`] a number
//! without touching the rest. A [`Value`] is a copy of a whole field or component, structured as in a scene file.
//! Prefab overrides, clones, the inspector and the state hash work on values.

mod from_value;
mod impls;
mod number;
mod to_value;
mod value;

use std::any::Any;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use number::shortest;
pub use value::Value;

use crate::Result;
pub use crate::field_key::Key;
use crate::json::Shape;

/// What a reflected value is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form<'a> {
    /// A struct or a map, whose parts have names.
    Record,
    /// A list of this length.
    List(usize),
    /// An `f32`.
    Number(f32),
    /// Two or three numbers.
    Vector(&'a [f32]),
    /// Linear red, green and blue, and opacity.
    Color(&'a [f32; 4]),
    /// Anything else. Use [`Field::to_value`] to read it.
    Whole,
}

/// Lets scripts reach the fields of a component or an asset directly. Derive it beside `Serialize` and `Deserialize`:
///
/// ```
/// # use orogen_core::{Reflect, reflect::{Key, Value}};
/// #[derive(serde::Serialize, serde::Deserialize, Reflect)]
/// struct Door {
///     speed: f32,
/// }
///
/// let door = Door { speed: 0.5 };
/// assert_eq!(door.field(Key::Name("speed")).unwrap().to_value()?, Value::Number(0.5));
/// # Ok::<(), orogen_core::Error>(())
/// ```
///
/// The derive follows serde's attributes. A field's type need not derive `Reflect`, but changing a part of such a field
/// rebuilds the whole component, which is slower. The same goes for fields with `#[serde(flatten)]`, `#[serde(with)]`
/// or `#[reflect(skip)]`, and all fields of a struct that serde converts to another type. Put `#[reflect(direct)]` on
/// such a field or struct if a file holds its values as they are.
#[diagnostic::on_unimplemented(note = "add `Reflect` to the `#[derive(..)]` of `{Self}`")]
pub trait Reflect: Any {
    /// The value's structure.
    fn form(&self) -> Form<'_> {
        Form::Whole
    }

    /// The part with this key.
    fn field(&self, _key: Key) -> Option<&dyn Field> {
        None
    }

    /// The part with this key, mutably.
    fn field_mut(&mut self, _key: Key) -> Option<&mut dyn Field> {
        None
    }

    /// The numbers of a [`Form::Number`], a [`Form::Vector`] or a [`Form::Color`], mutably.
    fn numbers_mut(&mut self) -> Option<&mut [f32]> {
        None
    }
}

/// A reflected value that scene files can hold. Serde defines its form as a [`Value`].
pub trait Field: Reflect {
    /// Copies the field into a value.
    fn to_value(&self) -> Result<Value>;

    /// Replaces the field. After an error it is unchanged. Ranges are not checked.
    fn set_value(&mut self, value: &Value) -> Result;
}

impl<T: Reflect + Serialize + DeserializeOwned> Field for T {
    fn to_value(&self) -> Result<Value> {
        Value::of(self)
    }

    fn set_value(&mut self, value: &Value) -> Result {
        T::deserialize(value).map(|new| *self = new)
    }
}

impl dyn Field {
    /// The part at the end of `path`, if every step is reflected.
    #[inline]
    pub fn at(&self, path: &[Key]) -> Option<&dyn Field> {
        path.iter().try_fold(self, |outer, key| outer.field(*key))
    }

    /// A copy of the part at the end of `path`. Only the innermost reflected value on the way is copied.
    pub fn value_at(&self, path: &[Key]) -> Result<Option<Value>> {
        match path.split_first().map(|(key, rest)| (self.field(*key), rest)) {
            None => self.to_value().map(Some),
            Some((Some(part), rest)) => part.value_at(rest),
            Some((None, _)) if matches!(self.form(), Form::List(_)) => Ok(None),
            Some((None, _)) => Ok(self.to_value()?.into_part(path)),
        }
    }
}

/// A new value for a field that has no parts.
#[derive(Clone, Debug, PartialEq)]
pub enum Plain {
    /// Anything but a list or a table.
    Value(Value),
    /// A number, whole or not.
    Number(f64),
    /// For a vector or an opaque colour. A vector of two numbers takes the first two.
    Vector([f32; 3]),
    /// For a colour.
    Color([f32; 4]),
}

/// Changes one field of `root` in place, if `shape` allows the new value and `is_sound` accepts the result.
///
/// Otherwise it returns false and leaves `root` unchanged, as it also does if the field is not reflected or has parts.
/// The caller should then edit a [`Value`] of the whole, which handles every case and gives an error message.
#[inline]
pub fn set<T: Field>(root: &mut T, shape: &Shape, path: &[Key], new: &Plain, is_sound: impl Fn(&T) -> bool) -> bool {
    #[inline(always)]
    fn find<'a, T: Field>(root: &'a mut T, path: &[Key]) -> Option<&'a mut dyn Field> {
        let (first, rest) = path.split_first()?;
        rest.iter().try_fold(root.field_mut(*first)?, |outer, key| outer.field_mut(*key))
    }

    let Some((field, shape)) = find(root, path).zip(shape.at(path)) else { return false };
    if let Some(old) = field.numbers_mut().and_then(|numbers| replace_numbers(numbers, shape, new)) {
        let is_kept = is_sound(root);
        if !is_kept && let Some(numbers) = find(root, path).and_then(|field| field.numbers_mut()) {
            numbers.copy_from_slice(&old[..numbers.len()]);
        }
        return is_kept;
    }
    // `Nil` takes an item out of its list.
    let is_removal = *new == Plain::Value(Value::Nil) && matches!(path.last(), Some(Key::Index(_)));
    let Some(old) = (!is_removal).then(|| replace_value(field, shape, new)).flatten() else { return false };
    let is_kept = is_sound(root);
    if !is_kept {
        find(root, path).map(|field| field.set_value(&old));
    }
    is_kept
}

/// Replaces a field's numbers, and returns the old ones. Returns `None` if `new` does not fit.
#[inline]
fn replace_numbers(numbers: &mut [f32], shape: &Shape, new: &Plain) -> Option<[f32; 4]> {
    let new = match (&mut *numbers, new) {
        ([old], &Plain::Number(new)) => {
            return shape.allows_number(new).then(|| [std::mem::replace(old, new as f32); 4]);
        }
        ([_, _] | [_, _, _] | [_, _, _, _], &Plain::Vector([x, y, z])) => [x, y, z, 1.0],
        ([_, _, _, _], &Plain::Color(new)) => new,
        _ => return None,
    };
    let mut old = [0.0; 4];
    shape.allows_numbers(&new[..numbers.len()]).then(|| {
        numbers
            .iter_mut()
            .zip(new)
            .zip(&mut old)
            .for_each(|((number, new), old)| *old = std::mem::replace(number, new));
        old
    })
}

/// Replaces a field that has no parts, and returns its old value. Returns `None` if `new` does not fit.
fn replace_value(field: &mut dyn Field, shape: &Shape, new: &Plain) -> Option<Value> {
    let new = match new {
        Plain::Value(value) => value,
        Plain::Number(number) => &Value::of_number(*number),
        Plain::Vector(_) | Plain::Color(_) => return None,
    };
    let is_plain = matches!(field.form(), Form::Whole | Form::Number(_)) && shape.problems(new).is_empty();
    let old = is_plain.then(|| field.to_value().ok())?.filter(|old| !old.has_parts())?;
    field.set_value(new).ok().map(|()| old)
}

/// Support for the derive macro, which treats a field whose type is not `Reflect` as opaque. It uses autoref
/// specialisation: method lookup tries `AsParts` before `AsWhole`, because it needs one `&` less.
#[doc(hidden)]
pub mod derive {
    use std::marker::PhantomData;

    use bytemuck::TransparentWrapper;
    use serde::de::DeserializeOwned;
    use serde::{Deserialize, Serialize};

    use super::{Field, Reflect};

    pub trait Data: Serialize + DeserializeOwned + 'static {}
    impl<T: Serialize + DeserializeOwned + 'static> Data for T {}

    pub struct Probe<T>(PhantomData<T>);

    impl<T> Probe<T> {
        pub const NEW: Self = Self(PhantomData);
    }

    pub trait AsParts<T> {
        fn erase<'a>(&self, field: &'a T) -> &'a dyn Field;
        fn erase_mut<'a>(&self, field: &'a mut T) -> &'a mut dyn Field;
    }

    impl<T: Field> AsParts<T> for Probe<T> {
        fn erase<'a>(&self, field: &'a T) -> &'a dyn Field {
            field
        }

        fn erase_mut<'a>(&self, field: &'a mut T) -> &'a mut dyn Field {
            field
        }
    }

    pub trait AsWhole<T> {
        fn erase<'a>(&self, field: &'a T) -> &'a dyn Field;
        fn erase_mut<'a>(&self, field: &'a mut T) -> &'a mut dyn Field;
    }

    #[derive(Serialize, Deserialize, TransparentWrapper)]
    #[serde(transparent)]
    #[repr(transparent)]
    struct Whole<T>(T);

    impl<T: 'static> Reflect for Whole<T> {}

    impl<T: Data> AsWhole<T> for &Probe<T> {
        fn erase<'a>(&self, field: &'a T) -> &'a dyn Field {
            Whole::wrap_ref(field)
        }

        fn erase_mut<'a>(&self, field: &'a mut T) -> &'a mut dyn Field {
            Whole::wrap_mut(field)
        }
    }
}

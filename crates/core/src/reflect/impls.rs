//! Reflection for standard types, glam's vectors, and references.

use std::collections::{BTreeMap, HashMap};
use std::hash::BuildHasher;

use glam::{Vec2, Vec3};
use indexmap::IndexMap;

use super::{Field, Form, Key, Reflect};
use crate::{Asset, GameObject, Handle, Layer};

macro_rules! whole {
    ($($type:ty),*) => {$(impl Reflect for $type {})*};
}

whole!(bool, u8, u16, u32, u64, usize, i8, i16, i32, i64, f64, String, GameObject, Layer);

impl Reflect for f32 {
    fn form(&self) -> Form<'_> {
        Form::Number(*self)
    }

    fn numbers_mut(&mut self) -> Option<&mut [f32]> {
        Some(std::slice::from_mut(self))
    }
}

impl<T: Asset> Reflect for Handle<T> {}

macro_rules! vectors {
    ($($type:ty: $length:literal),*) => {$(
        impl Reflect for $type {
            fn form(&self) -> Form<'_> {
                Form::Vector(bytemuck::cast_ref::<_, [f32; $length]>(self))
            }

            fn numbers_mut(&mut self) -> Option<&mut [f32]> {
                Some(bytemuck::cast_mut::<_, [f32; $length]>(self))
            }
        }
    )*};
}

vectors!(Vec2: 2, Vec3: 3, [f32; 2]: 2, [f32; 3]: 3);

/// Implements `Reflect` for wrapper types, by forwarding to the value inside.
macro_rules! wrappers {
    ($($type:ty: $get:expr, $get_mut:expr;)*) => {$(
        impl<T: Reflect> Reflect for $type {
            fn form(&self) -> Form<'_> {
                $get(self).map_or(Form::Whole, T::form)
            }

            fn field(&self, key: Key) -> Option<&dyn Field> {
                T::field($get(self)?, key)
            }

            fn field_mut(&mut self, key: Key) -> Option<&mut dyn Field> {
                T::field_mut($get_mut(self)?, key)
            }

            fn numbers_mut(&mut self) -> Option<&mut [f32]> {
                T::numbers_mut($get_mut(self)?)
            }
        }
    )*};
}

wrappers! {
    Option<T>: Option::as_ref, Option::as_mut;
    Box<T>: |boxed| Some(Box::as_ref(boxed)), |boxed| Some(Box::as_mut(boxed));
}

impl<T: Field> Reflect for Vec<T> {
    fn form(&self) -> Form<'_> {
        Form::List(self.len())
    }

    fn field(&self, key: Key) -> Option<&dyn Field> {
        if let Key::Index(index) = key { Some(self.get(index)?) } else { None }
    }

    fn field_mut(&mut self, key: Key) -> Option<&mut dyn Field> {
        if let Key::Index(index) = key { Some(self.get_mut(index)?) } else { None }
    }
}

macro_rules! maps {
    ($({$($generics:tt)*} $type:ty),*) => {$(
        impl<T: Field, $($generics)*> Reflect for $type {
            fn form(&self) -> Form<'_> {
                Form::Record
            }

            fn field(&self, key: Key) -> Option<&dyn Field> {
                if let Key::Name(name) = key { Some(self.get(name)?) } else { None }
            }

            fn field_mut(&mut self, key: Key) -> Option<&mut dyn Field> {
                if let Key::Name(name) = key { Some(self.get_mut(name)?) } else { None }
            }
        }
    )*};
}

maps!(
    {} BTreeMap<String, T>,
    {S: BuildHasher + 'static} HashMap<String, T, S>,
    {S: BuildHasher + 'static} IndexMap<String, T, S>
);

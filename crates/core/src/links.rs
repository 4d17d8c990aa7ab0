//! Serialising references to assets, objects and layers.
//!
//! A [`Handle`], [`GameObject`], [`Layer`] or [`LayerMask`] is written as a name, and what the name means depends on
//! the file. Serde passes no context, so the code that reads or writes a file sets a [`Links`] resolver for the thread.
//! A component with such fields can then simply derive `Serialize` and `Deserialize`. A [`Value`] needs no names,
//! because it holds each of these as a [`Reference`].

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt;
use std::rc::Rc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::reflect::Value;
use crate::{AnyHandle, Asset, AssetType, Assets, Error, GameObject, Handle, Layer, LayerMask, Layers, Origin, Result};

/// Resolves names to assets, objects and layers. Code that writes files implements the `name_*` methods instead.
pub trait Links {
    /// The asset that `name` means, read with these options if it is a file.
    fn asset(&self, _asset_type: AssetType, _name: &str, _options: &str) -> Result<AnyHandle> {
        Err(out_of_place())
    }

    /// The store that the resolver's assets come from.
    fn store(&self) -> Option<&Assets> {
        None
    }

    /// The object that `id` means.
    fn object(&self, _id: &str) -> Result<GameObject> {
        Err(out_of_place())
    }

    /// The layer that `name` means.
    fn layer(&self, _name: &str) -> Result<Layer> {
        Err(out_of_place())
    }

    /// The name to write for an asset.
    fn name_asset(&self, _asset: AnyHandle) -> Result<String> {
        Err(out_of_place())
    }

    /// The id to write for an object, or `None` if it was destroyed.
    fn name_object(&self, _object: GameObject) -> Result<Option<String>> {
        Err(out_of_place())
    }

    /// The name to write for a layer, or `None` if it is not defined.
    fn name_layer(&self, _layer: Layer) -> Result<Option<String>> {
        Err(out_of_place())
    }
}

/// A resolver that knows no names, but lets [`reread`] load files.
impl Links for Assets {
    fn store(&self) -> Option<&Assets> {
        Some(self)
    }
}

fn out_of_place() -> Error {
    Error::new("a reference to an asset, object or layer can only be read or written as part of a scene")
}

thread_local! {
    static SCOPES: RefCell<Vec<Rc<dyn Links>>> = const { RefCell::new(Vec::new()) };
}

/// Runs `work` with `links` as this thread's resolver.
pub fn scope<R>(links: Rc<dyn Links>, work: impl FnOnce() -> R) -> R {
    struct Restore;
    impl Drop for Restore {
        fn drop(&mut self) {
            SCOPES.with_borrow_mut(Vec::pop);
        }
    }
    SCOPES.with_borrow_mut(|scopes| scopes.push(links));
    let _restore = Restore;
    work()
}

/// Runs `work` with no resolver, for a file that must read the same whichever file refers to it.
pub fn afresh<R>(work: impl FnOnce() -> R) -> R {
    struct Restore(Vec<Rc<dyn Links>>);
    impl Drop for Restore {
        fn drop(&mut self) {
            SCOPES.set(std::mem::take(&mut self.0));
        }
    }
    let _restore = Restore(SCOPES.take());
    work()
}

/// The number of scopes open on this thread, which is the nesting depth of the files being read.
pub fn depth() -> usize {
    SCOPES.with_borrow(Vec::len)
}

fn current<T>(ask: impl FnOnce(&dyn Links) -> Result<T>) -> Result<T> {
    ask(&*SCOPES.with_borrow(|scopes| scopes.last().cloned()).ok_or_else(out_of_place)?)
}

/// Resolves an asset's name in the file being read, with load options. It is for a component whose other fields say how
/// to read the asset. See [`Assets::load_file_with`](crate::Assets::load_file_with).
pub fn asset_with<T: Asset>(name: &str, options: &str) -> Result<Handle<T>> {
    let asset = current(|links| links.asset(AssetType::of::<T>(), name, options))?;
    asset.downcast().ok_or_else(|| Error::new(format!("`{name}` is not a {}", T::KIND)))
}

/// Loads an asset's file again with other options. An asset that is not from a file is returned unchanged.
pub fn reread<T: Asset>(asset: &Handle<T>, options: &str) -> Result<Handle<T>> {
    let Origin::File(file) = asset.origin() else { return Ok(asset.clone()) };
    current(|links| links.store().ok_or_else(out_of_place)?.load_file_with(file, options))
}

/// The schema keyword that marks a field as a reference. Its value is the kind of thing referred to.
pub const KEYWORD: &str = "x-refers-to";

/// Implements `JsonSchema` for a type that is written as a name.
macro_rules! reference_schema {
    ({$($generics:tt)*} $type:ty, $target:expr, $schema:tt) => {
        impl<$($generics)*> JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                $target.into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                let mut schema = json_schema!($schema);
                schema.insert(KEYWORD.into(), $target.into());
                schema.ensure_object().retain(|_, value| value.as_array().is_none_or(|list| !list.is_empty()));
                schema
            }
        }
    };
}

reference_schema!({T: Asset} Handle<T>, T::KIND, {"type": "string", "examples": Vec::from_iter(T::BUILT_IN.iter().map(|(name, _)| *name))});
reference_schema!({} GameObject, "object", {"type": ["string", "null"]});
reference_schema!({} Layer, "layer", {"type": "string"});
reference_schema!({} LayerMask, "layers", {"anyOf": [{"const": "all"}, {"type": "array", "items": {"type": "string"}}]});

/// What a field points at.
#[derive(Clone, Debug, PartialEq)]
pub enum Reference {
    /// A [`Handle`].
    Asset(AnyHandle),
    /// A [`GameObject`].
    Object(GameObject),
    /// A [`Layer`].
    Layer(Layer),
    /// A [`LayerMask`] other than [`LayerMask::ALL`].
    Layers(LayerMask),
}

impl Reference {
    /// The name of the newtype struct that a reference is serialised as. A file's serialiser ignores the wrapper, and
    /// gets the reference's name.
    pub(crate) const MARK: &str = "orogen::Reference";

    /// Encodes the reference for passing through serde, to or from a [`Value`]. The first byte is invalid UTF-8, so a
    /// string field never accepts the encoding.
    pub(crate) fn to_bytes(&self) -> [u8; 9] {
        let (tag, bits) = match self {
            Self::Asset(asset) => (0xf8, asset.to_bits()),
            Self::Object(object) => (0xf9, object.to_bits()),
            Self::Layer(layer) => (0xfa, LayerMask::from(*layer).bits().into()),
            Self::Layers(mask) => (0xfb, mask.bits().into()),
        };
        let mut bytes = [tag; 9];
        bytes[1..].copy_from_slice(&bits.to_le_bytes());
        bytes
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let read = |(tag, bits): (&u8, &[u8])| {
            let bits = u64::from_le_bytes(bits.try_into().ok()?);
            match tag {
                0xf8 => AnyHandle::from_bits(bits).map(Self::Asset),
                0xf9 => Some(Self::Object(GameObject::from_bits(bits))),
                0xfa => LayerMask::from_bits(bits as u32).layers().next().map(Self::Layer),
                0xfb => Some(Self::Layers(LayerMask::from_bits(bits as u32))),
                _ => None,
            }
        };
        bytes.split_first().and_then(read).ok_or_else(out_of_place)
    }

    /// The name that the current resolver gives the reference.
    fn name(&self) -> Result<Value> {
        current(|links| {
            Ok(match self {
                Self::Asset(asset) => (links.name_asset(asset.clone())? + asset.name_suffix()).into(),
                Self::Object(object) => links.name_object(*object)?.map_or(Value::Nil, Value::from),
                Self::Layer(layer) => {
                    links.name_layer(*layer)?.ok_or_else(|| Error::new("its layer is no longer defined"))?.into()
                }
                Self::Layers(mask) => {
                    let names = mask.layers().filter_map(|layer| links.name_layer(layer).transpose());
                    let mut names: Vec<String> = names.collect::<Result<_>>()?;
                    // Sort, because the order of the bits depends on what was loaded before.
                    names.sort();
                    Value::List(names.into_iter().map(Value::from).collect())
                }
            })
        })
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Asset(asset) => write!(f, "a {}", asset.asset_type().kind),
            Self::Object(_) => f.write_str("an object"),
            Self::Layer(_) => f.write_str("a layer"),
            Self::Layers(_) => f.write_str("layers"),
        }
    }
}

impl Serialize for Reference {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Marked<'a>(&'a Reference);
        impl Serialize for Marked<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                if serializer.is_human_readable() {
                    self.0.name().map_err(ser::Error::custom)?.serialize(serializer)
                } else {
                    serializer.serialize_bytes(&self.0.to_bytes())
                }
            }
        }
        serializer.serialize_newtype_struct(Self::MARK, &Marked(self))
    }
}

/// Deserialises a reference field. `resolve` returns `None` for a value of the wrong kind.
fn read<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    kind: &str,
    resolve: impl FnOnce(&Value) -> Option<Result<T>>,
) -> Result<T, D::Error> {
    let value = Value::deserialize(deserializer)?;
    let outcome = resolve(&value).unwrap_or_else(|| {
        let article = if kind == "object" { "an" } else { "a" };
        Err(Error::new(match value {
            Value::Reference(other) => format!("expected {article} {kind}, found {other}"),
            _ => format!("invalid type: expected the name of {article} {kind}"),
        }))
    });
    outcome.map_err(de::Error::custom)
}

impl<T: Asset> Serialize for Handle<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Reference::Asset(self.clone().into()).serialize(serializer)
    }
}

impl<'de, T: Asset> Deserialize<'de> for Handle<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read(deserializer, T::KIND, |value| match value {
            Value::Text(name) => {
                let suffix = T::NAME_SUFFIXES.iter().find(|suffix| name.to_ascii_lowercase().ends_with(*suffix));
                let suffix = suffix.copied().unwrap_or_default();
                Some(asset_with(&name[..name.len() - suffix.len()], suffix))
            }
            Value::Reference(Reference::Asset(asset)) => asset.downcast().map(Ok),
            _ => None,
        })
    }
}

impl Serialize for GameObject {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Value::from(Reference::Object(*self)).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for GameObject {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // As an `Option`, so that a field that is left out is no object.
        let Some(value) = Option::<Value>::deserialize(deserializer)? else { return Ok(Self::NONE) };
        let object = read(&value, "object", |value| match value {
            Value::Text(id) => Some(current(|links| links.object(id))),
            Value::Reference(Reference::Object(object)) => Some(Ok(*object)),
            _ => None,
        });
        object.map_err(de::Error::custom)
    }
}

impl Serialize for Layer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Reference::Layer(*self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Layer {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read(deserializer, "layer", |value| match value {
            Value::Text(name) => Some(current(|links| links.layer(name))),
            Value::Reference(Reference::Layer(layer)) => Some(Ok(*layer)),
            _ => None,
        })
    }
}

impl Serialize for LayerMask {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if *self == Self::ALL {
            serializer.serialize_str("all")
        } else {
            Reference::Layers(*self).serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for LayerMask {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read(deserializer, "list of layers", |value| match value {
            Value::Text(all) if all == "all" => Some(Ok(Self::ALL)),
            Value::List(layers) => Some(layers.iter().map(Layer::deserialize).collect()),
            Value::Reference(Reference::Layers(mask)) => Some(Ok(*mask)),
            _ => None,
        })
    }
}

impl Layers {
    /// Returns the name of a referenced layer, or the sorted names of a layer mask. Other references give `None`.
    pub fn names(&self, reference: &Reference) -> Option<Value> {
        let name = |layer| self.name(layer).map(str::to_owned);
        match *reference {
            Reference::Layer(layer) => Some(name(layer).map_or(Value::Nil, Value::from)),
            Reference::Layers(mask) => {
                let names: BTreeSet<_> = mask.layers().filter_map(name).collect();
                Some(Value::List(names.into_iter().map(Value::from).collect()))
            }
            Reference::Asset(_) | Reference::Object(_) => None,
        }
    }

    /// Converts a reference to a layer or a mask of another world to this world's layers, matching them by name.
    pub fn translate(&self, reference: &Reference, from: &Self) -> Option<Reference> {
        let here = |layer| self.find(from.name(layer)?);
        match *reference {
            Reference::Layer(layer) => Some(Reference::Layer(here(layer).unwrap_or_default())),
            Reference::Layers(mask) => Some(Reference::Layers(mask.layers().filter_map(here).collect())),
            Reference::Asset(_) | Reference::Object(_) => None,
        }
    }
}

//! How fields that point at something are read from files and written to them.
//!
//! A [`Handle`], [`GameObject`], [`Layer`] or [`LayerMask`] is a name in a file, and what the name
//! means depends on the file. Serde passes no context, so whoever reads or writes one sets a
//! [`Links`] for the thread. That is what lets a component with such fields simply derive
//! `Serialize` and `Deserialize`.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::{AnyHandle, Asset, AssetType, Error, GameObject, Handle, Layer, LayerMask, Result};

/// Turns names into the things that they mean. A writer implements the `name_*` half.
pub trait Links {
    /// The asset that `name` means, read with these options if it is a file.
    fn asset(&self, _asset_type: AssetType, _name: &str, _options: &str) -> Result<AnyHandle> {
        Err(out_of_place())
    }

    /// The object that `id` means.
    fn object(&self, _id: &str) -> Result<GameObject> {
        Err(out_of_place())
    }

    /// The layer that `name` means.
    fn layer(&self, _name: &str) -> Result<Layer> {
        Err(out_of_place())
    }

    /// What to write for an asset.
    fn name_asset(&self, _asset: AnyHandle) -> Result<String> {
        Err(out_of_place())
    }

    /// What to write for an object; `None` if it is gone.
    fn name_object(&self, _object: GameObject) -> Result<Option<String>> {
        Err(out_of_place())
    }

    /// What to write for a layer; `None` if it is not defined.
    fn name_layer(&self, _layer: Layer) -> Result<Option<String>> {
        Err(out_of_place())
    }
}

fn out_of_place() -> Error {
    Error::new("a reference to an asset, object or layer can only be read or written as part of a scene")
}

thread_local! {
    static SCOPES: RefCell<Vec<Rc<dyn Links>>> = const { RefCell::new(Vec::new()) };
}

/// Runs `work` with `links` giving meaning to the names that serde meets on this thread.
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

/// Runs `work` as if no scope were open, for a file whose reading does not depend on where it is named.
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

/// How many scopes are open on this thread: how deeply files are being read inside each other.
pub fn depth() -> usize {
    SCOPES.with_borrow(Vec::len)
}

fn current<T>(ask: impl FnOnce(&dyn Links) -> Result<T>) -> Result<T> {
    ask(&*SCOPES.with_borrow(|scopes| scopes.last().cloned()).ok_or_else(out_of_place)?)
}

/// The asset that `name` means in the file being read, for a component whose other fields say how
/// to read it. See [`Assets::load_file_with`](crate::Assets::load_file_with).
pub fn asset_with<T: Asset>(name: &str, options: &str) -> Result<Handle<T>> {
    let asset = current(|links| links.asset(AssetType::of::<T>(), name, options))?;
    asset.downcast().ok_or_else(|| Error::new(format!("`{name}` is not a {}", T::KIND)))
}

/// The schema keyword that marks a field as a reference. Its value says to what.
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

impl<T: Asset> Serialize for Handle<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        current(|links| links.name_asset(self.clone().into())).map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de, T: Asset> Deserialize<'de> for Handle<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        asset_with(&String::deserialize(deserializer)?, "").map_err(de::Error::custom)
    }
}

impl Serialize for GameObject {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if *self == Self::NONE {
            return serializer.serialize_none();
        }
        current(|links| links.name_object(*self)).map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for GameObject {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Option::<String>::deserialize(deserializer)? {
            Some(id) => current(|links| links.object(&id)).map_err(de::Error::custom),
            None => Ok(Self::NONE),
        }
    }
}

impl Serialize for Layer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let name = current(|links| links.name_layer(*self)).map_err(ser::Error::custom)?;
        name.ok_or_else(|| ser::Error::custom("its layer is no longer defined"))?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Layer {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        current(|links| links.layer(&name)).map_err(de::Error::custom)
    }
}

impl Serialize for LayerMask {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if *self == Self::ALL {
            return serializer.serialize_str("all");
        }
        let names = self.layers().filter_map(|layer| current(|links| links.name_layer(layer)).transpose());
        let mut names: Vec<String> = names.collect::<Result<_>>().map_err(ser::Error::custom)?;
        // The order of the bits depends on what was loaded before; that of the names does not.
        names.sort();
        names.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for LayerMask {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match serde_json::Value::deserialize(deserializer)? {
            all if all == "all" => Ok(Self::ALL),
            list => Ok(Vec::<Layer>::deserialize(list).map_err(de::Error::custom)?.into_iter().collect()),
        }
    }
}

/// Links that number what they are shown, for passing components through serde within one world.
#[derive(Default)]
pub(crate) struct InMemory {
    assets: RefCell<indexmap::IndexMap<crate::AssetId, AnyHandle>>,
    objects: RefCell<indexmap::IndexSet<GameObject>>,
    redirects: FxHashMap<GameObject, GameObject>,
    /// What each layer is here, if they come from another world.
    foreign_layers: Option<FxHashMap<Layer, Layer>>,
    redirected: Cell<bool>,
}

impl InMemory {
    /// Links that read back each key of `redirects` as its value.
    pub fn redirecting(redirects: FxHashMap<GameObject, GameObject>) -> Self {
        Self { redirects, ..Self::default() }
    }

    /// The same, with other objects read back as none, and each key of `layers` as its value.
    pub fn foreign(self, layers: FxHashMap<Layer, Layer>) -> Self {
        Self { foreign_layers: Some(layers), ..self }
    }

    /// Whether it has been shown such an object.
    pub fn named_any(&self, is_it: impl Fn(&GameObject) -> bool) -> bool {
        self.objects.borrow().iter().any(is_it)
    }

    /// Whether anything was redirected since the last call.
    pub fn take_redirected(&self) -> bool {
        self.redirected.take()
    }
}

fn numbered<T>(name: &str, get: impl FnOnce(usize) -> Option<T>) -> Result<T> {
    name.parse().ok().and_then(get).ok_or_else(out_of_place)
}

impl Links for InMemory {
    fn asset(&self, _: AssetType, name: &str, _: &str) -> Result<AnyHandle> {
        numbered(name, |index| Some(self.assets.borrow().get_index(index)?.1.clone()))
    }

    fn object(&self, id: &str) -> Result<GameObject> {
        numbered(id, |index| self.objects.borrow().get_index(index).copied())
    }

    fn layer(&self, name: &str) -> Result<Layer> {
        numbered(name, |index| LayerMask::ALL.layers().nth(index))
    }

    fn name_asset(&self, asset: AnyHandle) -> Result<String> {
        Ok(self.assets.borrow_mut().insert_full(asset.id(), asset).0.to_string())
    }

    fn name_object(&self, object: GameObject) -> Result<Option<String>> {
        let target = self.redirects.get(&object).or(self.foreign_layers.as_ref().map(|_| &GameObject::NONE));
        let target = target.inspect(|_| self.redirected.set(true)).unwrap_or(&object);
        Ok(Some(self.objects.borrow_mut().insert_full(*target).0.to_string()))
    }

    fn name_layer(&self, layer: Layer) -> Result<Option<String>> {
        let here = self.foreign_layers.as_ref().map_or(Some(layer), |layers| layers.get(&layer).copied());
        self.redirected.set(self.redirected.get() || here != Some(layer));
        Ok(here.map(|layer| layer.index().to_string()))
    }
}

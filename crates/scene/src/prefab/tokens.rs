//! Names for references that mean the same in every file.
//!
//! A prefab's components and a scene's overrides of them are compared and merged as JSON. Each file has
//! names of its own, so on the way a reference is a token: a string that starts with a NUL, and stands
//! for one asset, one layer, a piece of the prefab, or an object outside it.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use orogen_core::links::Links;
use orogen_core::{AnyHandle, AssetType, Assets, Error, GameObject, Layer, Layers, Origin, Result, World};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::Instance;

const PIECE: &str = "\0piece ";
const LAYER: &str = "\0layer ";

#[derive(Default)]
pub(super) struct Tokens {
    store: Assets,
    layers: Layers,
    /// The instance whose plan's tokens can be read.
    instance: Option<Arc<Instance>>,
    /// The keys of the objects that are written as pieces.
    keys: FxHashMap<GameObject, String>,
    /// What has been given a token here.
    assets: RefCell<FxHashMap<String, AnyHandle>>,
    objects: RefCell<FxHashMap<String, GameObject>>,
    /// Knows the names that these don't.
    outer: Option<Rc<dyn Links>>,
}

impl Tokens {
    /// For writing components, in which the listed objects are pieces.
    pub fn naming(world: &World, keys: impl IntoIterator<Item = (GameObject, String)>) -> Self {
        let (store, layers) = (world.assets.clone(), world.layers.clone());
        Self { store, layers, keys: keys.into_iter().collect(), ..Self::default() }
    }

    /// For reading the components of an instance's plan.
    pub fn reading(world: &World, instance: &Arc<Instance>) -> Self {
        Self { instance: Some(instance.clone()), ..Self::naming(world, []) }
    }

    /// For both, so that an instance's components can be compared with its plan's.
    pub fn comparing(world: &World, instance: &Arc<Instance>) -> Self {
        let keys = instance.keyed_parts().map(|(key, part)| (part, key.to_owned())).collect();
        Self { keys, ..Self::reading(world, instance) }
    }

    pub fn inside(self, outer: Option<Rc<dyn Links>>) -> Self {
        Self { outer, ..self }
    }

    pub fn take_assets(&self) -> FxHashMap<String, AnyHandle> {
        self.assets.take()
    }

    fn outer(&self) -> Result<&dyn Links> {
        self.outer.as_deref().ok_or_else(|| Error::new("it refers to something that is not in its prefab"))
    }

    /// Replaces the tokens in a value that was written here with what `file` calls the same things.
    pub fn translate(&self, value: Value, file: &dyn Links) -> Result<Value> {
        let name = |text: String| {
            if let Some(asset) = self.assets.borrow().get(&text) {
                file.name_asset(asset.clone()).map(Some)
            } else if let Some(object) = self.objects.borrow().get(&text) {
                file.name_object(*object)
            } else if let Some(layer) = text.strip_prefix(LAYER) {
                file.name_layer(self.layers.get(layer)?)
            } else {
                Ok(Some(text))
            }
        };
        match value {
            Value::String(text) => name(text).map(Value::from),
            Value::Array(items) => items.into_iter().map(|item| self.translate(item, file)).collect(),
            Value::Object(fields) => {
                let fields = fields.into_iter().map(|(key, value)| {
                    let key = name(key)?.ok_or_else(|| Error::new("one of its keys is an object that is not saved"))?;
                    Ok((key, self.translate(value, file)?))
                });
                fields.collect()
            }
            plain => Ok(plain),
        }
    }
}

impl Links for Tokens {
    fn asset(&self, asset_type: AssetType, name: &str, options: &str) -> Result<AnyHandle> {
        let of_plan = || self.instance.as_ref()?.plan.assets.get(name).cloned();
        let Some(asset) = self.assets.borrow().get(name).cloned().or_else(of_plan) else {
            return self.outer()?.asset(asset_type, name, options);
        };
        // Only a file's override is read with no instance at hand.
        let is_override = self.instance.is_none();
        match asset.origin() {
            // It may have set, or cleared, the fields that say how to read the file.
            Origin::File(file) if is_override || !options.is_empty() => {
                asset_type.load_file(&self.store, file, options)
            }
            _ => Ok(asset),
        }
    }

    fn object(&self, id: &str) -> Result<GameObject> {
        let of_plan = || self.instance.as_ref()?.part(id.strip_prefix(PIECE)?);
        self.objects.borrow().get(id).copied().or_else(of_plan).map_or_else(|| self.outer()?.object(id), Ok)
    }

    fn layer(&self, name: &str) -> Result<Layer> {
        name.strip_prefix(LAYER).map_or_else(|| self.outer()?.layer(name), |name| self.layers.get(name))
    }

    fn name_asset(&self, asset: AnyHandle) -> Result<String> {
        // What code has edited is no longer what the prefab's file gives, so it counts as an override.
        let plan = self.instance.as_ref().map(|instance| &instance.plan);
        let is_edited = plan.is_some_and(|plan| asset.is_edited_among(|named| plan.definitions.contains(&named)));
        let mut token = format!("\0{:?} {is_edited}", asset.id());
        // The same file read with other options: it is the fields that give those that are overridden.
        if let (Some(plan), Origin::File(_), false) = (plan, asset.origin(), is_edited)
            && !plan.assets.contains_key(&token)
        {
            let is_same =
                |own: &AnyHandle| own.origin() == asset.origin() && own.asset_type().id == asset.asset_type().id;
            let same = plan.assets.iter().filter(|(_, own)| is_same(own)).map(|(token, _)| token).min();
            token = same.cloned().unwrap_or(token);
        }
        self.assets.borrow_mut().insert(token.clone(), asset);
        Ok(token)
    }

    fn name_object(&self, object: GameObject) -> Result<Option<String>> {
        let token = self.keys.get(&object).map_or_else(|| format!("\0{object:?}"), |key| format!("{PIECE}{key}"));
        self.objects.borrow_mut().insert(token.clone(), object);
        Ok(Some(token))
    }

    fn name_layer(&self, layer: Layer) -> Result<Option<String>> {
        Ok(self.layers.name(layer).map(|name| format!("{LAYER}{name}")))
    }
}

//! The names of the loaded scenes, for overrides that lose or regain their target after loading.

use std::path::PathBuf;

use orogen_core::links::Links;
use orogen_core::{AnyHandle, AssetType, Error, GameObject, Layer, Origin, Result, World, files};

use super::resolver::Resolver;
use crate::FileId;
use crate::loaded::loaded;

/// Resolves and writes names as a scene file in the assets' root would. Writing something that has no name yet is an
/// error.
pub(crate) struct LiveNames(Resolver);

impl LiveNames {
    pub fn of(world: &World) -> Self {
        let folder = files::canonical(&world.assets.root()).unwrap_or_default();
        let mut resolver =
            Resolver { assets: world.assets.clone(), folder, layers: world.layers.clone(), ..Resolver::default() };
        for (name, asset) in loaded(world).iter().flat_map(|scene| &scene.definitions) {
            resolver.definitions.entry(asset.asset_type().id).or_default().entry(name.clone()).or_insert(asset.clone());
        }
        let ids = world.each::<FileId>().filter_map(|(object, id)| Some((id.id()?.to_owned(), object)));
        resolver.objects.get_mut().extend(ids);
        Self(resolver)
    }

    pub fn folder(&self) -> &PathBuf {
        &self.0.folder
    }
}

impl Links for LiveNames {
    fn asset(&self, asset_type: AssetType, name: &str, options: &str) -> Result<AnyHandle> {
        self.0.asset(asset_type, name, options)
    }

    fn object(&self, id: &str) -> Result<GameObject> {
        self.0.object(id)
    }

    fn layer(&self, name: &str) -> Result<Layer> {
        self.0.layer(name)
    }

    fn name_asset(&self, asset: AnyHandle) -> Result<String> {
        let mut defined = self.0.definitions.get(&asset.asset_type().id).into_iter().flatten();
        let defined = defined.find(|(_, known)| known.id() == asset.id()).map(|(name, _)| name.clone());
        match (defined.or_else(|| asset.missing_name(self.folder())), asset.origin()) {
            (Some(name), _) => Ok(name),
            (None, Origin::BuiltIn(name)) if !asset.is_edited() => Ok((*name).to_owned()),
            (None, Origin::File(file)) if !asset.is_edited() => Ok(files::relative(file, self.folder())),
            _ => Err(Error::new("the asset has no name")),
        }
    }

    fn name_object(&self, object: GameObject) -> Result<Option<String>> {
        let id = self.0.objects.borrow().iter().find(|(_, known)| **known == object).map(|(id, _)| id.clone());
        id.map(Some).ok_or_else(|| Error::new("the object has no id"))
    }

    fn name_layer(&self, layer: Layer) -> Result<Option<String>> {
        Ok(self.0.layers.name(layer).map(str::to_owned))
    }
}

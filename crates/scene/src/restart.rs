//! Giving a scene fresh copies of the assets that the game has edited.
//!
//! Assets from files are shared for as long as anything uses them, and the old scene still does while the new one
//! loads. So edited ones are evicted from the store first.

use std::collections::{BTreeMap, BTreeSet};

use orogen_core::{AnyHandle, AssetId, Assets};

use crate::loaded::LoadedScene;

/// These assets and all that they refer to.
fn closure(assets: impl IntoIterator<Item = AnyHandle>) -> BTreeMap<AssetId, AnyHandle> {
    let (mut found, mut left) = (BTreeMap::new(), Vec::from_iter(assets));
    while let Some(asset) = left.pop() {
        if found.insert(asset.id(), asset.clone()).is_none() {
            left.extend(asset.references());
        }
    }
    found
}

/// The loaded assets that were edited, or that refer to one that was.
pub(crate) fn edited(assets: &Assets) -> BTreeSet<AssetId> {
    let is_edited = |asset: &AnyHandle| closure([asset.clone()]).values().any(AnyHandle::is_edited);
    assets.loaded().iter().filter(|asset| is_edited(asset)).map(AnyHandle::id).collect()
}

/// The [`edited`] assets that `leaving` uses and no scene in `staying` uses.
pub(crate) fn edited_only_in(assets: &Assets, leaving: &LoadedScene, staying: &[LoadedScene]) -> BTreeSet<AssetId> {
    let used_by = |scenes: &[LoadedScene]| {
        let is_named = |asset: &AnyHandle| scenes.iter().any(|scene| scene.spellings.contains_key(&asset.id()));
        closure(assets.loaded().into_iter().filter(is_named))
    };
    let (own, shared) = (used_by(std::slice::from_ref(leaving)), used_by(staying));
    edited(assets).into_iter().filter(|id| own.contains_key(id) && !shared.contains_key(id)).collect()
}

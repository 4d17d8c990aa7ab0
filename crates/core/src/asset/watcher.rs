//! Notification of edits to assets, without polling.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use super::{Asset, AssetId, Handle, lock};

pub(super) type Inbox = Mutex<BTreeSet<AssetId>>;

/// Collects the ids of watched assets as they are edited or freed. This is how a copy of an asset,
/// such as the one on the GPU, is kept current and released at no cost in an idle frame.
#[derive(Default)]
pub struct AssetWatcher(Arc<Inbox>);

impl AssetWatcher {
    /// Starts watching an asset, without keeping it alive.
    pub fn watch<T: Asset>(&self, handle: &Handle<T>) {
        handle.add_watcher(Arc::downgrade(&self.0));
    }

    /// The assets that were edited or freed since the last call, oldest first.
    pub fn take(&self) -> BTreeSet<AssetId> {
        std::mem::take(&mut lock(&self.0))
    }
}

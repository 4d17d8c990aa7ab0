//! Choosing what a query can hit.

use orogen_core::{GameObject, Layer, LayerMask};

/// The `user_data` of a collider that queries skip.
pub(crate) const HIDDEN_FROM_QUERIES: u128 = 1;

/// Selects what a query can hit. A [`Layer`] or a [`LayerMask`] converts to a filter, and a [`GameObject`] converts to
/// a filter that ignores that object.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct QueryFilter {
    /// Default: all.
    pub layers: LayerMask,
    /// Whether it finds triggers too. Default: false.
    pub triggers: bool,
    /// An object to pass through, with all the colliders of its body. Default: none.
    pub ignore: GameObject,
}

impl QueryFilter {
    /// Everything solid.
    pub const SOLID: Self = Self { layers: LayerMask::ALL, triggers: false, ignore: GameObject::NONE };

    /// Returns this filter with `object` as the object to ignore.
    pub fn ignoring(self, object: GameObject) -> Self {
        Self { ignore: object, ..self }
    }

    /// Returns this filter with a list of further objects to ignore.
    pub fn ignoring_all(self, objects: &[GameObject]) -> Ignoring<'_> {
        Ignoring { filter: self, objects }
    }

    /// Returns this filter with triggers included.
    pub fn with_triggers(self) -> Self {
        Self { triggers: true, ..self }
    }
}

/// A [`QueryFilter`] with a list of objects to ignore. Anything that converts to a filter also converts to this.
#[derive(Clone, Copy, Debug)]
pub struct Ignoring<'a> {
    pub(super) filter: QueryFilter,
    pub(super) objects: &'a [GameObject],
}

impl<T: Into<QueryFilter>> From<T> for Ignoring<'_> {
    fn from(filter: T) -> Self {
        filter.into().ignoring_all(&[])
    }
}

impl From<LayerMask> for QueryFilter {
    fn from(layers: LayerMask) -> Self {
        Self { layers, ..Self::SOLID }
    }
}

impl From<Layer> for QueryFilter {
    fn from(layer: Layer) -> Self {
        LayerMask::from(layer).into()
    }
}

impl From<GameObject> for QueryFilter {
    fn from(ignore: GameObject) -> Self {
        Self::SOLID.ignoring(ignore)
    }
}

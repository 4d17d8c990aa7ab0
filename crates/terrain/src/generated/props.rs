//! The list of generated models.

use std::sync::OnceLock;

use orogen_core::Reflect;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{conifers, once, rock, trees, tufts};
use crate::Scatter;

/// A generated model to scatter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(rename_all = "snake_case")]
pub enum Prop {
    /// A conifer, 15 m high.
    Pine,
    /// A leafy tree with a pale trunk, 11 m high.
    Birch,
    /// A slender, pale green conifer, 18 m high.
    Larch,
    /// A broad, dark tree with crooked limbs, 13 m high.
    Oak,
    /// A conifer that has lost its needles, 11 m high.
    DeadTree,
    /// 0.7 m high.
    Fern,
    /// 1.8 m high.
    Bush,
    /// A boulder, 1.5 m wide.
    Rock,
    /// A flat rock, 2.5 m long.
    Slab,
    /// A standing rock, 1.8 m high.
    Crag,
    /// A tuft, 0.5 m high. About 6 to a square metre make a meadow.
    Grass,
    /// A few stalks in bloom.
    Flowers,
}

impl Prop {
    pub(crate) fn model(self) -> &'static Scatter {
        static MADE: [OnceLock<Scatter>; 12] = [const { OnceLock::new() }; 12];
        once(
            &MADE[self as usize],
            match self {
                Self::Pine => conifers::pine,
                Self::Larch => conifers::larch,
                Self::DeadTree => conifers::dead_tree,
                Self::Oak => trees::oak,
                Self::Fern => tufts::fern,
                Self::Birch => trees::birch,
                Self::Bush => trees::bush,
                Self::Rock => rock::boulder,
                Self::Slab => rock::slab,
                Self::Crag => rock::crag,
                Self::Grass => tufts::grass,
                Self::Flowers => tufts::flowers,
            },
        )
    }
}

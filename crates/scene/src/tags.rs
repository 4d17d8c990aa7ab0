//! Tags: names for kinds of object.

use orogen_core::{Component, GameObject, Reflect, World};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Names by which a game knows what kind of thing its object is, such as `enemy`. Unlike a layer, an object can have many.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Tags {
    /// Up to 64, each of 1 to 100 bytes. Default: none.
    pub names: Vec<String>,
}

impl Tags {
    /// With these names.
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self { names: names.into_iter().map(str::to_owned).collect() }
    }

    /// Whether `name` is one of the tags.
    pub fn has(&self, name: &str) -> bool {
        self.names.iter().any(|own| own == name)
    }
}

impl Component for Tags {
    fn check(&self) -> Result<(), String> {
        crate::require(self.names.len() <= 64, "an object has at most 64 tags")?;
        crate::require(self.names.iter().all(|name| (1..=100).contains(&name.len())), "a tag has 1 to 100 bytes")
    }
}

/// What a [`World`] can say about [`Tags`].
pub trait Tagged {
    /// Whether an object has this tag.
    fn has_tag(&self, object: GameObject, name: &str) -> bool;

    /// Every object with this tag, active or not, in the order of the hierarchy.
    fn find_tagged(&mut self, name: &str) -> Vec<GameObject>;
}

impl Tagged for World {
    fn has_tag(&self, object: GameObject, name: &str) -> bool {
        self.get::<Tags>(object).is_some_and(|tags| tags.has(name))
    }

    fn find_tagged(&mut self, name: &str) -> Vec<GameObject> {
        let mut found =
            Vec::from_iter(self.each::<Tags>().filter(|(_, tags)| tags.has(name)).map(|(object, _)| object));
        found.sort_by(|a, b| self.hierarchy_order(*a, *b));
        found
    }
}

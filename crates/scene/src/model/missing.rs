//! Textures that a model names but that could not be read, and whether a world would draw them.

use orogen_core::{AssetId, GameObject, Problem, World};

use super::{MissingTexture, Model, ModelInstance, parts_of};
use crate::MeshRenderer;

impl Model {
    /// The problems of the missing textures of those materials for which `is_drawn` holds.
    pub fn missing_textures_of(&self, is_drawn: impl Fn(AssetId) -> bool) -> impl Iterator<Item = &Problem> {
        let counts = move |missing: &&MissingTexture| {
            self.materials.get(missing.material).is_some_and(|(_, material)| is_drawn(material.id()))
        };
        self.missing_textures.iter().filter(counts).map(|missing| &missing.problem)
    }
}

/// The missing textures that the world's model instances would draw, each reported once.
///
/// A texture is not drawn if its material is replaced, or if only inactive nodes use it. An instance
/// that is inactive as a whole still counts, because a game may switch it on.
pub fn missing_textures_drawn(world: &World) -> Vec<Problem> {
    let mut problems = indexmap::IndexMap::new();
    for (root, instance) in world.each::<ModelInstance>() {
        let model = instance.file.get();
        if model.missing_textures.is_empty() {
            continue;
        }
        let parts = parts_of(world, root).into_iter().filter(|part| is_active_below(world, *part, root));
        let materials = parts.filter_map(|part| Some(world.get::<MeshRenderer>(part)?.material.as_ref()?.id()));
        let drawn: rustc_hash::FxHashSet<_> = materials.collect();
        for problem in model.missing_textures_of(|material| drawn.contains(&material)) {
            problems.entry(problem.to_string()).or_insert_with(|| problem.clone());
        }
    }
    problems.into_values().collect()
}

/// Whether `part` would be active if `root` were.
fn is_active_below(world: &World, part: GameObject, root: GameObject) -> bool {
    let chain = std::iter::successors(world.object(part), |object| world.object(object.parent()?));
    chain.take_while(|object| object.id() != root).all(|object| object.is_active_self())
}

//! Finding the missing textures of models that a game would draw.

use orogen_core::{Error, Result, World};
use orogen_terrain::Terrain;

/// Fails if a model's missing or undecodable texture would be drawn, by an instance or by a terrain's scatter.
///
/// Loading such a model only warns. `orogen check` and `orogen export` call this.
pub fn check_textures(world: &World) -> Result {
    let mut problems = orogen_scene::missing_textures_drawn(world);
    let scattered = world.each::<Terrain>().flat_map(|(_, terrain)| &terrain.scatter);
    for model in scattered.filter_map(|scatter| Some(scatter.model.as_ref()?.get())) {
        let mut drawn = Vec::new();
        if !model.missing_textures.is_empty() {
            model.each_mesh_at_rest(|_, _, material| drawn.extend(material.map(|index| model.materials[index].1.id())));
        }
        for problem in model.missing_textures_of(|material| drawn.contains(&material)) {
            if !problems.contains(problem) {
                problems.push(problem.clone());
            }
        }
    }
    Error::unless_empty(problems)
}

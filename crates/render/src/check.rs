//! Finds, without a GPU, the errors that drawing would report.

use std::collections::BTreeSet;

use orogen_core::{Error, Result, World};
use orogen_scene::{Camera, Light, LightKind, Material, MeshRenderer, Scenes};
use orogen_terrain::Terrain;

use crate::post::effects::checked_source;
use crate::shadows::check_sun_count;
use crate::surface::Programs;

/// Checks, without a GPU, what loading cannot: the shader of every material that the world's
/// objects use or its scenes define, that of every post effect, and the number of directional lights with shadows.
pub fn check_drawable(world: &World) -> Result {
    let on_meshes = world.each::<MeshRenderer>().filter_map(|(_, renderer)| renderer.material.clone());
    let on_terrain = world.each::<Terrain>().filter_map(|(_, terrain)| terrain.material.clone());
    let scatter = world.each::<Terrain>().flat_map(|(_, terrain)| &terrain.scatter);
    let on_scatter =
        scatter.flat_map(|kind| kind.versions()).flat_map(|(_, parts)| parts).filter_map(|part| part.material.clone());
    let mut seen = BTreeSet::new();
    let firsts = on_meshes
        .chain(on_terrain)
        .chain(on_scatter)
        .chain(world.definitions())
        .filter(|material| seen.insert(material.id()));
    let passes = firsts.flat_map(|first| Material::passes(&first).unwrap_or_default());
    // `outcomes` keeps the programs alive, so that a shader shared by several materials is checked once.
    let mut programs = Programs::default();
    let outcomes: Vec<_> = passes.map(|pass| programs.get(&pass.get())).collect();

    let active = world.each::<Light>().filter(|(id, _)| world.object(*id).is_some_and(|object| object.is_active()));
    let suns = check_sun_count(
        active.filter(|(_, light)| light.kind == LightKind::Directional && light.casts_shadows()).count(),
    );

    let effects = world.each::<Camera>().flat_map(|(_, camera)| &camera.post_effects);
    let others: Vec<_> =
        effects.filter_map(|effect| checked_source(effect, effect.shader.as_ref()?).err()).chain(suns.err()).collect();

    let mut problems = Vec::new();
    for problem in outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).chain(&others).flat_map(Error::problems)
    {
        if !problems.contains(problem) {
            problems.push(problem.clone());
        }
    }
    Error::unless_empty(problems)
}

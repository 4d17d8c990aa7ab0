//! Converts a model to scatter parts and LODs.

use orogen_core::Asset;
use orogen_scene::{Aabb, Mesh, Model};

use super::{ScatterLod, ScatterPart};

/// The sizes in pixels at which the LOD changes. Below the last, an impostor soon takes over.
const STEPS: [f32; 3] = [900.0, 400.0, 170.0];
/// The mesh limit. Every mesh costs a draw command in every view.
const MOST_MESHES: usize = 256;

/// Returns a model's meshes in its rest pose and in model space, and their LODs.
pub fn parts_of(model: &Model) -> Result<(Vec<ScatterPart>, Vec<ScatterLod>), String> {
    model.check()?;
    let mut meshes = Vec::new();
    model.each_mesh_at_rest(|mesh, matrix, material| {
        if meshes.len() <= MOST_MESHES {
            meshes.push((mesh.transformed(&matrix), material.map(|material| &model.materials[material].1)));
        }
    });
    if meshes.len() > MOST_MESHES {
        return Err(format!("it has more than {MOST_MESHES} meshes, which is too many to scatter; join them"));
    }

    let side = 2.0 * meshes.iter().map(|(mesh, _)| mesh.bounds()).collect::<Aabb>().half_size().max_element();
    let version = |allowed: f32| {
        let part = |(mesh, material): &(Mesh, Option<&_>)| {
            let lod = mesh.lods().iter().rfind(|lod| lod.error < allowed);
            let mesh = lod.map_or_else(|| mesh.clone(), |lod| mesh.clone().with_indices(lod.indices.iter().copied()));
            ScatterPart { mesh: mesh.with_lods([]).into(), material: material.cloned() }
        };
        meshes.iter().map(part).collect()
    };
    let has_lods = meshes.iter().any(|(mesh, _)| !mesh.lods().is_empty());
    let lods = STEPS.into_iter().filter(|_| has_lods).map(|below| ScatterLod { below, parts: version(side / below) });
    Ok((version(0.0), lods.collect()))
}

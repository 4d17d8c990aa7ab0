//! The last stage of every import: finishing a model's geometry in parallel, or taking it from the cache.

use std::sync::atomic::{AtomicUsize, Ordering};

use orogen_core::{Handle, Result};
use orogen_scene::{Material, Primitive};
use rayon::prelude::*;

use crate::geometry::{Geometry, MaterialNeeds};
use crate::{Source, cached};

/// Finishes the primitives of each mesh, on all cores.
pub(crate) fn finish_meshes(
    source: &Source,
    meshes: Vec<Vec<Geometry>>,
    materials: &[(String, Handle<Material>)],
) -> Result<Vec<Vec<Primitive>>> {
    // This is the last stage of every format, and takes about the last two fifths of the time.
    let (progress, done) = (&source.progress, AtomicUsize::new(0));
    let corners = meshes.iter().flatten().map(|geometry| geometry.mesh.indices.len()).sum::<usize>().max(1);
    progress.advance_to(60);
    let needs: Vec<_> = materials.iter().map(|(_, material)| MaterialNeeds::of(&material.get())).collect();
    let finish_one = |geometry: Geometry| {
        let (own, needs) = (geometry.mesh.indices.len(), geometry.material.map(|index| needs[index]));
        let finished = geometry.finish(needs.unwrap_or_default());
        progress.advance_to(60 + 40 * (done.fetch_add(own, Ordering::Relaxed) + own) as u64 / corners as u64);
        finished
    };
    let finish_all =
        |mesh: Vec<Geometry>| mesh.into_par_iter().flat_map_iter(Geometry::split).map(finish_one).collect();
    let finished = cached::get_or_finish(meshes, &needs, |meshes| {
        // All results are collected first, so that the reported error does not depend on thread timing.
        let outcomes: Vec<Vec<_>> = meshes.into_par_iter().map(finish_all).collect();
        let meshes = outcomes.into_iter().map(|mesh| mesh.into_iter().collect());
        meshes.collect::<Result<_, _>>().map_err(|(place, message)| source.error(place, message))
    })?;
    Ok(finished.into_iter().map(|mesh| mesh.into_iter().map(Geometry::into_primitive).collect()).collect())
}

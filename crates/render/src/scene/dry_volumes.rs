//! The spaces that water is kept out of.

use glam::{Affine3A, Vec3, Vec4};
use orogen_core::{Component, World};
use orogen_scene::Aabb;
use orogen_terrain::{DryShape, DryVolume};

use super::RenderOrigin;
use crate::view::View;

/// The maximum number of dry volumes for one camera. The nearest are kept.
pub(crate) const MOST_DRY_VOLUMES: usize = 8;

gpu_struct! {
    "EngineDryVolume" in crate::surface::whole_source();
    pub(crate) struct DryRow {
        to_unit: [Vec4; 3],
        roundness: Vec4,
    }
}

pub(crate) fn dry_volumes_in(world: &World, origin: RenderOrigin, view: &View) -> Vec<DryRow> {
    let seen = world.each::<DryVolume>().filter_map(|(id, volume)| {
        let object = world.object(id).filter(|object| object.is_active() && volume.check().is_ok())?;
        let matrix = origin.matrix(object) * Affine3A::from_scale(volume.size / 2.0);
        let bounds = Aabb::new(Vec3::NEG_ONE, Vec3::ONE).transformed(&matrix);
        let roundness = match volume.shape {
            DryShape::Box => Vec4::ZERO,
            DryShape::Cylinder => Vec4::ONE.with_y(0.0),
            DryShape::Ellipsoid => Vec4::ONE,
        };
        let row = DryRow { to_unit: view.rows_into(&matrix), roundness };
        (view.sees(&bounds) && row.to_unit.iter().all(|it| it.is_finite())).then(|| (bounds.distance_to(view.eye), row))
    });
    let mut seen = Vec::from_iter(seen);
    seen.sort_by(|a, b| a.0.total_cmp(&b.0));
    seen.into_iter().take(MOST_DRY_VOLUMES).map(|(_, row)| row).collect()
}

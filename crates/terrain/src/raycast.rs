//! Raycasts against a terrain's triangles.
//!
//! A ray walks the cells under it in order (a 2D DDA), and stops at its first hit. A long ray first descends the
//! quadtree, nearest patch first, to skip the ground that it cannot hit.

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use orogen_scene::Aabb;

use crate::{PATCH_CELLS, Patch, TerrainSurface};

/// A ray in a terrain's local space. `start` and `across` are its origin and direction in columns and rows.
struct Ray {
    from: DVec3,
    direction: DVec3,
    start: DVec2,
    across: DVec2,
}

impl Ray {
    /// Clips `span` to the part of the ray that is inside a box.
    fn within(&self, bounds: Aabb, span: [f64; 2]) -> Option<[f64; 2]> {
        let bounds = bounds.grown(1e-6 * bounds.min.abs().max(bounds.max.abs()).max_element());
        let [a, b] = [bounds.min, bounds.max].map(|corner| (corner.as_dvec3() - self.from) / self.direction);
        Some([a.min(b).max_element().max(span[0]), a.max(b).min_element().min(span[1])]).filter(|span| span.is_sorted())
    }
}

impl TerrainSurface {
    /// Returns the distance to a ray's first hit, in lengths of `direction`, and the upward normal there. Only hits
    /// nearer than `limit` count.
    pub fn cast_up_to(&self, from: DVec3, direction: DVec3, limit: f64) -> Option<(f64, DVec3)> {
        if !(from.is_finite() && direction.is_finite()) || direction == DVec3::ZERO {
            return None;
        }
        let ray = Ray { from, direction, start: self.in_samples(from.xz()), across: direction.xz() / self.step.xz() };
        let root = self.root();
        self.cast_in_patch(&ray, root, ray.within(self.bounds(), [0.0, limit])?, limit)
    }

    fn cast_in_patch(&self, ray: &Ray, patch: Patch, span: [f64; 2], limit: f64) -> Option<(f64, DVec3)> {
        if patch.level == 0 || ray.across.abs().element_sum() * (span[1] - span[0]) <= PATCH_CELLS.into() {
            return self.walk_cells(ray, span, limit);
        }
        let mut children = [None; 4];
        for (slot, child) in children.iter_mut().zip(self.children(patch)) {
            *slot = ray.within(self.bounds_of(child), span).map(|span| (span, child));
        }
        let entry = |child: &Option<([f64; 2], Patch)>| child.map_or(f64::MAX, |(span, _)| span[0]);
        children.sort_unstable_by(|a, b| entry(a).total_cmp(&entry(b)));
        // The patches' boxes overlap slightly, so a hit only rules out the boxes that the ray enters after it.
        children.into_iter().flatten().fold(None, |nearest: Option<(f64, DVec3)>, (span, child)| {
            let limit = nearest.map_or(limit, |(along, _)| along);
            (span[0] <= limit).then(|| self.cast_in_patch(ray, child, span, limit)).flatten().or(nearest)
        })
    }

    fn walk_cells(&self, ray: &Ray, [mut enter, end]: [f64; 2], limit: f64) -> Option<(f64, DVec3)> {
        let last = self.size() - 2;
        let mut cell = (ray.start + ray.across * enter).as_uvec2().min(last);
        let is_rising = ray.across.cmpgt(DVec2::ZERO);
        loop {
            // Where the ray crosses the cell's far side on each axis.
            let far = (cell + UVec2::from(is_rising)).as_dvec2();
            let exits = DVec2::select(ray.across.cmpeq(DVec2::ZERO), DVec2::INFINITY, (far - ray.start) / ray.across);
            let exit = exits.min_element();
            if let Some(hit) = self.cast_in_cell(ray, cell, [enter, exit.min(end)], limit) {
                return Some(hit);
            }
            let axis = usize::from(exits.y < exits.x);
            cell[axis] = if is_rising.test(axis) { cell[axis] + 1 } else { cell[axis].checked_sub(1)? };
            if exit > end || cell[axis] > last[axis] {
                return None;
            }
            enter = exit;
        }
    }

    #[inline]
    fn cast_in_cell(&self, ray: &Ray, cell: UVec2, span: [f64; 2], limit: f64) -> Option<(f64, DVec3)> {
        /// The share of a cell by which triangles overlap, so that no ray passes between two.
        const OVERLAP: f64 = 1e-7;

        let [north_west, north_east, south_west, south_east] =
            self.corner_levels(cell, 0).map(|level| self.origin.y + f64::from(level) * self.step.y);
        let lowest = ray.from.y + ray.direction.y * span[usize::from(ray.direction.y < 0.0)];
        if lowest > north_west.max(north_east).max(south_west).max(south_east) + 1e-3 || self.is_hole(cell) {
            return None;
        }
        // For each triangle: the height at its right angle, its rise along X and Z, and the corner that has the right
        // angle (0 for north-west, 1 for south-east).
        let triangles = [
            (north_west, DVec2::new(north_east - north_west, south_west - north_west), 0.0),
            (south_east, DVec2::new(south_east - south_west, south_east - north_east), 1.0),
        ];
        let mut nearest = None;
        for (height, rise, corner) in triangles {
            let start = ray.start - cell.as_dvec2() - corner;
            let along = (height + rise.dot(start) - ray.from.y) / (ray.direction.y - rise.dot(ray.across));
            let legs = (start + ray.across * along) * (1.0 - 2.0 * corner);
            let is_nearest = (0.0..nearest.map_or(limit, |(along, _)| along)).contains(&along);
            if is_nearest && legs.min_element() >= -OVERLAP && legs.element_sum() <= 1.0 + OVERLAP {
                nearest = Some((along, rise));
            }
        }
        nearest.map(|(along, rise)| (along, crate::surface::normal_of(rise / self.step.xz())))
    }
}

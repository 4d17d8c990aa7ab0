//! How low plants react to their surroundings: they take on the ground's colour, and bend around characters.

use glam::{DVec3, Vec3, Vec4};
use orogen_core::{GameObject, ObjectRef, World};
use orogen_terrain::{Scatter, Terrain, Treads};

use super::Scatters;
use crate::scene::RenderOrigin;
use crate::scene::colors::of_triangle;

/// Plants bend around this many characters, the nearest first.
pub(crate) const MOST_TREADS: usize = 8;

impl Scatters {
    /// See [`Kind::tints`](super::Kind::tints).
    pub(super) fn tints(&mut self, terrain: &Terrain, scatter: &Scatter) -> Vec<Vec4> {
        let Some((share, part)) = scatter.ground_color.filter(|it| *it > 0.0).zip(scatter.parts.last()) else {
            return Vec::new();
        };
        let (mesh, albedo) = (part.mesh.get(), part.material.as_ref().map(|it| self.colors.albedo_of(&it.get())));
        // Estimate the mean vertex colour from sixteen triples of vertices, spread over the mesh.
        let corners = |third: usize| [0, 1, 2].map(|corner| (3 * third + corner) * mesh.colors.len() / 49);
        let own = albedo.unwrap_or(Vec4::ONE) * (0..16).map(|it| of_triangle(&mesh, corners(it))).sum::<Vec4>() / 16.0;
        // On snow, a plant takes the ground's hue but does not turn white.
        let tint = |ground: Vec4| {
            let ratio = (ground / own.max(Vec4::splat(1e-3))).truncate();
            (ratio / (ratio.min_element() / 1.5).max(1.0)).min(Vec3::splat(4.0)).extend(1.0)
        };
        self.colors.of_terrain(terrain).into_iter().map(|ground| Vec4::ONE.lerp(tint(ground), share)).collect()
    }

    /// Gives the characters nearest to the eye to the kinds that are low and sway.
    pub fn find_treads(&mut self, world: &World, origin: RenderOrigin, eye: Option<DVec3>) {
        /// The height of the tallest plant that bends, in metres at a scale of 1.
        const TALLEST: f32 = 1.2;

        let Some((Treads(all), eye)) = world.global().zip(eye).filter(|_| !self.kinds.is_empty()) else { return };
        let place = |&(id, radius): &(GameObject, f32)| {
            let object = world.object(id).filter(ObjectRef::is_active)?;
            let (position, width) = (object.precise_position(), object.matrix().matrix3.x_axis.length());
            Some((position.distance_squared(eye), origin.point(position).extend(radius * width)))
        };
        let mut treads = Vec::from_iter(all.iter().filter_map(place));
        treads.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for kind in &mut self.kinds {
            if kind.setting.scatter.sway.is_some_and(|it| it > 0.0) && 2.0 * kind.extent.half_height <= TALLEST {
                kind.treads.extend(treads.iter().take(MOST_TREADS).map(|(_, tread)| tread));
            }
        }
    }
}

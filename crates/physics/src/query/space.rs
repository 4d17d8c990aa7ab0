//! The broad phase of queries: finding the convex pieces of colliders and terrain in a query's way.

use glam::{Mat3, UVec2, Vec3, Vec3Swizzles};
use orogen_core::{GameObject, World};
use orogen_terrain::Region;
use rapier3d::geometry::{Collider, Triangle};
use rapier3d::math::Pose;

use super::filter::HIDDEN_FROM_QUERIES;
use super::swept_box::SweptBox;
use super::{Convex, Piece, QueryFilter, encloses};
use crate::land::{Land, Span};
use crate::sim::{Simulation, Source};

/// Receives a piece, posed relative to the reach's origin, and returns whether to visit more pieces of the same source.
pub(crate) type Visitor<'a> = &'a mut dyn FnMut(Piece) -> bool;

/// Everything that queries can hit. `Simulation::index_recent_colliders` must have been called.
pub(crate) struct Space<'w> {
    pub world: &'w World,
    pub simulation: Option<&'w Simulation>,
    pub lands: &'w [Land<'w>],
    /// Objects to ignore, besides the one in a filter.
    pub ignored: &'w [GameObject],
}

impl<'w> Space<'w> {
    pub fn new(world: &'w World, simulation: Option<&'w Simulation>, lands: &'w [Land<'w>]) -> Self {
        Self { world, simulation, lands, ignored: &[] }
    }

    fn ignores(&self, filter: QueryFilter, object: GameObject) -> bool {
        object == filter.ignore || self.ignored.contains(&object)
    }

    pub(super) fn lands(&self, filter: QueryFilter) -> impl Iterator<Item = &Land<'_>> {
        self.lands.iter().filter(move |land| filter.layers.contains(land.layer) && !self.ignores(filter, land.object))
    }

    /// Visits the pieces within `reach`, and some that are only near it. A piece may be visited twice.
    pub fn visit(&self, reach: &SweptBox, filter: QueryFilter, visit: Visitor) {
        self.visit_all_but_ground(reach, filter, visit);
        for land in self.lands(filter) {
            let (source, step) = (land.source(None), 2.0 * land.surface.step.xz().min_element());
            reach.march(land, glam::DVec3::ZERO, step, [0.0, reach.limit.get().into()], &mut |span| {
                let cells = land.cells_under(span).into_iter().flat_map(Region::samples);
                cells.filter(|cell| !land.surface.is_hole(*cell)).all(|cell| {
                    let corners = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE]
                        .map(|offset| land.vertex(cell + offset, reach.origin));
                    let triangle =
                        |samples: [UVec2; 3]| samples.map(|sample| corners[(sample.x + 2 * sample.y) as usize]);
                    land.triangles_of(UVec2::ZERO)
                        .into_iter()
                        .all(|samples| visit_triangle(reach, triangle(samples), source, visit))
                })
            });
        }
    }

    pub(super) fn visit_all_but_ground(&self, reach: &SweptBox, filter: QueryFilter, visit: Visitor) {
        self.each_collider(reach, filter, &mut |collider, pose, source| {
            visit_collider(reach, collider, pose, source, visit);
        });
        for (land, growth) in
            self.lands(filter).flat_map(|land| land.growths().iter().map(move |growth| (land, growth)))
        {
            let (source, step) = (land.source(Some(growth.index)), 4.0 * f64::from(growth.placer.spacing()));
            reach.march(land, growth.reach, step, [0.0, reach.limit.get().into()], &mut |span| {
                land.solids(growth, land.sites_under(growth, span), reach.origin).all(|(pose, shape)| {
                    let bounds = shape.as_shape().compute_aabb(&pose);
                    !reach.meets(bounds.mins, bounds.maxs) || visit(Piece { shape, pose, source })
                })
            });
        }
    }

    /// The triggers made of a closed mesh that have the reach's origin inside them.
    pub(super) fn triggers_around(&self, reach: &SweptBox, filter: QueryFilter) -> Vec<GameObject> {
        let mut found = Vec::new();
        if filter.triggers {
            self.each_collider(reach, filter, &mut |collider, pose, source| {
                let mesh = collider.shape().as_trimesh().filter(|_| collider.is_sensor());
                found.extend(
                    mesh.filter(|mesh| encloses(mesh, pose.inverse_transform_point(Vec3::ZERO))).map(|_| source.body),
                );
            });
        }
        found
    }

    /// Calls `each` with the colliders whose boxes are in reach, and their poses from the reach's origin.
    pub(super) fn each_collider(
        &self,
        reach: &SweptBox,
        filter: QueryFilter,
        each: &mut dyn FnMut(&Collider, Pose, Source),
    ) {
        let Some(simulation) = self.simulation else { return };
        let (settled, recent) = (simulation.rapier.query_pipeline().bvh, &simulation.recent.tree);
        let settled =
            settled.leaves(|node| reach.meets_in_world(node.aabb())).filter(|&leaf| recent.leaf_node(leaf).is_none());
        for leaf in settled.chain(recent.leaves(|node| reach.meets_in_world(node.aabb()))) {
            let Some((collider, handle)) = simulation.rapier.colliders.get_unknown_gen(leaf) else { continue };
            let source = simulation.touches.source(handle);
            let is_wanted = collider.user_data != HIDDEN_FROM_QUERIES
                && (filter.triggers || !collider.is_sensor())
                && collider.collision_groups().memberships.bits() & filter.layers.bits() != 0
                && !(self.ignores(filter, source.body) || self.ignores(filter, source.collider))
                && self.world.exists(source.collider);
            if is_wanted {
                each(collider, simulation.motion.tracks[handle].pose_from(reach.origin), source);
            }
        }
    }
}

pub(crate) fn visit_collider(
    reach: &SweptBox,
    collider: &Collider,
    pose: Pose,
    source: Source,
    visit: Visitor,
) -> bool {
    let Some(mesh) = collider.shape().as_trimesh() else {
        return visit(Piece { shape: Convex::Shared(collider.shared_shape().clone()), pose, source });
    };
    let into_mesh = Mat3::from_quat(pose.rotation.inverse());
    let within = SweptBox {
        origin: (into_mesh * -pose.translation).as_dvec3(),
        direction: into_mesh * reach.direction,
        half: into_mesh.abs() * reach.half + 1e-6 * pose.translation.abs().max_element(),
        limit: reach.limit.clone(),
    };
    mesh.bvh().leaves(|node| within.meets_in_world(node.aabb())).all(|index| {
        let goes_on = visit_triangle(reach, mesh.triangle(index).vertices().map(|corner| pose * corner), source, visit);
        within.limit.set(reach.limit.get());
        goes_on
    })
}

fn visit_triangle(reach: &SweptBox, [a, b, c]: [Vec3; 3], source: Source, visit: Visitor) -> bool {
    !reach.meets(a.min(b).min(c), a.max(b).max(c))
        || visit(Piece { shape: Convex::Triangle(Triangle::new(a, b, c)), pose: Pose::IDENTITY, source })
}

impl SweptBox {
    /// Calls `each` for short segments of the sweep that come within `margin` of the ground, nearest first, until it
    /// returns false. Bisection quickly skips the parts that are in the air.
    fn march(
        &self,
        land: &Land,
        margin: glam::DVec3,
        step: f64,
        [start, end]: [f64; 2],
        each: &mut dyn FnMut(Span) -> bool,
    ) -> bool {
        if start > self.limit.get().into() {
            return true;
        }
        let [a, b] = [start, end].map(|along| land.span(self.origin + self.direction.as_dvec3() * along, self.half));
        let span = Span { min: a.min.min(b.min), max: a.max.max(b.max) }.grown(margin);
        if land.cells_under(span).is_none() {
            return true;
        }
        let width = (a.max - a.min + 2.0 * margin).xz().max_element();
        if (a.min - b.min).xz().length() <= step.max(width) {
            return each(span);
        }
        let middle = 0.5 * (start + end);
        self.march(land, margin, step, [start, middle], each) && self.march(land, margin, step, [middle, end], each)
    }
}

//! Depenetration for a body that was placed, rotated or resized so that a mesh's surface passes through it.
//!
//! The solver treats each triangle alone, and takes the shortest way off it. Deep in a floor that way is sideways, so
//! the triangles hold the body between them while it falls. This pass first moves the body to the side of the surface
//! that its centre is on.

use glam::Vec3;
use orogen_core::World;
use rapier3d::parry::query;
use rapier3d::prelude::{ColliderHandle, Pose};

use crate::prelude::QueryFilter;
use crate::query::{Convex, MOST_DEFLECTIONS, Obstacles, Piece, Probe, Space, SweptBox, Volume};
use crate::sim::Simulation;

/// Overlaps of up to this many metres are left to the solver.
const SHALLOW: f32 = 0.02;

impl Simulation {
    /// Moves bodies out of the meshes that they straddle, if they were created, teleported or resized since the last
    /// step.
    pub fn free_straddlers(&mut self, world: &mut World) {
        let arrived = self.tiles.arrivals.iter().filter_map(|&body| self.rapier.bodies.get(body));
        let colliders: Vec<_> = arrived.flat_map(|body| body.colliders()).chain(&self.resized).copied().collect();
        for own in colliders {
            let Some(body) = self.dynamic_body_of(own) else { continue };
            self.index_recent_colliders();
            if let Some(by) = self.way_off_meshes(world, own) {
                self.correct(body, self.rapier.bodies[body].position().append_translation(by));
                self.write_pose(world, body);
            }
        }
    }

    /// Returns the move that takes a collider out of all meshes. `None` if it is in no mesh, or has no room to get out.
    fn way_off_meshes(&self, world: &World, own: ColliderHandle) -> Option<Vec3> {
        let (collider, track, source) =
            (&self.rapier.colliders[own], &self.motion.tracks[own], self.touches.source(own));
        let settings = &self.bodies[collider.parent()?].settings;
        if collider.is_sensor() || settings.lock_position.contains(&true) {
            return None;
        }
        // Positions are relative to the collider's centre.
        let (rotation, shape) = (track.path.end.rotation, collider.shape());
        let pose = Pose::from_parts(rotation * -track.path.center, rotation);
        let reach =
            SweptBox::around(track.position - pose.translation.as_dvec3(), Vec3::splat(2.0 * track.path.radius))?;
        let filter = QueryFilter::from(self.settings.collides_with(world.object(source.collider)?.layer()));
        let mut pieces = Vec::new();
        Space::new(world, Some(self), &[]).visit(&reach, filter.ignoring(source.body), &mut |piece| {
            let is_solid = !self.gives_way(piece.source);
            pieces.extend(is_solid.then(|| piece.clipped(&reach)));
            is_solid
        });

        let way_off = |at: Vec3, piece: &Piece| {
            // Skip a moving mesh: it has yet to push the body, so the body's current side of it may be the wrong one.
            let is_still = self.motion.tracks[self.collider_on(piece.source.collider)?].path.is_still();
            let (Convex::Triangle(triangle), true) = (&piece.shape, is_still) else { return None };
            let (pose, triangle) = (pose.append_translation(at), triangle.transformed(&piece.pose));
            let normal = triangle.normal()?;
            let normal = normal * normal.dot(at - triangle.a).signum();
            let depth = normal.dot(triangle.a - shape.as_support_map()?.support_point(&pose, -normal));
            let is_inside =
                || query::distance(&pose, shape, &Pose::IDENTITY, &triangle).is_ok_and(|it| it.distance <= 0.0);
            (depth > SHALLOW && is_inside()).then_some(normal * depth)
        };
        // The centre is swept as a small sphere, so that it crosses no surface on the way.
        let (core, mut at) = (Probe::of(Volume::Sphere(SHALLOW.min(0.25 * track.thickness))), Vec3::ZERO);
        for turn in 0..=MOST_DEFLECTIONS {
            let ways = pieces.iter().filter_map(|piece| way_off(at, piece));
            let Some(shortest) = ways.min_by(|a, b| a.length().total_cmp(&b.length())) else {
                return (turn > 0 && at.length() <= 2.0 * track.path.radius).then_some(at);
            };
            Obstacles { probe: &core, pieces: &pieces }.glide(&mut at, shortest, |_, _| false);
        }
        None
    }
}

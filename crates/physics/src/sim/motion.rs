//! The path that each collider takes during a fixed step.
//!
//! Rapier only knows where a collider is now. Continuous collision, triggers and characters also need to know where it
//! came from, so every collider has a [`Track`] that holds its pose at the start and at the end of the step.

use glam::{DVec3, Quat, Vec3};
use orogen_core::Time;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::prelude::{Aabb, Collider, ColliderHandle, InteractionGroups, Pose, RigidBodyHandle, Shape};

use super::contacts::Corrections;
use super::hull::Hull;
use super::path::Path;
use super::table::Table;
use super::{Simulation, rounded_pose};

/// Whether a move by game code counts as a teleport: it implies a speed over 100 m/s above `speed`.
pub(super) fn counts_as_teleport(distance: f32, speed: f32, time: &Time) -> bool {
    distance > (100.0 + speed) * seconds_of_move(time)
}

/// Returns the time that a move by game code took. A move in `update` had a whole frame, which may exceed a fixed step.
pub(super) fn seconds_of_move(time: &Time) -> f32 {
    time.delta().max(time.fixed_step() as f32)
}

/// A collider's size and its motion during the step.
pub(crate) struct Track {
    pub path: Path,
    /// The end of the path in double precision.
    pub position: DVec3,
    /// Rapier's step count when the collider was last created or moved.
    pub changed_in: u64,
    /// The distance from the path's centre to the nearest point of the surface. It is 0 for a mesh.
    pub thickness: f32,
    /// The collider's row of the layer matrix. Rapier's copy is empty for a trigger.
    pub groups: InteractionGroups,
    /// Whether the collider was made or moved in this step.
    pub has_moved: bool,
    /// Whether it is on a dynamic body.
    pub is_dynamic: bool,
    pub corrections: Corrections,
    /// Where its centre was when it was last found not to be pressed into anything.
    pub unpressed_at: Option<Vec3>,
    is_ball: bool,
    /// Whether it is a ball that turns by more than about 10° in a step.
    is_spinning: bool,
}

impl Track {
    /// The pose at the end of the path, relative to a point.
    #[inline]
    pub fn pose_from(&self, origin: DVec3) -> Pose {
        rounded_pose(self.position - origin, self.path.end.rotation)
    }

    pub(super) fn shift(&mut self, by: DVec3) {
        let step = self.path.end.translation - self.path.start.translation;
        self.position += by;
        self.path.end.translation = self.position.as_vec3();
        self.path.start.translation = self.path.end.translation - step;
        (self.unpressed_at, self.corrections.looked_from) = (None, None);
    }

    /// Returns the height in metres of the highest edge that the collider slides over as if it were flush. This is
    /// about how far it sinks into a floor. A spinning ball sinks more, as rapier rotates its contact point during the
    /// step.
    pub fn lip(&self) -> f32 {
        if self.is_spinning { (0.6 * self.thickness).min(0.02) } else { (0.25 * self.thickness).min(0.005) }
    }

    fn new(shape: &dyn Shape, position: DVec3, rotation: Quat, groups: InteractionGroups) -> Self {
        let pose = rounded_pose(position, rotation);
        let bounds = shape.compute_local_aabb();
        let (center, thickness) = match shape.as_shape::<Hull>() {
            Some(hull) => hull.inner_sphere(),
            None => (bounds.center(), if shape.is_convex() { shape.ccd_thickness() } else { 0.0 }),
        };
        let corner = (bounds.maxs - center).max(center - bounds.mins);
        let radius = shape.as_ball().map_or(corner.length(), |ball| ball.radius);
        let path = Path { start: pose, end: pose, center, radius };
        Self {
            path,
            position,
            changed_in: 0,
            thickness,
            groups,
            has_moved: false,
            is_dynamic: false,
            is_spinning: false,
            corrections: Corrections::default(),
            unpressed_at: None,
            is_ball: shape.as_ball().is_some(),
        }
    }
}

#[derive(Default)]
pub(crate) struct Motion {
    pub tracks: Table<Track>,
    /// The colliders that were made or moved in this step. Some may have been removed since.
    pub moved: Vec<ColliderHandle>,
    /// Rapier's step count now, and when any collider was last created, moved or removed.
    pub now: u64,
    pub changed_in: u64,
}

impl Motion {
    /// Records where a collider ends the step.
    #[inline]
    pub fn move_to(&mut self, handle: ColliderHandle, position: DVec3, rotation: Quat) {
        let (track, pose) = (&mut self.tracks[handle], rounded_pose(position, rotation));
        (track.path.end, track.position, track.changed_in, self.changed_in) = (pose, position, self.now, self.now);
        if track.is_ball {
            // Spinning changes nothing about the space that a ball takes up.
            track.path.start.rotation = pose.rotation;
        }
        if !std::mem::replace(&mut track.has_moved, true) {
            self.moved.push(handle);
        }
    }

    /// Makes a collider's move a teleport, which passes through nothing on the way.
    pub fn skip_path(&mut self, handle: ColliderHandle) {
        let path = &mut self.tracks[handle].path;
        path.start = path.end;
    }

    /// Starts the path of a replacement collider where the old collider's centre started.
    pub fn continue_path(&mut self, handle: ColliderHandle, old: &Path) {
        let track = &mut self.tracks[handle];
        let rotation = if track.is_ball { track.path.end.rotation } else { old.start.rotation };
        track.path.start = Pose::from_parts(old.start_center() - rotation * track.path.center, rotation);
    }
}

/// A BVH of the swept bounds of some colliders.
pub(crate) struct PathTree {
    pub tree: Bvh,
    /// The collider of each leaf.
    pub handles: Vec<ColliderHandle>,
}

impl PathTree {
    pub fn add(&mut self, handle: ColliderHandle, bounds: Aabb) {
        self.tree.insert(bounds, self.handles.len() as u32);
        self.handles.push(handle);
    }

    pub fn within(&self, bounds: Aabb) -> impl Iterator<Item = ColliderHandle> {
        self.tree.leaves(move |node| node.aabb().intersects(&bounds)).map(|leaf| self.handles[leaf as usize])
    }
}

impl Simulation {
    /// A box around all that a collider covers during the step.
    pub fn swept_bounds(&self, handle: ColliderHandle) -> Aabb {
        self.motion.tracks[handle].path.bounds(self.rapier.colliders[handle].shape())
    }

    pub fn path_tree(&self, handles: Vec<ColliderHandle>) -> PathTree {
        let bounds: Vec<_> = handles.iter().map(|&handle| self.swept_bounds(handle)).collect();
        PathTree { tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds), handles }
    }

    /// Returns a collider's current pose or, on a kinematic body, its pose after the next step. `fixed` is the position
    /// of a static collider.
    #[inline]
    fn place_of(&self, collider: &Collider, fixed: DVec3) -> (DVec3, Quat) {
        let Some((body, within)) = collider.parent().zip(collider.position_wrt_parent()) else {
            return (fixed, collider.position().rotation);
        };
        let rotation = self.rapier.bodies[body].next_position().rotation;
        (self.bodies[body].position + (rotation * within.translation).as_dvec3(), rotation * within.rotation)
    }

    /// Starts tracking a new collider.
    pub fn track(&mut self, handle: ColliderHandle, groups: InteractionGroups) {
        let collider = &self.rapier.colliders[handle];
        let (position, rotation) = self.place_of(collider, collider.translation().as_dvec3());
        let mut track = Track::new(collider.shape(), position, rotation, groups);
        track.is_dynamic = self.dynamic_body_of(handle).is_some();
        if track.is_dynamic && !collider.is_sensor() {
            self.thinnest = self.thinnest.min(track.thickness);
        }
        self.motion.tracks.insert(handle, track);
    }

    /// Records a collider's new pose for queries and for the step's sweeps, ahead of rapier.
    pub fn collider_moved(&mut self, handle: ColliderHandle) {
        let (position, rotation) = self.place_of(&self.rapier.colliders[handle], self.motion.tracks[handle].position);
        self.motion.move_to(handle, position, rotation);
        self.recent.add(handle);
    }

    /// Calls `collider_moved` for each of a body's colliders, and wakes the body.
    pub fn moved(&mut self, body: RigidBodyHandle) {
        for index in 0..self.rapier.bodies[body].colliders().len() {
            self.collider_moved(self.rapier.bodies[body].colliders()[index]);
        }
        self.wake(body);
    }

    /// Puts a body somewhere without passing through anything on the way.
    pub fn teleport(&mut self, body: RigidBodyHandle, position: DVec3, rotation: Quat) {
        self.bodies[body].position = position;
        self.rapier.bodies[body].set_position(rounded_pose(position, rotation), true);
        self.moved(body);
        self.rapier.bodies[body].colliders().iter().for_each(|&handle| self.motion.skip_path(handle));
    }

    /// Records where rapier's step has left the colliders of these bodies.
    pub(super) fn track_bodies(&mut self, bodies: &[RigidBodyHandle]) {
        for &own in bodies {
            let Some(body) = Some(&self.rapier.bodies[own]).filter(|body| body.is_dynamic()) else { continue };
            self.bodies[own].follow_rapier(body);
            for &handle in body.colliders() {
                let (position, rotation) = self.place_of(&self.rapier.colliders[handle], DVec3::ZERO);
                self.motion.move_to(handle, position, rotation);
                let track = &mut self.motion.tracks[handle];
                track.is_spinning =
                    track.is_ball && body.angvel().length() * self.rapier.integration_parameters.dt > 0.17;
            }
        }
    }

    /// The colliders that were made or moved in this step.
    pub fn moved_colliders(&self) -> impl Iterator<Item = (ColliderHandle, &Collider, &Track)> {
        let with_data = |&handle| Some((handle, self.rapier.colliders.get(handle)?, &self.motion.tracks[handle]));
        self.motion.moved.iter().filter_map(with_data)
    }

    /// Ends the step: the next step's paths start where these ended.
    pub(super) fn finish_paths(&mut self) {
        for handle in self.motion.moved.drain(..) {
            if let Some(track) = self.motion.tracks.get_mut(handle) {
                (track.path.start, track.has_moved) = (track.path.end, false);
            }
        }
    }
}

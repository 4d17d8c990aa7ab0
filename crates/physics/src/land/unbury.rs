//! Lifting bodies and characters that have ended up under the ground.
//!
//! Each body remembers the terrain that it is above. If that terrain rises past the body, the body rides up with it. A
//! body that has just been placed underground has no such history, and is lifted unless it is in a cave.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3, Vec3Swizzles};
use orogen_core::{GameObject, World};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::prelude::{Aabb, Collider, ColliderHandle, Pose, RigidBodyHandle};

use super::Land;
use crate::prelude::*;
use crate::query::{Space, mesh_crossings};
use crate::sim::{Kind, Simulation, Source};

/// A floor more than this many metres below a body doesn't count as a cave, unless there is a roof too.
const CAVE_HEIGHT: f32 = 10.0;

/// A part of a body that must be above the ground.
#[derive(Clone, Copy)]
struct Foot {
    center: DVec3,
    /// The metres from `center` down to its lowest point.
    clearance: f32,
}

impl Land<'_> {
    /// Returns a point's depth below the ground, along the terrain's up axis. It is negative above the ground, and
    /// `None` off the map, over a hole, or if the terrain is upside down.
    fn depth(&self, point: DVec3) -> Option<f32> {
        let (local, up) = (self.to_local.transform_point3(point), self.to_world.matrix3.y_axis);
        let ground = self.surface.height_below(local.xz()).filter(|_| up.y > 0.0)?;
        Some(((ground - local.y) * up.length()) as f32)
    }

    fn up(&self) -> Vec3 {
        self.to_world.matrix3.y_axis.normalize().as_vec3()
    }
}

impl Simulation {
    fn feet(&self, handle: RigidBodyHandle) -> impl Iterator<Item = (ColliderHandle, Foot)> {
        let capsule =
            self.characters.get(&self.bodies[handle].object).map(|character| (character.capsule, character.size));
        let is_solid = move |own: &&ColliderHandle| match capsule {
            Some((capsule, _)) => **own == capsule,
            None => !self.rapier.colliders[**own].is_sensor(),
        };
        self.rapier.bodies[handle].colliders().iter().filter(is_solid).map(move |&own| {
            let path = &self.motion.tracks[own].path;
            let foot = match capsule {
                Some((_, size)) => {
                    let clearance = 0.5 * size.radius;
                    Foot { center: self.bodies[handle].position + DVec3::Y * f64::from(clearance), clearance }
                }
                None => {
                    let bottom = self.rapier.colliders[own].shape().compute_aabb(&path.end).mins.y;
                    Foot { center: path.end_center().as_dvec3(), clearance: path.end_center().y - bottom }
                }
            };
            (own, foot)
        })
    }

    /// Notes which terrain each of these bodies is above.
    pub fn note_ground(&mut self, world: &World, bodies: &[RigidBodyHandle]) {
        if self.tiles.seen.is_empty() {
            return;
        }
        let lands = self.lands(world);
        for &handle in bodies {
            let theirs = &self.rapier.bodies[handle];
            let highest = theirs.colliders().iter().map(|&own| self.motion.tracks[own].path.end_center());
            let Some(point) = highest.max_by(|a, b| a.y.total_cmp(&b.y)) else { continue };
            let below = lands
                .iter()
                .filter_map(|land| Some((land.depth(point.as_dvec3()).filter(|depth| *depth <= 0.0)?, land.object)));
            self.bodies[handle].ground =
                below.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(GameObject::NONE, |(_, land)| land);
        }
    }

    /// Lifts the buried bodies among `bodies`, and whatever is stacked on them.
    pub(super) fn unbury(&mut self, world: &mut World, bodies: &[RigidBodyHandle]) {
        self.index_recent_colliders();
        let lands = self.lands(world);
        let lifts = bodies.iter().filter_map(|&handle| Some((handle, self.lift_of(world, &lands, handle)?)));
        let lifts = lifts.collect();
        drop(lands);
        self.lift(world, lifts);
        self.note_ground(world, bodies);
    }

    /// Returns the move that puts the centre of a buried body's deepest foot on the surface, and that foot.
    fn lift_of(&self, world: &World, lands: &[Land], handle: RigidBodyHandle) -> Option<(Vec3, Foot)> {
        let body = Some(&self.bodies[handle]).filter(|body| body.kind != Kind::Kinematic)?;
        let layers = self.settings.collides_with(world.object(body.object)?.layer());
        let filter = QueryFilter::from(layers).ignoring(body.object);
        let space = Space::new(world, Some(self), lands);
        let feet: Vec<_> = self.feet(handle).map(|(_, foot)| foot).collect();
        let is_fixed_in_place = body.kind == Kind::Dynamic && body.settings.lock_position[1];

        let lift_onto = |land: &Land| {
            let buried =
                feet.iter().filter_map(|foot| Some((land.depth(foot.center).filter(|depth| *depth > -1e-3)?, *foot)));
            let (depth, foot) =
                buried.clone().max_by(|a, b| (a.0 + a.1.clearance).total_cmp(&(b.0 + b.1.clearance)))?;
            let was_above = body.ground == land.object;
            // A body that was placed mostly above ground stays, such as a post with its lower part buried.
            if !was_above && 2 * buried.count() < feet.len() {
                return None;
            }
            let is_solid =
                |source: Source| source != land.source(None) && source.scatter.is_none() && !self.gives_way(source);
            let floor = space.first_solid(foot.center, Vec3::NEG_Y, f32::INFINITY, filter, &is_solid);
            let has_roof = space.first_solid(foot.center, land.up(), depth.max(0.0), filter, &is_solid).is_some();
            let is_deep = depth
                > foot.clearance
                    + self.characters.get(&body.object).map_or(0.0, |it| it.size.height - 2.0 * foot.clearance);
            let is_in_cave = floor.is_some_and(|(drop, floor)| {
                let is_near = drop - foot.clearance < CAVE_HEIGHT.min(depth);
                let is_terrain = lands.iter().any(|other| other.object == floor.collider);
                if was_above { has_roof && is_near } else { has_roof || (is_deep && (is_near || is_terrain)) }
            });
            // A body that doesn't fall may be floating under an island, with nothing below it.
            let floats = body.kind == Kind::Dynamic && (self.settings.gravity * body.settings.gravity_scale).y >= 0.0;
            let stays = is_in_cave || (!was_above && is_deep && (floats || is_fixed_in_place));
            (!stays).then(|| (land.up() * depth, foot))
        };
        let lifts = lands.iter().filter(|land| layers.contains(land.layer)).filter_map(lift_onto);
        lifts.min_by(|a, b| a.0.length().total_cmp(&b.0.length()))
    }

    /// Lifts the bodies that a `mesh` collider's surface has passed on its way up, when its mesh or scale changed.
    pub fn lift_onto_mesh(&mut self, world: &mut World, old: &Collider, new: ColliderHandle) {
        if old.shape().as_trimesh().is_some() {
            self.index_recent_colliders();
        }
        let (Some(old_mesh), Some(mesh)) = (old.shape().as_trimesh(), self.rapier.colliders[new].shape().as_trimesh())
        else {
            return;
        };
        let (pose, source) = (self.motion.tracks[new].path.end, self.touches.source(new));
        let heights = |mesh, pose: &Pose, point: DVec3, up: Vec3| {
            let crossings =
                mesh_crossings(mesh, pose.inverse_transform_point(point.as_vec3()), pose.rotation.inverse() * up);
            crossings.into_iter().map(|(along, _)| along).collect::<Vec<_>>()
        };
        let lift_of = |handle: RigidBodyHandle| {
            let groups = self.motion.tracks[new].groups;
            let mut feet = self.feet(handle).filter(|(own, _)| self.motion.tracks[*own].groups.test(groups));
            feet.find_map(|(_, foot)| {
                let [[was_above, above], [was_below, below]] = [Vec3::Y, Vec3::NEG_Y].map(|way| {
                    [heights(old_mesh, old.position(), foot.center, way), heights(mesh, &pose, foot.center, way)]
                });
                (above.len() > was_above.len() && below.len() < was_below.len())
                    .then(|| (handle, (Vec3::Y * above[0], foot)))
            })
        };
        let bodies = self.bodies_in(mesh.aabb(&pose).merged(&old.compute_aabb())).into_iter();
        let movable =
            bodies.filter(|&body| self.bodies[body].kind != Kind::Kinematic && self.bodies[body].object != source.body);
        let lifts = movable.filter_map(lift_of).collect();
        self.lift(world, lifts);
    }

    /// Returns the bodies in a box. The list may include some that left it during the last step.
    pub(super) fn bodies_in(&self, bounds: Aabb) -> Vec<RigidBodyHandle> {
        let leaves = [self.rapier.query_pipeline().bvh, &self.recent.tree].map(|tree| tree.intersect_aabb(&bounds));
        let colliders = leaves.into_iter().flatten().filter_map(|leaf| self.rapier.colliders.get_unknown_gen(leaf));
        let mut bodies: Vec<_> = colliders.filter_map(|(collider, _)| collider.parent()).collect();
        bodies.sort_unstable_by_key(|handle| handle.into_raw_parts());
        bodies.dedup();
        bodies
    }

    /// Moves each foot's centre to the surface, and then raises the body by the foot's clearance, as far as roofs
    /// allow.
    fn lift(&mut self, world: &mut World, lifts: Vec<(RigidBodyHandle, (Vec3, Foot))>) {
        let mut moves = Vec::new();
        for (handle, (to_surface, foot)) in lifts {
            let object = self.bodies[handle].object;
            let height = self.characters.get(&object).map_or(2.0 * foot.clearance, |character| character.size.height);
            let roof = self.roof_over(world, handle, foot.center + (to_surface + Vec3::Y * 1e-3).as_dvec3(), height);
            let mut rise = roof.map_or(foot.clearance, |room| foot.clearance.min(0.5 * room));
            if let Some(room) = roof.filter(|_| self.characters.contains_key(&object)) {
                // The character restarts as a small ball, and grows as far as it fits.
                rise = foot.clearance + self.shrink_to_seed(handle, room);
            }
            moves.push((handle, to_surface + Vec3::Y * rise));
        }
        // The lowest go first, and take along the dynamic bodies that are stacked on them.
        let height = |handle: RigidBodyHandle| self.rapier.bodies[handle].center_of_mass().y;
        let key = |handle: RigidBodyHandle| ((f64::from(height(handle)) * 1e4) as i64, handle.into_raw_parts());
        let mut waiting: BTreeMap<_, _> = moves.into_iter().map(|(handle, by)| (key(handle), (handle, by))).collect();
        let mut all = Vec::new();
        while let Some((own, (handle, by))) = waiting.pop_first() {
            all.push((handle, by));
            let top = height(handle) + self.feet(handle).map(|(_, foot)| foot.clearance).fold(0.0, f32::max);
            for other in self.rapier.bodies[handle].colliders().iter().flat_map(|&own| self.neighbours(own)) {
                let is_on_top = self.bodies[other].kind == Kind::Dynamic && height(other) > top && key(other) > own;
                let from = self.rapier.bodies[other].center_of_mass().as_dvec3();
                if is_on_top && self.roof_over(world, other, from, by.y).is_none() {
                    let (_, theirs) = waiting.entry(key(other)).or_insert((other, by));
                    *theirs = if by.y > theirs.y { by } else { *theirs };
                }
            }
        }
        for (handle, by) in all {
            let rotation = self.rapier.bodies[handle].next_position().rotation;
            self.teleport(handle, self.bodies[handle].position + by.as_dvec3(), rotation);
            self.write_pose(world, handle);
        }
    }

    /// The distance to the first solid collider above a point, if there is one within `reach`.
    fn roof_over(&self, world: &World, handle: RigidBodyHandle, from: DVec3, reach: f32) -> Option<f32> {
        let me = world.object(self.bodies[handle].object)?;
        let filter = QueryFilter::from(self.settings.collides_with(me.layer())).ignoring(me.id());
        let space = Space::new(world, Some(self), &[]);
        space.first_solid(from, Vec3::Y, reach, filter, &|source| !self.gives_way(source)).map(|(room, _)| room)
    }
}

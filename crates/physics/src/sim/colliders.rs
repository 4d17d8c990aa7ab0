//! Rapier's colliders, from the components.

use glam::{DAffine3, DVec3, Mat3, Mat3A, Quat, Vec3};
use orogen_core::{AssetId, Component, GameObject, Problem, Time, World};
use rapier3d::prelude::{
    ActiveEvents, CoefficientCombineRule, ColliderBuilder, ColliderHandle, Group, InteractionGroups, Pose,
    RigidBodyHandle, SharedShape,
};

use super::contacts::hooks_for;
use super::motion::counts_as_teleport;
use super::shapes::Geometry;
use super::{Kind, Simulation, Source, rounded_pose};
use crate::frame::{Frame, is_about};
use crate::prelude::*;
use crate::{fail, is_near};

/// The inputs that a collider was built from. If any of them changes, the collider is rebuilt.
pub(super) struct Part {
    settings: Collider,
    body: Option<RigidBodyHandle>,
    groups: InteractionGroups,
    scale: Vec3,
    mesh: Option<(AssetId, orogen_scene::Forward)>,
}

impl Part {
    fn is_like(&self, other: &Self) -> bool {
        (&self.settings, self.body, self.groups, self.mesh) == (&other.settings, other.body, other.groups, other.mesh)
            && is_about(Mat3A::from_diagonal(self.scale), Mat3A::from_diagonal(other.scale))
    }
}

impl Simulation {
    pub(super) fn refresh_collider(&mut self, world: &mut World, object: GameObject) {
        if let Err(message) = self.try_refresh_collider(world, object) {
            self.remove_collider(object);
            fail(world, object, "collider", &message);
        }
    }

    fn try_refresh_collider(&mut self, world: &mut World, object: GameObject) -> Result<(), String> {
        let me = world.object(object).filter(|me| me.is_active());
        let Some((me, settings)) = me.zip(world.get::<Collider>(object)) else {
            self.remove_collider(object);
            return Ok(());
        };
        settings.check()?;
        let body = self.body_above(world, object);
        let owner = body.map(|handle| &self.bodies[handle]);
        let mut frame = Frame::below(world, object, owner.map_or(GameObject::NONE, |owner| owner.object));
        if let Some(owner) = owner {
            frame.matrix = DAffine3::from_mat3(Mat3::from(owner.stretch).as_dmat3()) * frame.matrix;
        }
        let (rotation, scale) = frame.rotation_and_scale();
        let center = frame.matrix.transform_point3(settings.center.as_dvec3());
        let position = if body.is_some() { center } else { center - self.origin };
        if !(is_near(center.as_vec3()) && is_near(scale)) {
            return Err(crate::OUT_OF_RANGE.into());
        }

        let geometry = settings.needs_mesh().then(|| Geometry::of(me, settings)).transpose()?;
        let mesh = geometry.as_ref().map(Geometry::id);
        let part = Part { settings: settings.clone(), body, groups: self.groups(me.layer()), scale, mesh };
        if let Some(handle) = self.entries[object.slot()].collider.filter(|&handle| self.parts[handle].is_like(&part)) {
            self.move_collider(handle, position, rotation, &world.time);
            return Ok(());
        }

        let is_dynamic = owner.is_some_and(|owner| owner.kind == Kind::Dynamic);
        let source = Source { collider: object, body: owner.map_or(object, |owner| owner.object), scatter: None };
        let shape = self.shapes.make(settings, geometry.as_ref(), scale, is_dynamic)?;
        let builder = ColliderBuilder::new(shape)
            .position(rounded_pose(position, rotation))
            .sensor(settings.trigger)
            .restitution(settings.bounce);
        let builder = builder.friction(settings.friction).collision_groups(part.groups);
        let builder = builder.active_hooks(hooks_for(owner.map(|owner| owner.kind)));
        if is_dynamic && settings.shape == ColliderShape::Mesh {
            let advice =
                "a `mesh` collider on a dynamic body is taken as `convex`; for a hollow, use several colliders";
            world.warn(Problem::new(format!("{}: {advice}", me.describe())));
        }
        let old = self.entries[object.slot()].collider.filter(|&old| self.parts[old].body == body);
        let old = old.map(|old| (self.rapier.colliders[old].clone(), self.motion.tracks[old].path));
        self.remove_collider(object);
        let handle = self.insert_shape(builder, body, source);
        self.motion.tracks[handle].position = position;
        self.collider_moved(handle);
        self.parts.insert(handle, part);
        self.entries[object.slot()].collider = Some(handle);
        self.reshaped.extend(body);
        let Some((old, path)) = old else { return Ok(()) };

        let (now, is_solid) = (self.motion.tracks[handle].path, !self.rapier.colliders[handle].is_sensor());
        let distance = now.end_center().distance(path.end_center());
        if is_dynamic || (old.shape().is_convex() && !counts_as_teleport(distance, 0.0, &world.time)) {
            self.motion.continue_path(handle, &path);
        }
        if is_solid && is_dynamic {
            self.resized.push(handle);
        } else if is_solid {
            self.lift_onto_mesh(world, &old, handle);
        }
        Ok(())
    }

    /// Moves a collider. The pose is relative to its body, or in simulation space if it has none.
    fn move_collider(&mut self, handle: ColliderHandle, position: DVec3, rotation: Quat, time: &Time) {
        let (theirs, pose) = (&self.rapier.colliders[handle], rounded_pose(position, rotation));
        let was = *theirs.position_wrt_parent().unwrap_or(theirs.position());
        if was == pose && (theirs.parent().is_some() || self.motion.tracks[handle].position == position) {
            return;
        }
        self.motion.tracks[handle].position = position;
        match theirs.parent() {
            Some(body) => {
                self.rapier.colliders[handle].set_position_wrt_parent(pose);
                self.reshaped.push(body);
            }
            None => self.rapier.colliders[handle].set_position(pose),
        }
        self.collider_moved(handle);
        if !self.motion.tracks[handle].is_dynamic
            && counts_as_teleport(was.translation.distance(pose.translation), 0.0, time)
        {
            self.motion.skip_path(handle);
        }
        self.is_dirty = true;
    }

    pub(super) fn remove_collider(&mut self, object: GameObject) {
        if let Some(handle) = self.entries[object.slot()].collider.take() {
            self.reshaped.extend(self.parts.remove(handle).and_then(|part| part.body));
            self.remove_shape(handle);
        }
    }

    /// Adds a collider for a component, a character or a terrain tile, with the settings that all of them share.
    pub fn insert_shape(
        &mut self,
        builder: ColliderBuilder,
        body: Option<RigidBodyHandle>,
        source: Source,
    ) -> ColliderHandle {
        // Rapier holds a trigger only for queries to find, and pairs it with nothing.
        let groups = builder.collision_groups;
        let builder =
            if builder.is_sensor { builder.collision_groups(groups.with_filter(Group::NONE)) } else { builder };
        let builder = builder
            .density(0.0)
            .friction_combine_rule(CoefficientCombineRule::GeometricMean)
            .restitution_combine_rule(CoefficientCombineRule::Max)
            .active_events(ActiveEvents::COLLISION_EVENTS);
        let handle = self.rapier.insert_collider(builder, body);
        self.touches.add_source(handle, source);
        self.track(handle, groups);
        self.is_dirty = true;
        handle
    }

    /// Returns a builder for a collider with the default friction.
    pub fn plain_collider((pose, shape): (Pose, SharedShape), groups: InteractionGroups) -> ColliderBuilder {
        ColliderBuilder::new(shape).position(pose).friction(Collider::FRICTION).collision_groups(groups)
    }

    /// Removes a collider. The bodies that rested on it are woken now, so that they get terrain tiles before they fall.
    pub fn remove_shape(&mut self, handle: ColliderHandle) {
        let resting: Vec<_> = self.neighbours(handle).collect();
        resting.into_iter().for_each(|body| self.wake(body));
        self.rapier.remove_collider(handle);
        self.touches.retire_source(handle);
        self.motion.tracks.remove(handle);
        self.motion.changed_in = self.motion.now;
        self.triggers.remove(handle);
        self.is_dirty = true;
    }

    /// The bodies that a collider touches, or nearly does.
    pub fn neighbours(&self, handle: ColliderHandle) -> impl Iterator<Item = RigidBodyHandle> {
        let pairs = self.rapier.narrow_phase.contact_pairs_with(handle).map(|pair| [pair.collider1, pair.collider2]);
        pairs.filter_map(move |[a, b]| self.rapier.colliders.get(if a == handle { b } else { a })?.parent())
    }

    /// Marks the colliders whose mesh or model was edited for rebuilding.
    pub(super) fn find_edited_meshes(&mut self, world: &World) {
        let edited = self.shapes.take_edited();
        if edited.is_empty() {
            return;
        }
        for (object, _) in world.each::<Collider>().filter(|(_, collider)| collider.needs_mesh()) {
            let Some(collider) = self.entry(object).map(|entry| entry.collider) else { continue };
            if collider.is_none_or(|handle| self.parts[handle].mesh.take_if(|(id, _)| edited.contains(id)).is_some()) {
                self.stale.push(object);
            }
        }
    }
}

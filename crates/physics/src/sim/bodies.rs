//! Rapier's bodies, from the components.

use glam::{BVec3, DVec3, Mat3A, Vec3};
use orogen_core::{Component, GameObject, PreciseTransform, World};
use rapier3d::dynamics::{self, LockedAxes, MassProperties, RigidBodyBuilder, RigidBodyHandle};
use rapier3d::math::Pose;

use super::motion::{counts_as_teleport, seconds_of_move};
use super::travel::PendingTravel;
use super::{Simulation, Table, rounded_pose};
use crate::frame::{Frame, is_about, place, placement};
use crate::prelude::*;
use crate::water::Cell;
use crate::{FASTEST, fail, is_near};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Dynamic,
    Kinematic,
    Character,
}

pub(crate) struct Body {
    pub object: GameObject,
    pub kind: Kind,
    /// The component as physics last read or wrote it. Any difference from this is a change by the game.
    pub settings: RigidBody,
    /// The object's [`placement`] as physics last read or wrote it.
    pub placed: PreciseTransform,
    /// Its position in simulation space, before that is rounded for rapier.
    pub position: DVec3,
    /// For a kinematic body, the velocity of its last move, and the step of that move.
    pub last_move: (Vec3, u64),
    /// Its local pose when it was last seen.
    pub local: PreciseTransform,
    /// The scale that its colliders were made for.
    pub stretch: Mat3A,
    /// How far rapier's velocity is behind the true one. Rapier adds gravity before each move, which overshoots.
    /// Starting half a substep behind puts free flight exactly on the parabola.
    pub lag: Vec3,
    /// For a character, the body that it stands on.
    pub carrier: Option<RigidBodyHandle>,
    /// The terrain that it was last above, or [`GameObject::NONE`].
    pub ground: GameObject,
    pub travel: PendingTravel,
    /// Its volume in cells, once it has touched water.
    pub cells: Option<Vec<Cell>>,
    /// The last step in which it was written back.
    pub written_in: u64,
    /// The centre and half-size of the cube in which the body has terrain tiles, and the epoch of those tiles.
    pub covered: (Vec3, f32, u32),
}

impl Body {
    /// Moves `position` as far as rapier has moved the body, which keeps the precision that rapier's `f32` lacks.
    #[inline]
    pub fn follow_rapier(&mut self, theirs: &dynamics::RigidBody) {
        self.position += theirs.translation().as_dvec3() - self.position.as_vec3().as_dvec3();
    }
}

impl Table<Body> {
    /// Whether one of two bodies is a character that stands on the other.
    pub fn carry_each_other(&self, a: RigidBodyHandle, b: RigidBodyHandle) -> bool {
        self[a].carrier == Some(b) || self[b].carrier == Some(a)
    }
}

/// The limit on spin in radians a second: that of a marble rolling at the speed limit.
const FASTEST_SPIN: f32 = 2e5;

/// Clamps a vector's length to `most`. Returns zero if the vector has overflowed.
fn at_most(vector: Vec3, most: f32) -> Vec3 {
    if vector.is_finite() { vector.as_dvec3().clamp_length_max(most.into()).as_vec3() } else { Vec3::ZERO }
}

impl Simulation {
    pub(super) fn refresh_body(&mut self, world: &mut World, object: GameObject) {
        let known = self.body_on(object);
        let mut wanted = self.wanted_body(world, object, known);
        // A body that is made kinematic stops, as when it is picked up, unless it is given a velocity as well.
        if let (Some(old), Some((Kind::Kinematic, new, _))) = (known.map(|handle| &self.bodies[handle]), &mut wanted)
            && old.kind == Kind::Dynamic
            && (old.settings.velocity, old.settings.angular_velocity) == (new.velocity, new.angular_velocity)
        {
            (new.velocity, new.angular_velocity) = Default::default();
            world.get_mut::<RigidBody>(object).into_iter().for_each(|body| *body = *new);
        }
        if known.map(|handle| self.bodies[handle].kind) != wanted.map(|(kind, ..)| kind) {
            self.remove_body(object);
            self.restale_below(world, object);
            wanted.inspect(|&(kind, settings, placed)| self.insert_body(world, object, kind, settings, placed));
        }
        let (Some(handle), Some((kind, settings, placed))) = (self.body_on(object), wanted) else { return };
        let parent = world.object(object).and_then(|me| me.parent());
        self.entries[object.slot()].is_nested = parent.is_some_and(|parent| self.body_above(world, parent).is_some());
        if placed != self.bodies[handle].placed && self.is_on_moving_parent(world, handle, placed) {
            self.write_pose(world, handle);
        } else if placed != self.bodies[handle].placed {
            self.follow(world, handle, placed);
        }
        let old = std::mem::replace(&mut self.bodies[handle].settings, settings);
        if (old.mass, old.center_of_mass) != (settings.mass, settings.center_of_mass) {
            self.reshaped.push(handle);
        }
        if old != settings {
            self.configure(handle);
        }
        if kind == Kind::Character {
            self.refresh_character(world, handle);
        }
    }

    fn wanted_body(
        &self,
        world: &mut World,
        object: GameObject,
        known: Option<RigidBodyHandle>,
    ) -> Option<(Kind, RigidBody, PreciseTransform)> {
        let me = world.object(object).filter(|me| me.is_active())?;
        let (character, mut settings) =
            (me.get::<CharacterController>().copied().filter(|it| it.enabled), me.get::<RigidBody>().copied());
        let name = character.map(|_| "character_controller").or(settings.map(|_| "rigid_body"))?;
        let placed = placement(me);
        if !(is_near(placed.position.as_vec3()) && is_near(placed.scale)) {
            fail(world, object, name, crate::OUT_OF_RANGE);
            return None;
        }
        if let Some(character) = character {
            if settings.is_some_and(|body| !body.kinematic) {
                fail(world, object, name, crate::character::HAS_BODY);
            }
            character.check().map_err(|message| fail(world, object, name, &message)).ok()?;
            return Some((Kind::Character, RigidBody::default(), placed));
        }
        if let Some(Err(message)) = settings.map(|settings| settings.check()) {
            fail(world, object, name, &message);
            settings = known.map(|handle| self.bodies[handle].settings);
            *world.get_mut(object).filter(|_| settings.is_some())? = settings?;
        }
        settings.map(|settings| (if settings.kinematic { Kind::Kinematic } else { Kind::Dynamic }, settings, placed))
    }

    fn insert_body(
        &mut self,
        world: &World,
        object: GameObject,
        kind: Kind,
        settings: RigidBody,
        placed: PreciseTransform,
    ) {
        let builder = match kind {
            Kind::Dynamic => RigidBodyBuilder::dynamic(),
            Kind::Kinematic | Kind::Character => RigidBodyBuilder::kinematic_position_based(),
        };
        let position = placed.position - self.origin;
        let handle = self.rapier.insert_body(builder.pose(rounded_pose(position, placed.rotation)));
        let body = Body {
            object,
            kind,
            settings,
            placed,
            position,
            last_move: Default::default(),
            local: world.object(object).map(|me| me.precise_true_local()).unwrap_or_default(),
            stretch: Frame::of(world, object).stretch(),
            lag: Vec3::ZERO,
            carrier: None,
            ground: GameObject::NONE,
            travel: PendingTravel::default(),
            cells: None,
            written_in: 0,
            covered: Default::default(),
        };
        self.bodies.insert(handle, body);
        self.entries[object.slot()].body = Some(handle);
        self.kinematic_bodies += usize::from(kind != Kind::Dynamic);
        self.joints.all_stale = true;
        self.reshaped.push(handle);
        self.tiles.arrivals.push(handle);
        self.configure(handle);
    }

    pub(super) fn remove_body(&mut self, object: GameObject) {
        let Some(handle) = self.entries[object.slot()].body.take() else { return };
        self.remove_character(object);
        while let Some(&collider) = self.rapier.bodies[handle].colliders().last() {
            self.remove_collider(self.touches.source(collider).collider);
        }
        self.kinematic_bodies -= usize::from(self.bodies.remove(handle).is_some_and(|body| body.kind != Kind::Dynamic));
        self.rapier.remove_body(handle);
        self.drifting.remove(&object);
        (self.joints.all_stale, self.is_dirty) = (true, true);
    }

    /// Whether a dynamic body's object moved only because its kinematic parent did, and that parent has a velocity or
    /// touches the body. Friction then carries the body, and following the parent too would move it twice.
    fn is_on_moving_parent(&self, world: &World, handle: RigidBodyHandle, placed: PreciseTransform) -> bool {
        let body = &self.bodies[handle];
        let Some(me) = world.object(body.object).filter(|_| body.kind == Kind::Dynamic) else { return false };
        let Some(parent) = me.parent().and_then(|parent| self.body_above(world, parent)) else { return false };
        let (carrier, distance) = (&self.bodies[parent], placed.position.distance(body.placed.position) as f32);
        let mut others = self.rapier.bodies[handle].colliders().iter().flat_map(|&own| self.neighbours(own));
        carrier.kind == Kind::Kinematic
            && me.precise_true_local() == body.local
            && placed.scale.abs_diff_eq(body.placed.scale, 1e-4 * placed.scale.abs().max_element())
            && !counts_as_teleport(
                distance,
                carrier.settings.velocity.length().max(carrier.last_move.0.length()),
                &world.time,
            )
            && (carrier.settings.is_moving() || others.any(|other| other == parent))
    }

    /// Moves a body to where the game has put its object.
    fn follow(&mut self, world: &mut World, handle: RigidBodyHandle, placed: PreciseTransform) {
        let (body, theirs) = (&mut self.bodies[handle], &mut self.rapier.bodies[handle]);
        let was = std::mem::replace(&mut body.placed, placed);
        let stretch = Frame::of(world, body.object).stretch();
        if !is_about(stretch, body.stretch) {
            body.stretch = stretch;
        }
        let distance = placed.position.distance(was.position) as f32;
        let is_teleport = match body.kind {
            Kind::Dynamic => true,
            Kind::Kinematic => {
                /// A slow frame can contain this many fixed steps.
                const RECENT: u64 = 4;

                // A move that is much like the previous one is not a teleport, however fast it is.
                let (by, seconds) = ((placed.position - was.position).as_vec3(), seconds_of_move(&world.time));
                let (velocity, step) = std::mem::replace(&mut body.last_move, (by / seconds, self.steps));
                let goes_on = self.steps - step <= RECENT
                    && !counts_as_teleport(by.distance(velocity * seconds), 0.0, &world.time);
                !goes_on && counts_as_teleport(distance, body.settings.velocity.length(), &world.time)
            }
            Kind::Character => distance > 0.0,
        };
        let position = placed.position - self.origin;
        if let Some(mut me) = world.object_mut(body.object) {
            let from = std::mem::replace(&mut body.local, me.precise_true_local());
            if !is_teleport {
                me.interpolate_from_precise(from);
            }
        }
        if !is_teleport {
            body.position = position;
            theirs.set_next_kinematic_position(rounded_pose(position, placed.rotation));
            return self.moved(handle);
        }
        if distance > 0.0 {
            (body.ground, body.travel) = (GameObject::NONE, PendingTravel::default());
        }
        self.teleport(handle, position, placed.rotation);
        self.tiles.arrivals.push(handle);
    }

    pub fn wake(&mut self, handle: RigidBodyHandle) {
        self.rapier.bodies[handle].wake_up(true);
        // A paused game can go on moving things, with no step to empty the list.
        if self.disturbed.len() > 8 * self.bodies.len() {
            self.disturbed.sort_unstable_by_key(|handle| handle.into_raw_parts());
            self.disturbed.dedup();
            self.disturbed.retain(|&handle| self.rapier.bodies.contains(handle));
        }
        self.disturbed.push(handle);
    }

    /// Gives rapier a body's settings and velocities.
    pub(super) fn configure(&mut self, handle: RigidBodyHandle) {
        /// The sleep threshold: half the speed, in metres a second, below which a body may sleep.
        const STILL: f32 = 0.025;

        self.wake(handle);
        let Body { object, kind, settings, .. } = self.bodies[handle];
        if kind != Kind::Dynamic {
            let _ = if settings.is_moving() { self.drifting.insert(object) } else { self.drifting.remove(&object) };
            return;
        }
        let gravity = self.settings.gravity * settings.gravity_scale;
        let parameters = &self.rapier.integration_parameters;
        let half_substep = 0.5 * parameters.dt / parameters.num_solver_iterations as f32;
        let unless = |locked: [bool; 3], vector| Vec3::select(BVec3::from(locked), Vec3::ZERO, vector);
        let flies_free = settings.damping == 0.0 && self.is_free(handle);
        let lag = if flies_free { unless(settings.lock_position, gravity * half_substep) } else { Vec3::ZERO };
        self.bodies[handle].lag = lag;

        let locks = settings.lock_position.into_iter().chain(settings.lock_rotation);
        let locks = locks.zip(0..).map(|(locked, bit)| u8::from(locked) << bit).sum();
        let spin = at_most(settings.angular_velocity.map(f32::to_radians), FASTEST_SPIN);
        let theirs = &mut self.rapier.bodies[handle];
        theirs.set_locked_axes(LockedAxes::from_bits_truncate(locks), true);
        theirs.set_gravity_scale(settings.gravity_scale, true);
        theirs.set_linear_damping(settings.damping);
        theirs.set_angular_damping(settings.angular_damping);
        theirs.set_linvel(unless(settings.lock_position, settings.velocity.clamp_length_max(FASTEST)) - lag, true);
        theirs.set_angvel(unless(settings.lock_rotation, spin), true);
        // A weightless body may drift slowly for ever, and must not fall asleep while it does.
        theirs.activation_mut().normalized_linear_threshold = if gravity == Vec3::ZERO { 1e-4 } else { STILL };
    }

    /// Whether nothing but gravity acts on it.
    fn is_free(&self, handle: RigidBodyHandle) -> bool {
        let theirs = &self.rapier.bodies[handle];
        let mut pairs =
            theirs.colliders().iter().flat_map(|&collider| self.rapier.narrow_phase.contact_pairs_with(collider));
        theirs.user_force() == Vec3::ZERO
            && self.rapier.impulse_joints.attached_joints(handle).next().is_none()
            && !pairs.any(|pair| pair.has_any_active_contact())
    }

    /// Gives rapier the true velocity of a body that is no longer in free flight.
    pub(super) fn end_lag(&mut self, handle: RigidBodyHandle) {
        let (lag, theirs) = (std::mem::take(&mut self.bodies[handle].lag), &mut self.rapier.bodies[handle]);
        theirs.set_linvel(theirs.linvel() + lag, false);
    }

    /// Spreads a dynamic body's mass over its solid colliders.
    pub(super) fn weigh(&mut self, handle: RigidBodyHandle) {
        let Some(theirs) = self.rapier.bodies.get(handle).filter(|body| body.is_dynamic()) else { return };
        let body = &mut self.bodies[handle];
        body.cells = None;
        let solid = theirs
            .colliders()
            .iter()
            .map(|&collider| &self.rapier.colliders[collider])
            .filter(|part| !part.is_sensor());
        let of_part = |part: &rapier3d::geometry::Collider| {
            part.shape().mass_properties(1.0).transform_by(part.position_wrt_parent().unwrap_or(&Pose::IDENTITY))
        };
        let mut mass: MassProperties = solid.clone().map(of_part).sum();
        if !(mass.mass().is_normal() && mass.inv_principal_inertia.to_array().iter().all(|part| part.is_normal())) {
            mass = MassProperties::from_ball(1.0, 0.5);
        }
        mass.set_mass(body.settings.mass, true);
        mass.local_com = body.settings.center_of_mass.map_or(mass.local_com, |center| body.stretch * center);
        // Rapier's limit of 45° a step would make a small ball skid where it should roll.
        let is_round = solid.clone().all(|part| part.shape().as_ball().is_some());
        self.reset_hooks(handle);

        let theirs = &mut self.rapier.bodies[handle];
        theirs.set_allow_fast_rotation(is_round);
        theirs.set_additional_mass_properties(mass, true);
        theirs.recompute_mass_properties_from_colliders(&self.rapier.colliders);
        self.wake(handle);
    }

    /// Applies a force or an impulse to the dynamic body on or above an object.
    pub fn push(
        &mut self,
        world: &mut World,
        object: GameObject,
        is_force: bool,
        apply: impl FnOnce(&mut dynamics::RigidBody),
    ) {
        let found = self.body_above(world, object).filter(|&handle| self.bodies[handle].kind == Kind::Dynamic);
        let Some(handle) = found else { return };
        apply(&mut self.rapier.bodies[handle]);
        self.wake(handle);
        if is_force {
            self.end_lag(handle);
            self.forced.push(handle);
        } else {
            let theirs = &mut self.rapier.bodies[handle];
            theirs.set_linvel(at_most(theirs.linvel(), FASTEST), true);
            theirs.set_angvel(at_most(theirs.angvel(), FASTEST_SPIN), true);
            self.write_velocity(world, handle);
        }
    }

    /// Adds a force and a torque for this step without waking the body, so that one that is only being held up can
    /// sleep.
    pub fn support(&mut self, handle: RigidBodyHandle, force: Vec3, torque: Vec3) {
        if force.is_finite() && torque.is_finite() {
            self.end_lag(handle);
            self.rapier.bodies[handle].add_force(force, false);
            self.rapier.bodies[handle].add_torque(torque, false);
            self.forced.push(handle);
        }
    }

    /// Moves a body's object to the body's pose, and records the pose so that it isn't taken for a change by the game.
    #[inline]
    pub fn write_pose(&mut self, world: &mut World, handle: RigidBodyHandle) {
        let (body, rotation) = (&mut self.bodies[handle], self.rapier.bodies[handle].next_position().rotation);
        body.placed = place(world, body.object, self.origin + body.position, rotation).unwrap_or(body.placed);
        if body.kind != Kind::Dynamic || self.entries[body.object.slot()].is_nested {
            body.local = world.object(body.object).map_or(body.local, |me| me.precise_local());
        }
    }

    #[inline]
    pub(super) fn write_velocity(&mut self, world: &mut World, handle: RigidBodyHandle) {
        let (body, theirs) = (&mut self.bodies[handle], &self.rapier.bodies[handle]);
        body.settings.velocity = theirs.linvel() + body.lag;
        body.settings.angular_velocity = theirs.angvel().map(f32::to_degrees);
        if let Some(component) = world.get_mut::<RigidBody>(body.object) {
            *component = body.settings;
        }
    }
}

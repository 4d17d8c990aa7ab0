//! Characters in a fixed step.

use glam::{DVec3, Quat, Vec3};
use orogen_core::{GameObject, World};
use rapier3d::prelude::{ColliderHandle, InteractionGroups, Pose, RigidBodyHandle, SharedShape};

use super::fit::Size;
use super::placing::{Placement, PlacementInput};
use super::state::{Character, Rest};
use super::swimming::Swim;
use super::walker::{NEAR, Walker};
use crate::FASTEST;
use crate::frame::Frame;
use crate::prelude::*;
use crate::query::{Contact, Obstacles, Piece, Space};
use crate::sim::{Impact, Kind, PathTree, Simulation, Source, capsule_size, hooks_for, rounded_pose};

/// The outcome of one fixed step for a character.
struct StepResult {
    /// The displacement.
    shift: Vec3,
    rotation: Quat,
    settings: CharacterController,
    size: Size,
    crushed_by: Vec<GameObject>,
    /// The velocity at which it tried to walk.
    pace: Vec3,
    drift: Vec3,
    ground: Option<Contact>,
    obstacle: Option<Contact>,
    contacts: Vec<(Source, Impact)>,
}

fn source_of(object: GameObject) -> Source {
    Source { collider: object, body: object, scatter: None }
}

impl Simulation {
    pub fn refresh_character(&mut self, world: &World, body: RigidBodyHandle) {
        let (object, stretch) = (self.bodies[body].object, self.bodies[body].stretch);
        let Some((me, settings)) = world.object(object).zip(world.get::<CharacterController>(object)) else { return };
        let scale = Vec3::new(stretch.x_axis.length(), stretch.y_axis.length(), stretch.z_axis.length());
        let (radius, half) = capsule_size(settings.radius, settings.height, scale);
        let (wanted, groups) = (Size { radius, height: 2.0 * (half + radius) }, self.groups(me.layer()));
        if let Some(known) = self.characters.get_mut(&object) {
            // The capsule shrinks at once, but grows only during a step, as far as there is room.
            let size = known.size.min(wanted);
            known.wanted = wanted;
            return self.set_capsule(body, size, groups);
        }
        let capsule = self.insert_capsule(body, wanted, groups);
        let (crushed_by, touching, drift) = Default::default();
        let new = Character {
            capsule,
            wanted,
            size: wanted,
            crushed_by,
            groups,
            footing: None,
            stance: None,
            foothold: 0.0,
            rest: None,
            drift,
            touching,
        };
        self.characters.insert(object, new);
    }

    fn insert_capsule(&mut self, body: RigidBodyHandle, size: Size, groups: InteractionGroups) -> ColliderHandle {
        // Rapier's capsule is slightly thinner than the swept one, so that it doesn't overlap the bodies that it
        // touches.
        let thinner =
            SharedShape::capsule_y(0.5 * size.height - size.radius, size.radius - (0.02 * size.radius).min(NEAR));
        let builder = Self::plain_collider((Pose::translation(0.0, 0.5 * size.height, 0.0), thinner), groups);
        let builder = builder.active_hooks(hooks_for(Some(Kind::Character)));
        let capsule = self.insert_shape(builder, Some(body), source_of(self.bodies[body].object));
        self.collider_moved(capsule);
        capsule
    }

    fn set_capsule(&mut self, body: RigidBodyHandle, size: Size, groups: InteractionGroups) {
        let object = self.bodies[body].object;
        let Some(old) = self.characters.get(&object).filter(|old| (old.size, old.groups) != (size, groups)) else {
            return;
        };
        let (old, path) = (old.capsule, self.motion.tracks[old.capsule].path);
        self.remove_shape(old);
        let capsule = self.insert_capsule(body, size, groups);
        self.motion.continue_path(capsule, &path);
        self.characters.entry(object).and_modify(|it| (it.capsule, it.size, it.groups) = (capsule, size, groups));
    }

    /// Shrinks a character to fit a gap of height `room`, from where it grows back. Returns the height for its feet.
    pub fn shrink_to_seed(&mut self, body: RigidBodyHandle, room: f32) -> f32 {
        let state = &self.characters[&self.bodies[body].object];
        let seed = state.wanted.seed().min(state.size);
        self.set_capsule(body, seed, state.groups);
        (0.5 * room - seed.radius).clamp(0.0, seed.radius)
    }

    pub fn remove_character(&mut self, object: GameObject) {
        if let Some(character) = self.characters.remove(&object) {
            character.touching.into_iter().for_each(|other| self.touches.end([source_of(object), other]));
            self.remove_shape(character.capsule);
        }
    }

    /// Moves the characters one at a time, so that each collides with the others' updated positions. Platforms have
    /// already moved.
    pub fn move_characters(&mut self, world: &mut World, delta: f32) {
        let objects: Vec<_> = self.characters.keys().copied().collect();
        let (lands, mut pieces) = (self.lands(world), Vec::new());
        let (pushers, mut strides) = (self.pusher_paths(), Vec::new());
        for object in objects {
            self.index_recent_colliders();
            if self.stays_at_rest(world, object, &pushers) {
                let now = self.motion.now;
                self.characters
                    .get_mut(&object)
                    .and_then(|state| state.rest.as_mut())
                    .into_iter()
                    .for_each(|rest| rest.since = now);
                continue;
            }
            let Some(body) = self.body_on(object) else { continue };
            let travel = self.bodies[body].travel.take(delta).clamp_length_max(FASTEST * delta);
            let space = Space::new(world, Some(self), &lands);
            let Some(stride) = self.stride(&space, &pushers, body, travel, &mut pieces) else { continue };
            self.set_capsule(body, stride.size, self.characters[&object].groups);
            let theirs = &mut self.rapier.bodies[body];
            if stride.shift != Vec3::ZERO || stride.rotation != theirs.next_position().rotation {
                self.bodies[body].position += stride.shift.as_dvec3();
                // Rapier sees only the platform's share of the move as velocity. The rest is applied as a teleport.
                let pose = rounded_pose(self.bodies[body].position, stride.rotation);
                let (along, most) = (stride.drift * delta).normalize_and_length();
                theirs.set_position(pose.append_translation(-along * stride.shift.dot(along).clamp(0.0, most)), true);
                theirs.set_next_kinematic_position(pose);
                self.moved(body);
            }
            strides.push((object, body, stride));
        }
        drop(lands);
        strides.into_iter().for_each(|(object, body, stride)| self.finish_stride(world, object, body, stride));
    }

    /// Computes a character's step. `travel` is its root motion, which adds to its velocity.
    fn stride(
        &self,
        space: &Space,
        pushers: &PathTree,
        body: RigidBodyHandle,
        travel: Vec3,
        pieces: &mut Vec<Piece>,
    ) -> Option<StepResult> {
        let (body, delta) = (&self.bodies[body], self.rapier.integration_parameters.dt);
        let (object, state) = (body.object, &self.characters[&body.object]);
        let mut settings = *space.world.get::<CharacterController>(object)?;
        let (origin, mut rotation, mut drift, mut carried) =
            (body.placed.position, body.placed.rotation, state.drift, Vec3::ZERO);
        let mut footing = state.footing;
        let is_new = state.stance.is_none_or(|(left_at, ..)| left_at != origin);
        match state.stance {
            _ if is_new => (footing, drift) = (None, Vec3::ZERO),
            Some((_, platform, then)) if footing.is_some() => {
                let (by, turn) = carry(space.world, platform, &then, origin);
                (carried, drift) = (by, (by / delta).clamp_length_max(100.0));
                rotation = turn.map_or(rotation, |turn| (turn * rotation).normalize());
            }
            _ => {}
        }
        let velocity = settings.velocity.clamp_length_max(FASTEST);
        // Root motion that rises, as in climbing, holds the character against gravity.
        let climbs = travel.y > 1e-6;
        let swim =
            self.waters.any.then(|| Swim::of(space.world, &settings, origin, state.size.height, delta)).flatten();
        let gravity = if climbs || swim.is_some() { 0.0 } else { self.settings.gravity.y * settings.gravity_scale };
        let stays_down = footing.is_some() && velocity.y <= 0.0 && gravity < 0.0;
        let mut rise = if footing.is_some() && !stays_down { velocity.y + drift.y.max(0.0) } else { velocity.y };
        rise = if climbs { rise.max(0.0) } else { rise };
        if let Some(swim) = &swim {
            (rise, drift, footing) = (swim.rise, swim.current, None);
        }
        settings.swimming = swim.is_some();
        let pace = velocity + travel / delta;
        let wish = (if footing.is_some() { pace } else { pace + drift }).with_y(0.0) * delta;
        if !stays_down {
            carried.y = carried.y.min(0.0);
        }

        let step_height = settings.step_height * body.stretch.y_axis.length();
        let slope = settings.max_slope.to_radians();
        let climb = step_height + wish.length() * slope.tan().min(4.0) + NEAR;
        let lift = (rise + 0.5 * gravity * delta) * delta + travel.y;
        let steepest = slope.cos() - 1e-4;
        let situation = PlacementInput {
            space,
            filter: QueryFilter::from(self.settings.collides_with(space.world.object(object)?.layer()))
                .ignoring(object),
            origin: body.position,
            size: state.size,
            wanted: state.wanted,
            carrier: (footing.map_or(GameObject::NONE, |footing| footing.object), carried),
            is_new,
            steepest,
            // On stairs the character looks for ground two steps down.
            margin: Vec3::Y * climb.max(2.0 * step_height) + wish.length() + lift.abs(),
        };
        let Placement { mut at, size, crushed_by, is_ejected } =
            self.place(&situation, pushers, &state.crushed_by, pieces);
        let (start, probe) = (at, &size.probe());
        let (mut ground, mut obstacle, mut contacts) = (None, None, Vec::new());
        if !is_ejected {
            let walker = Walker { around: Obstacles { probe, pieces }, steepest, step_height, wish };
            let stood_at = footing.filter(|_| stays_down).map(|_| state.foothold + at.y);
            obstacle = walker.walk(&mut at, stood_at);
            ground = if stays_down { walker.keep_to_ground(&mut at, climb) } else { None };
            if ground.is_none() && lift > 0.0 {
                let is_ceiling = |contact: Contact| contact.normal.y < -0.7;
                walker
                    .around
                    .glide(&mut at, Vec3::Y * lift, |_, contact| is_ceiling(contact).then(|| rise = 0.0).is_some());
            } else if ground.is_none() {
                ground = walker.fall(&mut at, -lift);
            }
            contacts.extend(walker.around.contacts(at, NEAR).map(|(_, Contact { source, point, normal })| {
                (
                    source,
                    Impact {
                        point: (origin + point.as_dvec3()).as_vec3(),
                        normal,
                        speed: (-pace.dot(normal)).max(0.0),
                    },
                )
            }));
        }
        settings.velocity.y = if ground.is_some() { 0.0 } else { (rise + gravity * delta).clamp(-FASTEST, FASTEST) };
        (settings.actual_velocity, settings.grounded) = ((at - start) / delta, ground.is_some());
        Some(StepResult { shift: at, rotation, settings, size, crushed_by, pace, drift, ground, obstacle, contacts })
    }

    fn finish_stride(&mut self, world: &mut World, object: GameObject, body: RigidBodyHandle, stride: StepResult) {
        let StepResult { shift, rotation, settings, crushed_by, pace, drift, ground, obstacle, mut contacts, .. } =
            stride;
        let from = self.bodies[body].placed;
        let has_moved = shift != Vec3::ZERO || rotation != from.rotation;
        if has_moved {
            self.write_pose(world, body);
        }
        let has_changed = world.get(object) != Some(&settings);
        if has_changed {
            world.get_mut(object).into_iter().for_each(|component| *component = settings);
        }
        self.bodies[body].carrier = ground.and_then(|ground| self.body_on(ground.source.body));
        self.push_bodies(world, body, obstacle, pace, settings.push_force);

        let Some(state) = self.characters.get_mut(&object) else { return };
        let platform = ground.map_or(GameObject::NONE, |ground| ground.source.collider);
        state.stance = Some((self.bodies[body].placed.position, platform, Frame::of(world, platform)));
        state.footing = ground.map(|Contact { source, point, normal }| Footing {
            object: source.body,
            point: (from.position + point.as_dvec3()).as_vec3(),
            normal,
        });
        state.foothold = ground.map_or(0.0, |ground| ground.point.y - shift.y);
        let is_idle = !has_moved && !has_changed && settings.grounded && pace == Vec3::ZERO && crushed_by.is_empty();
        state.rest =
            is_idle.then_some(Rest { settings, since: self.motion.now, environment_version: self.environment_version });
        (state.drift, state.crushed_by) = (drift, crushed_by);
        contacts.sort_by_key(|(source, _)| *source);
        contacts.dedup_by_key(|(source, _)| *source);
        if contacts.iter().map(|(source, _)| source).eq(&state.touching) {
            return;
        }
        // A contact that persists is both ended and begun, which leaves its count unchanged and sends no event.
        state.touching.drain(..).for_each(|other| self.touches.end([source_of(object), other]));
        for (other, impact) in contacts {
            self.touches.begin([source_of(object), other], impact);
            state.touching.push(other);
        }
    }
}

/// Returns how far a platform has carried a point since it had the transform `then`, and its rotation about Y.
fn carry(world: &World, platform: GameObject, then: &Frame, point: DVec3) -> (Vec3, Option<Quat>) {
    /// A platform that moves more metres than this in one step was teleported, and leaves its riders behind.
    const MOST: f32 = 25.0;

    let now = Frame::of(world, platform);
    let moved = || (now.matrix.transform_point3(then.matrix.inverse().transform_point3(point)) - point).as_vec3();
    let by = (now != *then && world.exists(platform)).then(moved);
    let Some(by) = by.filter(|by| by.length() < MOST) else {
        return (Vec3::ZERO, None);
    };
    let turn = now.rotation * then.rotation.inverse();
    (
        by,
        glam::vec4(0.0, turn.y, 0.0, turn.w)
            .try_normalize()
            .filter(|_| now.rotation != then.rotation)
            .map(Quat::from_vec4),
    )
}

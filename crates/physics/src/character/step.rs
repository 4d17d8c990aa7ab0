//! Characters in a fixed step.

use glam::{Quat, Vec3};
use orogen_core::{GameObject, World};
use rapier3d::prelude::{ColliderHandle, Cuboid, InteractionGroups, Pose, RigidBodyHandle, SharedShape};

use super::walker::{Contact, NEAR, Walker};
use crate::FASTEST;
use crate::frame::Frame;
use crate::land::Land;
use crate::prelude::*;
use crate::query::{Convex, Piece, Probe, Reach, Space};
use crate::sim::{Impact, Simulation, Source, capsule_size};

/// What physics keeps of a character. To rapier it is a kinematic body with a capsule.
pub(crate) struct Character {
    capsule: ColliderHandle,
    /// Its radius and height at its scale, and its layer's row of the matrix.
    build: (f32, f32, InteractionGroups),
    pub footing: Option<Footing>,
    /// Where it was left, and the collider that it stood on with that one's frame.
    stance: Option<(Vec3, GameObject, Frame)>,
    /// The velocity of what carries it, which it keeps while it is in the air.
    pub drift: Vec3,
    /// In order.
    pub touching: Vec<Source>,
}

/// What becomes of a character in a step.
struct Stride {
    pose: Pose,
    settings: CharacterController,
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
        let build = (radius, 2.0 * (half + radius), self.groups(me.layer()));
        let old = self.characters.get(&object).map(|known| (known.capsule, known.build));
        if old.is_some_and(|(_, old)| old == build) {
            return;
        }
        old.inspect(|&(capsule, _)| self.remove_shape(capsule));
        // A hair thinner than it walks, or on touching a body it would push with no limit to its force.
        let thinner = SharedShape::capsule_y(half, radius - (0.02 * radius).min(NEAR));
        let shape = (Pose::translation(0.0, half + radius, 0.0), thinner);
        let capsule = self.insert_plain_shape(shape, build.2, Some(body), source_of(object));
        self.fresh.add(capsule);
        let new = Character { capsule, build, footing: None, stance: None, drift: Vec3::ZERO, touching: Vec::new() };
        self.characters
            .entry(object)
            .and_modify(|known| (known.capsule, known.build) = (capsule, build))
            .or_insert(new);
    }

    pub fn remove_character(&mut self, object: GameObject) {
        if let Some(character) = self.characters.remove(&object) {
            character.touching.into_iter().for_each(|other| self.touches.end([source_of(object), other], false));
            self.remove_shape(character.capsule);
        }
    }

    /// Each in turn, so that the next finds it where it has got to. Platforms have moved already.
    pub fn move_characters(&mut self, world: &mut World, delta: f32) {
        let objects: Vec<_> = self.characters.keys().copied().collect();
        let (lands, mut pieces): (Vec<_>, _) = (Land::all(world).collect(), Vec::new());
        let mut strides = Vec::with_capacity(objects.len());
        for object in objects {
            self.index_fresh();
            let space = Space { world, simulation: Some(self), lands: &lands };
            let Some((body, stride)) = self.body_on(object).zip(self.stride(&space, object, delta, &mut pieces)) else {
                continue;
            };
            if stride.pose != *self.rapier.bodies[body].next_position() {
                self.rapier.bodies[body].set_next_kinematic_position(stride.pose);
                self.moved(body);
            }
            strides.push((object, body, stride));
        }
        drop(lands);
        strides.into_iter().for_each(|(object, body, stride)| self.finish_stride(world, object, body, stride, delta));
    }

    fn stride(&self, space: &Space, object: GameObject, delta: f32, pieces: &mut Vec<Piece>) -> Option<Stride> {
        let (state, placed) = (&self.characters[&object], self.bodies[self.body_on(object)?].placed);
        let (mut settings, (radius, height, _)) = (*space.world.get::<CharacterController>(object)?, state.build);
        let (origin, mut rotation, mut drift, mut carried) =
            (placed.position, placed.rotation, state.drift, Vec3::ZERO);
        let mut footing = state.footing;
        match state.stance {
            Some((left_at, ..)) if left_at != origin => (footing, drift) = (None, Vec3::ZERO),
            Some((_, platform, then)) if footing.is_some() => {
                let (by, turn) = carry(space.world, platform, &then, origin);
                (carried, drift) = (by, (by / delta).clamp_length_max(100.0));
                rotation = turn.map_or(rotation, |turn| (turn * rotation).normalize());
            }
            _ => {}
        }
        let velocity = settings.velocity.clamp_length_max(FASTEST);
        let gravity = self.settings.gravity.y * settings.gravity_scale;
        let stays_down = footing.is_some() && velocity.y <= 0.0 && gravity < 0.0;
        let mut rise = if footing.is_some() && !stays_down { velocity.y + drift.y.max(0.0) } else { velocity.y };
        let wish = (if footing.is_some() { velocity } else { velocity + drift }).with_y(0.0) * delta;
        if !stays_down {
            carried.y = carried.y.min(0.0);
        }

        let step_height = settings.step_height * self.bodies[self.body_on(object)?].stretch.y_axis.length();
        let slope = settings.max_slope.to_radians();
        let climb = step_height + wish.length() * slope.tan().min(4.0) + NEAR;
        let lift = (rise + 0.5 * gravity * delta) * delta;
        let margin = Vec3::splat(wish.length() + carried.length() + lift.abs() + 0.5 * radius);
        let half = Vec3::new(radius, 0.5 * height + climb, radius) + margin;
        let layers = self.settings.collides_with(space.world.object(object)?.layer());
        gather(space, origin, Vec3::Y * 0.5 * height, half, QueryFilter::from(layers).ignoring(object), pieces);

        let probe = &Probe::standing(radius, height);
        let walker =
            Walker { probe, pieces, steepest: slope.cos() - 1e-4, step_height, wish, carrier: GameObject::NONE };
        let mut at = Vec3::ZERO;
        if let Some(footing) = footing.filter(|_| carried != Vec3::ZERO) {
            Walker { carrier: footing.object, ..walker }.glide(&mut at, carried, |_, _| false);
        }
        walker.emerge(&mut at);
        let start = at;
        let stood_at = footing.filter(|_| stays_down).map(|footing| footing.point.y - origin.y + at.y);
        let obstacle = walker.walk(&mut at, stood_at);
        let mut ground = if stays_down { walker.keep_to_ground(&mut at, climb) } else { None };
        if ground.is_none() && lift > 0.0 {
            let is_ceiling = |contact: Contact| contact.normal.y < -0.7;
            walker.glide(&mut at, Vec3::Y * lift, |_, contact| is_ceiling(contact).then(|| rise = 0.0).is_some());
        } else if ground.is_none() {
            ground = walker.fall(&mut at, -lift);
        }

        let contacts = walker.contacts(at, NEAR).map(|(_, Contact { source, point, normal })| {
            (source, Impact { point: origin + point, normal, speed: (-velocity.dot(normal)).max(0.0) })
        });
        let contacts = contacts.collect();
        settings.velocity.y = if ground.is_some() { 0.0 } else { (rise + gravity * delta).clamp(-FASTEST, FASTEST) };
        (settings.actual_velocity, settings.grounded) = ((at - start) / delta, ground.is_some());
        let ground = ground.map(|ground| Contact { point: origin + ground.point, ..ground });
        Some(Stride { pose: Pose::from_parts(origin + at, rotation), settings, drift, ground, obstacle, contacts })
    }

    fn finish_stride(
        &mut self,
        world: &mut World,
        object: GameObject,
        body: RigidBodyHandle,
        stride: Stride,
        delta: f32,
    ) {
        let Stride { pose, settings, drift, ground, obstacle, mut contacts } = stride;
        let placed = self.bodies[body].placed;
        if (pose.translation, pose.rotation) != (placed.position, placed.rotation) {
            self.write_pose(world, body, &pose);
        }
        if world.get(object) != Some(&settings) {
            world.get_mut(object).into_iter().for_each(|component| *component = settings);
        }
        if let Some((wall, other)) = obstacle.and_then(|wall| Some((wall, self.body_on(wall.source.body)?))) {
            let (into, theirs) = (-wall.normal.with_y(0.0).normalize_or_zero(), &self.rapier.bodies[other]);
            let to_keep_pace = (settings.velocity - theirs.linvel()).dot(into) * theirs.mass() / delta;
            let force = to_keep_pace.min(settings.push_force);
            if force > 0.0 {
                self.push(world, wall.source.body, true, |theirs| theirs.add_force(into * force, true));
            }
        }

        let Some(state) = self.characters.get_mut(&object) else { return };
        let platform = ground.map_or(GameObject::NONE, |ground| ground.source.collider);
        state.stance = Some((self.bodies[body].placed.position, platform, Frame::of(world, platform)));
        state.footing = ground.map(|Contact { source, point, normal }| Footing { object: source.body, point, normal });
        state.drift = drift;
        contacts.sort_by_key(|(source, _)| *source);
        contacts.dedup_by_key(|(source, _)| *source);
        // Those that go on both begin and end, which the count takes as no change.
        state.touching.drain(..).for_each(|other| self.touches.end([source_of(object), other], false));
        for (other, impact) in contacts {
            self.touches.begin([source_of(object), other], false, impact);
            state.touching.push(other);
        }
    }
}

/// How far a platform has taken a point since it had the frame `then`, and how it has turned about Y.
fn carry(world: &World, platform: GameObject, then: &Frame, point: Vec3) -> (Vec3, Option<Quat>) {
    /// A platform that goes more metres in one step was teleported, and leaves its riders behind.
    const MOST: f32 = 25.0;

    let now = Frame::of(world, platform);
    let (from, to) = (then.matrix.as_daffine3(), now.matrix.as_daffine3());
    let by = (to.transform_point3(from.inverse().transform_point3(point.as_dvec3())) - point.as_dvec3()).as_vec3();
    if now == *then || !world.exists(platform) || !(0.0..MOST).contains(&by.length()) {
        return (Vec3::ZERO, None);
    }
    let turn = now.rotation * then.rotation.inverse();
    (
        by,
        glam::vec4(0.0, turn.y, 0.0, turn.w)
            .try_normalize()
            .filter(|_| now.rotation != then.rotation)
            .map(Quat::from_vec4),
    )
}

/// Fills `pieces` with what lies in a box, whose middle is given from `origin`, as are they.
fn gather(space: &Space, origin: Vec3, middle: Vec3, half: Vec3, filter: QueryFilter, pieces: &mut Vec<Piece>) {
    pieces.clear();
    let Some(reach) = Reach::around(origin + middle, half) else { return };
    space.visit(&reach, filter, &mut |mut piece| {
        // Distances to a floor a kilometre wide are too rough to walk by, so only its near part is kept.
        if let Some(cuboid) = piece.shape.as_shape().as_cuboid() {
            let (center, near) = (piece.pose.inverse_transform_point(Vec3::ZERO), 2.0 * half.length());
            let [min, max] =
                [center - near, center + near].map(|corner| corner.clamp(-cuboid.half_extents, cuboid.half_extents));
            piece.pose = piece.pose.prepend_translation(0.5 * (min + max));
            piece.shape = Convex::Cuboid(Cuboid::new(0.5 * (max - min)));
        }
        pieces.push(Piece { pose: piece.pose.append_translation(reach.origin - origin), ..piece });
        true
    });
}

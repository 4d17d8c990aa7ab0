//! Ragdolls: a rigid body for each of a humanoid's limbs, which together drive its pose.
//!
//! The bodies are objects that are not saved. The component stores their poses and velocities, and they are rebuilt
//! from it.

mod anatomy;

use std::collections::BTreeMap;

use glam::{DVec3, Quat, Vec3};
use orogen_animation::prelude::Animation;
use orogen_animation::{ImposedPose, Segment, SegmentPose, impose_pose, segment_poses, segments};
use orogen_core::{Component, GameObject, ObjectRef, Reflect, Stage, World};
use orogen_scene::Unsaved;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use anatomy::{ANATOMY, SHINS, TRUNK};

use crate::frame::{lineage, place};
use crate::prelude::*;
use crate::{are_amounts, fail, is_near, require};

/// Lets the humanoid `model` on its object go limp, and fall from its present pose and velocity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Ragdoll {
    /// Whether it is limp. Default: false.
    pub enabled: bool,
    /// The total mass in kilograms. Default: 70.
    #[schemars(range(min = 0.001, max = 1e6))]
    pub mass: f32,
    /// The time in seconds to blend back to the animation, once the ragdoll is disabled. Default: 0.5.
    #[schemars(range(min = 0))]
    pub blend: f32,
    /// An impulse in newton seconds, in world space. The trunk receives it in the next fixed step in which the ragdoll
    /// is limp. Default: 0.
    #[schemars(with = "[f32; 3]")]
    pub impulse: Vec3,
    /// Written by physics: the blend weight, which is 1 while limp and falls to 0 as the animation takes over.
    #[schemars(range(min = 0, max = 1))]
    pub weight: f32,
    /// Written by physics: its 13 bodies, while `weight` is above 0.
    pub limbs: Vec<RagdollLimb>,
    /// Written by physics: whether it has switched a character's controller off.
    pub holds_controller: bool,
}

/// The state of one body of a [`Ragdoll`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
pub struct RagdollLimb {
    /// The position of the limb's joint with its parent, in the space of the model's object.
    #[schemars(with = "[f32; 3]")]
    pub position: Vec3,
    /// The limb's rotation in the same space, as an axis times radians.
    #[schemars(with = "[f32; 3]")]
    pub turn: Vec3,
    /// Metres a second in the world.
    #[schemars(with = "[f32; 3]")]
    pub velocity: Vec3,
    /// Degrees a second about the world's axes.
    #[schemars(with = "[f32; 3]")]
    pub angular_velocity: Vec3,
}

impl RagdollLimb {
    fn pose(&self) -> SegmentPose {
        (self.position, Quat::from_scaled_axis(self.turn))
    }
}

impl Default for Ragdoll {
    fn default() -> Self {
        let (impulse, limbs) = Default::default();
        Self { enabled: false, mass: 70.0, blend: 0.5, impulse, weight: 0.0, limbs, holds_controller: false }
    }
}

impl Component for Ragdoll {
    fn check(&self) -> Result<(), String> {
        let mut vectors = self.limbs.iter().flat_map(|it| [it.position, it.turn, it.velocity, it.angular_velocity]);
        require([
            ((0.001..=1e6).contains(&self.mass), "`mass` must be from 0.001 to 1,000,000 kilograms"),
            (are_amounts([self.blend]), "`blend` must be finite and not negative"),
            (is_near(self.impulse), "`impulse` must be within ±10,000,000"),
            ((0.0..=1.0).contains(&self.weight), "`weight` must be from 0 to 1"),
            (
                [0, Segment::COUNT].contains(&self.limbs.len()) && vectors.all(is_near),
                "`limbs` must be as physics wrote it, or empty",
            ),
        ])
    }
}

type Bodies = [GameObject; Segment::COUNT];

/// The objects whose ragdolls affect their poses, each with its bodies while it is limp.
#[derive(Default)]
struct Ragdolls {
    all: BTreeMap<GameObject, Option<Bodies>>,
    /// The character whose controller each ragdoll has disabled.
    held: BTreeMap<GameObject, GameObject>,
}

pub(crate) fn register(world: &mut World) {
    world.register::<Ragdoll>("ragdoll");
    world.add_system(Stage::FixedStart, "ragdolls", switch);
    world.add_system(Stage::Physics, "ragdolls", follow);
    world.add_system(Stage::Sync, "ragdolls", show);
}

fn bodies_of(world: &World, object: GameObject) -> Option<Bodies> {
    let bodies = *world.global::<Ragdolls>()?.all.get(&object)?;
    bodies.filter(|bodies| bodies.iter().all(|body| world.exists(*body)))
}

/// Returns the objects whose ragdolls are limp, are blending back, or have state to clean up.
fn busy(world: &World) -> Vec<GameObject> {
    let all = world.each::<Ragdoll>().filter(|(_, it)| it.enabled || it.weight > 0.0 || it.holds_controller);
    let mut all = Vec::from_iter(all.map(|(object, _)| object));
    all.extend(world.global::<Ragdolls>().iter().flat_map(|dolls| dolls.all.keys()));
    all.sort_unstable();
    all.dedup();
    all
}

/// The character that the model belongs to, or else its own object.
fn carrier(world: &World, object: GameObject) -> GameObject {
    lineage(world, object).find(|it| it.has::<CharacterController>()).map_or(object, |it| it.id())
}

fn edit(world: &mut World, object: GameObject, change: impl FnOnce(&mut Ragdoll)) {
    world.get_mut(object).map(change);
}

/// Creates and destroys bodies to match the components.
fn switch(world: &mut World) {
    for object in busy(world) {
        let (ragdoll, is_active) =
            (world.get::<Ragdoll>(object), world.object(object).is_some_and(|it| it.is_active()));
        let is_on = ragdoll.is_some_and(|it| it.enabled);
        if !(is_on && is_active && bodies_of(world, object).is_some()) {
            let bodies = world.global_mut::<Ragdolls>().all.insert(object, None).flatten();
            bodies.into_iter().flatten().for_each(|body| world.destroy(body));
        }
        if !is_on {
            recover(world, object);
        } else if is_active && let Err(message) = keep_limp(world, object) {
            edit(world, object, |it| it.enabled = false);
            fail(world, object, "ragdoll", &message);
        }
    }
}

fn recover(world: &mut World, object: GameObject) {
    let held = world.global_mut::<Ragdolls>().held.remove(&object);
    let held = held.or(world.get::<Ragdoll>(object).filter(|it| it.holds_controller).map(|_| carrier(world, object)));
    held.and_then(|it| world.get_mut::<CharacterController>(it)).into_iter().for_each(|it| it.enabled = true);
    let delta = world.time.fixed_step() as f32;
    edit(world, object, |it| {
        (it.weight, it.holds_controller) = ((it.weight - delta / it.blend.abs()).max(0.0), false);
        it.limbs.truncate(if it.weight > 0.0 { Segment::COUNT } else { 0 });
    });
}

fn keep_limp(world: &mut World, object: GameObject) -> Result<(), String> {
    let Some(ragdoll) = world.get::<Ragdoll>(object) else { return Ok(()) };
    ragdoll.check()?;
    let impulse = ragdoll.impulse;
    let bodies = bodies_of(world, object).map_or_else(|| go_limp(world, object), Ok)?;
    if impulse != Vec3::ZERO {
        world.add_impulse(bodies[TRUNK], impulse);
        edit(world, object, |it| it.impulse = Vec3::ZERO);
    }
    Ok(())
}

/// Returns the limbs in their animated pose, with the velocities of the animation and of whatever carries the model.
fn from_animation(root: ObjectRef, segments: &[Segment]) -> Option<Vec<RagdollLimb>> {
    const GLANCE: f32 = 1.0 / 120.0;
    /// In metres or radians a second. A higher speed is the jump at the end of a looping clip.
    const FASTEST: f32 = 20.0;
    /// The degrees a second at which each knee buckles. Without this, a ragdoll with straight legs would stay standing.
    const BUCKLE: [f32; 2] = [240.0, 160.0];
    /// In radians a second.
    const LEAN: f32 = 0.3;

    let velocity = |it: ObjectRef| {
        let character = it.get::<CharacterController>().filter(|it| it.enabled).map(|it| it.actual_velocity);
        character.or(it.get::<RigidBody>().map(|body| body.velocity))
    };
    let carried = lineage(root.world, root.id()).find_map(velocity).unwrap_or_default();
    let [shown, now, soon] = [None, Some(0.0), Some(GLANCE)].map(|ahead| segment_poses(root.world, root.id(), ahead));
    let (shown, now, soon) = (shown?, now?, soon?);
    let limb = |(index, segment): (usize, &Segment)| {
        let middle = |(position, turn): SegmentPose| position + turn * Vec3::from(segment.bounds.center());
        let travel = root.matrix().transform_vector3(middle(soon[index]) - middle(now[index]));
        let spin = root.rotation() * shortest(soon[index].1 * now[index].1.inverse());
        let [travel, spin] =
            [travel, spin].map(|it| Some(it / GLANCE).filter(|it| it.length() < FASTEST).unwrap_or_default());
        let (position, turn) = (shown[index].0, shortest(shown[index].1));
        RagdollLimb { position, turn, velocity: carried + travel, angular_velocity: spin.map(f32::to_degrees) }
    };
    let mut limbs = Vec::from_iter(segments.iter().enumerate().map(limb));
    for (shin, degrees) in SHINS.into_iter().zip(BUCKLE) {
        let spin = root.rotation() * shown[shin].1 * Vec3::X * degrees;
        limbs[shin - 1].angular_velocity += spin;
        limbs[shin].angular_velocity -= spin;
    }
    // A ragdoll that was standing still also leans to one side, or it could come to rest on its hands and feet.
    if limbs[0].velocity.length() < 0.5 && root.get::<Ragdoll>()?.impulse == Vec3::ZERO {
        limbs.iter_mut().for_each(|limb| limb.velocity += root.right() * LEAN * limb.position.y);
    }
    Some(limbs)
}

/// A rotation as an axis times at most π radians.
fn shortest(turn: Quat) -> Vec3 {
    (turn * turn.w.signum()).normalize().to_scaled_axis()
}

fn go_limp(world: &mut World, object: GameObject) -> Result<Bodies, String> {
    const GONE: &str = "its model is gone";

    if segments(world, object).is_err() {
        // The model may have been spawned in this frame.
        world.update_poses();
    }
    let (segments, (root, ragdoll)) =
        (segments(world, object)?, world.object(object).zip(world.get(object)).ok_or(GONE)?);
    let Ragdoll { mass, weight, limbs, holds_controller, .. } = Ragdoll::clone(ragdoll);
    let limbs = if weight == 1.0 && !limbs.is_empty() { limbs } else { from_animation(root, &segments).ok_or(GONE)? };
    let (matrix, rotation, layer, scale) = (root.precise_matrix(), root.rotation(), root.layer(), root.scale());
    let is_even = scale.min_element() > 1e-6 && scale.max_element() < 1.01 * scale.min_element();
    require([(is_even, "its object's scale must be above 0, and the same along each axis")])?;

    let carrier = carrier(world, object);
    let controller = world.get_mut::<CharacterController>(carrier).filter(|it| it.enabled || holds_controller);
    let holds_controller = controller.map(|it| (it.enabled, it.velocity) = (false, Vec3::ZERO)).is_some();
    let bodies: Bodies = std::array::from_fn(|index| {
        let (limb, part) = (limbs[index], &ANATOMY[index]);
        let RagdollLimb { velocity, angular_velocity, .. } = limb;
        let body = RigidBody { velocity, angular_velocity, angular_damping: 1.0, ..RigidBody::new(mass * part.share) };
        let mut it = world.spawn(part.name).on_layer(layer).with(Unsaved);
        it.set_precise_position(matrix.transform_point3(limb.position.as_dvec3()));
        it.set_rotation(rotation * limb.pose().1);
        it.with(body).with(part.collider(segments[index].bounds, scale.x)).id()
    });
    let sockets = segments.iter().zip(&ANATOMY).enumerate().filter_map(|(index, (segment, part))| {
        let ((from, turn), parent) = (limbs[segment.parent?].pose(), bodies[segment.parent?]);
        let anchor = turn.inverse() * (limbs[index].position - from) * scale.x;
        let length = segment.bounds.half_size().max_element() * 2.0 * scale.x;
        Some(part.socket([parent, bodies[index]], anchor, mass * part.share * length))
    });
    crate::sim::with(world, |_, simulation| simulation.map(|it| it.join_limbs(&bodies, sockets)));
    edit(world, object, |it| (it.weight, it.limbs, it.holds_controller) = (1.0, limbs, holds_controller));
    let dolls = world.global_mut::<Ragdolls>();
    dolls.all.insert(object, Some(bodies));
    dolls.held.extend(holds_controller.then_some((object, carrier)));
    Ok(bodies)
}

/// Where a body is in the space of the model's object.
fn pose_in(root: ObjectRef, body: GameObject) -> Option<SegmentPose> {
    let (body, matrix) = (root.world.object(body)?, root.precise_matrix());
    let position = matrix.matrix3.inverse() * (body.precise_position() - matrix.translation);
    Some((position.as_vec3(), root.rotation().inverse() * body.rotation())).filter(|(position, _)| is_near(*position))
}

/// Keeps each limp ragdoll's object on the ground below its hips, and stores the bodies' state in the component.
fn follow(world: &mut World) {
    let limp = world.global::<Ragdolls>().map(|dolls| Vec::from_iter(dolls.all.keys().copied()));
    limp.into_iter().flatten().for_each(|object| _ = follow_one(world, object));
}

fn follow_one(world: &mut World, object: GameObject) -> Option<()> {
    let bodies = bodies_of(world, object).filter(|_| world.get::<Ragdoll>(object).is_some_and(|it| it.enabled))?;
    let is_still = |limb: &RagdollLimb| limb.velocity == Vec3::ZERO;
    if world.is_sleeping(bodies[0]) && world.get::<Ragdoll>(object)?.limbs.iter().all(is_still) {
        return None;
    }
    let (carrier, hips) = (carrier(world, object), world.object(bodies[0])?.precise_position());
    let reach = anatomy::hip_height(&segments(world, object).ok()?) * world.object(object)?.scale().y;
    let ignored = [&bodies[..], &[carrier]].concat();
    let ground = world.precise_raycast(hips, Vec3::NEG_Y, reach, QueryFilter::SOLID.ignoring_all(&ignored));
    let origin = hips - DVec3::Y * f64::from(ground.map_or(reach, |hit| hit.distance));
    let (root, moved) = (world.object(object)?, world.object(carrier)?);
    place(world, carrier, moved.precise_position() + origin - root.precise_position(), moved.rotation());

    let root = world.object(object)?;
    let limb = |&body: &GameObject| {
        let ((position, turn), &RigidBody { velocity, angular_velocity, .. }) =
            (pose_in(root, body)?, world.get(body)?);
        Some(RagdollLimb { position, turn: shortest(turn), velocity, angular_velocity })
    };
    let limbs = bodies.iter().map(limb).collect::<Option<_>>()?;
    edit(world, object, |it| it.limbs = limbs);
    Some(())
}

/// Poses each model from its bodies' interpolated poses, or from their last stored poses once the bodies are gone.
fn show(world: &mut World) {
    let mut has_changed = false;
    for object in busy(world) {
        let pose = imposed(world, object);
        has_changed |= impose_pose(world, object, pose);
        let dolls = world.global_mut::<Ragdolls>();
        if pose.is_some() {
            dolls.all.entry(object).or_default();
        } else if dolls.all.get(&object) == Some(&None) && !dolls.held.contains_key(&object) {
            dolls.all.remove(&object);
        }
    }
    if has_changed {
        world.update_poses();
    }
}

fn imposed(world: &World, object: GameObject) -> Option<ImposedPose> {
    let (root, ragdoll) = (world.object(object)?, world.get::<Ragdoll>(object).filter(|it| it.check().is_ok())?);
    let limbs = <&[_; Segment::COUNT]>::try_from(&ragdoll.limbs[..]).ok().filter(|_| ragdoll.weight > 0.0)?;
    let bodies = bodies_of(world, object).filter(|_| ragdoll.enabled);
    let mut segments =
        std::array::from_fn(|it| bodies.and_then(|all| pose_in(root, all[it])).unwrap_or(limbs[it].pose()));
    // A knee or an elbow comes straight after the limb that it hangs from.
    (1..Segment::COUNT).for_each(|it| segments[it].1 = ANATOMY[it].limited(segments[it - 1].1, segments[it].1));
    Some(ImposedPose { segments, weight: ragdoll.weight * ragdoll.weight * (3.0 - 2.0 * ragdoll.weight) })
}

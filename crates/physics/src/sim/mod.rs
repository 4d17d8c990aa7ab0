//! The simulation: rapier's copy of the world's physical objects.
//!
//! `sync` reads the world's journal, and `bodies`, `colliders` and `joints` mirror the components into rapier. `step`
//! runs one fixed timestep and writes the results back. `touches` and `triggers` produce collision events. Positions
//! are in simulation space, which is relative to a floating origin (`origin`).

mod access;
mod bodies;
mod colliders;
mod contacts;
mod debug;
mod hull;
mod joints;
mod limbs;
mod motion;
mod origin;
mod path;
mod shapes;
mod source;
mod step;
mod sync;
mod table;
mod touches;
mod travel;
mod triggers;

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hasher;

use glam::DVec3;
use orogen_core::{Change, Cursor, GameObject, Layer, World};
use orogen_scene::{MeshRenderer, ModelInstance};
use orogen_terrain::Terrain;
use rapier3d::prelude::{
    ColliderHandle, Group, InteractionGroups, InteractionTestMode, NarrowPhase, PhysicsWorld, RigidBodyHandle,
};

pub(crate) use access::{simulation, take, take_or_start, with};
pub(crate) use bodies::{Body, Kind};
pub(crate) use contacts::hooks_for;
pub(crate) use debug::draw;
pub(crate) use hull::Hull;
pub(crate) use limbs::Socket;
pub(crate) use motion::{PathTree, Track};
pub(crate) use origin::rounded_pose;
pub(crate) use shapes::capsule_size;
pub(crate) use touches::Impact;
pub(crate) use travel::take_travel;

use crate::character::Character;
use crate::land::{GroundDispatcher, Land, Tiles};
use crate::prelude::*;
use crate::query::RecentColliders;
use crate::water::Waters;
use crate::{FASTEST, frame};
pub(crate) use path::Path;
pub(crate) use source::Source;
use table::Table;

/// The fewest colliders in a parallel task. Fewer are not worth waking a thread for.
pub(crate) const FEWEST_PER_TASK: usize = 512;

/// The physics state of the object in one slot.
#[derive(Clone, Copy, Default)]
struct Entry {
    /// [`GameObject::NONE`] unless it has had a component that physics reads.
    object: GameObject,
    body: Option<RigidBodyHandle>,
    collider: Option<ColliderHandle>,
    /// Whether an ancestor of the object has a body too.
    is_nested: bool,
    has_terrain: bool,
    has_settings: bool,
}

pub(crate) struct Simulation {
    pub rapier: PhysicsWorld,
    /// Where rapier's origin is in the world.
    pub origin: DVec3,
    /// Counts the changes that may affect any character: to a terrain, to water or to the settings.
    pub environment_version: u64,
    pub settings: PhysicsSettings,
    pub bodies: Table<Body>,
    pub characters: BTreeMap<GameObject, Character>,
    pub touches: touches::Touches,
    pub tiles: Tiles,
    pub recent: RecentColliders,
    pub motion: motion::Motion,
    pub waters: Waters,
    /// Dynamic colliders that were rebuilt since the last step, and so may have grown into something.
    pub resized: Vec<ColliderHandle>,
    /// The least thickness that a dynamic collider has had.
    pub thinnest: f32,
    /// Bodies that were made, moved or woken since the last step, which rapier does not list as awake yet.
    pub disturbed: Vec<RigidBodyHandle>,
    /// Whether rapier has changes to process, and so must step even if nothing is awake.
    pub is_dirty: bool,

    cursor: Cursor,
    changes: Vec<Change>,
    entries: Vec<Entry>,
    parts: Table<colliders::Part>,
    shapes: shapes::Shapes,
    joints: joints::Joints,
    triggers: triggers::Triggers,
    /// Dynamic bodies that have root motion to carry out.
    travellers: Vec<GameObject>,
    /// The objects to refresh in the current sync.
    stale: Vec<GameObject>,
    /// The bodies whose colliders have changed in the current sync.
    reshaped: Vec<RigidBodyHandle>,
    kinematic_bodies: usize,
    /// Kinematic bodies that have a velocity.
    drifting: BTreeSet<GameObject>,
    /// Bodies with a force on them, or with speculative contacts, for the next step only.
    pub forced: Vec<RigidBodyHandle>,
    /// The dynamic bodies that were awake after the last step, and a spare list.
    awake: [Vec<RigidBodyHandle>; 2],
    steps: u64,
    /// Fixed steps since rapier last had to run.
    idle_for: u32,
}

impl Simulation {
    pub fn new(world: &mut World) -> Self {
        let watched = [
            TypeId::of::<Collider>(),
            TypeId::of::<RigidBody>(),
            TypeId::of::<CharacterController>(),
            TypeId::of::<Joint>(),
            TypeId::of::<PhysicsSettings>(),
            TypeId::of::<Terrain>(),
            TypeId::of::<MeshRenderer>(),
            TypeId::of::<ModelInstance>(),
        ];
        let mut rapier = PhysicsWorld::new();
        rapier.narrow_phase = NarrowPhase::with_query_dispatcher(GroundDispatcher);
        rapier.integration_parameters.normalized_max_linear_velocity = FASTEST;
        // Clustered contacts change from step to step, which keeps one crate in ten on a hill from ever resting.
        rapier.integration_parameters.contact_clustering = false;
        // The `ccd` module takes the place of rapier's continuous collision.
        rapier.integration_parameters.max_ccd_substeps = 0;
        Self {
            rapier,
            origin: DVec3::ZERO,
            environment_version: 0,
            motion: Default::default(),
            waters: Waters::default(),
            resized: Vec::new(),
            thinnest: f32::MAX,
            triggers: Default::default(),
            travellers: Vec::new(),
            settings: PhysicsSettings::default(),
            bodies: Table::default(),
            characters: BTreeMap::new(),
            touches: Default::default(),
            tiles: Tiles::default(),
            recent: RecentColliders::default(),
            disturbed: Vec::new(),
            is_dirty: false,
            cursor: world.watch(Some(&watched)),
            changes: Vec::new(),
            entries: Vec::new(),
            parts: Table::default(),
            shapes: Default::default(),
            joints: Default::default(),
            stale: Vec::new(),
            reshaped: Vec::new(),
            kinematic_bodies: 0,
            drifting: BTreeSet::new(),
            forced: Vec::new(),
            awake: Default::default(),
            steps: 0,
            idle_for: 0,
        }
    }

    #[inline]
    fn entry(&self, object: GameObject) -> Option<&Entry> {
        self.entries.get(object.slot()).filter(|entry| entry.object == object)
    }

    /// Returns the body or character on this object, ignoring its ancestors.
    pub fn body_on(&self, object: GameObject) -> Option<RigidBodyHandle> {
        self.entry(object)?.body
    }

    pub fn collider_on(&self, object: GameObject) -> Option<ColliderHandle> {
        self.entry(object)?.collider
    }

    /// Returns the body or character on this object or its nearest ancestor.
    pub fn body_above(&self, world: &World, object: GameObject) -> Option<RigidBodyHandle> {
        frame::lineage(world, object).find_map(|object| self.body_on(object.id()))
    }

    /// The body of a collider, if that is a dynamic one.
    pub fn dynamic_body_of(&self, collider: ColliderHandle) -> Option<RigidBodyHandle> {
        self.rapier.colliders.get(collider)?.parent().filter(|&body| self.bodies[body].kind == Kind::Dynamic)
    }

    /// The active terrains, in simulation space.
    pub fn lands<'w>(&self, world: &'w World) -> Vec<Land<'w>> {
        Land::all(world, self.origin).collect()
    }

    pub fn dynamic_bodies(&self) -> usize {
        self.bodies.len() - self.kinematic_bodies
    }

    pub fn has_kinematic_bodies(&self) -> bool {
        self.kinematic_bodies > 0
    }

    /// Returns a layer's row of the collision matrix, as rapier's interaction groups.
    pub fn groups(&self, layer: Layer) -> InteractionGroups {
        let [own, others] =
            [1 << layer.index(), self.settings.collides_with(layer).bits()].map(Group::from_bits_retain);
        InteractionGroups::new(own, others, InteractionTestMode::And)
    }

    /// Whether the simulation has been empty for long enough to be dropped. Restarting it scans every object, so it
    /// must survive short gaps, such as between two bullets.
    pub fn is_abandoned(&self, world: &World) -> bool {
        self.idle_for > 600
            && self.bodies.len() + self.parts.len() == 0
            && world.find_with::<Collider>().or(world.find_with::<RigidBody>()).is_none()
            && world.find_with::<CharacterController>().or(world.find_with::<Joint>()).is_none()
    }

    pub fn stats(&self) -> PhysicsStats {
        PhysicsStats {
            bodies: self.bodies.len(),
            awake: self.rapier.islands.num_active_bodies(),
            colliders: self.parts.len(),
            tiles: self.tiles.count(),
            steps: self.steps,
        }
    }

    /// Hashes the state that affects an object's future but is in none of its components.
    pub fn hash(&self, object: GameObject, hash: &mut dyn Hasher) {
        let Some(handle) = self.body_on(object) else { return };
        let body = &self.rapier.bodies[handle];
        let rest = glam::vec3(body.activation().time_since_can_sleep, u8::from(body.is_sleeping()).into(), 0.0);
        let of_character =
            |it: &Character| [it.drift, glam::vec3(it.size.radius, it.size.height, it.crushed_by.len() as f32)];
        let [drift, size] = self.characters.get(&object).map(of_character).unwrap_or_default();
        let Body { lag, travel, .. } = self.bodies[handle];
        for vector in [rest, body.user_force(), body.user_torque(), lag, travel.shift, drift, size] {
            vector.to_array().iter().for_each(|part| hash.write(&part.to_le_bytes()));
        }
    }
}

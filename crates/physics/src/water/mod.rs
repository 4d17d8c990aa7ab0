//! Buoyancy and the drag of water.
//!
//! A body's volume is cut into cells. Each is pushed up by the weight of the water that it displaces, and dragged
//! towards the water's velocity. A cell goes under gradually, so an upright box displaces exactly what Archimedes says.

mod boat;

use glam::{DVec3, Mat3, UVec3, Vec3};
use orogen_core::{GameObject, World};
use orogen_terrain::{Ground, River, Splines, Water, WaterBody, WaterHit};
use rapier3d::prelude::{Pose, RigidBodyHandle};

pub use boat::Boat;

use crate::sim::Simulation;

/// The density of water, in kilograms per cubic metre.
const DENSITY: f32 = 1000.0;
/// The cells along each side of a collider.
const CELLS: u32 = 4;
/// The share of the displaced water that a body has to move along with it.
const ADDED_MASS: f32 = 0.5;
/// The drag on a square metre at a metre a second, as a fraction of [`DENSITY`]: half of a drag coefficient of 1.
const FORM_DRAG: f32 = 0.5;
/// Linear drag per second, for each kilogram of displaced water. It acts at any speed.
const VISCOUS_DRAG: f32 = 0.6;
/// The damping ratio of bobbing, whose energy leaves as waves.
const BOBBING_DAMPING: f32 = 0.3;

/// A box of a body's volume, in the body's space.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    center: Vec3,
    /// The cell's three half-axes.
    axes: Mat3,
    volume: f32,
}

/// The world's waters, as of the last step.
#[derive(Default)]
pub(crate) struct Waters {
    pub any: bool,
    /// The position, size and wave height of each level body of water, and the version of the rivers.
    seen: (Vec<(DVec3, glam::Vec2, f32)>, u64),
}

pub(crate) fn buoyant_water_at(world: &World, point: DVec3) -> Option<WaterHit> {
    world.water_at(point).filter(|hit| world.get::<Water>(hit.object).is_none_or(|water| water.buoyancy))
}

/// The water around a body, as a plane.
struct Surface {
    /// The surface's height above the body's centre of mass.
    height: f32,
    /// The surface's gradient along X and Z.
    slope: Vec3,
    velocity: Vec3,
}

impl Surface {
    /// Fits the plane to the water around a body, which averages out waves shorter than the body's radius.
    fn around(world: &World, center: DVec3, radius: f32) -> Option<Self> {
        let middle = buoyant_water_at(world, center)?;
        let (height, velocity) = ((middle.height - center.y) as f32, middle.velocity);
        if velocity == Vec3::ZERO || height.abs() > radius {
            return Some(Self { height, slope: Vec3::ZERO, velocity });
        }
        let reach = 0.5 * radius;
        let [east, west, south, north] = [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z].map(|way| {
            (buoyant_water_at(world, center + way * f64::from(reach)).unwrap_or(middle).height - center.y) as f32
        });
        let slope = Vec3::new(east - west, 0.0, south - north) / (2.0 * reach);
        Some(Self { height: (east + west + south + north + height) / 5.0, slope, velocity })
    }
}

impl Simulation {
    /// Wakes all sleeping bodies when water is added, removed or changes its level.
    pub fn follow_waters(&mut self, world: &World) {
        let level = WaterBody::all(world).filter(|body| body.water.buoyancy);
        let seen = (
            Vec::from_iter(level.map(|it| (it.center, it.half_size, it.water.wave_height))),
            world.earthworks_version(),
        );
        let has_any = !seen.0.is_empty() || world.find_with::<River>().is_some();
        if (std::mem::replace(&mut self.waters.any, has_any) || has_any) && seen != self.waters.seen {
            self.environment_version += 1;
            let sleeping = self.rapier.bodies.iter().filter(|(_, body)| body.is_dynamic() && body.is_sleeping());
            Vec::from_iter(sleeping.map(|(handle, _)| handle)).into_iter().for_each(|handle| self.wake(handle));
        }
        self.waters.seen = seen;
    }

    pub fn float_bodies(&mut self, world: &mut World) {
        let boats = Boat::take_input(world);
        if !self.waters.any {
            return;
        }
        for (object, _) in boats.iter().filter(|(_, boat)| boat.throttle != 0.0 || boat.steer != 0.0) {
            self.body_on(*object).inspect(|&handle| self.wake(handle));
        }
        let mut awake = Vec::from_iter(self.rapier.islands.active_bodies().chain(self.disturbed.iter().copied()));
        awake.retain(|&handle| self.rapier.bodies.get(handle).is_some_and(|body| body.is_dynamic()));
        awake.sort_unstable_by_key(|handle| handle.into_raw_parts());
        awake.dedup();
        let boat_on = |object: GameObject| boats.binary_search_by_key(&object, |it| it.0).ok().map(|at| &boats[at].1);
        for handle in awake {
            self.float(world, handle, boat_on(self.bodies[handle].object));
        }
    }

    fn cells_of(&self, handle: RigidBodyHandle) -> Vec<Cell> {
        let colliders = self.rapier.bodies[handle].colliders().iter().map(|&it| &self.rapier.colliders[it]);
        let mut cells = Vec::new();
        for collider in colliders.filter(|collider| !collider.is_sensor()) {
            let (shape, pose) = (collider.shape(), collider.position_wrt_parent().unwrap_or(&Pose::IDENTITY));
            let bounds = shape.compute_local_aabb();
            let size = bounds.extents() / CELLS as f32;
            let places = (0..CELLS.pow(3)).map(|at| UVec3::new(at, at / CELLS, at / CELLS / CELLS) % CELLS);
            let centers = places.map(|at| bounds.mins + (at.as_vec3() + 0.5) * size);
            let mut inside = Vec::from_iter(centers.filter(|center| shape.contains_local_point(*center)));
            inside.extend(inside.is_empty().then(|| bounds.center()));
            let volume = shape.mass_properties(1.0).mass() / inside.len() as f32;
            let axes = Mat3::from_quat(pose.rotation) * Mat3::from_diagonal(0.5 * size);
            cells.extend(inside.into_iter().map(|center| Cell { center: pose * center, axes, volume }));
        }
        cells
    }

    fn float(&mut self, world: &World, handle: RigidBodyHandle, boat: Option<&Boat>) {
        let theirs = &self.rapier.bodies[handle];
        let (center, radius) = (theirs.center_of_mass(), theirs.mass_properties().max_extent());
        let water = Surface::around(world, self.origin + center.as_dvec3(), radius);
        let Some(water) = water.filter(|water| water.height > -1.5 * radius) else { return };
        let cells = self.bodies[handle].cells.take().unwrap_or_else(|| self.cells_of(handle));
        let (body, delta) = (&self.bodies[handle], self.rapier.integration_parameters.dt);
        let (mass, rotation) = (theirs.mass(), theirs.position().rotation);
        let (gravity, velocity) = (self.settings.gravity * body.settings.gravity_scale, theirs.linvel() + body.lag);
        let (up, local_center) = (rotation.inverse() * Vec3::Y, theirs.local_center_of_mass());
        let hull = if boat.is_some() { Boat::STREAMLINING } else { Vec3::ONE };

        let (mut force, mut torque, mut displaced, mut resistance) = (Vec3::ZERO, Vec3::ZERO, 0.0, 0.0);
        for cell in &cells {
            let offset = rotation * (cell.center - local_center);
            let half_height = (cell.axes.transpose() * up).abs().element_sum().max(1e-5);
            let share = ((water.height + water.slope.dot(offset) - offset.y) / (2.0 * half_height) + 0.5).min(1.0);
            if share <= 0.0 {
                continue;
            }
            let (own, arm) = (DENSITY * cell.volume * share, offset - Vec3::Y * half_height * (1.0 - share));
            let spring = if share < 1.0 { DENSITY * cell.volume * gravity.length() / (2.0 * half_height) } else { 0.0 };
            let flow = water.velocity - velocity - theirs.angvel().cross(arm);
            let lengths = (cell.axes.abs() * Vec3::splat(2.0 * CELLS as f32)).max(Vec3::splat(1e-3));
            let local_flow = rotation.inverse() * flow;
            let drag = own * hull * (VISCOUS_DRAG + FORM_DRAG * local_flow.abs() / lengths);
            // Integrated implicitly, the spring adds damping too.
            let bobbing = 2.0 * BOBBING_DAMPING * (spring * mass / (CELLS * CELLS) as f32).sqrt() + delta * spring;
            let push = rotation * (drag * local_flow) + Vec3::Y * bobbing * flow.y - gravity * own;
            (force, torque) = (force + push, torque + arm.cross(push));
            (displaced, resistance) = (displaced + own, resistance + drag.max_element() + bobbing);
        }
        self.bodies[handle].cells = Some(cells);
        if displaced == 0.0 {
            return;
        }
        // An implicit step, so that a body far lighter than water stays stable.
        let inertia = mass + ADDED_MASS * displaced + delta * resistance;
        let (mut force, mut torque) =
            ((force + mass * gravity) * (mass / inertia) - mass * gravity, torque * (mass / inertia));
        if let Some(boat) = boat {
            let (along, about) = boat.accelerations(rotation, velocity - water.velocity, theirs.angvel());
            let grip = (2.0 * displaced / mass).min(1.0);
            force += mass * grip * along;
            torque += theirs.mass_properties().effective_angular_inertia().mul_vec(grip * about);
        }
        self.support(handle, force, torque);
        if water.velocity != Vec3::ZERO {
            self.wake(handle);
        }
    }
}

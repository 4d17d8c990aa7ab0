//! A raycast hook, for the crates that do not depend on physics.

use glam::{DVec3, Vec3};

use super::World;
use crate::GameObject;

/// A ray against colliders and terrain. Characters do not stop it.
#[derive(Clone, Copy, Debug)]
pub struct SolidRay {
    /// The ray's origin, in world space.
    pub from: DVec3,
    /// The vector from the origin to the ray's end.
    pub by: Vec3,
    /// The ray passes through these objects, and through the bodies that they belong to.
    pub ignore: [GameObject; 2],
}

type Caster = fn(&mut World, SolidRay) -> Option<(f32, Vec3)>;

#[derive(Default)]
struct RayCaster(Option<Caster>);

impl World {
    /// Casts a ray, and returns the distance and the normal of its first hit. Without physics, nothing is hit.
    pub fn cast_at_solids(&mut self, ray: SolidRay) -> Option<(f32, Vec3)> {
        let cast = self.global::<RayCaster>()?.0?;
        cast(self, ray)
    }

    /// Sets the function that implements [`cast_at_solids`](Self::cast_at_solids).
    pub fn set_ray_caster(&mut self, cast: Caster) {
        self.global_mut::<RayCaster>().0 = Some(cast);
    }
}

//! Rays against solid things, for the crates that do not depend on physics.

use glam::{DVec3, Vec3};

use super::World;
use crate::GameObject;

/// A ray against colliders and terrain. Characters do not stop it.
#[derive(Clone, Copy, Debug)]
pub struct SolidRay {
    /// In the world.
    pub from: DVec3,
    /// From there to where it ends.
    pub by: Vec3,
    /// It passes through these objects, and through the bodies that they are parts of.
    pub ignore: [GameObject; 2],
}

type Caster = fn(&mut World, SolidRay) -> Option<(f32, Vec3)>;

#[derive(Default)]
struct RayCaster(Option<Caster>);

impl World {
    /// The distance at which a ray first meets something, and the normal there. Without physics it meets nothing.
    pub fn cast_at_solids(&mut self, ray: SolidRay) -> Option<(f32, Vec3)> {
        let cast = self.global::<RayCaster>()?.0?;
        cast(self, ray)
    }

    /// Has `cast` answer [`cast_at_solids`](Self::cast_at_solids) from now on.
    pub fn set_ray_caster(&mut self, cast: Caster) {
        self.global_mut::<RayCaster>().0 = Some(cast);
    }
}

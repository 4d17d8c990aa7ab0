//! The floating origin, which keeps the renderer's `f32` positions small.
//!
//! Everything in the renderer is in *render space*: the world's axes, measured from an origin near
//! the camera. The origin is subtracted from an object's position in double precision, and only the
//! difference is rounded. When the camera has gone a kilometre, the origin moves and the scene's
//! positions are fetched again.

use glam::{Affine3A, DAffine3, DVec3, Vec3};
use orogen_core::{ObjectRef, World};
use orogen_scene::MeshRenderer;
use orogen_terrain::Terrain;

/// The origin moves by multiples of this many metres. An `f32` below it has steps of 0.06 mm or less.
const STEP: f64 = 1024.0;
/// An object farther out than this is not used as the anchor, as offsets from it would be imprecise.
const FARTHEST_ANCHOR: f64 = 1e9;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct RenderOrigin {
    /// In the world.
    pub position: DVec3,
    /// See [`fix_anchor`].
    anchor: DVec3,
}

impl RenderOrigin {
    /// Keeps the origin within a step of the eye, and returns whether it or the anchor moved.
    pub fn follow(&mut self, world: &mut World, eye: Option<DVec3>) -> bool {
        let before = *self;
        self.anchor = fix_anchor(world);
        let eye = eye.filter(|eye| eye.is_finite()).unwrap_or(self.position);
        if self.anchor != before.anchor || (eye - self.position).abs().max_element() > STEP {
            self.position = self.anchor + ((eye - self.anchor) / STEP).round() * STEP;
        }
        *self != before
    }

    /// The anchor in render space.
    pub fn anchor(&self) -> DVec3 {
        self.anchor - self.position
    }

    /// Converts a point from world space to render space.
    #[inline]
    pub fn point(&self, in_world: DVec3) -> Vec3 {
        (in_world - self.position).as_vec3()
    }

    /// The matrix from an object's space to render space.
    #[inline]
    pub fn matrix(&self, object: ObjectRef) -> Affine3A {
        object.matrix_from(self.position)
    }

    /// Converts a matrix to render space without rounding, for things so large that their own origin may be far away.
    pub fn precise_matrix(&self, to_world: DAffine3) -> DAffine3 {
        DAffine3 { translation: to_world.translation - self.position, ..to_world }
    }
}

#[derive(Default)]
struct Anchor(Option<DVec3>);

/// Returns the anchor: the point that shadow texel grids, ripples and gusts are measured from, so that a scene looks
/// the same wherever in the world it is placed. The first call that finds a terrain or a mesh fixes the anchor at that
/// object's position.
///
/// A renderer calls this itself. A game also calls it before each step, so that a picture does not depend on which
/// earlier frames were drawn.
pub fn fix_anchor(world: &mut World) -> DVec3 {
    let anchor = world.global_mut::<Anchor>().0.or_else(|| find_anchor(world));
    world.global_mut::<Anchor>().0 = anchor;
    anchor.unwrap_or_default()
}

fn find_anchor(world: &World) -> Option<DVec3> {
    let first = world.each::<Terrain>().map(|(id, _)| id).chain(world.each::<MeshRenderer>().map(|(id, _)| id)).next();
    let position = world.object(first?)?.precise_position();
    Some(if position.length() < FARTHEST_ANCHOR { position } else { DVec3::ZERO })
}

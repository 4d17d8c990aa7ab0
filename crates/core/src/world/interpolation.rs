//! Showing what moves in fixed steps at the moment of the frame, between its last two poses.

use std::ops::Deref;

use super::{Object, ObjectView, World};
use crate::{GameObject, Transform};

/// What one object did in the last fixed step, relative to its parent.
struct Motion {
    object: GameObject,
    from: Transform,
    to: Transform,
    /// What was written for this frame. A field that was not blended is that of `to`.
    shown: Transform,
}

impl Motion {
    /// `local`, with the true value in each field that still holds the blended one.
    fn undone(&self, local: Transform) -> Transform {
        Transform {
            position: if local.position == self.shown.position { self.to.position } else { local.position },
            rotation: if local.rotation == self.shown.rotation { self.to.rotation } else { local.rotation },
            scale: local.scale,
        }
    }
}

#[derive(Default)]
pub(super) struct Interpolation {
    motions: Vec<Motion>,
    /// Where in `motions` each slot's entry is, if that has one.
    by_slot: Vec<u32>,
    is_blended: bool,
}

impl Interpolation {
    #[inline]
    fn place_of(&self, object: GameObject) -> Option<usize> {
        let place = *self.by_slot.get(object.slot())? as usize;
        (self.motions.get(place)?.object == object).then_some(place)
    }

    pub fn begin_fixed_step(&mut self) {
        self.motions.clear();
    }
}

impl<W: Deref<Target = World>> ObjectView<W> {
    /// [`local`](Self::local) as the simulation has it. The two differ only from `late_update` to
    /// the next frame, for an object that is [interpolated](Object::interpolate_from).
    #[inline]
    pub fn true_local(&self) -> Transform {
        let all = &self.world.interpolation;
        let place = if all.is_blended { all.place_of(self.id) } else { None };
        place.map_or(self.local(), |place| all.motions[place].undone(self.local()))
    }
}

impl Object<'_> {
    /// Says, in a fixed step, that the object has moved in it from the local pose `from` to its
    /// present one. Until the next fixed step, `late_update` and the picture then see it in between.
    /// Physics does this for its bodies. Outside a fixed step it does nothing.
    #[inline]
    pub fn interpolate_from(&mut self, from: Transform) {
        if !self.world.time.in_fixed_step {
            return;
        }
        let (object, to) = (self.id, self.local());
        let all = &mut self.world.interpolation;
        if let Some(place) = all.place_of(object) {
            return all.motions[place].to = to;
        }
        if all.by_slot.len() <= object.slot() {
            all.by_slot.resize(object.slot() + 1, 0);
        }
        all.by_slot[object.slot()] = all.motions.len() as u32;
        all.motions.push(Motion { object, from, to, shown: to });
    }
}

impl World {
    /// Ends the blending of poses, so that all reads give the simulation's own until the next frame.
    pub fn restore_true_poses(&mut self) {
        if std::mem::take(&mut self.interpolation.is_blended) {
            self.each_motion(|motion, object| object.set_local(motion.undone(object.local())));
        }
    }

    pub(super) fn blend_poses(&mut self) {
        let Some(share) = self.time.blend() else { return };
        self.interpolation.is_blended = true;
        self.each_motion(|motion, object| {
            let (from, to, local) = (motion.from, motion.to, object.local());
            // A field that was written since the step is a teleport, which must not be smeared.
            let position = (local.position == to.position && from.position != to.position)
                .then(|| from.position.lerp(to.position, share));
            let rotation = (local.rotation == to.rotation && from.rotation != to.rotation)
                .then(|| from.rotation.slerp(to.rotation, share).normalize());
            let blended = |rest: Transform| Transform {
                position: position.unwrap_or(rest.position),
                rotation: rotation.unwrap_or(rest.rotation),
                ..rest
            };
            motion.shown = blended(to);
            object.set_local(blended(local));
        });
    }

    fn each_motion(&mut self, mut each: impl FnMut(&mut Motion, &mut Object)) {
        let mut motions = std::mem::take(&mut self.interpolation.motions);
        for motion in &mut motions {
            if let Some(mut object) = self.object_mut(motion.object) {
                each(motion, &mut object);
            }
        }
        self.interpolation.motions = motions;
    }
}

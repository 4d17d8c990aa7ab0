//! Fixed-timestep interpolation: showing an object between its poses of the last two fixed steps.

use std::ops::Deref;

use super::{Object, ObjectView, World};
use crate::{GameObject, PreciseTransform, Transform};

/// One object's local motion in the last fixed step.
struct Motion {
    object: GameObject,
    from: PreciseTransform,
    to: PreciseTransform,
    /// The blended pose that was written for this frame. A field that was not blended equals that of `to`.
    shown: PreciseTransform,
}

impl Motion {
    /// `local`, with the true value in each field that still holds the blended one.
    fn undone(&self, local: PreciseTransform) -> PreciseTransform {
        PreciseTransform {
            position: if local.position == self.shown.position { self.to.position } else { local.position },
            rotation: if local.rotation == self.shown.rotation { self.to.rotation } else { local.rotation },
            scale: local.scale,
        }
    }
}

#[derive(Default)]
pub(super) struct Interpolation {
    motions: Vec<Motion>,
    /// The motions of the step before.
    previous: Vec<Motion>,
    /// The index in `motions` of each slot's entry. It is valid only if that entry's object matches.
    by_slot: Vec<u32>,
    is_blended: bool,
}

impl Interpolation {
    #[inline]
    fn place_of(&self, object: GameObject) -> Option<usize> {
        let place = *self.by_slot.get(object.slot())? as usize;
        (self.motions.get(place)?.object == object).then_some(place)
    }

    /// The object's pose at the end of the previous step. Only valid until it has a motion in this step.
    fn previous_pose(&self, object: GameObject) -> Option<PreciseTransform> {
        let motion = self.previous.get(*self.by_slot.get(object.slot())? as usize)?;
        (motion.object == object).then_some(motion.to)
    }

    pub fn begin_fixed_step(&mut self) {
        std::mem::swap(&mut self.motions, &mut self.previous);
        self.motions.clear();
    }
}

impl<W: Deref<Target = World>> ObjectView<W> {
    /// [`local`](Self::local) as the simulation has it. The two differ only from `late_update` to
    /// the next frame, for an object that is [interpolated](Object::interpolate_from).
    #[inline]
    pub fn true_local(&self) -> Transform {
        self.precise_true_local().rounded()
    }

    /// [`true_local`](Self::true_local) with a double-precision position.
    #[inline]
    pub fn precise_true_local(&self) -> PreciseTransform {
        let all = &self.world.interpolation;
        let place = if all.is_blended { all.place_of(self.id) } else { None };
        place.map_or(self.precise_local(), |place| all.motions[place].undone(self.precise_local()))
    }
}

impl Object<'_> {
    /// Records that the object moved from the local pose `from` to its current one in this fixed step. Until the next
    /// fixed step, `late_update` and the renderer see an interpolated pose. Physics does this for its bodies. Outside a
    /// fixed step the call does nothing.
    #[inline]
    pub fn interpolate_from(&mut self, from: Transform) {
        // `from` is usually the last step's result rounded to `f32`, so that result supplies the lost digits.
        let known = self.world.interpolation.previous_pose(self.id).unwrap_or_else(|| self.precise_local());
        self.interpolate_from_precise(known.edited(from));
    }

    /// [`interpolate_from`](Self::interpolate_from) with a double-precision start.
    #[inline]
    pub fn interpolate_from_precise(&mut self, from: PreciseTransform) {
        if !self.world.time.in_fixed_step {
            return;
        }
        let (object, to) = (self.id, self.precise_local());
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
            self.each_motion(|motion, object| object.set_precise_local(motion.undone(object.precise_local())));
        }
    }

    pub(super) fn blend_poses(&mut self) {
        let Some(share) = self.time.blend() else { return };
        self.interpolation.is_blended = true;
        self.each_motion(|motion, object| {
            let (from, to, local) = (motion.from, motion.to, object.precise_local());
            // A field that was written since the step is a teleport, which must not be smeared.
            let position = (local.position == to.position && from.position != to.position)
                .then(|| from.position + (to.position - from.position) * f64::from(share));
            let rotation = (local.rotation == to.rotation && from.rotation != to.rotation)
                .then(|| from.rotation.slerp(to.rotation, share).normalize());
            let blended = |rest: PreciseTransform| PreciseTransform {
                position: position.unwrap_or(rest.position),
                rotation: rotation.unwrap_or(rest.rotation),
                ..rest
            };
            motion.shown = blended(to);
            object.set_precise_local(blended(local));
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

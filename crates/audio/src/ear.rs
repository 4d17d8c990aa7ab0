//! The listener, and stereo panning.

use glam::{DVec3, Quat, Vec3};
use orogen_core::{Component, GameObject, ObjectRef, Reflect, World};
use orogen_scene::Camera;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::source::AudioSource;

/// Makes its object the place that sounds are heard from, instead of the camera. Of several that are
/// active, the one with the highest `order` is used.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct AudioListener {
    /// Whether left and right follow the camera, and only distance is measured from this object. Use it for a character
    /// that is seen from behind. Default: false.
    pub turns_with_camera: bool,
    /// Default: 0.
    pub order: i32,
}

impl Component for AudioListener {}

pub(crate) struct Ear {
    pub object: GameObject,
    pub position: DVec3,
    right: Vec3,
}

impl Ear {
    /// The limit on panning. With one ear wholly silent, a sound seems to be inside the other.
    const WIDEST_PAN: f32 = 0.9;

    /// Finds the listener. With no `AudioListener` it is the first camera to draw to the window, and with no camera it
    /// is the origin.
    pub fn of(world: &World) -> Self {
        let active = |object| world.object(object).filter(ObjectRef::is_active);
        let cameras = world.each::<Camera>().filter(|(_, camera)| camera.target.is_none());
        let cameras = cameras.filter_map(|(object, camera)| Some((active(object)?, (camera.overlay, camera.order))));
        let camera = cameras.min_by_key(|(_, order)| *order).map(|(object, _)| object);
        let listeners = world.each::<AudioListener>().filter_map(|(object, it)| Some((active(object)?, it)));
        let (place, facing) = match listeners.max_by_key(|(_, listener)| listener.order) {
            Some((object, listener)) => (Some(object), camera.filter(|_| listener.turns_with_camera).or(Some(object))),
            None => (camera, camera),
        };
        let rotation = facing.map_or(Quat::IDENTITY, |object| object.rotation());
        let (object, position) = place.map_or((GameObject::NONE, DVec3::ZERO), |it| (it.id(), it.precise_position()));
        Self { object, position, right: rotation * Vec3::X }
    }

    /// Returns the left and right gains, with constant-power panning. Within `near` the pan narrows towards the middle,
    /// so that the sound does not flip sides as the listener walks through it.
    pub fn gains(&self, source: &AudioSource, position: DVec3) -> [f32; 2] {
        let offset = (position - self.position).as_vec3();
        let distance = offset.length();
        if !distance.is_finite() {
            return [0.0; 2];
        }
        let pan = Self::WIDEST_PAN * offset.dot(self.right) / distance.max(source.near);
        [1.0 - pan, 1.0 + pan].map(|power| power.sqrt() * source.gain_at(distance))
    }
}

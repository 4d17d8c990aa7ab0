//! A behaviour that drives a character from the input actions.

use glam::{Quat, Vec3};
use orogen_core::{Behaviour, GameObject, Object, Reflect, World, to_euler_degrees};
use orogen_scene::Camera;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::prelude::*;
use crate::{are_amounts, require};

/// Walks a character with the actions `move`, `run` and `jump`, relative to the camera. It adds a
/// `character_controller` if the object has none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Player {
    /// Metres a second. Default: 4.
    #[schemars(range(min = 0))]
    pub speed: f32,
    /// Metres a second while `run` is held. Default: 7.
    #[schemars(range(min = 0))]
    pub run_speed: f32,
    /// Metres a second while it swims. Default: 2.
    #[schemars(range(min = 0))]
    pub swim_speed: f32,
    /// The height of a jump in metres. Default: 1.1.
    #[schemars(range(min = 0))]
    pub jump_height: f32,
    /// The acceleration on the ground, in metres a second squared. Default: 40.
    #[schemars(range(min = 0))]
    pub acceleration: f32,
    /// The acceleration in the air, in the same unit as `acceleration`. Default: 12.
    #[schemars(range(min = 0))]
    pub air_acceleration: f32,
    /// How fast the object's −Z turns to the walking direction, in degrees a second. In first person it faces the way
    /// the camera looks. Default: 720.
    #[schemars(range(min = 0))]
    pub turn_speed: f32,
    /// The camera that defines forward. Default: the camera that follows it, or else the first.
    pub camera: GameObject,
    /// The seconds left of coyote time and of the jump buffer.
    #[serde(skip)]
    #[doc(hidden)]
    pub grace: [f32; 2],
}

impl Default for Player {
    fn default() -> Self {
        Self {
            speed: 4.0,
            run_speed: 7.0,
            swim_speed: 2.0,
            jump_height: 1.1,
            acceleration: 40.0,
            air_acceleration: 12.0,
            turn_speed: 720.0,
            camera: GameObject::NONE,
            grace: [0.0; 2],
        }
    }
}

impl Player {
    /// Coyote time and the jump buffer: the seconds by which `jump` may be pressed after a ledge, or before landing.
    const GRACE: f32 = 0.12;

    /// Returns the camera's yaw in degrees, and whether the player should face the same way, as in first person.
    fn view(&self, world: &World, me: GameObject) -> (f32, bool) {
        let is_active = |camera: GameObject| world.object(camera).is_some_and(|camera| camera.is_active());
        let is_mine = |camera, target| match self.camera {
            GameObject::NONE => is_active(camera) && super::cameras::followed(world, camera, target) == Some(me),
            chosen => camera == chosen,
        };
        let first = world.each::<FirstPersonCamera>().map(|(camera, view)| (camera, view.target, view.yaw, true));
        let third = world.each::<ThirdPersonCamera>().map(|(camera, view)| (camera, view.target, view.yaw, false));
        if let Some((.., Some(yaw), is_first_person)) =
            first.chain(third).find(|&(camera, target, ..)| is_mine(camera, target))
        {
            return (yaw, is_first_person);
        }
        let mut others = world.each::<Camera>().filter(|(camera, view)| is_active(*camera) && view.target.is_none());
        let camera = world.object(self.camera).or_else(|| world.object(others.next()?.0));
        // A camera that is the player's child turns with it, so turning towards the walking direction would spin for
        // ever.
        let is_carried =
            camera.is_some_and(|camera| crate::frame::lineage(world, camera.id()).any(|above| above.id() == me));
        (camera.map_or(0.0, |camera| to_euler_degrees(camera.rotation()).y), is_carried)
    }
}

/// Reports players that have a dynamic body, which is an error once they start and add their controller.
pub(crate) fn check_players(world: &mut World) {
    let is_refused = |me: &orogen_core::ObjectRef| {
        me.is_active() && !me.has::<CharacterController>() && me.get::<RigidBody>().is_some_and(|body| !body.kinematic)
    };
    let players = world.each::<Player>().filter_map(|(object, _)| world.object(object));
    for object in players.filter(is_refused).map(|me| me.id()).collect::<Vec<_>>() {
        crate::fail(world, object, "player", super::HAS_BODY);
    }
}

impl Behaviour for Player {
    fn start(&mut self, me: &mut Object) {
        if !me.has::<CharacterController>() {
            me.add(CharacterController::default());
        }
    }

    fn fixed_update(&mut self, me: &mut Object) {
        let Some(mut body) = me.get::<CharacterController>().copied().filter(|body| body.enabled) else { return };
        if let Err(message) = Behaviour::check(self) {
            return crate::fail(me.world, me.id(), "player", &message);
        }
        let (input, delta) = (me.input(), me.time().delta());
        let (yaw, faces_view) = self.view(me.world, me.id());
        let view = Quat::from_rotation_y(yaw.to_radians());
        let stick = input.vector("move").clamp_length_max(1.0);
        let on_foot = if input.held("run") { self.run_speed } else { self.speed };
        let wanted = view * Vec3::new(stick.x, 0.0, -stick.y) * if body.swimming { self.swim_speed } else { on_foot };
        let acceleration = if body.grounded { self.acceleration } else { self.air_acceleration };
        body.walk(body.velocity.with_y(0.0).move_towards(wanted, acceleration * delta));

        let renewed = [body.grounded || body.swimming, input.pressed("jump")];
        self.grace =
            [0, 1].map(|which| if renewed[which] { Self::GRACE } else { (self.grace[which] - delta).max(0.0) });
        if self.grace.iter().all(|left| *left > 0.0) {
            let gravity = -me.world.physics_settings().gravity.y * body.gravity_scale;
            (body.velocity.y, self.grace) = ((2.0 * gravity.max(0.0) * self.jump_height).sqrt(), [0.0; 2]);
        }
        if me.get() != Some(&body) {
            me.get_mut().into_iter().for_each(|component| *component = body);
        }

        let ahead = Quat::from_rotation_y((-wanted.x).atan2(-wanted.z));
        if faces_view && !me.rotation().abs_diff_eq(view, 1e-6) {
            me.set_rotation(view);
        } else if !faces_view && wanted != Vec3::ZERO {
            me.set_rotation(me.rotation().rotate_towards(ahead, (self.turn_speed * delta).to_radians()));
        }
    }

    fn keep_unsaved(&mut self, old: &mut Self) {
        self.grace = old.grace;
    }

    fn check(&self) -> Result<(), String> {
        let Self { speed, run_speed, jump_height, acceleration, air_acceleration, turn_speed, .. } = *self;
        let amounts = [speed, run_speed, self.swim_speed, jump_height, acceleration, air_acceleration, turn_speed];
        require([(are_amounts(amounts), "its speeds, accelerations and `jump_height` must be finite and not negative")])
    }
}

//! The behaviours that come with the engine.

use glam::{Quat, Vec3};
use orogen_core::{Behaviour, Key, MouseButton, Object, Reflect, euler_degrees, to_euler_degrees};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Turns its object at a steady rate.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Spin {
    /// The rate about the object's own X, Y and Z. Default: none.
    #[schemars(with = "[f32; 3]")]
    pub degrees_per_second: Vec3,
}

impl Spin {
    /// Spins at this many degrees a second about the object's own X, Y and Z.
    pub fn new(degrees_per_second: impl Into<Vec3>) -> Self {
        Self { degrees_per_second: degrees_per_second.into() }
    }
}

impl Behaviour for Spin {
    fn update(&mut self, me: &mut Object) {
        me.rotate(Quat::from_scaled_axis(self.degrees_per_second * me.time().delta().to_radians()));
    }
}

/// A free-flying camera controller. W, A, S and D move, Q and E sink and rise, Shift moves faster, and the wheel sets
/// the speed. The mouse looks around while a button is held or the cursor is locked. It ignores the time scale, so it
/// works in a paused game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct FlyCamera {
    /// Metres a second. Default: 10.
    #[schemars(range(min = 0))]
    pub speed: f32,
    /// Degrees of turn for each pixel of mouse motion. Default: 0.12.
    pub sensitivity: f32,
}

impl Default for FlyCamera {
    fn default() -> Self {
        Self { speed: 10.0, sensitivity: 0.12 }
    }
}

impl FlyCamera {
    const HURRY: f32 = 4.0;
    const SPEED_PER_WHEEL_LINE: f32 = 1.2;
    const STEEPEST: f32 = 89.9;

    /// Flies at this many metres a second.
    pub fn new(speed: f32) -> Self {
        Self { speed, ..Self::default() }
    }

    fn look(&self, me: &mut Object) {
        let input = &mut me.world.input;
        let buttons = [MouseButton::Left, MouseButton::Right];
        let dragging = buttons.into_iter().any(|button| input.held(button));
        let turn = input.motion() * self.sensitivity;
        let looking = dragging || input.cursor_locked();
        if buttons.into_iter().any(|button| input.pressed(button) || input.released(button)) {
            input.set_cursor_locked(dragging);
        }
        if looking && turn != glam::Vec2::ZERO {
            let angles = to_euler_degrees(me.rotation());
            let pitch = (angles.x - turn.y).clamp(-Self::STEEPEST, Self::STEEPEST);
            me.set_rotation(euler_degrees([pitch, angles.y - turn.x, 0.0]));
        }
    }
}

impl Behaviour for FlyCamera {
    fn update(&mut self, me: &mut Object) {
        self.look(me);
        let input = me.input();
        if input.wheel().y != 0.0 {
            self.speed = (self.speed * Self::SPEED_PER_WHEEL_LINE.powf(input.wheel().y)).clamp(1e-3, 1e6);
        }
        let direction = me.right() * input.axis(Key::KeyA, Key::KeyD)
            + me.forward() * input.axis(Key::KeyS, Key::KeyW)
            + Vec3::Y * input.axis(Key::KeyQ, Key::KeyE);
        let hurry = if input.held(Key::ShiftLeft) || input.held(Key::ShiftRight) { Self::HURRY } else { 1.0 };
        me.translate(direction.normalize_or_zero() * (self.speed * hurry * me.time().unscaled_delta()));
    }
}

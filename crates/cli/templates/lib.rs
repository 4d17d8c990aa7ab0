//! The game's own components. Its level is `main.json`.

use orogen::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Gives each component the name that scene files and the editor know it by.
pub fn setup(world: &mut World) -> Result {
    world.register::<Hero>("hero");
    world.register::<Pause>("pause");
    Ok(())
}

/// Walks where the camera faces, and jumps.
#[derive(Clone, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Hero {
    /// Metres a second.
    pub speed: f32,
    /// Metres a second, upwards.
    pub jump_speed: f32,
}

impl Default for Hero {
    fn default() -> Self {
        Self { speed: 6.0, jump_speed: 5.5 }
    }
}

impl Behaviour for Hero {
    fn fixed_update(&mut self, me: &mut Object) {
        let camera = me.world.find("camera").and_then(|camera| me.world.get::<ThirdPersonCamera>(camera));
        let heading = euler_degrees([0.0, camera.and_then(|camera| camera.yaw).unwrap_or(0.0), 0.0]);
        let (stick, jumps) = (me.input().vector("move"), me.input().pressed("jump"));
        let direction = heading * vec3(stick.x, 0.0, -stick.y);
        if let Some(facing) = orogen::look_rotation(direction) {
            me.set_rotation(me.rotation().slerp(facing, 0.2));
        }
        let Some(body) = me.get_mut::<CharacterController>() else { return };
        body.walk(direction * self.speed);
        if jumps {
            body.jump(self.jump_speed);
        }
    }
}

/// Opens and closes the menu below its object with Esc, P or a gamepad's Start. The menu itself stops time and frees
/// the cursor.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema, Reflect)]
pub struct Pause {}

impl Behaviour for Pause {
    fn update(&mut self, me: &mut Object) {
        if me.world.clicked(me.find("quit")) {
            me.world.quit();
        }
        let Some(menu) = me.find("pause_menu") else { return };
        let toggles = me.input().pressed("pause") || me.world.backed_out(menu) || me.world.clicked(me.find("resume"));
        if toggles && let Some(mut menu) = me.world.object_mut(menu) {
            menu.set_active(!menu.is_active());
        }
    }
}

//! The player character. The engine's `player` component moves it. This module animates it, lights beacons and boards
//! the boat.

use orogen::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::art::fire;
use crate::sky::Sky;
use crate::{Progress, above_ground, beacon, boat, camp, change, deer, set_active};

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Hero {
    /// The seconds since the hero last touched the ground.
    airborne: f32,
    /// The seconds left for which the hero holds the torch out.
    reaching: f32,
    /// The seconds since the last of the beacons was lit.
    done: f32,
}

impl Hero {
    const SECONDS_TO_WATCH: f32 = 8.0;
    /// The ground speed of the `run` clip, in metres per second.
    const RUN: f32 = 4.5;

    fn begin(me: &mut Object) -> Result {
        let Progress { position, heading, .. } = Progress::of(me.world);
        me.set_position(above_ground(me.world, position, 0.0));
        me.set_rotation(euler_degrees([0.0, heading, 0.0]));
        change(me.world, "camera", |camera: &mut ThirdPersonCamera| camera.yaw = Some(heading));
        let flames = ParticleSystem { space: orogen::ParticleSpace::Local, ..fire::flames(&me.world.assets, 0.26)? };
        if let Some(torch) = me.find("torch") {
            me.world.add(torch, flames);
        }
        camp::pitch(me.world)?;
        boat::moor(me.world)?;
        deer::release(me.world)
    }

    fn animate(&mut self, me: &mut Object) -> Result {
        let Some(&body) = me.get::<CharacterController>() else { return Ok(()) };
        let (is_on_foot, speed) = (body.enabled && !body.swimming, body.actual_velocity.with_y(0.0).length());
        self.airborne = if body.grounded || !is_on_foot { 0.0 } else { self.airborne + me.time().delta() };
        if let Some(animator) = me.get_mut::<Animator>() {
            animator.speed = (speed / Self::RUN).max(1.0);
            animator.set("speed", speed)?;
            animator.set("airborne", self.airborne > 0.15 || (is_on_foot && body.velocity.y > 1.0))?;
            animator.set("swimming", body.swimming && body.enabled)?;
            animator.set("sitting", !body.enabled)?;
        }
        if let Some(feet) = me.get_mut::<FootIk>() {
            feet.weight = is_on_foot.into();
        }
        if me.world.playing(me.id()).is_some_and(|playing| playing.events().any(|name| name == "step")) && body.grounded
        {
            let is_wet = me.position().y < 0.0;
            let clip = me.world.assets.load::<AudioClip>(if is_wet { "splash" } else { "step" })?;
            let (pitch, at) = (0.9 + 0.25 * (me.time().elapsed() * 7.3).fract() as f32, me.position());
            me.world.play_sound_at(AudioSource { pitch, volume: 0.6, ..AudioSource::new(clip) }, at);
        }

        // Two-bone IK takes the right hand to the grip, whatever the clip.
        self.reaching = (self.reaching - me.time().delta()).max(0.0);
        let carried = match (body.enabled, body.swimming) {
            (false, _) => vec3(0.34, 0.78, -0.27),
            (_, true) => vec3(0.3, 1.75, -0.6),
            _ => vec3(0.3, 1.13, -0.26 - 0.03 * speed),
        };
        let grip = carried.lerp(vec3(0.2, 1.5, -0.56), (self.reaching * std::f32::consts::PI).sin());
        if let Some(target) = me.find("grip").and_then(|it| me.world.object_mut(it)) {
            target.at(grip);
        }
        let flicker = fire::flicker(me.time().elapsed());
        // By day, daylight drowns out the torch within a few steps.
        let range = 2.5 + 4.5 * Sky::darkness(me.world);
        change(me.world, "torch", |light: &mut Light| (light.intensity, light.range) = (0.8 * flicker, range));
        Ok(())
    }

    fn keep_track(me: &mut Object) {
        let (position, seconds) = (me.position(), me.time().delta());
        let camera = me.world.find("camera").and_then(|camera| me.world.get::<ThirdPersonCamera>(camera));
        let heading = camera.and_then(|camera| camera.yaw);
        let is_on_land = me.world.height_at(position.x, position.z).is_some_and(|it| it > 0.0 && position.y < it + 0.3);
        let progress = me.world.global_mut::<Progress>();
        progress.heading = heading.unwrap_or_default();
        progress.seconds += if progress.next().is_some() { seconds } else { 0.0 };
        if is_on_land {
            progress.position = vec2(position.x, position.z);
        }
    }

    fn play(&mut self, me: &mut Object) -> Result {
        if me.world.open_menu().is_some() {
            return Ok(());
        }
        self.animate(me)?;
        Self::keep_track(me);
        let (beacon, boat) =
            (beacon::within_reach(me.world, me.position()), boat::way_on_or_off(me.world, me.position()));
        let verb = if boat::is_aboard(me.world) { "go ashore" } else { "take the boat" };
        let prompt = format!("Press E to {}", if beacon.is_some() { "light the beacon" } else { verb });
        change(me.world, "prompt", |text: &mut HudText| text.text = prompt);
        set_active(me.world, "prompt", beacon.is_some() || boat.is_some());
        match (me.input().pressed("interact"), beacon, boat) {
            (true, Some(number), _) => beacon::light(me.world, number).map(|()| self.reaching = 1.0)?,
            (true, _, Some(to)) => boat::board_or_land(me, to)?,
            _ => {}
        }
        if me.input().pressed("pause") {
            me.world.add_scene("pause")?;
        } else if Progress::of(me.world).next().is_none() {
            self.done += me.time().delta();
            (self.done > Self::SECONDS_TO_WATCH).then(|| me.world.switch_scene("ending")).transpose()?;
        }
        Ok(())
    }
}

impl Behaviour for Hero {
    fn start(&mut self, me: &mut Object) {
        Self::begin(me).unwrap_or_else(|error| me.world.fail(error));
    }

    fn update(&mut self, me: &mut Object) {
        self.play(me).unwrap_or_else(|error| me.world.fail(error));
    }
}

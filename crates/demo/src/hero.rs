//! The walker. The engine's `player` moves it; this animates it, and lights beacons.

use orogen::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::art::fire;
use crate::daylight::Daylight;
use crate::{Progress, above_ground, beacon, camp, change, set_active};

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Hero {
    /// The seconds since it last touched the ground.
    airborne: f32,
    /// The seconds since the last of the beacons was lit.
    done: f32,
}

impl Hero {
    /// The metres of water in which the torch would go out.
    const TOO_DEEP: f32 = 1.0;
    const SECONDS_TO_WATCH: f32 = 4.0;

    fn begin(me: &mut Object) -> Result {
        let Progress { position, heading, .. } = Progress::of(me.world);
        me.set_position(above_ground(me.world, position, 0.0));
        me.set_rotation(euler_degrees([0.0, heading, 0.0]));
        change(me.world, "camera", |camera: &mut ThirdPersonCamera| camera.yaw = Some(heading));
        let flames = ParticleSystem { space: orogen::ParticleSpace::Local, ..fire::flames(&me.world.assets, 0.26)? };
        me.world.find("torch").and_then(|torch| me.world.object_mut(torch)).map(|torch| torch.with(flames));
        camp::pitch(me.world)
    }

    fn animate(&mut self, me: &mut Object) -> Result {
        let Some(&body) = me.get::<CharacterController>() else { return Ok(()) };
        self.airborne = if body.grounded { 0.0 } else { self.airborne + me.time().delta() };
        if let Some(animator) = me.get_mut::<Animator>() {
            animator.set("speed", body.actual_velocity.with_y(0.0).length())?;
            animator.set("airborne", self.airborne > 0.15 || body.velocity.y > 1.0)?;
        }
        if me.world.playing(me.id()).is_some_and(|playing| playing.events().any(|name| name == "step")) && body.grounded
        {
            let is_wet = me.position().y < 0.0;
            let clip = me.world.assets.load::<AudioClip>(if is_wet { "splash" } else { "step" })?;
            let (pitch, at) = (0.9 + 0.25 * (me.time().elapsed() * 7.3).fract() as f32, me.position());
            me.world.play_sound_at(AudioSource { pitch, volume: 0.6, ..AudioSource::new(clip) }, at);
        }
        let flicker = fire::flicker(me.time().elapsed());
        // By day its light is lost within a few steps.
        let range = 2.5 + 4.5 * Daylight::of(me.world).powi(4);
        change(me.world, "torch", |light: &mut Light| (light.intensity, light.range) = (1.6 * flicker, range));
        Ok(())
    }

    fn keep_track(me: &mut Object) {
        let (position, seconds) = (me.position(), me.time().delta());
        let camera = me.world.find("camera").and_then(|camera| me.world.get::<ThirdPersonCamera>(camera));
        let (heading, is_grounded) = (camera.and_then(|camera| camera.yaw), me.world.footing(me.id()).is_some());
        let progress = me.world.global_mut::<Progress>();
        progress.heading = heading.unwrap_or_default();
        progress.seconds += if progress.next().is_some() { seconds } else { 0.0 };
        if position.y > 0.0 && is_grounded {
            progress.position = vec2(position.x, position.z);
        } else if position.y < -Self::TOO_DEEP {
            let shore = progress.position;
            me.set_position(above_ground(me.world, shore, 0.0));
        }
    }

    fn play(&mut self, me: &mut Object) -> Result {
        if me.world.open_menu().is_some() {
            return Ok(());
        }
        self.animate(me)?;
        Self::keep_track(me);
        let near = beacon::within_reach(me.world, me.position());
        set_active(me.world, "prompt", near.is_some());
        if let Some(number) = near.filter(|_| me.input().pressed("interact")) {
            me.get_mut::<Animator>().map(|animator| animator.trigger("light")).transpose()?;
            beacon::light(me.world, number)?;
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

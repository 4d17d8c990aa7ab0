//! The title, the pause menu and the ending.

use orogen::FileId;
use orogen::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::sky::Sky;
use crate::{Progress, change, set_active};

const VOLUME: &str = "volume";

/// Handles the menu controls among its descendants, which it finds by name.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema, Reflect)]
pub struct Menu {}

pub fn set_out(world: &mut World, progress: Progress) -> Result {
    *world.global_mut() = progress;
    Sky::skip(world);
    world.switch_scene("walk").map(drop)
}

/// Turns a load error into a warning, because a damaged save should not keep the game from starting.
fn or_warn<T>(world: &mut World, loaded: Result<Option<T>>) -> Option<T> {
    loaded.inspect_err(|error| error.problems().iter().for_each(|problem| world.warn(problem.clone()))).ok().flatten()
}

pub fn restore_volume(world: &mut World) -> Result {
    let saved = world.saves.load::<f32>(VOLUME);
    let volume = or_warn(world, saved).unwrap_or(0.8);
    world.set_bus_volume("master", volume.clamp(0.0, 1.0))
}

impl Menu {
    fn open(me: &mut Object) -> Result {
        let world = &mut *me.world;
        let (saved, volume) = (Progress::saved(world), world.bus_setting("master")?.volume);
        let can_continue = or_warn(world, saved).is_some();
        set_active(world, "continue", can_continue);
        change(world, VOLUME, |slider: &mut HudSlider| slider.value = volume);
        let seconds = Progress::of(world).seconds as u32;
        change(world, "result", |text: &mut HudText| {
            text.text = format!("All five burn, after {}:{:02} on the trail.", seconds / 60, seconds % 60)
        });
        Ok(())
    }

    fn work(me: &mut Object) -> Result {
        let clicked =
            ["new", "continue", "resume", "title", "quit"].into_iter().find(|name| me.world.clicked(me.find(name)));
        let backs_out = me.find("resume").is_some() && (me.world.backed_out(me.id()) || me.input().pressed("pause"));
        let (scene, slider) = (me.get::<FileId>().and_then(FileId::scene), me.find(VOLUME));
        let world = &mut *me.world;
        if let Some(volume) =
            slider.filter(|&it| world.changed(it)).and_then(|it| Some(world.get::<HudSlider>(it)?.value))
        {
            world.set_bus_volume("master", volume)?;
            world.saves.save(VOLUME, &volume)?;
        }
        if clicked.is_some() {
            world.play_sound(AudioSource {
                bus: "ui".into(),
                ..AudioSource::new(world.assets.load::<AudioClip>("click")?)
            });
        }
        match clicked.or(backs_out.then_some("resume")) {
            Some("new") => set_out(world, Progress::default())?,
            Some("continue") => set_out(world, Progress::saved(world)?.unwrap_or_default())?,
            Some("resume") => scene.into_iter().for_each(|scene| world.unload_scene(scene)),
            Some("title") => Progress::save(world).and_then(|()| world.switch_scene("title")).map(drop)?,
            Some(_) => world.quit(),
            None => {}
        }
        Ok(())
    }
}

impl Behaviour for Menu {
    fn start(&mut self, me: &mut Object) {
        Self::open(me).unwrap_or_else(|error| me.world.fail(error));
    }

    fn update(&mut self, me: &mut Object) {
        Self::work(me).unwrap_or_else(|error| me.world.fail(error));
    }
}

/// Eases its object towards one point, while looking at another.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema, Reflect)]
#[serde(default)]
pub struct Glide {
    to: [f32; 3],
    looking_at: [f32; 3],
    /// The seconds in which the object covers most of the distance.
    seconds: f32,
}

impl Behaviour for Glide {
    fn start(&mut self, me: &mut Object) {
        me.look_at(self.looking_at);
    }

    fn update(&mut self, me: &mut Object) {
        let share = 1.0 - (-2.0 * me.time().delta() / self.seconds).exp();
        me.set_position(me.position().lerp(self.to.into(), share));
        me.look_at(self.looking_at);
    }
}

/// Fades its HUD element out, and then destroys it.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema, Reflect)]
pub struct FadeIn {}

impl Behaviour for FadeIn {
    fn update(&mut self, me: &mut Object) {
        let step = me.time().unscaled_delta();
        match me.get_mut::<HudRect>() {
            Some(rect) if rect.opacity > step => rect.opacity -= step,
            _ => me.destroy(),
        }
    }
}

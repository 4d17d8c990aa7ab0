//! The engine state that saved worlds hold in addition to components' fields.

use orogen_core::reflect::Value;
use orogen_core::{GameObject, World};
use orogen_hud::prelude::HudRect;
use orogen_scene::{SavedState, SavedWorlds};
use serde::Deserialize;

pub(crate) fn register(world: &mut World) {
    save_animators(world);
    save_lost_followers(world);
}

/// Adds each animator's playback state to saved worlds.
fn save_animators(world: &mut World) {
    let save = |world: &World| {
        let playing = |object: GameObject| Some((object, orogen_animation::save_playback(world, object)?));
        Value::of(&Vec::from_iter(world.saved_objects().into_iter().filter_map(playing)))
    };
    let restore = |world: &mut World, saved: &Value| {
        let all = Vec::<(GameObject, serde_json::Value)>::deserialize(saved)?;
        all.iter().try_for_each(|(object, playback)| orogen_animation::restore_playback(world, *object, playback))
    };
    world.also_save(SavedState { name: "animators", save, restore, covers: None });
}

/// Adds to saved worlds which HUD elements follow a destroyed object. A scene file writes that reference as none, which
/// would make the hidden element visible.
fn save_lost_followers(world: &mut World) {
    let save = |world: &World| {
        let is_lost = |rect: &HudRect| rect.follow != GameObject::NONE && !world.exists(rect.follow);
        Value::of(&Vec::from_iter(world.saved_objects().into_iter().filter(|it| world.get(*it).is_some_and(is_lost))))
    };
    let restore = |world: &mut World, saved: &Value| {
        for element in Vec::<GameObject>::deserialize(saved)? {
            let gone = world.spawn("").id();
            world.destroy(gone);
            world.get_mut::<HudRect>(element).into_iter().for_each(|rect| rect.follow = gone);
        }
        Ok(())
    };
    world.also_save(SavedState { name: "lost followers", save, restore, covers: None });
}

//! The display settings.

use mlua::BorrowedStr;
use orogen_core::World;
use orogen_scene::{Graphics, Quality, Scenes};

use super::{Api, Owner};
use crate::fault::Outcome;
use crate::values::{Amount, Real, V3};

/// Applies a change to the settings, or returns an error if they would be out of range.
fn change(world: &mut World, change: impl FnOnce(&mut Graphics)) -> Outcome {
    let mut changed = world.graphics();
    change(&mut changed);
    changed.check()?;
    *world.graphics_mut() = changed;
    Ok(())
}

pub(super) fn bind(api: &mut Api) {
    api.of(Owner::Library("graphics"));
    api.types.push(r#"export type Quality = "low" | "medium" | "high" | "ultra""#.into());
    api.value("quality: Quality?", "The preset that the game has chosen, or nil to leave it to the engine.", |world| {
        Quality::ALL.iter().find(|(_, it)| Some(*it) == world.graphics().quality).map(|(name, _)| name.to_string())
    })
    .set_value(|world, name: Option<BorrowedStr>| {
        let named = |name: BorrowedStr| {
            let found = Quality::ALL.iter().find(|(known, _)| *known == &*name).map(|(_, quality)| *quality);
            found.ok_or_else(|| format!("the quality must be `low`, `medium`, `high` or `ultra`, not `{:.40}`", &*name))
        };
        Ok(world.graphics_mut().quality = name.map(named).transpose()?)
    });
    api.value("render_scale: number", "From 0.25 to 1: the scene is drawn this much smaller, and upscaled.", |world| {
        world.graphics().render_scale
    })
    .set_value(|world, Real(scale)| change(world, |it| it.render_scale = scale));
    api.value("fullscreen: boolean", "Whether the game fills the screen.", |world| world.graphics().fullscreen)
        .set_value(|world, is_on: bool| change(world, |it| it.fullscreen = is_on));
    api.value("window_size: vector", "The width and height that the window is given, in points.", |world| {
        V3::flat(glam::UVec2::from(world.graphics().window_size).as_vec2())
    })
    .set_value(|world, V3(size)| change(world, |it| it.window_size = size.truncate().round().as_uvec2().into()));
    api.value("vsync: boolean", "Whether frames wait for the screen.", |world| world.graphics().vsync)
        .set_value(|world, is_on: bool| change(world, |it| it.vsync = is_on));
    api.value("frame_limit: number", "The most frames in a second, from 10 to 1000, or 0 for no limit.", |world| {
        world.graphics().frame_limit as f32
    })
    .set_value(|world, Amount(limit)| change(world, |it| it.frame_limit = limit.ceil() as u32));
    api.function("cut()", "Says that the next frame does not continue the last one.", |world, ()| {
        Ok(world.graphics_mut().cut())
    });
}

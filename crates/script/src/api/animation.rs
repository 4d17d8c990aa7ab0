//! The methods and properties of the `animator` component.

use mlua::{BorrowedStr, FromLua, Lua, Value};
use orogen_animation::prelude::{Animation, Animator, AnimatorParameter, ClipRef, Playing};
use orogen_core::Object;
use orogen_scene::{ModelInstance, Models};

use super::owner::OBJECT;
use super::{Api, Owner, part};
use crate::direct::indirect;
use crate::fault::Outcome;
use crate::values::{Amount, Real, Turn, V3, expected};

/// A clip argument: a name or, as in a scene file, an index from 0.
struct Clip(ClipRef);

indirect!(Clip);

impl FromLua for Clip {
    fn from_lua(value: Value, _: &Lua) -> mlua::Result<Self> {
        match value {
            Value::String(name) => Ok(Self(ClipRef::Name(name.to_string_lossy()))),
            Value::Integer(index @ 0..) => Ok(Self(ClipRef::Index(index as usize))),
            other => Err(expected("a clip's name or index", &other)),
        }
    }
}

fn started<'a>(me: &'a mut Object) -> Option<&'a Playing> {
    // A model that was spawned in this frame has no animation state yet.
    if me.world.playing(me.id()).is_none() && me.has::<ModelInstance>() {
        me.world.update_poses();
    }
    me.world.playing(me.id())
}

fn playing<R: Default>(ask: fn(&Playing) -> R) -> impl Fn(&mut Object, ()) -> Outcome<R> {
    move |me, ()| Ok(started(me).map(ask).unwrap_or_default())
}

pub(super) fn bind(api: &mut Api) {
    let seconds = |fade: Option<Amount>| fade.map_or(0.0, |fade| fade.0);
    api.of(Owner::Component("animator"));
    let about = "Changes to a clip or a state, over so many seconds. What is playing does not restart.";
    api.method("play(clip: string | number, fade: number?)", about, move |me, (Clip(clip), fade)| {
        Ok(part::<Animator>(me)?.cross_fade(clip, seconds(fade)))
    });
    api.method("stop(fade: number?)", "Puts the model to rest.", move |me, fade| {
        Ok(part::<Animator>(me)?.stop(seconds(fade)))
    });
    let about = "Like `play`, for one of its `layers`. With no clip the layer stops.";
    api.method(
        "play_layer(layer: number, clip: (string | number)?, fade: number?)",
        about,
        move |me, (place, clip, fade): (usize, Option<Clip>, _)| {
            let layers = &mut part::<Animator>(me)?.layers;
            let layer =
                layers.get_mut(place.wrapping_sub(1)).ok_or_else(|| format!("the animator has no layer {place}"))?;
            match clip {
                Some(Clip(clip)) => Ok(layer.cross_fade(clip, seconds(fade))),
                None => Ok(layer.stop(seconds(fade))),
            }
        },
    );
    api.method("seek(seconds: number)", "Jumps to a time in what is playing.", |me, Real(time)| {
        Ok(part::<Animator>(me)?.seek(time))
    });
    api.method(
        "set(parameter: string, value: number | boolean)",
        "Sets a parameter.",
        |me, (name, value): (BorrowedStr, Value)| {
            let value = match value {
                Value::Boolean(truth) => AnimatorParameter::Boolean(truth),
                other => AnimatorParameter::Number(
                    crate::values::number_in(&other).ok_or_else(|| expected("a number or a boolean", &other))? as f32,
                ),
            };
            Ok(part::<Animator>(me)?.set(&name, value)?)
        },
    );
    api.method("trigger(parameter: string)", "Sets a trigger.", |me, name: BorrowedStr| {
        Ok(part::<Animator>(me)?.trigger(&name)?)
    });
    api.method(
        "set_weight(target: string, weight: number)",
        "Sets a morph weight.",
        |me, (target, Real(weight)): (BorrowedStr, _)| Ok(part::<Animator>(me)?.set_weight(&target, weight)),
    );
    let about = "The seconds that a clip lasts at a speed of 1.";
    api.method("clip_length(clip: string | number): number", about, |me, Clip(clip)| {
        Ok(started(me).ok_or("the animator needs a `model` on the same object")?.clip_length(clip)?)
    });
    let names = playing(|it| Vec::from_iter(it.clip_names().map(str::to_owned)));
    api.method("clip_names(): { string }", "Those of the model's clips, and then of its `clips`.", names);
    api.method("state: string?", "The state or clip that is playing.", playing(|it| it.state().map(str::to_owned)));
    api.method("time: number", "The seconds into it.", playing(Playing::time));
    api.method("phase: number", "The share of its length that it is at.", playing(Playing::phase));
    api.method(
        "finished: boolean",
        "Whether it does not loop, and has come to its end.",
        playing(Playing::is_finished),
    );
    api.method("fading: boolean", "Whether an earlier state still shows.", playing(Playing::is_fading));
    api.method(
        "motion(): (vector, number)",
        "The last frame's root motion: a distance, and degrees about +Y.",
        |me, ()| {
            let (distance, degrees) = playing(Playing::motion)(me, ())?;
            Ok((V3(distance), degrees))
        },
    );

    let about = "Where a node of its model is in the world, in the current pose, and how it is turned.";
    api.of(OBJECT).method("bone(node: string): (vector, Rotation)", about, |me, node: BorrowedStr| {
        let (_, rotation, position) = me.world.bone(me.id(), &node)?.to_scale_rotation_translation();
        Ok((V3(position), Turn(rotation)))
    });
    let about = "The lowest and highest corners of a box around its meshes and those below it, in its own space.";
    api.method("bounds(): (vector, vector)", about, |me, ()| {
        let bounds = me.world.mesh_bounds(me.id());
        let [min, max] = if bounds.is_empty() { Default::default() } else { [bounds.min, bounds.max] };
        Ok((V3(min.into()), V3(max.into())))
    });
}

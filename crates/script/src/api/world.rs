//! Finding and spawning objects, scenes, the clock, graphics settings and debug lines.

use std::collections::BTreeMap;

use glam::Affine3A;
use mlua::{BorrowedStr, FromLua, Lua, Table, UserData, Value};
use orogen_core::{GameObject, World};
use orogen_scene::prefab::Prefabs;
use orogen_scene::{Color, DebugLines, SceneId, SceneLoading, Scenes, Tagged};

use super::{Api, Owner, components, object_name, options_of, raising_failures};
use crate::component::Script;
use crate::direct::indirect;
use crate::fault::Outcome;
use crate::field::FieldValue;
use crate::reflect::Target;
use crate::values::{Amount, Id, Tint, Turn, V3, expected, held, ids, reach};
use crate::vm::{Vm, confine, receivers};

/// The least budget cost of loading a scene, in steps.
pub(super) const SCENE_STEPS: usize = 100_000;
const MAX_LINES: usize = 1_000_000;

#[derive(Clone, Copy)]
struct Scene(SceneId);

impl UserData for Scene {}

indirect!(Scene);

impl FromLua for Scene {
    fn from_lua(value: Value, _: &Lua) -> mlua::Result<Self> {
        held(&value).ok_or_else(|| expected("what `scenes.add` gave", &value))
    }
}

fn set_up(vm: &Vm, world: &mut World, object: GameObject, options: &Table) -> Outcome {
    const KEYS: [&str; 8] = ["parent", "position", "rotation", "scale", "layer", "active", "components", "fields"];

    let ([parent, position, rotation, scale, layer, active, components, fields], lua) =
        (options_of(options, KEYS)?, &vm.lua);
    let layer = Option::<BorrowedStr>::from_lua(layer, lua)?.map(|name| world.layers.get(&name)).transpose()?;
    let mut me = reach(world, object)?;
    let mut local = me.local();
    local.position = Option::from_lua(position, lua)?.map_or(local.position, |V3(position)| position);
    local.rotation = Option::from_lua(rotation, lua)?.map_or(local.rotation, |Turn(rotation)| rotation);
    local.scale = Option::from_lua(scale, lua)?.map_or(local.scale, |V3(scale)| scale);
    me.set_local(local);
    me.set_parent_keep_local(Option::from_lua(parent, lua)?.map(|Id(parent)| parent))?;
    me.set_layer(layer);
    me.set_active(Option::from_lua(active, lua)?.unwrap_or(true));
    let all = Option::<BTreeMap<String, Value>>::from_lua(components, lua)?;
    all.iter().flatten().try_for_each(|(name, fields)| components::add(vm, world, object, name, fields).map(drop))?;
    let all = Option::<BTreeMap<String, FieldValue>>::from_lua(fields, lua)?;
    all.into_iter().flatten().try_for_each(|(name, value)| set_field(world, object, &name, value))
}

/// Sets a field of the first script that has it, among those that a message to `object` would reach.
fn set_field(world: &mut World, object: GameObject, name: &str, value: FieldValue) -> Outcome {
    let scripts = Vec::from_iter(receivers(world, object).into_iter().filter(|it| world.get::<Script>(*it).is_some()));
    let has_it =
        |object: &&GameObject| world.get::<Script>(**object).is_some_and(|script| script.field(name).is_some());
    let owner = scripts.iter().find(has_it).or(scripts.first()).copied();
    let script = owner.and_then(|owner| world.get_mut::<Script>(owner));
    Ok(script
        .ok_or("`fields` needs a script on the object, or on a top object of its prefab")?
        .set_field(name, value)?)
}

/// Spawns an object and applies its options. If they are invalid, the object is destroyed again.
fn spawn(vm: &Vm, options: Option<Table>, make: impl FnOnce(&mut World) -> Outcome<GameObject>) -> Outcome<Option<Id>> {
    let made = vm.spawning(|world| {
        let object = make(world)?;
        options.map_or(Ok(()), |options| set_up(vm, world, object, &options)).inspect_err(|_| world.destroy(object))?;
        Ok(Some(object))
    });
    Ok(made?.map(Id))
}

pub(super) fn load_scene<R>(vm: &Vm, load: impl FnOnce(&mut World) -> orogen_core::Result<R>) -> Outcome<Option<R>> {
    vm.budget.charge(SCENE_STEPS);
    let mut loaded = None;
    vm.spawning(|world| {
        loaded = Some(load(world)?);
        Ok(None)
    })?;
    Ok(loaded)
}

fn lines(world: &mut World) -> Outcome<&mut DebugLines> {
    let lines = world.debug_lines();
    if lines.lines().len() < MAX_LINES {
        Ok(lines)
    } else {
        Err(format!("a frame has at most {MAX_LINES} debug lines").into())
    }
}

pub(super) fn bind(api: &mut Api) {
    api.declare("SpawnOptions", "parent: Object?, position: vector?, rotation: (vector | Rotation)?, scale: vector?, layer: string?, active: boolean?, components: any?, fields: any?");
    api.of(Owner::Library("world"));
    api.function("find(name: string): Object?", "An object with this name.", |world, name: BorrowedStr| {
        Ok(world.find(&name).map(Id))
    });
    api.function("find_all(name: string): { Object }", "Every object with this name.", |world, name: BorrowedStr| {
        Ok(ids(world.find_all(&name)))
    });
    api.function(
        "find_id(id: string): Object?",
        "The object with this `id` in a scene file.",
        |world, id: BorrowedStr| Ok(world.find_id(&id).map(Id)),
    );
    let about = "Every object that has this component, in the order of the hierarchy.";
    api.function("find_with(component: ComponentName): { Object }", about, |world, name: BorrowedStr| {
        let component = Target::component(world, &name)?.rust_type();
        Ok(ids(world.objects_with(component).into_iter()))
    });
    let about = "Every object that has this tag, in the order of the hierarchy.";
    api.function("find_tagged(tag: string): { Object }", about, |world, tag: BorrowedStr| {
        Ok(ids(world.find_tagged(&tag).into_iter()))
    });
    api.function("roots(): { Object }", "The objects that have no parent.", |world, ()| Ok(ids(world.roots())));
    api.value("object_count: number", "How many objects there are.", World::object_count);
    let about = "Makes an object. The options are those of an object in a scene file.";
    api.reentrant(
        "spawn(name: string?, options: SpawnOptions?): Object",
        about,
        |vm, (name, options): (Option<BorrowedStr>, _)| {
            spawn(vm, options, |world| Ok(world.spawn(object_name(name.as_deref().unwrap_or(""))?).id()))
        },
    );
    let about = "Makes an instance of a prefab, by its path or bare name.";
    api.reentrant(
        "spawn_prefab(name: string, options: SpawnOptions?): Object",
        about,
        |vm, (name, options): (BorrowedStr, _)| {
            confine(&vm.lua, &vm.assets, &name)?;
            spawn(vm, options, |world| Ok(world.spawn_prefab(&*name)?.id()))
        },
    );
    api.function("quit()", "Ends the game after this frame.", |world, ()| Ok(world.quit()));

    api.of(Owner::Library("scenes"));
    let about = "Replaces every object but those that are kept across scenes.";
    api.reentrant("switch(name: string)", about, |vm, name: BorrowedStr| {
        confine(&vm.lua, &vm.assets, &name)?;
        load_scene(vm, |world| world.switch_scene(&*name)).map(|_| vm.leave_scene())
    });
    let about = "Reads a scene in the background while the game runs on, and then switches to it.";
    api.reentrant("load(name: string)", about, |vm, name: BorrowedStr| {
        confine(&vm.lua, &vm.assets, &name)?;
        load_scene(vm, |world| world.load_scene(&*name)).map(|_| vm.leave_scene())
    });
    api.value("progress: number?", "From 0 to 1 while `load` is under way, and otherwise nil.", World::scene_progress);
    api.reentrant(
        "add(name: string): Scene",
        "Adds a scene's objects to those that are there.",
        |vm, name: BorrowedStr| {
            confine(&vm.lua, &vm.assets, &name)?;
            load_scene(vm, |world| world.add_scene(&*name).map(Scene))
        },
    );
    api.types.push("declare extern type Scene with\nend".into());
    api.function("unload(scene: Scene)", "Destroys the objects of a scene that was added.", |world, Scene(scene)| {
        Ok(world.unload_scene(scene))
    });

    api.of(Owner::Library("time"));
    api.value("delta: number", "The seconds of this frame or, in `fixed_update`, of the fixed step.", |world| {
        world.time.delta()
    });
    api.value("unscaled_delta: number", "The seconds of this frame whatever the scale.", |world| {
        world.time.unscaled_delta()
    });
    api.value("elapsed: number", "The seconds of game time so far.", |world| world.time.elapsed());
    api.value("frame: number", "How many frames are complete.", |world| world.time.frame_count());
    api.value("fps: number", "Frames a second, smoothed.", |world| world.time.fps());
    api.value("scale: number", "How fast game time runs, from 0, which pauses, to 100.", |world| world.time.scale())
        .set_value(|world, scale| raising_failures(world, |world| world.time.set_scale(scale)));
    api.value("fixed_step: number", "The seconds between calls of `fixed_update`, from 0.0001 to 10.", |world| {
        world.time.fixed_step()
    })
    .set_value(|world, step| raising_failures(world, |world| world.time.set_fixed_step(step)));

    let white = |color: Option<Tint>| color.map_or(Color::WHITE, |color| color.0);
    api.of(Owner::Library("draw"));
    api.function(
        "line(from: vector, to: vector, color: Tint?)",
        "Draws a line over this frame.",
        move |world, (V3(from), V3(to), color)| Ok(lines(world)?.line(from, to, white(color))),
    );
    api.function(
        "sphere(center: vector, radius: number, color: Tint?)",
        "Draws a sphere's outline.",
        move |world, (V3(center), Amount(radius), color)| Ok(lines(world)?.sphere(center, radius, white(color))),
    );
    api.function(
        "box(center: vector, size: vector, color: Tint?)",
        "Draws a box's edges.",
        move |world, (V3(center), V3(size), color)| {
            if size.min_element() < 0.0 {
                return Err(format!("each side of the size must be 0 or more, not {size}").into());
            }
            let matrix = Affine3A::from_translation(center) * Affine3A::from_scale(size);
            Ok(lines(world)?.cube(matrix, white(color)))
        },
    );
}

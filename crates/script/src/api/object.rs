//! An object's name, state, pose and hierarchy.

use mlua::BorrowedStr;
use orogen_core::{Component, to_euler_degrees};
use orogen_scene::prefab::Prefabs;
use orogen_scene::{FileId, KeepAcrossScenes, Tagged, Tags};

use super::owner::OBJECT;
use super::{Api, object_name};
use crate::values::{Id, Precise, Turn, V3, ids, reach};

pub(super) fn bind(api: &mut Api) {
    state(api.of(OBJECT));
    pose(api);
    family(api);
}

fn state(api: &mut Api) {
    api.function("exists: boolean", "False once it is destroyed. All else is then an error.", |world, Id(object)| {
        Ok(world.exists(object))
    });
    api.property("name: string", "Its name, which need not be unique.", |me| me.name().to_owned())
        .set(|me, name: BorrowedStr| Ok(me.set_name(object_name(&name)?)));
    api.property("id: string?", "Its `id` in its scene file.", |me| Some(me.get::<FileId>()?.id()?.to_owned()));
    api.property("active: boolean", "Whether it is switched on.", |me| me.is_active_self())
        .set(|me, active| Ok(me.set_active(active)));
    api.property("active_in_world: boolean", "Whether all above it are switched on too.", |me| me.is_active());
    api.property("layer: string", "Its layer. Set to nil, it is its parent's.", |me| {
        me.world.layers.name(me.layer()).map(str::to_owned)
    })
    .set(|me, name: Option<BorrowedStr>| {
        let layer = name.map(|name| me.world.layers.get(&name)).transpose()?;
        Ok(me.set_layer(layer))
    });
    api.property("keep_across_scenes: boolean", "Whether it stays when the scene is switched.", |me| {
        me.has::<KeepAcrossScenes>()
    })
    .set(|me, keep| Ok(if keep { me.add(KeepAcrossScenes) } else { _ = me.remove::<KeepAcrossScenes>() }));
    api.method("has_tag(tag: string): boolean", "Whether it has this tag.", |me, tag: BorrowedStr| {
        Ok(me.world.has_tag(me.id(), &tag))
    });
    api.method("add_tag(tag: string)", "Gives it a tag, unless it has that.", |me, tag: BorrowedStr| {
        let mut tags = me.get::<Tags>().cloned().unwrap_or_default();
        tags.names.extend((!tags.has(&tag)).then(|| tag.to_owned()));
        Ok(tags.check().map(|()| me.add(tags))?)
    });
    api.method("remove_tag(tag: string)", "Takes a tag off.", |me, tag: BorrowedStr| {
        Ok(me.get_mut::<Tags>().into_iter().for_each(|tags| tags.names.retain(|name| *name != *tag)))
    });
    api.function("destroy()", "Destroys it and all below it, when this phase is over.", |world, Id(object)| {
        Ok(world.destroy(object))
    });
    let about = "A copy of it and all below it. Scripts start afresh, with their fields as they are now.";
    api.reentrant("clone(): Object", about, |vm, Id(object)| {
        Ok(vm.spawning(|world| Ok(Some(world.clone_object(object)?.id())))?.map(Id))
    });
}

fn pose(api: &mut Api) {
    api.property("position: vector", "Metres from its parent.", |me| V3(me.local().position))
        .set(|me, V3(position)| Ok(me.set_local_position(position)));
    api.property("rotation: vector", "Degrees about X, Y and Z relative to its parent, as in a scene file.", |me| {
        V3(to_euler_degrees(me.local().rotation))
    })
    .set(|me, Turn(turn)| Ok(me.set_local_rotation(turn)));
    api.property("orientation: Rotation", "The same as a `Rotation`.", |me| Turn(me.local().rotation))
        .set(|me, Turn(turn)| Ok(me.set_local_rotation(turn)));
    api.property("scale: vector", "A factor along each of its axes.", |me| V3(me.local().scale))
        .set(|me, V3(scale)| Ok(me.set_local_scale(scale)));
    api.property("world_position: vector", "Where it is in the world.", |me| V3(me.position()))
        .set(|me, V3(position)| Ok(me.set_position(position)));
    api.property("world_rotation: vector", "Its degrees in the world.", |me| V3(to_euler_degrees(me.rotation())))
        .set(|me, Turn(turn)| Ok(me.set_rotation(turn)));
    api.property("world_orientation: Rotation", "The same as a `Rotation`.", |me| Turn(me.rotation()))
        .set(|me, Turn(turn)| Ok(me.set_rotation(turn)));
    api.property("world_scale: vector", "Its scale in the world.", |me| V3(me.scale()))
        .set(|me, V3(scale)| Ok(me.set_scale(scale)));
    api.property("forward: vector", "Its -Z in the world, of length 1.", |me| V3(me.forward()));
    api.property("right: vector", "Its +X in the world, of length 1.", |me| V3(me.right()));
    api.property("up: vector", "Its +Y in the world, of length 1.", |me| V3(me.up()));
    api.method("translate(by: vector)", "Moves it by a distance in the world.", |me, V3(by)| Ok(me.translate(by)));
    let about = "`world_position` as three numbers, which unlike a vector stay precise far from the origin.";
    api.method("precise_position(): (number, number, number)", about, |me, ()| {
        Ok(<(f64, f64, f64)>::from(me.precise_position()))
    });
    let about = "Puts it at a point in the world, with the precision of numbers.";
    api.method(
        "set_precise_position(x: number, y: number, z: number)",
        about,
        |me, (Precise(x), Precise(y), Precise(z))| Ok(me.set_precise_position([x, y, z])),
    );
    api.method("offset_to(other: Object): vector", "The way to another object, precise anywhere.", |me, Id(other)| {
        let from = me.precise_position();
        Ok(V3((reach(me.world, other)?.precise_position() - from).as_vec3()))
    });
    api.method("rotate(by: vector | Rotation)", "Turns it about its own axes.", |me, Turn(by)| Ok(me.rotate(by)));
    api.method("look_at(point: vector)", "Aims its -Z at a point in the world.", |me, V3(at)| Ok(me.look_at(at)));
    api.method("to_world(point: vector): vector", "A point of its own space, in the world's.", |me, V3(point)| {
        Ok(V3(me.precise_matrix().transform_point3(point.as_dvec3()).as_vec3()))
    });
    api.method("to_local(point: vector): vector", "A point of the world, in its own space.", |me, V3(point)| {
        Ok(V3(me.matrix_from(point.as_dvec3()).inverse().translation.into()))
    });
}

fn family(api: &mut Api) {
    api.property("parent: Object?", "Its parent. Given another, it stays where it is in the world.", |me| {
        me.parent().map(Id)
    })
    .set(|me, parent: Option<Id>| Ok(me.set_parent(parent.map(|parent| parent.0))?));
    let about = "Gives it another parent and keeps its `position`, `rotation` and `scale`, so it moves.";
    api.method("attach_to(parent: Object?)", about, |me, parent: Option<Id>| {
        Ok(me.set_parent_keep_local(parent.map(|parent| parent.0))?)
    });
    api.method("children(): { Object }", "Its children, in order.", |me, ()| Ok(ids(me.children())));
    api.method("descendants(): { Object }", "All below it, parents first.", |me, ()| Ok(ids(me.descendants())));
    api.method("find(name: string): Object?", "The first below it with this name.", |me, name: BorrowedStr| {
        Ok(me.find(&name).map(Id))
    });
    let about = "The object of its prefab that has this `id` in the prefab's file.";
    api.function("prefab_node(id: string): Object?", about, |world, (Id(object), id): (Id, BorrowedStr)| {
        reach(world, object)?;
        Ok(world.prefab_node(object, &id).map(Id))
    });
}

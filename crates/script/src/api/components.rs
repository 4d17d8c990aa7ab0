//! Components and assets, through the registry.

use mlua::{BorrowedStr, Value};
use orogen_core::{AnyHandle, GameObject, Object, World, suggest};
use orogen_scene::particles::EmitParticles;

use super::owner::OBJECT;
use super::{Api, Owner};
use crate::direct::tagged;
use crate::fault::Outcome;
use crate::reflect::{Target, View};
use crate::values::{Id, expected, reach};
use crate::vm::{Vm, confine};

pub(super) fn get(me: &mut Object, name: &str) -> Outcome<Option<View>> {
    let component = Target::place_of(me.world, name)?;
    Ok(me.world.object(me.id()).and_then(|object| View::of_component(object, component)))
}

pub(super) fn add(vm: &Vm, world: &mut World, object: GameObject, name: &str, fields: &Value) -> Outcome<View> {
    let view = View::of(Target::Component(object, Target::place_of(world, name)?));
    view.fill(vm, world, fields).map(|()| view)
}

pub(super) fn bind(api: &mut Api) {
    api.of(OBJECT);
    let about = "Its component of this name, or nil. `object.light` is short for `object:get(\"light\")`.";
    api.method("get(component: ComponentName): any", about, |me, name: BorrowedStr| get(me, &name));
    let about = "Attaches a component, in place of any of the same name. The fields are those of a scene file.";
    api.reentrant("add(component: ComponentName, fields: any?): any", about, |vm, (id, name, fields)| {
        let (Id(object), name): (_, BorrowedStr) = (id, name);
        let mut view = None;
        vm.spawning(|world| add(vm, world, object, &name, &fields).map(|added| view = Some(added)).map(|()| None))?;
        Ok(view)
    });
    api.method("remove(component: ComponentName)", "Takes a component off.", |me, name: BorrowedStr| {
        Ok(Target::component(me.world, &name)?.clone().remove(me))
    });

    let about = "A component, an asset or a part of one, copied into plain tables.";
    api.of(Owner::Globals).reentrant("snapshot(fields: any): any", about, |vm, view: View| view.snapshot(vm));

    api.of(Owner::Library("assets"));
    let about = "The asset with this name or path, such as `assets.load(\"material\", \"clay\")`.";
    api.reentrant("load(kind: AssetKind, name: string): any", about, |vm, (kind, name): (BorrowedStr, BorrowedStr)| {
        let kind = blank(&*vm.world()?, &kind)?.asset_type();
        confine(&vm.lua, &vm.assets, &name)?;
        Ok(View::of(Target::Asset(vm.keep(kind.load(&vm.assets, &name)?))))
    });
    let about = "A new asset, from fields as a scene file has them.";
    api.reentrant("create(kind: AssetKind, fields: any?): any", about, |vm, (kind, fields): (BorrowedStr, Value)| {
        let mut world = vm.world()?;
        let view = View::of(Target::Asset(blank(&world, &kind)?));
        view.fill(vm, &mut world, &fields).map(|()| view)
    });
    let about = "A separate asset that starts out equal, to change for one object alone.";
    api.reentrant("copy<T>(asset: T): T", about, |vm, original: Value| {
        let Some(Target::Asset(asset)) = tagged::<View>(&original).map(|view| view.target) else {
            return Err(expected("an asset", &original).into());
        };
        let mut world = vm.world()?;
        let view = View::of(Target::Asset(Target::section(&world, &asset)?.create()));
        view.fill(vm, &mut world, &original).map(|()| view)
    });

    api.of(Owner::Component("particles"));
    api.method("emit(count: number)", "Emits so many at once, from where the object is now.", |me, count| {
        Ok(me.emit_particles(count)?)
    });
    api.function("restart()", "Removes its particles and starts from the beginning.", |world, Id(object)| {
        Ok(reach(world, object)?.restart_particles()?)
    });
}

/// Creates a default asset of the named kind.
fn blank(world: &World, kind: &str) -> Outcome<AnyHandle> {
    let all = || world.registry().sections().map(|section| section.create());
    let unknown =
        || format!("there is no kind of asset `{kind:.80}`{}", suggest(kind, all().map(|it| it.asset_type().kind)));
    Ok(all().find(|asset| asset.asset_type().kind == kind).ok_or_else(unknown)?)
}

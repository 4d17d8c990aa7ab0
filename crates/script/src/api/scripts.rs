//! Access between scripts, their timers and coroutines, and `require` and `print`.

use mlua::{BorrowedStr, Function, MultiValue, Table};
use orogen_core::GameObject;

use super::owner::OBJECT;
use super::{Api, Owner};
use crate::component::Script;
use crate::fault::Outcome;
use crate::field::{Declared, FieldValue};
use crate::file::ScriptFile;
use crate::system;
use crate::values::{Id, reach};
use crate::vm::{Task, Vm, confine, receivers};

/// Returns the index of the object's script with this name, or of its first script if there is no name.
fn place_of(vm: &Vm, object: GameObject, name: Option<&str>) -> Outcome<Option<usize>> {
    let mut world = vm.world()?;
    let me = reach(&mut world, object)?;
    let is_named =
        |file: &ScriptFile| name.is_none_or(|name| file.name().eq_ignore_ascii_case(name.trim_end_matches(".luau")));
    Ok(me.get::<Script>().and_then(|script| script.entries.iter().position(|entry| is_named(&entry.file().get()))))
}

fn table_at(vm: &Vm, object: GameObject, place: Option<usize>) -> Option<Table> {
    Some(vm.instance_at(object, place?)?.table.clone())
}

/// Returns the table of the first script that a message to `object` would reach, optionally filtered by name.
fn find_script(vm: &Vm, object: GameObject, name: Option<&str>) -> Outcome<Option<Table>> {
    if let Some(place) = place_of(vm, object, name)? {
        return Ok(table_at(vm, object, Some(place)));
    }
    let others = receivers(&vm.lent(), object).into_iter().skip(1);
    let mut places = others.filter_map(|other| Some((other, place_of(vm, other, name).ok()??)));
    Ok(places.next().and_then(|(other, place)| table_at(vm, other, Some(place))))
}

fn add_script(vm: &Vm, object: GameObject, file: &str, fields: FieldValue) -> Outcome<Option<Table>> {
    confine(&vm.lua, &vm.assets, file)?;
    let file = vm.assets.load::<ScriptFile>(file)?;
    vm.keep(file.clone().into());
    let mut script = Script::new(file);
    match fields {
        FieldValue::Table(fields) => fields.into_iter().try_for_each(|(name, value)| script.set_field(&name, value))?,
        FieldValue::Nil => {}
        FieldValue::List(items) if items.is_empty() => {}
        _ => return Err("a script's fields are a table with their names as keys".into()),
    }
    let mut place = 0;
    vm.spawning(|world| {
        let mut me = reach(world, object)?;
        match me.get_mut::<Script>() {
            Some(others) if others.entries.len() >= Script::MAX_SCRIPTS => {
                return Err(format!("an object has at most {} scripts", Script::MAX_SCRIPTS).into());
            }
            Some(others) => {
                place = others.entries.len();
                others.entries.append(&mut script.entries);
                system::start_later(&mut me);
            }
            None => me.add(script),
        }
        Ok(None)
    })?;
    Ok(table_at(vm, object, Some(place)))
}

fn remove_script(vm: &Vm, object: GameObject, name: &str) -> Outcome {
    let Some(place) = place_of(vm, object, Some(name))? else { return Ok(()) };
    let mut world = vm.world()?;
    let mut me = reach(&mut world, object)?;
    match me.get_mut::<Script>().filter(|script| script.entries.len() > 1) {
        Some(script) => {
            let removed = script.entries.remove(place);
            system::stop(me.world, removed.live.get().into_iter());
        }
        None => drop(me.remove::<Script>()),
    }
    Ok(())
}

pub(super) fn existing(vm: &Vm, object: GameObject) -> Outcome<GameObject> {
    Ok(reach(&mut *vm.world()?, object)?.id())
}

pub(super) fn bind(api: &mut Api) {
    api.of(OBJECT);
    api.reentrant("script: any", "The table of its first script, or nil.", |vm, Id(object)| {
        find_script(vm, object, None)
    });
    let about = "The table of its script whose file has this name, such as `\"health\"`, or nil.";
    api.reentrant("get_script(name: string): any", about, |vm, (Id(object), name): (Id, BorrowedStr)| {
        find_script(vm, object, Some(&name))
    });
    let about = "Adds a script to those that it has, and gives its table. It starts when this phase is over.";
    api.reentrant(
        "add_script(file: string, fields: any?): any",
        about,
        |vm, (Id(object), file, fields): (Id, BorrowedStr, _)| add_script(vm, object, &file, fields),
    );
    api.reentrant(
        "remove_script(name: string)",
        "Takes one of its scripts off.",
        |vm, (Id(object), name): (Id, BorrowedStr)| remove_script(vm, object, &name),
    );
    let about =
        "Calls a method of each of its scripts that has it. On a prefab's instance, those of the top objects too.";
    api.reentrant(
        "send(method: string, ...: any)",
        about,
        |vm, (Id(object), name, arguments): (Id, BorrowedStr, MultiValue)| {
            Ok(vm.send(existing(vm, object)?, &name, &arguments))
        },
    );

    let about = "Calls a function once, after so many seconds of game time.";
    api.reentrant("after(seconds: number, call: () -> ()): Task", about, |vm, (Id(object), seconds, call)| {
        vm.set_timer(existing(vm, object)?, seconds, call, false)
    });
    let about = "Calls a function every so many seconds of game time, at most once a frame.";
    api.reentrant("every(seconds: number, call: () -> ()): Task", about, |vm, (Id(object), seconds, call)| {
        vm.set_timer(existing(vm, object)?, seconds, call, true)
    });
    let about = "Calls a function now as a coroutine, which may `wait`.";
    api.reentrant(
        "run(call: (...any) -> (), ...: any): Task",
        about,
        |vm, (Id(object), call, arguments): (Id, Function, MultiValue)| {
            vm.run_coroutine(existing(vm, object)?, &call, arguments)
        },
    );
    api.of(Owner::Class("Task")).pure("cancel()", "Ends it, if it is not over.", |task: Task| Ok(task.cancel()));
    api.pure("done: boolean", "Whether it has run to its end, or was cancelled.", |task: Task| Ok(task.is_done()));

    let fields = "other: Object, other_collider: Object, collider: Object, scatter: number?, point: vector, normal: vector, speed: number";
    api.declare("Collision", fields);

    api.of(Owner::Library("field"));
    api.pure("object(): Object?", "The default of a field that holds an object.", |()| Ok(Declared::Object));
    api.pure("objects(): { Object }", "The default of a field that holds a list of objects.", |()| {
        Ok(Declared::Objects)
    });

    api.of(Owner::Globals);
    let about = "What another file of the project returns, by its path from this one.";
    api.reentrant("require(path: string): any", about, |vm, name: BorrowedStr| vm.require(&name));
    api.reentrant("print(...: any)", "Writes values, tables too, to standard error.", crate::debug::text::print);
}

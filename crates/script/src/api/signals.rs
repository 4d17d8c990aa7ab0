//! Signals, and the waits that are written in Luau.

use mlua::{BorrowedStr, Function, MultiValue, Table};
use orogen_core::GameObject;

use super::owner::OBJECT;
use super::scripts::existing;
use super::{Api, Owner};
use crate::fault::Outcome;
use crate::values::Id;

pub(super) fn bind(api: &mut Api) {
    let (on, emit) = ("on(signal: string, call: (...any) -> ()): Task", "emit(signal: string, ...: any)");
    api.of(OBJECT);
    let about = "Calls a function whenever it emits this signal, for as long as the calling script lasts.";
    api.reentrant(on, about, |vm, (Id(object), name, call): (Id, BorrowedStr, Function)| {
        vm.listen(existing(vm, object)?, &name, call)
    });
    let about = "Calls all that listen to this signal of it, now.";
    api.reentrant(emit, about, |vm, (Id(object), name, arguments): (Id, BorrowedStr, MultiValue)| {
        Ok(vm.emit(existing(vm, object)?, &name, &arguments))
    });

    api.of(Owner::Library("world"));
    let about = "Calls a function whenever this signal is emitted to all, for as long as the calling script lasts.";
    api.reentrant(on, about, |vm, (name, call): (BorrowedStr, Function)| vm.listen(GameObject::NONE, &name, call));
    api.reentrant(
        emit,
        "Calls all that listen to this signal of the world, now.",
        |vm, (name, arguments): (BorrowedStr, MultiValue)| {
            vm.world().map(drop).map(|()| vm.emit(GameObject::NONE, &name, &arguments))
        },
    );
}

pub(super) fn bind_prelude(api: &mut Api, prelude: &Table) -> Outcome {
    api.of(Owner::Globals);
    let about =
        "Pauses a coroutine for so many seconds of game time, until a task is done, or else until the next frame.";
    api.add("wait(seconds: (number | Task)?)", about, prelude.get::<Function>("wait")?);
    let about = "Pauses a coroutine for so many seconds whatever `time.scale` is, as in a pause menu.";
    api.add("wait_real(seconds: number)", about, prelude.get::<Function>("wait_real")?);
    let about = "Pauses a coroutine until an object, or else the world, emits a signal. Gives that signal's values.";
    api.add("wait_for(signal: string, source: Object?): ...any", about, prelude.get::<Function>("wait_for")?);

    api.declare("TweenOptions", "ease: string?, real_time: boolean?");
    let head = "tween(target: any, goals: { [string]: any }, seconds: number, options: TweenOptions?): Task";
    let about = "Moves fields of an object, a component or a table to their goals over some seconds.";
    let tween: Function = prelude.get("tween")?;
    api.reentrant(head, about, move |vm, arguments: MultiValue| {
        if let Some(options) = arguments.get(3).and_then(|options| options.as_table()) {
            super::options_of(options, ["ease", "real_time"])?;
        }
        vm.run_coroutine(vm.running_task()?.object(), &tween, arguments)
    });
    Ok(())
}

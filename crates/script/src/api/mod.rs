//! The script API: the bindings that Luau can call.
//!
//! Each submodule has a `bind` function, which adds entries through [`Api`]. An entry is bound together with its Luau
//! type and its description, so the definition file for editors comes from the same line. `install` then builds the
//! globals.

#![expect(clippy::unit_arg, reason = "`Ok(me.translate(by))` keeps a binding to one line")]

mod animation;
#[cfg(feature = "audio")]
mod audio;
mod components;
mod entry;
mod graphics;
mod hud;
mod input;
mod install;
mod math;
mod metatables;
mod names;
#[cfg(feature = "physics")]
mod navigation;
mod object;
mod owner;
#[cfg(feature = "physics")]
mod physics;
mod saves;
mod scripts;
mod signals;
mod terrain;
mod world;

use std::sync::Arc;

use mlua::{BorrowedStr, FromLuaMulti, Function, IntoLuaMulti, Lua, Table, Value};
use orogen_core::{Component, Object, World, suggest};

use entry::Binding;
pub(crate) use entry::{BoundApi, Entry, add_members};
pub(crate) use install::bind;
pub(crate) use names::Names;
pub(crate) use owner::Owner;

use crate::direct::{Direct, FromArguments, IntoReply, Plain, Runtime};
use crate::fault::Outcome;
use crate::values::{Id, reach};
use crate::vm::{Host, Vm};

/// The component that a method was called on.
fn part<'a, T: Component>(me: &'a mut Object) -> Outcome<&'a mut T> {
    Ok(me.get_mut().ok_or("the component was removed")?)
}

/// Returns the values of the `known` keys in a table of options. Any other key is an error.
fn options_of<const N: usize>(options: &Table, known: [&str; N]) -> Outcome<[Value; N]> {
    let mut values = [const { Value::Nil }; N];
    options.for_each(|key: BorrowedStr, value| {
        let unknown = || mlua::Error::runtime(format!("there is no option `{key:.80}`{}", suggest(&key, known)));
        values[known.iter().position(|known| key == *known).ok_or_else(unknown)?] = value;
        Ok(())
    })?;
    Ok(values)
}

/// Checks the length of an object's name. Names are outside Luau's heap, so its memory limit doesn't cover them.
fn object_name(name: &str) -> Outcome<&str> {
    const LONGEST: usize = 1000;

    match name.chars().count() {
        ..=LONGEST => Ok(name),
        count => Err(format!("a name has at most {LONGEST} letters, not {count}").into()),
    }
}

/// Runs `work`, and turns whatever it reports to [`World::fail`] into an error at the script's line.
fn raising_failures<R>(world: &mut World, work: impl FnOnce(&mut World) -> R) -> Outcome<R> {
    let earlier = world.take_failures();
    let result = work(world);
    let own = world.take_failures();
    earlier.unwrap_or_else(|error| world.fail(error));
    Ok(own.map(|()| result)?)
}

/// The budget cost of a call to the engine, in steps.
const CALL_STEPS: usize = 8;

/// The bounds on a closure that a Luau state stores.
trait Storable: Send + Sync + 'static {}
impl<T: Send + Sync + 'static> Storable for T {}

/// The arguments of a binding that runs no Luau.
trait BindingArguments: FromLuaMulti + FromArguments {}
impl<T: FromLuaMulti + FromArguments> BindingArguments for T {}

/// The result of a binding that runs no Luau.
trait BindingResult: IntoLuaMulti + IntoReply {}
impl<T: IntoLuaMulti + IntoReply> BindingResult for T {}

struct Api<'a> {
    lua: &'a Lua,
    host: &'a Arc<Host>,
    owner: Owner<'static>,
    entries: Vec<Entry>,
    /// Type declarations that appear only in the definition file.
    types: Vec<String>,
}

/// In these methods, `head` is the entry's name followed by its signature. A property's has no brackets.
impl Api<'_> {
    fn of(&mut self, owner: Owner<'static>) -> &mut Self {
        self.owner = owner;
        self
    }

    /// Declares a table type that signatures refer to.
    fn declare(&mut self, name: &str, fields: &str) {
        self.types.push(format!("export type {name} = {{ {fields} }}"));
    }

    fn add(&mut self, head: &'static str, about: &'static str, function: impl Into<Binding>) {
        let function = function.into();
        let (name, signature) = head.split_at(head.find(['(', ':', '<']).unwrap_or(head.len()));
        let is_property = signature.starts_with(':');
        self.entries.push(Entry { owner: self.owner, name, signature, about, is_property, function, setter: None });
    }

    fn create<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        work: impl Fn(&Lua, &Host, A) -> Outcome<R> + Storable,
    ) -> Function {
        let host = self.host.clone();
        let call = move |lua: &Lua, arguments| {
            host.budget.charge(CALL_STEPS);
            // Any call through mlua may stop or remove a script, so the phase's loop must check again after it.
            host.turn.set_interrupted(true);
            Ok(work(lua, &host, arguments)?)
        };
        self.lua.create_function(call).expect("there is no limit on memory until the API is bound")
    }

    /// Returns a function that tries `direct` first, and falls back to `general`.
    fn with_direct(&self, general: Function, direct: Arc<impl Direct>) -> Function {
        Runtime::function(self.lua, self.host, direct, general)
            .expect("there is no limit on memory until the API is bound")
    }

    /// Makes a binding of `work`, which must run no Luau. The binding has a direct path if its types allow one.
    fn on_host<A: BindingArguments, R: BindingResult>(
        &self,
        work: impl Fn(&Host, A) -> Outcome<R> + Storable,
    ) -> Binding {
        let work = Arc::new(work);
        let shared = work.clone();
        let general = self.create(move |_, host, arguments| shared(host, arguments));
        if !A::IS_DIRECT || R::REPLY.is_none() {
            return general.into();
        }
        let direct = Arc::new(Plain::new(move |host, mut arguments| {
            let (arguments, reply) = (A::take(&mut arguments)?, R::REPLY?);
            host.budget.charge(CALL_STEPS);
            Some(work(host, arguments).map(reply))
        }));
        Binding { function: self.with_direct(general, direct.clone()), direct: Some(direct) }
    }

    fn on_world<A: BindingArguments, R: BindingResult>(
        &self,
        work: impl Fn(&mut World, A) -> Outcome<R> + Storable,
    ) -> Binding {
        self.on_host(move |host, arguments| {
            let mut world = host.world()?;
            let (departures, outcome) = (world.departures(), work(&mut world, arguments));
            if world.departures() != departures {
                host.turn.set_interrupted(true);
            }
            outcome
        })
    }

    fn on_object<A: BindingArguments, R: BindingResult>(
        &self,
        work: impl Fn(&mut Object, A) -> Outcome<R> + Storable,
    ) -> Binding {
        self.on_world(move |world, (Id(object), arguments): (Id, A)| work(&mut reach(world, object)?, arguments))
    }

    /// Binds a function that needs no world, and so works at the top level of a file too.
    fn pure<A: BindingArguments, R: BindingResult>(
        &mut self,
        head: &'static str,
        about: &'static str,
        work: impl Fn(A) -> Outcome<R> + Storable,
    ) {
        self.add(head, about, self.on_host(move |_, arguments| work(arguments)));
    }

    /// Binds a function that may run Luau, and so must lock the world only while it needs it.
    fn reentrant<A: FromLuaMulti, R: IntoLuaMulti>(
        &mut self,
        head: &'static str,
        about: &'static str,
        work: impl Fn(&Vm, A) -> Outcome<R> + Storable,
    ) {
        self.add(head, about, self.create(move |lua, _, arguments| Vm::of(lua).deeper(|vm| work(vm, arguments))));
    }

    fn function<A: BindingArguments, R: BindingResult>(
        &mut self,
        head: &'static str,
        about: &'static str,
        work: impl Fn(&mut World, A) -> Outcome<R> + Storable,
    ) {
        self.add(head, about, self.on_world(work));
    }

    /// Binds a method of an object, or of one of its components.
    fn method<A: BindingArguments, R: BindingResult>(
        &mut self,
        head: &'static str,
        about: &'static str,
        work: impl Fn(&mut Object, A) -> Outcome<R> + Storable,
    ) {
        self.add(head, about, self.on_object(work));
    }

    /// Binds a property of a library.
    fn value<R: BindingResult>(
        &mut self,
        head: &'static str,
        about: &'static str,
        get: impl Fn(&World) -> R + Storable,
    ) -> &mut Self {
        self.function(head, about, move |world, ()| Ok(get(world)));
        self
    }

    /// Binds a property of an object, or of one of its components.
    fn property<R: BindingResult>(
        &mut self,
        head: &'static str,
        about: &'static str,
        get: impl Fn(&Object) -> R + Storable,
    ) -> &mut Self {
        self.method(head, about, move |me, ()| Ok(get(me)));
        self
    }

    /// Adds a setter to the last [`value`](Self::value).
    fn set_value<V: BindingArguments>(&mut self, set: impl Fn(&mut World, V) -> Outcome + Storable) {
        let setter = self.on_world(set);
        self.entries.last_mut().into_iter().for_each(|entry| entry.setter = Some(setter.clone()));
    }

    /// Adds a setter to the last [`property`](Self::property).
    fn set<V: BindingArguments>(&mut self, set: impl Fn(&mut Object, V) -> Outcome + Storable) {
        let setter = self.on_object(set);
        self.entries.last_mut().into_iter().for_each(|entry| entry.setter = Some(setter.clone()));
    }
}

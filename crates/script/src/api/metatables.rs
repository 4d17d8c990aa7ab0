//! The metamethods of objects, views, colours, rotations and the library tables.
//!
//! Each `__index` and `__newindex` has a direct function for the common cases, and a general one for the rest.

use std::sync::Arc;

use glam::Vec3;
use mlua::{BorrowedStr, FromLua, Function, IntoLua, LightUserData, Table, Value};
use orogen_core::reflect::Key;
use orogen_core::{ComponentType, World, suggest, to_euler_degrees};
use orogen_scene::Color;

use super::owner::OBJECT;
use super::{Api, Owner, Storable, components};
use crate::direct::{
    Answer, Argument, Arguments, Atom, Direct, FromArguments, Plain, Raw, Reply, Runtime, Status, Tag,
};
use crate::fault::Outcome;
use crate::reflect::{Step, View};
use crate::values::{Id, Real, Tint, Turn, V3, reach};
use crate::vm::{Host, Vm};

/// The budget cost of reading or writing a field, in steps.
const FIELD_STEPS: usize = 2;

pub(super) fn install(api: &Api) -> Outcome {
    api.lua.set_type_metatable::<LightUserData>(Some(of_objects(api)?));
    Runtime::set_metatable(api.lua, Tag::View, of_views(api)?)?;
    Runtime::set_metatable(api.lua, Tag::Color, of_colors(api)?)?;
    Ok(Runtime::set_metatable(api.lua, Tag::Rotation, of_rotations(api)?)?)
}

fn metatable<const N: usize>(api: &Api, name: Option<&str>, methods: [(&str, Function); N]) -> Outcome<Table> {
    let metatable = api.lua.create_table_from(methods)?;
    metatable.set("__type", name)?;
    metatable.set_readonly(true);
    Ok(metatable)
}

/// The direct function of an `__index` or a `__newindex`.
struct ByKey<const IS_SET: bool, M, F> {
    /// Looks the key up among the API's entries. It may skip arguments that the entry does not take.
    member: M,
    /// Handles any key that is not an API entry.
    other: F,
}

impl<const IS_SET: bool, M, F> Direct for ByKey<IS_SET, M, F>
where
    M: Fn(&Host, Atom, &mut Arguments) -> Option<usize> + Storable,
    F: Fn(&Host, Key, Arguments) -> Answer + Copy + Storable,
{
    #[inline(always)]
    fn call(&self, host: &Host, mut arguments: Arguments) -> Status {
        let Some((key, atom)) = arguments.take_key() else { return Status::DECLINED };
        let Some(place) = (self.member)(host, atom, &mut arguments) else {
            host.budget.charge(FIELD_STEPS);
            return arguments.answer(host, || (self.other)(host, key, arguments));
        };
        let entry = &host.bound().entries[place];
        if !IS_SET && !entry.is_property {
            return arguments.answer(host, || Some(Ok(Reply::Function(place))));
        }
        let binding = if IS_SET { entry.setter.as_ref() } else { Some(&entry.function) };
        binding.and_then(|it| it.direct.as_ref()).map_or(Status::DECLINED, |direct| direct.call(host, arguments))
    }
}

fn by_key<const IS_SET: bool>(
    api: &Api,
    general: Function,
    member: impl Fn(&Host, Atom, &mut Arguments) -> Option<usize> + Storable,
    other: impl Fn(&Host, Key, Arguments) -> Answer + Copy + Storable,
) -> Function {
    api.with_direct(general, Arc::new(ByKey::<IS_SET, _, _> { member, other }))
}

const GET: bool = false;
const SET: bool = true;

/// Returns a library's metatable, which handles its properties and reports unknown names.
pub(super) fn of_library(api: &Api, owner: Owner<'static>) -> Outcome<Table> {
    let get = api.create(move |_, host, (_, key): (Value, BorrowedStr)| Ok(host.entry(owner, &key)?.get(())?));
    let set = api.create(move |_, host, (_, key, value): (Value, BorrowedStr, Value)| {
        Ok(host.entry(owner, &key)?.set(value)?)
    });
    let member = move |host: &Host, atom, arguments: &mut Arguments| {
        arguments.advance();
        host.names().find(owner, atom)
    };
    let (get, set) = (by_key::<GET>(api, get, member, |_, _, _| None), by_key::<SET>(api, set, member, |_, _, _| None));
    metatable(api, None, [("__index", get), ("__newindex", set)])
}

fn of_objects(api: &Api) -> Outcome<Table> {
    let get = api.create(|lua, host, (this, name): (Id, BorrowedStr)| {
        if let Some(place) = host.find(OBJECT, &name) {
            return Ok(host.bound().entries[place].get(this)?);
        }
        let mut world = host.world()?;
        known_component(host, &world, &name)?;
        Ok(components::get(&mut reach(&mut world, this.0)?, &name)?.into_lua(lua)?)
    });
    let member = |host: &Host, atom, _: &mut Arguments| host.names().of_object(atom);
    let get = by_key::<GET>(api, get, member, |host, key, mut this| {
        let Key::Name(name) = key else { return None };
        let (Id(object), world) = (<Id as FromArguments>::take(&mut this)?, host.world().ok()?);
        let (component, object) = (world.registry().place_of(name)?, world.object(object)?);
        Some(Ok(View::of_component(object, component).map_or(Reply::Nil, Reply::View)))
    });
    let set = api.create(|_, host, (this, name, value): (Id, BorrowedStr, Value)| -> Outcome {
        match host.find(OBJECT, &name).map(|place| &host.bound().entries[place]) {
            Some(entry) if entry.can_be_set() => return Ok(entry.set((this, value))?),
            Some(_) => return Err(format!("an object's `{name}` cannot be set").into()),
            None => known_component(host, &*host.world()?, &name)?,
        }
        Err(format!("a component is added with `object:add(\"{name}\", fields)`, and taken off with `remove`").into())
    });
    let set = by_key::<SET>(api, set, member, |_, _, _| None);
    let describe = api.on_world(|world, Id(object)| {
        Ok(world.object(object).map_or_else(|| "a destroyed object".to_owned(), |object| object.describe()))
    });
    metatable(api, Some("Object"), [("__index", get), ("__newindex", set), ("__tostring", describe.function)])
}

fn known_component(host: &Host, world: &World, name: &str) -> Outcome {
    if world.registry().component(name).is_some() {
        return Ok(());
    }
    let known = host.bound().names(OBJECT).chain(world.registry().components().map(ComponentType::name));
    Err(format!("an object has no `{name:.80}`{}", suggest(name, known)).into())
}

/// Returns the metatable of views. A component's methods and properties take priority over its fields.
fn of_views(api: &Api) -> Outcome<Table> {
    let get = api.create(|lua, host, (this, key): (Value, Value)| {
        let (view, step) = (View::from_lua(this.clone(), lua)?, Step::of(&key)?);
        let member = view.member(host, &*host.world()?, step.atom(host));
        member.map_or_else(|| view.below(step).get(&Vm::of(lua)), |place| Ok(host.bound().entries[place].get(this)?))
    });
    let member = |host: &Host, atom, this: &mut Arguments| {
        let view = (atom != Atom::OTHER).then(|| { *this }.take_view())??;
        view.member(host, &*host.world().ok()?, atom)
    };
    let get = by_key::<GET>(api, get, member, |host, key, mut this| {
        this.take_view()?.get_plain(&*host.world().ok()?, key).map(Ok)
    });
    let set = api.create(|lua, host, (this, key, value): (Value, Value, Value)| {
        let (view, step) = (View::from_lua(this.clone(), lua)?, Step::of(&key)?);
        let member = view.member(host, &*host.world()?, step.atom(host));
        match member.map(|place| &host.bound().entries[place]).filter(|entry| entry.is_property) {
            Some(entry) => Ok(entry.set((this, value))?),
            None => view.below(step).set(&Vm::of(lua), &value),
        }
    });
    let property = move |host: &Host, atom, this: &mut Arguments| {
        member(host, atom, this).filter(|&place| host.bound().entries[place].is_property)
    };
    let set = by_key::<SET>(api, set, property, |host, key, mut others| {
        let (view, new) = (others.take_view()?, others.take());
        view.set_plain(&mut *host.world().ok()?, key, new).then_some(Ok(Reply::Nothing))
    });
    let length = api.create(|lua, _, view: View| view.length(&Vm::of(lua)));
    let direct_length = Plain::new(|host, mut this| {
        this.take_view()?.reflected_length(&*host.world().ok()?).map(|length| Ok(Reply::Number(length as f64)))
    });
    let iterate = api.create(|lua, _, view: View| {
        let mut entries = view.entries(&Vm::of(lua))?.into_iter();
        Ok(lua.create_function_mut(move |_, ()| Ok(entries.next().unwrap_or_default()))?)
    });
    let methods = [
        ("__index", get),
        ("__newindex", set),
        ("__len", api.with_direct(length, Arc::new(direct_length))),
        ("__iter", iterate),
        ("__eq", api.create(|_, _, (a, b): (View, View)| Ok(a == b))),
        ("__tostring", api.create(|_, host, view: View| Ok(view.describe(&host.lent())))),
    ];
    metatable(api, Some("Fields"), methods)
}

fn members(api: &Api, owner: Owner<'static>) -> Function {
    let get = api.create(move |_, host, (this, key): (Value, BorrowedStr)| Ok(host.entry(owner, &key)?.get(this)?));
    by_key::<GET>(api, get, move |host, atom, _| host.names().find(owner, atom), |_, _, _| None)
}

fn of_colors(api: &Api) -> Outcome<Table> {
    let describe = |_: &Host, Tint(Color { r, g, b, a })| Ok(format!("color.rgb({r}, {g}, {b}, {a})"));
    let methods = [
        ("__index", members(api, Owner::Class("Color"))),
        ("__eq", api.on_host(|_, (a, b): (Tint, Tint)| Ok(a == b)).function),
        ("__mul", api.on_host(|_, (Tint(color), Real(by))| Ok(Tint(color * by))).function),
        ("__tostring", api.on_host(describe).function),
    ];
    metatable(api, Some("Color"), methods)
}

/// The right operand of a rotation's `*`. A vector is rotated, and is not read as Euler angles.
enum Operand {
    Vector(Vec3),
    Rotation(Turn),
}

impl FromLua for Operand {
    fn from_lua(value: Value, lua: &mlua::Lua) -> mlua::Result<Self> {
        match value {
            Value::Vector(vector) => Ok(Self::Vector(V3::of(vector))),
            other => Turn::from_lua(other, lua).map(Self::Rotation),
        }
    }
}

impl Argument for Operand {
    const IS_DIRECT: bool = true;

    fn read(raw: Raw) -> Option<Self> {
        if let Raw::Vector(vector) = raw { Some(Self::Vector(vector)) } else { Turn::read(raw).map(Self::Rotation) }
    }
}

fn of_rotations(api: &Api) -> Outcome<Table> {
    let multiply = |_: &Host, (Turn(turn), operand)| match operand {
        Operand::Vector(vector) => Ok(Reply::Vector(turn * vector)),
        Operand::Rotation(Turn(other)) => Ok(Reply::Rotation((turn * other).normalize())),
    };
    let describe = |_: &Host, Turn(turn)| {
        let Vec3 { x, y, z } = to_euler_degrees(turn);
        Ok(format!("rotation.degrees({x}, {y}, {z})"))
    };
    let methods = [
        ("__index", members(api, Owner::Class("Rotation"))),
        ("__eq", api.on_host(|_, (a, b): (Turn, Turn)| Ok(a == b)).function),
        ("__mul", api.on_host(multiply).function),
        ("__tostring", api.on_host(describe).function),
    ];
    metatable(api, Some("Rotation"), methods)
}

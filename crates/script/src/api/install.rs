//! Sets up a state's globals: the safe and deterministic parts of Luau's library, and the engine's API.

use std::sync::Arc;

use mlua::{BorrowedStr, FromLua, Function, IntoLua, Lua, Table, Value};
use orogen_core::{GameObject, suggest};

use super::entry::BoundApi;
use super::{Api, Entry, Names, Owner, metatables};
use crate::call_stack::{cause_of, raised, with_call_stack};
use crate::fault::Outcome;
use crate::lock::lock;
use crate::reflect::{Target, View};
use crate::values::Id;
use crate::vm::{Host, Vm};

/// Built-in globals that are removed, because they escape a file's globals, compile text, or expose addresses or the
/// collector's timing.
const REMOVED: [&str; 6] = ["collectgarbage", "gcinfo", "getfenv", "setfenv", "loadstring", "newproxy"];

/// The budget cost of raising and catching an error, in steps.
const ERROR_STEPS: usize = 1000;

impl BoundApi {
    pub fn names<'a>(&'a self, owner: Owner<'a>) -> impl Iterator<Item = &'a str> {
        self.entries.iter().filter(move |entry| entry.owner == owner).map(|entry| entry.name)
    }
}

impl Host {
    /// Returns the index of an API entry.
    pub fn find(&self, owner: Owner, name: &str) -> Option<usize> {
        self.names().find(owner, self.names().atom(name))
    }

    pub fn entry(&self, owner: Owner, name: &str) -> Outcome<&Entry> {
        let (Owner::Library(of) | Owner::Class(of) | Owner::Component(of)) = owner else { return Err(name.into()) };
        let unknown = || format!("`{of}` has no `{name:.80}`{}", suggest(name, self.bound().names(owner)));
        Ok(&self.bound().entries[self.find(owner, name).ok_or_else(unknown)?])
    }
}

pub(crate) fn bind(lua: &Lua, host: &Arc<Host>) -> Outcome<BoundApi> {
    let mut api = Api { lua, host, owner: Owner::Globals, entries: Vec::new(), types: Vec::new() };
    for part in [
        super::object::bind,
        super::components::bind,
        super::scripts::bind,
        super::signals::bind,
        super::world::bind,
        super::saves::bind,
        super::graphics::bind,
        super::math::bind,
        super::input::bind,
        super::terrain::bind,
        super::animation::bind,
        super::hud::bind,
        #[cfg(feature = "physics")]
        super::physics::bind,
        #[cfg(feature = "physics")]
        super::navigation::bind,
        #[cfg(feature = "audio")]
        super::audio::bind,
    ] {
        part(&mut api);
    }
    let (globals, shared) = (lua.globals(), lua.create_table()?);
    let xpcall = globals.get("xpcall")?;
    host.names.get_or_init(|| Names::of(&api.entries));
    let prelude = run_prelude(&api)?;
    super::signals::bind_prelude(&mut api, &prelude)?;
    ["pcall", "xpcall", "setmetatable"]
        .into_iter()
        .try_for_each(|name| globals.set(name, prelude.get::<Value>(name)?))?;
    REMOVED.into_iter().try_for_each(|name| globals.set(name, Value::Nil))?;
    globals.get::<Table>("math")?.get::<Function>("randomseed")?.call::<()>(0)?;
    metatables::install(&api)?;
    globals.set("environment", View::of(Target::Environment))?;
    add_libraries(&api, &globals)?;
    host.direct.set_functions(lua, api.entries.iter().map(|entry| entry.function.function.clone()))?;

    // Make the globals read-only, so that no script can change another's `math`, and Luau can use its fast calls.
    lua.sandbox(true)?;
    globals.set_readonly(false);
    globals.set("shared", &shared)?;
    globals.set_readonly(true);
    globals.set_safeenv(true);
    let over_globals = lua.create_table_from([("__index", globals)])?;
    over_globals.set_readonly(true);

    let locate = api.create(|lua, host, error: Value| {
        let problem = raised(lua, &error);
        host.budget.notice(&problem);
        Vm::of(lua).show_error(&problem);
        *lock(&host.caught) = Some(with_call_stack(lua, problem));
        Ok(())
    });
    let phases = [prelude.get("fixed_update")?, prelude.get("update")?, prelude.get("late_update")?];
    Ok(BoundApi { entries: api.entries, types: api.types, xpcall, locate, phases, over_globals, shared })
}

fn run_prelude(api: &Api) -> Outcome<Table> {
    let lua = api.lua;
    let host = lua.create_table()?;
    host.set("turn", api.host.turn.create(lua)?)?;
    host.set("next_run", api.on_host(|host, roster| Ok(host.next_run(roster))).function)?;
    host.set("sleep", api.create(|lua, _, seconds: f64| Vm::of(lua).sleep(seconds)))?;
    host.set("deltas", api.on_world(|world, ()| Ok((world.time.delta(), world.time.unscaled_delta()))).function)?;
    host.set(
        "is_there",
        api.create(|lua, host, target: Value| {
            Ok(Id::from_lua(target, lua).map_or(true, |Id(it)| host.lent().exists(it)))
        }),
    )?;
    host.set(
        "listen",
        api.create(|lua, _, (source, name, call): (Option<Id>, BorrowedStr, Function)| {
            Vm::of(lua).listen(source.map_or(GameObject::NONE, |source| source.0), &name, call)
        }),
    )?;
    host.set(
        "caught",
        api.create(|lua, host, error: Value| {
            host.budget.charge(ERROR_STEPS);
            let problem = raised(lua, &error);
            host.budget.notice(&problem);
            let (Value::Error(_), Some(file), Some((line, _))) = (&error, &problem.file, problem.position) else {
                return Ok(error);
            };
            // Strip the project's folder, so that the message doesn't depend on where the project is.
            let (root, mut cause) = (host.assets.root(), cause_of(&problem).to_owned());
            if root.file_name().is_some() {
                cause = cause.replace(&*root.join("").to_string_lossy(), "");
            }
            Ok(format!("{}:{line}: {cause}", host.chunks.name(file)).into_lua(lua)?)
        }),
    )?;
    Ok(lua.load(include_str!("prelude.luau")).set_name("=prelude").call(host)?)
}

/// Creates the library tables. Functions are stored in the table itself. Properties and unknown names go to its
/// metatable.
fn add_libraries(api: &Api, globals: &Table) -> Outcome {
    for entry in &api.entries {
        let table = match entry.owner {
            Owner::Globals => globals.clone(),
            Owner::Library(name) if globals.contains_key(name)? => globals.get(name)?,
            owner @ Owner::Library(name) => {
                let table = api.lua.create_table()?;
                table.set_metatable(Some(metatables::of_library(api, owner)?))?;
                globals.set(name, &table)?;
                table
            }
            _ => continue,
        };
        if !entry.is_property {
            table.raw_set(entry.name, &entry.function.function)?;
        }
    }
    Ok(())
}

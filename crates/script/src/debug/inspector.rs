//! The call stack and the values of scripts that are stopped.

use std::path::PathBuf;

use mlua::{IntoLua, MultiValue, Value};
use orogen_core::{Error, GameObject, Result};

use super::raw::{Frame, Slot};
use super::text;
use crate::api::Owner;
use crate::direct::tagged;
use crate::fault::Outcome;
use crate::reflect::View;
use crate::values::Id;
use crate::vm::Vm;

/// A stack frame of a script's function.
#[derive(Clone, Debug)]
pub struct ScriptFrame {
    /// The function's name, if it has one.
    pub function: Option<String>,
    /// The file's real path.
    pub file: PathBuf,
    /// The line, counted from 1.
    pub line: usize,
}

/// A value, as a debugger shows it.
#[derive(Clone, Debug)]
pub struct ScriptVariable {
    /// Its name, or its key.
    pub name: String,
    /// The value as text.
    pub value: String,
    /// The reference to pass to [`ScriptInspector::variables`] for its children, or 0 if it has none.
    pub reference: usize,
}

/// The scope or value that a variable reference refers to.
#[derive(Clone)]
enum Parent {
    Scope(usize, fn(i32) -> Slot),
    Value(Value),
}

/// Inspects stopped scripts. Frames are numbered from 0, the innermost. Variable references are valid for as long as
/// the inspector lives.
pub struct ScriptInspector<'a> {
    vm: &'a Vm,
    /// The running coroutine's frames that are in scripts.
    frames: Vec<(Frame, PathBuf)>,
    parents: Vec<Parent>,
    /// Whether the innermost frame's locals are gone. A limit's error is raised mid-function, and overwrites them.
    has_lost_locals: bool,
}

impl<'a> ScriptInspector<'a> {
    const MOST_PARTS: usize = 1000;

    pub(super) fn new(vm: &'a Vm, frames: Vec<Frame>) -> Self {
        let frames = frames.into_iter().filter_map(|frame| vm.chunks.file(&frame.chunk).map(|file| (frame, file)));
        Self { vm, frames: frames.collect(), parents: Vec::new(), has_lost_locals: vm.budget.is_exceeded() }
    }

    /// The call stack of the coroutine that is stopped.
    pub fn frames(&self) -> Vec<ScriptFrame> {
        let public = |(frame, file): &(Frame, PathBuf)| ScriptFrame {
            function: frame.function.clone(),
            file: file.clone(),
            line: frame.line,
        };
        self.frames.iter().map(public).collect()
    }

    /// The names and the references of a frame's locals, its upvalues and its file's globals, and of `shared`.
    pub fn scopes(&mut self, frame: usize) -> Result<[(&'static str, usize); 4]> {
        let globals = self.frame(frame)?.closure(&self.vm.lua).ok().and_then(|it| it.environment());
        let scopes = [
            ("Locals", Parent::Scope(frame, Slot::Local)),
            ("Upvalues", Parent::Scope(frame, Slot::Upvalue)),
            ("Globals", Parent::Value(globals.map_or(Value::Nil, Value::Table))),
            ("shared", Parent::Value(Value::Table(self.vm.bound().shared.clone()))),
        ];
        Ok(scopes.map(|(name, parent)| (name, self.refer_to(parent))))
    }

    /// Returns the children of a scope, a table, an object or a component, up to a thousand.
    pub fn variables(&mut self, reference: usize) -> Result<Vec<ScriptVariable>> {
        let parent = self.parents.get(reference.wrapping_sub(1)).cloned();
        let parent =
            parent.ok_or_else(|| Error::new(format!("there is no variable with the reference {reference}")))?;
        let vm = self.vm;
        let parts = vm.aside(|| match parent {
            Parent::Scope(frame, slot) => {
                Ok(self.slots(frame, slot).into_iter().map(|(_, name, value)| (name, value)).collect())
            }
            Parent::Value(Value::LightUserData(object)) => parts_of_object(vm, Id::of(object)),
            Parent::Value(value) => (text::entries(vm, &value)?.into_iter().flatten().take(Self::MOST_PARTS))
                .map(|(key, value)| Ok((text::key(vm, &key)?, value)))
                .collect(),
        })?;
        Ok(parts.into_iter().map(|(name, value)| self.variable(name, value)).collect())
    }

    /// Runs an expression or statements in a frame, whose variables it can read and set. With no frame, it runs as
    /// console code does.
    pub fn evaluate(&mut self, frame: Option<usize>, code: &str) -> Result<ScriptVariable> {
        let (vm, results) = (self.vm, self.results(frame, code)?);
        let value = vm.aside(|| text::line(vm, &results, true))?;
        let only = results.front().filter(|_| results.len() == 1).cloned().unwrap_or(Value::Nil);
        Ok(ScriptVariable { value, ..self.variable(code.into(), only) })
    }

    pub(super) fn results(&self, frame: Option<usize>, code: &str) -> Result<MultiValue> {
        let (vm, lua) = (self.vm, &self.vm.lua);
        let Some(place) = frame else { return vm.aside(|| vm.evaluate(code, vm.console_globals()?)) };
        let frame = self.frame(place)?;
        vm.aside(|| {
            // If several variables share a name, the last is the one in scope.
            let all = [self.slots(place, Slot::Upvalue), self.slots(place, Slot::Local)].concat();
            let visible: std::collections::BTreeMap<_, _> =
                all.into_iter().map(|(slot, name, value)| (name, (slot, value))).collect();
            let scope = lua.create_table_from(visible.iter().map(|(name, (_, value))| (name.as_str(), value)))?;
            let file_globals = frame.closure(lua)?.environment().ok_or("the function has no globals")?;
            // A variable that is nil still hides a global.
            let (read, written) = (file_globals.clone(), file_globals);
            let names: Vec<_> = visible.keys().cloned().collect();
            let own = names.clone();
            let get = lua.create_function(
                move |_, (_, name): (Value, String)| {
                    if names.contains(&name) { Ok(Value::Nil) } else { read.get(name) }
                },
            )?;
            let set = lua.create_function(move |_, (scope, name, value): (mlua::Table, String, Value)| {
                if own.contains(&name) { &scope } else { &written }.raw_set(name, value)
            })?;
            scope.set_metatable(Some(lua.create_table_from([("__index", get), ("__newindex", set)])?))?;
            let results = vm.evaluate(code, scope.clone());
            for (name, (slot, old)) in visible {
                Some(scope.raw_get(name)?)
                    .filter(|new| *new != old)
                    .map(|new| frame.set(lua, slot, new))
                    .transpose()?;
            }
            results
        })
    }

    fn frame(&self, place: usize) -> Result<&Frame> {
        self.frames.get(place).map(|(frame, _)| frame).ok_or_else(|| Error::new("there is no such frame on the stack"))
    }

    /// Returns a frame's locals or upvalues, without the `pcall` and `xpcall` locals that compiling adds to every file.
    fn slots(&self, frame: usize, slot: fn(i32) -> Slot) -> Vec<(Slot, String, Value)> {
        if frame == 0 && self.has_lost_locals && matches!(slot(1), Slot::Local(_)) {
            return Vec::new();
        }
        let read = |slot| self.frames[frame].0.get(&self.vm.lua, slot).map(|(name, value)| (slot, name, value));
        (1..).map(slot).map_while(read).filter(|(_, name, _)| !["pcall", "xpcall"].contains(&name.as_str())).collect()
    }

    fn refer_to(&mut self, parent: Parent) -> usize {
        /// mlua holds at most a million values at once.
        const MOST: usize = 200_000;

        if self.parents.len() >= MOST {
            return 0;
        }
        self.parents.push(parent);
        self.parents.len()
    }

    fn variable(&mut self, name: String, value: Value) -> ScriptVariable {
        let text = self.vm.aside(|| text::brief(self.vm, &value)).unwrap_or_else(|error| format!("<{error}>"));
        let has_parts = value.is_table() || value.is_light_userdata() || tagged::<View>(&value).is_some();
        ScriptVariable { name, value: text, reference: if has_parts { self.refer_to(Parent::Value(value)) } else { 0 } }
    }
}

/// Returns an object's main properties and its components.
fn parts_of_object(vm: &Vm, object: GameObject) -> Outcome<Vec<(String, Value)>> {
    let world = vm.world()?;
    let Some(found) = world.object(object) else { return Ok(Vec::new()) };
    let kinds = world.registry().components().enumerate().filter(|(_, kind)| kind.name() != "script");
    let components: Vec<_> =
        kinds.filter_map(|(place, kind)| Some((kind.name().to_owned(), View::of_component(found, place)?))).collect();
    drop(world);
    let mut parts = Vec::new();
    for name in ["name", "active", "position", "rotation", "scale", "parent", "script"] {
        parts.push((name.to_owned(), vm.entry(Owner::Class("Object"), name)?.get(Id(object))?));
    }
    for (name, view) in components {
        parts.push((name, view.into_lua(&vm.lua)?));
    }
    Ok(parts)
}

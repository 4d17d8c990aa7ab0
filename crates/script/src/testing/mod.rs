//! Tests in Luau. A test is a coroutine that belongs to no object, and is resumed between frames.
//!
//! Only [`ScriptTest`] creates the `test` library, so a normal game does not have it.

use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use glam::Vec2;
use mlua::{BorrowedStr, FromLua, FromLuaMulti, Function, IntoLuaMulti, Table, Thread, Value};
use orogen_core::{Assets, Error, GameObject, InputEvent, Problem, Result, Time, World, files};
use orogen_hud::prelude::Hud;
use orogen_scene::Scenes;

use crate::call_stack::place_of;
use crate::fault::{Fault, Outcome, at, unhandled};
use crate::lock::lock;
use crate::module::Module;
use crate::system::enter;
use crate::values::{Amount, Id, V3, expected, kind_of};
use crate::vm::Vm;

/// The members of the library, each with its type and its description.
pub(crate) const LIBRARY: [(&str, &str, &str); 11] = [
    ("press", "(name: string) -> ()", "Holds a key, a button or an action for a frame, and releases it for another."),
    ("hold", "(name: string) -> ()", "Presses it until it is released."),
    ("release", "(name: string) -> ()", "Lets go of it."),
    ("click", "(target: Object | string | vector) -> ()", "Clicks a HUD element, or a pixel."),
    ("move_cursor", "(target: Object | string | vector) -> ()", "Moves the cursor there, and runs a frame."),
    ("scroll", "(lines: number | vector) -> ()", "Turns the wheel away from the player, and runs a frame."),
    ("type", "(text: string) -> ()", "Types into the text input that has the keyboard, and runs a frame."),
    (
        "wait_until",
        "<T>(condition: () -> T, seconds: number?, message: string?) -> T",
        "Runs frames until the condition holds, and fails after so many seconds.",
    ),
    ("time_limit", "(seconds: number) -> ()", "Sets how long this test may run, from its start."),
    ("picture", "(name: string, width: number?, height: number?) -> ()", "Compares the game with tests/NAME.png."),
    ("has_quit", "() -> boolean", "Whether the game has asked to end."),
];

/// Frames of 1/60 s add up to a little more or less than whole seconds.
const MARGIN: f64 = 1e-6;

/// The functions by which a test simulates the player's input.
#[derive(Clone, Copy)]
pub struct TestDevices {
    /// Presses or releases a key, a button or an action, by its name.
    pub set: fn(&mut World, &str, bool) -> Result,
    /// Returns the pixel at which a player would click a HUD element, or an error that says why they could not.
    pub click_point: fn(&mut World, GameObject) -> Result<Vec2>,
}

/// What a test needs next.
#[derive(Debug, PartialEq)]
pub enum TestStep {
    /// Run one frame.
    Frame,
    /// Compare a screenshot of the game with a stored image.
    Picture {
        /// The stored `.png` file.
        stored: PathBuf,
        /// Width and height in pixels.
        size: [u32; 2],
    },
    /// Nothing: the test has returned.
    Passed,
}

/// The test that a Luau state is running, if any.
#[derive(Default)]
pub(crate) struct Testing(Mutex<Option<State>>);

struct State {
    /// The real path of the folder whose files see the library.
    folder: PathBuf,
    library: Table,
    thread: Option<Thread>,
    /// The game time at which the test resumes.
    due: f64,
    /// The seconds that the test has run for. `limit` is the most that it may run for.
    clock: f64,
    limit: f64,
    picture: Option<TestStep>,
}

impl Testing {
    pub fn is_on(&self) -> bool {
        lock(&self.0).is_some()
    }

    /// The `test` global of a file, if it has one.
    pub fn library_for(&self, file: &Path) -> Option<Table> {
        lock(&self.0).as_ref().filter(|state| file.starts_with(&state.folder)).map(|state| state.library.clone())
    }

    fn with<R>(&self, work: impl FnOnce(&mut State) -> R) -> R {
        work(lock(&self.0).as_mut().expect("the library is made together with the state"))
    }
}

impl Vm {
    /// Whether the running coroutine is a test.
    fn is_in_test(&self) -> bool {
        let state = lock(&self.testing.0);
        state.as_ref().and_then(|it| it.thread.as_ref()).is_some_and(|thread| *thread == self.lua.current_thread())
    }

    /// If the running coroutine is a test, schedules it to resume after `seconds` of game time and returns true.
    pub fn sleep_in_test(&self, seconds: f64) -> bool {
        let is_test = self.is_in_test() && seconds >= 0.0;
        if is_test {
            let now = self.lent().time.uptime();
            self.testing.with(|state| state.due = now + seconds - MARGIN);
        }
        is_test
    }

    /// Runs a test file, and returns its tests in source order.
    fn load_tests(&self, folder: &Path, file: &Path, devices: TestDevices) -> Outcome<Vec<(String, Function)>> {
        let (folder, library) = (files::canonical(folder)?, self.library(devices)?);
        let state = State { folder, library, thread: None, due: 0.0, clock: 0.0, limit: f64::MAX, picture: None };
        *lock(&self.testing.0) = Some(state);
        let module = self.assets.load_file::<Module>(file)?;
        let refusal = |message: String| Fault::from(at(Problem::new(message), Some((module.get().file.clone(), 1))));
        let returned = self.load(&module)?;
        let Value::Table(table) = &returned else {
            let found = kind_of(&returned);
            return Err(refusal(format!("a test file returns a table of functions, and this one returns {found}")));
        };
        let mut tests = Vec::new();
        for pair in table.pairs::<Value, Value>() {
            match pair? {
                (Value::String(name), Value::Function(test)) => tests.push((name.to_string_lossy(), test)),
                (Value::String(name), other) => {
                    let (name, found) = (name.to_string_lossy(), kind_of(&other));
                    return Err(refusal(format!("test `{name:.80}` is {found}, and must be a function")));
                }
                _ => return Err(refusal("each test needs a name, as in `{ it_opens = function() end }`".into())),
            }
        }
        if tests.is_empty() {
            return Err(refusal("the table that it returns has no tests".into()));
        }
        tests.sort_by_cached_key(|(name, test)| (test.info().line_defined, name.clone()));
        Ok(tests)
    }

    fn library(&self, devices: TestDevices) -> Outcome<Table> {
        fn add<A: FromLuaMulti, R: IntoLuaMulti>(
            (vm, host): (&Vm, &Table),
            name: &str,
            work: impl Fn(&Vm, A) -> Outcome<R> + Send + 'static,
        ) -> mlua::Result<()> {
            host.set(name, vm.lua.create_function(move |lua, arguments| Ok(work(&Vm::of(lua), arguments)?))?)
        }

        let host = self.lua.create_table()?;
        let to = (self, &host);
        add(to, "is_test", |vm, ()| Ok(vm.is_in_test()))?;
        add(to, "has_quit", |vm, ()| Ok(vm.world()?.is_quitting()))?;
        add(to, "clock", |vm, ()| Ok(vm.testing.with(|state| state.clock)))?;
        add(to, "time_limit", |vm, Amount(seconds)| {
            vm.testing.with(|state| state.limit = seconds.into());
            Ok(())
        })?;
        add(to, "set", move |vm, (name, down): (BorrowedStr, bool)| {
            Ok((devices.set)(&mut *vm.world()?, &name, down)?)
        })?;
        add(to, "scroll", |vm, V3(lines)| {
            vm.world()?.input.send(InputEvent::Wheel(lines.truncate()));
            Ok(())
        })?;
        add(to, "type", |vm, text: String| {
            let input = &mut vm.world()?.input;
            if !input.is_typing() {
                return Err("no text input has the keyboard; click one first".into());
            }
            InputEvent::text(&text).for_each(|event| input.send(event));
            Ok(())
        })?;
        add(to, "point_at", move |vm, (target, is_click): (Value, bool)| {
            let pixel = vm.pixel_of(target, is_click.then_some(devices))?;
            vm.world()?.input.send(InputEvent::Cursor(pixel));
            Ok(())
        })?;
        add(to, "ask_for_picture", |vm, (name, width, height): (BorrowedStr, u32, u32)| {
            let name = format!("{}.png", name.trim_end_matches(".png"));
            if !Path::new(&name).components().all(|part| matches!(part, Component::Normal(_))) {
                return Err(format!("`{name:.200}` is not a name within the tests' folder").into());
            }
            let size = [width, height];
            vm.testing.with(|state| state.picture = Some(TestStep::Picture { stored: state.folder.join(name), size }));
            Ok(())
        })?;
        Ok(self.lua.load(include_str!("library.luau")).set_name("=test").call(host)?)
    }

    /// Resolves a target to a pixel: the pixel itself, or the middle of an element. With `clicker`, it is a pixel that
    /// a player could click.
    fn pixel_of(&self, target: Value, clicker: Option<TestDevices>) -> Outcome<Vec2> {
        let named = match target {
            Value::Vector(_) => return Ok(V3::from_lua(target, &self.lua)?.0.truncate()),
            Value::String(name) => {
                let (name, world) = (name.to_string_lossy(), self.world()?);
                let all: Vec<_> = world.find_id(&name).into_iter().chain(world.find_all(&name)).collect();
                Some(all).filter(|all| !all.is_empty()).ok_or(format!("there is no object named `{name:.80}`"))?
            }
            other => {
                let unfit = |_| expected("a HUD element, its name or a pixel", &other);
                vec![Id::from_lua(other.clone(), &self.lua).map_err(unfit)?.0]
            }
        };
        let mut world = self.world()?;
        world.update_hud();
        let element = named.iter().copied().find(|&it| world.hud_area(it).is_some()).unwrap_or(named[0]);
        let described = world.object(element).ok_or("the element was destroyed")?.describe();
        let pixel = match clicker {
            Some(devices) => (devices.click_point)(&mut world, element),
            None => (world.hud_area(element).map(|area| area.center()))
                .ok_or_else(|| Error::new("it is not an active part of the HUD")),
        };
        Ok(pixel.map_err(|why| format!("the cursor cannot use {described}: {why}"))?)
    }
}

/// One test of a `.test.luau` file, running in a world. `orogen::testing::ScriptTests` runs a project's.
pub struct ScriptTest {
    /// The test's function, until it has started.
    function: Option<Function>,
    thread: Thread,
    /// The world's frame and time at the last call of `resume`.
    seen: (u64, f64),
}

impl ScriptTest {
    /// Returns the names of a file's tests, in source order. The files in `folder` get the `test` library.
    pub fn names(assets: &Assets, folder: &Path, file: &Path, devices: TestDevices) -> Result<Vec<String>> {
        let vm = Vm::new(assets)?;
        let tests = vm.outermost(|| vm.load_tests(folder, file, devices))?;
        Ok(tests.into_iter().map(|(name, _)| name).collect())
    }

    /// Prepares one test to run, for at most `time_limit` seconds unless it sets another limit.
    pub fn new(
        world: &mut World,
        (folder, file, name): (&Path, &Path, &str),
        devices: TestDevices,
        time_limit: f64,
    ) -> Result<Self> {
        let seen = (world.time.frame_count(), world.time.uptime());
        let prepare = |vm: &Vm| {
            let found = vm.load_tests(folder, file, devices)?.into_iter().find(|(known, _)| known == name);
            let (_, function) = found.ok_or_else(|| Error::in_file(file, format!("it has no test `{name}`")))?;
            let thread = vm.lua.create_thread(vm.bound().xpcall.clone())?;
            vm.testing.with(|state| {
                state.thread = Some(thread.clone());
                // The file's top level may have set a limit for all of its tests.
                state.limit = if state.limit == f64::MAX { time_limit } else { state.limit };
            });
            Ok(Self { function: Some(function), thread, seen })
        };
        Ok(enter(world, |vm| vm.outermost(|| prepare(vm)))??)
    }

    /// Runs the test, if it is due, until it next waits. Call it before the first frame and after each step that it
    /// asks for.
    pub fn resume(&mut self, world: &mut World) -> Result<TestStep> {
        let now = (world.time.frame_count(), world.time.uptime());
        let (frame, elapsed) = std::mem::replace(&mut self.seen, now);
        // Frames count even while game time is paused, so that a paused game cannot keep a test waiting for ever.
        let passed = (now.1 - elapsed).max(now.0.saturating_sub(frame) as f64 * Time::FRAME);
        let step = enter(world, |vm| {
            let (clock, limit, due) = vm.testing.with(|state| {
                state.clock += passed;
                (state.clock, state.limit, state.due)
            });
            if clock > limit + Time::FRAME + MARGIN {
                let paused = if vm.lent().time.scale() == 0.0 { ", and the game is paused" } else { "" };
                return Err(
                    self.problem(vm, format!("the test is still waiting after its time limit of {limit} s{paused}"))
                );
            } else if now.1 < due {
                return Ok(TestStep::Frame);
            }
            vm.testing.with(|state| state.due = 0.0);
            vm.outermost(|| self.go_on(vm))
        });
        Ok(step??)
    }

    fn go_on(&mut self, vm: &Vm) -> Outcome<TestStep> {
        let resumed = match self.function.take() {
            Some(function) => self.thread.resume::<(Value, Value)>((function, &vm.bound().locate)),
            None => self.thread.resume(()),
        };
        if let Some(problem) = lock(&vm.caught).take() {
            return Err(problem.into());
        }
        unhandled(&resumed?.1).map_or(Ok(()), Err)?;
        let picture = vm.testing.with(|state| state.picture.take());
        Ok(if self.thread.is_resumable() { picture.unwrap_or(TestStep::Frame) } else { TestStep::Passed })
    }

    fn problem(&self, vm: &Vm, message: String) -> Problem {
        at(Problem::new(message), place_of(vm, &self.thread))
    }

    /// An error at the line where the test is waiting.
    pub fn error(&self, world: &mut World, message: impl ToString) -> Error {
        enter(world, |vm| self.problem(vm, message.to_string())).map_or_else(|error| error, Error::from)
    }
}

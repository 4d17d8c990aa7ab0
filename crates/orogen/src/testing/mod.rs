//! Testing a game from its own `cargo test`: a [`Harness`] plays it as a player would.
//!
//! ```
//! use orogen::prelude::*;
//! use orogen::testing::Harness;
//!
//! let mut game = Harness::with(|world| {
//!     world.spawn("bird").with(FlyCamera::new(3.0));
//!     Ok(())
//! });
//! game.hold("KeyE", 60);
//! game.assert_at("bird", [0.0, 3.0, 0.0], 0.001);
//! ```

mod pictures;
#[cfg(feature = "script")]
mod scripts;

use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use glam::{UVec2, Vec2, Vec3};

pub use pictures::{Tolerance, compare_picture, compare_picture_files};
#[cfg(feature = "script")]
pub use scripts::{ScriptTests, TestCase};

use crate::{
    Analog, AnalogPart, ButtonOrName, Component, Control, Error, Game, GameObject, Gpu, Hud, HudButton, HudDropdown,
    HudSlider, HudTextInput, HudToggle, InputEvent, MouseButton, Object, PadAxis, PadEvent, Result, Scenes,
    TerrainOptions, World, suggest,
};

/// Returns the GPU that all of this program's tests share. It is opened on first use, and again if it is lost.
pub fn shared_gpu() -> Result<Gpu> {
    static GPU: Mutex<Option<Result<Gpu>>> = Mutex::new(None);

    let mut gpu = GPU.lock().unwrap_or_else(PoisonError::into_inner);
    gpu.take_if(|gpu| gpu.as_ref().is_ok_and(Gpu::is_lost));
    gpu.get_or_insert_with(Gpu::new).clone()
}

/// A [`Game`] under test, to which it dereferences. Where a `Game` would return an error, its methods panic and report
/// the test's line and the frame.
///
/// It needs a GPU only to draw, and then uses the [shared one](shared_gpu). Its saved games are kept in memory.
pub struct Harness(Game);

impl Deref for Harness {
    type Target = Game;

    fn deref(&self) -> &Game {
        &self.0
    }
}

impl DerefMut for Harness {
    fn deref_mut(&mut self) -> &mut Game {
        &mut self.0
    }
}

#[track_caller]
fn or_fail<T>(outcome: Result<T>) -> T {
    match outcome {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}

impl Harness {
    /// Takes over a game, and runs every `start`.
    #[track_caller]
    pub fn of(mut game: Game) -> Self {
        if let Some(folder) = game.world.saves.folder() {
            panic!("a game under test keeps its saved games in memory, and this one uses {}", folder.display());
        }
        game.open_gpu_with(shared_gpu);
        or_fail(game.run_frames(0));
        Self(game)
    }

    /// The game that `setup` builds, as for [`run`](crate::run).
    #[track_caller]
    pub fn with(setup: impl FnOnce(&mut World) -> Result) -> Self {
        Self::of(or_fail(Game::with(setup)))
    }

    /// The game of a scene file. `cargo test` runs in the package's folder, so paths start there.
    #[track_caller]
    pub fn open(scene: impl AsRef<Path>) -> Self {
        Self::open_after(scene, |_| Ok(()))
    }

    /// Like [`open`](Self::open). `prepare` runs first, to register components, fill saved games or
    /// [play an input file](Game::play_input).
    #[track_caller]
    pub fn open_after(scene: impl AsRef<Path>, prepare: impl FnOnce(&mut Game) -> Result) -> Self {
        Self::of(or_fail(Game::open_after(scene, TerrainOptions::default(), prepare)))
    }

    /// Runs this many frames of 1/60 s, or fewer if the game quits.
    #[track_caller]
    pub fn frames(&mut self, count: u64) -> &mut Self {
        let outcome = self.0.run_frames(count);
        self.sure(outcome);
        self
    }

    /// Runs this many seconds of game time.
    #[track_caller]
    pub fn seconds(&mut self, seconds: f64) -> &mut Self {
        self.frames((seconds / crate::Time::FRAME).round() as u64)
    }

    /// Runs until `condition` holds, and returns how many frames that took. Fails after `limit` frames, or if
    /// the game quits first.
    #[track_caller]
    pub fn run_until(&mut self, limit: u64, mut condition: impl FnMut(&World) -> bool) -> u64 {
        let mut count = 0;
        while !condition(&self.world) {
            assert!(!self.world.is_quitting(), "the game quit after {count} frames, before the condition held");
            assert!(count < limit, "the condition still does not hold after {limit} frames");
            self.frames(1);
            count += 1;
        }
        count
    }

    /// Runs to the end of the [input file](Game::play_input).
    #[track_caller]
    pub fn finish_input(&mut self) -> &mut Self {
        while self.is_playing_input() && !self.world.is_quitting() {
            self.frames(1);
        }
        self
    }

    /// Presses a key, a button, or the first control of an action. The next frame sees it.
    #[track_caller]
    pub fn press(&mut self, what: impl ButtonOrName) -> &mut Self {
        self.set(self.control(what), true)
    }

    /// Releases what [`press`](Self::press) pressed.
    #[track_caller]
    pub fn release(&mut self, what: impl ButtonOrName) -> &mut Self {
        self.set(self.control(what), false)
    }

    /// Presses a key, a button or an action for this many frames, and then releases it.
    #[track_caller]
    pub fn hold(&mut self, what: impl ButtonOrName, frames: u64) -> &mut Self {
        let control = self.control(what);
        self.set(control, true).frames(frames).set(control, false)
    }

    /// Presses a key, a button or an action for one frame, and runs a second frame with it released.
    #[track_caller]
    pub fn tap(&mut self, what: impl ButtonOrName) -> &mut Self {
        self.hold(what, 1).frames(1)
    }

    /// Holds the left stick at this position, with +X right and +Y up. By default the stick drives the `move` action.
    pub fn steer(&mut self, to: impl Into<Vec2>) -> &mut Self {
        let to = to.into();
        for (axis, value) in [(PadAxis::LeftStickX, to.x), (PadAxis::LeftStickY, to.y)] {
            self.world.input.send(InputEvent::Pad(0, PadEvent::Axis(axis, value)));
        }
        self
    }

    /// Sets the screen's size in pixels. It starts at 1280 × 720.
    pub fn resize(&mut self, width: u32, height: u32) -> &mut Self {
        self.world.input.send(InputEvent::Screen(UVec2::new(width, height)));
        self
    }

    /// Clicks the middle of a HUD button or toggle with the mouse, which takes two frames. Fails if a player could
    /// not: if it is inactive, disabled, off the screen or covered, or the cursor is locked.
    #[track_caller]
    pub fn click(&mut self, name: &str) -> &mut Self {
        self.world.update_hud();
        let (world, all) = (&self.world, self.all_named(name));
        let object = all.iter().copied().find(|&object| world.hud_area(object).is_some()).unwrap_or(all[0]);
        let at = match world.hud_area(object).is_some() && enabled(world, object) == [None; 5] {
            true => Err(Error::new("it is not a button or a toggle")),
            false => click_point(&mut self.world, object),
        };
        self.click_at(or_fail(at.map_err(|hindrance| Error::new(format!("`{name}` cannot be clicked: {hindrance}")))))
    }

    /// Clicks a pixel of the screen, which takes two frames.
    #[track_caller]
    pub fn click_at(&mut self, pixel: impl Into<Vec2>) -> &mut Self {
        self.world.input.send(InputEvent::Cursor(pixel.into()));
        self.tap(MouseButton::Left)
    }

    /// The object with this `id` in its scene file, or else this name.
    #[track_caller]
    pub fn find(&self, name: &str) -> GameObject {
        self.all_named(name)[0]
    }

    /// Like [`find`](Self::find), but returns the object to read or change.
    #[track_caller]
    pub fn object(&mut self, name: &str) -> Object<'_> {
        let object = self.find(name);
        self.world.object_mut(object).expect("it was just found")
    }

    /// A component of the object with this `id` or name.
    #[track_caller]
    pub fn get<T: Component>(&self, name: &str) -> &T {
        let missing = || Error::new(format!("`{name}` has no {}", std::any::type_name::<T>()));
        self.sure(self.world.get(self.find(name)).ok_or_else(missing))
    }

    /// Asserts that an object is within so many metres of a point of the world.
    #[track_caller]
    pub fn assert_at(&mut self, name: &str, expected: impl Into<Vec3>, within: f32) -> &mut Self {
        let (found, expected) = (self.object(name).position(), expected.into());
        let distance = found.distance(expected);
        assert!(distance <= within, "`{name}` is at {found}, {distance} m from {expected}, and {within} m are allowed");
        self
    }

    /// Draws the game at this size and [compares](compare_picture) the picture with a stored `.png`, within the default
    /// tolerance.
    #[track_caller]
    pub fn assert_picture(&mut self, stored: impl AsRef<Path>, width: u32, height: u32) -> &mut Self {
        let tolerance = Tolerance::for_gpu(or_fail(self.renderer()).gpu());
        self.assert_picture_within(stored, width, height, tolerance)
    }

    /// Like [`assert_picture`](Self::assert_picture), with a tolerance of your own.
    #[track_caller]
    pub fn assert_picture_within(
        &mut self,
        stored: impl AsRef<Path>,
        width: u32,
        height: u32,
        tolerance: Tolerance,
    ) -> &mut Self {
        let outcome = self.picture(width, height).and_then(|picture| compare_picture(&picture, stored, tolerance));
        self.sure(outcome);
        self
    }

    #[track_caller]
    fn sure<T>(&self, outcome: Result<T>) -> T {
        or_fail(outcome.map_err(|error| Error::new(format!("after {} frames: {error}", self.world.time.frame_count()))))
    }

    /// Returns all objects with this id or name. Panics if there are none.
    #[track_caller]
    fn all_named(&self, name: &str) -> Vec<GameObject> {
        let all: Vec<_> = self.world.find_id(name).into_iter().chain(self.world.find_all(name)).collect();
        if all.is_empty() {
            let names: Vec<_> =
                self.world.objects().map(|it| it.name().to_owned()).filter(|it| !it.is_empty()).collect();
            let hint = suggest(name, names.iter().map(String::as_str));
            self.sure::<()>(Err(Error::new(format!("there is no object named `{name}`{hint}"))));
        }
        all
    }

    #[track_caller]
    fn control(&self, what: impl ButtonOrName) -> Control {
        self.sure(control_of(&self.world, what))
    }

    #[track_caller]
    fn set(&mut self, control: Control, down: bool) -> &mut Self {
        let outcome = set_control(&mut self.world, control, down);
        self.sure(outcome);
        self
    }
}

/// Resolves a control, or an action's name to its first control that can be pressed.
fn control_of(world: &World, what: impl ButtonOrName) -> Result<Control> {
    what.ask(Ok, |name| {
        world.input.check_name(name)?;
        let Ok(bindings) = world.input.bindings(name) else { return name.parse() };
        let none = || {
            Error::new(format!(
                "action `{name}` has no one control to press; press one of its keys, or `steer` in Rust"
            ))
        };
        bindings.iter().filter_map(|binding| binding.control).find(|&it| event_of(it, true).is_some()).ok_or_else(none)
    })
}

fn set_control(world: &mut World, control: Control, down: bool) -> Result {
    world.input.send(event_of(control, down).ok_or_else(|| Error::new(format!("`{control}` cannot be pressed")))?);
    Ok(())
}

/// For each kind of HUD control, whether the element's component is enabled, or `None` if it has no such component.
fn enabled(world: &World, element: GameObject) -> [Option<bool>; 5] {
    [
        world.get::<HudButton>(element).map(|it| it.enabled),
        world.get::<HudToggle>(element).map(|it| it.enabled),
        world.get::<HudSlider>(element).map(|it| it.enabled),
        world.get::<HudDropdown>(element).map(|it| it.enabled),
        world.get::<HudTextInput>(element).map(|it| it.enabled),
    ]
}

/// Returns the centre of a HUD element, or the reason that a player could not click it.
fn click_point(world: &mut World, element: GameObject) -> Result<Vec2> {
    let at = world.hud_area(element).ok_or_else(|| Error::new("it is not an active part of the HUD"))?.center();
    let enabled = enabled(world, element);
    // A label is clicked through the control that it is in.
    let mut upwards = std::iter::successors(Some(element), |&object| world.object(object)?.parent());
    let is_meant = |hit| hit == element || (enabled == [None; 5] && upwards.any(|object| object == hit));
    let hit = world.hud_at(at);
    let hindrance = match hit.filter(|_| !hit.is_some_and(is_meant)).and_then(|hit| world.object(hit)) {
        _ if enabled.contains(&Some(false)) => "it is disabled".into(),
        _ if world.input.cursor_locked() => "the cursor is locked".into(),
        _ if at.min_element() < 0.0 || at.cmpge(world.input.screen().as_vec2()).any() => "it is off the screen".into(),
        Some(cover) => format!("{} would get the click", cover.describe()),
        None if hit.is_some() => return Ok(at),
        None if enabled == [None; 5] => "it takes no clicks".into(),
        None => "its opacity is 0, or it is scrolled out of view".into(),
    };
    Err(Error::new(hindrance))
}

/// What a device sends for a control that can be pressed.
fn event_of(control: Control, down: bool) -> Option<InputEvent> {
    use AnalogPart::{Down, Left, Right, Up, Whole};

    let (axis, part) = match control {
        Control::Button(button) => return Some(InputEvent::Button(button, down)),
        Control::Analog(Analog::LeftTrigger, Whole) => (PadAxis::LeftTrigger, Right),
        Control::Analog(Analog::RightTrigger, Whole) => (PadAxis::RightTrigger, Right),
        Control::Analog(Analog::LeftStick, part @ (Left | Right)) => (PadAxis::LeftStickX, part),
        Control::Analog(Analog::LeftStick, part @ (Down | Up)) => (PadAxis::LeftStickY, part),
        Control::Analog(Analog::RightStick, part @ (Left | Right)) => (PadAxis::RightStickX, part),
        Control::Analog(Analog::RightStick, part @ (Down | Up)) => (PadAxis::RightStickY, part),
        Control::Analog(..) => return None,
    };
    let sign = if matches!(part, Left | Down) { -1.0 } else { 1.0 };
    Some(InputEvent::Pad(0, PadEvent::Axis(axis, sign * f32::from(down))))
}

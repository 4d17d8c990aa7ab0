//! [`Game`]: a world, and everything needed to run and draw it.

use std::path::Path;

use orogen_animation::prelude::Animation;
use orogen_core::{Error, Result, Time, World, tell_error, tell_warning};
use orogen_render::{Gpu, Picture, Renderer};
use orogen_scene::{SceneLoading, Scenes};

use crate::framing::FallbackCamera;
use crate::replay::Playback;
use crate::trace::Trace;

/// A world that can be run in a window, or stepped, fed input and drawn without one. The GPU is
/// opened only when something is first drawn.
///
/// A world with no camera gets one that frames it and can be flown. Warnings go to standard error.
///
/// ```
/// use orogen_app::Game;
/// use orogen_core::Key;
/// use orogen_scene::FlyCamera;
///
/// let mut game = Game::new();
/// let bird = game.world.spawn("bird").with(FlyCamera::new(3.0)).id();
/// game.world.input.press(Key::KeyW);
/// game.run_frames(60)?;
/// assert!((game.world.object(bird).unwrap().position().z + 3.0).abs() < 1e-4);
/// # Ok::<(), orogen_core::Error>(())
/// ```
pub struct Game {
    /// Every object, with the clock, the input and the assets.
    pub world: World,
    pub(crate) renderer: Option<Renderer>,
    open_gpu: fn() -> Result<Gpu>,
    pub(crate) playback: Playback,
    /// Whether the game was ever given an input file.
    pub(crate) is_replay: bool,
    pub(crate) fallback_camera: FallbackCamera,
    trace: Option<Trace>,
}

impl Default for Game {
    fn default() -> Self {
        Self::new()
    }
}

impl Game {
    /// An empty world with the engine's components registered.
    pub fn new() -> Self {
        let mut world = World::new();
        orogen_scene::register(&mut world);
        orogen_import::register(&mut world);
        orogen_terrain::register(&mut world);
        orogen_animation::register(&mut world);
        #[cfg(feature = "audio")]
        orogen_audio::register(&mut world);
        #[cfg(feature = "physics")]
        orogen_physics::register(&mut world);
        #[cfg(feature = "script")]
        orogen_script::register(&mut world);
        // After scripts, so that an agent starts moving in the same step in which a script gives it a goal.
        #[cfg(feature = "physics")]
        orogen_navigation::register(&mut world);
        orogen_hud::register(&mut world);
        crate::saved_states::register(&mut world);
        Self {
            world,
            renderer: None,
            open_gpu: Gpu::new,
            is_replay: false,
            trace: None,
            playback: Playback::default(),
            fallback_camera: FallbackCamera::default(),
        }
    }

    /// A game whose world `setup` has built.
    pub fn with(setup: impl FnOnce(&mut World) -> Result) -> Result<Self> {
        let mut game = Self::new();
        setup(&mut game.world)?;
        game.report().map(|()| game)
    }

    /// Draws with a GPU that is already open, so that many games, such as a test suite's, can share one.
    pub fn on_gpu(mut self, gpu: &Gpu) -> Self {
        self.renderer = Some(Renderer::new(gpu.clone()));
        self
    }

    /// Like [`on_gpu`](Self::on_gpu), but `open` is called only when something is first drawn.
    pub fn open_gpu_with(&mut self, open: fn() -> Result<Gpu>) {
        self.open_gpu = open;
    }

    /// Starts playing an input file, whose frames count from the start of the game. Saved games switch to a copy in
    /// memory, which holds the saves that the recording began with.
    pub fn play_input(&mut self, path: impl AsRef<Path>) -> Result {
        let mut playback = Playback::open(path.as_ref())?;
        self.replay_saves(path.as_ref(), playback.take_saves())?;
        playback.first_screen().into_iter().for_each(|event| self.world.input.send(event));
        self.playback = playback;
        Ok(())
    }

    /// Whether an input file has frames left to play.
    pub fn is_playing_input(&self) -> bool {
        self.playback.is_playing()
    }

    /// Starts writing the CPU and GPU profile of each drawn frame to a JSON file, for Perfetto or Chrome's trace
    /// viewer.
    pub fn trace_to(&mut self, path: impl AsRef<Path>) -> Result {
        self.trace = Some(Trace::create(path.as_ref())?);
        Ok(())
    }

    /// Runs one frame of 1/60 s, or of the length that the input file gives it. Fails with what
    /// behaviours reported to [`World::fail`].
    pub fn step(&mut self) -> Result {
        self.step_by(Time::FRAME)
    }

    /// Like [`step`](Self::step), for a frame of `delta` seconds.
    pub fn step_by(&mut self, delta: f64) -> Result {
        let recorded = self.playback.feed(&mut self.world);
        self.advance(recorded.unwrap_or(delta))
    }

    pub(crate) fn advance(&mut self, delta: f64) -> Result {
        if std::mem::take(&mut self.playback.holds_loading) {
            self.world.hold_scene_loading();
        }
        self.fallback_camera.update(&mut self.world);
        self.world.debug_lines().clear();
        orogen_render::fix_anchor(&mut self.world);
        self.world.step(delta);
        self.take_problems()
    }

    /// Runs `frames` frames, or fewer if the game quits. Every `start` runs even if `frames` is 0.
    pub fn run_frames(&mut self, frames: u64) -> Result {
        self.start()?;
        (0..frames).map_while(|_| (!self.world.is_quitting()).then(|| self.step())).collect()
    }

    pub(crate) fn start(&mut self) -> Result {
        self.playback.apply_first_graphics(self.world.graphics_mut());
        self.world.start();
        self.world.update_poses();
        // After `start`, which may be what spawns the real camera.
        self.fallback_camera.update(&mut self.world);
        self.report()
    }

    /// Updates models, their poses and the HUD with no time passing and no `start` called. This also checks the names
    /// in animators. It then prints the warnings so far, and returns the failures.
    pub fn report(&mut self) -> Result {
        self.world.sync();
        self.take_problems()
    }

    fn take_problems(&mut self) -> Result {
        self.world.take_warnings().into_iter().for_each(tell_warning);
        self.world.take_failures()
    }

    /// The renderer, for its settings and counters. This opens the GPU if need be.
    pub fn renderer(&mut self) -> Result<&mut Renderer> {
        Ok(self.ready_to_draw()?.0)
    }

    /// Calls `draw` with the renderer. The fallback camera is fitted to this size only during the call, so the size
    /// leaves no trace in the world.
    pub(crate) fn draw<T>(
        &mut self,
        width: u32,
        height: u32,
        draw: impl FnOnce(&mut Renderer, &mut World) -> Result<T>,
    ) -> Result<T> {
        self.fit_picture(width, height)?;
        let drawn = self.ready_to_draw().and_then(|(renderer, world)| draw(renderer, world));
        self.fallback_camera.fit_screen(&mut self.world);
        drawn
    }

    fn fit_picture(&mut self, width: u32, height: u32) -> Result {
        if width > 0 && height > 0 {
            self.start()?;
            self.fallback_camera.fit(&mut self.world, glam::uvec2(width, height));
        }
        Ok(())
    }

    fn ready_to_draw(&mut self) -> Result<(&mut Renderer, &mut World)> {
        let renderer = self.renderer.take().map_or_else(|| (self.open_gpu)().map(Renderer::new), Ok)?;
        let renderer = self.renderer.insert(renderer);
        if let Some(trace) = &mut self.trace {
            renderer.settings.profile = true;
            trace.add(renderer.profile())?;
        }
        Ok((renderer, &mut self.world))
    }

    /// Moves to a new GPU if the renderer's is lost, and returns whether it did.
    fn replace_lost_gpu(&mut self) -> Result<bool> {
        let Some(loss) = self.renderer.as_ref().and_then(|renderer| renderer.gpu().loss()) else { return Ok(false) };
        let gpu =
            (self.open_gpu)().map_err(|error| Error::new(format!("{loss}, and cannot be opened again: {error}")))?;
        if let Some(old) = &mut self.renderer {
            let mut new = Renderer::new(gpu);
            (new.settings, new.viewpoint) = (old.settings, old.viewpoint.take());
            *old = new;
        }
        Ok(true)
    }

    /// Captures a frame. If the GPU is lost, it tries again on a new one, which gives the same result for a still
    /// picture.
    fn capture(
        &mut self,
        width: u32,
        height: u32,
        capture: fn(&mut Renderer, &mut World, u32, u32) -> Result<Picture>,
    ) -> Result<Picture> {
        let draw =
            |game: &mut Self| game.draw(width, height, |renderer, world| capture(renderer, world, width, height));
        draw(self).or_else(|error| if self.replace_lost_gpu()? { draw(self) } else { Err(error) })
    }

    /// Draws the world as a window of this size would show it once temporal effects have settled. If the GPU is lost,
    /// it is drawn on a new one.
    pub fn picture(&mut self, width: u32, height: u32) -> Result<Picture> {
        self.capture(width, height, Renderer::picture)
    }

    /// Like [`picture`](Self::picture). This one works in a browser too, for a game that is [on a GPU](Self::on_gpu).
    pub async fn picture_async(&mut self, width: u32, height: u32) -> Result<Picture> {
        self.fit_picture(width, height)?;
        let drawn = async {
            let (renderer, world) = self.ready_to_draw()?;
            renderer.picture_async(world, width, height).await
        };
        let drawn = drawn.await;
        self.fallback_camera.fit_screen(&mut self.world);
        drawn
    }

    /// See [`Renderer::linear_picture`].
    pub fn linear_picture(&mut self, width: u32, height: u32) -> Result<Picture> {
        self.capture(width, height, Renderer::linear_picture)
    }

    /// See [`Renderer::live_picture`]. Call it after every step.
    pub fn live_picture(&mut self, width: u32, height: u32) -> Result<Picture> {
        self.capture(width, height, Renderer::live_picture)
    }

    /// See [`Renderer::live_linear_picture`].
    pub fn live_linear_picture(&mut self, width: u32, height: u32) -> Result<Picture> {
        self.capture(width, height, Renderer::live_linear_picture)
    }

    /// See [`Renderer::draw_offscreen`]. The frame in which the GPU is lost is an error, and the next uses a new one.
    pub fn draw_offscreen(&mut self, width: u32, height: u32) -> Result {
        let drawn = self.draw(width, height, |renderer, world| renderer.draw_offscreen(world, width, height));
        drawn.or_else(|error| self.replace_lost_gpu().and(Err(error)))
    }

    /// Ends the game as dropping it does, but returns what goes wrong in an `on_destroy` instead of printing it.
    pub fn end(mut self) -> Result {
        self.world.clear();
        self.report()
    }
}

/// The end of the game: every behaviour that started gets its `on_destroy`.
impl Drop for Game {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            if let Some((trace, renderer)) = self.trace.as_mut().zip(self.renderer.as_ref()) {
                trace.add(renderer.profile()).unwrap_or_else(|error| self.world.fail(error));
            }
            self.world.clear();
            if let Err(error) = self.report() {
                tell_error(error);
            }
        }
    }
}

//! Running a game in a window.

#[cfg(feature = "script")]
mod console;
mod events;
mod kept;
mod notices;

use std::time::Duration;

use orogen_core::{Button, InputEvent, Key, Result, Time, World, tell};
use orogen_hud::prelude::Hud;
use orogen_render::{RenderSettings, ViewMode};
use orogen_scene::{GraphicsChoices, Scenes};
use web_time::Instant;
use winit::event::WindowEvent;

use kept::KeptSettings;
use notices::Notices;

use crate::host::{self, Devices, FrameLimiter, Program, Screen};
use crate::replay::Recording;
use crate::{Game, LiveReload, WindowOptions};

/// Builds a world with `setup`, and runs it in a window until that is closed. `setup` already sees the player's saved
/// games.
pub fn run(setup: impl FnOnce(&mut World) -> Result) -> Result {
    let mut game = Game::new();
    game.use_player_saves()?;
    setup(&mut game.world)?;
    game.report()?;
    game.run()
}

impl Game {
    /// Runs in a window until that is closed or the game quits. Call it from the main thread, once. Every
    /// `on_destroy` runs, also after a signal such as Ctrl+C, a panic, or the loss of the display or the GPU.
    pub fn run(self) -> Result {
        self.run_with(WindowOptions::default())
    }

    /// Like [`run`](Self::run), with a choice of window.
    pub fn run_with(self, options: WindowOptions) -> Result {
        run_in_window(self, options)
    }
}

fn run_in_window(mut game: Game, mut options: WindowOptions) -> Result {
    let event_loop = host::event_loop()?;
    game.use_player_saves()?;
    // A browser fills the screen only in answer to a click or a key.
    if cfg!(target_family = "wasm") {
        options.overrides.fullscreen = Some(false);
    }
    let before = game.world.graphics();
    options.choices().apply(game.world.graphics_mut());
    let kept = KeptSettings::restore(&mut game.world, options.overrides);
    let graphics = game.world.graphics();
    (options.size, options.fullscreen, options.vsync) = (graphics.window_size, graphics.fullscreen, graphics.vsync);
    let mut recording = options.record.as_deref().map(|path| Recording::create(path, &game.world)).transpose()?;
    let restored = GraphicsChoices::default().with_changes(before, graphics);
    recording.iter_mut().try_for_each(|recording| recording.add_graphics(game.world.time.frame_count(), restored))?;
    let mut events = Vec::new();
    let app = App {
        devices: Devices::open(&mut events),
        settings: game.renderer.take().map(|renderer| renderer.settings).unwrap_or_default(),
        game,
        options: options.clone(),
        recording,
        kept,
        limiter: FrameLimiter::default(),
        events,
        notices: Notices::default(),
        #[cfg(feature = "script")]
        console: console::Console::default(),
        reload: LiveReload::default(),
        last_frame: None,
        next_poll: Instant::now(),
    };
    host::run(event_loop, &options, app)
}

struct App {
    devices: Devices,
    game: Game,
    /// The settings for the next renderer, while the game has none.
    settings: RenderSettings,
    options: WindowOptions,
    recording: Option<Recording>,
    kept: KeptSettings,
    limiter: FrameLimiter,
    /// What the player did since the last frame.
    events: Vec<InputEvent>,
    notices: Notices,
    #[cfg(feature = "script")]
    console: console::Console,
    reload: LiveReload,
    last_frame: Option<Instant>,
    next_poll: Instant,
}

impl App {
    const POLL: Duration = Duration::from_millis(200);

    /// Runs one frame of the simulation. While an input file plays, it replaces the player's input and the clock.
    fn simulate(&mut self, screen: &mut Screen, measured: f64) -> Result {
        let frame = self.game.world.time.frame_count();
        let changed = GraphicsChoices { fullscreen: screen.fullscreen_change(), ..GraphicsChoices::default() };
        changed.apply(self.game.world.graphics_mut());
        self.recording.iter_mut().try_for_each(|recording| recording.add_graphics(frame, changed))?;
        self.devices.poll(&mut self.events);
        let (mut events, mut delta) = (std::mem::take(&mut self.events), measured);
        let quit_key = self.options.quit_key.filter(|_| !self.game.world.input.is_listening());
        let quit_key = quit_key.filter(|&key| events.contains(&InputEvent::Button(key.into(), true)));
        let is_playing = self.game.playback.is_playing();
        if is_playing {
            let recorded = self.game.playback.take(frame, self.game.world.graphics_mut());
            (events, delta) = (recorded.0, recorded.1.unwrap_or(Time::FRAME));
        } else if let Some(size) = screen.size()
            && size != self.game.world.input.screen()
        {
            self.game.world.input.send(InputEvent::Screen(size));
            events.push(InputEvent::Screen(size));
        }
        // As without a window, `start` comes before the first frame's input.
        if frame == 0 {
            self.notices.note(self.game.start());
        }
        #[cfg(feature = "script")]
        self.console.run(&mut self.game.world, self.recording.is_some());
        if !is_playing && orogen_scene::SceneLoading::is_scene_loading_behind(&self.game.world) {
            self.game.playback.holds_loading = true;
            self.recording.iter_mut().try_for_each(|recording| recording.add_held_loading(frame))?;
        }
        let had_menu = self.game.world.open_menu().is_some();
        self.recording.iter_mut().try_for_each(|recording| recording.add(frame, &events, delta))?;
        events.into_iter().for_each(|event| self.game.world.input.send(event));
        // Update the audio first, so that sounds that began before the first frame are heard from their start.
        if frame == 0 {
            self.devices.sound(&mut self.game.world);
        }
        self.notices.note(self.game.advance(delta));
        self.devices.sound(&mut self.game.world);
        let world = &mut self.game.world;
        // A press that the game consumed no longer counts as pressed.
        let is_unused = |key| world.input.pressed(key) && !had_menu && world.open_menu().is_none();
        if quit_key.is_some_and(|key| is_playing || is_unused(key)) {
            world.quit();
        }
        Ok(())
    }

    fn show(&mut self, screen: &mut Screen) -> Result {
        let Some((texture, view)) = screen.acquire()? else { return Ok(()) };
        self.game.renderer.get_or_insert_with(|| screen.renderer(self.settings));
        let drawn = self.game.draw(texture.texture.width(), texture.texture.height(), |renderer, world| {
            let text = self.notices.text(renderer, &world.time);
            #[cfg(feature = "script")]
            let text = &self.console.above(text);
            renderer.set_text(text, screen.scale());
            renderer.draw(world, &view)
        });
        if !screen.gpu.is_lost() {
            self.notices.note(drawn);
        }
        screen.present(texture);
        Ok(())
    }

    /// Handles the window's own keys. The game sees them too.
    fn act_on(&mut self, screen: &Screen, key: Key) {
        const VIEWS: [ViewMode; 6] = [
            ViewMode::Lit,
            ViewMode::Albedo,
            ViewMode::Normal,
            ViewMode::Cascades,
            ViewMode::ShadowMaps,
            ViewMode::LightCounts,
        ];

        let settings = self.game.renderer.as_mut().map_or(&mut self.settings, |renderer| &mut renderer.settings);
        let view = &mut settings.view;
        match key {
            Key::F11 => screen.toggle_fullscreen(),
            _ if !self.options.debug_keys => {}
            Key::F2 => *view = if *view == ViewMode::Wireframe { ViewMode::Lit } else { ViewMode::Wireframe },
            #[cfg(feature = "physics")]
            Key::F5 => {
                use orogen_physics::prelude::Physics;
                self.game.world.show_colliders(!self.game.world.shows_colliders());
            }
            Key::F3 => settings.profile = self.notices.toggle_counters(),
            Key::F4 => *view = VIEWS.into_iter().skip_while(|mode| mode != view).nth(1).unwrap_or_default(),
            _ => {}
        }
    }
}

impl Program for App {
    fn opened(&mut self, _: &mut Screen) {}

    fn window_event(&mut self, screen: &Screen, event: &WindowEvent) -> bool {
        if *event == WindowEvent::CloseRequested {
            self.game.world.quit();
        }
        #[cfg(feature = "script")]
        if self.options.debug_keys && !self.game.world.input.is_listening() && self.console.take(event) {
            return false;
        }
        let typed = if self.game.world.input.is_typing() { events::typing(event) } else { Vec::new() };
        let event = events::translate(event);
        if let Some(InputEvent::Button(Button::Key(key), true)) = event
            && !self.game.world.input.is_listening()
        {
            self.act_on(screen, key);
        }
        self.events.extend(event.into_iter().chain(typed));
        // Frames run continuously anyway, and an event must not trigger one ahead of the frame limit.
        false
    }

    fn mouse_motion(&mut self, (x, y): (f64, f64)) {
        self.events.push(InputEvent::Motion(glam::dvec2(x, y).as_vec2()));
    }

    fn frame(&mut self, screen: &mut Screen) -> Result<Option<Duration>> {
        // A canvas learns its size just after the first frame is due, and `start` should see it.
        if cfg!(target_family = "wasm") && self.last_frame.is_none() && screen.size().is_none() {
            return Ok(Some(Duration::ZERO));
        }
        let now = Instant::now();
        if self.options.live_reload && now >= self.next_poll {
            self.next_poll = now + Self::POLL;
            for (file, outcome) in self.reload.poll(&mut self.game.world) {
                let is_loaded = outcome.is_ok();
                self.notices.reloaded(&file, outcome);
                if is_loaded {
                    self.notices.recheck_shaders(&self.game.world);
                }
            }
        }
        let measured = self.last_frame.replace(now).map_or(Time::FRAME, |last| (now - last).as_secs_f64());
        if !self.game.world.is_quitting() {
            self.simulate(screen, measured)?;
        }
        if self.game.world.is_quitting() {
            return Ok(None);
        }
        let graphics = self.game.world.graphics().clamped();
        self.kept.follow(&self.game.world, false);
        screen.follow(graphics);
        screen.set_cursor_locked(self.game.world.input.cursor_locked());
        let world = &self.game.world;
        let element = world.input.is_typing().then(|| world.hud_typing().unwrap_or_default());
        screen.set_text_input(element.map(|element| (element, world.hud_area(element).unwrap_or_default())));
        self.show(screen).map(|()| Some(self.limiter.delay(graphics.frame_limit, now, Instant::now())))
    }

    fn gpu_lost(&mut self) {
        self.settings = self.game.renderer.take().map_or(self.settings, |renderer| renderer.settings);
    }

    fn end(mut self, has_failed: bool) -> Result {
        let world = &mut self.game.world;
        self.kept.follow(world, true);
        if has_failed {
            world.abandon_step();
        } else if self.recording.is_some() {
            let (frames, hash) = (world.time.frame_count(), world.state_hash()?);
            tell(format_args!("Recorded {frames} frames, which end in the state with hash {hash:016x}."));
        }
        // This calls every `on_destroy`.
        drop(self.game);
        Ok(())
    }
}

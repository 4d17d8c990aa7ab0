//! Running a game in a window.

mod events;
mod notices;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use orogen_core::{Button, InputEvent, Key, Result, Time, tell};
use orogen_hud::prelude::Hud;
use orogen_render::ViewMode;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

use notices::Notices;

use crate::host::{self, Devices, Screen, no_window};
use crate::replay::Recording;
use crate::{Game, LiveReload};

/// How a game's window looks and behaves.
#[derive(Clone, Debug)]
pub struct WindowOptions {
    /// Default: "Orogen".
    pub title: String,
    /// Width and height in points, which a high-DPI screen multiplies. Default: 1280 × 720.
    pub size: [u32; 2],
    /// Whether it starts out filling the screen. F11 switches. Default: false.
    pub fullscreen: bool,
    /// Whether frames wait for the screen. Default: true.
    pub vsync: bool,
    /// Whether F2 switches wireframe, F3 the counters, F4 the debug views and F5 the colliders. Default: true.
    pub debug_keys: bool,
    /// Whether files in use are loaded again when they change. Default: true.
    pub live_reload: bool,
    /// A key that ends the game, unless a menu is open or the key opens one. Default: none.
    pub quit_key: Option<Key>,
    /// A file to record the input in, for [`Game::play_input`]. Default: none.
    pub record: Option<PathBuf>,
}

impl Default for WindowOptions {
    fn default() -> Self {
        Self {
            title: "Orogen".into(),
            size: [1280, 720],
            fullscreen: false,
            vsync: true,
            debug_keys: true,
            live_reload: true,
            quit_key: None,
            record: None,
        }
    }
}

impl WindowOptions {
    /// Reads a window's or a picture's size as a command line gives it: `1280x720`.
    pub fn parse_size(text: &str) -> Result<[u32; 2], String> {
        let most = orogen_render::Gpu::MAX_TEXTURE_SIDE;
        let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=most).contains(side));
        let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
        size.ok_or_else(|| format!("expected a size such as 1280x720, each side from 1 to {most}"))
    }
}

pub(crate) fn run(mut game: Game, options: WindowOptions) -> Result {
    let event_loop = host::event_loop()?;
    game.use_player_saves()?;
    let recording = options.record.as_deref().map(|path| Recording::create(path, &game.world)).transpose()?;
    let now = Instant::now();
    let mut events = Vec::new();
    let mut app = App {
        devices: Devices::open(&mut events),
        game,
        screen: None,
        options,
        recording,
        events,
        notices: Notices::default(),
        reload: LiveReload::default(),
        last_frame: None,
        next_poll: now,
        outcome: Ok(()),
    };
    event_loop.run_app(&mut app).map_err(no_window)?;
    if app.recording.is_some() && app.outcome.is_ok() {
        let (frames, hash) = (app.game.world.time.frame_count(), app.game.world.state_hash()?);
        tell(format_args!("Recorded {frames} frames, which end in the state with hash {hash:016x}."));
    }
    app.outcome
}

struct App {
    devices: Devices,
    game: Game,
    screen: Option<Screen>,
    options: WindowOptions,
    recording: Option<Recording>,
    /// What the player did since the last frame.
    events: Vec<InputEvent>,
    notices: Notices,
    reload: LiveReload,
    last_frame: Option<Instant>,
    next_poll: Instant,
    outcome: Result,
}

impl App {
    const POLL: Duration = Duration::from_millis(200);
    /// The length of a frame while there is nothing to draw to, which would otherwise spin a core.
    const HIDDEN_FRAME: Duration = Duration::from_millis(16);

    /// Opens the window, or gives it a new GPU if it lost the last.
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result {
        let window = self.screen.take().map(|screen| screen.window().clone());
        let screen = self.screen.insert(Screen::open(event_loop, window, &self.options)?);
        let settings = self.game.renderer.as_ref().map(|old| old.settings).unwrap_or_default();
        self.game.renderer = Some(screen.renderer(settings));
        Ok(())
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop) -> Result {
        let now = Instant::now();
        if self.options.live_reload && now >= self.next_poll {
            self.next_poll = now + Self::POLL;
            for (file, outcome) in self.reload.poll(&mut self.game.world) {
                self.notices.reloaded(&file, outcome);
            }
        }
        let measured = self.last_frame.replace(now).map_or(Time::FRAME, |last| (now - last).as_secs_f64());
        self.simulate(measured)?;
        if self.game.world.is_quitting() {
            event_loop.exit();
            return Ok(());
        }
        if self.screen.as_ref().is_some_and(|screen| screen.gpu.is_lost()) {
            self.open(event_loop)?;
        }
        let shown = self.show()?;
        event_loop.set_control_flow(if shown {
            ControlFlow::Poll
        } else {
            ControlFlow::WaitUntil(now + Self::HIDDEN_FRAME)
        });
        Ok(())
    }

    /// While an input file plays, it stands in for the player and the clock.
    fn simulate(&mut self, measured: f64) -> Result {
        let frame = self.game.world.time.frame_count();
        self.devices.poll(&mut self.events);
        let (mut events, mut delta) = (std::mem::take(&mut self.events), measured);
        let quit_key = self.options.quit_key.filter(|_| !self.game.world.input.is_listening());
        let wants_to_quit = quit_key.is_some_and(|key| events.contains(&InputEvent::Button(key.into(), true)));
        let is_playing = self.game.playback.is_playing();
        if is_playing {
            let recorded = self.game.playback.take(frame);
            (events, delta) = (recorded.0, recorded.1.unwrap_or(Time::FRAME));
        } else if let Some(size) = self.screen.as_ref().and_then(Screen::size)
            && size != self.game.world.input.screen()
        {
            self.game.world.input.send(InputEvent::Screen(size));
            events.push(InputEvent::Screen(size));
        }
        // As without a window, `start` comes before the first frame's input.
        if frame == 0 {
            self.notices.note(self.game.start());
        }
        let had_menu = self.game.world.open_menu().is_some();
        self.recording.iter_mut().try_for_each(|recording| recording.add(frame, &events, delta))?;
        events.into_iter().for_each(|event| self.game.world.input.send(event));
        // What began before the first frame is to be heard from its beginning.
        if frame == 0 {
            self.devices.sound(&mut self.game.world);
        }
        self.notices.note(self.game.advance(delta));
        self.devices.sound(&mut self.game.world);
        if wants_to_quit && (is_playing || !had_menu && self.game.world.open_menu().is_none()) {
            self.game.world.quit();
        }
        Ok(())
    }

    /// Says whether there was anything to draw to.
    fn show(&mut self) -> Result<bool> {
        let Some(screen) = &mut self.screen else { return Ok(false) };
        screen.set_cursor_locked(self.game.world.input.cursor_locked());
        let Some((texture, view)) = screen.acquire()? else { return Ok(false) };
        let drawn = self.game.draw(texture.texture.width(), texture.texture.height(), |renderer, world| {
            Screen::limit_resolution(renderer, glam::uvec2(texture.texture.width(), texture.texture.height()));
            let text = self.notices.text(renderer, &world.time);
            renderer.set_text(text, screen.scale());
            renderer.draw(world, &view)
        });
        self.notices.note(drawn);
        screen.present(texture);
        Ok(true)
    }

    fn take(&mut self, event: InputEvent) {
        if let InputEvent::Button(Button::Key(key), true) = event
            && !self.game.world.input.is_listening()
        {
            self.act_on(key);
        }
        self.events.push(event);
    }

    /// The window's own keys. The game sees them too.
    fn act_on(&mut self, key: Key) {
        const VIEWS: [ViewMode; 6] = [
            ViewMode::Lit,
            ViewMode::Albedo,
            ViewMode::Normal,
            ViewMode::Cascades,
            ViewMode::ShadowMaps,
            ViewMode::LightCounts,
        ];

        let (Some(screen), Some(renderer)) = (&self.screen, &mut self.game.renderer) else { return };
        let view = &mut renderer.settings.view;
        match key {
            Key::F11 => screen.toggle_fullscreen(),
            _ if !self.options.debug_keys => {}
            Key::F2 => *view = if *view == ViewMode::Wireframe { ViewMode::Lit } else { ViewMode::Wireframe },
            #[cfg(feature = "physics")]
            Key::F5 => {
                use orogen_physics::prelude::Physics;
                self.game.world.show_colliders(!self.game.world.shows_colliders());
            }
            Key::F3 => renderer.settings.profile = self.notices.toggle_counters(),
            Key::F4 => *view = VIEWS.into_iter().skip_while(|mode| mode != view).nth(1).unwrap_or_default(),
            _ => {}
        }
    }

    fn end_on_error(&mut self, event_loop: &ActiveEventLoop, outcome: Result) {
        if outcome.is_err() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.screen.is_none() {
            let opened = self.open(event_loop);
            self.end_on_error(event_loop, opened);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            // Windows runs a loop of its own while the window is dragged, and asks for frames this way.
            WindowEvent::RedrawRequested if cfg!(windows) => self.about_to_wait(event_loop),
            WindowEvent::Occluded(hidden) => self.screen.iter_mut().for_each(|screen| screen.is_hidden = hidden),
            _ => events::translate(&event).into_iter().for_each(|event| self.take(event)),
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (x, y) } = event {
            self.take(InputEvent::Motion(glam::dvec2(x, y).as_vec2()));
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.screen.is_some() && !event_loop.exiting() {
            let outcome = self.frame(event_loop);
            self.end_on_error(event_loop, outcome);
        }
    }

    /// The surface must go while the display's connection is still open, and after the GPU's last frame.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.game.renderer = None;
        self.screen = None;
    }
}

//! The editor's window. It draws only when something has happened.

use std::time::{Duration, Instant};

use orogen::host::{self, Devices, Screen};
use orogen::{RenderSettings, Result, WindowOptions, capture_told};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use crate::display::Display;
use crate::{Editor, report};

impl Editor {
    /// Runs in a window until that is closed. Call it from the main thread, once.
    pub fn run(self) -> Result {
        self.run_with(egui::Context::default(), host::event_loop()?)
    }

    /// The same with a context and an event loop of your own, as for plugins or a test.
    pub fn run_with(self, context: egui::Context, event_loop: EventLoop<()>) -> Result {
        let mut app = App {
            editor: self,
            context,
            shown: None,
            devices: None,
            title: String::new(),
            due: Instant::now(),
            outcome: Ok(()),
        };
        let ran = event_loop.run_app(&mut app).map_err(host::no_window);
        // The window has gone from under it.
        if !app.editor.is_closed && app.editor.scene.document.is_modified() {
            report(app.editor.recovery.save_now(&app.editor.scene.document));
        }
        ran.and(app.outcome)
    }
}

struct Shown {
    /// `None` until the window's format is known.
    display: Option<Display>,
    input: egui_winit::State,
    screen: Screen,
}

struct App {
    editor: Editor,
    context: egui::Context,
    shown: Option<Shown>,
    /// Open only while a game runs.
    devices: Option<Devices>,
    title: String,
    /// When the next frame is wanted.
    due: Instant,
    outcome: Result,
}

impl App {
    /// Opens the window, or gives it a new GPU if it lost the last.
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result {
        let window = self.shown.take().map(|shown| shown.screen.window().clone());
        if window.is_some() {
            // The old one would not send its fonts again.
            (self.context, self.editor.is_styled) = (egui::Context::default(), false);
        }
        let mut screen =
            Screen::open(event_loop, window, &WindowOptions { size: self.editor.options.size, ..Default::default() })?;
        screen.is_srgb = false;
        let (scale, side) = (Some(screen.scale()), Some(orogen::Gpu::MAX_TEXTURE_SIDE as usize));
        let input =
            egui_winit::State::new(self.context.clone(), egui::ViewportId::ROOT, &**screen.window(), scale, None, side);
        self.shown = Some(Shown { display: None, input, screen });
        Ok(())
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop) -> Result {
        if self.shown.as_ref().is_none_or(|shown| shown.screen.gpu.is_lost()) {
            self.open(event_loop)?;
        }
        let Self { editor, context, shown: Some(Shown { display, input, screen }), .. } = self else { return Ok(()) };
        self.due = Instant::now() + Duration::from_millis(100);
        let Some((texture, view)) = screen.acquire()? else {
            editor.autosave();
            return Ok(());
        };
        let mut output = context.run_ui(input.take_egui_input(screen.window()), |ui| editor.ui(ui));
        input.handle_platform_output(screen.window(), std::mem::take(&mut output.platform_output));
        let delay = output.viewport_output.get(&egui::ViewportId::ROOT).map_or(Duration::ZERO, |it| it.repaint_delay);
        self.due = Instant::now() + delay.min(Duration::from_secs(1));

        let ((), lines) = capture_told(|| {
            let display = display.get_or_insert_with(|| {
                Display::new(screen.renderer(RenderSettings::default()), texture.texture.format())
            });
            report(display.draw_scene(editor, output.pixels_per_point));
            display.draw_panels(context, &mut output, &view);
            let running = editor.play.as_mut().filter(|play| !play.is_paused);
            self.devices.take_if(|_| running.is_none());
            if let Some(play) = running {
                let devices = self.devices.get_or_insert_with(|| Devices::open(&mut play.events));
                devices.poll(&mut play.events);
                devices.sound(&mut play.stage.document.game.world);
            }
        });
        lines.into_iter().for_each(|line| editor.console.add(line));
        screen.present(texture);
        screen.set_cursor_locked(
            editor
                .play
                .as_ref()
                .is_some_and(|play| play.has_input && play.stage.document.world().input.cursor_locked()),
        );
        let title = format!("{} - Orogen", editor.title_of_scene());
        if std::mem::replace(&mut self.title, title) != self.title {
            screen.window().set_title(&self.title);
        }
        Ok(())
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(Shown { input, screen, .. }) = &mut self.shown else { return };
        if input.on_window_event(screen.window(), &event).repaint {
            self.due = Instant::now();
        }
        match event {
            WindowEvent::CloseRequested => self.editor.close(),
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Occluded(hidden) => screen.is_hidden = hidden,
            // Windows runs a loop of its own while the window is dragged, and asks for frames this way.
            WindowEvent::RedrawRequested if cfg!(windows) => self.about_to_wait(event_loop),
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (DeviceEvent::MouseMotion { delta }, Some(shown), Some(_)) = (event, &mut self.shown, &self.editor.play)
        {
            shown.input.on_mouse_motion(delta);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if !event_loop.exiting() && Instant::now() >= self.due {
            self.outcome = self.frame(event_loop);
        }
        if self.outcome.is_err() || self.editor.is_closed {
            event_loop.exit();
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(self.due));
    }

    /// The surface must go while the display's connection is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.shown = None;
    }
}

//! The editor's window. It draws only when something has happened.

use std::time::Duration;

use egui::{Event, Key};
use orogen::host::{self, Devices, Program, Screen};
use orogen::{RenderSettings, Result, WindowOptions, capture_told};
use winit::event::WindowEvent;
use winit::event_loop::EventLoop;

use crate::console::report;
use crate::dialogs::browser::SystemDialogs;
use crate::display::Display;
use crate::editor::Editor;
use crate::picture::Picture;
use crate::thumbnails::Thumbnails;

impl Editor {
    /// Runs the editor in a window until the window is closed. Call this once, from the main thread.
    pub fn run(self) -> Result {
        self.run_with(egui::Context::default(), host::event_loop()?)
    }

    /// Runs the editor with your own egui context and event loop, such as for egui plugins or a test.
    pub fn run_with(mut self, context: egui::Context, event_loop: EventLoop<()>) -> Result {
        *self.desk.state() = SystemDialogs::of_this_desktop();
        let options = WindowOptions { size: self.desk.scenes.options.size, ..Default::default() };
        let app = App { editor: self, context, input: None, display: None, devices: None, title: String::new() };
        host::run(event_loop, &options, app)
    }
}

struct App {
    editor: Editor,
    context: egui::Context,
    /// `None` until the window is open.
    input: Option<egui_winit::State>,
    /// `None` until the first frame on each GPU.
    display: Option<Display>,
    /// The input and audio devices, which are open only while a game runs.
    devices: Option<Devices>,
    title: String,
}

impl App {
    fn draw(&mut self, screen: &mut Screen, output: &mut egui::FullOutput) -> Result {
        let Some((texture, view)) = screen.acquire()? else { return Ok(()) };
        let drawn = screen.gpu.guard(|| {
            let display = self.display.get_or_insert_with(|| {
                self.editor.desk.state::<Thumbnails>().set_gpu(Some(screen.gpu.clone()));
                Picture::resend_all(&self.context);
                Display::new(screen.renderer(RenderSettings::default()), texture.texture.format())
            });
            let drawn = display.draw_scene(&mut self.editor.desk, output.pixels_per_point);
            display.draw_panels(&self.context, output, &view);
            drawn
        });
        if !screen.gpu.is_lost() {
            report(drawn.flatten());
        }
        screen.present(texture);
        Ok(())
    }

    fn follow_devices(&mut self) {
        let running = self.editor.desk.scenes.play.as_mut().filter(|play| !play.is_paused);
        self.devices.take_if(|_| running.is_none());
        if let Some(play) = running {
            let devices = self.devices.get_or_insert_with(|| Devices::open(&mut play.events));
            devices.poll(&mut play.events);
            devices.sound(&mut play.stage.document.game.world);
        }
    }
}

/// Takes out the events that must wait for a later frame. egui moves the focus once in a frame, and drops what is typed
/// in that frame, so a press of Tab gets a frame to itself.
fn split_at_tab(events: &mut Vec<Event>) -> Vec<Event> {
    let tab = events.iter().position(|event| matches!(event, Event::Key { key: Key::Tab, pressed: true, .. }));
    events.split_off(tab.map_or(events.len(), |place| place.max(1)))
}

impl Program for App {
    fn opened(&mut self, screen: &mut Screen) {
        screen.is_srgb = false;
        let (scale, side) = (Some(screen.scale()), Some(orogen::Gpu::MAX_TEXTURE_SIDE as usize));
        let (context, window) = (self.context.clone(), &**screen.window());
        self.input = Some(egui_winit::State::new(context, egui::ViewportId::ROOT, window, scale, None, side));
    }

    fn window_event(&mut self, screen: &Screen, event: &WindowEvent) -> bool {
        if *event == WindowEvent::CloseRequested {
            self.editor.close();
        }
        self.input.as_mut().is_some_and(|input| input.on_window_event(screen.window(), event).repaint)
    }

    fn mouse_motion(&mut self, delta: (f64, f64)) {
        if let (Some(input), Some(_)) = (&mut self.input, &self.editor.desk.scenes.play) {
            input.on_mouse_motion(delta);
        }
    }

    fn frame(&mut self, screen: &mut Screen) -> Result<Option<Duration>> {
        let Some(input) = &mut self.input else { return Ok(None) };
        let mut heard = input.take_egui_input(screen.window());
        if self.editor.desk.scenes.play.as_ref().is_none_or(|play| !play.has_input) {
            input.egui_input_mut().events = split_at_tab(&mut heard.events);
        }
        if !input.egui_input().events.is_empty() {
            self.context.request_repaint();
        }
        let mut output = self.context.run_ui(heard, |ui| self.editor.ui(ui));
        input.handle_platform_output(screen.window(), std::mem::take(&mut output.platform_output));
        let delay = output.viewport_output.get(&egui::ViewportId::ROOT).map_or(Duration::ZERO, |it| it.repaint_delay);

        let (drawn, lines) = capture_told(|| {
            self.follow_devices();
            self.draw(screen, &mut output)
        });
        lines.into_iter().for_each(|line| self.editor.desk.console.add(line));
        // Texture updates remain only if the frame was not drawn, so everything must be uploaded again.
        if !output.textures_delta.is_empty() {
            output.textures_delta.clear();
            Picture::resend_all(&self.context);
            self.display.iter_mut().for_each(|display| display.has_fonts = false);
        }
        drawn?;

        let play = self.editor.desk.scenes.play.as_ref();
        screen
            .set_cursor_locked(play.is_some_and(|it| it.has_input && it.stage.document.world().input.cursor_locked()));
        let title = format!("{} - Orogen", self.editor.desk.scenes.current().title());
        if std::mem::replace(&mut self.title, title) != self.title {
            screen.window().set_title(&self.title);
        }
        let delay = if self.display.as_ref().is_some_and(Display::is_settling) { Duration::ZERO } else { delay };
        Ok((!self.editor.is_closed()).then_some(delay.min(Duration::from_secs(1))))
    }

    fn gpu_lost(&mut self) {
        report(self.editor.autosave_now());
        self.editor.desk.console.add("warning: the GPU was lost, and is being opened again".into());
        self.display = None;
        self.editor.desk.state::<Thumbnails>().set_gpu(None);
    }

    fn end(mut self, _: bool) -> Result {
        self.editor.desk.state::<Thumbnails>().set_gpu(None);
        self.editor.autosave_now()
    }
}

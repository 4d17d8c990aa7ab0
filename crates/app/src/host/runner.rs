//! The event loop that a game's window and the editor share.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use orogen_core::{Error, Result, tell_error, tell_warning};
use web_time::Instant;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use super::recovery::DeviceRecovery;
use super::{Screen, shutdown};
use crate::WindowOptions;

/// A browser's frames follow `requestAnimationFrame`, which winit delivers as `RedrawRequested`.
const IS_BROWSER: bool = cfg!(target_family = "wasm");

/// A program that [`run`] shows in a window.
pub trait Program: 'static {
    /// Prepares for the window that was just opened.
    fn opened(&mut self, screen: &mut Screen);

    /// Handles a window event, `CloseRequested` included. Returns whether a frame is needed.
    fn window_event(&mut self, screen: &Screen, event: &WindowEvent) -> bool;

    /// Handles the mouse's raw motion, +X right and +Y down.
    fn mouse_motion(&mut self, delta: (f64, f64));

    /// Runs one frame, and draws it if [`Screen::acquire`] gives a texture. Frames go on while the window is hidden
    /// or has no GPU. Returns how long the next frame can wait, or `None` to end.
    fn frame(&mut self, screen: &mut Screen) -> Result<Option<Duration>>;

    /// Drops every GPU resource, because the GPU was lost. The next acquired texture belongs to a new GPU.
    fn gpu_lost(&mut self);

    /// Saves what must be kept. It is called once, however the program ends, and may be the last code that the
    /// process runs. After an error or a panic, `has_failed` is true.
    fn end(self, has_failed: bool) -> Result;
}

/// Runs a program in a window until it ends, the system asks it to, or the display or the GPU is lost for good.
/// Each of these leads to [`Program::end`], and so does a panic, which then continues.
///
/// This does not return after Cmd+Q on macOS or the loss of an X server: the process exits once the program has ended.
/// In a browser it returns at once, and the program runs on.
pub fn run(event_loop: EventLoop<()>, options: &WindowOptions, program: impl Program) -> Result {
    let runner = Runner {
        program: Rc::new(RefCell::new(Some(program))),
        screen: None,
        options: options.clone(),
        recovery: DeviceRecovery::default(),
        wanted: Instant::now(),
        outcome: Ok(()),
    };
    run_loop(event_loop, runner)
}

#[cfg(target_family = "wasm")]
fn run_loop(event_loop: EventLoop<()>, runner: Runner<impl Program>) -> Result {
    winit::platform::web::EventLoopExtWebSys::spawn_app(event_loop, runner);
    Ok(())
}

#[cfg(not(target_family = "wasm"))]
fn run_loop(event_loop: EventLoop<()>, mut runner: Runner<impl Program>) -> Result {
    use std::panic::{self, AssertUnwindSafe};

    const DISPLAY_LOST: &str = "the connection to the display server was lost";

    let shared = runner.program.clone();
    let _watch = shutdown::Watch::new(&event_loop, move || {
        if let Ok(mut program) = shared.try_borrow_mut() {
            end(program.take(), false);
            tell_error(DISPLAY_LOST);
            std::process::exit(1);
        }
    });
    let ran = panic::catch_unwind(AssertUnwindSafe(|| event_loop.run_app(&mut runner)));
    runner.end(ran.is_err());
    let has_loop_failed = ran.unwrap_or_else(|payload| panic::resume_unwind(payload)).is_err();
    if has_loop_failed || shutdown::is_display_lost() {
        return Err(Error::new(DISPLAY_LOST));
    }
    runner.outcome
}

fn end(program: Option<impl Program>, has_failed: bool) {
    if let Some(Err(error)) = program.map(|program| program.end(has_failed)) {
        tell_error(error);
    }
}

struct Runner<P> {
    /// The program, or `None` once it has ended. Xlib's error handler shares it.
    program: Rc<RefCell<Option<P>>>,
    screen: Option<Screen>,
    options: WindowOptions,
    recovery: DeviceRecovery,
    /// When the program wants its next frame.
    wanted: Instant,
    outcome: Result,
}

impl<P: Program> Runner<P> {
    /// Nothing wakes the loop for a request to shut down, so it never sleeps longer than this.
    const LONGEST_SLEEP: Duration = Duration::from_millis(250);

    /// Runs a frame if one is due, and sets when to wake next.
    fn tick(&mut self, event_loop: &ActiveEventLoop) {
        if shutdown::is_requested() {
            event_loop.exit();
        }
        if event_loop.exiting() {
            return;
        }
        match self.frame_if_due() {
            Ok(Some(_)) if IS_BROWSER => self.screen.iter_mut().for_each(Screen::request_redraw),
            Ok(Some(due)) if !shutdown::is_display_lost() => {
                let now = Instant::now();
                let sleep = ControlFlow::WaitUntil(due.min(now + Self::LONGEST_SLEEP));
                event_loop.set_control_flow(if due <= now { ControlFlow::Poll } else { sleep });
            }
            outcome => {
                self.outcome = outcome.map(drop);
                event_loop.exit();
            }
        }
    }

    /// Returns when the next frame is due, or `None` to end.
    fn frame_if_due(&mut self) -> Result<Option<Instant>> {
        self.recover_gpu()?;
        let now = Instant::now();
        let (Some(program), Some(screen)) = (&mut *self.program.borrow_mut(), &mut self.screen) else {
            return Ok(Some(now));
        };
        if now >= screen.pacer.due(self.wanted) {
            screen.pacer.on_frame(now);
            let Some(delay) = program.frame(screen)? else { return Ok(None) };
            self.wanted = Instant::now() + delay;
            // While a window is dragged, Windows runs a loop of its own, in which only `RedrawRequested` reaches us.
            if cfg!(windows) && screen.pacer.due(self.wanted) <= Instant::now() {
                screen.request_redraw();
            }
        }
        Ok(Some(screen.pacer.due(self.wanted)))
    }

    /// Replaces a lost GPU. Fails if that is hopeless.
    fn recover_gpu(&mut self) -> Result {
        let (Some(program), Some(screen)) = (&mut *self.program.borrow_mut(), &mut self.screen) else { return Ok(()) };
        let Some(loss) = screen.gpu.loss() else { return Ok(()) };
        if !self.recovery.is_recovering() {
            program.gpu_lost();
            if !self.recovery.on_loss(Instant::now()) {
                return Err(Error::new(format!("{loss}, several times in a minute; update the driver")));
            }
            tell_warning(format_args!("{loss}; opening it again"));
        }
        if self.recovery.is_attempt_due(Instant::now()) {
            // While a driver resets, only the software driver may be available, so accept it only on the last attempt.
            let is_last = self.recovery.is_last_attempt();
            match screen.replace_gpu(is_last) {
                Err(error) if is_last => {
                    return Err(Error::new(format!("{loss}, and cannot be opened again: {error}")));
                }
                outcome => self.recovery.on_attempt(Instant::now(), outcome.is_ok()),
            }
            self.wanted = Instant::now();
        }
        Ok(())
    }

    /// Ends the program before closing the screen, since closing a GPU or a window can hang.
    fn end(&mut self, has_panicked: bool) {
        end(self.program.take(), has_panicked || self.outcome.is_err());
        self.screen = None;
    }
}

impl<P: Program> ApplicationHandler for Runner<P> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let (Some(program), None) = (&mut *self.program.borrow_mut(), &self.screen) else { return };
        match Screen::open(event_loop, &self.options) {
            Ok(mut screen) => {
                IS_BROWSER.then(|| screen.request_redraw());
                program.opened(self.screen.insert(screen));
            }
            Err(error) => {
                self.outcome = Err(error);
                event_loop.exit();
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let (Some(program), Some(screen)) = (&mut *self.program.borrow_mut(), &mut self.screen)
            && screen.take_event(&event)
            && program.window_event(screen, &event)
        {
            self.wanted = self.wanted.min(Instant::now());
        }
        if event == WindowEvent::Destroyed {
            event_loop.exit();
        } else if event == WindowEvent::RedrawRequested && (cfg!(windows) || IS_BROWSER) {
            self.tick(event_loop);
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (DeviceEvent::MouseMotion { delta }, Some(program), Some(screen)) =
            (event, &mut *self.program.borrow_mut(), &mut self.screen)
            && screen.cursor.on_motion(delta)
        {
            program.mouse_motion(delta);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.screen.iter_mut().for_each(|screen| screen.cursor.on_events_cleared());
        if !IS_BROWSER {
            self.tick(event_loop);
        }
    }

    /// After Cmd+Q or a log-out on macOS, the process ends as soon as this returns. Everywhere, the surface must be
    /// dropped while the display's connection is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.end(false);
        #[cfg(target_family = "wasm")]
        match &self.outcome {
            Ok(()) => super::web::page::end(),
            Err(error) => super::web::page::fail(&error.to_string()),
        }
    }
}

//! A debugging session: launching, stopping, resuming and ending.

use std::io::BufRead;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use serde_json::json;

use super::launch::Launch;
use super::requests::{Numbering, THREAD, inspect};
use super::wire::{Output, Request};
use crate::{Error, Result, ResumeMode, ScriptDebugger, ScriptInspector, ScriptTools, Stage, StopReason, World, host};

pub(super) struct Session {
    pub output: Output,
    pub debugger: ScriptDebugger,
    pub numbering: OnceLock<Numbering>,
    /// The requests that need the game's thread. The channel closes when the editor disconnects.
    requests: Mutex<Receiver<Request>>,
    /// Whether the editor wants the game to end.
    is_ending: AtomicBool,
    is_gone: AtomicBool,
    /// Whether the pending pause comes from `stopOnEntry`.
    is_entry: AtomicBool,
    /// The protocol error that ended the session, if any.
    failure: OnceLock<Error>,
}

/// A world's session, and whether a pause was due as its last frame began.
#[derive(Default)]
struct Attached(Option<Arc<Session>>, bool);

impl Session {
    pub fn new(output: Output, requests: Receiver<Request>) -> Arc<Self> {
        Arc::new_cyclic(|session: &Weak<Self>| {
            let session = session.clone();
            let debugger = ScriptDebugger::new(move |reason, inspector| {
                session.upgrade().map_or(ResumeMode::Continue, |session| session.stop(reason, inspector))
            });
            let (numbering, is_ending, is_gone, is_entry, failure) = Default::default();
            Self { output, debugger, numbering, requests: requests.into(), is_ending, is_gone, is_entry, failure }
        })
    }

    pub fn is_ending(&self) -> bool {
        self.is_ending.load(SeqCst)
    }

    pub fn is_gone(&self) -> bool {
        self.is_gone.load(SeqCst)
    }

    fn requests(&self) -> MutexGuard<'_, Receiver<Request>> {
        self.requests.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads requests until the editor disconnects, which ends the game.
    pub fn listen(&self, mut input: impl BufRead, game: &Sender<Request>) {
        while let Ok(Some(request)) = Request::read(&mut input).map_err(|error| self.failure.set(error)) {
            if request.command == "disconnect" {
                self.output.respond(&request, Ok(json!({})));
                break;
            }
            match self.configure(&request) {
                Some(outcome) => self.output.respond(&request, outcome),
                None => {
                    self.is_ending.fetch_or(request.command == "terminate", SeqCst);
                    drop(game.send(request));
                    continue;
                }
            }
            // Do this after the response, so that the resulting events come after it.
            match request.command.as_str() {
                "initialize" => self.output.event("initialized", json!({})),
                "pause" => drop(self.debugger.pause(true)),
                _ => {}
            }
        }
        self.is_ending.store(true, SeqCst);
        self.is_gone.store(true, SeqCst);
    }

    /// The game starts once the editor has said what to run and has set its breakpoints, in either order.
    pub fn wait_for_launch(&self, program: &Path) -> Option<Launch> {
        let (mut launch, mut is_configured) = (None, false);
        while launch.is_none() || !is_configured {
            let request = self.requests().recv().ok()?;
            let outcome = match request.command.as_str() {
                "launch" | "attach" => Launch::of(&request, program).map(|it| launch = Some(it)),
                "configurationDone" | "terminate" => Ok(()),
                other => Err(Error::new(format!("`{other:.80}` needs a game, and none has been launched"))),
            };
            is_configured |= request.command == "configurationDone";
            self.output.respond(&request, outcome.map(|()| json!({})));
            if request.command == "terminate" {
                self.output.event("terminated", json!({}));
                return None;
            }
        }
        launch
    }

    pub fn stop_on_entry(&self) {
        self.is_entry.store(true, SeqCst);
        self.debugger.pause(true);
    }

    /// Makes a world handle the editor's requests between frames. With `stops`, its scripts also stop at breakpoints.
    pub fn attach(self: &Arc<Self>, world: &mut World, stops: bool) -> Result {
        *world.global_mut() = Attached(Some(self.clone()), false);
        world.add_system(Stage::FrameStart, "debugger", |world| {
            Self::between_frames(world).unwrap_or_else(|error| world.fail(error));
        });
        if stops { world.attach_debugger(&self.debugger) } else { Ok(()) }
    }

    fn between_frames(world: &mut World) -> Result {
        let Attached(Some(session), was_due) = world.global_mut() else { return Ok(()) };
        let (session, is_due) = (session.clone(), session.debugger.is_pause_due());
        // The pause has been pending for a whole frame, so no script is running. Stop between frames instead.
        if std::mem::replace(was_due, is_due) && is_due {
            session.debugger.pause(false);
            let mode = world.inspect_scripts(|inspector| session.stop(StopReason::Pause, inspector))?;
            session.debugger.pause(mode != ResumeMode::Continue);
        }
        let waiting: Vec<_> = session.requests().try_iter().collect();
        for request in waiting {
            let outcome = world.inspect_scripts(|inspector| inspect(&session, &request, inspector, false))?;
            session.output.respond(&request, outcome);
        }
        if session.is_ending() {
            world.quit();
        }
        Ok(())
    }

    fn stop(&self, reason: StopReason, inspector: &mut ScriptInspector) -> ResumeMode {
        if self.is_ending() {
            return ResumeMode::Continue;
        }
        host::free_cursor();
        let is_entry = self.is_entry.swap(false, SeqCst);
        let mut body = json!({"threadId": THREAD, "allThreadsStopped": true});
        body["reason"] = json!(match reason {
            StopReason::Breakpoint => "breakpoint",
            StopReason::Step => "step",
            StopReason::Pause if is_entry => "entry",
            StopReason::Pause => "pause",
            StopReason::Error(text) => {
                body["text"] = text.into();
                "exception"
            }
        });
        self.output.event("stopped", body);
        loop {
            let Ok(request) = self.requests().recv() else { return ResumeMode::Continue };
            let mode = match request.command.as_str() {
                "continue" | "terminate" => ResumeMode::Continue,
                "next" => ResumeMode::StepOver,
                "stepIn" => ResumeMode::StepIn,
                "stepOut" => ResumeMode::StepOut,
                _ => {
                    self.output.respond(&request, inspect(self, &request, inspector, true));
                    continue;
                }
            };
            // Drop any pause that was requested during this stop.
            self.debugger.pause(false);
            self.output.respond(&request, Ok(json!({"allThreadsContinued": true})));
            return mode;
        }
    }

    /// Waits for the editor to disconnect.
    pub fn finish(&self) -> Result {
        for request in self.requests().iter() {
            let is_fine = request.command == "terminate";
            self.output.respond(&request, is_fine.then(|| json!({})).ok_or_else(|| Error::new("the game has ended")));
        }
        self.failure.get().cloned().map_or(Ok(()), Err)
    }
}

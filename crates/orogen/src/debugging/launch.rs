//! Running what the editor asks for: a game in a window or without one, or tests.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Deserialize;

use super::session::Session;
use super::wire::Request;
use crate::testing::ScriptTests;
use crate::{
    Game, Key, Project, Result, Setup, TerrainOptions, Time, WindowOptions, files, has_display, tell, tell_error,
};

/// The arguments of `launch` and `attach`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Launch {
    program: PathBuf,
    window: Option<bool>,
    frames: Option<u64>,
    input: Option<PathBuf>,
    test: Option<String>,
    stop_on_entry: bool,
    no_debug: bool,
}

/// Logs an outcome's errors, and returns whether it succeeded.
fn report(outcome: Result) -> bool {
    outcome.inspect_err(|error| error.problems().iter().for_each(tell_error)).is_ok()
}

impl Launch {
    pub fn of(request: &Request, default: &Path) -> Result<Self> {
        let launch: Self = request.arguments()?;
        let program = files::locate(if launch.program.as_os_str().is_empty() { default } else { &launch.program })?;
        Ok(Self { program, ..launch })
    }

    /// Runs the game or the tests, and returns whether no script failed. A game in a window shows its errors and
    /// carries on, so they do not count.
    pub fn run(&self, session: &Arc<Session>, setup: Setup) -> Result<bool> {
        if self.stop_on_entry && !self.no_debug {
            session.stop_on_entry();
        }
        let attach = |game: &mut Game| session.attach(&mut game.world, !self.no_debug);
        if let Some(filter) = &self.test {
            let (tests, mut has_passed) = (ScriptTests::open(&self.program, setup)?, true);
            for case in tests.cases(filter)?.iter().take_while(|_| !session.is_ending()) {
                let is_ok = report(tests.run_after(case, attach));
                tell(format_args!("{} {case}", if is_ok { "ok" } else { "FAILED" }));
                has_passed &= is_ok;
            }
            return Ok(has_passed);
        }
        let scene = if self.program.is_dir() { self.program.join(Project::SCENE) } else { self.program.clone() };
        let (project, has_window) =
            (Project::of_scene(&scene)?, self.window.unwrap_or(self.frames.is_none() && has_display()));
        let game = Game::open_after(&scene, TerrainOptions::default(), |game| {
            project.iter().try_for_each(|project| project.prepare_world(&mut game.world))?;
            self.input.iter().try_for_each(|input| game.play_input(input))?;
            has_window.then(|| game.use_player_saves()).transpose()?;
            setup(&mut game.world).and_then(|()| attach(game))
        })?;
        if !has_window {
            return Ok(self.run_without_window(game));
        }
        let title = format!("{} - debugging", project.map_or("Orogen".into(), |project| project.title));
        game.run_with(WindowOptions { title, quit_key: Some(Key::Escape), ..WindowOptions::default() }).map(|()| true)
    }

    /// Runs headless. Without a frame limit, the game is paced to real time.
    fn run_without_window(&self, mut game: Game) -> bool {
        let mut has_passed = report(game.run_frames(0));
        for _ in 0..self.frames.unwrap_or(u64::MAX) {
            if game.world.is_quitting() {
                break;
            }
            let began = Instant::now();
            has_passed &= report(game.step());
            if self.frames.is_none() {
                std::thread::sleep(Duration::from_secs_f64(Time::FRAME).saturating_sub(began.elapsed()));
            }
        }
        report(game.end()) && has_passed
    }
}

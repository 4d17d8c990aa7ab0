//! The text overlay of a window: counters, and errors that the game survives.

use std::path::Path;
use std::time::Duration;

use orogen_core::{Problem, Result, Time, World, files, tell, tell_error};
use orogen_render::{Renderer, ViewMode, check_drawable};
use web_time::Instant;

use crate::host::counters;

#[derive(Default)]
pub(super) struct Notices {
    shows_counters: bool,
    /// The errors on show, each with when it last happened.
    errors: Vec<(Problem, Instant)>,
    text: String,
    /// When the text was put together; `None` if it is out of date.
    written: Option<Instant>,
}

impl Notices {
    const MOST_ERRORS: usize = 20;
    /// How long an error stays on show if it is not in a file that can be edited.
    const LINGER: Duration = Duration::from_secs(10);
    /// The interval between updates of the text. Counters that change faster can't be read.
    const REFRESH: Duration = Duration::from_millis(250);

    /// Shows or hides the counters, and returns whether they are now shown.
    pub fn toggle_counters(&mut self) -> bool {
        self.shows_counters = !self.shows_counters;
        self.written = None;
        self.shows_counters
    }

    /// Prints and shows an error, once however many frames repeat it.
    pub fn note(&mut self, outcome: Result) {
        for problem in outcome.err().iter().flat_map(|error| error.problems()) {
            if let Some((_, when)) = self.errors.iter_mut().find(|(known, _)| known == problem) {
                *when = Instant::now();
                continue;
            }
            tell_error(problem);
            self.errors.drain(..self.errors.len().saturating_sub(Self::MOST_ERRORS));
            self.errors.push((problem.clone(), Instant::now()));
            self.written = None;
        }
    }

    /// Replaces a file's errors with the outcome of its reload. A file's errors stay on show until it is next saved.
    pub fn reloaded(&mut self, file: &Path, outcome: Result) {
        self.errors.retain(|(problem, _)| {
            problem.file.as_deref().is_none_or(|named| files::canonical(named).ok().as_deref() != Some(file))
        });
        self.written = None;
        if outcome.is_ok() {
            tell(format_args!("Reloaded {}", file.display()));
        }
        self.note(outcome);
    }

    /// Clears the shader errors if the world can now be drawn. A shader's error can be fixed in another file, as by
    /// adding a parameter that it lacked.
    pub fn recheck_shaders(&mut self, world: &World) {
        let is_of_shader = |(problem, _): &(Problem, Instant)| {
            problem.file.as_deref().and_then(Path::extension).is_some_and(|it| it.eq_ignore_ascii_case("wgsl"))
        };
        if self.errors.iter().any(is_of_shader) && check_drawable(world).is_ok() {
            self.errors.retain(|error| !is_of_shader(error));
        }
    }

    pub fn text(&mut self, renderer: &Renderer, time: &Time) -> &str {
        if self.written.is_none_or(|written| written.elapsed() >= Self::REFRESH) {
            self.written = Some(Instant::now());
            self.errors.retain(|(problem, when)| {
                problem.file.as_deref().is_some_and(Path::is_file) || when.elapsed() < Self::LINGER
            });
            let view =
                ViewMode::ALL.into_iter().find(|(_, mode)| *mode == renderer.settings.view && *mode != ViewMode::Lit);
            let lines = (self
                .shows_counters
                .then(|| format!("{:.1} FPS, frame {}\n{}", time.fps(), time.frame_count(), counters(renderer)))
                .into_iter())
            .chain(view.map(|(name, _)| format!("view: {name}")))
            .chain(self.errors.iter().map(|(problem, _)| format!("error: {problem}")));
            self.text = lines.collect::<Vec<_>>().join("\n");
        }
        &self.text
    }
}

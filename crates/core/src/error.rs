//! Errors that name the file, the place and the cause.

use std::fmt;
use std::path::{Path, PathBuf};

/// The result of anything in Orogen that can fail.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

pub(crate) const NO_SUCH_FILE: &str = "no such file";

/// One thing that is wrong, and where.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Problem {
    /// The file that holds the fault.
    pub file: Option<PathBuf>,
    /// Line and column in that file, counted from 1. The column is 0 if only the line is known.
    pub position: Option<(usize, usize)>,
    /// The path to the value within the file, such as `objects[2].components.camera.fov`. May be empty.
    pub place: String,
    /// The cause and, where one is known, the fix.
    pub message: String,
}

impl Problem {
    /// A problem that belongs to no file.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}", file.display())?;
            match self.position {
                Some((line, 0)) => write!(f, ":{line}")?,
                Some((line, column)) => write!(f, ":{line}:{column}")?,
                None => {}
            }
            f.write_str(": ")?;
        }
        if !self.place.is_empty() {
            write!(f, "{}: ", self.place)?;
        }
        f.write_str(&self.message)
    }
}

/// One or more [`Problem`]s. Loading a file reports all that it finds, not just the first.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Vec<Problem>);

impl Error {
    /// An error that belongs to no file.
    pub fn new(message: impl Into<String>) -> Self {
        Problem::new(message).into()
    }

    /// An error about `file` as a whole.
    pub fn in_file(file: &Path, message: impl fmt::Display) -> Self {
        Problem { file: Some(file.to_owned()), ..Problem::new(message.to_string()) }.into()
    }

    /// `Ok` if there are no problems, otherwise an error that holds them all.
    pub fn unless_empty(problems: Vec<Problem>) -> Result {
        if problems.is_empty() { Ok(()) } else { Err(Self(problems)) }
    }

    /// Whether any of the problems is a missing file.
    pub fn is_missing_file(&self) -> bool {
        self.0.iter().any(|problem| problem.message.contains(NO_SUCH_FILE))
    }

    /// Logs each problem, and returns the exit code for bad input.
    pub fn exit(&self) -> std::process::ExitCode {
        self.0.iter().for_each(crate::tell_error);
        std::process::ExitCode::FAILURE
    }

    /// Puts `key` in front of each problem's place, making it relative to the enclosing value.
    pub(crate) fn within(mut self, key: crate::field_key::Key) -> Self {
        for Problem { place, .. } in &mut self.0 {
            *place = format!("{key}{}{place}", if place.is_empty() || place.starts_with('[') { "" } else { "." });
        }
        self
    }

    /// Everything that is wrong; never empty.
    pub fn problems(&self) -> &[Problem] {
        &self.0
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lines: Vec<String> = self.0.iter().map(Problem::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

// `fn main() -> Result` prints its error with `Debug`, and a player should be able to read it.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

impl serde::ser::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message.to_string())
    }
}

impl serde::de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message.to_string())
    }
}

/// Returns a hint to append to a message about an unknown name: the nearest known name, or else a short list of them
/// all. The hint starts with `; `, or is empty if there is nothing useful to say.
pub fn suggest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LONGEST_NAME: usize = 200;
    const LONGEST_LIST: usize = 24;

    let mut known: Vec<&str> = known.into_iter().collect();
    known.sort_unstable();
    known.dedup();
    let wanted = unknown.to_lowercase();
    let nearest = known
        .iter()
        .filter(|name| name.len().max(wanted.len()) <= LONGEST_NAME)
        .map(|name| (strsim::osa_distance(&wanted, &name.to_lowercase()), name))
        .min()
        .filter(|(edits, _)| *edits <= wanted.chars().count().div_ceil(3));
    match nearest {
        Some((_, name)) => format!("; did you mean `{name}`?"),
        None if known.is_empty() || known.len() > LONGEST_LIST => String::new(),
        None => format!("; expected one of `{}`", known.join("`, `")),
    }
}

/// The message of a panic that was caught.
pub fn panic_message(payload: &(dyn std::any::Any + Send)) -> &str {
    payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied()).unwrap_or("no message")
}

/// Adds a problem to a list of warnings or failures, unless it is a duplicate. The list is capped, in case nobody
/// collects it.
pub(crate) fn push_report(reports: &mut Vec<Problem>, problem: Problem) {
    const MOST: usize = 100;
    if reports.len() < MOST && !reports.contains(&problem) {
        reports.push(problem);
    }
}

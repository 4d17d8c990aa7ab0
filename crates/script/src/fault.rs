//! The error type of bindings, and finding the file and line of errors that come out of Luau.

use std::path::{Path, PathBuf};

use mlua::Value;
use orogen_core::{Error, Problem};

use crate::chunks::ChunkNames;

/// Luau's message for running out of memory.
pub(crate) const NO_MEMORY: &str = "not enough memory";

/// The error of a binding. It lets `?` convert mlua's errors, the engine's errors and plain messages.
pub(crate) struct Fault(Box<mlua::Error>);

pub(crate) type Outcome<T = ()> = Result<T, Fault>;

impl From<mlua::Error> for Fault {
    fn from(error: mlua::Error) -> Self {
        Self(Box::new(error))
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        mlua::Error::external(error).into()
    }
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Error::from(problem).into()
    }
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        mlua::Error::RuntimeError(message).into()
    }
}

impl From<&str> for Fault {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

impl From<Fault> for mlua::Error {
    fn from(fault: Fault) -> Self {
        *fault.0
    }
}

impl Fault {
    /// The cause, for a fault that has not passed through Luau.
    pub fn problem(&self) -> Problem {
        self.located(&ChunkNames::default())
    }

    /// The cause, with its file and line if it names them.
    pub fn located(&self, chunks: &ChunkNames) -> Problem {
        of_error(&self.0, chunks)
    }
}

/// Sets a problem's file and line, unless it has a file. Luau does not report columns.
pub(crate) fn at(mut problem: Problem, place: Option<(PathBuf, usize)>) -> Problem {
    if let (None, Some((file, line))) = (&problem.file, place) {
        (problem.file, problem.position) = (Some(file), Some((line, 0)));
    }
    problem
}

/// Returns a problem if a protected call's error shows that its handler had no memory or stack to run in.
pub(crate) fn unhandled(error: &Value) -> Option<Problem> {
    let text = error.as_string()?;
    let cause = if *text == NO_MEMORY { NO_MEMORY } else { "stack overflow" };
    (*text == NO_MEMORY || *text == "error in error handling").then(|| Problem::new(cause))
}

/// Splits `CHUNK:LINE: REST`.
fn split_place<'a>(text: &'a str, chunks: &ChunkNames) -> Option<((PathBuf, usize), &'a str)> {
    const LONGEST_NAME: usize = 4096;

    text.match_indices(':').take_while(|(colon, _)| *colon < LONGEST_NAME).find_map(|(colon, _)| {
        let (file, (line, rest)) = (chunks.file(&text[..colon])?, text[colon + 1..].split_once(':')?);
        Some(((file, line.parse().ok()?), rest.trim_start()))
    })
}

fn first_place(traceback: &str, chunks: &ChunkNames) -> Option<(PathBuf, usize)> {
    traceback.lines().find_map(|line| Some(split_place(line.trim_start(), chunks)?.0))
}

pub(crate) fn of_text(text: &str, chunks: &ChunkNames) -> Problem {
    let (mut message, traceback) = text.split_once("\nstack traceback:").unwrap_or((text, ""));
    // An error that was caught and raised again has one location prefix for each time. The innermost is its origin.
    let mut place = first_place(traceback, chunks);
    while let Some((inner, rest)) = split_place(message, chunks) {
        (place, message) = (Some(inner), rest);
    }
    let is_vector = message.starts_with("attempt to index vector with");
    let hint = if is_vector { "; a vector has `x`, `y` and `z`, and they cannot be set: make another" } else { "" };
    at(Problem::new(format!("{message:.2000}{hint}")), place)
}

pub(crate) fn of_error(error: &mlua::Error, chunks: &ChunkNames) -> Problem {
    match error {
        mlua::Error::CallbackError { cause, traceback } => at(of_error(cause, chunks), first_place(traceback, chunks)),
        mlua::Error::RuntimeError(text) | mlua::Error::MemoryError(text) => of_text(text, chunks),
        mlua::Error::BadArgument { cause, .. } => of_error(cause, chunks),
        mlua::Error::FromLuaConversionError { from, to, .. } => {
            let wanted = match to.as_str() {
                "f32" | "f64" => "a number".to_owned(),
                "u8" | "u32" | "u64" | "usize" | "i64" => "a whole number that is not negative".to_owned(),
                other => format!("a {}", other.to_lowercase()),
            };
            Problem::new(format!("expected {wanted}, found {}", from.replace("lightuserdata", "an object")))
        }
        other => match other.downcast_ref::<Error>().map(Error::problems) {
            Some([only]) if only.position.is_some() && only.file.as_deref().is_some_and(is_luau) => only.clone(),
            _ => Problem::new(other.to_string()),
        },
    }
}

pub(crate) fn is_luau(file: &Path) -> bool {
    matches!(orogen_core::files::extension(file).as_str(), "luau" | "lua")
}

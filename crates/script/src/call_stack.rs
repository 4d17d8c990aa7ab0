//! Call stacks for error messages.

use std::path::PathBuf;

use mlua::{Lua, Thread, Value};
use orogen_core::Problem;

use crate::fault::{at, of_error, of_text};
use crate::values::kind_of;
use crate::vm::Vm;

/// What each line of a call stack starts with, in a problem's message.
const FRAME: &str = "\n    in ";

/// A stack frame of a script's function.
#[derive(PartialEq)]
struct Frame {
    chunk: String,
    file: PathBuf,
    line: usize,
    function: Option<String>,
}

/// Returns the script frames among the running coroutine's innermost `depth` levels, innermost first.
fn frames(lua: &Lua, depth: usize) -> impl Iterator<Item = Frame> {
    let vm = Vm::of(lua);
    let frames = (0..depth).map_while(move |level| {
        lua.inspect_stack(level, |frame| {
            let chunk = frame.source().source?.strip_prefix('=')?.to_owned();
            let (file, line) = vm.chunks.file(&chunk).zip(frame.current_line())?;
            Some(Frame { chunk, file, line, function: frame.names().name.map(|name| name.into_owned()) })
        })
    });
    frames.flatten()
}

/// The file and line of the innermost script that is running.
pub(crate) fn caller(lua: &Lua) -> Option<(PathBuf, usize)> {
    frames(lua, 64).next().map(|frame| (frame.file, frame.line))
}

/// The file and line at which a coroutine waits.
pub(crate) fn place_of(vm: &Vm, thread: &Thread) -> Option<(PathBuf, usize)> {
    let mut frames = crate::debug::raw::frames(thread, 64).into_iter();
    frames.find_map(|frame| Some((vm.chunks.file(&frame.chunk)?, frame.line)))
}

/// A problem's message without its call stack.
pub(crate) fn cause_of(problem: &Problem) -> &str {
    problem.message.split(FRAME).next().unwrap_or_default()
}

/// Adds the current call stack to a problem's message, unless the message has one.
pub(crate) fn with_call_stack(lua: &Lua, problem: Problem) -> Problem {
    if problem.message.contains(FRAME) { problem } else { with_callers(lua, problem) }
}

/// Appends the running coroutine's frames to a problem's call stack. Recursion is folded into one line, and the middle
/// of a deep stack is left out.
pub(crate) fn with_callers(lua: &Lua, mut problem: Problem) -> Problem {
    /// Above Luau's limit on nested calls.
    const DEEPEST: usize = 25_000;
    const AT_EACH_END: usize = 10;

    let frames: Vec<_> = frames(lua, DEEPEST).collect();
    // A single unnamed frame would only repeat the problem's file and line.
    if matches!(&frames[..], [Frame { function: None, .. }]) && !problem.message.contains(FRAME) {
        return problem;
    }
    let line = |same: &[Frame]| {
        let Frame { chunk, line, function, .. } = &same[0];
        let function = function.as_ref().map_or("an unnamed function or the top level".into(), |it| format!("`{it}`"));
        let times = if same.len() > 1 { format!(" ({} times)", same.len()) } else { String::new() };
        format!("{FRAME}{function}, {chunk}:{line}{times}")
    };
    let mut lines: Vec<_> = frames.chunk_by(PartialEq::eq).map(line).collect();
    if lines.len() > 2 * AT_EACH_END + 1 {
        let middle = AT_EACH_END..lines.len() - AT_EACH_END;
        lines.splice(middle.clone(), [format!("{FRAME}{} more calls", middle.len())]);
    }
    problem.message.extend(lines);
    problem
}

/// Converts a raised value to a problem. Call this from an error handler, while the error's stack still exists.
pub(crate) fn raised(lua: &Lua, error: &Value) -> Problem {
    let chunks = &Vm::of(lua).chunks;
    let problem = match error {
        Value::Error(error) => of_error(error, chunks),
        Value::String(text) => of_text(&text.to_string_lossy(), chunks),
        other => Problem::new(format!("the script raised {} as an error; raise a string", kind_of(other))),
    };
    at(problem, caller(lua))
}

//! Chunk names, by which Luau knows script files, and call stacks for error messages.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use mlua::{Lua, Thread};
use orogen_core::Problem;

use crate::vm::{Vm, lock};

/// What each line of a call stack starts with, in a problem's message.
const FRAME: &str = "\n    in ";

/// The chunk names of one state. A chunk name is the file's name, with just enough parent folders to be unique. So
/// neither the strings in the heap nor the errors that a script catches depend on where the project is.
#[derive(Default)]
pub(crate) struct ChunkNames(Mutex<BTreeMap<String, PathBuf>>);

impl ChunkNames {
    /// Returns the chunk name of the file at an absolute path, assigning one on first use.
    pub fn name(&self, file: &Path) -> String {
        let (mut files, mut name) = (lock(&self.0), String::new());
        for part in file.iter().rev() {
            name = format!("{}{}{name}", part.to_string_lossy(), if name.is_empty() { "" } else { "/" });
            if files.entry(name.clone()).or_insert_with(|| file.to_owned()) == file {
                break;
            }
        }
        name
    }

    /// Returns the file that has this chunk name. The engine's built-in Luau code has no file.
    pub fn file(&self, name: &str) -> Option<PathBuf> {
        lock(&self.0).get(name).cloned()
    }
}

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

//! Handlers for the editor's requests.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::session::Session;
use super::wire::Request;
use crate::{Error, Result, ScriptFrame, ScriptInspector, ScriptVariable};

/// All scripts are one thread to the editor.
pub(super) const THREAD: u32 = 1;

/// Whether the editor numbers lines and columns from 1.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Numbering {
    lines_start_at1: Option<bool>,
    columns_start_at1: Option<bool>,
}

#[derive(Deserialize)]
struct SetBreakpoints {
    source: Source,
    #[serde(default)]
    breakpoints: Vec<Breakpoint>,
}

#[derive(Deserialize)]
struct Source {
    path: PathBuf,
}

#[derive(Deserialize)]
struct Breakpoint {
    line: u32,
    condition: Option<String>,
}

/// The arguments of the other requests. A frame's id is its place in the stack, from 1.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Arguments {
    filters: Vec<String>,
    frame_id: Option<usize>,
    start_frame: usize,
    levels: usize,
    variables_reference: usize,
    expression: String,
}

impl Session {
    /// What to add to the editor's lines to get Luau's, and the editor's first column.
    fn offsets(&self) -> (usize, usize) {
        let numbering = self.numbering.get().copied().unwrap_or_default();
        ((numbering.lines_start_at1 == Some(false)).into(), (numbering.columns_start_at1 != Some(false)).into())
    }

    /// Answers a request that needs no game, and gives `None` for any other.
    pub(super) fn configure(&self, request: &Request) -> Option<Result<Value>> {
        Some(match request.command.as_str() {
            "initialize" => request.arguments().map(|numbering| {
                self.numbering.get_or_init(|| numbering);
                json!({
                    "supportsConfigurationDoneRequest": true,
                    "supportsConditionalBreakpoints": true,
                    "supportsEvaluateForHovers": true,
                    "supportsTerminateRequest": true,
                    "exceptionBreakpointFilters": [{"filter": "errors", "label": "Uncaught errors", "default": true}],
                })
            }),
            "setBreakpoints" => request.arguments().map(|arguments| self.set_breakpoints(arguments)),
            "setExceptionBreakpoints" => request.arguments().map(|Arguments { filters, .. }| {
                self.debugger.stop_at_errors(!filters.is_empty());
                json!({})
            }),
            "threads" => Ok(json!({"threads": [{"id": THREAD, "name": "Scripts"}]})),
            "pause" => Ok(json!({})),
            _ => return None,
        })
    }

    fn set_breakpoints(&self, SetBreakpoints { source, breakpoints }: SetBreakpoints) -> Value {
        let (offset, _) = self.offsets();
        let own = |it: Breakpoint| (it.line as usize + offset, it.condition.filter(|text| !text.trim().is_empty()));
        let placed = self.debugger.set_breakpoints(&source.path, &Vec::from_iter(breakpoints.into_iter().map(own)));
        let answer = |placed: Result<usize>| match placed {
            Ok(line) => json!({"verified": true, "line": line - offset}),
            Err(error) => json!({"verified": false, "message": error.to_string()}),
        };
        json!({"breakpoints": Vec::from_iter(placed.into_iter().map(answer))})
    }
}

/// Answers a request about the scripts' state. While they run, there is no stack, and no value can be expanded.
pub(super) fn inspect(
    session: &Session,
    request: &Request,
    inspector: &mut ScriptInspector,
    is_stopped: bool,
) -> Result<Value> {
    let arguments: Arguments = request.arguments()?;
    let frame = arguments.frame_id.filter(|_| is_stopped).and_then(|id| id.checked_sub(1));
    Ok(match request.command.as_str() {
        "stackTrace" => {
            let (frames, (offset, column)) = (inspector.frames(), session.offsets());
            let describe = |(place, ScriptFrame { function, file, line }): (usize, &ScriptFrame)| {
                let name = file.file_name().unwrap_or_default().to_string_lossy();
                json!({
                    "id": place + 1,
                    "name": function.as_deref().unwrap_or("(unnamed)"),
                    "source": {"name": name, "path": file.to_string_lossy()},
                    "line": line - offset,
                    "column": column,
                })
            };
            let count = if arguments.levels == 0 { frames.len() } else { arguments.levels };
            let wanted = frames.iter().enumerate().skip(arguments.start_frame).take(count);
            json!({"stackFrames": Vec::from_iter(wanted.map(describe)), "totalFrames": frames.len()})
        }
        "scopes" => {
            let describe =
                |(name, reference)| json!({"name": name, "variablesReference": reference, "expensive": false});
            json!({"scopes": inspector.scopes(frame.unwrap_or(usize::MAX))?.map(describe)})
        }
        "variables" => {
            let describe =
                |it: ScriptVariable| json!({"name": it.name, "value": it.value, "variablesReference": it.reference});
            json!({"variables": Vec::from_iter(inspector.variables(arguments.variables_reference)?.into_iter().map(describe))})
        }
        "evaluate" => {
            let result = inspector.evaluate(frame, &arguments.expression)?;
            json!({"result": result.value, "variablesReference": if is_stopped { result.reference } else { 0 }})
        }
        "continue" | "terminate" => json!({}),
        "next" | "stepIn" | "stepOut" => return Err(Error::new("the game is running; pause it first")),
        other => return Err(Error::new(format!("the request `{other:.80}` is not supported here"))),
    })
}

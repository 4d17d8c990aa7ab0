//! The protocol's messages: JSON after a `Content-Length` header.

use std::io::{BufRead, Read, Write};
use std::sync::{Mutex, PoisonError};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{Error, Result};

#[derive(Deserialize)]
pub(super) struct Request {
    seq: i64,
    #[serde(default)]
    pub command: String,
    #[serde(default)]
    arguments: Value,
}

impl Request {
    const LONGEST_HEADER: u64 = 200;
    const LARGEST: usize = 16 << 20;

    /// Reads the next request. Returns `None` once the editor has disconnected.
    pub fn read(input: &mut impl BufRead) -> Result<Option<Self>> {
        let unfit = |what: &str| Error::new(format!("the editor does not speak the Debug Adapter Protocol: {what}"));
        let mut length = None;
        loop {
            let mut line = Vec::new();
            if input.take(Self::LONGEST_HEADER).read_until(b'\n', &mut line).unwrap_or(0) == 0 {
                return Ok(None);
            }
            let line = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
            match line.split_once(':') {
                None if line.is_empty() => break,
                Some(("content-length", value)) => length = value.trim().parse::<usize>().ok(),
                Some(("content-type", _)) => {}
                // Rejecting other headers also keeps a web page from smuggling requests in the body of an HTTP request.
                _ => return Err(unfit("a message starts with `Content-Length`")),
            }
        }
        let length = length.filter(|length| *length <= Self::LARGEST);
        let mut body = vec![0; length.ok_or_else(|| unfit("a message needs a length of at most 16 MiB"))?];
        if input.read_exact(&mut body).is_err() {
            return Ok(None);
        }
        serde_json::from_slice(&body).map_err(|error| unfit(&error.to_string()))
    }

    pub fn arguments<T: DeserializeOwned>(&self) -> Result<T> {
        let arguments = if self.arguments.is_null() { json!({}) } else { self.arguments.clone() };
        serde_json::from_value(arguments).map_err(|error| Error::new(format!("`{}`: {error}", self.command)))
    }
}

/// The stream to the editor, and the number of messages sent.
pub(super) struct Output(Mutex<(Box<dyn Write + Send>, u64)>);

impl Output {
    pub fn new(writer: impl Write + Send + 'static) -> Self {
        Self(Mutex::new((Box::new(writer), 0)))
    }

    pub fn event(&self, event: &str, body: Value) {
        self.send(json!({"type": "event", "event": event, "body": body}));
    }

    pub fn respond(&self, request: &Request, outcome: Result<Value>) {
        let Request { seq, command, .. } = request;
        let mut message =
            json!({"type": "response", "request_seq": seq, "command": command, "success": outcome.is_ok()});
        match outcome {
            Ok(body) => message["body"] = body,
            Err(error) => (message["message"], message["body"]) = (error.to_string().into(), json!({})),
        }
        self.send(message);
    }

    /// Write errors are ignored, because the reading thread detects a disconnect.
    fn send(&self, mut message: Value) {
        let (writer, count) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *count += 1;
        message["seq"] = (*count).into();
        let text = message.to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{text}", text.len());
        drop(writer.write_all(framed.as_bytes()).and_then(|()| writer.flush()));
    }
}

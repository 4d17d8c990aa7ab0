//! A JSON document, and values that know their position in its text.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_path_to_error::Segment;

use super::{Shape, split};
use crate::{AssetFile, Error, Problem, Result, files};

/// After this many problems in one file, the rest are left out.
const MAX_PROBLEMS: usize = 100;

/// A JSON text and the problems found in it so far.
pub struct Document {
    file: Option<PathBuf>,
    text: String,
    /// Each problem's place and message, by byte offset. Only the first problem at an offset is kept.
    problems: RefCell<BTreeMap<usize, (String, String)>>,
}

impl Document {
    /// Reads a file's text from its source.
    pub fn read(file: &AssetFile) -> Result<Self> {
        Ok(Self::in_file(file, file.read_text()?))
    }

    /// Reads a file's text from disk.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::in_file(path, files::read_text(path)?))
    }

    /// Makes a document from text that was read from `path`.
    pub fn in_file(path: &Path, text: String) -> Self {
        Self { file: Some(path.to_owned()), ..Self::new(text) }
    }

    /// Makes a document from text that has no file.
    pub fn new(text: String) -> Self {
        Self { file: None, text, problems: RefCell::default() }
    }

    /// The file that the document came from.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// Parses the whole text as one value, or returns its first syntax error.
    pub fn root(&self) -> Result<Node<'_>> {
        self.parse(&self.text).ok_or_else(|| self.finish().expect_err("a syntax error was reported"))
    }

    /// Parses each line that is not blank as one value: the JSON Lines format. Invalid lines are reported.
    pub fn lines(&self) -> impl Iterator<Item = Node<'_>> {
        let lines = self.text.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
        lines.take_while(|_| !self.is_full()).filter_map(|line| self.parse(line))
    }

    fn parse<'a>(&'a self, text: &'a str) -> Option<Node<'a>> {
        let error = match serde_json::from_str::<&RawValue>(text) {
            Ok(raw) => return Some(Node { document: self, text: raw.get(), parent: None, step: Step::Root }),
            Err(error) => error,
        };
        let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = text.floor_char_boundary(line_start + error.column().saturating_sub(1));
        let (before, rest) = text.split_at(at);
        let cause = if text.trim().is_empty() {
            "it is empty".into()
        } else if ["NaN", "Infinity"].iter().any(|word| rest.trim_start_matches('-').starts_with(word)) {
            "numbers must be finite".into()
        } else if rest.starts_with(['}', ']']) && before.trim_end().ends_with(',') {
            "remove the comma before this bracket".into()
        } else if rest.starts_with("//") || rest.starts_with("/*") {
            "JSON has no comments".into()
        } else if without_position(&error) == "invalid escape" {
            r"invalid escape; in a path, write `/` or `\\` for `\`".into()
        } else if error.is_eof() || (rest.len() == 1 && without_position(&error) == "invalid number") {
            format!("{}; it is truncated, or a bracket or a quote is not closed", without_position(&error))
        } else {
            without_position(&error)
        };
        self.report(rest, String::new(), format!("invalid JSON: {cause}"));
        None
    }

    fn offset_of(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    fn report(&self, at: &str, place: String, message: String) {
        if !self.is_full() {
            self.problems.borrow_mut().entry(self.offset_of(at)).or_insert((place, message));
        }
    }

    /// Whether so many problems were found that looking for more is pointless.
    pub fn is_full(&self) -> bool {
        self.problems.borrow().len() >= MAX_PROBLEMS
    }

    fn problem(&self, offset: usize, place: &str, message: &str) -> Problem {
        let before = &self.text[..offset];
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        let position = (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1);
        Problem { file: self.file.clone(), position: Some(position), place: place.into(), message: message.into() }
    }

    /// Returns an error with every reported problem, in text order, or `Ok` if there is none.
    pub fn finish(&self) -> Result {
        let found = self.problems.borrow();
        let mut problems: Vec<_> =
            found.iter().map(|(&at, (place, message))| self.problem(at, place, message)).collect();
        if self.is_full() {
            problems.push(Problem {
                file: self.file.clone(),
                ..Problem::new(format!("stopped after {MAX_PROBLEMS} problems"))
            });
        }
        Error::unless_empty(problems)
    }
}

/// serde_json's message without its position, which counts from the start of a fragment.
fn without_position(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let suffix = format!(" at line {} column {}", error.line(), error.column());
    message.strip_suffix(&suffix).unwrap_or(&message).to_owned()
}

/// The six kinds of JSON value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "these are JSON's own names")]
pub enum Kind {
    Null,
    Boolean,
    Number,
    String,
    Array,
    Object,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Null => "null",
            Self::Boolean => "true or false",
            Self::Number => "a number",
            Self::String => "a string",
            Self::Array => "a list",
            Self::Object => "an object",
        })
    }
}

#[derive(Clone)]
enum Step<'a> {
    Root,
    Key(Cow<'a, str>),
    Index(usize),
}

/// One value of a [`Document`].
#[derive(Clone)]
pub struct Node<'a> {
    document: &'a Document,
    text: &'a str,
    parent: Option<&'a Node<'a>>,
    step: Step<'a>,
}

impl<'a> Node<'a> {
    /// The value as it is written.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The value's key in the object that holds it, or an empty string if there is none.
    pub fn key(&self) -> &str {
        if let Step::Key(key) = &self.step { key } else { "" }
    }

    /// What kind of value it is.
    pub fn kind(&self) -> Kind {
        match self.text.as_bytes().first() {
            Some(b'{') => Kind::Object,
            Some(b'[') => Kind::Array,
            Some(b'"') => Kind::String,
            Some(b't' | b'f') => Kind::Boolean,
            Some(b'n') => Kind::Null,
            _ => Kind::Number,
        }
    }

    fn expect(&self, kind: Kind) -> bool {
        if self.kind() != kind {
            self.report(format!("expected {kind}, found {}", self.kind()));
        }
        self.kind() == kind
    }

    fn child(&'a self, step: Step<'a>, text: &'a str) -> Node<'a> {
        Node { document: self.document, text, parent: Some(self), step }
    }

    /// The items of a list. Any other kind of value is reported as a problem, and has no items.
    pub fn items(&'a self) -> impl Iterator<Item = Node<'a>> {
        let items = split::parts(if self.expect(Kind::Array) { self.text } else { "[]" });
        let items = items.take_while(|_| !self.document.is_full());
        items.enumerate().map(|(index, text)| self.child(Step::Index(index), text))
    }

    /// The fields of an object, in order. Any other kind of value is reported as a problem, and has no fields. A
    /// duplicate key is reported too, where most JSON readers would silently keep one value.
    pub fn fields(&'a self) -> Vec<Node<'a>> {
        /// Up to this many fields, comparing is quicker than hashing.
        const FEW: usize = 16;

        let (mut fields, mut later_keys) = (Vec::<Node>::new(), FxHashSet::default());
        for field in self.expect(Kind::Object).then(|| self.all_fields()).into_iter().flatten() {
            let is_repeated = fields.iter().take(FEW).any(|earlier| earlier.key() == field.key())
                || (fields.len() >= FEW && !later_keys.insert(field.key().to_owned()));
            if is_repeated {
                field.report(format!("`{}` is given twice; remove one", field.key()));
            } else {
                fields.push(field);
            }
        }
        fields
    }

    /// The fields of an object, including duplicates.
    fn all_fields(&'a self) -> impl Iterator<Item = Node<'a>> {
        let mut parts = split::parts(self.text);
        std::iter::from_fn(move || {
            let key = unquoted(parts.next()?).map_err(|error| self.report(without_position(&error))).ok()?;
            Some(self.child(Step::Key(key), parts.next()?))
        })
    }

    /// The first field with this key, if this is an object that has one.
    pub fn field(&'a self, key: &str) -> Option<Node<'a>> {
        (self.kind() == Kind::Object).then(|| self.all_fields().find(|field| field.key() == key))?
    }

    fn place(&self) -> String {
        let outer = self.parent.map(Node::place).unwrap_or_default();
        match &self.step {
            Step::Root => outer,
            Step::Index(index) => format!("{outer}[{index}]"),
            Step::Key(key) if outer.is_empty() => key.to_string(),
            Step::Key(key) => format!("{outer}.{key}"),
        }
    }

    /// Records a problem with this value in its document.
    pub fn report(&self, message: impl fmt::Display) {
        self.document.report(self.text, self.place(), message.to_string());
    }

    /// Like [`report`](Self::report), but at the field with this key if there is one.
    pub fn report_at(&self, key: &str, message: impl fmt::Display) {
        self.field(key).as_ref().unwrap_or(self).report(message);
    }

    /// Whether a problem has been recorded with this value or a part of it.
    pub fn has_problems(&self) -> bool {
        let start = self.document.offset_of(self.text);
        self.document.problems.borrow().range(start..start + self.text.len()).next().is_some()
    }

    /// Makes a problem located at this value without recording it, for use as a warning.
    pub fn problem(&self, message: &str) -> Problem {
        self.document.problem(self.document.offset_of(self.text), &self.place(), message)
    }

    /// The value as a `T`, or `None` after reporting what is wrong with it.
    pub fn read<T: DeserializeOwned>(&self, shape: &Shape) -> Option<T> {
        self.read_checked(shape, |_| Ok(()))
    }

    /// Like [`read`](Self::read), but also reports an error from `check`.
    pub fn read_checked<T: DeserializeOwned>(&self, shape: &Shape, check: fn(&T) -> Result<(), String>) -> Option<T> {
        let sound = shape.check(self);
        // Run serde even after a problem, because only it finds names and files that don't exist.
        let parse = |text: &str| serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text));
        let value = match super::with_whole_numbers(self.text, parse) {
            Ok(value) => value,
            Err(error) => {
                let message = without_position(error.inner());
                if sound || !super::check::is_about_form(&message) {
                    self.report_below(&error.path().iter().collect::<Vec<_>>(), &message);
                }
                return None;
            }
        };
        (sound && check(&value).map_err(|message| self.report(message)).is_ok()).then_some(value)
    }

    fn report_below(&self, path: &[&Segment], message: &str) {
        let child = match path.first() {
            Some(Segment::Map { key } | Segment::Enum { variant: key }) => self.field(key),
            Some(Segment::Seq { index }) if self.kind() == Kind::Array => self.items().nth(*index),
            _ => None,
        };
        match child {
            Some(child) => child.report_below(&path[1..], message),
            None => self.report(message),
        }
    }
}

/// Strips the quotes from a JSON string and decodes its escapes.
pub(super) fn unquoted(text: &str) -> serde_json::Result<Cow<'_, str>> {
    if text.bytes().any(|byte| byte == b'\\') {
        serde_json::from_str::<String>(text).map(Cow::Owned)
    } else {
        Ok(text[1..text.len() - 1].into())
    }
}

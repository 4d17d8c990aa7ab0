//! Errors in an animator, and their locations in its scene file.

use std::fmt;
use std::path::Path;

use orogen_core::json::Document;
use orogen_core::{ObjectRef, Problem};
use orogen_scene::{FileId, Scenes};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fault {
    /// The path from the animator to the faulty value. It may be empty.
    place: String,
    message: String,
}

pub(crate) type Checked<T = ()> = Result<T, Fault>;

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self { place: String::new(), message: message.into() }
    }

    /// Formats the fault so that it can follow the name of a component.
    pub fn after_name(&self) -> String {
        format!("{}{self}", if self.place.is_empty() { "" } else { "." })
    }

    /// Converts the fault to a problem of the animator on `object`, with the scene file if the object came from one.
    pub fn on(&self, object: ObjectRef, with_line: bool) -> Problem {
        let origin = object.get::<FileId>();
        let mut files = object.world.scene_files().into_iter();
        let file = files.find(|(scene, _)| Some(*scene) == origin.and_then(FileId::scene)).map(|(_, file)| file);
        let id = origin.and_then(FileId::id).filter(|_| with_line);
        let found = file.as_deref().zip(id).and_then(|(file, id)| self.find(file, id));
        let mut problem = found.unwrap_or_else(|| Problem {
            file,
            place: format!("{}: animator", object.describe()),
            ..Problem::new(&self.message)
        });
        if !self.place.is_empty() {
            problem.place = format!("{}.{}", problem.place, self.place);
        }
        problem
    }

    /// Finds the fault's line by reading the file again. This is needed because the clips are known only after the
    /// whole object is loaded.
    fn find(&self, file: &Path, id: &str) -> Option<Problem> {
        let document = Document::open(file).ok()?;
        let root = document.root().ok()?;
        let (list, quoted) = (root.field("objects")?, format!("\"{id}\""));
        let object = list.items().find(|object| object.field("id").is_some_and(|id| id.text() == quoted))?;
        let components = object.field("components")?;
        let animator = components.field("animator")?;
        let problem = animator.problem(&self.message);
        let field = self.place.split(['.', '[']).next().and_then(|key| animator.field(key));
        Some(Problem { position: field.map_or(problem.position, |field| field.problem("").position), ..problem })
    }
}

/// A fault with no path starts with a colon, so that it can follow the name of an object.
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.message)
    }
}

/// Builds a fault's path, from the innermost step outwards.
pub(crate) trait FaultPath: Sized {
    fn at(self, step: impl fmt::Display) -> Self;

    fn at_item(self, list: &str, index: usize) -> Self {
        self.at(format_args!("{list}[{index}]"))
    }

    /// Layer 0 is the animator itself.
    fn in_layer(self, layer: usize) -> Self {
        if layer == 0 { self } else { self.at_item("layers", layer - 1) }
    }
}

impl<T> FaultPath for Checked<T> {
    fn at(self, step: impl fmt::Display) -> Self {
        self.map_err(|Fault { place, message }| Fault {
            place: if place.is_empty() { step.to_string() } else { format!("{step}.{place}") },
            message,
        })
    }
}

pub(crate) fn require(holds: bool, message: &str) -> Checked {
    if holds { Ok(()) } else { Err(Fault::new(message)) }
}

pub(crate) fn finite(number: f32) -> Checked {
    if number.is_finite() { Ok(()) } else { Err(Fault::new(format!("it must be a finite number, not {number}"))) }
}

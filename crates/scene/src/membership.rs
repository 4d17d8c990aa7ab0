//! The components that say which scene an object belongs to, and whether it is saved and unloaded with that scene.

use orogen_core::Component;

/// Identifies one loaded instance of a scene file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SceneId(pub(crate) u64);

impl SceneId {
    /// An id that no loaded scene has.
    pub(crate) const NONE: Self = Self(0);
}

/// The scene that an object came from, and its `id` there. Add one to give an object an id.
#[derive(Clone, Debug, PartialEq)]
pub struct FileId {
    pub(crate) scene: Option<SceneId>,
    pub(crate) id: Option<String>,
}

impl FileId {
    /// An id for an object made in code.
    pub fn new(id: &str) -> Self {
        Self { scene: None, id: Some(id.to_owned()) }
    }

    /// The object's `id`.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The scene that it was loaded with.
    pub fn scene(&self) -> Option<SceneId> {
        self.scene
    }
}

impl orogen_core::Keyed for FileId {
    fn key(&self) -> Option<&str> {
        self.id()
    }
}

impl Component for FileId {
    const SAVED: bool = false;
    const CLONED: bool = false;
}

/// Keeps its object and the object's descendants when scenes are switched or unloaded. If the object's parent is
/// destroyed, the object becomes a root and keeps its world transform.
#[derive(Clone, Copy, Debug)]
pub struct KeepAcrossScenes;

impl Component for KeepAcrossScenes {
    const SAVED: bool = false;
}

/// Leaves its object and the object's descendants out of saved scenes.
#[derive(Clone, Copy, Debug)]
pub struct Unsaved;

impl Component for Unsaved {
    const SAVED: bool = false;
}

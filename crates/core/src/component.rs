//! What can be attached to an object.

use crate::Object;
use crate::behaviour::Runner;

/// Data attached to an object; at most one of each type. Every [`Behaviour`](crate::Behaviour) is
/// a component already.
///
/// To use one in scene files, derive `Serialize`, `Deserialize`, `JsonSchema` and [`Reflect`](crate::Reflect), and call
/// [`World::register`](crate::World::register).
///
/// ```
/// use orogen_core::{Component, World};
///
/// #[derive(Clone)]
/// struct Health(f32);
/// impl Component for Health {}
///
/// let mut world = World::new();
/// let player = world.spawn("player").with(Health(100.0)).id();
/// assert_eq!(world.get::<Health>(player).unwrap().0, 100.0);
/// ```
#[diagnostic::on_unimplemented(note = "add `impl Component for {Self} {{}}`, or implement `Behaviour` for it")]
pub trait Component: Clone + Send + Sync + 'static {
    /// Whether the component is saved with a scene. If this is true and the type is not registered, saving fails
    /// instead of losing the component.
    const SAVED: bool = true;

    /// Whether the component is copied when its object is cloned.
    const CLONED: bool = true;

    #[doc(hidden)]
    const RUNNER: Option<Runner> = None;

    /// Validates the fields as a whole. It is called when a scene is loaded or saved.
    fn check(&self) -> Result<(), String> {
        Ok(())
    }

    /// Validates the component after a script has changed the single value at `path`. The component passed
    /// [`check`](Self::check) before the change, and the new value fits its schema. Override this if the full check is
    /// slow.
    fn check_field(&self, _path: &[crate::reflect::Key]) -> Result<(), String> {
        self.check()
    }

    /// Runs right after the component is added to an object. It does not run when the object is cloned.
    fn on_add(_me: &mut Object) {}

    /// Takes over any `#[serde(skip)]` state from `old` when the component is rebuilt from its saved fields. That
    /// happens when a script sets a list or a table, and when the inspector makes an edit.
    fn keep_unsaved(&mut self, _old: &mut Self) {}
}

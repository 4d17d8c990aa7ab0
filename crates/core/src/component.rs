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
    /// Whether it belongs in a saved scene. Saving fails, rather than lose it, if this is true
    /// and the type is not registered.
    const SAVED: bool = true;

    /// Whether a clone of the object gets a clone of it.
    const CLONED: bool = true;

    #[doc(hidden)]
    const RUNNER: Option<Runner> = None;

    /// Says what is wrong with the fields taken together. Loading and saving a scene call it.
    fn check(&self) -> Result<(), String> {
        Ok(())
    }

    /// [`check`](Self::check), for one that passed it before a script changed the value at `path`, which has no parts and
    /// is within its schema. Override it where the whole check is slow.
    fn check_field(&self, _path: &[crate::reflect::Key]) -> Result<(), String> {
        self.check()
    }

    /// Runs as soon as one has been added to an object, but not for a clone of the object.
    fn on_add(_me: &mut Object) {}

    /// A script that sets a list or a table, and the inspector, make the component anew from its saved fields. This is
    /// where the new one takes any `#[serde(skip)]` state over from the old.
    fn keep_unsaved(&mut self, _old: &mut Self) {}
}

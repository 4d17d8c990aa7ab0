//! Whether a world is open in an editor, which changes how it is saved, rebuilt and streamed.

use orogen_core::World;

/// Marks a world that an editor has open.
#[derive(Default)]
pub(crate) struct Editing;

/// Whether an editor has this world open.
pub fn is_editing(world: &World) -> bool {
    world.global::<Editing>().is_some()
}

//! What the menus and the keys do.

mod create;
pub mod edit;
mod export;
pub mod file;
mod help;
pub mod place;
pub mod play;

use crate::extensions::Extensions;

/// Registers the built-in commands, in the order of the menu entries.
pub(crate) fn register(extensions: &mut Extensions) {
    file::register(extensions);
    export::register(extensions);
    file::register_quit(extensions);
    edit::register(extensions);
    create::register(extensions);
    place::register(extensions);
    play::register(extensions);
    help::register(extensions);
}

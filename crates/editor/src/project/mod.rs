//! The project's files: listing them, finding the references between them, and updating those when files move.

mod changes;
mod copying;
mod index;
mod listing;
mod mentions;
mod relocation;

pub(crate) use changes::{FileChange, FileEvent};
pub(crate) use copying::{copy_into, free_name};
pub(crate) use index::{Index, normalized};
pub(crate) use listing::{Entries, Listing, ProjectFiles, file_name, files_below};
pub(crate) use relocation::Relocation;

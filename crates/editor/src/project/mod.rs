//! The project's files: listing them, finding the references among them, and moving them so that those follow.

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

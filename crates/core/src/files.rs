//! Finding, reading and safely writing users' files.
//!
//! The functions here work on the disk. Assets are read through an [`AssetSource`], which has the same operations.

pub(crate) mod asset_file;
mod disk;
mod folder;
mod memory;
mod pack;
mod paths;
mod redirects;
mod source;
mod trace;
mod tree;
mod write;

pub use disk::{canonical, locate, names_in, read, read_text, resolve};
pub use folder::FolderSource;
pub use memory::MemorySource;
pub use pack::{PackSource, PackWriter, PackedKind};
pub use paths::{extension, folder_of, rebase, relative};
pub use redirects::write_redirects;
pub use source::{AssetSource, MAX_FILE_BYTES, Metadata};
pub(crate) use trace::on_behalf_of;
pub use trace::{Access, trace};
pub(crate) use write::clear_abandoned;
pub use write::{check_new_folder, copy, fill_new_folder, make_room_for, unwritable, write_atomic, write_atomic_with};

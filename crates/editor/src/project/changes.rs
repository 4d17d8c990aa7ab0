//! Changes to the project's files that can be undone.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use orogen::{Error, Result, files};

use super::index::Index;
use super::listing::file_name;
use super::relocation::{Relocation, check_dispensable, check_new, companions};

/// A change to the project's files, which the open scenes must respond to.
#[derive(Clone)]
pub(crate) enum FileEvent {
    Moved(Rc<Relocation>),
    Written(PathBuf),
}

impl FileEvent {
    pub fn is_move(&self) -> bool {
        matches!(self, Self::Moved(_))
    }
}

/// A pending change. [Flipping](Self::flip) it makes the change, and turns this value into its inverse.
pub(crate) enum FileChange {
    Move(PathBuf, PathBuf),
    /// Moves an unused file or folder to the project's `.trash`.
    Delete(PathBuf),
    /// Restores a deleted file or folder. Each pair is a path in the trash and the original path. Companion files come
    /// first.
    Restore(Vec<(PathBuf, PathBuf)>),
    CreateFolder(PathBuf),
    RemoveFolder(PathBuf),
    /// Writes these bytes to a file, or removes the file if they are `None`.
    Write(PathBuf, Option<Vec<u8>>),
}

impl FileChange {
    pub fn flip(&mut self, root: &Path) -> Result<Option<FileEvent>> {
        let (opposite, event) = match self {
            Self::Move(from, to) => {
                let relocation = Relocation::plan(root, from, to)?;
                relocation.carry_out()?;
                (Self::Move(to.clone(), from.clone()), Some(FileEvent::Moved(relocation.into())))
            }
            Self::Delete(path) => (Self::Restore(trash(root, path)?), None),
            Self::Restore(pairs) => {
                pairs.iter().try_for_each(|(_, own)| check_new(root, own))?;
                pairs.iter().try_for_each(|(trashed, own)| rename(trashed, own))?;
                (Self::Delete(pairs.last().map(|(_, own)| own.clone()).unwrap_or_default()), None)
            }
            Self::CreateFolder(path) => {
                check_new(root, path)?;
                fs::create_dir(&path).map_err(|error| files::unwritable(path, error))?;
                (Self::RemoveFolder(path.clone()), None)
            }
            // A folder that has gained files stays, and does not block the undoing of earlier steps.
            Self::RemoveFolder(path) => match fs::remove_dir(&path) {
                Ok(()) => (Self::CreateFolder(path.clone()), None),
                Err(_) => return Ok(None),
            },
            Self::Write(file, bytes) => {
                let old = file.exists().then(|| files::read(file)).transpose()?;
                match bytes {
                    Some(bytes) => files::write_atomic(file, bytes)?,
                    None => fs::remove_file(&file).map_err(|error| files::unwritable(file, error))?,
                }
                (Self::Write(file.clone(), old), Some(FileEvent::Written(file.clone())))
            }
        };
        *self = opposite;
        Ok(event)
    }
}

fn rename(from: &Path, to: &Path) -> Result {
    files::make_room_for(to)?;
    fs::rename(from, to).map_err(|error| files::unwritable(to, error))
}

fn trash(root: &Path, path: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
    check_dispensable(root, path)?;
    let (index, mut all) = (Index::of(root), companions(path));
    let users_of = |it: &Path, all: &[PathBuf]| {
        let is_going = |user: &PathBuf| user == path || all.iter().any(|other| user.starts_with(other));
        Vec::from_iter(index.users_of(it).iter().filter(|user| !is_going(user)).map(|user| files::relative(user, root)))
    };
    let users = users_of(path, &all);
    if !users.is_empty() {
        return Err(Error::in_file(path, format!("it cannot be deleted while these use it: {}", users.join(", "))));
    }
    all =
        all.iter().filter(|companion| users_of(companion, &all).is_empty()).cloned().chain([path.to_owned()]).collect();

    let bin = root.join(".trash");
    let folder = (1..).map(|number: u32| bin.join(number.to_string())).find(|it| !it.exists()).unwrap_or_default();
    files::make_room_for(&folder)?;
    files::write_atomic(&bin.join(".gitignore"), b"*\n")?;
    let pairs = Vec::from_iter(all.into_iter().map(|own| (folder.join(file_name(&own)), own)));
    pairs.iter().rev().try_for_each(|(trashed, own)| rename(own, trashed))?;
    Ok(pairs)
}

//! Copying files from elsewhere into the project.

use std::path::{Path, PathBuf};

use orogen::{Game, MODEL_EXTENSIONS, Model, Result, files};

use super::listing::{file_name, files_below};
use super::relocation::companions;
use crate::naming::numbered;

/// Returns an unused path in `folder`: `wish`, with a number appended if needed. No existing file has the same stem.
pub(crate) fn free_name(folder: &Path, wish: &str) -> PathBuf {
    let (stem, extension) = wish.rsplit_once('.').map_or((wish, String::new()), |(stem, it)| (stem, format!(".{it}")));
    let taken = Vec::from_iter(files::names_in(folder).iter().map(|name| name.to_lowercase()));
    let is_free = |stem: &str| {
        let stem = stem.to_lowercase();
        taken.iter().all(|name| !name.strip_prefix(&stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
    };
    folder.join(numbered(stem, " ", is_free) + &extension)
}

/// Returns the files that a file depends on.
fn needs(file: &Path) -> Result<Vec<PathBuf>> {
    let assets = Game::new().world.assets.clone();
    let _kept: Option<orogen::AnyHandle> = match files::extension(file).as_str() {
        other if MODEL_EXTENSIONS.contains(&other) => Some(assets.load_file::<Model>(file)?.into()),
        "json" if orogen::Project::is_scene(file) => assets.load_file::<orogen::Prefab>(file).ok().map(Into::into),
        "json" => assets.load_file::<orogen::Material>(file).ok().map(Into::into),
        _ => None,
    };
    let beside = companions(file).into_iter().flat_map(|it| if it.is_dir() { files_below(&it) } else { vec![it] });
    Ok(assets.files().into_iter().chain(beside).collect())
}

/// Copies a folder, or a file with its dependencies, into `folder`, and returns the copy's path. Nothing is
/// overwritten. An identical existing file is reused, and if an existing file differs, the copy goes in a new
/// subfolder.
pub(crate) fn copy_into(folder: &Path, path: &Path) -> Result<PathBuf> {
    let path = files::canonical(path)?;
    let all =
        if path.is_dir() { files_below(&path) } else { needs(&path)?.into_iter().chain([path.clone()]).collect() };
    let mut above = path.ancestors().skip(1);
    let base = above.find(|base| all.iter().all(|file| file.starts_with(base))).unwrap_or(files::folder_of(&path));
    let inner = |file: &Path| file.strip_prefix(base).unwrap_or(file_name(file).as_ref()).to_owned();
    let clashes = |file: &PathBuf| {
        folder.join(inner(file)).exists() && files::read(&folder.join(inner(file))) != files::read(file)
    };
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let home = if all.iter().any(clashes) { free_name(folder, &stem) } else { folder.to_owned() };
    for file in all.iter().filter(|file| !home.join(inner(file)).exists()) {
        // `files::copy` is not used, because it would leave the copy of a read-only file read-only.
        let copy = home.join(inner(file));
        files::make_room_for(&copy)?;
        files::write_atomic(&copy, &files::read(file)?)?;
    }
    Ok(home.join(inner(&path)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_with_dots_is_never_one_that_is_taken() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("Alps.v2-part.hdr"), "").unwrap();
        let free = |wish| super::file_name(&super::free_name(folder.path(), wish));
        assert_eq!([free("alps.v2-part.flt"), free("alps.v2.flt")], ["alps.v2-part 2.flt", "alps.v2.flt"]);
    }
}

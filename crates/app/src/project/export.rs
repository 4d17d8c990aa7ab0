//! Making a folder that runs on a machine with no Rust and no Orogen.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use orogen_core::json::to_canonical_text;
use orogen_core::{Error, Result, files, tell};
use serde_json::Value;

use super::loading::json_of;
use super::uses::Uses;
use super::{Project, Setup};

pub(super) const NOTICES: &str = "THIRD-PARTY-NOTICES.txt";
const DATA: &str = "data";
/// In [`DATA`]. A program that finds it there is an exported game.
const MARK: &str = "orogen-version.txt";
/// In [`DATA`], for files that the project uses from elsewhere.
const OUTSIDE: &str = "_outside";

impl Project {
    /// The folder of the project that the running program was exported with.
    pub fn exported_with_program() -> Option<PathBuf> {
        let data = files::folder_of(&std::env::current_exe().ok()?).join(DATA);
        data.join(MARK).is_file().then_some(data)
    }

    /// Fills a new or empty folder with the running program, as `game`, the files that the game uses, and the licences
    /// of what the engine is made of. The program's `main` must be [`launch`](crate::launch).
    pub fn export(&self, output: &Path, setup: Setup) -> Result {
        let program =
            std::env::current_exe().map_err(|error| Error::new(format!("cannot find this program: {error}")))?;
        let name = format!("game{}", std::env::consts::EXE_SUFFIX);
        let root = files::canonical(&self.folder)?;
        let count = files::fill_new_folder(output, |draft| {
            let uses = Uses::of(self, &root, setup)?;
            self.game(|game| setup(&mut game.world))?;
            let data = files::canonical(draft)?.join(DATA);
            let places = places(&uses, &data);
            for (file, copy) in places.iter().flat_map(|(file, copies)| copies.iter().map(move |copy| (file, copy))) {
                copy_file(file, copy)?;
            }
            for (file, copies) in places.iter().filter(|(file, _)| files::extension(file) == "json") {
                copies.iter().try_for_each(|copy| redirect(file, copy, &places))?;
            }
            let shipped = Self { folder: data.clone(), include: Vec::new(), ..self.clone() };
            files::write_atomic(&data.join(Self::FILE), shipped.to_text().as_bytes())?;
            files::write_atomic(&data.join(MARK), concat!(env!("CARGO_PKG_VERSION"), "\n").as_bytes())?;
            shipped.stands_alone(&root, setup)?;
            tell_what_is_missing(&uses);
            files::write_atomic(&draft.join(NOTICES), include_bytes!("notices.txt"))?;
            copy_file(&program, &draft.join(&name)).map(|()| places.len())
        })?;
        tell(format_args!("Exported {}, which uses {count} of the project's files.", output.join(name).display()));
        Ok(())
    }

    /// The paths inside a model cannot be rewritten, so one that reaches out of `original` would work on this machine only.
    fn stands_alone(&self, original: &Path, setup: Setup) -> Result {
        const FIX: &str = "a model can use only files that are in the project with it, by relative paths";

        let renamed =
            |error: Error| error.to_string().replace(&*self.folder.to_string_lossy(), &original.to_string_lossy());
        let uses = Uses::of(self, &self.folder, setup);
        let uses =
            uses.map_err(|error| Error::new(format!("{FIX}, and the exported game would fail:\n{}", renamed(error))))?;
        uses.files
            .iter()
            .find(|file| !file.starts_with(&self.folder))
            .map_or(Ok(()), |file| Err(Error::in_file(file, FIX)))
    }
}

fn tell_what_is_missing(uses: &Uses) {
    const MOST_NAMED: usize = 12;

    uses.unmatched.iter().for_each(|warning| tell(format_args!("warning: {warning}")));
    let left_out = uses.left_out();
    if !left_out.is_empty() {
        let (named, more) = left_out.split_at(left_out.len().min(MOST_NAMED));
        let more = if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
        tell(format_args!(
            "Left out, as nothing names them: {}{more}. `include` in project.json adds files.",
            named.join(", ")
        ));
    }
}

type Places<'a> = BTreeMap<&'a Path, Vec<PathBuf>>;

/// Where the copies of each file go. Those from outside keep their places relative to each other, and no more of their paths.
fn places<'a>(uses: &'a Uses, data: &Path) -> Places<'a> {
    let names = uses.names();
    let outside: Vec<_> = names.iter().filter(|(_, names)| names.is_empty()).map(|(file, _)| *file).collect();
    let mut above = outside.first().into_iter().flat_map(|file| file.ancestors().skip(1));
    let common = above.find(|folder| outside.iter().all(|file| file.starts_with(folder))).unwrap_or(Path::new(""));
    let elsewhere = |file: &Path| {
        let parts = file.strip_prefix(common).unwrap_or(file).components();
        let parts = parts.filter(|part| matches!(part, std::path::Component::Normal(_)));
        vec![data.join(OUTSIDE).join(PathBuf::from_iter(parts))]
    };
    let place = |(file, names): (&'a Path, std::collections::BTreeSet<String>)| {
        (file, if names.is_empty() { elsewhere(file) } else { names.iter().map(|name| data.join(name)).collect() })
    };
    names.into_iter().map(place).collect()
}

fn copy_file(file: &Path, copy: &Path) -> Result {
    files::make_room_for(copy)?;
    fs::copy(file, copy).map(drop).map_err(|error| Error::in_file(file, format!("cannot be copied: {error}")))
}

/// Rewrites the paths in the copy of a JSON file that no longer lead to the copy of what they named.
fn redirect(file: &Path, copy: &Path, places: &Places) -> Result {
    let target = |from: &Path, text: &str| files::canonical(&files::resolve(files::folder_of(from), text).ok()?).ok();
    let Some(mut json) = json_of(file) else { return Ok(()) };
    let (mut left, mut is_changed) = (vec![&mut json], false);
    while let Some(value) = left.pop() {
        match value {
            Value::Array(items) => left.extend(items),
            Value::Object(fields) => left.extend(fields.values_mut()),
            Value::String(text) if text.contains(['/', '\\']) => {
                let copies = target(file, text).and_then(|used| places.get(used.as_path()));
                if let Some(copies) = copies.filter(|all| !target(copy, text).is_some_and(|now| all.contains(&now))) {
                    (*text, is_changed) = (files::relative(&copies[0], files::folder_of(copy)), true);
                }
            }
            _ => {}
        }
    }
    if !is_changed {
        return Ok(());
    }
    // The copy of a file that is read-only is so too.
    fs::remove_file(copy).map_err(|error| files::unwritable(copy, error))?;
    files::write_atomic(copy, to_canonical_text(&json).as_bytes())
}

//! Copies a survey's files into a `data` folder, which is then packed, so that every path among them still works.
//!
//! A file keeps its path from the project's folder. Files from elsewhere go to `_outside`, in one numbered folder for
//! each folder that they came from, which keeps sidecar files together and shows nothing of the developer's disk.
//! A path that no longer leads to its file is rewritten if it is in JSON, and is otherwise given a
//! [redirect](files::write_redirects).

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use orogen_core::json::to_canonical_text;
use orogen_core::{Result, files};
use serde_json::Value;

use super::listing::normalized;
use super::loading::json_of;
use super::survey::{Reference, Survey};

const OUTSIDE: &str = "_outside";

pub(super) struct Layout<'a> {
    survey: &'a Survey,
    data: &'a Path,
    /// The copies of each file, by its real path.
    pub copies: BTreeMap<&'a Path, Vec<PathBuf>>,
    /// For each real folder, the folders that hold copies of its files.
    folders: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
}

impl<'a> Layout<'a> {
    /// `data` is a real path.
    pub fn new(survey: &'a Survey, data: &'a Path) -> Result<Self> {
        let root = &survey.root;
        let mut free = (1..).map(|number| format!("{OUTSIDE}/{number}")).filter(|name| !root.join(name).exists());
        let mut numbered = BTreeMap::new();
        let (mut copies, mut folders) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, BTreeSet<_>>::new());
        folders.insert(root.clone(), BTreeSet::from([data.to_owned()]));
        for (real, path) in survey.files.iter().flat_map(|(real, used)| used.paths.iter().map(move |it| (real, it))) {
            let (folder, name) = (files::canonical(files::folder_of(path))?, path.file_name().unwrap_or_default());
            let copy = match (path.strip_prefix(root), folder.strip_prefix(root)) {
                (Ok(inner), _) => data.join(inner),
                (_, Ok(inner)) => data.join(inner).join(name),
                _ => data
                    .join(numbered.entry(folder.clone()).or_insert_with(|| free.next().unwrap_or_default()))
                    .join(name),
            };
            // If the file itself is a link, some loaders start from the link's folder and some from its target's.
            for folder in [folder, files::folder_of(real).to_owned()] {
                folders.entry(folder).or_default().insert(files::folder_of(&copy).to_owned());
            }
            copies.entry(real.as_path()).or_default().push(copy);
        }
        Ok(Self { survey, data, copies, folders })
    }

    /// Writes the files. Returns the references that are absolute paths and could not be rewritten.
    pub fn write(&self) -> Result<Vec<&'a Reference>> {
        for (file, copies) in &self.copies {
            let prepared = self.survey.prepared.get(*file);
            // A prepared copy replaces its tile, unless something also refers to the tile directly.
            let is_replaced = prepared.is_some() && self.survey.references.iter().all(|it| it.target != *file);
            for copy in BTreeSet::from_iter(copies) {
                if let Some((name, prepared)) = prepared {
                    files::make_room_for(copy)?;
                    files::write_atomic(&copy.with_file_name(name), &prepared.read()?)?;
                }
                if !is_replaced {
                    files::copy(file, copy)?;
                }
            }
        }
        let mut by_user = BTreeMap::<&Path, Vec<&Reference>>::new();
        self.survey.references.iter().for_each(|it| by_user.entry(&it.user).or_default().push(it));
        for (&file, copies) in self.copies.iter().filter(|(file, _)| files::extension(file) == "json") {
            let references = by_user.entry(file).or_default();
            let rewritten =
                copies.iter().map(|copy| self.rewrite(file, copy, references)).collect::<Result<Vec<_>>>()?;
            references.retain(|reference| !rewritten.iter().all(|done| done.contains(reference)));
        }

        let (mut redirects, mut absolute) = (BTreeMap::<&Path, BTreeMap<String, String>>::new(), Vec::new());
        for reference in by_user.into_values().flatten() {
            for folder in self.folders.get(&reference.folder).into_iter().flatten() {
                if let Some(path) = self.correction(reference, folder) {
                    redirects.entry(folder).or_default().insert(reference.written.clone(), path);
                    absolute.extend(Path::new(&reference.written).has_root().then_some(reference));
                }
            }
        }
        redirects.iter().try_for_each(|(folder, redirects)| files::write_redirects(folder, redirects))?;
        Ok(absolute)
    }

    /// Returns the path from `folder` to the copy of a reference's target, or `None` if the reference already leads
    /// there.
    fn correction(&self, reference: &Reference, folder: &Path) -> Option<String> {
        let of_folder = || Some(Vec::from_iter(self.folders.get(&reference.target)?.iter().cloned()));
        let copies = self.copies.get(reference.target.as_path()).cloned().or_else(of_folder)?;
        let reached = files::resolve(folder, &reference.written).and_then(|file| files::canonical(&file));
        // A path that climbs out of `data` and back in would break when the game's folder is renamed.
        let written = PathBuf::from(reference.written.replace('\\', "/"));
        let is_sound = reached.is_ok_and(|file| copies.contains(&file))
            && written.ancestors().all(|step| normalized(&folder.join(step)).starts_with(self.data));
        (!is_sound).then(|| files::relative(&copies[0], folder))
    }

    /// Corrects the paths in the copy of a JSON file, and returns the references that this has dealt with.
    fn rewrite<'r>(&self, file: &Path, copy: &Path, references: &[&'r Reference]) -> Result<BTreeSet<&'r Reference>> {
        let (folder, mut done) = (files::folder_of(copy), BTreeSet::new());
        let Some(mut json) = json_of(file) else { return Ok(done) };
        // A path in a script's field is relative to the project's folder. Any other is relative to the file's folder.
        let own: Vec<_> =
            self.survey.files[file].paths.iter().flat_map(|it| files::canonical(files::folder_of(it))).collect();
        let mut corrections = BTreeMap::<String, Vec<_>>::new();
        for &reference in references {
            let start = if own.contains(&reference.folder) {
                Some(folder)
            } else {
                (reference.folder == self.survey.root).then_some(self.data)
            };
            if let Some(path) = start.and_then(|start| self.correction(reference, start)) {
                corrections.entry(reference.written.replace('\\', "/")).or_default().push((reference, path));
            }
        }
        // If one string refers to two files, it is left as it is and both get a redirect.
        corrections.retain(|_, meanings| meanings.iter().all(|(_, path)| *path == meanings[0].1));

        // `$schema` is for the developer's text editor, and may be a path on their disk.
        let has_local_schema =
            json["$schema"].as_str().is_some_and(|it| it.starts_with("file:") || Path::new(it).has_root());
        if let Some(fields) = json.as_object_mut().filter(|_| has_local_schema) {
            fields.shift_remove("$schema");
        }
        let mut left = vec![&mut json];
        while let Some(value) = left.pop() {
            match value {
                Value::Array(items) => left.extend(items),
                Value::Object(fields) => left.extend(fields.values_mut()),
                // A name without a folder may also be that of an object or a definition.
                Value::String(text) if text.contains(['/', '\\']) => {
                    let portable = text.replace('\\', "/");
                    // The path of a mask is followed by its channel, as in `paint.png#r`.
                    let mut parts =
                        [portable.len()].into_iter().chain(portable.rfind('#')).map(|end| portable.split_at(end));
                    if let Some((meanings, rest)) = parts.find_map(|(path, rest)| Some((corrections.get(path)?, rest)))
                    {
                        *text = format!("{}{rest}", meanings[0].1);
                        done.extend(meanings.iter().map(|(reference, _)| *reference));
                    }
                }
                _ => {}
            }
        }
        if has_local_schema || !done.is_empty() {
            // The copy of a read-only file is read-only too.
            fs::remove_file(copy).map_err(|error| files::unwritable(copy, error))?;
            files::write_atomic(copy, to_canonical_text(&json).as_bytes())?;
        }
        Ok(done)
    }
}

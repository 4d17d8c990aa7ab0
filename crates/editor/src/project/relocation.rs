//! Renaming or moving a file or a folder, and updating every reference to it and in it.
//!
//! The new files are created first, then the references are changed, and the old files are removed last. So if the move
//! is interrupted at any point, every reference still leads to a file.

use std::fs;
use std::path::{Path, PathBuf};

use orogen::{Error, Heightmap, ImportSettings, Project, Result, files};

use super::index::{Index, Reference};
use super::listing::file_name;
use super::mentions::{Meaning, is_text};

/// Returns a file's sidecar files and folders. They are matched by name, and move with the file.
pub(super) fn companions(file: &Path) -> Vec<PathBuf> {
    let by_stem: &[_] = match files::extension(file).as_str() {
        _ if file.is_dir() => return Vec::new(),
        "json" => &["assets"],
        "obj" => &["mtl"],
        "fbx" => &["fbm"],
        _ => &[],
    };
    let named = by_stem.iter().map(|it| file.with_extension(it)).chain([ImportSettings::file_of(file)]);
    named.filter(|it| it.exists()).chain(Heightmap::sidecar_files(file)).collect()
}

/// Fails unless the path is valid for a new file or folder on every operating system.
pub(super) fn check_new(root: &Path, path: &Path) -> Result {
    let name = file_name(path);
    let is_barred = |letter: char| letter.is_control() || r#"\/:*?"<>|#"#.contains(letter);
    let has_twin =
        || files::names_in(files::folder_of(path)).iter().any(|other| other.to_lowercase() == name.to_lowercase());
    let message = match name {
        _ if !path.starts_with(root) || path.components().any(|part| part.as_os_str() == "..") => {
            "it is outside the project"
        }
        _ if name.is_empty() || name.starts_with('.') || name.ends_with(['.', ' ']) || name.contains(is_barred) => {
            r#"a name cannot begin or end with a dot, or hold any of \ / : * ? " < > | #"#
        }
        _ if path.exists() || has_twin() => "there is such a file already; choose another name",
        _ => return Ok(()),
    };
    Err(Error::in_file(path, message))
}

/// Fails for a path that the project requires, or that is not in the project.
pub(super) fn check_dispensable(root: &Path, path: &Path) -> Result {
    if !path.starts_with(root) || path == root || !path.exists() {
        Err(Error::in_file(path, "it is not one of the project's files"))
    } else if [Project::SCENE, Project::FILE].iter().any(|name| path == root.join(name)) {
        Err(Error::in_file(path, "a project needs it under this name"))
    } else {
        Ok(())
    }
}

pub(crate) struct Relocation {
    /// The project's files before the move.
    index: Index,
    /// Each old path with its new path. The requested move is last, after its companions.
    pairs: Vec<(PathBuf, PathBuf)>,
    /// The files that are edited but not moved, each with its old and its new text.
    edits: Vec<(PathBuf, String, String)>,
}

impl Relocation {
    /// Plans the move without changing anything. Fails if a reference could not be updated.
    pub fn plan(root: &Path, from: &Path, to: &Path) -> Result<Self> {
        check_dispensable(root, from)?;
        let refuse = |message: &str| Err(Error::in_file(from, message));
        if to.starts_with(from) {
            return refuse("a folder cannot be moved into itself");
        } else if from.is_file() && files::extension(from) != files::extension(to) {
            return refuse("its extension says what kind of file it is, so keep that");
        } else if files::extension(from) == "hgt" && from.file_name() != to.file_name() {
            return refuse("its name says where on Earth it lies, so keep that");
        }
        let (old, new) =
            (from.file_stem().unwrap_or_default().len(), to.file_stem().unwrap_or_default().to_string_lossy());
        let beside = |it: &Path| to.with_file_name(format!("{new}{}", file_name(it).get(old..).unwrap_or_default()));
        let mut pairs = Vec::from_iter(companions(from).into_iter().map(|it| (it.clone(), beside(&it))));
        pairs.push((from.to_owned(), to.to_owned()));
        pairs.iter().rev().try_for_each(|(_, new)| check_new(root, new))?;

        let mut plan = Self { index: Index::of(root), pairs, edits: Vec::new() };
        let moved = Vec::from_iter(plan.pairs.iter().map(|(old, _)| old.as_path()));
        let mut edits = Vec::new();
        for (user, text) in plan.index.possible_users(&moved).chain(plan.models_below(from)) {
            if files::extension(user) == "obj" {
                let needs = plan.index.references(user, &text).into_iter().map(|it| it.target);
                plan.keep_together(user, needs, |path| files::folder_of(path).join("."))?;
            }
            let new = plan.rewritten(user, &text).filter(|_| !plan.moves(user));
            edits.extend(new.map(|new| (user.clone(), text, new)));
        }
        for (model, needs) in plan.index.binary_users(from) {
            let needs = needs.into_iter().filter(|it| *it != ImportSettings::file_of(&model));
            plan.keep_together(
                &model,
                needs.filter(|it| !it.starts_with(model.with_extension("fbm"))),
                Path::to_owned,
            )?;
        }
        plan.edits = edits;
        Ok(plan)
    }

    fn models_below(&self, path: &Path) -> impl Iterator<Item = (&PathBuf, String)> {
        let models = self.index.below(path).filter(|file| files::extension(file) == "obj");
        models.filter_map(|model| Some((model, files::read_text(model).ok()?)))
    }

    /// Fails if the move would change the relative path from a model to the `part` of a file that it needs.
    fn keep_together(
        &self,
        model: &Path,
        mut needs: impl Iterator<Item = PathBuf>,
        part: fn(&Path) -> PathBuf,
    ) -> Result {
        let way = |model: &Path, file: &Path| files::relative(&part(file), files::folder_of(model));
        needs.find(|file| way(model, file) != way(&self.new_path(model), &self.new_path(file))).map_or(Ok(()), |file| {
            let message = format!("it would no longer find {}; move the folder that holds both", file_name(&file));
            Err(Error::in_file(model, message))
        })
    }

    pub fn moves(&self, path: &Path) -> bool {
        self.pairs.iter().any(|(old, _)| path.starts_with(old))
    }

    /// Whether the move relocates or edits this file.
    pub fn changes(&self, path: &Path) -> bool {
        self.moves(path) || self.edits.iter().any(|(file, ..)| file == path)
    }

    pub fn new_path(&self, path: &Path) -> PathBuf {
        let below = |(old, new): &(PathBuf, PathBuf)| Some(new.iter().chain(path.strip_prefix(old).ok()?).collect());
        self.pairs.iter().find_map(below).unwrap_or_else(|| path.to_owned())
    }

    fn new_spelling(
        &self,
        user: &Path,
        Reference { mention, target, is_from_root, suffix }: &Reference,
    ) -> Option<String> {
        let start = |user: &Path| if *is_from_root { &self.index.root } else { files::folder_of(user) }.to_owned();
        let path = files::relative(&self.new_path(target), &start(&self.new_path(user)));
        if path == files::relative(target, &start(user)) || (Path::new(&mention.text).has_root() && !self.moves(target))
        {
            return None;
        }
        let is_bare = files::extension(mention.text.as_ref()) != files::extension(target);
        let short = || path.rsplit_once('.').filter(|_| is_bare).map_or(&*path, |(stem, _)| stem);
        let path = match mention.meaning {
            Meaning::Module if !path.starts_with("../") => format!("./{}", short()),
            Meaning::Module | Meaning::Scene => short().to_owned(),
            _ => path,
        };
        Some(mention.spell(&path) + suffix)
    }

    /// Returns the text that the file at `user` must have after the move, or `None` if it is unchanged.
    pub fn rewritten(&self, user: &Path, text: &str) -> Option<String> {
        let (mut new, mut done) = (String::new(), 0);
        for reference in self.index.references(user, text) {
            if let Some(spelling) = self.new_spelling(user, &reference) {
                new.extend([&text[done..reference.mention.range.start], &spelling]);
                done = reference.mention.range.end;
            }
        }
        (done > 0).then(|| new + &text[done..])
    }

    /// Performs the move. On failure, everything is rolled back.
    pub fn carry_out(&self) -> Result {
        let scratch = tempfile::Builder::new().prefix(".moving").tempdir_in(&self.index.root);
        let scratch = scratch.map_err(|error| files::unwritable(&self.index.root, error))?;
        let aside = |kind: &str, place: usize| scratch.path().join(format!("{kind}{place}"));
        let rename = |from: &Path, to: &Path| fs::rename(from, to).map_err(|error| files::unwritable(to, error));
        self.pairs.iter().enumerate().try_for_each(|(place, (old, _))| self.copy(old, &aside("new", place)))?;

        let (mut placed, mut edited, mut removed) = (0, 0, 0);
        let mut steps = || {
            for (_, new) in &self.pairs {
                files::make_room_for(new)?;
                rename(&aside("new", placed), new).map(|()| placed += 1)?;
            }
            for (file, _, text) in &self.edits {
                files::write_atomic(file, text.as_bytes()).map(|()| edited += 1)?;
            }
            self.pairs.iter().rev().try_for_each(|(old, _)| rename(old, &aside("old", removed)).map(|()| removed += 1))
        };
        steps().inspect_err(|_: &Error| {
            self.pairs
                .iter()
                .rev()
                .zip(0..removed)
                .for_each(|((old, _), place)| drop(rename(&aside("old", place), old)));
            self.edits[..edited].iter().for_each(|(file, text, _)| drop(files::write_atomic(file, text.as_bytes())));
            self.pairs.iter().zip(0..placed).for_each(|((_, new), place)| drop(rename(new, &aside("new", place))));
        })
    }

    /// Copies a file or a folder to another path, with its references updated. Unchanged files are hard-linked.
    fn copy(&self, old: &Path, new: &Path) -> Result {
        let unwritable = |error| files::unwritable(new, error);
        if old.is_symlink() {
            return Err(Error::in_file(
                old,
                "it is a link, which would lead elsewhere; move it with your file manager",
            ));
        } else if old.is_dir() {
            fs::create_dir(new).map_err(unwritable)?;
            let mut entries = fs::read_dir(old).map_err(unwritable)?;
            return entries.try_for_each(|it| {
                it.map_err(unwritable).and_then(|it| self.copy(&it.path(), &new.join(it.file_name())))
            });
        }
        match is_text(old).then(|| self.rewritten(old, &files::read_text(old).ok()?)).flatten() {
            Some(text) => files::write_atomic(new, text.as_bytes()),
            None => fs::hard_link(old, new).or_else(|_| files::copy(old, new)),
        }
    }
}

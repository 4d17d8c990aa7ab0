//! Finding the references between a project's files.

use std::path::{Component, Path, PathBuf};

use orogen::files;
use rustc_hash::{FxHashMap, FxHashSet};

use super::listing::{file_name, files_below};
use super::mentions::{Meaning, Mention, is_text, mentions};

/// Removes `.` and `..` from an absolute path.
pub(crate) fn normalized(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir { _ = plain.pop() } else { plain.push(part) }
    }
    plain
}

fn lowered(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}

/// A mention that resolves to a file.
pub(super) struct Reference {
    pub mention: Mention,
    pub target: PathBuf,
    /// Whether the path is relative to the project folder, rather than to the folder of the file that contains it.
    pub is_from_root: bool,
    /// What follows the path, such as a mask's channel.
    pub suffix: String,
}

/// A snapshot of the project's files and folders.
pub(crate) struct Index {
    pub root: PathBuf,
    pub files: Vec<PathBuf>,
    exact: FxHashSet<PathBuf>,
    by_lower_case: FxHashMap<String, PathBuf>,
}

impl Index {
    pub fn of(root: &Path) -> Self {
        let files = files_below(root);
        let with_folders = files.iter().flat_map(|file| file.ancestors().take_while(|above| *above != root));
        let exact = FxHashSet::from_iter(with_folders.map(Path::to_owned));
        let by_lower_case = exact.iter().map(|path| (lowered(path), path.clone())).collect();
        Self { root: root.to_owned(), files, exact, by_lower_case }
    }

    fn find(&self, folder: &Path, written: &str) -> Option<PathBuf> {
        let path = normalized(&folder.join(written));
        let known = self.exact.get(&path).or_else(|| self.by_lower_case.get(&lowered(&path))).cloned();
        known
            .or_else(|| (written.starts_with("../") && !path.starts_with(&self.root) && path.is_file()).then_some(path))
    }

    fn resolve(&self, user: &Path, mention: Mention) -> Option<Reference> {
        let (own, root) = ((files::folder_of(user), false), (self.root.as_path(), true));
        let found = |(folder, is_from_root): (&Path, bool), path: &str| Some((self.find(folder, path)?, is_from_root));
        let whole = |text: &str| match mention.meaning {
            Meaning::FromFile => found(own, text).or_else(|| found(root, text)),
            Meaning::FromRoot => found(root, text).or_else(|| found(own, text)),
            Meaning::Scene => {
                let in_folders = orogen::SCENE_FOLDERS.map(|folder| format!("{folder}/{text}.json"));
                let names = [text.to_owned(), format!("{text}.json")].into_iter().chain(in_folders);
                names.filter(|name| name.ends_with(".json")).find_map(|name| found(root, &name))
            }
            Meaning::Module => {
                ["luau", "lua"].iter().find_map(|it| found(own, &format!("{text}.{it}"))).or(found(own, text))
            }
            Meaning::ModelImage => {
                let by_name = |folder: &&str| found(own, &format!("{folder}{}", file_name(text.as_ref())));
                found(own, text).or_else(|| ["", "textures/", "../textures/"].iter().find_map(by_name))
            }
        };
        let mut splits =
            [mention.text.len()].into_iter().chain(mention.text.rfind('#')).map(|at| mention.text.split_at(at));
        let ((target, is_from_root), suffix) =
            splits.find_map(|(path, suffix)| Some((whole(path)?, suffix.to_owned())))?;
        let is_named = !mention.text.trim_matches(['.', '/']).is_empty();
        is_named.then_some(Reference { mention, target, is_from_root, suffix })
    }

    /// The references in the text of a file, in order.
    pub(super) fn references(&self, user: &Path, text: &str) -> Vec<Reference> {
        let mut all = Vec::from_iter(mentions(user, text).into_iter().filter_map(|it| self.resolve(user, it)));
        all.dedup_by_key(|it| it.mention.range.end);
        all
    }

    /// The files at or below a path.
    pub fn below(&self, path: &Path) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().filter(move |file| file.starts_with(path))
    }

    /// The files that may refer to something at or below these paths, each with its text.
    pub(super) fn possible_users(&self, paths: &[&Path]) -> impl Iterator<Item = (&PathBuf, String)> {
        let kinds = FxHashSet::from_iter(paths.iter().flat_map(|path| self.below(path)).map(|it| files::extension(it)));
        // OBJ and glTF files can be large, and refer to only a few kinds of file, so skip them where possible.
        let may_name = move |user: &&PathBuf| match files::extension(user).as_str() {
            "obj" => kinds.contains("mtl"),
            "gltf" => kinds.iter().any(|kind| kind == "bin" || orogen::Image::EXTENSIONS.contains(&kind.as_str())),
            _ => is_text(user),
        };
        self.files.iter().filter(may_name).filter_map(|user| Some((user, files::read_text(user).ok()?)))
    }

    /// Whether a file's text refers to something at or below `path`, or to the tile folder that contains `path`.
    pub fn refers_to(&self, user: &Path, text: &str, path: &Path) -> bool {
        let is_it = |it: &Reference| it.target.starts_with(path) || Some(&*it.target) == path.parent();
        self.references(user, text).iter().any(is_it)
    }

    /// Returns the binary models that are at or below `path` or may use an image there, each with its dependencies.
    pub(super) fn binary_users(&self, path: &Path) -> Vec<(PathBuf, Vec<PathBuf>)> {
        let is_image = |file: &&PathBuf| orogen::Image::EXTENSIONS.contains(&files::extension(file).as_str());
        let stems = Vec::from_iter(self.below(path).filter(is_image).filter_map(|it| it.file_stem()?.to_str()));
        let names_one = |model: &Path| {
            let bytes = if stems.is_empty() { Vec::new() } else { files::read(model).unwrap_or_default() };
            stems.iter().any(|stem| memchr::memmem::find(&bytes, stem.as_bytes()).is_some())
        };
        let binary = self.files.iter().filter(|file| ["glb", "fbx"].contains(&files::extension(file).as_str()));
        let sources = |model: &PathBuf| {
            let loaded = orogen::Game::new().world.assets.load_file::<orogen::Model>(model).ok()?;
            let needs = loaded.get().sources.clone();
            Some((model.clone(), needs))
        };
        binary.filter(|model| model.starts_with(path) || names_one(model)).filter_map(sources).collect()
    }

    /// The files outside a path that refer to something at or below it.
    pub fn users_of(&self, path: &Path) -> Vec<PathBuf> {
        let paths = [path];
        let texts = self.possible_users(&paths).filter(|(user, text)| self.refers_to(user, text, path));
        let binary =
            self.binary_users(path).into_iter().filter(|(_, needs)| needs.iter().any(|it| it.starts_with(path)));
        let all = texts.map(|(user, _)| user.clone()).chain(binary.map(|(model, _)| model));
        all.filter(|user| !user.starts_with(path)).collect()
    }
}

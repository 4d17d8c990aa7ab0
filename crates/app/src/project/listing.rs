//! Lists a project's files, and finds them by name or by pattern.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Component, Path, PathBuf};

use orogen_core::files;
use wildmatch::WildMatchPattern;

use super::Project;

/// The file of licence notices in an export. It also marks its folder as output, which listing skips.
pub(super) const NOTICES: &str = "THIRD-PARTY-NOTICES.txt";

/// Only `*` is special, as `?` may be in a name.
type Pattern = WildMatchPattern<'*', '\0'>;

impl Project {
    /// Lists the files in a folder and below it, breadth first. It follows symbolic links, and leaves out hidden files,
    /// build folders and exported games. It stops after `most_folders` folders, in case it was given a home folder.
    pub fn files_below(root: &Path, most_folders: usize) -> Vec<PathBuf> {
        // Each folder comes with the real paths of its ancestors, so that a link to one of them is not followed.
        let (mut found, mut left) = (Vec::new(), VecDeque::from([(root.to_owned(), Vec::new())]));
        for _ in 0..most_folders {
            let Some((folder, mut above)) = left.pop_front() else { break };
            let Ok(real) = files::canonical(&folder) else { continue };
            let is_output = !above.is_empty() && ["CACHEDIR.TAG", NOTICES].iter().any(|it| folder.join(it).exists());
            if is_output || above.iter().any(|outer: &PathBuf| outer.starts_with(&real)) {
                continue;
            }
            above.push(real);
            let mut names = files::names_in(&folder);
            names.sort_by_cached_key(|name| name.to_lowercase());
            for path in names.iter().filter(|name| !name.starts_with('.')).map(|name| folder.join(name)) {
                match path.metadata() {
                    Ok(kind) if kind.is_dir() => left.push_back((path, above.clone())),
                    Ok(kind) if kind.is_file() => found.push(path),
                    _ => {}
                }
            }
        }
        found
    }
}

/// Finds files for the many strings of a game, most of which name none. Each folder is read only once.
pub(super) struct Finder {
    root: PathBuf,
    most_folders: usize,
    /// The names in a folder, in lower case.
    names: BTreeMap<PathBuf, BTreeSet<String>>,
    /// The paths of all files below a folder, each in lower case and as it is spelt, sorted.
    trees: BTreeMap<PathBuf, Vec<(String, String)>>,
}

impl Finder {
    /// `root` is the project's real path.
    pub fn new(root: &Path, most_folders: usize) -> Self {
        Self { root: root.to_owned(), most_folders, names: BTreeMap::new(), trees: BTreeMap::new() }
    }

    /// Returns the files that a path or a pattern with forward slashes matches, relative to `folder`. Each comes with a
    /// path that [`files::resolve`] resolves to it.
    pub fn find(&mut self, folder: &Path, name: &str) -> Vec<(String, PathBuf)> {
        let Some(star) = name.find('*') else {
            let file = self.may_exist(folder, name).then(|| files::resolve(folder, name).ok()).flatten();
            return Vec::from_iter(file.filter(|file| file.is_file()).map(|file| (name.to_owned(), file)));
        };
        let (fixed, rest) = name.split_at(name[..star].rfind('/').map_or(0, |slash| slash + 1));
        let start = normalized(&folder.join(fixed));
        let (tree, above) = match start.strip_prefix(&self.root) {
            Ok(inner) => (self.root.clone(), String::from_iter(inner.iter().map(|it| format!("{}/", it.display())))),
            Err(_) => match files::resolve(folder, fixed) {
                Ok(tree) => (normalized(&tree), String::new()),
                Err(_) => return Vec::new(),
            },
        };
        let whole = format!("{above}{rest}").to_lowercase();
        let (pattern, depth) = (Pattern::new(&whole), above.matches('/').count());
        let prefix = whole.split('*').next().unwrap_or_default();
        let longest = whole.split('*').max_by_key(|piece| piece.len()).unwrap_or_default();
        let all = self.tree(&tree);
        let candidates = all[all.partition_point(|(lower, _)| lower.as_str() < prefix)..].iter();
        let matching = candidates
            .take_while(|(lower, _)| lower.starts_with(prefix))
            .filter(|(lower, _)| lower.contains(longest) && pattern.matches(lower));
        let written = |path: &str| format!("{fixed}{}", path.splitn(depth + 1, '/').last().unwrap_or(path));
        matching.map(|(_, path)| (written(path), tree.join(path))).collect()
    }

    /// A quick test that avoids the search for a similar name that [`files::resolve`] makes when a file is missing.
    fn may_exist(&mut self, folder: &Path, name: &str) -> bool {
        // The project may itself be an exported game, in which such a path is redirected.
        if name.starts_with("../") {
            return true;
        }
        let (above, last) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
        let names = self.names.entry(folder.join(above)).or_insert_with(|| {
            let names = files::resolve(folder, above).map(|folder| files::names_in(&folder)).unwrap_or_default();
            names.iter().map(|name| name.to_lowercase()).collect()
        });
        names.contains(&last.to_lowercase())
    }

    fn tree(&mut self, folder: &Path) -> &[(String, String)] {
        self.trees.entry(folder.to_owned()).or_insert_with(|| {
            let paths = Project::files_below(folder, self.most_folders).into_iter();
            let mut all: Vec<_> =
                paths.map(|it| files::relative(&it, folder)).map(|it| (it.to_lowercase(), it)).collect();
            all.sort();
            all
        })
    }
}

/// An absolute path without `.` and `..`. Symbolic links stay, except where `..` steps out of one.
pub(super) fn normalized(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part != Component::ParentDir {
            plain.push(part);
            continue;
        } else if plain.is_symlink() {
            plain = files::canonical(&plain).unwrap_or(plain);
        }
        plain.pop();
    }
    plain
}

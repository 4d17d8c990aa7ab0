//! Finding the files that a game uses: what its scenes load, what its code names, and so on from those.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use orogen_core::{Error, Registry, Result, files};
use serde_json::Value;
use wildmatch::WildMatchPattern;

use super::literals::{Language, literals};
use super::loading::{files_for, is_asset, is_for_scripts, is_scene, json_of};
use super::{Project, Setup};
use crate::Game;

/// Only `*` is special, as `?` may be in a name.
type Pattern = WildMatchPattern<'*', '\0'>;

pub(super) struct Uses<'a> {
    root: &'a Path,
    setup: Setup,
    engine: Registry,
    /// The project's files by their paths from its folder, with where each really is, since that may be through a link.
    pub listing: Vec<(String, PathBuf)>,
    /// Where each that is used really is.
    pub files: BTreeSet<PathBuf>,
    /// Of the strings in scripts that look like the names of assets, and match none.
    pub unmatched: BTreeSet<String>,
    unread: Vec<PathBuf>,
    /// Those that were opened for their own sake, and not only as part of a scene.
    opened: BTreeSet<PathBuf>,
    /// Strings, each with the file that holds it.
    unfollowed: Vec<(PathBuf, String)>,
    followed: BTreeSet<(PathBuf, String)>,
    scene_folders: BTreeSet<PathBuf>,
}

impl<'a> Uses<'a> {
    /// `root` is the project's canonical folder. Anything that is used and does not load is an error.
    pub fn of(project: &Project, root: &'a Path, setup: Setup) -> Result<Self> {
        let engine = Game::new().world.registry().clone();
        let (files, unmatched, unread, opened, unfollowed, followed) = Default::default();
        let (listing, scene_folders) = (list(root), BTreeSet::from([root.to_owned(), root.join("scenes")]));
        let mut uses = Self {
            root,
            setup,
            engine,
            listing,
            files,
            unmatched,
            unread,
            opened,
            unfollowed,
            followed,
            scene_folders,
        };
        uses.open(&files::resolve(root, Project::SCENE)?)?;
        for written in &project.include {
            let name = written.replace('\\', "/");
            let name = name.trim_start_matches("./").trim_end_matches('/');
            let found = [uses.matching(name), uses.matching(&format!("{name}/*"))].concat();
            if found.is_empty() {
                return Err(Error::in_file(&root.join(Project::FILE), format!("include: no file matches `{written}`")));
            }
            found.iter().try_for_each(|file| uses.open(file))?;
        }
        for source in uses.matching("src/*.rs") {
            uses.note(&source, literals(&files::read_text(&source)?, Language::Rust));
        }
        loop {
            if let Some(file) = uses.unread.pop() {
                uses.read(&file)?;
            } else if let Some((user, name)) = uses.unfollowed.pop() {
                uses.follow(&user, &name)?;
            } else {
                return Ok(uses);
            }
        }
    }

    fn matching(&self, pattern: &str) -> Vec<PathBuf> {
        let pattern = Pattern::new_case_insensitive(pattern);
        self.listing.iter().filter(|(name, _)| pattern.matches(name)).map(|(name, _)| self.root.join(name)).collect()
    }

    fn add(&mut self, file: &Path) -> Result {
        let real = files::canonical(file)?;
        if self.files.insert(real.clone()) {
            self.unread.push(real);
        }
        Ok(())
    }

    /// Adds a file, with whatever the engine reads to load it.
    fn open(&mut self, file: &Path) -> Result {
        self.add(file)?;
        if !self.opened.insert(files::canonical(file)?) {
            return Ok(());
        }
        let mut game = Game::new();
        game.world.assets.set_root(self.root);
        (self.setup)(&mut game.world)?;
        // A bare name also finds a scene beside one that is loaded, so those that were tried get another turn.
        if files::extension(file) == "json" && self.scene_folders.insert(files::folder_of(file).to_owned()) {
            self.unfollowed.extend(self.followed.iter().cloned());
        }
        orogen_terrain::Heightmap::sidecar_files(file).iter().try_for_each(|file| self.add(file))?;
        files_for(file, game)?.iter().try_for_each(|file| self.add(file))
    }

    /// Follows what a file names that loading it does not reach.
    fn read(&mut self, file: &Path) -> Result {
        let mut names = Vec::new();
        match files::extension(file).as_str() {
            "luau" => names = literals(&files::read_text(file)?, Language::Luau),
            "json" => self.own_strings(&json_of(file).unwrap_or_default(), false, &mut names),
            // It gives the grid's unit.
            "asc" => files::locate(&file.with_extension("prj")).iter().try_for_each(|file| self.add(file))?,
            _ => {}
        }
        self.note(file, names);
        Ok(())
    }

    /// Those in scripts' fields and in a game's own components, which code may well hand to a loader.
    fn own_strings(&self, json: &Value, is_own: bool, found: &mut Vec<String>) {
        match json {
            Value::String(text) if is_own => found.push(text.clone()),
            Value::Array(items) => items.iter().for_each(|item| self.own_strings(item, is_own, found)),
            Value::Object(fields) => {
                for (key, value) in fields {
                    match value.as_object().filter(|_| key == "components" && !is_own) {
                        Some(components) => components.iter().for_each(|(name, component)| {
                            self.own_strings(component, self.engine.component(name).is_none(), found);
                        }),
                        None => self.own_strings(value, is_own || key == "fields", found),
                    }
                }
            }
            _ => {}
        }
    }

    fn note(&mut self, file: &Path, names: Vec<String>) {
        const LONGEST_NAME: usize = 260;

        let names = names.into_iter().filter(|it| it.len() <= LONGEST_NAME && it.contains(char::is_alphanumeric));
        let names = names.map(|name| (file.to_owned(), name.replace('\\', "/")));
        self.unfollowed.extend(names.filter(|named| self.followed.insert(named.clone())));
    }

    /// Adds what a string in a file could load: an asset, a scene by its bare name, or a module.
    fn follow(&mut self, user: &Path, name: &str) -> Result {
        let says = |what: &str| Error::in_file(user, format!("its string `{name}` {what}"));
        // `"s" .. n` is no reason to take everything that starts with an s, nor `n .. "s"` every scene that ends in one.
        let is_path = !name.contains('*') || name.contains(['/', '.']);
        let may_be_scene = is_path || !name.starts_with('*') || name.contains('_');
        let mut found = if is_path { self.find(self.root, name) } else { Vec::new() };
        found.retain(|file| is_asset(file) && *file != self.root.join(Project::FILE));
        found.retain(|file| !name.contains('*') || files::extension(user) == "rs" || is_for_scripts(file));
        let scenes = self.scene_folders.iter().flat_map(|folder| self.find(folder, &format!("{name}.json")));
        found.extend(scenes.filter(|file| may_be_scene && is_scene(file)));
        if is_path {
            found.extend(self.find(files::folder_of(user), &format!("{}.luau", name.trim_end_matches(".luau"))));
        }
        if found.is_empty() && is_asset(name.as_ref()) && files::extension(user) == "luau" {
            if name.starts_with("../") && self.root.join(name).is_file() {
                return Err(says("names a file outside the project; move that into it"));
            }
            self.unmatched.insert(says("is the name of no file").to_string());
        }
        let blame = |error: Error| {
            Error::unless_empty([error.problems(), says("takes that file into the game").problems()].concat())
        };
        found.iter().try_for_each(|file| self.open(file).or_else(blame))
    }

    /// Code only reaches files of the project, and modules beside a script that lies outside it.
    fn find(&self, folder: &Path, name: &str) -> Vec<PathBuf> {
        let mut path = folder.to_owned();
        for part in name.split('/').filter(|part| *part != ".") {
            if part == ".." { _ = path.pop() } else { path.push(part) }
        }
        if name.contains('*') {
            return self.matching(&files::relative(&path, self.root));
        }
        let is_within = !name.starts_with('/') && (path.starts_with(self.root) || !folder.starts_with(self.root));
        files::resolve(folder, name).into_iter().filter(|file| is_within && file.is_file()).collect()
    }

    /// The project's assets that are not used, by their paths from its folder.
    pub fn left_out(&self) -> Vec<&str> {
        let unused = self.listing.iter().filter(|(name, real)| !self.files.contains(real) && name != Project::FILE);
        unused.filter(|(_, real)| is_asset(real)).map(|(name, _)| name.as_str()).collect()
    }

    /// The paths from the project's folder that each used file has, through links too; none for one outside it.
    pub fn names(&self) -> BTreeMap<&Path, BTreeSet<String>> {
        let inside = |file: &Path| file.starts_with(self.root).then(|| files::relative(file, self.root));
        let mut names: BTreeMap<_, _> =
            self.files.iter().map(|file| (file.as_path(), BTreeSet::from_iter(inside(file)))).collect();
        for (name, real) in &self.listing {
            names.get_mut(real.as_path()).map(|names| names.insert(name.clone()));
        }
        names
    }
}

/// Without what is hidden, build folders, which mark themselves, and earlier exports.
fn list(root: &Path) -> Vec<(String, PathBuf)> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let mut marks = ["CACHEDIR.TAG", super::export::NOTICES].into_iter();
        let is_made = entry.file_type().is_dir() && marks.any(|mark| entry.path().join(mark).exists());
        entry.depth() == 0 || !(is_made || entry.file_name().as_encoded_bytes().starts_with(b"."))
    };
    let entries = walkdir::WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let files = entries.filter_entry(is_wanted).flatten().filter(|entry| entry.file_type().is_file());
    files.filter_map(|file| Some((files::relative(file.path(), root), files::canonical(file.path()).ok()?))).collect()
}

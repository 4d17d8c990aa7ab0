//! Finding the files that a game uses: what its scenes load, what its code names, and so on from those.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use orogen_core::{Actions, Error, Registry, Result, files};
use orogen_import::MODEL_EXTENSIONS;
use orogen_scene::{Material, Model, Scenes};
use orogen_terrain::Heightmap;
use serde_json::Value;
use wildmatch::WildMatchPattern;

use super::literals::{Language, literals};
use super::{Project, Setup};
use crate::Game;

/// With those of models and heightmaps, all that a string in code can load.
const EXTENSIONS: [&str; 14] =
    ["json", "luau", "wgsl", "hdr", "webp", "dds", "ktx2", "wav", "ogg", "mp3", "flac", "ttf", "otf", "ttc"];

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
    unread: Vec<PathBuf>,
    /// Those that were opened for their own sake, and not only as part of a scene.
    opened: BTreeSet<PathBuf>,
    followed: BTreeSet<(PathBuf, String)>,
}

impl<'a> Uses<'a> {
    /// `root` is the project's canonical folder. Anything that is used and does not load is an error.
    pub fn of(project: &Project, root: &'a Path, setup: Setup) -> Result<Self> {
        let engine = Game::new().world.registry().clone();
        let (files, opened, followed) = Default::default();
        let mut uses = Self { root, setup, engine, listing: list(root), files, unread: Vec::new(), opened, followed };
        uses.open(&files::resolve(root, Project::SCENE)?, true)?;
        for written in &project.include {
            let name = written.replace('\\', "/");
            let name = name.trim_start_matches("./").trim_end_matches('/');
            let found = [uses.matching(name), uses.matching(&format!("{name}/*"))].concat();
            if found.is_empty() {
                return Err(Error::in_file(&root.join(Project::FILE), format!("include: no file matches `{written}`")));
            }
            found.iter().try_for_each(|file| uses.open(file, false))?;
        }
        for source in uses.matching("src/*.rs") {
            let names = literals(&files::read_text(&source)?, Language::Rust);
            names.iter().try_for_each(|name| uses.follow(name, root))?;
        }
        while let Some(file) = uses.unread.pop() {
            uses.read(&file)?;
        }
        Ok(uses)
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
    fn open(&mut self, file: &Path, is_scene: bool) -> Result {
        self.add(file)?;
        let extension = files::extension(file);
        let is_model = MODEL_EXTENSIONS.contains(&extension.as_str());
        if !(is_model || extension == "json") || !self.opened.insert(files::canonical(file)?) {
            return Ok(());
        }
        let mut game = Game::new();
        let world = &mut game.world;
        world.assets.set_root(self.root);
        (self.setup)(world)?;
        let used = if is_model {
            world.assets.load_file::<Model>(file).map(|_model| world.assets.files())?
        } else if is_scene || holds_objects(file) {
            world.switch_scene(file)?;
            game.report()?;
            orogen_render::check_drawable(&game.world)?;
            game.world.assets.files()
        } else {
            let material = world.assets.load_file::<Material>(file).map(|_material| world.assets.files());
            // It may be a game's own data, unless it lacks nothing but a file to be a material.
            let is_other = |error: &Error| !error.is_missing_file() || world.assets.load_file::<Actions>(file).is_ok();
            material.or_else(|error| if is_other(&error) { Ok(BTreeSet::new()) } else { Err(error) })?
        };
        used.iter().try_for_each(|file| self.add(file))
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
        names.iter().try_for_each(|name| self.follow(name, files::folder_of(file)))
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

    /// Adds what a string in a file of `folder` could load: an asset, a scene by its bare name, or a module.
    fn follow(&mut self, written: &str, folder: &Path) -> Result {
        const LONGEST_NAME: usize = 260;

        let is_name = written.len() <= LONGEST_NAME && written.contains(char::is_alphanumeric);
        if !is_name || !self.followed.insert((folder.to_owned(), written.to_owned())) {
            return Ok(());
        }
        let name = written.replace('\\', "/");
        // `"s" .. n` is no reason to take everything that starts with an s.
        let is_path = !name.contains('*') || name.contains(['/', '.']);
        let mut found = if is_path { self.find(self.root, &name) } else { Vec::new() };
        found.retain(|file| is_asset(file) && *file != self.root.join(Project::FILE));

        let mut scene_folders = BTreeSet::from([self.root.to_owned(), self.root.join("scenes")]);
        let scenes = self.opened.iter().filter(|file| files::extension(file) == "json");
        scene_folders.extend(scenes.map(|file| files::folder_of(file).to_owned()));
        let scenes = scene_folders.iter().flat_map(|folder| self.find(folder, &format!("{name}.json")));
        found.extend(scenes.filter(|file| holds_objects(file)));

        if is_path {
            found.extend(self.find(folder, &format!("{}.luau", name.trim_end_matches(".luau"))));
        }
        found.iter().try_for_each(|file| self.open(file, false))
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

fn is_asset(file: &Path) -> bool {
    let mut all = EXTENSIONS.iter().chain(&MODEL_EXTENSIONS).chain(&Heightmap::EXTENSIONS);
    all.any(|known| *known == files::extension(file))
}

pub(super) fn json_of(file: &Path) -> Option<Value> {
    serde_json::from_str(&files::read_text(file).ok()?).ok()
}

/// Also of a scene that is too damaged to parse, so that its error is told.
fn holds_objects(file: &Path) -> bool {
    json_of(file).map_or_else(
        || files::read_text(file).is_ok_and(|text| text.contains("\"objects\"")),
        |json| json.get("version").is_some() && json["objects"].is_array(),
    )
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

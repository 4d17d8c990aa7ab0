//! The survey: finds every file that a game uses, and every problem in them. `check` reports the problems, and `export`
//! copies the files.
//!
//! The survey loads the first scene under a [`files::trace`], which records the files that the engine reads. It then
//! searches those files for strings that name further files (see [`super::strings`]), loads these, and so on. It
//! carries on after a problem.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use orogen_core::{AssetFile, Error, FolderSource, Problem, Result, files, tell};
use orogen_terrain::Heightmap;

use super::boundary::Boundary;
use super::listing::{Finder, normalized};
use super::loading::{Kind, Loaded, Loader, is_asset, is_luau, is_sound};
use super::strings::Strings;
use super::{Project, Setup};

/// A file that the game uses.
#[derive(Default)]
pub(super) struct Used {
    /// The paths at which the game must find it, which may lead through links. There is usually one.
    pub paths: Vec<PathBuf>,
    /// The real path of the first file that asked for it.
    pub user: Option<PathBuf>,
    /// Whether `include` lists it.
    pub is_included: bool,
    /// A note on which string brought the file into the game. It is reported if the file turns out to be broken.
    pub named_by: Option<Problem>,
}

/// A path by which one file refers to another.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Reference {
    /// The real path of the file that contains the reference.
    pub user: PathBuf,
    /// The real path of the folder that the reference is relative to.
    pub folder: PathBuf,
    pub written: String,
    /// The real path of the file, or the folder of tiles, that it refers to.
    pub target: PathBuf,
}

pub(super) struct Survey {
    /// The real path of the project's folder.
    pub root: PathBuf,
    /// The project's folder as the user wrote it, for messages.
    shown_root: PathBuf,
    /// The files that the game uses, by real path.
    pub files: BTreeMap<PathBuf, Used>,
    pub references: BTreeSet<Reference>,
    /// By the real path of each tile in a terrain's folder: the name and the file of its prepared copy.
    pub prepared: BTreeMap<PathBuf, (String, AssetFile)>,
    /// The real path of the project's icon.
    pub icon: Option<PathBuf>,
    /// The files that were loaded on their own, by real path, in order.
    pub opened: Vec<(PathBuf, Kind)>,
    is_opened: BTreeSet<(PathBuf, Kind)>,
    /// Files that have not been searched for strings yet.
    pub unread: VecDeque<PathBuf>,
    pub loader: Loader,
    pub finder: Finder,
    pub problems: Vec<Problem>,
    /// Globals that scripts use and that do not exist. They fail a check, and are warnings in an export.
    pub unknown_names: Vec<Problem>,
    pub messages: Vec<String>,
}

impl Survey {
    /// Surveys a whole project, and checks that each file may be exported.
    pub fn of_project(project: &Project, setup: Setup) -> Result<Self> {
        let mut survey = Self::new(&project.folder, project.allowed_outside(), usize::MAX, setup)?;
        let (root, settings) = (survey.root.clone(), survey.root.join(Project::FILE));
        if let Err(error) = project.prepare_world(&mut survey.loader.plain.world) {
            survey.fail(&error);
        }
        survey.open(&files::resolve(&root, Project::SCENE)?, None, Kind::Scene);
        project.include.iter().for_each(|written| survey.include(written, &settings));
        match project.read_icon(Arc::new(FolderSource::default())) {
            Ok(_) => {
                survey.icon = project
                    .icon
                    .as_ref()
                    .and_then(|icon| survey.add(&files::resolve(&root, icon).ok()?, Some(&settings), false))
            }
            Err(error) => survey.fail(&error),
        }
        Strings::follow_all(&mut survey, true);

        for entry in project.outside.iter().filter(|entry| files::resolve(&root, entry).is_err()) {
            survey.warn(Error::in_file(&settings, format!("outside: there is no file or folder `{entry}`")));
        }
        let boundary = Boundary::new(project, &root);
        let refused: Vec<_> = survey.files.keys().filter_map(|file| boundary.admit(file, &survey).err()).collect();
        refused.iter().for_each(|error| survey.fail(error));
        Ok(survey)
    }

    /// Surveys what one scene leads to, wherever those files are.
    pub fn of_scene(scene: &Path, setup: Setup) -> Result<Self> {
        /// The scene may lie in a home folder.
        const MOST_FOLDERS: usize = 2000;

        let mut survey = Self::new(&Project::root_for(scene), Project::outside_for(scene), MOST_FOLDERS, setup)?;
        let file = files::canonical(files::folder_of(scene))?.join(scene.file_name().unwrap_or_default());
        survey.open(&file, None, Kind::Scene);
        Strings::follow_all(&mut survey, false);
        Ok(survey)
    }

    fn new(folder: &Path, outside: Vec<PathBuf>, most_folders: usize, setup: Setup) -> Result<Self> {
        let root = files::canonical(folder)?;
        Ok(Self {
            shown_root: folder.to_owned(),
            files: BTreeMap::new(),
            references: BTreeSet::new(),
            prepared: BTreeMap::new(),
            icon: None,
            opened: Vec::new(),
            is_opened: BTreeSet::new(),
            unread: VecDeque::new(),
            loader: Loader::new(&root, outside, setup),
            finder: Finder::new(&root, most_folders),
            problems: Vec::new(),
            unknown_names: Vec::new(),
            messages: Vec::new(),
            root,
        })
    }

    pub fn fail(&mut self, error: &Error) {
        self.problems.extend_from_slice(error.problems());
    }

    pub fn warn(&mut self, warning: impl std::fmt::Display) {
        self.messages.push(format!("warning: {warning}"));
    }

    /// Adds the files that an entry of `include` matches: a file, the files in a folder, or those that fit a pattern.
    fn include(&mut self, written: &str, settings: &Path) {
        let name = written.replace('\\', "/");
        let name = name.trim_end_matches('/');
        let mut found = self.finder.find(&self.root, name);
        found.extend(self.finder.find(&self.root, &format!("{name}/*")));
        if found.is_empty() {
            self.fail(&Error::in_file(settings, format!("include: no file matches `{written}`")));
        }
        for (written, file) in found.into_iter().filter(|(_, file)| !super::tests::is_test(file)) {
            let Some(real) = self.add(&file, Some(settings), true) else { continue };
            self.files.entry(real.clone()).or_default().is_included = true;
            // An absolute path is not recorded, since it would reveal the developer's folders to players. Code that
            // uses such a path adds its own reference.
            if Path::new(&written).is_relative() {
                self.references.insert(Reference {
                    user: settings.into(),
                    folder: self.root.clone(),
                    written,
                    target: real,
                });
            }
            self.open(&file, Some(settings), self.loader.kind_of(&file));
        }
    }

    /// Notes that the game uses a file, and returns its real path. With `must_be_at_path`, the exported game needs a
    /// copy at this very path. Otherwise the path can be redirected to another copy.
    pub fn add(&mut self, file: &Path, user: Option<&Path>, must_be_at_path: bool) -> Option<PathBuf> {
        let (real, path) = (files::canonical(file).ok()?, normalized(file));
        let used = self.files.entry(real.clone()).or_default();
        if used.paths.is_empty() {
            used.user = user.filter(|user| *user != real).map(Path::to_owned);
            used.paths.push(path);
            self.unread.push_back(real.clone());
        } else if is_luau(&real) {
            // A module runs once per file, so it must have only one copy. Prefer a path inside the project.
            if !used.paths[0].starts_with(&self.root) && path.starts_with(&self.root) {
                used.paths[0] = path;
            }
        } else if must_be_at_path && !used.paths.contains(&path) {
            used.paths.push(path);
        }
        Some(real)
    }

    /// Adds a file and loads it, which adds the files that it needs. Returns whether that found new problems.
    pub fn open(&mut self, file: &Path, user: Option<&Path>, kind: Kind) -> bool {
        let real = self.add(file, user, false).unwrap_or_else(|| file.to_owned());
        if kind == Kind::Other || !self.is_opened.insert((real.clone(), kind)) {
            return false;
        }
        self.opened.push((real.clone(), kind));
        let Loaded { problems, messages, accesses, streamed } = self.loader.load(file, kind);
        self.messages.extend(messages);
        let has_failed = !problems.is_empty();
        self.problems.extend(problems.into_iter().map(|mut problem| {
            problem.file.get_or_insert_with(|| file.to_owned());
            problem
        }));

        let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let (lookups, reads): (Vec<_>, Vec<_>) = accesses.iter().partition(|access| access.lookup.is_some());
        let looked_up: BTreeSet<_> = lookups.iter().map(|access| &access.file).collect();
        let user_of = |access: &files::Access| {
            access.user.as_deref().and_then(|user| files::canonical(user).ok()).unwrap_or_else(|| real.clone())
        };
        // A folder of tiles appears among the reads too, but only its tiles are shipped.
        for access in reads.iter().filter(|access| !access.file.is_dir()) {
            // A reader that computes a path itself, such as that of a sidecar file, cannot be redirected.
            let is_computed = access.file != file && !looked_up.contains(&access.file);
            self.add(&absolute(&access.file), Some(&user_of(access)), is_computed);
        }
        for scene in streamed {
            self.open(&absolute(&scene), Some(&real), Kind::Scene);
        }
        for access in lookups {
            if let Some((folder, written)) = access.lookup.clone()
                && let (Ok(folder), Ok(target)) = (files::canonical(&folder), files::canonical(&access.file))
                && (self.files.contains_key(&target) || self.add_tiles(&target))
            {
                self.references.insert(Reference { user: user_of(access), folder, written, target });
            }
        }
        // Some files are also opened on their own. A nested prefab reports only its first problem, a scene that fails
        // to load is not examined, and a long sound is otherwise not decoded in full.
        let needs_own_turn = |file: &Path| is_sound(file) || (has_failed && files::extension(file) == "json");
        for access in reads.iter().filter(|access| needs_own_turn(&access.file)) {
            self.open(&absolute(&access.file), None, self.loader.kind_of(&access.file));
        }
        has_failed
    }

    /// If a path is a folder of tiles, notes their prepared copies and returns true.
    fn add_tiles(&mut self, folder: &Path) -> bool {
        let assets = &self.loader.plain.world.assets;
        let heightmap =
            Heightmap::is_folder_of_tiles(folder).then(|| assets.load_file::<Heightmap>(folder).ok()).flatten();
        let prepared = heightmap.iter().flat_map(|heightmap| heightmap.get().prepared_tiles());
        self.prepared
            .extend(prepared.filter_map(|(tile, name, copy)| Some((files::canonical(&tile).ok()?, (name, copy)))));
        heightmap.is_some()
    }

    /// The project's assets that the game does not use, by their paths from its folder.
    pub fn left_out(&mut self) -> Vec<String> {
        let assets = self.finder.find(&self.root, "*").into_iter().filter(|(_, file)| is_asset(file));
        let assets = assets.filter(|(_, file)| !self.is_among_tests(file));
        let unused = assets.filter(|(_, file)| files::canonical(file).is_ok_and(|it| !self.files.contains_key(&it)));
        unused.map(|(name, _)| name).filter(|name| !name.eq_ignore_ascii_case(Project::FILE)).collect()
    }

    /// Prints the warnings so far, and returns the problems. Each is given once, with paths as the user wrote them.
    pub fn report(&mut self) -> Result {
        let prefix = |folder: &Path| folder.join("").to_string_lossy().into_owned();
        let (real, shown) = (prefix(&self.root), prefix(&self.shown_root));
        let shorten = |text: &str| if self.root.parent().is_some() { text.replace(&real, &shown) } else { text.into() };
        let mut told = BTreeSet::new();
        self.messages.drain(..).filter(|line| told.insert(line.clone())).for_each(|line| tell(shorten(&line)));

        let (mut problems, mut texts) = (Vec::new(), BTreeSet::new());
        for mut problem in self.problems.drain(..) {
            // A scene's problem ends by quoting the problem of a file that it loads, perhaps through several files.
            // Remember every such suffix, so that the inner problem is not reported again.
            let text = problem.to_string();
            if texts.contains(&text) {
                continue;
            }
            for line in text.lines() {
                texts.extend(line.match_indices(": ").map(|(at, _)| line[at + 2..].to_owned()).chain([line.into()]));
            }
            texts.insert(text);
            problem.message = shorten(&problem.message);
            if let Some(inner) = problem.file.as_deref().and_then(|file| file.strip_prefix(&self.root).ok()) {
                problem.file = Some(self.shown_root.join(inner));
            }
            problems.push(problem);
        }
        Error::unless_empty(problems)
    }
}

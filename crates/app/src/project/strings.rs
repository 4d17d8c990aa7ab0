//! Follows the strings in a game's code to the files that they could load: assets, scenes by bare name, and modules.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use orogen_core::json::Document;
use orogen_core::{Problem, files};
#[cfg(feature = "script")]
use orogen_script::prelude::{ScriptAnalyzer, StringUse};

use super::Project;
use super::listing::normalized;
use super::literals::{rust_strings, scene_strings};
use super::loading::{Kind, is_asset, is_luau};
use super::survey::{Reference, Survey};

/// A string in code or in a script's field, with `*` for what is known only when the game runs.
#[derive(Clone)]
struct Name {
    text: String,
    /// The real path of the file that holds it.
    user: PathBuf,
    position: Option<(usize, usize)>,
    /// The kind of file that the string must load, if the code passes it straight to the engine.
    kind: Option<Kind>,
}

impl Name {
    fn new(text: &str, user: &Path) -> Self {
        Self { text: text.replace('\\', "/"), user: user.to_owned(), position: None, kind: None }
    }

    fn is_pattern(&self) -> bool {
        self.text.contains('*')
    }

    /// Whether the string could be a path. A pattern needs a slash or a dot, so that `"s" .. n` does not match every
    /// file that starts with an s.
    fn may_be_path(&self) -> bool {
        !self.is_pattern() || self.text.contains(['/', '.'])
    }

    /// Whether there is no sign that the string is meant as a file name.
    fn is_vague(&self) -> bool {
        self.kind.is_none() && !is_asset(self.text.as_ref())
    }

    fn leaves_folder(&self) -> bool {
        Path::new(&self.text).has_root() || self.text.split('/').any(|part| part == "..")
    }

    fn problem(&self, what: &str) -> Problem {
        let message = format!("its string `{}` {what}", self.text);
        Problem { file: Some(self.user.clone()), position: self.position, ..Problem::new(message) }
    }
}

pub(super) struct Strings<'a> {
    survey: &'a mut Survey,
    #[cfg(feature = "script")]
    analyzer: Option<ScriptAnalyzer>,
    /// The strings that have been looked up, each with its use and with the extension or the path of the file that
    /// holds it.
    followed: BTreeSet<(String, Option<Kind>, String)>,
    /// The strings that have been found to name a file, each with its use.
    matched: BTreeSet<(String, Option<Kind>)>,
    /// The strings that must name a file.
    expected: Vec<Name>,
    /// The strings that may be the bare name of a scene.
    scene_names: Vec<Name>,
    /// The folders in which a bare name is looked for, each with how many of `scene_names` have been tried there.
    scene_folders: BTreeMap<PathBuf, usize>,
    /// How many of the survey's opened files have been looked at for `scene_folders`.
    opened_seen: usize,
}

impl<'a> Strings<'a> {
    /// Follows the strings of every file in the survey, and of the files that this adds. `with_rust` adds those of
    /// `src`.
    pub fn follow_all(survey: &'a mut Survey, with_rust: bool) {
        let scene_folders = orogen_scene::SCENE_FOLDERS.map(|folder| survey.root.join(folder));
        let scene_folders = scene_folders.into_iter().chain([survey.root.clone()]).map(|folder| (folder, 0)).collect();
        let sources = if with_rust { survey.finder.find(&survey.root, "src/*.rs") } else { Vec::new() };
        let mut strings = Self {
            survey,
            #[cfg(feature = "script")]
            analyzer: None,
            followed: BTreeSet::new(),
            matched: BTreeSet::new(),
            expected: Vec::new(),
            scene_names: Vec::new(),
            scene_folders,
            opened_seen: 0,
        };
        for (_, source) in &sources {
            match files::read_text(source) {
                Ok(text) => rust_strings(&text).iter().for_each(|text| strings.follow(Name::new(text, source))),
                Err(error) => strings.survey.fail(&error),
            }
        }
        loop {
            if let Some(file) = strings.survey.unread.pop_front() {
                strings.read(&file);
            } else if !strings.find_scenes() {
                break;
            }
        }
        // Rust code can give a name to a scene that has no file.
        let may_be_inserted = |name: &Name| name.kind == Some(Kind::Scene) && !sources.is_empty();
        for name in strings
            .expected
            .iter()
            .filter(|it| !strings.matched.contains(&(it.text.clone(), it.kind)) && !may_be_inserted(it))
        {
            strings.survey.warn(name.problem("is the name of no file"));
        }
    }

    fn read(&mut self, file: &Path) {
        if files::extension(file) == "json"
            && let Ok(scene) = Document::open(file)
        {
            let texts = scene_strings(&scene, self.survey.loader.plain.world.registry());
            texts.iter().for_each(|text| self.follow(Name::new(text, file)));
        }
        #[cfg(feature = "script")]
        if is_luau(file) {
            self.read_luau(file).unwrap_or_else(|error| self.survey.fail(&error));
        }
    }

    #[cfg(feature = "script")]
    fn read_luau(&mut self, file: &Path) -> orogen_core::Result {
        let analyzer =
            self.analyzer.take().map_or_else(|| ScriptAnalyzer::new(&self.survey.loader.game()?.world), Ok)?;
        let analysis = self.analyzer.insert(analyzer).analyze(file);
        if !analysis.errors.is_empty() {
            self.survey.problems.extend(analysis.errors);
            self.survey.problems.extend(self.survey.files[file].named_by.clone());
        }
        self.survey.unknown_names.extend(analysis.unknown_names);
        analysis.warnings.iter().for_each(|warning| self.survey.warn(warning));
        for string in analysis.strings {
            let name = Name { position: string.position, ..Name::new(&string.pattern, file) };
            match string.used_as {
                StringUse::Unknown => self.follow(name),
                StringUse::Scene => self.follow(Name { kind: Some(Kind::Scene), ..name }),
                StringUse::Script => self.follow(Name { kind: Some(Kind::Script), ..name }),
                StringUse::Module => {
                    let name = Name { kind: Some(Kind::Other), ..name };
                    if !self.find_modules(&name) && !name.is_pattern() {
                        self.survey.warn(name.problem("is the name of no file"));
                    }
                }
            }
        }
        Ok(())
    }

    fn follow(&mut self, name: Name) {
        const LONGEST_PATH: usize = 4096;

        if name.text.len() > LONGEST_PATH || !name.text.contains(char::is_alphanumeric) {
            return;
        }
        let (from_luau, is_absolute) = (is_luau(&name.user), Path::new(&name.text).has_root());
        if from_luau && is_absolute && !name.is_vague() && !name.is_pattern() && Path::new(&name.text).exists() {
            return self.survey.warn(name.problem("is an absolute path, which a script cannot load"));
        } else if is_absolute && (from_luau || name.is_pattern()) {
            return;
        }
        let is_module = name.kind.is_none() && name.may_be_path() && self.find_modules(&name);
        if from_luau && !is_module && (is_asset(name.text.as_ref()) || (name.kind.is_some() && !name.is_pattern())) {
            self.expected.push(name.clone());
        }
        // A path that leaves the folder is rewritten in each scene that holds it, so it is followed once for each file.
        let scope = if name.leaves_folder() { name.user.display().to_string() } else { files::extension(&name.user) };
        if (name.leaves_folder() && name.is_vague() && self.is_outside(&name))
            || !self.followed.insert((name.text.clone(), name.kind, scope))
        {
            return;
        }
        if name.may_be_path() {
            self.find_assets(&name);
        }
        // `n .. "s"` must not match every scene whose name ends in an s.
        if name.may_be_path() || !name.text.starts_with('*') || name.text.contains('_') || name.kind.is_some() {
            self.scene_names.push(name);
        }
    }

    /// Whether a name leads out of both the project and what `outside` lists.
    fn is_outside(&self, name: &Name) -> bool {
        let path = normalized(&self.survey.root.join(&name.text));
        !path.starts_with(&self.survey.root) && !self.survey.loader.is_allowed_outside(&path)
    }

    fn find_assets(&mut self, name: &Name) {
        let root = self.survey.root.clone();
        for (written, file) in self.survey.finder.find(&root, &name.text) {
            if !is_asset(&file) || written.eq_ignore_ascii_case(Project::FILE) {
                continue;
            }
            let kind = name.kind.unwrap_or_else(|| self.survey.loader.kind_of(&file));
            let is_json = files::extension(&file) == "json";
            // Other JSON, such as a tool's settings, may be private. Only Rust code can read it, so a pattern takes it
            // only if the pattern is in Rust and has a fixed start.
            let may_be_private = is_json && name.is_pattern() && self.survey.loader.kind_of(&file) == Kind::Other;
            let is_meant = files::extension(&name.user) == "rs" && !name.text.starts_with('*');
            let fits = if kind == Kind::Scene { is_json } else { name.kind.is_none() || is_luau(&file) };
            if fits && (!may_be_private || is_meant) {
                self.take(name, &root, written, &file, kind);
            }
        }
    }

    /// A module's path starts at the real folder of the file that requires it.
    fn find_modules(&mut self, name: &Name) -> bool {
        let written = if is_luau(name.text.as_ref()) { name.text.clone() } else { format!("{}.luau", name.text) };
        let folder = files::folder_of(&name.user);
        let stays_inside = normalized(&folder.join(&written)).starts_with(&self.survey.root);
        if !is_luau(&name.user) && !stays_inside || name.kind.is_none() && name.leaves_folder() && !stays_inside {
            return false;
        }
        let found = self.survey.finder.find(folder, &written);
        for (written, file) in &found {
            // If the script was reached through a linked folder, its modules keep their paths in that folder.
            let linked = self.survey.files.get(&name.user).map(|user| files::folder_of(&user.paths[0]).join(written));
            let linked = linked.filter(|linked| files::canonical(linked) == files::canonical(file));
            self.take(name, folder, written.clone(), linked.as_ref().unwrap_or(file), Kind::Other);
        }
        !found.is_empty()
    }

    /// Tries each bare name in each folder that holds a scene. Returns whether any such pair was new.
    fn find_scenes(&mut self) -> bool {
        for (scene, _) in self.survey.opened[self.opened_seen..].iter().filter(|(_, kind)| *kind == Kind::Scene) {
            self.scene_folders.entry(files::folder_of(scene).to_owned()).or_default();
        }
        self.opened_seen = self.survey.opened.len();
        let count = self.scene_names.len();
        let due = self.scene_folders.iter_mut().filter(|(_, tried)| **tried < count);
        let due: Vec<_> = due.map(|(folder, tried)| (folder.clone(), std::mem::replace(tried, count))).collect();
        for (folder, tried) in &due {
            let names = self.scene_names[*tried..].to_vec();
            for name in names {
                let is_named_scene = name.kind == Some(Kind::Scene) && !name.is_pattern();
                for (written, file) in self.survey.finder.find(folder, &format!("{}.json", name.text)) {
                    if is_named_scene || Project::is_scene(&file) {
                        self.take(&name, folder, written, &file, Kind::Scene);
                    }
                }
            }
        }
        !due.is_empty()
    }

    fn take(&mut self, name: &Name, folder: &Path, written: String, file: &Path, kind: Kind) {
        if super::tests::is_test(file) || (name.text.starts_with('*') && self.survey.is_among_tests(file)) {
            return;
        }
        self.matched.insert((name.text.clone(), name.kind));
        let Some(target) = self.survey.add(file, Some(&name.user), false) else { return };
        let blame = Problem { position: None, ..name.problem(&format!("takes {} into the game", file.display())) };
        if self.survey.open(file, Some(&name.user), kind) {
            self.survey.problems.push(blame);
        } else if kind == Kind::Other {
            self.survey.files.entry(target.clone()).or_default().named_by.get_or_insert(blame);
        }
        let folder = files::canonical(folder).unwrap_or_else(|_| folder.to_owned());
        self.survey.references.insert(Reference { user: name.user.clone(), folder, written, target });
    }
}

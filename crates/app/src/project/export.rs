//! Checking a project, and making a folder of it that runs on a machine with no Rust and no Orogen.

use std::fs::File;
use std::path::{Path, PathBuf};

use orogen_core::derived::DerivedCache;
use orogen_core::files::{PackWriter, PackedKind};
use orogen_core::{Error, Result, files, tell};

use super::layout::Layout;
use super::listing::NOTICES;
use super::loading::{Kind, Loader, examine};
use super::survey::Survey;
use super::{Project, Setup};
use crate::Game;

impl Project {
    /// The pack that the running program was exported with. The game sees its files below that path.
    pub fn exported_with_program() -> Option<PathBuf> {
        Some(Self::pack_beside_program()).filter(|pack| pack.exists())
    }

    pub(super) fn pack_beside_program() -> PathBuf {
        std::env::current_exe().unwrap_or_default().with_file_name(Self::PACK)
    }

    /// Returns every problem that would stop an [export](Self::export), and every unknown global in the game's scripts.
    /// Warnings go to standard error.
    pub fn check(&self, setup: Setup) -> Result {
        #[cfg_attr(not(feature = "script"), expect(unused_mut))]
        let mut survey = Survey::of_project(self, setup)?;
        #[cfg(feature = "script")]
        survey.check_tests()?;
        check(survey)
    }

    /// Like [`check`](Self::check), for one scene and the files that it leads to, wherever those are.
    pub fn check_scene(scene: &Path, setup: Setup) -> Result {
        check(Survey::of_scene(&files::locate(scene)?, setup)?)
    }

    /// Fills a new or empty folder with the running program, as `game`, and the game's [pack](Self::pack). The
    /// program's `main` must be [`launch`](crate::launch). `orogen export` also exports for other systems.
    pub fn export(&self, output: &Path, setup: Setup) -> Result {
        let program =
            std::env::current_exe().map_err(|error| Error::new(format!("cannot find this program: {error}")))?;
        let name = format!("game{}", std::env::consts::EXE_SUFFIX);
        let fill = |draft: &Path| {
            self.pack(draft, setup).and_then(|it| files::copy(&program, &draft.join(&name)).map(|()| it))
        };
        let contents = files::fill_new_folder(output, fill)?;
        tell(format_args!("Exported {}, which uses {contents}.", output.join(name).display()));
        Ok(())
    }

    /// Writes two files into an existing folder: [`PACK`](Self::PACK), and the licences of the engine's dependencies.
    /// The pack holds the files that the game uses, with scripts as bytecode, and the data derived from them. Returns a
    /// phrase that says how many files were packed.
    ///
    /// It fails if any of those files has a problem, or is outside the project and not listed in `outside`.
    pub fn pack(&self, folder: &Path, setup: Setup) -> Result<String> {
        let scratch = tempfile::Builder::new().prefix(".pack").tempdir_in(folder);
        let scratch = scratch.map_err(|error| files::unwritable(folder, error))?;
        let real_scratch = files::canonical(scratch.path())?;
        let [data, derived] = ["data", "derived"].map(|name| real_scratch.join(name));

        let mut survey = DerivedCache::shared().collect(&derived, || Survey::of_project(self, setup))?;
        std::mem::take(&mut survey.unknown_names).iter().for_each(|problem| survey.warn(problem));
        survey.report()?;
        let left_out = survey.left_out();

        let layout = Layout::new(&survey, &data)?;
        let absolute: Vec<_> = layout.write()?.into_iter().cloned().collect();
        let icon = survey.icon.as_deref().map(|icon| files::relative(&layout.copies[icon][0], &data));
        let shipped = Self { icon, include: Vec::new(), outside: Vec::new(), ..self.clone() };
        files::write_atomic(&data.join(Self::FILE), shipped.to_text().as_bytes())?;
        check_stands_alone(&survey, &layout, &data, setup)?;

        let mut pack = PackWriter::create(&folder.join(Self::PACK))?;
        add_folder(&mut pack, &data, "", PackedKind::File)?;
        add_folder(&mut pack, &derived, "", PackedKind::Derived)?;
        pack.finish()?;
        files::write_atomic(&folder.join(NOTICES), include_bytes!("notices.txt"))?;

        for reference in absolute {
            let message = format!("holds the absolute path `{}`, which players can read", reference.written);
            survey.warn(Error::in_file(&reference.user, message));
        }
        survey.report()?;
        tell_left_out(&left_out);
        let inside = survey.files.keys().filter(|file| file.starts_with(&survey.root)).count();
        let others = survey.files.len() - inside;
        let others = if others == 0 { String::new() } else { format!(" and {others} from outside it") };
        Ok(format!("{inside} of the project's files{others}"))
    }
}

/// Adds the files below a folder, with `prefix` before their paths.
fn add_folder(pack: &mut PackWriter, folder: &Path, prefix: &str, kind: PackedKind) -> Result {
    for name in files::names_in(folder) {
        let (path, name) = (folder.join(&name), format!("{prefix}{name}"));
        #[cfg(feature = "script")]
        if path.is_file() && super::loading::is_luau(&path) {
            pack.add(&name, PackedKind::Bytecode, &orogen_script::prelude::ScriptFile::bytecode(&path)?[..])?;
            continue;
        }
        if path.is_dir() {
            add_folder(pack, &path, &format!("{name}/"), kind)?;
        } else {
            pack.add(&name, kind, File::open(&path).map_err(|error| Error::in_file(&path, error))?)?;
        }
    }
    Ok(())
}

impl Game {
    /// Returns the problems of the loaded world that show only when it is simulated or drawn. It needs no GPU.
    pub fn check(&mut self) -> Result {
        let errors = examine(self).into_iter().filter_map(Result::err);
        Error::unless_empty(errors.flat_map(|error| error.problems().to_vec()).collect())
    }
}

fn check(mut survey: Survey) -> Result {
    survey.problems.append(&mut survey.unknown_names);
    survey.report()
}

/// Loads the copies of the files that refer to others, to check that they load and read nothing outside `data`. If they
/// read anything outside, the game would work only on the developer's machine.
fn check_stands_alone(survey: &Survey, layout: &Layout, data: &Path, setup: Setup) -> Result {
    let mut loader = Loader::new(data, Vec::new(), setup);
    for (file, kind) in
        survey.opened.iter().filter(|(_, kind)| matches!(kind, Kind::Scene | Kind::Material | Kind::Model))
    {
        let loaded = loader.load(&layout.copies[file.as_path()][0], *kind);
        Error::unless_empty(loaded.problems)
            .map_err(|error| Error::in_file(file, format!("would not load in the exported game: {error}")))?;
        let reads = loaded.accesses.iter().filter(|access| access.lookup.is_none());
        if let Some(other) = reads.flat_map(|access| files::canonical(&access.file)).find(|it| !it.starts_with(data)) {
            let message = format!("the exported game would read {}; load it by a relative path", other.display());
            return Err(Error::in_file(file, message));
        }
    }
    Ok(())
}

fn tell_left_out(left_out: &[String]) {
    const MOST_NAMED: usize = 12;

    if !left_out.is_empty() {
        let (named, more) = left_out.split_at(left_out.len().min(MOST_NAMED));
        let more = if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
        tell(format_args!(
            "Left out, as nothing names them: {}{more}. `include` in project.json adds files.",
            named.join(", ")
        ));
    }
}

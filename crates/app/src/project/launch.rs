//! The `main` of a game.

use std::process::ExitCode;

use orogen_core::Result;

use super::options::Options;
use super::{ExportedGame, Project, Setup};
use crate::WindowOptions;

/// The whole `main` of a game whose scenes are files. It runs the first of these that exists: the game that was
/// exported with the program, the [`Project`] of the package that `cargo run` runs, and the project in the working
/// directory. `--help` lists its options.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     orogen_app::launch(|_world| Ok(()))
/// }
/// ```
pub fn launch(setup: Setup) -> ExitCode {
    #[cfg(not(target_family = "wasm"))]
    if let Some(folder) = desktop::project_folder() {
        return desktop::launch_project(&folder, setup);
    }
    launch_exported(setup)
}

/// Like [`launch`], but it runs only an exported game. The code that checks and exports projects is then left out of
/// the program.
pub fn launch_exported(setup: Setup) -> ExitCode {
    #[cfg(not(target_family = "wasm"))]
    return desktop::launch_exported(setup);
    #[cfg(target_family = "wasm")]
    {
        crate::host::start(async move |gpu| page::play(gpu, setup).await);
        ExitCode::SUCCESS
    }
}

/// An exported game has no debug keys and no live reload, and Esc does not end it.
fn exported_window(game: &ExportedGame) -> Result<WindowOptions> {
    let (title, icon) = (game.project.title.clone(), game.icon()?);
    Ok(WindowOptions { title, icon, debug_keys: false, live_reload: false, ..WindowOptions::default() })
}

#[cfg(not(target_family = "wasm"))]
mod desktop {
    use std::path::{Path, PathBuf};
    use std::sync::Arc;

    use orogen_core::{Error, FolderSource, Key, files, tell, tell_error};

    use super::super::options::{USAGE, UsageError, path_of};
    use super::*;
    use crate::{Game, host};

    const DEVELOPER_USAGE: &str = "
  --check         Report every problem in the game's files
  --export OUT    Make a folder that runs alone on this system
  --pack DIR      Write only the game's pack and notices, for `orogen export`";

    /// The folder of the project to run, unless the program is an exported game or has lost its pack.
    pub fn project_folder() -> Option<PathBuf> {
        let here = || Some(PathBuf::from(".")).filter(|here| files::resolve(here, Project::SCENE).is_ok());
        let folder = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).or_else(here);
        folder.filter(|_| Project::exported_with_program().is_none())
    }

    /// Reads the command line with `parse`. The error is the program's exit code, after help or a usage error.
    fn parse<T>(
        more_usage: &str,
        parse: impl FnOnce(pico_args::Arguments) -> Result<T, UsageError>,
    ) -> Result<T, ExitCode> {
        host::system::attach_console();
        let mut arguments = pico_args::Arguments::from_env();
        if arguments.contains(["-h", "--help"]) {
            tell(format_args!("{USAGE}{more_usage}"));
            return Err(ExitCode::SUCCESS);
        }
        parse(arguments).map_err(|error| {
            tell_error(format_args!("{error}\n\n{USAGE}"));
            ExitCode::from(2)
        })
    }

    fn exit_code(outcome: Result) -> ExitCode {
        outcome.map_or_else(|error| error.exit(), |()| ExitCode::SUCCESS)
    }

    pub fn launch_project(folder: &Path, setup: Setup) -> ExitCode {
        let parsed = parse(DEVELOPER_USAGE, |mut arguments| {
            let (export, pack) = (path_of(&mut arguments, "--export")?, path_of(&mut arguments, "--pack")?);
            Ok((export, pack, arguments.contains("--check"), Options::parse(arguments)?))
        });
        let run = |(export, pack, checks, options): (Option<PathBuf>, Option<PathBuf>, bool, Options)| {
            let project = Project::open(folder)?;
            if let Some(output) = export {
                return project.export(&output, setup);
            } else if let Some(folder) = pack {
                return project.pack(&folder, setup).map(|contents| println!("\n{contents}"));
            } else if checks {
                return project.check(setup);
            }
            let game = project.game(|game| options.prepare(game, setup))?;
            let icon = project.read_icon(Arc::new(FolderSource::default()))?;
            play(
                game,
                options,
                WindowOptions { title: project.title, icon, quit_key: Some(Key::Escape), ..Default::default() },
            )
        };
        parsed.map_or_else(|code| code, |parsed| exit_code(run(parsed)))
    }

    pub fn launch_exported(setup: Setup) -> ExitCode {
        let options = match parse("", Options::parse) {
            Ok(options) => options,
            Err(code) => return code,
        };
        let (has_window, pack) = (options.has_window(), Project::pack_beside_program());
        let run = || {
            if !pack.exists() {
                return Err(Error::in_file(
                    &pack,
                    "is missing; unpack the game's whole folder, and start the game there",
                ));
            }
            let exported = ExportedGame::open(&pack)?;
            let game = exported.game(|game| options.prepare(game, setup))?;
            play(game, options, exported_window(&exported)?)
        };
        if has_window { host::system::report_failures(files::folder_of(&pack), run) } else { exit_code(run()) }
    }

    fn play(mut game: Game, options: Options, window: WindowOptions) -> Result {
        if options.has_window() {
            return options.run_in_window(game, window);
        }
        options.run_frames(&mut game)?;
        let [width, height] = options.size();
        options.picture.iter().try_for_each(|file| game.picture(width, height)?.save(file))?;
        game.end()
    }
}

#[cfg(target_family = "wasm")]
mod page {
    use orogen_core::{Error, files};
    use orogen_render::Gpu;

    use super::*;
    use crate::host::{self, system::page};

    pub async fn play(gpu: Gpu, setup: Setup) -> Result {
        let arguments = pico_args::Arguments::from_vec(page::command_line().into_iter().map(Into::into).collect());
        let options =
            Options::parse(arguments).map_err(|error| Error::new(format!("the page's address is wrong: {error}")))?;
        let exported = ExportedGame::open(Project::PACK)?;
        let mut game = exported.game(|game| options.prepare(game, setup))?;
        if options.has_window() {
            return options.run_in_window(game, exported_window(&exported)?);
        }
        options.run_frames(&mut game)?;
        if let Some(file) = &options.picture {
            let [width, height] = options.size();
            game = game.on_gpu(&gpu);
            let png = game.picture_async(width, height).await?.encode(file)?;
            host::create_file(file)?.write_all(&png).map_err(|error| files::unwritable(file, error))?;
        }
        game.end().map(|()| page::end())
    }
}

//! The command line of a game.

use std::convert::Infallible;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::ExitCode;

use orogen_core::{Error, Key, Result, files, tell, tell_error};

use super::{Project, Setup};
use crate::WindowOptions;

const USAGE: &str = "\
Options:
  --size WxH      The size of the window or the picture [default: 1280x720]
  --fullscreen    Start out filling the screen
  --frames N      Run N frames of 1/60 s with no window, and end
  -o PNG          Then draw a picture
  --input F       Play this input file back
  --record F      Record the input in this file";
const DEVELOPER_USAGE: &str = "  --check         Report every problem in the game's files
  --export OUT    Make a folder that runs alone";

/// The whole `main` of a game whose scenes are files. It runs the [`Project`] that was exported with the program,
/// or else that of the package that `cargo run` runs, or else the working directory's. `--help` lists its options.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     orogen_app::launch(|_world| Ok(()))
/// }
/// ```
pub fn launch(setup: Setup) -> ExitCode {
    let mut arguments = pico_args::Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        tell(USAGE);
        Project::exported_with_program().is_none().then(|| tell(DEVELOPER_USAGE));
        return ExitCode::SUCCESS;
    }
    match Options::parse(arguments) {
        Ok(options) => options.run(setup).map_or_else(|error| error.exit(), |()| ExitCode::SUCCESS),
        Err(error) => {
            tell_error(format_args!("{error}\n\n{USAGE}"));
            ExitCode::from(2)
        }
    }
}

struct Options {
    size: [u32; 2],
    fullscreen: bool,
    frames: Option<u64>,
    picture: Option<PathBuf>,
    input: Option<PathBuf>,
    record: Option<PathBuf>,
    export: Option<PathBuf>,
    check: bool,
}

impl Options {
    fn parse(mut arguments: pico_args::Arguments) -> Result<Self, Box<dyn std::error::Error>> {
        let path = |text: &OsStr| Ok::<_, Infallible>(PathBuf::from(text));
        let size = arguments.opt_value_from_fn("--size", WindowOptions::parse_size)?;
        let options = Self {
            size: size.unwrap_or(WindowOptions::default().size),
            fullscreen: arguments.contains("--fullscreen"),
            frames: arguments.opt_value_from_str("--frames")?,
            picture: arguments.opt_value_from_os_str(["-o", "--output"], path)?,
            input: arguments.opt_value_from_os_str("--input", path)?,
            record: arguments.opt_value_from_os_str("--record", path)?,
            export: arguments.opt_value_from_os_str("--export", path)?,
            check: arguments.contains("--check"),
        };
        if let Some(other) = arguments.finish().first() {
            return Err(format!("unexpected argument `{}`", other.display()).into());
        } else if options.picture.as_deref().is_some_and(|picture| files::extension(picture) != "png") {
            return Err("the name after `-o` must end in .png".into());
        } else if options.record.is_some() && !options.has_window() {
            return Err("`--record` needs a window, and `--frames` and `-o` open none".into());
        }
        Ok(options)
    }

    fn has_window(&self) -> bool {
        self.frames.is_none() && self.picture.is_none()
    }

    fn run(self, setup: Setup) -> Result {
        let exported = Project::exported_with_program();
        let is_exported = exported.is_some();
        let folder = exported.or_else(|| std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from));
        let project = Project::open(folder.unwrap_or_else(|| ".".into()))?;
        match &self.export {
            Some(_) if is_exported => return Err(Error::new("this game is exported already; copy its folder")),
            Some(output) => return project.export(output, setup),
            None if self.check => return project.check(setup),
            None => {}
        }
        let mut game = project.game(|game| {
            self.input.iter().try_for_each(|input| game.play_input(input))?;
            self.has_window().then(|| game.use_player_saves()).transpose()?;
            setup(&mut game.world)
        })?;
        if self.has_window() {
            return game.run_with(WindowOptions {
                title: project.title,
                size: self.size,
                fullscreen: self.fullscreen,
                debug_keys: !is_exported,
                live_reload: !is_exported,
                quit_key: (!is_exported).then_some(Key::Escape),
                record: self.record,
                ..WindowOptions::default()
            });
        }
        game.run_frames(self.frames.unwrap_or(0))?;
        self.picture.iter().try_for_each(|file| game.picture(self.size[0], self.size[1])?.save(file))?;
        game.end()
    }
}

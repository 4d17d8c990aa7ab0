//! A game's command-line options.

use std::convert::Infallible;
use std::ffi::OsStr;
use std::path::PathBuf;

use orogen_core::{Result, files, tell};
use orogen_scene::GraphicsChoices;

use super::Setup;
use crate::{Game, WindowOptions};

#[cfg(not(target_family = "wasm"))]
pub(super) const USAGE: &str = "\
Options:
  --size WxH      The size of the window or the picture
  --fullscreen    Start out filling the screen
  --windowed      Start out in a window
  --frames N      Run N frames of 1/60 s with no window, and end
  -o PNG          Then draw a picture
  --hash          Then print a hash of the game's state
  --input F       Play this input file back
  --record F      Record the input in this file";

pub(super) type UsageError = Box<dyn std::error::Error>;

pub(super) struct Options {
    graphics: GraphicsChoices,
    frames: Option<u64>,
    pub picture: Option<PathBuf>,
    prints_hash: bool,
    input: Option<PathBuf>,
    record: Option<PathBuf>,
}

/// Takes an option whose value is a path.
pub(super) fn path_of(
    arguments: &mut pico_args::Arguments,
    name: impl Into<pico_args::Keys>,
) -> Result<Option<PathBuf>, UsageError> {
    Ok(arguments.opt_value_from_os_str(name, |text: &OsStr| Ok::<_, Infallible>(PathBuf::from(text)))?)
}

impl Options {
    pub fn parse(mut arguments: pico_args::Arguments) -> Result<Self, UsageError> {
        let [fullscreen, windowed] = ["--fullscreen", "--windowed"].map(|name| arguments.contains(name));
        let options = Self {
            graphics: GraphicsChoices {
                window_size: arguments.opt_value_from_fn("--size", WindowOptions::parse_size)?,
                fullscreen: (fullscreen || windowed).then_some(!windowed),
                ..GraphicsChoices::default()
            },
            frames: arguments.opt_value_from_str("--frames")?,
            picture: path_of(&mut arguments, ["-o", "--output"])?,
            prints_hash: arguments.contains("--hash"),
            input: path_of(&mut arguments, "--input")?,
            record: path_of(&mut arguments, "--record")?,
        };
        if let Some(other) = arguments.finish().first() {
            return Err(format!("unexpected argument `{}`", other.display()).into());
        } else if options.picture.as_deref().is_some_and(|picture| files::extension(picture) != "png") {
            return Err("the name after `-o` must end in .png".into());
        } else if options.record.is_some() && !options.has_window() {
            return Err("`--record` needs a window, and `--frames`, `-o` and `--hash` open none".into());
        }
        Ok(options)
    }

    pub fn has_window(&self) -> bool {
        self.frames.is_none() && self.picture.is_none() && !self.prints_hash
    }

    /// The width and height of the picture.
    pub fn size(&self) -> [u32; 2] {
        self.graphics.window_size.unwrap_or(WindowOptions::default().size)
    }

    /// Prepares a game before its first scene is read.
    pub fn prepare(&self, game: &mut Game, setup: Setup) -> Result {
        self.input.iter().try_for_each(|input| game.play_input(input))?;
        self.has_window().then(|| game.use_player_saves()).transpose()?;
        setup(&mut game.world)
    }

    pub fn run_in_window(self, game: Game, window: WindowOptions) -> Result {
        game.run_with(WindowOptions { overrides: self.graphics, record: self.record, ..window })
    }

    /// Runs the frames of a game that has no window.
    pub fn run_frames(&self, game: &mut Game) -> Result {
        game.run_frames(self.frames.unwrap_or(0))?;
        if self.prints_hash {
            let (frames, hash) = (game.world.time.frame_count(), game.world.state_hash()?);
            tell(format_args!("Ran {frames} frames, which end in the state with hash {hash:016x}."));
        }
        Ok(())
    }
}

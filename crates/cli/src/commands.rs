//! The command line and its subcommands.

use std::path::PathBuf;

use clap::builder::PathBufValueParser;
use clap::{Parser, Subcommand};

use crate::args::{Source, pair, scene_of_folder};

/// A 3D game engine for outdoor games. With no command, it runs the demo.
#[derive(Parser)]
#[command(name = "orogen", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
}

impl Arguments {
    /// Parses the process's arguments. The value of `--walk` is optional and may start with a minus, so it is first
    /// joined on with `=`, as clap needs.
    pub fn of_process() -> Self {
        let (mut words, mut joined) = (std::env::args_os().peekable(), Vec::new());
        while let Some(mut word) = words.next() {
            if let Some(place) = words.next_if(|next| word == "--walk" && pair::<f64>(&next.to_string_lossy()).is_ok())
            {
                word.extend(["=".into(), place]);
            }
            joined.push(word);
        }
        Self::parse_from(joined)
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Play Beacons, the game that comes with the engine
    Demo(crate::play::Options),
    /// Make a project that is ready to play
    New(crate::new::Options),
    /// Run a project, a scene, a model or a heightmap in a window
    Run {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        options: crate::play::Options,
        /// The game's name, under which its saved games are kept [default: the project's, or one made from the file's
        /// path]
        #[arg(long)]
        name: Option<String>,
        /// Export the project for the browser, and serve it on 127.0.0.1
        #[arg(long, conflicts_with_all = ["name", "input", "record", "trace", "size", "fullscreen", "quality"])]
        web: bool,
        /// The port for `--web`. A browser keeps saved games for each port
        #[arg(long, default_value_t = 8060, requires = "web")]
        port: u16,
    },
    /// Open the editor
    Edit {
        /// A scene, which need not exist yet, or a project's folder; or a model or a heightmap to start a scene with
        #[arg(default_value = "main.json", value_parser = scene_of_folder())]
        file: PathBuf,
    },
    /// Export a project as a folder that runs without Rust or Orogen
    Export(crate::export::Options),
    /// Build the program that `export` gives to games of scripts on another system; this needs Rust
    BuildPlayer(crate::export::players::Options),
    /// Draw a picture, a range of frames or a GIF, with no window
    Render(crate::render::Options),
    /// Run frames with no GPU, and print the state as JSON
    Sim {
        #[command(flatten)]
        source: Source,
        /// How many frames of 1/60 s
        #[arg(long, value_name = "N")]
        frames: u64,
        /// Play this input file back
        #[arg(long, value_name = "F")]
        input: Option<PathBuf>,
    },
    /// Run a project's tests/**/*.test.luau, with no window
    Test(crate::test::Options),
    /// Debug a game's scripts from an editor, over the Debug Adapter Protocol on standard input and output
    Debug {
        /// The project's folder or the scene to run, if the editor names none
        #[arg(default_value = ".")]
        file: PathBuf,
        /// Wait for the editor at this port of 127.0.0.1 instead; 0 is any free one
        #[arg(long, value_name = "N")]
        port: Option<u16>,
    },
    /// Describe a file
    Info {
        #[command(flatten)]
        source: Source,
        /// Print JSON
        #[arg(long)]
        json: bool,
        /// Print a heightmap's value here; may be repeated
        #[arg(long, value_name = "COL,ROW", value_parser = pair::<u32>)]
        at: Vec<[u32; 2]>,
    },
    /// Load a project or a file and all that it refers to, with no GPU, and report every problem
    // A folder stays a folder here, as it means the whole project and not only its first scene.
    #[command(mut_arg("file", |file| file.value_parser(PathBufValueParser::new())))]
    Check {
        #[command(flatten)]
        source: Source,
    },
    /// Rewrite a scene in its canonical form
    Fmt {
        /// A scene (.json)
        file: PathBuf,
    },
    /// Print the scene file's JSON Schema
    Schema,
    /// Print the types of the script API, for luau-lsp
    Definitions,
    /// Make a heightmap of eroded mountains around a valley
    Generate(crate::generate::Options),
    /// Time a benchmark scene, or a project, scene, model or heightmap
    Bench(crate::bench::Options),
}

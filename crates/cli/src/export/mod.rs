//! `orogen export`: writes a game's pack and a program for one target into a self-contained folder.
//!
//! A game of scripts gets a prebuilt [player](players). A Rust game has components that only its own program knows. So
//! cargo builds that program twice: for the target, and for this system, where it is run to write the pack.

mod icon;
pub mod players;
mod profile;
pub mod serve;
mod target;
mod toolchain;
mod web;
mod windows;

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Args;
use orogen::{Error, ExportedGame, Project, Result, files, tell};
use serde_json::Value;

pub use target::Target;

use crate::args::one_of;

#[derive(Args)]
pub struct Options {
    /// The project's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// A new or empty folder
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The system that the game is for [default: this one]
    #[arg(long, value_parser = one_of(&Target::ALL))]
    target: Option<Target>,
}

pub fn run(Options { folder, output, target }: &Options) -> Result {
    let target = target.unwrap_or(Target::HOST);
    let project = Project::open(folder)?;
    let contents = export(&project, output, target)?;
    if !is_rust(&project) && !players::is_built(target) {
        tell(format_args!("For a smaller program, run `orogen build-player {}` and export again.", target.name()));
    }
    let start = if target == Target::Web { web::PAGE } else { target.player_files()[0] };
    tell(format_args!("Exported {}, which uses {contents}.", output.join(start).display()));
    Ok(())
}

/// Exports the project, and returns a phrase that says how many files the game uses.
fn export(project: &Project, output: &Path, target: Target) -> Result<String> {
    files::fill_new_folder(output, |draft| {
        let contents = if is_rust(project) {
            let contents = pack_rust_game(project, draft)?;
            target.install(&build_rust_game(project, target)?, draft).map(|()| contents)?
        } else {
            players::copy(target, draft)?;
            project.pack(draft, |_| Ok(()))?
        };
        let game = ExportedGame::open(draft.join(Project::PACK))?;
        match target {
            Target::Windows => windows::brand(&draft.join(target.player_files()[0]), &game),
            Target::Web => web::write_page(draft, &game),
            Target::Linux | Target::MacOs => Ok(()),
        }
        .map(|()| contents)
    })
}

pub const MANIFEST: &str = "Cargo.toml";

pub fn is_rust(project: &Project) -> bool {
    project.folder.join(MANIFEST).is_file()
}

/// A cargo command in a Rust game's folder.
pub fn cargo_in(project: &Project, arguments: &[&str]) -> Result<Command> {
    let mut cargo = Command::new("cargo");
    cargo.args(arguments).current_dir(files::canonical(&project.folder)?);
    Ok(cargo)
}

fn not_exported(project: &Project, cause: impl std::fmt::Display) -> Error {
    let message =
        "the game was not exported; it must build, its files pass the check, and its `main` call `orogen::launch`";
    Error::in_file(&project.folder.join(MANIFEST), format!("{message} ({cause})"))
}

fn pack_rust_game(project: &Project, folder: &Path) -> Result<String> {
    let mut cargo = cargo_in(project, &["run", "--release", "--", "--pack"])?;
    let printed =
        toolchain::run_cargo(cargo.arg(files::canonical(folder)?)).map_err(|error| not_exported(project, error))?;
    let summary = printed.lines().last().filter(|_| folder.join(Project::PACK).is_file());
    summary.map(str::to_owned).ok_or_else(|| not_exported(project, "it wrote no pack"))
}

/// Returns the path of the program that `cargo run` would run, built for the target.
fn build_rust_game(project: &Project, target: Target) -> Result<PathBuf> {
    let mut cargo = cargo_in(project, &["build", "--release", "--message-format=json-render-diagnostics"])?;
    toolchain::configure(&mut cargo, target)?;
    // A desktop build uses the game's own release profile.
    if target == Target::Web {
        profile::make_small(&mut cargo, target);
    }
    let printed = toolchain::run_cargo(&mut cargo).map_err(|error| not_exported(project, error))?;
    let messages = printed.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let is_main = |message: &Value| {
        message["target"]["src_path"].as_str().is_some_and(|it| Path::new(it).ends_with("src/main.rs"))
    };
    let mut programs: Vec<_> = messages.filter(|message| message["executable"].is_string()).collect();
    programs.sort_by_key(is_main);
    let program = programs.last().and_then(|message| message["executable"].as_str());
    program.map(PathBuf::from).ok_or_else(|| not_exported(project, "cargo built no program"))
}

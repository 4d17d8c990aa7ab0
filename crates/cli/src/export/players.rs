//! Finding and building players: the programs that run games of scripts.
//!
//! Each target's player is a folder in `orogen-players`, beside this program. Cargo builds the player for this system
//! together with this program, as `orogen-player`.

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Args;
use orogen::{Error, Result, files, tell};

use super::{Target, profile, toolchain};
use crate::args::one_of;
use crate::engine::Engine;

const PROGRAM: &str = "orogen-player";
/// The file in a player's folder that has the engine's version.
const VERSION_FILE: &str = "version.txt";
const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Args)]
pub struct Options {
    /// The system that the player is for
    #[arg(value_parser = one_of(&Target::ALL))]
    target: Target,
    /// Where cargo gets the engine: a checkout's folder, a git URL or a version [default: where this program came from]
    #[arg(long, value_name = "SOURCE")]
    engine: Option<String>,
}

fn beside_this_program(name: &str) -> Result<PathBuf> {
    let program = std::env::current_exe().map_err(|error| Error::new(format!("cannot find this program: {error}")))?;
    Ok(files::canonical(&program)?.with_file_name(name))
}

fn folder_of(target: Target) -> Result<PathBuf> {
    let chosen = std::env::var_os("OROGEN_PLAYERS").filter(|it| !it.is_empty()).map(PathBuf::from);
    Ok(chosen.map_or_else(|| beside_this_program("orogen-players"), Ok)?.join(target.name()))
}

/// Whether a target's player has been built, for this version of the engine.
pub fn is_built(target: Target) -> bool {
    folder_of(target).is_ok_and(|folder| {
        files::read_text(&folder.join(VERSION_FILE)).is_ok_and(|version| version.trim() == VERSION)
            && target.player_files().iter().all(|name| folder.join(name).is_file())
    })
}

/// Copies a target's player into a game's folder.
pub fn copy(target: Target, output: &Path) -> Result {
    let (folder, names) = (folder_of(target)?, target.player_files());
    if is_built(target) {
        return names.iter().try_for_each(|name| files::copy(&folder.join(name), &output.join(name)));
    }
    let own = beside_this_program(&format!("{PROGRAM}{}", std::env::consts::EXE_SUFFIX))?;
    if target == Target::HOST && own.is_file() {
        return files::copy(&own, &output.join(names[0]));
    }
    let cure = match target.triple() {
        Ok(_) if target == Target::HOST => {
            format!("put `{PROGRAM}` beside `orogen`, or build it with `orogen build-player {}`", target.name())
        }
        Ok(_) => format!("build it with `orogen build-player {}`", target.name()),
        Err(_) => format!("run `orogen build-player {0}` on {0}, and copy that folder here", target.name()),
    };
    Err(Error::in_file(&folder, format!("has no player of Orogen {VERSION} for {}; {cure}", target.name())))
}

/// `orogen build-player`.
pub fn build(Options { target, engine }: &Options) -> Result {
    let folder = folder_of(*target)?;
    // Check that the folder can be written before the build, which takes minutes.
    files::make_room_for(&folder.join(VERSION_FILE))?;
    let scratch = tempfile::tempdir_in(&folder).map_err(|error| files::unwritable(&folder, error))?;

    let mut cargo = Command::new("cargo");
    cargo.args(["install", "--locked", "--no-track", "--no-default-features", "--bin", PROGRAM, "--root"]);
    cargo.arg(scratch.path()).args(["--config", "profile.release.package.orogen-cli.strip=true"]);
    // Without this, cargo would advise adding the scratch folder to the path.
    let path = std::env::var_os("PATH").unwrap_or_default();
    cargo.env(
        "PATH",
        std::env::join_paths(std::env::split_paths(&path).chain([scratch.path().join("bin")])).unwrap_or(path),
    );
    Engine::find(engine.as_deref())?.choose_for_install(&mut cargo);
    toolchain::configure(&mut cargo, *target)?;
    profile::make_small(&mut cargo, *target);
    toolchain::run_cargo(&mut cargo)?;

    let built = scratch.path().join("bin");
    let name = files::names_in(&built).pop().ok_or_else(|| Error::new("cargo built no program"))?;
    target.install(&built.join(name), &folder)?;
    files::write_atomic(&folder.join(VERSION_FILE), format!("{VERSION}\n").as_bytes())?;
    tell(format_args!("Built the player for {} in {}.", target.name(), folder.display()));
    Ok(())
}
